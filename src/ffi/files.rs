use super::convert::{self, Output};
use super::guard::{find_array, guard, make, on_client};
use super::status::*;
use crate::base::ensure;
use crate::ops;
use crate::runtime::Object;
use std::ffi::{c_char, c_void};

/// Reads a .npy file, or a PNG, TIFF, JPEG, BMP, PGM or PPM picture. A picture is row-major: height x width for gray, and
/// otherwise height x width x channels (2 for gray and alpha, 3 for RGB, 4 for RGBA). A palette becomes RGB or RGBA. A
/// TIFF of several pages has an axis for them, which comes first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_load(
    client: keel_client,
    path: *const c_char,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, path) = unsafe { (Output::new(array, "array")?, convert::path(path)?) };
        array.set(make(client, |call| ops::load(call, path).map(Object::Array))?)
    })
}

/// Writes a .npy, .png, .tif, .jpg, .bmp, .pgm or .ppm file, as the name's ending says. A picture holds bool as 0 and 255.
/// A failure leaves any old file as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_save(client: keel_client, array: keel_array, path: *const c_char) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let path = unsafe { convert::path(path) }?;
        on_client(client, |call| ops::save(call, &find_array(array, "array")?, path))
    })
}

/// Gives the number of bytes that keel_array_write_npy needs for this array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_npy_size(array: keel_array, bytes: *mut usize) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(bytes, "bytes") }?.set(ops::npy_size(&find_array(array, "array")?.layout)))
}

/// Writes an array to memory in .npy format. `*written`, which may be NULL, is where the next one would start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_write_npy(
    client: keel_client,
    array: keel_array,
    buffer: *mut c_void,
    capacity: usize,
    written: *mut usize,
) -> keel_status {
    guard(|| {
        let array = find_array(array, "array")?;
        let needed = ops::npy_size(&array.layout);
        ensure!(
            needed <= capacity,
            InvalidArgument,
            "capacity is {capacity}, but {} needs {needed} bytes; ask keel_array_npy_size",
            array.layout
        );
        // SAFETY: the caller's pointers are valid.
        let (written, mut buffer) =
            unsafe { (Output::optional(written, "written")?, convert::buffer(buffer.cast(), needed, "buffer")?) };
        on_client(client, |call| ops::write_npy(call, &array, &mut buffer))?;
        written.set(needed)
    })
}

/// Reads the first array of .npy data in memory. `*consumed`, which may be NULL, is where the next one starts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_read_npy(
    client: keel_client,
    data: *const c_void,
    bytes: usize,
    consumed: *mut usize,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (consumed, array, mut rest) = unsafe {
            (
                Output::optional(consumed, "consumed")?,
                Output::new(array, "array")?,
                convert::list::<u8>(data.cast(), bytes, "data")?,
            )
        };
        array.set(make(client, |call| {
            let read = ops::read_npy(call, &mut rest, Some(bytes as u64));
            read.map(Object::Array).map_err(|error| error.about("cannot read the .npy data"))
        })?)?;
        consumed.set(bytes - rest.len())
    })
}

/// Helps to read .npy data from a stream. It gives the total number of bytes that are needed, as far as the first
/// `bytes` of them show. Start with no bytes, and keep reading up to `*needed` until that stops growing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_npy_bytes_needed(data: *const c_void, bytes: usize, needed: *mut usize) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (needed, start) = unsafe { (Output::new(needed, "needed")?, convert::list(data.cast(), bytes, "data")?) };
        needed.set(crate::array::npy::bytes_needed(start).map_err(|error| error.about("cannot read the .npy data"))?)
    })
}
