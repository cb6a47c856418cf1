//! Checks arguments against a signature, and lays them out as the kernel expects.

use crate::array::{HostArray, Layout, Scalar};
use crate::base::{DType, Error, Result, ensure, error, rarely};
use crate::compile::signature::{Kind, Parameter, Signature};
use crate::memory::Access;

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

/// What a launch needs to know of each parameter, worked out once.
pub struct Placement {
    pub places: Vec<ParameterSlot>,
    /// Of the whole block of arguments.
    pub bytes: usize,
}

pub struct ParameterSlot {
    pub offset: usize,
    /// The type of number that it takes by value, if it does.
    pub number: Option<DType>,
}

impl Placement {
    pub fn of(signature: &Signature) -> Self {
        let mut bytes = 0usize;
        let place = |parameter: &Parameter| {
            let (size, alignment) = parameter.footprint();
            bytes = bytes.next_multiple_of(alignment) + size;
            let is_plain = !parameter.is_pointer && parameter.element.kind != Kind::Char;
            ParameterSlot { offset: bytes - size, number: parameter.element.as_dtype().filter(|_| is_plain) }
        };
        let places = signature.parameters.iter().map(place).collect();
        Self { places, bytes }
    }
}

#[inline]
pub fn check_is_pointer(parameter: &Parameter) -> Result {
    ensure!(
        parameter.is_pointer,
        InvalidArgument,
        "it needs a value, but an array or a pointer was passed; are the arguments in order?"
    );
    Ok(())
}

pub fn check_is_value(parameter: &Parameter) -> Result {
    ensure!(
        !parameter.is_pointer,
        InvalidArgument,
        "it needs an array or a pointer, but a value was passed; are the arguments in order?"
    );
    Ok(())
}

#[inline]
pub fn check_array(layout: &Layout, parameter: &Parameter) -> Result {
    if !parameter.is_pointer {
        return check_by_value(layout, parameter);
    }
    if (parameter.element.kind, parameter.element.lanes) != (Kind::Number(layout.dtype), 1) {
        rarely();
        check_elements(layout, parameter)?;
    }
    ensure!(
        layout.is_dense(),
        InvalidArgument,
        "this view of {layout} is not dense (its byte strides are {:?}), and a kernel gets only a pointer; make a dense array \
         with keel_copy",
        layout.strides()
    );
    Ok(())
}

/// A recording's input of rank 0 may be passed by value. Whether it is one is seen at the launch.
#[cold]
fn check_by_value(layout: &Layout, parameter: &Parameter) -> Result {
    let Some(wanted) = parameter.element.as_dtype().filter(|_| layout.rank() == 0) else {
        return check_is_pointer(parameter);
    };
    ensure!(
        layout.dtype == wanted,
        InvalidArgument,
        "it needs a value of {wanted}, but an array of {layout} was passed"
    );
    Ok(())
}

pub fn check_host(host: &HostArray, hint: Hint, parameter: &Parameter) -> Result {
    check_is_pointer(parameter)?;
    check_elements(&host.layout, parameter)?;
    let wants_result = matches!(hint, Hint::Out | Hint::InOut);
    ensure!(
        !(wants_result && parameter.is_const),
        InvalidArgument,
        "the hint asks for a result, but the parameter is const"
    );
    if hint.copies_back(parameter) { host.check_writable() } else { Ok(()) }
}

/// For a parameter whose [`ParameterSlot`] has no one type of number.
#[cold]
pub fn scalar_type(parameter: &Parameter, scalar: Scalar) -> Result<DType> {
    check_is_value(parameter)?;
    let is_high_byte = parameter.element.kind == Kind::Char && matches!(scalar, Scalar::Integer(128..));
    let dtype = if is_high_byte { Some(DType::U8) } else { parameter.element.as_dtype() };
    dtype.ok_or_else(|| error!(InvalidArgument, "it needs a struct, but a number was passed; use keel_arg_struct"))
}

/// A `float *` takes f32, and so does a `float4 *` if the count divides. A struct or void pointer takes anything.
fn check_elements(layout: &Layout, parameter: &Parameter) -> Result {
    let element = parameter.element;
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
    if parameter.is_const || !parameter.is_pointer { Access::Read } else { Access::ReadWrite }
}

/// People count arguments from 1.
pub fn describe(index: usize, parameter: &Parameter) -> String {
    format!("argument {} ({parameter})", index + 1)
}

pub fn blame(index: usize, parameter: &Parameter) -> impl Fn(Error) -> Error {
    move |error| error.about(describe(index, parameter))
}
