//! The memory that a workspace hands out.

use super::config::{Config, Placement};
use crate::base::Result;
use crate::device::Address;
use crate::memory::{Backing, Memory, Queue, Storage, StorageRef};
use std::sync::Arc;

/// What every allocation has, with no padding.
const NATURAL_ALIGNMENT: u64 = 256;

pub struct Arena {
    pub storage: StorageRef,
    /// Where its aligned bytes begin.
    pub start: usize,
    /// The slot size that it was made for.
    pub size: u64,
    address: Address,
    generation: u64,
}

/// The device that a workspace's owner works on.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub memory: &'a Arc<Memory>,
    pub queue: &'a Arc<Queue>,
}

impl Arena {
    pub fn new(site: Site, config: &Config, size: u64, bytes: u64) -> Result<Self> {
        let padding = if config.alignment > NATURAL_ALIGNMENT { config.alignment } else { 0 };
        let storage = whole(site, config, (bytes + padding) as usize)?;
        if config.placement == Placement::Mirrored {
            storage.add_mirror()?;
        }
        let address = storage.address(site.queue.generation)?;
        Ok(Self {
            start: (address.next_multiple_of(config.alignment) - address) as usize,
            size,
            address,
            generation: site.queue.generation,
            storage,
        })
    }

    /// A reset takes memory that is not from a pool, and what replaces that may be aligned otherwise.
    #[inline]
    pub fn is_mapped(&self, site: Site) -> bool {
        self.generation == site.queue.generation
            || self.storage.address(site.queue.generation).is_ok_and(|now| now == self.address)
    }

    pub fn part(&self, site: Site, offset: u64, bytes: usize) -> StorageRef {
        Storage::new(
            site.memory,
            site.queue,
            Backing::Within { arena: self.storage.clone(), offset: self.start + offset as usize },
            bytes,
        )
    }
}

/// Memory for one array that the arena has no room for.
pub fn apart(site: Site, config: &Config, bytes: usize) -> Result<StorageRef> {
    if config.alignment <= NATURAL_ALIGNMENT || bytes == 0 {
        return whole(site, config, bytes);
    }
    let placement = if config.placement == Placement::Host { Placement::Host } else { Placement::Device };
    Ok(Arena::new(site, &Config { placement, ..*config }, 0, bytes as u64)?.part(site, 0, bytes))
}

fn whole(site: Site, config: &Config, bytes: usize) -> Result<StorageRef> {
    match config.placement {
        Placement::Host => Ok(Storage::new(site.memory, site.queue, Backing::on_host(site.memory, bytes)?, bytes)),
        Placement::Device | Placement::Mirrored => Storage::allocate(site.memory, site.queue, bytes),
    }
}
