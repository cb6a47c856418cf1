//! A frame as its submitter sees it: something to wait for, and then its outputs.

use super::Engine;
use super::frames::{Frame, Stage};
use super::schedule::Field;
use crate::array::{Array, ArrayRef, HostArray, Layout};
use crate::base::os::Signal;
use crate::base::patience::Patience;
use crate::base::{Error, Result, Status, ensure, error};
use crate::memory::{Backing, Storage};
use once_cell::sync::OnceCell;
use std::sync::Arc;
use std::time::Duration;

pub struct Ticket {
    /// For each stage, once asked for.
    signals: [OnceCell<Arc<Signal>>; 2],
    frame: Arc<Frame>,
    engine: Arc<Engine>,
}

/// Why a frame failed, from what its last event answered.
pub(super) fn explain(number: u64, cause: Error) -> Error {
    match cause.status {
        Status::ContextLost => error!(
            ContextLost,
            "another library reset the GPU before frame {number} was known to be done, so its results are lost; the \
             pipeline still works, so submit it again"
        ),
        _ => cause.about(format_args!("frame {number}")),
    }
}

impl Ticket {
    pub(super) fn new(engine: Arc<Engine>, frame: Arc<Frame>) -> Self {
        Self { signals: Default::default(), frame, engine }
    }

    pub fn number(&self) -> u64 {
        self.frame.number
    }

    pub fn stamp(&self) -> u64 {
        self.frame.stamp
    }

    pub fn has_reached(&self, stage: Stage) -> Result<bool> {
        self.engine.frames.has_reached(&self.frame, stage)
    }

    pub fn wait(&self, stage: Stage, limit: Option<Duration>) -> Result {
        let patience = Patience::new(limit);
        while !self.has_reached(stage)? {
            let (number, limit) = (self.number(), limit.unwrap_or_default());
            ensure!(!patience.has_run_out(), Timeout, "frame {number} is still under way after {limit:?}; wait again");
            patience.pause();
        }
        Ok(())
    }

    /// It is raised when the frame reaches the stage, or fails.
    pub fn signal(&self, stage: Stage) -> Result<&Signal> {
        let watch = || {
            let signal = Arc::new(Signal::new()?);
            self.engine.watcher.watch(&self.engine.frames, &self.frame, stage, &signal).map(|()| signal)
        };
        self.signals[stage as usize].get_or_try_init(watch).map(|signal| &**signal)
    }

    /// Waits for the frame. Returns where the output's first element is, and stays while the ticket lives.
    pub fn on_host(&self, name: &str) -> Result<(*mut u8, Layout)> {
        let output = self.engine.schedule.output(name)?;
        ensure!(
            !output.stays_on_device,
            InvalidArgument,
            "output '{name}' stays on the device; get it with keel_ticket_array"
        );
        self.wait(Stage::Done, None)?;
        let Field { offset, layout } = output.place;
        let results = self.frame.turn.slot().results.as_ref();
        Ok((results.map_or(std::ptr::null_mut(), |results| results.start().wrapping_add(offset)), layout))
    }

    pub fn read(&self, name: &str, host: &HostArray) -> Result {
        let layout = &self.engine.schedule.output(name)?.place.layout;
        layout.check_matches(&format!("output '{name}'"), &host.layout, "host")?;
        host.check_writable().map_err(|error| error.about("host"))?;
        let (packed, _) = self.on_host(name)?;
        // SAFETY: the output is gapless, with the host's elements, and the ticket holds it.
        unsafe { host.packed_like(layout).fill_from(packed) };
        Ok(())
    }

    /// Waits for the frame. Returns how many blobs it had for the table that the output is, or was computed from.
    pub fn blob_count(&self, name: &str) -> Result<i32> {
        let count = self.engine.schedule.blob_count(name)?;
        self.wait(Stage::Done, None).map(|()| count.read(self.frame.turn.slot()))
    }

    /// Waits for the frame. The array holds the frame's slot, so it can never show another frame.
    pub fn on_device(&self, name: &str) -> Result<ArrayRef> {
        let field = self.engine.schedule.output(name)?.place;
        self.wait(Stage::Done, None)?;
        let slot = self.frame.turn.slot();
        let (address, generation) = (slot.address_of(&field), slot.queue.generation);
        let backing = Backing::Foreign { address, generation, _owner: Box::new(self.frame.clone()) };
        let storage = Storage::new(&self.engine.context.memory, &slot.queue, backing, field.layout.bytes());
        Ok(ArrayRef::new(Array { storage, layout: field.layout }))
    }
}
