//! Streams and events, over a lane. Only an allocation or a plan waits for the worker.

use super::lane::Lane;
use super::link::{Link, new_id};
use super::objects::{RemoteGraph, RemoteTexture, translate};
use super::protocol::{Id, Question, Request, SharedAddress, Work};
use crate::base::{Error, Pages, Receipt, Result, error, settings};
use crate::device::routine::Routine;
use crate::device::{Address, Block, Command, Event, ForeignStream, Places, Stream, Texture, TextureForm, own};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Larger transfers come here through pinned memory already.
const BOUNCE_BYTES: usize = 512 << 10;

pub struct RemoteStream {
    link: Arc<Link>,
    lane: Arc<Lane>,
    /// The numbers of the last command, and of the last that used the bounce buffer.
    last_work: AtomicU64,
    last_bounce: AtomicU64,
    /// Whether this stream's user has heard that the worker ended.
    told: Receipt,
}

impl RemoteStream {
    pub fn new(link: Arc<Link>) -> Result<Self> {
        Ok(Self { lane: link.take_lane()?, link, last_work: 0.into(), last_bounce: 0.into(), told: Receipt::default() })
    }

    fn tell(&self, error: Error) -> Error {
        if self.link.status.check_alive().is_ok() { error } else { error.with_receipt(&self.told) }
    }

    fn send(&self, request: &Request) -> Result<u64> {
        self.lane.send(&self.link.status, request).map_err(|error| self.tell(error))
    }

    fn run(&self, work: Work) -> Result<u64> {
        self.send(&Request::Run { work, is_watched: false })
    }

    /// Waits until the last copy through it is over.
    fn bounce(&self) -> Result<(SharedAddress, *mut u8)> {
        let share = || {
            Pages::shared_once(BOUNCE_BYTES).and_then(|mut pages| {
                let (id, _) = self.link.share(&pages)?;
                pages.source = None;
                Ok((id, pages))
            })
        };
        let (id, pages) = self.lane.bounce.get_or_try_init(share)?;
        self.lane.wait_for(&self.link.status, self.last_bounce.load(Relaxed))?;
        Ok((SharedAddress { pages: *id, offset: 0 }, pages.start()))
    }

    /// # Safety
    /// The host's range must be valid to read.
    unsafe fn upload(&self, host: *const u8, device: Address, bytes: usize) -> Result {
        if let Some(from) = self.link.place_of(host, bytes) {
            return self.run(Work::Upload { from, to: device, bytes }).map(drop);
        }
        (0..bytes).step_by(BOUNCE_BYTES).try_for_each(|at| {
            let ((from, buffer), bytes) = (self.bounce()?, BOUNCE_BYTES.min(bytes - at));
            // SAFETY: the piece lies within the host's range and the buffer, which the device is not using.
            unsafe { buffer.copy_from_nonoverlapping(host.add(at), bytes) };
            self.run(Work::Upload { from, to: device + at as u64, bytes })
                .map(|number| self.last_bounce.store(number, Relaxed))
        })
    }

    /// # Safety
    /// The host's range must be valid to write.
    unsafe fn download(&self, device: Address, host: *mut u8, bytes: usize) -> Result {
        if let Some(to) = self.link.place_of(host, bytes) {
            return self.run(Work::Download { from: device, to, bytes }).map(drop);
        }
        (0..bytes).step_by(BOUNCE_BYTES).try_for_each(|at| {
            let ((to, buffer), bytes) = (self.bounce()?, BOUNCE_BYTES.min(bytes - at));
            self.lane.wait_for(&self.link.status, self.run(Work::Download { from: device + at as u64, to, bytes })?)?;
            // SAFETY: as in `upload`.
            unsafe { buffer.copy_to_nonoverlapping(host.add(at), bytes) };
            Ok(())
        })
    }

    fn compute(&self, command: &Command, limit: Option<Duration>) -> Result {
        let status = &self.link.status;
        let send = |(work, kernels)| match kernels {
            Some(kernels) => self.lane.launch(status, work, kernels, limit).map(drop),
            None => self.run(work).map(drop),
        };
        match *command {
            // The limit is each kernel's, and nothing can be seen inside a graph.
            Command::Replay { graph } if limit.is_some() => {
                own::<RemoteGraph>(graph).steps().try_for_each(|step| send(step?))
            }
            _ => send(translate(command)?),
        }
    }
}

impl Stream for RemoteStream {
    fn allocate(&self, bytes: usize) -> Result<Block> {
        let block = self.lane.ask(&self.link.status, Question::Allocate(bytes)).map_err(|error| self.tell(error))?;
        Ok(Block { survives_reset: false, bytes, ..block })
    }

    unsafe fn free(&self, block: &Block) -> Result {
        self.send(&Request::Free(block.clone())).map(drop)
    }

    unsafe fn submit(&self, command: &Command) -> Result {
        // A copy has no limit, but the setting also says how soon a stopped worker is given up.
        let limit = self.link.status.note_timeout(settings::KERNEL_TIMEOUT_MS.get()?);
        // SAFETY: the caller vouches for the host's memory.
        let outcome = unsafe {
            match *command {
                Command::Upload { from, to, bytes } => self.upload(from, to, bytes),
                Command::Download { from, to, bytes } => self.download(from, to, bytes),
                _ => self.compute(command, limit),
            }
        };
        self.last_work.store(self.lane.sent(), Relaxed);
        outcome.map_err(|error| self.tell(error))
    }

    unsafe fn create_texture(&self, form: &TextureForm, texels: Address) -> Result<Box<dyn Texture>> {
        let id = new_id();
        let handle = self.lane.ask(&self.link.status, Question::Texture { texture: id, form: *form, texels });
        Ok(Box::new(RemoteTexture { link: self.link.clone(), id, handle: handle.map_err(|error| self.tell(error))? }))
    }

    fn plan(&self, routine: &Routine, places: &dyn Fn() -> Result<Places>) -> Result<usize> {
        // Planning loads code, which holds the driver until the device is idle and would hide its progress.
        if self.link.status.has_timeouts() {
            self.link.synchronize().map_err(|error| self.tell(error))?;
        }
        let question = Question::Plan { routine: *routine, places: places()? };
        self.lane.ask(&self.link.status, question).map_err(|error| self.tell(error))
    }

    fn record(&self, timed: bool) -> Result<Box<dyn Event>> {
        let id = timed.then(new_id);
        let number = self.send(&Request::Record(id))?;
        Ok(Box::new(RemoteEvent { link: self.link.clone(), lane: self.lane.clone(), number, id }))
    }

    fn wait(&self, event: &dyn Event) -> Result {
        let event: &RemoteEvent = own(event);
        // An earlier worker's event has happened by now, or fails.
        if event.has_happened().map_err(|error| self.tell(error))? {
            return Ok(());
        }
        self.send(&Request::Wait { lane: event.lane.id, number: event.number }).map(drop)
    }

    fn synchronize(&self) -> Result {
        self.lane.wait_for(&self.link.status, self.lane.sent()).map_err(|error| self.tell(error))
    }

    /// A user whose work was cut off always hears. An idle one hears only if nobody has yet.
    fn check_fault_is_known(&self) -> Result {
        let Err(fault) = self.link.status.check_alive() else { return Ok(()) };
        let was_idle = self.lane.board.completed.get() >= self.last_work.load(Relaxed);
        if self.told.is_signed() || (was_idle && fault.is_old_news()) { Ok(()) } else { Err(self.tell(fault)) }
    }

    fn as_foreign(&self) -> ForeignStream {
        unreachable!("it takes no raw pointers")
    }

    fn order_foreign(&self, _earlier: ForeignStream, _later: ForeignStream) -> Result {
        unreachable!("it takes no raw pointers")
    }
}

impl Drop for RemoteStream {
    fn drop(&mut self) {
        if self.synchronize().is_ok() {
            self.link.give_back(self.lane.clone());
        }
    }
}

struct RemoteEvent {
    link: Arc<Link>,
    lane: Arc<Lane>,
    number: u64,
    /// For a timed one.
    id: Option<Id>,
}

impl RemoteEvent {
    fn wait_for_time(&self) -> Result<Id> {
        if let Some(ending) = self.link.status.ending.get() {
            return Err(error!(ContextLost, "{}, which destroyed this event; record another", ending.summary));
        }
        self.lane.wait_for(&self.link.status, self.number).map(|()| self.id.expect("it is timed"))
    }
}

impl Event for RemoteEvent {
    fn has_happened(&self) -> Result<bool> {
        self.lane.has_completed(&self.link.status, self.number)
    }

    fn milliseconds_since(&self, start: &dyn Event) -> Result<f64> {
        let (start, end) = (own::<Self>(start).wait_for_time()?, self.wait_for_time()?);
        self.link.ask(Question::Milliseconds { start, end })
    }
}

impl Drop for RemoteEvent {
    fn drop(&mut self) {
        // On its own lane, which keeps this behind the request that made it, unless that lane has closed.
        if let Some(object) = self.id
            && self.lane.send(&self.link.status, &Request::Release { object, after: Vec::new() }).is_err()
        {
            self.link.release(object);
        }
    }
}
