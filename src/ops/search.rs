//! Binary search.

use super::axes::Axes;
use super::prelude::*;
use super::sort::check_ordered;

const SOURCE: &str = cuda_source!("search.cu");
const THREADS: usize = 256;

choice! {
    /// Where a search puts a value among elements that equal it.
    SearchSide as keel_search_side {
        /// Before them.
        Left = 0 as KEEL_SEARCH_LEFT,
        /// After them.
        Right = 1 as KEEL_SEARCH_RIGHT,
    }
}

options! {
    SearchOptions as keel_search_options {
        side: SearchSide,
    }
    first_size 8;
}

operation! {
    /// For each element of `source`, finds the position at which it would go into `sorted`, as i64. `sorted` has one
    /// axis and the source's type, which must be real. It must be in ascending order, with any NaN at its end.
    SearchSorted as keel_search_sorted { source: View, sorted: View, options: SearchOptions }
    dotnet Arithmetic -> long;
    example(gray, rising, side = KEEL_SEARCH_RIGHT);
}

impl Operation for SearchSorted {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, sorted, .. } = self;
        check_ordered("source", source)?;
        ensure!(
            sorted.rank() == 1 && sorted.dtype == source.dtype,
            InvalidArgument,
            "sorted is {sorted}, but must have one axis and the source's type, {}",
            source.dtype
        );
        Layout::ordered(DType::I64, source.shape(), source.fastest_first())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let Self { source, sorted, options } = self;
        let (axes, count) = (Axes::of(&result, [&source.layout].into_iter()), result.count());
        let work = [count as i64, sorted.count() as i64, sorted.strides()[0] as i64, options.side as i64];
        let (shape, from, to) = (axes.shape(&[]), axes.strided(source, 1), axes.strided(&result, 0));
        let (name, grid) = (template!("search_sorted", source.dtype), grid([count.div_ceil(THREADS), 1, 1], THREADS));
        // SAFETY: these are its parameters, the walk stays within both views, and a search within `sorted`.
        unsafe { steps.launch(SOURCE, &name, grid, &[&Struct(&[&sorted.pointer(), &work]), &shape, &from, &to]) }
    }
}
