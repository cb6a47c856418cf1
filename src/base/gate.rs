//! Knows which threads are inside a call, and can be shut against more.
//!
//! Every call passes here, and an atomic addition going in and another coming out would be a tenth of the quickest
//! calls. So each thread has a count that only it writes, and the one thread that shuts the gate pays for the fence.

use super::os;
use parking_lot::Mutex;
use std::cell::Cell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize, compiler_fence};

static IS_SHUT: AtomicBool = AtomicBool::new(false);
/// Every count ever made, and those whose threads have ended.
static COUNTS: Mutex<(Vec<&'static Count>, Vec<&'static Count>)> = Mutex::new((Vec::new(), Vec::new()));

#[derive(Default)]
#[repr(align(128))]
struct Count(AtomicUsize);

/// Gives the thread's count back when the thread ends.
struct CountGuard;

thread_local! {
    static COUNT: Cell<Option<&'static Count>> = const { Cell::new(None) };
    static COUNT_GUARD: CountGuard = const { CountGuard };
}

pub struct Inside {
    count: &'static Count,
    _this_thread_only: std::marker::PhantomData<*const ()>,
}

/// `None` once the gate is shut.
#[inline]
pub fn enter() -> Option<Inside> {
    let count = COUNT.get().unwrap_or_else(rent_count);
    count.0.store(count.0.load(Relaxed) + 1, Relaxed);
    let inside = Inside { count, _this_thread_only: std::marker::PhantomData };
    // With the fence in `shut`, either this thread sees the gate shut or that one sees this thread inside.
    compiler_fence(SeqCst);
    (!IS_SHUT.load(Relaxed)).then_some(inside)
}

/// A thread that first calls from one of its own destructors keeps its count for good.
#[cold]
fn rent_count() -> &'static Count {
    let (all, vacant) = &mut *COUNTS.lock();
    let count = vacant.pop().unwrap_or_else(|| {
        all.push(Box::leak(Box::default()));
        all[all.len() - 1]
    });
    COUNT.set(Some(count));
    let _ = COUNT_GUARD.try_with(|_| ());
    count
}

/// Returns whether it was open until now.
pub fn shut() -> bool {
    let was_open = !IS_SHUT.swap(true, SeqCst);
    if was_open {
        os::fence_all_threads();
    }
    was_open
}

pub fn is_shut() -> bool {
    IS_SHUT.load(SeqCst)
}

pub fn is_empty() -> bool {
    COUNTS.lock().0.iter().all(|count| count.0.load(Acquire) == 0)
}

impl Drop for Inside {
    #[inline]
    fn drop(&mut self) {
        self.count.0.store(self.count.0.load(Relaxed) - 1, Release);
    }
}

impl Drop for CountGuard {
    fn drop(&mut self) {
        // In a forked child the lock may be held for ever.
        if let Some(mut counts) = COUNTS.try_lock_for(std::time::Duration::from_millis(10)) {
            counts.1.extend(COUNT.take());
        }
    }
}
