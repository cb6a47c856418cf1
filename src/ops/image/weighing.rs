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
        let Self { ref source, border, mut scale, offset, ref result } = *self;
        let [mut row, mut column] = source.orient(lines);
        let window = Window { size: [row.len(), column.len()], anchor: source.orient(anchor) };
        let is_small = window.size.iter().all(|side| *side <= MAX_TILED_SIDE);
        let stencil = Stencil::separable(source, window, DType::F32, result.dtype).filter(|_| is_small);
        let is_box = row.iter().chain(&column).all(|weight| *weight == 1.0);
        if !is_box || stencil.is_none() {
            self.make_headroom(&mut row, &mut scale);
            self.make_headroom(&mut column, &mut scale);
        }

        let sum = |steps: &mut Steps| lines::sum(steps, source, &window, [self.scale, offset], border, result);
        let weigh =
            |steps: &mut Steps| lines::weigh(steps, source, &window, [&row, &column], [scale, offset], border, result);
        let is_small_box = is_box && source.dtype() == DType::U8 && row.len() * column.len() * 255 <= u16::MAX.into();
        let in_halves = |steps: &mut Steps, stencil: Stencil| {
            let filter =
                format!("SmallBox<{}, {}, {}, {}>", type_name(result.dtype), source.step(), row.len(), column.len());
            // SAFETY: these are that filter's fields, and the result has the source's shape.
            unsafe { stencil.launch(steps, SOURCE, &filter, &[scale, offset], border, result) }
        };
        let halves = Stencil::separable(source, window, DType::U16, result.dtype).filter(|_| is_small && is_small_box);
        let ways = steps.ways().tuned_with(halves, in_halves);
        let ways = ways.tuned(stencil.is_none() && is_box && lines::can_sum(self.scale), sum);
        ways.tuned(stencil.is_none(), weigh).baseline(|steps| {
            if let Some(stencil) = stencil {
                let ([columns, rows], element, step) = (window.size, source.element(), source.step());
                let start =
                    format!("Separable<{element}, {}, {step}, {columns}, {rows}, {is_box}", type_name(result.dtype));
                // SAFETY: these are that filter's weights.
                return unsafe { self.tiled(steps, stencil, &start, scale, &[&row[..], &column].concat()) };
            }
            let (middle, down) =
                (source.temporary(steps, DType::F32)?, Fold::Weigh { weights: &column, scale: 1.0, offset: 0.0 });
            untiled::fold(steps, source, window.line(1), down, border, &middle.view)?;
            let (along, border) =
                (Fold::Weigh { weights: &row, scale, offset }, border.weighed(column.iter().sum(), DType::F32));
            untiled::fold(steps, &middle, window.line(0), along, border, result)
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
