//! The host's end of a lane: requests that one thread of the worker serves in order, on a stream of its own.

use super::board::{AnswerReader, Board, RequestWriter, SharedBoard};
use super::protocol::{self, Id, Question, Request, Work};
use super::ring::Count;
use super::supervisor::Status;
use super::timeout::{Head, Progress};
use crate::base::patience::Patience;
use crate::base::{Pages, Result, error, settings};
use crate::compile::Image;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Release};
use std::time::Duration;

pub struct Lane {
    pub id: Id,
    pub board: Arc<SharedBoard>,
    /// What ordinary host memory passes through. It is made when first needed, and stays as long as the lane.
    pub bounce: OnceCell<(Id, Pages)>,
    sent: AtomicU64,
    /// `None` once the lane is closed.
    requests: Mutex<Option<RequestWriter>>,
    answers: Mutex<AnswerReader>,
    /// Oldest first. Finished ones are dropped as new ones come.
    launches: Mutex<VecDeque<Launch>>,
}

/// The kernels of one request, for blame.
#[derive(Clone)]
pub enum Kernels {
    One(Arc<Image>),
    Graph(Arc<[Arc<Image>]>),
    /// A library's, which count as one.
    Routine(&'static str),
}

struct Launch {
    number: u64,
    kernels: Kernels,
    limit: Option<Duration>,
    is_watched: bool,
}

impl Kernels {
    fn names(&self) -> Vec<String> {
        match self {
            Self::One(image) => vec![image.name.clone()],
            Self::Graph(images) => images.iter().map(|image| image.name.clone()).collect(),
            Self::Routine(name) => vec![(*name).into()],
        }
    }
}

impl Lane {
    /// `offer` hands its shared memory to the worker.
    pub fn new(id: Id, offer: impl FnOnce(&Pages) -> Result) -> Result<Self> {
        let ((board, requests, answers), (bounce, sent, launches)) = (SharedBoard::create(offer)?, Default::default());
        Ok(Self { id, board, bounce, sent, requests: Some(requests).into(), answers: answers.into(), launches })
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
        let is_watched = status.has_timeouts();
        self.send_noting(status, &Request::Run { work, is_watched }, |number| {
            let (mut launches, completed) = (self.launches.lock(), self.board.completed.get());
            while launches.front().is_some_and(|oldest| oldest.number <= completed) {
                launches.pop_front();
            }
            launches.push_back(Launch { number, kernels, limit, is_watched });
        })
    }

    fn send_noting(&self, status: &Status, request: &Request, note: impl FnOnce(u64)) -> Result<u64> {
        status.check_alive()?;
        let (message, mut requests) = (protocol::encode(request), self.requests.lock());
        let writer =
            requests.as_mut().ok_or_else(|| error!(Internal, "a lane to the worker was used after its end"))?;
        let number = self.sent() + 1;
        note(number);
        self.sent.store(number, Release);
        let mut patience = None;
        writer.write(&message, || {
            self.board.wake_worker();
            patience.get_or_insert_with(|| Patience::new(None)).pause();
            status.check_alive()
        })?;
        self.board.wake_worker();
        if matches!(request, Request::Close) {
            *requests = None;
        }
        Ok(number)
    }

    pub fn ask<T: DeserializeOwned>(&self, status: &Status, question: Question) -> Result<T> {
        // The setting says how soon a stopped worker is given up. If it is mistyped, the next launch or copy says so.
        if let Ok(milliseconds) = settings::KERNEL_TIMEOUT_MS.get() {
            status.note_timeout(milliseconds);
        }
        let mut answers = self.answers.lock();
        self.send(status, &Request::Ask(question))?;
        let patience = Patience::new(None);
        let answer = answers.read(|| {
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

    /// Those that the worker has begun and not seen finish, as far as the request `last`.
    pub fn kernels_in_flight(&self, last: u64) -> Vec<String> {
        let numbers = self.board.completed.get().saturating_add(1)..=self.board.started.get().min(last);
        let launches = self.launches.lock();
        let in_flight = launches.iter().filter(|launch| numbers.contains(&launch.number));
        in_flight.flat_map(|launch| launch.kernels.names()).collect()
    }

    /// `is_host` says that the worker's thread runs each kernel itself, and so is in it until it has handled it.
    pub fn progress(&self, is_host: bool) -> Progress {
        // `polls` is read first, since it vouches for `completed`.
        let Board { polls, completed, handled, started, .. } = &**self.board;
        let [polls, completed, handled, started] = [polls, completed, handled, started].map(Count::get);
        let launches = self.launches.lock();
        let unfinished = launches.range(launches.partition_point(|launch| launch.number <= completed)..);
        let begun = unfinished.take_while(|launch| launch.number <= started);
        let head = begun.clone().next().filter(|launch| {
            // A launch that is not watched shares its batch's marker, so what comes before it is not seen to finish.
            let is_first = launch.number - 1 == completed || !launch.is_watched;
            is_first && (is_host || launch.number <= handled)
        });
        Progress {
            lane: self.id,
            is_busy: completed < self.sent(),
            started,
            completed,
            polls: (!is_host).then_some(polls),
            head: head.map(|launch| Head { number: launch.number, limit: launch.limit }),
            allowance: begun.filter_map(|launch| launch.limit).sum(),
        }
    }
}
