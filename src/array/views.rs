//! Layouts that show the same storage another way.

use super::{Layout, MAX_RANK, Order};
use crate::base::{Result, ensure, text};

impl Layout {
    /// The same elements, as the type that kernels only move them as.
    pub fn as_bits(&self) -> Self {
        Self { dtype: self.dtype.as_bits(), ..*self }
    }

    pub fn check_axis(&self, axis: i32) -> Result<usize> {
        ensure!(
            (axis as usize) < self.rank(),
            InvalidArgument,
            "axis is {axis}, but {self} has {} axes, numbered from 0",
            self.rank
        );
        Ok(axis as usize)
    }

    /// The step along an axis of a shape that this broadcasts to, which has `rank` axes.
    pub fn broadcast_stride(&self, axis: usize, rank: usize) -> isize {
        match (axis + self.rank()).checked_sub(rank) {
            Some(own) if self.shape[own] != 1 => self.strides[own],
            _ => 0,
        }
    }

    /// One axis in place of the last two, which it must have: the diagonal that is `above` the main one.
    pub fn diagonal(&self, above: i64) -> Self {
        let (rows, columns) = (self.rank() - 2, self.rank() - 1);
        let (moved, other) = if above < 0 { (rows, columns) } else { (columns, rows) };
        let length = self.shape[moved].saturating_sub(above.unsigned_abs() as usize).min(self.shape[other]);
        let mut view = Self { rank: self.rank - 1, ..*self };
        (view.shape[rows], view.strides[rows]) = (length, self.strides[rows].wrapping_add(self.strides[columns]));
        (view.shape[columns], view.strides[columns]) = (0, 0);
        view.count = view.shape().iter().product();
        if length > 0 {
            view.offset += above.unsigned_abs() as isize * self.strides[moved];
        }
        view
    }

    /// `count` elements of an axis, from `start`, `step` apart.
    pub fn slice(&self, axis: i32, start: i64, count: i64, step: i64) -> Result<Self> {
        let axis = self.check_axis(axis)?;
        ensure!(step != 0, InvalidArgument, "step is 0; use 1 for neighbouring elements");
        ensure!(count >= 0, InvalidArgument, "count is {count}; it cannot be negative");
        let mut view = *self;
        let length = self.shape[axis] as i128;
        let (first, last) = (i128::from(start), i128::from(start) + i128::from(count - 1) * i128::from(step));
        let is_inside = if count == 0 {
            (0..=length).contains(&first)
        } else {
            [first, last].iter().all(|at| (0..length).contains(at))
        };
        ensure!(
            is_inside,
            InvalidArgument,
            "the slice runs from index {first} to {last}, but axis {axis} of {self} has length {length}"
        );
        view.shape[axis] = count as usize;
        view.count = view.shape().iter().product();
        if count > 0 {
            view.offset += start as isize * self.strides[axis];
        }
        if count > 1 {
            view.strides[axis] *= step as isize;
        }
        Ok(view)
    }

    /// Axis `i` of the result is axis `axes[i]` of this.
    pub fn permute(&self, axes: &[i32]) -> Result<Self> {
        ensure!(
            axes.len() == self.rank() && (0..axes.len() as i32).all(|axis| axes.contains(&axis)),
            InvalidArgument,
            "axes is {axes:?}; it must name each of the {} axes of {self} once, numbered from 0",
            self.rank
        );
        let mut view = *self;
        for (to, from) in axes.iter().enumerate() {
            (view.shape[to], view.strides[to]) = (self.shape[*from as usize], self.strides[*from as usize]);
        }
        Ok(view)
    }

    /// With axes of length 1 added at the end, if it has fewer.
    pub fn with_rank(&self, rank: usize) -> Self {
        let mut view = Self { rank: self.rank.max(rank as u8), ..*self };
        for axis in self.rank()..rank {
            (view.shape[axis], view.strides[axis]) = (1, self.bytes() as isize);
        }
        view
    }

    /// A column-major `reshape`.
    pub fn in_columns(&self, shape: &[usize]) -> Result<Self> {
        let shape: smallvec::SmallVec<[_; MAX_RANK]> = shape.iter().map(|length| *length as i64).collect();
        self.reshape(&shape, Order::ColumnMajor)
    }

    /// The same, moved by that many bytes.
    pub fn moved_by(mut self, bytes: isize) -> Self {
        self.offset += bytes;
        self
    }

    /// The same elements, counted through in `order`, in a new shape. One length may be -1, for the rest.
    pub fn reshape(&self, shape: &[i64], order: Order) -> Result<Self> {
        let mut lengths = [0; MAX_RANK];
        let lengths = &mut lengths[..Self::check_rank(shape.len() as i64)?];
        lengths.copy_from_slice(shape);
        if let Some(open) = shape.iter().position(|length| *length == -1) {
            lengths[open] = 1;
            lengths[open] =
                self.count().checked_div(Self::dense(self.dtype, lengths, order)?.count()).unwrap_or(0) as i64;
        }
        let mut view = Self { offset: self.offset, ..Self::dense(self.dtype, lengths, order)? };
        let wanted = || text::join(shape, "x");
        ensure!(
            view.count() == self.count(),
            InvalidArgument,
            "{self} has {} elements, so it cannot be reshaped to {}",
            self.count(),
            wanted()
        );
        if self.is_empty() {
            return Ok(view);
        }

        // Each new axis takes its length out of a run of old axes that have one stride between them.
        let mut old_axes = order.axes(self.rank()).filter(|axis| self.shape[*axis] > 1);
        let (mut left, mut stride) = (1, 0);
        for axis in order.axes(view.rank()).filter(|axis| lengths[*axis] > 1) {
            while left % view.shape[axis] != 0 {
                let old = old_axes.next().expect("the counts are equal");
                if left == 1 {
                    stride = self.strides[old];
                }
                ensure!(
                    stride.checked_mul(left as isize) == Some(self.strides[old]),
                    InvalidArgument,
                    "this view's strides {:?} cannot be read as {} in that order; make a dense array with keel_copy first",
                    self.strides(),
                    wanted()
                );
                left *= self.shape[old];
            }
            view.strides[axis] = stride;
            (left, stride) = (left / view.shape[axis], stride.wrapping_mul(view.shape[axis] as isize));
        }
        Ok(view)
    }
}
