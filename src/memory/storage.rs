//! The reference-counted memory behind arrays.

use super::lease::Watch;
use super::{Memory, Queue, Uses};
use crate::base::counters::Held;
use crate::base::{Counter, Error, Result, Status, ensure, error, text::Bytes};
use crate::device::{Address, Block};
use parking_lot::Mutex;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

pub struct Storage {
    pub bytes: usize,
    pub(super) state: Mutex<State>,
}

pub(super) struct State {
    pub memory: Arc<Memory>,
    /// `None` when there are no bytes.
    block: Option<Block>,
    /// That of the device when the block was made.
    generation: u64,
    pub uses: Uses,
    /// Until then, the writer in `uses` is only the allocation.
    pub is_written: bool,
    pub watch: Option<Arc<Watch>>,
    _counted: Held,
}

impl Storage {
    pub fn allocate(memory: &Arc<Memory>, queue: &Arc<Queue>, bytes: usize) -> Result<Arc<Self>> {
        let mut uses = Uses::default();
        let block = (bytes > 0).then(|| allocate_block(memory, queue, bytes)).transpose()?;
        uses.record_write(queue);
        let (generation, _counted) = (queue.generation, Counter::DeviceBytes.hold(bytes as u64));
        let state = State { memory: memory.clone(), block, generation, uses, is_written: false, watch: None, _counted };
        Ok(Arc::new(Self { bytes, state: Mutex::new(state) }))
    }
}

fn allocate_block(memory: &Memory, queue: &Queue, bytes: usize) -> Result<Block> {
    if bytes as u64 > memory.device.properties().memory_bytes {
        return Err(out_of_memory(memory, bytes));
    }
    let block = queue.allocate(bytes);
    let block = block
        .map_err(|error| if error.status == Status::OutOfMemory { out_of_memory(memory, bytes) } else { error })?;
    memory.used_bytes.fetch_add(bytes as u64, Relaxed);
    Counter::DriverAllocations.increment();
    Ok(block)
}

fn out_of_memory(memory: &Memory, bytes: usize) -> Error {
    let (free, total) = memory.device.memory_info().unwrap_or_default();
    error!(
        OutOfMemory,
        "{} is out of memory: {} more was asked for, {} of {} is free, and Keel's arrays hold {}. \
         Release arrays that are no longer needed, or work in smaller pieces",
        memory.device.properties().id,
        Bytes(bytes as u64),
        Bytes(free),
        Bytes(total),
        Bytes(memory.used_bytes.load(Relaxed))
    )
}

impl State {
    pub fn address(&self) -> Address {
        self.block.as_ref().map_or(0, |block| block.address)
    }

    fn is_unmapped(&self, generation: u64) -> bool {
        self.generation < generation && self.block.as_ref().is_some_and(|block| !block.survives_reset)
    }

    pub fn check_survived(&self, generation: u64, needs_contents: bool) -> Result {
        const CAUSE: &str = "another library reset the GPU (as cudaDeviceReset and gpuDevice(n) do)";
        ensure!(
            !self.is_unmapped(generation),
            ContextLost,
            "{CAUSE}, which destroyed this array; release it and make it again"
        );
        ensure!(
            !(needs_contents && self.is_written && self.uses.write_was_cut_off(generation)),
            ContextLost,
            "{CAUSE} before this array's last write was known to have finished, so its contents are lost; fill it \
             again. Arrays survive a reset that comes after keel_synchronize"
        );
        Ok(())
    }

    fn free(&self, block: &Block) -> Result {
        let generation = self.memory.device.generation()?;
        if self.is_unmapped(generation) {
            return Ok(());
        }
        let queue = match self.uses.last_queue().filter(|queue| queue.generation == generation) {
            Some(queue) => queue.clone(),
            None => Queue::new(&*self.memory.device)?,
        };
        // If the events fail, waiting on the host beats leaking the block.
        self.uses.order_write(&queue).or_else(|_| self.uses.wait_on_host())?;
        // SAFETY: the queue now comes after every use, and no new one can begin: the storage is being dropped.
        unsafe { queue.stream.free(block) }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let Some(block) = &self.block else { return };
        self.memory.used_bytes.fetch_sub(block.bytes as u64, Relaxed);
        if let Err(error) = self.free(block) {
            log::info!("cannot free {}: {error}", Bytes(block.bytes as u64));
        }
    }
}
