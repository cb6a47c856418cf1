//! The worker's end of a lane. It never waits in the driver: it puts a *marker* event after each batch of requests and
//! polls those, so that the host always knows how far the work has come.

use super::objects::{self, HostObjects};
use super::{flush_kernels_output, give_up};
use crate::base::patience::Patience;
use crate::base::{Error, Pages, Result, error};
use crate::device::isolated::board::{Board, SharedBoard, WorkerEnd};
use crate::device::isolated::protocol::{self, Id, Request};
use crate::device::{Event, Stream};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::sync::{Arc, mpsc};

/// A batch ends when no request waits, or at this many.
const MAX_BATCH: u64 = 32;
/// Watched work is held back while this many markers are out. That is enough to keep the device busy. With more, the
/// driver's queue could fill and block this thread, and other lanes' kernels would have more to be excused for.
const MAX_WATCHED_MARKERS: usize = 8;

pub struct Lane {
    board: Arc<SharedBoard>,
    /// Those not yet seen to have happened, each with the number of the last request that it stands for.
    markers: Mutex<VecDeque<(u64, Arc<dyn Event>)>>,
}

struct Server<'a> {
    objects: &'a HostObjects,
    lane: &'a Lane,
    end: WorkerEnd,
    stream: Box<dyn Stream>,
    /// Of the last request that was handled.
    number: u64,
    /// Whether the stream has work after its last marker.
    is_unmarked: bool,
}

/// Starts a lane's thread. If there is no thread or stream to be had, only the client that asked hears of it.
///
/// # Safety
/// No other lane may be opened on the same memory.
pub unsafe fn open(objects: &Arc<HostObjects>, id: Id, pages: Pages) -> Result {
    // SAFETY: the caller's promise.
    let (board, end) = unsafe { SharedBoard::attach(pages) }?;
    let (objects, (sender, receiver)) = (objects.clone(), mpsc::channel());
    let thread = std::thread::Builder::new().name("keel-lane".into()).spawn(move || {
        let lane = Arc::new(Lane { board, markers: Mutex::default() });
        objects.lanes.put(id, lane.clone());
        if let Err(error) = lane.serve(&objects, receiver.recv().expect("it is sent next")) {
            give_up(&error);
        }
        objects.lanes.take(id);
    });
    match thread {
        Ok(_) => sender.send(end).map_err(|_| error!(Internal, "a lane's thread has gone")),
        Err(cause) => refuse(end, error!(OutOfMemory, "the worker cannot start a thread: {cause}")),
    }
}

/// Answers the lane's first request.
fn refuse(mut end: WorkerEnd, why: Error) -> Result {
    end.write_answer(&objects::answer(Err::<(), _>(why))?, wait_for_host())
}

impl Lane {
    /// Until the host closes it.
    fn serve(&self, objects: &HostObjects, end: WorkerEnd) -> Result {
        let (_bound, stream) = match objects.device.create_stream().and_then(|new| Ok((new.bind_thread()?, new))) {
            Ok(both) => both,
            Err(error) => return refuse(end, error),
        };
        let mut server = Server { objects, lane: self, end, stream, number: 0, is_unmarked: false };
        // The driver prints a failed assert's text at the next wait.
        server.serve().inspect_err(|_| _ = server.stream.synchronize())
    }
}

fn wait_for_host() -> impl FnMut() -> Result {
    let mut patience = None;
    move || {
        patience.get_or_insert_with(|| Patience::new(None)).pause();
        Ok(())
    }
}

impl Server<'_> {
    fn serve(&mut self) -> Result {
        let (board, is_host) = (&self.lane.board, self.objects.device.properties().capabilities.is_host);
        loop {
            self.await_request()?;
            let message = self.end.read_request(wait_for_host())?;
            let request = protocol::decode(&message)?;
            let is_watched = matches!(request, Request::Run { is_watched: true, .. });
            if is_watched {
                self.end_batch()?;
                self.poll_until(|lane| lane.markers.lock().len() < MAX_WATCHED_MARKERS)?;
            }
            let is_last = matches!(request, Request::Close);
            board.started.set(self.number + 1);
            self.handle(request)?;
            self.number += 1;
            board.handled.set(self.number);
            if is_watched || is_host || self.number.is_multiple_of(MAX_BATCH) || !board.has_request() {
                self.end_batch()?;
            }
            if is_last {
                return self.poll_until(|lane| lane.markers.lock().is_empty());
            }
        }
    }

    fn await_request(&mut self) -> Result {
        let (board, mut patience) = (&self.lane.board, Patience::new(None));
        while !board.has_request() {
            if self.poll()? {
                patience = Patience::new(None);
            }
            let is_idle = self.lane.markers.lock().is_empty();
            patience.pause_with(|nap| board.sleep((!is_idle).then_some(nap)));
        }
        Ok(())
    }

    fn handle(&mut self, request: Request) -> Result {
        match request {
            Request::Run { work, .. } => self.objects.run(&*self.stream, &work)?,
            // SAFETY: the host has ordered every use of the block before this request.
            Request::Free(block) => unsafe { self.stream.free(&block) }?,
            Request::Wait { lane, number } => self.follow(lane, number)?,
            Request::Record(None) => return self.mark(self.number + 1),
            Request::Record(Some(id)) => {
                let event: Arc<dyn Event> = self.stream.record(true)?.into();
                self.objects.events.put(id, event.clone());
                self.push_marker(self.number + 1, event);
                return Ok(());
            }
            Request::Release { object, after } => {
                for (lane, number) in after {
                    self.await_lane(lane, |board| board.completed.get() >= number)?;
                }
                self.objects.release(object);
                return Ok(());
            }
            Request::Close => return Ok(()),
            Request::Ask(question) => {
                self.is_unmarked |= matches!(question, protocol::Question::Allocate(_));
                return self.end.write_answer(&self.objects.answer(&*self.stream, question)?, wait_for_host());
            }
        }
        self.is_unmarked = true;
        Ok(())
    }

    /// Holds this stream back until another lane's event has happened.
    fn follow(&mut self, lane: Id, number: u64) -> Result {
        let Some(other) = self.await_lane(lane, |board| board.handled.get() >= number)? else { return Ok(()) };
        let marker = other.markers.lock().iter().find(|(last, _)| *last >= number).map(|(_, event)| event.clone());
        marker.map_or(Ok(()), |event| self.stream.wait(&*event))
    }

    /// `None` if that lane has closed, which it does only with all its work done.
    fn await_lane(&mut self, id: Id, is_far_enough: impl Fn(&Board) -> bool) -> Result<Option<Arc<Lane>>> {
        let Some(other) = self.objects.lanes.find(id) else { return Ok(None) };
        if !is_far_enough(&other.board) {
            self.mark(self.number)?;
            self.poll_until(|_| is_far_enough(&other.board))?;
        }
        Ok(Some(other))
    }

    fn poll_until(&mut self, is_done: impl Fn(&Lane) -> bool) -> Result {
        let mut patience = None;
        while !is_done(self.lane) {
            if !self.poll()? {
                patience.get_or_insert_with(|| Patience::new(None)).pause();
            }
        }
        Ok(())
    }

    fn end_batch(&mut self) -> Result {
        self.mark(self.number)?;
        self.poll().map(drop)
    }

    /// Sees to it that the host will hear when all up to request `number` has finished.
    fn mark(&mut self, number: u64) -> Result {
        if self.is_unmarked {
            let event = self.stream.record(false)?;
            self.push_marker(number, event.into());
        } else if let Some((last, _)) = self.lane.markers.lock().back_mut() {
            *last = number;
        } else {
            self.lane.board.completed.set(number);
        }
        Ok(())
    }

    fn push_marker(&mut self, number: u64, event: Arc<dyn Event>) {
        self.lane.markers.lock().push_back((number, event));
        self.is_unmarked = false;
    }

    /// Returns whether any marker has happened.
    fn poll(&mut self) -> Result<bool> {
        let mut has_advanced = false;
        while let Some((number, event)) = self.oldest_marker()
            && event.has_happened()?
        {
            let is_last = {
                let mut markers = self.lane.markers.lock();
                markers.pop_front();
                markers.is_empty()
            };
            // Only a wait makes the driver print what kernels wrote, and its pool see their frees. This one is instant.
            if is_last && !self.is_unmarked {
                self.stream.synchronize()?;
                flush_kernels_output();
            }
            self.lane.board.completed.set(number);
            has_advanced = true;
        }
        let polls = &self.lane.board.polls;
        polls.set(polls.get().wrapping_add(1));
        Ok(has_advanced)
    }

    fn oldest_marker(&self) -> Option<(u64, Arc<dyn Event>)> {
        self.lane.markers.lock().front().cloned()
    }
}
