//! Operations that make each pixel from the channels of the same pixel.

use super::picture::{Form, Pair, Picture, SHARED_BYTES, THREADS, tile_bytes};
use super::pixel::{self, full_scale};
use super::weights;
use crate::ops::lowering::Parameter;
use crate::ops::prelude::*;

/// The CUDA C that has an operation on colours.
struct Code {
    text: &'static str,
    pixels_for_a_thread: usize,
}

const PLAIN: Code = Code { text: cuda_source!("image.cuh", "tile.cuh", "color.cu"), pixels_for_a_thread: 16 };
/// The colour spaces have so much code for a pixel that more pixels would only slow the compiler.
const WITH_SPACES: Code =
    Code { text: cuda_source!("image.cuh", "tile.cuh", "color.cu", "color_spaces.cuh"), pixels_for_a_thread: 4 };
const ALPHA: usize = 3;
/// What `Reorder` in color.cu takes for a new alpha.
const OPAQUE: usize = 4;

choice! {
    /// What an image's channels mean.
    ColorFormat as keel_color_format {
        /// Red, green, blue.
        Rgb = 0 as KEEL_COLOR_RGB,
        /// Blue first, as in a 24-bit bitmap.
        Bgr = 1 as KEEL_COLOR_BGR,
        /// RGB and alpha.
        Rgba = 2 as KEEL_COLOR_RGBA,
        /// BGR and alpha, as in a 32-bit bitmap and WPF's back buffer.
        Bgra = 3 as KEEL_COLOR_BGRA,
        /// One channel.
        Gray = 4 as KEEL_COLOR_GRAY,
        /// Hue, saturation and value. As in OpenCV, a float's hue is in degrees, and a u8's is in units of 2 degrees.
        /// For u16 a whole turn is 65536.
        Hsv = 5 as KEEL_COLOR_HSV,
        /// CIE L*a*b* of sRGB, for D65. For an integer type, the type's whole range stands for L from 0 to 100, and for
        /// a and b from -128 to 127.
        Lab = 6 as KEEL_COLOR_LAB,
    }
}

operation! {
    /// Converts between gray, RGB, BGR, RGBA, BGRA, HSV and Lab. Gray is BT.601's; a new alpha is opaque. A gray source may
    /// have a second channel, its alpha, as a PNG gives it. HSV and Lab take u8, u16, and floats whose white is 1.
    ConvertColor as keel_image_convert_color { source: View, from: ColorFormat, to: ColorFormat }
    dotnet CameraOperations -> T;
    matlab keel.image.convertColor;
    example(colour, KEEL_COLOR_RGB, KEEL_COLOR_BGR);
    example(colour, KEEL_COLOR_HSV, KEEL_COLOR_LAB);
}

operation! {
    /// Multiplies each pixel by a row-major matrix. It has a row for each of the result's channels, and a column for
    /// each of the source's, or one more for offsets.
    ///
    /// `dtype` is the result's type. With 0 it is the destination's, or else the source's (f32 for bool).
    ColorMatrix as keel_image_color_matrix {
        source: View, matrix: Vec<f64> [rows <= 4, columns <= 5], rows: i32, columns: i32, dtype: Option<DType>
    }
    dotnet CameraOperations -> T, TResult;
    matlab keel.image.colorMatrix;
    example(colour, tilt, 3, 3, 0);
}

operation! {
    /// Replaces each value with that entry of a table, whose type the result takes. A table is entries, or entries x
    /// channels: one for each of the source's, or up to 4 to colour a gray image. An index is rounded, and clamped.
    Lookup as keel_image_lookup { source: View, table: View }
    dotnet CameraOperations by_hand;
    matlab keel.image.lookup;
    example(gray, table);
}

/// `Mix` in color.cu.
type Matrix = [[f32; 5]; 4];

impl ColorFormat {
    pub(super) fn channels(self) -> usize {
        match self {
            Self::Gray => 1,
            Self::Rgb | Self::Bgr | Self::Hsv | Self::Lab => 3,
            Self::Rgba | Self::Bgra => 4,
        }
    }

    /// For a result that is made as red, green and blue.
    pub(super) fn check_primaries(self) -> Result {
        let name = ["gray", "HSV", "Lab"][(self as usize).saturating_sub(Self::Gray as usize)];
        let is_fit = matches!(self, Self::Rgb | Self::Bgr | Self::Rgba | Self::Bgra);
        ensure!(is_fit, Unsupported, "format is {name}; ask for RGB, BGR, RGBA or BGRA, then convert");
        Ok(())
    }

    pub(super) fn is_blue_first(self) -> bool {
        matches!(self, Self::Bgr | Self::Bgra)
    }

    /// The channel that holds red, green or blue, numbered from 0; and the other way round.
    fn place_of(self, colour: usize) -> usize {
        match self {
            Self::Gray => 0,
            _ if self.is_blue_first() => 2 - colour,
            _ => colour,
        }
    }
}

/// Its `PixelTile` in tile.cuh.
pub(super) fn pixel_tile(picture: &Picture, [width, height]: Pair) -> String {
    template!("PixelTile", picture.element(), picture.channels, picture.is_planar, width, height)
}

/// # Safety
/// `operation` must be one of `code` that suits the two images, with these `fields`.
unsafe fn recolor(
    steps: &mut Steps,
    source: &Picture,
    code: Code,
    operation: &str,
    fields: &dyn Parameter,
    result: View,
) -> Result {
    let (result, [width, height]) = (Picture::new(result, "destination")?, source.orient(source.size));
    let bytes = |[width, height]: Pair| -> usize {
        [source, &result].map(|side| tile_bytes(side.dtype(), width * side.step(), height) * side.planes()).iter().sum()
    };
    // A thread loads each 16 bytes of a tile's row.
    let is_narrow =
        |width| [source, &result].iter().all(|side| width * side.step() * side.dtype().size() <= 16 * THREADS);
    let mut tiles = [[256, 32], [256, 16], [256, 8], [256, 4], [128, 4]].into_iter();
    let tile =
        tiles.find(|tile| is_narrow(tile[0]) && bytes(*tile) <= SHARED_BYTES * 3 / 4).expect("the last always fits");
    let per_thread = code.pixels_for_a_thread.min(16 / source.dtype().size().max(result.dtype().size()).min(4));
    let name = template!("recolor", pixel_tile(source, tile), pixel_tile(&result, tile), per_thread, operation);
    let grid = grid([width.div_ceil(tile[0]), height.div_ceil(tile[1]), 1], THREADS);
    // SAFETY: these are its parameters, and it keeps to the two images; the rest is the caller's promise.
    unsafe { source.launch(steps, code.text, &name, grid, &result.view, &[fields]) }
}

fn mix(steps: &mut Steps, source: &Picture, matrix: &Matrix, result: View) -> Result {
    // SAFETY: the matrix is that operation, which reaches no memory.
    unsafe { recolor(steps, source, PLAIN, &template!("Mix", source.channels), matrix, result) }
}

impl ConvertColor {
    fn changes_space(&self) -> bool {
        self.from != self.to
            && [self.from, self.to].iter().any(|format| matches!(format, ColorFormat::Hsv | ColorFormat::Lab))
    }

    fn mixes(&self) -> bool {
        self.to == ColorFormat::Gray && self.from != ColorFormat::Gray
    }

    fn has_gray_with_alpha(&self, source: &Picture) -> bool {
        self.from == ColorFormat::Gray && source.channels == 2
    }
}

impl Operation for ConvertColor {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let source = if self.mixes() { Picture::for_arithmetic } else { Picture::new }(self.source, "source")?;
        ensure!(
            source.channels == self.from.channels() || self.has_gray_with_alpha(&source),
            InvalidArgument,
            "source is {}, but the format that `from` names has {} channels",
            self.source,
            self.from.channels()
        );
        ensure!(
            !self.changes_space() || matches!(source.dtype(), DType::U8 | DType::U16 | DType::F16 | DType::F32),
            Unsupported,
            "source is {}; HSV and Lab take u8, u16, f16 or f32",
            self.source
        );
        source.layout_for(Form { channels: self.to.channels(), ..source.form() })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, Self { from, to, .. }) = (Picture::new(self.source, "source")?, self);
        if self.changes_space() {
            let name = |format: &ColorFormat| ["Rgb", "Bgr", "Rgb", "Bgr", "Gray", "Hsv", "Lab"][*format as usize];
            // SAFETY: the value of white is that operation, which reaches no memory.
            return unsafe {
                recolor(
                    steps,
                    &source,
                    WITH_SPACES,
                    &template!("Recode", name(from), name(to)),
                    &(full_scale(source.dtype()) as f32),
                    result,
                )
            };
        }
        if self.mixes() {
            // BT.601. For integers it is OpenCV's fixed-point form, whose sums of u8 a float holds exactly.
            let exact = [9798.0, 19235.0, 3735.0].map(|weight| weight / 32768.0);
            let weights = if source.dtype().class() == Class::Float { [0.299, 0.587, 0.114] } else { exact };
            let mut matrix = Matrix::default();
            (0..3).for_each(|colour| matrix[0][from.place_of(colour)] = weights[colour]);
            return mix(steps, &source, &matrix, result);
        }
        let pick = |channel: usize| match channel {
            ALPHA if self.has_gray_with_alpha(&source) || from.channels() == 4 => source.channels - 1,
            ALPHA => OPAQUE,
            _ => from.place_of(to.place_of(channel)),
        };
        let picks: usize = (0..to.channels()).map(|channel| pick(channel) << (4 * channel)).sum();
        // SAFETY: the value of an opaque alpha is that operation, which reaches no memory.
        unsafe {
            recolor(
                steps,
                &source,
                PLAIN,
                &format!("Reorder<{picks:#x}>"),
                &(full_scale(source.dtype()) as f32),
                result,
            )
        }
    }
}

impl Operation for ColorMatrix {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let (source @ Picture { channels, .. }, columns) =
            (Picture::for_arithmetic(self.source, "source")?, self.columns);
        ensure!(
            (channels..=channels + 1).contains(&(columns as usize)),
            InvalidArgument,
            "columns is {columns}; source has {channels} channels, so it must be {channels}, or {} with offsets",
            channels + 1
        );
        weights::check_finite("matrix", &self.matrix)?;
        let dtype = chosen_type(self.dtype, destination).unwrap_or(pixel::type_of_sums(source.dtype()));
        pixel::check_computed(dtype)?;
        ensure!(
            dtype != DType::Bool,
            Unsupported,
            "the result's dtype is bool; choose a numeric type, and threshold that result"
        );
        source.layout_for(Form { dtype, channels: self.rows as usize, ..source.form() })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, mut matrix) = (Picture::new(self.source, "source")?, Matrix::default());
        for (row, given) in matrix.iter_mut().zip(self.matrix.chunks(self.columns as usize)) {
            for (column, value) in given.iter().enumerate() {
                row[if column < source.channels { column } else { 4 }] = *value as f32;
            }
        }
        mix(steps, &source, &matrix, result)
    }
}

impl Lookup {
    fn columns(&self) -> usize {
        if self.table.rank() == 1 { 1 } else { self.table.for_c().0[1] as usize }
    }
}

impl Operation for Lookup {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, table, columns) = (Picture::new(self.source, "source")?, &self.table, self.columns());
        pixel::check_real("table's type", table.dtype)?;
        let suits = columns == 1 || columns == source.channels || (source.channels == 1 && matches!(columns, 2..=4));
        ensure!(
            table.rank() <= 2 && (1..=i32::MAX.into()).contains(&table.for_c().0[0]) && suits,
            InvalidArgument,
            "table is {table}, and source has {} channels; a table is entries, or entries x channels, where a source of one \
             channel may take up to 4",
            source.channels
        );
        source.layout_for(Form { dtype: table.dtype, channels: columns.max(source.channels), ..source.form() })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, ([entries, ..], strides)) = (Picture::new(self.source, "source")?, self.table.for_c());
        let (table, rest) =
            (self.table.pointer(), [strides[0], if self.columns() == 1 { 0 } else { strides[1] }, entries - 1]);
        // SAFETY: these are that operation's fields, and it clamps each index to the table.
        unsafe {
            recolor(steps, &source, PLAIN, &template!("Lookup", source.channels), &Struct(&[&table, &rest]), result)
        }
    }
}
