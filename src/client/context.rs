//! All that a device's clients share, and that lingers after the last of them.

use crate::base::counters::Held;
use crate::base::settings::DeviceName;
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
    _counted: Held,
}

impl Context {
    pub fn open(name: DeviceName) -> Result<Self> {
        let device = device::open(name)?;
        Counter::ContextsCreated.increment();
        log::info!("opened {name}: {}", device.properties().name);
        Ok(Self {
            built_in: Mutex::default(),
            programs: Programs::new(device.clone()),
            memory: Arc::new(Memory::new(device)?),
            _counted: Counter::ContextsLive.hold(1),
        })
    }
}
