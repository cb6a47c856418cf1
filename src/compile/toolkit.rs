//! Where the parts of NVIDIA's toolkit may be: installed, beside MATLAB, in Python's wheels or in a conda environment.

use crate::base::{Result, error, os, settings, text};
use std::path::{Path, PathBuf};

/// How one system places them. A `*` stands for the rest of a name.
struct Habits {
    usual_toolkits: &'static [&'static str],
    nvcc: &'static str,
    /// From the folder of MATLAB's executable.
    in_matlab: &'static [&'static str],
    python: &'static str,
    /// From the folder of `python` to its prefix.
    python_depth: usize,
    packages: &'static str,
    /// Where shared libraries are: in a toolkit or a conda environment, in CUDA 13's wheels, and in one of CUDA 12's.
    libraries: &'static [&'static str],
    conda_libraries: &'static [&'static str],
    wheels_libraries: &'static str,
    old_wheel_libraries: &'static str,
}

const HABITS: Habits = if cfg!(windows) {
    Habits {
        usual_toolkits: &[r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v*"],
        nvcc: "nvcc.exe",
        in_matlab: &[r"..\..\sys\cuda\win64\cuda\bin", "."],
        python: "python.exe",
        python_depth: 0,
        packages: r"Lib\site-packages",
        libraries: &[r"bin\x64", "bin"],
        conda_libraries: &[r"Library\bin\x64", r"Library\bin"],
        wheels_libraries: r"nvidia\cu1*\bin\x86_64",
        old_wheel_libraries: "bin",
    }
} else {
    Habits {
        usual_toolkits: &["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"],
        nvcc: "nvcc",
        in_matlab: &["../../sys/cuda/glnxa64/cuda/bin", "."],
        python: "python3",
        python_depth: 1,
        packages: "lib/python3*/*-packages",
        libraries: &["lib64"],
        conda_libraries: &["lib"],
        wheels_libraries: "nvidia/cu1*/lib",
        old_wheel_libraries: "lib",
    }
};

/// As the names of Keel's archives have it.
pub const SYSTEM: &str = if cfg!(windows) { "windows" } else { "linux" };
/// CUDA 13 supports no GPU before this.
pub const OLDEST_FOR_13: u32 = 75;

pub(super) fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// The toolkits that variables name.
fn named() -> impl Iterator<Item = PathBuf> {
    ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(variable)
}

fn usual() -> impl Iterator<Item = PathBuf> {
    HABITS.usual_toolkits.iter().map(PathBuf::from)
}

pub fn path_folders() -> Vec<PathBuf> {
    std::env::split_paths(&variable("PATH").unwrap_or_default()).filter(|folder| folder.is_absolute()).collect()
}

/// That of the host's executable.
pub(super) fn program_folder() -> Option<PathBuf> {
    Some(std::env::current_exe().ok()?.parent()?.to_owned())
}

/// Python's folders of packages.
pub(super) fn package_folders() -> Vec<PathBuf> {
    let python = path_folders().into_iter().find(|folder| folder.join(HABITS.python).is_file());
    let mut prefixes: Vec<_> = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable).collect();
    prefixes.extend(python.and_then(|folder| folder.ancestors().nth(HABITS.python_depth).map(PathBuf::from)));
    if cfg!(unix) {
        prefixes.extend(dirs::home_dir().map(|home| home.join(".local")).into_iter().chain(["/usr/local".into()]));
    }
    prefixes.iter().map(|prefix| prefix.join(HABITS.packages)).collect()
}

/// The paths that a pattern stands for, newest first.
pub fn matches(pattern: &Path) -> Vec<PathBuf> {
    let paths = glob::glob(&pattern.to_string_lossy().replace('[', "[[]")).into_iter().flatten();
    let mut found: Vec<_> = paths.filter_map(std::result::Result::ok).collect();
    found.reverse();
    found
}

/// The folders that may hold one of NVIDIA's shared libraries, best first. `add_on` is a pattern for the middle of the
/// names of Keel's archives that have it, and `wheels` are its folders among CUDA 12's wheels.
pub fn library_folders(add_on: &str, wheels: &[&str]) -> Vec<PathBuf> {
    let within = |parts: &'static [&str]| move |folder: PathBuf| parts.iter().map(move |part| folder.join(part));
    let own_folders = os::library_folders();
    let mut places = own_folders.clone();
    places.extend(own_folders.iter().flat_map(|folder| add_ons_near(folder, add_on)));

    places.extend(named().chain(usual()).flat_map(within(HABITS.libraries)));

    // MATLAB keeps its copies beside its executable. The keel command's library is in the lib folder beside its own.
    let programs = program_folder();
    let is_command = cfg!(unix) && programs.as_ref() == own_folders.first();
    places.extend(programs.map(|folder| if is_command { folder.with_file_name("lib") } else { folder }));

    for packages in package_folders() {
        places.push(packages.join(HABITS.wheels_libraries));
        places.extend(wheels.iter().map(|wheel| packages.join("nvidia").join(wheel).join(HABITS.old_wheel_libraries)));
    }
    places.extend(variable("CONDA_PREFIX").into_iter().flat_map(within(HABITS.conda_libraries)));
    places
}

/// Keel's add-on archives, unpacked within or beside the toolbox or tree that has the library in `folder`. Windows'
/// Explorer puts each archive in one more folder of its own name.
fn add_ons_near(folder: &Path, add_on: &str) -> Vec<PathBuf> {
    let name = format!("keel-*{add_on}-{SYSTEM}");
    let Some(root) = folder.parent() else { return Vec::new() };
    let is_doubled = root.parent().is_some_and(|outer| outer.file_name() == root.file_name());
    let holders = root.ancestors().take(2 + usize::from(is_doubled));
    let found = holders.flat_map(|holder| matches(&holder.join(&name)));
    let trusted = found.filter(|add_on| add_on.is_dir() && !os::is_planted(add_on, folder));
    trusted.map(|add_on| matches(&add_on.join(&name)).pop().unwrap_or(add_on)).collect()
}

/// The folders that may hold nvcc, best first.
fn nvcc_folders() -> Vec<PathBuf> {
    let bin = |toolkit: PathBuf| toolkit.join("bin");
    let mut folders: Vec<_> = named().map(bin).chain(path_folders()).collect();
    folders.extend(program_folder().iter().flat_map(|host| HABITS.in_matlab.iter().map(|part| host.join(part))));
    folders.extend(usual().chain(package_folders().iter().map(|packages| packages.join("nvidia/cu1*"))).map(bin));
    // NVIDIA's wheels share one folder, and the setting may be all that points to it.
    let nvrtc = settings::NVRTC.get().ok().flatten();
    folders.extend(nvrtc.iter().flat_map(|place| place.ancestors().skip(1).take(2)).map(|root| root.join("bin")));
    folders
}

/// The folders of the toolkit's headers: those that came with that NVRTC, or else with nvcc.
pub(super) fn header_folders(nvrtc: &Path) -> Vec<PathBuf> {
    let within = |file: &Path| {
        let folders = file.ancestors().skip(2).take(2).map(|root| root.join("include"));
        folders.into_iter().find(|folder| folder.join("cuda_runtime_api.h").is_file())
    };
    // The system's own folder, where Debian puts them, also has the C library's, which NVRTC cannot read.
    let found = within(nvrtc).or_else(|| within(&find_nvcc().ok()?)).filter(|folder| !folder.join("stdio.h").exists());
    found.into_iter().flat_map(|folder| [folder.join("cccl"), folder]).filter(|folder| folder.is_dir()).collect()
}

/// Its whole path, with links followed, so that the rest of its toolkit is round it.
pub fn find_nvcc() -> Result<PathBuf> {
    let chosen = settings::NVCC.get()?;
    let candidates: Vec<_> = match &chosen {
        Some(name) if name.components().count() == 1 => path_folders().iter().map(|folder| folder.join(name)).collect(),
        Some(path) => vec![path.clone(), path.join(HABITS.nvcc), path.join("bin").join(HABITS.nvcc)],
        None => nvcc_folders().iter().map(|folder| folder.join(HABITS.nvcc)).collect(),
    };
    let found = candidates.iter().flat_map(|pattern| matches(pattern)).find(|file| os::is_executable(file));
    // Windows would give the path a prefix that nvcc and the shell do not take.
    let real = |file: PathBuf| if cfg!(windows) { std::path::absolute(file) } else { file.canonicalize() }.ok();
    found.and_then(real).ok_or_else(|| {
        error!(
            NoCompiler,
            "nvcc was not found. Install the CUDA toolkit, or run pip install \"cuda-toolkit[nvcc,cudart,cccl]==13.*\", and if \
             need be set KEEL_NVCC to nvcc or its toolkit's folder. {}:\n  {}",
            if chosen.is_some() { "KEEL_NVCC is set, so Keel tried only" } else { "Keel tried" },
            text::join(candidates.iter().map(|file| file.display()), "\n  ")
        )
    })
}
