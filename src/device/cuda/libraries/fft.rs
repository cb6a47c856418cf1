//! cuFFT.

use super::{Description, File, Function, JIT_LINK, Library, Owned, Search, Session, functions, invoke};
use crate::base::{DType, Result, ensure, text};
use crate::device::Address;
use crate::device::routine::{Fft, FftKind, MAX_FFT_RANK, Operands};
use cudarc::driver::sys::CUstream;
use parking_lot::Mutex;
use smallvec::SmallVec;
use std::ffi::c_int;
use std::ptr;

pub static CUFFT: Description = Description {
    title: "cuFFT",
    file: File("cufft", [11, 12]),
    needs: &[JIT_LINK],
    out_of_memory: 2,
    unsupported: &[8, 14, 16],
};

functions!(Cufft of CUFFT {
    create = "cufftCreate"(*mut c_int);
    destroy = "cufftDestroy"(c_int);
    set_auto_allocation = "cufftSetAutoAllocation"(c_int, c_int);
    make_plan = "cufftMakePlanMany64"(c_int, c_int, *mut i64, *mut i64, i64, i64, *mut i64, i64, i64, c_int, i64, *mut usize);
    set_stream = "cufftSetStream"(c_int, CUstream);
    set_work_area = "cufftSetWorkArea"(c_int, Address);
    execute = "cufftXtExec"(c_int, Address, Address, c_int);
});

pub struct Plan {
    cufft: &'static Cufft,
    /// Locked while it is given one call's stream and work area.
    handle: Mutex<Owned<c_int>>,
    pub work_bytes: usize,
}

/// One plan serves a complex transform and its inverse.
pub fn key(fft: &Fft) -> Fft {
    if fft.kind == FftKind::Inverse { Fft { kind: FftKind::Forward, ..*fft } } else { *fft }
}

impl Plan {
    /// # Safety
    /// The session's context must be current.
    pub(super) unsafe fn new(session: &Session, fft: &Fft, search: &Search) -> Result<Self> {
        let (cufft, count, mut work_bytes) = (Cufft::load(search)?, fft.count as i64, 0);
        let mut lengths: SmallVec<[i64; MAX_FFT_RANK]> =
            fft.lengths().iter().rev().map(|length| *length as i64).collect();
        let (rank, distance, lengths) = (lengths.len() as c_int, lengths.iter().product(), lengths.as_mut_ptr());
        // With no embedding, cuFFT takes the signals to lie one after another.
        let (embedding, step, distance) =
            if fft.is_interleaved { (lengths, count, 1) } else { (ptr::null_mut(), 1, distance) };
        let precision = if fft.dtype == DType::ComplexF64 { 0x40 } else { 0 };
        let kind = precision
            + match fft.kind {
                FftKind::Forward | FftKind::Inverse => 0x29,
                FftKind::FromReal => 0x2a,
                FftKind::ToReal => 0x2c,
            };
        // SAFETY: the context is current, the outputs and lengths are locals, and the plan is destroyed once.
        unsafe {
            // The stream that it ran on last may have gone.
            let destroy = move |plan| {
                let _ = invoke!(cufft, set_stream(plan, ptr::null_mut()));
                invoke!(cufft, destroy(plan))
            };
            let handle = session.own(0, |plan| invoke!(cufft, create(plan)), destroy)?;
            invoke!(cufft, set_auto_allocation(handle.raw, 0))?;
            invoke!(
                cufft,
                make_plan(
                    handle.raw,
                    rank,
                    lengths,
                    embedding,
                    step,
                    distance,
                    embedding,
                    step,
                    distance,
                    kind,
                    count,
                    &mut work_bytes
                )
            )
            .map_err(|error| error.about(format_args!("{count} transforms of {}", text::join(fft.lengths(), "x"))))?;
            Ok(Self { cufft, handle: handle.into(), work_bytes })
        }
    }

    /// # Safety
    /// The context must be current, the stream live, and the operands the transform's.
    pub unsafe fn run(&self, fft: &Fft, operands: &Operands, stream: CUstream) -> Result {
        ensure!(self.work_bytes as u64 <= operands.work_bytes, Driver, "cuFFT's plan now needs a larger work area");
        let direction = if matches!(fft.kind, FftKind::Forward | FftKind::FromReal) { -1 } else { 1 };
        let handle = self.handle.lock();
        // SAFETY: the caller's promise.
        unsafe {
            invoke!(self.cufft, set_stream(handle.raw, stream))?;
            if self.work_bytes > 0 {
                invoke!(self.cufft, set_work_area(handle.raw, operands.work))?;
            }
            invoke!(self.cufft, execute(handle.raw, operands.a, operands.b, direction))
        }
    }
}
