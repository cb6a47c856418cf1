//! Medians and other quantiles.

use super::copy::Fill;
use super::lowering::Parameter;
use super::prelude::*;
use super::reduction::{KEEL_SKIP_NAN, ReduceOptions, Reduction};
use super::rows::{Rows, write_as};
use super::sort::{MAX_SHORT_ROW, SortOrder, Sorting};

const SOURCE: &str = cuda_source!("complex.cuh", "scan.cuh", "lines.cuh", "keys.cuh", "row_keys.cuh", "selection.cu");
/// As in selection.cu.
const THREADS: usize = 256;
const BATCH: usize = 128;
const SOUGHT_WORDS: usize = 5 + 2 * 256;
/// Each quantile reads the row for itself, so one sort is quicker for more than these.
const MAX_SELECTED: usize = 4;
/// Enough to fill any GPU.
const BLOCKS: usize = 2048;
const MIN_PART: usize = 1 << 13;

choice! {
    /// Where the quantile of probability p lies among n sorted elements, which are counted from 0.
    QuantileMethod as keel_quantile_method {
        /// At p (n - 1), between the two nearest elements. It is NumPy's default.
        Linear = 0 as KEEL_QUANTILE_LINEAR,
        /// At p n - 0.5, between the two nearest elements. It is MATLAB's default.
        Hazen = 1 as KEEL_QUANTILE_HAZEN,
        /// The element at p (n - 1), rounded down.
        Lower = 2 as KEEL_QUANTILE_LOWER,
        /// The element at p (n - 1), rounded up.
        Higher = 3 as KEEL_QUANTILE_HIGHER,
    }
}

operation! {
    /// Computes the quantiles for `count` probabilities from 0 to 1, along a new first axis. The options and the
    /// result's type are as for KEEL_REDUCE_MEDIAN.
    Quantiles as keel_quantiles {
        source: View,
        probabilities: Vec<f64> [count <= 65536],
        count: i32,
        method: QuantileMethod = 0,
        options: ReduceOptions,
    }
    dotnet Arithmetic -> TResult;
    example(gray, line, 5, KEEL_QUANTILE_HAZEN, axes = 2);
}

impl Operation for Quantiles {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, probabilities, options, .. } = self;
        options.check(source)?;
        for (at, value) in probabilities.iter().enumerate() {
            ensure!((0.0..=1.0).contains(value), InvalidArgument, "probabilities[{at}] is {value}; it must be 0 to 1");
        }
        let dtype = Reduction::Median.result_type(source, chosen_type(options.dtype, destination))?;
        let shape = options.shape(source, Some(probabilities.len()));
        Layout::dense(dtype, &shape, source.nearest_order()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let Self { source, ref probabilities, method, options, .. } = *self;
        Selection { source, probabilities, method, options }.lower(steps, result)
    }
}

pub(super) struct Selection<'a> {
    source: View,
    probabilities: &'a [f64],
    method: QuantileMethod,
    options: ReduceOptions,
}

impl Selection<'_> {
    pub fn median(source: View, options: ReduceOptions) -> Self {
        Self { source, probabilities: &[0.5], method: QuantileMethod::Linear, options }
    }

    /// The result has the reduction's shape, after an axis of quantiles if there may be several.
    pub fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let Self { source, options, .. } = self;
        if result.is_empty() {
            return Ok(());
        }
        let rows = Rows::new(source, |axis| options.reduces(axis));
        let kept_before = |axis: usize| (0..axis).filter(|earlier| options.keeps(*earlier)).count();
        let new_axes = result.rank() - kept_before(source.rank());
        let kept = rows.fastest_first().iter().filter(|axis| options.keeps(**axis));
        let order = kept.map(|axis| new_axes + kept_before(*axis)).chain(0..new_axes);
        let layout = Layout::ordered(result.dtype, result.shape(), order)?;
        write_as(steps, &layout, result, |steps, result| self.lower_rows(steps, &rows, result))
    }

    fn lower_rows(&self, steps: &mut Steps, rows: &Rows, result: View) -> Result {
        let Self { source, probabilities, method, options } = *self;
        let selects = probabilities.len() <= MAX_SELECTED && rows.length > MAX_SHORT_ROW * probabilities.len();
        let elements = match selects {
            true => rows.read(steps, source)?,
            false => {
                let sorting = Sorting::new(steps, source, rows, SortOrder::Ascending)?;
                let sorted = steps.temporary(&rows.layout(source.dtype)?);
                sorting.lower(steps, Some(sorted), None).map(|()| sorted)?
            }
        };
        let name = template!("blend_ranks", source.dtype, result.dtype);
        for (number, batch) in probabilities.chunks(BATCH).enumerate() {
            let skips_nan = usize::from(options.flags & KEEL_SKIP_NAN != 0);
            let sizes = [rows.count, rows.length, batch.len(), method as usize, skips_nan];
            let padded: [f64; BATCH] = std::array::from_fn(|at| batch.get(at).copied().unwrap_or(0.0));
            let (all, jobs) = (Struct(&[&elements.pointer(), &sizes, &padded]), rows.count * batch.len());
            let sought = selects.then(|| select(steps, &all, source.dtype, jobs, rows.length)).transpose()?;
            let to = result.pointer().moved_by((number * BATCH * rows.count * result.dtype.size()) as isize);
            let blocks = grid([jobs.div_ceil(THREADS), 1, 1], THREADS);
            // SAFETY: these are its parameters, each rank lies within its row, and each job has a result.
            unsafe { steps.launch(SOURCE, &name, blocks, &[&all, &OrNull(sought), &to]) }?;
        }
        Ok(())
    }
}

/// Gives each job's `Sought`. `all` is `Quantiles`; both are in selection.cu.
fn select(steps: &mut Steps, all: &dyn Parameter, dtype: DType, jobs: usize, length: usize) -> Result<View> {
    let sought = steps.temporary_vector(DType::U64, jobs * SOUGHT_WORDS)?;
    Fill::with(Scalar::Integer(0)).lower(steps, sought)?;
    let per_part = length.div_ceil(BLOCKS.div_ceil(jobs)).next_multiple_of(MIN_PART);
    let (parts, name) = (length.div_ceil(per_part), template!("count_candidates", dtype));
    let blocks = |count: usize| grid([count, 1, 1], THREADS);
    for byte in (0..dtype.size()).rev() {
        let (shift, is_first) = (8 * byte as i32, i32::from(byte + 1 == dtype.size()));
        // SAFETY: these are their parameters, each part lies within its row, and each job has its state.
        unsafe {
            steps.launch(SOURCE, &name, blocks(jobs * parts), &[all, &sought.pointer(), &parts, &per_part, &shift])?;
            steps.launch(SOURCE, "choose_digits", blocks(jobs), &[all, &sought.pointer(), &shift, &is_first])?;
        }
    }
    Ok(sought)
}
