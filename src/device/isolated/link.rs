//! The host's hold on one worker, which ends when the last object in it has been dropped.

use super::board::{Board, SharedBoard};
use super::lane::Lane;
use super::protocol::{Id, Offer, Place, Question};
use super::supervisor::{self, Status};
use super::{process, socket};
use crate::base::patience::Patience;
use crate::base::{DeviceName, Pages, Result, error, threads};
use crate::device::{Address, Properties};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::fs::File;
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;

pub struct Link {
    pub status: Arc<Status>,
    /// The host memory that the worker has pinned: by start, with the end.
    pub pinned: Mutex<BTreeMap<usize, (usize, Id)>>,
    idle_lanes: Mutex<Vec<Arc<Lane>>>,
    supervisor: Option<JoinHandle<()>>,
}

pub fn new_id() -> Id {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Relaxed)
}

impl Link {
    /// Returns once the worker has opened its device.
    pub fn start(device: DeviceName) -> Result<(Arc<Self>, Properties)> {
        let (program, status, (ready, readiness)) =
            (process::find()?, Arc::<Status>::default(), std::sync::mpsc::channel());
        let shared = status.clone();
        let supervisor = threads::spawn("keel-supervisor", move || supervisor::run(&program, device, &shared, &ready))
            .map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
        let link =
            Self { status, pinned: Mutex::default(), idle_lanes: Mutex::default(), supervisor: Some(supervisor) };
        let properties = readiness.recv().map_err(|_| error!(Internal, "the worker's supervisor has gone"))??;
        Ok((Arc::new(link), properties))
    }

    pub fn take_lane(&self) -> Result<Arc<Lane>> {
        if let Some(lane) = self.idle_lanes.lock().pop() {
            return Ok(lane);
        }
        let (id, mut board) = (new_id(), SharedBoard::new()?);
        self.offer(&Offer::Lane(id), board.0.file.take().as_ref())?;
        let lane = Arc::new(Lane::new(id, board));
        self.status.lanes.lock().push(lane.clone());
        Ok(lane)
    }

    /// Its work must have finished.
    pub fn give_back(&self, lane: Arc<Lane>) {
        self.idle_lanes.lock().push(lane);
    }

    fn offer(&self, offer: &Offer, file: Option<&File>) -> Result {
        let socket = self.status.socket.lock().clone();
        match socket.map(|socket| socket::send(socket.as_fd(), offer, file)) {
            Some(Ok(())) => Ok(()),
            Some(Err(cause)) if !matches!(cause.raw_os_error(), Some(libc::EPIPE | libc::ECONNRESET)) => {
                Err(error!(OutOfMemory, "cannot share memory with the worker: {cause}"))
            }
            _ => Err(self.status.ending.wait().error.clone()),
        }
    }

    /// On a lane that is free, so that it waits behind no client's work.
    pub fn ask<T: DeserializeOwned>(&self, question: Question) -> Result<T> {
        let lane = self.take_lane()?;
        let answer = lane.ask(&self.status, question);
        self.give_back(lane);
        answer
    }

    /// Has the worker map and pin shared pages. Returns their id, and where its kernels find them.
    pub fn share(&self, pages: &Pages) -> Result<(Id, Address)> {
        // The lane comes first: pages that were offered and never pinned would stay.
        let (id, lane) = (new_id(), self.take_lane()?);
        let pinned =
            self.offer(&Offer::Pages(id), pages.file.as_ref()).and_then(|()| lane.ask(&self.status, Question::Pin(id)));
        self.give_back(lane);
        pinned.map(|address| (id, address))
    }

    /// Where the worker has this host memory, if it has.
    pub fn place_of(&self, start: *const u8, bytes: usize) -> Option<Place> {
        let (start, pinned) = (start as usize, self.pinned.lock());
        let (first, (end, pages)) = pinned.range(..=start).next_back()?;
        (start + bytes <= *end).then_some(Place { pages: *pages, offset: start - first })
    }

    /// Waits until every lane has made that progress with all that was sent to it so far.
    pub fn settle(&self, progress: fn(&Board) -> u64) -> Result {
        let goals: Vec<_> = self.status.lanes.lock().iter().map(|lane| (lane.clone(), lane.sent())).collect();
        let patience = Patience::new(None);
        while self.status.check_alive().map(|()| goals.iter().any(|(lane, sent)| progress(&lane.board) < *sent))? {
            patience.pause();
        }
        Ok(())
    }

    pub fn synchronize(&self) -> Result {
        self.settle(|board| board.completed.get())
    }

    /// Any lane may still hold a request that uses the object, so this first waits for `progress`.
    pub fn release(&self, id: Id, progress: fn(&Board) -> u64) {
        let _ = self.settle(progress).and_then(|()| self.ask::<()>(Question::Release(id)));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.status.hang_up();
        let _ = self.supervisor.take().map(JoinHandle::join);
    }
}
