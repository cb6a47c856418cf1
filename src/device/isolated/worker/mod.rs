//! The worker process: it opens the real device, and serves each of the host's lanes from a thread.

mod lane;
mod objects;

use super::protocol::{self, Extent, Offer, Report};
use crate::base::os::{Channel, Received};
use crate::base::{DeviceName, Error, Pages, Result, ensure, error, logging, os};
use crate::device::{self, cuda::AFTER_A_FAULT};
use objects::HostObjects;
use once_cell::sync::OnceCell;
use std::convert::Infallible;
use std::process::ExitCode;
use std::sync::Arc;

static CHANNEL: OnceCell<Channel> = OnceCell::new();

pub fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    // SAFETY: this runs once, and nothing else reads standard input.
    let channel = (arguments.len() == 3).then(|| unsafe { os::channel_to_host() }).flatten();
    let ([version, device, host], Some(channel)) = (&arguments[..], channel) else {
        eprintln!("keel-worker {}: Keel starts this program itself, for its isolated devices", protocol::VERSION);
        return ExitCode::from(2);
    };
    CHANNEL.get_or_init(|| channel);
    std::panic::set_hook(Box::new(|panic| {
        give_up(&error!(Internal, "this is a bug in Keel; please report it: {panic}"))
    }));
    let Err(error) = serve(version, device, host);
    give_up(&error)
}

fn serve(version: &str, device: &str, host: &str) -> Result<Infallible> {
    // SAFETY: the process has opened nothing yet.
    let is_hosts_child = unsafe { os::become_worker_of(host) };
    ensure!(is_hosts_child, NoDevice, "keel-worker must be the host's own child; a script that wraps it must use exec");
    let ours = protocol::VERSION;
    ensure!(
        version == ours,
        NoDevice,
        "keel-worker is of version {ours}, but the library of {version}; install both together"
    );
    logging::configure();
    // The driver can take many seconds to start, and this thread must answer the host meanwhile.
    static OBJECTS: OnceCell<Arc<HostObjects>> = OnceCell::new();
    let name = DeviceName::parse(device)?.in_process();
    let open = move || {
        let objects = OBJECTS
            .get_or_init(|| Arc::new(HostObjects::new(device::open(name).unwrap_or_else(|error| give_up(&error)))));
        report(&Report::Ready(objects.device.properties().clone()));
    };
    std::thread::Builder::new()
        .spawn(open)
        .map_err(|cause| error!(OutOfMemory, "it cannot start a thread: {cause}"))?;

    while let Received::Message(message, memory) = CHANNEL.wait().receive() {
        let memory = memory.ok_or_else(|| error!(OutOfMemory, "it has too many files open"));
        let pages = |Extent { offset, bytes }| Pages::received(&memory?, offset, bytes);
        match protocol::decode(&message)? {
            Offer::Ping => report(&Report::Alive),
            Offer::Pages(id, extent) => OBJECTS.wait().offered_pages.put(id, pages(extent)),
            // SAFETY: the host offers each lane's memory once.
            Offer::Lane(id, extent) => unsafe { lane::open(OBJECTS.wait(), id, pages(extent)?) }?,
        }
    }
    os::exit_at_once(0)
}

/// Work that was accepted cannot be undone, so any failure of it ends the worker.
fn give_up(error: &Error) -> ! {
    static FIRST: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _only_one_speaks = FIRST.lock();
    flush_kernels_output();
    let error = Error::new(error.status, format_args!("{}", error.message.replace(AFTER_A_FAULT, "")));
    report(&Report::Failed(error));
    os::exit_at_once(1)
}

fn report(report: &Report) {
    let _ = CHANNEL.wait().send(&protocol::encode(report), None);
}

/// Kernels print through C's buffers.
fn flush_kernels_output() {
    // SAFETY: null means all streams.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}
