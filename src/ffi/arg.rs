use super::convert::list;
use super::guard::find_array;
use super::status::{keel_array, keel_texture};
use super::transfer::{host_array, keel_host_array};
use crate::array::Scalar;
use crate::base::{DType, Result, error};
use crate::kernel::{Hint, Launch};
use crate::ops::lowering::Arrays;
use crate::ops::map::Value;
use crate::pipeline::Argument;
use crate::runtime::Resolver;
use std::ffi::c_void;

/// Which member of a keel_arg_value is set: a KEEL_ARG_* value.
pub type keel_arg_kind = i32;

pub const KEEL_ARG_ARRAY: keel_arg_kind = 1;
pub const KEEL_ARG_HOST: keel_arg_kind = 2;
pub const KEEL_ARG_INT: keel_arg_kind = 3;
pub const KEEL_ARG_UINT: keel_arg_kind = 4;
pub const KEEL_ARG_FLOAT: keel_arg_kind = 5;
pub const KEEL_ARG_COMPLEX: keel_arg_kind = 6;
pub const KEEL_ARG_STRUCT: keel_arg_kind = 7;
pub const KEEL_ARG_POINTER: keel_arg_kind = 8;
pub const KEEL_ARG_TEXTURE: keel_arg_kind = 9;
pub const KEEL_ARG_INDEX: keel_arg_kind = 10;

/// Which way a host array is copied: KEEL_IN, KEEL_OUT or KEEL_INOUT. 0 copies it in, and also back unless the
/// parameter is const.
pub type keel_hint = i32;

/// The array is copied to the device only, and what the kernel writes is dropped.
pub const KEEL_IN: keel_hint = 1;
/// The array is copied back only, and the kernel starts from zeros.
pub const KEEL_OUT: keel_hint = 2;
pub const KEEL_INOUT: keel_hint = 3;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct keel_bytes {
    pub data: *const c_void,
    pub size: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union keel_arg_value {
    pub array: keel_array,
    pub host: *const keel_host_array,
    pub as_int: i64,
    pub as_uint: u64,
    pub as_float: f64,
    pub as_complex: [f64; 2],
    pub bytes: keel_bytes,
    pub pointer: u64,
    pub texture: keel_texture,
}

/// An argument of a kernel, or a number for an operation. Make one with a keel_arg_* function.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct keel_arg {
    pub kind: keel_arg_kind,
    pub hint: keel_hint,
    pub value: keel_arg_value,
}

impl keel_arg {
    fn new(kind: keel_arg_kind, set: impl FnOnce(&mut keel_arg_value)) -> Self {
        let mut value = keel_arg_value { as_complex: [0.0; 2] };
        set(&mut value);
        Self { kind, hint: 0, value }
    }

    #[inline(always)]
    pub(super) fn scalar(&self) -> Option<Scalar> {
        // SAFETY: the kind says which member is set, and any bits are a valid number.
        unsafe {
            match self.kind {
                KEEL_ARG_INT => Some(Scalar::Integer(self.value.as_int.into())),
                KEEL_ARG_UINT => Some(Scalar::Integer(self.value.as_uint.into())),
                KEEL_ARG_FLOAT => Some(Scalar::Float(self.value.as_float)),
                KEEL_ARG_COMPLEX => Some(Scalar::Complex(self.value.as_complex[0], self.value.as_complex[1])),
                _ => None,
            }
        }
    }

    /// `None` unless it is from keel_arg_index.
    pub(super) fn axis(&self, name: &str) -> Result<Option<usize>> {
        if self.kind != KEEL_ARG_INDEX {
            return Ok(None);
        }
        // SAFETY: the kind says that this member is set.
        let axis = unsafe { self.value.as_int };
        usize::try_from(axis)
            .map(Some)
            .map_err(|_| error!(InvalidArgument, "{name} is the index along axis {axis}; axes count from 0"))
    }

    /// `dtype` is the type that the caller wants it to have.
    pub(super) fn array_or_number<'a>(
        &self,
        arrays: &mut Arrays<'a>,
        name: &'a str,
        dtype: Option<DType>,
    ) -> Result<Value> {
        if self.kind != KEEL_ARG_ARRAY {
            let wrong_kind =
                || error!(InvalidArgument, "{name} must be an array on the device or a number; upload host data first");
            return self.scalar().map(|number| Value::Number(number, dtype)).ok_or_else(wrong_kind);
        }
        // SAFETY: the kind says that this member is set.
        let array = find_array(unsafe { self.value.array }, name)?;
        match dtype.filter(|dtype| *dtype != array.layout.dtype) {
            Some(dtype) => Err(error!(
                InvalidArgument,
                "{name} is {}, but its dtype says {dtype}; for an array, leave dtype 0", array.layout
            )),
            None => Ok(Value::Array(arrays.input(name, &array))),
        }
    }

    /// # Safety
    /// What it points to must be valid for `'a`.
    pub(super) unsafe fn for_pipeline<'a>(&self) -> Result<Argument<'a>> {
        let wrong_kind = || error!(InvalidArgument, "it must be a host array, an array on the device or a number");
        // SAFETY: the kind says which member is set; the rest is the caller's promise.
        unsafe {
            match self.kind {
                KEEL_ARG_HOST => host_array(self.value.host).map(Argument::Host),
                KEEL_ARG_ARRAY => find_array(self.value.array, "array").map(Argument::Device),
                _ => self.scalar().map(Argument::Number).ok_or_else(wrong_kind),
            }
        }
    }

    /// # Safety
    /// What it points to must be valid until the launch has run.
    #[inline(always)]
    pub(super) unsafe fn give_to(&self, launch: &mut Launch, index: usize, handles: &Resolver) -> Result {
        let hint = || match self.hint {
            0 => Ok(Hint::Auto),
            KEEL_IN => Ok(Hint::In),
            KEEL_OUT => Ok(Hint::Out),
            KEEL_INOUT => Ok(Hint::InOut),
            other => Err(error!(InvalidArgument, "the hint is {other}; use 0, KEEL_IN, KEEL_OUT or KEEL_INOUT")),
        };
        // SAFETY: the kind says which member is set; the rest is the caller's promise.
        unsafe {
            match self.kind {
                KEEL_ARG_ARRAY => launch.array(index, handles.resolve(self.value.array, "array")?),
                // Spelled out, so that the compiler can shorten the two commonest.
                KEEL_ARG_INT => launch.scalar(index, Scalar::Integer(self.value.as_int.into())),
                KEEL_ARG_FLOAT => launch.scalar(index, Scalar::Float(self.value.as_float)),
                KEEL_ARG_HOST => launch.host(index, host_array(self.value.host)?, hint()?),
                KEEL_ARG_STRUCT => {
                    launch.bytes(index, list(self.value.bytes.data.cast(), self.value.bytes.size, "data")?)
                }
                KEEL_ARG_TEXTURE => launch.texture(index, handles.resolve(self.value.texture, "texture")?),
                KEEL_ARG_POINTER => launch.pointer(index, self.value.pointer),
                kind => {
                    let unknown = || error!(InvalidArgument, "its kind is {kind}; make it with a keel_arg_* function");
                    launch.scalar(index, self.scalar().ok_or_else(unknown)?)
                }
            }
        }
    }
}

/// A dense array, for a pointer to its element type.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_array(array: keel_array) -> keel_arg {
    keel_arg::new(KEEL_ARG_ARRAY, |value| value.array = array)
}

/// A host array, copied to the device and, unless the parameter is const, back. `host` must outlive the launch call.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_host(host: *const keel_host_array) -> keel_arg {
    keel_arg_host_hinted(host, 0)
}

/// A host array that is copied only as the hint says.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_host_hinted(host: *const keel_host_array, hint: keel_hint) -> keel_arg {
    keel_arg { hint, ..keel_arg::new(KEEL_ARG_HOST, |value| value.host = host) }
}

/// An integer, for any number type that holds it exactly.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_int(number: i64) -> keel_arg {
    keel_arg::new(KEEL_ARG_INT, |value| value.as_int = number)
}

/// Like keel_arg_int, for values up to UINT64_MAX.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_uint(number: u64) -> keel_arg {
    keel_arg::new(KEEL_ARG_UINT, |value| value.as_uint = number)
}

/// A float, rounded to a narrower one if need be. A whole number also serves for an integer.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_float(number: f64) -> keel_arg {
    keel_arg::new(KEEL_ARG_FLOAT, |value| value.as_float = number)
}

/// A complex number, for float2, double2 and cuComplex.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_complex(real: f64, imaginary: f64) -> keel_arg {
    keel_arg::new(KEEL_ARG_COMPLEX, |value| value.as_complex = [real, imaginary])
}

/// A struct or vector by value; its size must be the parameter's. `data` must outlive the launch call.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_struct(data: *const c_void, size: usize) -> keel_arg {
    keel_arg::new(KEEL_ARG_STRUCT, |value| value.bytes = keel_bytes { data, size })
}

/// A device address from elsewhere, or 0 for a null pointer. Keel checks only its alignment, and neither keeps its
/// memory alive nor orders work on it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_pointer(address: u64) -> keel_arg {
    keel_arg::new(KEEL_ARG_POINTER, |value| value.pointer = address)
}

/// A texture, for a cudaTextureObject_t.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_texture(texture: keel_texture) -> keel_arg {
    keel_arg::new(KEEL_ARG_TEXTURE, |value| value.texture = texture)
}

/// For an operand of keel_map: each element's index along an axis of the result, as an i64. In an image, axis 0 gives a
/// pixel's y, and axis 1 its x.
#[unsafe(no_mangle)]
pub extern "C" fn keel_arg_index(axis: i32) -> keel_arg {
    keel_arg::new(KEEL_ARG_INDEX, |value| value.as_int = axis.into())
}
