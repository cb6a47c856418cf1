//! Sending one frame through: upload, replay and download, all on its slot's queue.

use super::Engine;
use super::frames::{Frame, Stage};
use super::schedule::Input;
use super::slot::Slot;
use super::ticket::Ticket;
use crate::array::{ArrayRef, HostArray, Layout, Scalar};
use crate::base::{Counter, Result, ensure, error};
use crate::client::Call;
use crate::device::{Command, Event};
use crate::memory::Pinned;
use crate::ops;
use smallvec::SmallVec;
use std::sync::Arc;
use std::time::Instant;

/// Timing a frame's stages slows it a little, so only one in this many is timed.
const FRAMES_PER_SAMPLE: u64 = 16;

pub enum Argument<'a> {
    Host(HostArray<'a>),
    Device(ArrayRef),
    Number(Scalar),
}

type Events = SmallVec<[Box<dyn Event>; 3]>;

/// One frame's work, as it is queued.
struct Submission<'a> {
    engine: &'a Engine,
    call: &'a Call<'a>,
    slot: &'a mut Slot,
    arguments: &'a [Argument<'a>],
    borrowed: SmallVec<[Arc<Pinned>; 2]>,
}

impl Argument<'_> {
    fn check(&self, input: &Input) -> Result {
        let wanted = &input.field.layout;
        let given = match self {
            Self::Number(number) => {
                ensure!(wanted.rank() == 0, InvalidArgument, "it is a number, but the input is {wanted}");
                return number.encode(wanted.dtype).map(drop);
            }
            Self::Host(host) => &host.layout,
            Self::Device(array) => &array.layout,
        };
        ensure!(input.by_value.is_empty(), InvalidArgument, "a kernel takes it by value, so it must be a number");
        given.check_matches("the frame", wanted, "the recorded input")
    }
}

impl Engine {
    /// `None` if the frame was dropped.
    ///
    /// # Safety
    /// Unless it `waits_for_input`, each host array must stay valid until the frame is consumed.
    pub unsafe fn submit(
        self: &Arc<Self>,
        arguments: &[Argument],
        stamp: u64,
        waits_for_input: bool,
    ) -> Result<Option<Ticket>> {
        let (submitted, inputs) = (Instant::now(), &self.schedule.inputs);
        let (wanted, given) = (inputs.len(), arguments.len());
        ensure!(wanted == given, InvalidArgument, "the pipeline has {wanted} inputs, but {given} were given");
        for (at, (argument, input)) in arguments.iter().zip(inputs).enumerate() {
            argument.check(input).map_err(|error| error.about(format_args!("inputs[{at}]")))?;
        }
        let Some(mut turn) = self.frames.take_turn(self.when_busy)? else { return Ok(None) };

        let mut temporaries = self.temporaries.lock();
        let generation = self.context.memory.device.generation()?;
        let slot = turn.renewed(generation, || Slot::new(&self.context, &self.schedule, &mut temporaries))?;
        let (client, (number, previous)) = (slot.client.clone(), self.frames.next());
        let call = client.enter()?;
        let mut submission = Submission { engine: self, call: &call, slot, arguments, borrowed: SmallVec::new() };
        let queued = submission.queue(previous.as_deref(), number % FRAMES_PER_SAMPLE == 0);
        // What was queued of a frame that failed must be over before anything is used again.
        let (starts, ends) = queued.inspect_err(|_| _ = call.queue().synchronize())?;
        let (borrowed, position) = (submission.borrowed, call.queue().position());
        let frame = Arc::new(Frame {
            number,
            stamp,
            submitted,
            ends: ends.into_inner().ok().expect("there are three stages"),
            starts: starts.into_inner().ok(),
            position,
            borrows: !borrowed.is_empty(),
            outcome: Default::default(),
            turn,
        });
        self.frames.add(frame.clone(), borrowed);
        drop((call, temporaries, previous));

        let ticket = Ticket::new(self.clone(), frame);
        if waits_for_input {
            ticket.wait(Stage::Consumed, None)?;
        }
        Ok(Some(ticket))
    }
}

impl Submission<'_> {
    /// Returns the events at the stages' starts, if it is timed, and at their ends.
    fn queue(&mut self, previous: Option<&Frame>, is_timed: bool) -> Result<(Events, Events)> {
        let (queue, mut starts, mut ends) = (self.call.queue(), Events::new(), Events::new());
        for (stage, work) in [Self::upload, Self::compute, Self::download].into_iter().enumerate() {
            previous.into_iter().try_for_each(|previous| queue.wait(&*previous.ends[stage]))?;
            starts.extend(is_timed.then(|| queue.record(true)).transpose()?);
            work(self)?;
            ends.push(queue.record(is_timed)?);
        }
        Ok((starts, ends))
    }

    fn upload(&mut self) -> Result {
        let inputs = self.engine.schedule.inputs.iter().enumerate();
        for (at, input) in inputs.filter(|(_, input)| input.is_in_memory && !input.field.layout.is_empty()) {
            self.upload_one(at, input).map_err(|error| error.about(format_args!("inputs[{at}]")))?;
        }
        Ok(())
    }

    fn upload_one(&mut self, at: usize, input: &Input) -> Result {
        let (layout, held) = (input.field.layout, self.slot.inputs[at].number.take());
        match &self.arguments[at] {
            Argument::Host(host) => self.upload_host(at, input, host),
            // SAFETY: the array was checked against the input, for which the slot has room.
            Argument::Device(array) => unsafe {
                ops::copy_to_address(self.call, array, &layout, self.slot.address_of(&input.field))
            },
            Argument::Number(number) => {
                let bits = number.encode(layout.dtype)?;
                if held != Some(bits) {
                    self.upload_host(
                        at,
                        input,
                        &HostArray::over(&mut bits.to_le_bytes(), Layout::scalar(layout.dtype)),
                    )?;
                }
                self.slot.inputs[at].number = Some(bits).filter(|_| !input.is_written);
                Ok(())
            }
        }
    }

    fn upload_host(&mut self, at: usize, input: &Input, host: &HostArray) -> Result {
        let (region, to) = (host.packed_like(&input.field.layout), self.slot.address_of(&input.field));
        // SAFETY: the slot has room for the input, and keeps its staging buffer; the caller vouches for the host's.
        let borrowed = unsafe {
            self.call.memory().begin_upload(self.call.queue(), &region, to, &mut self.slot.inputs[at].staging)
        };
        borrowed.map(|pinned| self.borrowed.extend(pinned))
    }

    fn compute(&mut self) -> Result {
        let Self { engine: Engine { schedule, .. }, call, slot, arguments, .. } = self;
        let after_replay = schedule.replay_hooks.iter().map(|hook| hook.before_replay(call));
        let after_replay = after_replay.collect::<Result<Vec<_>>>()?;
        let lease = schedule.lease_existing(call)?;
        let replay = slot.replay(call, schedule, &lease)?;
        for (input, argument) in schedule.inputs.iter().zip(*arguments).filter(|(input, _)| !input.by_value.is_empty())
        {
            let (Argument::Number(number), dtype) = (argument, input.field.layout.dtype) else {
                return Err(error!(Internal, "an input that is passed by value must be a number"));
            };
            replay.set_value(call, schedule, input, &number.encode(dtype)?.to_le_bytes()[..dtype.size()])?;
        }
        // SAFETY: the lease holds the arrays from before the recording, and the slot the rest.
        unsafe { replay.submit(call, schedule) }?;
        after_replay.into_iter().for_each(|finish| finish());
        Ok(())
    }

    fn download(&mut self) -> Result {
        let Some(results) = &self.slot.results else { return Ok(()) };
        let command = Command::Download {
            from: self.slot.address,
            to: results.start(),
            bytes: self.engine.schedule.download_bytes,
        };
        Counter::Downloads.increment();
        // SAFETY: the slot has that many bytes on each side, and keeps them until its queue is done.
        unsafe { self.call.queue().submit(&command) }
    }
}
