//! An array seen as an image, and the launch that goes from one image to another.

use super::pixel;
use crate::kernel::Grid;
use crate::ops::lowering::{Arguments, Parameter};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use smallvec::SmallVec;

/// Within these, a kernel's indices fit 32 bits and its tiles fit a grid.
const MAX_SIDE: usize = 250_000;
const MAX_ELEMENTS: usize = i32::MAX as usize;
/// In a block that works on tiles, as in tile.cuh.
pub const THREADS: usize = 256;
/// What a block gets on any GPU without asking.
pub const SHARED_BYTES: usize = 48 << 10;

/// Pairs are always across, then down.
pub type Pair<T = usize> = [T; 2];

#[derive(Clone, Copy)]
pub struct Picture {
    pub view: View,
    pub size: Pair,
    pub channels: usize,
    /// Whether columns, and not rows, run along memory. Kernels then get everything with x and y exchanged.
    pub is_transposed: bool,
    pub is_planar: bool,
}

/// The type and shape of a result.
#[derive(Clone, Copy)]
pub struct Form {
    pub dtype: DType,
    pub size: Pair,
    pub channels: usize,
}

/// `Image` in image.cuh.
pub struct Image<'a> {
    pub view: &'a View,
    pub is_transposed: bool,
}

impl Parameter for Image<'_> {
    fn write(&self, to: &mut Arguments) {
        let (shape, strides) = self.view.for_c();
        let (x, y) = if self.is_transposed { (0, 1) } else { (1, 0) };
        Struct(&[&self.view.pointer(), &[strides[y], strides[x], strides[2]], &[shape[x] as i32, shape[y] as i32]])
            .write(to);
    }
}

/// An image or a table, or else one with no address.
pub struct OptionalImage<T = Picture>(pub Option<T>);

impl<T: Parameter> Parameter for OptionalImage<T> {
    fn write(&self, to: &mut Arguments) {
        self.0.as_ref().map_or(&[0u64; 5] as &dyn Parameter, |image| image).write(to);
    }
}

/// For a kernel that uses `Pixel` in pixels.cuh.
pub fn pixel_grid([width, height]: Pair) -> Grid {
    grid([width.div_ceil(64), height.div_ceil(THREADS / 64), 1], THREADS)
}

pub fn check_size(name: &str, [width, height]: Pair, channels: usize) -> Result {
    let fits = [width, height].iter().all(|side| (1..=MAX_SIDE).contains(side));
    ensure!(
        fits && width * height * channels <= MAX_ELEMENTS,
        InvalidArgument,
        "{name} is {} wide and {} high; an image has 1 to {MAX_SIDE} pixels a side, and under 2^31 elements",
        width as isize,
        height as isize
    );
    Ok(())
}

/// The size of a `Tile` in tile.cuh.
pub fn tile_bytes(dtype: DType, elements: usize, rows: usize) -> usize {
    ((elements * dtype.size()).div_ceil(16) | 1) * 16 * rows
}

/// It is an `Image`.
impl Parameter for Picture {
    fn write(&self, to: &mut Arguments) {
        self.image(&self.view).write(to);
    }
}

impl Picture {
    /// For operations that compute new values from the pixels.
    pub fn for_arithmetic(view: View, name: &str) -> Result<Self> {
        let (picture, layout) = (Self::new(view, name)?, &view.layout);
        ensure!(
            pixel::suits_arithmetic(layout.dtype),
            Unsupported,
            "{name} is {layout}; this operation works in f32 and takes types of up to 32 bits, so convert it with keel_map"
        );
        Ok(picture)
    }

    pub fn new(view: View, name: &str) -> Result<Self> {
        let (layout, (_, strides)) = (&view.layout, view.for_c());
        ensure!(
            layout.dtype.class() != Class::Complex,
            Unsupported,
            "{name} is {layout}; an image is real, so take its abs(), real() or arg() with keel_map"
        );
        let (size, channels) = match *layout.shape() {
            [height, width] => ([width, height], 1),
            [height, width, channels] => ([width, height], channels),
            _ => ([0, 0], 0),
        };
        ensure!(
            matches!(channels, 1..=4),
            Unsupported,
            "{name} is {layout}; an image is height x width, or height x width x 1 to 4 channels. If its channels \
             come first, move them last with keel_array_permute, which copies nothing"
        );
        check_size(name, size, channels)?;
        let [down, across, channel] = [0, 1, 2].map(|axis| strides[axis].unsigned_abs());
        // Only a single column-major row has its two strides equal and its height 1.
        let is_transposed = down < across || (down == across && size[1] == 1 && size[0] > 1);
        Ok(Self { view, size, channels, is_transposed, is_planar: channels > 1 && channel > down.min(across) })
    }

    pub fn with_one_channel(self, name: &str) -> Result<Self> {
        let layout = &self.view;
        ensure!(
            self.channels == 1,
            Unsupported,
            "{name} is {layout}; this operation takes one channel, so pick one with keel_array_slice on axis 2, or \
             make it gray, with no alpha, with keel_image_convert_color"
        );
        Ok(self)
    }

    /// An image of one channel, with two axes.
    pub fn gray(view: View, name: &str) -> Result<Self> {
        let picture = Self::new(view, name)?.with_one_channel(name)?;
        let shape = [1, 0].map(|axis| picture.size[axis] as i64);
        Ok(Self { view: view.with(view.reshape(&shape, Order::RowMajor)?), ..picture })
    }

    /// Another image of one channel, which must have this one's size. Kernels see it as they see this one.
    pub fn companion(&self, view: View, name: &str) -> Result<Self> {
        let (other, [width, height]) = (Self::gray(view, name)?, self.size);
        ensure!(other.size == self.size, InvalidArgument, "{name} is {view}, but must be {height} x {width}");
        Ok(Self { is_transposed: self.is_transposed, ..other })
    }

    /// The same image, for kernels that need x to be the user's.
    pub fn upright(self) -> Self {
        Self { is_transposed: false, ..self }
    }

    /// Its pixels as `bool` or `u8`, of which only zeros are false. They are copied if they are wider.
    pub fn as_bytes(self, steps: &mut Steps) -> Result<Self> {
        if self.dtype().size() == 1 { Ok(self) } else { self.mapped(steps, "x != 0", DType::Bool) }
    }

    /// A temporary that holds an expression of each pixel, `x`.
    pub fn mapped(self, steps: &mut Steps, expression: &str, dtype: DType) -> Result<Self> {
        Ok(Self { view: steps.run(&Map::new(expression, &[("x", Value::Array(self.view))], dtype))?, ..self })
    }

    pub fn pixel_grid(&self) -> Grid {
        pixel_grid(self.orient(self.size))
    }

    /// That of a result with its shape.
    pub fn layout_of(&self, dtype: DType) -> Result<Layout> {
        self.layout_for(Form { dtype, ..self.form() })
    }

    pub fn dtype(&self) -> DType {
        self.view.dtype
    }

    /// The float that holds its pixels: exactly, unless they are integers of 64 bits.
    pub fn float(&self) -> DType {
        if self.dtype().size() < 4 || self.dtype() == DType::F32 { DType::F32 } else { DType::F64 }
    }

    /// The type that kernels take it as.
    pub fn element(&self) -> &'static str {
        type_name(if self.dtype() == DType::Bool { DType::U8 } else { self.dtype() })
    }

    /// The elements that fill a 32-bit word, or one that is wider.
    pub fn per_word(&self) -> usize {
        4usize.div_ceil(self.dtype().size())
    }

    /// The channels that a kernel takes together.
    pub fn step(&self) -> usize {
        if self.is_planar { 1 } else { self.channels }
    }

    pub fn planes(&self) -> usize {
        self.channels / self.step()
    }

    /// From the user's across and down to the kernel's.
    pub fn orient<T>(&self, [across, down]: Pair<T>) -> Pair<T> {
        if self.is_transposed { [down, across] } else { [across, down] }
    }

    /// The same for a window's cells, which go row by row. `cell_at` gives the user's.
    pub fn orient_cells<T>(&self, [width, height]: Pair, cell_at: impl Fn(usize) -> T) -> Vec<T> {
        let from = |at: usize| if self.is_transposed { at % height * width + at / height } else { at };
        (0..width * height).map(|at| cell_at(from(at))).collect()
    }

    pub fn form(&self) -> Form {
        Form { dtype: self.dtype(), size: self.size, channels: self.channels }
    }

    /// A result lies as its source does. Channels made from one follow the order's custom.
    pub fn layout_for(&self, form: Form) -> Result<Layout> {
        let Form { dtype, size: [width, height], channels } = form;
        check_size("the result", form.size, channels)?;
        let rank = if channels > 1 || self.view.shape().get(2) == Some(&1) { 3 } else { 2 };
        let [fast, slow] = self.orient([1, 0]);
        let is_planar = if self.channels == 1 { self.is_transposed } else { self.is_planar };
        let order = if is_planar { [fast, slow, 2] } else { [2, fast, slow] };
        Layout::ordered(dtype, &[height, width, channels][..rank], order.into_iter().filter(|axis| *axis < rank))
    }

    /// A dense image with this one's shape and layout.
    pub fn temporary(&self, steps: &mut Steps, dtype: DType) -> Result<Self> {
        Ok(Self { view: steps.temporary(&self.layout_of(dtype)?), ..*self })
    }

    /// The same with aligned rows, which tiles load faster.
    pub fn between_passes(&self, steps: &mut Steps, dtype: DType) -> Result<Self> {
        let [width, height] = self.orient(self.size);
        let padded = self.orient([width.next_multiple_of(16), height]);
        let Ok(layout) = self.layout_for(Form { dtype, size: padded, ..self.form() }) else {
            return self.temporary(steps, dtype);
        };
        let view = steps.temporary(&layout).with(layout.slice(i32::from(!self.is_transposed), 0, width as i64, 1)?);
        Ok(Self { view, ..*self })
    }

    /// Another array with this one's shape, seen as kernels see this one.
    pub fn with(&self, view: View) -> Self {
        Self { view, ..*self }
    }

    /// The same for one of any shape.
    pub fn image<'a>(&self, view: &'a View) -> Image<'a> {
        Image { view, is_transposed: self.is_transposed }
    }

    /// Launches a kernel whose parameters are this image, the result, and then `rest`.
    ///
    /// # Safety
    /// That must be so, and the kernel must keep to the views that it is given.
    pub unsafe fn launch(
        &self,
        steps: &mut Steps,
        source: &str,
        name: &str,
        grid: Grid,
        result: &View,
        rest: &[&dyn Parameter],
    ) -> Result {
        let images = [self.image(&self.view), self.image(result)];
        let parameters: SmallVec<[&dyn Parameter; 6]> =
            images.iter().map(|image| image as _).chain(rest.iter().copied()).collect();
        // SAFETY: the caller's promise.
        unsafe { steps.launch(source, name, grid, &parameters) }
    }
}
