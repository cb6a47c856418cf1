//! Contrast-limited adaptive histogram equalisation.

use super::picture::{Pair, Picture, THREADS};
use super::pixel::top_level;
use crate::ops::copy::Fill;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "pixels.cuh", "../scan.cuh", "clahe.cu");
const MAX_TILES_A_SIDE: usize = 1024;
const MAX_ENTRIES: usize = 1 << 28;
/// Of a tile, for each block that counts it.
const PIXELS_FOR_A_BLOCK: usize = 1 << 13;

operation! {
    /// Equalises the histograms of `columns` x `rows` tiles and blends between them, as OpenCV's CLAHE does. No level counts for
    /// more than `clip_limit` times the mean, unless that is 0. The source has one channel of u8 or u16, whose data has `bits`
    /// bits, or 0 for all. Floats go from 0 to 1, and are counted in 2^bits levels, or 256.
    Clahe as keel_image_clahe { source: View, clip_limit: f64 = 2, columns: i32 = 8, rows: i32 = 8, bits: i32 = 0 }
    dotnet Thresholds -> T;
    example(gray, 2, 3, 2, 8);
}

impl Clahe {
    fn levels(&self) -> Result<usize> {
        let white = match self.source.dtype {
            DType::U8 | DType::U16 => top_level("bits", self.bits, self.source.dtype),
            _ => top_level("bits", if self.bits == 0 { 8 } else { self.bits }, DType::U16),
        };
        Ok(white? as usize + 1)
    }
}

impl Operation for Clahe {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, clip_limit) = (Picture::new(self.source, "source")?.with_one_channel("source")?, self.clip_limit);
        let is_fit = matches!(source.dtype(), DType::U8 | DType::U16 | DType::F16 | DType::F32);
        ensure!(is_fit, Unsupported, "source is {}; it must be u8, u16, f16 or f32", self.source);
        ensure!(clip_limit >= 0.0, InvalidArgument, "clip_limit is {clip_limit}; it must be positive, or 0 for none");
        let [width, height] = source.size.map(|side| side.min(MAX_TILES_A_SIDE));
        let (tiles, levels) =
            (check_count("columns", self.columns, width)? * check_count("rows", self.rows, height)?, self.levels()?);
        ensure!(
            tiles * levels <= MAX_ENTRIES,
            InvalidArgument,
            "there are {tiles} tiles of {levels} levels; the limit is {MAX_ENTRIES} in all"
        );
        source.layout_of(source.dtype())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, levels) = (Picture::new(self.source, "source")?, self.levels()?);
        let (tiles @ [across, down], size) =
            (source.orient([self.columns as usize, self.rows as usize]), source.orient(source.size));
        // As in OpenCV, both sides grow unless both divide evenly.
        let is_ragged = (0..2).any(|axis| size[axis] % tiles[axis] != 0);
        let [width, height]: Pair = [0, 1].map(|axis| size[axis] / tiles[axis] + usize::from(is_ragged));
        let area = (width * height) as f64;
        let limit =
            if self.clip_limit == 0.0 { i32::MAX } else { ((self.clip_limit * area / levels as f64) as i32).max(1) };
        let entries = steps.temporary_vector(DType::U32, across * down * levels)?;
        Fill::with(Scalar::Integer(0)).lower(steps, entries)?;

        let (entries, sizes) = (entries.pointer(), [across, down, width, height, levels].map(|size| size as i32));
        let (tiling, element, is_whole) =
            (Struct(&[&entries, &sizes, &limit]), source.element(), source.dtype().class() != Class::Float);
        let scale = if is_whole { (levels - 1) as f32 } else { 1.0 } / area as f32;
        let parts =
            (width * height).div_ceil(PIXELS_FOR_A_BLOCK.max(4 * levels.min(4096))).min(height.div_ceil(THREADS / 32));
        // SAFETY: these are their parameters. Each tile has a table, and every level is clamped to it.
        unsafe {
            steps.launch(
                SOURCE,
                &template!("count_in_tiles", element),
                grid([across, down, parts], THREADS),
                &[&source, &tiling],
            )?;
            steps.launch(
                SOURCE,
                "equalise_tiles",
                grid([across, down, 1], THREADS),
                &[&tiling, &scale, &i32::from(is_whole)],
            )?;
            steps.launch(
                SOURCE,
                &template!("mix_tiles", element),
                source.pixel_grid(),
                &[&source, &source.with(result), &tiling],
            )
        }
    }
}
