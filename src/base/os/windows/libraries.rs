//! This DLL, and the others that it loads.

use super::one_runtime;
use libloading::os::windows::{
    LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR, LOAD_LIBRARY_SEARCH_SYSTEM32, Library,
};
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::ptr;
use std::time::Duration;
use windows_sys::Win32::Foundation::HMODULE;
use windows_sys::Win32::System::{LibraryLoader as loader, ProcessStatus, SystemInformation, Threading};

const MAX_MODULES: usize = 8192;
const KERNEL_FILE_PREFIX: &str = "keel-kernel-";

#[used]
#[unsafe(link_section = ".CRT$XCU")]
static ON_LOAD: extern "C" fn() = {
    extern "C" fn on_load() {
        // SAFETY: the module is being loaded.
        unsafe { one_runtime::defer_to_first_copy(this_module()) };
    }
    on_load
};

/// Pins it, since the runtime must outlive the plug-in that loaded it.
fn this_module() -> HMODULE {
    pin_module_at((this_module as *const ()).addr())
}

pub(super) fn pin_module_at(address: usize) -> HMODULE {
    module_at(address, loader::GET_MODULE_HANDLE_EX_FLAG_PIN)
}

/// Null if there is none.
fn module_at(address: usize, flags: u32) -> HMODULE {
    let (flags, mut module) = (flags | loader::GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, ptr::null_mut());
    // SAFETY: with that flag the name is an address, which is only looked up.
    unsafe { loader::GetModuleHandleExW(flags, ptr::without_provenance(address), &mut module) };
    module
}

/// In the order of loading.
pub(super) fn loaded_modules() -> Vec<HMODULE> {
    let (mut modules, mut bytes) = (vec![ptr::null_mut(); MAX_MODULES], 0);
    let room = size_of_val(&*modules) as u32;
    // SAFETY: the list has the stated room.
    unsafe {
        ProcessStatus::K32EnumProcessModules(Threading::GetCurrentProcess(), modules.as_mut_ptr(), room, &mut bytes)
    };
    modules.truncate(bytes as usize / size_of::<HMODULE>());
    modules
}

/// The folder that this library was loaded from, and those of the copies that pass their calls on to it.
pub fn library_folders() -> Vec<PathBuf> {
    let own = this_module();
    let modules = [own].into_iter().chain(one_runtime::copies().filter(|copy| *copy != own));
    modules.filter_map(|module| Some(path_of(module).parent()?.to_owned())).collect()
}

/// The file name of the library or program that has this address.
pub fn module_name(address: usize) -> Option<String> {
    let module = module_at(address, loader::GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
    Some((!module.is_null()).then(|| path_of(module))?.file_name()?.to_string_lossy().into_owned())
}

fn path_of(module: HMODULE) -> PathBuf {
    let mut name = vec![0; 1 << 15];
    // SAFETY: the buffer has the stated length.
    let length = unsafe { loader::GetModuleFileNameW(module, name.as_mut_ptr(), name.len() as u32) };
    OsString::from_wide(&name[..length as usize]).into()
}

/// What the file needs is sought beside it and in the system, never in the working folder.
///
/// # Safety
/// The library's initialisers must be harmless.
pub unsafe fn load_library(file: &Path) -> Result<libloading::Library, libloading::Error> {
    // These flags need a full path, with backslashes.
    let file = std::path::absolute(file).unwrap_or_else(|_| file.into());
    // SAFETY: the caller's promise.
    unsafe { Library::load_with_flags(&file, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS) }
        .map(Into::into)
}

/// From the system's folder alone.
///
/// # Safety
/// The library's initialisers must be harmless.
pub unsafe fn load_system_library(name: &str) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller's promise.
    unsafe { Library::load_with_flags(name, LOAD_LIBRARY_SEARCH_SYSTEM32) }.map(Into::into)
}

/// What [`load_library`] can be given for the library of that name, if the process has one.
pub fn loaded_library(name: &str) -> Option<PathBuf> {
    let has_the_name = |path: &PathBuf| path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
    loaded_modules().into_iter().map(path_of).find(has_the_name)
}

pub fn system_folder() -> PathBuf {
    let mut name = [0; 512];
    // SAFETY: the buffer has the stated length.
    let length = unsafe { SystemInformation::GetSystemDirectoryW(name.as_mut_ptr(), name.len() as u32) };
    OsString::from_wide(name.get(..length as usize).unwrap_or_default()).into()
}

pub struct LibraryInMemory {
    /// It comes first, so that it is unloaded before its file is deleted.
    pub library: libloading::Library,
    _file: tempfile::TempPath,
}

impl LibraryInMemory {
    /// Windows loads only files, so it has a temporary one.
    ///
    /// # Safety
    /// Its initialisers must be harmless.
    pub unsafe fn load(code: &[u8]) -> io::Result<Self> {
        static SWEEP: std::sync::Once = std::sync::Once::new();
        SWEEP.call_once(delete_abandoned_kernels);
        let mut file = tempfile::Builder::new().prefix(KERNEL_FILE_PREFIX).suffix(".dll").tempfile()?;
        file.write_all(code)?;
        let file = file.into_temp_path();
        // SAFETY: the caller's promise.
        let library = unsafe { Library::load_with_flags(&*file, LOAD_LIBRARY_SEARCH_SYSTEM32) };
        let explain = |cause| {
            io::Error::other(format!("{cause:?}; Windows must allow DLLs in {}", std::env::temp_dir().display()))
        };
        Ok(Self { library: library.map_err(explain)?.into(), _file: file })
    }
}

/// A process cannot delete the files that it still has loaded when it ends. Nor can another, until then.
fn delete_abandoned_kernels() {
    // A newer one may be about to be loaded.
    let is_old = |file: &std::fs::DirEntry| {
        Some(file.metadata().ok()?.modified().ok()?.elapsed().ok()? > Duration::from_secs(60))
    };
    for file in std::env::temp_dir().read_dir().into_iter().flatten().flatten() {
        if file.file_name().to_string_lossy().starts_with(KERNEL_FILE_PREFIX) && is_old(&file) == Some(true) {
            let _ = std::fs::remove_file(file.path());
        }
    }
}
