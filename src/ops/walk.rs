//! The launch of a kernel that works out each element of its result by itself.

use super::axes::{Axes, Axis};
use super::lowering::{Arguments, Parameter};
use super::prelude::*;
use crate::array::MAX_RANK;
use crate::kernel::Grid;
use smallvec::SmallVec;

/// As in walk.cuh.
const THREADS: usize = 256;
const EACH: usize = 4;

/// `Walk` in walk.cuh.
pub struct Walk {
    pub axes: Axes,
    /// The result's axis behind each of those, if they are not joined.
    order: SmallVec<[usize; MAX_RANK]>,
    result: View,
}

impl Walk {
    /// `strides` gives the steps of N other things along an axis of the result. They become arrays 1 to N of `axes`.
    pub fn new<const N: usize>(result: View, strides: impl Fn(usize) -> [isize; N]) -> Self {
        let axes = (0..result.rank()).rev().map(|axis| Self::axis(&result, axis, strides(axis)));
        Self { axes: Axes::new(N + 1, axes), order: SmallVec::new(), result }
    }

    /// The same for a kernel that needs each axis's index. The result must have an axis.
    pub fn unjoined<const N: usize>(result: View, strides: impl Fn(usize) -> [isize; N]) -> Self {
        let mut order = result.fastest_first();
        order.sort_by_key(|axis| result.shape()[*axis] == 1);
        let axes = Axes::unjoined(order.iter().map(|axis| Self::axis(&result, *axis, strides(*axis))));
        Self { axes, order, result }
    }

    fn axis<const N: usize>(result: &Layout, axis: usize, strides: [isize; N]) -> Axis {
        Axis { length: result.shape()[axis], strides: [result.strides()[axis]].into_iter().chain(strides).collect() }
    }

    /// Where an axis of the result comes in a walk that is not joined.
    pub fn place_of(&self, axis: usize) -> usize {
        self.order.iter().position(|other| *other == axis).expect("the axes are not joined")
    }

    pub fn grid(&self) -> Grid {
        grid([self.threads().div_ceil(THREADS), 1, 1], THREADS)
    }

    fn threads_in_row(&self) -> usize {
        self.axes.fastest().length.div_ceil(EACH)
    }

    fn threads(&self) -> usize {
        self.threads_in_row() * self.axes.rows()
    }
}

impl Parameter for Walk {
    fn write(&self, to: &mut Arguments) {
        let (shape, result) = (self.axes.shape(&[self.threads_in_row()]), self.axes.strided(&self.result, 0));
        Struct(&[&shape, &result, &[self.axes.fastest().length, self.threads()]]).write(to);
    }
}
