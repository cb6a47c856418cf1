//! Process-wide counters: the leak oracle for users and tests alike.

use super::{Result, error};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

macro_rules! counters {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Counter { $($variant),* }

        const NAMES: &[&str] = &[$($name),*];
    };
}

counters! {
    Clients = "clients",
    Handles = "handles",
    DeviceBytes = "device_bytes",
    PinnedBytes = "pinned_bytes",
    StagingBytes = "staging_bytes",
    Threads = "threads",
    ContextsCreated = "contexts_created",
    ContextsLive = "contexts_live",
    ContextResets = "context_resets",
    DriverAllocations = "driver_allocations",
    Uploads = "uploads",
    Downloads = "downloads",
    Compilations = "compilations",
}

static VALUES: [AtomicU64; NAMES.len()] = [const { AtomicU64::new(0) }; NAMES.len()];

impl Counter {
    pub fn increment(self) {
        VALUES[self as usize].fetch_add(1, Relaxed);
    }

    /// For a counter with a single writer.
    pub fn set(self, value: u64) {
        VALUES[self as usize].store(value, Relaxed);
    }

    pub fn get(self) -> u64 {
        VALUES[self as usize].load(Relaxed)
    }

    /// Adds `amount` for as long as the result lives.
    pub fn hold(self, amount: u64) -> Held {
        VALUES[self as usize].fetch_add(amount, Relaxed);
        Held { counter: self, amount }
    }
}

pub struct Held {
    counter: Counter,
    amount: u64,
}

impl Drop for Held {
    fn drop(&mut self) {
        VALUES[self.counter as usize].fetch_sub(self.amount, Relaxed);
    }
}

pub fn read(name: &str) -> Result<u64> {
    let index = NAMES.iter().position(|known| *known == name);
    let index = index.ok_or_else(|| {
        error!(InvalidArgument, "there is no counter '{name}'; the counters are {}", NAMES.join(", "))
    })?;
    Ok(VALUES[index].load(Relaxed))
}
