//! A kernel's parameters as bytes, with a gap for each address until the arrays are leased.

use smallvec::SmallVec;

/// A place in one of the run's arrays.
#[derive(Clone, Copy)]
pub struct Pointer {
    pub(super) array: usize,
    pub(super) offset: isize,
}

/// A struct in CUDA C, by its members. The first must be the most aligned, and the last must leave no padding.
pub struct Struct<'a>(pub &'a [&'a dyn Parameter]);

/// A value whose size is known only at run time, with its alignment.
pub struct Bytes<'a>(pub &'a [u8], pub usize);

pub trait Parameter {
    fn write(&self, to: &mut Arguments);
}

/// Those of all the launches of a run, one after another.
#[derive(Default)]
pub struct Arguments {
    pub(super) bytes: Vec<u8>,
    /// Each with the byte at which its address goes.
    pub(super) pointers: SmallVec<[(usize, Pointer); 8]>,
}

impl Arguments {
    /// Gives the byte at which the next launch's begin.
    pub(super) fn begin(&mut self, alignment: usize) -> usize {
        // Most runs then allocate once.
        self.bytes.reserve(if self.bytes.is_empty() { 1024 } else { 0 });
        self.align(alignment);
        self.bytes.len()
    }

    /// `alignment` is a power of two.
    #[inline]
    fn align(&mut self, alignment: usize) {
        while self.bytes.len() & (alignment - 1) != 0 {
            self.bytes.push(0);
        }
    }
}

impl Pointer {
    pub fn moved_by(self, bytes: isize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
}

impl<T: bytemuck::NoUninit> Parameter for T {
    fn write(&self, to: &mut Arguments) {
        Bytes(bytemuck::bytes_of(self), align_of::<T>()).write(to);
    }
}

impl Parameter for Bytes<'_> {
    #[inline(always)]
    fn write(&self, to: &mut Arguments) {
        to.align(self.1);
        to.bytes.extend_from_slice(self.0);
    }
}

impl Parameter for Pointer {
    fn write(&self, to: &mut Arguments) {
        0u64.write(to);
        to.pointers.push((to.bytes.len() - size_of::<u64>(), *self));
    }
}

impl Parameter for Struct<'_> {
    fn write(&self, to: &mut Arguments) {
        self.0.iter().for_each(|member| member.write(to));
    }
}
