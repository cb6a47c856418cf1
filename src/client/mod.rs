//! What a call runs on: a device, a queue and a place for warnings.

mod context;
mod warnings;

pub use context::Context;
pub use warnings::{Warning, Warnings};

use crate::array::{Array, HostArray, Layout};
use crate::base::counters::Held;
use crate::base::{Counter, Result, error};
use crate::device::Properties;
use crate::memory::{Direction, Lease, Memory, Operand, Queue, Storage};
use parking_lot::{MappedMutexGuard, Mutex, MutexGuard};
use std::sync::Arc;

pub struct Client {
    pub warnings: Arc<Warnings>,
    /// `None` once it is closed. A call holds this lock throughout, which is what runs calls in order.
    state: Mutex<Option<Open>>,
}

pub struct Open {
    queue: Arc<Queue>,
    context: Arc<Context>,
    _counted: Held,
}

/// One call's hold on a client.
pub struct Call<'a> {
    pub warnings: &'a Arc<Warnings>,
    open: MappedMutexGuard<'a, Open>,
}

impl Client {
    pub fn new(context: Arc<Context>, warnings: Warnings) -> Result<Self> {
        let open = Open { queue: Queue::new(&*context.memory.device)?, context, _counted: Counter::Clients.hold(1) };
        Ok(Self { warnings: Arc::new(warnings), state: Mutex::new(Some(open)) })
    }

    #[inline]
    pub fn enter(&self) -> Result<Call<'_>> {
        let mut open = self.lock()?;
        let device = &*open.context.memory.device;
        if device.generation()? != open.queue.generation {
            open.queue = Queue::new(device)?;
        }
        Ok(Call { warnings: &self.warnings, open })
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

    /// Waits for the call under way and for the queue, and refuses all later calls. Returns the context.
    pub fn close(&self) -> Option<Arc<Context>> {
        let open = self.state.lock().take()?;
        self.warnings.stop_queueing();
        // After a kernel fault this fails, and closing must still free all that it can.
        if let Err(error) = open.queue.synchronize() {
            let level =
                if error.status == crate::base::Status::KernelFault { log::Level::Warn } else { log::Level::Info };
            log::log!(level, "while closing a client: {error}");
        }
        Some(open.context)
    }
}

impl Call<'_> {
    pub fn queue(&self) -> &Arc<Queue> {
        &self.open.queue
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

    /// A new array with a dense layout, and any contents.
    pub fn allocate(&self, layout: Layout) -> Result<Array> {
        Ok(Array { storage: Storage::allocate(self.memory(), self.queue(), layout.bytes())?, layout })
    }

    /// `names` are the operands' in messages.
    pub fn lease<'a, const N: usize>(&'a self, operands: [Operand<'a>; N], names: [&str; N]) -> Result<Lease<'a>> {
        let mut lease = Lease::new(self.queue());
        lease.acquire(self.memory(), operands.into_iter()).map_err(|(position, error)| error.about(names[position]))?;
        Ok(lease)
    }

    /// The array must be gapless, with the host's type and shape.
    pub fn transfer(&self, direction: Direction, array: &Array, host: &HostArray) -> Result {
        array.transfer(self.memory(), self.queue(), direction, host)
    }
}
