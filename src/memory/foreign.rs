//! Lending a storage to other libraries.

use super::{Access, Lease, Memory, Operand, Queue, StorageRef};
use crate::base::{Result, ensure, persist};
use crate::device::{Address, ForeignStream};
use parking_lot::Mutex;
use std::sync::Arc;

/// Foreign code's use of a storage on its own stream, from begin to end.
pub struct Loan {
    storage: StorageRef,
    stream: ForeignStream,
    access: Access,
    /// `None` once it has ended.
    queue: Mutex<Option<Arc<Queue>>>,
}

/// Orders `stream` after the work that the access must follow, then lets `hold` count the new holder.
fn hand_over(
    storage: &StorageRef,
    memory: &Arc<Memory>,
    queue: &Arc<Queue>,
    access: Access,
    stream: ForeignStream,
    hold: impl FnOnce(&mut super::storage::State) -> Result,
) -> Result<Address> {
    memory.device.properties().check_raw_pointers()?;
    queue.check_not_recording("another library's work", "give it an output that stays on the device")?;
    let mut lease = Lease::new(queue);
    lease.acquire(memory, [Operand { storage, access }].into_iter()).map_err(|(_, error)| error)?;
    queue.lead_foreign(stream)?;
    hold(lease.state(storage))?;
    Ok(lease.address(storage))
}

impl Loan {
    /// Also returns the address of the storage's first byte.
    pub fn begin(
        storage: &StorageRef,
        memory: &Arc<Memory>,
        queue: &Arc<Queue>,
        writes: bool,
        stream: ForeignStream,
    ) -> Result<(Self, Address)> {
        let access = if writes { Access::ReadWrite } else { Access::Read };
        let address = hand_over(storage, memory, queue, access, stream, |state| {
            *(if writes { &mut state.holds.foreign_writers } else { &mut state.holds.foreign_readers }) += 1;
            Ok(())
        })?;
        Ok((Self { storage: storage.clone(), stream, access, queue: Some(queue.clone()).into() }, address))
    }

    /// Orders Keel's later work after all that is on the foreign stream now.
    pub fn end(&self) -> Result {
        let Some(queue) = self.queue.lock().take() else { return Ok(()) };
        let mut state = self.storage.state.lock();
        let outcome = persist(|| queue.follow_foreign(self.stream));
        state.record(&queue, self.access);
        *(if self.access == Access::Read {
            &mut state.holds.foreign_readers
        } else {
            &mut state.holds.foreign_writers
        }) -= 1;
        outcome
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Err(error) = self.end() {
            log::info!("while ending an access: {error}");
        }
    }
}

/// Another library's lasting share in a storage, which Keel goes on using too.
pub struct Export {
    storage: StorageRef,
    pub is_read_only: bool,
}

impl Export {
    /// Also returns the address of the storage's first byte.
    pub fn new(
        storage: &StorageRef,
        memory: &Arc<Memory>,
        queue: &Arc<Queue>,
        stream: ForeignStream,
    ) -> Result<(Self, Address)> {
        let is_read_only = storage.facts().is_constant;
        let access = if is_read_only { Access::Read } else { Access::ReadWrite };
        let address = hand_over(storage, memory, queue, access, stream, |state| {
            ensure!(
                state.holds.exports < u32::MAX,
                Busy,
                "the array is exported too many times; delete some of its tensors"
            );
            state.holds.exports += 1;
            Ok(())
        })?;
        Ok((Self { storage: storage.clone(), is_read_only }, address))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        // DLPack does not say which streams still use the memory, and frameworks let go of it with work queued.
        let memory = self.storage.state.lock().memory.clone();
        if let Err(error) = persist(|| memory.device.synchronize()) {
            log::info!("while ending an export: {error}");
        }
        self.storage.state.lock().holds.exports -= 1;
    }
}
