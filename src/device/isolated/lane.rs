//! The host's end of a lane: requests that one thread of the worker serves in order, on a stream of its own.

use super::board::SharedBoard;
use super::protocol::{self, Id, Question, Request, Work};
use super::supervisor::Status;
use crate::base::patience::Patience;
use crate::base::{Pages, Result};
use crate::compile::Image;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Release};
use std::time::{Duration, Instant};

pub struct Lane {
    pub id: Id,
    pub board: SharedBoard,
    /// What ordinary host memory passes through. It is made when first needed, and stays as long as the worker.
    pub bounce: OnceCell<(Id, Pages)>,
    sent: AtomicU64,
    writing: Mutex<()>,
    asking: Mutex<()>,
    /// Oldest first. Finished ones are dropped as new ones come.
    launches: Mutex<VecDeque<Launch>>,
}

/// The kernels of one request, for blame.
#[derive(Clone)]
pub enum Kernels {
    One(Arc<Image>),
    Graph(Arc<[Arc<Image>]>),
}

struct Launch {
    number: u64,
    kernels: Kernels,
    limit: Option<Duration>,
    seen_running: Option<Instant>,
}

impl Kernels {
    fn names(&self) -> impl Iterator<Item = String> {
        let images = match self {
            Self::One(image) => std::slice::from_ref(image),
            Self::Graph(images) => images,
        };
        images.iter().map(|image| image.name.clone())
    }
}

impl Lane {
    pub fn new(id: Id, board: SharedBoard) -> Self {
        let (bounce, sent, writing, asking, launches) = Default::default();
        Self { id, board, bounce, sent, writing, asking, launches }
    }

    /// The number of the last request.
    pub fn sent(&self) -> u64 {
        self.sent.load(Acquire)
    }

    /// Returns the request's number.
    pub fn send(&self, status: &Status, request: &Request) -> Result<u64> {
        self.send_noting(status, request, |_| ())
    }

    pub fn launch(&self, status: &Status, work: Work, kernels: Kernels, limit: Option<Duration>) -> Result<u64> {
        self.send_noting(status, &Request::Run { work, is_watched: limit.is_some() }, |number| {
            let (mut launches, completed) = (self.launches.lock(), self.board.completed.get());
            while launches.front().is_some_and(|oldest| oldest.number <= completed) {
                launches.pop_front();
            }
            launches.push_back(Launch { number, kernels, limit, seen_running: None });
        })
    }

    fn send_noting(&self, status: &Status, request: &Request, note: impl FnOnce(u64)) -> Result<u64> {
        status.check_alive()?;
        let (message, _writing) = (protocol::encode(request), self.writing.lock());
        let number = self.sent() + 1;
        note(number);
        self.sent.store(number, Release);
        let mut patience = None;
        self.board.requests.write(&message, || {
            self.board.wake_worker();
            patience.get_or_insert_with(|| Patience::new(None)).pause();
            status.check_alive()
        })?;
        self.board.wake_worker();
        Ok(number)
    }

    pub fn ask<T: DeserializeOwned>(&self, status: &Status, question: Question) -> Result<T> {
        let _asking = self.asking.lock();
        self.send(status, &Request::Ask(question))?;
        let patience = Patience::new(None);
        let answer = self.board.answers.read(|| {
            patience.pause();
            status.check_alive()
        });
        // Nothing more can be read from a lane that has been left in the middle of an answer.
        answer.and_then(|answer| protocol::decode(&answer)).map_err(|error| status.condemn(error.message.clone()))?
    }

    pub fn has_completed(&self, status: &Status, number: u64) -> Result<bool> {
        // The count is read second: what finished just before the end did finish.
        let alive = status.check_alive();
        if self.board.completed.get() >= number { Ok(true) } else { alive.map(|()| false) }
    }

    pub fn wait_for(&self, status: &Status, number: u64) -> Result {
        let patience = Patience::new(None);
        while !self.has_completed(status, number)? {
            patience.pause();
        }
        Ok(())
    }

    /// Those that the worker has begun, and not seen finish.
    pub fn kernels_in_flight(&self) -> Vec<String> {
        let numbers = self.board.completed.get().saturating_add(1)..=self.board.started.get();
        let launches = self.launches.lock();
        let in_flight = launches.iter().filter(|launch| numbers.contains(&launch.number));
        in_flight.flat_map(|launch| launch.kernels.names()).collect()
    }

    /// The kernels at the head of the lane, and their limit, if they have been there for longer.
    pub fn overdue(&self) -> Option<(Vec<String>, Duration)> {
        let (head, mut launches) = (self.board.completed.get().saturating_add(1), self.launches.lock());
        let launch = launches.iter_mut().find(|launch| launch.number >= head)?;
        let limit = launch.limit.filter(|_| launch.number == head && self.board.started.get() >= head)?;
        let is_overdue = launch.seen_running.get_or_insert_with(Instant::now).elapsed() > limit;
        is_overdue.then(|| (launch.kernels.names().collect(), limit))
    }
}
