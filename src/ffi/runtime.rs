use super::convert::{Output, optional_text, text};
use super::guard::{Lent, guard, guard_cleanup, lend};
use super::status::*;
use crate::base::{counters, settings};
use crate::compile::toolkit;
use crate::runtime;
use std::ffi::c_char;

/// The version of this header: major * 1000000 + minor * 1000 + patch.
pub const KEEL_VERSION: u32 = 2000;

/// Gives the version of the library. A process keeps the first copy that it loads, so a plug-in should check that this
/// is at least its KEEL_VERSION.
#[unsafe(no_mangle)]
pub extern "C" fn keel_version() -> u32 {
    KEEL_VERSION
}

/// Releases every lingering context now. Gives KEEL_ERROR_BUSY while a client is open. Keel can be used again
/// afterwards, and calling this is never required.
#[unsafe(no_mangle)]
pub extern "C" fn keel_shutdown() -> keel_status {
    guard_cleanup(runtime::shutdown)
}

/// Reads a process-wide counter, such as "handles" or "device_bytes". It needs no client. The error for an
/// unknown name lists them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_counter(name: *const c_char, value: *mut u64) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { Output::new(value, "value")?.set(counters::read(text(name, "name")?)?) })
}

/// Sets a process-wide setting, such as "linger_ms", in place of its variable (KEEL_LINGER_MS). A NULL value
/// undoes that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_setting_set(name: *const c_char, value: *const c_char) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { settings::set(text(name, "name")?, optional_text(value, "value")?) })
}

/// Gives a setting's current value, valid until this thread asks for another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_setting_get(name: *const c_char, value: *mut *const c_char) -> keel_status {
    thread_local!(static VALUE: Lent = Lent::default());
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (name, value) = unsafe { (text(name, "name")?, Output::new(value, "value")?) };
        value.set(lend(&VALUE, Some(&settings::get(name)?)).unwrap_or(c"".as_ptr()))
    })
}

/// Gives the path of the nvcc that Keel uses, which is valid until this thread asks again. If there is none, the error
/// says where Keel has looked and how to get one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_nvcc_path(path: *mut *const c_char) -> keel_status {
    thread_local!(static PATH: Lent = Lent::default());
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let path = unsafe { Output::new(path, "path") }?;
        path.set(lend(&PATH, Some(&toolkit::find_nvcc()?.to_string_lossy())).unwrap_or(c"".as_ptr()))
    })
}

/// Releases any handle, from any thread. Releasing a client closes it. An object is freed once it has no handle, view
/// or queued work left. Releasing 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_release(handle: keel_handle) -> keel_status {
    guard_cleanup(|| if handle == 0 { Ok(()) } else { runtime::release(handle).map_err(|error| error.about("handle")) })
}

/// Gives `client` a handle of its own to the same object, which then outlives the client that made it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_retain(
    client: keel_client,
    handle: keel_handle,
    retained: *mut keel_handle,
) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(retained, "retained") }?.set(runtime::retain(client, handle)?))
}

/// Notes which handles the client has now, for keel_release_to_mark.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_mark(client: keel_client, mark: *mut u64) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(mark, "mark") }?.set(runtime::mark(client)?))
}

/// Releases every handle that the client has gained since the mark, on whichever thread.
#[unsafe(no_mangle)]
pub extern "C" fn keel_release_to_mark(client: keel_client, mark: u64) -> keel_status {
    guard_cleanup(|| runtime::release_to_mark(client, mark))
}

/// Exempts a handle from keel_release_to_mark, so that a call can release its temporaries and keep its result. The
/// handle still belongs to its client, and an array from a workspace is still freed at the end of its cycle.
#[unsafe(no_mangle)]
pub extern "C" fn keel_keep(handle: keel_handle) -> keel_status {
    guard(|| runtime::keep(handle))
}

#[test]
fn the_version_is_the_crates() {
    let parts = env!("CARGO_PKG_VERSION").split('.').map(|part| part.parse::<u32>().unwrap());
    assert_eq!(parts.fold(0, |version, part| version * 1000 + part), keel_version());
}
