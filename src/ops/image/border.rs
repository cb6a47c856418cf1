//! What lies beyond an image's edge.

use super::pixel::as_pixel;
use crate::ops::lowering::{Arguments, Parameter};
use crate::ops::prelude::*;

choice! {
    /// What lies beyond the edge of an image or a region.
    BorderMode as keel_border {
        /// The operation's default.
        Default = 0 as KEEL_BORDER_DEFAULT,
        /// vvv|abcd|vvv, where v is the border's value.
        Constant = 1 as KEEL_BORDER_CONSTANT,
        /// aaa|abcd|ddd
        Replicate = 2 as KEEL_BORDER_REPLICATE,
        /// cba|abcd|dcb
        Reflect = 3 as KEEL_BORDER_REFLECT,
        /// dcb|abcd|cba
        Reflect101 = 4 as KEEL_BORDER_REFLECT_101,
    }
}

options! {
    BorderOptions as keel_border_options {
        border: BorderMode,
        border_value: f64,
    }
    first_size 16;
    dotnet Border border;
}

/// `Border` in image.cuh, for an image of one type.
#[derive(Clone, Copy)]
pub struct Border {
    mode: BorderMode,
    value: f64,
    dtype: DType,
}

impl BorderMode {
    pub(super) fn or(self, default: Self) -> Self {
        if self == Self::Default { default } else { self }
    }

    pub(super) fn with(self, value: f64, dtype: DType) -> Border {
        Border { mode: self, value, dtype }
    }
}

impl Border {
    fn float_value(self) -> f32 {
        match as_pixel(self.value, self.dtype) {
            Scalar::Integer(value) => value as f32,
            Scalar::Float(value) | Scalar::Complex(value, _) => value as f32,
        }
    }

    /// The border of the image that weights with this sum make of this one.
    pub fn weighed(self, sum: f32, dtype: DType) -> Self {
        Self { value: (self.float_value() * sum).into(), dtype, ..self }
    }
}

impl Parameter for Border {
    fn write(&self, to: &mut Arguments) {
        let (value, size) = match self.dtype.size() {
            ..4 => (self.float_value().to_bits().into(), 4),
            size => (as_pixel(self.value, self.dtype).encode(self.dtype).expect("the type holds it"), size),
        };
        Bytes(&(self.mode as u128 | value << (8 * size)).to_le_bytes()[..2 * size], size).write(to);
    }
}
