//! Points between a part's coordinates and the frame's.

use crate::ops::image::picture::THREADS;
use crate::ops::image::table::{Pose, Table};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../table.cuh", "../pose.cuh", "points.cu");

operation! {
    /// Transforms the x and y that begin each row of a table from a part's coordinates to the frame's. The result is an
    /// f64 table of two columns.
    PointsToFrame as keel_points_to_frame { source: View, pose: View }
    dotnet Gauging -> double;
    matlab keel.image.toFrame;
    example(boxes, pose);
}

operation! {
    /// The inverse of keel_points_to_frame.
    PointsToPart as keel_points_to_part { source: View, pose: View }
    dotnet Gauging -> double;
    matlab keel.image.toPart;
    example(boxes, pose);
}

macro_rules! moves {
    ($($operation:ident => $goes_to_frame:literal),+) => {$(
        impl Operation for $operation {
            fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
                let rows = Table::check("source", &self.source, &["x", "y"])?;
                Pose::check(Some(self.pose)).and(Layout::ordered(DType::F64, &[rows, 2], [1, 0]))
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                let (points, pose) = (Table::read(steps, self.source)?, Pose::read(steps, Some(self.pose))?);
                let blocks = grid([points.rows().div_ceil(THREADS), 1, 1], THREADS);
                // SAFETY: these are its parameters, and the result has a row for each point.
                unsafe { steps.launch(SOURCE, "move_points", blocks, &[&points, &pose, &Table(result), &i32::from($goes_to_frame)]) }
            }
        }
    )+};
}

moves!(PointsToFrame => true, PointsToPart => false);
