//! One state machine for each device: no context, a context with clients, or a context that lingers.
//!
//! A new context costs about 185 ms, which a MEX file that is cleared and called again would pay each time.

use crate::base::{Counter, Result, ensure, process, threads};
use crate::base::{DeviceName, settings};
use crate::client::Context;
use crate::memory::Memory;
use parking_lot::{Condvar, Mutex, MutexGuard};
use std::sync::{Arc, Weak};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// While other clients stay open, a closing one leaves this much unused memory in the pool for them.
const SPARE_POOL_BYTES: u64 = 256 << 20;

static MACHINES: Mutex<Vec<(DeviceName, Arc<Machine>)>> = Mutex::new(Vec::new());

#[derive(Default)]
struct Machine {
    state: Mutex<State>,
    deadline_changed: Condvar,
}

#[derive(Default)]
struct State {
    context: Option<Arc<Context>>,
    memory: Weak<Memory>,
    clients: usize,
    /// When the context goes, unless a client opens first.
    deadline: Option<Instant>,
    /// A timer ends once it finds that it is no longer the one named here.
    timer: Option<JoinHandle<()>>,
}

fn machine(name: DeviceName) -> Arc<Machine> {
    let mut machines = MACHINES.lock();
    let position = machines.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
        machines.push((name, Arc::default()));
        machines.len() - 1
    });
    machines[position].1.clone()
}

fn all_machines() -> Vec<Arc<Machine>> {
    MACHINES.lock().iter().map(|(_, machine)| machine.clone()).collect()
}

/// Each success is paired with a [`release`].
pub fn acquire(name: DeviceName) -> Result<Arc<Context>> {
    let machine = machine(name);
    let mut state = machine.state.lock();
    let context =
        state.context.clone().map_or_else(|| Context::open(name, state.memory.upgrade()).map(Arc::new), Ok)?;
    (state.context, state.deadline) = (Some(context.clone()), None);
    state.memory = Arc::downgrade(&context.memory);
    state.clients += 1;
    Ok(context)
}

pub fn release(name: DeviceName) {
    let machine = machine(name);
    let mut state = machine.state.lock();
    state.clients -= 1;
    let spare = if state.clients == 0 { 0 } else { SPARE_POOL_BYTES };
    if let Some(Err(error)) = state.context.as_ref().map(|context| context.memory.trim(spare)) {
        log::info!("cannot give memory back to the driver: {error}");
    }
    if state.clients > 0 {
        return;
    }

    let linger = Duration::from_millis(settings::LINGER_MS.get().unwrap_or(0).into());
    if state.timer.is_none() && !linger.is_zero() {
        let machine = machine.clone();
        state.timer = threads::spawn("keel-linger", move || machine.run_timer()).ok();
    }
    if linger.is_zero() || state.timer.is_none() {
        return machine.end_linger(state);
    }
    state.deadline = Some(Instant::now() + linger);
    machine.deadline_changed.notify_all();
}

impl Machine {
    fn run_timer(&self) {
        let mut state = self.state.lock();
        while state.timer.as_ref().is_some_and(|timer| timer.thread().id() == std::thread::current().id()) {
            match state.deadline {
                Some(deadline) if Instant::now() < deadline => {
                    self.deadline_changed.wait_until(&mut state, deadline);
                }
                deadline => {
                    // Counting as a call makes the exit hook wait for the release, or forbid it.
                    if let (Some(_), Ok(_inside)) = (deadline, process::enter_call()) {
                        (state.context, state.deadline) = (None, None);
                    }
                    state.timer = None;
                }
            }
        }
    }

    /// There must be no client.
    fn end_linger(&self, mut state: MutexGuard<State>) {
        (state.context, state.deadline) = (None, None);
        let timer = state.timer.take();
        drop(state);
        self.deadline_changed.notify_all();
        if let Some(timer) = timer {
            let _ = timer.join();
        }
    }
}

pub fn shutdown() -> Result {
    let refuse_if_open = |clients: u64| {
        ensure!(clients == 0, Busy, "{clients} client(s) are still open; close them before keel_shutdown");
        Ok(())
    };
    refuse_if_open(Counter::Clients.get())?;
    all_machines().iter().try_for_each(|machine| {
        let state = machine.state.lock();
        refuse_if_open(state.clients as u64).map(|()| machine.end_linger(state))
    })
}

/// A context with clients may have work queued that never ends, so that one is left to the driver.
pub fn release_idle_at_exit() {
    for machine in all_machines() {
        let state = machine.state.lock();
        if state.clients == 0 {
            machine.end_linger(state);
        }
    }
}
