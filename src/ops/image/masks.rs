//! Turns a mask into what the kernels of erosion and dilation take.

use super::border::Border;
use super::picture::{Picture, SHARED_BYTES, THREADS};
use super::stencil::Window;
use crate::base::text;
use crate::kernel::Grid;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "tile.cuh", "lanes.cuh", "masks.cu");
/// As in masks.cu.
const MAX_STEPS: usize = 960;
const TILE_HEIGHT: usize = THREADS / 4;
const LOAD: u8 = 0;
const GROW: u8 = 1;
const LOOK_UP: u8 = 2;
/// In the usual shared memory, a taller part would leave its tile no room for a margin at the side.
const MAX_PART_ROWS: usize = 64;
/// With this much, the tallest mask is one part. Cutting it would double its runs.
const TALL_PART_BYTES: usize = 96 << 10;

/// The steps of masks.cu for one mask.
pub struct Runs {
    steps: Vec<[u8; 4]>,
    anchor: [usize; 2],
    part_rows: usize,
    /// Of a tile: its results in a row, and its bytes from row to row.
    width: usize,
    pitch: usize,
}

impl Runs {
    /// `cells` go row by row. `None` if the mask has more runs than a kernel's parameters have room for.
    pub fn of(source: &Picture, window: &Window, cells: &[bool], max_shared_bytes: usize) -> Option<Self> {
        let ([columns, rows], size) = (window.size, source.dtype().size());
        let (width, pixel_bytes) = (if size == 8 { 36 } else { 272 / size }, source.step() * size);
        let (part_rows, room) = match rows > MAX_PART_ROWS && max_shared_bytes >= TALL_PART_BYTES {
            true => (rows, TALL_PART_BYTES),
            false => (rows.div_ceil(rows.div_ceil(MAX_PART_ROWS)), SHARED_BYTES),
        };
        // A row begins up to a chunk before its first pixel, and its length is made odd.
        let margin_bytes = room / (TILE_HEIGHT + part_rows - 1) / 16 * 16 - width * size - 32;
        let part_columns = columns.div_ceil(columns.div_ceil(margin_bytes / pixel_bytes + 1));
        let pitch = (((width * size + (part_columns - 1) * pixel_bytes).div_ceil(16) + 1) | 1) * 16;

        let mut runs = Self { steps: Vec::new(), anchor: window.anchor, part_rows, width, pitch };
        for top in (0..rows).step_by(part_rows) {
            for left in (0..columns).step_by(part_columns) {
                let size = [part_columns.min(columns - left), part_rows.min(rows - top)];
                runs.add_part([left, top], size, |x, y| cells[(top + y) * columns + left + x]);
            }
        }
        (runs.steps.len() <= MAX_STEPS).then_some(runs)
    }

    fn add_part(
        &mut self,
        [left, top]: [usize; 2],
        [columns, rows]: [usize; 2],
        is_set: impl Fn(usize, usize) -> bool,
    ) {
        let mut runs = Vec::new();
        for x in 0..columns {
            let starts = (0..rows).filter(|y| is_set(x, *y) && (*y == 0 || !is_set(x, y - 1)));
            runs.extend(starts.map(|start| ((start..rows).take_while(|y| is_set(x, *y)).count(), x, start)));
        }
        runs.sort_unstable();
        let mut add = |action: u8, [a, b, c]: [usize; 3]| self.steps.push([action, a as u8, b as u8, c as u8]);
        if !runs.is_empty() {
            add(LOAD, [left, top, columns]);
        }
        let mut grown = 1;
        for (length, x, start) in runs {
            while length > 2 * grown {
                let more = (2 * grown).min(length - grown);
                add(GROW, [more / 2, more, 0]);
                grown += more;
            }
            add(LOOK_UP, [x, start, start + length - grown]);
        }
    }

    pub fn launch(
        mut self,
        steps: &mut Steps,
        source: &Picture,
        is_most: bool,
        border: Border,
        result: &View,
    ) -> Result {
        let [width, height] = source.orient(source.size);
        let blocks = [(width * source.step()).div_ceil(self.width), height.div_ceil(TILE_HEIGHT), source.planes()];
        let shared_bytes = (self.pitch * (TILE_HEIGHT + self.part_rows - 1)) as i64;
        let head =
            [self.anchor[0], self.anchor[1], self.part_rows, self.pitch, self.steps.len()].map(|number| number as i32);
        self.steps.resize(MAX_STEPS, [0; 4]);
        let name = template!("by_runs", source.element(), source.step(), is_most);
        let (grid, list) = (Grid { shared_bytes, ..grid(blocks, THREADS) }, Bytes(self.steps.as_flattened(), 4));
        // SAFETY: these are its parameters, each step keeps within the tile, and it keeps to the two images.
        unsafe { source.launch(steps, SOURCE, &name, grid, result, &[&border, &Struct(&[&head, &list])]) }
    }
}

/// A mask as `Masked` in morphology.cu takes it.
pub struct RowShapes {
    /// Its last three template arguments.
    pub lists: String,
    /// That the shapes add to their bases, in all.
    pub cells: usize,
}

impl RowShapes {
    pub fn of(cells: &[bool], columns: usize) -> Self {
        let rows = cells.chunks(columns).map(|row| row.iter().rfold(0, |bits, cell| bits << 1 | i32::from(*cell)));
        let mut shapes: Vec<i32> = rows.clone().filter(|bits| *bits != 0).collect();
        shapes.sort_by_key(|bits| (bits.count_ones(), *bits));
        shapes.dedup();
        let base_of = |at: usize| shapes[..at].iter().rposition(|earlier| earlier & !shapes[at] == 0);
        let number = |place: Option<usize>| place.map_or(-1, |place| place as i32);
        let bases = text::join((0..shapes.len()).map(|at| number(base_of(at))), ", ");
        let extras = (0..shapes.len()).map(|at| shapes[at] & !base_of(at).map_or(0, |base| shapes[base]));
        let rows = text::join(rows.map(|bits| number(shapes.iter().position(|shape| *shape == bits))), ", ");
        Self {
            cells: extras.clone().map(|bits| bits.count_ones() as usize).sum(),
            lists: format!("List<{bases}>, List<{}>, List<{rows}>", text::join(extras, ", ")),
        }
    }
}
