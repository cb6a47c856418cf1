//! Routines on a GPU, from cuFFT, cuBLAS and cuSOLVER.
//!
//! Their plans and handles are slow to make, and destroying one waits for the whole GPU. So they are kept for the
//! context's generation, and one that is dropped is retired like a module. A stream borrows its handles for its whole
//! life, so that no client's call waits for another's.

mod blas;
mod fft;
mod loading;
mod solver;

pub use loading::Places;

use super::context::Context;
use super::driver::Raw;
use crate::base::{DType, Result, persist, process, stack};
use crate::compile::Target;
use crate::device::routine::{self, Operands, Routine, Task};
use blas::Blas;
use cudarc::driver::sys::CUstream;
use loading::{Description, File, Function, Library, functions, invoke};
use lru::LruCache;
use parking_lot::Mutex;
use solver::Solver;
use std::ffi::{c_int, c_void};
use std::sync::Arc;

/// Each holds some GPU memory of cuFFT's own.
const MAX_PLANS: usize = 64;
/// cuFFT may run a linker while it plans.
const STACK_BYTES: usize = 1 << 20;

/// What the libraries want of a work area, and more than a workspace has to give.
const WORK_ALIGNMENT: usize = 256;

const CUBLAS_LT: File = File("cublasLt", [12, 13]);
const JIT_LINK: File = File("nvJitLink", [12, 13]);

/// An opaque object of a library's.
type Handle = *mut c_void;

pub struct Libraries {
    context: Arc<Context>,
    newest_release: u32,
    kept: Mutex<Kept>,
}

struct Kept {
    generation: u64,
    plans: LruCache<routine::Fft, Arc<fft::Plan>>,
    /// There are never more than the streams that used them at one time.
    spare: Vec<Handles>,
}

#[derive(Default)]
struct Handles {
    blas: Option<Blas>,
    solver: Option<Solver>,
}

/// One stream's use of the libraries.
pub struct Session {
    libraries: Arc<Libraries>,
    stream: Raw<CUstream>,
    generation: u64,
    handles: Option<Handles>,
}

/// What is needed to load a library.
struct Search<'a> {
    newest: u32,
    places: &'a dyn Fn() -> Result<Places>,
}

/// A library's object, which is retired when this is dropped.
struct Owned<T: Copy + Send + 'static> {
    raw: T,
    context: Arc<Context>,
    generation: u64,
    destroy: Arc<dyn Fn(T) -> Result + Send + Sync>,
}

/// Each library's title, with its version and file, for that GPU or for any.
pub fn describe(target: Target) -> [(&'static str, Result<String>); 3] {
    let newest = loading::newest_release(target);
    [&fft::CUFFT, &blas::CUBLAS, &solver::CUSOLVER].map(|description| {
        let library = Places::find().and_then(|places| description.load(newest, &places));
        (description.title, library.map(|library| library.summary()))
    })
}

/// As `cudaDataType` has it.
fn data_type(dtype: DType) -> c_int {
    [0, 1, 4, 5][dtype as usize - DType::F32 as usize]
}

impl Libraries {
    pub fn new(context: Arc<Context>, target: Target) -> Self {
        Self { context, newest_release: loading::newest_release(target), kept: Kept::new(0).into() }
    }

    /// Retires all that no stream is using.
    pub fn empty(&self) {
        let mut kept = self.kept.lock();
        *kept = Kept::new(kept.generation);
    }

    /// Does nothing for an earlier generation.
    fn with_kept<T>(&self, generation: u64, action: impl FnOnce(&mut Kept) -> Option<T>) -> Option<T> {
        let mut kept = self.kept.lock();
        if kept.generation < generation {
            *kept = Kept::new(generation);
        }
        if kept.generation == generation { action(&mut kept) } else { None }
    }
}

impl Kept {
    fn new(generation: u64) -> Self {
        Self { generation, plans: LruCache::sparse(MAX_PLANS.try_into().expect("it is not 0")), spare: Vec::new() }
    }
}

impl Session {
    pub fn new(libraries: Arc<Libraries>, stream: Raw<CUstream>, generation: u64) -> Self {
        Self { libraries, stream, generation, handles: None }
    }

    /// # Safety
    /// The context must be current, and the stream live.
    pub unsafe fn plan(&mut self, routine: &Routine, places: &dyn Fn() -> Result<Places>) -> Result<usize> {
        let search = &Search { newest: self.libraries.newest_release, places };
        // SAFETY: the caller's promise.
        stack::with_room(STACK_BYTES, || unsafe {
            match routine {
                Routine::Fft(fft) => Ok(self.fft_plan(fft, search)?.work_bytes),
                Routine::Matrices(stack, task) if !is_for_blas(stack, *task) => {
                    self.solver(search)?.work_bytes(stack, *task)
                }
                _ => self.blas(search).map(|_| blas::work_bytes(routine)),
            }
        })
        .map(|bytes| if bytes == 0 { 0 } else { bytes + WORK_ALIGNMENT })
    }

    /// # Safety
    /// As for [`plan`](Self::plan), and the operands must be the routine's and stay valid until it has run.
    pub unsafe fn run(&mut self, routine: &Routine, operands: &Operands) -> Result {
        let work = operands.work.next_multiple_of(WORK_ALIGNMENT as u64);
        let operands =
            &Operands { work, work_bytes: operands.work_bytes.saturating_sub(WORK_ALIGNMENT as u64), ..*operands };
        let (search, stream) =
            (&Search { newest: self.libraries.newest_release, places: &Places::find }, self.stream.0);
        // SAFETY: the caller's promise.
        stack::with_room(STACK_BYTES, || unsafe {
            match routine {
                Routine::Fft(fft) => self.fft_plan(fft, search)?.run(fft, operands, stream),
                Routine::Product(product) => self.blas(search)?.multiply(product, operands),
                Routine::Matrices(stack, task) if is_for_blas(stack, *task) => {
                    self.blas(search)?.run(stack, *task, operands)
                }
                Routine::Matrices(stack, task) => self.solver(search)?.run(stack, *task, operands, stream),
            }
        })
    }

    /// Gives the handles back. It comes after the stream's work, and before the stream is destroyed.
    pub fn end(&mut self) {
        let Some(handles) = self.handles.take().filter(|_| !process::is_exiting()) else { return };
        let Ok(_current) = persist(|| self.libraries.context.enter_for(self.generation)) else { return };
        // SAFETY: the context is current.
        if unsafe { handles.use_stream(std::ptr::null_mut()) }.is_ok() {
            self.libraries.with_kept(self.generation, |kept| {
                kept.spare.push(handles);
                Some(())
            });
        }
    }

    /// # Safety
    /// The context must be current.
    unsafe fn fft_plan(&self, fft: &routine::Fft, search: &Search) -> Result<Arc<fft::Plan>> {
        let (libraries, key) = (&self.libraries, fft::key(fft));
        if let Some(plan) = libraries.with_kept(self.generation, |kept| kept.plans.get(&key).cloned()) {
            return Ok(plan);
        }
        libraries.context.unload_retired_if_quiet()?;
        // SAFETY: the caller's promise.
        let plan = Arc::new(unsafe { fft::Plan::new(self, fft, search) }?);
        libraries.with_kept(self.generation, |kept| kept.plans.push(key, plan.clone()));
        Ok(plan)
    }

    /// # Safety
    /// The context must be current, and the stream live.
    unsafe fn handles(&mut self) -> Result<&mut Handles> {
        if self.handles.is_none() {
            let spare = self.libraries.with_kept(self.generation, |kept| kept.spare.pop()).unwrap_or_default();
            // SAFETY: the caller's promise.
            unsafe { spare.use_stream(self.stream.0) }?;
            self.handles = Some(spare);
        }
        Ok(self.handles.as_mut().expect("it was just set"))
    }

    /// # Safety
    /// As for [`handles`](Self::handles).
    unsafe fn blas(&mut self, search: &Search) -> Result<&Blas> {
        // SAFETY: the caller's promise.
        unsafe {
            let blas = self.handles()?.blas.take().map_or_else(|| Blas::new(self, search), Ok)?;
            Ok(self.handles()?.blas.insert(blas))
        }
    }

    /// # Safety
    /// As for [`handles`](Self::handles).
    unsafe fn solver(&mut self, search: &Search) -> Result<&Solver> {
        // SAFETY: the caller's promise.
        unsafe {
            let solver = self.handles()?.solver.take().map_or_else(|| Solver::new(self, search), Ok)?;
            Ok(self.handles()?.solver.insert(solver))
        }
    }

    /// `create` writes a new object to its argument.
    fn own<T: Copy + Send>(
        &self,
        mut raw: T,
        create: impl FnOnce(&mut T) -> Result,
        destroy: impl Fn(T) -> Result + Send + Sync + 'static,
    ) -> Result<Owned<T>> {
        create(&mut raw)?;
        let (context, generation) = (self.libraries.context.clone(), self.generation);
        Ok(Owned { raw, context, generation, destroy: Arc::new(destroy) })
    }
}

/// cuBLAS has the triangular solve, and the LU of many small matrices.
fn is_for_blas(stack: &routine::Stack, task: Task) -> bool {
    matches!(task, Task::SolveUpper { .. }) || (task != Task::Cholesky && task.listed(stack) > 0)
}

impl Handles {
    /// # Safety
    /// The context must be current, and the stream live or null.
    unsafe fn use_stream(&self, stream: CUstream) -> Result {
        // SAFETY: the caller's promise.
        unsafe {
            self.blas.iter().try_for_each(|blas| blas.use_stream(stream))?;
            self.solver.iter().try_for_each(|solver| solver.use_stream(stream))
        }
    }
}

impl<T: Copy + Send> Drop for Owned<T> {
    fn drop(&mut self) {
        let (raw, destroy) = (self.raw, self.destroy.clone());
        // The libraries add exit hooks as they go, so those may have run before Keel's.
        self.context
            .retire(self.generation, Box::new(move |_| if process::is_exiting() { Ok(()) } else { destroy(raw) }));
    }
}
