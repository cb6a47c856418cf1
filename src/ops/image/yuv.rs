//! A camera's or a video decoder's YUV to colour.

use super::color::ColorFormat;
use super::picture::{Form, Picture};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "pixels.cuh", "yuv.cu");

choice! {
    /// The order of the bytes in a YUV image.
    YuvPacking as keel_yuv_packing {
        /// 4:2:2, as Y U Y V. It is also known as YUY2 and YUV422_8.
        Yuyv = 1 as KEEL_YUYV,
        /// 4:2:2, as U Y V Y. It is also known as YUV422Packed.
        Uyvy = 2 as KEEL_UYVY,
        /// 4:2:0: the rows of Y, and then half as many rows of U V.
        Nv12 = 3 as KEEL_NV12,
        /// Like KEEL_NV12, but with V before U.
        Nv21 = 4 as KEEL_NV21,
    }
}

choice! {
    /// What the levels of a YUV image mean.
    YuvStandard as keel_yuv_standard {
        /// BT.601, with Y from 16 to 235, as OpenCV takes it.
        Bt601 = 0 as KEEL_YUV_BT601,
        /// BT.709, with Y from 16 to 235, as HD video has it.
        Bt709 = 1 as KEEL_YUV_BT709,
        /// BT.601 with all 256 levels, as JPEG and most industrial cameras have it.
        FullRange = 2 as KEEL_YUV_FULL_RANGE,
    }
}

operation! {
    /// Makes a colour image from YUV, which is u8 with an even width. For 4:2:2 the source is height x width x 2, or
    /// height x twice the width. For 4:2:0 it has one channel, and half as many rows again as the result. `format` is RGB, BGR,
    /// RGBA or BGRA.
    DecodeYuv as keel_image_decode_yuv { source: View, packing: YuvPacking, standard: YuvStandard = 0, format: ColorFormat = 0 }
    dotnet CameraOperations -> byte;
    matlab keel.image.decodeYuv;
    example(mask, KEEL_YUYV, KEEL_YUV_BT601, KEEL_COLOR_BGRA);
}

impl DecodeYuv {
    /// Y, U and V, as views of the source.
    fn planes(&self) -> Result<[Picture; 3]> {
        let (source @ Picture { size: [width, height], channels, .. }, packing) =
            (Picture::new(self.source, "source")?, self.packing);
        let is_422 = matches!(packing, YuvPacking::Yuyv | YuvPacking::Uyvy);
        let (fits, rule) = match is_422 {
            true => (channels <= 2 && width * channels % 4 == 0, "height x width x 2, or height x twice the width"),
            false => (channels == 1 && width % 2 == 0 && height % 3 == 0, "(3 * height / 2) x width"),
        };
        ensure!(
            fits && source.dtype() == DType::U8,
            InvalidArgument,
            "source is {}, but {packing:?} is u8, {rule}, with an even width",
            self.source
        );
        // Each is every `step`th byte of some rows, from byte `first`.
        let plane = |rows: std::ops::Range<usize>, first: usize, step: usize| {
            let mut layout = self.source.slice(0, rows.start as i64, rows.len() as i64, 1)?;
            if channels == 2 {
                layout = layout.slice(2, first as i64 % 2, 1, 1)?;
            }
            let [start, count, step] =
                [first / channels, width * channels / step, step / channels].map(|size| size as i64);
            Picture::gray(self.source.with(layout.slice(1, start, count, step)?), "source").map(Picture::upright)
        };
        let (all, luma, chroma) = (|| 0..height, 0..height / 3 * 2, || height / 3 * 2..height);
        Ok(match packing {
            YuvPacking::Yuyv => [plane(all(), 0, 2)?, plane(all(), 1, 4)?, plane(all(), 3, 4)?],
            YuvPacking::Uyvy => [plane(all(), 1, 2)?, plane(all(), 0, 4)?, plane(all(), 2, 4)?],
            YuvPacking::Nv12 => [plane(luma, 0, 1)?, plane(chroma(), 0, 2)?, plane(chroma(), 1, 2)?],
            YuvPacking::Nv21 => [plane(luma, 0, 1)?, plane(chroma(), 1, 2)?, plane(chroma(), 0, 2)?],
        })
    }
}

impl Operation for DecodeYuv {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let ([luma, ..], source) = (self.planes()?, Picture::new(self.source, "source")?);
        self.format.check_primaries()?;
        source.layout_for(Form { dtype: DType::U8, size: luma.size, channels: self.format.channels() })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let [luma, us, vs] = self.planes()?;
        let (red, blue) = if self.standard == YuvStandard::Bt709 { (0.2126, 0.0722) } else { (0.299, 0.114) };
        let [black, gain, spread] = if self.standard == YuvStandard::FullRange {
            [0.0, 1.0, 2.0]
        } else {
            [16.0, 255.0 / 219.0, 255.0 / 112.0]
        };
        let (to_red, to_blue, green): (f32, f32, f32) = (spread * (1.0 - red), spread * (1.0 - blue), 1.0 - red - blue);
        let mut weights = [[0.0, -to_blue * blue / green, to_blue], [to_red, -to_red * red / green, 0.0]];
        if self.format.is_blue_first() {
            weights.iter_mut().for_each(|row| row.reverse());
        }
        let (name, levels) = (template!("decode_yuv", self.format.channels()), [black, gain]);
        // SAFETY: these are its parameters. Y has the result's size, and U and V have half its width.
        unsafe {
            steps.launch(
                SOURCE,
                &name,
                luma.pixel_grid(),
                &[&luma, &us, &vs, &luma.with(result), &Struct(&[&levels, &weights])],
            )
        }
    }
}
