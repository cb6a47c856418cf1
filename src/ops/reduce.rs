//! Reductions over any set of axes.

use super::axes::{Axes, Axis};
use super::lowering::{Parameter, Pointer};
use super::prelude::*;
use crate::array::MAX_RANK;
use smallvec::{SmallVec, smallvec};

const SOURCE: &str = cuda_source!("complex.cuh", "reducers.cuh", "reduce.cu");
/// As in reduce.cu.
const THREADS: usize = 256;
const IN_FLIGHT: usize = 4;
const STATE_BYTES: usize = 64;
/// Enough to fill any GPU. It is the same on all, so that they all add in the same order.
const BLOCKS: usize = THREADS * IN_FLIGHT;
/// With fewer results than this, the launch bounds a reduction along a short axis.
const MIN_SHORT_RESULTS: usize = 1 << 14;
/// With this many, a thread for each few results fills the GPU, however long the axis is.
const MIN_LONE_RESULTS: usize = 1 << 19;
/// A thread of `reduce_short` in reduce.cu makes that many.
const SHORT_RESULTS_EACH: usize = 4;

choice! {
    /// What many elements become.
    Reduction as keel_reduction {
        /// Their sum. Integers give i64 or u64, and floats their own type (f32 for f16). It is kept in 64 or 128 bits, or
        /// in f64.
        Sum = 1 as KEEL_REDUCE_SUM,
        /// Their mean. Integers give f64, here and in the next two.
        Mean = 2 as KEEL_REDUCE_MEAN,
        /// Their standard deviation.
        Deviation = 3 as KEEL_REDUCE_DEVIATION,
        /// Both in one pass. The result has a new first axis, of length 2.
        MeanAndDeviation = 4 as KEEL_REDUCE_MEAN_AND_DEVIATION,
        /// The least.
        Min = 5 as KEEL_REDUCE_MIN,
        /// The greatest.
        Max = 6 as KEEL_REDUCE_MAX,
        /// The first position of the least, as i64, counted from 0 through the reduced axes in row-major order.
        MinPosition = 7 as KEEL_REDUCE_MIN_POSITION,
        /// The first position of the greatest.
        MaxPosition = 8 as KEEL_REDUCE_MAX_POSITION,
        /// How many are not zero, as i64.
        Count = 9 as KEEL_REDUCE_COUNT,
        /// Whether any is not zero.
        Any = 10 as KEEL_REDUCE_ANY,
        /// Whether none is zero.
        All = 11 as KEEL_REDUCE_ALL,
    }
}

/// In keel_reduce_options.flags: the reduced axes stay, with length 1.
pub const KEEL_KEEP_AXES: u32 = 1;
/// In keel_reduce_options.flags: NaN elements are left out. Otherwise one makes the result NaN, or is its position.
pub const KEEL_SKIP_NAN: u32 = 2;
/// In keel_reduce_options.flags: the deviation divides by n - 1, and not by n.
pub const KEEL_SAMPLE_DEVIATION: u32 = 4;

options! {
    ReduceOptions as keel_reduce_options {
        /// Bit i reduces axis i. 0 reduces them all.
        axes: u32,
        /// The result's type, to which it is rounded and saturated. 0 is the destination's, or the reduction's own.
        dtype: Option<DType>,
        flags: u32,
    }
    first_size 16;
    dotnet ReduceOptions options;
}

operation! {
    /// Reduces an array, whole or along some axes. The result is an array on the device, with no axes if all were reduced.
    /// The same elements in the same layout give the same bits every time.
    Reduce as keel_reduce { source: View, reduction: Reduction, options: ReduceOptions }
    dotnet Arithmetic -> TResult;
    example(gray, KEEL_REDUCE_MEAN_AND_DEVIATION);
    example(colour, KEEL_REDUCE_MAX_POSITION, axes = 1);
}

impl Reduction {
    fn is_position(self) -> bool {
        matches!(self, Self::MinPosition | Self::MaxPosition)
    }

    fn is_extreme(self) -> bool {
        self.is_position() || matches!(self, Self::Min | Self::Max)
    }

    fn natural_type(self, source: DType) -> DType {
        let fractional = match source {
            DType::F16 => DType::F32,
            _ if matches!(source.class(), Class::Float | Class::Complex) => source,
            _ => DType::F64,
        };
        match (self, source.class()) {
            (Self::Sum, Class::Unsigned) => DType::U64,
            (Self::Sum, Class::Bool | Class::Signed) => DType::I64,
            (Self::Sum | Self::Mean | Self::MeanAndDeviation, _) => fractional,
            (Self::Deviation, _) => fractional.real(),
            (Self::Min | Self::Max, _) => source,
            (Self::MinPosition | Self::MaxPosition | Self::Count, _) => DType::I64,
            (Self::Any | Self::All, _) => DType::Bool,
        }
    }

    /// Its type in reducers.cuh.
    fn state(self, source: DType, flags: u32) -> String {
        let skips_nan = flags & KEEL_SKIP_NAN != 0 && matches!(source.class(), Class::Float | Class::Complex);
        let (common, lost) =
            (format_args!("{}, {skips_nan}", type_name(source)), u8::from(flags & KEEL_SAMPLE_DEVIATION != 0));
        match self {
            Self::Sum | Self::Mean => format!("Total<{common}, {}>", self == Self::Mean),
            Self::Deviation => format!("Deviation<{common}, {lost}, false>"),
            Self::MeanAndDeviation => format!("Deviation<{common}, {lost}, true>"),
            Self::Min | Self::MinPosition => format!("Extreme<{common}, false, {}>", self.is_position()),
            Self::Max | Self::MaxPosition => format!("Extreme<{common}, true, {}>", self.is_position()),
            Self::Count => format!("Nonzeros<{common}, HOW_MANY>"),
            Self::Any => format!("Nonzeros<{common}, ANY>"),
            Self::All => format!("Nonzeros<{common}, ALL>"),
        }
    }
}

impl Operation for Reduce {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, reduction, options } = self;
        check_flags(options.flags, KEEL_KEEP_AXES | KEEL_SKIP_NAN | KEEL_SAMPLE_DEVIATION)?;
        ensure!(
            options.axes >> source.rank() == 0,
            InvalidArgument,
            "axes is {:#b}, but source is {source}, which has {} axes; set bit i to reduce axis i",
            options.axes,
            source.rank()
        );
        ensure!(
            !reduction.is_extreme() || source.dtype.class() != Class::Complex,
            Unsupported,
            "source is {source}; min, max and their positions take real types only, so map it through abs() first"
        );
        ensure!(
            !reduction.is_extreme() || self.count() > 0,
            InvalidArgument,
            "source is {source}, so there is no element to take the min or max of"
        );
        let natural = reduction.natural_type(source.dtype);
        let dtype = chosen_type(options.dtype, destination).unwrap_or(natural);
        ensure!(
            natural.class() != Class::Complex || dtype.class() == Class::Complex,
            InvalidArgument,
            "the result is complex, but its dtype is {dtype}; use {natural}"
        );
        let lengths = (0..source.rank()).filter(|axis| self.survives(*axis));
        let lengths = lengths.map(|axis| if self.reduces(axis) { 1 } else { source.shape()[axis] as i64 });
        let shape: SmallVec<[i64; MAX_RANK]> = (0..self.pair_axes()).map(|_| 2).chain(lengths).collect();
        Layout::dense(dtype, &shape, source.nearest_order()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        self.lower_with(&self.reduction.state(self.source.dtype, self.options.flags), steps, result)
    }
}

impl Reduce {
    /// For Keel's own means and extremes, which skip infinities and NaN.
    pub fn over_finite(&self, steps: &mut Steps) -> Result<View> {
        let (result, dtype) = (steps.temporary(&self.describe(None)?), self.source.dtype);
        let finite = || format!("Finite<{}>", self.reduction.state(dtype, KEEL_SKIP_NAN));
        let ways = steps.ways().tuned(dtype.class() == Class::Float, |steps| self.lower_with(&finite(), steps, result));
        ways.baseline(|steps| self.lower(steps, result)).map(|()| result)
    }

    fn reduces(&self, axis: usize) -> bool {
        self.options.axes == 0 || self.options.axes >> axis & 1 == 1
    }

    fn reduced_axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.source.rank()).filter(|axis| self.reduces(*axis))
    }

    /// The elements behind each result.
    fn count(&self) -> usize {
        self.reduced_axes().map(|axis| self.source.shape()[axis]).product()
    }

    fn survives(&self, axis: usize) -> bool {
        self.options.flags & KEEL_KEEP_AXES != 0 || !self.reduces(axis)
    }

    /// A pair of results lies along a new first axis.
    fn pair_axes(&self) -> usize {
        usize::from(self.reduction == Reduction::MeanAndDeviation)
    }

    fn place_in_result(&self, axis: usize) -> usize {
        self.pair_axes() + (0..axis).filter(|earlier| self.survives(*earlier)).count()
    }

    /// With the strides of the source, then of the result.
    fn kept(&self, result: &Layout) -> Axes {
        let axes = (0..self.source.rank()).filter(|axis| !self.reduces(*axis)).map(|axis| Axis {
            length: self.source.shape()[axis],
            strides: smallvec![self.source.strides()[axis], result.strides()[self.place_in_result(axis)]],
        });
        Axes::new(2, axes)
    }

    /// With the strides of the source, then the steps of a row-major position if one is wanted.
    fn reduced(&self) -> Axes {
        let mut step = isize::from(self.reduction.is_position());
        let axes = self.reduced_axes().rev().map(|axis| {
            let (length, own_step) = (self.source.shape()[axis], step);
            step *= length as isize;
            Axis { length, strides: smallvec![self.source.strides()[axis], own_step] }
        });
        Axes::new(2, axes)
    }

    /// `state` is a type of reducers.cuh.
    fn lower_with(&self, state: &str, steps: &mut Steps, result: View) -> Result {
        let (kept, reduced, dtype) = (self.kept(&result), self.reduced(), self.source.dtype);
        let split = Split::new(&kept, &reduced, dtype);
        let Split { results, per_piece, in_run, pieces, team_size, is_interleaved, blocks, parts } = split;
        let states = (parts > 1).then(|| steps.temporary_vector(DType::ComplexF64, results * parts * STATE_BYTES / 16));
        let states: Option<Pointer> = states.transpose()?.map(|states| states.pointer());

        // `Teams` and `Elements` in reduce.cu.
        let (kept_shape, destination) = (kept.shape(&[]), kept.strided(&result, 1));
        let counts = [results as isize, result.strides().first().copied().unwrap_or(0), self.count() as isize];
        let of_results = Struct(&[&kept_shape, &destination, &counts]);
        let states: &dyn Parameter = states.as_ref().map_or(&0u64, |states| states);
        let bits = [team_size.ilog2(), if is_interleaved && team_size > 1 { (THREADS / team_size).ilog2() } else { 0 }];
        let teams = Struct(&[&of_results, &bits, states]);
        let (source, reduced_shape) = (kept.strided(&self.source, 0), reduced.shape(&[in_run]));
        let (strides, lengths) = ([reduced.strides(0), reduced.strides(1)], [reduced.fastest().length, pieces]);
        let elements = Struct(&[&source, &reduced_shape, &strides, &lengths]);

        let (element, out, has_one_axis) = (type_name(dtype), type_name(result.dtype), reduced.rank() == 1);
        let short = |steps: &mut Steps| {
            let name = format!("reduce_short<{element}, {per_piece}, {team_size}, {out}, {state}>");
            let grid = grid([results.div_ceil(THREADS * SHORT_RESULTS_EACH), 1, 1], THREADS);
            // SAFETY: these are its parameters, and the walks stay within the two views.
            unsafe { steps.launch(SOURCE, &name, grid, &[&teams, &elements]) }
        };
        // The compiler may fuse a merge of deviations differently in each kernel, which would change their last bit.
        let merges_alike = !matches!(self.reduction, Reduction::Deviation | Reduction::MeanAndDeviation);
        let needs_no_team = is_interleaved && merges_alike && per_piece == 1 && results >= MIN_LONE_RESULTS;
        let is_short = has_one_axis && parts == 1 && results >= MIN_SHORT_RESULTS && (team_size == 1 || needs_no_team);
        steps.ways().tuned(is_short, short).baseline(|steps| {
            let name = format!("reduce<{element}, {per_piece}, {has_one_axis}, {out}, {state}>");
            // SAFETY: as above, and each block has room for its state.
            unsafe { steps.launch(SOURCE, &name, grid([blocks, parts, 1], THREADS), &[&teams, &elements]) }?;
            if parts == 1 {
                return Ok(());
            }
            let team_size = parts.div_ceil(IN_FLIGHT).next_power_of_two();
            let (name, grid) =
                (format!("finish<{out}, {state}>"), grid([results.div_ceil(THREADS / team_size), 1, 1], THREADS));
            // SAFETY: as above.
            unsafe {
                steps.launch(
                    SOURCE,
                    &name,
                    grid,
                    &[&Struct(&[&of_results, &[team_size.ilog2(), 0], states]), &(parts as i32)],
                )
            }
        })
    }
}

/// How the elements are shared out. It settles the order of the additions, so it is the same on every device.
#[derive(Clone, Copy)]
struct Split {
    results: usize,
    /// The neighbours that a thread takes at a time, as a piece.
    per_piece: usize,
    /// The pieces along the fastest reduced axis, and behind a result.
    in_run: usize,
    pieces: usize,
    /// The threads of a block that share a result.
    team_size: usize,
    /// Whether neighbouring threads serve neighbouring results.
    is_interleaved: bool,
    blocks: usize,
    /// The blocks that share a result.
    parts: usize,
}

impl Split {
    fn new(kept: &Axes, reduced: &Axes, dtype: DType) -> Self {
        let (results, run) = (kept.fastest().length * kept.rows(), reduced.fastest());
        let is_interleaved = results > 1 && kept.fastest().strides[0].unsigned_abs() < run.strides[0].unsigned_abs();
        let fills_vectors =
            run.strides[0] == dtype.size() as isize && (results == 1 || run.length * dtype.size() >= 16);
        let per_piece = if fills_vectors { 16 / dtype.size() } else { 1 };
        let in_run = run.length.div_ceil(per_piece);
        let pieces = in_run * reduced.rows();
        let useful = pieces.div_ceil(IN_FLIGHT).next_power_of_two();
        let team_size = match THREADS / results.next_power_of_two().min(32) {
            // A team's members in one warp, and its warps, must each be evenly spaced.
            across_warps if is_interleaved && useful < across_warps => 1,
            across_warps if is_interleaved => across_warps,
            _ => useful.min(THREADS),
        };
        let blocks = results.div_ceil(THREADS / team_size);
        let parts = pieces.div_ceil(team_size * IN_FLIGHT).min(BLOCKS / blocks.max(1)).max(1);
        Self { results, per_piece, in_run, pieces, team_size, is_interleaved, blocks, parts }
    }
}
