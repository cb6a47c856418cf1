//! Filling holes and clearing the border. Both pick the parts of a mask that hold a seed.

use crate::ops::image::forest::{Forest, check_connectivity};
use crate::ops::image::picture::Picture;
use crate::ops::lowering::Pointer;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../forest.cuh", "flood.cu");

operation! {
    /// Fills a mask's holes: the parts of its background that do not reach the image's border. The result is bool.
    /// `connectivity` is the background's, 4 or 8, and 0 means 4.
    FillHoles as keel_image_fill_holes { source: View, connectivity: i32 = 4 }
    dotnet Regions -> bool;
    example(mask, 4);
}

operation! {
    /// Removes the parts of a mask that touch the image's border. The result is bool. `connectivity` is 4 or 8, and 0
    /// means 8.
    ClearBorder as keel_image_clear_border { source: View, connectivity: i32 = 8 }
    dotnet Regions -> bool;
    example(mask, 4);
}

/// A mask's parts, and the seeds among them.
pub(in crate::ops::image) struct Flood<'a> {
    /// It gives the size and the orientation.
    picture: &'a Picture,
    pub forest: Forest,
    /// Whether the parts are those of the mask's zeros. The result is then turned over too.
    is_inverted: bool,
}

impl<'a> Flood<'a> {
    pub fn new(steps: &mut Steps, picture: &'a Picture, joins_corners: bool, is_inverted: bool) -> Result<Self> {
        Ok(Self { picture, forest: Forest::new(steps, picture.orient(picture.size), joins_corners)?, is_inverted })
    }

    /// Room for a bit for each pixel, which lie as the forest's do.
    pub fn new_seeds(&self, steps: &mut Steps) -> Result<View> {
        steps.temporary_vector(DType::U32, self.forest.words())
    }

    fn flip(&self) -> u32 {
        if self.is_inverted { u32::MAX } else { 0 }
    }

    /// `mask` is a companion of the picture, and `bits` is the forest's or the seeds'.
    pub fn pack(&self, steps: &mut Steps, mask: &Picture, bits: Pointer) -> Result {
        let name = template!("pack_mask", mask.element());
        // SAFETY: these are its parameters, and there is a word for each 32 pixels of a row.
        unsafe { steps.launch(SOURCE, &name, self.forest.grid(), &[&self.forest, mask, &bits, &self.flip()]) }
    }

    /// Keeps the parts that have a seed, or else those that have none. With no seeds, they are the border's pixels.
    pub fn paint(&self, steps: &mut Steps, seeds: Option<View>, keeps_seeded: bool, result: View) -> Result {
        let (forest, result, keeps_seeded) = (&self.forest, self.picture.with(result), i32::from(keeps_seeded));
        forest.join_to_seeds(steps, seeds, self.picture.orient(self.picture.size)[0])?;
        // SAFETY: these are its parameters, and the result has the forest's size.
        unsafe { steps.launch(SOURCE, "paint_seeded", forest.grid(), &[forest, &result, &keeps_seeded, &self.flip()]) }
    }
}

pub(super) fn describe_mask(source: View, connectivity: i32) -> Result<Layout> {
    let source = Picture::new(source, "source")?.with_one_channel("source")?;
    check_connectivity(connectivity).and(source.layout_of(DType::Bool))
}

fn from_border(steps: &mut Steps, source: View, joins_corners: bool, of_background: bool, result: View) -> Result {
    let source = Picture::new(source, "source")?;
    let flood = Flood::new(steps, &source, joins_corners, of_background)?;
    flood.pack(steps, &source, flood.forest.bits())?;
    flood.paint(steps, None, of_background, result)
}

impl Operation for FillHoles {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe_mask(self.source, self.connectivity)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        from_border(steps, self.source, self.connectivity == 8, true, result)
    }
}

impl Operation for ClearBorder {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe_mask(self.source, self.connectivity)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        from_border(steps, self.source, self.connectivity != 4, false, result)
    }
}
