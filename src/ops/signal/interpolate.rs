//! An array's values between its elements.

use super::{result_type, sum_type, working_type};
use crate::array::MAX_RANK;
use crate::base::error;
use crate::ops::interpolation::Interpolation;
use crate::ops::lowering::Reserved;
use crate::ops::prelude::*;
use crate::ops::walk::Walk;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("../complex.cuh", "../walk.cuh", "interpolate.cu");
const MAX_GRID_AXES: usize = 3;

options! {
    InterpolateOptions as keel_interpolate_options {
        interpolation: Interpolation,
        /// The result at a point that is outside the grid, or NaN.
        outside: f64,
        /// The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else f32 or
        /// f64 as the source needs.
        dtype: Option<DType>,
        reserved: Reserved,
    }
    first_size 24;
}

operation! {
    /// Interpolates along the source's first one to three axes. `coordinates` is f32 or f64, and its first axis has a
    /// position along each of those, counted in elements from 0. The result has the remaining axes of `coordinates`,
    /// followed by the remaining axes of the source.
    Interpolate as keel_interpolate { source: View, coordinates: View, options: InterpolateOptions }
    dotnet Signals -> TResult;
    example(colour, points, interpolation = KEEL_INTERPOLATE_CUBIC);
}

impl Interpolate {
    /// How many it reads along each axis.
    fn neighbours(&self) -> Result<usize> {
        match self.options.interpolation {
            Interpolation::Nearest => Ok(1),
            Interpolation::Linear => Ok(2),
            Interpolation::Cubic => Ok(4),
            Interpolation::Area => Err(error!(
                Unsupported,
                "interpolation is area, which is only for resizing; use nearest, linear or cubic"
            )),
        }
    }
}

impl Operation for Interpolate {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, coordinates, options } = self;
        let (axes, most) = (coordinates.shape().first().copied().unwrap_or(0), source.rank().min(MAX_GRID_AXES));
        ensure!(
            matches!(coordinates.dtype, DType::F32 | DType::F64) && (1..=most).contains(&axes),
            InvalidArgument,
            "coordinates is {coordinates}; it must be f32 or f64, and for {source} its first axis has a length of 1 to {most}"
        );
        self.neighbours()?;
        let dtype = result_type(source, chosen_type(options.dtype, destination), working_type(source.dtype))?;
        let lengths = coordinates.shape()[1..].iter().chain(&source.shape()[axes..]);
        let shape: SmallVec<[i64; MAX_RANK]> = lengths.map(|length| *length as i64).collect();
        Layout::dense(dtype, &shape, coordinates.nearest_order()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let Self { source, coordinates, options } = self;
        let axes = coordinates.shape()[0];
        let walk = Walk::new(result, |axis| match axis.checked_sub(coordinates.rank() - 1) {
            Some(carried) => [source.strides()[axes + carried], 0],
            None => [0, coordinates.strides()[axis + 1]],
        });
        let (shape, strides) = source.for_c();
        let sizes = [shape, strides].map(|all| -> [i64; MAX_GRID_AXES] { std::array::from_fn(|axis| all[axis]) });
        let (from, at) = (walk.axes.strided(source, 1), walk.axes.strided(coordinates, 2));
        let all = Struct(&[&from, &at, &sizes, &coordinates.strides()[0], &options.outside]);
        let types =
            [source.dtype, sum_type(source, &result), coordinates.dtype, result.dtype].map(type_name).join(", ");
        let name = template!("interpolate", types, axes, self.neighbours()?);
        // SAFETY: these are its parameters, and it reads only the neighbours that lie within the grid.
        unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &all]) }
    }
}
