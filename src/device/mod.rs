//! The narrow interface that every device implements. All validation happens above it, so a device reports
//! only what no caller could foresee.
//!
//! When a neighbour resets a device, or its worker ends, its *generation* goes up. Streams, events, modules and pins of an earlier
//! generation are dead: they refuse all work, and dropping them is harmless. The layers above make new ones.

mod cpu;
mod cuda;
mod deferred;
pub mod isolated;
mod program;
pub mod routine;
mod texture;

pub use cuda::{Places, describe_libraries};
pub use deferred::DeferredProgram;
pub use program::{Loaded, LoadedRef, Program, Programs};
pub use texture::{AddressMode, Sampling, Texture, TextureForm};

use crate::base::DeviceName;
use crate::base::{Pages, Result, ensure};
use crate::compile::{Target, binary::Inspect};
use routine::{Operands, Routine};
use serde::{Deserialize, Serialize};
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub type Address = u64;

/// Another library's `CUstream`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignStream(pub usize);

pub trait Device: Any + Send + Sync {
    fn properties(&self) -> &Properties;

    /// Checks for a reset, and recovers from one.
    fn generation(&self) -> Result<u64>;

    /// What began this generation, for messages.
    fn last_reset(&self) -> String {
        "another library reset the GPU (as cudaDeviceReset and gpuDevice(n) do)".into()
    }

    /// Free and total bytes.
    fn memory_info(&self) -> Result<(u64, u64)>;

    /// Gives unused memory back to the system, keeping at most `keep` bytes, used or not.
    fn trim(&self, keep: u64) -> Result;

    /// Whether a client has work on it that has not finished. Unpinning memory would wait for that.
    fn is_busy(&self) -> bool {
        false
    }

    /// Destroys idle plans and handles, and the modules that have been dropped. It may wait for all work on the device.
    fn unload_released(&self) -> Result {
        Ok(())
    }

    /// Memory from outside the pool, for a device that takes raw pointers.
    fn allocate_unpooled(&self, _bytes: usize) -> Result<Box<dyn Allocation>> {
        Err(self.properties().check_raw_pointers().expect_err("a device that takes them has its own"))
    }

    /// The addresses of the allocation or pinned range that has this one, on any GPU. `None` for ordinary memory.
    fn allocation_at(&self, _address: Address) -> Result<Option<Range<Address>>> {
        Ok(None)
    }

    fn create_stream(&self) -> Result<Box<dyn Stream>>;

    fn load(&self, code: &[u8]) -> Result<Box<dyn Module>>;

    /// Launches, copies and fills, to be run in order as one command. `None` if the device gains nothing by that.
    ///
    /// # Safety
    /// Each launch's arguments must be those that its function takes, and the functions must outlive the result's use.
    unsafe fn graph(&self, commands: &[Command]) -> Result<Option<Box<dyn Graph>>>;

    /// Lets the device reach host memory directly until the result is dropped. `pages` are the range, if it is Keel's.
    ///
    /// # Safety
    /// The range must stay mapped until then.
    unsafe fn pin(&self, start: *mut u8, bytes: usize, pages: Option<&Pages>) -> Result<Box<dyn Pin>>;

    /// Waits for all work on the device, other libraries' too. That invalidates any stream capture under way.
    fn synchronize(&self) -> Result;

    /// Whether it takes [`Command::CopyFromPeer`] from that device.
    fn can_copy_from(&self, peer: &dyn Device) -> Result<bool>;

    /// Whether its kernels can reach this address, as far as it can tell.
    fn can_reach(&self, address: Address) -> Result<bool>;

    /// Makes its context current on this thread until the result is dropped.
    fn make_current(&self) -> Result<Box<dyn Any>>;
}

/// Dropping it waits for all work on the device, as `cudaFree` does, and then frees it.
pub trait Allocation: Send + Sync {
    fn address(&self) -> Address;
}

pub trait Pin: Send + Sync {
    /// Where kernels find the range's first byte. `None` if the system would pin no more: commands can still copy the
    /// range, as they do ordinary memory.
    fn address(&self) -> Option<Address>;
}

/// For a range that needs nothing undone.
impl Pin for Option<Address> {
    fn address(&self) -> Option<Address> {
        *self
    }
}

/// Work that runs in order. Dropping a stream waits for it.
pub trait Stream: Send + Sync {
    fn allocate(&self, bytes: usize) -> Result<Block>;

    /// # Safety
    /// The block must be this device's, and every use of it ordered before this point of the stream.
    unsafe fn free(&self, block: &Block) -> Result;

    /// # Safety
    /// All memory that the command names must stay valid until it has run, and the call that submits it must
    /// have begun by checking the device's generation.
    unsafe fn submit(&self, command: &Command) -> Result;

    /// Any stream may use the result at once.
    ///
    /// # Safety
    /// `texels` must hold the form's bytes from this point of the stream, for as long as the result lives. Kernels must
    /// have finished with the result before it is dropped.
    unsafe fn create_texture(&self, form: &TextureForm, texels: Address) -> Result<Box<dyn Texture>>;

    /// Loads the routine's library from one of `places`, and makes ready all that it needs. Gives the bytes of its work
    /// area. A routine must have been planned in this generation, on any stream, before it is submitted.
    fn plan(&self, routine: &Routine, places: &dyn Fn() -> Result<Places>) -> Result<usize>;

    fn record(&self, timed: bool) -> Result<Box<dyn Event>>;

    /// Holds later work back until an event of the same device has happened.
    fn wait(&self, event: &dyn Event) -> Result;

    fn synchronize(&self) -> Result;

    /// For a stream of an earlier generation: fails with what ended that, while its user has yet to hear of it.
    fn check_fault_is_known(&self) -> Result {
        Ok(())
    }

    /// For a thread of Keel's own: until the guard goes, its calls need not set the thread up for the device and back.
    fn bind_thread(&self) -> Result<Box<dyn Any>> {
        Ok(Box::new(()))
    }

    /// This stream, as other libraries know it.
    fn as_foreign(&self) -> ForeignStream;

    /// Holds `later` back until all that is on `earlier` now has finished. One of the two is this stream.
    fn order_foreign(&self, earlier: ForeignStream, later: ForeignStream) -> Result;
}

pub trait Graph: Any + Send + Sync {
    /// Gives one of its launches other arguments, from the next replay on.
    ///
    /// # Safety
    /// The command must be that launch, with arguments that its function takes.
    unsafe fn amend(&mut self, index: usize, command: &Command) -> Result;
}

pub trait Event: Any + Send + Sync {
    fn has_happened(&self) -> Result<bool>;

    /// Waits for both events, which must be timed and of one device.
    fn milliseconds_since(&self, start: &dyn Event) -> Result<f64>;
}

pub trait Module: Inspect + Send + Sync {
    /// The result is valid while the module lives.
    fn function(&self, symbol: &str) -> Result<Box<dyn Function>>;

    /// A variable's address and size.
    fn variable(&self, symbol: &str) -> Result<(Address, usize)>;
}

pub trait Function: Any + Send + Sync {
    fn limits(&self) -> FunctionLimits;

    /// How many such blocks one multiprocessor runs at a time.
    fn resident_blocks(&self, threads: u32, shared_bytes: u32) -> Result<u32>;
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct FunctionLimits {
    pub max_threads: u32,
    pub static_shared_bytes: u32,
}

/// Device memory, aligned to 256 bytes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Block {
    pub address: Address,
    pub bytes: usize,
    pub survives_reset: bool,
}

pub enum Command<'a> {
    Upload {
        from: *const u8,
        to: Address,
        bytes: usize,
    },
    Download {
        from: Address,
        to: *mut u8,
        bytes: usize,
    },
    Copy {
        from: Address,
        to: Address,
        bytes: usize,
    },
    CopyFromPeer {
        peer: &'a dyn Device,
        from: Address,
        to: Address,
        bytes: usize,
    },
    /// Repeats a pattern of 1, 2 or 4 bytes, to whose size `to` is aligned.
    Fill {
        to: Address,
        pattern: &'a [u8],
        count: usize,
    },
    Replay {
        graph: &'a dyn Graph,
    },
    Routine {
        routine: &'a Routine,
        operands: Operands,
    },
    Launch {
        /// What `function` was loaded from, for a recording to keep. A worker has none.
        program: Option<&'a Arc<Program>>,
        function: &'a dyn Function,
        shape: &'a LaunchShape,
        arguments: &'a [u8],
        /// Whether the kernel itself waits for the one before it, on GPUs where it can. It may then be started early.
        follows_by_itself: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaunchShape {
    pub blocks: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Properties {
    pub id: DeviceName,
    pub name: String,
    pub target: Target,
    /// As the driver gives it: 13000 for CUDA 13.0.
    pub driver_version: u32,
    pub memory_bytes: u64,
    pub multiprocessors: u32,
    pub max_threads_per_block: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
    pub max_shared_bytes: u32,
    /// Windows' display driver runs it, as also under WSL. That holds work back until it is flushed, and lets
    /// allocations spill to the host's memory.
    pub is_wddm: bool,
    /// The system ends a kernel that runs for more than a few seconds.
    pub has_watchdog: bool,
    pub capabilities: Capabilities,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Capabilities {
    /// Other code in the process can share addresses, streams and the context with it.
    pub raw_pointers: bool,
    /// It loads PTX, cubin and fatbin.
    pub binary_kernels: bool,
    /// Its addresses are host pointers, and its work is done when `submit` returns.
    pub is_host: bool,
    /// It works in another process, and so can reach only host memory that is in shared [`Pages`].
    pub is_isolated: bool,
}

impl Properties {
    pub fn check_raw_pointers(&self) -> Result {
        ensure!(
            self.capabilities.raw_pointers,
            Unsupported,
            "{} works in another process, so it takes no raw pointers and shares no memory, stream or context with other \
             code; use arrays with keel_upload and keel_download, or the device {}",
            self.id,
            self.id.in_process()
        );
        Ok(())
    }
}

/// The GPUs, then `cpu`. Makes no context.
pub fn list() -> Result<Vec<Properties>> {
    let gpus = (0..cuda::count()?).map(cuda::properties);
    gpus.chain([Ok(cpu::properties())]).collect()
}

/// Why there is no GPU to use, if there is none. A GPU that is present but broken is an error.
pub fn why_no_gpu() -> Result<Option<String>> {
    cuda::why_absent()
}

pub fn open(name: DeviceName) -> Result<Arc<dyn Device>> {
    crate::base::os::reserve_standard_descriptors();
    Ok(match name {
        DeviceName::Cuda(ordinal) => Arc::new(cuda::CudaDevice::open(ordinal)?),
        DeviceName::Cpu | DeviceName::Auto => Arc::new(cpu::CpuDevice::open()),
        DeviceName::IsolatedCpu | DeviceName::IsolatedCuda(_) => Arc::new(isolated::IsolatedDevice::open(name)?),
    })
}

/// A device's own view of an object that it made.
fn own<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("the layers above keep devices apart")
}
