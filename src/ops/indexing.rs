//! A vector's elements at positions that are on the device, and the positions of its nonzeros.

use super::copy::Fill;
use super::lowering::{Arguments, Parameter, Target};
use super::prelude::*;
use crate::memory::Access;

const SOURCE: &str = cuda_source!("complex.cuh", "scan.cuh", "indexing.cu");
/// As in indexing.cu.
const THREADS: usize = 256;
const RUN: usize = 16;
/// Each block of a search adds up the counts of those before it.
const MAX_SEARCH_BLOCKS: usize = 1024;
const MAX_MARKING_BLOCKS: usize = 2048;
/// Below this many elements, the launches bound a search.
const MIN_MARKED: usize = 1 << 16;

operation! {
    /// Gathers elements, so that result[i] = source[indices[i]]. Both have one axis, with any stride. Indices are of
    /// any integer type and count from 0; one that is outside the source gives 0. `destination` and `result` are as
    /// keel_copy's, with no overlap.
    Take as keel_take { source: View, indices: View }
    dotnet Arithmetic -> T;
    example(rising, positions);
}

operation! {
    /// Scatters elements, so that target[indices[i]] = values[i]. `values` may also be one element, which is used for
    /// every index. Among equal indices the last wins, and an index outside the target is skipped.
    Put as keel_put { values: View, indices: View, target: Target }
    dotnet Arithmetic by_hand;
    example(table, positions, rising);
}

operation! {
    /// Finds the positions of the first `limit` nonzeros of an array with one axis. The result is `limit` i64, in
    /// ascending order. Where there are fewer, the rest are -1. KEEL_REDUCE_COUNT says how many there are.
    FindNonZero as keel_find { source: View, limit: i64 }
    dotnet Arithmetic -> long;
    matlab find;
    example(table, 300);
}

/// `Vector` in indexing.cu. A single element repeats.
struct Vector(View);

impl Parameter for Vector {
    fn write(&self, to: &mut Arguments) {
        let length = self.0.count() as i64;
        Struct(&[&self.0.pointer(), &length, &if length > 1 { self.0.strides()[0] as i64 } else { 0 }]).write(to);
    }
}

fn length_of(array: &Layout, name: &str) -> Result<usize> {
    ensure!(array.rank() == 1, InvalidArgument, "{name} is {array}, but must have one axis; use keel_array_reshape");
    Ok(array.count())
}

pub(super) fn check_integers(indices: &Layout) -> Result {
    ensure!(
        matches!(indices.dtype.class(), Class::Signed | Class::Unsigned),
        InvalidArgument,
        "indices is {indices}, but must be of an integer type; keel_find turns a mask into indices"
    );
    Ok(())
}

fn count_indices(indices: &Layout) -> Result<usize> {
    check_integers(indices)?;
    length_of(indices, "indices")
}

fn blocks(count: usize) -> crate::kernel::Grid {
    grid([count, 1, 1], THREADS)
}

impl Operation for Take {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        length_of(&self.source, "source")?;
        Layout::vector(self.source.dtype, count_indices(&self.indices)?)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let name = template!("take", result.dtype.as_bits(), self.indices.dtype);
        let [source, indices, out] = [self.source, self.indices, result].map(Vector);
        // SAFETY: these are its parameters, and it checks each position against its vector's length.
        unsafe { steps.launch(SOURCE, &name, blocks(result.count().div_ceil(THREADS)), &[&source, &indices, &out]) }
    }
}

impl Operation for Put {
    const DESTINATION: &'static str = "target";
    const ACCESS: Access = Access::ReadWrite;

    fn describe(&self, target: Option<&Layout>) -> Result<Layout> {
        let (values, target @ Layout { dtype, .. }) = (&self.values, target.expect("it has a target"));
        length_of(target, "target")?;
        let count = count_indices(&self.indices)?;
        ensure!(
            values.dtype == *dtype && (values.count() == 1 || values.shape() == [count]),
            InvalidArgument,
            "values is {values}; it must be {dtype}[{count}], or one {dtype}"
        );
        Ok(*target)
    }

    fn lower(&self, steps: &mut Steps, target: View) -> Result {
        let (count, is_one_value) = (self.indices.count(), self.values.count() == 1);
        let owner = if u32::try_from(count).is_ok() { DType::U32 } else { DType::U64 };
        let owners = steps.temporary_vector(owner, if is_one_value { 0 } else { target.count() })?;
        Fill::with(Scalar::Integer(0)).lower(steps, owners)?;

        let [word, owner, index] = [target.dtype.as_bits(), owner, self.indices.dtype].map(type_name);
        let [values, indices, owners, out] = [self.values, self.indices, owners, target].map(Vector);
        let grid = blocks(count.div_ceil(THREADS));
        // SAFETY: these are their parameters, and they check each position. There is a value for each index, or one repeats.
        unsafe {
            if !is_one_value {
                steps.launch(SOURCE, &template!("claim", owner, index), grid, &[&indices, &owners])?;
            }
            steps.launch(SOURCE, &template!("put", word, owner, index), grid, &[&values, &indices, &owners, &out])
        }
    }
}

impl Operation for FindNonZero {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let limit = self.limit;
        length_of(&self.source, "source")?;
        ensure!(limit >= 0, InvalidArgument, "limit is {limit}; it is the result's length, so it cannot be negative");
        Layout::vector(DType::I64, limit as usize)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let is_long = self.source.count() >= MIN_MARKED.max(result.count() / 2);
        steps
            .ways()
            .tuned(is_long, |steps| self.by_marks(steps, result))
            .baseline(|steps| self.read_twice(steps, result))
    }
}

impl FindNonZero {
    fn by_marks(&self, steps: &mut Steps, result: View) -> Result {
        let rounds = self.source.count().div_ceil(32 * THREADS);
        let rounds_each = rounds.div_ceil(MAX_MARKING_BLOCKS);
        let count = rounds.div_ceil(rounds_each);
        let marks = steps.temporary_vector(DType::U32, count * rounds_each * THREADS)?.pointer();
        let counts = steps.temporary_vector(DType::I64, count)?.pointer();
        let (name, marks) = (template!("mark_nonzeros", self.source.dtype), Struct(&[&marks, &counts, &rounds_each]));
        // SAFETY: these are their parameters, with a word of marks for each thread's round and a count for each block.
        unsafe {
            steps.launch(SOURCE, &name, blocks(count), &[&Vector(self.source), &marks])?;
            steps.launch(SOURCE, "list_marks", blocks(count), &[&marks, &Vector(result)])
        }
    }

    fn read_twice(&self, steps: &mut Steps, result: View) -> Result {
        let rounds = self.source.count().div_ceil(THREADS * RUN);
        let (count, rounds_each) = (rounds.min(MAX_SEARCH_BLOCKS), rounds.div_ceil(MAX_SEARCH_BLOCKS));
        let [source, counts, out] = [self.source, steps.temporary_vector(DType::I64, count)?, result].map(Vector);
        Fill::with(Scalar::Integer(-1)).lower(steps, result)?;
        let element = type_name(self.source.dtype);
        // SAFETY: these are their parameters, and there is a count for each block.
        unsafe {
            steps.launch(
                SOURCE,
                &template!("count_nonzeros", element),
                blocks(count),
                &[&source, &rounds_each, &counts],
            )?;
            steps.launch(
                SOURCE,
                &template!("list_nonzeros", element),
                blocks(count),
                &[&source, &rounds_each, &counts, &out],
            )
        }
    }
}
