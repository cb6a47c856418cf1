//! Checks arguments against a signature, and lays them out as the kernel expects.

use crate::array::{Array, HostArray, Layout, Scalar};
use crate::base::{DType, Error, Result, ensure, error};
use crate::compile::signature::{Kind, Parameter};
use crate::device::Properties;
use crate::memory::Access;
use smallvec::SmallVec;

pub enum Argument<'a> {
    Array(Array),
    Host(HostArray<'a>, Hint),
    Scalar(Scalar),
    Bytes(&'a [u8]),
    Pointer(u64),
}

/// Which way a host array is copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hint {
    /// In, and back unless the parameter is const.
    Auto,
    In,
    Out,
    InOut,
}

impl Hint {
    pub fn copies_in(self) -> bool {
        self != Self::Out
    }

    pub fn copies_back(self, parameter: &Parameter) -> bool {
        self != Self::In && !parameter.is_const
    }
}

/// The parameters' bytes, each at its alignment.
#[derive(Default)]
pub struct ArgumentBlock(pub SmallVec<[u8; 256]>);

impl ArgumentBlock {
    /// Makes room for a parameter, and returns its offset.
    pub fn reserve(&mut self, parameter: &Parameter) -> usize {
        let (size, alignment) = parameter.footprint();
        let offset = self.0.len().next_multiple_of(alignment);
        self.0.resize(offset + size, 0);
        offset
    }

    pub fn write(&mut self, offset: usize, bytes: &[u8]) {
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    /// Checks an argument and, unless it is an array whose address is yet to come, writes it.
    pub fn put(&mut self, offset: usize, parameter: &Parameter, argument: &Argument, device: &Properties) -> Result {
        match (argument, parameter.is_pointer) {
            (Argument::Array(array), true) => {
                check_elements(&array.layout, parameter)?;
                let (layout, strides) = (array.layout, array.layout.strides());
                ensure!(
                    layout.is_dense(),
                    InvalidArgument,
                    "this view of {layout} is not dense (its byte strides are {strides:?}), and a kernel gets only a pointer; \
                     make a dense array with keel_copy"
                );
            }
            (Argument::Host(host, hint), true) => {
                check_elements(&host.layout, parameter)?;
                let wants_result = matches!(hint, Hint::Out | Hint::InOut);
                ensure!(!(wants_result && parameter.is_const), InvalidArgument, "the hint asks for a result, but the parameter is const");
                if hint.copies_back(parameter) {
                    host.check_writable()?;
                }
            }
            (Argument::Pointer(address), true) => {
                ensure!(device.capabilities.raw_pointers || *address == 0, Unsupported, "{} takes no raw pointers; pass an array", device.id);
                check_alignment(*address, parameter)?;
                self.write(offset, &address.to_ne_bytes());
            }
            (Argument::Scalar(scalar), false) => self.write(offset, &scalar.encode(scalar_type(parameter, *scalar)?)?),
            (Argument::Bytes(bytes), false) => {
                let size = parameter.element.size;
                ensure!(bytes.len() == size as usize, InvalidArgument, "the value has {} bytes, but the parameter has {size}", bytes.len());
                self.write(offset, bytes);
            }
            (_, true) => return Err(error!(InvalidArgument, "it needs an array or a pointer, but a value was passed; are the arguments in order?")),
            (_, false) => return Err(error!(InvalidArgument, "it needs a value, but an array or a pointer was passed; are the arguments in order?")),
        }
        Ok(())
    }
}

fn scalar_type(parameter: &Parameter, scalar: Scalar) -> Result<DType> {
    let is_high_byte = parameter.element.kind == Kind::Char && matches!(scalar, Scalar::Integer(128..));
    let dtype = if is_high_byte { Some(DType::U8) } else { parameter.element.as_dtype() };
    dtype.ok_or_else(|| error!(InvalidArgument, "it needs a struct, but a number was passed; use keel_arg_struct"))
}

/// A `float *` takes f32, and so does a `float4 *` if the count divides. A struct or void pointer takes anything.
fn check_elements(layout: &Layout, parameter: &Parameter) -> Result {
    let element = parameter.element;
    let (fits, wanted) = match element.kind {
        Kind::Number(dtype) => (layout.dtype == dtype || (element.lanes.is_multiple_of(2) && layout.dtype.real() == dtype), dtype),
        Kind::Char => (matches!(layout.dtype, DType::I8 | DType::U8), DType::I8),
        Kind::Void | Kind::Struct => (true, layout.dtype),
    };
    ensure!(fits, InvalidArgument, "the array holds {}, but the kernel reads {wanted}; convert the data or change the parameter", layout.dtype);
    let is_whole = element.size == 0 || element.size as usize == layout.dtype.size() || layout.bytes().is_multiple_of(element.size as usize);
    ensure!(is_whole, InvalidArgument, "{layout} has {} bytes, which is not a whole number of {element}", layout.bytes());
    Ok(())
}

pub fn check_alignment(address: u64, parameter: &Parameter) -> Result {
    let (element, alignment) = (parameter.element, u64::from(parameter.element.alignment));
    ensure!(
        address & (alignment - 1) == 0,
        InvalidArgument,
        "{element} must be aligned to {alignment} bytes, and this starts {} past that; make an aligned array with keel_copy",
        address % alignment
    );
    Ok(())
}

/// A kernel may read whatever it may write.
pub fn access(parameter: &Parameter) -> Access {
    if parameter.is_const { Access::Read } else { Access::ReadWrite }
}

/// People count arguments from 1.
pub fn describe(index: usize, parameter: &Parameter) -> String {
    format!("argument {} ({parameter})", index + 1)
}

pub fn blame(index: usize, parameter: &Parameter) -> impl Fn(Error) -> Error {
    move |error| error.about(describe(index, parameter))
}
