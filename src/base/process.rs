//! What happens to calls when the process forks or exits.
//!
//! Exit hooks run in reverse order, and the driver and NVRTC tear themselves down in theirs. So ours is
//! registered again after each of them may have added one, and only its first run does anything.

use super::{Error, Result, ensure, error, gate, os};
use once_cell::sync::OnceCell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// A call that waits for an endless kernel must not hang the exit.
const CALL_DEADLINE: Duration = Duration::from_secs(2);
/// A compile ends by itself, and crashes if NVRTC is torn down under it.
const COMPILE_DEADLINE: Duration = Duration::from_secs(120);

static FORKED: AtomicBool = AtomicBool::new(false);
static COMPILES: AtomicUsize = AtomicUsize::new(0);
static COMPILES_ARE_OVER: AtomicBool = AtomicBool::new(false);
static TEARDOWN: OnceCell<fn()> = OnceCell::new();

/// Admits a call. The fork flag comes before any lock, because a forked child may have inherited one held.
#[inline]
pub fn enter_call() -> Result<gate::Inside> {
    ensure!(
        !FORKED.load(Relaxed),
        Forked,
        "this process was forked after Keel was first used, and CUDA does not survive a fork; \
         start workers with exec or spawn, or fork before the first Keel call"
    );
    if os::is_tearing_down() { None } else { gate::enter() }.ok_or_else(exiting)
}

pub fn is_exiting() -> bool {
    gate::is_shut()
}

pub struct Compiling(());

pub fn enter_compile() -> Result<Compiling> {
    COMPILES.fetch_add(1, SeqCst);
    let compiling = Compiling(());
    if COMPILES_ARE_OVER.load(SeqCst) { Err(exiting()) } else { Ok(compiling) }
}

impl Drop for Compiling {
    fn drop(&mut self) {
        COMPILES.fetch_sub(1, SeqCst);
    }
}

fn exiting() -> Error {
    error!(Exiting, "the process is exiting, so Keel takes no more work")
}

/// Returns whether it came true in time.
fn wait_until(patience: Duration, condition: impl Fn() -> bool) -> bool {
    let start = Instant::now();
    while !condition() {
        if start.elapsed() > patience {
            return false;
        }
        std::thread::sleep(Duration::from_micros(500));
    }
    true
}

fn end_compiles() -> bool {
    COMPILES_ARE_OVER.store(true, SeqCst);
    wait_until(COMPILE_DEADLINE, || COMPILES.load(SeqCst) == 0)
}

/// Starts watching for fork and exit. `teardown` runs at exit if every call has ended.
pub fn watch(teardown: fn()) {
    TEARDOWN.get_or_init(|| {
        os::at_fork_in_child(mark_forked);
        renew_exit_hook();
        teardown
    });
}

/// Puts our exit hook ahead of those registered so far.
pub fn renew_exit_hook() {
    os::at_exit(exit_hook);
}

extern "C" fn mark_forked() {
    FORKED.store(true, Relaxed);
}

extern "C" fn exit_hook() {
    if FORKED.load(Relaxed) || !gate::shut() {
        return;
    }
    let compiles_ended = end_compiles();
    if wait_until(CALL_DEADLINE, gate::is_empty)
        && compiles_ended
        && let Some(teardown) = TEARDOWN.get()
    {
        let _ = std::panic::catch_unwind(teardown);
    }
}

/// NVRTC registers exit hooks in the middle of a compile, where none of ours can get ahead of them. The main
/// thread's destructors run before all exit hooks, so one of those waits for compiles under way.
pub fn wait_for_compiles_when_main_thread_exits() {
    struct Waiter;

    impl Drop for Waiter {
        fn drop(&mut self) {
            if !FORKED.load(Relaxed) {
                end_compiles();
            }
        }
    }

    thread_local!(static WAITER: Waiter = const { Waiter });
    if os::is_main_thread() {
        let _ = WAITER.try_with(|_| ());
    }
}
