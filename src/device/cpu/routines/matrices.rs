//! Products and factorisations, in the forms that LAPACK gives.

use super::Elements;
use crate::base::DType;
use crate::base::dtype::Class;
use crate::device::Address;
use crate::device::routine::{Form, Operands, Product, Stack, Task};
use faer::linalg::cholesky::llt::factor::LltError;
use faer::linalg::matmul::matmul;
use faer::traits::ComplexField;
use faer::{Accum, Mat, MatRef, Par, Side, c64};

/// A product is made from tiles of at most this side, so that its copies stay small.
const TILE: usize = 512;

/// f64 or its complex type.
trait Number: ComplexField<Real = f64, Canonical = Self> + Copy + Into<c64> {
    fn of(value: c64) -> Self;
}

impl Number for f64 {
    fn of(value: c64) -> Self {
        value.re
    }
}

impl Number for c64 {
    fn of(value: c64) -> Self {
        value
    }
}

/// A matrix in an operand. Whoever makes one promises that the operand has every element that is read or written.
#[derive(Clone, Copy)]
struct Matrix {
    elements: Elements,
    column_step: usize,
    form: Form,
}

impl Matrix {
    /// # Safety
    /// The operand must have every element that is read or written through the result.
    unsafe fn at(start: Address, dtype: DType, column_step: usize) -> Self {
        Self { elements: Elements(start, dtype), column_step, form: Form::Plain }
    }

    fn read<T: Number>(&self, [top, left]: [usize; 2], [rows, columns]: [usize; 2]) -> Mat<T> {
        // SAFETY: the maker's promise.
        let stored = |row: usize, column: usize| unsafe { self.elements.read(row + column * self.column_step) };
        Mat::from_fn(rows, columns, |row, column| {
            T::of(match self.form {
                Form::Plain => stored(top + row, left + column),
                Form::Transposed => stored(left + column, top + row),
                Form::Adjoint => stored(left + column, top + row).conj(),
            })
        })
    }

    fn write<T: Number>(&self, [top, left]: [usize; 2], values: MatRef<T>) {
        for (column, row) in (0..values.ncols()).flat_map(|column| (0..values.nrows()).map(move |row| (column, row))) {
            // SAFETY: the maker's promise.
            unsafe {
                self.elements.write(top + row + (left + column) * self.column_step, values[(row, column)].into())
            };
        }
    }
}

/// In elements.
pub fn largest_tile(product: &Product) -> usize {
    let [rows, inner, columns] = [product.rows, product.inner, product.columns].map(|side| side.min(TILE));
    (rows * inner).max(inner * columns).max(rows * columns)
}

/// # Safety
/// The operands must be the product's.
pub unsafe fn multiply(product: &Product, operands: &Operands) {
    for number in 0..product.count {
        let matrices = [0, 1, 2].map(|which| {
            let (start, stored) = ([operands.a, operands.b, operands.c][which], product.stored[which]);
            let start = start + (number * stored.matrix_step * product.dtype.size()) as u64;
            // SAFETY: the caller's promise.
            Matrix { form: stored.form, ..unsafe { Matrix::at(start, product.dtype, stored.column_step) } }
        });
        match product.dtype.class() {
            Class::Complex => multiply_in_tiles::<c64>(product, matrices),
            _ => multiply_in_tiles::<f64>(product, matrices),
        }
    }
}

fn multiply_in_tiles<T: Number>(product: &Product, [a, b, c]: [Matrix; 3]) {
    let tiles = |side: usize| (0..side).step_by(TILE).map(move |first| (first, TILE.min(side - first)));
    for (left, columns) in tiles(product.columns) {
        for (top, rows) in tiles(product.rows) {
            let mut sum = Mat::<T>::zeros(rows, columns);
            for (first, inner) in tiles(product.inner) {
                let (a, b) = (a.read::<T>([top, first], [rows, inner]), b.read::<T>([first, left], [inner, columns]));
                matmul(&mut sum, Accum::Add, a, b, T::of(c64::ONE), Par::Seq);
            }
            c.write([top, left], sum.as_ref());
        }
    }
}

/// # Safety
/// The operands must be the task's.
pub unsafe fn run(stack: &Stack, task: Task, operands: &Operands) {
    for operands in (0..stack.count).map(|index| operands.of_matrix(index, stack, task)) {
        // SAFETY: the caller's promise.
        unsafe {
            let info = match stack.dtype.class() {
                Class::Complex => run_one::<c64>(stack, task, &operands),
                _ => run_one::<f64>(stack, task, &operands),
            };
            if operands.info != 0 {
                (operands.info as *mut i32).write(info.err().unwrap_or(0) as i32);
            }
        }
    }
}

/// Fails with LAPACK's `info`.
///
/// # Safety
/// The operands must be one matrix's.
unsafe fn run_one<T: Number>(stack: &Stack, task: Task, operands: &Operands) -> Result<(), usize> {
    const CORNER: [usize; 2] = [0, 0];
    const NOT_CONVERGED: usize = 1;
    let Stack { dtype, rows, columns, .. } = *stack;
    // SAFETY: the caller's promise. Each task keeps to the sizes that `Task` gives for it.
    let (a, b, c, sides, values, complex_values) = unsafe {
        (
            Matrix::at(operands.a, dtype, rows),
            Matrix::at(operands.b, dtype, rows),
            Matrix::at(operands.c, dtype, columns),
            Matrix::at(operands.b, dtype, columns),
            Matrix::at(operands.vectors, dtype.real(), 0),
            Matrix::at(operands.vectors, dtype.complex(), 0),
        )
    };
    // SAFETY: the two tasks that use this have that many pivots.
    let pivots = || unsafe { std::slice::from_raw_parts_mut(operands.vectors as *mut i32, stack.shorter_side()) };
    let matrix = a.read::<T>(CORNER, [rows, columns]);
    match task {
        Task::Lu => a.write(CORNER, lu(matrix, pivots()).as_ref()),
        Task::SolveLu { sides: count } => {
            let mut solution = sides.read::<T>(CORNER, [columns, count]);
            for (row, pivot) in pivots().iter().enumerate() {
                faer::perm::swap_rows_idx(solution.as_mut(), row, *pivot as usize - 1);
            }
            matrix.solve_unit_lower_triangular_in_place(&mut solution);
            matrix.solve_upper_triangular_in_place(&mut solution);
            sides.write(CORNER, solution.as_ref());
        }
        Task::SolveUpper { sides: count, form } => {
            let (mut solution, triangle) = (sides.read::<T>(CORNER, [columns, count]), Matrix { form, ..a });
            match (form, triangle.read::<T>(CORNER, [columns; 2])) {
                (Form::Plain, upper) => upper.solve_upper_triangular_in_place(&mut solution),
                (_, lower) => lower.solve_lower_triangular_in_place(&mut solution),
            }
            sides.write(CORNER, solution.as_ref());
        }
        Task::Cholesky => {
            a.write(CORNER, matrix.llt(Side::Lower).map_err(|LltError::NonPositivePivot { index }| index + 1)?.L());
        }
        Task::Qr { q_columns } => {
            let qr = matrix.qr();
            a.write(CORNER, qr.thin_R());
            b.write(CORNER, if q_columns == rows { qr.compute_Q() } else { qr.compute_thin_Q() }.as_ref());
        }
        Task::Svd { u_columns: 0 } | Task::JacobiSvd { has_vectors: false } => {
            values.write(CORNER, column(&matrix.singular_values().map_err(|_| NOT_CONVERGED)?));
        }
        Task::Svd { .. } | Task::JacobiSvd { .. } => {
            let is_thin = task == Task::Svd { u_columns: columns };
            let svd = if is_thin { matrix.thin_svd() } else { matrix.svd() }.map_err(|_| NOT_CONVERGED)?;
            values.write(CORNER, svd.S().column_vector().as_mat());
            b.write(CORNER, svd.U());
            let adjoint = Mat::from_fn(columns, columns, |row, column| T::of(svd.V()[(column, row)].into().conj()));
            c.write(CORNER, if matches!(task, Task::Svd { .. }) { adjoint.as_ref() } else { svd.V() });
        }
        Task::HermitianEigen { has_vectors: false } => {
            values.write(CORNER, column(&matrix.self_adjoint_eigenvalues(Side::Lower).map_err(|_| NOT_CONVERGED)?));
        }
        Task::HermitianEigen { has_vectors: true } => {
            let eigen = matrix.self_adjoint_eigen(Side::Lower).map_err(|_| NOT_CONVERGED)?;
            values.write(CORNER, eigen.S().column_vector().as_mat());
            a.write(CORNER, eigen.U());
        }
        Task::Eigen { has_vectors } => {
            let (found, vectors) = eigen(&matrix).ok_or(NOT_CONVERGED)?;
            complex_values.write(CORNER, column(&found));
            if has_vectors {
                b.write(CORNER, vectors.as_ref());
            }
        }
    }
    Ok(())
}

fn column<T>(values: &[T]) -> MatRef<'_, T> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}

/// Both factors in one matrix.
fn lu<T: Number>(matrix: Mat<T>, pivots: &mut [i32]) -> Mat<T> {
    let lu = matrix.partial_piv_lu();
    if (0..pivots.len()).any(|at| lu.U()[(at, at)].into() == c64::ZERO) {
        return singular_lu(matrix, pivots);
    }
    // Row `at` of the factors is row `wanted[at]` of the matrix, which the exchanges so far have moved to `place`.
    let (wanted, mut place) = (lu.P().arrays().0, Vec::from_iter(0..matrix.nrows()));
    let mut rows = place.clone();
    for (at, pivot) in pivots.iter_mut().enumerate() {
        let other = place[wanted[at]];
        place.swap(rows[at], wanted[at]);
        rows.swap(at, other);
        *pivot = other as i32 + 1;
    }
    Mat::from_fn(
        matrix.nrows(),
        matrix.ncols(),
        |row, column| if row > column { lu.L() } else { lu.U() }[(row, column)],
    )
}

/// faer divides by a pivot of 0, where LAPACK passes over the column.
fn singular_lu<T: Number>(mut matrix: Mat<T>, pivots: &mut [i32]) -> Mat<T> {
    for (at, pivot) in pivots.iter_mut().enumerate() {
        let size = |row: &usize| matrix[(*row, at)].into().l1_norm();
        let largest = (at..matrix.nrows()).rev().max_by(|a, b| size(a).total_cmp(&size(b))).expect("there is a row");
        *pivot = largest as i32 + 1;
        faer::perm::swap_rows_idx(matrix.as_mut(), at, largest);
        let divisor = matrix[(at, at)].into();
        if divisor != c64::ZERO {
            let (_, above, mut left, rest) = matrix.as_mut().split_at_mut(at + 1, at + 1);
            left.as_mut().col_mut(at).iter_mut().for_each(|value| *value = T::of((*value).into().fdiv(divisor)));
            matmul(
                rest,
                Accum::Add,
                left.as_ref().subcols(at, 1),
                above.as_ref().subrows(at, 1),
                T::of(-c64::ONE),
                Par::Seq,
            );
        }
    }
    matrix
}

/// The values and the vectors of length 1, as [`Task::Eigen`] has them.
fn eigen<T: Number>(matrix: &Mat<T>) -> Option<(Vec<c64>, Mat<T>)> {
    let (eigen, side) = (matrix.eigen().ok()?, matrix.nrows());
    let (mut values, mut vectors): (Vec<c64>, _) =
        (eigen.S().column_vector().iter().copied().collect(), Mat::zeros(side, side));
    let mut at = 0;
    while at < side {
        let (vector, is_pair) = (eigen.U().col(at), T::IS_REAL && values[at].im != 0.0);
        let (length, sign) = (vector.norm_l2(), values[at].im.signum());
        for (row, value) in vector.iter().enumerate() {
            vectors[(row, at)] = T::of(value / length);
            if is_pair {
                vectors[(row, at + 1)] = T::of((sign * value.im / length).into());
            }
        }
        if is_pair {
            values[at].im *= sign;
            values[at + 1] = values[at].conj();
        }
        at += 1 + usize::from(is_pair);
    }
    Some((values, vectors))
}
