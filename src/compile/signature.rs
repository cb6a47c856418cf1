//! A kernel's parameters, as the compiler or a prototype describes them.

use crate::base::dtype::Class;
use crate::base::{DType, Result, ensure, error};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Makes the compiler describe each parameter as the integer that [`Parameter::decode`] reads.
pub(super) const PROBE: &str = include_str!("probe.cuh");

/// The type of a value, or of what a pointer points to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Type {
    pub kind: Kind,
    /// 2 for `float2`; 1 for anything but a vector.
    pub lanes: u8,
    /// 0 for `void` and incomplete types.
    pub size: u32,
    pub alignment: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    Number(DType),
    /// Plain `char`, which stands for bytes of either sign.
    Char,
    Void,
    Struct,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: Option<String>,
    pub element: Type,
    pub is_pointer: bool,
    /// Whether a pointer points to const.
    pub is_const: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
}

impl Type {
    pub fn vector(dtype: DType, lanes: u8) -> Self {
        let size = dtype.size() as u32 * u32::from(lanes);
        let alignment = if lanes == 3 { dtype.size() as u32 } else { size.min(16) };
        Self { kind: Kind::Number(dtype), lanes, size, alignment }
    }

    /// The element type that holds one such value: complex for a pair of floats.
    pub fn as_dtype(self) -> Option<DType> {
        match (self.kind, self.lanes) {
            (Kind::Number(dtype), 1) => Some(dtype),
            (Kind::Number(DType::F32 | DType::F64), 2) => DType::of(Class::Complex, self.size as usize),
            (Kind::Char, _) => Some(DType::I8),
            _ => None,
        }
    }
}

impl Parameter {
    fn decode(code: u64) -> Result<Self> {
        let field = |shift: u32, bits: u32| (code >> shift) & ((1 << bits) - 1);
        ensure!(field(54, 1) == 0, Unsupported, "a kernel cannot take a reference; make the parameter a pointer");
        let size = field(0, 24) as u32;
        let lanes = field(48, 4) as u8;
        let number =
            |class| DType::of(class, size as usize / usize::from(lanes.max(1))).map_or(Kind::Struct, Kind::Number);
        let kind = match field(40, 8) as u8 {
            b'b' => number(Class::Bool),
            b'i' => number(Class::Signed),
            b'u' => number(Class::Unsigned),
            b'f' => number(Class::Float),
            b'c' => Kind::Char,
            b'v' => Kind::Void,
            b's' => Kind::Struct,
            _ => return Err(error!(Internal, "the compiler gave the unknown type code {code:#x}")),
        };
        let element = Type { kind, lanes, size, alignment: field(24, 16) as u32 };
        Ok(Self { name: None, element, is_pointer: field(52, 1) == 1, is_const: field(53, 1) == 1 })
    }

    /// Its size and alignment in the argument block.
    pub fn footprint(&self) -> (usize, usize) {
        if self.is_pointer { (8, 8) } else { (self.element.size as usize, self.element.alignment as usize) }
    }
}

impl Signature {
    pub(super) fn decode(codes: impl IntoIterator<Item = u64>) -> Result<Self> {
        Ok(Self { parameters: codes.into_iter().map(Parameter::decode).collect::<Result<_>>()? })
    }

    /// Takes the first list that has a name for each parameter.
    pub(super) fn name_parameters(&mut self, candidates: Vec<Vec<Option<String>>>) {
        let names = candidates.into_iter().find(|names| names.len() == self.parameters.len());
        for (parameter, name) in self.parameters.iter_mut().zip(names.unwrap_or_default()) {
            parameter.name = name;
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use DType::*;
        let (scalar, vector) = match self.kind {
            Kind::Char => return f.write_str("char"),
            Kind::Void => return f.write_str("void"),
            Kind::Struct | Kind::Number(ComplexF32 | ComplexF64) => return write!(f, "struct<{} bytes>", self.size),
            Kind::Number(Bool) => ("bool", "bool"),
            Kind::Number(I8) => ("signed char", "char"),
            Kind::Number(I16) => ("short", "short"),
            Kind::Number(I32) => ("int", "int"),
            Kind::Number(I64) => ("long long", "longlong"),
            Kind::Number(U8) => ("unsigned char", "uchar"),
            Kind::Number(U16) => ("unsigned short", "ushort"),
            Kind::Number(U32) => ("unsigned int", "uint"),
            Kind::Number(U64) => ("unsigned long long", "ulonglong"),
            Kind::Number(F16) => ("half", "half"),
            Kind::Number(F32) => ("float", "float"),
            Kind::Number(F64) => ("double", "double"),
        };
        if self.lanes > 1 { write!(f, "{vector}{}", self.lanes) } else { f.write_str(scalar) }
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let qualifier = if self.is_const { "const " } else { "" };
        let star = if self.is_pointer { "*" } else { "" };
        let text = format!("{qualifier}{} {star}{}", self.element, self.name.as_deref().unwrap_or(""));
        f.write_str(text.trim_end())
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "({})", crate::base::text::join(&self.parameters, ", "))
    }
}
