//! Phase correlation.

use crate::device::routine::FftKind;
use crate::ops::image::picture::{Picture, pixel_grid};
use crate::ops::image::table::Table;
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{KEEL_SKIP_NAN, ReduceOptions, Reduction};
use crate::ops::signal::fft::{FftOptions, FftScaling, Transform};
use std::f64::consts::PI;

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../table.cuh", "../subpixel.cuh", "phase.cu");
/// The standard deviation of the peak, in pixels.
const PEAK_WIDTH: f64 = 1.5;
const DECAY: f64 = 2.0 * PI * PI * PEAK_WIDTH * PEAK_WIDTH;
const MIN_SIDE: usize = 8;

operation! {
    /// Measures the shift of the source's contents from those of `reference`, to a fraction of a pixel. The two images
    /// have the same size. The result is a pose: four f64 that are x, y, an angle of 0, and a score from 0 to 1. It is
    /// NaN if either image is flat. On a GPU this needs cuFFT.
    PhaseCorrelate as keel_image_phase_correlate { source: View, reference: View }
    dotnet Matching -> double;
    matlab keel.image.phaseCorrelate;
    example(gray, gray);
}

impl Operation for PhaseCorrelate {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let source = Picture::for_arithmetic(self.source, "source")?.with_one_channel("source")?;
        source.companion(self.reference, "reference").and(Picture::for_arithmetic(self.reference, "reference"))?;
        let is_enough = source.size.iter().all(|side| *side >= MIN_SIDE);
        ensure!(is_enough, InvalidArgument, "source is {}; it needs at least {MIN_SIDE} pixels a side", self.source);
        Layout::vector(DType::F64, 4)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source @ Picture { size: [width, height], .. } = Picture::gray(self.source, "source")?.upright();
        let (own, reference) = (spectrum_of(steps, &source)?, source.companion(self.reference, "reference")?);
        let (reference, half) = (spectrum_of(steps, &reference)?, pixel_grid([width / 2 + 1, height]));
        // Two images that are the same then have a peak of 1.
        let weights = |length: usize| {
            (0..length).map(|at| (-DECAY * (at.min(length - at) as f64 / length as f64).powi(2)).exp()).sum::<f64>()
        };
        let factors = [DECAY, (weights(width) * weights(height)).recip()].map(|factor| factor as f32);
        // SAFETY: these are its parameters, and it keeps to the two spectra, which have one size.
        unsafe { steps.launch(SOURCE, "compare_phases", half, &[&own, &reference, &(width as i32), &factors]) }?;

        let mut options = FftOptions { scaling: FftScaling::Forward, ..FftOptions::along(0, Order::RowMajor) };
        options.lengths[1] = width as i64;
        let surface = steps.run(&Transform { source: own.view, options, kind: FftKind::ToReal })?;
        let options = ReduceOptions { axes: 0, dtype: None, flags: 0 };
        let position = steps.run(&Reduce { source: surface, reduction: Reduction::MaxPosition, options })?.pointer();
        // SAFETY: these are its parameters. The position is within the surface, and the result has four numbers.
        unsafe {
            steps.launch(
                SOURCE,
                "read_shift",
                grid([1, 1, 1], 1),
                &[&source.with(surface), &position, &Table::of(result)?],
            )
        }
    }
}

fn spectrum_of(steps: &mut Steps, image: &Picture) -> Result<Picture> {
    let options = ReduceOptions { axes: 0, dtype: Some(DType::F64), flags: KEEL_SKIP_NAN };
    let mean = Reduce { source: image.view, reduction: Reduction::Mean, options }.over_finite(steps)?.pointer();
    let (tapered, name) = (image.temporary(steps, DType::F32)?, template!("taper_edges", image.element()));
    // SAFETY: these are its parameters, and the two images have one size.
    unsafe { steps.launch(SOURCE, &name, image.pixel_grid(), &[image, &tapered, &mean]) }?;
    let options = FftOptions::along(0, Order::RowMajor);
    steps.run(&Transform { source: tapered.view, options, kind: FftKind::FromReal }).map(|view| image.with(view))
}
