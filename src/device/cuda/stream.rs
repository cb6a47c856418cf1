//! Streams.

use super::capture::{Relaxed, is_capturing};
use super::context::Context;
use super::driver::{Raw, call};
use super::event::CudaEvent;
use super::graph::CudaGraph;
use super::heap::Heap;
use super::libraries::{Libraries, Places, Session};
use super::module::CudaFunction;
use super::texture::CudaTexture;
use crate::base::{Error, Likely, Result, Status};
use crate::device::routine::Routine;
use crate::device::{Address, Block, Command, Event, ForeignStream, LaunchShape, Stream, Texture, TextureForm, own};
use cudarc::driver::sys::{self, CUstream, CUstream_flags};
use parking_lot::Mutex;
use std::any::Any;
use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;

// The keys of cuLaunchKernel's `extra` list.
const ARGUMENT_BLOCK: usize = 1;
const ARGUMENT_BLOCK_SIZE: usize = 2;

pub struct CudaStream {
    heap: Arc<Heap>,
    raw: Raw<CUstream>,
    generation: u64,
    /// Whether the driver holds its work back until it is flushed.
    is_batched: bool,
    libraries: Mutex<Session>,
}

impl CudaStream {
    pub fn new(heap: &Arc<Heap>, libraries: &Arc<Libraries>, is_batched: bool) -> Result<Self> {
        let current = heap.context.enter()?;
        let mut raw = ptr::null_mut();
        // Non-blocking, so that a neighbour's default stream and ours never wait for each other.
        // SAFETY: the context is current.
        unsafe { call!(heap.context.driver, cuStreamCreate(&mut raw, CUstream_flags::CU_STREAM_NON_BLOCKING as u32)) }?;
        heap.context.note_stream(Raw(raw), current.generation);
        let libraries = Session::new(libraries.clone(), Raw(raw), current.generation).into();
        Ok(Self { heap: heap.clone(), raw: Raw(raw), generation: current.generation, is_batched, libraries })
    }

    fn context(&self) -> &Arc<Context> {
        &self.heap.context
    }

    fn record_on(&self, stream: CUstream, timed: bool) -> Result<CudaEvent> {
        let _current = self.context().enter_for(self.generation)?;
        // SAFETY: the context is current, and the stream is this one or one that the user vouches for.
        unsafe {
            let (driver, event) =
                (self.context().driver, CudaEvent::record(self.context(), self.generation, stream, timed)?);
            // Whoever polls the event, or has a stream wait for it, would otherwise wait for work that has not started.
            // A query flushes the stream, and whatever has gone wrong there comes again with the event.
            if self.is_batched && !is_capturing(driver, stream)? {
                let _ = (driver.cuStreamQuery)(stream);
            }
            Ok(event)
        }
    }

    /// # Safety
    /// The context must be current, and the memory that the command names valid until it has run.
    #[inline(never)]
    unsafe fn submit_other(&self, command: &Command) -> Result {
        let (driver, stream) = (self.context().driver, self.raw.0);
        // Like a launch, these two are only queued, and so are no danger to a capture.
        let may_wait = !matches!(command, Command::Copy { .. } | Command::Fill { .. });
        let _relaxed = may_wait.then(|| Relaxed::enter(driver)).transpose()?;
        // SAFETY: the stream is live; the rest is the caller's promise.
        unsafe {
            match *command {
                Command::Upload { from, to, bytes } => call!(driver, cuMemcpyHtoDAsync_v2(to, from, bytes, stream)),
                Command::Download { from, to, bytes } => call!(driver, cuMemcpyDtoHAsync_v2(to, from, bytes, stream)),
                Command::Copy { from, to, bytes } => call!(driver, cuMemcpyDtoDAsync_v2(to, from, bytes, stream)),
                Command::CopyFromPeer { peer, from, to, bytes } => {
                    let (ours, theirs) = (self.context().handle(), own::<super::CudaDevice>(peer).context().handle());
                    call!(driver, cuMemcpyPeerAsync(to, ours, from, theirs, bytes, stream))
                }
                Command::Fill { to, pattern, count } => match *pattern {
                    [a] => call!(driver, cuMemsetD8Async(to, a, count, stream)),
                    [a, b] => call!(driver, cuMemsetD16Async(to, u16::from_ne_bytes([a, b]), count, stream)),
                    [a, b, c, d] => {
                        call!(driver, cuMemsetD32Async(to, u32::from_ne_bytes([a, b, c, d]), count, stream))
                    }
                    _ => unreachable!("a pattern has 1, 2 or 4 bytes"),
                },
                Command::Replay { graph } => call!(driver, cuGraphLaunch(own::<CudaGraph>(graph).ready.0, stream)),
                Command::Routine { routine, ref operands } => {
                    self.libraries.lock().run(routine, operands).map_err(|error| self.fault_behind(error))
                }
                Command::Launch { .. } => unreachable!("a launch takes the short way"),
            }
        }
    }

    /// After a kernel's fault, a library only says that it has failed.
    #[cold]
    fn fault_behind(&self, error: Error) -> Error {
        let fault = self.context().is_busy().err().filter(|fault| fault.status == Status::KernelFault);
        fault.unwrap_or(error)
    }

    /// # Safety
    /// The context must be current, and the arguments those that the function takes.
    unsafe fn launch(
        &self,
        function: &CudaFunction,
        shape: &LaunchShape,
        arguments: &[u8],
        starts_early: bool,
    ) -> Result {
        let LaunchShape { blocks: [gx, gy, gz], block: [bx, by, bz], shared_bytes } = *shape;
        let (driver, function, stream) = (self.context().driver, function.raw.0, self.raw.0);
        // SAFETY: zeros are a valid attribute, and the driver copies it and the arguments before it returns. The rest
        // is the caller's promise.
        with_argument_block(arguments, |extra| unsafe {
            let Some(launch) = driver.cuLaunchKernelEx.filter(|_| starts_early) else {
                return call!(
                    driver,
                    cuLaunchKernel(function, gx, gy, gz, bx, by, bz, shared_bytes, stream, ptr::null_mut(), extra)
                );
            };
            let (mut config, mut early): (sys::CUlaunchConfig, sys::CUlaunchAttribute) = std::mem::zeroed();
            early.id = sys::CUlaunchAttributeID::CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
            early.value.programmaticStreamSerializationAllowed = 1;
            [config.gridDimX, config.gridDimY, config.gridDimZ] = shape.blocks;
            [config.blockDimX, config.blockDimY, config.blockDimZ] = shape.block;
            (config.sharedMemBytes, config.hStream, config.attrs, config.numAttrs) =
                (shared_bytes, stream, &mut early, 1);
            driver.check(launch(&config, function, ptr::null_mut(), extra), "cuLaunchKernelEx")
        })
    }
}

/// Lends the `extra` list that hands a kernel its arguments as one block.
#[inline(always)]
pub fn with_argument_block<T>(arguments: &[u8], use_it: impl FnOnce(*mut *mut c_void) -> T) -> T {
    let mut size = arguments.len();
    let mut extra: [*mut c_void; 5] = [
        ptr::without_provenance_mut(ARGUMENT_BLOCK),
        arguments.as_ptr().cast_mut().cast(),
        ptr::without_provenance_mut(ARGUMENT_BLOCK_SIZE),
        (&raw mut size).cast(),
        ptr::null_mut(),
    ];
    use_it(if arguments.is_empty() { ptr::null_mut() } else { extra.as_mut_ptr() })
}

impl Stream for CudaStream {
    fn allocate(&self, bytes: usize) -> Result<Block> {
        let _current = self.context().enter_for(self.generation)?;
        // SAFETY: the context is current, and the stream is of its generation.
        unsafe { self.heap.allocate(bytes, self.raw.0, self.generation) }
    }

    unsafe fn free(&self, block: &Block) -> Result {
        let _current = self.context().enter_for(self.generation)?;
        // SAFETY: as in `allocate`, with the caller's promise.
        unsafe { self.heap.free(block, self.raw.0, self.generation) }
    }

    unsafe fn submit(&self, command: &Command) -> Result {
        let _current = self.context().make_current(self.generation).likely()?;
        // SAFETY: the context is current, and the caller vouches for the memory.
        unsafe {
            let Command::Launch { function, shape, arguments, follows_by_itself, .. } = *command else {
                return self.submit_other(command);
            };
            let function: &CudaFunction = own(function);
            self.launch(function, shape, arguments, follows_by_itself && function.can_wait_for_previous)
        }
    }

    unsafe fn create_texture(&self, form: &TextureForm, texels: Address) -> Result<Box<dyn Texture>> {
        let _current = self.context().enter_for(self.generation)?;
        // SAFETY: as in `allocate`, with the caller's promise.
        Ok(Box::new(unsafe { CudaTexture::new(self.context(), self.generation, self.raw.0, form, texels) }?))
    }

    fn plan(&self, routine: &Routine, places: &dyn Fn() -> Result<Places>) -> Result<usize> {
        let _current = self.context().enter_for(self.generation)?;
        // SAFETY: the context is current, and the stream is of its generation.
        unsafe { self.libraries.lock().plan(routine, places) }.map_err(|error| self.fault_behind(error))
    }

    fn record(&self, timed: bool) -> Result<Box<dyn Event>> {
        Ok(Box::new(self.record_on(self.raw.0, timed)?))
    }

    fn bind_thread(&self) -> Result<Box<dyn Any>> {
        Ok(Box::new(self.context().enter_for(self.generation)?))
    }

    fn as_foreign(&self) -> ForeignStream {
        ForeignStream(self.raw.0 as usize)
    }

    fn order_foreign(&self, earlier: ForeignStream, later: ForeignStream) -> Result {
        let _current = self.context().enter_for(self.generation)?;
        let event = self.record_on(earlier.0 as CUstream, false)?;
        // SAFETY: the event is live, and the user vouches for their stream.
        unsafe { call!(self.context().driver, cuStreamWaitEvent(later.0 as CUstream, event.raw.0, 0)) }
    }

    fn wait(&self, event: &dyn Event) -> Result {
        let event: &CudaEvent = own(event);
        let _current = self.context().enter_for(self.generation.min(event.generation))?;
        // SAFETY: the older of the two is of the current generation, so both are.
        unsafe { call!(self.context().driver, cuStreamWaitEvent(self.raw.0, event.raw.0, 0)) }
    }

    fn synchronize(&self) -> Result {
        let _current = self.context().enter_for(self.generation)?;
        // SAFETY: the stream is of the current generation.
        unsafe { call!(self.context().driver, cuStreamSynchronize(self.raw.0)) }
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        let (context, stream) = (&self.heap.context, self.raw.0);
        // The pool gives back only memory whose free it has seen finish, hence the wait.
        // SAFETY: the stream is of that generation.
        context.clean_up(self.generation, |driver| unsafe { call!(driver, cuStreamSynchronize(stream)) });
        self.libraries.get_mut().end();
        context.forget_stream(self.raw, self.generation);
        // SAFETY: as above, and it is not used again.
        context.clean_up(self.generation, |driver| unsafe { call!(driver, cuStreamDestroy_v2(stream)) });
    }
}
