//! What happens to calls when the process forks or exits.
//!
//! Exit hooks run in reverse order, and the driver and NVRTC tear themselves down in theirs. So ours is
//! registered again after each of them may have added one, and only its first run does anything.

use super::{Result, ensure, os};
use once_cell::sync::OnceCell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// A call that waits for an endless kernel must not hang the exit.
const CALL_DEADLINE: Duration = Duration::from_secs(2);
/// A compile ends by itself, and crashes if NVRTC is torn down under it.
const COMPILE_DEADLINE: Duration = Duration::from_secs(120);

static FORKED: AtomicBool = AtomicBool::new(false);
static CALLS: Gate = Gate::new();
static COMPILES: Gate = Gate::new();
static TEARDOWN: OnceCell<fn()> = OnceCell::new();

/// Counts the threads inside some code, and can be shut against more.
struct Gate {
    inside: AtomicUsize,
    shut: AtomicBool,
}

pub struct Inside(&'static Gate);

impl Gate {
    const fn new() -> Self {
        Self { inside: AtomicUsize::new(0), shut: AtomicBool::new(false) }
    }

    #[inline]
    fn enter(&'static self) -> Result<Inside> {
        self.inside.fetch_add(1, SeqCst);
        let inside = Inside(self);
        ensure!(!self.shut.load(SeqCst), Exiting, "the process is exiting, so Keel takes no more work");
        Ok(inside)
    }

    /// Whether everyone left in time.
    fn shut_and_drain(&self, patience: Duration) -> bool {
        self.shut.store(true, SeqCst);
        let start = Instant::now();
        while self.inside.load(SeqCst) > 0 {
            if start.elapsed() > patience {
                return false;
            }
            std::thread::sleep(Duration::from_micros(500));
        }
        true
    }
}

impl Drop for Inside {
    #[inline]
    fn drop(&mut self) {
        self.0.inside.fetch_sub(1, SeqCst);
    }
}

/// Admits a call. Takes no lock, because a forked child may have inherited any of them held.
#[inline]
pub fn enter_call() -> Result<Inside> {
    ensure!(
        !FORKED.load(Relaxed),
        Forked,
        "this process was forked after Keel was first used, and CUDA does not survive a fork; \
         start workers with exec or spawn, or fork before the first Keel call"
    );
    CALLS.enter()
}

pub fn enter_compile() -> Result<Inside> {
    COMPILES.enter()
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
    if FORKED.load(Relaxed) || CALLS.shut.swap(true, SeqCst) {
        return;
    }
    let compiles_ended = COMPILES.shut_and_drain(COMPILE_DEADLINE);
    if CALLS.shut_and_drain(CALL_DEADLINE)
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
                COMPILES.shut_and_drain(COMPILE_DEADLINE);
            }
        }
    }

    thread_local!(static WAITER: Waiter = const { Waiter });
    if os::is_main_thread() {
        let _ = WAITER.try_with(|_| ());
    }
}

/// The main thread may never call Keel, but it is usually the one that loads it.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        wait_for_compiles_when_main_thread_exits();
    }
    on_load
};
