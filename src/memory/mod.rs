//! Device memory, the queues that work on it, and the way to and from the host.
//!
//! Locks are taken in this order: a client, a kernel's constants, storages by address, an arena, then any leaf.

mod backing;
mod foreign;
mod lease;
mod mirror;
mod overflow;
mod pinned;
mod queue;
mod recovery;
mod relocate;
mod reservation;
mod retired;
mod storage;
pub mod tape;
mod transfer;
mod uses;

pub use backing::Backing;
pub use foreign::{Export, Loan};
pub use lease::{Access, Lease, Operand, UnreadListener};
pub use mirror::{Freshness, Mapping};
pub use pinned::Pinned;
pub use queue::Queue;
pub use reservation::Reservation;
pub use storage::{Attachment, Storage, StorageRef, expired};
pub use transfer::{Direction, HostRegion};
pub use uses::Uses;

use crate::base::counters::Held;
use crate::base::{Counter, Result, settings};
use crate::device::Device;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One device's memory, shared by all of its clients.
pub struct Memory {
    pub device: Arc<dyn Device>,
    pub pinned: Arc<pinned::Registry>,
    transfers: transfer::Transfers,
    used_bytes: AtomicU64,
    /// The part of that which is in reservations.
    unpooled_bytes: AtomicU64,
    overflow: overflow::Overflow,
    _counted: Held,
}

impl Memory {
    pub fn new(device: Arc<dyn Device>) -> Result<Self> {
        let (pinned, transfers) = (pinned::Registry::new(device.clone()), transfer::Transfers::new()?);
        let (used_bytes, unpooled_bytes, overflow) = Default::default();
        Ok(Self {
            pinned,
            transfers,
            used_bytes,
            unpooled_bytes,
            overflow,
            device,
            _counted: Counter::ContextsLive.hold(1),
        })
    }

    /// Frees idle staging buffers, and what was released but is still with the driver. It may wait for the device.
    pub fn empty_caches(&self) -> Result {
        self.transfers.trim();
        self.pinned.retired.clear();
        self.device.unload_released()
    }

    /// Gives unused device memory back to the driver, all but `spare` bytes.
    pub fn trim(&self, spare: u64) -> Result {
        self.pinned.retired.shrink_if_quiet();
        self.device.trim(self.used_bytes.load(Relaxed).saturating_sub(self.unpooled_bytes.load(Relaxed)) + spare)
    }

    /// The device's free and total bytes, but no more free than the limit leaves.
    pub fn available(&self) -> Result<(u64, u64)> {
        let (free, total) = self.device.memory_info()?;
        let limit = settings::MEMORY_LIMIT.get()?.unwrap_or(u64::MAX);
        Ok((free.min(limit.saturating_sub(self.used_bytes.load(Relaxed))), total))
    }
}
