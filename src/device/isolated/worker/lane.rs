//! The worker's end of a lane. It never waits in the driver: it puts a *marker* event after each batch of requests and
//! polls those, so that the host always knows how far the work has come.

use super::flush_kernels_output;
use super::shop::Shop;
use crate::base::Result;
use crate::base::patience::Patience;
use crate::device::isolated::board::SharedBoard;
use crate::device::isolated::protocol::{self, Id, Request};
use crate::device::{Event, Stream};
use parking_lot::Mutex;
use std::collections::VecDeque;
use std::convert::Infallible;
use std::sync::Arc;

/// A batch ends when no request waits, or at this many.
const MAX_BATCH: u64 = 32;

pub struct Lane {
    board: SharedBoard,
    /// Those not yet seen to have happened, each with the number of the last request that it stands for.
    markers: Mutex<VecDeque<(u64, Arc<dyn Event>)>>,
}

struct Server<'a> {
    shop: &'a Shop,
    lane: &'a Lane,
    stream: Box<dyn Stream>,
    /// Of the last request that was handled.
    number: u64,
    /// Whether the stream has work after its last marker.
    is_unmarked: bool,
}

impl Lane {
    pub fn new(board: SharedBoard) -> Self {
        Self { board, markers: Mutex::default() }
    }

    pub fn serve(&self, shop: &Shop) -> Result<Infallible> {
        let mut server =
            Server { shop, lane: self, stream: shop.device.create_stream()?, number: 0, is_unmarked: false };
        let Err(error) = server.serve();
        // The driver prints a failed assert's text at the next wait.
        let _ = server.stream.synchronize();
        Err(error)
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
    fn serve(&mut self) -> Result<Infallible> {
        let (board, is_host) = (&self.lane.board, self.shop.device.properties().capabilities.is_host);
        loop {
            self.await_request()?;
            let message = board.requests.read(wait_for_host())?;
            let request = protocol::decode(&message)?;
            let is_watched = matches!(request, Request::Run { is_watched: true, .. });
            if is_watched {
                self.end_batch()?;
            }
            board.started.set(self.number + 1);
            self.handle(request)?;
            self.number += 1;
            board.handled.set(self.number);
            if is_watched || is_host || self.number.is_multiple_of(MAX_BATCH) || board.requests.is_empty() {
                self.end_batch()?;
            }
        }
    }

    fn await_request(&mut self) -> Result {
        let (board, mut patience) = (&self.lane.board, Patience::new(None));
        while board.requests.is_empty() {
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
            Request::Run { work, .. } => self.shop.run(&*self.stream, &work)?,
            // SAFETY: the host has ordered every use of the block before this request.
            Request::Free(block) => unsafe { self.stream.free(&block) }?,
            Request::Wait { lane, number } => self.follow(lane, number)?,
            Request::Record(None) => return self.mark(self.number + 1),
            Request::Record(Some(id)) => {
                let event: Arc<dyn Event> = self.stream.record(true)?.into();
                self.shop.events.put(id, event.clone());
                self.push_marker(self.number + 1, event);
                return Ok(());
            }
            Request::Release(id) => {
                self.shop.release(id);
                return Ok(());
            }
            Request::Ask(question) => {
                self.is_unmarked |= matches!(question, protocol::Question::Allocate(_));
                return self.lane.board.answers.write(&self.shop.answer(&*self.stream, question)?, wait_for_host());
            }
        }
        self.is_unmarked = true;
        Ok(())
    }

    /// Holds this stream back until another lane's event has happened.
    fn follow(&mut self, lane: Id, number: u64) -> Result {
        let other = self.shop.lanes.get(lane);
        if other.board.handled.get() < number {
            self.mark(self.number)?;
            let patience = Patience::new(None);
            while other.board.handled.get() < number {
                self.poll()?;
                patience.pause();
            }
        }
        let marker = other.markers.lock().iter().find(|(last, _)| *last >= number).map(|(_, event)| event.clone());
        marker.map_or(Ok(()), |event| self.stream.wait(&*event))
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
        Ok(has_advanced)
    }

    fn oldest_marker(&self) -> Option<(u64, Arc<dyn Event>)> {
        self.lane.markers.lock().front().cloned()
    }
}
