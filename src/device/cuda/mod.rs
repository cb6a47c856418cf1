//! `cuda:N`: a GPU, through the driver API.

mod activity;
mod capture;
mod context;
mod driver;
mod event;
mod graph;
mod heap;
mod libraries;
mod module;
mod spare;
mod stream;
mod texture;

pub use driver::AFTER_A_FAULT;
pub use libraries::{Places, describe as describe_libraries};

use super::{Address, Allocation, Capabilities, Command, Device, Graph, Module, Pin, Properties, Stream};
use crate::base::DeviceName;
use crate::base::{Pages, Result, ensure, error, text::Bytes};
use crate::compile::Target;
use context::Context;
use cudarc::driver::sys::{self, CUdevice, CUdevice_attribute, CUdevice_attribute::*, CUpointer_attribute::*};
use driver::{Code, Driver, Presence, Raw, call};
use heap::Heap;
use libraries::Libraries;
use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

pub fn why_absent() -> Result<Option<String>> {
    Ok(match driver::presence()? {
        Presence::Absent(why) => Some(why.clone()),
        Presence::Ready(_) => (count()? == 0).then(|| "the NVIDIA driver sees no GPU".into()),
    })
}

pub fn count() -> Result<u32> {
    let Presence::Ready(driver) = driver::presence()? else { return Ok(0) };
    let mut count = 0;
    // SAFETY: the output is a local.
    unsafe { call!(driver, cuDeviceGetCount(&mut count)) }.map(|()| count as u32)
}

pub fn properties(ordinal: u32) -> Result<Properties> {
    Gpu::find(ordinal)?.properties()
}

/// A GPU that need not have a context.
struct Gpu {
    driver: &'static Driver,
    device: CUdevice,
    ordinal: u32,
}

impl Gpu {
    fn find(ordinal: u32) -> Result<Self> {
        let driver = match driver::presence()? {
            Presence::Ready(driver) => driver,
            Presence::Absent(why) => {
                return Err(error!(
                    NoDevice,
                    "cannot open cuda:{ordinal}: {why}. Fix that, or use the device cpu or auto"
                ));
            }
        };
        let count = count()?;
        ensure!(
            ordinal < count,
            NoDevice,
            "there is no cuda:{ordinal}: the driver sees {count} GPU(s), numbered from 0"
        );
        let mut device = 0;
        // SAFETY: the output is a local.
        unsafe { call!(driver, cuDeviceGet(&mut device, ordinal as i32)) }?;
        Ok(Self { driver, device, ordinal })
    }

    fn attribute(&self, attribute: CUdevice_attribute) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the output is a local.
        unsafe { call!(self.driver, cuDeviceGetAttribute(&mut value, attribute, self.device)) }.map(|()| value as u32)
    }

    /// Only such a GPU has a LUID, which tells WSL from other Linuxes.
    fn is_wddm(&self) -> Result<bool> {
        let (mut luid, mut nodes) = ([0; 8], 0);
        // SAFETY: the outputs are locals, of the sizes that cuda.h gives.
        let is_given = self
            .driver
            .cuDeviceGetLuid
            .is_some_and(|get| unsafe { get(&mut luid, &mut nodes, self.device) } == Code::SUCCESS);
        Ok((cfg!(windows) || (is_given && luid != [0; 8])) && self.attribute(CU_DEVICE_ATTRIBUTE_TCC_DRIVER)? == 0)
    }

    fn properties(&self) -> Result<Properties> {
        let (mut name, mut memory_bytes) = ([0u8; 256], 0);
        // SAFETY: the outputs are locals, and the name has more than the stated room.
        unsafe {
            call!(self.driver, cuDeviceGetName(name.as_mut_ptr().cast(), 255, self.device))?;
            call!(self.driver, cuDeviceTotalMem_v2(&mut memory_bytes, self.device))?;
        }
        let get = |attribute| self.attribute(attribute);
        let triple = |[x, y, z]: [_; 3]| -> Result<_> { Ok([get(x)?, get(y)?, get(z)?]) };
        let driver_version = self.driver.version()? as u32;
        let architecture = 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(Properties {
            id: DeviceName::Cuda(self.ordinal),
            name: std::ffi::CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy().into(),
            target: Target::Gpu { architecture, driver_major: driver_version / 1000 },
            driver_version,
            memory_bytes: memory_bytes as u64,
            multiprocessors: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            max_threads_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            max_block: triple([
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z,
            ])?,
            max_grid: triple([
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y,
                CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z,
            ])?,
            max_shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                .max(get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?),
            is_wddm: self.is_wddm()?,
            has_watchdog: get(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0,
            capabilities: Capabilities { raw_pointers: true, binary_kernels: true, is_host: false, is_isolated: false },
        })
    }
}

pub struct CudaDevice {
    properties: Properties,
    heap: Arc<Heap>,
    libraries: Arc<Libraries>,
}

impl CudaDevice {
    pub fn open(ordinal: u32) -> Result<Self> {
        let gpu = Gpu::find(ordinal)?;
        let properties = gpu.properties()?;
        let has_pools = gpu.attribute(CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED)? != 0;
        let context = Context::retain(gpu.driver, gpu.device)
            .map_err(|error| error.about(format_args!("cannot open cuda:{ordinal}")))?;
        let heap = Arc::new(Heap::new(Arc::new(context), has_pools, properties.memory_bytes));
        Ok(Self { libraries: Arc::new(Libraries::new(heap.context.clone(), properties.target)), heap, properties })
    }

    fn context(&self) -> &Arc<Context> {
        &self.heap.context
    }
}

impl Device for CudaDevice {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn generation(&self) -> Result<u64> {
        self.context().generation()
    }

    fn memory_info(&self) -> Result<(u64, u64)> {
        let _current = self.context().enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the context is current, and the outputs are locals.
        unsafe { call!(self.context().driver, cuMemGetInfo_v2(&mut free, &mut total)) }?;
        Ok((free as u64, total as u64))
    }

    fn trim(&self, keep: u64) -> Result {
        self.heap.trim(keep)
    }

    fn is_busy(&self) -> bool {
        // A device that has failed makes nobody wait.
        self.context().is_busy().unwrap_or(false)
    }

    fn unload_released(&self) -> Result {
        self.libraries.empty();
        let has_retired = !self.context().activity.lock().retired.is_empty();
        if has_retired { self.context().settle() } else { Ok(()) }
    }

    fn allocate_unpooled(&self, bytes: usize) -> Result<Box<dyn Allocation>> {
        Ok(Box::new(self.heap.allocate_unpooled(bytes)?))
    }

    fn allocation_at(&self, address: Address) -> Result<Option<Range<Address>>> {
        let Some(start) = self.context().pointer_attribute(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, address)? else {
            return Ok(None);
        };
        Ok(self
            .context()
            .pointer_attribute(CU_POINTER_ATTRIBUTE_RANGE_SIZE, address)?
            .map(|bytes| start..start + bytes))
    }

    fn create_stream(&self) -> Result<Box<dyn Stream>> {
        Ok(Box::new(stream::CudaStream::new(&self.heap, &self.libraries, self.properties.is_wddm)?))
    }

    fn load(&self, code: &[u8]) -> Result<Box<dyn Module>> {
        Ok(Box::new(module::CudaModule::load(self.context(), code, self.properties.max_shared_bytes)?))
    }

    unsafe fn graph(&self, commands: &[Command]) -> Result<Option<Box<dyn Graph>>> {
        // SAFETY: the caller's promise.
        Ok(Some(Box::new(unsafe { graph::CudaGraph::new(self.context(), commands) }?)))
    }

    unsafe fn pin(&self, start: *mut u8, bytes: usize, _pages: Option<&Pages>) -> Result<Box<dyn Pin>> {
        let (current, driver) = (self.context().enter()?, self.context().driver);
        let size = Bytes(bytes as u64);
        // SAFETY: the caller keeps the range mapped until the registration is dropped.
        match unsafe {
            (driver.cuMemHostRegister_v2)(
                start,
                bytes,
                sys::CU_MEMHOSTREGISTER_PORTABLE | sys::CU_MEMHOSTREGISTER_DEVICEMAP,
            )
        } {
            Code::ALREADY_REGISTERED => {
                Err(error!(InvalidArgument, "some of this memory is pinned already; register each range once"))
            }
            Code::INVALID_VALUE => Err(error!(
                InvalidArgument,
                "the driver cannot pin these {size}; they must be ordinary, writable memory"
            )),
            code if code.refuses_pinning() => return Ok(Box::new(None)),
            code => driver.check(code, "cuMemHostRegister"),
        }?;
        let mut registration = Registration {
            context: self.context().clone(),
            start: Raw(start),
            address: 0,
            generation: current.generation,
        };
        // SAFETY: the range was just registered, and the output is a local.
        unsafe { call!(driver, cuMemHostGetDevicePointer_v2(&mut registration.address, start, 0)) }?;
        Ok(Box::new(registration))
    }

    fn synchronize(&self) -> Result {
        let _current = self.context().enter()?;
        // SAFETY: the context is current.
        unsafe { call!(self.context().driver, cuCtxSynchronize()) }
    }

    fn can_copy_from(&self, peer: &dyn Device) -> Result<bool> {
        let Some(peer) = (peer as &dyn Any).downcast_ref::<Self>() else { return Ok(false) };
        let (context, mut can) = (self.context(), 0);
        // SAFETY: the output is a local.
        unsafe { call!(context.driver, cuDeviceCanAccessPeer(&mut can, context.device, peer.context().device)) }
            .map(|()| can != 0)
    }

    fn can_reach(&self, address: Address) -> Result<bool> {
        let ordinal = self.context().pointer_attribute(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address)?;
        Ok(ordinal.is_some_and(|ordinal| self.properties.id == DeviceName::Cuda(ordinal as u32)))
    }

    fn make_current(&self) -> Result<Box<dyn Any>> {
        Ok(Box::new(self.context().make_current(self.generation()?)?))
    }
}

impl Pin for Registration {
    fn address(&self) -> Option<Address> {
        Some(self.address)
    }
}

struct Registration {
    context: Arc<Context>,
    start: Raw<*mut u8>,
    address: Address,
    generation: u64,
}

impl Drop for Registration {
    fn drop(&mut self) {
        // SAFETY: the range was registered in this generation.
        self.context.clean_up(self.generation, |driver| unsafe { call!(driver, cuMemHostUnregister(self.start.0)) });
    }
}
