//! The thread that sees one worker through its life: it starts it, enforces timeouts, reaps it, and says why it ended.

use super::lane::Lane;
use super::protocol::{self, Report};
use super::{process, socket};
use crate::base::{DeviceName, Error, Receipt, Result, error, text};
use crate::device::Properties;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;
use rustix::event::{PollFd, PollFlags, poll};
use std::os::fd::{AsFd, OwnedFd};
use std::path::Path;
use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::time::Duration;

/// How often it looks, before and after the first launch with a timeout.
const TICKS: [Duration; 2] = [Duration::from_millis(200), Duration::from_millis(10)];
const MAX_NAMED_KERNELS: usize = 8;

/// What the host knows of one worker.
#[derive(Default)]
pub struct Status {
    pub lanes: Mutex<Vec<Arc<Lane>>>,
    /// `None` before and after the worker's life.
    pub socket: Mutex<Option<Arc<OwnedFd>>>,
    pub has_timeouts: AtomicBool,
    /// Why the host gave it up.
    sentence: OnceCell<String>,
    /// Set once the process has gone, and can touch no shared memory.
    pub ending: OnceCell<Ending>,
}

pub struct Ending {
    /// One clause, with the kernels' names.
    pub summary: String,
    pub error: Error,
}

impl Status {
    #[inline]
    pub fn check_alive(&self) -> Result {
        self.ending.get().map_or(Ok(()), |ending| Err(ending.error.clone()))
    }

    /// Has the supervisor end the worker.
    pub fn hang_up(&self) {
        if let Some(socket) = &*self.socket.lock() {
            let _ = rustix::net::shutdown(socket, rustix::net::Shutdown::Both);
        }
    }

    /// Ends the worker, if it has not ended by itself, and waits for that.
    pub fn condemn(&self, why: String) -> Error {
        let _ = self.sentence.set(why);
        self.hang_up();
        self.ending.wait().error.clone()
    }
}

/// `ready` hears whether the worker has opened its device.
pub fn run(program: &Path, device: DeviceName, status: &Status, ready: &Sender<Result<Properties>>) {
    let (mut child, socket) = match process::start(program, device) {
        Ok((child, socket)) => (child, Arc::new(socket)),
        Err(error) => return drop(ready.send(Err(error))),
    };
    match next_report(&socket, &mut child, status) {
        Next::Report(Ok(properties)) => {
            *status.socket.lock() = Some(socket.clone());
            let _ = ready.send(Ok(properties));
        }
        first => {
            let ended = process::end(child);
            let unexplained = || error!(NoDevice, "{} did not start: {ended}", program.display());
            return drop(ready.send(Err(if let Next::Report(Err(error)) = first { error } else { unexplained() })));
        }
    }

    let last = next_report(&socket, &mut child, status);
    let ended = process::end(child);
    *status.socket.lock() = None;
    let lanes = std::mem::take(&mut *status.lanes.lock());
    let in_flight = || lanes.iter().flat_map(|lane| lane.kernels_in_flight()).collect();
    let (kernels, cause) = match last {
        Next::Overdue(kernels, limit) => {
            (kernels, format!("it ran for longer than KEEL_KERNEL_TIMEOUT_MS allows ({limit:?})"))
        }
        Next::Report(Err(error)) => (in_flight(), error.message.clone()),
        _ => (in_flight(), status.sentence.get().cloned().unwrap_or(ended)),
    };
    let summary = format!("the worker of {device} ended {} ({cause})", blame(kernels));
    let error = error!(
        KernelFault,
        "{summary}. The next call starts a new one. Kernels, their constants and arrays with a current host mirror come back; \
         other arrays give KEEL_ERROR_CONTEXT_LOST until they are filled again"
    );
    let _ = status.ending.set(Ending { summary, error: error.with_receipt(&Receipt::default()) });
}

enum Next {
    Report(Report),
    Overdue(Vec<String>, Duration),
    Gone,
}

fn next_report(socket: &OwnedFd, child: &mut Child, status: &Status) -> Next {
    loop {
        let tick = TICKS[usize::from(status.has_timeouts.load(Relaxed))].try_into().ok();
        // A child that the host forked at the wrong moment may hold the worker's end open, so that alone cannot tell.
        let has_exited = !matches!(child.try_wait(), Ok(None));
        if poll(&mut [PollFd::new(socket, PollFlags::IN)], tick.as_ref()).is_ok_and(|ready| ready > 0) {
            let report =
                socket::receive(socket.as_fd()).map(|(bytes, _)| protocol::decode(&bytes).and_then(|report| report));
            return report.map_or(Next::Gone, Next::Report);
        }
        if has_exited {
            return Next::Gone;
        }
        if let Some((kernels, limit)) = status.lanes.lock().iter().find_map(|lane| lane.overdue()) {
            return Next::Overdue(kernels, limit);
        }
    }
}

fn blame(in_flight: Vec<String>) -> String {
    let mut seen = std::collections::HashSet::new();
    let names: Vec<_> =
        in_flight.into_iter().map(|name| format!("'{name}'")).filter(|name| seen.insert(name.clone())).collect();
    let listed = text::join(names.iter().take(MAX_NAMED_KERNELS), ", ");
    match names.len() {
        0 => "with no kernel running".into(),
        1 => format!("in kernel {listed}"),
        2..=MAX_NAMED_KERNELS => format!("in one of the kernels {listed}"),
        count => format!("in one of the kernels {listed} and {} more", count - MAX_NAMED_KERNELS),
    }
}
