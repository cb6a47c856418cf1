//! Queues, and the bookkeeping that orders work between them.
//!
//! A queue numbers its commands, and memory remembers the numbers of its last uses. No event is recorded until
//! another queue really has to wait, so work that stays on one queue pays nothing.

use super::tape::{self, Tape, TapeStream};
use crate::base::{Result, persist};
use crate::device::{Block, Command, Device, Event, ForeignStream, Stream};
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Release};

/// A stream for one generation of its device.
pub struct Queue {
    pub(super) stream: Box<dyn Stream>,
    pub generation: u64,
    /// Written only by the thread that holds the queue's client, which spares each command an atomic addition.
    submitted: AtomicU64,
    /// Counted apart, because any thread may free an array or end an access.
    waits: AtomicU64,
    /// All commands up to this one are known to have finished.
    completed: AtomicU64,
    /// Where its commands go, if it is a recording.
    tape: Option<Arc<Mutex<Tape>>>,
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
        Arc::new(Self { stream, generation, submitted: 0.into(), waits: 0.into(), completed: 0.into(), tape })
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

    pub fn check_fault_is_known(&self) -> Result {
        self.stream.check_fault_is_known()
    }

    pub fn note_complete(&self, position: u64) {
        self.completed.fetch_max(position, Release);
    }

    /// Holds later work back until the event has happened.
    pub fn wait(&self, event: &dyn Event) -> Result {
        // It counts, so that this queue is not taken to be complete while it still waits.
        self.stream.wait(event).map(|()| _ = self.waits.fetch_add(1, Release))
    }

    #[inline]
    fn wait_for(&self, earlier: &Use) -> Result {
        let is_ordered =
            std::ptr::eq(self, &*earlier.queue) || earlier.is_complete() || earlier.was_cut_off(self.generation);
        if is_ordered {
            return Ok(());
        }
        self.follow(&earlier.queue)
    }

    #[inline(never)]
    fn follow(&self, other: &Self) -> Result {
        self.wait(&*other.record(false)?)
    }

    pub fn as_foreign(&self) -> ForeignStream {
        self.stream.as_foreign()
    }

    /// Holds the foreign stream back until this queue's work so far has finished.
    pub(super) fn lead_foreign(&self, stream: ForeignStream) -> Result {
        self.order_streams(self.as_foreign(), stream)
    }

    /// Holds this queue back until the foreign stream's work so far has finished.
    pub(super) fn follow_foreign(&self, stream: ForeignStream) -> Result {
        self.order_streams(stream, self.as_foreign())
    }

    fn order_streams(&self, earlier: ForeignStream, later: ForeignStream) -> Result {
        let outcome = if earlier == later { Ok(()) } else { self.stream.order_foreign(earlier, later) };
        self.waits.fetch_add(1, Release);
        outcome
    }
}

/// A point in a queue.
struct Use {
    queue: Arc<Queue>,
    position: u64,
}

impl Use {
    fn now(queue: &Arc<Queue>) -> Self {
        Self { queue: queue.clone(), position: queue.position() }
    }

    fn is_on(&self, queue: &Arc<Queue>) -> bool {
        Arc::ptr_eq(&self.queue, queue)
    }

    fn is_complete(&self) -> bool {
        self.queue.completed.load(Acquire) >= self.position
    }

    /// Whether a reset came before this was known to have finished.
    fn was_cut_off(&self, generation: u64) -> bool {
        self.queue.generation < generation && !self.is_complete()
    }
}

/// The last write to some memory, and the reads since.
#[derive(Default)]
pub struct Uses {
    writer: Option<Use>,
    readers: SmallVec<[Use; 1]>,
}

impl Uses {
    pub fn order_read(&self, queue: &Arc<Queue>) -> Result {
        // A queue that has read since the write has waited for it already.
        let has_waited = self.readers.iter().any(|reader| reader.is_on(queue));
        if has_waited { Ok(()) } else { self.order_after_writer(queue) }
    }

    #[inline]
    pub(super) fn order_after_writer(&self, queue: &Queue) -> Result {
        self.writer.iter().try_for_each(|writer| queue.wait_for(writer))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.writer.is_none() && self.readers.is_empty()
    }

    /// For an arena: takes over a part's uses, all of which its next write must follow.
    pub(super) fn absorb(&mut self, part: Self) {
        for taken in part.writer.into_iter().chain(part.readers).filter(|taken| !taken.is_complete()) {
            match self.readers.iter_mut().find(|reader| reader.is_on(&taken.queue)) {
                Some(reader) => reader.position = reader.position.max(taken.position),
                None => self.readers.push(taken),
            }
        }
    }

    pub fn order_write(&self, queue: &Arc<Queue>) -> Result {
        self.order_after_writer(queue)?;
        self.readers.iter().try_for_each(|reader| queue.wait_for(reader))
    }

    pub fn record_read(&mut self, queue: &Arc<Queue>) {
        match self.readers.iter_mut().find(|reader| reader.is_on(queue)) {
            Some(reader) => reader.position = queue.position(),
            None => {
                self.readers.retain(|reader| !reader.is_complete() && !reader.was_cut_off(queue.generation));
                self.readers.push(Use::now(queue));
            }
        }
    }

    pub fn record_write(&mut self, queue: &Arc<Queue>) {
        self.readers.clear();
        match &mut self.writer {
            Some(writer) if writer.is_on(queue) => writer.position = queue.position(),
            writer => *writer = Some(Use::now(queue)),
        }
    }

    pub(super) fn wait_on_host(&self) -> Result {
        let unfinished = self.writer.iter().chain(&self.readers).filter(|earlier| !earlier.is_complete());
        unfinished.map(|earlier| &earlier.queue).try_for_each(|queue| queue.synchronize())
    }

    /// If the last write was in an earlier generation: which, and whether it was known to have finished.
    #[inline]
    pub(super) fn write_before(&self, generation: u64) -> Option<(u64, bool)> {
        let earlier = self.writer.as_ref().filter(|writer| writer.queue.generation < generation);
        earlier.map(|writer| (writer.queue.generation, writer.is_complete()))
    }

    /// The queue of the latest user, on which a free has least to wait for.
    pub(super) fn last_queue(&self) -> Option<&Arc<Queue>> {
        self.readers.last().or(self.writer.as_ref()).map(|last| &last.queue)
    }
}
