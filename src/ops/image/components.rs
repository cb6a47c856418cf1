//! Connected components and their measures. Everything stays on the device, the count too.

use super::picture::{Form, Image, Picture};
use crate::array::{Array, ArrayRef};
use crate::client::Call;
use crate::ops::copy::Fill;
use crate::ops::lowering::{self, Arrays, OperationWithResults, Parameter};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "../scan.cuh", "components.cu");
/// As in components.cu.
const THREADS: usize = 256;
const TILE: [usize; 2] = [8, 32];
const RUNS: usize = 16;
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
        /// Components are numbered as this scan meets them, whatever the mask's layout. Column-major is bwlabel's.
        order: Order,
        /// The rows of the table. 0 is the destination's, or else 4096.
        max_blobs: i32,
        flags: u32,
    }
    first_size 20;
}

pub struct Components {
    mask: View,
    options: ComponentOptions,
}

impl ComponentOptions {
    /// The count, the labels and the table.
    pub fn wanted(&self) -> [bool; 3] {
        [true, self.flags & KEEL_NO_LABELS == 0, self.flags & KEEL_NO_BLOBS == 0]
    }
}

/// Returns those of the count, the labels and the table that are new.
pub fn find(
    call: &Call,
    mask: &Array,
    options: ComponentOptions,
    destinations: [Option<&Array>; 3],
) -> Result<[Option<ArrayRef>; 3]> {
    let arrays = &mut Arrays::default();
    let mask = arrays.input("mask", mask);
    let new = lowering::run_with_results(call, arrays, &Components { mask, options }, destinations)?;
    let [count, table] = [0, 2].map(|at| destinations[at].or(new[at].as_deref()));
    if let (Some(tape), Some(count), Some(table)) = (call.queue().tape(), count, table) {
        // A ticket gives the count, whatever the recording goes on to do with it.
        crate::ops::copy(call, count, &*call.allocate(Layout::scalar(DType::I32))?)?;
        tape.lock().add_table(&table.storage, table.layout.shape()[0], table.layout.bytes() == table.storage.bytes);
    }
    Ok(new)
}

impl OperationWithResults<3> for Components {
    const RESULTS: [&'static str; 3] = ["count", "labels", "blobs"];

    fn describe(&self, destinations: [Option<&Layout>; 3]) -> Result<[Option<Layout>; 3]> {
        let ComponentOptions { connectivity, max_blobs, flags, .. } = self.options;
        ensure!(
            matches!(connectivity, 0 | 4 | 8),
            InvalidArgument,
            "connectivity is {connectivity}; it must be 4 or 8"
        );
        check_flags(flags, KEEL_NO_LABELS | KEEL_NO_BLOBS)?;
        let mask = Picture::new(self.mask, "mask")?.with_one_channel("mask")?;
        let offered =
            destinations[2].and_then(|table| table.shape().first()).map_or(DEFAULT_BLOBS, |rows| *rows as i64);
        let rows = if max_blobs == 0 { offered } else { max_blobs.into() };
        ensure!((1..=i32::MAX.into()).contains(&rows), InvalidArgument, "max_blobs is {rows}; it must be positive");
        let wanted = self.options.wanted();
        for (at, name) in Self::RESULTS.into_iter().enumerate() {
            let is_consistent = wanted[at] || destinations[at].is_none();
            ensure!(is_consistent, InvalidArgument, "{name} has a destination, but the flags say to leave it out");
        }
        let labels = mask.layout_for(Form { dtype: DType::I32, ..mask.form() })?;
        let layouts =
            [Layout::scalar(DType::I32), labels, Layout::dense(DType::F64, &[rows, BLOB_COLUMNS], Order::RowMajor)?];
        Ok(std::array::from_fn(|at| wanted[at].then_some(layouts[at])))
    }

    fn lower(&self, steps: &mut Steps, [count, labels, blobs]: [Option<View>; 3]) -> Result {
        let is_transposed = self.options.order == Order::ColumnMajor;
        let mask = Picture { is_transposed, ..Picture::new(self.mask, "mask")? };
        let ([width, rows], capacity) = (mask.orient(mask.size), blobs.map_or(0, |table| table.shape()[0]));
        let words_across = width.div_ceil(32);
        let (words, groups) = (words_across * rows, (words_across * rows).div_ceil(THREADS));
        let nodes = steps.temporary_vector(DType::I32, words * (RUNS + 2) + groups)?;
        let measures = steps.temporary_vector(DType::U64, capacity * MEASURE_WORDS)?;
        Fill::with(Scalar::Integer(0)).lower(steps, measures)?;

        // `Forest` in components.cu.
        let [bits, parents, roots, group_roots] =
            [RUNS, 0, RUNS + 1, RUNS + 2].map(|before| nodes.pointer().moved_by((4 * words * before) as isize));
        let sizes = [words_across as i32, rows as i32, (self.options.connectivity != 4).into(), 0];
        let forest = Struct(&[&bits, &parents, &roots, &group_roots, &sizes]);
        // SAFETY: the forest has room for every word of the mask, and the measures for every row of the table. Each call
        // below passes its kernel's parameters.
        let mut launch = |name: &str, [across, down]: [usize; 2], parameters: &[&dyn Parameter]| unsafe {
            steps.launch(SOURCE, name, grid([across, down, 1], THREADS), parameters)
        };
        let tiles = [words_across.div_ceil(TILE[0]), rows.div_ceil(TILE[1])];
        launch(&format!("join_within_tiles<{}>", mask.element()), tiles, &[&forest, &mask.image(&mask.view)])?;
        launch("join_across_tiles", tiles, &[&forest])?;
        launch("find_roots", [groups, 1], &[&forest])?;
        launch("count_roots", [1, 1], &[&forest, &count.expect("there is always a count").pointer()])?;
        if labels.is_some() || blobs.is_some() {
            let labels = labels.as_ref().map(|labels| mask.image(labels));
            let labels: &dyn Parameter = labels.as_ref().map_or(&[0u64; 5], |labels| labels);
            launch("label_and_measure", tiles, &[&forest, labels, &measures.pointer(), &(capacity as i32)])?;
        }
        let Some(table) = blobs.as_ref().map(|view| Image { view, is_transposed: false }) else { return Ok(()) };
        launch("tabulate", [capacity.div_ceil(THREADS), 1], &[&measures.pointer(), &table, &i32::from(is_transposed)])
    }
}
