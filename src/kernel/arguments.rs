//! Checks arguments against a signature, and lays them out as the kernel expects.

use crate::array::{ArrayRef, HostArray, Layout, Scalar};
use crate::base::{DType, Error, Result, ensure, error};
use crate::compile::signature::{Kind, Parameter, Signature};
use crate::device::Properties;
use crate::memory::Access;

pub enum Argument<'a> {
    Array(ArrayRef),
    Host(Box<HostArray<'a>>, Hint),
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

/// Where each parameter lies in the block of bytes that a launch passes.
pub struct Placement {
    pub offsets: Vec<usize>,
    pub bytes: usize,
    takes_raw_pointers: bool,
}

impl Placement {
    /// A number is written as 16 bytes whatever its size, so a block needs this much room past its end.
    pub const SLACK: usize = size_of::<u128>();

    pub fn of(signature: &Signature, device: &Properties) -> Self {
        let mut bytes = 0usize;
        let place = |(size, alignment): (usize, usize)| {
            bytes = bytes.next_multiple_of(alignment) + size;
            bytes - size
        };
        let offsets = signature.parameters.iter().map(Parameter::footprint).map(place).collect();
        Self { offsets, bytes, takes_raw_pointers: device.capabilities.raw_pointers }
    }
}

/// Checks an argument and, unless it is an array whose address is yet to come, writes it at the start of `place`.
/// Arguments must be put in order, since a number spills into its successors' places.
#[inline(always)]
pub fn put(place: &mut [u8], parameter: &Parameter, argument: &Argument, placement: &Placement) -> Result {
    let bits = match (argument, parameter.is_pointer) {
        (Argument::Array(array), true) => return check_array(&array.layout, parameter),
        (Argument::Host(host, hint), true) => return check_host(host, *hint, parameter),
        (Argument::Scalar(scalar), false) => scalar.encode(scalar_type(parameter, *scalar)?)?,
        (Argument::Pointer(address), true) => {
            ensure!(
                placement.takes_raw_pointers || *address == 0,
                Unsupported,
                "this device takes no raw pointers; pass an array"
            );
            check_alignment(*address, parameter).map(|()| u128::from(*address))?
        }
        (Argument::Bytes(bytes), false) => {
            let size = parameter.element.size as usize;
            ensure!(
                bytes.len() == size,
                InvalidArgument,
                "the value has {} bytes, but the parameter has {size}",
                bytes.len()
            );
            place[..size].copy_from_slice(bytes);
            return Ok(());
        }
        (_, true) => {
            return Err(error!(
                InvalidArgument,
                "it needs an array or a pointer, but a value was passed; are the arguments in order?"
            ));
        }
        (_, false) => {
            return Err(error!(
                InvalidArgument,
                "it needs a value, but an array or a pointer was passed; are the arguments in order?"
            ));
        }
    };
    place[..Placement::SLACK].copy_from_slice(&bits.to_le_bytes());
    Ok(())
}

fn check_array(layout: &Layout, parameter: &Parameter) -> Result {
    check_elements(layout, parameter)?;
    ensure!(
        layout.is_dense(),
        InvalidArgument,
        "this view of {layout} is not dense (its byte strides are {:?}), and a kernel gets only a pointer; make a dense array \
         with keel_copy",
        layout.strides()
    );
    Ok(())
}

fn check_host(host: &HostArray, hint: Hint, parameter: &Parameter) -> Result {
    check_elements(&host.layout, parameter)?;
    let wants_result = matches!(hint, Hint::Out | Hint::InOut);
    ensure!(
        !(wants_result && parameter.is_const),
        InvalidArgument,
        "the hint asks for a result, but the parameter is const"
    );
    if hint.copies_back(parameter) { host.check_writable() } else { Ok(()) }
}

#[inline]
fn scalar_type(parameter: &Parameter, scalar: Scalar) -> Result<DType> {
    let is_high_byte = parameter.element.kind == Kind::Char && matches!(scalar, Scalar::Integer(128..));
    let dtype = if is_high_byte { Some(DType::U8) } else { parameter.element.as_dtype() };
    dtype.ok_or_else(|| error!(InvalidArgument, "it needs a struct, but a number was passed; use keel_arg_struct"))
}

/// A `float *` takes f32, and so does a `float4 *` if the count divides. A struct or void pointer takes anything.
fn check_elements(layout: &Layout, parameter: &Parameter) -> Result {
    let element = parameter.element;
    if (element.kind, element.lanes) == (Kind::Number(layout.dtype), 1) {
        return Ok(());
    }
    let (fits, wanted) = match element.kind {
        Kind::Number(dtype) => {
            (layout.dtype == dtype || (element.lanes.is_multiple_of(2) && layout.dtype.real() == dtype), dtype)
        }
        Kind::Char => (matches!(layout.dtype, DType::I8 | DType::U8), DType::I8),
        Kind::Void | Kind::Struct => (true, layout.dtype),
    };
    ensure!(
        fits,
        InvalidArgument,
        "the array holds {}, but the kernel reads {wanted}; convert the data or change the parameter",
        layout.dtype
    );
    let is_whole = element.size == 0 || layout.bytes().is_multiple_of(element.size as usize);
    ensure!(
        is_whole,
        InvalidArgument,
        "{layout} has {} bytes, which is not a whole number of {element}",
        layout.bytes()
    );
    Ok(())
}

#[inline]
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
