//! The line or the circle through points, some of which are wrong.

use crate::ops::image::picture::THREADS;
use crate::ops::image::table::Table;
use crate::ops::prelude::*;

const SOURCE: &str =
    cuda_source!("../image.cuh", "../table.cuh", "../pose.cuh", "../solve3.cuh", "../../scan.cuh", "fits.cu");

operation! {
    /// Fits a line to a table whose rows begin with x and y. It leaves out rows of NaN, and points further than `tolerance`
    /// from the line. The result is five f64: x and y of the mean of the other points, the line's angle in radians, their
    /// root mean square distance from it, and their number. It serves as a pose, and is NaN without two distinct points.
    FitLine as keel_fit_line { source: View, tolerance: f64 = 1 }
    dotnet Gauging -> double;
    matlab keel.image.fitLine;
    example(boxes, 4);
}

operation! {
    /// Like keel_fit_line, but fits a circle. The first three numbers are its centre and its radius. They are NaN
    /// without three points that are not on one line.
    FitCircle as keel_fit_circle { source: View, tolerance: f64 = 1 }
    dotnet Gauging -> double;
    matlab keel.image.fitCircle;
    example(boxes, 4);
}

macro_rules! fits {
    ($($operation:ident => $kernel:literal),+) => {$(
        impl Operation for $operation {
            fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
                describe(&self.source, self.tolerance)
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                fit(steps, $kernel, self.source, self.tolerance, result)
            }
        }
    )+};
}

fits!(FitLine => "fit_figure<FittedLine>", FitCircle => "fit_figure<FittedCircle>");

fn describe(source: &View, tolerance: f64) -> Result<Layout> {
    Table::check("source", source, &["x", "y"])?;
    ensure!(
        tolerance > 0.0 && tolerance.is_finite(),
        InvalidArgument,
        "tolerance is {tolerance}; it must be positive and finite"
    );
    Layout::vector(DType::F64, 5)
}

fn fit(steps: &mut Steps, kernel: &str, source: View, tolerance: f64, result: View) -> Result {
    let table = Table::read(steps, source)?;
    let points = steps.temporary_vector(DType::F64, 2 * table.rows())?.pointer();
    // SAFETY: these are its parameters. There is room for every row's point, and the result has five numbers.
    unsafe {
        steps.launch(SOURCE, kernel, grid([1, 1, 1], THREADS), &[&table, &Table::of(result)?, &points, &tolerance])
    }
}
