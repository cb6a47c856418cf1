//! Copy and fill, for any view. Gapless ones need no kernel, and so no compiler.

use super::lowering::{self, Arrays, Pointer, Target};
use super::map::{Map, Value};
use super::prelude::*;
use super::transposing::Tiling;
use crate::array::{Array, MAX_RANK};
use crate::client::Call;
use crate::compile;
use crate::device::Address;
use crate::kernel::Grid;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("copy.cu");
/// By the logarithm of their size.
const WORDS: [&str; 5] = ["unsigned char", "unsigned short", "unsigned", "uint2", "uint4"];

operation! {
    /// Copies to a destination of the same type and shape; the two may overlap. With destination 0 it makes a new
    /// dense array. `*result` is the destination or the new array, and `result` may be NULL when there is a destination.
    Copying as keel_copy { source: View }
    example(colour);
}

operation! {
    /// Sets every element of an array or view to a number, converted as a kernel's argument would be.
    Fill as keel_fill { array: Target, value: Scalar }
    example(rising, 3);
}

impl Operation for Copying {
    const OVERLAP: Overlap = Overlap::Any;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        match destination {
            Some(destination) => self.source.check_matches("source", destination, "destination").map(|()| *destination),
            None => Ok(self.source.packed()),
        }
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source = &self.source;
        if steps.may_overlap(source, &result) {
            return Self { source: steps.run(self)? }.lower(steps, result);
        }
        // The usual case, which is quicker to see without a walk.
        if source.strides().iter().eq(result.strides()) && source.is_dense() && !source.is_empty() {
            // SAFETY: the bytes are all of both views.
            unsafe { steps.copy_bytes(source.pointer(), result.pointer(), source.bytes()) };
            return Ok(());
        }
        let Some(walk) = Walk::new(&result, source) else { return Ok(()) };
        if walk.axes.is_empty() {
            // SAFETY: the run is all of both views.
            unsafe { steps.copy_bytes(walk.from, walk.to, walk.run) };
            return Ok(());
        }
        let [source, result] = [*source, result].map(|view| view.with(view.as_bits()));
        let operands = [("x", Value::Array(source))];
        let map = Map::new("x", &operands, result.dtype);
        let in_tiles = |steps: &mut Steps, tiling: Tiling| match tiling.suits_words(source.dtype.size()) {
            true => tiling.copy_in_words(steps, &source, &result),
            false => map.lower_in_tiles(steps, tiling, result),
        };
        steps.ways().tuned_with(map.tiling(&result), in_tiles).baseline(|steps| walk.launch(steps, None))
    }
}

impl Operation for Fill {
    const DESTINATION: &'static str = "array";

    fn describe(&self, array: Option<&Layout>) -> Result<Layout> {
        let array = array.expect("it has a target");
        self.value.encode(array.dtype).map(|_| *array).map_err(|error| error.about("value"))
    }

    fn lower(&self, steps: &mut Steps, array: View) -> Result {
        let bytes = self.value.encode(array.dtype)?.to_le_bytes();
        let element = &bytes[..array.dtype.size()];
        let Some(walk) = Walk::new(&array, &array) else { return Ok(()) };
        let repeats_every =
            |size: &usize| element.len() >= *size && element.chunks(*size).all(|part| part == &element[..*size]);
        let Some(size) = [1, 2, 4].into_iter().find(repeats_every).filter(|_| walk.axes.is_empty()) else {
            return walk.launch(steps, Some(element));
        };
        // SAFETY: the run is all of the view.
        unsafe { steps.fill_bytes(walk.to, &element[..size], walk.run / size) };
        Ok(())
    }
}

impl Fill {
    pub fn with(value: Scalar) -> Self {
        Self { array: Target, value }
    }
}

pub fn copy(call: &Call, source: &Array, destination: &Array) -> Result {
    let arrays = &mut Arrays::default();
    let source = arrays.input("source", source);
    lowering::run(call, arrays, &Copying { source }, Some(destination)).map(drop)
}

/// # Safety
/// `layout` must have the source's type and shape, and its memory at `to` stay valid until the copy has run.
pub unsafe fn copy_to_address(call: &Call, source: &Array, layout: &Layout, to: Address) -> Result {
    let arrays = &mut Arrays::default();
    // SAFETY: the caller's promise.
    let (source, result) = (arrays.input("array", source), unsafe { arrays.at_address(layout, to) });
    lowering::submit(call, arrays, |steps| Copying { source }.lower(steps, result))
}

pub fn fill(call: &Call, array: &Array, value: Scalar) -> Result {
    lowering::run(call, &mut Arrays::default(), &Fill::with(value), Some(array)).map(drop)
}

#[derive(Clone, Copy)]
struct Axis {
    count: usize,
    to: isize,
    from: isize,
}

/// A walk over the destination from its lowest address up, with as few axes as can describe it.
struct Walk {
    to: Pointer,
    from: Pointer,
    /// The bytes that lie together on both sides.
    run: usize,
    axes: SmallVec<[Axis; MAX_RANK]>,
}

impl Walk {
    /// `None` when there are no elements.
    fn new(to: &View, from: &View) -> Option<Self> {
        let start = || Self { to: to.pointer(), from: from.pointer(), run: to.dtype.size(), axes: SmallVec::new() };
        let mut walk = (!to.is_empty()).then(start)?;
        for index in to.axes_by_stride() {
            let mut axis = Axis { count: to.shape()[index], to: to.strides()[index], from: from.strides()[index] };
            if axis.to < 0 {
                let last = axis.count as isize - 1;
                (walk.to, walk.from) = (walk.to.moved_by(last * axis.to), walk.from.moved_by(last * axis.from));
                (axis.to, axis.from) = (-axis.to, -axis.from);
            }
            match walk.axes.last_mut() {
                None if [axis.to, axis.from] == [walk.run as isize; 2] => walk.run *= axis.count,
                Some(inner)
                    if [axis.to, axis.from] == [inner.to, inner.from].map(|step| step * inner.count as isize) =>
                {
                    inner.count *= axis.count
                }
                _ => walk.axes.push(axis),
            }
        }
        Some(walk)
    }

    fn launch(mut self, steps: &mut Steps, fill_element: Option<&[u8]>) -> Result {
        let starts = steps.misalignment(self.to)? | steps.misalignment(self.from)? | self.run;
        let word =
            1 << self.axes.iter().fold(starts as isize | 16, |bits, axis| bits | axis.to | axis.from).trailing_zeros();
        if self.run > word {
            self.axes.insert(0, Axis { count: self.run / word, to: word as isize, from: word as isize });
        }
        let count: i64 = self.axes.iter().map(|axis| axis.count as i64).product();
        let each_axis = |part: fn(&Axis) -> isize| -> [i64; MAX_RANK] {
            std::array::from_fn(|at| self.axes.get(at).map_or(0, part) as i64)
        };
        let axes = [each_axis(|axis| axis.count as isize), each_axis(|axis| axis.to), each_axis(|axis| axis.from)];
        let value: [u8; 16] = std::array::from_fn(|at| fill_element.map_or(0, |element| element[at % element.len()]));

        let index = if count <= u32::MAX.into() { "unsigned" } else { "unsigned long long" };
        let name = template!("walk", WORDS[word.ilog2() as usize], index, self.axes.len(), fill_element.is_some());
        // The host's cores run a block at a time, so striding over the array would only cost them their caches.
        let is_host = steps.device().target == compile::Target::Host;
        let most_threads = if is_host { 1 << 36 } else { i64::from(steps.device().multiprocessors) * 16384 };
        let grid = Grid { size: [count.min(most_threads), 1, 1], is_exact: false, block: None, shared_bytes: 0 };
        // SAFETY: this is `Walk` in copy.cu, and it stays within the two views.
        unsafe { steps.launch(SOURCE, &name, grid, &[&Struct(&[&value, &self.to, &self.from, &[count, 0], &axes])]) }
    }
}
