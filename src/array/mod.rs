//! Typed, strided views of storage, and of the host's memory.

mod host;
mod layout;
pub mod npy;
pub mod png;
mod scalar;
mod views;

pub use host::HostArray;
pub use layout::{Layout, MAX_RANK, Order};
pub use scalar::Scalar;

use crate::device::Address;
use crate::memory::{Access, Lease, Operand, Storage};
use std::sync::Arc;

#[derive(Clone)]
pub struct Array {
    pub storage: Arc<Storage>,
    pub layout: Layout,
}

impl Array {
    pub fn view(&self, layout: Layout) -> Self {
        Self { storage: self.storage.clone(), layout }
    }

    pub fn operand(&self, access: Access) -> Operand<'_> {
        let overwrites = access == Access::Write && self.layout.bytes() == self.storage.bytes;
        Operand { storage: &self.storage, access: if overwrites { Access::Overwrite } else { access } }
    }

    /// That of the element whose indices are all 0.
    pub fn address(&self, lease: &Lease) -> Address {
        lease.address(&self.storage).wrapping_add_signed(self.layout.offset as i64)
    }

    pub fn may_overlap(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.layout.extent(), other.layout.extent());
        Arc::ptr_eq(&self.storage, &other.storage) && ours.start < theirs.end && theirs.start < ours.end
    }
}
