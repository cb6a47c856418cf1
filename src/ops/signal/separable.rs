//! Filters that go along one axis at a time, with weights from the host.

use super::{check_finite, result_type, sum_type};
use crate::ops::lines::Lines;
use crate::ops::lowering::{Parameter, Reserved};
use crate::ops::padding::PadMode;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../complex.cuh", "../lines.cuh", "../padding.cuh", "separable.cu");
/// As in separable.cu.
const THREADS: usize = 256;
/// A run's elements must fit a thread's registers.
const MAX_HELD_BYTES: usize = 256;
/// Below this many elements, the launch bounds a filter, and a kernel for its number of weights is not worth compiling.
const MIN_TUNED: usize = 1 << 16;
/// As in the declaration.
const MAX_WEIGHTS: usize = 16383;
const DEFAULT_TRUNCATE: f64 = 4.0;

options! {
    SeparableOptions as keel_separable_options {
        /// What lies beyond an axis's ends. The default is KEEL_PAD_REFLECT.
        mode: PadMode,
        /// For KEEL_PAD_CONSTANT.
        value: f64,
        /// The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else the
        /// source's.
        dtype: Option<DType>,
        reserved: Reserved,
    }
    first_size 24;
}

operation! {
    /// Correlates each line along `axis` with `count` weights: result[i] is the sum of weights[k] * source[i + k - count / 2].
    CorrelateAxis as keel_correlate_axis {
        source: View,
        weights: Vec<f64> [count <= 16383],
        count: i32,
        axis: i32 = 0,
        options: SeparableOptions,
    }
    dotnet Signals -> TResult;
    example(colour, line, 5, 1);
}

operation! {
    /// Smooths an array of any shape with a Gaussian. `sigmas` has a standard deviation for each axis, and 0 leaves that
    /// axis alone. The weights reach `truncate` deviations from the centre; 0 stands for 4.
    GaussianFilter as keel_gaussian_filter {
        source: View,
        sigmas: Vec<f64> [count <= 8],
        count: i32,
        truncate: f64 = 0,
        options: SeparableOptions,
    }
    dotnet Signals -> TResult;
    example(gray, line, 2, 0.0);
}

impl SeparableOptions {
    fn describe(&self, source: &Layout, destination: Option<&Layout>) -> Result<Layout> {
        let dtype = result_type(source, chosen_type(self.dtype, destination), source.dtype)?;
        Layout::ordered(dtype, source.shape(), source.fastest_first())
    }

    fn pass<'a>(&self, axis: usize, weights: &'a [f64]) -> Pass<'a> {
        Pass { axis, weights, centre: weights.len() / 2, mode: self.mode.or(PadMode::Reflect), constant: self.value }
    }
}

impl Operation for CorrelateAxis {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        self.source.check_axis(self.axis)?;
        check_finite("weights", &self.weights)?;
        self.options.describe(&self.source, destination)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        self.options.pass(self.axis as usize, &self.weights).lower(steps, &self.source, result)
    }
}

impl GaussianFilter {
    fn reach(&self, sigma: f64) -> usize {
        (sigma * if self.truncate == 0.0 { DEFAULT_TRUNCATE } else { self.truncate }).round() as usize
    }

    fn weights(&self, sigma: f64) -> Vec<f64> {
        let reach = self.reach(sigma) as i64;
        let height = |at: i64| if at == 0 { 1.0 } else { (-0.5 * (at as f64 / sigma).powi(2)).exp() };
        let total: f64 = (-reach..=reach).map(height).sum();
        (-reach..=reach).map(|at| height(at) / total).collect()
    }
}

impl Operation for GaussianFilter {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, sigmas, count, truncate, options } = self;
        ensure!(
            sigmas.len() == source.rank(),
            InvalidArgument,
            "count is {count}, but source is {source}; sigmas needs a number for each axis"
        );
        ensure!(
            (0.0..f64::INFINITY).contains(truncate),
            InvalidArgument,
            "truncate is {truncate}; it must be positive, or 0"
        );
        for (at, sigma) in sigmas.iter().enumerate() {
            ensure!(
                *sigma >= 0.0 && self.reach(*sigma) <= MAX_WEIGHTS / 2,
                InvalidArgument,
                "sigmas[{at}] is {sigma}; it must be 0, or positive and need at most {MAX_WEIGHTS} weights"
            );
        }
        options.describe(source, destination)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let mut axes = (0..result.rank()).filter(|axis| self.reach(self.sigmas[*axis]) > 0);
        // With no axis to smooth, a pass with one weight converts the source.
        let last = axes.next_back().unwrap_or(0);
        let between = Layout::ordered(sum_type(&self.source, &result), result.shape(), self.source.fastest_first())?;
        let (mut source, mut spares) = (self.source, [None; 2]);
        for (turn, axis) in axes.enumerate() {
            let to = *spares[turn % 2].get_or_insert_with(|| steps.temporary(&between));
            self.options.pass(axis, &self.weights(self.sigmas[axis])).lower(steps, &source, to)?;
            source = to;
        }
        self.options.pass(last, &self.weights(self.sigmas[last])).lower(steps, &source, result)
    }
}

/// result[i] is the sum of weights[k] * source[i + k - centre] along the axis.
pub(super) struct Pass<'a> {
    pub axis: usize,
    pub weights: &'a [f64],
    pub centre: usize,
    pub mode: PadMode,
    pub constant: f64,
}

impl Pass<'_> {
    pub fn lower(&self, steps: &mut Steps, source: &View, result: View) -> Result {
        let Self { weights, centre, .. } = *self;
        let (lines, sum) = (Lines::along(self.axis, &[source, &result]), sum_type(source, &result));
        let types = [source.dtype, sum, result.dtype].map(type_name).join(", ");
        let launch = |steps: &mut Steps, name: &str, run: usize, weights: &dyn Parameter| {
            let runs = lines.length.div_ceil(run);
            let sizes = [lines.count, lines.length, runs, lines.is_interleaved.into(), self.weights.len(), centre];
            let (others, from, to) = (lines.others(), lines.of(source, 0), lines.of(&result, 1));
            let all = Struct(&[&others, &from, &to, &sizes, &(self.mode as i64), &self.constant]);
            let blocks = grid([(lines.count * runs).div_ceil(THREADS), 1, 1], THREADS);
            // SAFETY: each kernel takes this and its weights, and brings each index within its line.
            unsafe { steps.launch(SOURCE, name, blocks, &[&all, weights]) }
        };

        let is_gapless = source.strides()[self.axis] == source.dtype.size() as isize;
        let (run, per_load) = if is_gapless { (32 / sum.size(), 16 / sum.size()) } else { (64 / sum.size(), 1) };
        let held = |steps: &mut Steps| {
            let singles: Vec<f32> = weights.iter().map(|weight| *weight as f32).collect();
            let bytes =
                if sum.real() == DType::F32 { bytemuck::cast_slice(&singles) } else { bytemuck::cast_slice(weights) };
            let name = template!("correlate_few", types, weights.len(), centre, run, per_load);
            launch(steps, &name, run, &Bytes(bytes, sum.real().size()))
        };
        let most_held = run + weights.len() + 2 * (per_load - 1);
        let fits = most_held * sum.size() <= MAX_HELD_BYTES && most_held < lines.length;
        let with_placed = |steps: &mut Steps, name: String, run: usize| {
            let placed = place_weights(steps, weights, sum.real())?;
            launch(steps, &name, run, &placed.pointer())
        };
        let (is_large, long_run) = (result.count() >= MIN_TUNED, 64 / sum.size());
        let in_batches = |steps: &mut Steps| with_placed(steps, template!("correlate_many", types, long_run), long_run);
        (steps.ways().tuned(is_large && fits, held))
            .tuned(is_large && weights.len() + 2 * long_run < lines.length, in_batches)
            .baseline(|steps| with_placed(steps, template!("correlate_any", types), 1))
    }
}

/// They go as parameters, which a recording keeps.
fn place_weights(steps: &mut Steps, weights: &[f64], dtype: DType) -> Result<View> {
    let placed = steps.temporary_vector(dtype, weights.len().next_multiple_of(THREADS))?;
    let name = template!("place_weights", dtype);
    for (number, batch) in weights.chunks(THREADS).enumerate() {
        let padded: [f64; THREADS] = std::array::from_fn(|at| batch.get(at).copied().unwrap_or(0.0));
        let to = placed.pointer().moved_by((number * THREADS * dtype.size()) as isize);
        // SAFETY: these are its parameters, and there is room for a whole batch.
        unsafe { steps.launch(SOURCE, &name, grid([1, 1, 1], THREADS), &[&padded, &to]) }?;
    }
    Ok(placed)
}
