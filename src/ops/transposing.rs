//! Chooses the tiles of transposing.cu, for a map whose arrays run along different axes, and those of transposing_words.cu.

use super::axes::{Axes, Axis};
use super::prelude::*;
use crate::array::MAX_RANK;

const IN_WORDS: &str = cuda_source!("transposing_words.cu");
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
        // Most of a tile that is larger than the plane would be idle, as for a batch of small matrices.
        let pixels = [4096, 1024, 256].into_iter().filter(|pixels| *pixels <= 2 * width * height).find(fits)?;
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

    /// Whether `copy_in_words` can make this copy: its elements are narrow, and lie together in long rows.
    pub fn suits_words(&self, size: usize) -> bool {
        let [channels, across, down, ..] = self.axes.all() else { return false };
        let are_neighbours = channels.length == 1 && [across.strides[0], down.strides[1]] == [size as isize; 2];
        size <= 2 && are_neighbours && across.length.min(down.length) >= 64
    }

    pub fn copy_in_words(mut self, steps: &mut Steps, source: &View, result: &View) -> Result {
        let (size, all) = (source.dtype.size(), self.axes.all());
        let (across, down, per_word) = (&all[1], &all[2], 4 / size);
        let outer = all[3..].iter().flat_map(|axis| axis.strides.iter().copied());
        let strides = outer.fold(across.strides[1] | down.strides[0], |bits, stride| bits | stride) as usize;
        let starts = steps.misalignment(source.pointer())? | steps.misalignment(result.pointer())?;
        let is_aligned = (strides | starts | ((across.length | down.length) * size)).is_multiple_of(4);
        // As in transposing_words.cu.
        self.tile = [1, if is_aligned { 128 } else { 128 - per_word }, 32 * per_word];
        let (axes, name) = (&self.axes, template!("transpose_words", source.dtype, is_aligned));
        let sides = [across.length, down.length];
        let (tiles, from, to) = (axes.shape(&self.tiles()), axes.strided(source, 1), axes.strided(result, 0));
        // SAFETY: these are its parameters, and it keeps within the sides, which both views have.
        unsafe { steps.launch(IN_WORDS, &name, grid([self.blocks(), 1, 1], 256), &[&tiles, &sides, &from, &to]) }
    }

    pub fn blocks(&self) -> usize {
        self.tiles().into_iter().chain(self.axes.all()[3..].iter().map(|axis| axis.length)).product()
    }

    /// How many lie along each of the first three axes.
    pub fn tiles(&self) -> [usize; 3] {
        std::array::from_fn(|axis| self.axes.all()[axis].length.div_ceil(self.tile[axis]))
    }
}
