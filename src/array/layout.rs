//! Element type, shape and strides.

use crate::base::{DType, Result, ensure, error, text};
use smallvec::SmallVec;
use std::fmt;
use std::ops::Range;

pub const MAX_RANK: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    RowMajor,
    ColumnMajor,
}

/// Its size in bytes, and the distance between any two of its elements, fit an `isize`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub dtype: DType,
    pub(super) rank: u8,
    pub(super) shape: [usize; MAX_RANK],
    /// The product of the shape.
    pub(super) count: usize,
    /// In bytes.
    pub(super) strides: [isize; MAX_RANK],
    /// In bytes, from the start of the storage to the element whose indices are all 0.
    pub offset: isize,
}

impl Order {
    /// The axes, fastest first.
    pub(super) fn axes(self, rank: usize) -> impl Iterator<Item = usize> {
        (0..rank).map(move |step| if self == Self::RowMajor { rank - 1 - step } else { step })
    }
}

impl Layout {
    pub fn check_rank(rank: i64) -> Result<usize> {
        ensure!(
            (0..=MAX_RANK as i64).contains(&rank),
            InvalidArgument,
            "the rank is {rank}; it must be 0 to {MAX_RANK}"
        );
        Ok(rank as usize)
    }

    /// That of one element.
    #[inline(always)]
    pub fn scalar(dtype: DType) -> Self {
        Self { dtype, rank: 0, shape: [0; MAX_RANK], count: 1, strides: [0; MAX_RANK], offset: 0 }
    }

    pub fn dense(dtype: DType, shape: &[i64], order: Order) -> Result<Self> {
        let mut layout = Self::scalar(dtype);
        layout.grow_to(shape, order).map(|()| layout)
    }

    pub fn vector(dtype: DType, length: usize) -> Result<Self> {
        Self::dense(dtype, &[length as i64], Order::RowMajor)
    }

    /// Makes a scalar's layout a dense one in place, for callers to whom moving a layout is a cost.
    #[inline(always)]
    pub fn grow_to(&mut self, shape: &[i64], order: Order) -> Result {
        self.rank = Self::check_rank(shape.len() as i64)? as u8;
        let mut stride = self.dtype.size() as isize;
        for axis in order.axes(shape.len()) {
            let length = shape[axis];
            ensure!(length >= 0, InvalidArgument, "shape[{axis}] is {length}; a length cannot be negative");
            (self.shape[axis], self.strides[axis]) = (length as usize, stride);
            stride = stride.checked_mul(length.max(1) as isize).ok_or_else(|| {
                error!(
                    InvalidArgument,
                    "the shape {} overflows: its size in bytes does not fit 63 bits",
                    text::join(shape, "x")
                )
            })?;
            self.count *= length as usize;
        }
        Ok(())
    }

    pub fn strided(dtype: DType, shape: &[i64], strides: &[i64]) -> Result<Self> {
        let mut layout = Self::scalar(dtype);
        layout.grow_to(shape, Order::RowMajor)?;
        let mut span = dtype.size() as i128;
        for (axis, (length, stride)) in shape.iter().zip(strides).enumerate().filter(|(_, (length, _))| **length > 1) {
            span += i128::from(length - 1) * i128::from(*stride).abs();
            ensure!(
                span <= isize::MAX as i128,
                InvalidArgument,
                "strides[{axis}] is {stride}, which overflows the address space"
            );
            layout.strides[axis] = *stride as isize;
        }
        Ok(layout)
    }

    /// With no gaps, and the axes in any order.
    pub fn ordered(dtype: DType, shape: &[usize], fastest_first: impl IntoIterator<Item = usize>) -> Result<Self> {
        let shape: SmallVec<[i64; MAX_RANK]> = shape.iter().map(|length| *length as i64).collect();
        Ok(Self::dense(dtype, &shape, Order::RowMajor)?.restrided(fastest_first))
    }

    /// The same type and shape, with no gaps.
    pub fn densely(&self, order: Order) -> Self {
        self.restrided(order.axes(self.rank()))
    }

    fn restrided(&self, fastest_first: impl IntoIterator<Item = usize>) -> Self {
        let mut dense = Self { offset: 0, ..*self };
        let mut stride = self.dtype.size();
        for axis in fastest_first {
            dense.strides[axis] = stride as isize;
            stride *= self.shape[axis].max(1);
        }
        dense
    }

    /// The same with no gaps, in the order that needs no transposing.
    pub fn packed(&self) -> Self {
        self.densely(self.nearest_order())
    }

    pub fn rank(&self) -> usize {
        self.rank.into()
    }

    pub fn shape(&self) -> &[usize] {
        &self.shape[..self.rank()]
    }

    pub fn strides(&self) -> &[isize] {
        &self.strides[..self.rank()]
    }

    /// The shape and the strides, with zeros beyond the rank.
    pub fn for_c(&self) -> ([i64; MAX_RANK], [i64; MAX_RANK]) {
        (self.shape.map(|length| length as i64), self.strides.map(|stride| stride as i64))
    }

    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count() == 0
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.count() * self.dtype.size()
    }

    pub fn is_dense_in(&self, order: Order) -> bool {
        let mut expected = self.dtype.size();
        let follows = |axis: usize| {
            let fits = self.shape[axis] == 1 || self.strides[axis] == expected as isize;
            expected *= self.shape[axis];
            fits
        };
        order.axes(self.rank()).all(follows) || self.is_empty()
    }

    pub fn is_dense(&self) -> bool {
        self.is_dense_in(Order::RowMajor) || self.is_dense_in(Order::ColumnMajor)
    }

    /// The dense order that can take these elements with no transposing, or else row-major.
    pub fn nearest_order(&self) -> Order {
        let steps: SmallVec<[usize; MAX_RANK]> =
            self.long_axes().map(|axis| self.strides[axis].unsigned_abs()).collect();
        let rises = steps.len() > 1 && steps[0] > 0 && steps.is_sorted_by(|a, b| a < b);
        if rises { Order::ColumnMajor } else { Order::RowMajor }
    }

    fn long_axes(&self) -> impl Iterator<Item = usize> {
        (0..self.rank()).filter(|axis| self.shape[*axis] != 1)
    }

    /// The axes longer than one element, fastest first.
    pub fn axes_by_stride(&self) -> SmallVec<[usize; MAX_RANK]> {
        let mut axes: SmallVec<[usize; MAX_RANK]> = self.long_axes().collect();
        axes.sort_by_key(|axis| self.strides[*axis].unsigned_abs());
        axes
    }

    /// Every axis. Where strides tie, one of length 1 comes first, as it does in a dense layout.
    pub fn fastest_first(&self) -> SmallVec<[usize; MAX_RANK]> {
        let mut axes: SmallVec<[usize; MAX_RANK]> = Order::RowMajor.axes(self.rank()).collect();
        axes.sort_by_key(|axis| (self.strides[*axis].unsigned_abs(), self.shape[*axis] != 1));
        axes
    }

    /// The bytes from the lowest element to the end of the highest.
    pub fn extent(&self) -> Range<isize> {
        if self.is_empty() {
            return self.offset..self.offset;
        }
        let reaches = self.long_axes().map(|axis| (self.shape[axis] as isize - 1) * self.strides[axis]);
        let first = self.offset..self.offset + self.dtype.size() as isize;
        reaches.fold(first, |extent, reach| extent.start + reach.min(0)..extent.end + reach.max(0))
    }

    /// Whether the elements fill their extent, in whatever order of axes. They must not overlap.
    pub fn is_gapless(&self) -> bool {
        self.is_dense() || self.extent().len() == self.bytes()
    }

    /// Whether each axis steps over all of the faster ones, so that no two elements share a byte.
    pub fn is_nested(&self) -> bool {
        let mut span = self.dtype.size();
        let steps_over = |axis: usize| {
            let (step, inner) = (self.strides[axis].unsigned_abs(), span);
            span += (self.shape[axis] - 1) * step;
            step >= inner
        };
        self.is_dense() || self.axes_by_stride().into_iter().all(steps_over)
    }

    pub fn check_matches(&self, name: &str, other: &Self, other_name: &str) -> Result {
        let matches = self.dtype == other.dtype && self.shape() == other.shape();
        ensure!(
            matches,
            InvalidArgument,
            "{name} is {self}, but {other_name} is {other}; type and shape must be equal"
        );
        Ok(())
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}[{}]", self.dtype, text::join(self.shape(), "x"))
    }
}
