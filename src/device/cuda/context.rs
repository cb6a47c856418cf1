//! Keel's one reference on a device's primary context, which it shares with its neighbours in the process.

use super::activity::Activity;
use super::capture::Relaxed;
use super::driver::{Code, Driver, Raw, call};
use crate::base::{Counter, Result, ensure, persist};
use cudarc::driver::sys::{CUctx_st, CUdevice, CUevent, CUpointer_attribute};
use parking_lot::Mutex;
use std::marker::PhantomData;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::Acquire, Ordering::Release};

/// More spare events than this, of either kind, are destroyed.
const MAX_SPARE_EVENTS: usize = 1024;

pub struct Context {
    pub driver: &'static Driver,
    pub device: CUdevice,
    handle: AtomicPtr<CUctx_st>,
    /// A reset keeps the handle and changes the id.
    id: AtomicU64,
    generation: AtomicU64,
    /// Recovery holds this lock and then the next, since it must empty them.
    pub activity: Mutex<Activity>,
    /// Events for reuse: untimed, then timed.
    spare_events: Mutex<[Vec<Raw<CUevent>>; 2]>,
}

/// Keeps the context current on this thread, then restores the caller's.
pub struct Current {
    driver: &'static Driver,
    is_pushed: bool,
    _this_thread_only: PhantomData<*const ()>,
}

/// Keeps this thread ready for any driver call of Keel's.
pub struct Entered {
    pub generation: u64,
    _current: Current,
    _relaxed: Relaxed,
}

impl Context {
    pub fn retain(driver: &'static Driver, device: CUdevice) -> Result<Self> {
        let (_relaxed, mut handle) = (Relaxed::enter(driver)?, std::ptr::null_mut());
        // SAFETY: the output is a local.
        unsafe { call!(driver, cuDevicePrimaryCtxRetain(&mut handle, device)) }?;
        let zero = || AtomicU64::new(0);
        let mut context = Self {
            driver,
            device,
            handle: handle.into(),
            id: zero(),
            generation: zero(),
            activity: Mutex::default(),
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
        let (mut activity, mut spare_events) = (self.activity.lock(), self.spare_events.lock());
        if !self.was_reset()? {
            return Ok(());
        }
        // Retaining restarts the context. Our first reference still stands, so this one goes straight back.
        let restarted = Self::retain(self.driver, self.device)?;
        (*activity, *spare_events) = Default::default();
        self.handle.store(restarted.handle.load(Acquire), Release);
        // The id goes last: a thread that sees it skips the lock, and must see the new generation.
        self.generation.fetch_add(1, Release);
        self.id.store(restarted.id.load(Acquire), Release);
        Counter::ContextResets.increment();
        log::info!("another library reset the CUDA context; Keel is rebuilding its streams and kernels");
        Ok(())
    }

    pub fn enter(&self) -> Result<Entered> {
        self.enter_checked(self.generation()?)
    }

    /// Enters on behalf of an object that a reset since `generation` would have destroyed.
    pub fn enter_for(&self, generation: u64) -> Result<Entered> {
        self.generation()?;
        self.enter_checked(generation)
    }

    fn enter_checked(&self, generation: u64) -> Result<Entered> {
        Ok(Entered { generation, _current: self.make_current(generation)?, _relaxed: Relaxed::enter(self.driver)? })
    }

    /// All that a launch or a copy needs, in the course of a call that has looked for a reset already.
    #[inline]
    pub fn make_current(&self, generation: u64) -> Result<Current> {
        let survives = self.generation.load(Acquire) == generation;
        ensure!(survives, ContextLost, "another library reset the GPU, which destroyed this object; make it again");
        let (handle, mut callers) = (self.handle.load(Acquire), std::ptr::null_mut());
        // SAFETY: the output is a local.
        unsafe { call!(self.driver, cuCtxGetCurrent(&mut callers)) }?;
        let is_pushed = callers != handle;
        if is_pushed {
            // SAFETY: the handle is retained and live.
            unsafe { call!(self.driver, cuCtxPushCurrent_v2(handle)) }?;
        }
        Ok(Current { driver: self.driver, is_pushed, _this_thread_only: PhantomData })
    }

    /// For an attribute of at most 64 bits. `None` if the driver does not know the address.
    pub fn pointer_attribute(&self, attribute: CUpointer_attribute, address: u64) -> Result<Option<u64>> {
        let (_current, mut value) = (self.enter()?, 0);
        // SAFETY: the value fits the local, and the driver only looks the address up.
        match unsafe { (self.driver.cuPointerGetAttribute)(&mut value, attribute, address) } {
            Code::INVALID_VALUE => Ok(None),
            code => self.driver.check(code, "cuPointerGetAttribute").map(|()| Some(value)),
        }
    }

    /// Does nothing for an earlier generation. A reset that is yet to be noticed undoes the change then.
    pub fn change_activity<T>(&self, generation: u64, change: impl FnOnce(&mut Activity) -> T) {
        let mut activity = self.activity.lock();
        if self.generation.load(Acquire) == generation {
            change(&mut activity);
        }
    }

    pub fn take_event(&self, timed: bool) -> Option<Raw<CUevent>> {
        self.spare_events.lock()[usize::from(timed)].pop()
    }

    /// A reset that is yet to be noticed empties the lists then.
    pub fn keep_event(&self, event: Raw<CUevent>, timed: bool, generation: u64) {
        let mut lists = self.spare_events.lock();
        let spare = &mut lists[usize::from(timed)];
        if self.generation.load(Acquire) == generation && spare.len() < MAX_SPARE_EVENTS {
            return spare.push(event);
        }
        drop(lists);
        self.destroy_event(event, generation);
    }

    #[cold]
    fn destroy_event(&self, event: Raw<CUevent>, generation: u64) {
        // SAFETY: the event is of that generation, and nothing else holds it.
        self.clean_up(generation, |driver| unsafe { call!(driver, cuEventDestroy_v2(event.0)) });
    }

    /// Makes a driver call that gives back an object of `generation`, unless a reset has destroyed that.
    pub fn clean_up(&self, generation: u64, call: impl Fn(&Driver) -> Result) {
        let _ = persist(|| self.enter_for(generation).and_then(|_current| call(self.driver)));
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
        events.into_iter().for_each(|event| self.destroy_event(event, generation));
        // Every stream holds the context, and waited for its work when it was dropped.
        for destroy in std::mem::take(&mut self.activity.get_mut().retired) {
            self.clean_up(generation, destroy);
        }
        let _relaxed = persist(|| Relaxed::enter(self.driver));
        // SAFETY: this gives back the one reference that `retain` took.
        let _ = persist(|| unsafe { call!(self.driver, cuDevicePrimaryCtxRelease_v2(self.device)) });
    }
}
