use super::convert::{Growing, Output, fill_info, fixed_text};
use super::guard::{find_client, guard, on_client};
use super::status::*;
use crate::base::{Result, error};
use crate::compile::Target;
use crate::device::{self, Properties};
use crate::runtime;
use std::ffi::c_char;

/// In keel_device_info.capabilities: it shares pointers, streams and its context with other code.
pub const KEEL_CAN_TAKE_RAW_POINTERS: u32 = 1;
/// In keel_device_info.capabilities: it runs PTX, cubin and fatbin.
pub const KEEL_CAN_LOAD_BINARIES: u32 = 2;
/// In keel_device_info.capabilities: it is isolated, so a kernel's fault loses its arrays but leaves the process
/// working.
pub const KEEL_CAN_SURVIVE_FAULTS: u32 = 4;

#[repr(C)]
pub struct keel_device_info {
    pub size: u32,
    pub capabilities: u32,
    /// The name that keel_open takes, such as "cuda:0" or "cpu".
    pub id: [c_char; 32],
    /// The product's name, such as "NVIDIA H100 80GB HBM3".
    pub name: [c_char; 256],
    pub memory_bytes: u64,
    /// 90 for sm_90; 0 on cpu.
    pub compute_capability: u32,
    /// 13000 for a CUDA 13.0 driver; 0 on cpu.
    pub driver_version: u32,
    /// On the cpu device, this is the number of cores.
    pub multiprocessors: u32,
    pub warp_size: u32,
    pub max_threads_per_block: u32,
    /// The limit on one block's shared memory, static and dynamic together.
    pub max_shared_bytes: u32,
    pub max_block: [u32; 3],
    pub max_grid: [u32; 3],
}

// SAFETY: it begins with its size, and holds only integers.
unsafe impl Growing for keel_device_info {
    const FIRST_SIZE: usize = 352;
}

fn describe(device: &Properties) -> keel_device_info {
    let flag = |is_set, bit| if is_set { bit } else { 0 };
    keel_device_info {
        size: 0,
        capabilities: flag(device.capabilities.raw_pointers, KEEL_CAN_TAKE_RAW_POINTERS)
            | flag(device.capabilities.binary_kernels, KEEL_CAN_LOAD_BINARIES)
            | flag(device.capabilities.is_isolated, KEEL_CAN_SURVIVE_FAULTS),
        id: fixed_text(&device.id.to_string()),
        name: fixed_text(&device.name),
        memory_bytes: device.memory_bytes,
        compute_capability: if let Target::Gpu { architecture, .. } = device.target { architecture } else { 0 },
        driver_version: device.driver_version,
        multiprocessors: device.multiprocessors,
        warp_size: 32,
        max_threads_per_block: device.max_threads_per_block,
        max_shared_bytes: device.max_shared_bytes,
        max_block: device.max_block,
        max_grid: device.max_grid,
    }
}

fn list() -> Result<Vec<Properties>> {
    runtime::start();
    device::list()
}

/// Counts the devices: each GPU, then cpu. It makes no context, but loads the driver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_device_count(count: *mut i32) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(count, "count") }?.set(list()?.len() as i32))
}

/// Describes one of the devices that keel_device_count counts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_device_describe(index: i32, info: *mut keel_device_info) -> keel_status {
    let find = || {
        let devices = list()?;
        let found = devices.get(index as usize).map(describe);
        found.ok_or_else(|| error!(InvalidArgument, "index is {index}; it must be 0 to {}", devices.len() - 1))
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, find) })
}

/// Describes the client's device.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_client_device(client: keel_client, info: *mut keel_device_info) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { fill_info(info, || Ok(describe(find_client(client)?.context()?.memory.device.properties()))) })
}

/// Gives the free and total memory of the client's device, as its driver sees them. Either output may be NULL. Memory
/// that Keel's pool keeps for reuse does not count as free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_memory_info(
    client: keel_client,
    free_bytes: *mut u64,
    total_bytes: *mut u64,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let outputs =
            unsafe { (Output::optional(free_bytes, "free_bytes")?, Output::optional(total_bytes, "total_bytes")?) };
        let (free, total) = on_client(client, |call| call.memory().device.memory_info())?;
        outputs.0.set(free).and(outputs.1.set(total))
    })
}
