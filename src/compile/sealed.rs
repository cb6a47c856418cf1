//! The frame of Keel's own files: eight letters, the format version (u32, little-endian), a keyed BLAKE3 hash of the
//! payload, and the payload in postcard encoding.

use serde::Serialize;
use serde::de::DeserializeOwned;

pub struct Format {
    pub magic: &'static [u8; 8],
    pub version: u32,
}

#[derive(Debug, PartialEq)]
pub enum Flaw {
    Foreign,
    Version(u32),
    Damaged,
}

pub type HashKey = [u8; blake3::KEY_LEN];

impl Format {
    pub fn seal(&self, key: &HashKey, contents: &impl Serialize) -> Vec<u8> {
        self.seal_bytes(key, &postcard::to_stdvec(contents).expect("Keel's own types can be encoded"))
    }

    pub fn seal_bytes(&self, key: &HashKey, payload: &[u8]) -> Vec<u8> {
        [self.magic, &self.version.to_le_bytes()[..], blake3::keyed_hash(key, payload).as_bytes(), payload].concat()
    }

    pub fn open<T: DeserializeOwned>(&self, key: &HashKey, file: &[u8]) -> Result<T, Flaw> {
        let rest = file.strip_prefix(self.magic).ok_or(Flaw::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(Flaw::Damaged)?;
        if *version != self.version.to_le_bytes() {
            return Err(Flaw::Version(u32::from_le_bytes(*version)));
        }
        let (hash, payload) = rest.split_first_chunk().ok_or(Flaw::Damaged)?;
        (blake3::keyed_hash(key, payload) == *hash)
            .then(|| postcard::from_bytes(payload).ok())
            .flatten()
            .ok_or(Flaw::Damaged)
    }
}

pub fn hash(value: &impl Serialize) -> blake3::Hash {
    postcard::to_io(value, blake3::Hasher::new()).expect("a hasher takes any bytes").finalize()
}
