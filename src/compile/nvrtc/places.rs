//! Where NVRTC may be.

use crate::compile::toolkit::{self, matches};
use std::path::{Path, PathBuf};

/// A `*` stands for the rest of a name.
const FILE: &str = if cfg!(windows) { "nvrtc64_*_0.dll" } else { "libnvrtc.so*" };
/// Names with no folder, which go to the system's loader.
const SYSTEM_NAMES: &[&str] = if cfg!(windows) { &[] } else { &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"] };

/// Folders, best first.
pub fn all() -> Vec<PathBuf> {
    let mut places = toolkit::library_folders("nvrtc*", &["cuda_nvrtc"]);
    places.extend(SYSTEM_NAMES.iter().map(PathBuf::from));
    // Windows' loader would try the working folder too, so its path is searched here.
    places
        .extend(toolkit::path_folders().into_iter().filter(|folder| cfg!(windows) && !libraries_at(folder).is_empty()));
    places
}

/// The NVRTC libraries that a file name or a folder stands for, newest first.
pub fn libraries_at(place: &Path) -> Vec<PathBuf> {
    if place.is_file() || SYSTEM_NAMES.iter().any(|name| place == Path::new(name)) {
        return vec![place.into()];
    }
    let real = |file: PathBuf| if file.is_symlink() { file.canonicalize().ok() } else { Some(file) };
    let mut files: Vec<_> = matches(&place.join(FILE)).into_iter().filter_map(real).collect();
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
