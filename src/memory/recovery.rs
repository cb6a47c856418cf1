//! What becomes of a storage when its device starts a new generation.
//!
//! Memory that went with the old one is replaced when it is next needed. The contents come back if the mirror has them.

use super::storage::State;
use super::{Access, Backing, Freshness, Queue};
use crate::base::{Error, Result, Status, error};
use crate::device::Address;
use std::sync::Arc;

impl State {
    #[inline]
    fn has_lost_contents(&self, now: u64) -> bool {
        let Some((then, is_complete)) = self.uses.write_before(now) else { return false };
        self.is_written && !(is_complete && self.backing.has_lasted(then, now))
    }

    pub(super) fn has_current_mirror(&self) -> bool {
        self.mirror.as_ref().is_some_and(|mirror| mirror.freshness != Freshness::DeviceNewer)
    }

    /// Whether the mirror has contents that the device lacks.
    #[inline]
    pub(super) fn needs_mirror(&self, generation: u64) -> bool {
        self.is_mirror(Freshness::HostNewer) || (self.is_mirror(Freshness::Equal) && self.has_lost_contents(generation))
    }

    #[inline]
    pub(super) fn check_contents_survived(&self, generation: u64) -> Result {
        if self.has_lost_contents(generation) { Err(self.lost_contents(generation)) } else { Ok(()) }
    }

    #[cold]
    fn lost_contents(&self, now: u64) -> Error {
        let reset = self.memory.device.last_reset();
        if self.uses.write_before(now).is_some_and(|(then, _)| self.backing.has_lasted(then, now)) {
            return error!(
                ContextLost,
                "{reset} before this array's last write was known to have finished, so its contents are lost; fill it again. \
                 Arrays survive a reset that comes after keel_synchronize"
            );
        }
        error!(
            ContextLost,
            "{reset}, which destroyed this array's contents; fill it again. An array comes back if it was mapped \
             (keel_array_map) after its last write on the device"
        )
    }

    /// Answers the backing's `failure` to give an address: with new memory, if the access can do with that.
    #[cold]
    pub(super) fn replace_memory(&mut self, queue: &Arc<Queue>, access: Access, failure: Error) -> Result<Address> {
        if failure.status != Status::ContextLost {
            return Err(failure);
        }
        let has_lent_address = self.holds.exports + self.holds.foreign_readers + self.holds.foreign_writers > 0;
        if has_lent_address || matches!(self.backing, Backing::Foreign { .. }) {
            return Err(failure.about(self.memory.device.last_reset()));
        }
        if access != Access::Overwrite && !self.has_current_mirror() {
            self.check_contents_survived(queue.generation)?;
        }
        self.allocate_again(queue)?;
        self.backing.address(queue.generation)
    }

    fn allocate_again(&mut self, queue: &Arc<Queue>) -> Result {
        match &self.backing {
            Backing::Within { arena, .. } => arena.state.lock().allocate_again(queue),
            Backing::Device { block, .. } if self.backing.is_unmapped(queue.generation) => {
                self.backing = Backing::in_place_of(block, &self.memory, queue)?;
                // No use of the storage records this allocation, so no other queue would wait for it.
                queue.synchronize()
            }
            _ => Ok(()),
        }
    }
}
