//! Otsu's level: the one that best splits an image's histogram into two classes.

use super::histogram::{Histogram, HistogramOptions};
use super::picture::Picture;
use crate::ops::lowering::Reserved;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{KEEL_SKIP_NAN, ReduceOptions, Reduction};

const SOURCE: &str = cuda_source!("../scan.cuh", "otsu.cu");
const THREADS: usize = 256;
/// Of a `Part` in otsu.cu.
const PART_WORDS: usize = 4;

operation! {
    /// Computes Otsu's level, as f64 on the device. The result has no axes, or an element for each channel. Floats get
    /// 256 bins between their finite extremes, and integers up to 65536.
    OtsuLevel as keel_image_otsu_level { source: View }
    dotnet Thresholds -> double;
    matlab keel.image.otsu;
    example(gray);
}

/// How values from `low` to `high` are binned. Each expression comes with the released one that it corrects.
struct Binning {
    bins: i32,
    /// Of `low` and `high`.
    ends: DType,
    bin_of_value: (&'static str, Option<&'static str>),
    level_of_bin: (&'static str, Option<&'static str>),
}

/// The level is the middle of the best bin. What is not finite falls beyond the bins, and halves keep the range finite.
const OF_FLOATS: Binning = Binning {
    bins: 256,
    ends: DType::F64,
    bin_of_value: (
        "isfinite(x) ? min(floor((x / 2.0 - low / 2) / (high / 2 - low / 2) * 256), 255.0) : 256",
        Some("x != x ? 256 : min(floor((x - low) * 256 / (high - low)), 255.0)"),
    ),
    level_of_bin: (
        "2 * (low / 2 + (x + 0.5) / 256 * (high / 2 - low / 2))",
        Some("low + (x + 0.5) * (high - low) / 256"),
    ),
};

/// The same bins for `f32` and `f16`, with f64 only for a value that `f32` cannot tell from an edge.
const OF_SMALL_FLOATS: Binning = Binning {
    bin_of_value: (
        "[&](float least, float most) -> float {
            const float place = (x / 2.f - least / 2) / (most / 2 - least / 2) * 256, inside = place - floorf(place);
            if (inside > 0x1p-12f && inside < 1 - 0x1p-12f && most - least > 1e-30f) return floorf(place);
            return x == least ? 0 : isfinite(x) ? min(floor((x / 2.0 - low / 2) / (high / 2 - low / 2) * 256), 255.0) : 256;
        }(low, high)",
        OF_FLOATS.bin_of_value.1,
    ),
    ..OF_FLOATS
};

/// A bin has a whole number of values, one if it can, and the level is the last of the best bin's.
const OF_INTEGERS: Binning = Binning {
    bins: 1 << 16,
    ends: DType::F64,
    bin_of_value: ("floor((x - low) / ceil((high - low + 1) / 65536))", None),
    level_of_bin: ("low + ((x + 1) * ceil((high - low + 1) / 65536) - 1)", None),
};

/// The same, where a bin is always one value.
const OF_SMALL_INTEGERS: Binning =
    Binning { bins: 1 << 16, ends: DType::I32, bin_of_value: ("x - low", None), level_of_bin: ("low + x", None) };

impl Operation for OtsuLevel {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let channels = Picture::new(self.source, "source")?.channels;
        Layout::dense(DType::F64, &[channels as i64][..usize::from(channels > 1)], Order::RowMajor)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source = self.source;
        let binning = match source.dtype {
            DType::Bool | DType::U8 => return best_bin(steps, source, 256, result),
            DType::U16 => return best_bin(steps, source, 1 << 16, result),
            DType::F16 | DType::F32 => OF_SMALL_FLOATS,
            DType::F64 => OF_FLOATS,
            DType::I8 | DType::I16 => OF_SMALL_INTEGERS,
            _ => OF_INTEGERS,
        };
        let axes = if result.rank() == 1 { 0b11 } else { 0 };
        let options = ReduceOptions { axes, dtype: Some(binning.ends), flags: KEEL_SKIP_NAN };
        let mut extreme = |reduction| Reduce { source, reduction, options }.over_finite(steps).map(Value::Array);
        let (low, high) = (extreme(Reduction::Min)?, extreme(Reduction::Max)?);
        let operands = [source, result].map(|x| [("x", Value::Array(x)), ("low", low), ("high", high)]);

        let (expression, released) = binning.bin_of_value;
        let to_bins = Map::new(expression, &operands[0], DType::U16);
        let bins = steps.temporary(&to_bins.describe(None)?);
        to_bins.lower_correcting(released.unwrap_or(expression), steps, bins)?;
        best_bin(steps, bins, binning.bins, result)?;
        let (expression, released) = binning.level_of_bin;
        Map::new(expression, &operands[1], DType::F64).lower_correcting(released.unwrap_or(expression), steps, result)
    }
}

/// `source` holds numbers of bins, of which there are 256 or 65,536.
fn best_bin(steps: &mut Steps, source: View, bins: i32, result: View) -> Result {
    let counts = steps
        .run(&Histogram {
            source,
            options: HistogramOptions { bins, low: 0.0, high: bins.into(), bits: 0, reserved: Reserved },
        })?
        .pointer();
    let (channels, levels, stride) = (result.count(), result.pointer(), result.for_c().1[0]);
    let (by_channel, by_part) = (grid([channels, 1, 1], THREADS), grid([THREADS, channels, 1], THREADS));
    let in_parts = |steps: &mut Steps| {
        let parts = steps.temporary_vector(DType::I64, channels * THREADS * PART_WORDS)?.pointer();
        // SAFETY: these are their parameters, and there is room for each part of each channel.
        unsafe {
            steps.launch(SOURCE, "sum_parts", by_part, &[&counts, &parts])?;
            steps.launch(SOURCE, "split_parts", by_part, &[&counts, &parts])?;
            steps.launch(SOURCE, "pick_part", by_channel, &[&parts, &levels, &stride])
        }
    };
    // SAFETY: these are its parameters, and there is a block for each level.
    let whole = |steps: &mut Steps| unsafe {
        steps.launch(SOURCE, &template!("otsu", bins), by_channel, &[&counts, &levels, &stride])
    };
    steps.ways().tuned(bins as usize == THREADS * THREADS, in_parts).baseline(whole)
}
