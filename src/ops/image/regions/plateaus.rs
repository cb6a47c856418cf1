//! Regional extrema, and the plateaus that they are found among.

use super::flood::describe_mask;
use crate::ops::copy::Fill;
use crate::ops::image::picture::Picture;
use crate::ops::lowering::{Arguments, Parameter};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../forest.cuh", "plateaus.cu");

operation! {
    /// Marks each connected set of equal pixels that has no greater neighbour. The result is bool, and is all true for
    /// a flat image. A NaN is never marked, and is ignored as a neighbour. `connectivity` is 4 or 8, and 0 means 8.
    RegionalMaxima as keel_image_regional_maxima { source: View, connectivity: i32 = 8 }
    dotnet Morphology -> bool;
    example(gray, 8);
}

operation! {
    /// Like keel_image_regional_maxima, for the sets that have no smaller neighbour.
    RegionalMinima as keel_image_regional_minima { source: View, connectivity: i32 = 8 }
    dotnet Morphology -> bool;
    example(gray, 4);
}

/// `Plateaus` in plateaus.cu.
pub(super) struct Plateaus {
    picture: Picture,
    /// One i32 for each pixel. The first pixel of a plateau has its own index.
    pub parents: View,
    joins_corners: bool,
}

impl Plateaus {
    pub fn find(steps: &mut Steps, picture: Picture, joins_corners: bool) -> Result<Self> {
        let plateaus =
            Self { picture, parents: steps.temporary_vector(DType::I32, picture.view.count())?, joins_corners };
        // SAFETY: each takes only the plateaus.
        unsafe {
            plateaus.launch(steps, "start_plateaus", &[&plateaus])?;
            plateaus.launch(steps, "join_plateaus", &[&plateaus])?;
        }
        Ok(plateaus)
    }

    /// # Safety
    /// These must be the kernel's parameters, and each array among them must have the picture's size.
    unsafe fn launch(&self, steps: &mut Steps, kernel: &str, parameters: &[&dyn Parameter]) -> Result {
        let name = template!(kernel, self.picture.element());
        // SAFETY: the caller's promise.
        unsafe { steps.launch(SOURCE, &name, self.picture.pixel_grid(), parameters) }
    }
}

impl Parameter for Plateaus {
    fn write(&self, to: &mut Arguments) {
        Struct(&[&self.picture, &self.parents.pointer(), &[i32::from(self.joins_corners), 0]]).write(to);
    }
}

fn mark_extrema(steps: &mut Steps, source: View, connectivity: i32, seeks_minima: bool, result: View) -> Result {
    let plateaus = Plateaus::find(steps, Picture::new(source, "source")?, connectivity != 4)?;
    let marks = steps.temporary_vector(DType::U8, source.count())?;
    Fill::with(Scalar::Integer(0)).lower(steps, marks)?;
    // SAFETY: these are their parameters, and the marks and the result have the source's size.
    unsafe {
        plateaus.launch(steps, "mark_surpassed", &[&plateaus, &marks.pointer(), &i32::from(seeks_minima)])?;
        plateaus.launch(steps, "paint_unmarked", &[&plateaus, &marks.pointer(), &plateaus.picture.with(result)])
    }
}

impl Operation for RegionalMaxima {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe_mask(self.source, self.connectivity)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        mark_extrema(steps, self.source, self.connectivity, false, result)
    }
}

impl Operation for RegionalMinima {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        describe_mask(self.source, self.connectivity)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        mark_extrema(steps, self.source, self.connectivity, true, result)
    }
}
