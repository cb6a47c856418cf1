mod channel;
mod descriptors;
mod pages;
mod signals;
mod worker;

pub use channel::Channel;
pub use descriptors::*;
pub use pages::{Mapping, SharedPart};
pub use signals::*;
pub use worker::{Worker, become_worker_of, channel_to_host, exit_at_once};

use crate::base::{Result, error, process};
use once_cell::sync::Lazy;
use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

pub fn at_exit(hook: extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the hook stays mapped.
    unsafe { libc::atexit(hook) };
}

pub fn at_fork_in_child(hook: unsafe extern "C" fn()) {
    // SAFETY: the library is never unloaded, so the hook stays mapped.
    unsafe { libc::pthread_atfork(None, None, Some(hook)) };
}

/// Linux lets threads run on through exit, where the hook deals with them.
#[inline]
pub fn is_tearing_down() -> bool {
    false
}

/// Has every other thread pass a full memory fence.
pub fn fence_all_threads() {
    const PRIVATE_EXPEDITED: libc::c_int = 8;
    const REGISTER_PRIVATE_EXPEDITED: libc::c_int = 16;
    // SAFETY: membarrier takes no pointer.
    let succeeds = |command: libc::c_int| unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) } == 0;
    if !(succeeds(REGISTER_PRIVATE_EXPEDITED) && succeeds(PRIVATE_EXPEDITED)) {
        // No processor keeps a store to itself for this long.
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
}

/// The addresses of this thread's stack.
pub fn stack_bounds() -> Option<std::ops::Range<usize>> {
    let (mut attributes, mut lowest, mut size) = (std::mem::MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    // SAFETY: the attributes are read and destroyed only once they have been filled in, and the outputs are locals.
    unsafe {
        (libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0).then_some(())?;
        let is_known = libc::pthread_attr_getstack(attributes.as_ptr(), &mut lowest, &mut size) == 0;
        libc::pthread_attr_destroy(attributes.as_mut_ptr());
        is_known.then(|| lowest.addr()..lowest.addr() + size)
    }
}

pub fn is_main_thread() -> bool {
    // SAFETY: neither call has a precondition.
    unsafe { libc::syscall(libc::SYS_gettid) == i64::from(libc::getpid()) }
}

/// The main thread may never call Keel, but it is usually the one that loads it.
#[used]
#[unsafe(link_section = ".init_array")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        process::wait_for_compiles_when_main_thread_exits();
        Lazy::force(&LIBRARY_FOLDER);
    }
    on_load
};

/// The host's available and total memory, in bytes.
pub fn host_memory() -> (u64, u64) {
    let report = std::fs::read_to_string("/proc/meminfo").unwrap_or_default();
    let field = |name: &str| {
        let line = report.lines().find_map(|line| line.strip_prefix(name))?;
        Some(line.trim().trim_end_matches("kB").trim().parse::<u64>().ok()? * 1024)
    };
    // SAFETY: sysconf has no precondition.
    let total = unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) } as u64;
    (field("MemAvailable:").unwrap_or(total).min(total), total)
}

/// Whether the address lies in any of this process's mappings.
pub fn is_mapped(address: usize) -> bool {
    // SAFETY: mincore only looks the page up, and writes one byte for it.
    unsafe {
        let page = address - address % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::mincore(page as *mut libc::c_void, 1, &mut 0) == 0 || *libc::__errno_location() != libc::ENOMEM
    }
}

/// It is found as the library loads, since the loader's name for it may be relative to the working folder of that time.
static LIBRARY_FOLDER: Lazy<Option<PathBuf>> = Lazy::new(find_library_folder);

/// The folder that this library was loaded from.
pub fn library_folders() -> Vec<PathBuf> {
    LIBRARY_FOLDER.iter().cloned().collect()
}

/// The path of the library or program that has this address, as it was given to the loader.
fn module_path(address: usize) -> Option<PathBuf> {
    // SAFETY: all zeros is a valid Dl_info; dladdr fills it with a name that lives as long as the library.
    let name = unsafe {
        let mut info: libc::Dl_info = std::mem::zeroed();
        let found = libc::dladdr(std::ptr::without_provenance(address), &mut info) != 0;
        (found && !info.dli_fname.is_null()).then(|| CStr::from_ptr(info.dli_fname))?
    };
    Some(OsStr::from_bytes(name.to_bytes()).into())
}

/// The file name of the library or program that has this address.
pub fn module_name(address: usize) -> Option<String> {
    Some(module_path(address)?.file_name()?.to_string_lossy().into_owned())
}

fn find_library_folder() -> Option<PathBuf> {
    // In one of Keel's own programs the name is whatever the program was called by.
    let name = module_path((library_folders as *const ()).addr())?;
    let is_program = name == std::env::args_os().next().unwrap_or_default();
    let file = if is_program { std::env::current_exe() } else { std::path::absolute(name) };
    Some(file.ok()?.parent()?.to_owned())
}

/// # Safety
/// The library's initialisers must be harmless.
pub unsafe fn load_library(file: &Path) -> std::result::Result<libloading::Library, libloading::Error> {
    reserve_standard_descriptors();
    // SAFETY: the caller's promise.
    unsafe { libloading::Library::new(file) }
}

/// By the loader's own search.
///
/// # Safety
/// The library's initialisers must be harmless.
pub unsafe fn load_system_library(name: &str) -> std::result::Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller's promise.
    unsafe { load_library(Path::new(name)) }
}

/// What [`load_library`] can be given for the library of that name, if the process has one.
pub fn loaded_library(name: &str) -> Option<PathBuf> {
    // SAFETY: with that flag nothing is loaded, so no initialiser runs.
    unsafe { libloading::os::unix::Library::open(Some(name), libc::RTLD_NOLOAD | libc::RTLD_LAZY) }
        .ok()
        .map(|_| name.into())
}

pub fn without_window(command: &mut std::process::Command) -> &mut std::process::Command {
    command
}

/// Whether someone else than this user, root or the owner of `beside` has put it there, as anyone can in `/tmp`.
pub fn is_planted(path: &Path, beside: &Path) -> bool {
    let owner = |path: &Path| path.symlink_metadata().ok().map(|metadata| metadata.uid());
    ![Some(0), Some(rustix::process::geteuid().as_raw()), owner(beside)].contains(&owner(path))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.mode() & 0o111 != 0)
}

/// Makes `folder` if need be, and fails if another user could put files in it.
pub fn ensure_private_folder(folder: &Path) -> io::Result<()> {
    std::fs::DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let metadata = folder.metadata()?;
    // SAFETY: geteuid has no precondition.
    let owned = metadata.uid() == unsafe { libc::geteuid() };
    if owned && metadata.mode() & 0o022 == 0 { Ok(()) } else { Err(io::Error::other("other users can write to it")) }
}

/// What a new file gets before the umask applies.
pub fn default_file_permissions() -> Option<std::fs::Permissions> {
    Some(std::fs::Permissions::from_mode(0o666))
}

/// The loader gives each kernel of the cpu device its own thread-local variables, so there is nothing to lend.
pub struct KernelStorage;

impl KernelStorage {
    pub fn lend() -> io::Result<Self> {
        Ok(Self)
    }
}

/// Something for the host's own event loop to wait on. Once raised, it stays so.
pub struct Signal(File);

impl Signal {
    pub fn new() -> Result<Self> {
        reserve_standard_descriptors();
        // SAFETY: eventfd takes no pointer.
        match unsafe { libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK) } {
            ..0 => Err(error!(File, "cannot make a file descriptor to wait on: {}", io::Error::last_os_error())),
            // SAFETY: the descriptor is new, and nothing else owns it.
            descriptor => Ok(Self(unsafe { File::from_raw_fd(descriptor) })),
        }
    }

    pub fn raise(&self) {
        // It fails only when its count is at the limit, and then it is raised already.
        let _ = (&self.0).write(&1u64.to_ne_bytes());
    }

    pub fn handle(&self) -> i64 {
        self.0.as_raw_fd().into()
    }
}
