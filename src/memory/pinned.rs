//! Host memory that the device reaches directly.
//!
//! It is always Keel's or the user's own pages, registered with the driver. A reset unmaps memory that the
//! driver allocated, but only undoes a registration.

use crate::base::counters::Held;
use crate::base::{Counter, Pages, Result, ensure};
use crate::device::{Address, Device, Pin};
use parking_lot::Mutex;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

pub struct Pinned {
    /// With the generation that it was made in. It comes first, so that it is undone before the pages go.
    pin: Mutex<(u64, Box<dyn Pin>)>,
    device: Arc<dyn Device>,
    range: Range<usize>,
    pages: Option<Pages>,
    _counted: Held,
}

impl Pinned {
    pub(super) fn allocate(device: &Arc<dyn Device>, bytes: usize, counter: Counter) -> Result<Self> {
        let pages =
            if device.properties().capabilities.is_isolated { Pages::shared(bytes) } else { Pages::new(bytes) }?;
        let start = pages.start() as usize;
        // SAFETY: the result owns the pages.
        unsafe { Self::new(device, start..start + bytes, Some(pages), counter) }
    }

    /// # Safety
    /// The range must stay mapped while the result lives.
    unsafe fn new(
        device: &Arc<dyn Device>,
        range: Range<usize>,
        pages: Option<Pages>,
        counter: Counter,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let pin = Mutex::new((device.generation()?, unsafe {
            device.pin(range.start as *mut u8, range.len(), pages.as_ref())
        }?));
        Ok(Self { pin, device: device.clone(), _counted: counter.hold(range.len() as u64), range, pages })
    }

    pub fn start(&self) -> *mut u8 {
        self.range.start as *mut u8
    }

    /// Pins the range again if a reset has undone that. Returns where kernels find it.
    pub(super) fn renew(&self, generation: u64) -> Result<Address> {
        let mut pin = self.pin.lock();
        if pin.0 < generation {
            // SAFETY: the range stays mapped while `self` lives.
            *pin = (generation, unsafe { self.device.pin(self.start(), self.range.len(), self.pages.as_ref()) }?);
        }
        Ok(pin.1.address())
    }

    /// Whether the device can copy the range where it lies. A worker cannot reach the user's own pages.
    pub(super) fn serves(&self, range: &Range<usize>) -> bool {
        let is_reachable = self.pages.is_some() || !self.device.properties().capabilities.is_isolated;
        is_reachable && self.range.start <= range.start && range.end <= self.range.end
    }
}

/// The pinned memory that users hold, so that a transfer can tell it from ordinary memory.
pub struct Registry {
    device: Arc<dyn Device>,
    /// By start, with the end.
    ranges: Mutex<BTreeMap<usize, (usize, Weak<Pinned>)>>,
}

impl Registry {
    pub(super) fn new(device: Arc<dyn Device>) -> Self {
        Self { device, ranges: Mutex::default() }
    }

    pub fn allocate(&self, bytes: usize) -> Result<Arc<Pinned>> {
        ensure!(bytes > 0, InvalidArgument, "bytes is 0; a pinned buffer needs at least one");
        Ok(self.add(Pinned::allocate(&self.device, bytes, Counter::PinnedBytes)?))
    }

    /// # Safety
    /// The range must stay mapped while the result lives.
    pub unsafe fn register(&self, start: *mut u8, bytes: usize) -> Result<Arc<Pinned>> {
        let range = start as usize..(start as usize).wrapping_add(bytes);
        ensure!(!range.is_empty(), InvalidArgument, "bytes is {bytes}; give the buffer's size");
        ensure!(
            self.overlapping(&range).is_none(),
            InvalidArgument,
            "some of this memory is pinned already; register each range once"
        );
        // SAFETY: the caller's promise.
        Ok(self.add(unsafe { Pinned::new(&self.device, range, None, Counter::PinnedBytes) }?))
    }

    fn add(&self, pinned: Pinned) -> Arc<Pinned> {
        let pinned = Arc::new(pinned);
        let mut ranges = self.ranges.lock();
        ranges.retain(|_, (_, entry)| entry.strong_count() > 0);
        ranges.insert(pinned.range.start, (pinned.range.end, Arc::downgrade(&pinned)));
        pinned
    }

    pub(super) fn overlapping(&self, range: &Range<usize>) -> Option<Arc<Pinned>> {
        let ranges = self.ranges.lock();
        let touching = ranges.range(..range.end).rev().take_while(|(_, (end, _))| *end > range.start);
        touching.into_iter().find_map(|(_, (_, entry))| entry.upgrade())
    }
}
