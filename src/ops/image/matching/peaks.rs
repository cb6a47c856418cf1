//! The highest peaks of an image, to a fraction of a pixel.

use crate::ops::image::picture::{Picture, THREADS, pixel_grid};
use crate::ops::image::table::{MAX_ROWS, Table};
use crate::ops::prelude::*;
use crate::ops::sort::Sorting;

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../table.cuh", "peaks.cu");
const MAX_RADIUS: usize = 1024;
/// One thread reads a whole cell.
const MAX_CELL_SIDE: usize = 16;

operation! {
    /// Finds the `count` highest peaks, and gives an f64 table of x, y and the pixel's value, from the highest. A peak
    /// is at least `min_score`, and is the greatest pixel within `radius` across and down, or the first of several. Its
    /// position is given to a fraction of a pixel. Rows beyond the last peak are NaN.
    FindPeaks as keel_image_find_peaks { source: View, count: i32, radius: i32, min_score: f64 }
    dotnet Matching -> double;
    matlab keel.image.findPeaks;
    example(gray, 5, 3, 0.5);
}

impl Operation for FindPeaks {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, count, radius, min_score } = *self;
        Picture::gray(source, "source")?;
        check_count("radius", radius, MAX_RADIUS)?;
        ensure!(!min_score.is_nan(), InvalidArgument, "min_score is NaN; it must be a number");
        Table::layout("count", count, MAX_ROWS, 3)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source = Picture::gray(self.source, "source")?.upright();
        let side = (self.radius as usize + 1).min(MAX_CELL_SIDE);
        let size @ [across, down] = source.size.map(|length| length.div_ceil(side));
        // A `Spot` is a float and two i32.
        let bests = steps.temporary_vector(source.float(), across * down * (1 + 8 / source.float().size()))?.pointer();
        let (keys, sizes) = (
            steps.temporary_vector(source.float(), across * down)?,
            [side as i32, across as i32, down as i32, self.radius],
        );
        let (cells, table) = (Struct(&[&source, &bests, &sizes]), Table(result));
        let [best, judge, list] =
            ["best_in_cells", "judge_cells", "list_peaks"].map(|kernel| template!(kernel, source.element()));
        // SAFETY: these are their parameters, and each cell has a best, a key and a place in the order.
        unsafe {
            steps.launch(SOURCE, &best, pixel_grid(size), &[&cells])?;
            steps.launch(SOURCE, &judge, pixel_grid(size), &[&cells, &keys.pointer(), &self.min_score])?;
            let [sorted, order] = Sorting::of_vector(steps, keys)?.map(|view| view.pointer());
            steps.launch(
                SOURCE,
                &list,
                grid([table.rows().div_ceil(THREADS), 1, 1], THREADS),
                &[&cells, &sorted, &order, &table],
            )
        }
    }
}
