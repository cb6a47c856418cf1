use super::array::per_axis;
use super::convert::{Output, input};
use super::guard::{find_array, guard, make, on_client};
use super::status::*;
use crate::array::Array;
use crate::array::dlpack::{self, Exported, Imported, Managed, Tensor, Versioned};
use crate::base::{Result, ensure, error, process};
use crate::client::Warning;
use crate::device::ForeignStream;
use crate::memory::Export;
use crate::runtime::Object;
use std::ffi::c_void;
use std::sync::Arc;

/// Chooses one of DLPack's two structs: KEEL_DLPACK_VERSIONED or KEEL_DLPACK_LEGACY.
pub type keel_dlpack_kind = i32;

/// DLManagedTensorVersioned, of DLPack 1; Python's capsule "dltensor_versioned".
pub const KEEL_DLPACK_VERSIONED: keel_dlpack_kind = 0;
/// DLManagedTensor; Python's capsule "dltensor". It cannot say that a tensor is read-only.
pub const KEEL_DLPACK_LEGACY: keel_dlpack_kind = 1;

fn is_versioned(kind: keel_dlpack_kind) -> Result<bool> {
    match kind {
        KEEL_DLPACK_VERSIONED | KEEL_DLPACK_LEGACY => Ok(kind == KEEL_DLPACK_VERSIONED),
        _ => Err(error!(InvalidArgument, "kind is {kind}; use KEEL_DLPACK_VERSIONED or KEEL_DLPACK_LEGACY")),
    }
}

/// Shares an array with another library, with no copy. `stream`, the consumer's, waits for Keel's work so far.
/// The memory lives until the consumer calls the tensor's deleter, which waits for the device. Work by either side
/// after this call is ordered only by keel_access_begin and keel_access_end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_to_dlpack(
    client: keel_client,
    array: keel_array,
    kind: keel_dlpack_kind,
    stream: *mut c_void,
    tensor: *mut *mut c_void,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let tensor = unsafe { Output::new(tensor, "tensor") }?;
        let (array, is_versioned) = (find_array(array, "array")?, is_versioned(kind)?);
        tensor.set(on_client(client, |call| {
            let exported = Export::new(&array.storage, call.memory(), call.queue(), ForeignStream(stream as usize));
            let (export, start) = exported.map_err(|error| error.about("array"))?;
            ensure!(
                is_versioned || !export.is_read_only,
                InvalidArgument,
                "the array is constant, which a legacy tensor cannot express; use KEEL_DLPACK_VERSIONED"
            );
            if array.layout.shape().iter().zip(array.layout.strides()).any(|(length, stride)| *length > 1 && *stride < 0) {
                call.warnings.raise_once(Warning::NegativeStrides, || {
                    "the exported array is a reversed view. DLPack allows its negative strides, but PyTorch and some other \
                     libraries refuse them, or abort; for those, export a copy (keel_copy)."
                        .into()
                });
            }
            Ok(Exported::leak(export, start, &array.layout, call.device().id, is_versioned, delete_exported))
        })?)
    })
}

unsafe extern "C" fn delete_exported(tensor: *mut c_void) {
    // After exit has begun, or in a forked child, the memory is the system's to take back.
    let _ = std::panic::catch_unwind(|| {
        if let Ok(_inside) = process::enter_call() {
            // SAFETY: DLPack calls a deleter once, with the tensor that it came with.
            unsafe { Exported::free(tensor) };
        }
    });
}

/// Makes an array over another library's tensor, with no copy. Ask the producer for it on the client's stream
/// (keel_client_stream). On success Keel owns the tensor, and calls its deleter on the thread that releases the last
/// handle; on failure it is still the caller's. A read-only tensor gives a constant array.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_from_dlpack(
    client: keel_client,
    tensor: *mut c_void,
    kind: keel_dlpack_kind,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid, and a tensor's lists have an entry for each axis.
        let (array, description, deleter, is_read_only, layout) = unsafe {
            let (description, deleter, is_read_only): (&Tensor, _, _) = if is_versioned(kind)? {
                let managed = input(tensor.cast::<Versioned>(), "tensor")?;
                managed.check_version()?;
                (&managed.tensor, managed.deleter, managed.flags & dlpack::READ_ONLY != 0)
            } else {
                input(tensor.cast::<Managed>(), "tensor").map(|managed| (&managed.tensor, managed.deleter, false))?
            };
            let strides = (!description.strides.is_null())
                .then(|| per_axis(description.rank, description.strides, "the tensor's strides"));
            let layout = description
                .layout(per_axis(description.rank, description.shape, "the tensor's shape")?, strides.transpose()?)?;
            (Output::new(array, "array")?, description, deleter, is_read_only, layout)
        };
        let owner = Arc::new(Imported::default());
        let handle = make(client, |call| {
            call.device().check_raw_pointers().and_then(|()| description.check_device(call.device().id))?;
            let wrapped =
                Array::wrap(call.memory(), call.queue(), description.address(), layout, Box::new(owner.clone()))?;
            if is_read_only { wrapped.storage.freeze() } else { Ok(()) }.map(|()| Object::Array(wrapped))
        })?;
        // SAFETY: the tensor is now Keel's, and that is its deleter.
        unsafe { owner.take_over(tensor, deleter) };
        array.set(handle)
    })
}
