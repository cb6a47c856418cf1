//! Calls of a numerical library: cuFFT, cuBLAS and cuSOLVER on a GPU, and Rust crates on `cpu`.
//!
//! A routine is a value with all of a call's sizes, so that it can be recorded and sent to a worker. Its matrices are
//! column-major, its element types are f32, f64 and their complex types, and none of its sizes is 0.

use super::Address;
use crate::base::DType;
use serde::{Deserialize, Serialize};

/// The most axes of one transform.
pub const MAX_FFT_RANK: usize = 3;
/// The most rows and columns of a matrix for Jacobi's method, which does all of a stack at once.
pub const MAX_JACOBI_SIDE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Routine {
    Fft(Fft),
    Product(Product),
    Matrices(Stack, Task),
}

/// Where a routine's arrays are, with 0 for those that it does not have.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable, Serialize, Deserialize)]
#[repr(C)]
pub struct Operands {
    pub a: Address,
    pub b: Address,
    pub c: Address,
    /// A vector for each matrix of a stack, as long as its shorter side: pivots, or singular values or eigenvalues.
    pub vectors: Address,
    /// An i32 for each matrix of a stack. It gets LAPACK's `info`, which is 0 for success.
    pub info: Address,
    /// If [`Task::listed`] asks for it: the address of each matrix of `a`, and then of each matrix of `b`.
    pub list: Address,
    /// Scratch memory, of the size that the routine's plan gave.
    pub work: Address,
    pub work_bytes: u64,
}

/// From `a` to `b`, with no scaling. A complex transform may work in place, and one to reals overwrites `a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fft {
    /// The complex type.
    pub dtype: DType,
    pub kind: FftKind,
    /// Of the signal, fastest first, with 1 for the axes that it lacks. A real signal's spectrum has half of the first.
    pub lengths: [usize; MAX_FFT_RANK],
    pub count: usize,
    /// Whether complex signals lie element by element in turn, and not one after another.
    pub is_interleaved: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum FftKind {
    Forward,
    Inverse,
    FromReal,
    /// Its spectrum must be that of a real signal.
    ToReal,
}

/// `c` = `a` `b`, `count` times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Product {
    pub dtype: DType,
    pub count: usize,
    pub rows: usize,
    pub inner: usize,
    pub columns: usize,
    /// Of `a`, `b` and `c`. The last is plain.
    pub stored: [Stored; 3],
    pub allows_tf32: bool,
}

/// How the matrices of a product's operand lie in memory. Steps are in elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stored {
    pub form: Form,
    pub column_step: usize,
    pub matrix_step: usize,
}

/// What is done to a stored matrix before it is used. The values are cuBLAS's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Plain = 0,
    Transposed = 1,
    Adjoint = 2,
}

/// The matrices of `a`, with no gaps. Every array of a task has fewer than 2^31 elements for each of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Stack {
    pub dtype: DType,
    pub count: usize,
    pub rows: usize,
    pub columns: usize,
}

/// Each but the two solves overwrites `a`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Task {
    /// Leaves both factors in `a`. `vectors` gets the row that each row was exchanged with, as i32, counted from 1.
    Lu,
    /// Solves for the columns of `b` in place, with what `Lu` left. It overwrites `info`.
    SolveLu { sides: usize },
    /// The same with the upper triangle at the top of `a`.
    SolveUpper { sides: usize, form: Form },
    /// Reads and writes the lower triangle.
    Cholesky,
    /// Leaves R in the upper triangle of `a`, and puts that many columns of Q in `b`.
    Qr { q_columns: usize },
    /// For at least as many rows as columns. Unless `u_columns` is 0, `b` gets that many of U, and `c` gets V's adjoint.
    Svd { u_columns: usize },
    /// The same for small matrices. `b` and `c` are as large as all of U and of V itself.
    JacobiSvd { has_vectors: bool },
    /// Reads the lower triangle, gives real values in rising order, and leaves the eigenvectors in `a`.
    HermitianEigen { has_vectors: bool },
    /// Gives complex values, and the eigenvectors in `b`. A real matrix's conjugate pair, positive first, has a column
    /// for the real parts of the first one's vector and a column for its imaginary parts.
    Eigen { has_vectors: bool },
}

impl Routine {
    /// For messages.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Fft(_) => "an FFT",
            Self::Product(_) => "a matrix product",
            Self::Matrices(_, Task::SolveLu { .. } | Task::SolveUpper { .. }) => "a solve",
            Self::Matrices(..) => "a matrix factorisation",
        }
    }
}

impl Fft {
    /// Of the axes that it has.
    pub fn lengths(&self) -> &[usize] {
        &self.lengths[..self.lengths.iter().rposition(|length| *length > 1).map_or(1, |last| last + 1)]
    }
}

impl Stack {
    pub fn shorter_side(&self) -> usize {
        self.rows.min(self.columns)
    }

    /// Of a matrix with as many rows as these.
    pub fn bytes_with(&self, columns: usize) -> usize {
        self.rows * columns * self.dtype.size()
    }
}

impl Task {
    /// How many of `a` and `b` need their matrices listed. A GPU then does all of the stack in one call.
    pub fn listed(self, stack: &Stack) -> usize {
        /// Beyond this, one matrix at a time is faster.
        const MAX_LISTED_SIDE: usize = 256;
        match self {
            _ if stack.count == 1 || stack.rows != stack.columns || stack.rows > MAX_LISTED_SIDE => 0,
            Self::Lu | Self::Cholesky => 1,
            Self::SolveLu { .. } => 2,
            _ => 0,
        }
    }
}

impl Operands {
    /// Those of one matrix of a stack.
    pub fn of_matrix(&self, index: usize, stack: &Stack, task: Task) -> Self {
        let Stack { dtype, rows, columns, .. } = *stack;
        let (b_elements, vector_type) = match task {
            Task::Lu | Task::Cholesky => (0, DType::I32),
            Task::SolveLu { sides } | Task::SolveUpper { sides, .. } => (columns * sides, DType::I32),
            Task::Qr { q_columns: kept } | Task::Svd { u_columns: kept } => (rows * kept, dtype.real()),
            Task::JacobiSvd { .. } | Task::HermitianEigen { .. } => (rows * rows, dtype.real()),
            Task::Eigen { .. } => (rows * rows, dtype.complex()),
        };
        let moved = |start: Address, bytes: usize| if start == 0 { 0 } else { start + (index * bytes) as u64 };
        Self {
            a: moved(self.a, stack.bytes_with(columns)),
            b: moved(self.b, b_elements * dtype.size()),
            c: moved(self.c, columns * columns * dtype.size()),
            vectors: moved(self.vectors, stack.shorter_side() * vector_type.size()),
            info: moved(self.info, size_of::<i32>()),
            ..*self
        }
    }
}
