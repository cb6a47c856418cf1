//! All that one frame in flight needs. After a reset a slot is not mended, but replaced.

use super::replay::{Addresses, Replay};
use super::schedule::{Field, Schedule};
use crate::base::Result;
use crate::client::{Call, Client, Context};
use crate::device::Address;
use crate::memory::{Lease, Pinned, Queue, Storage, StorageRef};
use std::sync::Arc;

/// The memory that all slots share, with the generation that it was made in.
#[derive(Default)]
pub struct Temporaries(Option<(u64, StorageRef)>);

/// No lease guards its memory: it has that to itself, and waits for its queue before letting go.
pub struct Slot {
    _memory: StorageRef,
    pub address: Address,
    temporaries: StorageRef,
    replay: Option<Replay>,
    /// Where the outputs for the host land.
    pub results: Option<Arc<Pinned>>,
    pub inputs: Vec<InputState>,
    // These two go last, so that the memory is freed on their stream.
    pub client: Arc<Client>,
    pub queue: Arc<Queue>,
}

#[derive(Default)]
pub struct InputState {
    /// For ordinary memory to pass through. It is made when first needed.
    pub staging: Option<Arc<Pinned>>,
    /// The number that the slot's memory holds for it, if that is known.
    pub number: Option<u128>,
}

impl Slot {
    pub fn new(context: &Arc<Context>, schedule: &Schedule, shared: &mut Temporaries) -> Result<Self> {
        let client = Arc::new(Client::private(context.clone())?);
        let call = client.enter()?;
        let (memory, queue) = (call.memory(), call.queue().clone());
        // A new block may be used on another queue only once its own has reached it.
        let allocate =
            |bytes| Storage::allocate(memory, &queue, bytes).and_then(|made| queue.synchronize().map(|()| made));
        shared.0.take_if(|(generation, _)| *generation != queue.generation);
        let temporaries =
            shared.0.clone().map_or_else(|| allocate(schedule.temporary_bytes), |(_, storage)| Ok(storage))?;
        shared.0 = Some((queue.generation, temporaries.clone()));
        let own = allocate(schedule.frame_bytes)?;
        let mut slot = Self {
            client: client.clone(),
            address: own.address(queue.generation)?,
            _memory: own,
            temporaries,
            replay: None,
            results: (schedule.download_bytes > 0)
                .then(|| memory.pinned.allocate_for_transfers(schedule.download_bytes))
                .transpose()?,
            inputs: schedule.inputs.iter().map(|_| InputState::default()).collect(),
            queue,
        };
        slot.replay(&call, schedule, &schedule.lease_existing(&call)?)?;
        Ok(slot)
    }

    /// It is built again if an array that the schedule uses has moved. The lease holds those.
    pub fn replay(&mut self, call: &Call, schedule: &Schedule, lease: &Lease) -> Result<&mut Replay> {
        let addresses = Addresses {
            frame: self.address,
            temporaries: self.temporaries.address(self.queue.generation)?,
            existing: lease.addresses().collect(),
        };
        let kept = self.replay.take().filter(|replay| replay.addresses == addresses);
        Ok(self.replay.insert(kept.map_or_else(|| Replay::new(call, schedule, addresses), Ok)?))
    }

    pub fn address_of(&self, field: &Field) -> Address {
        self.address + field.offset as u64
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        if let Err(error) = self.queue.close() {
            log::info!("while freeing a pipeline: {error}");
        }
    }
}
