//! Convolution with weights that are on the device.

use super::fft::{FftOptions, FftScaling, Transform};
use crate::array::MAX_RANK;
use crate::device::routine::FftKind;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::walk::Walk;
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("../complex.cuh", "../walk.cuh", "convolve.cu");
const MAX_TAPPED_AXES: usize = 3;
/// What the FFTs take, in multiplications of the direct sum: for each padded element, and to get started.
const FFT_COST: [f64; 2] = [96.0, (1 << 26) as f64];
/// As in convolve.cu.
const RUN: usize = 8;
/// Its offsets within a run have 32 bits.
const MAX_RUN_STEP: usize = 1 << 27;
/// How many times as fast the direct sum is in runs.
const GAIN_OF_RUNS: f64 = 2.5;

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

choice! {
    /// How a convolution is computed.
    ConvolutionMethod as keel_convolution_method {
        /// By FFT where that is faster and its library is there, and otherwise directly.
        Automatic = 0 as KEEL_CONVOLVE_AUTOMATIC,
        /// As a sum for each element.
        Direct = 1 as KEEL_CONVOLVE_DIRECT,
        /// By FFT, whose rounding errors are in proportion to the largest elements of the result.
        Fft = 2 as KEEL_CONVOLVE_FFT,
    }
}

operation! {
    /// Convolves an array, which has zeros beyond its ends. `weights` has the source's type, which is f32, f64 or
    /// complex, and its number of axes. Up to three of its axes may be longer than 1.
    Convolution as keel_convolve { source: View, weights: View, extent: ConvolutionExtent = 0, method: ConvolutionMethod = 0 }
    dotnet Signals.ConvolveWith -> T;
    example(coordinates, patch, KEEL_CONVOLVE_SAME, KEEL_CONVOLVE_AUTOMATIC);
    example(coordinates, patch, KEEL_CONVOLVE_FULL, KEEL_CONVOLVE_FFT);
}

impl Operation for Convolution {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, weights, extent, .. } = self;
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
        let padded = self.padded_shape(&result);
        let taps = self.weights.shape().iter().zip(self.source.shape()).map(|(taps, length)| *taps.min(length) as f64);
        let [each, start] = FFT_COST;
        let fft_cost = start + each * padded.iter().map(|length| *length as f64).product::<f64>();
        let gain = if self.run_axis().is_some() { GAIN_OF_RUNS } else { 1.0 };
        let is_faster = gain * fft_cost < result.count() as f64 * taps.product::<f64>();
        let by_fft = |steps: &mut Steps| {
            let estimate = self.estimate(steps, &padded, &result)?;
            self.sum(steps, Some(estimate), result)
        };
        match self.method {
            _ if self.weights.count() == 1 || self.source.is_empty() || result.is_empty() => {
                self.sum(steps, None, result)
            }
            ConvolutionMethod::Fft => by_fft(steps),
            method => (steps.ways().tuned(method == ConvolutionMethod::Automatic && is_faster, by_fft))
                .baseline(|steps| self.sum(steps, None, result)),
        }
    }
}

/// The next even length whose only factors are 2, 3 and 5.
fn fast_length(least: usize) -> usize {
    let powers = |base: usize| {
        std::iter::successors(Some(1usize), move |power| (*power < least).then(|| power.saturating_mul(base)))
    };
    let odd_parts = powers(3).flat_map(|threes| powers(5).map(move |fives| threes.saturating_mul(fives)));
    odd_parts.map(|odd| odd.saturating_mul(least.div_ceil(odd).next_power_of_two().max(2))).fold(usize::MAX, usize::min)
}

impl Convolution {
    /// Where the result begins in the full one.
    fn offset(&self, axis: usize) -> usize {
        let taps = self.weights.shape()[axis];
        [0, (taps - 1) / 2, taps - 1][self.extent as usize]
    }

    /// An FFT's convolution wraps round, which may spoil only what is not kept.
    fn padded_shape(&self, result: &Layout) -> SmallVec<[usize; MAX_RANK]> {
        let padded = |axis: usize| match (self.source.shape()[axis], self.weights.shape()[axis], self.offset(axis)) {
            (length, 1, _) => length,
            (length, taps, offset) => fast_length((length + taps - 1 - offset).max(offset + result.shape()[axis])),
        };
        (0..result.rank()).map(padded).collect()
    }

    /// The result by FFT, through all of which an element that is not finite spreads.
    fn estimate(&self, steps: &mut Steps, padded: &[usize], result: &Layout) -> Result<View> {
        let (&Self { source, weights, .. }, mut options) = (self, FftOptions::along(0, self.source.nearest_order()));
        let tapped = weights.axes_by_stride();
        for axis in tapped.iter().copied() {
            (options.axes, options.lengths[axis]) = (options.axes | 1 << axis, padded[axis] as i64);
        }
        let (forward, back) = match source.dtype.class() {
            Class::Complex => (FftKind::Forward, FftKind::Inverse),
            _ => (FftKind::FromReal, FftKind::ToReal),
        };
        // The weights take the scaling, since they have to be copied anyway.
        let scaled = FftOptions { scaling: FftScaling::Forward, ..options };
        let spectrum = steps.run(&Transform { source, options, kind: forward })?;
        let response = steps.run(&Transform { source: weights, options: scaled, kind: forward })?;
        let operands = [("a", Value::Array(spectrum)), ("b", Value::Array(response))];
        Map::new("a * b", &operands, spectrum.dtype).lower(steps, spectrum)?;
        let whole = steps.run(&Transform { source: spectrum, options: scaled, kind: back })?;
        let cut = |layout: Layout, axis: usize| {
            layout.slice(axis as i32, self.offset(axis) as i64, result.shape()[axis] as i64, 1)
        };
        tapped.into_iter().try_fold(*whole, cut).map(|kept| whole.with(kept))
    }

    /// Sums for each element, but those of which there is a finite estimate.
    fn sum(&self, steps: &mut Steps, estimate: Option<View>, result: View) -> Result {
        let Self { source, weights, .. } = self;
        let is_tapped = |axis: &usize| weights.shape()[*axis] > 1;
        let walk = Walk::unjoined(result, |axis| {
            [if is_tapped(&axis) { 0 } else { source.strides()[axis] }, estimate.map_or(0, |view| view.strides()[axis])]
        });
        // `Tapped` in convolve.cu.
        let mut tapped = source.fastest_first().into_iter().filter(is_tapped).map(|axis| {
            let taps = weights.shape()[axis] as isize;
            let (length, step) = (source.shape()[axis] as isize, source.strides()[axis]);
            [walk.place_of(axis) as isize, length, step, taps, weights.strides()[axis], self.offset(axis) as isize]
        });
        let mut along: [_; MAX_TAPPED_AXES] = std::array::from_fn(|_| tapped.next().unwrap_or([-1, 1, 0, 1, 0, 0]));
        let (from, element) = (walk.axes.strided(source, 1), type_name(source.dtype));
        let Some(run_axis) = self.run_axis().filter(|_| estimate.is_none()).map(|axis| walk.place_of(axis)) else {
            let all = Struct(&[&from, &OrNull(estimate), &walk.axes.strides(2), &weights.pointer(), &along]);
            // SAFETY: these are its parameters, and it takes only the weights that meet the source.
            return unsafe {
                steps.launch(SOURCE, &template!("convolve_directly", element), walk.grid(), &[&walk, &all])
            };
        };
        let place = along.iter().position(|[axis, ..]| *axis == run_axis as isize).expect("it is tapped");
        along.swap(1, place);
        let mut lengths: SmallVec<[usize; MAX_RANK]> = walk.axes.all().iter().map(|axis| axis.length).collect();
        let length = lengths[run_axis];
        lengths[run_axis] = length.div_ceil(RUN);
        let (shape, to, threads) = (walk.axes.shape(&lengths), walk.axes.strided(&result, 0), lengths.iter().product());
        let all = Struct(&[&from, &OrNull(None), &walk.axes.strides(2), &weights.pointer(), &along]);
        let (name, blocks) = (template!("convolve_in_runs", element), grid([usize::div_ceil(threads, 256), 1, 1], 256));
        // SAFETY: these are its parameters, and it reads only within the source and the weights.
        unsafe { steps.launch(SOURCE, &name, blocks, &[&shape, &to, &length, &threads, &all]) }
    }

    /// A tapped axis along which a thread can make several results, while a warp's loads still lie together.
    fn run_axis(&self) -> Option<usize> {
        let Self { source, weights, .. } = self;
        let step = |axis: usize| source.strides()[axis].unsigned_abs().max(weights.strides()[axis].unsigned_abs());
        let is_fit =
            |axis: &usize| weights.shape()[*axis] > 1 && source.shape()[*axis] >= RUN && step(*axis) <= MAX_RUN_STEP;
        source.axes_by_stride().into_iter().skip(1).find(is_fit)
    }
}
