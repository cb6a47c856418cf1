//! Finds and loads one of NVIDIA's libraries, of a CUDA release that the driver and the GPU can run.

use crate::base::{DType, Error, Result, error, os, process, settings, text};
use crate::compile::{Target, toolkit};
use serde::{Deserialize, Serialize};
use std::ffi::c_int;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

/// The parts of NVIDIA's wheels for CUDA 12.
const WHEELS: &[&str] = &["cufft", "cublas", "cusolver", "cusparse", "nvjitlink"];

/// The folders to look in. A worker gets them from its host, whose program and settings they depend on.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Places {
    folders: Vec<PathBuf>,
    /// Whether the user named them, so that no other copy will do.
    are_chosen: bool,
}

/// A shared library, by its name's stem and the numbers in its name under CUDA 12 and 13.
pub struct File(pub &'static str, pub [u32; 2]);

pub struct Description {
    /// As NVIDIA spells it.
    pub title: &'static str,
    pub file: File,
    /// What it loads by name alone, in the order of loading.
    pub needs: &'static [File],
    /// Its statuses for too little memory, and for work that it cannot do.
    pub out_of_memory: c_int,
    pub unsupported: &'static [c_int],
}

/// It is never unloaded, since its exit hooks point into it.
pub struct Library {
    description: &'static Description,
    file: PathBuf,
    version: [c_int; 3],
    opened: ManuallyDrop<libloading::Library>,
}

/// A function, or one for each of f32, f64 and their complex types. An older release may lack it.
pub struct Function<F> {
    name: &'static str,
    by_type: [Option<F>; 4],
}

impl Places {
    pub fn find() -> Result<Self> {
        let chosen = settings::CUDA_LIBRARIES.get()?;
        let are_chosen = !chosen.is_empty();
        let mut folders = if are_chosen { chosen } else { toolkit::library_folders("cu*", WHEELS) };
        // Windows' loader would try the working folder too, so its path is searched here.
        folders.extend(toolkit::path_folders().into_iter().filter(|_| cfg!(windows) && !are_chosen));
        Ok(Self { folders, are_chosen })
    }

    fn files_named(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.folders.iter().flat_map(move |folder| toolkit::matches(&folder.join(name)))
    }

    /// One that the process has already comes first, since two releases of a library do not work together.
    fn candidates(&self, name: &str) -> Vec<PathBuf> {
        let loaded = os::loaded_library(name).filter(|_| !self.are_chosen);
        let for_the_loader = (cfg!(unix) && !self.are_chosen).then(|| name.into());
        loaded.into_iter().chain(self.files_named(name)).chain(for_the_loader).collect()
    }
}

impl File {
    fn name(&self, cuda: u32) -> String {
        let (stem, number) = (self.0, self.1[cuda as usize - 12]);
        match (cfg!(windows), stem) {
            (true, "nvJitLink") => format!("{stem}_{number}0_0.dll"),
            (true, _) => format!("{stem}64_{number}.dll"),
            (false, _) => format!("lib{stem}.so.{number}"),
        }
    }
}

/// The newest CUDA release whose libraries run on it.
pub fn newest_release(target: Target) -> u32 {
    match target {
        Target::Gpu { architecture, driver_major } if driver_major < 13 || architecture < toolkit::OLDEST_FOR_13 => 12,
        _ => 13,
    }
}

impl Description {
    pub fn load(&'static self, newest: u32, places: &Places) -> Result<Library> {
        let mut refusals = Vec::new();
        for cuda in (12..=newest).rev() {
            for file in places.candidates(&self.file.name(cuda)) {
                match self.open(&file, cuda, places) {
                    Ok(library) => return Ok(library),
                    Err(cause) if file.is_absolute() => {
                        let cause = std::error::Error::source(&cause).unwrap_or(&cause);
                        refusals.push(format!("{}: {cause}", file.display()));
                    }
                    Err(_) => {}
                }
            }
        }
        Err(self.absence(newest, places, refusals))
    }

    fn open(&'static self, file: &Path, cuda: u32, places: &Places) -> std::result::Result<Library, libloading::Error> {
        // SAFETY: the files are NVIDIA's libraries by their names, and the function's type is their headers'.
        unsafe {
            let load =
                |file: &Path| os::load_library(file).inspect(|_| process::renew_exit_hook()).map(ManuallyDrop::new);
            let missing =
                self.needs.iter().map(|need| need.name(cuda)).filter(|name| os::loaded_library(name).is_none());
            for name in missing.filter(|_| file.is_absolute()) {
                // One that is nowhere is named by the loader, if it is really needed.
                let beside = file.with_file_name(&name);
                let _ = [beside].into_iter().chain(places.files_named(&name)).find_map(|need| load(&need).ok());
            }
            let (opened, mut version) = (load(file)?, [0; 3]);
            let property: libloading::Symbol<unsafe extern "C" fn(c_int, *mut c_int) -> c_int> =
                opened.get(format!("{}GetProperty", self.file.0))?;
            for (which, part) in (0..).zip(&mut version) {
                property(which, part);
            }
            Ok(Library { description: self, file: file.into(), version, opened })
        }
    }

    fn absence(&self, cuda: u32, places: &Places, refusals: Vec<String>) -> Error {
        let (Self { title, file: File(stem, numbers), .. }, version) = (self, env!("CARGO_PKG_VERSION"));
        let package = format!("Keel.C{}{}", &stem[1..], if cuda == 12 { "12" } else { "" });
        let wheel =
            if cuda == 12 { format!("nvidia-{stem}-cu12") } else { format!("\"nvidia-{stem}=={}.*\"", numbers[1]) };
        let names = text::join((12..=cuda).rev().map(|cuda| self.file.name(cuda)), " or ");
        let scope = if places.are_chosen { "KEEL_CUDA_LIBRARIES is set, so Keel looked only" } else { "Keel looked" };
        error!(
            NoLibrary,
            "this needs {title}, and no usable one was found. Unpack keel-{version}-{stem}{cuda}-{}.zip beside Keel's folder, \
             add the .NET package {package}, install the CUDA {cuda} toolkit or run pip install {wheel}, and if need be set \
             KEEL_CUDA_LIBRARIES to its folder. {scope} for {names} in:\n  {}",
            toolkit::SYSTEM,
            text::join(places.folders.iter().map(|folder| folder.display().to_string()).chain(refusals), "\n  ")
        )
    }
}

fn name_for(name: &str, dtype: DType) -> String {
    let name = name.replace('?', ["S", "D", "C", "Z"][dtype as usize - DType::F32 as usize]);
    if dtype.real() == dtype { name } else { name.replace("orgqr", "ungqr").replace("syev", "heev") }
}

impl Library {
    /// A `?` in the name stands for the letter of the element type.
    ///
    /// # Safety
    /// `F` must be the function's type.
    pub unsafe fn function<F: Copy>(&self, name: &'static str) -> Function<F> {
        // SAFETY: the caller's promise, and the library stays loaded.
        let find = |dtype| unsafe { self.opened.get(name_for(name, dtype)) }.ok().map(|found| *found);
        Function { name, by_type: [DType::F32, DType::F64, DType::ComplexF32, DType::ComplexF64].map(find) }
    }

    pub fn get<F: Copy>(&self, function: &Function<F>, dtype: DType) -> Result<F> {
        function.by_type[dtype as usize - DType::F32 as usize].ok_or_else(|| {
            error!(NoLibrary, "{self} lacks {}; install that of CUDA 12.8 or later", name_for(function.name, dtype))
        })
    }

    pub fn check<F>(&self, function: &Function<F>, status: c_int) -> Result {
        let (Description { title, out_of_memory, unsupported, .. }, name) = (self.description, function.name);
        let failure = || format!("{} failed with {title}'s status {status}", name.replace('?', "<t>"));
        match status {
            0 => Ok(()),
            _ if status == *out_of_memory => Err(error!(OutOfMemory, "{}; free some GPU memory", failure())),
            _ if unsupported.contains(&status) => {
                Err(error!(Unsupported, "{}: it does not take these sizes on this GPU", failure()))
            }
            _ => Err(error!(Driver, "{}", failure())),
        }
    }

    /// Its version and its file.
    pub fn summary(&self) -> String {
        format!("{}, {}", text::join(self.version, "."), self.file.display())
    }
}

impl std::fmt::Display for Library {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", self.description.title, self.summary())
    }
}

/// Declares a struct of a library's functions, which loads itself once for each newest release.
macro_rules! functions {
    ($name:ident of $description:ident { $($field:ident = $symbol:literal ($($parameter:ty),*);)* }) => {
        pub struct $name {
            library: Library,
            $($field: Function<unsafe extern "C" fn($($parameter),*) -> std::ffi::c_int>,)*
        }

        impl $name {
            pub fn load(search: &Search) -> Result<&'static Self> {
                static LOADED: [once_cell::sync::OnceCell<$name>; 2] = [const { once_cell::sync::OnceCell::new() }; 2];
                LOADED[search.newest as usize - 12].get_or_try_init(|| {
                    let library = $description.load(search.newest, &(search.places)()?)?;
                    log::info!("loaded {library}");
                    // SAFETY: the types are those of the library's header.
                    Ok(unsafe { Self { $($field: library.function($symbol),)* library } })
                })
            }
        }
    };
}

/// Calls a library's function, for an element type if it has one, and checks its status. The caller supplies the `unsafe`.
macro_rules! invoke {
    ($functions:expr, $field:ident($($argument:expr),*)) => {
        invoke!($functions, $field[$crate::base::DType::F32]($($argument),*))
    };
    ($functions:expr, $field:ident[$dtype:expr]($($argument:expr),*)) => {{
        let (library, function) = (&$functions.library, &$functions.$field);
        library.get(function, $dtype).and_then(|found| library.check(function, found($($argument),*)))
    }};
}

pub(super) use {functions, invoke};
