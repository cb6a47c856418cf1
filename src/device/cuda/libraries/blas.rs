//! cuBLAS.

use super::{
    CUBLAS_LT, Description, File, Function, Handle, Library, Owned, Raw, Search, Session, data_type, functions, invoke,
};
use crate::base::{DType, Result};
use crate::device::Address;
use crate::device::routine::{Operands, Product, Routine, Stack, Task};
use cudarc::driver::sys::CUstream;
use std::ffi::c_int;
use std::ptr;

pub const FILE: File = File("cublas", [12, 13]);
pub static CUBLAS: Description =
    Description { title: "cuBLAS", file: FILE, needs: &[CUBLAS_LT], out_of_memory: 3, unsupported: &[8, 15] };

/// NVIDIA advises the upper bound for its newest GPUs. Only a product that is split along its inner axis uses so much.
const WORK_BYTES: std::ops::RangeInclusive<usize> = 256 << 10..=32 << 20;
const MAX_SPLITS: usize = 64;
const DEFAULT_ALGORITHM: c_int = -1;

/// A number of the matrices' type, on the host.
type Number = *const Constant;

#[repr(C, align(16))]
struct Constant([u8; 16]);

functions!(Cublas of CUBLAS {
    create = "cublasCreate_v2"(*mut Handle);
    destroy = "cublasDestroy_v2"(Handle);
    set_stream = "cublasSetStream_v2"(Handle, CUstream);
    set_workspace = "cublasSetWorkspace_v2"(Handle, Address, usize);
    gemm = "cublasGemmEx_64"(
        Handle, c_int, c_int, i64, i64, i64, Number, Address, c_int, i64, Address, c_int, i64, Number, Address, c_int, i64,
        c_int, c_int
    );
    gemm_batched = "cublasGemmStridedBatchedEx_64"(
        Handle, c_int, c_int, i64, i64, i64, Number, Address, c_int, i64, i64, Address, c_int, i64, i64, Number, Address,
        c_int, i64, i64, i64, c_int, c_int
    );
    trsm = "cublas?trsm_v2"(Handle, c_int, c_int, c_int, c_int, c_int, c_int, Number, Address, c_int, Address, c_int);
    getrf_batched = "cublas?getrfBatched"(Handle, c_int, Address, c_int, Address, Address, c_int);
    getrs_batched = "cublas?getrsBatched"(
        Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, *mut c_int, c_int
    );
});

pub struct Blas {
    cublas: &'static Cublas,
    handle: Owned<Raw<Handle>>,
}

pub fn work_bytes(routine: &Routine) -> usize {
    let result_bytes = match routine {
        Routine::Product(product) => product.rows * product.columns * product.count * product.dtype.size(),
        Routine::Matrices(stack, Task::SolveUpper { sides, .. }) => stack.bytes_with(*sides),
        _ => 0,
    };
    result_bytes.saturating_mul(MAX_SPLITS).clamp(*WORK_BYTES.start(), *WORK_BYTES.end())
}

impl Constant {
    const ZERO: Self = Self([0; 16]);

    fn one(dtype: DType) -> Self {
        let bits = if dtype.real() == DType::F32 { 1f32.to_bits().into() } else { 1f64.to_bits() };
        Self(u128::from(bits).to_le_bytes())
    }
}

impl Blas {
    /// # Safety
    /// The session's context must be current, and its stream live.
    pub(super) unsafe fn new(session: &Session, search: &Search) -> Result<Self> {
        let cublas = Cublas::load(search)?;
        // SAFETY: the caller's promise, and the handle is destroyed once.
        unsafe {
            let destroy = move |handle: Raw<Handle>| invoke!(cublas, destroy(handle.0));
            let handle = session.own(Raw(ptr::null_mut()), |handle| invoke!(cublas, create(&mut handle.0)), destroy)?;
            let blas = Self { cublas, handle };
            blas.use_stream(session.stream.0).map(|()| blas)
        }
    }

    /// # Safety
    /// The context must be current, and the stream live or null.
    pub unsafe fn use_stream(&self, stream: CUstream) -> Result {
        // SAFETY: the caller's promise.
        unsafe { invoke!(self.cublas, set_stream(self.handle.raw.0, stream)) }
    }

    /// # Safety
    /// The context must be current, and the work area valid until the next call's work has run.
    unsafe fn handle_with(&self, operands: &Operands) -> Result<Handle> {
        let handle = self.handle.raw.0;
        // SAFETY: the caller's promise.
        unsafe { invoke!(self.cublas, set_workspace(handle, operands.work, operands.work_bytes as usize)) }
            .map(|()| handle)
    }

    /// # Safety
    /// The context must be current, and the operands the product's.
    pub unsafe fn multiply(&self, product: &Product, operands: &Operands) -> Result {
        let (Operands { a, b, c, .. }, kind) = (*operands, data_type(product.dtype));
        let [m, n, k, count] = [product.rows, product.columns, product.inner, product.count].map(|size| size as i64);
        let [form_a, form_b, _] = product.stored.map(|stored| stored.form as c_int);
        let [lda, ldb, ldc] = product.stored.map(|stored| stored.column_step as i64);
        let [step_a, step_b, step_c] = product.stored.map(|stored| stored.matrix_step as i64);
        let (one, zero) = (&Constant::one(product.dtype), &Constant::ZERO);
        // As `cublasComputeType_t` has them.
        let arithmetic = match product.dtype.real() {
            DType::F32 if product.allows_tf32 => 77,
            DType::F32 => 68,
            _ => 70,
        };
        // SAFETY: the caller's promise.
        unsafe {
            let handle = self.handle_with(operands)?;
            if count == 1 {
                return invoke!(
                    self.cublas,
                    gemm(
                        handle,
                        form_a,
                        form_b,
                        m,
                        n,
                        k,
                        one,
                        a,
                        kind,
                        lda,
                        b,
                        kind,
                        ldb,
                        zero,
                        c,
                        kind,
                        ldc,
                        arithmetic,
                        DEFAULT_ALGORITHM
                    )
                );
            }
            invoke!(
                self.cublas,
                gemm_batched(
                    handle,
                    form_a,
                    form_b,
                    m,
                    n,
                    k,
                    one,
                    a,
                    kind,
                    lda,
                    step_a,
                    b,
                    kind,
                    ldb,
                    step_b,
                    zero,
                    c,
                    kind,
                    ldc,
                    step_c,
                    count,
                    arithmetic,
                    DEFAULT_ALGORITHM
                )
            )
        }
    }

    /// # Safety
    /// The context must be current, and the operands the task's.
    pub unsafe fn run(&self, stack: &Stack, task: Task, operands: &Operands) -> Result {
        const LEFT: c_int = 0;
        const UPPER: c_int = 1;
        const NON_UNIT: c_int = 0;
        let (Operands { a, b, vectors: pivots, info, list, .. }, dtype) = (*operands, stack.dtype);
        let [m, n, count] = [stack.rows, stack.columns, stack.count].map(|size| size as c_int);
        // SAFETY: the caller's promise.
        unsafe {
            let handle = self.handle_with(operands)?;
            match task {
                Task::Lu => invoke!(self.cublas, getrf_batched[dtype](handle, n, list, n, pivots, info, count)),
                Task::SolveLu { sides } => {
                    let (sides, list_b) = (sides as c_int, list + (stack.count * size_of::<Address>()) as u64);
                    invoke!(
                        self.cublas,
                        getrs_batched[dtype](handle, 0, n, sides, list, n, pivots, list_b, n, &mut 0, count)
                    )
                }
                Task::SolveUpper { sides, form } => (0..stack.count).try_for_each(|at| {
                    let a = a + (at * stack.bytes_with(stack.columns)) as u64;
                    let (b, one) = (b + (at * stack.columns * sides * dtype.size()) as u64, &Constant::one(dtype));
                    invoke!(
                        self.cublas,
                        trsm[dtype](handle, LEFT, UPPER, form as c_int, NON_UNIT, n, sides as c_int, one, a, m, b, n)
                    )
                }),
                _ => unreachable!("cuSOLVER does the rest"),
            }
        }
    }
}
