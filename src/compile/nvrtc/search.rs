//! Where NVRTC may be.

use crate::base::os;
use std::path::{Path, PathBuf};

/// How one system names and places it. A `*` stands for the rest of a name.
struct Habits {
    file: &'static str,
    usual_toolkits: &'static [&'static str],
    in_toolkit: &'static [&'static str],
    python: &'static str,
    /// From the folder of `python` to its prefix.
    python_depth: usize,
    packages: &'static str,
    in_packages: &'static [&'static str],
    in_conda: &'static [&'static str],
    /// Names with no folder, which go to the system's loader.
    system_names: &'static [&'static str],
}

const HABITS: Habits = if cfg!(windows) {
    Habits {
        file: "nvrtc64_*_0.dll",
        usual_toolkits: &[r"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v*"],
        in_toolkit: &[r"bin\x64", "bin"],
        python: "python.exe",
        python_depth: 0,
        packages: r"Lib\site-packages",
        in_packages: &[r"nvidia\cu1*\bin\x86_64", r"nvidia\cuda_nvrtc\bin"],
        in_conda: &[r"Library\bin\x64", r"Library\bin"],
        system_names: &[],
    }
} else {
    Habits {
        file: "libnvrtc.so*",
        usual_toolkits: &["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"],
        in_toolkit: &["lib64"],
        python: "python3",
        python_depth: 1,
        packages: "lib/python3*/*-packages",
        in_packages: &["nvidia/cu1*/lib", "nvidia/cuda_nvrtc/lib"],
        in_conda: &["lib"],
        system_names: &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"],
    }
};

/// Folders, best first.
pub fn places() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let within = |parts: &'static [&str]| move |folder: PathBuf| parts.iter().map(move |part| folder.join(part));
    let mut places: Vec<PathBuf> = os::library_folder().into_iter().collect();

    let toolkits = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(variable);
    let toolkits = toolkits.chain(HABITS.usual_toolkits.iter().map(PathBuf::from));
    places.extend(toolkits.flat_map(within(HABITS.in_toolkit)));

    // MATLAB keeps its copy beside its executable. The keel command's library is in the lib folder beside its own.
    let programs = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let is_command = cfg!(unix) && programs == os::library_folder();
    places.extend(programs.map(|folder| if is_command { folder.with_file_name("lib") } else { folder }));

    let path = std::env::var_os("PATH").unwrap_or_default();
    let path: Vec<_> = std::env::split_paths(&path).filter(|folder| folder.is_absolute()).collect();
    let python = path.iter().find(|folder| folder.join(HABITS.python).is_file());
    let mut prefixes: Vec<_> = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable).collect();
    prefixes.extend(python.and_then(|folder| folder.ancestors().nth(HABITS.python_depth)).map(PathBuf::from));
    if cfg!(unix) {
        prefixes.extend(dirs::home_dir().map(|home| home.join(".local")).into_iter().chain(["/usr/local".into()]));
    }
    places.extend(prefixes.iter().map(|prefix| prefix.join(HABITS.packages)).flat_map(within(HABITS.in_packages)));
    places.extend(variable("CONDA_PREFIX").into_iter().flat_map(within(HABITS.in_conda)));

    places.extend(HABITS.system_names.iter().map(PathBuf::from));
    // Windows' loader would try the working folder too, so its path is searched here.
    places.extend(path.into_iter().filter(|folder| cfg!(windows) && !libraries_at(folder).is_empty()));
    places
}

/// The NVRTC libraries that a file name or a folder stands for, newest first.
pub fn libraries_at(place: &Path) -> Vec<PathBuf> {
    if place.is_file() || HABITS.system_names.iter().any(|name| place == Path::new(name)) {
        return vec![place.into()];
    }
    let real = |file: PathBuf| if file.is_symlink() { file.canonicalize().ok() } else { Some(file) };
    let mut files: Vec<_> = matches(&place.join(HABITS.file)).into_iter().filter_map(real).collect();
    files.dedup();
    files
}

/// NVRTC opens this by name alone, which fails unless it is loaded already or on the loader's path.
pub fn builtins_beside(library: &Path, (major, minor): (u32, u32)) -> PathBuf {
    library.with_file_name(match cfg!(windows) {
        true => format!("nvrtc-builtins64_{major}{minor}.dll"),
        false => format!("libnvrtc-builtins.so.{major}.{minor}"),
    })
}

fn matches(pattern: &Path) -> Vec<PathBuf> {
    let paths = glob::glob(&pattern.to_string_lossy().replace('[', "[[]")).into_iter().flatten();
    let mut found: Vec<_> = paths.filter_map(Result::ok).collect();
    found.reverse();
    found
}
