//! All that a device's clients share, and that lingers after the last of them.

use crate::base::DeviceName;
use crate::base::{Counter, Result};
use crate::device::{self, Program, Programs};
use crate::memory::Memory;
use parking_lot::Mutex;
use std::collections::HashMap;
use std::sync::Arc;

pub struct Context {
    /// Keel's own kernels by name, found with no hashing of their source.
    pub built_in: Mutex<HashMap<String, Arc<Program>>>,
    pub programs: Programs,
    pub memory: Arc<Memory>,
}

impl Context {
    /// `survivor` is the last context's memory, if an array that moved or was exported has kept it alive.
    pub fn open(name: DeviceName, survivor: Option<Arc<Memory>>) -> Result<Self> {
        let memory = survivor.map_or_else(|| Self::open_device(name), Ok)?;
        Ok(Self { built_in: Mutex::default(), programs: Programs::new(memory.device.clone()), memory })
    }

    fn open_device(name: DeviceName) -> Result<Arc<Memory>> {
        let memory = Memory::new(device::open(name)?)?;
        Counter::ContextsCreated.increment();
        log::info!("opened {name}: {}", memory.device.properties().name);
        Ok(Arc::new(memory))
    }
}
