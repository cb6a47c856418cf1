//! Moving a storage to another device, under all of its handles and views.

use super::storage::{Holds, State};
use super::{Access, Backing, Direction, Freshness, HostRegion, Memory, Queue, Storage};
use crate::base::{Result, ensure, try_zeroed};
use crate::device::Command;
use std::sync::Arc;

/// An array of any size passes through this much host memory.
const PIECE_BYTES: usize = 32 << 20;

impl Storage {
    /// Whether there is anything to do, or why it cannot be done.
    pub fn needs_relocating(&self, to: &Arc<Memory>) -> Result<bool> {
        let state = self.state.lock();
        self.check_movable(&state).map(|()| !Arc::ptr_eq(&state.memory, to))
    }

    fn check_movable(&self, state: &State) -> Result {
        self.check_current(state).and(state.check_not_constant(Access::Write))?;
        let is_foreign = matches!(state.backing, Backing::Foreign { .. });
        ensure!(
            !is_foreign,
            InvalidArgument,
            "the memory is another library's, so it cannot move; relocate a copy from keel_copy"
        );
        ensure!(
            state.holds == Holds::default(),
            Busy,
            "the array is mapped, accessed or exported; end that before moving it"
        );
        Ok(())
    }

    /// Copies the latest contents to `new_home`, a fresh storage of the same size on `queue`'s device, then swaps
    /// memory and workspace with it. A failure changes nothing here.
    pub fn move_into(&self, new_home: &Storage, queue: &Arc<Queue>) -> Result {
        let (mut old, mut new) = (self.state.lock(), new_home.state.lock());
        self.check_movable(&old)?;
        if self.bytes > 0 && (old.is_written || old.is_mirror(Freshness::HostNewer)) {
            new.order(queue, Access::Overwrite)?;
            let copied = copy_across(&old, &new, queue, self.bytes);
            new.record(queue, Access::Overwrite);
            copied.and(queue.synchronize())?;
        }
        new.watch = old.watch.take();
        std::mem::swap(&mut *old, &mut *new);
        self.set_attachment(new_home.attachment());
        Ok(())
    }
}

fn copy_across(from: &State, to: &State, queue: &Arc<Queue>, bytes: usize) -> Result {
    let destination = to.backing.address(queue.generation)?;
    if let Some(mirror) = from.mirror.as_ref().filter(|mirror| mirror.freshness != Freshness::DeviceNewer) {
        // SAFETY: the mirror and the new backing both have `bytes`, and their states are locked.
        return unsafe {
            to.memory.transfer(queue, Direction::Up, &HostRegion::new(mirror.start(), bytes, []), destination)
        };
    }

    let peer = &*from.memory.device;
    let source_queue = Queue::new(peer)?;
    from.check_contents_survived(source_queue.generation)?;
    let source = from.backing.address(source_queue.generation)?;
    from.order(&source_queue, Access::Read).and_then(|()| source_queue.synchronize())?;
    if from.backing.host_memory().is_none()
        && to.backing.host_memory().is_none()
        && to.memory.device.can_copy_from(peer)?
    {
        // SAFETY: both backings have `bytes`, and the caller waits before it unlocks them.
        return unsafe { queue.submit(&Command::CopyFromPeer { peer, from: source, to: destination, bytes }) };
    }

    let mut buffer = try_zeroed(bytes.min(PIECE_BYTES), "a buffer for moving the array")?;
    (0..bytes).step_by(PIECE_BYTES).try_for_each(|start| {
        let piece = HostRegion::new(buffer.as_mut_ptr(), PIECE_BYTES.min(bytes - start), []);
        // SAFETY: the piece lies within the buffer and both backings.
        unsafe {
            from.memory.transfer(&source_queue, Direction::Down, &piece, source + start as u64)?;
            to.memory.transfer(queue, Direction::Up, &piece, destination + start as u64)
        }
    })
}
