//! Canny's edge detector.

use crate::ops::image::picture::{Pair, Picture, THREADS};
use crate::ops::image::regions::flood::Flood;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../image.cuh", "../tile.cuh", "../stencil.cuh", "sobel.cuh", "canny.cu");
/// As in canny.cu.
const TILE: Pair = [128, 64];

choice! {
    /// How the size of a gradient is measured.
    GradientNorm as keel_gradient_norm {
        /// |dx| + |dy|, which is OpenCV's default.
        Manhattan = 0 as KEEL_GRADIENT_MANHATTAN,
        /// Its length, which is the same in every direction.
        Euclidean = 1 as KEEL_GRADIENT_EUCLIDEAN,
    }
}

operation! {
    /// Finds Canny's edges, as bool. They are the ridges of the 3 x 3 Sobel gradient that are above `low`, and
    /// connected to one that is above `high`. As in OpenCV, it does not smooth the image first.
    Canny as keel_image_canny { source: View, low: f64, high: f64, norm: GradientNorm = 0 }
    dotnet Matching -> bool;
    matlab keel.image.canny;
    example(gray, 100, 300, KEEL_GRADIENT_MANHATTAN);
}

impl Operation for Canny {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (&Self { low, high, .. }, source) = (self, Picture::for_arithmetic(self.source, "source")?);
        ensure!(
            0.0 <= low && low <= high,
            InvalidArgument,
            "low is {low} and high is {high}; they need 0 <= low <= high"
        );
        source.with_one_channel("source")?.layout_of(DType::Bool)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source = Picture::new(self.source, "source")?;
        let flood = Flood::new(steps, &source, true, false)?;
        let (seeds, is_euclidean) = (flood.new_seeds(steps)?, self.norm == GradientNorm::Euclidean);
        // Rounding a threshold down leaves the same floats above it.
        let thresholds = [self.low, self.high].map(|level| if is_euclidean { level * level } else { level });
        let thresholds = thresholds
            .map(|level| if f64::from(level as f32) > level { (level as f32).next_down() } else { level as f32 });
        let rest = [flood.forest.words_across as i32, is_euclidean.into()];
        let (weak, strong, [width, height]) = (flood.forest.bits(), seeds.pointer(), source.orient(source.size));
        let (name, tiles) = (
            template!("find_ridges", source.element(), source.is_transposed),
            [width.div_ceil(TILE[0]), height.div_ceil(TILE[1]), 1],
        );
        // SAFETY: these are its parameters, and both sets of bits have a word for each 32 pixels of a row.
        unsafe {
            steps.launch(
                SOURCE,
                &name,
                grid(tiles, THREADS),
                &[&source, &Struct(&[&weak, &strong, &thresholds, &rest])],
            )
        }?;
        flood.paint(steps, Some(seeds), true, result)
    }
}
