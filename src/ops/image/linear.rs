//! Filters that are weighted sums: Gaussian, box, Sobel and convolution.

use super::border::BorderMode;
use super::picture::{Form, Pair, Picture};
use super::pixel;
use super::untiled::MAX_TAPS;
use super::weighing::Weighing;
use super::weights::{self, Bell, MAX_LINE};
use crate::ops::prelude::*;

/// In keel_filter_options.flags: the weights apply as they are, as in OpenCV's filter2D and MATLAB's imfilter. Without
/// it they are flipped in both directions, as a convolution does.
pub const KEEL_CORRELATE: u32 = 1;

options! {
    FilterOptions as keel_filter_options {
        /// The default is KEEL_BORDER_REFLECT_101.
        border: BorderMode,
        border_value: f64,
        /// The result's type, which is real and has up to 32 bits. With 0 it is the destination's, or else the source's
        /// (f32 for bool).
        dtype: Option<DType>,
        flags: u32,
        /// Multiplies each sum; 0 means 1.
        scale: f64,
        /// A number that is added to each sum after the scaling.
        offset: f64,
    }
    first_size 40;
    dotnet FilterOptions options;
}

operation! {
    /// Blurs with a Gaussian. Sides are odd, up to 511. A side of 0 follows from its sigma, and a sigma of 0 from its
    /// side, as in OpenCV; sigma_y 0 takes sigma_x first.
    ///
    /// For every keel_image_* function, an image is height x width, or height x width x 1 to 4 channels, with any
    /// strides: interleaved, planar, column-major, or a region of another. Its type is bool, or any integer or float;
    /// but functions that weigh or interpolate pixels work in f32, and refuse types of 64 bits. A new result has its
    /// source's layout. `destination` and `result` are as keel_copy's, but a destination must not overlap the source.
    Gaussian as keel_image_gaussian { source: View, width: i32, height: i32, sigma_x: f64, sigma_y: f64, options: FilterOptions }
    dotnet Filters by_hand;
    matlab keel.image.gaussian;
    example(gray, 5, 5, 0, 0);
    example(colour, 41, 3, 0, 0);
}

operation! {
    /// Gives the mean of a rectangle round each pixel, with sides up to 511.
    BoxFilter as keel_image_box { source: View, width: i32, height: i32, options: FilterOptions }
    dotnet Filters.Box -> T, TResult;
    matlab keel.image.box;
    example(gray, 15, 15);
    example(gray, 51, 51);
}

operation! {
    /// Computes Sobel's derivative of order dx across and dy down, each 0 to 2; size is 3, 5 or 7. By default u8, i8
    /// and bool give i16, unless size is 7, and all else f32.
    Sobel as keel_image_sobel { source: View, dx: i32, dy: i32, size: i32 = 3, options: FilterOptions }
    dotnet Filters -> TResult;
    matlab keel.image.sobel;
    example(gray, 1, 0, 3);
}

operation! {
    /// Convolves along each row with `width` weights, and down each column with `height`; each is up to 511.
    ConvolveSeparable as keel_image_convolve_separable {
        source: View,
        row_weights: Vec<f64> [width <= 511],
        width: i32,
        column_weights: Vec<f64> [height <= 511],
        height: i32,
        options: FilterOptions,
    }
    dotnet Filters.Convolve by_hand;
    matlab keel.image.separable;
    example(gray, line, 5, line, 5);
}

operation! {
    /// Convolves with `height` rows of `width` weights, up to 961 in all.
    Convolve as keel_image_convolve {
        source: View, weights: Vec<f64> [height <= 511, width <= 511], width: i32, height: i32, options: FilterOptions
    }
    dotnet Filters -> T, TResult;
    matlab keel.image.filter;
    example(gray, tilt, 3, 3);
}

impl FilterOptions {
    /// `natural` gives the result's type from the source's, where nothing else says.
    fn describe(&self, source: View, destination: Option<&Layout>, natural: impl Fn(DType) -> DType) -> Result<Layout> {
        let source = Picture::for_arithmetic(source, "source")?;
        check_flags(self.flags, KEEL_CORRELATE)?;
        let dtype = chosen_type(self.dtype, destination).unwrap_or(natural(source.dtype()));
        pixel::check_computed(dtype)?;
        weights::check_finite("scale and offset", &[self.scale, self.offset])?;
        source.layout_for(Form { dtype, ..source.form() })
    }

    /// Each sum is divided by `divisor`.
    fn weighing(&self, source: View, divisor: f64, result: View) -> Result<Weighing> {
        let (source, scale) = (Picture::new(source, "source")?, if self.scale == 0.0 { 1.0 } else { self.scale });
        let border = self.border.or(BorderMode::Reflect101).with(self.border_value, source.dtype());
        Ok(Weighing { source, border, scale: (scale / divisor) as f32, offset: self.offset as f32, result })
    }

    fn turns_weights(&self) -> bool {
        self.flags & KEEL_CORRELATE == 0
    }

    /// A user's weights, the way that kernels apply them.
    fn turned(&self, weights: &[f64]) -> Vec<f32> {
        let narrow = weights.iter().map(|weight| *weight as f32);
        if self.turns_weights() { narrow.rev().collect() } else { narrow.collect() }
    }

    /// An even side has no middle, so turning it moves the anchor.
    fn anchor(&self, size: Pair<i32>) -> Pair {
        size.map(|side| (side as usize - usize::from(self.turns_weights())) / 2)
    }
}

impl Gaussian {
    fn bells(&self) -> Result<Pair<Bell>> {
        let reach = if self.source.dtype == DType::U8 { 3.0 } else { 4.0 };
        let sigma_y = if self.sigma_y == 0.0 { self.sigma_x } else { self.sigma_y };
        let across = Bell::new(("width", self.width), ("sigma_x", self.sigma_x), reach)?;
        Ok([across, Bell::new(("height", self.height), ("sigma_y", sigma_y), reach)?])
    }
}

impl Operation for Gaussian {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        self.options
            .describe(self.source, destination, pixel::type_of_sums)
            .and_then(|layout| self.bells().map(|_| layout))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        self.options.weighing(self.source, 1.0, result)?.centred(steps, self.bells()?.map(Bell::weights))
    }
}

impl Operation for BoxFilter {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let layout = self.options.describe(self.source, destination, pixel::type_of_sums)?;
        check_count("width", self.width, MAX_LINE)?;
        check_count("height", self.height, MAX_LINE).map(|_| layout)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let weighing = self.options.weighing(self.source, (self.width * self.height).into(), result)?;
        weighing.centred(steps, [self.width, self.height].map(|side| vec![1.0; side as usize]))
    }
}

impl Operation for Sobel {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { dx, dy, size, .. } = *self;
        let natural = |source: DType| if source.size() == 1 && size < 7 { DType::I16 } else { DType::F32 };
        let layout = self.options.describe(self.source, destination, natural)?;
        ensure!(matches!(size, 3 | 5 | 7), InvalidArgument, "size is {size}; it must be 3, 5 or 7");
        let are_orders = [dx, dy] != [0, 0] && [dx, dy].iter().all(|order| (0..=2).contains(order));
        ensure!(are_orders, InvalidArgument, "dx is {dx} and dy is {dy}; each must be 0, 1 or 2, and not both 0");
        Ok(layout)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let lines = [self.dx, self.dy].map(|order| weights::sobel(self.size as usize, order as usize));
        self.options.weighing(self.source, 1.0, result)?.centred(steps, lines)
    }
}

impl Operation for ConvolveSeparable {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let layout = self.options.describe(self.source, destination, pixel::type_of_sums)?;
        weights::check_finite("row_weights", &self.row_weights)?;
        weights::check_finite("column_weights", &self.column_weights).map(|()| layout)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let lines = [&self.row_weights, &self.column_weights].map(|line| self.options.turned(line));
        self.options.weighing(self.source, 1.0, result)?.separable(
            steps,
            lines,
            self.options.anchor([self.width, self.height]),
        )
    }
}

impl Operation for Convolve {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { width, height, .. } = self;
        let layout = self.options.describe(self.source, destination, pixel::type_of_sums)?;
        ensure!(
            self.weights.len() <= MAX_TAPS,
            InvalidArgument,
            "width x height is {width} x {height}; the limit is {MAX_TAPS} weights (31 x 31), unless they are separable"
        );
        weights::check_finite("weights", &self.weights).map(|()| layout)
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (size, weighing) = ([self.width, self.height], self.options.weighing(self.source, 1.0, result)?);
        weighing.general(
            steps,
            &self.options.turned(&self.weights),
            size.map(|side| side as usize),
            self.options.anchor(size),
        )
    }
}
