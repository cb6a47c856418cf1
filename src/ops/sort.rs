//! A stable sort along an axis.

use super::accumulate::Accumulate;
use super::prelude::*;
use super::reduction::Reduction;
use super::rows::{Rows, write_as};

const SHORT: &str = cuda_source!("lines.cuh", "keys.cuh", "sort_short.cu");
const LONG: &str = cuda_source!("scan.cuh", "lines.cuh", "keys.cuh", "row_keys.cuh", "sort_long.cu");
/// As in both kernels' files.
const THREADS: usize = 256;
const DIGITS: usize = 256;
/// The slots of a block of `sort_short`, and those of one of its threads.
pub(super) const MAX_SHORT_ROW: usize = 2048;
const MIN_SLOTS: usize = 8;
/// Several for each that a GPU can run at once.
const LONG_BLOCKS: usize = 2048;

choice! {
    /// The order of a sort. Equal elements keep the order that they had, in both.
    SortOrder as keel_sort_order {
        /// The least first, and NaN last.
        Ascending = 0 as KEEL_SORT_ASCENDING,
        /// NaN first, and then the greatest.
        Descending = 1 as KEEL_SORT_DESCENDING,
    }
}

options! {
    SortOptions as keel_sort_options {
        order: SortOrder,
    }
    first_size 8;
}

operation! {
    /// Sorts each line along `axis`. The type must be real. The sort is stable, and takes 0 and -0 as equal.
    Sort as keel_sort { source: View, axis: i32 = 0, options: SortOptions }
    dotnet Arithmetic -> T;
    example(gray, 1);
}

operation! {
    /// For each element of keel_sort's result, gives the position along `axis` that it comes from, as i64.
    SortPositions as keel_sort_positions { source: View, axis: i32 = 0, options: SortOptions }
    dotnet Arithmetic -> long;
    example(gray, 0, order = KEEL_SORT_DESCENDING);
}

pub(super) fn check_ordered(name: &str, array: &Layout) -> Result {
    ensure!(array.dtype.class() != Class::Complex, Unsupported, "{name} is {array}; complex values have no order");
    Ok(())
}

fn describe(source: &Layout, axis: i32, dtype: DType) -> Result<Layout> {
    check_ordered("source", source)?;
    source.check_axis(axis)?;
    Layout::ordered(dtype, source.shape(), source.fastest_first())
}

impl Operation for Sort {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe(&self.source, self.axis, self.source.dtype)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let rows = Rows::new(&self.source, |axis| axis == self.axis as usize);
        let sorting = Sorting::new(steps, self.source, &rows, self.options.order)?;
        write_as(steps, &rows.layout(result.dtype)?, result, |steps, values| sorting.lower(steps, Some(values), None))
    }
}

impl Operation for SortPositions {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe(&self.source, self.axis, DType::I64)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let rows = Rows::new(&self.source, |axis| axis == self.axis as usize);
        let sorting = Sorting::new(steps, self.source, &rows, self.options.order)?;
        write_as(steps, &rows.layout(DType::I64)?, result, |steps, found| sorting.lower(steps, None, Some(found)))
    }
}

/// A sort of gapless rows.
pub(super) struct Sorting {
    source: View,
    rows: usize,
    length: usize,
    /// The bits of a key that are turned over.
    flip: u64,
}

impl Sorting {
    pub fn new(steps: &mut Steps, source: View, rows: &Rows, order: SortOrder) -> Result<Self> {
        let flip = if order == SortOrder::Descending { u64::MAX >> (64 - 8 * source.dtype.size()) } else { 0 };
        Ok(Self { source: rows.read(steps, source)?, rows: rows.count, length: rows.length, flip })
    }

    /// A vector's elements in rising order, and the positions that they come from, as gapless temporaries.
    pub fn of_vector(steps: &mut Steps, vector: View) -> Result<[View; 2]> {
        let sorting = Self::new(steps, vector, &Rows::new(&vector, |_| true), SortOrder::Ascending)?;
        let values = steps.temporary_vector(vector.dtype, vector.count())?;
        let positions = steps.temporary_vector(DType::I64, vector.count())?;
        sorting.lower(steps, Some(values), Some(positions)).map(|()| [values, positions])
    }

    /// The results must lie in the same rows.
    pub fn lower(&self, steps: &mut Steps, values: Option<View>, positions: Option<View>) -> Result {
        match self.length {
            _ if self.source.is_empty() => Ok(()),
            ..=MAX_SHORT_ROW => self.in_blocks(steps, values, positions),
            _ => self.by_digits(steps, values, positions),
        }
    }

    fn in_blocks(&self, steps: &mut Steps, values: Option<View>, positions: Option<View>) -> Result {
        let slots = self.length.next_power_of_two().max(MIN_SLOTS);
        let (source, sizes) = (self.source.pointer(), [self.rows, self.length, slots.ilog2() as usize]);
        let all = Struct(&[&source, &OrNull(values), &OrNull(positions), &sizes, &self.flip]);
        let name = template!("sort_short", self.source.dtype);
        // SAFETY: this is its parameter, and all three arrays have these rows.
        unsafe { steps.launch(SHORT, &name, grid([self.rows.div_ceil(MAX_SHORT_ROW / slots), 1, 1], THREADS), &[&all]) }
    }

    fn by_digits(&self, steps: &mut Steps, values: Option<View>, positions: Option<View>) -> Result {
        let (dtype, count) = (self.source.dtype, self.source.count());
        let (passes, each) = (dtype.size(), if dtype.size() == 8 { 8 } else { 16 });
        let per_part = self.length.div_ceil(LONG_BLOCKS.div_ceil(self.rows)).next_multiple_of(THREADS * each);
        let parts = self.length.div_ceil(per_part);
        let counts = steps.temporary(&Layout::ordered(DType::U32, &[self.rows, DIGITS * parts], [1, 0])?);
        let summing = Accumulate::of(counts, Reduction::Sum, 1);
        let ends = steps.temporary(&summing.describe(None)?);

        // Passes write to each of a pair in turn, and the last pass to the first of the pair.
        let position = if positions.is_none() || u32::try_from(self.length).is_ok() { DType::U32 } else { DType::U64 };
        let mut spare = |dtype, is_used: bool| is_used.then(|| steps.temporary_vector(dtype, count)).transpose();
        let value_pair = [values.or(spare(dtype, values.is_none() && passes > 2)?), spare(dtype, passes > 1)?];
        let [even, odd] = [2, 1].map(|fewer| spare(position, positions.is_some() && passes > fewer));
        let position_pair = [even?, odd?];

        let (element, blocks) = (type_name(dtype), grid([self.rows * parts, 1, 1], THREADS));
        let moving = template!("move_by_digit", element, each, positions.is_some(), position);
        let (mut from, mut old_positions) = (Some(self.source), None);
        for (byte, left) in (0..passes).zip((0..passes).rev()) {
            let (to, new_positions, last_positions) = match left {
                0 => (values, None, positions),
                _ => (value_pair[left % 2], position_pair[left % 2], None),
            };
            let sizes = [self.length, parts, per_part, 8 * byte];
            let pass = Struct(&[&OrNull(from), &counts.pointer(), &ends.pointer(), &sizes, &self.flip]);
            let moves = Struct(&[&OrNull(to), &OrNull(old_positions), &OrNull(new_positions), &OrNull(last_positions)]);
            // SAFETY: these are their parameters, and the counts give each element a place within its own row.
            unsafe {
                steps.launch(LONG, &template!("count_digits", element), blocks, &[&pass])?;
                summing.lower(steps, ends)?;
                steps.launch(LONG, &moving, blocks, &[&pass, &moves])?;
            }
            (from, old_positions) = (to, new_positions);
        }
        Ok(())
    }
}
