//! Leaving a neighbour's stream capture alone.
//!
//! While any thread captures in the global mode, as PyTorch does by default, the driver refuses to allocate, wait or
//! query for every other thread, and invalidates the capture too. A thread in the relaxed mode is exempt. Keel's work
//! is on streams of its own and is no part of such a capture, so it makes those calls in that mode.

use super::driver::{Driver, call};
use crate::base::{Result, persist};
use cudarc::driver::sys::{CUstream, CUstreamCaptureMode, CUstreamCaptureStatus};
use std::cell::Cell;
use std::marker::PhantomData;

thread_local! {
    /// Whether a guard further up the stack has set the mode, which spares those within it two calls of the driver.
    static IS_RELAXED: Cell<bool> = const { Cell::new(false) };
}

/// Keeps this thread in the relaxed mode, then restores the caller's.
pub struct Relaxed {
    driver: &'static Driver,
    /// `None` within another guard.
    callers: Option<u32>,
    _this_thread_only: PhantomData<*const ()>,
}

impl Relaxed {
    pub fn enter(driver: &'static Driver) -> Result<Self> {
        if IS_RELAXED.get() {
            return Ok(Self { driver, callers: None, _this_thread_only: PhantomData });
        }
        let mut mode = CUstreamCaptureMode::CU_STREAM_CAPTURE_MODE_RELAXED as u32;
        // SAFETY: the mode is a local.
        unsafe { call!(driver, cuThreadExchangeStreamCaptureMode(&mut mode)) }?;
        IS_RELAXED.set(true);
        Ok(Self { driver, callers: Some(mode), _this_thread_only: PhantomData })
    }
}

impl Drop for Relaxed {
    fn drop(&mut self) {
        let Some(mut mode) = self.callers else { return };
        IS_RELAXED.set(false);
        // SAFETY: the mode is one that the driver gave.
        let _ = persist(|| unsafe { call!(self.driver, cuThreadExchangeStreamCaptureMode(&mut mode)) });
    }
}

/// A user may capture on a client's stream, and any other question put to that stream would invalidate the capture.
///
/// # Safety
/// The stream must be live.
pub unsafe fn is_capturing(driver: &Driver, stream: CUstream) -> Result<bool> {
    let mut status = 0;
    // SAFETY: the output is a local; the rest is the caller's promise.
    unsafe { call!(driver, cuStreamIsCapturing(stream, &mut status)) }?;
    Ok(status != CUstreamCaptureStatus::CU_STREAM_CAPTURE_STATUS_NONE as u32)
}
