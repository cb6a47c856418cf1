//! Element types.

use super::{Result, error};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The values are those of `keel_dtype`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u8)]
pub enum DType {
    Bool = 1,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    ComplexF32,
    ComplexF64,
}

/// What the bits of an element mean, whatever their number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Float,
    Complex,
}

impl DType {
    const ALL: [Self; 14] = {
        use DType::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64, ComplexF32, ComplexF64]
    };

    pub fn from_code(code: i32) -> Result<Self> {
        let index = (code as usize).wrapping_sub(1);
        Self::ALL.get(index).copied().ok_or_else(|| {
            error!(InvalidArgument, "{code} is not an element type; use a keel_dtype value such as KEEL_F32")
        })
    }

    pub fn of(class: Class, size: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|dtype| dtype.class() == class && dtype.size() == size)
    }

    pub fn size(self) -> usize {
        use DType::*;
        match self {
            Bool | I8 | U8 => 1,
            I16 | U16 | F16 => 2,
            I32 | U32 | F32 => 4,
            I64 | U64 | F64 | ComplexF32 => 8,
            ComplexF64 => 16,
        }
    }

    pub fn class(self) -> Class {
        use DType::*;
        match self {
            Bool => Class::Bool,
            I8 | I16 | I32 | I64 => Class::Signed,
            U8 | U16 | U32 | U64 => Class::Unsigned,
            F16 | F32 | F64 => Class::Float,
            ComplexF32 | ComplexF64 => Class::Complex,
        }
    }

    pub fn is_fractional(self) -> bool {
        matches!(self.class(), Class::Float | Class::Complex)
    }

    /// One type of each size, for kernels that only move elements.
    pub fn as_bits(self) -> Self {
        Self::of(Class::Unsigned, self.size()).unwrap_or(self)
    }

    /// The type of a complex number's parts; any other type is its own.
    pub fn real(self) -> Self {
        match self {
            Self::ComplexF32 => Self::F32,
            Self::ComplexF64 => Self::F64,
            real => real,
        }
    }

    /// The complex type of f32 or f64; any other type is its own.
    pub fn complex(self) -> Self {
        match self {
            Self::F32 => Self::ComplexF32,
            Self::F64 => Self::ComplexF64,
            other => other,
        }
    }
}

impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let bits = self.real().size() * 8;
        match self.class() {
            Class::Bool => f.write_str("bool"),
            Class::Signed => write!(f, "i{bits}"),
            Class::Unsigned => write!(f, "u{bits}"),
            Class::Float => write!(f, "f{bits}"),
            Class::Complex => write!(f, "complex f{bits}"),
        }
    }
}
