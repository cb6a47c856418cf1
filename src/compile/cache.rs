//! The disk cache of compiled kernels. It can only save time: any trouble with it is a miss.
//!
//! An entry is `KEELKRNL`, the format version (u32, little-endian), a BLAKE3 hash of the payload keyed by the
//! entry's key, and the payload: an [`Image`] in postcard encoding.

use super::{Image, Source, Target, headers, host, nvrtc, signature, source};
use crate::base::{os, settings};
use once_cell::sync::Lazy;
use std::io::Write;
use std::path::PathBuf;

const MAGIC: &[u8] = b"KEELKRNL";
const FORMAT_VERSION: u32 = 1;
const MAX_ENTRY_BYTES: u64 = 1 << 30;

/// Leaves out the compiler's version, so that a machine with no compiler can work it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Key {
    pub(super) fn of(source: &Source, name: Option<&str>, target: Target) -> Option<Self> {
        static SHARED_TEXT: Lazy<blake3::Hash> =
            Lazy::new(|| hash(&(signature::PROBE, nvrtc::PRELUDE, headers::all().collect::<Vec<_>>())));
        static HOST_TEXT: Lazy<blake3::Hash> = Lazy::new(|| hash(&(host::PRELUDE, host::FLAGS)));
        let target = match target {
            Target::Gpu { architecture, .. } => format!("sm_{architecture}"),
            Target::Host => format!("{}-{}-{}", std::env::consts::ARCH, std::env::consts::OS, *HOST_TEXT),
        };
        let user_input = (&source.text, &source.label, &source.defines, &source.flags, source.included_files()?, name);
        Some(Self(hash(&(SHARED_TEXT.as_bytes(), target, user_input))))
    }

    fn path(self) -> Option<PathBuf> {
        let folder = settings::CACHE_DIR.get().ok()??;
        // Entries are code that this process will run.
        match os::ensure_private_folder(&folder) {
            Ok(()) => Some(folder.join(format!("{}.kernel", self.0))),
            Err(cause) => {
                log::info!("not using the kernel cache at {}: {cause}", folder.display());
                None
            }
        }
    }

    fn header(self, payload: &[u8]) -> Vec<u8> {
        [MAGIC, &FORMAT_VERSION.to_le_bytes(), blake3::keyed_hash(self.0.as_bytes(), payload).as_bytes()].concat()
    }
}

fn hash(value: &impl serde::Serialize) -> blake3::Hash {
    postcard::to_io(value, blake3::Hasher::new()).expect("a hasher takes any bytes").finalize()
}

pub fn read(key: Key) -> Option<Image> {
    let entry = source::read_limited(&key.path()?, MAX_ENTRY_BYTES).ok()?;
    let (header, payload) = entry.split_at_checked(MAGIC.len() + size_of::<u32>() + blake3::OUT_LEN)?;
    (header == key.header(payload)).then(|| postcard::from_bytes(payload).ok())?
}

pub fn write(key: Key, image: &Image) {
    let Some(path) = key.path() else { return };
    let store = || -> std::io::Result<()> {
        let payload = postcard::to_stdvec(image).map_err(std::io::Error::other)?;
        let mut file = tempfile::NamedTempFile::new_in(path.parent().expect("an entry is in a folder"))?;
        file.write_all(&[key.header(&payload), payload].concat())?;
        file.persist(&path).map(drop).map_err(|failure| failure.error)
    };
    if let Err(cause) = store() {
        log::info!("cannot write {}: {cause}", path.display());
    }
}
