//! Between bit depths, such as from 12 bits in u16 to 8.

use super::picture::Picture;
use super::pixel::top_level;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;

operation! {
    /// Rescales u8 or u16 data of `bits` bits, so that white stays white. The result has `result_bits` bits in u8 or
    /// u16, or is a float whose white is 1. A bit count of 0 means all of the type's bits. A level above white becomes
    /// white. `dtype` is the result's type. With 0 it is the destination's, or else u8 for up to 8 bits and u16 for
    /// more.
    ConvertDepth as keel_image_convert_depth { source: View, bits: i32, result_bits: i32 = 0, dtype: Option<DType> }
    dotnet CameraOperations -> TResult;
    matlab keel.image.convertDepth;
    example(deep, 12, 8, 0);
}

impl ConvertDepth {
    fn whites(&self, result: DType) -> Result<[f64; 2]> {
        Ok([top_level("bits", self.bits, self.source.dtype)?, top_level("result_bits", self.result_bits, result)?])
    }
}

impl Operation for ConvertDepth {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let (source, is_level) =
            (Picture::new(self.source, "source")?, |dtype| matches!(dtype, DType::U8 | DType::U16));
        ensure!(
            is_level(source.dtype()),
            Unsupported,
            "source is {}; it must be u8 or u16, so scale it with keel_map",
            self.source
        );
        let dtype =
            chosen_type(self.dtype, destination).unwrap_or(if self.result_bits <= 8 { DType::U8 } else { DType::U16 });
        let is_fit = is_level(dtype) || dtype.class() == Class::Float;
        ensure!(is_fit, Unsupported, "the result's dtype is {dtype}; it must be u8, u16 or a float");
        self.whites(dtype).and(source.layout_of(dtype))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let [from, to] =
            self.whites(result.dtype)?.map(|white| Value::Number(Scalar::Integer(white as i128), Some(DType::U32)));
        let expression = match result.dtype {
            DType::F64 => "min((u32)x, from) / (f64)from",
            DType::F16 | DType::F32 => "min((u32)x, from) / (f32)from",
            _ => "(min((u32)x, from) * to + from / 2) / from",
        };
        Map::new(expression, &[("x", Value::Array(self.source)), ("from", from), ("to", to)], result.dtype)
            .lower(steps, result)
    }
}
