//! An image made into a neural network's input: resized, padded, normalised, and with its channels first.

use super::picture::{self, Pair, Picture};
use super::pixel::full_scale;
use super::weights;
use crate::kernel::Grid;
use crate::ops::interpolation::Interpolation;
use crate::ops::lowering::Reserved;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "sampling.cuh", "normalisation.cuh", "letterbox.cu");

choice! {
    /// How an image is fitted into a letterbox.
    Fit as keel_fit {
        /// The image is made as large as fits with its aspect ratio, and centred.
        Center = 0 as KEEL_FIT_CENTER,
        /// Like KEEL_FIT_CENTER, but the image lies in the top left corner.
        TopLeft = 1 as KEEL_FIT_TOP_LEFT,
        /// It fills the result, with no padding.
        Stretch = 2 as KEEL_FIT_STRETCH,
    }
}

/// In keel_letterbox_options.flags: the first and third channels change places, so BGR becomes RGB.
pub const KEEL_SWAP_RED_AND_BLUE: u32 = 1;

options! {
    /// Plane p of the result is (value * scale - mean[p]) / deviation[p].
    LetterboxOptions as keel_letterbox_options {
        /// The result's type, f32 or f16. With 0 it is the destination's, or else f32.
        dtype: Option<DType>,
        fit: Fit,
        interpolation: Interpolation,
        flags: u32,
        /// Must be 0.
        reserved: Reserved,
        /// With 0 the scale is 1 over an integer type's largest value, such as 1 / 255 for u8, and 1 for floats.
        scale: f64,
        mean: [f64; 4],
        /// 0 means 1.
        deviation: [f64; 4],
        /// The value of the padding, in the source's levels.
        padding: [f64; 4],
    }
    first_size 128;
    dotnet LetterboxOptions? options;
}

operation! {
    /// Makes a neural network's input in one pass: resized, padded, normalised, and channels x height x width. The
    /// destination may be 1 x channels x height x width, as one image of a batch is. A size of 0 x 0 takes the
    /// destination's size.
    Letterbox as keel_image_letterbox { source: View, width: i32, height: i32, options: LetterboxOptions }
    dotnet Geometry -> TResult;
    matlab keel.image.letterbox;
    example(colour, 32, 32, dtype = KEEL_F16);
}

/// `Placement` in letterbox.cu.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
struct Placement {
    scale: Pair<f64>,
    corner: Pair<i32>,
    size: Pair<i32>,
    levels: Normalisation,
}

/// `Normalisation` in normalisation.cuh.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
pub(super) struct Normalisation {
    gains: [f32; 4],
    offsets: [f32; 4],
    padding: [f32; 4],
    planes: [i32; 4],
}

impl Fit {
    /// The corner and the size of the image within the result.
    pub fn place(self, source: Pair, result: Pair) -> Result<[Pair; 2]> {
        picture::check_size("source", source, 1)?;
        picture::check_size("the result", result, 1)?;
        let scale = (result[0] as f64 / source[0] as f64).min(result[1] as f64 / source[1] as f64);
        let fitted = source.map(|side| ((side as f64 * scale).round() as usize).max(1));
        Ok(match self {
            Self::Center => [[0, 1].map(|axis| (result[axis] - fitted[axis]) / 2), fitted],
            Self::TopLeft => [[0, 0], fitted],
            Self::Stretch => [[0, 0], result],
        })
    }
}

impl Operation for Letterbox {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let source = Picture::for_arithmetic(self.source, "source")?;
        let dtype = self.options.result_type(destination)?;
        let size = match ([self.width, self.height], destination.map(Layout::shape)) {
            ([0, 0], Some([.., height, width])) => [*width, *height],
            (size, _) => size.map(|side| side as usize),
        };
        self.options.placement(&source, size)?;
        picture::check_size("the result", size, source.channels)?;
        // A destination may be one image of a batch.
        let shape = [1, source.channels, size[1], size[0]].map(|length| length as i64);
        let is_in_batch = destination.is_some_and(|layout| layout.rank() == 4);
        Layout::dense(dtype, &shape[usize::from(!is_in_batch)..], Order::RowMajor)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, (shape, _)) = (Picture::new(self.source, "source")?, result.for_c());
        let image = result
            .with(result.reshape(&shape[result.rank() - 3..result.rank()], Order::RowMajor)?.permute(&[1, 2, 0])?);
        let size = [image.shape()[1], image.shape()[0]];
        let (out, method) = (type_name(result.dtype), self.options.interpolation.name());
        let name = template!("letterbox", source.element(), out, source.channels, method);
        let [width, height] = source.orient(size).map(|side| side as i64);
        let grid = Grid { size: [width, height, 1], is_exact: false, block: Some([32, 8, 1]), shared_bytes: 0 };
        // SAFETY: these are its parameters, and it keeps to the two images.
        unsafe { source.launch(steps, SOURCE, &name, grid, &image, &[&self.options.placement(&source, size)?]) }
    }
}

impl LetterboxOptions {
    pub(super) fn result_type(&self, destination: Option<&Layout>) -> Result<DType> {
        check_flags(self.flags, KEEL_SWAP_RED_AND_BLUE)?;
        let dtype = chosen_type(self.dtype, destination).unwrap_or(DType::F32);
        ensure!(
            matches!(dtype, DType::F32 | DType::F16),
            Unsupported,
            "the result's dtype is {dtype}; it must be f32 or f16"
        );
        Ok(dtype)
    }

    fn placement(&self, source: &Picture, size: Pair) -> Result<Placement> {
        let [corner, inner] = self.fit.place(source.size, size)?;
        Ok(Placement {
            scale: source.orient([0, 1].map(|axis| source.size[axis] as f64 / inner[axis] as f64)),
            corner: source.orient(corner).map(|side| side as i32),
            size: source.orient(inner).map(|side| side as i32),
            levels: self.levels(source)?,
        })
    }

    pub(super) fn levels(&self, source: &Picture) -> Result<Normalisation> {
        let planes =
            if self.flags & KEEL_SWAP_RED_AND_BLUE != 0 && source.channels >= 3 { [2, 1, 0, 3] } else { [0, 1, 2, 3] };
        let scale = if self.scale == 0.0 { 1.0 / full_scale(source.dtype()) } else { self.scale };
        let deviation = self.deviation.map(|deviation| if deviation == 0.0 { 1.0 } else { deviation });
        let by_channel = |name: &str, of_plane: &dyn Fn(usize) -> f64| -> Result<[f32; 4]> {
            let values = [0, 1, 2, 3].map(of_plane);
            weights::check_finite(name, &values).map(|()| planes.map(|plane| values[plane] as f32))
        };
        Ok(Normalisation {
            gains: by_channel("scale / deviation", &|plane| scale / deviation[plane])?,
            offsets: by_channel("mean / deviation", &|plane| -self.mean[plane] / deviation[plane])?,
            padding: by_channel("padding", &|plane| self.padding[plane])?,
            planes: planes.map(|plane| plane as i32),
        })
    }
}
