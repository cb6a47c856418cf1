//! What `fuzz/` runs: each parser of Keel's own, on any bytes. The tests replay its seeds and findings.

use crate::array::{npy, pictures};
use crate::compile::binary::{Binary, Inspect};
use crate::compile::{Image, bundle, cache, kernel_list, prototype};
use crate::device::isolated;
use std::io::Cursor;

pub fn prototypes(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(signature) = prototype::parse(&text) {
        assert!(signature.parameters.len() <= text.matches(',').count() + 1, "{signature}");
    }
}

/// Each is read as a whole file, and as a payload, since the fuzzer could not find the hash.
pub fn stored_kernels(bytes: &[u8]) {
    for file in [bytes, &cache::FORMAT.seal_bytes(&[0; _], bytes)] {
        if let Ok(image) = cache::FORMAT.open::<Image>(&[0; _], file) {
            let again = cache::FORMAT.open(&[0; _], &cache::FORMAT.seal(&[0; _], &image));
            assert_eq!(again.as_ref(), Ok(&image), "{}", image.signature);
        }
    }
    for file in [bytes, &bundle::FORMAT.seal_bytes(&bundle::KEY, bytes)] {
        let _ = bundle::FORMAT.open::<bundle::Bundle>(&bundle::KEY, file);
    }
    let _ = kernel_list::read(bytes);
}

pub fn worker_messages(bytes: &[u8]) {
    isolated::parse_any(bytes);
    isolated::read_garbled(bytes);
}

pub fn binaries(bytes: &[u8]) {
    struct OldDriver;

    impl Inspect for OldDriver {
        fn kernels(&self) -> crate::base::Result<Option<Vec<String>>> {
            Ok(None)
        }

        fn parameters(&self, _symbol: &str) -> crate::base::Result<Option<Vec<(usize, usize)>>> {
            Ok(None)
        }
    }
    for prototype in [None, Some("float *x, struct S s, int n")] {
        if let Ok(image) = Binary::new(bytes).and_then(|binary| binary.into_image(None, prototype, &OldDriver)) {
            assert!(image.signature.parameters.iter().all(|parameter| parameter.footprint().1.is_power_of_two()));
        }
    }
}

pub fn npy_headers(bytes: &[u8]) {
    if let Ok(header) = npy::Header::read(&mut &*bytes) {
        assert_eq!(npy::bytes_needed(bytes).ok(), Some(header.bytes + header.layout.bytes()));
        let again = npy::Header::read(&mut &*npy::header_for(&header.layout)).expect("what Keel writes, it reads");
        assert_eq!((again.layout.dtype, again.layout.shape()), (header.layout.dtype, header.layout.shape()));
    }
}

pub fn cuda_source(bytes: &[u8]) {
    crate::compile::parse_any(&String::from_utf8_lossy(bytes));
}

pub fn matlab_source(bytes: &[u8]) {
    crate::toolbox::parse_any(&String::from_utf8_lossy(bytes));
}

pub fn settings(bytes: &[u8]) {
    crate::base::settings::parse_any(&String::from_utf8_lossy(bytes));
}

/// Crates decode the formats, but Keel unpacks a TIFF's bits, palettes, planes and orientations itself.
pub fn pictures(bytes: &[u8]) {
    if let Some(Ok(pixels)) = pictures::Format::of_contents(bytes).map(|format| format.decode(Cursor::new(bytes))) {
        assert!(pixels.layout.extent().end as usize <= pixels.bytes.len(), "{}", pixels.layout);
    }
}

#[test]
fn every_kept_input_is_parsed_or_refused_at_once() {
    let targets = [
        ("prototypes", prototypes as fn(&[u8])),
        ("stored_kernels", stored_kernels),
        ("worker_messages", worker_messages),
        ("binaries", binaries),
        ("npy_headers", npy_headers),
        ("cuda_source", cuda_source),
        ("matlab_source", matlab_source),
        ("settings", settings),
        ("pictures", pictures),
    ];
    for (name, parse) in targets {
        let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/inputs").join(name);
        let files: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().path()).collect();
        assert!(!files.is_empty(), "{name} has no inputs");
        for file in files {
            let (bytes, start) = (std::fs::read(&file).unwrap(), std::time::Instant::now());
            parse(&bytes);
            assert!(start.elapsed().as_secs() < 5, "{} is slow", file.display());
        }
    }
}
