//! The union-find forest over a mask's runs, which labelling and flooding share.

use super::picture::{Pair, Picture};
use crate::kernel::Grid;
use crate::ops::lowering::{Arguments, Parameter, Pointer};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "forest.cuh", "forest.cu");
/// As in forest.cuh.
pub const THREADS: usize = 256;
const TILE: Pair = [8, 32];
const RUNS: usize = 16;

/// `Forest` in forest.cuh.
pub struct Forest {
    nodes: View,
    pub words_across: usize,
    pub rows: usize,
    joins_corners: bool,
}

/// 0 stands for the operation's own.
pub fn check_connectivity(connectivity: i32) -> Result {
    ensure!(matches!(connectivity, 0 | 4 | 8), InvalidArgument, "connectivity is {connectivity}; it must be 4 or 8");
    Ok(())
}

impl Forest {
    /// The size is in the kernels' orientation.
    pub fn new(steps: &mut Steps, [width, rows]: Pair, joins_corners: bool) -> Result<Self> {
        let words = width.div_ceil(32) * rows;
        let nodes = steps.temporary_vector(DType::I32, words * (RUNS + 2) + words.div_ceil(THREADS))?;
        Ok(Self { nodes, words_across: width.div_ceil(32), rows, joins_corners })
    }

    pub fn words(&self) -> usize {
        self.words_across * self.rows
    }

    pub fn groups(&self) -> usize {
        self.words().div_ceil(THREADS)
    }

    pub fn tiles(&self) -> Pair {
        [self.words_across.div_ceil(TILE[0]), self.rows.div_ceil(TILE[1])]
    }

    /// For a kernel that uses `WordPosition`.
    pub fn grid(&self) -> Grid {
        grid([self.tiles()[0], self.tiles()[1], 1], THREADS)
    }

    pub fn bits(&self) -> Pointer {
        self.part(RUNS)
    }

    fn part(&self, numbers_before_for_each_word: usize) -> Pointer {
        self.nodes.pointer().moved_by((size_of::<i32>() * self.words() * numbers_before_for_each_word) as isize)
    }

    /// The mask has the forest's size.
    pub fn join_pixels(&self, steps: &mut Steps, mask: &Picture) -> Result {
        // SAFETY: these are their parameters, and the forest has room for every word of the mask.
        unsafe {
            steps.launch(SOURCE, &template!("join_within_tiles", mask.element()), self.grid(), &[self, mask])?;
            steps.launch(SOURCE, "join_across_tiles", self.grid(), &[self])
        }
    }

    /// Earlier steps have written its bits. `seeds` is laid out as they are, and with none the border's pixels are the seeds.
    pub fn join_to_seeds(&self, steps: &mut Steps, seeds: Option<View>, width: usize) -> Result {
        // SAFETY: these are their parameters, and each keeps within the forest and the seeds.
        unsafe {
            steps.launch(SOURCE, "join_seeded_within_tiles", self.grid(), &[self, &OrNull(seeds), &(width as i32)])?;
            steps.launch(SOURCE, "join_across_tiles", self.grid(), &[self])?;
            steps.launch(SOURCE, "shorten_paths", self.grid(), &[self])
        }
    }
}

impl Parameter for Forest {
    fn write(&self, to: &mut Arguments) {
        let [bits, parents, roots, group_roots] = [RUNS, 0, RUNS + 1, RUNS + 2].map(|before| self.part(before));
        let sizes = [self.words_across as i32, self.rows as i32, self.joins_corners.into(), 0];
        Struct(&[&bits, &parents, &roots, &group_roots, &sizes]).write(to);
    }
}
