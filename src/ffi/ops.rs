use super::arg::keel_arg;
use super::convert::{self, Output};
use super::guard::{find_array, guard, make, on_client};
use super::status::*;
use crate::array::{Array, Layout};
use crate::base::{Result, error};
use crate::client::Call;
use crate::ops;
use crate::runtime::Object;
use std::ffi::c_char;

/// Runs an operation into `destination`, or with none into a new array of `layout`.
///
/// # Safety
/// `result` must be NULL or valid.
unsafe fn produce(
    client: keel_client,
    destination: keel_array,
    result: *mut keel_array,
    layout: Layout,
    operation: impl FnOnce(&Call, &Array) -> Result,
) -> Result {
    // SAFETY: the caller's promise.
    let result =
        unsafe { if destination == 0 { Output::new(result, "result") } else { Output::optional(result, "result") } }?;
    if destination != 0 {
        on_client(client, |call| operation(call, &*find_array(destination, "destination")?))?;
        return result.set(destination);
    }
    result.set(make(client, |call| {
        let array = call.allocate(layout)?;
        operation(call, &array).map(|()| Object::from(array))
    })?)
}

/// Sets every element of an array or view to a number, converted as a kernel's argument would be.
#[unsafe(no_mangle)]
pub extern "C" fn keel_fill(client: keel_client, array: keel_array, value: keel_arg) -> keel_status {
    guard(|| {
        let value = value.scalar().ok_or_else(|| {
            error!(InvalidArgument, "value is not a number; make it with keel_arg_int, _float or _complex")
        })?;
        on_client(client, |call| ops::fill(call, &*find_array(array, "array")?, value))
    })
}

/// Copies to a destination of the same type and shape; the two may overlap. With destination 0 it makes a new
/// dense array. `*result` is the destination or the new array, and `result` may be NULL when there is a destination.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_copy(
    client: keel_client,
    source: keel_array,
    destination: keel_array,
    result: *mut keel_array,
) -> keel_status {
    guard(|| {
        let source = find_array(source, "source")?;
        let layout = source.layout.densely(source.layout.nearest_order());
        // SAFETY: the caller's pointer is valid.
        unsafe {
            produce(client, destination, result, layout, |call, destination| ops::copy(call, &source, destination))
        }
    })
}

/// Reads a .npy or PNG file. A picture is row-major u8 or u16: height x width for gray, and otherwise
/// height x width x channels (2 for gray and alpha, 3 for RGB, 4 for RGBA). A palette becomes RGB or RGBA.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_load(
    client: keel_client,
    path: *const c_char,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, path) = unsafe { (Output::new(array, "array")?, convert::path(path)?) };
        array.set(make(client, |call| ops::load(call, path).map(Object::from))?)
    })
}

/// Writes a .npy or .png file, as the name's ending says. A failure leaves any old file as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_save(client: keel_client, array: keel_array, path: *const c_char) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let path = unsafe { convert::path(path) }?;
        on_client(client, |call| ops::save(call, &*find_array(array, "array")?, path))
    })
}
