//! Handles of arrays from workspaces. They go when their cycle expires, and their slots stay with the workspace,
//! so that a stale one can still say where it came from while the table stays the same size.

use super::{Kinded, Table};
use crate::base::Error;
use crate::memory;
use crate::runtime::handle::{Handle, Parts};
use crate::workspace::Summary;
use std::sync::Arc;

pub(super) struct Group {
    pub summary: Arc<Summary>,
    /// The slots, each with the generation that it had when it joined.
    pub members: Vec<(u32, u64)>,
    pub free: Vec<u32>,
    pub expired_through: u64,
}

impl<T: Kinded> Table<T> {
    pub fn workspaces(&self) -> impl Iterator<Item = &Summary> {
        self.groups.values().map(|group| &*group.summary)
    }

    pub fn add_workspace(&mut self, summary: Arc<Summary>) {
        self.groups.insert(summary.id, Group { summary, members: Vec::new(), free: Vec::new(), expired_through: 0 });
    }

    /// Its cycles must all have expired.
    pub fn remove_workspace(&mut self, workspace: u64) {
        for index in self.groups.remove(&workspace).into_iter().flat_map(|group| group.free) {
            self.slots[index as usize].workspace = 0;
            self.free.push(index);
        }
    }

    /// The arrays are dropped here, under the table's lock. That frees nothing: their workspace still holds them.
    pub fn expire(&mut self, workspace: u64, through_cycle: u64) {
        let Some(group) = self.groups.get_mut(&workspace) else { return };
        let (mut members, mut free) = (std::mem::take(&mut group.members), std::mem::take(&mut group.free));
        members.retain(|&(index, generation)| {
            let slot = &self.slots[index as usize];
            let is_member = slot.generation == generation && slot.workspace == workspace;
            match slot
                .object
                .as_ref()
                .filter(|_| is_member)
                .and_then(T::attachment)
                .filter(|attached| attached.workspace == workspace)
            {
                Some(attached) if attached.cycle > through_cycle => return true,
                Some(_) => free.extend(self.unlink(index as usize).1),
                None => {}
            }
            false
        });
        let group = self.groups.get_mut(&workspace).expect("it was there a moment ago");
        (group.members, group.free, group.expired_through) = (members, free, through_cycle);
    }

    /// Puts the object's slot in the workspace that it is attached to now, or in none.
    pub(super) fn regroup(&mut self, index: usize) {
        let slot = &mut self.slots[index];
        let workspace = slot.object.as_ref().and_then(T::attachment).map_or(0, |attached| attached.workspace);
        if slot.workspace != workspace {
            (slot.workspace, slot.joined_at) = (workspace, slot.generation);
            self.groups
                .get_mut(&workspace)
                .into_iter()
                .for_each(|group| group.members.push((index as u32, slot.generation)));
        }
    }

    /// For when objects have changed workspace under their handles.
    pub fn regroup_all(&mut self, has_moved: impl Fn(&T) -> bool) {
        for index in 0..self.slots.len() {
            if self.slots[index].object.as_ref().is_some_and(&has_moved) {
                self.regroup(index);
            }
        }
    }

    /// The error for a handle that went with its workspace's cycle, if it is one.
    pub fn expiry_of(&self, handle: Handle) -> Option<Error> {
        let parts = Parts::decode(handle)?;
        let slot =
            self.slots.get(parts.slot).filter(|slot| (slot.joined_at..slot.generation).contains(&parts.generation))?;
        Some(memory::expired(&self.groups.get(&slot.workspace)?.summary.name))
    }
}
