//! Chooses the tiles of the two kernels in stencil.cuh, and launches them.

use super::border::Border;
use super::picture::{Pair, Picture, SHARED_BYTES, THREADS, tile_bytes};
use crate::kernel::Grid;
use crate::ops::lowering::Parameter;
use crate::ops::prelude::*;

/// In the kernel's orientation.
#[derive(Clone, Copy)]
pub struct Window {
    pub size: Pair,
    pub anchor: Pair,
}

impl Window {
    pub fn centred(size: Pair) -> Self {
        Self { size, anchor: size.map(|side| side / 2) }
    }
}

/// `Stencil` in stencil.cuh, with how its tile is shared out.
#[derive(Clone, Copy)]
pub struct Stencil<'a> {
    source: &'a Picture,
    window: Window,
    /// Of a block, in elements and rows.
    tile: Pair,
    /// Of a thread.
    patch: Pair,
    skeleton: &'static str,
}

impl<'a> Stencil<'a> {
    pub fn with_tile(source: &'a Picture, window: Window, tile: Pair, patch: Pair) -> Self {
        Self { source, window, tile, patch, skeleton: "windowed" }
    }

    /// `None` if no tile fits in shared memory. A patch has 4, 8 or 16 rows.
    pub fn windowed(source: &'a Picture, window: Window, out: DType, patch: Pair) -> Option<Self> {
        let tiles = Self::tiles([256 / source.dtype().size().min(2), 4 * patch[1].max(8)]);
        let mut stencils = tiles.map(|tile| Self::with_tile(source, window, tile, patch));
        stencils.find(|stencil| stencil.input_bytes() + stencil.output_bytes(out) <= SHARED_BYTES)
    }

    /// A tile is a little short of a power of two, so that with its margins the first pass fills whole warps.
    pub fn separable(source: &'a Picture, window: Window, middle: DType, out: DType) -> Option<Self> {
        let is_bytes = source.dtype().size() == 1;
        let largest = [if is_bytes { 240 } else { 112 }, 32];
        let patch = [if is_bytes { 16 } else { 8 }, 8];
        let mut stencils = Self::tiles(largest).map(|tile| Self { source, window, tile, patch, skeleton: "separable" });
        stencils.find(|stencil| {
            stencil.input_bytes().max(stencil.output_bytes(out)) + stencil.bytes_with_margins(middle, stencil.tile[1])
                <= SHARED_BYTES
        })
    }

    fn tiles([width, height]: Pair) -> impl Iterator<Item = Pair> {
        let narrow = width / 32 * 16;
        [[width, height], [narrow, height], [narrow, height / 2]].into_iter()
    }

    fn bytes_with_margins(&self, dtype: DType, rows: usize) -> usize {
        let (step, before) = (self.source.step(), self.window.anchor[0]);
        let margin = (before * step).next_multiple_of(16 / dtype.size());
        tile_bytes(dtype, margin + self.tile[0] + (self.window.size[0] - 1 - before) * step, rows)
    }

    fn input_bytes(&self) -> usize {
        self.bytes_with_margins(self.source.dtype(), self.tile[1] + self.window.size[1] - 1)
    }

    fn output_bytes(&self, out: DType) -> usize {
        tile_bytes(out, self.tile[0], self.tile[1])
    }

    /// Of a kernel whose template arguments are the stencil's three, and then `rest`.
    pub fn kernel_name(&self, kernel: &str, rest: &str) -> String {
        let Self { source, window, tile: [width, height], patch: [n, r], .. } = *self;
        let ([columns, rows], [left, top]) = (window.size, window.anchor);
        let stencil = template!("Stencil", source.element(), source.step(), width, height, columns, rows, left, top);
        template!(kernel, stencil, r, n, rest)
    }

    pub fn grid(&self) -> Grid {
        let [width, height] = self.source.orient(self.source.size);
        let across = (width * self.source.step()).div_ceil(self.tile[0]);
        grid([across, height.div_ceil(self.tile[1]), self.source.planes()], THREADS)
    }

    /// `filter` is the type in `source` that does the arithmetic.
    ///
    /// # Safety
    /// It must suit this window, with these `fields`. `result` must have the source's shape and the filter's type.
    pub unsafe fn launch(
        &self,
        steps: &mut Steps,
        source: &str,
        filter: &str,
        fields: &dyn Parameter,
        border: Border,
        result: &View,
    ) -> Result {
        let name = self.kernel_name(self.skeleton, filter);
        // SAFETY: both skeletons take these parameters, and keep to the two images.
        unsafe { self.source.launch(steps, source, &name, self.grid(), result, &[&border, fields]) }
    }
}

/// What a filter with no fields takes.
pub const NO_FIELDS: &dyn Parameter = &0u8;
