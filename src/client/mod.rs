//! What a call runs on: a device, a queue, a stack of scopes and a place for warnings.

mod context;
mod recorder;
mod warnings;

pub use context::Context;
pub use recorder::{AfterReplay, ReplayHook};
pub use warnings::{Warning, Warnings};

use crate::array::{Array, ArrayRef, HostArray, Layout};
use crate::base::counters::Held;
use crate::base::{Counter, Likely, Result, error, rarely};
use crate::device::Properties;
use crate::memory::tape::Role;
use crate::memory::{Direction, Lease, Memory, Operand, Queue};
use crate::workspace::{Handles, Scopes, Site, Target};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use std::cell::{RefCell, RefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

pub struct Client {
    /// What reports call it.
    pub label: Arc<str>,
    pub warnings: Arc<Warnings>,
    /// The device memory that it holds for a plug-in's calls of the CUDA runtime.
    pub runtime_bytes: Arc<AtomicU64>,
    /// `None` once it is closed. A call holds this lock throughout, which is what runs calls in order.
    state: Mutex<Option<Open>>,
}

pub struct Open {
    scopes: RefCell<Scopes>,
    queue: Arc<Queue>,
    context: Arc<Context>,
    recorder: Option<recorder::Recorder>,
    _counted: Held,
}

/// One call's hold on a client.
pub struct Call<'a> {
    pub warnings: &'a Arc<Warnings>,
    open: MappedMutexGuard<'a, Open>,
}

impl Client {
    pub fn new(
        context: Arc<Context>,
        warnings: Warnings,
        label: Arc<str>,
        handles: &'static dyn Handles,
    ) -> Result<Self> {
        Self::with(context, warnings, label, handles, 1)
    }

    fn with(
        context: Arc<Context>,
        warnings: Warnings,
        label: Arc<str>,
        handles: &'static dyn Handles,
        counted: u64,
    ) -> Result<Self> {
        let scopes = Scopes::new(label.clone(), handles).into();
        let queue = Queue::new(&*context.memory.device)?;
        let open = Open { scopes, queue, context, recorder: None, _counted: Counter::Clients.hold(counted) };
        Ok(Self { label, warnings: Arc::new(warnings), runtime_bytes: Arc::default(), state: Mutex::new(Some(open)) })
    }

    /// One of Keel's own, for a queue that operations can run on. It opens no workspace, and is not counted.
    pub fn private(context: Arc<Context>) -> Result<Self> {
        Self::with(context, Warnings::new(false)?, "a pipeline".into(), &crate::workspace::NoHandles, 0)
    }

    #[inline]
    pub fn enter(&self) -> Result<Call<'_>> {
        let mut open = self.lock()?;
        let device = &*open.context.memory.device;
        if device.generation().likely()? != open.queue.generation {
            rarely();
            open.queue.check_fault_is_known()?;
            open.queue = Queue::new(device)?;
            let generation = open.queue.generation;
            open.recorder.iter_mut().for_each(|recorder| recorder.renew(generation));
        }
        Ok(Call { warnings: &self.warnings, open })
    }

    /// An array from the current workspace, if it can be had at once: with no wait, and no word to the device.
    #[inline]
    pub fn try_allocate_at_once(&self, layout: &Layout) -> Option<ArrayRef> {
        self.state.try_lock()?.as_mut().filter(|open| open.recorder.is_none())?.scopes.get_mut().reuse(layout)
    }

    /// Works even when the device has failed, so that a scope always closes.
    pub fn with_scopes<T>(&self, action: impl FnOnce(&mut Scopes, Site) -> T) -> Result<T> {
        let open = &mut *self.enter().map(|call| call.open).or_else(|_| self.lock())?;
        Ok(action(open.scopes.get_mut(), Site { memory: &open.context.memory, queue: &open.queue }))
    }

    /// For work that needs no queue, and should not hold up the client's other calls.
    pub fn context(&self) -> Result<Arc<Context>> {
        Ok(self.lock()?.context.clone())
    }

    #[inline]
    fn lock(&self) -> Result<MappedMutexGuard<'_, Open>> {
        MutexGuard::try_map(self.state.lock(), Option::as_mut)
            .map_err(|_| error!(InvalidHandle, "client: another thread closed it during this call"))
    }

    /// Waits for the call under way and for the queue, and refuses all later calls. Returns the context, and the queue
    /// for the client's arrays to be freed on.
    pub fn close(&self) -> Option<(Arc<Context>, Arc<Queue>)> {
        let open = self.state.lock().take()?;
        self.warnings.stop_queueing();
        // After a kernel fault this fails, and closing must still free all that it can.
        if let Err(error) = open.queue.close() {
            let is_news = error.status == crate::base::Status::KernelFault && !error.is_old_news();
            let level = if is_news { log::Level::Warn } else { log::Level::Info };
            log::log!(level, "while closing a client: {error}");
        }
        Some((open.context, open.queue))
    }
}

impl Call<'_> {
    #[inline]
    pub fn queue(&self) -> &Arc<Queue> {
        self.open.recorder.as_ref().map_or(&self.open.queue, |recorder| &recorder.queue)
    }

    pub fn shared_context(&self) -> Arc<Context> {
        self.open.context.clone()
    }

    pub fn context(&self) -> &Context {
        &self.open.context
    }

    pub fn memory(&self) -> &Arc<Memory> {
        &self.open.context.memory
    }

    pub fn device(&self) -> &Properties {
        self.memory().device.properties()
    }

    pub fn site(&self) -> Site<'_> {
        Site { memory: self.memory(), queue: &self.open.queue }
    }

    pub fn scopes(&self) -> RefMut<'_, Scopes> {
        self.open.scopes.borrow_mut()
    }

    /// A new array with a dense layout and any contents, from the current workspace if there is one.
    pub fn allocate(&self, layout: Layout) -> Result<ArrayRef> {
        if self.open.recorder.is_some() {
            return Ok(self.plan_array(layout, Role::Made));
        }
        let reused = self.scopes().reuse(&layout);
        reused.map_or_else(|| self.allocate_in(Target::Current, layout, Ok), Ok)
    }

    /// If `prepare` fails, no workspace has changed. It must not allocate.
    pub fn allocate_in(
        &self,
        target: Target,
        layout: Layout,
        prepare: impl FnOnce(ArrayRef) -> Result<ArrayRef>,
    ) -> Result<ArrayRef> {
        self.queue().check_not_recording("moving an array between memories", "a pipeline places its own arrays")?;
        let mut scopes = self.scopes();
        let array = scopes.allocate(self.site(), target, layout, prepare)?;
        if let Some(complaint) = scopes.complaint.take() {
            self.warnings.raise(Warning::WorkspaceOff, complaint);
        }
        self.warnings.check_overflow(self.memory());
        Ok(array)
    }

    /// Gives the pool's free memory back to the driver, which takes only what it has seen the frees of.
    pub fn trim(&self) -> Result {
        self.queue().synchronize().and_then(|()| self.memory().trim(0))
    }

    /// `names` are the operands' in messages.
    pub fn lease<'a, const N: usize>(&'a self, operands: [Operand<'a>; N], names: [&str; N]) -> Result<Lease<'a>> {
        self.lease_all(names.into_iter().zip(operands))
    }

    pub fn lease_all<'a, 'n>(
        &'a self,
        named: impl Iterator<Item = (&'n str, Operand<'a>)> + Clone,
    ) -> Result<Lease<'a>> {
        let mut lease = Lease::new(self.queue());
        lease.acquire(self.memory(), named.clone().map(|(_, operand)| operand)).map_err(|(position, error)| {
            error.about(named.map(|(name, _)| name).nth(position).expect("it is one of them"))
        })?;
        Ok(lease)
    }

    /// The array must be gapless, with the host's type and shape.
    pub fn transfer(&self, direction: Direction, array: &Array, host: &HostArray) -> Result {
        array.transfer(self.memory(), self.queue(), direction, host)
    }
}
