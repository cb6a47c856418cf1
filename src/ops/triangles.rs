//! Triangles and diagonals of matrices, which lie along an array's last two axes.

use super::copy::{Copying, Fill};
use super::prelude::*;
use super::walk::Walk;

const SOURCE: &str = cuda_source!("complex.cuh", "walk.cuh", "triangles.cu");

choice! {
    /// One side of a matrix's diagonal, with the diagonal itself.
    TriangleSide as keel_triangle_side {
        /// Above it.
        Upper = 1 as KEEL_TRIANGLE_UPPER,
        /// Below it.
        Lower = 2 as KEEL_TRIANGLE_LOWER,
    }
}

operation! {
    /// Keeps one side of a diagonal in each matrix, and puts zeros in the rest. The matrices lie along the last two axes.
    /// `diagonal` is 0 for the main one, and positive above it. It may work in place.
    Triangle as keel_triangle { source: View, side: TriangleSide, diagonal: i64 = 0 }
    dotnet Arithmetic -> T;
    example(gray, KEEL_TRIANGLE_UPPER, 1);
}

operation! {
    /// Takes a diagonal of each matrix, as one axis in place of the last two. `diagonal` is as for keel_triangle.
    Diagonal as keel_diagonal { source: View, diagonal: i64 = 0 }
    dotnet Arithmetic -> T;
    example(gray, 2);
}

operation! {
    /// Makes square matrices with the source's last axis on a diagonal, and zeros elsewhere. `diagonal` is as for
    /// keel_triangle.
    DiagonalMatrix as keel_diagonal_matrix { source: View, diagonal: i64 = 0 }
    dotnet Arithmetic -> T;
    example(table, 1);
}

fn check_matrices(source: &Layout) -> Result {
    ensure!(source.rank() >= 2, InvalidArgument, "source is {source}, but a matrix needs two axes");
    Ok(())
}

impl Operation for Triangle {
    const OVERLAP: Overlap = Overlap::InPlace;

    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        check_matrices(&self.source)?;
        Layout::ordered(self.source.dtype, self.source.shape(), self.source.fastest_first())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        let (source, sign) = (&self.source, if self.side == TriangleSide::Upper { 1 } else { -1 });
        let band = |axis: usize| [sign, -sign].get(source.rank() - 1 - axis).copied().unwrap_or(0);
        let walk = Walk::new(result, |axis| [source.strides()[axis], band(axis)]);
        let furthest = source.count() as i64;
        let corner = -(sign as i64) * self.diagonal.clamp(-furthest, furthest);
        let triangle = Struct(&[&walk.axes.strided(source, 1), &walk.axes.strides(2), &corner]);
        let name = template!("keep_triangle", source.dtype.as_bits());
        // SAFETY: these are its parameters, and the two views have one shape.
        unsafe { steps.launch(SOURCE, &name, walk.grid(), &[&walk, &triangle]) }
    }
}

impl Operation for Diagonal {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        check_matrices(&self.source).map(|()| self.source.diagonal(self.diagonal).packed())
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        Copying { source: self.source.with(self.source.diagonal(self.diagonal)) }.lower(steps, result)
    }
}

impl Operation for DiagonalMatrix {
    fn describe(&self, _: Option<&Layout>) -> Result<Layout> {
        let source = &self.source;
        ensure!(source.rank() > 0, InvalidArgument, "source is {source}, but a diagonal needs an axis");
        let mut shape: smallvec::SmallVec<[i64; 9]> = source.shape().iter().map(|length| *length as i64).collect();
        let side = shape.pop().expect("it has an axis").saturating_add(self.diagonal.saturating_abs());
        shape.extend([side; 2]);
        Layout::dense(source.dtype, &shape, source.nearest_order()).map_err(|error| error.about("the result"))
    }

    fn lower(&self, steps: &mut Steps, result: View) -> Result {
        Fill::with(Scalar::Integer(0)).lower(steps, result)?;
        Copying { source: self.source }.lower(steps, result.with(result.diagonal(self.diagonal)))
    }
}
