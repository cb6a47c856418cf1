//! Keel's own threads: counted, and joined when their pool is dropped so that none outlives a context.

use super::{Counter, Result, error, os, text::Bytes};
use once_cell::sync::Lazy;
use parking_lot::{Mutex, RwLock};
use std::any::Any;
use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::thread::JoinHandle;

/// Stated, because a variable of the host's would otherwise choose it.
const STACK_BYTES: usize = 4 << 20;
/// Invitations would otherwise pile up for as long as one caller keeps a pool's threads busy.
const MAX_UNANSWERED_EACH: usize = 64;

pub fn cores() -> usize {
    static CORES: Lazy<usize> = Lazy::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *CORES
}

/// A number that no other thread has had or will have.
#[inline]
pub fn current_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    thread_local!(static ID: Cell<u64> = const { Cell::new(0) });
    ID.with(|id| {
        if id.get() == 0 {
            id.set(NEXT.fetch_add(1, Relaxed));
        }
        id.get()
    })
}

pub fn spawn<T: Send + 'static>(
    name: &str,
    body: impl FnOnce() -> T + Send + 'static,
) -> std::io::Result<JoinHandle<T>> {
    let _held = os::HeldSignals::for_new_thread();
    std::thread::Builder::new().name(name.into()).stack_size(STACK_BYTES).spawn(counted(body))
}

/// Runs `body` to its end on a thread with a stack of that size.
pub fn run_with_stack<T: Send>(name: &str, bytes: usize, body: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    std::thread::scope(|scope| {
        let thread = {
            let _held = os::HeldSignals::for_new_thread();
            std::thread::Builder::new().name(name.into()).stack_size(bytes).spawn_scoped(scope, counted(body))
        };
        let thread = thread.map_err(|cause| {
            error!(OutOfMemory, "cannot start the thread {name}, with a stack of {}: {cause}", Bytes(bytes as u64))
        })?;
        thread.join().unwrap_or_else(|panic| resume_unwind(panic))
    })
}

fn counted<T>(body: impl FnOnce() -> T) -> impl FnOnce() -> T {
    let counted = Counter::Threads.hold(1);
    move || {
        let _counted = counted;
        body()
    }
}

/// A private rayon pool. Its threads sleep while it has no work.
pub struct Pool {
    // Declared first: dropping it tells the threads to end, and the next field then joins them.
    pool: rayon_core::ThreadPool,
    _threads: Joined,
    /// How many invitations wait for a thread.
    unanswered: Arc<AtomicUsize>,
}

/// Work that a pool's thread may join in, until its caller has finished and takes it back.
struct Invitation {
    help: RwLock<Option<&'static (dyn Fn() + Sync)>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Invitation {
    fn answer(&self) {
        if let Some(help) = self.help.try_read().as_deref().and_then(Option::as_ref)
            && let Err(panic) = catch_unwind(AssertUnwindSafe(help))
        {
            *self.panic.lock() = Some(panic);
        }
    }
}

struct Joined(Vec<JoinHandle<()>>);

impl Pool {
    pub fn new(name: &str, size: usize) -> Result<Self> {
        let mut threads = Joined(Vec::new());
        let pool = rayon_core::ThreadPoolBuilder::new()
            .num_threads(size)
            .spawn_handler(|thread| {
                threads.0.push(spawn(name, || thread.run())?);
                Ok(())
            })
            .build()
            .map_err(|cause| error!(OutOfMemory, "cannot start {size} threads: {cause}"))?;
        Ok(Self { pool, _threads: threads, unanswered: Arc::default() })
    }

    /// Runs `help` on up to `helpers` of the pool's threads while this thread runs `lead`. It waits only for those that
    /// have begun by then, since the others may be busy with another caller's long job. So `lead` must be able to do
    /// all of the work alone.
    pub fn run_with_helpers<T>(&self, helpers: usize, help: &(dyn Fn() + Sync), lead: impl FnOnce() -> T) -> T {
        // SAFETY: a thread uses it only under the read lock, and it is taken back under the write lock before this
        // returns or unwinds.
        let help = unsafe { std::mem::transmute::<&(dyn Fn() + Sync), &'static (dyn Fn() + Sync)>(help) };
        let invitation = Arc::new(Invitation { help: RwLock::new(Some(help)), panic: Mutex::default() });
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            self.invite(helpers, &invitation);
            lead()
        }));
        *invitation.help.write() = None;
        let helpers_panic = invitation.panic.lock().take();
        helpers_panic.map_or(outcome, Err).unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn invite(&self, helpers: usize, invitation: &Arc<Invitation>) {
        let threads = self.pool.current_num_threads();
        let room = (MAX_UNANSWERED_EACH * threads).saturating_sub(self.unanswered.load(Relaxed));
        for _ in 0..helpers.min(threads).min(room) {
            let (invitation, unanswered) = (invitation.clone(), self.unanswered.clone());
            unanswered.fetch_add(1, Relaxed);
            self.pool.spawn(move || {
                unanswered.fetch_sub(1, Relaxed);
                invitation.answer();
            });
        }
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            let _ = thread.join();
        }
    }
}
