//! The exact Euclidean distance transform.

use crate::kernel::Grid;
use crate::ops::image::picture::{Picture, SHARED_BYTES, THREADS, pixel_grid};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "distance.cu");
/// Of a `Band` in distance.cu.
const BAND_WORDS: usize = 3;
/// Up to this, with a row that fits shared memory, every distance is less than the greatest i16.
const MAX_SHORT_HEIGHT: usize = 30_000;
const BLOCKS_FOR_LONG_ROWS: usize = 1024;

operation! {
    /// Computes each pixel's Euclidean distance to the nearest zero of a mask, as f32. It is exact but for rounding,
    /// and infinite if the mask has no zero.
    DistanceTransform as keel_image_distance_transform { source: View }
    dotnet Regions -> float;
    example(mask);
}

operation! {
    /// Gives each pixel the position of the nearest zero of a mask, as the i32 y * width + x. If several are equally
    /// near, it gives one of them. If the mask has no zero, it gives -1.
    NearestZero as keel_image_nearest_zero { source: View }
    dotnet Regions -> int;
    example(mask);
}

macro_rules! transforms {
    ($($operation:ident => $dtype:ident),+) => {$(
        impl Operation for $operation {
            fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
                Picture::new(self.source, "source")?.with_one_channel("source")?.layout_of(DType::$dtype)
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                transform(steps, &Picture::new(self.source, "source")?, result)
            }
        }
    )+};
}

transforms!(DistanceTransform => F32, NearestZero => I32);

fn transform(steps: &mut Steps, mask: &Picture, result: View) -> Result {
    let [width, height] = mask.orient(mask.size);
    let count = height.div_ceil(32);
    let bands = steps.temporary_vector(DType::I32, BAND_WORDS * width * count)?.pointer();
    let shared_bytes = 2 * width * size_of::<i16>();
    let (name, rows, lists) = if shared_bytes <= SHARED_BYTES && height <= MAX_SHORT_HEIGHT {
        ("nearest_in_rows<i16>", Grid { shared_bytes: shared_bytes as i64, ..grid([height, 1, 1], THREADS) }, None)
    } else {
        let blocks = height.min(BLOCKS_FOR_LONG_ROWS);
        (
            "nearest_in_rows<i32>",
            grid([blocks, 1, 1], THREADS),
            Some(steps.temporary_vector(DType::I32, 2 * width * blocks)?),
        )
    };
    let flags = [i32::from(result.dtype == DType::I32), mask.is_transposed.into()];
    // SAFETY: these are their parameters. There is a band for each 32 pixels of a column, and two lists for each block.
    unsafe {
        steps.launch(SOURCE, &template!("find_zeros", mask.element()), pixel_grid([width, count]), &[mask, &bands])?;
        steps.launch(
            SOURCE,
            "link_bands",
            grid([width.div_ceil(64), 2, 1], 64),
            &[&bands, &[width as i32, count as i32]],
        )?;
        steps.launch(SOURCE, name, rows, &[&bands, &mask.with(result), &OrNull(lists), &flags])
    }
}
