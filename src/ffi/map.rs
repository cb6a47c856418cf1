use super::arg::keel_arg;
use super::array::keel_dtype;
use super::convert::{self, Growing};
use super::operation::{FromC, choose, guard_operation, run};
use super::status::*;
use crate::ops::lowering::Arrays;
use crate::ops::map::{Extra, Map};
use smallvec::SmallVec;
use std::ffi::c_char;

/// How a value becomes an integer of the result: a KEEL_CONVERT_* value.
pub type keel_conversion = i32;

/// The value is rounded to the nearest integer that the type holds. Halves go to even, and NaN becomes 0.
pub const KEEL_CONVERT_SATURATE: keel_conversion = 0;
/// As a cast in C: integers wrap and floats lose their fraction. A float that does not fit gives any value.
pub const KEEL_CONVERT_PLAIN: keel_conversion = 1;

/// A name in an expression, and what it stands for.
#[repr(C)]
pub struct keel_operand {
    pub name: *const c_char,
    /// An array, a number, or keel_arg_index.
    pub value: keel_arg,
    /// A number's type in the expression. 0 gives it 32 bits, or 64 when an array or the result calls for them.
    pub dtype: keel_dtype,
}

#[repr(C)]
pub struct keel_map_options {
    pub size: u32,
    pub conversion: keel_conversion,
    /// CUDA C that comes before the expression, such as __device__ functions for it to call.
    pub preamble: *const c_char,
}

// SAFETY: it begins with its size, and zeros are valid for an integer and a pointer.
unsafe impl Growing for keel_map_options {
    const FIRST_SIZE: usize = 16;
}

/// Evaluates a CUDA C expression, such as "sqrt(a*a + b*b) > t", for every element, in one kernel. Arrays have any
/// strides, and broadcast as NumPy's do. Changing a number's value does not recompile the kernel. `dtype` is the
/// result's type, and may be 0 if there is a destination. The destination may be exactly the same view as an operand,
/// but must not overlap one in any other way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_map(
    client: keel_client,
    expression: *const c_char,
    operands: *const keel_operand,
    count: usize,
    dtype: keel_dtype,
    options: *const keel_map_options,
    destination: keel_array,
    result: *mut keel_array,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard_operation("keel_map", || unsafe {
        let (expression, options) = (convert::text(expression, "expression")?, convert::options(options)?);
        let saturates =
            choose!("conversion": options.conversion, KEEL_CONVERT_SATURATE => true, KEEL_CONVERT_PLAIN => false)?;
        let preamble = convert::optional_text(options.preamble, "preamble")?.unwrap_or_default();
        let arrays = &mut Arrays::default();
        let (given, mut extras) = (convert::list(operands, count, "operands")?, Vec::new());
        let mut operands = SmallVec::<[_; 6]>::new();
        for operand in given {
            let name = convert::text(operand.name, "an operand's name")?;
            match operand.value.axis(name)? {
                Some(axis) => extras.push((name, Extra::Index(axis))),
                None => operands
                    .push((name, operand.value.array_or_number(arrays, name, FromC::from_c(operand.dtype, "dtype")?)?)),
            }
        }
        let dtype = FromC::from_c(dtype, "dtype")?;
        let map = Map { expression, preamble, operands: &operands, extras: &extras, dtype, saturates, is_users: true };
        run(client, arrays, &map, destination, result)
    })
}
