//! An array as gapless rows, one after another, for kernels that go over each row several times.

use super::copy::Copying;
use super::prelude::*;
use crate::array::MAX_RANK;
use smallvec::SmallVec;

pub struct Rows {
    model: Layout,
    fastest_first: SmallVec<[usize; MAX_RANK]>,
    pub count: usize,
    pub length: usize,
}

impl Rows {
    /// A row runs through the chosen axes. The order of axes is otherwise the model's, so that it may need no copy.
    pub fn new(model: &Layout, is_in_row: impl Fn(usize) -> bool) -> Self {
        let mut fastest_first = model.fastest_first();
        fastest_first.sort_by_key(|axis| !is_in_row(*axis));
        let product = |wanted: bool| -> usize {
            (0..model.rank()).filter(|axis| is_in_row(*axis) == wanted).map(|axis| model.shape()[axis]).product()
        };
        Self { model: *model, fastest_first, count: product(false), length: product(true) }
    }

    pub fn fastest_first(&self) -> &[usize] {
        &self.fastest_first
    }

    pub fn layout(&self, dtype: DType) -> Result<Layout> {
        Layout::ordered(dtype, self.model.shape(), self.fastest_first.iter().copied())
    }

    /// The view itself if it lies in rows, and otherwise a copy that does.
    pub fn read(&self, steps: &mut Steps, source: View) -> Result<View> {
        let layout = self.layout(source.dtype)?;
        if lies_as(&source, &layout) {
            return Ok(source);
        }
        let copy = steps.temporary(&layout);
        Copying { source }.lower(steps, copy).map(|()| copy)
    }
}

/// Has `write` fill the result, or where that has another layout, a temporary that is then copied to it.
pub fn write_as(
    steps: &mut Steps,
    layout: &Layout,
    result: View,
    write: impl FnOnce(&mut Steps, View) -> Result,
) -> Result {
    if lies_as(&result, layout) {
        return write(steps, result);
    }
    let source = steps.temporary(layout);
    write(steps, source)?;
    Copying { source }.lower(steps, result)
}

/// Whether it has that shape and those strides, wherever it starts.
pub fn lies_as(view: &Layout, layout: &Layout) -> bool {
    let mut moved = *layout;
    moved.offset = view.offset;
    view.coincides_with(&moved)
}
