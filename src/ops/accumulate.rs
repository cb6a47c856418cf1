//! Running reductions along an axis, such as the cumulative sum.

use super::copy::Fill;
use super::lines::Lines;
use super::prelude::*;
use super::reduction::{KEEL_SKIP_NAN, Reduction, STATE_BYTES};

const IN_PARTS: &str = cuda_source!("complex.cuh", "reducers.cuh", "lines.cuh", "accumulate.cuh", "accumulate.cu");
const IN_TILES: &str =
    cuda_source!("complex.cuh", "reducers.cuh", "lines.cuh", "accumulate.cuh", "accumulate_tiles.cu");
/// As in the kernels' files.
const THREADS: usize = 256;
const ROUNDS: usize = 4;
const FAN: usize = 32;
const MAX_POST_WORDS: usize = 8;
/// Enough to fill any GPU. It is the same on all, so that they all add in the same order.
const BUSY_THREADS: usize = 1 << 18;

options! {
    AccumulateOptions as keel_accumulate_options {
        /// The result's type, to which it is rounded and saturated. With 0 it is the destination's type, or else the
        /// reduction's own.
        dtype: Option<DType>,
        /// 0 or KEEL_SKIP_NAN.
        flags: u32,
    }
    first_size 12;
    dotnet AccumulateOptions options;
}

operation! {
    /// Computes a running reduction, such as the cumulative sum: each element of the result reduces the source's
    /// elements up to its own along `axis`. It takes every reduction but the deviations and the median, and may work in
    /// place.
    Accumulate as keel_accumulate { source: View, reduction: Reduction, axis: i32 = 0, options: AccumulateOptions }
    dotnet Arithmetic -> TResult;
    example(table, KEEL_REDUCE_SUM, 0);
}

impl Accumulate {
    pub fn of(source: View, reduction: Reduction, axis: i32) -> Self {
        Self { source, reduction, axis, options: AccumulateOptions { dtype: None, flags: 0 } }
    }
}

impl Operation for Accumulate {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, reduction, axis, options } = self;
        check_flags(options.flags, KEEL_SKIP_NAN)?;
        source.check_axis(*axis)?;
        ensure!(
            !matches!(reduction, Reduction::Deviation | Reduction::MeanAndDeviation | Reduction::Median),
            Unsupported,
            "reduction is a deviation or the median, which have no running form"
        );
        let dtype = reduction.result_type(source, chosen_type(options.dtype, destination))?;
        Layout::ordered(dtype, source.shape(), source.fastest_first())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        if result.is_empty() {
            return Ok(());
        }
        let lines = Lines::along(self.axis as usize, &[&self.source, &result]);
        let per_thread = (32 / self.source.dtype.size().max(result.dtype.size())).min(8);
        let team = match lines.length / per_thread {
            _ if lines.is_interleaved && lines.count >= THREADS => 1,
            ..4 => 1,
            4..64 => 4,
            64..1024 => 32,
            _ => return self.in_tiles(steps, &lines, per_thread, result),
        };
        self.in_parts(steps, &lines, per_thread, team, result)
    }
}

impl Accumulate {
    /// What a thread remembers, as a type of CUDA C.
    fn state(&self, result: DType) -> String {
        let Self { source, reduction, options, .. } = self;
        let skips_nan = options.flags & KEEL_SKIP_NAN != 0 && source.dtype.is_fractional();
        match reduction {
            Reduction::Sum => template!("RunningSum", source.dtype, skips_nan),
            _ => reduction.state(source.dtype, result, options.flags),
        }
    }

    fn in_parts(&self, steps: &mut Steps, lines: &Lines, per_thread: usize, team: usize, result: View) -> Result {
        // Each team merges the totals of the parts before its own, which must not come to more than the part itself.
        let most_parts = (BUSY_THREADS / (team * lines.count)).clamp(1, (lines.length / 4).isqrt().max(1));
        let per_part = lines.length.div_ceil(most_parts).next_multiple_of(4 * team * per_thread);
        let parts = lines.length.div_ceil(per_part);
        let totals = (parts > 1).then(|| steps.temporary_vector(DType::U8, lines.count * parts * STATE_BYTES));
        let totals = OrNull(totals.transpose()?);

        let (others, counts) = (lines.others(), [lines.count, lines.length, parts, per_part]);
        let (all, from, to) = (Struct(&[&others, &counts, &totals]), lines.of(&self.source, 0), lines.of(&result, 1));
        let blocks = |parts: usize| grid([(lines.count * parts * team).div_ceil(THREADS), 1, 1], THREADS);
        let shares = format!("{}, {per_thread}, {team}", type_name(self.source.dtype));
        let (out, state) = (type_name(result.dtype), self.state(result.dtype));
        // SAFETY: these are their parameters, the lines are those of the two views, and each part has room for a state.
        unsafe {
            if parts > 1 {
                steps.launch(IN_PARTS, &template!("total_parts", shares, state), blocks(parts - 1), &[&all, &from])?;
            }
            steps.launch(IN_PARTS, &template!("accumulate", shares, out, state), blocks(parts), &[&all, &from, &to])
        }
    }

    fn in_tiles(&self, steps: &mut Steps, lines: &Lines, per_thread: usize, result: View) -> Result {
        let tiles = lines.length.div_ceil(THREADS * ROUNDS * per_thread);
        let levels = std::iter::successors(Some(tiles), |count| Some(count.div_ceil(FAN)));
        let posts: usize = levels.take_while(|count| *count > 1).sum();
        let board = (tiles > 1).then(|| steps.temporary_vector(DType::U64, 1 + lines.count * posts * MAX_POST_WORDS));
        let board = board.transpose()?;
        board.into_iter().try_for_each(|board| Fill::with(Scalar::Integer(0)).lower(steps, board))?;

        let (others, counts, board) = (lines.others(), [lines.length, tiles, posts], OrNull(board));
        let (all, from, to) = (Struct(&[&others, &counts, &board]), lines.of(&self.source, 0), lines.of(&result, 1));
        let (element, out, state) = (type_name(self.source.dtype), type_name(result.dtype), self.state(result.dtype));
        let name = template!("accumulate_tiles", element, per_thread, out, state);
        // SAFETY: these are its parameters, the lines are those of the two views, and the board has all of their posts.
        unsafe { steps.launch(IN_TILES, &name, grid([lines.count * tiles, 1, 1], THREADS), &[&all, &from, &to]) }
    }
}
