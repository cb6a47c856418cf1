//! Device memory, the queues that work on it, and the way to and from the host.
//!
//! Locks are taken in this order: a client, a kernel's constants, storages by address, then any leaf.

mod lease;
mod pinned;
mod queue;
mod storage;
mod transfer;

pub use lease::{Access, Author, Lease, Operand};
pub use pinned::Pinned;
pub use queue::{Queue, Uses};
pub use storage::Storage;
pub use transfer::{Direction, HostRegion};

use crate::base::Result;
use crate::device::Device;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// One device's memory, shared by all of its clients.
pub struct Memory {
    pub device: Arc<dyn Device>,
    pub pinned: pinned::Registry,
    staging: transfer::Staging,
    used_bytes: AtomicU64,
}

impl Memory {
    pub fn new(device: Arc<dyn Device>) -> Result<Self> {
        let (pinned, staging) = (pinned::Registry::new(device.clone()), transfer::Staging::new()?);
        Ok(Self { pinned, staging, used_bytes: 0.into(), device })
    }

    /// Gives unused device memory back to the driver, all but `spare` bytes.
    pub fn trim(&self, spare: u64) -> Result {
        self.device.trim(self.used_bytes.load(Relaxed) + spare)
    }
}
