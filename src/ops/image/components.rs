//! Connected components and their measures. Everything stays on the device, the count too.

use super::forest::{Forest, THREADS, check_connectivity};
use super::picture::{Image, OptionalImage, Picture};
use crate::ops::copy::Fill;
use crate::ops::lowering::{OperationWithResults, Parameter};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "../scan.cuh", "forest.cuh", "components.cu");
/// As in components.cu.
const MEASURE_WORDS: usize = 5;

/// The fields of a keel_blob.
const BLOB_COLUMNS: i64 = 7;
const DEFAULT_BLOBS: i64 = 4096;

/// In keel_components_options.flags: no image of labels is made.
pub const KEEL_NO_LABELS: u32 = 1;
/// In keel_components_options.flags: no table of blobs is made.
pub const KEEL_NO_BLOBS: u32 = 2;

options! {
    ComponentOptions as keel_components_options {
        /// 4, or 8 to join pixels that touch at a corner. 0 means 8.
        connectivity: i32,
        /// Components are numbered in this scan order, whatever the mask's layout. MATLAB's bwlabel uses the
        /// column-major order.
        order: Order,
        /// The number of rows in the table. With 0 it is the destination's number, or else 4096.
        max_blobs: i32,
        flags: u32,
    }
    first_size 20;
}

pub struct Components {
    pub mask: View,
    pub options: ComponentOptions,
}

impl OperationWithResults<3> for Components {
    const RESULTS: [&'static str; 3] = ["count", "labels", "blobs"];
    const COUNTED_TABLE: Option<[usize; 2]> = Some([0, 2]);

    fn wanted(&self) -> [bool; 3] {
        [true, self.options.flags & KEEL_NO_LABELS == 0, self.options.flags & KEEL_NO_BLOBS == 0]
    }

    fn describe(&self, destinations: [Option<&Layout>; 3]) -> Result<[Option<Layout>; 3]> {
        let ComponentOptions { connectivity, max_blobs, flags, .. } = self.options;
        check_connectivity(connectivity)?;
        check_flags(flags, KEEL_NO_LABELS | KEEL_NO_BLOBS)?;
        let mask = Picture::new(self.mask, "mask")?.with_one_channel("mask")?;
        let rows = table_rows("max_blobs", max_blobs, destinations[2])?;
        let wanted = self.wanted();
        for (at, name) in Self::RESULTS.into_iter().enumerate() {
            let is_consistent = wanted[at] || destinations[at].is_none();
            ensure!(is_consistent, InvalidArgument, "{name} has a destination, but the flags say to leave it out");
        }
        let labels = mask.layout_of(DType::I32)?;
        let layouts =
            [Layout::scalar(DType::I32), labels, Layout::dense(DType::F64, &[rows, BLOB_COLUMNS], Order::RowMajor)?];
        Ok(std::array::from_fn(|at| wanted[at].then_some(layouts[at])))
    }

    fn lower(&self, steps: &mut Steps, [count, labels, blobs]: [Option<View>; 3]) -> Result {
        let is_transposed = self.options.order == Order::ColumnMajor;
        let mask = Picture { is_transposed, ..Picture::new(self.mask, "mask")? };
        let capacity = blobs.map_or(0, |table| table.shape()[0]);
        let forest = Forest::new(steps, mask.orient(mask.size), self.options.connectivity != 4)?;
        let measures = steps.temporary_vector(DType::U64, capacity * MEASURE_WORDS)?;
        Fill::with(Scalar::Integer(0)).lower(steps, measures)?;
        forest.join_pixels(steps, &mask)?;

        // SAFETY: the forest has room for every word of the mask, and the measures for every row of the table. Each call
        // below passes its kernel's parameters.
        let mut launch = |name: &str, [across, down]: [usize; 2], parameters: &[&dyn Parameter]| unsafe {
            steps.launch(SOURCE, name, grid([across, down, 1], THREADS), parameters)
        };
        launch("find_roots", [forest.groups(), 1], &[&forest])?;
        launch("count_roots", [1, 1], &[&forest, &count.expect("there is always a count").pointer()])?;
        if labels.is_some() || blobs.is_some() {
            let labels = &OptionalImage(labels.map(|labels| mask.with(labels)));
            launch("label_and_measure", forest.tiles(), &[&forest, labels, &measures.pointer(), &(capacity as i32)])?;
        }
        let Some(table) = blobs.as_ref().map(|view| Image { view, is_transposed: false }) else { return Ok(()) };
        launch("tabulate", [capacity.div_ceil(THREADS), 1], &[&measures.pointer(), &table, &i32::from(is_transposed)])
    }
}

/// 0 is the destination's, or else the default.
pub(super) fn table_rows(name: &str, asked: i32, destination: Option<&Layout>) -> Result<i64> {
    let offered = destination.and_then(|table| table.shape().first()).map_or(DEFAULT_BLOBS, |rows| *rows as i64);
    let rows = if asked == 0 { offered } else { asked.into() };
    ensure!((1..=i32::MAX.into()).contains(&rows), InvalidArgument, "{name} is {rows}; it must be positive");
    Ok(rows)
}
