//! Transforms, one signal and one axis at a time.

use super::Elements;
use crate::device::routine::{Fft, FftKind, Operands};
use faer::c64;
use rustfft::{FftDirection, FftPlannerScalar};

/// # Safety
/// The operands must be the transform's.
pub unsafe fn transform(fft: &Fft, operands: &Operands) {
    let (kind, [length, middle, last]) = (fft.kind, fft.lengths);
    let is_forward = matches!(kind, FftKind::Forward | FftKind::FromReal);
    let direction = if is_forward { FftDirection::Forward } else { FftDirection::Inverse };
    let mut planner = FftPlannerScalar::new();
    let plans = fft.lengths.map(|length| planner.plan_fft(length, direction));
    let scratch_length = plans.iter().map(|plan| plan.get_inplace_scratch_len()).fold(0, usize::max);
    let (mut scratch, mut line) = (vec![c64::ZERO; scratch_length], Vec::new());

    // `signal` has the rows of the spectrum, which for a real signal are only half as long.
    let width = if matches!(kind, FftKind::FromReal | FftKind::ToReal) { length / 2 + 1 } else { length };
    let (rows, mut signal) = (middle * last, vec![c64::ZERO; width * middle * last]);
    let side = |start, is_real: bool| match is_real {
        true => (Elements(start, fft.dtype.real()), length),
        false => (Elements(start, fft.dtype), width),
    };
    let ((from, from_width), (to, to_width)) =
        (side(operands.a, kind == FftKind::FromReal), side(operands.b, kind == FftKind::ToReal));
    for number in 0..fft.count {
        let place = |width: usize, row: usize, column: usize| match fft.is_interleaved {
            true => (row * width + column) * fft.count + number,
            false => (number * rows + row) * width + column,
        };
        for (row, held) in signal.chunks_mut(width).enumerate() {
            line.clear();
            // SAFETY: the caller's promise.
            line.extend((0..from_width).map(|column| unsafe { from.read(place(from_width, row, column)) }));
            if kind != FftKind::ToReal {
                plans[0].process_with_scratch(&mut line, &mut scratch);
            }
            held.copy_from_slice(&line[..width]);
        }
        for (plan, step) in
            [(&plans[1], width), (&plans[2], width * middle)].into_iter().filter(|(plan, _)| plan.len() > 1)
        {
            for block in signal.chunks_mut(step * plan.len()) {
                for first in 0..step {
                    line.clear();
                    line.extend(block[first..].iter().step_by(step));
                    plan.process_with_scratch(&mut line, &mut scratch);
                    block[first..].iter_mut().step_by(step).zip(&line).for_each(|(held, value)| *held = *value);
                }
            }
        }
        for (row, held) in signal.chunks(width).enumerate() {
            line.clear();
            line.extend(held);
            if kind == FftKind::ToReal {
                line.extend((width..length).map(|column| held[length - column].conj()));
                plans[0].process_with_scratch(&mut line, &mut scratch);
            }
            // SAFETY: the caller's promise.
            (0..to_width).for_each(|column| unsafe { to.write(place(to_width, row, column), line[column]) });
        }
    }
}
