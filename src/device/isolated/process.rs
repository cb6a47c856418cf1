//! Finding, starting and ending the worker's process.

use super::{protocol, socket};
use crate::base::{DeviceName, Result, error, os, settings};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

const PROGRAM: &str = "keel-worker";

pub fn find() -> Result<PathBuf> {
    let beside_library = || {
        let folder = os::library_folder().unwrap_or_default();
        vec![folder.join(PROGRAM), folder.join("../libexec/keel").join(PROGRAM), folder.join("keel").join(PROGRAM)]
    };
    let places = settings::WORKER.get()?.map_or_else(beside_library, |chosen| vec![chosen]);
    let found = places.iter().find(|place| place.is_file()).and_then(|place| std::path::absolute(place).ok());
    found.ok_or_else(|| {
        error!(
            NoDevice,
            "the program {PROGRAM} is missing (tried {}). It comes with the library; put it beside that, or set KEEL_WORKER to it",
            crate::base::text::join(places.iter().map(|place| place.display()), ", ")
        )
    })
}

/// The system kills the worker when the calling thread ends, so that must be the one which sees it out.
pub fn start(program: &Path, device: DeviceName) -> Result<(Child, OwnedFd)> {
    let spawn = || {
        let (ours, theirs) = socket::pair()?;
        let mut command = Command::new(program);
        command.args([protocol::VERSION, &device.in_process().to_string(), &std::process::id().to_string()]);
        // A group of its own keeps the terminal's Ctrl-C from it.
        command.stdin(theirs).process_group(0).spawn().map(|child| (child, ours))
    };
    spawn().map_err(|cause| {
        let hint = if os::is_executable(program) { "" } else { "; make it executable with chmod +x" };
        error!(NoDevice, "cannot start {}: {cause}{hint}", program.display())
    })
}

/// Kills it if need be, and returns how it ended. The driver has its memory back by then.
pub fn end(mut child: Child) -> String {
    // A host that ignores SIGCHLD, or reaps all children, leaves no status; the process id may then be another's.
    if matches!(child.try_wait(), Ok(None)) {
        let _ = child.kill();
    }
    let status = child.wait().ok();
    match status.and_then(|status| status.signal()) {
        Some(libc::SIGSEGV | libc::SIGBUS) => "it reached an illegal address".into(),
        Some(libc::SIGKILL) => "it was killed (SIGKILL), by someone or for lack of memory".into(),
        _ => status.map_or("it crashed or was killed".into(), |status| format!("it ended with {status}")),
    }
}
