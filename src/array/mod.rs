//! Typed, strided views of storage, and of the host's memory.

pub mod dlpack;
mod host;
mod layout;
pub mod npy;
mod overlap;
pub mod pictures;
mod scalar;
mod views;

pub use host::HostArray;
pub use layout::{Layout, MAX_RANK, Order};
pub use scalar::Scalar;

use crate::base::{Result, ensure};
use crate::device::Address;
use crate::memory::{Access, Backing, Lease, Memory, Operand, Queue, Storage, StorageRef};
use std::sync::Arc;

pub type ArrayRef = triomphe::Arc<Array>;

#[derive(Clone)]
pub struct Array {
    pub storage: StorageRef,
    pub layout: Layout,
}

impl Array {
    /// An array over another library's memory, whose element 0 is at `address`. `owner` is dropped with it.
    pub fn wrap(
        memory: &Arc<Memory>,
        queue: &Arc<Queue>,
        address: Address,
        mut layout: Layout,
        owner: Box<dyn Send>,
    ) -> Result<ArrayRef> {
        let (device, size, extent) = (memory.device.properties(), layout.dtype.size(), layout.extent());
        device.check_raw_pointers()?;
        ensure!(
            layout.is_nested(),
            InvalidArgument,
            "the strides {:?} of {layout} make elements overlap; make it contiguous first",
            layout.strides()
        );
        let is_aligned =
            address.is_multiple_of(size as u64) && layout.strides().iter().all(|stride| stride % size as isize == 0);
        ensure!(
            is_aligned,
            InvalidArgument,
            "the pointer and the strides of {layout} must be multiples of {size} bytes"
        );
        let lowest = address.wrapping_add_signed(extent.start as i64);
        for edge in [lowest, lowest.wrapping_add(extent.len() as u64).wrapping_sub(1)]
            .into_iter()
            .filter(|_| !layout.is_empty())
        {
            ensure!(
                memory.device.can_reach(edge)?,
                InvalidArgument,
                "{layout} at {address:#x} does not lie wholly in {}'s memory; for host memory use keel_upload",
                device.id
            );
        }
        layout.offset = -extent.start;
        let backing = Backing::Foreign { address: lowest, generation: queue.generation, _owner: owner };
        Ok(ArrayRef::new(Self { storage: Storage::new(memory, queue, backing, extent.len()), layout }))
    }

    pub fn view(&self, layout: Layout) -> Self {
        Self { storage: self.storage.clone(), layout }
    }

    pub fn operand(&self, access: Access) -> Operand<'_> {
        Operand::new(&self.storage, access, self.layout.bytes())
    }

    /// That of the element whose indices are all 0.
    pub fn address(&self, lease: &Lease) -> Address {
        lease.address(&self.storage).wrapping_add_signed(self.layout.offset as i64)
    }
}
