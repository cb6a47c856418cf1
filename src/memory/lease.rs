//! The only way to a storage's address. A lease orders a queue after other queues' work on the storages,
//! holds them while commands are submitted, and records the new uses when it ends.

use super::storage::State;
use super::{Direction, Memory, Queue, Storage, StorageRef};
use crate::base::{Error, Likely, Result, rarely};
use crate::device::Address;
use parking_lot::MutexGuard;
use smallvec::SmallVec;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    /// Writes a part, and reads nothing.
    Write,
    /// Writes every byte, so what was there does not matter.
    Overwrite,
    ReadWrite,
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub storage: &'a StorageRef,
    pub access: Access,
}

impl<'a> Operand<'a> {
    /// For an access to that many of the storage's bytes. A write of them all is an overwrite.
    #[inline]
    pub fn new(storage: &'a StorageRef, access: Access, bytes: usize) -> Self {
        let overwrites = access == Access::Write && bytes == storage.bytes;
        Self { storage, access: if overwrites { Access::Overwrite } else { access } }
    }
}

/// A kernel that wants to hear when none of a launch's results was ever read.
pub trait UnreadListener: Send + Sync {
    fn result_was_unread(&self);
}

/// Shared by the storages that one launch wrote.
pub(super) struct Watch {
    unread_listener: Arc<dyn UnreadListener>,
    is_read: AtomicBool,
}

impl Watch {
    pub fn mark_read(&self) {
        self.is_read.store(true, Relaxed);
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if !*self.is_read.get_mut() {
            self.unread_listener.result_was_unread();
        }
    }
}

pub struct Lease<'a> {
    queue: &'a Arc<Queue>,
    held: SmallVec<[Held<'a>; 4]>,
    began_at: u64,
    unread_listener: Option<&'a Arc<dyn UnreadListener>>,
}

struct Held<'a> {
    operand: Operand<'a>,
    state: MutexGuard<'a, State>,
    address: Address,
}

impl<'a> Lease<'a> {
    #[inline]
    pub fn new(queue: &'a Arc<Queue>) -> Self {
        Self { queue, held: SmallVec::new(), began_at: u64::MAX, unread_listener: None }
    }

    /// Takes all of the operands, once. An error comes with the position of the one that it is about.
    #[inline]
    pub fn acquire(
        &mut self,
        memory: &Arc<Memory>,
        operands: impl Iterator<Item = Operand<'a>> + Clone,
    ) -> std::result::Result<(), (usize, Error)> {
        // Storages are locked in the order of their addresses. There are few, so each is found by a search.
        let mut last: *const Storage = std::ptr::null();
        loop {
            let mut next: Option<(usize, Operand)> = None;
            for (position, operand) in
                operands.clone().enumerate().filter(|(_, operand)| operand.storage.as_ptr() > last)
            {
                match &mut next {
                    Some((_, lowest)) if StorageRef::ptr_eq(lowest.storage, operand.storage) => {
                        lowest.access =
                            if lowest.access == operand.access { operand.access } else { Access::ReadWrite };
                    }
                    Some((_, lowest)) if lowest.storage.as_ptr() < operand.storage.as_ptr() => {}
                    _ => next = Some((position, operand)),
                }
            }
            let Some((position, operand)) = next else {
                // Waits and mirror copies are not uses of the operands.
                self.began_at = self.queue.position();
                return Ok(());
            };
            self.hold(memory, operand).likely().map_err(|error| (position, error))?;
            last = operand.storage.as_ptr();
        }
    }

    /// The same with no search, for any number of operands. Their storages' addresses must rise.
    pub fn acquire_sorted(&mut self, memory: &Arc<Memory>, mut operands: impl Iterator<Item = Operand<'a>>) -> Result {
        operands.try_for_each(|operand| self.hold(memory, operand)).map(|()| self.began_at = self.queue.position())
    }

    #[inline(always)]
    fn hold(&mut self, memory: &Arc<Memory>, operand: Operand<'a>) -> Result {
        let mut state = operand.storage.state.lock();
        let address = match self.queue.tape() {
            None => prepare(memory, self.queue, operand, &mut state),
            Some(tape) => {
                rarely();
                tape.lock().lease(memory, operand, &state)
            }
        };
        let address = address.likely()?;
        self.held.push(Held { operand, state, address });
        Ok(())
    }

    /// In the order in which the storages were taken.
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        self.held.iter().map(|held| held.address)
    }

    #[inline]
    pub fn address(&self, storage: &Storage) -> Address {
        let held = self.held.iter().find(|held| std::ptr::eq(&**held.operand.storage, storage));
        held.expect("the storage is one of the operands").address
    }

    pub(super) fn state(&mut self, storage: &Storage) -> &mut State {
        let held = self.held.iter_mut().find(|held| std::ptr::eq(&**held.operand.storage, storage));
        &mut held.expect("the storage is one of the operands").state
    }

    /// Tells `unread_listener` if all that this lease wrote is freed without being read.
    pub fn watch_results(&mut self, unread_listener: &'a Arc<dyn UnreadListener>) {
        self.unread_listener = Some(unread_listener);
    }
}

/// Checks that the access may happen, and readies the storage for it. Returns its address.
#[inline(always)]
fn prepare(memory: &Arc<Memory>, queue: &Arc<Queue>, operand: Operand, state: &mut State) -> Result<Address> {
    let Operand { storage, access } = operand;
    storage.check_current(state)?;
    state.check_device(memory)?;
    state.check_not_constant(access)?;
    state.check_not_held(access).likely()?;
    let address = state
        .backing
        .address(queue.generation)
        .likely()
        .or_else(|failure| state.replace_memory(queue, access, failure))?;
    if access != Access::Overwrite {
        if state.needs_mirror(queue.generation) {
            rarely();
            state.copy_mirror(queue, Direction::Up, storage.bytes)?;
        }
        state.check_contents_survived(queue.generation)?;
    }
    state.order(queue, access).map(|()| address)
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(tape) = self.queue.tape() {
            rarely();
            return tape.lock().end_lease();
        }
        if self.queue.position() <= self.began_at {
            return;
        }
        let mut new_watch = None;
        for Held { operand, state, .. } in &mut self.held {
            state.record(self.queue, operand.access);

            let unread_listener = self.unread_listener.filter(|_| operand.access != Access::Read);
            let is_watched_for = |watch: &Arc<Watch>, unread_listener| {
                Arc::ptr_eq(&watch.unread_listener, unread_listener) && !watch.is_read.load(Relaxed)
            };
            let keeps_watch = state
                .watch
                .as_ref()
                .zip(unread_listener)
                .is_some_and(|(watch, unread_listener)| is_watched_for(watch, unread_listener));
            if keeps_watch || matches!(operand.access, Access::Write | Access::Overwrite) {
                continue;
            }
            state.mark_read();
            let watch_for = |unread_listener: &Arc<dyn UnreadListener>| {
                Arc::new(Watch { unread_listener: unread_listener.clone(), is_read: false.into() })
            };
            state.watch = unread_listener
                .map(|unread_listener| new_watch.get_or_insert_with(|| watch_for(unread_listener)).clone());
        }
    }
}
