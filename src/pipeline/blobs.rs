//! A table of blobs has a fixed number of rows. Each frame's true count comes down with its outputs, for its ticket
//! to give, and for a warning if the table was too small.

use super::slot::Slot;
use crate::client::{Warning, Warnings};
use crate::memory::tape::{BlobTable, Role, Tape};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The size of a count, which is an i32.
pub const COUNT_BYTES: usize = 4;

/// Where a slot has one table's count.
#[derive(Clone, Copy)]
pub struct BlobCount {
    pub offset: usize,
    pub rows: usize,
}

impl BlobCount {
    /// The slot's frame must be done.
    pub fn read(self, slot: &Slot) -> i32 {
        let results = slot.results.as_ref().expect("the count is downloaded");
        // SAFETY: the schedule put an aligned i32 there, and the device has finished writing it.
        unsafe { results.start().add(self.offset).cast::<i32>().read() }
    }
}

/// The buffer that has the table's count at the end of a frame, and whether that takes the step which copies it.
pub fn buffer_with_count(tape: &Tape, table: &BlobTable) -> (usize, bool) {
    let [copy, original] = [0, 1].map(|at| tape.steps[table.count_step].pointers[at].buffer);
    let buffer = &tape.buffers[original];
    let is_intact =
        buffer.role == Role::Made && buffer.storage.bytes == COUNT_BYTES && buffer.last_write < Some(table.count_step);
    if is_intact { (original, false) } else { (copy, true) }
}

/// Warns once for each table that proves too small.
pub struct OverflowCheck {
    /// Each with whether its warning was given.
    tables: Vec<(BlobCount, AtomicBool)>,
    /// Those of the client that recorded the pipeline.
    warnings: Arc<Warnings>,
}

impl OverflowCheck {
    pub fn new(counts: &[Option<BlobCount>], warnings: Arc<Warnings>) -> Self {
        Self { tables: counts.iter().flatten().map(|count| (*count, false.into())).collect(), warnings }
    }

    /// The slot's frame must be done.
    #[inline]
    pub fn inspect(&self, slot: &Slot, frame: u64) {
        for (count, has_warned) in &self.tables {
            let found = count.read(slot);
            if !(0..=count.rows as i32).contains(&found)
                && self.warnings.is_on(Warning::BlobsDropped)
                && !has_warned.swap(true, Relaxed)
            {
                self.warn(frame, found, count.rows);
            }
        }
    }

    #[cold]
    fn warn(&self, frame: u64, found: i32, rows: usize) {
        let Ok(found) = usize::try_from(found) else {
            let message = format!(
                "a pipeline's frame {frame} has a label over max_label, so no region is kept. This warning is given once."
            );
            return self.warnings.raise(Warning::BlobsDropped, message);
        };
        let message = format!(
            "a pipeline's frame {frame} has {found} blobs, but its table has {rows} rows, so the last {} are left out. Record \
             it with a larger table (max_blobs or max_regions; in the toolbox, its rows). This warning is given once; a ticket gives \
             each frame's true count (keel_ticket_blob_count, BlobCount, blobCount).",
            found - rows
        );
        self.warnings.raise(Warning::BlobsDropped, message);
    }
}
