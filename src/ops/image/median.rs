//! The median of a square window.

use super::border::{Border, BorderMode, BorderOptions};
use super::picture::{Picture, THREADS};
use super::stencil::{NO_FIELDS, Stencil, Window};
use crate::ops::prelude::*;

const BY_NETWORKS: &str = cuda_source!("image.cuh", "tile.cuh", "stencil.cuh", "lanes.cuh", "median.cu");
const BY_BITS: &str = cuda_source!("image.cuh", "median_by_bits.cu");
/// A row of the window must fit a word.
const MAX_SIZE: i32 = 31;

operation! {
    /// Gives the median of a square window round each pixel. Its side is odd, up to 31. The default border is
    /// KEEL_BORDER_REPLICATE.
    Median as keel_image_median { source: View, size: i32, options: BorderOptions }
    dotnet Filters -> T;
    matlab keel.image.median;
    example(gray, 5);
    example(colour, 11);
}

impl Operation for Median {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, size) = (Picture::new(self.source, "source")?, self.size);
        let is_good = (1..=MAX_SIZE).contains(&size) && size % 2 == 1;
        ensure!(is_good, InvalidArgument, "size is {size}; a median's must be odd, from 1 to {MAX_SIZE}");
        source.layout_for(source.form())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, size) = (Picture::new(self.source, "source")?, self.size as usize);
        let border = self.options.border.or(BorderMode::Replicate).with(self.options.border_value, source.dtype());
        let stencil =
            |rows| Stencil::windowed(&source, Window::centred([size; 2]), source.dtype(), [source.per_word(), rows]);
        let by_network = |steps: &mut Steps, stencil: Stencil| {
            let filter = template!("Median", source.element(), source.step(), size);
            // SAFETY: the filter has no fields, and the result has the source's type and shape.
            unsafe { stencil.launch(steps, BY_NETWORKS, &filter, NO_FIELDS, border, &result) }
        };
        if let 3 | 5 = size {
            return by_network(steps, stencil(if size == 3 { 16 } else { 8 }).expect("so small a window fits"));
        }
        // A network's cost grows with the window's area, and that of counting bits with the pixel's width.
        let suits_network = size == 7 || (size == 9 && (2..=4).contains(&source.dtype().size()));
        steps
            .ways()
            .tuned_with(suits_network.then(|| stencil(4)).flatten(), by_network)
            .baseline(|steps| by_bits(steps, &source, size, border, &result))
    }
}

fn by_bits(steps: &mut Steps, source: &Picture, size: usize, border: Border, result: &View) -> Result {
    // As in median_by_bits.cu.
    let tile = [64, if source.dtype().size() == 8 { 32 } else { 64 }];
    let [width, height] = source.orient(source.size);
    let grid = grid([width.div_ceil(tile[0]), height.div_ceil(tile[1]), source.channels], THREADS);
    // SAFETY: these are its parameters, and it keeps to the two images.
    unsafe {
        source.launch(steps, BY_BITS, &template!("median_by_bits", source.element(), size), grid, result, &[&border])
    }
}
