//! One number from the host, on its way to becoming an element or a kernel's argument.

use crate::base::dtype::Class;
use crate::base::{DType, Result, ensure, error};
use half::f16;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
}

impl Scalar {
    /// Its bits as `dtype`, from the low end. A float may be rounded to a narrower float; every other loss is an error.
    pub fn encode(self, dtype: DType) -> Result<u128> {
        let (real, imaginary) = match self {
            Self::Complex(real, imaginary) => (Self::Float(real), imaginary),
            real => (real, 0.0),
        };
        if dtype.class() == Class::Complex {
            let part = dtype.real();
            return Ok(real.encode(part)? | Self::Float(imaginary).encode(part)? << (8 * part.size()));
        }
        ensure!(imaginary == 0.0, InvalidArgument, "{self} is complex, and {dtype} would lose its imaginary part");
        match real {
            Self::Integer(value) if dtype.class() == Class::Float => {
                let (bits, stored) = encode_float(value as f64, dtype);
                ensure!(
                    stored as i128 == value,
                    InvalidArgument,
                    "the integer {value} is not exact as {dtype}; pass a float to have it rounded"
                );
                Ok(bits.into())
            }
            Self::Float(value) if dtype.class() == Class::Float => {
                let (bits, stored) = encode_float(value, dtype);
                ensure!(
                    stored.is_finite() || !value.is_finite(),
                    InvalidArgument,
                    "{value:e} is too large for {dtype}"
                );
                Ok(bits.into())
            }
            Self::Integer(value) => self.encode_integer(value, dtype),
            Self::Float(value) if value.fract() == 0.0 => self.encode_integer(value as i128, dtype),
            _ => Err(error!(InvalidArgument, "{self} is not a whole number, as {dtype} needs")),
        }
    }

    /// What [`encode`](Self::encode) gives, for the usual arguments, which need no thought.
    #[inline(always)]
    pub fn encode_usual(self, dtype: DType) -> Option<u64> {
        match (self, dtype) {
            (Self::Float(value), DType::F64) => Some(value.to_bits()),
            (Self::Float(value), DType::F32) if (value as f32).is_finite() => Some((value as f32).to_bits().into()),
            (Self::Integer(value @ 0..=0x7fff_ffff), DType::I32 | DType::U32 | DType::I64 | DType::U64) => {
                Some(value as u64)
            }
            _ => None,
        }
    }

    fn encode_integer(self, value: i128, dtype: DType) -> Result<u128> {
        let values = 1i128 << (8 * dtype.size());
        let (lowest, highest) = match dtype.class() {
            Class::Bool => (0, 1),
            Class::Signed => (-values / 2, values / 2 - 1),
            _ => (0, values - 1),
        };
        ensure!(
            (lowest..=highest).contains(&value),
            InvalidArgument,
            "{self} does not fit {dtype}, which holds {lowest} to {highest}"
        );
        Ok((value & (values - 1)) as u128)
    }
}

/// The bits, and the value that they stand for.
fn encode_float(value: f64, dtype: DType) -> (u64, f64) {
    match dtype {
        DType::F16 => (f16::from_f64(value).to_bits().into(), f16::from_f64(value).to_f64()),
        DType::F32 => ((value as f32).to_bits().into(), f64::from(value as f32)),
        _ => (value.to_bits(), value),
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Integer(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Complex(real, imaginary) => write!(f, "{real:?}{imaginary:+?}i"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn the_short_way_agrees_with_the_checked_one(integer in any::<i64>(), shift in 0..64u32, float in prop::num::f64::ANY) {
            for scalar in [Scalar::Integer((integer >> shift).into()), Scalar::Float(float)] {
                for dtype in [DType::I32, DType::U32, DType::I64, DType::U64, DType::F32, DType::F64] {
                    if let Some(bits) = scalar.encode_usual(dtype) {
                        prop_assert_eq!(scalar.encode(dtype).ok(), Some(bits.into()));
                    }
                }
            }
        }
    }
}
