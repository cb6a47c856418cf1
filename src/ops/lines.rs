//! Arrays of one shape, as lines along one axis.

use super::axes::{Axes, Axis, Shape, Strided};
use super::lowering::{Arguments, Parameter};
use super::prelude::*;

pub struct Lines {
    others: Axes,
    axis: usize,
    pub count: usize,
    pub length: usize,
    /// Whether neighbouring lines of the first array lie closer together than a line's neighbouring elements.
    pub is_interleaved: bool,
}

/// `Lines` in lines.cuh.
pub struct LinesOf(Strided, isize);

impl Parameter for LinesOf {
    fn write(&self, to: &mut Arguments) {
        Struct(&[&self.0, &self.1]).write(to);
    }
}

impl Lines {
    pub fn along(axis: usize, arrays: &[&Layout]) -> Self {
        let first = arrays[0];
        let others = (0..first.rank()).filter(|other| *other != axis).map(|other| Axis {
            length: first.shape()[other],
            strides: arrays.iter().map(|array| array.strides()[other]).collect(),
        });
        let others = Axes::new(arrays.len(), others);
        let (count, apart) = (others.fastest().length * others.rows(), others.fastest().strides[0].unsigned_abs());
        let is_interleaved = count > 1 && apart < first.strides()[axis].unsigned_abs();
        Self { others, axis, count, length: first.shape()[axis], is_interleaved }
    }

    pub fn others(&self) -> Shape {
        self.others.shape(&[])
    }

    /// `place` is the view's among the arrays.
    pub fn of(&self, view: &View, place: usize) -> LinesOf {
        LinesOf(self.others.strided(view, place), view.strides()[self.axis])
    }
}
