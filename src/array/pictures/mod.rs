//! Picture files as arrays: height x width for gray, and height x width x channels for the rest.

mod bitmaps;
mod jpeg;
mod png;
mod tiff;

use super::{Layout, Order};
use crate::base::{DType, Result, ensure, text::Bytes, try_zeroed};
use std::io::{BufRead, Seek, Write};

/// A few bytes of a file can claim any size.
/// The fuzzer takes a large allocation for a fault.
const MAX_DECODED_BYTES: u64 = if cfg!(fuzzing) { 4 << 20 } else { 4 << 30 };

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Tiff,
    Jpeg,
    Bmp,
    /// PBM, PGM and PPM.
    Pnm,
}

/// The layout is row-major in a picture that is to be saved. In one that was read, it is however the file had it.
pub struct Pixels {
    pub layout: Layout,
    pub bytes: Vec<u8>,
}

pub trait SeekWrite: Write + Seek {}
impl<T: Write + Seek> SeekWrite for T {}

const MAGIC: [(&[u8], Format); 7] = [
    (b"\x89PNG", Format::Png),
    (b"II*\0", Format::Tiff),
    (b"MM\0*", Format::Tiff),
    (b"II+\0", Format::Tiff),
    (b"MM\0+", Format::Tiff),
    (b"\xff\xd8\xff", Format::Jpeg),
    (b"BM", Format::Bmp),
];

impl Format {
    pub fn of_contents(start: &[u8]) -> Option<Self> {
        match start {
            [b'P', b'1'..=b'6', b' ' | b'\t' | b'\n' | b'\r' | b'#', ..] => Some(Self::Pnm),
            // Text may begin with those two letters, but has no zeros where a bitmap's header does.
            [b'B', b'M', ..] if start.get(17).is_some_and(|byte| *byte != 0) => None,
            _ => MAGIC.into_iter().find(|(magic, _)| start.starts_with(magic)).map(|(_, format)| format),
        }
    }

    /// Whether a file that has only these bytes may be the start of a picture.
    pub fn may_begin_with(all: &[u8]) -> bool {
        MAGIC.iter().any(|(magic, _)| magic.starts_with(all))
    }

    /// It is in lower case.
    pub fn of_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "png" => Self::Png,
            "tif" | "tiff" => Self::Tiff,
            "jpg" | "jpeg" => Self::Jpeg,
            "bmp" => Self::Bmp,
            "pgm" | "ppm" | "pnm" => Self::Pnm,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        ["PNG", "TIFF", "JPEG", "BMP", "PGM or PPM"][self as usize]
    }

    pub fn decode(self, file: impl BufRead + Seek) -> Result<Pixels> {
        match self {
            Self::Png => png::decode(file),
            Self::Tiff => tiff::decode(file),
            Self::Jpeg => jpeg::decode(file),
            Self::Bmp => bitmaps::decode_bmp(file),
            Self::Pnm => bitmaps::decode_pnm(file),
        }
    }

    /// Room for an array that is to be saved, if the format can hold it.
    pub fn room_for(self, layout: &Layout) -> Result<Pixels> {
        use DType::{Bool, U8, U16};
        let (suits, holds) = match (self, layout.dtype, Dimensions::of(layout)) {
            (Self::Tiff, dtype, size) => (
                dtype == dtype.real() && size.is_some(),
                "real pixels, height x width or height x width x 1 to 4 channels, or a stack of those with its pages first",
            ),
            (Self::Png, dtype, size) => (
                matches!(dtype, Bool | U8 | U16) && size.is_some_and(|size| size.pages.is_none()),
                "u8, u16 or bool, height x width or height x width x 1 to 4 channels",
            ),
            (format, dtype, size) => {
                let (types, channels, longest, holds): (&[_], &[_], _, _) = match format {
                    Self::Jpeg => {
                        (&[Bool, U8], &[1, 3], 65_500, "u8 or bool, with 1 or 3 channels and up to 65500 pixels a side")
                    }
                    Self::Bmp => (
                        &[Bool, U8],
                        &[1, 3, 4],
                        65_535,
                        "u8 or bool, with 1, 3 or 4 channels and up to 65535 pixels a side",
                    ),
                    _ => (
                        &[Bool, U8, U16],
                        if dtype == U16 { &[1] } else { &[1, 3] },
                        u32::MAX,
                        "u8 or bool with 1 or 3 channels, or u16 with 1",
                    ),
                };
                let fits = |size: Dimensions| {
                    size.pages.is_none() && channels.contains(&size.channels) && size.width.max(size.height) <= longest
                };
                (types.contains(&dtype) && size.is_some_and(fits), holds)
            }
        };
        let name = self.name();
        ensure!(suits, InvalidArgument, "a {name} holds {holds}, not {layout}; save it as .npy");
        // What could not be loaded again is not saved.
        let limit = Bytes(MAX_DECODED_BYTES);
        ensure!(
            layout.bytes() as u64 <= limit.0,
            InvalidArgument,
            "{layout} is over the limit of {limit} for a {name}; save it as .npy"
        );
        Ok(Pixels { layout: layout.densely(Order::RowMajor), bytes: try_zeroed(layout.bytes(), "the picture")? })
    }

    /// The pixels are from `room_for`. A mask becomes black and white.
    pub fn encode(self, mut pixels: Pixels, file: &mut dyn SeekWrite) -> Result {
        if pixels.layout.dtype == DType::Bool {
            pixels.bytes.iter_mut().for_each(|pixel| *pixel = if *pixel == 0 { 0 } else { u8::MAX });
            pixels.layout.dtype = DType::U8;
        }
        let size = Dimensions::of(&pixels.layout).expect("it had room");
        match self {
            Self::Png => png::encode(pixels, size, file),
            Self::Tiff => tiff::encode(&pixels, size, file),
            Self::Jpeg => jpeg::encode(&pixels, size, file),
            Self::Bmp => bitmaps::encode_bmp(&pixels, size, file),
            Self::Pnm => bitmaps::encode_pnm(&pixels, size, file),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
struct Dimensions {
    pages: Option<usize>,
    height: u32,
    width: u32,
    channels: usize,
}

impl Dimensions {
    fn of(layout: &Layout) -> Option<Self> {
        let (pages, height, width, channels) = match *layout.shape() {
            [height, width] => (None, height, width, 1),
            [height, width, channels @ 1..=4] => (None, height, width, channels),
            [pages, height, width] => (Some(pages), height, width, 1),
            [pages, height, width, channels @ 1..=4] => (Some(pages), height, width, channels),
            _ => return None,
        };
        let fits = !layout.is_empty() && height.max(width) <= i32::MAX as usize;
        fits.then_some(Self { pages, height: height as u32, width: width as u32, channels })
    }

    fn of_one(width: u32, height: u32, channels: usize) -> Self {
        Self { pages: None, height, width, channels }
    }

    /// The layout of a file that claims this size, which is checked before anything is allocated.
    fn layout(self, dtype: DType, format: Format) -> Result<Layout> {
        let Self { pages, height, width, channels } = self;
        let shape =
            pages.into_iter().chain([height as usize, width as usize]).chain((channels > 1).then_some(channels));
        let bytes = shape.clone().try_fold(dtype.size() as u64, |bytes, length| bytes.checked_mul(length as u64));
        let (name, limit) = (format.name(), Bytes(MAX_DECODED_BYTES));
        ensure!(bytes != Some(0), File, "it is a damaged {name}, which has {width}x{height} pixels");
        let count = pages.map_or(String::new(), |pages| format!("{pages} pages of "));
        ensure!(
            bytes.is_some_and(|bytes| bytes <= limit.0),
            File,
            "its {count}{width}x{height} pixels are over the limit of {limit} for a {name}"
        );
        Layout::dense(dtype, &shape.map(|length| length as i64).collect::<Vec<_>>(), Order::RowMajor)
    }

    fn room(self, dtype: DType, format: Format) -> Result<Pixels> {
        let layout = self.layout(dtype, format)?;
        Ok(Pixels { layout, bytes: try_zeroed(layout.bytes(), "the decoded picture")? })
    }
}
