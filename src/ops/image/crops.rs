//! Boxes of an image, cut out as a batch for a neural network.

use super::letterbox::LetterboxOptions;
use super::picture::{Picture, check_size, pixel_grid};
use super::table::{BOX_COLUMNS, Table};
use crate::ops::interpolation::Interpolation;
use crate::ops::prelude::*;

const SOURCE: &str =
    cuda_source!("image.cuh", "pixels.cuh", "table.cuh", "sampling.cuh", "normalisation.cuh", "crops.cu");
/// A grid's depth.
const MAX_BOXES: usize = 65_535;

operation! {
    /// Does what keel_image_letterbox does to each box of a table, whose rows begin with left, top, width and height.
    /// The first pixel's box is (0, 0, 1, 1). The result is boxes x channels x height x width. What lies outside the
    /// image is padding, and so is all of a box that is empty or NaN. A size of 0 x 0 takes the destination's size.
    CropBoxes as keel_image_crop_boxes { source: View, boxes: View, width: i32, height: i32, options: LetterboxOptions }
    dotnet Geometry -> TResult;
    matlab keel.image.cropBoxes;
    example(colour, boxes, 8, 6);
}

impl Operation for CropBoxes {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let (source, count) =
            (Picture::for_arithmetic(self.source, "source")?, Table::check("boxes", &self.boxes, &BOX_COLUMNS)?);
        ensure!(count <= MAX_BOXES, InvalidArgument, "boxes is {}; the limit is {MAX_BOXES} rows", self.boxes);
        let is_area = self.options.interpolation == Interpolation::Area;
        ensure!(!is_area, Unsupported, "interpolation is area; a crop takes nearest, linear or cubic");
        let size @ [width, height] = match ([self.width, self.height], destination.map(Layout::shape)) {
            ([0, 0], Some([.., height, width])) => [*width, *height],
            (size, _) => size.map(|side| side as usize),
        };
        check_size("the result", size, source.channels).and(self.options.levels(&source))?;
        Layout::ordered(self.options.result_type(destination)?, &[count, source.channels, height, width], [3, 2, 1, 0])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, boxes) = (Picture::new(self.source, "source")?.upright(), Table::read(steps, self.boxes)?);
        // An `Image` takes the first three axes.
        let (crop, mut blocks) = (
            source.with(result.with(result.permute(&[2, 3, 1, 0])?)),
            pixel_grid([3, 2].map(|axis| result.shape()[axis])),
        );
        blocks.size[2] = boxes.rows() as i64;
        let (out, method, levels) =
            (type_name(result.dtype), self.options.interpolation.name(), self.options.levels(&source)?);
        let name = template!("crop_boxes", source.element(), out, source.channels, method);
        // SAFETY: these are its parameters. It clamps its reads of the source, and the result has a crop for each box.
        unsafe {
            steps.launch(
                SOURCE,
                &name,
                blocks,
                &[&source, &boxes, &crop, &result.strides()[0], &levels, &(self.options.fit as i32)],
            )
        }
    }
}
