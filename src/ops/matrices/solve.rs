//! Solves and inverses: by LU for square matrices, and by QR for the others.
//!
//! Rounding seldom leaves a singular matrix a pivot of exactly 0. So each solve also solves a few *probes*, whose
//! solutions are known, and a matrix that gets those wrong is reported.

use super::batch::{
    Batch, MAX_COUNT, MAX_TINY_SIDE, copy, launch, make_identity, part, sides, spread_over, transposed, with_axis,
};
use super::product::{Factor, MatrixForm, multiply};
use crate::base::{Error, error};
use crate::device::routine::{Form, Task};
use crate::ops::copy::Fill;
use crate::ops::lowering::RoutineViews;
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;

/// As in matrices.cu.
const PROBES: usize = 3;
/// One thread takes too long over a longer row.
const MAX_UNSLICED_COLUMNS: usize = 64;
const MIN_SIDE_TO_APPEND: usize = 256;
const MAX_APPENDED_SIDES: usize = 32;

/// A solve's status: the matrix is so nearly singular that its result may have no correct digit.
pub const KEEL_MATRIX_ILL_CONDITIONED: u32 = 1;
/// A solve's status: the matrix is singular, or has an element that is not finite. Its result is NaN.
pub const KEEL_MATRIX_SINGULAR: u32 = 2;

operation! {
    /// Solves a x = b for each matrix a of `source`. `right_sides` is a vector b, or has matrices whose columns are such
    /// vectors; their batches broadcast. With more rows than columns, x has the least squared error. With fewer, it is the
    /// shortest solution. Without `status`, the call waits for the device, and fails if a matrix is singular or nearly
    /// so. Otherwise `status`, which has an i32 for each matrix, gets 0 or the reason.
    Solve as keel_solve { source: View, right_sides: View, status: Option<View> = 0 }
    dotnet Matrices -> T;
    example(matrices, matrices, statuses);
    example(tall, tall, statuses);
}

operation! {
    /// Computes the inverse of each square matrix. `status` is as for keel_solve.
    Inverse as keel_inverse { source: View, status: Option<View> = 0 }
    dotnet Matrices -> T;
    example(matrices, statuses);
}

/// Factors of matrices with at least as many rows as columns, and what has been solved with them.
struct Solved {
    /// LU's or R.
    factors: View,
    q: Option<View>,
    solutions: View,
    statuses: View,
}

fn error_for(status: i32, matrix: &str) -> Error {
    match status as u32 {
        KEEL_MATRIX_SINGULAR => error!(Singular, "{matrix} is singular, or has an element that is not finite"),
        KEEL_MATRIX_ILL_CONDITIONED => error!(
            Singular,
            "{matrix} is singular to working precision, so the result may have no correct digit. Scale its rows, use \
             f64 or keel_svd, or give a status array to have the result all the same"
        ),
        _ => error!(Internal, "{matrix} has the status {status}"),
    }
}

/// Right sides that are factored as further columns of their matrix come out exchanged and solved by L. That takes far
/// less time than the libraries' solve for a few sides, and so pays for the probes.
fn suits_appending(batch: &Batch, [rows, columns]: [usize; 2], right_sides: usize) -> bool {
    let fits = || rows * (columns + right_sides) <= MAX_COUNT;
    batch.count() == 1 && rows == columns && rows >= MIN_SIDE_TO_APPEND && right_sides <= MAX_APPENDED_SIDES && fits()
}

/// `pose` writes the `given` right sides.
fn factor_and_solve(
    steps: &mut Steps,
    batch: &Batch,
    matrices: View,
    is_conjugated: bool,
    given: usize,
    pose: impl FnOnce(&mut Steps, View) -> Result,
) -> Result<Solved> {
    let (stack @ [count, rows, columns], dtype, all) = (batch.stack_of(&matrices), batch.dtype, given + PROBES);
    let is_appended = suits_appending(batch, [rows, columns], all);
    let factored = batch.temporary(steps, dtype, &[rows, if is_appended { columns + all } else { columns }])?;
    let factors = part(factored, 0, [rows, columns])?;
    copy(steps, matrices, is_conjugated, factors)?;
    let (largest, types) =
        (batch.largest(steps, factors, true)?.pointer(), [dtype, dtype.real()].map(type_name).join(", "));
    let posed = match is_appended {
        true => part(factored, columns, [rows, all])?,
        false => batch.temporary(steps, dtype, &[rows, all])?,
    };
    let statuses = batch.temporary(steps, DType::I32, &[])?;
    pose(steps, part(posed, 0, [rows, given])?)?;
    let (views, mut q, mut solutions) = (RoutineViews { a: Some(factors), ..Default::default() }, None, posed);
    let solve_upper = Task::SolveUpper { sides: all, form: Form::Plain };
    // SAFETY: these are the kernels' parameters, and each temporary has the size that its task gives.
    unsafe {
        let parameters = Struct(&[&factors.pointer(), &largest, &posed.pointer(), &given, &statuses.pointer()]);
        let slices = if columns > MAX_UNSLICED_COLUMNS { 32 } else { 1 };
        launch(steps, &template!("pose_probes", types, slices), count * rows * slices, &[&stack, &parameters])?;
        if rows == columns && rows <= MAX_TINY_SIDE && given <= MAX_TINY_SIDE {
            let pivots = batch.temporary(steps, DType::I32, &[rows])?;
            batch.eliminate(steps, factors, pivots, Some(posed))?;
        } else if rows == columns {
            let views = RoutineViews { vectors: Some(batch.temporary(steps, DType::I32, &[rows])?), ..views };
            batch.run(steps, Task::Lu, RoutineViews { a: Some(factored), ..views })?;
            let rest = if is_appended { solve_upper } else { Task::SolveLu { sides: all } };
            batch.run(steps, rest, RoutineViews { b: Some(posed), ..views })?;
        } else {
            let basis = *q.insert(batch.temporary(steps, dtype, &[rows, columns])?);
            solutions = batch.temporary(steps, dtype, &[columns, all])?;
            batch.run(steps, Task::Qr { q_columns: columns }, RoutineViews { b: q, ..views })?;
            let projection = [Factor::new(basis, MatrixForm::Adjoint), Factor::new(posed, MatrixForm::Plain)];
            multiply(steps, batch, projection, false, solutions)?;
            batch.run(steps, solve_upper, RoutineViews { b: Some(solutions), ..views })?;
        }
        let parameters = Struct(&[&factors.pointer(), &largest, &solutions.pointer(), &given, &statuses.pointer()]);
        launch(steps, &template!("judge_probes", types), count * columns, &[&stack, &parameters])?;
    }
    Ok(Solved { factors, q, solutions: part(solutions, 0, [columns, given])?, statuses })
}

/// With the adjoint's factors Q and R, the shortest solution is Q times that of R's adjoint.
fn solve_wide(steps: &mut Steps, batch: &Batch, source: View, right_sides: View) -> Result<Solved> {
    let ([_, columns], [_, given]) = (sides(&source), sides(&right_sides));
    let solved = factor_and_solve(steps, batch, transposed(source), true, 0, |_, _| Ok(()))?;
    let (inner, solutions) = (batch.load(steps, right_sides)?, batch.temporary(steps, batch.dtype, &[columns, given])?);
    let views = RoutineViews { a: Some(solved.factors), b: Some(inner), ..Default::default() };
    // SAFETY: the right sides have a row for each of R's.
    unsafe { batch.run(steps, Task::SolveUpper { sides: given, form: Form::Adjoint }, views) }?;
    let factors = [solved.q.expect("it is not square"), inner].map(|matrices| Factor::new(matrices, MatrixForm::Plain));
    multiply(steps, batch, factors, false, solutions).map(|()| Solved { solutions, ..solved })
}

/// For a problem with no elements.
pub(super) fn succeed_with_zeros(steps: &mut Steps, status: Option<View>, result: View) -> Result {
    status.iter().for_each(|status| steps.overwrite(status));
    status.into_iter().chain([result]).try_for_each(|view| Fill::with(Scalar::Integer(0)).lower(steps, view))
}

impl Solved {
    fn give(&self, steps: &mut Steps, batch: &Batch, status: Option<View>, result: View) -> Result {
        let operands = [("x", Value::Array(self.solutions)), ("status", spread_over(self.statuses, &result)?)];
        Map::new(&format!("status == {KEEL_MATRIX_SINGULAR} ? x * NAN : x"), &operands, result.dtype)
            .lower(steps, result)?;
        batch.report(steps, self.statuses, status, error_for)
    }
}

impl Solve {
    fn as_columns(&self, view: View) -> Result<View> {
        if self.right_sides.rank() == 1 { with_axis(view, view.rank()) } else { Ok(view) }
    }

    fn batch(&self) -> Result<Batch> {
        Batch::of(&[("source", &self.source), ("right_sides", &*self.as_columns(self.right_sides)?)])
    }
}

impl Operation for Solve {
    const OVERLAP: Overlap = Overlap::Any;

    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (Self { source, right_sides, status }, batch) = (self, self.batch()?);
        let ([rows, columns], [length, given]) = (sides(source), sides(&*self.as_columns(*right_sides)?));
        ensure!(
            rows == length,
            InvalidArgument,
            "source is {source}, and right_sides is {right_sides}; a right side needs an element for each of the {rows} rows"
        );
        batch.check_status(*status)?;
        batch.result(batch.dtype, &[columns, given][..right_sides.rank().min(2)])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (batch, right_sides, result) =
            (self.batch()?, self.as_columns(self.right_sides)?, self.as_columns(result)?);
        let ([rows, columns], [_, given]) = (sides(&self.source), sides(&right_sides));
        if rows == 0 || result.is_empty() {
            return succeed_with_zeros(steps, self.status, result);
        }
        let solved = if rows < columns {
            solve_wide(steps, &batch, self.source, right_sides)
        } else {
            factor_and_solve(steps, &batch, self.source, false, given, |steps, to| copy(steps, right_sides, false, to))
        };
        solved?.give(steps, &batch, self.status, result)
    }
}

impl Operation for Inverse {
    const OVERLAP: Overlap = Overlap::Any;

    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (batch, side) = Batch::of_square(&self.source)?;
        batch.check_status(self.status)?;
        batch.result(batch.dtype, &[side, side])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        if result.is_empty() {
            return succeed_with_zeros(steps, self.status, result);
        }
        let (batch, side) = Batch::of_square(&self.source)?;
        factor_and_solve(steps, &batch, self.source, false, side, make_identity)?.give(
            steps,
            &batch,
            self.status,
            result,
        )
    }
}
