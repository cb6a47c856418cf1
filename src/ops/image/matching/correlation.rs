//! Normalised cross-correlation.

use crate::ops::image::picture::{Form, OptionalImage, Picture, THREADS, pixel_grid};
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{KEEL_SKIP_NAN, ReduceOptions, Reduction};
use crate::ops::signal::convolve::{Convolution, ConvolutionExtent, ConvolutionMethod};

const SOURCE: &str = cuda_source!("../image.cuh", "../pixels.cuh", "../../scan.cuh", "correlation.cu");
/// Up to this, the squares of a row of 8-bit pixels fit 32 bits.
const MAX_PATTERN_SIDE: usize = 65_535;
const MIN_BAND: usize = 16;

operation! {
    /// Computes the correlation coefficient, from -1 to 1, of `pattern` with each window of the source that has its
    /// size. Result (x, y) is for the window whose first pixel is there, as in OpenCV's TM_CCOEFF_NORMED. Only the
    /// nonzero pixels of `mask`, which has the pattern's size, count. A flat window or pattern gives 0. The result is
    /// f32, or f64 for a source of 64 bits.
    MatchTemplate as keel_image_match_template { source: View, pattern: View, mask: Option<View> = 0 }
    dotnet Matching by_hand;
    matlab keel.image.matchTemplate;
    example(gray, pattern, pattern);
}

impl Operation for MatchTemplate {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, pattern) = (Picture::gray(self.source, "source")?, Picture::gray(self.pattern, "pattern")?);
        self.mask.map(|mask| pattern.companion(mask, "mask")).transpose()?;
        ensure!(
            (0..2).all(|axis| pattern.size[axis] <= source.size[axis].min(MAX_PATTERN_SIDE)),
            InvalidArgument,
            "pattern is {}, and source is {}; the pattern must fit in the source, with at most {MAX_PATTERN_SIDE} pixels a side",
            self.pattern,
            self.source
        );
        let dtype = if source.dtype().size() == 8 { DType::F64 } else { DType::F32 };
        source.layout_for(Form {
            dtype,
            size: [0, 1].map(|axis| source.size[axis] - pattern.size[axis] + 1),
            channels: 1,
        })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source = Picture::gray(self.source, "source")?;
        let pattern = Picture { is_transposed: source.is_transposed, ..Picture::gray(self.pattern, "pattern")? };
        let mask = OptionalImage(self.mask.map(|mask| pattern.companion(mask, "mask")?.as_bytes(steps)).transpose()?);
        let ([columns, rows], [width, height]) = (source.orient(source.size), source.orient(pattern.size));
        let (sum, real) = (sum_type(source.dtype()), type_name(result.dtype));

        let (floats, weights) = (source.temporary(steps, result.dtype)?, pattern.temporary(steps, result.dtype)?);
        let most_runs = if mask.0.is_some() { width.div_ceil(2) * height } else { 0 };
        let support = steps.temporary_vector(DType::I32, 2 + 3 * most_runs)?.pointer();
        // The type is only for the size and alignment of a pair of sums.
        let pair = if sum == DType::U32 { DType::U64 } else { DType::ComplexF64 };
        let sums = steps.temporary_vector(pair, (columns + 1) * rows)?.pointer();
        let mut extreme = |reduction| {
            let options = ReduceOptions { axes: 0, dtype: Some(DType::F64), flags: KEEL_SKIP_NAN };
            (sum == DType::F64)
                .then(|| Reduce { source: source.view, reduction, options }.over_finite(steps))
                .transpose()
                .map(OrNull)
        };
        let (least, most) = (extreme(Reduction::Min)?, extreme(Reduction::Max)?);
        // SAFETY: these are their parameters. The support has room for every run, and the sums for every row with a zero.
        unsafe {
            let name = template!("weigh_pattern", pattern.element(), real);
            steps.launch(SOURCE, &name, grid([1, 1, 1], 1024), &[&pattern, &mask, &weights, &support])?;
            let name = template!("sum_rows", source.element());
            steps.launch(SOURCE, &name, grid([rows, 1, 1], THREADS), &[&source, &floats, &sums, &least, &most])?;
        }

        let (extent, method) = (ConvolutionExtent::Valid, ConvolutionMethod::Automatic);
        let products =
            source.with(steps.run(&Convolution { source: floats.view, weights: weights.view, extent, method })?);
        let band = if mask.0.is_some() { 1 } else { (height / 2).max(MIN_BAND) };
        let bands = pixel_grid([columns - width + 1, (rows - height + 1).div_ceil(band)]);
        let sizes = [width, height, band, mask.0.is_some().into()].map(|size| size as i32);
        let name = template!("normalise_products", sum, real);
        // SAFETY: these are its parameters, and each result's window lies within the sums.
        unsafe { steps.launch(SOURCE, &name, bands, &[&products, &source.with(result), &sums, &support, &sizes]) }
    }
}

/// `SumFor` in correlation.cu.
fn sum_type(pixel: DType) -> DType {
    match pixel.size() {
        1 => DType::U32,
        2 if pixel != DType::F16 => DType::U64,
        _ => DType::F64,
    }
}
