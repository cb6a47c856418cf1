//! Non-maximum suppression of a detector's boxes.

use super::picture::{OptionalImage, THREADS};
use super::table::{BOX_COLUMNS, Table};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::sort::Sorting;

const SOURCE: &str = cuda_source!("image.cuh", "table.cuh", "suppression.cu");
/// Each box is compared with all that are kept.
const MAX_KEPT: usize = 1 << 14;
/// Of a `Box` in suppression.cu.
const BOX_FLOATS: usize = 5;

operation! {
    /// Keeps up to `count` boxes, from the best score down to `min_score`. It drops each whose intersection over union with one
    /// that it has kept, of the same class, is over `max_overlap`. The source's rows begin with left, top, width and height,
    /// and `scores` and `classes` are vectors with an element for each. The result is an f64 table of those four, the score,
    /// the class, and the row in the source. Rows beyond the last box are NaN.
    SuppressBoxes as keel_suppress_boxes { source: View, scores: View, count: i32, max_overlap: f64, min_score: f64, classes: Option<View> = 0 }
    dotnet Matching -> double;
    matlab keel.image.suppressBoxes;
    example(boxes, scores, 5, 0.25, 0.1, 0);
}

impl Operation for SuppressBoxes {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, scores, count, max_overlap, min_score, classes } = *self;
        let rows = Table::check("source", &source, &BOX_COLUMNS)?;
        for (name, list) in
            [("scores", Some(scores)), ("classes", classes)].into_iter().filter_map(|(name, list)| Some((name, list?)))
        {
            let fits = list.shape() == [rows] && list.dtype.class() != Class::Complex;
            ensure!(
                fits,
                InvalidArgument,
                "{name} is {list}, but must be a real vector with an element for each of the {rows} boxes"
            );
        }
        ensure!((0.0..=1.0).contains(&max_overlap), InvalidArgument, "max_overlap is {max_overlap}; it must be 0 to 1");
        ensure!(!min_score.is_nan(), InvalidArgument, "min_score is NaN; it must be a number");
        Table::layout("count", count, MAX_KEPT, 7)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (boxes, classes) =
            (Table::read(steps, self.source)?, self.classes.map(|list| Table::read(steps, list)).transpose()?);
        let negatives = steps.run(&Map::new("-(f64)x", &[("x", Value::Array(self.scores))], DType::F64))?;
        let [keys, order] = Sorting::of_vector(steps, negatives)?.map(|view| view.pointer());
        let (kept, limits) = (
            steps.temporary_vector(DType::F32, BOX_FLOATS * self.count as usize)?.pointer(),
            [self.min_score, self.max_overlap],
        );
        // SAFETY: these are its parameters. Each box has a key, a place in the order and any class, and each kept one has room.
        unsafe {
            steps.launch(
                SOURCE,
                "suppress_boxes",
                grid([1, 1, 1], THREADS),
                &[&boxes, &OptionalImage(classes), &keys, &order, &kept, &Table(result), &limits],
            )
        }
    }
}
