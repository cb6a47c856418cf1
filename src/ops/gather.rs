//! Reading an array along one axis, at positions that are on the device.

use super::indexing::check_integers;
use super::prelude::*;
use super::walk::Walk;
use crate::array::MAX_RANK;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("complex.cuh", "walk.cuh", "gather.cu");

operation! {
    /// Takes elements along one axis: for axis 1, result[i, j, k] = source[i, indices[i, j, k], k]. An index that is
    /// outside the axis gives 0. `indices` is either a vector, which serves every line, or has the source's number of
    /// axes. In that case a length of 1 along any other axis broadcasts.
    TakeAlong as keel_take_along { source: View, indices: View, axis: i32 = 0 }
    dotnet Arithmetic -> T;
    example(gray, positions, 1);
}

/// The indices with as many axes as `array`, and the shape that the two give together.
pub(super) fn line_up(
    (name, array): (&str, &Layout),
    indices: &View,
    axis: i32,
) -> Result<(View, SmallVec<[usize; MAX_RANK]>)> {
    let (axis, rank) = (array.check_axis(axis)?, array.rank());
    check_integers(indices)?;
    let along: SmallVec<[i64; MAX_RANK]> = (0..rank).map(|at| if at == axis { -1 } else { 1 }).collect();
    let lined = if indices.rank() == 1 { indices.reshape(&along, Order::RowMajor)? } else { indices.layout };
    let joint = |(at, (own, other)): (usize, (&usize, &usize))| match (*own, *other) {
        (own, other) if at == axis || own == other || own == 1 => Some(other),
        (own, other) => (other == 1).then_some(own),
    };
    let shape: Option<_> = array.shape().iter().zip(lined.shape()).enumerate().map(joint).collect();
    let shape = shape.filter(|_| lined.rank() == rank).ok_or_else(|| {
        crate::base::error!(
            InvalidArgument,
            "indices is {indices}, but {name} is {array}; give a vector, or as many axes with lengths that are equal \
             or 1, but for axis {axis}"
        )
    })?;
    Ok((indices.with(lined), shape))
}

impl Operation for TakeAlong {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (_, shape) = line_up(("source", &self.source), &self.indices, self.axis)?;
        Layout::ordered(self.source.dtype, &shape, self.source.fastest_first())
            .map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, along, rank) = (&self.source, self.axis as usize, result.rank());
        let (indices, _) = line_up(("source", source), &self.indices, self.axis)?;
        let walk = Walk::new(result, |axis| {
            [if axis == along { 0 } else { source.broadcast_stride(axis, rank) }, indices.broadcast_stride(axis, rank)]
        });
        let line = [source.shape()[along] as isize, source.strides()[along]];
        let gathered = Struct(&[&walk.axes.strided(source, 1), &walk.axes.strided(&indices, 2), &line]);
        let name = template!("take_along", source.dtype.as_bits(), indices.dtype);
        // SAFETY: these are its parameters, and it checks each position against the axis's length.
        unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &gathered]) }
    }
}
