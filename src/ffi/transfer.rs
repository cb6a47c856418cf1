use super::array::{KEEL_COLUMN_MAJOR, KEEL_MAX_RANK, KEEL_ROW_MAJOR, dense_layout, keel_dtype, keel_order, per_axis};
use super::convert::{Output, input};
use super::guard::{find_array, guard, make, on_client};
use super::status::*;
use crate::array::{HostArray, Layout};
use crate::base::{DType, Result, ensure};
use crate::ops;
use crate::runtime::{self, Object};
use std::ffi::c_void;

/// An array in the caller's memory. keel_host fills one in.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct keel_host_array {
    /// The element whose indices are all 0. With a negative stride, that is not the lowest address.
    pub data: *mut c_void,
    pub dtype: keel_dtype,
    pub rank: i32,
    pub shape: [i64; KEEL_MAX_RANK],
    /// In bytes, of either sign. Bytes between the elements are never touched.
    pub strides: [i64; KEEL_MAX_RANK],
}

impl keel_host_array {
    pub(super) fn of(data: *mut c_void, layout: &Layout) -> Self {
        let (shape, strides) = layout.for_c();
        Self { data, dtype: layout.dtype as keel_dtype, rank: layout.rank() as i32, shape, strides }
    }
}

/// # Safety
/// `host`, and the memory that it describes, must be valid for `'a`.
pub(super) unsafe fn host_array<'a>(host: *const keel_host_array) -> Result<HostArray<'a>> {
    // SAFETY: the caller's promise.
    let host = unsafe { input(host, "host") }?;
    let convert = || {
        let rank = Layout::check_rank(host.rank.into())?;
        let layout = Layout::strided(DType::from_code(host.dtype)?, &host.shape[..rank], &host.strides[..rank])?;
        // SAFETY: the caller's promise.
        unsafe { HostArray::new(host.data.cast(), layout) }
    };
    convert().map_err(|error| error.about("host"))
}

/// A description that is wrong is kept as it is, for the call that takes it to report.
///
/// # Safety
/// `shape` must be NULL or have `rank` entries.
unsafe fn describe_dense(
    data: *const c_void,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
    order: keel_order,
) -> keel_host_array {
    let mut host =
        keel_host_array { data: data.cast_mut(), dtype, rank, shape: [-1; KEEL_MAX_RANK], strides: [0; KEEL_MAX_RANK] };
    // SAFETY: the caller's promise.
    let (lengths, layout) = unsafe { (per_axis(rank, shape, "shape"), dense_layout(dtype, rank, shape, order)) };
    if let Ok(lengths) = lengths {
        host.shape = std::array::from_fn(|axis| lengths.get(axis).copied().unwrap_or(0));
    }
    if let Ok(layout) = layout {
        host.strides = layout.for_c().1;
    }
    host
}

/// Describes dense, row-major host memory. Set the result's strides for any other layout.
/// cbindgen:prefix=KEEL_ONLY_NOTES_DATA
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_host(
    data: *const c_void,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
) -> keel_host_array {
    // SAFETY: the caller's pointer is valid.
    unsafe { describe_dense(data, dtype, rank, shape, KEEL_ROW_MAJOR) }
}

/// Describes dense, column-major host memory.
/// cbindgen:prefix=KEEL_ONLY_NOTES_DATA
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_host_column_major(
    data: *const c_void,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
) -> keel_host_array {
    // SAFETY: the caller's pointer is valid.
    unsafe { describe_dense(data, dtype, rank, shape, KEEL_COLUMN_MAJOR) }
}

/// Copies host memory to a new dense array: column-major if the host's strides rise from axis to axis, else row-major.
/// As with every transfer, the copy has finished when the call returns.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_upload(
    client: keel_client,
    host: *const keel_host_array,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, host) = unsafe { (Output::new(array, "array")?, host_array(host)?) };
        array.set(make(client, |call| ops::upload(call, &host).map(Object::Array))?)
    })
}

/// Copies host memory into an array or view of the same type and shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_upload_into(
    client: keel_client,
    host: *const keel_host_array,
    destination: keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let host = unsafe { host_array(host) }?;
        on_client(client, |call| ops::upload_into(call, &host, &*find_array(destination, "destination")?))
    })
}

/// Copies an array or view to host memory of the same type and shape, after all work that writes it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_download(
    client: keel_client,
    array: keel_array,
    host: *const keel_host_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let host = unsafe { host_array(host) }?;
        on_client(client, |call| ops::download(call, &*find_array(array, "array")?, &host))
    })
}

/// Allocates zeroed, page-aligned host memory that dense transfers use with no staging. `*data` is valid until
/// the handle is released, even across a reset of the GPU.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pinned_allocate(
    client: keel_client,
    bytes: usize,
    data: *mut *mut c_void,
    pinned: *mut keel_pinned,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (data, pinned) = unsafe { (Output::new(data, "data")?, Output::new(pinned, "pinned")?) };
        on_client(client, |call| {
            let buffer = call.memory().pinned.allocate(bytes)?;
            let start = buffer.start();
            pinned.set(runtime::insert(client, Object::Pinned(buffer))?)?;
            data.set(start.cast())
        })
    })
}

/// Pins the caller's own buffer. Release the handle before freeing the buffer. Pinning is slow, so it pays for
/// a buffer that is used many times.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pinned_register(
    client: keel_client,
    data: *mut c_void,
    bytes: usize,
    pinned: *mut keel_pinned,
) -> keel_status {
    guard(|| {
        ensure!(!data.is_null(), InvalidArgument, "data is NULL; it must point to the buffer");
        // SAFETY: the caller's pointers are valid, and the buffer stays so until the handle is released.
        unsafe {
            Output::new(pinned, "pinned")?
                .set(make(client, |call| call.memory().pinned.register(data.cast(), bytes).map(Object::Pinned))?)
        }
    })
}
