//! The disk cache of compiled kernels. It can only save time: any trouble with it is a miss.
//!
//! An entry is a [sealed](super::sealed) [`Image`](super::Image) or a file's [`Siblings`](super::siblings::Siblings),
//! hashed with the entry's key. Its time of change is its last use.

use super::sealed::{Format, hash};
use super::{Source, Target, headers, host, nvrtc, signature, source};
use crate::base::{files, os, settings};
use once_cell::sync::Lazy;
use parking_lot::Mutex;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub const FORMAT: Format = Format { magic: b"KEELKRNL", version: 1 };
const MAX_ENTRY_BYTES: u64 = 1 << 30;
const EXTENSION: &str = ".kernel";

/// Leaves out the compiler's version, so that a machine with no compiler can work it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Key {
    pub(super) fn of(source: &Source, name: Option<&str>, target: Target, is_ptx: bool) -> Option<Self> {
        static SHARED_TEXT: Lazy<blake3::Hash> =
            Lazy::new(|| hash(&(signature::PROBE, nvrtc::PRELUDE, headers::all().collect::<Vec<_>>())));
        static HOST_TEXT: Lazy<blake3::Hash> = Lazy::new(|| hash(&host::INPUTS));
        let target = match target {
            Target::Gpu { architecture, .. } if is_ptx => format!("compute_{architecture}"),
            Target::Gpu { architecture, .. } => format!("sm_{architecture}"),
            Target::Host => format!("{}-{}-{}", std::env::consts::ARCH, std::env::consts::OS, *HOST_TEXT),
        };
        let user_input = (&source.text, &source.label, &source.defines, &source.flags, source.included_files()?, name);
        Some(Self(hash(&(SHARED_TEXT.as_bytes(), target, user_input))))
    }

    fn file_name(self) -> String {
        format!("{}{EXTENSION}", self.0)
    }
}

fn usable_folder() -> Option<PathBuf> {
    let folder = settings::CACHE_DIR.get().ok()??;
    // Entries are code that this process will run.
    let checked = os::ensure_private_folder(&folder);
    checked.inspect_err(|cause| log::info!("not using the kernel cache at {}: {cause}", folder.display())).ok()?;
    Some(folder)
}

pub(super) fn has(key: Key) -> bool {
    usable_folder().is_some_and(|folder| folder.join(key.file_name()).exists())
}

pub(super) fn read<T: serde::de::DeserializeOwned>(key: Key) -> Option<T> {
    let path = usable_folder()?.join(key.file_name());
    let contents = FORMAT.open(key.0.as_bytes(), &source::read_limited(&path, MAX_ENTRY_BYTES).ok()?).ok()?;
    os::reserve_standard_descriptors();
    let _ = File::options().write(true).open(&path).and_then(|file| file.set_modified(SystemTime::now()));
    Some(contents)
}

pub(super) fn write(key: Key, contents: &impl serde::Serialize) {
    let Some(folder) = usable_folder() else { return };
    let store = || -> io::Result<()> {
        let _writing = files::begin_writing();
        // Named as an entry is, so that what a killed process leaves is evicted in its turn.
        let mut file = tempfile::Builder::new().prefix(&key.file_name()).tempfile_in(&folder)?;
        let entry = FORMAT.seal(key.0.as_bytes(), contents);
        file.write_all(&entry)?;
        file.persist(folder.join(key.file_name()))?;
        settings::CACHE_LIMIT
            .get()
            .ok()
            .flatten()
            .map_or(Ok(()), |limit| keep_within(&folder, limit, entry.len() as u64))
    };
    if let Err(cause) = store() {
        log::info!("cannot write to the kernel cache at {}: {cause}", folder.display());
    }
}

/// Reading a full folder takes longer than a compile. So a process reads it again only once it has added a share of
/// the limit, and leaves that much room.
fn keep_within(folder: &Path, limit: u64, added: u64) -> io::Result<()> {
    /// The folder and the limit of the last reading, and what has been added since.
    static LAST_READING: Mutex<Option<(PathBuf, u64, u64)>> = Mutex::new(None);
    let (room, mut reading) = (limit / 64, LAST_READING.lock());
    if let Some((read, read_limit, added_since)) = &mut *reading {
        *added_since += added;
        if read == folder && *read_limit == limit && *added_since <= room {
            return Ok(());
        }
    }
    *reading = Some((folder.into(), limit, 0));
    shrink(folder, limit - room)
}

pub struct Entry {
    last_use: SystemTime,
    path: PathBuf,
    pub bytes: u64,
}

/// Keel's files alone, since the folder may be one that the user keeps other things in.
pub fn entries(folder: &Path) -> io::Result<Vec<Entry>> {
    let describe = |file: std::fs::DirEntry| {
        blake3::Hash::from_hex(file.file_name().to_str()?.split_once(EXTENSION)?.0).ok()?;
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file())?;
        Some(Entry { last_use: metadata.modified().ok()?, path: file.path(), bytes: metadata.len() })
    };
    match folder.read_dir() {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        files => Ok(files?.flatten().filter_map(describe).collect()),
    }
}

/// Keeps the most recently used entries that come to less than `limit` bytes.
pub fn shrink(folder: &Path, limit: u64) -> io::Result<()> {
    let mut entries = entries(folder)?;
    entries.sort_by_key(|entry| std::cmp::Reverse(entry.last_use));
    let mut total = 0;
    for entry in entries {
        total += entry.bytes;
        match (total >= limit).then(|| std::fs::remove_file(entry.path)) {
            // Another process may be doing the same.
            Some(Err(cause)) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
            _ => {}
        }
    }
    Ok(())
}
