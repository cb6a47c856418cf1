//! What Keel's own streams are doing, and the unloading that has to wait for a quiet moment.
//!
//! The driver's ways of waiting for a whole context invalidate any neighbour's stream capture, so Keel keeps a list of
//! its streams and asks those. The driver also waits for every kernel on the GPU before it unloads a module. So a
//! released module is only retired, and goes at the next load, which waits in the same way, or when memory is wanted.
//! The same goes for the plans and handles of the libraries.

use super::capture::is_capturing;
use super::context::Context;
use super::driver::{Code, Driver, Raw};
use super::event::CudaEvent;
use crate::base::Result;
use cudarc::driver::sys::CUstream;
use std::collections::BTreeMap;
use std::sync::Arc;

/// With this many retired, a load waits for Keel's streams rather than add to them.
const MAX_RETIRED: usize = 256;

/// The objects of one generation.
#[derive(Default)]
pub struct Activity {
    /// By address.
    streams: BTreeMap<usize, Raw<CUstream>>,
    pub retired: Vec<Retired>,
}

/// Destroys a module, or a plan or handle of a library, once all of its work has finished.
pub type Retired = Box<dyn Fn(&Driver) -> Result + Send>;

impl Context {
    pub fn note_stream(&self, stream: Raw<CUstream>, generation: u64) {
        self.change_activity(generation, |activity| activity.streams.insert(stream.0.addr(), stream));
    }

    /// Comes before the stream is destroyed.
    pub fn forget_stream(&self, stream: Raw<CUstream>, generation: u64) {
        self.change_activity(generation, |activity| activity.streams.remove(&stream.0.addr()));
    }

    /// The object's work may still be queued, but no more may be submitted.
    pub fn retire(&self, generation: u64, destroy: Retired) {
        self.change_activity(generation, |activity| activity.retired.push(destroy));
    }

    /// Whether any of Keel's streams has work that has not finished.
    pub fn is_busy(&self) -> Result<bool> {
        let (_current, activity) = (self.enter()?, self.activity.lock());
        for stream in activity.streams.values() {
            // SAFETY: a stream is live while it is listed, and the lock keeps it so.
            if unsafe { is_capturing(self.driver, stream.0) }? {
                return Ok(true);
            }
            // SAFETY: as above.
            match unsafe { (self.driver.cuStreamQuery)(stream.0) } {
                Code::NOT_READY => return Ok(true),
                code => self.driver.check(code, "cuStreamQuery")?,
            }
        }
        Ok(false)
    }

    /// Waits for all that is on Keel's streams now, and then destroys what was retired before.
    pub fn settle(self: &Arc<Self>) -> Result {
        let current = self.enter()?;
        let mut activity = self.activity.lock();
        let (mut ends, mut knows_all) = (Vec::new(), true);
        for stream in activity.streams.values() {
            // SAFETY: the context is current; a stream is live while it is listed, and the lock keeps it so.
            unsafe {
                if is_capturing(self.driver, stream.0)? {
                    knows_all = false;
                } else {
                    ends.push(CudaEvent::record(self, current.generation, stream.0, false)?);
                }
            }
        }
        let retired = if knows_all { std::mem::take(&mut activity.retired) } else { Vec::new() };
        drop(activity);
        let waited = ends.iter().try_for_each(CudaEvent::wait);
        for destroy in retired {
            match waited {
                Ok(()) => self.clean_up(current.generation, destroy),
                Err(_) => self.retire(current.generation, destroy),
            }
        }
        waited
    }

    /// Destroys what is retired, unless that would wait for a client and can be put off.
    pub fn unload_retired_if_quiet(self: &Arc<Self>) -> Result {
        let retired = self.activity.lock().retired.len();
        if retired >= MAX_RETIRED || (retired > 0 && !self.is_busy()?) { self.settle() } else { Ok(()) }
    }
}
