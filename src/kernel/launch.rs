//! A launch: check everything, then copy in, run and copy back.

use super::arguments::{self, ArgumentBlock, blame};
use super::host_copies::HostCopies;
use super::{Argument, Grid, Kernel};
use crate::array::Array;
use crate::base::{Error, Result, ensure};
use crate::client::Call;
use crate::device::{Command, LaunchShape, Loaded};
use crate::memory::{Lease, Operand};
use smallvec::SmallVec;

/// An array whose address goes into the argument block.
#[derive(Clone, Copy)]
struct Bound<'a> {
    index: usize,
    offset: usize,
    array: &'a Array,
}

impl Kernel {
    pub fn check_argument_count(&self, given: usize) -> Result {
        let (name, signature) = (&self.image().name, &self.image().signature);
        let expected = signature.parameters.len();
        ensure!(expected == given, InvalidArgument, "kernel '{name}' takes {expected} arguments {signature}, but {given} were given");
        Ok(())
    }

    pub fn blame_argument(&self, index: usize, error: Error) -> Error {
        self.blame(blame(index, &self.image().signature.parameters[index])(error))
    }

    pub fn launch(&self, call: &Call, grid: &Grid, arguments: &[Argument]) -> Result {
        self.check_argument_count(arguments.len())?;
        self.check_and_run(call, grid, arguments).map_err(|error| self.blame(error))
    }

    fn check_and_run(&self, call: &Call, grid: &Grid, arguments: &[Argument]) -> Result {
        self.check_device(call)?;
        let (parameters, device) = (&self.image().signature.parameters, call.device());
        let mut block = ArgumentBlock::default();
        let mut bound = SmallVec::<[Bound; 8]>::new();
        let mut host_offsets = Vec::new();
        for (index, (parameter, argument)) in parameters.iter().zip(arguments).enumerate() {
            let offset = block.reserve(parameter);
            block.put(offset, parameter, argument, device).map_err(blame(index, parameter))?;
            match argument {
                Argument::Array(array) => bound.push(Bound { index, offset, array }),
                Argument::Host(..) => host_offsets.push((index, offset)),
                _ => {}
            }
        }
        let loaded = self.program.loaded(call.queue().generation)?;
        let Some(shape) = grid.resolve(&loaded, device)? else { return Ok(()) };

        if host_offsets.is_empty() {
            self.submit(call, &loaded, shape, &mut block, &bound, true)?;
        } else {
            let copies = HostCopies::new(call, parameters, arguments)?;
            let on_device = host_offsets.into_iter().map(|(index, offset)| Bound { index, offset, array: copies.array_for(index) });
            let bound: Vec<_> = bound.iter().copied().chain(on_device).collect();
            // What comes back to the host has been read.
            let submit = || self.submit(call, &loaded, shape, &mut block, &bound, false);
            copies.around(call, &self.advice, submit)?;
        }
        self.advice.note_grid(call, shape, grid);
        Ok(())
    }

    fn submit(&self, call: &Call, loaded: &Loaded, shape: LaunchShape, block: &mut ArgumentBlock, bound: &[Bound], may_watch: bool) -> Result {
        let (queue, parameters) = (call.queue(), &self.image().signature.parameters);
        let mut constants = self.constants.as_ref().map(|constants| constants.lock());
        if let Some(constants) = &mut constants {
            constants.prepare_launch(call, loaded)?;
        }

        let operand = |bound: &Bound<'_>| arguments::access(&parameters[bound.index]);
        let mut operands: SmallVec<[Operand; 8]> = bound.iter().map(|bound| bound.array.operand(operand(bound))).collect();
        let mut lease = Lease::acquire(call.memory(), queue, &mut operands, |storage, error| {
            let culprit = bound.iter().find(|bound| std::ptr::eq(&*bound.array.storage, storage));
            culprit.map_or(error.clone(), |bound| blame(bound.index, &parameters[bound.index])(error))
        })?;
        for Bound { index, offset, array } in bound {
            let address = if array.layout.count() == 0 { 0 } else { array.address(&lease) };
            arguments::check_alignment(address, &parameters[*index]).map_err(blame(*index, &parameters[*index]))?;
            block.write(*offset, &address.to_ne_bytes());
        }

        // SAFETY: the arguments match the signature, and the lease holds their memory. What the kernel does with
        // them is its author's business.
        unsafe { queue.submit(&Command::Launch { function: &*loaded.function, shape, arguments: &block.0 }) }?;
        if may_watch && self.advice.watches_results(call) {
            lease.watch_results(&self.author);
        }
        if let Some(constants) = &mut constants {
            constants.record_launch(call);
        }
        Ok(())
    }
}
