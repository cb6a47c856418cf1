use super::guard::{LAST_ERROR, lend};
use crate::base::Status;
use std::ffi::c_char;

/// KEEL_OK or a KEEL_ERROR_* value. Later releases may add errors.
pub type keel_status = i32;

pub const KEEL_OK: keel_status = 0;
/// An argument is NULL, out of range, or does not go with the others.
pub const KEEL_ERROR_INVALID_ARGUMENT: keel_status = 1;
/// A handle is 0, released, of the wrong kind, or not from this process.
pub const KEEL_ERROR_INVALID_HANDLE: keel_status = 2;
/// The device or the host has too little memory.
pub const KEEL_ERROR_OUT_OF_MEMORY: keel_status = 3;
/// There is no driver, or no such GPU.
pub const KEEL_ERROR_NO_DEVICE: keel_status = 4;
/// NVRTC is missing or, for the cpu device, the C++ compiler.
pub const KEEL_ERROR_NO_COMPILER: keel_status = 5;
/// A kernel does not compile or load.
pub const KEEL_ERROR_COMPILE: keel_status = 6;
/// A file is missing, damaged, too large, or cannot be written.
pub const KEEL_ERROR_FILE: keel_status = 7;
/// The request makes sense, but this device or release cannot do it.
pub const KEEL_ERROR_UNSUPPORTED: keel_status = 8;
/// The CUDA driver failed.
pub const KEEL_ERROR_DRIVER: keel_status = 9;
/// A kernel faulted. On cuda:N, that ends CUDA for the whole process; an isolated device starts a new worker.
pub const KEEL_ERROR_KERNEL_FAULT: keel_status = 10;
/// Another library reset the GPU, or an isolated device started a new worker, and this object did not survive.
pub const KEEL_ERROR_CONTEXT_LOST: keel_status = 11;
/// Something is still in use.
pub const KEEL_ERROR_BUSY: keel_status = 12;
/// The process has begun to exit.
pub const KEEL_ERROR_EXITING: keel_status = 13;
/// This process was forked from one that had used Keel.
pub const KEEL_ERROR_FORKED: keel_status = 14;
/// A bug in Keel.
pub const KEEL_ERROR_INTERNAL: keel_status = 15;
/// The time that was allowed ran out.
pub const KEEL_ERROR_TIMEOUT: keel_status = 16;
/// cuFFT, cuBLAS or cuSOLVER is needed, and is missing or too old.
pub const KEEL_ERROR_NO_LIBRARY: keel_status = 17;
/// A matrix is singular, or nearly so, or is not positive definite.
pub const KEEL_ERROR_SINGULAR: keel_status = 18;

/// A reference to an object; 0 is none. It is never a pointer, and means nothing in another process.
pub type keel_handle = u64;
/// One user of a device, with a queue of its own. It owns every handle made through it.
pub type keel_client = keel_handle;
/// A typed, strided view of device memory.
pub type keel_array = keel_handle;
/// An entry point with a known signature.
pub type keel_kernel = keel_handle;
/// A copy of an array that kernels sample.
pub type keel_texture = keel_handle;
/// A moment in a client's queue, for timing.
pub type keel_event = keel_handle;
/// Host memory that the device reaches directly.
pub type keel_pinned = keel_handle;
/// A stretch of a program in which new arrays come from one workspace, or from none. A client has a stack of them.
pub type keel_scope = keel_handle;
/// The host's access to an array's mirror, from keel_array_map.
pub type keel_mapping = keel_handle;
/// Other code's use of an array on the device.
pub type keel_access = keel_handle;
/// A pipeline that is being recorded.
pub type keel_recording = keel_handle;
/// A frame's work, ready to be run on frame after frame.
pub type keel_pipeline = keel_handle;
/// One frame in a pipeline, and its outputs.
pub type keel_ticket = keel_handle;
/// Element-wise work on arrays, which has not been done yet.
pub type keel_expression = keel_handle;
/// One host's use of the MATLAB toolbox.
pub type keel_toolbox = keel_handle;

/// Gives the message of this thread's last failed call, which is valid until its next failure. It is never NULL.
#[unsafe(no_mangle)]
pub extern "C" fn keel_last_error() -> *const c_char {
    lend(&LAST_ERROR, None).unwrap_or(c"the thread is ending, and can keep no message".as_ptr())
}

/// Gives a status's name as a static string, such as "out_of_memory".
#[unsafe(no_mangle)]
pub extern "C" fn keel_status_name(status: keel_status) -> *const c_char {
    Status::name_of(status).unwrap_or(if status == KEEL_OK { c"ok" } else { c"unknown" }).as_ptr()
}
