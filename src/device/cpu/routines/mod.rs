//! Routines on the host, from rustfft and faer. They work on one thread, and in f64 whatever the element type, which
//! halves the code that the build has to compile.

mod fft;
mod matrices;

use crate::base::{DType, Result, stack};
use crate::device::Address;
use crate::device::routine::{Operands, Routine, Task};
use faer::c64;

/// faer recurses.
const STACK_BYTES: usize = 1 << 20;

/// The crates allocate for themselves, and would abort the process if that failed. So a routine asks for a work area
/// of their greatest need, which it never touches: too large a routine is then refused beforehand.
pub fn work_bytes(routine: &Routine) -> usize {
    let (copies, elements, dtype) = match *routine {
        Routine::Fft(fft) => {
            let longest = fft.lengths.into_iter().fold(0, usize::max);
            (1, fft.lengths.iter().product::<usize>().saturating_add(longest.saturating_mul(12)), fft.dtype)
        }
        Routine::Product(product) => (3, matrices::largest_tile(&product), product.dtype),
        Routine::Matrices(stack, task) => {
            let (copies, widest) = match task {
                Task::SolveLu { sides } | Task::SolveUpper { sides, .. } => (2, sides),
                Task::Lu | Task::Cholesky => (4, 0),
                Task::Qr { q_columns } => (5, q_columns),
                Task::Svd { u_columns } => (12, u_columns),
                _ => (12, stack.rows),
            };
            (copies, stack.rows * stack.columns.max(widest), stack.dtype)
        }
    };
    elements.saturating_mul(copies * size_of::<f64>() * dtype.size() / dtype.real().size())
}

/// # Safety
/// The operands must be the routine's.
pub unsafe fn run(routine: &Routine, operands: &Operands) -> Result {
    stack::with_room(STACK_BYTES, || {
        // SAFETY: the caller's promise.
        unsafe {
            match routine {
                Routine::Fft(fft) => fft::transform(fft, operands),
                Routine::Product(product) => matrices::multiply(product, operands),
                Routine::Matrices(stack, task) => matrices::run(stack, *task, operands),
            }
        }
        Ok(())
    })
}

/// An array of f32, f64 or their complex types.
#[derive(Clone, Copy)]
struct Elements(Address, DType);

impl Elements {
    /// # Safety
    /// The array must have that element.
    unsafe fn read(self, index: usize) -> c64 {
        let Self(start, dtype) = self;
        // SAFETY: the caller's promise.
        unsafe {
            match dtype {
                DType::F32 => c64::new((start as *const f32).add(index).read().into(), 0.0),
                DType::F64 => c64::new((start as *const f64).add(index).read(), 0.0),
                DType::ComplexF32 => {
                    let [re, im] = (start as *const [f32; 2]).add(index).read();
                    c64::new(re.into(), im.into())
                }
                _ => (start as *const c64).add(index).read(),
            }
        }
    }

    /// A real array takes the real part.
    ///
    /// # Safety
    /// As for [`read`](Self::read).
    unsafe fn write(self, index: usize, value: c64) {
        let Self(start, dtype) = self;
        // SAFETY: the caller's promise.
        unsafe {
            match dtype {
                DType::F32 => (start as *mut f32).add(index).write(value.re as f32),
                DType::F64 => (start as *mut f64).add(index).write(value.re),
                DType::ComplexF32 => (start as *mut [f32; 2]).add(index).write([value.re as f32, value.im as f32]),
                _ => (start as *mut c64).add(index).write(value),
            }
        }
    }
}
