//! LU with the determinant, Cholesky and QR.

use super::batch::{Batch, MAX_TINY_SIDE, copy, launch, make_identity, part, sides, spread_over, transposed};
use super::solve::succeed_with_zeros;
use crate::base::{Error, error};
use crate::device::routine::{Stack, Task};
use crate::ops::copy::Fill;
use crate::ops::lowering::{OperationWithResults, RoutineViews};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{ReduceOptions, Reduction};
use crate::ops::rows::write_as;
use crate::ops::triangles::{Triangle, TriangleSide};

choice! {
    /// How many columns an orthogonal factor has, for a matrix of m rows and n columns.
    FactorSize as keel_factor_size {
        /// The lesser of m and n.
        Reduced = 0 as KEEL_FACTOR_REDUCED,
        /// It is square.
        Full = 1 as KEEL_FACTOR_FULL,
    }
}

operation! {
    /// Factors each matrix a with partial pivoting, so that row i of lower * upper is row rows[i] of a. A singular
    /// matrix has such factors too.
    Lu as keel_lu { source: View }
    results keel_lu_arrays {
        /// Lower triangular, with ones on its diagonal.
        lower,
        /// Upper triangular.
        upper,
        /// i64, counted from 0.
        rows,
    };
    dotnet Matrices -> (T, T, long);
    example(matrices);
}

operation! {
    /// Computes the determinant of each square matrix.
    Determinant as keel_determinant { source: View }
    dotnet Matrices -> T;
    example(matrices);
}

operation! {
    /// Computes the Cholesky factor of each Hermitian matrix. The lower factor L gives the matrix as L times its
    /// adjoint, and the upper factor is that adjoint. Only the chosen triangle of the matrix is read. Without `status`,
    /// the call waits for the device, and fails if a matrix is not positive definite. Otherwise that matrix's factor is
    /// NaN, and `status`, which has an i32 for each matrix, gets 0 or the order of the first leading minor that is not
    /// positive.
    Cholesky as keel_cholesky { source: View, side: TriangleSide, status: Option<View> = 0 }
    dotnet Matrices -> T;
    example(matrices, KEEL_TRIANGLE_UPPER, statuses);
}

operation! {
    /// Factors each matrix as q * r.
    Qr as keel_qr { source: View, size: FactorSize = 0 }
    results keel_qr_arrays {
        /// Its columns are orthonormal.
        q,
        /// Upper triangular.
        r,
    };
    dotnet Matrices -> (T, T);
    example(tall, KEEL_FACTOR_FULL);
}

impl FactorSize {
    /// The columns of a factor with `side` rows.
    pub(super) fn columns(self, side: usize, matrices: &Layout) -> usize {
        if self == Self::Full { side } else { sides(matrices).into_iter().fold(side, usize::min) }
    }
}

/// Both factors in one matrix, and the pivots. Unless they `may_be_singular`, what follows a pivot of 0 has no meaning.
fn factor_lu(steps: &mut Steps, batch: &Batch, source: View, may_be_singular: bool) -> Result<[View; 2]> {
    let (factors, [rows, columns]) = (batch.load(steps, source)?, sides(&source));
    let pivots = batch.temporary(steps, DType::I32, &[rows.min(columns)])?;
    let is_batched = Task::Lu.listed(&Stack { dtype: batch.dtype, count: batch.count(), rows, columns }) > 0;
    let views = RoutineViews { a: Some(factors), vectors: Some(pivots), ..Default::default() };
    // SAFETY: there is a pivot for each element of the diagonal, and batched matrices are square.
    unsafe {
        match source.is_empty() {
            true => {}
            false if is_batched && (may_be_singular || rows <= MAX_TINY_SIDE) => {
                batch.eliminate(steps, factors, pivots, None)?
            }
            false => _ = batch.run(steps, Task::Lu, views)?,
        }
    }
    Ok([factors, pivots])
}

/// From the top left of the matrices.
fn take_triangle(steps: &mut Steps, matrices: View, side: TriangleSide, result: View) -> Result {
    Triangle { source: part(matrices, 0, sides(&result))?, side, diagonal: 0 }.lower(steps, result)
}

impl OperationWithResults<3> for Lu {
    const RESULTS: [&'static str; 3] = ["lower", "upper", "rows"];

    fn describe(&self, _: [Option<&Layout>; 3]) -> Result<[Option<Layout>; 3]> {
        let (batch, [rows, columns]) = (Batch::of(&[("source", &self.source)])?, sides(&self.source));
        let (dtype, shorter) = (batch.dtype, rows.min(columns));
        let [lower, upper] = [batch.result(dtype, &[rows, shorter])?, batch.result(dtype, &[shorter, columns])?];
        Ok([lower, upper, batch.result(DType::I64, &[rows])?].map(Some))
    }

    fn lower(&self, steps: &mut Steps, results: [Option<View>; 3]) -> Result {
        let ([lower, upper, rows], batch) =
            (results.map(|view| view.expect("all are wanted")), Batch::of(&[("source", &self.source)])?);
        let [factors, pivots] = factor_lu(steps, &batch, self.source, true)?;
        take_triangle(steps, factors, TriangleSide::Lower, lower)?;
        Fill::with(Scalar::Integer(1)).lower(steps, lower.with(lower.diagonal(0)))?;
        take_triangle(steps, factors, TriangleSide::Upper, upper)?;
        let stack = batch.stack_of(&factors);
        // SAFETY: these are its parameters, and it writes a gapless vector for each matrix.
        write_as(steps, &batch.result(DType::I64, &[stack[1]])?, rows, |steps, rows| unsafe {
            launch(steps, "trace_rows", rows.count(), &[&stack, &pivots.pointer(), &rows.pointer()])
        })
    }
}

impl Operation for Determinant {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        Batch::of_square(&self.source)?.0.result(self.source.dtype, &[])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (batch, side) = Batch::of_square(&self.source)?;
        let ([factors, pivots], diagonal) =
            (factor_lu(steps, &batch, self.source, false)?, batch.temporary(steps, batch.dtype, &[side])?);
        let (name, stack) = (template!("sign_diagonal", batch.dtype), batch.stack_of(&factors));
        // SAFETY: these are its parameters, and it has a thread for each element of the diagonals.
        unsafe {
            launch(
                steps,
                &name,
                diagonal.count(),
                &[&stack, &factors.pointer(), &pivots.pointer(), &diagonal.pointer()],
            )
        }?;
        let options = ReduceOptions { axes: 1 << result.rank(), dtype: None, flags: 0 };
        Reduce { source: diagonal, reduction: Reduction::Product, options }.lower(steps, result)
    }
}

fn not_positive_definite(order: i32, matrix: &str) -> Error {
    error!(Singular, "{matrix} is not positive definite: its leading minor of order {order} is not positive")
}

impl Operation for Cholesky {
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
        // The transpose of an upper factor is the lower factor of the transpose.
        let [source, result] =
            [self.source, result].map(|view| if self.side == TriangleSide::Upper { transposed(view) } else { view });
        let (batch, side) = Batch::of_square(&self.source)?;
        let factor = batch.load(steps, source)?;
        // SAFETY: the task has no other array.
        let info = unsafe { batch.run(steps, Task::Cholesky, RoutineViews { a: Some(factor), ..Default::default() }) }?;

        // A library may let NaN pass, which then reaches the last element.
        let (last, axis) = (side as i64 - 1, factor.rank() as i32 - 1);
        let corner = factor.with(factor.slice(axis - 1, last, 1, 1)?.slice(axis, last, 1, 1)?);
        let status @ Value::Array(statuses) = spread_over(info, &corner)? else { unreachable!("it is an array") };
        let operands =
            [("info", status), ("x", Value::Array(corner)), ("n", Value::Number(Scalar::Integer(side as i128), None))];
        Map::new("info != 0 || isfinite(real(x)) ? info : n", &operands, DType::I32).lower(steps, statuses)?;

        take_triangle(steps, factor, TriangleSide::Lower, factor)?;
        let operands = [("x", Value::Array(factor)), ("status", status)];
        Map::new("status != 0 ? x * NAN : x", &operands, result.dtype).lower(steps, result)?;
        batch.report(steps, info, self.status, not_positive_definite)
    }
}

impl OperationWithResults<2> for Qr {
    const RESULTS: [&'static str; 2] = ["q", "r"];

    fn describe(&self, _: [Option<&Layout>; 2]) -> Result<[Option<Layout>; 2]> {
        let (batch, [rows, columns]) = (Batch::of(&[("source", &self.source)])?, sides(&self.source));
        let inner = self.size.columns(rows, &self.source);
        Ok([batch.result(batch.dtype, &[rows, inner])?, batch.result(batch.dtype, &[inner, columns])?].map(Some))
    }

    fn lower(&self, steps: &mut Steps, results: [Option<View>; 2]) -> Result {
        let ([q, r], batch) =
            (results.map(|view| view.expect("both are wanted")), Batch::of(&[("source", &self.source)])?);
        if self.source.is_empty() {
            return make_identity(steps, q);
        }
        let (factors, basis) = (batch.load(steps, self.source)?, batch.temporary(steps, batch.dtype, &sides(&q))?);
        let views = RoutineViews { a: Some(factors), b: Some(basis), ..Default::default() };
        // SAFETY: the basis has that many columns.
        unsafe { batch.run(steps, Task::Qr { q_columns: sides(&q)[1] }, views) }?;
        take_triangle(steps, factors, TriangleSide::Upper, r)?;
        copy(steps, basis, false, q)
    }
}
