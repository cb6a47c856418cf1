//! All that a device's clients share, and that lingers after the last of them.

use crate::base::DeviceName;
use crate::base::{Counter, Error, Result, Status};
use crate::device::routine::Routine;
use crate::device::{self, DeferredProgram, Programs};
use crate::memory::{Memory, Queue};
use lru::LruCache;
use parking_lot::Mutex;
use std::num::NonZeroUsize;
use std::sync::Arc;

/// Each of a user's expressions is a kernel, so there is no natural end to them.
const MAX_BUILT_IN: NonZeroUsize = NonZeroUsize::new(1024).expect("it is not 0");
const MAX_PLANNED: NonZeroUsize = NonZeroUsize::new(1024).expect("it is not 0");

pub struct Context {
    /// Keel's own kernels by name, found with no hashing of their source. `None` for one that there was no compiler for.
    pub built_in: Mutex<LruCache<String, Option<Arc<DeferredProgram>>>>,
    /// Each routine's bytes of work area, or that its library is missing, for a generation.
    planned: Mutex<LruCache<(Routine, u64), Result<usize>>>,
    pub programs: Programs,
    pub memory: Arc<Memory>,
}

impl Context {
    /// `survivor` is the last context's memory, if an array that moved or was exported has kept it alive.
    pub fn open(name: DeviceName, survivor: Option<Arc<Memory>>) -> Result<Self> {
        let memory = survivor.map_or_else(|| Self::open_device(name), Ok)?;
        let built_in = Mutex::new(LruCache::sparse(MAX_BUILT_IN));
        let planned = Mutex::new(LruCache::sparse(MAX_PLANNED));
        Ok(Self { built_in, planned, programs: Programs::new(memory.device.clone()), memory })
    }

    /// Gives the bytes of the routine's work area. With `has_fallback`, a library that it lacked is not looked for again.
    pub fn plan(&self, queue: &Queue, routine: &Routine, has_fallback: bool) -> Result<usize> {
        let key = (*routine, queue.generation);
        if let Some(known) = self.planned.lock().get(&key).filter(|known| known.is_ok() || has_fallback) {
            return known.clone();
        }
        let planned = queue.plan(routine);
        if planned.as_ref().err().is_none_or(|error: &Error| error.status == Status::NoLibrary) {
            self.planned.lock().push(key, planned.clone());
        }
        planned
    }

    fn open_device(name: DeviceName) -> Result<Arc<Memory>> {
        let memory = Memory::new(device::open(name)?)?;
        Counter::ContextsCreated.increment();
        log::info!("opened {name}: {}", memory.device.properties().name);
        Ok(Arc::new(memory))
    }
}
