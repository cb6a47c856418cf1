//! A recording under way: its inputs and outputs, and its end.

use super::schedule::{Output, Schedule};
use super::{Pipeline, WhenBusy};
use crate::array::{ArrayRef, Layout};
use crate::base::{Result, ensure, error};
use crate::client::{Call, Client};
use crate::memory::Queue;
use crate::memory::tape::Role;
use crate::ops;
use parking_lot::Mutex;
use std::collections::HashSet;
use std::sync::{Arc, Weak};

/// Dropping it gives the client back.
pub struct Recording {
    client: Weak<Client>,
    queue: Arc<Queue>,
    inputs: Mutex<Vec<ArrayRef>>,
    outputs: Mutex<Vec<Output<ArrayRef>>>,
    output_names: Mutex<HashSet<String>>,
}

impl Recording {
    pub fn begin(client: &Arc<Client>) -> Result<Self> {
        let queue = client.start_recording()?;
        let (inputs, outputs, output_names) = Default::default();
        Ok(Self { client: Arc::downgrade(client), queue, inputs, outputs, output_names })
    }

    fn with_call<T>(&self, action: impl FnOnce(&Client, Call) -> Result<T>) -> Result<T> {
        let ended = || error!(InvalidHandle, "recording: another thread ended it during this call");
        let client = self.client.upgrade().ok_or_else(ended)?;
        let call = client.enter()?;
        if call.queue().shares_tape_with(&self.queue) { action(&client, call) } else { Err(ended()) }
    }

    /// It counts only if `publish` succeeds.
    pub fn input<T>(&self, layout: Layout, publish: impl FnOnce(ArrayRef) -> Result<T>) -> Result<T> {
        self.with_call(|_, call| {
            let array = call.plan_array(layout, Role::Input);
            publish(array.clone()).inspect(|_| self.inputs.lock().push(array))
        })
    }

    pub fn output(&self, name: &str, array: ArrayRef, stays_on_device: bool) -> Result {
        self.with_call(|_, call| {
            let mut names = self.output_names.lock();
            ensure!(!names.contains(name), InvalidArgument, "there is an output '{name}' already");
            call.lease([array.operand(crate::memory::Access::Read)], ["array"])?;
            names.insert(name.into());
            self.outputs.lock().push(Output { name: name.into(), place: array, stays_on_device });
            Ok(())
        })
    }

    /// After a failure it is still recording.
    pub fn end(&self, slots: usize, when_busy: WhenBusy) -> Result<Pipeline> {
        self.with_call(|client, call| {
            let tape = self.queue.tape().expect("it is a recording");
            let (inputs, mut outputs, before) = (self.inputs.lock(), self.outputs.lock().clone(), tape.lock().clone());
            let build = || {
                for Output { place: array, .. } in &mut outputs {
                    let role = before.find(&array.storage).map(|buffer| before.buffers[buffer].role);
                    // A frame's output is its own, and comes down in one piece.
                    if role == Some(Role::Existing)
                        || array.layout.bytes() != array.storage.bytes
                        || array.layout.offset != 0
                    {
                        let whole = call.plan_array(array.layout.packed(), Role::Made);
                        ops::copy(&call, array, &whole)?;
                        *array = whole;
                    }
                }
                let schedule = Schedule::new(tape.lock().clone(), &inputs, &outputs, call.replay_hooks())?;
                Pipeline::new(&call, schedule, slots, when_busy)
            };
            let built = { build }();
            *tape.lock() = before;
            drop(call);
            built.inspect(|_| client.stop_recording(&self.queue))
        })
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.client.upgrade().iter().for_each(|client| client.stop_recording(&self.queue));
    }
}
