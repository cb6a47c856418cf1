//! Chooses the tiles of transposing.cu, for a map whose arrays run along different axes.

use super::axes::{Axes, Axis};
use crate::array::MAX_RANK;

/// Below this many elements the caches hold the arrays, and tiles gain nothing.
const MIN_ELEMENTS: usize = 1 << 16;
/// A thread holds its share of each in registers.
const MAX_ARRAYS: usize = 6;
const MAX_CHANNELS: usize = 4;
const MAX_STAGED_BYTES: usize = 36 << 10;

pub struct Tiling {
    /// The channels that all arrays keep together, or one; the destination's fastest axis; that of the arrays which
    /// cross it; and the rest.
    pub axes: Axes,
    /// Along the first three axes.
    pub tile: [usize; 3],
}

/// Of those from `first` on, the axis along which an array takes its shortest steps.
fn fastest_axis(axes: &[Axis], first: usize, array: usize) -> Option<usize> {
    let moving = (first..axes.len()).filter(|axis| axes[*axis].strides[array] != 0);
    moving.min_by_key(|axis| axes[*axis].strides[array].unsigned_abs())
}

impl Tiling {
    /// `sizes` are those of the arrays' elements, from the destination on. `None` if no array crosses it.
    pub fn choose(axes: &Axes, sizes: &[usize]) -> Option<Self> {
        let all = axes.all();
        if !(2..MAX_RANK).contains(&all.len())
            || sizes.len() > MAX_ARRAYS
            || axes.fastest().length * axes.rows() < MIN_ELEMENTS
        {
            return None;
        }
        let crossing_from = |first: usize| {
            let mut crossing = (1..sizes.len()).filter(|array| all[first].strides[*array] != 0);
            crossing
                .find_map(|array| fastest_axis(all, first, array).filter(|axis| *axis != first))
                .map(|down| (first, down))
        };
        let (across, down) =
            crossing_from(0).or_else(|| (all[0].length <= MAX_CHANNELS).then(|| crossing_from(1))?)?;
        let rest = (across + 1..all.len()).filter(|axis| *axis != down).map(Some);
        let axes = axes.in_order([(across == 1).then_some(0), Some(across), Some(down)].into_iter().chain(rest));

        let mut tiling = Self { axes, tile: [0; 3] };
        let [channels, width, height] = [0, 1, 2].map(|axis| tiling.axes.all()[axis].length);
        let staged: usize = (1..sizes.len()).filter(|array| tiling.crosses(*array)).map(|array| sizes[array]).sum();
        let fits = |pixels: &usize| pixels * channels <= 4096 && pixels * channels * staged <= MAX_STAGED_BYTES;
        let pixels = [4096, 1024, 256].into_iter().find(fits)?;
        // A short axis gets a short side, so that few threads are idle.
        let side_for = |length: usize| [4, 16].into_iter().find(|side| length <= *side).unwrap_or(pixels.isqrt());
        let tile_width = if width < height { side_for(width) } else { pixels / side_for(height) };
        tiling.tile = [channels, tile_width, pixels / tile_width];
        Some(tiling)
    }

    /// Whether the array is read down a tile, and goes through shared memory.
    pub fn crosses(&self, array: usize) -> bool {
        let [across, down] = [1, 2].map(|axis| self.axes.all()[axis].strides[array].unsigned_abs());
        array > 0 && 0 < down && down < across
    }

    /// Whether there are as many tiles down as across, and the operands are read both ways.
    pub fn pairs_mirror_images(&self, arrays: usize) -> bool {
        let [_, across, down] = self.tiles();
        across == down && (1..arrays).any(|array| !self.crosses(array))
    }

    /// How many lie along each of the first three axes.
    pub fn tiles(&self) -> [usize; 3] {
        std::array::from_fn(|axis| self.axes.all()[axis].length.div_ceil(self.tile[axis]))
    }
}
