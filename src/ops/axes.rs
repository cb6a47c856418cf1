//! A walk over several arrays at once, with as few axes as can describe it.

use super::lowering::{Arguments, Parameter, Pointer, Struct, View};
use crate::array::{Layout, MAX_RANK};
use smallvec::SmallVec;

#[derive(Clone)]
pub struct Axis {
    pub length: usize,
    /// One for each array.
    pub strides: SmallVec<[isize; 6]>,
}

/// Fastest first. There is always at least one.
pub struct Axes(SmallVec<[Axis; MAX_RANK]>);

/// `Shape` in element.cuh.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
pub struct Shape {
    rank: i64,
    lengths: [i64; MAX_RANK],
}

/// `Strided` in element.cuh.
pub struct Strided(Pointer, [i64; MAX_RANK]);

impl Parameter for Strided {
    fn write(&self, to: &mut Arguments) {
        Struct(&[&self.0, &self.1]).write(to);
    }
}

impl Axes {
    /// Orders the axes by the first array's strides, and joins those that every array walks as one.
    #[inline(always)]
    pub fn new(arrays: usize, axes: impl Iterator<Item = Axis>) -> Self {
        let mut all = Self(SmallVec::new());
        axes.filter(|axis| axis.length != 1).for_each(|axis| all.0.push(axis));
        all.0.sort_by_key(|axis| axis.strides[0].unsigned_abs());
        all.0.dedup_by(|outer, inner| inner.leads_into(outer).then(|| inner.length *= outer.length).is_some());
        if all.0.is_empty() {
            all.0.push(Axis { length: 1, strides: SmallVec::from_elem(0, arrays) });
        }
        all
    }

    /// Over a destination, which is array 0, and inputs that broadcast to it.
    pub fn of<'a>(destination: &'a Layout, inputs: impl Iterator<Item = &'a Layout> + Clone) -> Self {
        let layouts = [destination].into_iter().chain(inputs);
        let axes = destination.shape().iter().enumerate().rev().map(|(axis, length)| Axis {
            length: *length,
            strides: layouts.clone().map(|layout| layout.broadcast_stride(axis, destination.rank())).collect(),
        });
        Self::new(layouts.clone().count(), axes)
    }

    /// These very axes, which must be at least one, for a kernel that needs each index.
    pub fn unjoined(axes: impl Iterator<Item = Axis>) -> Self {
        Self(axes.collect())
    }

    /// These axes in another order, with a new one of length 1 for `None`.
    pub fn in_order(&self, order: impl Iterator<Item = Option<usize>>) -> Self {
        let new = || Axis { length: 1, strides: SmallVec::from_elem(0, self.0[0].strides.len()) };
        Self(order.map(|axis| axis.map_or_else(new, |axis| self.0[axis].clone())).collect())
    }

    pub fn all(&self) -> &[Axis] {
        &self.0
    }

    pub fn rank(&self) -> usize {
        self.0.len()
    }

    pub fn fastest(&self) -> &Axis {
        &self.0[0]
    }

    /// How many times the fastest axis is walked.
    pub fn rows(&self) -> usize {
        self.0[1..].iter().map(|axis| axis.length).product()
    }

    /// With `steps` in place of the first axes' lengths.
    pub fn shape(&self, steps: &[usize]) -> Shape {
        let length_of =
            |axis: usize| steps.get(axis).or(self.0.get(axis).map(|axis| &axis.length)).map_or(1, |length| *length);
        Shape { rank: self.rank() as i64, lengths: std::array::from_fn(|axis| length_of(axis) as i64) }
    }

    pub fn strided(&self, view: &View, array: usize) -> Strided {
        Strided(view.pointer(), self.strides(array))
    }

    pub fn strides(&self, array: usize) -> [i64; MAX_RANK] {
        std::array::from_fn(|axis| self.0.get(axis).map_or(0, |axis| axis.strides[array] as i64))
    }
}

impl Axis {
    fn leads_into(&self, outer: &Self) -> bool {
        let strides = self.strides.iter().zip(&outer.strides);
        strides.into_iter().all(|(inner, outer)| inner.checked_mul(self.length as isize) == Some(*outer))
    }
}
