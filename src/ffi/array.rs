use super::convert::{Growing, Output, fill_info, list};
use super::guard::{find_array, guard, make};
use super::status::*;
use crate::array::{ArrayRef, Layout, MAX_RANK, Order, Scalar};
use crate::base::{DType, Result, error};
use crate::memory::Freshness;
use crate::ops;
use crate::runtime::{self, Object};

pub const KEEL_MAX_RANK: usize = 8;
const _: () = assert!(KEEL_MAX_RANK == MAX_RANK);

/// An element type: KEEL_BOOL to KEEL_COMPLEX_F64.
pub type keel_dtype = i32;

/// One byte, 0 or 1.
pub const KEEL_BOOL: keel_dtype = 1;
pub const KEEL_I8: keel_dtype = 2;
pub const KEEL_I16: keel_dtype = 3;
pub const KEEL_I32: keel_dtype = 4;
pub const KEEL_I64: keel_dtype = 5;
pub const KEEL_U8: keel_dtype = 6;
pub const KEEL_U16: keel_dtype = 7;
pub const KEEL_U32: keel_dtype = 8;
pub const KEEL_U64: keel_dtype = 9;
pub const KEEL_F16: keel_dtype = 10;
pub const KEEL_F32: keel_dtype = 11;
pub const KEEL_F64: keel_dtype = 12;
/// Two f32: the real part, then the imaginary.
pub const KEEL_COMPLEX_F32: keel_dtype = 13;
pub const KEEL_COMPLEX_F64: keel_dtype = 14;

/// KEEL_ROW_MAJOR or KEEL_COLUMN_MAJOR.
pub type keel_order = i32;

/// The last index runs fastest, as in C.
pub const KEEL_ROW_MAJOR: keel_order = 0;
/// The first index runs fastest, as in MATLAB.
pub const KEEL_COLUMN_MAJOR: keel_order = 1;

/// In keel_array_info.flags: it has no gaps, and is in row-major order. A vector is dense both ways.
pub const KEEL_DENSE_ROW_MAJOR: u32 = 1;
/// In keel_array_info.flags: it has no gaps, and is in column-major order.
pub const KEEL_DENSE_COLUMN_MAJOR: u32 = 2;
/// In keel_array_info.flags: it came from a workspace, and is freed when that workspace's cycle ends.
pub const KEEL_ATTACHED: u32 = 4;
/// In keel_array_info.flags: keel_array_freeze has made it constant.
pub const KEEL_CONSTANT: u32 = 8;
/// In keel_array_info.flags: it has a host mirror. If neither of the next two flags is set, the mirror and the device
/// hold the same values.
pub const KEEL_MIRRORED: u32 = 16;
pub const KEEL_HOST_NEWER: u32 = 32;
pub const KEEL_DEVICE_NEWER: u32 = 64;

#[repr(C)]
pub struct keel_array_info {
    pub size: u32,
    pub dtype: keel_dtype,
    pub rank: i32,
    pub flags: u32,
    /// The number of elements.
    pub count: i64,
    pub shape: [i64; KEEL_MAX_RANK],
    /// In bytes.
    pub strides: [i64; KEEL_MAX_RANK],
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_array_info {
    const FIRST_SIZE: usize = 152;
}

pub(super) fn order_from(order: keel_order) -> Result<Order> {
    match order {
        KEEL_ROW_MAJOR => Ok(Order::RowMajor),
        KEEL_COLUMN_MAJOR => Ok(Order::ColumnMajor),
        _ => Err(error!(InvalidArgument, "order is {order}; use KEEL_ROW_MAJOR or KEEL_COLUMN_MAJOR")),
    }
}

/// # Safety
/// `values` must have one entry for each axis.
pub(super) unsafe fn per_axis<'a, T>(rank: i32, values: *const T, name: &str) -> Result<&'a [T]> {
    // SAFETY: the caller's promise.
    unsafe { list(values, Layout::check_rank(rank.into())?, name) }
}

/// # Safety
/// As for [`per_axis`].
pub(super) unsafe fn dense_layout(
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
    order: keel_order,
) -> Result<Layout> {
    // SAFETY: the caller's promise.
    Layout::dense(DType::from_code(dtype)?, unsafe { per_axis(rank, shape, "shape") }?, order_from(order)?)
}

fn make_view(
    client: keel_client,
    array: keel_array,
    view: Output<keel_array>,
    change: impl FnOnce(&Layout) -> Result<Layout>,
) -> Result {
    let array = find_array(array, "array")?;
    view.set(runtime::insert(client, Object::Array(ArrayRef::new(array.view(change(&array.layout)?))))?)
}

/// Gives the size of one element in bytes, or 0 if the value is not an element type.
#[unsafe(no_mangle)]
pub extern "C" fn keel_dtype_size(dtype: keel_dtype) -> usize {
    DType::from_code(dtype).map_or(0, DType::size)
}

/// Makes a dense array whose contents are not set. An array of rank 0 has one element. A length may be 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_empty(
    client: keel_client,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
    order: keel_order,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, shape) = unsafe { (Output::new(array, "array")?, per_axis(rank, shape, "shape")?) };
        let layout = &mut Layout::scalar(DType::from_code(dtype)?);
        layout.grow_to(shape, order_from(order)?)?;
        let at_once = runtime::try_allocate_at_once(client, layout);
        array.set(at_once.map_or_else(|| make(client, |call| call.allocate(*layout).map(Object::Array)), Ok)?)
    })
}

/// Makes a dense array of zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_zeros(
    client: keel_client,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
    order: keel_order,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, layout) = unsafe { (Output::new(array, "array")?, dense_layout(dtype, rank, shape, order)?) };
        array.set(make(client, |call| {
            let zeros = call.allocate(layout)?;
            ops::fill(call, &zeros, Scalar::Integer(0)).map(|()| Object::Array(zeros))
        })?)
    })
}

/// Gives an array's type, shape and strides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_describe(array: keel_array, info: *mut keel_array_info) -> keel_status {
    let describe = || {
        let array = find_array(array, "array")?;
        let (layout, facts) = (array.layout, array.storage.facts());
        let flags = [
            (KEEL_DENSE_ROW_MAJOR, layout.is_dense_in(Order::RowMajor)),
            (KEEL_DENSE_COLUMN_MAJOR, layout.is_dense_in(Order::ColumnMajor)),
            (KEEL_ATTACHED, array.storage.attachment().is_some()),
            (KEEL_CONSTANT, facts.is_constant),
            (KEEL_MIRRORED, facts.freshness.is_some()),
            (KEEL_HOST_NEWER, facts.freshness == Some(Freshness::HostNewer)),
            (KEEL_DEVICE_NEWER, facts.freshness == Some(Freshness::DeviceNewer)),
        ];
        Ok(keel_array_info {
            size: 0,
            dtype: layout.dtype as keel_dtype,
            rank: layout.rank() as i32,
            flags: flags.into_iter().filter(|(_, is_set)| *is_set).map(|(bit, _)| bit).sum(),
            count: layout.count() as i64,
            shape: layout.for_c().0,
            strides: layout.for_c().1,
        })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, describe) })
}

/// Makes a view of `count` elements along one axis, from index `start`, `step` apart. A negative step runs
/// backwards. A view shares its array's memory and keeps it alive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_slice(
    client: keel_client,
    array: keel_array,
    axis: i32,
    start: i64,
    count: i64,
    step: i64,
    view: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        make_view(client, array, unsafe { Output::new(view, "view") }?, |layout| layout.slice(axis, start, count, step))
    })
}

/// Makes a view of the same elements, taken in `order`, with a new shape. One length may be -1, and is then worked out
/// from the others. It never copies, so it fails if the array's strides do not allow the shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_reshape(
    client: keel_client,
    array: keel_array,
    rank: i32,
    shape: *const i64,
    order: keel_order,
    view: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (view, shape) = unsafe { (Output::new(view, "view")?, per_axis(rank, shape, "shape")?) };
        make_view(client, array, view, |layout| layout.reshape(shape, order_from(order)?))
    })
}

/// Makes a view whose axis i is the array's axis axes[i].
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_permute(
    client: keel_client,
    array: keel_array,
    rank: i32,
    axes: *const i32,
    view: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (view, axes) = unsafe { (Output::new(view, "view")?, per_axis(rank, axes, "axes")?) };
        make_view(client, array, view, |layout| layout.permute(axes))
    })
}
