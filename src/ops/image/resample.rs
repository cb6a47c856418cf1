//! Launches the one kernel behind resizing, turning, warping and remapping.

use super::border::Border;
use super::picture::{Pair, Picture, SHARED_BYTES, THREADS, tile_bytes};
use crate::kernel::Grid;
use crate::ops::interpolation::Interpolation;
use crate::ops::lowering::Parameter;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "tile.cuh", "sampling.cuh", "resample.cu");
/// As in sampling.cuh.
const FARTHEST: f64 = (1 << 28) as f64;
/// For when the source shrinks so much that the usual tile's box would not fit.
const SMALL_TILE: Pair = [32, 16];
/// A perspective's boxes differ from tile to tile.
const PERSPECTIVE_ROOM: usize = 28 << 10;

/// Takes a column vector (x, y, 1).
pub type Matrix = [[f64; 3]; 3];

/// From the result's pixels to the source's.
pub enum Mapping<'a> {
    Matrix(Matrix),
    Table(Pair<&'a View>),
    /// A type in `text`, which is resample.cu and more. A rigid one only turns and moves, by any angle.
    Other {
        text: &'static str,
        kind: &'a str,
        fields: &'a dyn Parameter,
        is_rigid: bool,
    },
}

/// `Affine` in resample.cu.
#[derive(Clone, Copy, bytemuck::NoUninit)]
#[repr(C)]
struct Affine {
    matrix: [[f64; 3]; 2],
    steps: [[i64; 2]; 2],
}

impl Interpolation {
    /// Only the nearest pixel is taken as it is, and so may have any type.
    pub(super) fn picture(self, source: View) -> Result<Picture> {
        if self == Self::Nearest { Picture::new(source, "source") } else { Picture::for_arithmetic(source, "source") }
    }

    /// In sampling.cuh.
    pub(super) fn name(self) -> &'static str {
        ["LINEAR", "NEAREST", "AREA", "CUBIC"][self as usize]
    }
}

impl Affine {
    /// `None` unless it is affine, and keeps every pixel within the range of the kernel's coordinates.
    fn new(matrix: &Matrix, size: Pair) -> Option<Self> {
        let [width, height] = size.map(|side| side as f64);
        let is_near = |[a, b, c]: &[f64; 3]| a.abs() * width + b.abs() * height + c.abs() < FARTHEST;
        let steps = [0, 1].map(|column| [0, 1].map(|row| (matrix[row][column] * 2f64.powi(32)).round() as i64));
        (matrix[2] == [0.0, 0.0, 1.0] && matrix[..2].iter().all(is_near))
            .then_some(Self { matrix: [matrix[0], matrix[1]], steps })
    }

    /// The shared memory that the box of such a tile can need. The kernel checks each box for itself.
    fn room(&self, source: &Picture, [width, height]: Pair, method: Interpolation) -> usize {
        let [across, down] = self.matrix.map(|[a, b, _]| {
            let footprint = match method {
                Interpolation::Area => a.abs() + b.abs() + 1.0,
                Interpolation::Cubic => 4.0,
                _ => 2.0,
            };
            (a.abs() * (width - 1) as f64 + b.abs() * (height - 1) as f64 + footprint).ceil().min(65536.0) as usize
        });
        tile_bytes(source.dtype(), across * source.step() + 15 / source.dtype().size(), down)
    }
}

fn orient(source: &Picture, matrix: Matrix) -> Matrix {
    let [first, second] = source.orient([0, 1]);
    [first, second, 2].map(|row| [first, second, 2].map(|column| matrix[row][column]))
}

/// `result` has the source's type and channels, and the size of a mapping's tables.
pub fn resample(
    steps: &mut Steps,
    source: &Picture,
    mapping: Mapping,
    method: Interpolation,
    border: Border,
    result: &View,
) -> Result {
    let size = source.orient([result.shape()[1], result.shape()[0]]);
    let pixel_bytes = source.step() * source.dtype().size();
    // A square tile has the smallest box when it is turned; a wide one makes the longest stores.
    let square = if pixel_bytes == 1 { [128, 64] } else { [64, 128 / pixel_bytes.next_power_of_two().min(8)] };
    let wide = [128, 64 / pixel_bytes.next_power_of_two().clamp(2, 16)];
    let spare = |[width, height]: Pair| SHARED_BYTES - tile_bytes(source.dtype(), width * source.step(), height);
    let text = if let Mapping::Other { text, .. } = mapping { text } else { SOURCE };
    let mut launch = |[width, height]: Pair, room: usize, kind: &str, fields: &dyn Parameter| {
        let name = template!("resample", source.element(), source.step(), width, height, method.name(), kind);
        let grid = grid([size[0].div_ceil(width), size[1].div_ceil(height), source.planes()], THREADS);
        let grid = Grid { shared_bytes: room as i64, ..grid };
        // SAFETY: these are its parameters. It keeps to the two images, to tables of the result's size, and to the room.
        unsafe { source.launch(steps, text, &name, grid, result, &[&border, &(room as i32), fields]) }
    };

    let fitting = |affine: &Affine, usual: Pair| {
        let mut rooms = [usual, SMALL_TILE].into_iter().map(|tile| (tile, affine.room(source, tile, method)));
        rooms.find(|(tile, room)| *room <= spare(*tile)).unwrap_or((SMALL_TILE, 0))
    };

    let matrix = match mapping {
        Mapping::Matrix(matrix) => orient(source, matrix),
        Mapping::Other { kind, fields, is_rigid: false, .. } => return launch(square, 0, kind, fields),
        Mapping::Other { kind, fields, .. } => {
            // No turn gives a tile a box that is wider or higher than its diagonal.
            let (across, down) = (square[1] as f64).atan2(square[0] as f64).sin_cos();
            let (tile, room) = fitting(&Affine { matrix: [[down, across, 0.0]; 2], steps: [[0; 2]; 2] }, square);
            return launch(tile, room, kind, fields);
        }
        Mapping::Table(tables) => {
            let [xs, ys] = source.orient(tables).map(|table| source.image(table));
            return launch(square, 0, "Table", &Struct(&[&xs, &ys]));
        }
    };
    let Some(affine) = Affine::new(&matrix, size) else {
        return launch(square, PERSPECTIVE_ROOM.min(spare(square)), "Perspective", &matrix);
    };
    let is_upright = matrix[0][1] == 0.0 && matrix[1][0] == 0.0;
    let (usual, kind) = if is_upright { (wide, "Affine<true>") } else { (square, "Affine<false>") };
    let (tile, room) = fitting(&affine, usual);
    launch(tile, room, kind, &affine)
}
