//! Arrays to and from `.npy` and `.png` files.

use super::{download, read_npy, upload, write_npy};
use crate::array::{ArrayRef, HostArray, npy, png};
use crate::base::files::{file_error, replace_file};
use crate::base::{Result, error, try_zeroed};
use crate::client::Call;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

/// The contents tell the format, whatever the name.
pub fn load(call: &Call, path: &Path) -> Result<ArrayRef> {
    let read = || {
        let file = File::open(path).map_err(file_error)?;
        let length = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        let mut reader = BufReader::new(file);
        match reader.fill_buf().map_err(file_error)? {
            [] => Err(error!(File, "the file is empty")),
            start if start.starts_with(npy::MAGIC) => read_npy(call, &mut reader, length),
            start if start.starts_with(png::MAGIC) => {
                let (layout, mut pixels) = png::decode(reader)?;
                upload(call, &HostArray::over(&mut pixels, layout))
            }
            [0xff, 0xd8, ..] => Err(error!(Unsupported, "it is a JPEG; convert it to PNG")),
            [b'P', b'K', ..] => {
                Err(error!(Unsupported, "it is a zip or .npz archive; unpack it and load the .npy files"))
            }
            _ => Err(error!(File, "it is neither a .npy nor a PNG file, or it is truncated")),
        }
    };
    read().map_err(|error| error.about(format_args!("cannot load {}", path.display())))
}

/// The name tells the format.
pub fn save(call: &Call, array: &ArrayRef, path: &Path) -> Result {
    let write = || match path.extension().map(|extension| extension.to_string_lossy().to_lowercase()).as_deref() {
        Some("npy") => replace_file(path, |file| write_npy(call, array, file)),
        Some("png") => {
            let format = png::Format::of(&array.layout)?;
            let mut pixels = try_zeroed(format.layout.bytes(), "the picture")?;
            download(call, array, &HostArray::over(&mut pixels, format.layout))?;
            replace_file(path, |file| format.encode(pixels, file))
        }
        _ => Err(error!(InvalidArgument, "the name must end in .npy or .png")),
    };
    write().map_err(|error| error.about(format_args!("cannot save {}", path.display())))
}
