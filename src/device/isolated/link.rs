//! The host's hold on one worker, which ends when the last object in it has been dropped.

use super::lane::Lane;
use super::program;
use super::protocol::{self, Extent, Id, Offer, Question, Request, SharedAddress};
use super::supervisor::{self, Status};
use crate::base::{DeviceName, Pages, Result, error, settings, threads};
use crate::device::{Address, Properties};
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;

/// Each is a thread of the worker. This many spare a client that is made for each frame, or a pipeline, the cost of new ones.
const MAX_IDLE_LANES: usize = 8;

pub struct Link {
    pub status: Arc<Status>,
    /// The host memory that the worker has pinned: by start, with the end.
    pub pinned: Mutex<BTreeMap<usize, (usize, Id)>>,
    idle_lanes: Mutex<Vec<Arc<Lane>>>,
    /// Where releases wait for work in flight, so that no client has to.
    release_lane: OnceCell<Arc<Lane>>,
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
            (program::find()?, Arc::<Status>::default(), std::sync::mpsc::channel());
        status.note_timeout(settings::KERNEL_TIMEOUT_MS.get()?);
        let shared = status.clone();
        let supervisor = threads::spawn("keel-supervisor", move || supervisor::run(&program, device, &shared, &ready))
            .map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))?;
        let (pinned, idle_lanes, release_lane) = Default::default();
        let link = Self { status, pinned, idle_lanes, release_lane, supervisor: Some(supervisor) };
        let properties = readiness.recv().map_err(|_| error!(Internal, "the worker's supervisor has gone"))??;
        Ok((Arc::new(link), properties))
    }

    pub fn take_lane(&self) -> Result<Arc<Lane>> {
        if let Some(lane) = self.idle_lanes.lock().pop() {
            return Ok(lane);
        }
        let id = new_id();
        let lane = Arc::new(Lane::new(id, |pages| self.offer(Offer::Lane, id, pages))?);
        self.status.lanes.lock().insert(id, lane.clone());
        let opened = lane.ask(&self.status, Question::Open);
        opened.map(|()| lane).inspect_err(|_| drop(self.status.lanes.lock().remove(&id)))
    }

    /// Its work must have finished.
    pub fn give_back(&self, lane: Arc<Lane>) {
        let mut idle = self.idle_lanes.lock();
        if idle.len() < MAX_IDLE_LANES {
            return idle.push(lane);
        }
        drop(idle);
        let _ = lane.send(&self.status, &Request::Close);
        self.status.lanes.lock().remove(&lane.id);
        if let Some((pages, _)) = lane.bounce.get() {
            self.release_later(*pages, Vec::new());
        }
    }

    fn offer(&self, kind: fn(Id, Extent) -> Offer, id: Id, pages: &Pages) -> Result {
        let source = pages.source.as_ref().ok_or_else(|| error!(Internal, "those pages cannot be shared"))?;
        let offer = kind(id, Extent { offset: source.offset, bytes: pages.bytes() });
        let channel = self.status.channel.lock().clone();
        match channel.map(|channel| channel.send(&protocol::encode(&offer), Some(source))) {
            Some(Ok(())) => Ok(()),
            Some(Err(cause)) if cause.kind() != ErrorKind::BrokenPipe => {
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
    pub fn share(&self, pages: &Pages) -> Result<(Id, Option<Address>)> {
        // The lane comes first: pages that were offered and never pinned would stay.
        let (id, lane) = (new_id(), self.take_lane()?);
        let pinned = self.offer(Offer::Pages, id, pages).and_then(|()| lane.ask(&self.status, Question::Pin(id)));
        self.give_back(lane);
        pinned.map(|address| (id, address))
    }

    /// Where the worker has this host memory, if it has.
    pub fn place_of(&self, start: *const u8, bytes: usize) -> Option<SharedAddress> {
        let (start, pinned) = (start as usize, self.pinned.lock());
        let (first, (end, pages)) = pinned.range(..=start).next_back()?;
        (start + bytes <= *end).then_some(SharedAddress { pages: *pages, offset: start - first })
    }

    /// The lanes that have work in flight, each with the number of its last request.
    fn unfinished(&self) -> Vec<(Arc<Lane>, u64)> {
        let lanes = self.status.lanes.lock();
        let busy = lanes.values().filter(|lane| lane.board.completed.get() < lane.sent());
        busy.map(|lane| (lane.clone(), lane.sent())).collect()
    }

    pub fn is_busy(&self) -> bool {
        !self.unfinished().is_empty()
    }

    pub fn synchronize(&self) -> Result {
        self.status.check_alive()?;
        self.unfinished().iter().try_for_each(|(lane, last)| lane.wait_for(&self.status, *last))
    }

    /// Any lane may still hold a request that uses the object. If so it goes later, and the caller does not wait.
    pub fn release(&self, object: Id) {
        let ours = self.release_lane.get().map(|lane| lane.id);
        let others = self.unfinished().into_iter().filter(|(lane, _)| Some(lane.id) != ours);
        let after: Vec<_> = others.map(|(lane, last)| (lane.id, last)).collect();
        if after.is_empty() {
            let _ = self.ask::<()>(Question::Release(object));
        } else {
            self.release_later(object, after);
        }
    }

    fn release_later(&self, object: Id, after: Vec<(Id, u64)>) {
        let lane = self.release_lane.get_or_try_init(|| self.take_lane());
        let _ = lane.and_then(|lane| lane.send(&self.status, &Request::Release { object, after }));
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.status.hang_up();
        let _ = self.supervisor.take().map(JoinHandle::join);
    }
}
