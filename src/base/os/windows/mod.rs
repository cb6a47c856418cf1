mod channel;
mod kernel_storage;
mod libraries;
mod one_runtime;
mod pages;
mod worker;

pub use channel::Channel;
pub use kernel_storage::KernelStorage;
pub use libraries::{
    LibraryInMemory, library_folders, load_library, load_system_library, loaded_library, module_name, system_folder,
};
pub use pages::{Mapping, SharedPart};
pub use worker::{Worker, become_worker_of, channel_to_host, exit_at_once};

use crate::base::{Result, error};
use std::io;
use std::os::windows::io::{AsRawHandle, HandleOrNull, OwnedHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::ptr;
use windows_sys::Win32::System::{Memory, SystemInformation, Threading};

/// For a function that returns a `BOOL`.
fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

/// # Safety
/// The handle must be null, or have no other owner.
unsafe fn owned(handle: RawHandle) -> io::Result<OwnedHandle> {
    // SAFETY: the caller's promise.
    unsafe { HandleOrNull::from_raw_handle(handle) }.try_into().map_err(|_| io::Error::last_os_error())
}

fn new_event(stays_set: bool) -> io::Result<OwnedHandle> {
    // SAFETY: both pointers may be null, and nothing else owns the new handle.
    unsafe { owned(Threading::CreateEventW(ptr::null(), stays_set.into(), 0, ptr::null())) }
}

/// A DLL's exit hooks run under the loader's lock, after the other threads have been killed, so there is none.
pub fn at_exit(_hook: extern "C" fn()) {}

pub fn at_fork_in_child(_hook: unsafe extern "C" fn()) {}

/// Whether the other threads have been killed, with whatever locks they held, and DLLs are being detached.
#[inline]
pub fn is_tearing_down() -> bool {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}

/// Only exit hooks need to know.
pub fn is_main_thread() -> bool {
    false
}

/// Has every other thread pass a full memory fence.
pub fn fence_all_threads() {
    // SAFETY: it has no precondition.
    unsafe { Threading::FlushProcessWriteBuffers() };
}

/// The host's available and total memory, in bytes.
pub fn host_memory() -> (u64, u64) {
    let length = size_of::<SystemInformation::MEMORYSTATUSEX>() as u32;
    let mut status = SystemInformation::MEMORYSTATUSEX { dwLength: length, ..Default::default() };
    // SAFETY: the struct states its own length.
    unsafe { SystemInformation::GlobalMemoryStatusEx(&mut status) };
    (status.ullAvailPhys, status.ullTotalPhys)
}

/// Whether the address lies in any of this process's mappings.
pub fn is_mapped(address: usize) -> bool {
    let mut region = Memory::MEMORY_BASIC_INFORMATION::default();
    // SAFETY: the address is only looked up, and the output has the stated size.
    let found = unsafe { Memory::VirtualQuery(ptr::without_provenance(address), &mut region, size_of_val(&region)) };
    found != 0 && region.State == Memory::MEM_COMMIT
}

/// A host with no console would otherwise flash one for each program that it runs.
pub fn without_window(command: &mut Command) -> &mut Command {
    command.creation_flags(Threading::CREATE_NO_WINDOW)
}

/// Owners are not checked here.
pub fn is_planted(_path: &Path, _beside: &Path) -> bool {
    false
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

/// Makes `folder` if need be. Its access list is not checked; the default one is in the user's own profile.
pub fn ensure_private_folder(folder: &Path) -> io::Result<()> {
    std::fs::create_dir_all(folder)
}

/// A new file inherits its folder's.
pub fn default_file_permissions() -> Option<std::fs::Permissions> {
    None
}

/// Standard error is a handle of its own here, and no number that a new file could be given.
pub fn reserve_standard_descriptors() {}

/// Windows has no such signals.
pub struct HeldSignals;

impl HeldSignals {
    pub fn of_failed_writes() -> Self {
        Self
    }

    pub fn for_new_thread() -> Self {
        Self
    }
}

/// The addresses of this thread's stack.
pub fn stack_bounds() -> Option<std::ops::Range<usize>> {
    let (mut lowest, mut highest) = (0, 0);
    // SAFETY: the outputs are locals.
    unsafe { Threading::GetCurrentThreadStackLimits(&mut lowest, &mut highest) };
    Some(lowest..highest)
}

/// Something for the host's own event loop to wait on. Once raised, it stays so.
pub struct Signal(OwnedHandle);

impl Signal {
    pub fn new() -> Result<Self> {
        new_event(true).map(Self).map_err(|cause| error!(File, "cannot make an event to wait on: {cause}"))
    }

    pub fn raise(&self) {
        // SAFETY: the handle is a live event.
        unsafe { Threading::SetEvent(self.0.as_raw_handle()) };
    }

    pub fn handle(&self) -> i64 {
        self.0.as_raw_handle() as i64
    }
}
