//! Zeroed pages that belong to Keel, and go back to the system when dropped.

use super::{Error, Result, error, os, text::Bytes};
use memmap2::{MmapMut, MmapRaw};
use std::fs::File;

pub struct Pages {
    map: MmapRaw,
    /// What another process can map them through.
    pub file: Option<File>,
}

impl Pages {
    pub fn new(bytes: usize) -> Result<Self> {
        check_available(bytes)?;
        let map = MmapMut::map_anon(bytes.max(1)).map_err(|cause| out_of_memory(bytes, cause))?;
        Ok(Self::of(map.into(), None))
    }

    pub fn shared(bytes: usize) -> Result<Self> {
        check_available(bytes)?;
        let make = || {
            let file = os::nameless_file("keel-shared")?;
            file.set_len(bytes.max(1) as u64)?;
            Ok(Self::of(MmapRaw::map_raw(&file)?, Some(file)))
        };
        make().map_err(|cause: std::io::Error| out_of_memory(bytes, cause).about("sharing with the worker"))
    }

    /// Another process's shared pages.
    pub fn from_file(file: &File) -> Result<Self> {
        let map = MmapRaw::map_raw(file).map_err(|cause| error!(OutOfMemory, "cannot map shared memory: {cause}"))?;
        Ok(Self::of(map, None))
    }

    fn of(map: MmapRaw, file: Option<File>) -> Self {
        // Huge pages pin and copy faster; without them all still works.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Self { map, file }
    }

    pub fn start(&self) -> *mut u8 {
        self.map.as_mut_ptr()
    }

    pub fn bytes(&self) -> usize {
        self.map.len()
    }
}

/// The system grants more than it has, and kills the process when the pages are touched.
fn check_available(bytes: usize) -> Result {
    let available = if bytes >= 64 << 20 { os::host_memory().0 } else { u64::MAX };
    if bytes as u64 > available {
        return Err(out_of_memory(bytes, format_args!("only {} is available", Bytes(available))));
    }
    Ok(())
}

fn out_of_memory(bytes: usize, why: impl std::fmt::Display) -> Error {
    error!(OutOfMemory, "cannot get {} of host memory: {why}", Bytes(bytes as u64))
}
