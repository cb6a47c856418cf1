//! Dark and flat field correction.

use super::picture::{Form, Picture};
use super::pixel;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{ReduceOptions, Reduction};

/// With a flat field, and without.
const CORRECTED: &str = "flat > dark ? (float(x) - dark) * float(lit - unlit) / (float(flat) - dark) : 0.0f";
/// For other pixels than a sensor's: dividing first keeps the product of two huge or two tiny floats in range, and a
/// signed field does not compare with an unsigned one.
const CORRECTED_IN_RANGE: &str =
    "float(flat) > float(dark) ? (float(x) - dark) / (float(flat) - dark) * float(lit - unlit) : 0.0f";
const DARK_ONLY: &str = "(float(x) - dark) * float(lit - unlit)";

options! {
    FlatFieldOptions as keel_flat_field_options {
        /// The result's type, which is real and has up to 32 bits. With 0 it is the destination's, or else the source's
        /// (f32 for bool).
        dtype: Option<DType>,
        /// With 0, every call computes the gain as the mean of flat's finite pixels minus that of dark's. With no flat
        /// field it is 1.
        gain: f64,
    }
    first_size 16;
}

operation! {
    /// Computes (source - dark) * gain / (flat - dark), or 0 where flat is not above dark. Either field may be left
    /// out. A field has the source's height and width, its channels or one, and any real type. A gain of 0 is the mean
    /// of flat - dark. It may work in place.
    ///
    /// Pass 0 for a field that is left out.
    FlatField as keel_image_flat_field { source: View, dark: Option<View>, flat: Option<View>, options: FlatFieldOptions }
    dotnet CameraOperations -> T, TResult;
    matlab keel.image.flatField;
    example(colour, gray, coordinates);
}

/// A field of one channel serves all of the source's.
fn fit(source: &Picture, field: View, name: &str) -> Result<View> {
    let picture = Picture::new(field, name)?;
    ensure!(
        picture.size == source.size && [1, source.channels].contains(&picture.channels),
        InvalidArgument,
        "{name} is {field}, but source is {}; it must have the same height and width, and the same channels or one",
        source.view
    );
    let shape = [picture.size[1], picture.size[0], picture.channels].map(|length| length as i64);
    field.reshape(&shape[..source.view.rank()], Order::RowMajor).map(|layout| field.with(layout))
}

impl FlatField {
    fn fields(&self, source: &Picture) -> Result<[Option<View>; 2]> {
        let dark = self.dark.map(|dark| fit(source, dark, "dark")).transpose()?;
        Ok([dark, self.flat.map(|flat| fit(source, flat, "flat")).transpose()?])
    }
}

impl Operation for FlatField {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let source = Picture::for_arithmetic(self.source, "source")?;
        ensure!(
            self.dark.is_some() || self.flat.is_some(),
            InvalidArgument,
            "dark and flat are both 0; give at least one"
        );
        ensure!(self.options.gain.is_finite(), InvalidArgument, "gain is not finite");
        self.fields(&source)?;
        let dtype = chosen_type(self.options.dtype, destination).unwrap_or(pixel::type_of_sums(source.dtype()));
        pixel::check_computed(dtype)?;
        source.layout_for(Form { dtype, ..source.form() })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let ([dark, flat], gain) = (self.fields(&Picture::new(self.source, "source")?)?, self.options.gain);
        let options = ReduceOptions { axes: 0, dtype: Some(DType::F64), flags: 0 };
        let mut mean_of = |field: Option<View>| {
            let mean = field.filter(|_| gain == 0.0 && flat.is_some()).map(|source| Reduce {
                source,
                reduction: Reduction::Mean,
                options,
            });
            mean.map(|mean| mean.over_finite(steps)).transpose()
        };
        let or_number = |view: Option<View>, number| {
            view.map_or(Value::Number(Scalar::Float(number), Some(DType::F32)), Value::Array)
        };
        let operands = [
            ("x", Value::Array(self.source)),
            ("dark", or_number(dark, 0.0)),
            ("flat", or_number(flat, 0.0)),
            ("lit", or_number(mean_of(flat)?, if gain == 0.0 { 1.0 } else { gain })),
            ("unlit", or_number(mean_of(dark)?, 0.0)),
        ];
        let is_signed = |field: &View| field.dtype.class() == Class::Signed;
        let is_from_sensor =
            matches!(self.source.dtype, DType::U8 | DType::U16) && !dark.iter().chain(&flat).any(is_signed);
        let (expression, released) = match flat {
            Some(_) if is_from_sensor => (CORRECTED, CORRECTED),
            Some(_) => (CORRECTED_IN_RANGE, CORRECTED),
            None => (DARK_ONLY, DARK_ONLY),
        };
        Map::new(expression, &operands, result.dtype).lower_correcting(released, steps, result)
    }
}
