//! Resizing, flipping, turning, warping and remapping: each is a mapping from the result's pixels to the source's.

use super::border::BorderMode;
use super::picture::{Form, Pair, Picture};
use super::resample::{Mapping, Matrix, resample};
use crate::ops::interpolation::Interpolation;
use crate::ops::prelude::*;

const AFFINE_ROW: [f64; 3] = [0.0, 0.0, 1.0];

/// For keel_image_flip: exchanges left and right.
pub const KEEL_FLIP_HORIZONTAL: u32 = 1;
/// For keel_image_flip: exchanges top and bottom.
pub const KEEL_FLIP_VERTICAL: u32 = 2;

/// In keel_warp_options.flags: the matrix takes the result's pixels to the source's.
pub const KEEL_INVERSE_MAP: u32 = 1;

options! {
    WarpOptions as keel_warp_options {
        interpolation: Interpolation,
        /// The default is KEEL_BORDER_CONSTANT.
        border: BorderMode,
        flags: u32,
        border_value: f64,
    }
    first_size 24;
    dotnet WarpOptions options;
}

operation! {
    /// Resizes, so that the outer edges of the two images coincide. A size of 0 x 0 takes the destination's size.
    Resize as keel_image_resize { source: View, width: i32, height: i32, interpolation: Interpolation = 0 }
    dotnet Geometry -> T;
    matlab keel.image.resize;
    example(colour, 30, 20, KEEL_INTERPOLATE_AREA);
}

operation! {
    /// Flips by KEEL_FLIP_HORIZONTAL, KEEL_FLIP_VERTICAL or both.
    Flip as keel_image_flip { source: View, flags: u32 }
    dotnet Geometry by_hand;
    example(colour, KEEL_FLIP_VERTICAL);
}

operation! {
    /// Rotates anticlockwise by any number of quarter turns; -1 is one clockwise.
    Rotate90 as keel_image_rotate90 { source: View, quarter_turns: i32 = 1 }
    dotnet Geometry -> T;
    example(colour, 1);
}

operation! {
    /// Warps by a row-major 2 x 3 matrix, which takes the source's (x, y, 1) to the result's. The first pixel's centre
    /// is (0, 0). A size of 0 x 0 takes the destination's size, or else the source's.
    WarpAffine as keel_image_warp_affine {
        source: View, matrix: Vec<f64> [2, 3], width: i32 = 0, height: i32 = 0, options: WarpOptions
    }
    dotnet Geometry -> T;
    matlab keel.image.warp;
    example(gray, shear, 0, 0);
}

operation! {
    /// Warps by a 3 x 3 matrix, and is otherwise as keel_image_warp_affine.
    WarpPerspective as keel_image_warp_perspective {
        source: View, matrix: Vec<f64> [3, 3], width: i32 = 0, height: i32 = 0, options: WarpOptions
    }
    dotnet Geometry -> T;
    matlab keel.image.warp;
    example(gray, tilt, 0, 0, interpolation = KEEL_INTERPOLATE_CUBIC);
}

operation! {
    /// Each pixel of the result is the source at that pixel's (map_x, map_y). The maps are f32 images of one channel.
    Remap as keel_image_remap { source: View, map_x: View, map_y: View, options: WarpOptions }
    dotnet Geometry by_hand;
    matlab keel.image.remap;
    example(colour, coordinates, coordinates);
}

/// With the source's type and channels. 0 x 0 stands for the destination's size, or else for `default`.
pub(super) fn sized(source: &Picture, asked: Pair<i32>, destination: Option<&Layout>, default: Pair) -> Result<Layout> {
    let size = match (asked, destination.map(Layout::shape)) {
        ([0, 0], Some([height, width, ..])) => [*width, *height],
        ([0, 0], _) => default,
        _ => asked.map(|side| side as usize),
    };
    source.layout_for(Form { size, ..source.form() })
}

/// For mappings that stay inside the source.
fn rearrange(steps: &mut Steps, source: &Picture, rows: Pair<[f64; 3]>, method: Interpolation, result: View) -> Result {
    let border = BorderMode::Replicate.with(0.0, source.dtype());
    resample(steps, source, Mapping::Matrix([rows[0], rows[1], AFFINE_ROW]), method, border, &result)
}

/// The factor and the offset that take a coordinate to itself, or to its mirror image.
fn mirror(is_mirrored: bool, length: usize) -> (f64, f64) {
    if is_mirrored { (-1.0, length as f64 - 1.0) } else { (1.0, 0.0) }
}

impl Operation for Resize {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        sized(&self.interpolation.picture(self.source)?, [self.width, self.height], destination, [0, 0])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let [y, x] = [0, 1].map(|axis| self.source.shape()[axis] as f64 / result.shape()[axis] as f64);
        let rows = [[x, 0.0, (x - 1.0) / 2.0], [0.0, y, (y - 1.0) / 2.0]];
        rearrange(steps, &Picture::new(self.source, "source")?, rows, self.interpolation, result)
    }
}

impl Operation for Flip {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let source = Picture::new(self.source, "source")?;
        check_flags(self.flags, KEEL_FLIP_HORIZONTAL | KEEL_FLIP_VERTICAL).and(source.layout_for(source.form()))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let source @ Picture { size: [width, height], .. } = Picture::new(self.source, "source")?;
        let (x, left) = mirror(self.flags & KEEL_FLIP_HORIZONTAL != 0, width);
        let (y, top) = mirror(self.flags & KEEL_FLIP_VERTICAL != 0, height);
        rearrange(steps, &source, [[x, 0.0, left], [0.0, y, top]], Interpolation::Nearest, result)
    }
}

impl Operation for Rotate90 {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let source @ Picture { size: [width, height], .. } = Picture::new(self.source, "source")?;
        sized(&source, [0, 0], None, if self.quarter_turns % 2 == 0 { [width, height] } else { [height, width] })
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let turns = self.quarter_turns.rem_euclid(4);
        if turns % 2 == 0 {
            let flags = if turns == 2 { KEEL_FLIP_HORIZONTAL | KEEL_FLIP_VERTICAL } else { 0 };
            return Flip { source: self.source, flags }.lower(steps, result);
        }
        let source @ Picture { size: [width, height], .. } = Picture::new(self.source, "source")?;
        let ((x, left), (y, top)) = (mirror(turns == 1, width), mirror(turns == 3, height));
        rearrange(steps, &source, [[0.0, x, left], [y, 0.0, top]], Interpolation::Nearest, result)
    }
}

/// `None` if it is singular: if its determinant is no more than the rounding of its terms.
pub(super) fn invert(matrix: &Matrix) -> Option<Matrix> {
    let products = |row: usize, column: usize| {
        let at = |down: usize, across: usize| matrix[(row + down) % 3][(column + across) % 3];
        (at(1, 1) * at(2, 2), at(1, 2) * at(2, 1))
    };
    let cofactor = |row, column| products(row, column).0 - products(row, column).1;
    let determinant: f64 = (0..3).map(|column| matrix[2][column] * cofactor(2, column)).sum();
    let terms =
        (0..3).map(|column| matrix[2][column].abs() * (products(2, column).0.abs() + products(2, column).1.abs()));
    let inverse: Matrix = std::array::from_fn(|row| std::array::from_fn(|column| cofactor(column, row) / determinant));
    let is_regular = determinant.abs() > 1e-13 * terms.sum::<f64>();
    (is_regular && inverse.as_flattened().iter().all(|value| value.is_finite())).then_some(inverse)
}

impl WarpOptions {
    pub(super) fn check(&self, source: View, known_flags: u32) -> Result<Picture> {
        check_flags(self.flags, known_flags)?;
        let is_area = self.interpolation == Interpolation::Area;
        ensure!(!is_area, Unsupported, "interpolation is area; a warp takes nearest, linear or cubic");
        self.interpolation.picture(source)
    }

    /// From the first two or all three rows of the caller's matrix.
    fn mapping(&self, matrix: &[f64]) -> Result<Mapping<'static>> {
        let rows: &[[f64; 3]] = matrix.as_chunks().0;
        ensure!(matrix.iter().all(|value| value.is_finite()), InvalidArgument, "matrix is {rows:?}; it must be finite");
        let matrix = [rows[0], rows[1], rows.get(2).copied().unwrap_or(AFFINE_ROW)];
        let inverse = invert(&matrix);
        ensure!(inverse.is_some(), InvalidArgument, "matrix is {rows:?}, which is singular; it must have an inverse");
        Ok(Mapping::Matrix(inverse.filter(|_| self.flags & KEEL_INVERSE_MAP == 0).unwrap_or(matrix)))
    }

    pub(super) fn lower(&self, steps: &mut Steps, source: View, mapping: Mapping, result: View) -> Result {
        let border = self.border.or(BorderMode::Constant).with(self.border_value, source.dtype);
        resample(steps, &Picture::new(source, "source")?, mapping, self.interpolation, border, &result)
    }
}

macro_rules! warps_by_matrix {
    ($($operation:ident),+) => {$(
        impl Operation for $operation {
            fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
                let source = self.options.check(self.source, KEEL_INVERSE_MAP)?;
                self.options.mapping(&self.matrix).and(sized(&source, [self.width, self.height], destination, source.size))
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                self.options.lower(steps, self.source, self.options.mapping(&self.matrix)?, result)
            }
        }
    )+};
}

warps_by_matrix!(WarpAffine, WarpPerspective);

impl Operation for Remap {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (source, xs) = (self.options.check(self.source, 0)?, &self.map_x);
        let is_table = xs.dtype == DType::F32 && matches!(xs.shape(), [_, _] | [_, _, 1]);
        ensure!(is_table, Unsupported, "map_x is {xs}; a map is f32, with the result's height and width");
        xs.check_matches("map_x", &self.map_y, "map_y")?;
        sized(&source, [0, 0], None, [xs.shape()[1], xs.shape()[0]])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        self.options.lower(steps, self.source, Mapping::Table([&self.map_x, &self.map_y]), result)
    }
}
