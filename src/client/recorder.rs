//! A client's state while it records a pipeline.

use super::{Call, Client};
use crate::array::{Array, ArrayRef, Layout};
use crate::base::{Result, ensure};
use crate::memory::Queue;
use crate::memory::tape::Role;
use std::cell::RefCell;
use std::sync::Arc;

/// What a recorded step needs done round each replay, besides a lease on its arrays.
pub trait ReplayHook: Send + Sync {
    /// Comes before the replay. The result holds the step's locks, and is called once the replay has been queued.
    fn before_replay<'a>(&'a self, call: &'a Call) -> Result<AfterReplay<'a>>;
}

pub type AfterReplay<'a> = Box<dyn FnOnce() + 'a>;

pub(super) struct Recorder {
    /// Stands in for the client's.
    pub queue: Arc<Queue>,
    replay_hooks: RefCell<Vec<Arc<dyn ReplayHook>>>,
}

impl Recorder {
    /// A tape holds nothing that a reset destroys, so it goes on.
    pub fn renew(&mut self, generation: u64) {
        self.queue = Queue::recording(self.queue.tape().expect("it is a recording").clone(), generation);
    }
}

impl Client {
    pub fn check_not_recording(&self, what: &str) -> Result {
        // A client that is busy with a call is not worth waiting for: the answer could change at once anyway.
        let Some(state) = self.state.try_lock() else { return Ok(()) };
        let recorder = state.as_ref().and_then(|open| open.recorder.as_ref());
        recorder.map_or(Ok(()), |recorder| recorder.queue.check_not_recording(what, "end the recording first"))
    }

    /// Returns the queue that keeps the client's commands from now on.
    pub fn start_recording(&self) -> Result<Arc<Queue>> {
        let mut open = self.enter()?.open;
        ensure!(open.recorder.is_none(), Busy, "this client is recording already; end or release that recording first");
        let queue = Queue::recording(Arc::default(), open.queue.generation);
        open.recorder = Some(Recorder { queue: queue.clone(), replay_hooks: RefCell::default() });
        Ok(queue)
    }

    /// Does nothing unless that queue's recording is still the client's.
    pub fn stop_recording(&self, queue: &Arc<Queue>) {
        let is_current = |recorder: &mut Recorder| recorder.queue.shares_tape_with(queue);
        // Dropped outside the lock: it may hold the last reference to an array or a kernel.
        let stopped = self.lock().ok().and_then(|mut open| open.recorder.take_if(is_current));
        drop(stopped);
    }
}

impl Call<'_> {
    /// An array that stands for each frame's. The client must be recording.
    pub fn plan_array(&self, layout: Layout, role: Role) -> ArrayRef {
        let mut tape = self.queue().tape().expect("it is recording").lock();
        ArrayRef::new(Array { storage: tape.allocate(self.memory(), self.queue(), layout.bytes(), role), layout })
    }

    pub fn add_replay_hook(&self, hook: Arc<dyn ReplayHook>) {
        self.open.recorder.iter().for_each(|recorder| recorder.replay_hooks.borrow_mut().push(hook.clone()));
    }

    /// Each once, by address, which is the order that their locks are taken in.
    pub fn replay_hooks(&self) -> Vec<Arc<dyn ReplayHook>> {
        let mut all: Vec<_> =
            self.open.recorder.iter().flat_map(|recorder| recorder.replay_hooks.borrow().clone()).collect();
        all.sort_by_key(|hook| Arc::as_ptr(hook).addr());
        all.dedup_by(|a, b| Arc::ptr_eq(a, b));
        all
    }
}
