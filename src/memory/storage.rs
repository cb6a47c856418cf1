//! The reference-counted memory behind arrays.

use super::lease::Watch;
use super::mirror::Mirror;
use super::{Access, Backing, Memory, Queue, Uses};
use crate::base::{Error, Result, ensure, error};
use crate::device::Address;
use parking_lot::Mutex;
use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

/// A pointer with no weak count, so that a workspace can see for free that it is the only holder.
pub type StorageRef = triomphe::Arc<Storage>;

pub struct Storage {
    pub bytes: usize,
    /// An [`Attachment`], where the handle table can read it with no lock. Workspace 0 is none.
    workspace: AtomicU64,
    cycle: AtomicU64,
    is_expired: AtomicBool,
    is_lent: AtomicBool,
    pub(super) state: Mutex<State>,
}

/// The workspace that a storage came from, by its id, and in which cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attachment {
    pub workspace: u64,
    pub cycle: u64,
}

pub(super) struct State {
    pub memory: Arc<Memory>,
    pub backing: Backing,
    pub workspace_name: Option<Arc<str>>,
    pub uses: Uses,
    pub mirror: Option<Mirror>,
    pub holds: Holds,
    pub watch: Option<Arc<Watch>>,
    /// Until then, the writer in `uses` is only the allocation.
    pub is_written: bool,
    pub is_constant: bool,
}

/// How many outside Keel's queues have the address.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Holds {
    pub host_readers: u32,
    pub host_writers: u32,
    pub foreign_readers: u32,
    pub foreign_writers: u32,
    pub exports: u32,
}

/// What a user may ask of a storage.
pub struct Facts {
    pub is_constant: bool,
    pub freshness: Option<super::Freshness>,
}

impl Storage {
    pub fn new(memory: &Arc<Memory>, queue: &Arc<Queue>, backing: Backing, bytes: usize) -> StorageRef {
        let mut uses = Uses::default();
        if matches!(backing, Backing::Device { .. }) {
            uses.record_write(queue);
        }
        // Only its tape may use it, and that does not ask.
        let (is_expired, is_lent) = (matches!(backing, Backing::Planned).into(), false.into());
        let state = State {
            memory: memory.clone(),
            is_written: matches!(backing, Backing::Foreign { .. }),
            backing,
            workspace_name: None,
            uses,
            mirror: None,
            holds: Holds::default(),
            watch: None,
            is_constant: false,
        };
        StorageRef::new(Self { bytes, workspace: 0.into(), cycle: 0.into(), is_expired, is_lent, state: state.into() })
    }

    pub fn allocate(memory: &Arc<Memory>, queue: &Arc<Queue>, bytes: usize) -> Result<StorageRef> {
        Ok(Self::new(memory, queue, Backing::on_device(memory, queue, bytes)?, bytes))
    }

    /// With no lease the memory may move, so this serves only for an arena, which none ever holds, or as a hint.
    pub fn address(&self, generation: u64) -> Result<Address> {
        self.state.lock().backing.address(generation)
    }

    pub fn wait_until_unused(&self) -> Result {
        self.state.lock().uses.wait_on_host()
    }

    pub fn facts(&self) -> Facts {
        let state = self.state.lock();
        Facts { is_constant: state.is_constant, freshness: state.mirror.as_ref().map(|mirror| mirror.freshness) }
    }

    /// Its device, and whether the memory is Keel's own. `None` while a call is busy with it.
    pub fn whereabouts(&self) -> Option<(crate::base::DeviceName, bool)> {
        let state = self.state.try_lock()?;
        Some((state.memory.device.properties().id, !matches!(state.backing, Backing::Foreign { .. })))
    }

    /// Fails if its workspace's cycle has finished, or it was made in a recording.
    pub fn check_usable(&self) -> Result {
        if self.is_expired.load(Relaxed) { self.check_current(&self.state.lock()) } else { Ok(()) }
    }

    /// Says that another client has seen it, and so may change it at any time.
    pub fn note_lent(&self) {
        self.is_lent.store(true, Relaxed);
    }

    pub fn is_lent(&self) -> bool {
        self.is_lent.load(Relaxed)
    }

    pub fn is_planned(&self) -> bool {
        self.is_expired.load(Relaxed) && self.attachment().is_none()
    }

    pub fn freeze(&self) -> Result {
        let mut state = self.state.lock();
        self.check_current(&state)?;
        let is_held = state.holds.host_writers + state.holds.foreign_writers + state.holds.exports > 0;
        ensure!(state.is_constant || !is_held, Busy, "it is mapped, accessed or exported for writing; end that first");
        state.is_constant = true;
        Ok(())
    }

    #[inline]
    pub fn attachment(&self) -> Option<Attachment> {
        let attachment = Attachment { workspace: self.workspace.load(Relaxed), cycle: self.cycle.load(Relaxed) };
        (attachment.workspace != 0).then_some(attachment)
    }

    pub fn attach(&self, attachment: Attachment, name: &Arc<str>) {
        self.state.lock().workspace_name = Some(name.clone());
        self.set_attachment(Some(attachment));
    }

    pub(super) fn set_attachment(&self, attachment: Option<Attachment>) {
        let Attachment { workspace, cycle } = attachment.unwrap_or(Attachment { workspace: 0, cycle: 0 });
        self.cycle.store(cycle, Relaxed);
        self.workspace.store(workspace, Relaxed);
        self.is_expired.store(false, Relaxed);
    }

    #[inline]
    pub(super) fn check_current(&self, state: &State) -> Result {
        if self.is_expired.load(Relaxed) {
            Err(state.workspace_name.as_deref().map_or_else(planned, expired))
        } else {
            Ok(())
        }
    }

    /// Refuses all later use. Returns whether the memory can be used again, which it cannot while a call is busy
    /// with it or someone outside has its address.
    pub fn expire(&self, attachment: Attachment) -> bool {
        let state = self.state.try_lock_for(Duration::from_millis(1));
        if self.attachment() != Some(attachment) {
            return true;
        }
        self.is_expired.store(true, Relaxed);
        let Some(mut state) = state.filter(|state| state.holds == Holds::default()) else { return false };
        if !matches!(state.backing, Backing::Host(_)) {
            state.release_backing();
        }
        true
    }

    /// Readies a part of `arena`, which nothing else refers to, to be [`reuse`](Self::reuse)d. `false` for any
    /// other storage, and for one with pinned memory to give back.
    #[inline]
    pub fn recycle(&mut self, arena: &StorageRef) -> bool {
        let state = self.state.get_mut();
        let is_part = matches!(&state.backing, Backing::Within { arena: own, .. } if StorageRef::ptr_eq(own, arena));
        if !is_part || state.mirror.as_ref().is_some_and(|mirror| !mirror.is_in_arena) {
            return false;
        }
        if !state.uses.is_empty() {
            arena.state.lock().uses.absorb(std::mem::take(&mut state.uses));
        }
        (state.mirror, state.watch, state.is_written, state.is_constant) = (None, None, false, false);
        *self.is_lent.get_mut() = false;
        true
    }

    #[inline]
    pub fn reuse(&mut self, at: usize, bytes: usize, cycle: u64) {
        if let Backing::Within { offset, .. } = &mut self.state.get_mut().backing {
            *offset = at;
        }
        (self.bytes, *self.cycle.get_mut()) = (bytes, cycle);
    }

    /// For an arena: orders its next users after all that used the parts which have expired.
    pub fn rewind(&self, queue: &Arc<Queue>) -> Result {
        let mut state = self.state.lock();
        state.uses.order_write(queue).map(|()| state.uses.record_write(queue))
    }
}

pub(super) fn planned() -> Error {
    error!(
        InvalidArgument,
        "this array was made in a recording, where it is a placeholder with no memory; to see its values, name it \
         with keel_record_output and get it from a ticket"
    )
}

pub fn expired(workspace: &str) -> Error {
    error!(
        InvalidHandle,
        "this array came from workspace '{workspace}', and its cycle has finished (or it was released). To keep an array, \
         copy it out with keel_array_detach or keel_array_leverage before its scope closes"
    )
}

impl State {
    #[inline]
    pub fn check_device(&self, memory: &Arc<Memory>) -> Result {
        ensure!(
            Arc::ptr_eq(memory, &self.memory),
            InvalidArgument,
            "the array is on {}, but the client is on {}; move it with keel_array_relocate",
            self.memory.device.properties().id,
            memory.device.properties().id
        );
        Ok(())
    }

    #[inline]
    pub fn check_not_constant(&self, access: Access) -> Result {
        ensure!(
            access == Access::Read || !self.is_constant,
            InvalidArgument,
            "the array is constant, so it cannot be written, moved or passed as non-const; work on a copy from keel_copy"
        );
        Ok(())
    }

    /// Orders `queue` after the earlier work that this access must not overtake.
    #[inline(always)]
    pub fn order(&self, queue: &Arc<Queue>, access: Access) -> Result {
        if !self.is_written
            && let Backing::Within { arena, .. } = &self.backing
        {
            arena.state.lock().uses.order_after_writer(queue)?;
        }
        if access == Access::Read { self.uses.order_read(queue) } else { self.uses.order_write(queue) }
    }

    #[inline(always)]
    pub fn record(&mut self, queue: &Arc<Queue>, access: Access) {
        if access == Access::Read {
            return self.uses.record_read(queue);
        }
        self.uses.record_write(queue);
        self.is_written = true;
        if let Some(mirror) = &mut self.mirror {
            mirror.note_device_write();
        }
    }

    pub fn mark_read(&mut self) {
        if let Some(watch) = self.watch.take() {
            watch.mark_read();
        }
    }

    fn release_backing(&mut self) {
        let mut backing = std::mem::replace(&mut self.backing, Backing::Nothing);
        let owner = match &mut backing {
            Backing::Foreign { _owner: owner, .. } => Some(std::mem::replace(owner, Box::new(()))),
            _ => None,
        };
        backing.release(&self.memory, std::mem::take(&mut self.uses));
        owner.into_iter().for_each(drop_without_recursion);
    }
}

/// A foreign owner may hold an export of another storage, and so on, in a chain as long as the array has made round
/// trips through other libraries. So an owner that is dropped by another waits for that one to return.
#[cold]
fn drop_without_recursion(owner: Box<dyn Send>) {
    thread_local!(static WAITING: RefCell<Option<Vec<Box<dyn Send>>>> = const { RefCell::new(None) });
    // On a thread that is ending there is no list, and the owner goes with the closure.
    let _ = WAITING.try_with(|waiting| {
        if let Some(waiting) = &mut *waiting.borrow_mut() {
            return waiting.push(owner);
        }
        waiting.replace(Some(Vec::new()));
        drop(owner);
        std::iter::from_fn(|| waiting.borrow_mut().as_mut()?.pop()).for_each(drop);
        waiting.take();
    });
}

impl Drop for State {
    fn drop(&mut self) {
        self.release_backing();
    }
}
