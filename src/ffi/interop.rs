use super::array::{KEEL_ROW_MAJOR, dense_layout, keel_dtype, per_axis};
use super::convert::Output;
use super::guard::{find_array, find_client, guard, make, on_client, release_as};
use super::memory::{keel_mode, writes};
use super::status::*;
use crate::array::{Array, Layout};
use crate::base::error;
use crate::device::ForeignStream;
use crate::memory::{Loan, Memory};
use crate::runtime::{self, Object};
use std::any::Any;
use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Arc;

/// Makes an array over device memory that is not Keel's. `strides` are in bytes; NULL means dense and row-major.
/// The memory must stay valid until the last handle and view are released, which waits for Keel's work on it.
/// Order other code's work on it with keel_access_begin and keel_access_end.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_wrap(
    client: keel_client,
    pointer: *mut c_void,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
    strides: *const i64,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, layout) = unsafe {
            let mut layout = dense_layout(dtype, rank, shape, KEEL_ROW_MAJOR)?;
            if !strides.is_null() {
                layout = Layout::strided(
                    layout.dtype,
                    per_axis(rank, shape, "shape")?,
                    per_axis(rank, strides, "strides")?,
                )?;
            }
            (Output::new(array, "array")?, layout)
        };
        array.set(make(client, |call| {
            Array::wrap(call.memory(), call.queue(), pointer as u64, layout, Box::new(())).map(Object::Array)
        })?)
    })
}

/// Lends an array to other code that works on `stream`, a CUstream or cudaStream_t (NULL is the default stream).
/// That stream waits for Keel's work on the array, and `*pointer` is its element whose indices are all 0. The memory
/// stays valid until keel_access_end, and Keel refuses any use of its own that would race with the access.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_access_begin(
    client: keel_client,
    array: keel_array,
    mode: keel_mode,
    stream: *mut c_void,
    pointer: *mut *mut c_void,
    access: *mut keel_access,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (pointer, access) = unsafe { (Output::new(pointer, "pointer")?, Output::new(access, "access")?) };
        let (array, writes, stream) = (find_array(array, "array")?, writes(mode)?, ForeignStream(stream as usize));
        let (loan, start) = on_client(client, |call| {
            Loan::begin(&array.storage, call.memory(), call.queue(), writes, stream)
                .map_err(|error| error.about("array"))
        })?;
        access.set(runtime::insert(client, Object::Access(Arc::new(loan)))?)?;
        pointer.set(start.wrapping_add_signed(array.layout.offset as i64) as *mut c_void)
    })
}

/// Ends an access, without waiting: Keel's later work follows all that is on its stream now. The stream must still
/// exist. Ending 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_access_end(access: keel_access) -> keel_status {
    release_as::<Arc<Loan>>(access, "access")
}

/// Gives the client's own CUstream, or NULL on the cpu device. It lasts until the client closes or the GPU is reset.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_client_stream(client: keel_client, stream: *mut *mut c_void) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        unsafe { Output::new(stream, "stream") }?.set(on_client(client, |call| {
            call.device().check_raw_pointers()?;
            call.queue().check_not_recording("work on its stream", "ask for the stream before keel_record_begin")?;
            Ok(call.queue().as_foreign().0 as *mut c_void)
        })?)
    })
}

/// What keeps a context current, and what keeps it alive.
type Pushed = (Box<dyn Any>, Arc<Memory>);

thread_local! {
    /// Never dropped with its thread: by then the driver may be gone.
    static PUSHED: RefCell<ManuallyDrop<Vec<Pushed>>> = const { RefCell::new(ManuallyDrop::new(Vec::new())) };
}

/// Makes the client's CUDA context current on this thread, for other libraries' calls, until keel_context_pop.
#[unsafe(no_mangle)]
pub extern "C" fn keel_context_push(client: keel_client) -> keel_status {
    guard(|| {
        let memory = find_client(client)?.context()?.memory.clone();
        let current = memory.device.make_current()?;
        PUSHED.with_borrow_mut(|pushed| pushed.push((current, memory)));
        Ok(())
    })
}

/// Undoes this thread's last keel_context_push.
#[unsafe(no_mangle)]
pub extern "C" fn keel_context_pop() -> keel_status {
    let pop = |pushed: &mut ManuallyDrop<Vec<Pushed>>| pushed.pop().inspect(|_| pushed.shrink_to_fit());
    guard(|| {
        PUSHED
            .with_borrow_mut(pop)
            .map(drop)
            .ok_or_else(|| error!(InvalidArgument, "this thread has no keel_context_push to undo"))
    })
}
