//! Singular values and eigenvalues, with their vectors.

use super::batch::{Batch, launch, make_identity, part, sides, spread_over, transposed, with_axis};
use super::factors::FactorSize;
use crate::device::routine::{MAX_JACOBI_SIDE, Task};
use crate::ops::lowering::{OperationWithResults, RoutineViews};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{KEEL_KEEP_AXES, ReduceOptions, Reduction};

operation! {
    /// Computes the singular values of each matrix, in descending order. Here and for eigenvalues, a matrix gives NaN
    /// if it has an element that is not finite, or if the method does not converge.
    SingularValues as keel_singular_values { source: View }
    dotnet Matrices -> Real;
    example(coordinates);
}

operation! {
    /// Factors each matrix as u * diag(values) * vh.
    Svd as keel_svd { source: View, size: FactorSize = 0 }
    results keel_svd_arrays {
        /// Its columns are orthonormal.
        u,
        /// They are real, and in descending order.
        values,
        /// Its rows are orthonormal.
        vh,
    };
    dotnet Matrices -> (T, Real, T);
    example(tall, KEEL_FACTOR_REDUCED);
}

operation! {
    /// Computes the real eigenvalues of each symmetric or Hermitian matrix, in ascending order. Only its lower triangle
    /// is used.
    HermitianEigenvalues as keel_hermitian_eigenvalues { source: View }
    dotnet Matrices -> Real;
    example(matrices);
}

operation! {
    /// Like keel_hermitian_eigenvalues, and gives the eigenvectors too.
    HermitianEigen as keel_hermitian_eigen { source: View }
    results keel_hermitian_eigen_arrays {
        /// They are real, and in ascending order.
        values,
        /// Orthonormal columns, one for each value.
        vectors,
    };
    dotnet Matrices -> (Real, T);
    example(matrices);
}

operation! {
    /// Computes the complex eigenvalues of each square matrix, in no set order.
    Eigenvalues as keel_eigenvalues { source: View }
    dotnet Matrices -> Complex;
    example(matrices);
}

operation! {
    /// Like keel_eigenvalues, and gives the right eigenvectors too.
    Eigen as keel_eigen { source: View }
    results keel_eigen_arrays {
        /// Complex. A real matrix's are real, or come in exactly conjugate pairs.
        values,
        /// Complex columns of length 1, one for each value.
        vectors,
    };
    dotnet Matrices -> (Complex, Complex);
    example(matrices);
}

/// The libraries' iterations may never end on NaN, and may overflow on large numbers. So they get each matrix scaled by
/// a power of two, or zeros in place of one that is not finite.
struct Scaled {
    batch: Batch,
    matrices: View,
    largest: View,
}

impl Scaled {
    fn load(steps: &mut Steps, batch: Batch, source: View) -> Result<Self> {
        let (largest, matrices) =
            (batch.largest(steps, source, false)?, batch.temporary(steps, batch.dtype, &sides(&source))?);
        let operands = [("x", Value::Array(source)), ("m", Value::Array(largest))];
        Map::new("isfinite(m) && m > 0 ? x / exp2(logb(m)) : 0", &operands, batch.dtype).lower(steps, matrices)?;
        Ok(Self { batch, matrices, largest })
    }

    /// Gives `info`, and the values, which are of that type.
    ///
    /// # Safety
    /// As for [`Batch::run`].
    unsafe fn run(&self, steps: &mut Steps, task: Task, dtype: DType, [b, c]: [Option<View>; 2]) -> Result<[View; 2]> {
        let values = self.batch.temporary(steps, dtype, &[sides(&self.matrices)[1]])?;
        let views = RoutineViews { a: Some(self.matrices), b, c, vectors: Some(values), ..Default::default() };
        // SAFETY: the caller's promise, and no matrix has more columns than rows.
        unsafe { self.batch.run(steps, task, views) }.map(|info| [info, values])
    }

    /// Writes an expression of `x`, or NaN for a matrix that has failed.
    fn give(&self, steps: &mut Steps, info: View, expression: &str, x: View, result: View) -> Result {
        let operands =
            [("x", Value::Array(x)), ("m", Value::Array(self.largest)), ("info", spread_over(info, &result)?)];
        Map::new(&format!("info == 0 && isfinite(m) ? {expression} : x * NAN"), &operands, result.dtype)
            .lower(steps, result)
    }

    fn give_values(&self, steps: &mut Steps, [info, values]: [View; 2], result: View) -> Result {
        let [values, result] = [with_axis(values, values.rank())?, with_axis(result, result.rank())?];
        self.give(steps, info, "x * exp2(logb(m))", values, result)
    }
}

fn svd(steps: &mut Steps, source: View, values: View, factors: Option<[View; 2]>) -> Result {
    let (batch, [rows, columns]) = (Batch::of(&[("source", &source)])?, sides(&source));
    if source.is_empty() {
        return factors.into_iter().flatten().try_for_each(|factor| make_identity(steps, factor));
    }
    if rows < columns {
        return svd(steps, transposed(source), values, factors.map(|[u, vh]| [vh, u].map(transposed)));
    }
    // Jacobi's method takes a whole batch at once, but is the slower for one matrix's values alone.
    let is_small = rows <= MAX_JACOBI_SIDE && (factors.is_some() || batch.count() > 1);
    let scaled = Scaled::load(steps, batch, source)?;
    let u_columns = factors.map_or(0, |[u, _]| sides(&u)[1]);
    let (task, room) = match is_small {
        true => (Task::JacobiSvd { has_vectors: factors.is_some() }, rows),
        false => (Task::Svd { u_columns }, u_columns),
    };
    let mut factor =
        |sides: [usize; 2]| (room > 0).then(|| scaled.batch.temporary(steps, source.dtype, &sides)).transpose();
    let found = [factor([rows, room])?, factor([columns; 2])?];
    // SAFETY: those are the sizes that the task gives.
    let outcome @ [info, _] = unsafe { scaled.run(steps, task, values.dtype, found) }?;
    if let (Some([u, vh]), [Some(left), Some(right)]) = (factors, found) {
        scaled.give(steps, info, "x", part(left, 0, sides(&u))?, u)?;
        let (expression, right) = if is_small { ("conj(x)", transposed(right)) } else { ("x", right) };
        scaled.give(steps, info, expression, right, vh)?;
    }
    scaled.give_values(steps, outcome, values)
}

/// The values are real for a Hermitian matrix, and otherwise complex.
fn eigen(steps: &mut Steps, source: View, values: View, vectors: Option<View>) -> Result {
    if source.is_empty() {
        return Ok(());
    }
    let ((batch, side), has_vectors) = (Batch::of_square(&source)?, vectors.is_some());
    let (scaled, is_hermitian) = (Scaled::load(steps, batch, source)?, values.dtype.class() == Class::Float);
    let (task, mut found) = match is_hermitian {
        true => (Task::HermitianEigen { has_vectors }, scaled.matrices),
        false => (Task::Eigen { has_vectors }, scaled.batch.temporary(steps, source.dtype, &[side; 2])?),
    };
    // SAFETY: there is room for the vectors.
    let outcome @ [info, scaled_values] = unsafe { scaled.run(steps, task, values.dtype, [Some(found), None]) }?;
    if let Some(vectors) = vectors {
        if vectors.dtype != found.dtype {
            let packed = std::mem::replace(&mut found, scaled.batch.temporary(steps, vectors.dtype, &[side; 2])?);
            let (name, stack) = (template!("unpack_eigenvectors", packed.dtype), scaled.batch.stack_of(&packed));
            // SAFETY: these are its parameters, and it has a thread for each element.
            unsafe {
                launch(
                    steps,
                    &name,
                    found.count(),
                    &[&stack, &scaled_values.pointer(), &packed.pointer(), &found.pointer()],
                )
            }?;
        }
        if is_hermitian {
            // cuSOLVER's rotations underflow on a matrix of low rank, and leave some vectors a millionth too long.
            let lengths = scaled.batch.temporary(steps, values.dtype, &[1, side])?;
            let options = ReduceOptions { axes: 1 << (found.rank() - 2), dtype: None, flags: KEEL_KEEP_AXES };
            Reduce { source: found, reduction: Reduction::Norm2, options }.lower(steps, lengths)?;
            let operands = [("x", Value::Array(found)), ("length", Value::Array(lengths))];
            Map::new("x / length", &operands, found.dtype).lower(steps, found)?;
        }
        scaled.give(steps, info, "x", found, vectors)?;
    }
    scaled.give_values(steps, outcome, values)
}

impl Operation for SingularValues {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (batch, [rows, columns]) = (Batch::of(&[("source", &self.source)])?, sides(&self.source));
        batch.result(batch.dtype.real(), &[rows.min(columns)])
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        svd(steps, self.source, result, None)
    }
}

impl OperationWithResults<3> for Svd {
    const RESULTS: [&'static str; 3] = ["u", "values", "vh"];

    fn describe(&self, _: [Option<&Layout>; 3]) -> Result<[Option<Layout>; 3]> {
        let Self { source, size } = *self;
        let (values, batch, [rows, columns]) =
            (SingularValues { source }.describe(None)?, Batch::of(&[("source", &source)])?, sides(&source));
        let u = batch.result(batch.dtype, &[rows, size.columns(rows, &source)])?;
        Ok([u, values, batch.result(batch.dtype, &[size.columns(columns, &source), columns])?].map(Some))
    }

    fn lower(&self, steps: &mut Steps, results: [Option<View>; 3]) -> Result {
        let [u, values, vh] = results.map(|view| view.expect("all are wanted"));
        svd(steps, self.source, values, Some([u, vh]))
    }
}

/// Implements an operation for the values alone and one for both, from the types of the two for each source.
macro_rules! eigen_operations {
    ($alone:ident, $both:ident, $values_type:expr, $vectors_type:expr) => {
        impl Operation for $alone {
            fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
                Batch::of_square(&self.source)
                    .and_then(|(batch, side)| batch.result($values_type(batch.dtype), &[side]))
            }

            fn lower(&self, steps: &mut Steps, result: View) -> Result {
                eigen(steps, self.source, result, None)
            }
        }

        impl OperationWithResults<2> for $both {
            const RESULTS: [&'static str; 2] = ["values", "vectors"];

            fn describe(&self, _: [Option<&Layout>; 2]) -> Result<[Option<Layout>; 2]> {
                let ((batch, side), values) =
                    (Batch::of_square(&self.source)?, $alone { source: self.source }.describe(None)?);
                Ok([values, batch.result($vectors_type(batch.dtype), &[side; 2])?].map(Some))
            }

            fn lower(&self, steps: &mut Steps, [values, vectors]: [Option<View>; 2]) -> Result {
                eigen(steps, self.source, values.expect("both are wanted"), vectors)
            }
        }
    };
}
eigen_operations!(HermitianEigenvalues, HermitianEigen, DType::real, std::convert::identity);
eigen_operations!(Eigenvalues, Eigen, DType::complex, DType::complex);
