use super::convert::{self, Growing, Output, optional_text, text};
use super::guard::{Lent, find_client, guard, lend, on_client, release_as};
use super::status::*;
use crate::base::DeviceName;
use crate::base::ensure;
use crate::runtime;
use std::ffi::c_char;

/// For keel_open_options.flags: keep warnings for keel_warning_next, in place of logging them.
pub const KEEL_QUEUE_WARNINGS: u32 = 1;

#[repr(C)]
pub struct keel_open_options {
    pub size: u32,
    pub flags: u32,
    /// "auto", "cpu", "cuda", "cuda:N", "isolated:cpu", "isolated:cuda" or "isolated:cuda:N". NULL takes the "device" setting.
    pub device: *const c_char,
    /// The client's name in memory reports. With NULL it gets a number.
    pub label: *const c_char,
}

// SAFETY: it begins with its size, and zeros are its defaults.
unsafe impl Growing for keel_open_options {
    const FIRST_SIZE: usize = 24;
}

/// Opens a client. The first client on a device creates its context, and later ones take microseconds. Any thread may
/// use it, and its calls run in order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_open(options: *const keel_open_options, client: *mut keel_client) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (client, options) = unsafe { (Output::new(client, "client")?, convert::options(options)?) };
        // SAFETY: as above.
        let device = unsafe { optional_text(options.device, "options->device") }?.map(DeviceName::parse).transpose()?;
        // SAFETY: as above.
        let label = unsafe { optional_text(options.label, "options->label") }?;
        ensure!(
            options.flags & !KEEL_QUEUE_WARNINGS == 0,
            InvalidArgument,
            "options->flags is {:#x}, which has unknown bits",
            options.flags
        );
        client.set(runtime::open(device, options.flags & KEEL_QUEUE_WARNINGS != 0, label)?)
    })
}

/// Closes a client. It invalidates the client's handles, waits for its queued work, and frees whatever no other client
/// holds. Closing 0 does nothing.
#[unsafe(no_mangle)]
pub extern "C" fn keel_close(client: keel_client) -> keel_status {
    release_as::<std::sync::Arc<crate::client::Client>>(client, "client")
}

/// Waits until all of the client's work has finished. A kernel's fault is reported here, if no earlier call has
/// reported it.
#[unsafe(no_mangle)]
pub extern "C" fn keel_synchronize(client: keel_client) -> keel_status {
    guard(|| on_client(client, |call| call.queue().synchronize()))
}

/// Switches one of the client's warnings on or off: "host_copy", "small_grid", "unread_result", "cpu_fallback",
/// "workspace_off", "blobs_dropped", "channel_broadcast", "bayer_offset", "memory_spill", "negative_strides", or "all".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_warning_enable(client: keel_client, id: *const c_char, on: i32) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| find_client(client)?.warnings.enable(unsafe { text(id, "id") }?, on != 0))
}

/// Takes the oldest warning of a client opened with KEEL_QUEUE_WARNINGS. Both outputs are NULL when there is none,
/// and otherwise valid until this thread takes another.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_warning_next(
    client: keel_client,
    id: *mut *const c_char,
    message: *mut *const c_char,
) -> keel_status {
    thread_local! {
        static ID: Lent = Lent::default();
        static MESSAGE: Lent = Lent::default();
    }
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (id, message) = unsafe { (Output::new(id, "id")?, Output::new(message, "message")?) };
        let next = find_client(client)?.warnings.take_next();
        let lent = next.and_then(|(warning, text)| lend(&ID, Some(warning.id())).zip(lend(&MESSAGE, Some(&text))));
        let lent = lent.unwrap_or((std::ptr::null(), std::ptr::null()));
        id.set(lent.0).and(message.set(lent.1))
    })
}
