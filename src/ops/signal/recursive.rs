//! FIR and IIR filters over many channels.

use super::separable::Pass;
use super::{check_finite, result_type, working_type};
use crate::ops::lines::Lines;
use crate::ops::lowering::Parameter;
use crate::ops::padding::PadMode;
use crate::ops::prelude::*;

const SOURCE: &str = cuda_source!("../complex.cuh", "../lines.cuh", "recursive.cu");
/// As in recursive.cu.
const THREADS: usize = 32;
/// The delays must fit a thread's registers.
const MAX_ORDER: usize = 64;

operation! {
    /// Filters each line along `axis`, as SciPy's lfilter and MATLAB's filter do. `dtype` is the result's type. With 0
    /// it is the destination's, or else f32 or f64 as the source needs.
    ///
    /// `state` may be 0. Otherwise it holds each line's delays, and is updated, so that the next call carries on. It is
    /// f64, or complex f64 for a complex source. It has the source's shape, but along the axis the filter's order,
    /// which is one less than the longer list of coefficients. The order is at most 64, but for an FIR filter with no
    /// state.
    LinearFilter as keel_linear_filter {
        source: View,
        numerator: Vec<f64> [numerator_count <= 16383],
        numerator_count: i32,
        denominator: Vec<f64> [denominator_count <= 65],
        denominator_count: i32,
        axis: i32,
        state: Option<View>,
        dtype: Option<DType>,
    }
    dotnet Signals -> TResult;
    example(gray, line, 3, poles, 2, 1, 0, 0);
}

impl LinearFilter {
    fn order(&self) -> usize {
        self.numerator.len().max(self.denominator.len()) - 1
    }

    /// Whether each result is a plain sum, so that all can be made at once.
    fn is_correlation(&self) -> bool {
        self.denominator.len() == 1 && self.state.is_none()
    }

    /// Scaled so that the denominator begins with 1, and as long as the longer list.
    fn scaled(&self, coefficients: &[f64]) -> impl DoubleEndedIterator<Item = f64> {
        (0..=self.order()).map(|at| coefficients.get(at).map_or(0.0, |value| value / self.denominator[0]))
    }
}

impl Operation for LinearFilter {
    fn describe(&self, destination: Option<&Layout>) -> Result<Layout> {
        let Self { source, numerator, denominator, state, .. } = self;
        let (axis, order) = (source.check_axis(self.axis)?, self.order());
        check_finite("numerator", numerator)?;
        check_finite("denominator", denominator)?;
        ensure!(denominator[0] != 0.0, InvalidArgument, "denominator[0] is 0, but every coefficient is divided by it");
        ensure!(
            order <= MAX_ORDER || self.is_correlation(),
            Unsupported,
            "the filter's order is {order}; with feedback or a state, the limit is {MAX_ORDER}"
        );
        if let Some(state) = state {
            let mut shape = source.shape().to_vec();
            shape[axis] = order;
            let dtype = if source.dtype.class() == Class::Complex { DType::ComplexF64 } else { DType::F64 };
            state.check_matches(
                "state",
                &Layout::ordered(dtype, &shape, source.fastest_first())?,
                "the filter's state",
            )?;
        }
        let dtype = result_type(source, chosen_type(self.dtype, destination), working_type(source.dtype))?;
        Layout::ordered(dtype, source.shape(), source.fastest_first())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, axis) = (&self.source, self.axis as usize);
        if self.is_correlation() {
            let weights: Vec<f64> = self.scaled(&self.numerator).rev().collect();
            let pass = Pass { axis, weights: &weights, centre: self.order(), mode: PadMode::Constant, constant: 0.0 };
            return pass.lower(steps, source, result);
        }
        if let Some(state) = &self.state {
            ensure!(!steps.may_overlap(state, source), InvalidArgument, "state overlaps source; give it another array");
            steps.update(state);
        }
        let lines = Lines::along(axis, &[source, &result, self.state.as_ref().unwrap_or(source)]);
        let state = self.state.map(|state| lines.of(&state, 2));
        let state: &dyn Parameter = state.as_ref().map_or(&[0i64; 10], |state| state);
        let (others, from, to) = (lines.others(), lines.of(source, 0), lines.of(&result, 1));
        let all = Struct(&[&others, &from, &to, state, &[lines.count, lines.length]]);
        let coefficients: Vec<f64> = self.scaled(&self.numerator).chain(self.scaled(&self.denominator)).collect();
        let name = template!("filter_recursively", source.dtype, result.dtype, self.order());
        let blocks = grid([lines.count.div_ceil(THREADS), 1, 1], THREADS);
        // SAFETY: these are its parameters, and the three views have the same lines, of the lengths that it takes.
        unsafe { steps.launch(SOURCE, &name, blocks, &[&all, &Bytes(bytemuck::cast_slice(&coefficients), 8)]) }
    }
}
