//! The batch of an operation on matrices, and the column-major stacks in which the libraries work on it.

use crate::array::MAX_RANK;
use crate::base::{Error, text};
use crate::device::routine::{Routine, Stack, Task};
use crate::ops::copy::{Copying, Fill};
use crate::ops::lowering::{Parameter, RoutineViews};
use crate::ops::map::{Map, Value};
use crate::ops::prelude::*;
use crate::ops::reduce::Reduce;
use crate::ops::reduction::{KEEL_KEEP_AXES, ReduceOptions, Reduction};
use smallvec::SmallVec;

const SOURCE: &str = cuda_source!("../complex.cuh", "matrices.cu");
/// As in matrices.cu.
const THREADS: usize = 256;
/// One thread factors such a matrix. It is `TINY` in matrices.cu.
pub const MAX_TINY_SIDE: usize = 6;
/// The libraries count in `int`.
pub const MAX_COUNT: usize = i32::MAX as usize;

type PerAxis = SmallVec<[usize; MAX_RANK]>;

#[derive(Clone)]
pub struct Batch {
    shape: PerAxis,
    /// Matrices are numbered in this order of the axes, which is the first operand's.
    fastest_first: PerAxis,
    /// Of each matrix of a new result. It is the first operand's too.
    pub order: Order,
    pub dtype: DType,
}

/// The rows and columns of each matrix.
pub fn sides(matrices: &Layout) -> [usize; 2] {
    *matrices.shape().last_chunk().expect("it has two axes")
}

pub fn transposed(matrices: View) -> View {
    let mut axes: SmallVec<[i32; MAX_RANK]> = (0..matrices.rank() as i32).collect();
    axes.swap(matrices.rank() - 2, matrices.rank() - 1);
    matrices.with(matrices.permute(&axes).expect("each axis is there once"))
}

/// The part of each matrix that has this size, from its first row and that column.
pub fn part(matrices: View, column: usize, [rows, columns]: [usize; 2]) -> Result<View> {
    let last = matrices.rank() as i32 - 1;
    Ok(matrices.with(matrices.slice(last - 1, 0, rows as i64, 1)?.slice(last, column as i64, columns as i64, 1)?))
}

/// With a new axis of length 1 at that place.
pub fn with_axis(view: View, place: usize) -> Result<View> {
    let mut shape: SmallVec<[i64; MAX_RANK]> = view.shape().iter().map(|length| *length as i64).collect();
    let mut strides: SmallVec<[i64; MAX_RANK]> = view.strides().iter().map(|stride| *stride as i64).collect();
    shape.insert(place, 1);
    strides.insert(place, 0);
    let mut layout = Layout::strided(view.dtype, &shape, &strides)?;
    layout.offset = view.offset;
    Ok(view.with(layout))
}

/// A value for each matrix or vector, with new last axes so that it broadcasts to `other`.
pub fn spread_over(values: View, other: &Layout) -> Result<Value> {
    (values.rank()..other.rank()).try_fold(values, with_axis).map(Value::Array)
}

/// It broadcasts the source.
pub fn copy(steps: &mut Steps, source: View, is_conjugated: bool, to: View) -> Result {
    match is_conjugated && source.dtype.class() == Class::Complex {
        false if source.shape() == to.shape() => Copying { source }.lower(steps, to),
        conjugates => Map::new(if conjugates { "conj(x)" } else { "x" }, &[("x", Value::Array(source))], to.dtype)
            .lower(steps, to),
    }
}

pub fn make_identity(steps: &mut Steps, matrices: View) -> Result {
    Fill::with(Scalar::Integer(0)).lower(steps, matrices)?;
    Fill::with(Scalar::Integer(1)).lower(steps, matrices.with(matrices.diagonal(0)))
}

/// Launches one of matrices.cu with that many threads.
///
/// # Safety
/// As for [`Steps::launch`].
pub unsafe fn launch(steps: &mut Steps, name: &str, threads: usize, parameters: &[&dyn Parameter]) -> Result {
    // SAFETY: the caller's promise.
    unsafe { steps.launch(SOURCE, name, grid([threads.div_ceil(THREADS), 1, 1], THREADS), parameters) }
}

impl Batch {
    /// Of named operands of one type, whose batches broadcast together.
    pub fn of(operands: &[(&str, &Layout)]) -> Result<Self> {
        let ((first_name, first), mut shape) = (operands[0], PerAxis::new());
        for (name, operand) in operands {
            ensure!(operand.rank() >= 2, InvalidArgument, "{name} is {operand}, but a matrix needs two axes");
            let is_fit = operand.dtype.is_fractional() && operand.dtype != DType::F16;
            ensure!(is_fit, Unsupported, "{name} is {operand}; convert it to f32 or f64 first");
            let has_one_type = operand.dtype == first.dtype;
            ensure!(
                has_one_type,
                InvalidArgument,
                "{name} is {operand}, but {first_name} is {first}; they need one type"
            );
            let own = &operand.shape()[..operand.rank() - 2];
            shape.insert_many(0, (shape.len()..own.len()).map(|_| 1));
            for (length, own) in shape.iter_mut().rev().zip(own.iter().rev()).filter(|(_, own)| **own != 1) {
                ensure!(
                    *length == 1 || length == own,
                    InvalidArgument,
                    "{name} is {operand}, and {first_name} is {first}; the axes before their last two do not broadcast"
                );
                *length = *own;
            }
        }
        let has_whole_batch = |layout: &&Layout| layout.shape()[..layout.rank() - 2] == shape[..];
        let fastest_first = match operands.iter().map(|(_, layout)| *layout).find(has_whole_batch) {
            Some(model) => model.fastest_first().into_iter().filter(|axis| *axis < shape.len()).collect(),
            None => (0..shape.len()).rev().collect(),
        };
        let has_rising_steps =
            |layout: &Layout| layout.strides().last_chunk().is_some_and(|[down, across]| down.abs() < across.abs());
        let model = operands.iter().map(|(_, layout)| *layout).find(|layout| !sides(layout).contains(&1));
        let order = if model.is_some_and(has_rising_steps) { Order::ColumnMajor } else { Order::RowMajor };
        Ok(Self { shape, fastest_first, order, dtype: first.dtype })
    }

    /// Of one operand, with the side of its square matrices.
    pub fn of_square(source: &Layout) -> Result<(Self, usize)> {
        let (batch, [rows, columns]) = (Self::of(&[("source", source)])?, sides(source));
        ensure!(rows == columns, InvalidArgument, "source is {source}, but its matrices must be square");
        Ok((batch, rows))
    }

    pub fn count(&self) -> usize {
        self.shape.iter().product()
    }

    /// Of a number, a vector or a matrix for each of the batch.
    pub fn layout_in(&self, order: Order, dtype: DType, inner: &[usize]) -> Result<Layout> {
        let (shape, first) = (PerAxis::from_iter(self.shape.iter().chain(inner).copied()), self.shape.len());
        let mut inner_axes: PerAxis = (first..shape.len()).collect();
        if order == Order::RowMajor {
            inner_axes.reverse();
        }
        Layout::ordered(dtype, &shape, inner_axes.into_iter().chain(self.fastest_first.iter().copied()))
    }

    /// The same for a new result.
    pub fn result(&self, dtype: DType, inner: &[usize]) -> Result<Layout> {
        self.layout_in(self.order, dtype, inner).map_err(|error| error.about("the result"))
    }

    /// The same for a library.
    pub fn temporary(&self, steps: &mut Steps, dtype: DType, inner: &[usize]) -> Result<View> {
        Ok(steps.temporary(&self.layout_in(Order::ColumnMajor, dtype, inner)?))
    }

    /// A copy for a library to overwrite.
    pub fn load(&self, steps: &mut Steps, matrices: View) -> Result<View> {
        let loaded = self.temporary(steps, self.dtype, &sides(&matrices))?;
        copy(steps, matrices, false, loaded).map(|()| loaded)
    }

    /// The greatest absolute value of each column, or else of each matrix, with its axes kept.
    pub fn largest(&self, steps: &mut Steps, source: View, is_by_column: bool) -> Result<View> {
        let (axes, columns) = if is_by_column { (0b01, sides(&source)[1]) } else { (0b11, 1) };
        let options = ReduceOptions { axes: axes << self.shape.len(), dtype: None, flags: KEEL_KEEP_AXES };
        let largest = self.temporary(steps, self.dtype.real(), &[1, columns])?;
        Reduce { source, reduction: Reduction::NormMax, options }.lower(steps, largest).map(|()| largest)
    }

    /// The elements from each of an operand's matrices to the next, if that is always the same and not negative.
    pub fn step_in(&self, operand: &Layout) -> Option<usize> {
        let (rank, mut step, mut matrices) = (self.shape.len() + 2, None, 1);
        for axis in self.fastest_first.iter().copied().filter(|axis| self.shape[*axis] > 1) {
            let stride = usize::try_from(operand.broadcast_stride(axis, rank)).ok()?;
            (step.get_or_insert(stride).checked_mul(matrices)? == stride).then_some(())?;
            matrices *= self.shape[axis];
        }
        Some(step.unwrap_or(0))
            .filter(|step| step.is_multiple_of(self.dtype.size()))
            .map(|step| step / self.dtype.size())
    }

    /// `Stack` in matrices.cu.
    pub fn stack_of(&self, matrices: &Layout) -> [usize; 3] {
        let [rows, columns] = sides(matrices);
        [self.count(), rows, columns]
    }

    /// Gives the `info` of each matrix.
    ///
    /// # Safety
    /// The views must be temporaries of this batch, with the sizes that the task gives, none of which may be 0.
    pub unsafe fn run(&self, steps: &mut Steps, task: Task, mut views: RoutineViews) -> Result<View> {
        let a = views.a.expect("every task has it");
        let [count, rows, columns] = self.stack_of(&a);
        let largest =
            [views.a, views.b, views.c].iter().flatten().map(|view| view.count() / count).fold(count, usize::max);
        ensure!(
            largest <= MAX_COUNT,
            Unsupported,
            "the matrices are {a}; a factorisation takes fewer than 2^31 of them, and of elements in each matrix and result"
        );
        let (stack, info) =
            (Stack { dtype: self.dtype, count, rows, columns }, self.temporary(steps, DType::I32, &[])?);
        // SAFETY: these are the kernel's parameters, and the list has room; the rest is the caller's promise.
        unsafe {
            if let listed @ 1.. = task.listed(&stack) {
                let (list, b) = (steps.temporary_vector(DType::U64, listed * count)?, views.b.filter(|_| listed > 1));
                let (a_bytes, b_bytes) = (a.bytes() / count, b.map_or(0, |b| b.bytes() / count));
                launch(
                    steps,
                    "list_matrices",
                    count,
                    &[&count, &a.pointer(), &a_bytes, &OrNull(b), &b_bytes, &list.pointer()],
                )?;
                views.list = Some(list);
            }
            steps
                .call_library(Routine::Matrices(stack, task), RoutineViews { info: Some(info), ..views })
                .map(|()| info)
        }
    }

    /// Task::Lu by Keel's own kernel, for square matrices. With `right_sides`, which it overwrites, it solves too.
    ///
    /// # Safety
    /// As for [`run`](Self::run), and there are right sides only if the matrices are tiny.
    pub unsafe fn eliminate(
        &self,
        steps: &mut Steps,
        matrices: View,
        pivots: View,
        right_sides: Option<View>,
    ) -> Result {
        let (stack @ [count, side, _], given) =
            (self.stack_of(&matrices), right_sides.map_or(0, |view| sides(&view)[1]));
        let team = if side <= MAX_TINY_SIDE { 1 } else { THREADS };
        let name = template!("eliminate", self.dtype, team);
        // SAFETY: these are its parameters; the rest is the caller's promise.
        unsafe {
            launch(
                steps,
                &name,
                count * team,
                &[&stack, &matrices.pointer(), &pivots.pointer(), &OrNull(right_sides), &given],
            )
        }
    }

    pub fn check_status(&self, status: Option<View>) -> Result {
        let wanted = self.result(DType::I32, &[])?;
        status.map_or(Ok(()), |status| status.check_matches("status", &wanted, "an i32 for each matrix"))
    }

    /// Hands the caller a temporary's statuses, or with nowhere to put them, fails for the first that is not 0.
    /// `error_for` gets that, and what to call its matrix.
    pub fn report(
        &self,
        steps: &mut Steps,
        found: View,
        status: Option<View>,
        error_for: fn(i32, &str) -> Error,
    ) -> Result {
        let Some(status) = status else {
            let (batch, remedy) = (self.clone(), "give it a status array");
            return steps
                .fail_unless_zero(found, remedy, move |number, value| error_for(value, &batch.name_of(number)));
        };
        steps.overwrite(&status);
        Copying { source: found }.lower(steps, status)
    }

    fn name_of(&self, mut number: usize) -> String {
        let mut index = self.shape.clone();
        for axis in self.fastest_first.iter().copied() {
            (index[axis], number) = (number % self.shape[axis], number / self.shape[axis]);
        }
        if index.is_empty() { "the matrix".into() } else { format!("the matrix at [{}]", text::listing(index)) }
    }
}
