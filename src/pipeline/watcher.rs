//! A thread that raises tickets' OS handles. The driver's own callbacks never come after a fault or a reset, and a
//! waiter must hear of those too. It starts when the first handle is asked for, and sleeps while there is none.

use super::frames::{Frame, Frames, Stage};
use crate::base::os::Signal;
use crate::base::patience::Patience;
use crate::base::{Result, error, process, threads};
use once_cell::sync::OnceCell;
use std::sync::mpsc::{Receiver, Sender, TryRecvError, channel};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

#[derive(Default)]
pub struct Watcher(OnceCell<(Sender<Watch>, JoinHandle<()>)>);

/// Weak, so that a released ticket's slot and handle are free at once.
struct Watch {
    frame: Weak<Frame>,
    stage: Stage,
    signal: Weak<Signal>,
}

impl Watcher {
    pub fn watch(&self, frames: &Arc<Frames>, frame: &Arc<Frame>, stage: Stage, signal: &Arc<Signal>) -> Result {
        let watch = Watch { frame: Arc::downgrade(frame), stage, signal: Arc::downgrade(signal) };
        if watch.settle(frames) {
            return Ok(());
        }
        let (sender, _) = self.0.get_or_try_init(|| {
            let (frames, (sender, receiver)) = (frames.clone(), channel());
            let thread = threads::spawn("keel-tickets", move || run(&frames, &receiver));
            thread.map(|thread| (sender, thread)).map_err(|cause| error!(OutOfMemory, "cannot start a thread: {cause}"))
        })?;
        sender.send(watch).map_err(|_| error!(Exiting, "the process is exiting, so Keel takes no more work"))
    }
}

impl Watch {
    /// Returns whether it is finished with.
    fn settle(&self, frames: &Frames) -> bool {
        let is_pending =
            self.frame.upgrade().is_some_and(|frame| matches!(frames.has_reached(&frame, self.stage), Ok(false)));
        let Some(signal) = self.signal.upgrade() else { return true };
        if !is_pending {
            signal.raise();
        }
        !is_pending
    }
}

fn run(frames: &Frames, receiver: &Receiver<Watch>) {
    let mut watches = Vec::new();
    while let Ok(first) = receiver.recv() {
        watches.push(first);
        let mut patience = Patience::new(None);
        while !watches.is_empty() {
            match receiver.try_recv() {
                Ok(watch) => watches.push(watch),
                Err(TryRecvError::Empty) => patience.pause(),
                Err(TryRecvError::Disconnected) => return,
            }
            // Counting as a call keeps it out of the driver once the process has begun to exit.
            let (Ok(_inside), before) = (process::enter_call(), watches.len()) else { return };
            watches.retain(|watch| !watch.settle(frames));
            if watches.len() < before {
                patience = Patience::new(None);
            }
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        if let Some((sender, thread)) = self.0.take() {
            drop(sender);
            let _ = thread.join();
        }
    }
}
