use super::convert::{self, Growing, Output, fill_info};
use super::guard::guard;
use super::operation::choose;
use super::status::*;
use super::transfer::{host_array, keel_host_array};
use crate::base::Result;
use crate::pipeline::Stage;
use crate::runtime::{self, IssuedTicket};
use std::ffi::c_char;
use std::sync::Arc;
use std::time::Duration;

/// How far a frame has come: a KEEL_STAGE_* value.
pub type keel_stage = i32;

/// Its outputs are ready, and so are those of every earlier frame.
pub const KEEL_STAGE_DONE: keel_stage = 0;
/// The buffers that it was submitted from are free again.
pub const KEEL_STAGE_CONSUMED: keel_stage = 1;

/// A timeout that never expires.
pub const KEEL_FOREVER: i32 = -1;

#[repr(C)]
pub struct keel_ticket_info {
    pub size: u32,
    pub reserved: u32,
    /// The frame's sequence number in its pipeline, from 0.
    pub number: u64,
    /// The stamp that was passed to the submit.
    pub stamp: u64,
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_ticket_info {
    const FIRST_SIZE: usize = 24;
}

fn find_ticket(ticket: keel_ticket) -> Result<Arc<IssuedTicket>> {
    runtime::resolve(ticket, "ticket")
}

fn stage_from(stage: keel_stage) -> Result<Stage> {
    choose!("stage": stage, KEEL_STAGE_DONE => Stage::Done, KEEL_STAGE_CONSUMED => Stage::Consumed)
}

/// Waits for the frame to reach a stage. It fails with KEEL_ERROR_TIMEOUT, after which it can be called again, or with
/// the frame's own error. A negative timeout waits for ever.
#[unsafe(no_mangle)]
pub extern "C" fn keel_ticket_wait(ticket: keel_ticket, stage: keel_stage, timeout_ms: i32) -> keel_status {
    guard(|| find_ticket(ticket)?.wait(stage_from(stage)?, u64::try_from(timeout_ms).ok().map(Duration::from_millis)))
}

/// Sets `*has_reached` to 1 or 0 without waiting, or fails with the frame's own error.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_poll(
    ticket: keel_ticket,
    stage: keel_stage,
    has_reached: *mut i32,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let has_reached = unsafe { Output::new(has_reached, "has_reached") }?;
        has_reached.set(find_ticket(ticket)?.has_reached(stage_from(stage)?)?.into())
    })
}

/// Gives a file descriptor for poll or epoll, or on Windows an event's HANDLE, which becomes ready when the frame
/// reaches the stage or fails; keel_ticket_poll then says which. The ticket owns it, so do not close it, or use it
/// after the ticket is released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_os_handle(
    ticket: keel_ticket,
    stage: keel_stage,
    handle: *mut i64,
) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(handle, "handle") }?.set(find_ticket(ticket)?.signal(stage_from(stage)?)?.handle()))
}

/// Waits for the frame, and describes an output in the host memory that it was downloaded to, with no copy. That memory
/// is valid until the ticket is released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_output(
    ticket: keel_ticket,
    name: *const c_char,
    output: *mut keel_host_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (output, name) = unsafe { (Output::new(output, "output")?, convert::text(name, "name")?) };
        let (data, layout) = find_ticket(ticket)?.on_host(name)?;
        output.set(keel_host_array::of(data.cast(), &layout))
    })
}

/// Waits for the frame, and copies an output into host memory of the same type and shape, with any strides.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_read(
    ticket: keel_ticket,
    name: *const c_char,
    host: *const keel_host_array,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    guard(|| unsafe { find_ticket(ticket)?.read(convert::text(name, "name")?, &host_array(host)?) })
}

/// Waits for the frame, and gives any output as an array on the device, with no copy. Releasing the ticket releases
/// the array too, once the work that uses it is done. A view of it, an access to it or a retained handle keeps the
/// frame's slot busy for longer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_array(
    client: keel_client,
    ticket: keel_ticket,
    name: *const c_char,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, name) = unsafe { (Output::new(array, "array")?, convert::text(name, "name")?) };
        array.set(find_ticket(ticket)?.issue_array(client, name)?)
    })
}

/// Waits for the frame, and gives how many blobs it had, which may be more than their table has rows. `name` is an
/// output that is a table from keel_image_components, or that the pipeline computes from one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_blob_count(
    ticket: keel_ticket,
    name: *const c_char,
    count: *mut i64,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (count, name) = unsafe { (Output::new(count, "count")?, convert::text(name, "name")?) };
        count.set(find_ticket(ticket)?.blob_count(name)?.into())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_ticket_describe(ticket: keel_ticket, info: *mut keel_ticket_info) -> keel_status {
    let describe = || {
        find_ticket(ticket).map(|ticket| keel_ticket_info {
            size: 0,
            reserved: 0,
            number: ticket.number(),
            stamp: ticket.stamp(),
        })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, describe) })
}
