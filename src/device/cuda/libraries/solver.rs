//! cuSOLVER. Some of its functions wait for their own work.

use super::{
    CUBLAS_LT, Description, File, Function, Handle, JIT_LINK, Library, Owned, Raw, Search, Session, WORK_ALIGNMENT,
    blas, data_type, functions, invoke,
};
use crate::base::{Result, ensure, try_zeroed};
use crate::device::Address;
use crate::device::cuda::driver::call;
use crate::device::routine::{MAX_JACOBI_SIDE, Operands, Stack, Task};
use cudarc::driver::sys::CUstream;
use std::ffi::c_int;
use std::ptr;

pub static CUSOLVER: Description = Description {
    title: "cuSOLVER",
    file: File("cusolver", [11, 12]),
    needs: &[CUBLAS_LT, blas::FILE, JIT_LINK, File("cusparse", [12, 12])],
    out_of_memory: 2,
    unsupported: &[4, 9],
};

const LOWER: c_int = 0;

/// Where a function puts the elements that its work area needs.
type Length = *mut c_int;

functions!(Cusolver of CUSOLVER {
    create = "cusolverDnCreate"(*mut Handle);
    destroy = "cusolverDnDestroy"(Handle);
    set_stream = "cusolverDnSetStream"(Handle, CUstream);
    create_params = "cusolverDnCreateParams"(*mut Handle);
    destroy_params = "cusolverDnDestroyParams"(Handle);
    create_gesvdj_info = "cusolverDnCreateGesvdjInfo"(*mut Handle);
    destroy_gesvdj_info = "cusolverDnDestroyGesvdjInfo"(Handle);
    create_syevj_info = "cusolverDnCreateSyevjInfo"(*mut Handle);
    destroy_syevj_info = "cusolverDnDestroySyevjInfo"(Handle);
    getrf_size = "cusolverDn?getrf_bufferSize"(Handle, c_int, c_int, Address, c_int, Length);
    getrf = "cusolverDn?getrf"(Handle, c_int, c_int, Address, c_int, Address, Address, Address);
    getrs = "cusolverDn?getrs"(Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, Address);
    potrf_size = "cusolverDn?potrf_bufferSize"(Handle, c_int, c_int, Address, c_int, Length);
    potrf = "cusolverDn?potrf"(Handle, c_int, c_int, Address, c_int, Address, c_int, Address);
    potrf_batched = "cusolverDn?potrfBatched"(Handle, c_int, c_int, Address, c_int, Address, c_int);
    geqrf_size = "cusolverDn?geqrf_bufferSize"(Handle, c_int, c_int, Address, c_int, Length);
    geqrf = "cusolverDn?geqrf"(Handle, c_int, c_int, Address, c_int, Address, Address, c_int, Address);
    orgqr_size = "cusolverDn?orgqr_bufferSize"(Handle, c_int, c_int, c_int, Address, c_int, Address, Length);
    orgqr = "cusolverDn?orgqr"(Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, Address);
    gesvd_size = "cusolverDn?gesvd_bufferSize"(Handle, c_int, c_int, Length);
    gesvd = "cusolverDn?gesvd"(
        Handle, u8, u8, c_int, c_int, Address, c_int, Address, Address, c_int, Address, c_int, Address, c_int, Address, Address
    );
    gesvdj_size = "cusolverDn?gesvdjBatched_bufferSize"(
        Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, Address, c_int, Length, Handle, c_int
    );
    gesvdj = "cusolverDn?gesvdjBatched"(
        Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, Address, c_int, Address, c_int, Address, Handle,
        c_int
    );
    syevd_size = "cusolverDn?syevd_bufferSize"(Handle, c_int, c_int, c_int, Address, c_int, Address, Length);
    syevd = "cusolverDn?syevd"(Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, Address);
    syevj_size = "cusolverDn?syevjBatched_bufferSize"(Handle, c_int, c_int, c_int, Address, c_int, Address, Length, Handle, c_int);
    syevj = "cusolverDn?syevjBatched"(
        Handle, c_int, c_int, c_int, Address, c_int, Address, Address, c_int, Address, Handle, c_int
    );
    geev_size = "cusolverDnXgeev_bufferSize"(
        Handle, Handle, c_int, c_int, i64, c_int, Address, i64, c_int, Address, c_int, Address, i64, c_int, Address, i64, c_int,
        *mut usize, *mut usize
    );
    geev = "cusolverDnXgeev"(
        Handle, Handle, c_int, c_int, i64, c_int, Address, i64, c_int, Address, c_int, Address, i64, c_int, Address, i64, c_int,
        Address, usize, *mut u8, usize, Address
    );
});

pub struct Solver {
    cusolver: &'static Cusolver,
    handle: Owned<Raw<Handle>>,
    /// The default options of the functions that take some.
    params: Owned<Raw<Handle>>,
    gesvdj_info: Owned<Raw<Handle>>,
    syevj_info: Owned<Raw<Handle>>,
}

/// The work area begins with one vector of Keel's: QR's scalar factors, or what an SVD has not converged on.
fn vector_bytes(stack: &Stack) -> usize {
    (stack.shorter_side() * stack.dtype.size()).next_multiple_of(WORK_ALIGNMENT)
}

fn suits_jacobi(stack: &Stack) -> bool {
    stack.count > 1 && stack.rows <= MAX_JACOBI_SIDE
}

impl Solver {
    /// # Safety
    /// The session's context must be current, and its stream live.
    pub(super) unsafe fn new(session: &Session, search: &Search) -> Result<Self> {
        let cusolver = Cusolver::load(search)?;
        macro_rules! own {
            ($create:ident, $destroy:ident) => {
                session.own(
                    Raw(ptr::null_mut()),
                    |object| invoke!(cusolver, $create(&mut object.0)),
                    move |object: Raw<Handle>| invoke!(cusolver, $destroy(object.0)),
                )?
            };
        }
        // SAFETY: the caller's promise, and each object is destroyed once.
        unsafe {
            let solver = Self {
                cusolver,
                handle: own!(create, destroy),
                params: own!(create_params, destroy_params),
                gesvdj_info: own!(create_gesvdj_info, destroy_gesvdj_info),
                syevj_info: own!(create_syevj_info, destroy_syevj_info),
            };
            solver.use_stream(session.stream.0).map(|()| solver)
        }
    }

    /// # Safety
    /// The context must be current, and the stream live or null.
    pub unsafe fn use_stream(&self, stream: CUstream) -> Result {
        // SAFETY: the caller's promise.
        unsafe { invoke!(self.cusolver, set_stream(self.handle.raw.0, stream)) }
    }

    /// # Safety
    /// The context must be current.
    pub unsafe fn work_bytes(&self, stack: &Stack, task: Task) -> Result<usize> {
        let (cusolver, handle, dtype, [mut first, mut second]) =
            (self.cusolver, self.handle.raw.0, stack.dtype, [0; 2]);
        let [m, n, k, count] = [stack.rows, stack.columns, stack.shorter_side(), stack.count].map(|size| size as c_int);
        let length = &raw mut first;
        // SAFETY: the context is current, the outputs are locals, and these functions read no matrix.
        unsafe {
            match task {
                Task::Lu => invoke!(cusolver, getrf_size[dtype](handle, m, n, 0, m, length)),
                Task::SolveLu { .. } | Task::SolveUpper { .. } => Ok(()),
                Task::Cholesky => invoke!(cusolver, potrf_size[dtype](handle, LOWER, n, 0, n, length)),
                Task::Qr { q_columns } => {
                    invoke!(cusolver, geqrf_size[dtype](handle, m, n, 0, m, length))?;
                    invoke!(cusolver, orgqr_size[dtype](handle, m, q_columns as c_int, k, 0, m, 0, &mut second))
                }
                Task::Svd { .. } => invoke!(cusolver, gesvd_size[dtype](handle, m, n, length)),
                Task::JacobiSvd { has_vectors } => invoke!(
                    cusolver,
                    gesvdj_size[dtype](
                        handle,
                        has_vectors.into(),
                        m,
                        n,
                        0,
                        m,
                        0,
                        0,
                        m,
                        0,
                        n,
                        length,
                        self.gesvdj_info.raw.0,
                        count
                    )
                ),
                Task::HermitianEigen { has_vectors } if suits_jacobi(stack) => invoke!(
                    cusolver,
                    syevj_size[dtype](
                        handle,
                        has_vectors.into(),
                        LOWER,
                        n,
                        0,
                        n,
                        0,
                        length,
                        self.syevj_info.raw.0,
                        count
                    )
                ),
                Task::HermitianEigen { has_vectors } => {
                    invoke!(cusolver, syevd_size[dtype](handle, has_vectors.into(), LOWER, n, 0, n, 0, length))
                }
                Task::Eigen { has_vectors } => return Ok(vector_bytes(stack) + self.geev_bytes(stack, has_vectors)?[0]),
            }
        }?;
        let fits = first >= 0 && second >= 0 && first.max(second) < c_int::MAX;
        ensure!(fits, Unsupported, "cuSOLVER's work area for {count} matrices of {m}x{n} has more than 2^31 elements");
        Ok(vector_bytes(stack) + first.max(second) as usize * dtype.size())
    }

    /// On the device, and on the host.
    ///
    /// # Safety
    /// The context must be current.
    unsafe fn geev_bytes(&self, stack: &Stack, has_vectors: bool) -> Result<[usize; 2]> {
        let (n, [own, complex]) = (stack.rows as i64, [stack.dtype, stack.dtype.complex()].map(data_type));
        let [mut on_device, mut on_host] = [0; 2];
        // SAFETY: the context is current, the outputs are locals, and it reads no matrix.
        unsafe {
            invoke!(
                self.cusolver,
                geev_size(
                    self.handle.raw.0,
                    self.params.raw.0,
                    0,
                    has_vectors.into(),
                    n,
                    own,
                    0,
                    n,
                    complex,
                    0,
                    own,
                    0,
                    n,
                    own,
                    0,
                    n,
                    own,
                    &mut on_device,
                    &mut on_host
                )
            )
        }?;
        Ok([on_device, on_host])
    }

    /// # Safety
    /// The context must be current, the stream the handle's, and the operands the task's.
    pub unsafe fn run(&self, stack: &Stack, task: Task, operands: &Operands, stream: CUstream) -> Result {
        let (cusolver, handle, dtype) = (self.cusolver, self.handle.raw.0, stack.dtype);
        let (Operands { a, b, c, vectors, info, list, .. }, (work, length)) = (*operands, work_area(stack, operands));
        let [m, n, count] = [stack.rows, stack.columns, stack.count].map(|size| size as c_int);
        // SAFETY: the caller's promise.
        unsafe {
            match task {
                Task::Cholesky if list != 0 => {
                    invoke!(cusolver, potrf_batched[dtype](handle, LOWER, n, list, n, info, count))
                }
                Task::JacobiSvd { has_vectors } => invoke!(
                    cusolver,
                    gesvdj[dtype](
                        handle,
                        has_vectors.into(),
                        m,
                        n,
                        a,
                        m,
                        vectors,
                        b,
                        m,
                        c,
                        n,
                        work,
                        length,
                        info,
                        self.gesvdj_info.raw.0,
                        count
                    )
                ),
                Task::HermitianEigen { has_vectors } if suits_jacobi(stack) => invoke!(
                    cusolver,
                    syevj[dtype](
                        handle,
                        has_vectors.into(),
                        LOWER,
                        n,
                        a,
                        n,
                        vectors,
                        work,
                        length,
                        info,
                        self.syevj_info.raw.0,
                        count
                    )
                ),
                _ => (0..stack.count)
                    .try_for_each(|at| self.run_one(stack, task, &operands.of_matrix(at, stack, task), stream)),
            }
        }
    }

    /// # Safety
    /// As for [`run`](Self::run), with one matrix's operands.
    unsafe fn run_one(&self, stack: &Stack, task: Task, operands: &Operands, stream: CUstream) -> Result {
        let (cusolver, handle, dtype, driver) =
            (self.cusolver, self.handle.raw.0, stack.dtype, self.handle.context.driver);
        let (Operands { a, b, c, vectors, info, work: spare, .. }, (work, length)) =
            (*operands, work_area(stack, operands));
        let [m, n, k] = [stack.rows, stack.columns, stack.shorter_side()].map(|size| size as c_int);
        // SAFETY: the caller's promise. The host's work area outlives the work, which is waited for.
        unsafe {
            match task {
                Task::Lu => invoke!(cusolver, getrf[dtype](handle, m, n, a, m, work, vectors, info)),
                Task::SolveLu { sides } => {
                    invoke!(cusolver, getrs[dtype](handle, 0, n, sides as c_int, a, n, vectors, b, n, info))
                }
                Task::Cholesky => invoke!(cusolver, potrf[dtype](handle, LOWER, n, a, n, work, length, info)),
                Task::Qr { q_columns } => {
                    invoke!(cusolver, geqrf[dtype](handle, m, n, a, m, spare, work, length, info))?;
                    call!(driver, cuMemcpyDtoDAsync_v2(b, a, stack.bytes_with(stack.shorter_side()), stream))?;
                    invoke!(cusolver, orgqr[dtype](handle, m, q_columns as c_int, k, b, m, spare, work, length, info))
                }
                Task::Svd { u_columns } => {
                    let job = if u_columns == 0 {
                        b'N'
                    } else if u_columns == stack.rows {
                        b'A'
                    } else {
                        b'S'
                    };
                    invoke!(
                        cusolver,
                        gesvd[dtype](handle, job, job, m, n, a, m, vectors, b, m, c, n, work, length, spare, info)
                    )
                }
                Task::HermitianEigen { has_vectors } => {
                    invoke!(
                        cusolver,
                        syevd[dtype](handle, has_vectors.into(), LOWER, n, a, n, vectors, work, length, info)
                    )
                }
                Task::Eigen { has_vectors } => {
                    let [on_device, on_host] = self.geev_bytes(stack, has_vectors)?;
                    let mut host = try_zeroed(on_host, "cuSOLVER's work area")?;
                    let (n, [own, complex]) = (i64::from(n), [dtype, dtype.complex()].map(data_type));
                    let outcome = invoke!(
                        cusolver,
                        geev(
                            handle,
                            self.params.raw.0,
                            0,
                            has_vectors.into(),
                            n,
                            own,
                            a,
                            n,
                            complex,
                            vectors,
                            own,
                            b,
                            n,
                            own,
                            b,
                            n,
                            own,
                            work,
                            on_device,
                            host.as_mut_ptr(),
                            on_host,
                            info
                        )
                    );
                    call!(driver, cuStreamSynchronize(stream)).and(outcome)
                }
                Task::SolveUpper { .. } | Task::JacobiSvd { .. } => {
                    unreachable!("this routine does not take its matrices one at a time")
                }
            }
        }
    }
}

/// cuSOLVER's part, and its length in elements.
fn work_area(stack: &Stack, operands: &Operands) -> (Address, c_int) {
    let skipped = vector_bytes(stack) as u64;
    (operands.work + skipped, ((operands.work_bytes - skipped) / stack.dtype.size() as u64) as c_int)
}
