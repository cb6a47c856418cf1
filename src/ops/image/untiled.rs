//! The baseline for windows too large for a tile.

use super::border::Border;
use super::picture::Picture;
use super::stencil::Window;
use crate::kernel::Grid;
use crate::ops::prelude::*;
use bytemuck::cast_slice;

const SOURCE: &str = cuda_source!("image.cuh", "untiled.cu");
const BLOCK: [usize; 2] = [32, 8];
/// What a kernel's 4 KiB of parameters have room for.
pub const MAX_TAPS: usize = 961;

/// Weights and cells go row by row.
#[derive(Clone, Copy)]
pub enum Fold<'a> {
    Weigh { weights: &'a [f32], scale: f32, offset: f32 },
    Pick { cells: &'a [bool], is_most: bool },
}

/// `result` has the source's shape.
pub fn fold(steps: &mut Steps, source: &Picture, window: Window, fold: Fold, border: Border, result: &View) -> Result {
    // `Window` in untiled.cu.
    let mut words = [0u32; 6 + MAX_TAPS];
    let (head, taps) = words.split_at_mut(6);
    head[..4].copy_from_slice([window.size, window.anchor].map(|pair| pair.map(|side| side as u32)).as_flattened());
    let (kind, out) = match fold {
        Fold::Weigh { weights, scale, offset } => {
            head[4..].copy_from_slice(cast_slice(&[scale, offset]));
            taps[..weights.len()].copy_from_slice(cast_slice(weights));
            ("WEIGH", type_name(result.dtype))
        }
        Fold::Pick { cells, is_most } => {
            cells.iter().enumerate().for_each(|(at, cell)| taps[at / 32] |= u32::from(*cell) << (at % 32));
            (if is_most { "MOST" } else { "LEAST" }, source.element())
        }
    };
    let name = template!("untiled", source.element(), out, kind);
    let ([width, height], step) = (source.orient(source.size), source.step());
    let grid = Grid {
        size: [width * step, height, source.planes()].map(|length| length as i64),
        is_exact: false,
        block: Some([BLOCK[0] as i64, BLOCK[1] as i64, 1]),
        shared_bytes: 0,
    };
    // SAFETY: these are its parameters, and it keeps to the two images.
    unsafe { source.launch(steps, SOURCE, &name, grid, result, &[&border, &(step as i32), &words]) }
}

impl Window {
    /// One of the two passes that make up a separable window.
    pub(super) fn line(self, axis: usize) -> Self {
        let keep = |pair: [usize; 2], other| std::array::from_fn(|at| if at == axis { pair[at] } else { other });
        Self { size: keep(self.size, 1), anchor: keep(self.anchor, 0) }
    }
}
