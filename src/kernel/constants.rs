//! A kernel's `__constant__` variables. Keel keeps a copy of what was set, to restore after a reset.

use super::Kernel;
use crate::base::{Result, ensure, try_zeroed};
use crate::client::{AfterReplay, Call, ReplayHook};
use crate::device::{Address, Command, Loaded, Program};
use crate::memory::Uses;
use parking_lot::{Mutex, MutexGuard};
use std::collections::BTreeMap;
use std::sync::Arc;

pub struct Variables {
    program: Arc<Program>,
    constants: Mutex<Constants>,
}

impl Variables {
    pub fn new(program: Arc<Program>) -> Self {
        Self { program, constants: Mutex::default() }
    }

    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, Constants> {
        self.constants.lock()
    }
}

impl ReplayHook for Variables {
    fn before_replay<'a>(&'a self, call: &'a Call) -> Result<AfterReplay<'a>> {
        let mut constants = self.lock();
        constants.prepare_launch(call, &*self.program.loaded(call.queue().generation)?)?;
        Ok(Box::new(move || constants.record_launch(call)))
    }
}

#[derive(Default)]
pub struct Constants {
    /// By symbol: the whole of each variable that was set.
    values: BTreeMap<String, Vec<u8>>,
    /// That of the module which holds the values.
    generation: u64,
    launches: Uses,
}

impl Constants {
    pub fn prepare_launch(&mut self, call: &Call, loaded: &Loaded) -> Result {
        if self.generation < loaded.generation {
            for (symbol, value) in &self.values {
                write(call, loaded.module.variable(symbol)?.0, value)?;
            }
            self.generation = loaded.generation;
        }
        Ok(())
    }

    pub fn record_launch(&mut self, call: &Call) {
        self.launches.record_read(call.queue());
    }

    fn set(&mut self, call: &Call, loaded: &Loaded, symbol: &str, offset: usize, data: &[u8]) -> Result {
        let (address, size) = loaded.module.variable(symbol)?;
        ensure!(
            offset.checked_add(data.len()).is_some_and(|end| end <= size),
            InvalidArgument,
            "{} bytes at offset {offset} do not fit the variable's {size} bytes",
            data.len()
        );
        self.prepare_launch(call, loaded)?;
        // Launches that are queued already, on any client, must see the old value.
        self.launches.order_write(call.queue())?;
        if !self.values.contains_key(symbol) {
            let mut initial = try_zeroed(size, "a copy of the variable")?;
            // SAFETY: both sides have `size` bytes, and the wait follows.
            unsafe { call.queue().submit(&Command::Download { from: address, to: initial.as_mut_ptr(), bytes: size }) }
                .and(call.queue().synchronize())?;
            self.values.insert(symbol.into(), initial);
        }
        write(call, address + offset as u64, data)?;
        self.values.get_mut(symbol).expect("it was just put there")[offset..][..data.len()].copy_from_slice(data);
        Ok(())
    }
}

/// Waits, so that later launches on any queue see the value.
fn write(call: &Call, to: Address, data: &[u8]) -> Result {
    // SAFETY: the callers have checked the variable's size, and the wait follows.
    unsafe { call.queue().submit(&Command::Upload { from: data.as_ptr(), to, bytes: data.len() }) }
        .and(call.queue().synchronize())
}

impl Kernel {
    pub fn set_constant(&self, call: &Call, name: &str, offset: usize, data: &[u8]) -> Result {
        self.check_device(call).map_err(|error| self.blame(error))?;
        call.queue().check_not_recording("setting a constant", "set it before keel_record_begin, or between frames")?;
        let symbol = self.image().variable_symbol(name)?;
        let loaded = self.program.loaded(call.queue().generation)?;
        let mut constants = self.constants.as_ref().expect("it has a variable").lock();
        constants
            .set(call, &loaded, &symbol, offset, data)
            .map_err(|error| self.blame(error.about(format_args!("constant '{name}'"))))
    }
}
