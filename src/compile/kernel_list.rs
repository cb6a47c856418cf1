//! The list of the kernels that a run used, from which `keel precompile` makes a bundle.
//!
//! Each line is a [`Line`] in JSON. Runs add to the file, and several processes may share it.

use super::{Key, Source};
use crate::base::{Result, ensure, error, settings};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};

const FORMAT_VERSION: u32 = 1;
/// Room for the longest source, with its escapes.
const MAX_LINE_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Line {
    keel_kernel_list: u32,
    name: Option<String>,
    source: Source,
}

/// Does nothing unless the setting names a file.
pub(super) fn add(source: &Source, name: Option<&str>, key: Option<Key>) -> Result {
    static ADDED: Mutex<Vec<(PathBuf, Key)>> = Mutex::new(Vec::new());
    let Some(path) = settings::KERNEL_LIST.get()? else { return Ok(()) };
    let mut added = ADDED.lock();
    if key.is_some_and(|key| added.contains(&(path.clone(), key))) {
        return Ok(());
    }
    let append = || -> io::Result<()> {
        // The list is used from another folder.
        let mut source = source.clone();
        let folders = source.include_paths.iter().map(PathBuf::as_path).chain([Path::new(".")]);
        source.include_paths =
            folders.map(|folder| std::path::absolute(Path::new(".").join(folder))).collect::<io::Result<_>>()?;
        let line = Line { keel_kernel_list: FORMAT_VERSION, name: name.map(String::from), source };
        let text = serde_json::to_string(&line)? + "\n";
        let mut file = File::options().read(true).append(true).create(true).open(&path)?;
        // Where there are no locks, appending still keeps lines apart.
        let _ = file.lock();
        let whole_lines = file.metadata()?.len();
        file.write_all(text.as_bytes()).inspect_err(|_| drop(file.set_len(whole_lines)))
    };
    append().map_err(|cause| {
        error!(File, "cannot add to the kernel list {} (KEEL_KERNEL_LIST): {cause}", path.display())
    })?;
    added.extend(key.map(|key| (path, key)));
    Ok(())
}

pub fn read(file: impl Read) -> Result<Vec<(Source, Option<String>)>> {
    #[derive(Deserialize)]
    struct Version {
        keel_kernel_list: u32,
    }
    let (mut reader, mut kernels) = (BufReader::new(file), Vec::new());
    for number in 1.. {
        let mut text = Vec::new();
        if (&mut reader).take(MAX_LINE_BYTES).read_until(b'\n', &mut text).map_err(|cause| error!(File, "{cause}"))?
            == 0
        {
            break;
        }
        let damaged = |cause| error!(File, "line {number} is not part of a kernel list, or is cut short ({cause})");
        let version = serde_json::from_slice::<Version>(&text).map_err(damaged)?.keel_kernel_list;
        ensure!(
            version == FORMAT_VERSION,
            Unsupported,
            "line {number} is in kernel list format {version}, and this Keel reads format {FORMAT_VERSION}; upgrade Keel"
        );
        let line: Line = serde_json::from_slice(&text).map_err(damaged)?;
        kernels.push((line.source, line.name));
    }
    Ok(kernels)
}
