//! A schedule's steps with one slot's addresses and values in them: as graphs where the device has those.

use super::schedule::{BufferLocation, Input, Schedule};
use crate::base::Result;
use crate::client::Call;
use crate::device::{Address, Command, Graph, LoadedRef};
use crate::memory::tape::{Action, Step};
use std::ops::Range;

/// Where a schedule's places are.
#[derive(Clone, PartialEq)]
pub struct Addresses {
    pub frame: Address,
    pub temporaries: Address,
    pub existing: smallvec::SmallVec<[Address; 8]>,
}

pub struct Replay {
    pub addresses: Addresses,
    /// For each step.
    arguments: Vec<Vec<u8>>,
    stretches: Vec<Stretch>,
}

/// A routine cannot be a node of a graph, so each is a stretch of its own.
struct Stretch {
    steps: Range<usize>,
    graph: Option<Box<dyn Graph>>,
}

fn load<'a>(call: &Call, step: &'a Step) -> Result<Option<LoadedRef<'a>>> {
    match &step.action {
        Action::Launch { program, .. } => program.get()?.loaded(call.queue().generation).map(Some),
        _ => Ok(None),
    }
}

fn command<'a>(step: &'a Step, loaded: &'a Option<LoadedRef>, arguments: &'a [u8]) -> Command<'a> {
    let address = |index: usize| Address::from_ne_bytes(arguments.as_chunks().0[index]);
    match &step.action {
        Action::Copy { bytes } => Command::Copy { to: address(0), from: address(1), bytes: *bytes },
        Action::Fill { pattern, count } => Command::Fill { to: address(0), pattern, count: *count },
        Action::Routine(routine) => Command::Routine { routine, operands: bytemuck::pod_read_unaligned(arguments) },
        Action::Launch { program, shape, follows_by_itself } => {
            let function = &*loaded.as_ref().expect("a launch has one").function;
            Command::Launch {
                program: program.get().ok(),
                function,
                shape,
                arguments,
                follows_by_itself: *follows_by_itself,
            }
        }
    }
}

impl Replay {
    pub fn new(call: &Call, schedule: &Schedule, addresses: Addresses) -> Result<Self> {
        let bind = |step: &Step| {
            let mut arguments = step.arguments.clone();
            for pointer in &step.pointers {
                let start = match schedule.places[pointer.buffer].expect("a step uses it") {
                    BufferLocation::InFrame(offset) => addresses.frame + offset as u64,
                    BufferLocation::Temporary(offset) => addresses.temporaries + offset as u64,
                    BufferLocation::Existing(number) => addresses.existing[number],
                };
                arguments[pointer.at..][..8].copy_from_slice(&(start + pointer.offset).to_ne_bytes());
            }
            arguments
        };
        let arguments: Vec<Vec<u8>> = schedule.steps.iter().map(bind).collect();
        let loaded = schedule.steps.iter().map(|step| load(call, step)).collect::<Result<Vec<_>>>()?;
        let commands: Vec<_> =
            (0..loaded.len()).map(|at| command(&schedule.steps[at], &loaded[at], &arguments[at])).collect();
        let (mut stretches, mut start) = (Vec::new(), 0);
        let is_node = |command: &Command| !matches!(command, Command::Routine { .. });
        for stretch in commands.chunk_by(|first, second| is_node(first) && is_node(second)) {
            let graph = match stretch[0] {
                // A reset or a new worker has no plans.
                Command::Routine { routine, .. } => call.context().plan(call.queue(), routine, false).map(|_| None),
                // SAFETY: the arguments were checked when they were recorded.
                _ => unsafe { call.memory().device.graph(stretch) },
            }?;
            stretches.push(Stretch { steps: start..start + stretch.len(), graph });
            start += stretch.len();
        }
        Ok(Self { addresses, arguments, stretches })
    }

    /// Gives an input's bytes to every kernel that takes it by value.
    pub fn set_value(&mut self, call: &Call, schedule: &Schedule, input: &Input, bytes: &[u8]) -> Result {
        for &(index, at) in &input.by_value {
            if self.arguments[index][at..].starts_with(bytes) {
                continue;
            }
            let (step, mut changed) = (&schedule.steps[index], self.arguments[index].clone());
            changed[at..][..bytes.len()].copy_from_slice(bytes);
            let holder = self.stretches.partition_point(|stretch| stretch.steps.end <= index);
            if let Stretch { steps, graph: Some(graph) } = &mut self.stretches[holder] {
                // SAFETY: it is the same launch, with another value of a parameter's type.
                unsafe { graph.amend(index - steps.start, &command(step, &load(call, step)?, &changed)) }?;
            }
            self.arguments[index] = changed;
        }
        Ok(())
    }

    /// # Safety
    /// All that its addresses name must stay valid until it has run.
    pub unsafe fn submit(&self, call: &Call, schedule: &Schedule) -> Result {
        // SAFETY: the caller's promise.
        let submit = |command: &Command| unsafe { call.queue().submit(command) };
        self.stretches.iter().try_for_each(|Stretch { steps, graph }| match graph {
            Some(graph) => submit(&Command::Replay { graph: &**graph }),
            None => steps.clone().try_for_each(|at| {
                let step = &schedule.steps[at];
                submit(&command(step, &load(call, step)?, &self.arguments[at]))
            }),
        })
    }
}
