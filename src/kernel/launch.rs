//! A launch: check everything, then copy in, run and copy back.

use super::arguments::{self, Placement, blame};
use super::host_copies::HostCopies;
use super::{Argument, Grid, Kernel};
use crate::array::Array;
use crate::base::{Error, Result, ensure};
use crate::client::Call;
use crate::device::{Command, LaunchShape, Loaded};
use crate::memory::{Lease, Operand};
use smallvec::SmallVec;

/// An argument's index, and the array whose address goes in its place.
type Bound<'a> = (usize, &'a Array);

/// Room on the stack for the arguments of nearly any kernel.
const USUAL_BLOCK_BYTES: usize = 192;

impl Kernel {
    pub fn check_argument_count(&self, given: usize) -> Result {
        let (name, signature) = (&self.image().name, &self.image().signature);
        let expected = signature.parameters.len();
        ensure!(
            expected == given,
            InvalidArgument,
            "kernel '{name}' takes {expected} arguments {signature}, but {given} were given"
        );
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
        let (mut on_stack, mut on_heap) = ([0; USUAL_BLOCK_BYTES], Vec::new());
        let room = self.placement.bytes + Placement::SLACK;
        let block = on_stack.get_mut(..room).unwrap_or_else(|| {
            on_heap.resize(room, 0);
            &mut on_heap
        });

        let (mut bound, mut has_host_arrays) = (SmallVec::<[Bound; 8]>::new(), false);
        for (index, ((parameter, offset), argument)) in
            parameters.iter().zip(&self.placement.offsets).zip(arguments).enumerate()
        {
            arguments::put(&mut block[*offset..], parameter, argument, device).map_err(blame(index, parameter))?;
            match argument {
                Argument::Array(array) => bound.push((index, array)),
                Argument::Host(..) => has_host_arrays = true,
                _ => {}
            }
        }
        let loaded = self.program.loaded(call.queue().generation)?;
        let Some(shape) = grid.resolve(&loaded, device)? else { return Ok(()) };

        if has_host_arrays {
            let copies = HostCopies::new(call, parameters, arguments)?;
            let bound: Vec<_> = bound.iter().copied().chain(copies.arrays()).collect();
            // What comes back to the host has been read, so there is nothing to watch.
            copies.around(call, &self.advice, || self.submit(call, &loaded, shape, block, &bound, false))?;
        } else {
            self.submit(call, &loaded, shape, block, &bound, self.advice.watches_results(call))?;
        }
        self.advice.note_grid(call, shape, grid);
        Ok(())
    }

    fn submit(
        &self,
        call: &Call,
        loaded: &Loaded,
        shape: LaunchShape,
        block: &mut [u8],
        bound: &[Bound],
        watches: bool,
    ) -> Result {
        let (queue, parameters) = (call.queue(), &self.image().signature.parameters);
        let mut constants = self.constants.as_ref().map(|constants| constants.lock());
        if let Some(constants) = &mut constants {
            constants.prepare_launch(call, loaded)?;
        }

        let mut operands = SmallVec::<[Operand; 8]>::new();
        bound.iter().for_each(|(index, array)| operands.push(array.operand(arguments::access(&parameters[*index]))));
        let mut lease = Lease::acquire(call.memory(), queue, &mut operands, |storage, error| {
            let culprit = bound.iter().find(|(_, array)| std::ptr::eq(&*array.storage, storage));
            culprit.map_or(error.clone(), |(index, _)| blame(*index, &parameters[*index])(error))
        })?;
        for (index, array) in bound {
            let address = if array.layout.is_empty() { 0 } else { array.address(&lease) };
            arguments::check_alignment(address, &parameters[*index]).map_err(blame(*index, &parameters[*index]))?;
            block[self.placement.offsets[*index]..][..size_of_val(&address)].copy_from_slice(&address.to_le_bytes());
        }

        let arguments = &block[..self.placement.bytes];
        // SAFETY: the arguments match the signature, and the lease holds their memory. What the kernel does with
        // them is its author's business.
        unsafe { queue.submit(&Command::Launch { function: &*loaded.function, shape, arguments }) }?;
        if watches {
            lease.watch_results(&self.author);
        }
        if let Some(constants) = &mut constants {
            constants.record_launch(call);
        }
        Ok(())
    }
}
