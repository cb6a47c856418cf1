//! Morphological reconstruction.

use super::flood::Flood;
use super::propagation::Propagation;
use crate::ops::image::forest::check_connectivity;
use crate::ops::image::picture::Picture;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../../keys.cuh", "reconstruct.cu");

choice! {
    /// Which way a reconstruction moves its marker.
    Reconstruction as keel_reconstruction {
        /// The marker is dilated, and stays at or below the limit.
        ByDilation = 0 as KEEL_RECONSTRUCT_BY_DILATION,
        /// The marker is eroded, and stays at or above the limit.
        ByErosion = 1 as KEEL_RECONSTRUCT_BY_EROSION,
    }
}

operation! {
    /// Dilates `source`, the marker, again and again, but never above `limit`, until it no longer changes. For masks, that
    /// keeps the parts of `limit` that the marker touches. Both have one channel and the same type. A NaN is greater than
    /// every number. `connectivity` is 4 or 8, and 0 means 8.
    Reconstruct as keel_image_reconstruct { source: View, limit: View, connectivity: i32 = 8, method: Reconstruction = 0 }
    dotnet Morphology -> T;
    example(gray, other_gray, 4, KEEL_RECONSTRUCT_BY_DILATION);
}

impl Operation for Reconstruct {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let Self { source, limit, .. } = *self;
        let marker = Picture::new(source, "source")?.with_one_channel("source")?;
        marker.companion(limit, "limit")?;
        ensure!(
            limit.dtype == source.dtype,
            InvalidArgument,
            "limit is {limit}, but source is {source}; give them one type"
        );
        check_connectivity(self.connectivity).and(marker.layout_of(source.dtype))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let marker = Picture::new(self.source, "source")?;
        let (limit, joins_corners) = (marker.companion(self.limit, "limit")?, self.connectivity != 4);
        let erodes = self.method == Reconstruction::ByErosion;
        if marker.dtype() == DType::Bool {
            let flood = Flood::new(steps, &marker, joins_corners, erodes)?;
            let seeds = flood.new_seeds(steps)?;
            flood.pack(steps, &limit, flood.forest.bits())?;
            flood.pack(steps, &marker, seeds.pointer())?;
            return flood.paint(steps, Some(seeds), true, result);
        }
        let spread = Propagation::over(&marker, joins_corners);
        let (values, levels) = (spread.new_array(steps, spread.key)?, spread.new_array(steps, spread.key)?);
        let (element, grid, flip) = (marker.element(), marker.pixel_grid(), if erodes { 0i64 } else { -1 });
        let [start, finish] = ["start", "finish"].map(|stage| format!("{stage}_reconstruction<{element}>"));
        // SAFETY: these are their parameters, and every array has the marker's size.
        unsafe {
            steps.launch(SOURCE, &start, grid, &[&marker, &limit, &values.pointer(), &levels.pointer(), &flip])?;
            spread.flood(steps, values, levels)?;
            steps.launch(SOURCE, &finish, grid, &[&marker.with(result), &values.pointer(), &flip])
        }
    }
}
