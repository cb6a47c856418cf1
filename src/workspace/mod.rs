//! Workspaces: named arenas that serve a frame's temporaries by moving an offset, and rewind when it is over.

mod arena;
pub mod config;
mod scopes;
mod sizing;

pub use arena::Site;
pub use scopes::{ScopeId, Scopes, Target};
pub use sizing::Statistics;

use crate::array::{Array, ArrayRef, Layout};
use crate::base::{Result, ensure, error, logging, rarely, text::Bytes};
use crate::memory::{Attachment, StorageRef};
use arena::Arena;
use config::{Config, Debug, Placement};
use sizing::{PATIENCE_WHILE_OFF, Provision, Sizing};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The most expired arrays that a workspace keeps for use again, so that one huge cycle does not cost for ever.
const MAX_SPARE: usize = 16384;

/// The handle table's side of workspaces: it drops a cycle's handles, so that users need not.
pub trait Handles: Sync {
    fn add_workspace(&self, summary: Arc<Summary>);
    fn expire(&self, workspace: u64, through_cycle: u64);
    fn remove_workspace(&self, workspace: u64);
}

/// For a client whose arrays have no handles.
pub struct NoHandles;

impl Handles for NoHandles {
    fn add_workspace(&self, _summary: Arc<Summary>) {}
    fn expire(&self, _workspace: u64, _through_cycle: u64) {}
    fn remove_workspace(&self, _workspace: u64) {}
}

/// What can be known of a workspace without its client's lock.
pub struct Summary {
    pub id: u64,
    pub name: Arc<str>,
    pub owner: Arc<str>,
    /// The arena's, and those of live arrays apart from it.
    pub bytes: AtomicU64,
}

pub struct Workspace {
    summary: Arc<Summary>,
    handles: &'static dyn Handles,
    sizing: Sizing,
    arena: Option<Arena>,
    /// Oldest first.
    live: VecDeque<Member>,
    /// Expired parts of the arena. Using them again spares each new array two allocations on the host. The most
    /// recently used is last.
    spare: Vec<ArrayRef>,
    /// Expired arrays that may have pinned memory. Unpinning waits for the device, which a close must not.
    retired: Vec<ArrayRef>,
    apart_bytes: u64,
    /// How many scopes have it open.
    depth: u32,
    /// While it is open: the position of the workspace that was opened last before it.
    parent: Option<usize>,
    ends_when_closed: bool,
}

struct Member {
    array: ArrayRef,
    cycle: u64,
    apart_bytes: u64,
}

impl Workspace {
    fn new(name: &str, owner: &Arc<str>, config: Config, handles: &'static dyn Handles) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let summary = Arc::new(Summary {
            id: NEXT_ID.fetch_add(1, Relaxed),
            name: name.into(),
            owner: owner.clone(),
            bytes: 0.into(),
        });
        handles.add_workspace(summary.clone());
        let (live, spare, retired, ends_when_closed) = Default::default();
        let sizing = Sizing::new(config);
        Self {
            summary,
            handles,
            sizing,
            arena: None,
            live,
            spare,
            retired,
            apart_bytes: 0,
            depth: 0,
            parent: None,
            ends_when_closed,
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.sizing.statistics
    }

    pub fn reserved_bytes(&self) -> u64 {
        self.summary.bytes.load(Relaxed)
    }

    fn publish_bytes(&self) {
        self.summary
            .bytes
            .store(self.arena.as_ref().map_or(0, |arena| arena.storage.bytes as u64) + self.apart_bytes, Relaxed);
    }

    pub fn enable(&mut self, on: bool) {
        self.sizing.off_count = (!on).then(|| self.sizing.off_count.unwrap_or(0));
    }

    fn check_closed(&self) -> Result {
        ensure!(self.depth == 0, Busy, "it is open; close its scope first");
        Ok(())
    }

    /// Ends learning now, at the peak so far.
    pub fn initialize(&mut self, site: Site) -> Result {
        self.check_closed()?;
        self.sizing.learn();
        self.fit_arena(site)
    }

    /// Expires every array, frees all memory, and starts learning again.
    pub fn trim(&mut self, site: Site) -> Result {
        self.check_closed()?;
        self.expire(site, self.sizing.statistics.cycles);
        self.retired.clear();
        self.drop_arena();
        self.sizing.forget();
        Ok(())
    }

    fn open(&mut self, site: Site, parent: Option<usize>) {
        self.depth += 1;
        if self.depth > 1 {
            return;
        }
        self.parent = parent;
        if let Some(cycle) = self.sizing.cycle_coming_round() {
            self.expire(site, cycle);
        }
        self.retired.clear();
        self.sizing.open();
        self.fit_arena_or_spill(site);
    }

    fn close(&mut self, site: Site) {
        self.depth -= 1;
        if self.depth > 0 {
            return;
        }
        if self.sizing.config.ring_slots.is_none() {
            self.expire(site, self.sizing.cycle());
        }
        self.sizing.close();
        // Replacing pinned memory waits for the device, so that is left to the next open.
        if self.sizing.config.placement == Placement::Device || self.arena.is_none() {
            self.fit_arena_or_spill(site);
        }
    }

    fn fit_arena_or_spill(&mut self, site: Site) {
        if let Err(error) = self.fit_arena(site) {
            log::warn!(
                "workspace '{}' cannot grow, and keeps {}: {error}",
                self.summary.name,
                Bytes(self.sizing.statistics.size)
            );
        }
    }

    /// Makes the arena what the sizing says. If there is no memory for that, the sizing settles for what there is.
    fn fit_arena(&mut self, site: Site) -> Result {
        let old_size = self.arena.as_ref().map_or(0, |arena| arena.size);
        if old_size == self.sizing.statistics.size && self.arena.as_ref().is_none_or(|arena| arena.is_mapped(site)) {
            return Ok(());
        }
        // The old one goes first, since there may not be room for both.
        self.drop_arena();
        self.build_arena(site).inspect_err(|_| {
            self.sizing.settle_for(old_size);
            if self.build_arena(site).is_err() {
                self.sizing.settle_for(0);
            }
        })
    }

    fn build_arena(&mut self, site: Site) -> Result {
        let size = self.sizing.statistics.size;
        self.arena =
            (size > 0).then(|| Arena::new(site, &self.sizing.config, size, self.sizing.arena_bytes())).transpose()?;
        self.publish_bytes();
        Ok(())
    }

    fn drop_arena(&mut self) {
        self.spare.clear();
        self.arena = None;
        self.publish_bytes();
    }

    fn expire(&mut self, site: Site, through_cycle: u64) {
        let is_reusable = self.expire_arrays(through_cycle);
        // Whoever still has an address in the arena keeps that one alive, and the workspace takes another.
        if !(is_reusable && self.arena.as_ref().is_none_or(|arena| arena.storage.rewind(site.queue).is_ok())) {
            self.drop_arena();
        }
        self.publish_bytes();
    }

    /// Returns whether their part of the arena can be used again.
    fn expire_arrays(&mut self, through_cycle: u64) -> bool {
        self.handles.expire(self.summary.id, through_cycle);
        let mut is_reusable = true;
        while self.live.front().is_some_and(|member| member.cycle <= through_cycle) {
            let Member { mut array, cycle, apart_bytes } = self.live.pop_front().expect("it has a front");
            self.apart_bytes -= apart_bytes;
            let storage = ArrayRef::get_mut(&mut array).and_then(|array| StorageRef::get_mut(&mut array.storage));
            if storage.zip(self.arena.as_ref()).is_some_and(|(storage, arena)| storage.recycle(&arena.storage)) {
                self.spare.push(array);
            } else {
                is_reusable &=
                    array.storage.expire(Attachment { workspace: self.summary.id, cycle }) || apart_bytes > 0;
                self.retired.push(array);
            }
        }
        if self.spare.len() > MAX_SPARE {
            rarely();
            self.spare.drain(..self.spare.len() - MAX_SPARE);
        }
        is_reusable
    }

    /// The quick way, which touches no device. `None` sends the caller to [`allocate`](Self::allocate).
    #[inline(always)]
    fn reuse(&mut self, layout: &Layout) -> Option<ArrayRef> {
        let request = self.sizing.request(layout.bytes() as u64, layout.dtype.size() as u64)?;
        let (Provision::Arena(offset), Debug::Off, Some(arena)) =
            (request.place, self.sizing.config.debug, &self.arena)
        else {
            return None;
        };
        let (mut array, cycle) = (self.spare.pop()?, self.sizing.cycle());
        let parts = ArrayRef::get_mut(&mut array)?;
        StorageRef::get_mut(&mut parts.storage)?.reuse(arena.start + offset as usize, layout.bytes(), cycle);
        parts.layout = *layout;
        self.sizing.commit(request);
        self.live.push_back(Member { array: array.clone(), cycle, apart_bytes: 0 });
        Some(array)
    }

    /// A new array that `prepare` has had its way with. If that fails, the workspace is as it was; if it gives
    /// another array back, that is the one which belongs to the cycle.
    fn allocate(
        &mut self,
        site: Site,
        layout: Layout,
        prepare: impl FnOnce(ArrayRef) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        let (bytes, Statistics { size, offset, .. }) = (layout.bytes(), self.sizing.statistics);
        let request = self.sizing.request(bytes as u64, layout.dtype.size() as u64).ok_or_else(|| {
            error!(
                OutOfMemory,
                "workspace '{}' is full: {layout} needs {bytes} bytes, and {} of its {size} are left. Give it a larger size, or a \
                 spill policy other than KEEL_SPILL_FAIL",
                self.summary.name,
                size - offset
            )
        })?;
        let (storage, apart_bytes) = match (request.place, &self.arena) {
            (Provision::Arena(offset), Some(arena)) => {
                // This part will become a spare in its turn, so it takes the place of one.
                self.spare.pop();
                (arena.part(site, offset, bytes), 0)
            }
            _ => (arena::apart(site, &self.sizing.config, bytes)?, bytes as u64),
        };
        let cycle = self.sizing.cycle();
        storage.attach(Attachment { workspace: self.summary.id, cycle }, &self.summary.name);
        let array = prepare(ArrayRef::new(Array { storage, layout }))?;

        self.sizing.commit(request);
        self.live.push_back(Member { array: array.clone(), cycle, apart_bytes });
        self.apart_bytes += apart_bytes;
        self.publish_bytes();
        if self.sizing.config.debug == Debug::Log {
            let place = if let Provision::Arena(offset) = request.place {
                format!("at offset {offset}")
            } else {
                "apart".into()
            };
            logging::trace(format_args!(
                "workspace '{}', cycle {cycle}: {layout}, {bytes} bytes, {place}",
                self.summary.name
            ));
        }
        Ok(array)
    }

    /// What to say, if the allocation just made is the one that tries its patience.
    fn complaint(&self) -> Option<String> {
        (self.sizing.off_count == Some(PATIENCE_WHILE_OFF)).then(|| {
            format!(
                "workspace '{}' has been switched off for {PATIENCE_WHILE_OFF} allocations, each of which went to the driver. \
                 Switch it on again with keel_workspace_enable.",
                self.summary.name
            )
        })
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.expire_arrays(u64::MAX);
        self.handles.remove_workspace(self.summary.id);
    }
}
