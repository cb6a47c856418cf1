//! Record a frame's work once, then replay it for each frame, with uploads, work and downloads overlapping.
//!
//! Each frame in flight has a slot: a queue, a graph, and memory for its inputs and outputs. Each of a frame's three
//! stages also waits for the same stage of the frame before, so frames finish in order and can share temporaries.

mod blobs;
mod frames;
mod packing;
mod recording;
mod replay;
mod schedule;
mod slot;
mod statistics;
mod submit;
mod ticket;
mod watcher;

pub use frames::{Stage, WhenBusy};
pub use recording::Recording;
pub use statistics::Statistics;
pub use submit::Argument;
pub use ticket::Ticket;

use crate::base::Result;
use crate::client::{Call, Context};
use blobs::OverflowCheck;
use frames::Frames;
use parking_lot::Mutex;
use schedule::Schedule;
use slot::{Slot, Temporaries};
use std::sync::Arc;
use watcher::Watcher;

pub const MAX_SLOTS: usize = 64;

/// What a handle stands for. Its tickets, and a submit under way, keep the engine going after it has gone.
pub struct Pipeline(Arc<Engine>);

pub struct Engine {
    watcher: Watcher,
    // Dropped before the schedule, because that waits for the frames in flight.
    frames: Arc<Frames>,
    /// Held throughout a submit, which puts frames in one order.
    temporaries: Mutex<Temporaries>,
    schedule: Schedule,
    context: Arc<Context>,
    slots: usize,
    when_busy: WhenBusy,
}

impl Pipeline {
    /// Gets all of its device memory, and builds every graph, now.
    fn new(call: &Call, schedule: Schedule, slots: usize, when_busy: WhenBusy) -> Result<Self> {
        let (context, mut temporaries) = (call.shared_context(), Temporaries::default());
        let made = (0..slots).map(|_| Slot::new(&context, &schedule, &mut temporaries)).collect::<Result<_>>()?;
        let overflow = OverflowCheck::new(&schedule.blob_counts, call.warnings.clone());
        let (frames, temporaries) = (Arc::new(Frames::new(made, overflow)), Mutex::new(temporaries));
        Ok(Self(Arc::new(Engine {
            watcher: Watcher::default(),
            frames,
            temporaries,
            schedule,
            context,
            slots,
            when_busy,
        })))
    }

    pub fn engine(&self) -> Arc<Engine> {
        self.0.clone()
    }

    pub fn slots(&self) -> usize {
        self.0.slots
    }

    pub fn temporary_bytes(&self) -> usize {
        self.0.schedule.temporary_bytes
    }

    pub fn device_bytes(&self) -> usize {
        self.temporary_bytes() + self.slots() * self.0.schedule.frame_bytes
    }

    pub fn statistics(&self) -> Statistics {
        self.0.frames.statistics()
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        self.0.frames.close();
    }
}
