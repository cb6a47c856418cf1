//! The matrix product.

use super::batch::{Batch, copy, sides, transposed, with_axis};
use crate::device::routine::{Form, Product, Routine, Stored};
use crate::ops::copy::Fill;
use crate::ops::lowering::RoutineViews;
use crate::ops::prelude::*;

choice! {
    /// What is done to an operand's matrices before they are multiplied.
    MatrixForm as keel_matrix_form {
        /// Nothing.
        Plain = 0 as KEEL_MATRIX_PLAIN,
        /// They are transposed.
        Transposed = 1 as KEEL_MATRIX_TRANSPOSED,
        /// They are transposed and conjugated.
        Adjoint = 2 as KEEL_MATRIX_ADJOINT,
        /// They are conjugated.
        Conjugated = 3 as KEEL_MATRIX_CONJUGATED,
    }
}

choice! {
    /// How precisely f32 and its complex type are multiplied.
    ProductPrecision as keel_product_precision {
        /// With all of their bits.
        Full = 0 as KEEL_PRECISION_FULL,
        /// A GPU that has TF32 may round them to 11 bits first, which is several times as fast.
        Tf32 = 1 as KEEL_PRECISION_TF32,
    }
}

options! {
    MatmulOptions as keel_matmul_options {
        source_form: MatrixForm,
        other_form: MatrixForm,
        precision: ProductPrecision,
    }
    first_size 16;
}

operation! {
    /// Multiplies each matrix of `source` by one of `other`, which has the same type: f32, f64 or complex. Matrices lie
    /// along the last two axes, and the axes before those broadcast. A vector counts as a row on the left and as a
    /// column on the right, and the result then lacks that axis.
    Matmul as keel_matmul { source: View, other: View, options: MatmulOptions }
    dotnet Matrices -> T;
    example(matrices, matrices, other_form = KEEL_MATRIX_TRANSPOSED);
    example(patch, patch, source_form = KEEL_MATRIX_ADJOINT);
}

/// An operand as it is multiplied.
#[derive(Clone, Copy)]
pub(super) struct Factor {
    matrices: View,
    is_conjugated: bool,
}

impl Factor {
    pub fn new(matrices: View, form: MatrixForm) -> Self {
        let is_complex = matrices.dtype.class() == Class::Complex;
        let factor = Self {
            matrices,
            is_conjugated: is_complex && matches!(form, MatrixForm::Adjoint | MatrixForm::Conjugated),
        };
        if matches!(form, MatrixForm::Transposed | MatrixForm::Adjoint) { factor.transposed() } else { factor }
    }

    /// A vector gets its missing axis at `place`.
    fn of_operand(operand: View, form: MatrixForm, place: usize) -> Result<Self> {
        if operand.rank() != 1 {
            return Ok(Self::new(operand, form));
        }
        let is_conjugated = matches!(form, MatrixForm::Adjoint | MatrixForm::Conjugated);
        Ok(Self::new(
            with_axis(operand, place)?,
            if is_conjugated { MatrixForm::Conjugated } else { MatrixForm::Plain },
        ))
    }

    fn transposed(self) -> Self {
        Self { matrices: transposed(self.matrices), ..self }
    }

    /// `None` if the library cannot take it as it lies. That conjugates only what it transposes.
    fn stored(&self, batch: &Batch) -> Option<Stored> {
        let (size, matrix_step) = (self.matrices.dtype.size() as isize, batch.step_in(&self.matrices)?);
        let column_step_of = |matrices: View| {
            let ([rows, columns], [down, across]) = (sides(&matrices), *matrices.strides().last_chunk()?);
            let step = if columns == 1 { rows as isize * size } else { across };
            ((rows == 1 || down == size) && step % size == 0 && step / size >= rows as isize)
                .then_some((step / size) as usize)
        };
        let plain = column_step_of(self.matrices).filter(|_| !self.is_conjugated).map(|step| (Form::Plain, step));
        let other_form = if self.is_conjugated { Form::Adjoint } else { Form::Transposed };
        let (form, column_step) = plain.or_else(|| Some((other_form, column_step_of(transposed(self.matrices))?)))?;
        Some(Stored { form, column_step, matrix_step })
    }

    /// It is copied if it has to be.
    fn for_library(&self, steps: &mut Steps, batch: &Batch) -> Result<(View, Stored)> {
        if let Some(stored) = self.stored(batch) {
            return Ok((self.matrices, stored));
        }
        // One matrix for the whole batch stays one.
        let is_shared = sides(&self.matrices).iter().product::<usize>() == self.matrices.count();
        let own = if is_shared { &Batch::of(&[("it", &self.matrices)])? } else { batch };
        let copied = Self::new(own.temporary(steps, batch.dtype, &sides(&self.matrices))?, MatrixForm::Plain);
        copy(steps, self.matrices, self.is_conjugated, copied.matrices)?;
        Ok((copied.matrices, copied.stored(batch).expect("it is gapless")))
    }
}

/// The library's result is column-major. So it makes a row-major one as the transpose, from the factors' transposes.
fn in_order([left, right]: [Factor; 2], order: Order) -> [Factor; 2] {
    if order == Order::ColumnMajor { [left, right] } else { [right.transposed(), left.transposed()] }
}

/// The order of a result for which the fewest factors are copied.
fn best_order(batch: &Batch, factors: [Factor; 2]) -> Order {
    let copies =
        |order: &Order| in_order(factors, *order).iter().filter(|factor| factor.stored(batch).is_none()).count();
    [batch.order, Order::RowMajor, Order::ColumnMajor].into_iter().min_by_key(copies).expect("there are some")
}

pub(super) fn multiply(
    steps: &mut Steps,
    batch: &Batch,
    factors: [Factor; 2],
    allows_tf32: bool,
    result: View,
) -> Result {
    let inner = sides(&factors[0].matrices)[1];
    if inner == 0 || result.is_empty() {
        return Fill::with(Scalar::Integer(0)).lower(steps, result);
    }
    let as_it_lies = |order: Order| {
        let view = if order == Order::ColumnMajor { result } else { transposed(result) };
        let stored = Factor::new(view, MatrixForm::Plain).stored(batch)?;
        (stored.form == Form::Plain).then_some((order, view, stored))
    };
    let best = best_order(batch, factors);
    let Some((order, c, stored_c)) = [best, Order::RowMajor, Order::ColumnMajor].into_iter().find_map(as_it_lies)
    else {
        let gapless = steps.temporary(&batch.layout_in(best, batch.dtype, &sides(&result))?);
        multiply(steps, batch, factors, allows_tf32, gapless)?;
        return copy(steps, gapless, false, result);
    };
    let ([left, right], [rows, columns]) = (in_order(factors, order), sides(&c));
    let ((a, stored_a), (b, stored_b)) = (left.for_library(steps, batch)?, right.for_library(steps, batch)?);
    let (dtype, count, stored) = (batch.dtype, batch.count(), [stored_a, stored_b, stored_c]);
    let product = Product { dtype, count, rows, inner, columns, stored, allows_tf32 };
    let views = RoutineViews { a: Some(a), b: Some(b), c: Some(c), ..Default::default() };
    // SAFETY: each of the three is described as it lies.
    unsafe { steps.call_library(Routine::Product(product), views) }
}

impl Matmul {
    fn factors(&self) -> Result<(Batch, [Factor; 2])> {
        let Self { source, other, options } = *self;
        for (name, operand) in [("source", source), ("other", other)] {
            ensure!(operand.rank() > 0, InvalidArgument, "{name} is {operand}, but must be a vector or have matrices");
        }
        let [left, right] =
            [Factor::of_operand(source, options.source_form, 0)?, Factor::of_operand(other, options.other_form, 1)?];
        let matrices = |operand: View, factor: Factor| if operand.rank() == 1 { factor.matrices } else { operand };
        let batch = Batch::of(&[("source", &matrices(source, left)), ("other", &matrices(other, right))])?;
        let ([_, columns], [rows, _]) = (sides(&left.matrices), sides(&right.matrices));
        ensure!(
            columns == rows,
            InvalidArgument,
            "source is {source}, and other is {other}; as they are multiplied, the first has {columns} columns and the \
             second {rows} rows"
        );
        Ok((batch, [left, right]))
    }
}

impl Operation for Matmul {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let (batch, factors @ [left, right]) = self.factors()?;
        let kept = [(self.source, sides(&left.matrices)[0]), (self.other, sides(&right.matrices)[1])];
        let inner: smallvec::SmallVec<[_; 2]> =
            kept.iter().filter(|(operand, _)| operand.rank() > 1).map(|(_, side)| *side).collect();
        batch.layout_in(best_order(&batch, factors), batch.dtype, &inner).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, mut result: View) -> Result {
        let (batch, factors) = self.factors()?;
        if self.other.rank() == 1 {
            result = with_axis(result, result.rank())?;
        }
        if self.source.rank() == 1 {
            result = with_axis(result, result.rank() - 1)?;
        }
        multiply(steps, &batch, factors, self.options.precision == ProductPrecision::Tf32, result)
    }
}
