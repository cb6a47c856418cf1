//! Keel's one reference on a device's primary context, which it shares with its neighbours in the process.

use super::driver::{Code, Driver, Raw, call};
use crate::base::{Counter, Result, ensure, persist};
use cudarc::driver::sys::{CUctx_st, CUdevice, CUevent};
use parking_lot::Mutex;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::Acquire, Ordering::Release};

pub struct Context {
    pub driver: &'static Driver,
    pub device: CUdevice,
    handle: AtomicPtr<CUctx_st>,
    /// A reset keeps the handle and changes the id.
    id: AtomicU64,
    generation: AtomicU64,
    /// Events for reuse: untimed, then timed. Recovery holds this lock too, since it must empty the lists.
    pub spare_events: Mutex<[Vec<Raw<CUevent>>; 2]>,
}

/// Keeps the context current on this thread, then restores the caller's.
pub struct Current {
    driver: &'static Driver,
    pub generation: u64,
    is_pushed: bool,
    _this_thread_only: PhantomData<*const ()>,
}

impl Context {
    pub fn retain(driver: &'static Driver, device: CUdevice) -> Result<Self> {
        let mut handle = std::ptr::null_mut();
        // SAFETY: the output is a local.
        unsafe { call!(driver, cuDevicePrimaryCtxRetain(&mut handle, device)) }?;
        let zero = || AtomicU64::new(0);
        let mut context = Self {
            driver,
            device,
            handle: handle.into(),
            id: zero(),
            generation: zero(),
            spare_events: Mutex::default(),
        };
        // SAFETY: the context was just retained.
        unsafe { call!(driver, cuCtxGetId(handle, context.id.get_mut())) }?;
        Ok(context)
    }

    pub fn handle(&self) -> *mut CUctx_st {
        self.handle.load(Acquire)
    }

    #[inline]
    pub fn generation(&self) -> Result<u64> {
        if self.was_reset()? {
            self.recover()?;
        }
        Ok(self.generation.load(Acquire))
    }

    #[inline]
    fn was_reset(&self) -> Result<bool> {
        let mut id = 0;
        // SAFETY: a primary context's handle stays valid for this call even while it is destroyed.
        match unsafe { (self.driver.cuCtxGetId)(self.handle.load(Acquire), &mut id) } {
            Code::CONTEXT_DESTROYED | Code::INVALID_CONTEXT => Ok(true),
            code => self.driver.check(code, "cuCtxGetId").map(|()| id != self.id.load(Acquire)),
        }
    }

    #[cold]
    fn recover(&self) -> Result {
        let mut spare_events = self.spare_events.lock();
        if !self.was_reset()? {
            return Ok(());
        }
        // Retaining restarts the context. Our first reference still stands, so this one goes straight back.
        let restarted = Self::retain(self.driver, self.device)?;
        *spare_events = Default::default();
        self.handle.store(restarted.handle.load(Acquire), Release);
        // The id goes last: a thread that sees it skips the lock, and must see the new generation.
        self.generation.fetch_add(1, Release);
        self.id.store(restarted.id.load(Acquire), Release);
        Counter::ContextResets.increment();
        log::info!("another library reset the CUDA context; Keel is rebuilding its streams and kernels");
        Ok(())
    }

    #[inline]
    pub fn enter(&self) -> Result<Current> {
        self.push(self.generation()?)
    }

    #[inline]
    fn push(&self, generation: u64) -> Result<Current> {
        let (handle, mut callers) = (self.handle.load(Acquire), std::ptr::null_mut());
        // SAFETY: the output is a local.
        unsafe { call!(self.driver, cuCtxGetCurrent(&mut callers)) }?;
        let is_pushed = callers != handle;
        if is_pushed {
            // SAFETY: the handle is retained and live.
            unsafe { call!(self.driver, cuCtxPushCurrent_v2(handle)) }?;
        }
        Ok(Current { driver: self.driver, generation, is_pushed, _this_thread_only: PhantomData })
    }

    /// Enters on behalf of an object that a reset since `generation` would have destroyed.
    #[inline]
    pub fn enter_for(&self, generation: u64) -> Result<Current> {
        self.generation()?;
        self.reenter_for(generation)
    }

    /// A reset that is yet to be noticed empties the lists then.
    pub fn keep_event(&self, event: Raw<CUevent>, timed: bool, generation: u64) {
        let mut spare = self.spare_events.lock();
        if self.generation.load(Acquire) == generation {
            spare[usize::from(timed)].push(event);
        }
    }

    /// Makes a driver call that gives back an object of `generation`, unless a reset has destroyed that.
    pub fn clean_up(&self, generation: u64, call: impl Fn(&Driver) -> Result) {
        let _ = persist(|| self.enter_for(generation).and_then(|_current| call(self.driver)));
    }

    /// Like [`enter_for`](Self::enter_for), in the course of a call that has looked for a reset already.
    #[inline]
    pub fn reenter_for(&self, generation: u64) -> Result<Current> {
        let survives = self.generation.load(Acquire) == generation;
        ensure!(survives, ContextLost, "another library reset the GPU, which destroyed this object; make it again");
        self.push(generation)
    }
}

impl Drop for Current {
    #[inline]
    fn drop(&mut self) {
        if self.is_pushed {
            // SAFETY: this pops what `enter` pushed on this thread.
            let _ = persist(|| unsafe { call!(self.driver, cuCtxPopCurrent_v2(&mut std::ptr::null_mut())) });
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let events: Vec<_> = std::mem::take(self.spare_events.get_mut()).into_iter().flatten().collect();
        let generation = *self.generation.get_mut();
        for event in events {
            // SAFETY: the event is of this generation, and nothing else holds it.
            self.clean_up(generation, |driver| unsafe { call!(driver, cuEventDestroy_v2(event.0)) });
        }
        // SAFETY: this gives back the one reference that `retain` took.
        let _ = persist(|| unsafe { call!(self.driver, cuDevicePrimaryCtxRelease_v2(self.device)) });
    }
}
