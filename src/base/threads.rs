//! Keel's own threads: counted, and joined when their pool is dropped so that none outlives a context.

use super::{Counter, Result, error};
use once_cell::sync::Lazy;
use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::thread::JoinHandle;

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

pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    let counted = Counter::Threads.hold(1);
    std::thread::Builder::new().name(name.into()).spawn(move || {
        let _counted = counted;
        body();
    })
}

/// A private rayon pool. Its threads sleep while it has no work.
pub struct Pool {
    // Declared first: dropping it tells the threads to end, and the next field then joins them.
    pool: rayon_core::ThreadPool,
    _threads: Joined,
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
        Ok(Self { pool, _threads: threads })
    }

    /// Runs `help` on up to `helpers` of the pool's threads while this thread runs `lead`.
    pub fn run_with_helpers<T>(&self, helpers: usize, help: &(dyn Fn() + Sync), lead: impl FnOnce() -> T) -> T {
        self.pool.in_place_scope(|scope| {
            for _ in 0..helpers.min(self.pool.current_num_threads()) {
                scope.spawn(|_| help());
            }
            lead()
        })
    }
}

impl Drop for Joined {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            let _ = thread.join();
        }
    }
}
