//! The ways of applying a window of weights to an image.

use super::border::Border;
use super::lines;
use super::picture::{Pair, Picture};
use super::stencil::{Stencil, Window};
use super::untiled::{self, Fold};
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("image.cuh", "tile.cuh", "stencil.cuh", "linear.cu");
/// Beyond this a window no longer fits a thread's registers.
const MAX_TILED_SIDE: usize = 33;
/// A separable one is still quicker in a tile than by lines up to this, though no baseline has one.
const MAX_SEPARABLE_SIDE: usize = 45;

pub struct Weighing {
    pub source: Picture,
    pub border: Border,
    pub scale: f32,
    pub offset: f32,
    pub result: View,
}

impl Weighing {
    pub fn centred(&self, steps: &mut Steps, lines: Pair<Vec<f32>>) -> Result {
        let anchor = lines.each_ref().map(|line| line.len() / 2);
        self.separable(steps, lines, anchor)
    }

    pub fn separable(&self, steps: &mut Steps, lines: Pair<Vec<f32>>, anchor: Pair) -> Result {
        let Self { ref source, border, scale, offset, ref result } = *self;
        let lines = source.orient(lines);
        let window = Window { size: lines.each_ref().map(Vec::len), anchor: source.orient(anchor) };
        let ([columns, rows], step, out) = (window.size, source.step(), type_name(result.dtype));
        let stencil = |middle: DType, longest: usize| {
            Stencil::separable(source, window, middle, result.dtype).filter(|_| columns.max(rows) <= longest)
        };
        let is_box = lines.iter().flatten().all(|weight| *weight == 1.0);
        let ([mut row, mut column], mut raised_scale) = (lines, scale);
        self.make_headroom(&mut row, &mut raised_scale);
        self.make_headroom(&mut column, &mut raised_scale);

        let in_halves = |steps: &mut Steps, stencil: Stencil| {
            let filter = template!("SmallBox", out, step, columns, rows);
            // SAFETY: these are that filter's fields, and the result has the source's shape.
            unsafe { stencil.launch(steps, SOURCE, &filter, &[scale, offset], border, result) }
        };
        let in_tiles = |steps: &mut Steps, stencil: Stencil| {
            let start = format!("Separable<{}, {out}, {step}, {columns}, {rows}, {is_box}", source.element());
            let (scale, weights) =
                if is_box { (scale, vec![1.0; columns + rows]) } else { (raised_scale, [&row[..], &column].concat()) };
            // SAFETY: these are that filter's weights.
            unsafe { self.tiled(steps, stencil, &start, scale, &weights) }
        };
        let untiled = |steps: &mut Steps| {
            let middle = source.temporary(steps, DType::F32)?;
            let down = Fold::Weigh { weights: &column, scale: 1.0, offset: 0.0 };
            untiled::fold(steps, source, window.line(1), down, border, &middle.view)?;
            let along = Fold::Weigh { weights: &row, scale: raised_scale, offset };
            untiled::fold(
                steps,
                &middle,
                window.line(0),
                along,
                border.weighed(column.iter().sum(), DType::F32),
                result,
            )
        };

        let is_small_box = is_box && source.dtype() == DType::U8 && columns * rows * 255 <= u16::MAX.into();
        let small = stencil(DType::F32, MAX_TILED_SIDE);
        steps
            .ways()
            .tuned_with(stencil(DType::U16, MAX_TILED_SIDE).filter(|_| is_small_box), in_halves)
            .tuned_with(stencil(DType::F32, MAX_SEPARABLE_SIDE).filter(|_| small.is_none()), in_tiles)
            .tuned(small.is_none() && is_box && lines::can_sum(scale), |steps| {
                lines::sum(steps, source, &window, [scale, offset], border, result)
            })
            .tuned(small.is_none(), |steps| {
                lines::weigh(steps, source, &window, [&row, &column], [raised_scale, offset], border, result)
            })
            .baseline(|steps| match small {
                Some(stencil) => in_tiles(steps, stencil),
                None => untiled(steps),
            })
    }

    pub fn general(&self, steps: &mut Steps, weights: &[f32], size: Pair, anchor: Pair) -> Result {
        let Self { ref source, border, mut scale, offset, ref result } = *self;
        let window = Window { size: source.orient(size), anchor: source.orient(anchor) };
        let mut weights = source.orient_cells(size, |at| weights[at]);
        self.make_headroom(&mut weights, &mut scale);

        let is_small = size.iter().all(|side| *side <= MAX_TILED_SIDE);
        let Some(stencil) = Stencil::windowed(source, window, result.dtype, [8, 4]).filter(|_| is_small) else {
            return untiled::fold(
                steps,
                source,
                window,
                Fold::Weigh { weights: &weights, scale, offset },
                border,
                result,
            );
        };
        let start =
            format!("General<{}, {}, {}, {}", type_name(result.dtype), source.step(), window.size[0], window.size[1]);
        // SAFETY: these are that filter's weights.
        unsafe { self.tiled(steps, stencil, &start, scale, &weights) }
    }

    /// Moves a power of two from the weights to the scale, so that no sum of huge pixels overflows on its way to a
    /// result that fits. Other results keep every bit.
    fn make_headroom(&self, weights: &mut [f32], scale: &mut f32) {
        if self.source.dtype() != DType::F32 {
            return;
        }
        // Weights that are meant to add up to 1 may be a rounding over it.
        let gain = weights.iter().map(|weight| weight.abs()).sum::<f32>() * 0.9999;
        let headroom = gain.log2().ceil().exp2();
        if headroom > 1.0 && (*scale * headroom).is_finite() {
            weights.iter_mut().for_each(|weight| *weight /= headroom);
            *scale *= headroom;
        }
    }

    /// `start` is a filter of linear.cu, up to its last template argument, `SkipsZeros`.
    ///
    /// # Safety
    /// The filter must suit the stencil and the result's type, and have as many weights.
    unsafe fn tiled(&self, steps: &mut Steps, stencil: Stencil, start: &str, scale: f32, weights: &[f32]) -> Result {
        let fields = Struct(&[&[scale, self.offset], &Bytes(bytemuck::cast_slice(weights), 4)]);
        // SAFETY: both filters' fields are a scale, an offset and the weights, and the result has the source's shape.
        let launch = |steps: &mut Steps, end: &str| unsafe {
            stencil.launch(steps, SOURCE, &[start, end].concat(), &fields, self.border, &self.result)
        };
        let must_skip_zeros = self.source.dtype().class() == Class::Float && weights.contains(&0.0);
        steps.ways().tuned(must_skip_zeros, |steps| launch(steps, ", true>")).baseline(|steps| launch(steps, ">"))
    }
}
