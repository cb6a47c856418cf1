use super::convert::{self, Growing, Output};
use super::guard::{guard, guard_cleanup};
use super::status::*;
use crate::base::{Result, ensure, error};
use crate::device::ForeignStream;
use crate::plugin::{self, Foreign, Id, Plugin};
use std::ffi::c_void;
use std::sync::Arc;

/// From keel_plugin_open: this call opened it, so its caller must arrange for keel_plugin_close to be called.
pub const KEEL_PLUGIN_IS_NEW: u32 = 1;
/// From keel_plugin_open: the "device" setting is cpu, so the plug-in's memory is the host's.
pub const KEEL_PLUGIN_ON_CPU: u32 = 2;
/// The kind of object that keel_plugin_allocate makes. Other kinds are numbers of the plug-in's own choosing.
pub const KEEL_PLUGIN_MEMORY: u32 = 0;
/// For keel_plugin_reset.
pub const KEEL_PLUGIN_EVERY_GPU: i32 = -1;
const _: () = assert!(KEEL_PLUGIN_MEMORY == plugin::MEMORY);

/// Something that the CUDA runtime or a library has made for a plug-in, such as a stream or a cuFFT plan.
#[repr(C)]
pub struct keel_plugin_object {
    pub size: u32,
    pub kind: u32,
    pub handle: u64,
    /// The plug-in's own note of how to destroy it. It is not 0.
    pub destructor: u64,
    pub device_bytes: u64,
    pub pinned_bytes: u64,
    pub gpu: i32,
    pub reserved: u32,
}

// SAFETY: it begins with its size, and zeros are valid.
unsafe impl Growing for keel_plugin_object {
    const FIRST_SIZE: usize = 48;
}

fn address_of(plugin: *const c_void) -> Result<usize> {
    ensure!(!plugin.is_null(), InvalidArgument, "plugin is NULL");
    Ok(plugin.addr())
}

fn find(plugin: *const c_void) -> Result<Arc<Plugin>> {
    plugin::find(address_of(plugin)?)
}

fn ordinal(gpu: i32) -> Result<u32> {
    gpu.try_into().map_err(|_| error!(NoDevice, "there is no GPU {gpu}; they are numbered from 0"))
}

/// The keel_plugin functions serve the headers in keel_cuda/, and other code has no need of them. `plugin` is the
/// address of one of the plug-in's variables, which is never read. Opening a plug-in again changes nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_open(plugin: *const c_void, flags: *mut u32) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let flags = unsafe { Output::new(flags, "flags") }?;
        let (plugin, is_new) = plugin::open(address_of(plugin)?)?;
        flags.set((u32::from(is_new) * KEEL_PLUGIN_IS_NEW) | (u32::from(plugin.is_on_cpu) * KEEL_PLUGIN_ON_CPU))
    })
}

/// Frees the plug-in's memory, forgets its other objects and closes its clients.
#[unsafe(no_mangle)]
pub extern "C" fn keel_plugin_close(plugin: *const c_void) -> keel_status {
    guard_cleanup(|| address_of(plugin).map(plugin::close))
}

/// Gives the plug-in's own client on a GPU, which is opened at its first use. Do not close it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_client(plugin: *const c_void, gpu: i32, client: *mut keel_client) -> keel_status {
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { Output::new(client, "client") }?.set(find(plugin)?.client(ordinal(gpu)?)?))
}

/// Allocates device memory that the plug-in owns, and that any stream may use at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_allocate(
    plugin: *const c_void,
    gpu: i32,
    bytes: usize,
    pointer: *mut *mut c_void,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        unsafe { Output::new(pointer, "pointer") }?.set(find(plugin)?.allocate(ordinal(gpu)?, bytes)? as *mut c_void)
    })
}

/// Notes that the plug-in owns an object. Its bytes count as Keel's, so this fails past the "memory_limit" setting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_adopt(plugin: *const c_void, object: *const keel_plugin_object) -> keel_status {
    guard(|| {
        ensure!(!object.is_null(), InvalidArgument, "object is NULL");
        // SAFETY: the caller's pointer is valid.
        let keel_plugin_object { kind, handle, destructor, device_bytes, pinned_bytes, gpu, .. } =
            unsafe { convert::options(object) }?;
        ensure!(destructor != 0, InvalidArgument, "object->destructor is 0");
        let id = Id { kind, handle, gpu: ordinal(gpu)? };
        find(plugin)?.adopt(Foreign { id, destructor, device_bytes, pinned_bytes })
    })
}

/// Frees memory from keel_plugin_allocate, or forgets another object. `*must_destroy` says whether the caller must
/// destroy the object. It is 1 for a handle that Keel does not know, and 0 for one that a reset has freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_release(
    plugin: *const c_void,
    gpu: i32,
    kind: u32,
    handle: u64,
    must_destroy: *mut i32,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let must_destroy = unsafe { Output::new(must_destroy, "must_destroy") }?;
        must_destroy.set(find(plugin)?.release(Id { kind, handle, gpu: ordinal(gpu)? }).into())
    })
}

/// Frees what the plug-in owns on a GPU, newest first, until it comes to an object that the caller must destroy.
/// Call it until the object's destructor is 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_reset(
    plugin: *const c_void,
    gpu: i32,
    object: *mut keel_plugin_object,
) -> keel_status {
    let next = || {
        let gpu = (gpu != KEEL_PLUGIN_EVERY_GPU).then(|| ordinal(gpu)).transpose()?;
        let none = Foreign { id: Id { kind: 0, handle: 0, gpu: 0 }, destructor: 0, device_bytes: 0, pinned_bytes: 0 };
        let Foreign { id: Id { kind, handle, gpu }, destructor, device_bytes, pinned_bytes } =
            find(plugin)?.reset(gpu).unwrap_or(none);
        let gpu = gpu as i32;
        Ok(keel_plugin_object { size: 0, kind, handle, destructor, device_bytes, pinned_bytes, gpu, reserved: 0 })
    };
    // SAFETY: the caller's pointer is valid.
    guard(|| unsafe { convert::fill_info(object, next) })
}

/// Like keel_memory_info, after Keel's pool has given its unused memory back to the driver.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_memory_info(
    plugin: *const c_void,
    gpu: i32,
    free_bytes: *mut u64,
    total_bytes: *mut u64,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointers are valid.
        let (free_bytes, total_bytes) =
            unsafe { (Output::optional(free_bytes, "free_bytes")?, Output::optional(total_bytes, "total_bytes")?) };
        let (free, total) = find(plugin)?.memory_info(ordinal(gpu)?)?;
        free_bytes.set(free).and(total_bytes.set(total))
    })
}

/// If a copy is large, and between ordinary memory and the GPU, makes it by Keel's faster route, after all that is on
/// `stream`. `*is_done` says whether it has; any other copy is left to the caller.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn keel_plugin_copy(
    plugin: *const c_void,
    gpu: i32,
    to: *mut c_void,
    from: *const c_void,
    bytes: usize,
    stream: *mut c_void,
    is_done: *mut i32,
) -> keel_status {
    guard(|| {
        // SAFETY: the caller's pointer is valid.
        let is_done = unsafe { Output::new(is_done, "is_done") }?;
        ensure!(
            !to.is_null() && !from.is_null(),
            InvalidArgument,
            "{} is NULL",
            if to.is_null() { "to" } else { "from" }
        );
        let (plugin, gpu, stream) = (find(plugin)?, ordinal(gpu)?, ForeignStream(stream as usize));
        // SAFETY: the caller's pointers are valid for that many bytes.
        is_done.set(unsafe { plugin.copy(gpu, to as u64, from as u64, bytes, stream) }?.into())
    })
}
