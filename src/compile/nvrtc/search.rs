//! Where NVRTC may be.

use crate::base::os;
use std::path::{Path, PathBuf};

const WHEEL_FOLDERS: [&str; 2] = ["nvidia/cu1*/lib", "nvidia/cuda_nvrtc/lib"];
/// Names with no folder go to the system's loader.
const SYSTEM_NAMES: [&str; 3] = ["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];

/// Folders, best first. A `*` stands for the rest of a name.
pub fn places() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut places: Vec<PathBuf> = os::library_folder().into_iter().collect();

    let toolkits = ["CUDA_PATH", "CUDA_HOME"].into_iter().filter_map(variable);
    let usual_toolkits = ["/usr/local/cuda", "/usr/local/cuda-*", "/opt/cuda"].map(PathBuf::from);
    places.extend(toolkits.chain(usual_toolkits).map(|toolkit| toolkit.join("lib64")));

    // MATLAB keeps its copy beside its executable.
    places.extend(std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned())));

    let environments = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(variable);
    let path = std::env::var_os("PATH").unwrap_or_default();
    let python = std::env::split_paths(&path).find(|folder| folder.join("python3").is_file());
    let pythons = python.and_then(|folder| Some(folder.parent()?.to_owned()));
    for prefix in
        environments.chain(pythons).chain(dirs::home_dir().map(|home| home.join(".local"))).chain(["/usr/local".into()])
    {
        places.extend(WHEEL_FOLDERS.map(|wheel| prefix.join("lib/python3*/*-packages").join(wheel)));
    }
    places.extend(variable("CONDA_PREFIX").map(|prefix| prefix.join("lib")));
    places.extend(SYSTEM_NAMES.map(PathBuf::from));
    places
}

/// The NVRTC libraries that a file name or a folder stands for, newest first.
pub fn libraries_at(place: &Path) -> Vec<PathBuf> {
    if place.is_file() || SYSTEM_NAMES.iter().any(|name| place == Path::new(name)) {
        return vec![place.into()];
    }
    let mut files: Vec<_> =
        matches(&place.join("libnvrtc.so*")).iter().filter_map(|file| file.canonicalize().ok()).collect();
    files.dedup();
    files
}

/// NVRTC opens this by name alone, which fails unless it is loaded already or on the loader's path.
pub fn builtins_beside(library: &Path, (major, minor): (u32, u32)) -> PathBuf {
    library.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"))
}

fn matches(pattern: &Path) -> Vec<PathBuf> {
    let paths = glob::glob(&pattern.to_string_lossy().replace('[', "[[]")).into_iter().flatten();
    let mut found: Vec<_> = paths.filter_map(Result::ok).collect();
    found.reverse();
    found
}
