use super::convert::Output;
use super::guard::{Lent, find_array, find_client, guard, lend, on_client, release_as};
use super::status::*;
use super::transfer::keel_host_array;
use crate::base::{Result, error};
use crate::memory::Mapping;
use crate::ops;
use crate::runtime::{self, Object};
use std::ffi::c_char;
use std::sync::Arc;

/// KEEL_READ or KEEL_WRITE.
pub type keel_mode = i32;

pub const KEEL_READ: keel_mode = 1;
/// Allows writing as well as reading. The memory starts with the array's contents.
pub const KEEL_WRITE: keel_mode = 2;

pub(super) fn writes(mode: keel_mode) -> Result<bool> {
    match mode {
        KEEL_READ | KEEL_WRITE => Ok(mode == KEEL_WRITE),
        _ => Err(error!(InvalidArgument, "mode is {mode}; use KEEL_READ, or KEEL_WRITE, which allows reading too")),
    }
}

/// Gives the host access to the array through its mirror, a pinned copy on the host. The first call creates the mirror,
/// and later ones download only if it is stale. Until the mapping ends, the device may not write the array. With
/// KEEL_WRITE it may not read it either.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_array_map(
    client: keel_client,
    array: keel_array,
    mode: keel_mode,
    host: *mut keel_host_array,
    mapping: *mut keel_mapping,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (host, mapping) = unsafe { (Output::new(host, "host")?, Output::new(mapping, "mapping")?) };
        let (array, writes) = (find_array(array, "array")?, writes(mode)?);
        let (hold, start) = on_client(client, |call| {
            Mapping::new(&array.storage, call.memory(), call.queue(), writes).map_err(|error| error.about("array"))
        })?;
        mapping.set(runtime::insert(client, Object::Mapping(Arc::new(hold)))?)?;
        host.set(keel_host_array::of(start.wrapping_offset(array.layout.offset).cast(), &array.layout))
    })
}

/// Ends a mapping. What the host wrote is uploaded when the device next needs it. Unmapping 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_array_unmap(mapping: keel_mapping) -> keel_status {
    release_as::<Arc<Mapping>>(mapping, "mapping")
}

/// Makes an array's memory constant for good, through all of its views: it can no longer be written, passed to a
/// non-const parameter, resized or relocated.
#[unsafe(no_mangle)]
pub extern "C" fn keel_array_freeze(array: keel_array) -> keel_status {
    guard(|| find_array(array, "array")?.storage.freeze().map_err(|error| error.about("array")))
}

/// Moves an array's memory, with all of its views, to the client's device. Handles stay valid and keep their owners. An
/// array from a workspace moves into the client's current workspace, or becomes an ordinary array if there is none. A
/// failure leaves it where it was, and an array that is on that device already stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn keel_array_relocate(client: keel_client, array: keel_array) -> keel_status {
    guard(|| {
        let array = find_array(array, "array")?;
        on_client(client, |call| {
            let left = ops::relocate(call, &array).map_err(|error| error.about("array"))?;
            left.into_iter().for_each(|from| runtime::note_relocated(&array, from));
            Ok(())
        })
    })
}

/// Waits for the client's work, then gives the driver back what Keel keeps for reuse on its device: the pool's free
/// memory, idle staging buffers, and released kernels and pinned memory. Workspaces keep theirs. The driver may wait
/// for every kernel on the GPU before it takes those back.
#[unsafe(no_mangle)]
pub extern "C" fn keel_trim(client: keel_client) -> keel_status {
    guard(|| {
        let client = find_client(client)?;
        let call = client.enter()?;
        call.trim().and_then(|()| call.memory().empty_caches())
    })
}

/// Gives a readable report that lists each client and workspace, with its arrays' sizes and shapes. The text is valid
/// until this thread asks again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_memory_report(report: *mut *const c_char) -> keel_status {
    thread_local!(static REPORT: Lent = Lent::default());
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        unsafe { Output::new(report, "report") }?
            .set(lend(&REPORT, Some(&runtime::memory_report())).unwrap_or(c"".as_ptr()))
    })
}
