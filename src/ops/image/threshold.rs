//! Thresholds at a given level, at Otsu's, and at a local mean.

use super::border::BorderMode;
use super::linear::{BoxFilter, FilterOptions, Gaussian};
use super::otsu::OtsuLevel;
use super::picture::{Form, Picture};
use super::pixel::{self, as_pixel};
use super::weights;
use crate::ops::lowering::Reserved;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;

const PREAMBLE: &str = include_str!("threshold.cuh");

choice! {
    /// What a threshold makes of a pixel above the level, and of any other.
    ThresholdMode as keel_threshold_mode {
        /// A pixel above the level becomes the maximum, and any other becomes 0.
        Binary = 0 as KEEL_THRESHOLD_BINARY,
        /// A pixel above the level becomes 0, and any other becomes the maximum.
        BinaryInverse = 1 as KEEL_THRESHOLD_BINARY_INVERSE,
        /// A pixel above the level becomes the level, and any other is kept.
        Truncate = 2 as KEEL_THRESHOLD_TRUNCATE,
        /// A pixel above the level is kept, and any other becomes 0.
        ToZero = 3 as KEEL_THRESHOLD_TO_ZERO,
        /// A pixel above the level becomes 0, and any other is kept.
        ToZeroInverse = 4 as KEEL_THRESHOLD_TO_ZERO_INVERSE,
    }
}

choice! {
    /// How an adaptive threshold weighs a pixel's neighbours.
    AdaptiveMethod as keel_adaptive_method {
        /// All pixels of the window have the same weight.
        Mean = 0 as KEEL_ADAPTIVE_MEAN,
        /// The weights follow a Gaussian, so nearer pixels count for more.
        Gaussian = 1 as KEEL_ADAPTIVE_GAUSSIAN,
    }
}

options! {
    ThresholdOptions as keel_threshold_options {
        mode: ThresholdMode,
        /// With 0 the maximum is the largest value of an integer result, such as 255 for u8, and 1 for floats and bool.
        maximum: f64,
        /// The result's type, which may be any real one. With 0 it is the destination's, or else the source's.
        dtype: Option<DType>,
        /// Must be 0.
        reserved: Reserved,
        /// The result's bit depth. For example, 12 in u16 makes the default maximum 4095. 0 means all of the type's
        /// bits.
        bits: i32,
        /// Must be 0.
        reserved_2: Reserved,
    }
    first_size 24;
    dotnet ThresholdOptions options;
}

operation! {
    /// Compares each pixel with a level: a number, an array that broadcasts to the source, such as an earlier result, or
    /// an image of one channel with the source's height and width. All three thresholds may work in place.
    Threshold as keel_image_threshold { source: View, level: Value, options: ThresholdOptions }
    dotnet Thresholds -> T, TResult;
    example(gray, 0.5);
}

operation! {
    /// Thresholds each channel at its Otsu level.
    ThresholdOtsu as keel_image_threshold_otsu { source: View, options: ThresholdOptions }
    dotnet Thresholds -> T, TResult;
    example(gray);
}

operation! {
    /// Thresholds each pixel at the mean of a square round it, less `offset`. The square's side is odd, up to 511.
    ThresholdAdaptive as keel_image_threshold_adaptive {
        source: View, method: AdaptiveMethod, size: i32, offset: f64, options: ThresholdOptions
    }
    dotnet Thresholds by_hand;
    matlab keel.image.adaptiveThreshold;
    example(gray, KEEL_ADAPTIVE_MEAN, 15, 0);
}

impl ThresholdOptions {
    fn describe(&self, source: Picture, destination: Option<&Layout>) -> Result<Layout> {
        let dtype = chosen_type(self.dtype, destination).unwrap_or(source.dtype());
        pixel::check_real("the result's dtype", dtype).and(pixel::top_level("bits", self.bits, dtype))?;
        source.layout_for(Form { dtype, ..source.form() })
    }

    fn compare(&self, steps: &mut Steps, source: View, level: Value, shift: f64, result: View) -> Result {
        let expression = match self.mode {
            ThresholdMode::Binary => "source > edge(source, level, shift) ? maximum : decltype(maximum)(0)",
            ThresholdMode::BinaryInverse => "source > edge(source, level, shift) ? decltype(maximum)(0) : maximum",
            ThresholdMode::Truncate => "truncate(source, edge(source, level, shift))",
            ThresholdMode::ToZero => "source > edge(source, level, shift) ? source : decltype(source)(0)",
            ThresholdMode::ToZeroInverse => "source > edge(source, level, shift) ? decltype(source)(0) : source",
        };
        let white = pixel::top_level("bits", self.bits, result.dtype)?;
        let maximum = as_pixel(if self.maximum == 0.0 { white } else { self.maximum }, result.dtype);
        let operands = [
            ("source", Value::Array(source)),
            ("level", level),
            ("shift", Value::Number(Scalar::Float(shift), Some(DType::F64))),
            ("maximum", Value::Number(maximum, Some(result.dtype))),
        ];
        Map { preamble: PREAMBLE, ..Map::new(expression, &operands, result.dtype) }.lower(steps, result)
    }
}

impl Threshold {
    fn level(&self) -> Result<Value> {
        match self.level {
            Value::Number(number, _) => {
                let is_nan = matches!(number, Scalar::Float(value) if value.is_nan());
                ensure!(!is_nan, InvalidArgument, "level is NaN; it must be a number");
                // An f64 does not hold every integer of 64 bits.
                let is_whole = matches!((number, self.source.dtype), (Scalar::Integer(_), DType::I64 | DType::U64));
                let fits_source = is_whole && number.encode(self.source.dtype).is_ok();
                Ok(Value::Number(number, Some(if fits_source { self.source.dtype } else { DType::F64 })))
            }
            Value::Array(level) => {
                ensure!(level.dtype.class() != Class::Complex, Unsupported, "level is {level}; it must be real");
                as_image(level, &self.source).map(Value::Array)
            }
        }
    }
}

impl Operation for Threshold {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let layout = self.options.describe(Picture::new(self.source, "source")?, destination)?;
        let operands = [("source", Value::Array(self.source)), ("level", self.level()?)];
        let compared = Map::new("source > level", &operands, layout.dtype).describe(None)?;
        layout.check_matches("the result", &compared, "what source and level broadcast to").map(|()| layout)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        self.options.compare(steps, self.source, self.level()?, 0.0, result)
    }
}

impl Operation for ThresholdOtsu {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        self.options.describe(Picture::new(self.source, "source")?, destination)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let level = steps.run(&OtsuLevel { source: self.source })?;
        self.options.compare(steps, self.source, Value::Array(level), 0.0, result)
    }
}

impl Operation for ThresholdAdaptive {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let (source, offset) = (Picture::for_arithmetic(self.source, "source")?, self.offset);
        weights::check_odd("size", self.size)?;
        ensure!(offset.is_finite(), InvalidArgument, "offset is {offset}; it must be finite");
        self.options.describe(source, destination)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, [width, height], border) = (self.source, [self.size; 2], BorderMode::Replicate);
        let options =
            FilterOptions { border, border_value: 0.0, dtype: Some(source.dtype), flags: 0, scale: 1.0, offset: 0.0 };
        let means = match self.method {
            AdaptiveMethod::Mean => steps.run(&BoxFilter { source, width, height, options }),
            AdaptiveMethod::Gaussian => {
                steps.run(&Gaussian { source, width, height, sigma_x: 0.0, sigma_y: 0.0, options })
            }
        }?;
        self.options.compare(steps, source, Value::Array(means), -self.offset, result)
    }
}

/// A level with the source's height and width is an image, whether or not the two have an axis of channels. Any other
/// level, and one that broadcasts to the source as it is, stays as it is.
fn as_image(level: View, source: &Layout) -> Result<View> {
    let (shape, wanted) = (level.shape(), source.shape());
    let mut from_last = shape.iter().rev().zip(wanted.iter().rev());
    let broadcasts = shape.len() <= wanted.len() && from_last.all(|(length, wanted)| [1, *wanted].contains(length));
    match *shape {
        [height, width] | [height, width, 1] if !broadcasts && [height, width] == wanted[..2] => {
            let shape = [height as i64, width as i64, 1];
            level.reshape(&shape[..wanted.len()], Order::RowMajor).map(|layout| level.with(layout))
        }
        _ => Ok(level),
    }
}
