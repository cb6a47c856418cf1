//! `cpu`: the same CUDA C, run on the host's cores. Work is done by the time that it is submitted.

mod fibers;
mod module;
mod routines;
mod runner;
mod texture;

use super::routine::Routine;
use super::{
    Address, Allocation, Block, Capabilities, Command, Device, Event, ForeignStream, Module, Pin, Places, Properties,
    Stream, Texture, TextureForm, own,
};
use crate::base::DeviceName;
use crate::base::{Pages, Result, ensure, os, threads};
use crate::compile::Target;
use runner::Runner;
use std::alloc::Layout;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

const ALIGNMENT: usize = 256;

/// The limits are a recent GPU's, so that what runs here runs there.
pub fn properties() -> Properties {
    Properties {
        id: DeviceName::Cpu,
        name: format!("CPU ({} threads)", threads::cores()),
        target: Target::Host,
        driver_version: 0,
        memory_bytes: os::host_memory().1,
        multiprocessors: threads::cores() as u32,
        max_threads_per_block: 1024,
        max_block: [1024, 1024, 64],
        max_grid: [i32::MAX as u32, 65535, 65535],
        max_shared_bytes: 227 * 1024,
        is_wddm: false,
        has_watchdog: false,
        capabilities: Capabilities { raw_pointers: true, binary_kernels: false, is_host: true, is_isolated: false },
    }
}

pub struct CpuDevice {
    properties: Properties,
    shared: Arc<Shared>,
}

struct Shared {
    /// What the host had available when the device opened, less our arrays. The system would grant more, and
    /// kill the process for using it.
    free_bytes: AtomicU64,
    runner: Runner,
}

impl CpuDevice {
    pub fn open() -> Self {
        let shared = Shared { free_bytes: os::host_memory().0.into(), runner: Runner::default() };
        Self { properties: properties(), shared: Arc::new(shared) }
    }
}

impl Device for CpuDevice {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn generation(&self) -> Result<u64> {
        Ok(0)
    }

    fn memory_info(&self) -> Result<(u64, u64)> {
        Ok((self.shared.free_bytes.load(Relaxed), self.properties.memory_bytes))
    }

    fn trim(&self, _keep: u64) -> Result {
        Ok(())
    }

    fn allocate_unpooled(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        let stream = CpuStream(self.shared.clone());
        Ok(Box::new(CpuAllocation(stream.allocate(bytes)?, stream)))
    }

    fn create_stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(CpuStream(self.shared.clone())))
    }

    fn load(&self, code: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(module::CpuModule::load(code)?))
    }

    unsafe fn graph(&self, _commands: &[Command]) -> Result<Option<Box<dyn super::Graph>>> {
        Ok(None)
    }

    unsafe fn pin(&self, start: *mut u8, _bytes: usize, _pages: Option<&Pages>) -> Result<Box<dyn Pin>> {
        Ok(Box::new(Some(start as Address)))
    }

    fn synchronize(&self) -> Result {
        Ok(())
    }

    fn can_copy_from(&self, _peer: &dyn Device) -> Result<bool> {
        Ok(false)
    }

    fn can_reach(&self, address: Address) -> Result<bool> {
        Ok(os::is_mapped(address as usize))
    }

    fn make_current(&self) -> Result<Box<dyn std::any::Any>> {
        Ok(Box::new(()))
    }
}

struct CpuAllocation(Block, CpuStream);

impl Allocation for CpuAllocation {
    fn address(&self) -> Address {
        self.0.address
    }
}

impl Drop for CpuAllocation {
    fn drop(&mut self) {
        // SAFETY: the block is this stream's, and work here is done by the time that it is submitted.
        let _ = unsafe { self.1.free(&self.0) };
    }
}

struct CpuStream(Arc<Shared>);

fn layout(bytes: usize) -> Layout {
    Layout::from_size_align(bytes.max(1), ALIGNMENT).expect("it is less than the host's memory")
}

impl Stream for CpuStream {
    fn allocate(&self, bytes: usize) -> Result<Block> {
        let reserved = self.0.free_bytes.fetch_update(Relaxed, Relaxed, |free| free.checked_sub(bytes as u64));
        ensure!(reserved.is_ok(), OutOfMemory, "the host has too little memory");
        // SAFETY: the size is not zero.
        let start = unsafe { std::alloc::alloc(layout(bytes)) };
        if start.is_null() {
            self.0.free_bytes.fetch_add(bytes as u64, Relaxed);
        }
        ensure!(!start.is_null(), OutOfMemory, "the host refused the memory");
        Ok(Block { address: start as u64, bytes, survives_reset: true })
    }

    unsafe fn free(&self, block: &Block) -> Result {
        // SAFETY: the block came from `allocate`, with this layout.
        unsafe { std::alloc::dealloc(block.address as *mut u8, layout(block.bytes)) };
        self.0.free_bytes.fetch_add(block.bytes as u64, Relaxed);
        Ok(())
    }

    unsafe fn submit(&self, command: &Command) -> Result {
        // SAFETY: addresses here are host pointers, and the caller vouches for the memory.
        unsafe {
            match *command {
                Command::Upload { from, to, bytes } => std::ptr::copy(from, to as *mut u8, bytes),
                Command::Download { from, to, bytes } => std::ptr::copy(from as *const u8, to, bytes),
                Command::Copy { from, to, bytes } => std::ptr::copy(from as *const u8, to as *mut u8, bytes),
                Command::CopyFromPeer { .. } | Command::Replay { .. } => {
                    unreachable!("the cpu device has no peer copies and no graphs")
                }
                Command::Fill { to, pattern, count } => match *pattern {
                    [a] => fill(to, a, count),
                    [a, b] => fill(to, u16::from_ne_bytes([a, b]), count),
                    [a, b, c, d] => fill(to, u32::from_ne_bytes([a, b, c, d]), count),
                    _ => unreachable!("a pattern has 1, 2 or 4 bytes"),
                },
                Command::Routine { routine, ref operands } => routines::run(routine, operands)?,
                Command::Launch { function, shape, arguments, .. } => {
                    self.0.runner.run(own(function), shape, arguments)?
                }
            }
        }
        Ok(())
    }

    unsafe fn create_texture(&self, form: &TextureForm, texels: Address) -> Result<Box<dyn Texture>> {
        Ok(Box::new(texture::Sampler::new(form, texels)))
    }

    fn plan(&self, routine: &Routine, _places: &dyn Fn() -> Result<Places>) -> Result<usize> {
        Ok(routines::work_bytes(routine))
    }

    fn record(&self, _timed: bool) -> Result<Box<dyn Event>> {
        Ok(Box::new(Instant::now()))
    }

    fn as_foreign(&self) -> ForeignStream {
        ForeignStream(0)
    }

    fn order_foreign(&self, _earlier: ForeignStream, _later: ForeignStream) -> Result {
        Ok(())
    }

    fn wait(&self, _event: &dyn Event) -> Result {
        Ok(())
    }

    fn synchronize(&self) -> Result {
        Ok(())
    }
}

/// # Safety
/// `to` must be aligned, with room for `count` values.
unsafe fn fill<T: Copy>(to: u64, value: T, count: usize) {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(to as *mut std::mem::MaybeUninit<T>, count) }
        .fill(std::mem::MaybeUninit::new(value));
}

impl Event for Instant {
    fn has_happened(&self) -> Result<bool> {
        Ok(true)
    }

    fn milliseconds_since(&self, start: &dyn Event) -> Result<f64> {
        let start: &Self = own(start);
        Ok((self.duration_since(*start).as_secs_f64() - start.duration_since(*self).as_secs_f64()) * 1e3)
    }
}
