//! Reductions over any set of axes.

use super::axes::{Axes, Axis};
use super::map::{Map, Traversal};
use super::prelude::*;
use super::reduction::{KEEL_SKIP_NAN, ReduceOptions, Reduction, STATE_BYTES};
use super::selection::Selection;
use smallvec::smallvec;

const SOURCE: &str = cuda_source!("complex.cuh", "reducers.cuh", "reduce.cu");
const MAPPED: &str = cuda_source!("complex.cuh", "reducers.cuh", "reduce.cu", "reduce_mapped.cu");
/// As in reduce.cu.
const THREADS: usize = 256;
const IN_FLIGHT: usize = 4;
/// Enough to fill any GPU. It is the same on all, so that they all add in the same order.
const BLOCKS: usize = THREADS * IN_FLIGHT;
/// With fewer results than this, the launch bounds a reduction along a short axis.
const MIN_SHORT_RESULTS: usize = 1 << 14;
/// With this many, a thread for each few results fills the GPU, however long the axis is.
const MIN_LONE_RESULTS: usize = 1 << 19;
/// A thread of `reduce_short` in reduce.cu makes that many.
const SHORT_RESULTS_EACH: usize = 4;

operation! {
    /// Reduces an array, whole or along some axes. The result is an array on the device, with no axes if all were reduced.
    /// The same elements in the same layout give the same bits every time.
    Reduce as keel_reduce { source: View, reduction: Reduction, options: ReduceOptions }
    dotnet Arithmetic -> TResult;
    example(gray, KEEL_REDUCE_MEAN_AND_DEVIATION);
    example(colour, KEEL_REDUCE_MAX_POSITION, axes = 1);
}

impl Operation for Reduce {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, reduction, options } = self;
        options.check(source)?;
        let dtype = reduction.result_type(source, chosen_type(options.dtype, destination))?;
        ensure!(
            !reduction.is_extreme() || self.count() > 0,
            InvalidArgument,
            "source is {source}, so there is no element to take the min or max of"
        );
        let shape = options.shape(source, (self.pair_axes() == 1).then_some(2));
        Layout::dense(dtype, &shape, source.nearest_order()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let Self { source, reduction, options } = *self;
        if reduction == Reduction::Median {
            return Selection::median(source, options).lower(steps, result);
        }
        self.lower_with(&reduction.state(source.dtype, result.dtype, options.flags), None, steps, result)
    }
}

impl Reduce {
    /// Whether `lower_mapped` can take this map, whose result would have that dense layout. It cannot where its one
    /// kernel would be slower than the map and a reduction along a short axis.
    pub fn can_map(&self, map: &Map, elements: &Layout, result: &Layout) -> bool {
        let Split { results, team_size, .. } = Split::new(&self.kept(result), &self.reduced(), elements.dtype);
        let lies_alike = |layout: &Layout| {
            layout.shape() == elements.shape()
                && [Order::RowMajor, Order::ColumnMajor]
                    .iter()
                    .any(|order| layout.is_dense_in(*order) && elements.is_dense_in(*order))
        };
        self.reduction != Reduction::Median
            && !elements.is_empty()
            && (results < MIN_SHORT_RESULTS || team_size > 1)
            && map.arrays().all(|(_, layout)| layout.count() == 1 || lies_alike(layout))
    }

    /// Reduces what the map would write to `elements`, of which the source is a reshape. No memory behind either is used.
    pub fn lower_mapped(&self, map: &Map, elements: View, steps: &mut Steps, result: View) -> Result {
        let state = self.reduction.state(elements.dtype, result.dtype, self.options.flags);
        self.lower_with(&state, Some((map, elements)), steps, result)
    }

    /// For Keel's own means and extremes, which skip infinities and NaN.
    pub fn over_finite(&self, steps: &mut Steps) -> Result<View> {
        let (result, dtype) = (steps.temporary(&self.describe(None)?), self.source.dtype);
        let finite = || template!("Finite", self.reduction.state(dtype, result.dtype, KEEL_SKIP_NAN));
        let ways =
            steps.ways().tuned(dtype.class() == Class::Float, |steps| self.lower_with(&finite(), None, steps, result));
        ways.baseline(|steps| self.lower(steps, result)).map(|()| result)
    }

    fn reduced_axes(&self) -> impl DoubleEndedIterator<Item = usize> {
        (0..self.source.rank()).filter(|axis| self.options.reduces(*axis))
    }

    /// The elements behind each result.
    fn count(&self) -> usize {
        self.reduced_axes().map(|axis| self.source.shape()[axis]).product()
    }

    /// A pair of results lies along a new first axis.
    fn pair_axes(&self) -> usize {
        usize::from(self.reduction == Reduction::MeanAndDeviation)
    }

    fn place_in_result(&self, axis: usize) -> usize {
        self.pair_axes() + (0..axis).filter(|earlier| self.options.keeps(*earlier)).count()
    }

    /// With the strides of the source, then of the result.
    fn kept(&self, result: &Layout) -> Axes {
        let axes = (0..self.source.rank()).filter(|axis| !self.options.reduces(*axis)).map(|axis| Axis {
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
    fn lower_with(&self, state: &str, mapped: Option<(&Map, View)>, steps: &mut Steps, result: View) -> Result {
        let (kept, reduced, dtype) = (self.kept(&result), self.reduced(), self.source.dtype);
        let split = Split::new(&kept, &reduced, dtype);
        let Split { results, per_piece, in_run, pieces, team_size, is_interleaved, blocks, parts } = split;
        let states = (parts > 1).then(|| steps.temporary_vector(DType::ComplexF64, results * parts * STATE_BYTES / 16));
        let states = &OrNull(states.transpose()?);

        // `Teams` and `Elements` in reduce.cu.
        let (kept_shape, destination) = (kept.shape(&[]), kept.strided(&result, 1));
        let counts = [results as isize, result.strides().first().copied().unwrap_or(0), self.count() as isize];
        let of_results = Struct(&[&kept_shape, &destination, &counts]);
        let bits = [team_size.ilog2(), if is_interleaved && team_size > 1 { (THREADS / team_size).ilog2() } else { 0 }];
        let teams = Struct(&[&of_results, &bits, states]);
        let (source, reduced_shape) = (kept.strided(&self.source, 0), reduced.shape(&[in_run]));
        let (strides, lengths) = ([reduced.strides(0), reduced.strides(1)], [reduced.fastest().length, pieces]);
        let elements = Struct(&[&source, &reduced_shape, &strides, &lengths]);

        let (element, out, has_one_axis) = (dtype, result.dtype, reduced.rank() == 1);
        let short = |steps: &mut Steps| {
            let name = template!("reduce_short", element, per_piece, team_size, out, state);
            let grid = grid([results.div_ceil(THREADS * SHORT_RESULTS_EACH), 1, 1], THREADS);
            // SAFETY: these are its parameters, and the walks stay within the two views.
            unsafe { steps.launch(SOURCE, &name, grid, &[&teams, &elements]) }
        };
        // The compiler may fuse a merge that multiplies differently in each kernel, which would change the last bit.
        let merges_alike = !matches!(
            self.reduction,
            Reduction::Deviation | Reduction::MeanAndDeviation | Reduction::Product | Reduction::Norm2
        );
        let needs_no_team = is_interleaved && merges_alike && per_piece == 1 && results >= MIN_LONE_RESULTS;
        let is_short = has_one_axis && parts == 1 && results >= MIN_SHORT_RESULTS && (team_size == 1 || needs_no_team);
        steps.ways().tuned(is_short && mapped.is_none(), short).baseline(|steps| {
            let instance_of = |name: &str| template!(name, element, per_piece, has_one_axis, out, state);
            let all = grid([blocks, parts, 1], THREADS);
            if let Some((map, unstored)) = mapped {
                let (axes, work) = (&map.axes(&unstored), &Struct(&[&teams, &elements]));
                let write_array = &|text: &mut String, dtype, place: usize| {
                    *text += &template!("Operand", dtype, axes.fastest().strides[place] == 0);
                };
                let share = &instance_of("Reducing");
                map.launch(steps, &Traversal { text: MAPPED, share, write_array, axes, work, grid: all }, unstored)?;
            } else {
                // SAFETY: as above, and each block has room for its state.
                unsafe { steps.launch(SOURCE, &instance_of("reduce"), all, &[&teams, &elements]) }?;
            }
            if parts == 1 {
                return Ok(());
            }
            let team_size = parts.div_ceil(IN_FLIGHT).next_power_of_two();
            let (name, grid) =
                (template!("finish", out, state), grid([results.div_ceil(THREADS / team_size), 1, 1], THREADS));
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
