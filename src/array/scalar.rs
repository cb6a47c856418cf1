//! One number from the host, on its way to becoming an element or a kernel's argument.

use crate::base::dtype::Class;
use crate::base::{DType, Result, ensure, error};
use half::f16;
use smallvec::SmallVec;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Integer(i128),
    Float(f64),
    Complex(f64, f64),
}

pub type Encoded = SmallVec<[u8; 16]>;

impl Scalar {
    /// Its bytes as `dtype`. A float may be rounded to a narrower float; every other loss is an error.
    pub fn encode(self, dtype: DType) -> Result<Encoded> {
        let (real, imaginary) = match self {
            Self::Complex(real, imaginary) => (Self::Float(real), imaginary),
            real => (real, 0.0),
        };
        if dtype.class() == Class::Complex {
            let mut parts = real.encode(dtype.real())?;
            parts.extend_from_slice(&Self::Float(imaginary).encode(dtype.real())?);
            return Ok(parts);
        }
        ensure!(imaginary == 0.0, InvalidArgument, "{self} is complex, and {dtype} would lose its imaginary part");
        match real {
            Self::Integer(value) if dtype.class() == Class::Float => {
                let (bytes, stored) = encode_float(value as f64, dtype);
                ensure!(stored as i128 == value, InvalidArgument, "the integer {value} is not exact as {dtype}; pass a float to have it rounded");
                Ok(bytes)
            }
            Self::Float(value) if dtype.class() == Class::Float => {
                let (bytes, stored) = encode_float(value, dtype);
                ensure!(stored.is_finite() || !value.is_finite(), InvalidArgument, "{value:e} is too large for {dtype}");
                Ok(bytes)
            }
            Self::Integer(value) => self.encode_integer(value, dtype),
            Self::Float(value) if value.fract() == 0.0 => self.encode_integer(value as i128, dtype),
            _ => Err(error!(InvalidArgument, "{self} is not a whole number, as {dtype} needs")),
        }
    }

    fn encode_integer(self, value: i128, dtype: DType) -> Result<Encoded> {
        let values = 1i128 << (8 * dtype.size());
        let (lowest, highest) = match dtype.class() {
            Class::Bool => (0, 1),
            Class::Signed => (-values / 2, values / 2 - 1),
            _ => (0, values - 1),
        };
        ensure!((lowest..=highest).contains(&value), InvalidArgument, "{self} does not fit {dtype}, which holds {lowest} to {highest}");
        Ok(SmallVec::from_buf_and_len(value.to_le_bytes(), dtype.size()))
    }
}

/// The bytes, and the value that they stand for.
fn encode_float(value: f64, dtype: DType) -> (Encoded, f64) {
    let (bits, stored) = match dtype {
        DType::F16 => (f16::from_f64(value).to_bits().into(), f16::from_f64(value).to_f64()),
        DType::F32 => ((value as f32).to_bits().into(), f64::from(value as f32)),
        _ => (value.to_bits(), value),
    };
    (SmallVec::from_buf_and_len(u128::from(bits).to_le_bytes(), dtype.size()), stored)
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
