//! Distinct values, and membership.

use super::accumulate::Accumulate;
use super::copy::Fill;
use super::lowering::{Arguments, OperationWithResults, Parameter};
use super::prelude::*;
use super::reduction::Reduction;
use super::sort::{Sorting, check_ordered};
use super::walk::Walk;

const SOURCE: &str = cuda_source!("lines.cuh", "walk.cuh", "sets.cu");
/// As in walk.cuh.
const THREADS: usize = 256;

/// In keel_unique_options.flags: give the first position of each value.
pub const KEEL_UNIQUE_POSITIONS: u32 = 1;
/// In keel_unique_options.flags: give each element's place among the values.
pub const KEEL_UNIQUE_INVERSE: u32 = 2;
/// In keel_unique_options.flags: each NaN is a value of its own, as in MATLAB. Otherwise they are all one, as in NumPy.
pub const KEEL_UNIQUE_DISTINCT_NAN: u32 = 4;

options! {
    UniqueOptions as keel_unique_options {
        flags: u32,
    }
    first_size 8;
}

operation! {
    /// Tests whether each element of `source` is in `members`, which is a vector of the same real type, in any order.
    /// NaN never is.
    IsMember as keel_is_member { source: View, members: View }
    dotnet Arithmetic -> bool;
    example(gray, table);
}

operation! {
    /// Like keel_is_member, but gives each element's first position in `members` as i64, or -1.
    IndexIn as keel_index_in { source: View, members: View }
    dotnet Arithmetic -> long;
    example(gray, table);
}

operation! {
    /// Finds the distinct values of a real array with one axis. All of its results but the count are as long as the source.
    Unique as keel_unique { source: View, options: UniqueOptions }
    results keel_unique_arrays {
        /// i64, with no axes: how many distinct values there are.
        count,
        /// Those values in ascending order, followed by zeros.
        values,
        /// i64, if it is asked for: each value's first position in the source, and then -1.
        positions,
        /// i64, if it is asked for: each element's place among the values.
        inverse,
    };
    example(table, flags = 3);
}

fn describe_search(source: &Layout, members: &Layout, dtype: DType) -> Result<Layout> {
    check_ordered("source", source)?;
    ensure!(
        members.rank() == 1 && members.dtype == source.dtype,
        InvalidArgument,
        "members is {members}, but must have one axis and the source's type, {}",
        source.dtype
    );
    Layout::ordered(dtype, source.shape(), source.fastest_first())
}

fn search(steps: &mut Steps, source: &View, members: View, result: View) -> Result {
    let [values, origins] = Sorting::of_vector(steps, members)?;
    let walk = Walk::new(result, |axis| [source.strides()[axis]]);
    let set = Struct(&[&values.pointer(), &origins.pointer(), &members.count()]);
    let name = template!("find_in_set", source.dtype, result.dtype);
    // SAFETY: these are its parameters, the two views have one shape, and a search stays within the set.
    unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &walk.axes.strided(source, 1), &set]) }
}

impl Operation for IsMember {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe_search(&self.source, &self.members, DType::Bool)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        search(steps, &self.source, self.members, result)
    }
}

impl Operation for IndexIn {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe_search(&self.source, &self.members, DType::I64)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        search(steps, &self.source, self.members, result)
    }
}

/// `Line` in lines.cuh.
struct Line(Option<View>);

impl Parameter for Line {
    fn write(&self, to: &mut Arguments) {
        Struct(&[&OrNull(self.0), &self.0.map_or(0, |vector| vector.strides()[0])]).write(to);
    }
}

impl OperationWithResults<4> for Unique {
    const RESULTS: [&'static str; 4] = ["count", "values", "positions", "inverse"];

    fn wanted(&self) -> [bool; 4] {
        [true, true, self.options.flags & KEEL_UNIQUE_POSITIONS != 0, self.options.flags & KEEL_UNIQUE_INVERSE != 0]
    }

    fn describe(&self, destinations: [Option<&Layout>; 4]) -> Result<[Option<Layout>; 4]> {
        let (Self { source, options }, wanted) = (self, self.wanted());
        check_flags(options.flags, KEEL_UNIQUE_POSITIONS | KEEL_UNIQUE_INVERSE | KEEL_UNIQUE_DISTINCT_NAN)?;
        check_ordered("source", source)?;
        ensure!(
            source.rank() == 1,
            InvalidArgument,
            "source is {source}, but must have one axis; use keel_array_reshape"
        );
        for (at, name) in Self::RESULTS.into_iter().enumerate() {
            let is_asked_for = wanted[at] || destinations[at].is_none();
            ensure!(is_asked_for, InvalidArgument, "there is a destination for {name}, but flags does not ask for it");
        }
        let (values, places) = (source.packed(), Layout::vector(DType::I64, source.count())?);
        Ok([Some(Layout::scalar(DType::I64)), Some(values), wanted[2].then_some(places), wanted[3].then_some(places)])
    }

    fn lower(&self, steps: &mut Steps, [count, values, positions, inverse]: [Option<View>; 4]) -> Result {
        let (count, length, dtype) = (count.expect("it is always wanted"), self.source.count(), self.source.dtype);
        if length == 0 {
            return Fill::with(Scalar::Integer(0)).lower(steps, count);
        }
        let [sorted, origins] = Sorting::of_vector(steps, self.source)?;
        let (set, marks) =
            (Struct(&[&sorted.pointer(), &origins.pointer(), &length]), Layout::vector(DType::Bool, length)?);
        let (marks, blocks) = (steps.temporary(&marks), grid([length.div_ceil(THREADS), 1, 1], THREADS));
        let nans_differ = i32::from(self.options.flags & KEEL_UNIQUE_DISTINCT_NAN != 0);
        let name = template!("mark_firsts", dtype);
        // SAFETY: these are its parameters, and there is a mark for each element.
        unsafe { steps.launch(SOURCE, &name, blocks, &[&set, &marks.pointer(), &nans_differ]) }?;
        let ranks = steps.run(&Accumulate::of(marks, Reduction::Sum, 0))?.pointer();
        let [values, positions, inverse] = [values, positions, inverse].map(Line);
        let name = template!("list_unique", dtype.as_bits());
        // SAFETY: these are its parameters, and each of the three results is as long as the source.
        unsafe { steps.launch(SOURCE, &name, blocks, &[&set, &ranks, &count.pointer(), &values, &positions, &inverse]) }
    }
}
