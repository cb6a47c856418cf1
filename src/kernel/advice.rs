//! The warnings that a kernel gives about how it is used, each once.

use super::host_copies::HostCopy;
use super::{Grid, arguments};
use crate::base::text::Bytes;
use crate::client::{Call, Warning, Warnings};
use crate::compile::Image;
use crate::device::LaunchShape;
use crate::memory::UnreadListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub struct Advice {
    image: Arc<Image>,
    /// Those of the client that made the kernel. An unread result shows only when it is freed, outside any launch.
    maker: Arc<Warnings>,
    told_of_copy: Vec<AtomicBool>,
    told_of_grid: AtomicBool,
    told_of_unread: AtomicBool,
}

impl Advice {
    pub fn new(image: Arc<Image>, maker: Arc<Warnings>) -> Self {
        let told_of_copy = image.signature.parameters.iter().map(|_| false.into()).collect();
        Self { image, maker, told_of_copy, told_of_grid: false.into(), told_of_unread: false.into() }
    }

    pub fn warns_of_copy(&self, call: &Call, copy: &HostCopy) -> bool {
        call.warnings.is_on(Warning::HostCopy) && !self.told_of_copy[copy.indices[0]].load(Relaxed)
    }

    pub fn note_copy(&self, call: &Call, copy: &HostCopy, spent: Duration) {
        let index = copy.indices[0];
        if self.told_of_copy[index].swap(true, Relaxed) {
            return;
        }
        let journey = match (copy.goes_in, copy.comes_back) {
            (true, true) => "to the device and back",
            (true, false) => "to the device",
            (false, _) => "back from the device",
        };
        let bytes = copy.host.layout.bytes() as u64;
        let size = if bytes < 1024 { String::new() } else { format!(" ({})", Bytes(bytes)) };
        let message = format!(
            "kernel '{}': {} is a host array, so each launch copies its {bytes} bytes{size} {journey}; this time that took \
             {spent:.1?}. To avoid it, do both: (1) upload it once (keel_upload, keel.Array, Gpu.Upload) and pass the device \
             array; (2) after the last kernel, download the result (keel_download, gather, ToArray), because the host array \
             will no longer change by itself.",
            self.image.name,
            arguments::describe(index, &self.image.signature.parameters[index]),
        );
        call.warnings.raise(Warning::HostCopy, message);
    }

    #[inline]
    pub fn note_grid(&self, call: &Call, shape: &LaunchShape, grid: &Grid) {
        if !self.told_of_grid.load(Relaxed) {
            self.judge_grid(call, shape, grid);
        }
    }

    #[inline(never)]
    fn judge_grid(&self, call: &Call, shape: &LaunchShape, grid: &Grid) {
        let (blocks, device) = (shape.blocks.map(u64::from).iter().product::<u64>(), call.device());
        // Blocks that Keel chose are already as small as they can be, so it takes a mostly idle device to warn.
        let enough = if grid.block.is_some() { device.multiprocessors } else { device.multiprocessors / 4 };
        if blocks >= enough.into() || !call.warnings.is_on(Warning::SmallGrid) || self.told_of_grid.swap(true, Relaxed)
        {
            return;
        }
        let cure = if grid.block.is_some() { "Use more and smaller blocks, or give" } else { "Give" };
        let message = format!(
            "kernel '{}': a grid of {blocks} block(s) cannot fill the {} multiprocessors of {}. {cure} each launch more work.",
            self.image.name, device.multiprocessors, device.id
        );
        call.warnings.raise(Warning::SmallGrid, message);
    }

    pub fn watches_results(&self, call: &Call) -> bool {
        call.warnings.is_on(Warning::UnreadResult) && !self.told_of_unread.load(Relaxed)
    }
}

impl UnreadListener for Advice {
    fn result_was_unread(&self) {
        if !self.told_of_unread.swap(true, Relaxed) {
            let message = format!(
                "kernel '{}' wrote a device array that was released without ever being read. A kernel does not change the host \
                 array that you uploaded: download the result (keel_download, gather, ToArray) before you release it.",
                self.image.name
            );
            self.maker.raise(Warning::UnreadResult, message);
        }
    }
}
