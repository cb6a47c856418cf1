//! Packed camera formats to u16.

use super::picture::{self, Image};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "unpack.cu");
const THREADS: usize = 256;

choice! {
    /// A camera's packed pixel format, by its GenICam name.
    Packing as keel_packing {
        /// Four pixels in five bytes, low bits first.
        Mono10p = 1 as KEEL_MONO10P,
        /// Two pixels in three bytes, low bits first.
        Mono12p = 2 as KEEL_MONO12P,
        /// GigE Vision's: the first and third bytes are two pixels' high bits, and the second holds their low four.
        Mono12Packed = 3 as KEEL_MONO12_PACKED,
        /// GigE Vision's: as KEEL_MONO12_PACKED, with the low two bits of each pixel at bits 0 and 4 of the middle byte.
        Mono10Packed = 4 as KEEL_MONO10_PACKED,
        /// Four pixels in seven bytes, low bits first.
        Mono14p = 5 as KEEL_MONO14P,
    }
}

operation! {
    /// Unpacks a camera's bytes to a u16 image, with the values in the low bits. A source with one axis holds the pixels
    /// one after another; one with two has a row of bytes, which may be padded, for each row of pixels.
    Unpack as keel_image_unpack { source: View, packing: Packing, width: i32, height: i32 }
    dotnet CameraOperations by_hand;
    matlab keel.image.unpack;
    example(packed, KEEL_MONO12P, 60, 40);
}

impl Packing {
    /// The bits that a pixel takes, and the kernel.
    fn format(self) -> (usize, &'static str) {
        match self {
            Self::Mono10p => (10, "unpack<10, false>"),
            Self::Mono12p => (12, "unpack<12, false>"),
            Self::Mono14p => (14, "unpack<14, false>"),
            Self::Mono10Packed => (12, "unpack<12, true, 10>"),
            Self::Mono12Packed => (12, "unpack<12, true>"),
        }
    }
}

impl Unpack {
    /// How many runs of bytes the source has, and the rows of pixels in each.
    fn streams(&self) -> [usize; 2] {
        if self.source.rank() == 1 { [1, self.height as usize] } else { [self.height as usize, 1] }
    }
}

impl Operation for Unpack {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, [width, height]) = (&self.source, [self.width as usize, self.height as usize]);
        picture::check_size("the result", [width, height], 1)?;
        ensure!(
            source.dtype == DType::U8 && matches!(source.rank(), 1 | 2),
            Unsupported,
            "source is {source}; packed pixels are u8, as one run of bytes or as a row of bytes for each row of pixels"
        );
        let ([count, rows], (bits, _), last_axis) = (self.streams(), self.packing.format(), source.rank() - 1);
        let needed = (width * rows * bits).div_ceil(8);
        ensure!(
            source.shape()[last_axis] >= needed && (last_axis == 0 || source.shape()[0] == height),
            InvalidArgument,
            "source is {source}, but {width} x {height} pixels of {bits} bits need {count} x {needed} bytes"
        );
        Layout::ordered(DType::U16, &[height, width], [1, 0])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, [count, rows]) = (&self.source, self.streams());
        let (pixels, strides) = (self.width as usize * rows, [0, source.rank() - 1].map(|axis| source.strides()[axis]));
        let (data, sizes) = (source.pointer(), [pixels, pixels.div_ceil(8), count, rows].map(|size| size as i32));
        let (grid, image) = (
            grid([(pixels.div_ceil(8) * count).div_ceil(THREADS), 1, 1], THREADS),
            Image { view: &result, is_transposed: false },
        );
        // SAFETY: the first is `Streams` in unpack.cu, and each stream has the bytes that its pixels need.
        unsafe { steps.launch(SOURCE, self.packing.format().1, grid, &[&Struct(&[&data, &strides, &sizes]), &image]) }
    }
}
