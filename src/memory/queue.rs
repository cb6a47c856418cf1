//! Queues, and the bookkeeping that orders work between them.
//!
//! A queue numbers its commands, and memory remembers the numbers of its last uses. No event is recorded until
//! another queue really has to wait, so work that stays on one queue pays nothing.

use super::tape::{self, Tape, TapeStream};
use crate::base::{Result, persist};
use crate::device::routine::Routine;
use crate::device::{Address, Block, Command, Device, Event, ForeignStream, Places, Stream, Texture, TextureForm};
use parking_lot::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Acquire, Ordering::Release, Ordering::SeqCst};
use std::sync::{Arc, Weak};

/// A stream for one generation of its device. Memory does not keep it alive, so its owner must [`close`](Self::close) it.
pub struct Queue {
    pub(super) stream: Box<dyn Stream>,
    pub generation: u64,
    /// Written only by the thread that holds the queue's client, which spares each command an atomic addition.
    submitted: AtomicU64,
    /// Counted apart, because any thread may free an array or end an access.
    waits: AtomicU64,
    pub(super) progress: Arc<Progress>,
    /// Where its commands go, if it is a recording.
    tape: Option<Arc<Mutex<Tape>>>,
    is_closed: AtomicBool,
}

/// What memory remembers of a queue. An array may outlive its client by far, and a stream is too costly to keep for it.
pub(super) struct Progress {
    pub generation: u64,
    /// All commands up to this one are known to have finished.
    completed: AtomicU64,
    pub queue: Weak<Queue>,
}

impl Queue {
    pub fn new(device: &dyn Device) -> Result<Arc<Self>> {
        let (generation, stream) = (device.generation()?, device.create_stream()?);
        // A worker can end at any moment, and the next one's stream must never be given the last one's addresses.
        if device.generation()? != generation {
            stream.check_fault_is_known()?;
            return Self::new(device);
        }
        Ok(Self::on(stream, generation, None))
    }

    fn on(stream: Box<dyn Stream>, generation: u64, tape: Option<Arc<Mutex<Tape>>>) -> Arc<Self> {
        Arc::new_cyclic(|queue| {
            let progress = Arc::new(Progress { generation, completed: 0.into(), queue: queue.clone() });
            Self { stream, generation, submitted: 0.into(), waits: 0.into(), progress, tape, is_closed: false.into() }
        })
    }

    /// One that keeps its commands on a tape.
    pub fn recording(tape: Arc<Mutex<Tape>>, generation: u64) -> Arc<Self> {
        Self::on(Box::new(TapeStream(tape.clone())), generation, Some(tape))
    }

    #[inline]
    pub fn tape(&self) -> Option<&Arc<Mutex<Tape>>> {
        self.tape.as_ref()
    }

    pub fn shares_tape_with(&self, other: &Self) -> bool {
        self.tape().zip(other.tape()).is_some_and(|(ours, theirs)| Arc::ptr_eq(ours, theirs))
    }

    #[inline]
    pub fn check_not_recording(&self, what: &str, remedy: &str) -> Result {
        if self.tape.is_some() { Err(tape::refusal(what, remedy)) } else { Ok(()) }
    }

    /// The seam that all device work passes.
    ///
    /// # Safety
    /// All memory that the command names must stay valid until it has run; a [`Lease`](super::Lease) sees to that.
    #[inline]
    pub unsafe fn submit(&self, command: &Command) -> Result {
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.stream.submit(command) };
        self.count_command();
        outcome
    }

    pub(super) fn allocate(&self, bytes: usize) -> Result<Block> {
        self.stream.allocate(bytes).inspect(|_| self.count_command())
    }

    /// # Safety
    /// As for [`Stream::create_texture`].
    pub unsafe fn create_texture(&self, form: &TextureForm, texels: Address) -> Result<Box<dyn Texture>> {
        // SAFETY: the caller's promise.
        unsafe { self.stream.create_texture(form, texels) }.inspect(|_| self.count_command())
    }

    /// Gives the bytes of its work area.
    pub fn plan(&self, routine: &Routine) -> Result<usize> {
        self.stream.plan(routine, &Places::find)
    }

    fn count_command(&self) {
        self.submitted.store(self.submitted.load(Acquire) + 1, Release);
    }

    pub fn position(&self) -> u64 {
        self.submitted.load(Acquire) + self.waits.load(Acquire)
    }

    pub fn record(&self, timed: bool) -> Result<Box<dyn Event>> {
        self.stream.record(timed)
    }

    pub fn synchronize(&self) -> Result {
        let position = self.position();
        // Callers go on to free what the work uses, so a wait must not give up while that may still run.
        persist(|| self.stream.synchronize()).map(|()| self.note_complete(position))
    }

    /// Waits for its work, so that no later user of the memory needs its stream.
    pub fn close(&self) -> Result {
        self.is_closed.store(true, SeqCst);
        self.synchronize()
    }

    pub fn check_fault_is_known(&self) -> Result {
        self.stream.check_fault_is_known()
    }

    pub fn note_complete(&self, position: u64) {
        self.progress.completed.fetch_max(position, Release);
    }

    /// Holds later work back until the event has happened.
    pub fn wait(&self, event: &dyn Event) -> Result {
        // It counts, so that this queue is not taken to be complete while it still waits.
        self.stream.wait(event).map(|()| _ = self.waits.fetch_add(1, Release))
    }

    #[inline]
    pub(super) fn wait_for(&self, earlier: &Use) -> Result {
        if earlier.is_on(self) { Ok(()) } else { self.follow(earlier) }
    }

    #[inline(never)]
    fn follow(&self, earlier: &Use) -> Result {
        earlier.still_running_on(self.generation).map_or(Ok(()), |other| self.wait(&*other.record(false)?))
    }

    pub fn as_foreign(&self) -> ForeignStream {
        self.stream.as_foreign()
    }

    /// Holds the foreign stream back until this queue's work so far has finished.
    pub(super) fn lead_foreign(&self, stream: ForeignStream) -> Result {
        self.order_streams(self.as_foreign(), stream)
    }

    /// Holds this queue back until the foreign stream's work so far has finished.
    pub fn follow_foreign(&self, stream: ForeignStream) -> Result {
        self.order_streams(stream, self.as_foreign())?;
        // An access can end after its client has closed, and then nothing else would wait for it.
        if self.is_closed.load(SeqCst) { self.synchronize() } else { Ok(()) }
    }

    fn order_streams(&self, earlier: ForeignStream, later: ForeignStream) -> Result {
        let outcome = if earlier == later { Ok(()) } else { self.stream.order_foreign(earlier, later) };
        self.waits.fetch_add(1, SeqCst);
        outcome
    }
}

/// A point in a queue.
pub(super) struct Use {
    pub progress: Arc<Progress>,
    pub position: u64,
}

impl Use {
    pub fn now(queue: &Queue) -> Self {
        Self { progress: queue.progress.clone(), position: queue.position() }
    }

    #[inline]
    pub fn is_on(&self, queue: &Queue) -> bool {
        Arc::ptr_eq(&self.progress, &queue.progress)
    }

    pub fn is_complete(&self) -> bool {
        self.progress.completed.load(Acquire) >= self.position
    }

    /// Its queue, unless it has finished, or was cut off by a reset before this generation, or the queue has gone.
    pub fn still_running_on(&self, generation: u64) -> Option<Arc<Queue>> {
        if self.is_complete() || self.progress.generation < generation { None } else { self.progress.queue.upgrade() }
    }
}
