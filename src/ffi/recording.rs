use super::array::{dense_layout, keel_dtype, keel_order};
use super::convert::{self, Growing, Output};
use super::guard::{find_array, find_client, guard};
use super::operation::choose;
use super::status::*;
use crate::base::{Result, ensure};
use crate::ops::lowering::check_flags;
use crate::pipeline::{MAX_SLOTS, Recording, WhenBusy};
use crate::runtime::{self, Object, Owned};
use std::ffi::c_char;
use std::sync::Arc;
use std::time::Duration;

/// For keel_record_output: it is not downloaded. Get it with keel_ticket_array.
pub const KEEL_STAY_ON_DEVICE: u32 = 1;

/// What a submit does when every slot is busy: a KEEL_BUSY_* value.
pub type keel_when_busy = i32;

pub const KEEL_BUSY_WAIT: keel_when_busy = 0;
/// It waits up to timeout_ms, then fails with KEEL_ERROR_TIMEOUT.
pub const KEEL_BUSY_TIME_OUT: keel_when_busy = 1;
/// It succeeds at once, with ticket 0.
pub const KEEL_BUSY_DROP: keel_when_busy = 2;

#[repr(C)]
pub struct keel_pipeline_options {
    pub size: u32,
    /// How many frames may be in flight or have a ticket, up to 64. 0 means 4.
    pub slots: i32,
    pub when_busy: keel_when_busy,
    pub timeout_ms: u32,
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_pipeline_options {
    const FIRST_SIZE: usize = 16;
}

fn find_recording(recording: keel_recording) -> Result<Arc<Owned<Recording>>> {
    runtime::resolve(recording, "recording")
}

/// Begins to record a pipeline. From now on the client's operations, launches, copies and fills are recorded instead of
/// being run. The arrays that it makes are placeholders for each frame's arrays, and have no memory. Releasing the
/// recording abandons it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_record_begin(client: keel_client, recording: *mut keel_recording) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let recording = unsafe { Output::new(recording, "recording") }?;
        let begun = Owned::new(client, Recording::begin(&find_client(client)?)?);
        recording.set(runtime::insert(client, Object::Recording(begun))?)
    })
}

/// Declares the pipeline's next input, for which each submit gives a value. An input of rank 0 is a number that can
/// change from frame to frame. It can be a threshold's level, an operand of an expression, or a kernel's argument of
/// that type, by value or by pointer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_record_input(
    recording: keel_recording,
    dtype: keel_dtype,
    rank: i32,
    shape: *const i64,
    order: keel_order,
    array: *mut keel_array,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (array, layout) = unsafe { (Output::new(array, "array")?, dense_layout(dtype, rank, shape, order)?) };
        let recording = find_recording(recording)?;
        array.set(recording.input(layout, |input| runtime::insert(recording.client, Object::Array(input)))?)
    })
}

/// Names an output: what this array or view holds at the end of each frame. `flags` is 0 or KEEL_STAY_ON_DEVICE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_record_output(
    recording: keel_recording,
    name: *const c_char,
    array: keel_array,
    flags: u32,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let name = unsafe { convert::text(name, "name") }?;
        check_flags(flags, KEEL_STAY_ON_DEVICE)?;
        find_recording(recording)?.output(name, find_array(array, "array")?, flags != 0)
    })
}

/// Makes the pipeline, with all of its device memory, and releases the recording. After a failure the recording stays
/// open. The pipeline keeps every kernel and array that it uses, so their handles may be released.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_record_end(
    recording: keel_recording,
    options: *const keel_pipeline_options,
    pipeline: *mut keel_pipeline,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (pipeline, options) = unsafe { (Output::new(pipeline, "pipeline")?, convert::options(options)?) };
        let slots = if options.slots == 0 { 4 } else { options.slots };
        ensure!(
            (1..=MAX_SLOTS as i32).contains(&slots),
            InvalidArgument,
            "slots is {slots}; it must be 1 to {MAX_SLOTS}"
        );
        let when_busy = choose!("when_busy": options.when_busy,
            KEEL_BUSY_WAIT => WhenBusy::Wait,
            KEEL_BUSY_TIME_OUT => WhenBusy::TimeOut(Duration::from_millis(options.timeout_ms.into())),
            KEEL_BUSY_DROP => WhenBusy::Drop,
        )?;
        let found = find_recording(recording)?;
        let made = runtime::insert(found.client, Object::Pipeline(Arc::new(found.end(slots as usize, when_busy)?)))?;
        // Another thread may have released it meanwhile, which comes to the same.
        let _ = runtime::release(recording);
        pipeline.set(made)
    })
}
