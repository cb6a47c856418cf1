//! Operations on pairs of elements, which a map does: differences and dot products.

use super::map::{Map, Value};
use super::prelude::*;
use super::reduce::Reduce;
use super::reduction::{ReduceOptions, Reduction};

operation! {
    /// Subtracts from each element the one before it along `axis`. That axis of the result is shorter by one. Integers
    /// saturate.
    Difference as keel_difference { source: View, axis: i32 = 0 }
    dotnet Arithmetic -> T;
    example(gray, 1);
}

operation! {
    /// Computes the sum of conj(source) * other over the chosen axes. The two have one shape, and one type that is not
    /// an integer. The options and the result are as for KEEL_REDUCE_SUM.
    Dot as keel_dot { source: View, other: View, options: ReduceOptions }
    dotnet Arithmetic -> TResult;
    example(coordinates, coordinates, axes = 1);
}

impl Difference {
    /// The source without its last element along the axis, or without its first.
    fn shortened(&self, start: i64) -> Result<View> {
        let length = self.source.shape()[self.source.check_axis(self.axis)?] as i64;
        Ok(self.source.with(self.source.slice(self.axis, start.min(length), (length - 1).max(0), 1)?))
    }
}

impl Operation for Difference {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        Layout::ordered(self.source.dtype, self.shortened(0)?.shape(), self.source.fastest_first())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let expression = match result.dtype {
            DType::U32 | DType::U64 => "b > a ? b - a : 0",
            DType::I32 => "(i64)b - a",
            DType::I64 => {
                "a < 0 && b > highest<i64> + a ? highest<i64> : a > 0 && b < lowest<i64> + a ? lowest<i64> : b - a"
            }
            _ => "b - a",
        };
        let operands = [("a", Value::Array(self.shortened(0)?)), ("b", Value::Array(self.shortened(1)?))];
        Map::new(expression, &operands, result.dtype).lower(steps, result)
    }
}

impl Dot {
    fn sum_of(&self, source: View) -> Reduce {
        Reduce { source, reduction: Reduction::Sum, options: self.options }
    }
}

impl Operation for Dot {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, other, .. } = self;
        other.check_matches("other", source, "source")?;
        ensure!(source.dtype.is_fractional(), Unsupported, "source is {source}; convert it to f32 or f64 first");
        self.sum_of(*source).describe(destination)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let operands = [("a", Value::Array(self.source)), ("b", Value::Array(self.other))];
        let dtype = if self.source.dtype == DType::F16 { DType::F32 } else { self.source.dtype };
        let products = steps.run(&Map::new("conj(a) * b", &operands, dtype))?;
        self.sum_of(products).lower(steps, result)
    }
}
