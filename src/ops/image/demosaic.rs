//! Bayer mosaics to colour.

use super::color::{self, ColorFormat};
use super::picture::{Form, Pair, Picture};
use super::pixel::full_scale;
use super::stencil::{Stencil, Window};
use crate::client::Warning;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "tile.cuh", "stencil.cuh", "demosaic.cu");

choice! {
    /// The colours of the image's first two pixels in its first two rows.
    BayerPattern as keel_bayer_pattern {
        /// Red first. OpenCV calls it BayerBG.
        Rggb = 1 as KEEL_BAYER_RGGB,
        /// Red second.
        Grbg = 2 as KEEL_BAYER_GRBG,
        /// Blue second.
        Gbrg = 3 as KEEL_BAYER_GBRG,
        /// Blue first.
        Bggr = 4 as KEEL_BAYER_BGGR,
    }
}

choice! {
    /// How the missing colours are found.
    DemosaicMethod as keel_demosaic_method {
        /// Each missing colour is the mean of the neighbours that have it.
        Bilinear = 0 as KEEL_DEMOSAIC_BILINEAR,
        /// Malvar, He and Cutler's method, which MATLAB's demosaic uses. It is sharper, with less false colour.
        Malvar = 1 as KEEL_DEMOSAIC_MALVAR,
    }
}

options! {
    DemosaicOptions as keel_demosaic_options {
        method: DemosaicMethod,
        /// The result's format: RGB, BGR, RGBA or BGRA.
        format: ColorFormat,
    }
    first_size 12;
}

operation! {
    /// Makes a colour image from a Bayer mosaic of one channel. For a view, the pattern starts at the view's first pixel.
    Demosaic as keel_image_demosaic { source: View, pattern: BayerPattern, options: DemosaicOptions }
    dotnet CameraOperations -> T;
    matlab keel.image.demosaic;
    example(gray, KEEL_BAYER_RGGB);
    example(gray, KEEL_BAYER_RGGB, method = KEEL_DEMOSAIC_MALVAR);
}

impl Operation for Demosaic {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, format) =
            (Picture::for_arithmetic(self.source, "source")?.with_one_channel("source")?, self.options.format);
        ensure!(
            source.dtype() != DType::Bool,
            Unsupported,
            "source is {}; a mosaic must be of a numeric type",
            self.source
        );
        format.check_primaries()?;
        source.layout_for(Form { channels: format.channels(), ..source.form() })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        // Where red lies in the first 2 x 2 cell.
        let red = [[0, 0], [1, 0], [0, 1], [1, 1]][self.pattern as usize - 1];
        let source = Picture::new(self.source, "source")?;
        warn_of_odd_corner(steps, &source, red);
        let (tile, patch) = if source.dtype().size() == 1 { ([256, 32], [4, 8]) } else { ([128, 16], [4, 2]) };
        let side = if self.options.method == DemosaicMethod::Malvar { 5 } else { 3 };
        let stencil = Stencil::with_tile(&source, Window::centred([side; 2]), tile, patch);
        // Blue lies opposite red, so calling it red exchanges the two.
        let [x, y] = source.orient(red).map(|place| place ^ usize::from(self.options.format.is_blue_first()));
        let output = color::pixel_tile(&Picture::new(result, "destination")?, tile);
        let (name, opaque) =
            (stencil.kernel_name("demosaic", &format!("{output}, {x}, {y}")), full_scale(source.dtype()) as f32);
        // SAFETY: these are its parameters, and it keeps to the two images.
        unsafe { source.launch(steps, SOURCE, &name, stencil.grid(), &result, &[&opaque]) }
    }
}

/// A pattern starts at the view's first pixel, but callers tend to give the sensor's.
fn warn_of_odd_corner(steps: &Steps, source: &Picture, red: Pair) {
    let Some([x, y]) = corner_in_whole(source, steps.storage_bytes(&source.view)).filter(|[x, y]| (x | y) % 2 == 1)
    else {
        return;
    };
    steps.warnings().raise_once(Warning::BayerOffset, || {
        let name = |[x, y]: Pair| [["RGGB", "GRBG"], ["GBRG", "BGGR"]][y % 2][x % 2];
        format!(
            "source is a view that starts at column {x} and row {y} of its image, and a Bayer pattern names the colours \
             from the view's first pixel on. If {} is the whole image's pattern, the colours come out wrong. Start the \
             view at an even column and row, or demosaic the whole image first. Or else pass the view's own pattern, \
             which is then {}, and switch this warning off.",
            name(red),
            name([red[0] + x, red[1] + y])
        )
    });
}

/// Where a view's first pixel lies in the image that it was sliced from, as far as its strides can tell.
fn corner_in_whole(view: &Picture, storage_bytes: usize) -> Option<Pair> {
    let (layout, offset) = (&view.view, view.view.offset as usize);
    if offset == 0 {
        return None;
    }
    // A line is a row, or in a column-major image a column.
    let [along, between] = view.orient([layout.strides()[1], layout.strides()[0]]);
    let ([pixel_bytes, line_bytes], [length, lines]) =
        ([along, between].map(isize::unsigned_abs), view.orient(view.size));
    let (line, first) = (offset.checked_div(line_bytes)?, (offset % line_bytes).checked_div(pixel_bytes)?);
    // A frame that follows a header in a buffer straddles such lines, and a frame of a stack starts afresh.
    let is_region = along < 0 || (first + length) * pixel_bytes <= line_bytes;
    let is_stacked = length * pixel_bytes == line_bytes && storage_bytes.is_multiple_of(lines * line_bytes);
    let starts_frame = is_stacked && between > 0 && line.is_multiple_of(lines);
    is_region.then(|| view.orient([first, if starts_frame { 0 } else { line }]))
}
