use super::arg::keel_arg;
use super::convert::{self, Growing, Output, fill_info};
use super::guard::{find_client, guard};
use super::status::*;
use crate::base::Result;
use crate::pipeline::{Pipeline, Statistics};
use crate::runtime::{self, IssuedTicket, Object};
use smallvec::SmallVec;
use std::sync::Arc;

/// Rates and latencies are of the last 1024 frames. Times are 0 until a frame is done.
#[repr(C)]
pub struct keel_pipeline_info {
    pub size: u32,
    pub slots: i32,
    /// All of the pipeline's device memory. The next field is the part of it that holds temporaries.
    pub device_bytes: u64,
    pub temporary_bytes: u64,
    /// The number of frames that got a ticket. The next field counts those that are done or have failed.
    pub submitted: u64,
    pub completed: u64,
    pub failed: u64,
    /// Frames that found every slot busy.
    pub dropped: u64,
    pub timed_out: u64,
    pub frames_per_second: f64,
    /// From the call of submit until Keel sees the frame done, in a wait, a poll or a later submit.
    pub latency_p50_ms: f64,
    pub latency_p90_ms: f64,
    pub latency_p99_ms: f64,
    pub latency_max_ms: f64,
    /// A frame's median time in each stage. Stages overlap, so the longest bounds the rate.
    pub upload_ms: f64,
    pub compute_ms: f64,
    pub download_ms: f64,
}

// SAFETY: it begins with its size, and holds only numbers.
unsafe impl Growing for keel_pipeline_info {
    const FIRST_SIZE: usize = 128;
}

fn find_pipeline(pipeline: keel_pipeline) -> Result<Arc<Pipeline>> {
    runtime::resolve(pipeline, "pipeline")
}

/// # Safety
/// The pointers must be valid and, unless it waits for them, the host arrays until the frame is consumed.
unsafe fn submit(
    [client, pipeline]: [keel_handle; 2],
    (inputs, count): (*const keel_arg, usize),
    stamp: u64,
    ticket: *mut keel_ticket,
    waits_for_input: bool,
) -> keel_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let ticket = Output::new(ticket, "ticket")?;
        find_client(client)?.check_not_recording("a submit")?;
        let convert = |(at, input): (usize, &keel_arg)| {
            input.for_pipeline().map_err(|error| error.about(format_args!("inputs[{at}]")))
        };
        let inputs = convert::list(inputs, count, "inputs")?
            .iter()
            .enumerate()
            .map(convert)
            .collect::<Result<SmallVec<[_; 4]>>>()?;
        // Only the engine is held, so that releasing the pipeline can end a wait for a slot.
        let engine = find_pipeline(pipeline)?.engine();
        let Some(issued) = engine.submit(&inputs, stamp, waits_for_input)? else { return ticket.set(0) };
        let issued = Arc::new(IssuedTicket::new(issued));
        // With no ticket, the caller could never learn when its buffers are free.
        let settle = |_: &_| _ = issued.wait(crate::pipeline::Stage::Consumed, None);
        ticket.set(runtime::insert(client, Object::Ticket(issued.clone())).inspect_err(settle)?)
    })
}

/// Submits one frame to a pipeline. `inputs` follow the order of keel_record_input: each is a host array in ordinary or
/// pinned memory, an array on the device, or for rank 0 a number; strides may be any. It has finished with host memory
/// when it returns. `stamp` is any number of your choice, and is returned by keel_ticket_describe. Release the ticket
/// to free the frame's slot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_submit(
    client: keel_client,
    pipeline: keel_pipeline,
    inputs: *const keel_arg,
    count: usize,
    stamp: u64,
    ticket: *mut keel_ticket,
) -> keel_status {
    // SAFETY: the caller's pointers are valid.
    unsafe { submit([client, pipeline], (inputs, count), stamp, ticket, true) }
}

/// Like keel_pipeline_submit, but it does not wait for the device to read pinned memory. Leave the buffers alone until
/// the ticket has reached KEEL_STAGE_CONSUMED.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_submit_async(
    client: keel_client,
    pipeline: keel_pipeline,
    inputs: *const keel_arg,
    count: usize,
    stamp: u64,
    ticket: *mut keel_ticket,
) -> keel_status {
    // SAFETY: the caller's pointers are valid, and the buffers stay so until the frame is consumed.
    unsafe { submit([client, pipeline], (inputs, count), stamp, ticket, false) }
}

/// Gives a pipeline's memory use and statistics.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_pipeline_describe(pipeline: keel_pipeline, info: *mut keel_pipeline_info) -> keel_status {
    let describe = || {
        let pipeline = find_pipeline(pipeline)?;
        let Statistics { counts, frames_per_second, latencies, stages } = pipeline.statistics();
        let ([latency_p50_ms, latency_p90_ms, latency_p99_ms, latency_max_ms], [upload_ms, compute_ms, download_ms]) =
            (latencies, stages);
        Ok(keel_pipeline_info {
            size: 0,
            slots: pipeline.slots() as i32,
            device_bytes: pipeline.device_bytes() as u64,
            temporary_bytes: pipeline.temporary_bytes() as u64,
            submitted: counts.submitted,
            completed: counts.completed,
            failed: counts.failed,
            dropped: counts.dropped,
            timed_out: counts.timed_out,
            frames_per_second,
            latency_p50_ms,
            latency_p90_ms,
            latency_p99_ms,
            latency_max_ms,
            upload_ms,
            compute_ms,
            download_ms,
        })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, describe) })
}
