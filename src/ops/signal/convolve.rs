//! Convolution with weights that are on the device.

use crate::array::MAX_RANK;
use crate::ops::prelude::*;
use crate::ops::walk::Walk;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("../complex.cuh", "../walk.cuh", "convolve.cu");
const MAX_TAPPED_AXES: usize = 3;

choice! {
    /// How much of a convolution is kept, along an axis of n elements with m weights.
    ConvolutionExtent as keel_convolution_extent {
        /// All n + m - 1 results.
        Full = 0 as KEEL_CONVOLVE_FULL,
        /// The middle n, which begin at (m - 1) / 2, rounded down.
        Same = 1 as KEEL_CONVOLVE_SAME,
        /// The n - m + 1 for which every weight meets an element. There are none if m is more than n.
        Valid = 2 as KEEL_CONVOLVE_VALID,
    }
}

operation! {
    /// Convolves an array, which has zeros beyond its ends. `weights` has the source's type, which is f32, f64 or
    /// complex, and its number of axes. Up to three of its axes may be longer than 1.
    Convolution as keel_convolve { source: View, weights: View, extent: ConvolutionExtent = 0 }
    dotnet Signals.ConvolveWith -> T;
    example(coordinates, patch, KEEL_CONVOLVE_SAME);
}

impl Operation for Convolution {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, weights, extent } = self;
        ensure!(
            source.dtype.is_fractional() && source.dtype != DType::F16,
            Unsupported,
            "source is {source}; convert it to f32 or f64 first"
        );
        ensure!(
            (weights.dtype, weights.rank()) == (source.dtype, source.rank())
                && !weights.is_empty()
                && source.rank() > 0,
            InvalidArgument,
            "weights is {weights}, and source is {source}; they need one type and as many axes, with at least one \
             axis and one weight"
        );
        ensure!(
            weights.axes_by_stride().len() <= MAX_TAPPED_AXES,
            Unsupported,
            "weights is {weights}; at most {MAX_TAPPED_AXES} of its axes may be longer than 1"
        );
        let lengths = source.shape().iter().zip(weights.shape()).map(|(length, taps)| match extent {
            ConvolutionExtent::Full => length + taps - 1,
            ConvolutionExtent::Same => *length,
            ConvolutionExtent::Valid => length.saturating_sub(taps - 1),
        });
        Layout::ordered(source.dtype, &lengths.collect::<SmallVec<[_; MAX_RANK]>>(), source.fastest_first())
            .map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let Self { source, weights, extent } = self;
        let is_tapped = |axis: &usize| weights.shape()[*axis] > 1;
        let walk = Walk::unjoined(result, |axis| [if is_tapped(&axis) { 0 } else { source.strides()[axis] }]);
        // `Tapped` in convolve.cu.
        let mut tapped = source.fastest_first().into_iter().filter(is_tapped).map(|axis| {
            let taps = weights.shape()[axis] as isize;
            let offset = [0, (taps - 1) / 2, taps - 1][*extent as usize];
            let (length, step) = (source.shape()[axis] as isize, source.strides()[axis]);
            [walk.place_of(axis) as isize, length, step, taps, weights.strides()[axis], offset]
        });
        let along: [_; MAX_TAPPED_AXES] = std::array::from_fn(|_| tapped.next().unwrap_or([-1, 1, 0, 1, 0, 0]));
        let all = Struct(&[&walk.axes.strided(source, 1), &weights.pointer(), &along]);
        let name = format!("convolve_directly<{}>", type_name(source.dtype));
        // SAFETY: these are its parameters, and it takes only the weights that meet the source.
        unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &all]) }
    }
}
