//! A launch: check each argument as it comes, then copy in, run and copy back.

use super::arguments::{self, Placement, blame};
use super::host_copies::{HostArgument, HostCopies};
use super::{Argument, Grid, Kernel};
use crate::array::ArrayRef;
use crate::base::{Error, Result, ensure};
use crate::client::Call;
use crate::device::{Command, LaunchShape, Loaded};
use crate::memory::Lease;
use smallvec::SmallVec;

/// Room on the stack for the arguments of nearly any kernel.
const USUAL_BLOCK_BYTES: usize = 128;

/// The arguments of one launch, as they are gathered.
pub struct Launch<'a> {
    kernel: &'a Kernel,
    block: SmallVec<[u8; USUAL_BLOCK_BYTES]>,
    /// Each with its argument's index.
    arrays: SmallVec<[(usize, ArrayRef); 6]>,
    hosts: Vec<HostArgument<'a>>,
}

impl<'a> Launch<'a> {
    #[inline]
    pub fn new(kernel: &'a Kernel) -> Self {
        Self { kernel, block: SmallVec::from_buf([0; _]), arrays: SmallVec::new(), hosts: Vec::new() }
    }

    /// `argument` gives each of the `count` arguments by its index.
    #[inline]
    pub fn gather(&mut self, count: usize, mut argument: impl FnMut(usize) -> Result<Argument<'a>>) -> Result {
        let Kernel { placement, program, .. } = self.kernel;
        let (name, signature) = (&program.image.name, &program.image.signature);
        let expected = signature.parameters.len();
        ensure!(
            expected == count,
            InvalidArgument,
            "kernel '{name}' takes {expected} arguments {signature}, but {count} were given"
        );
        if placement.bytes + Placement::SLACK > USUAL_BLOCK_BYTES {
            self.block.resize(placement.bytes + Placement::SLACK, 0);
        }
        let block = &mut self.block[..];
        for (index, (parameter, offset)) in signature.parameters.iter().zip(&placement.offsets).enumerate() {
            let at_fault = |error| self.kernel.blame(blame(index, parameter)(error));
            let argument = argument(index).map_err(at_fault)?;
            arguments::put(&mut block[*offset..], parameter, &argument, placement).map_err(at_fault)?;
            match argument {
                Argument::Array(array) => self.arrays.push((index, array)),
                Argument::Host(host, hint) => self.hosts.push(HostArgument { index, host: *host, hint }),
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    pub fn run(&mut self, call: &Call, grid: &Grid) -> Result {
        self.check_and_run(call, grid).map_err(|error| self.kernel.blame(error))
    }

    #[inline]
    fn check_and_run(&mut self, call: &Call, grid: &Grid) -> Result {
        let kernel = self.kernel;
        kernel.check_device(call)?;
        let loaded = kernel.program.loaded(call.queue().generation)?;
        let Some(shape) = grid.resolve(&loaded, call.device())? else { return Ok(()) };
        if self.hosts.is_empty() {
            self.submit(call, &loaded, &shape, kernel.advice.watches_results(call))?;
        } else {
            self.submit_with_copies(call, &loaded, &shape)?;
        }
        kernel.advice.note_grid(call, &shape, grid);
        Ok(())
    }

    #[inline(never)]
    fn submit_with_copies(&mut self, call: &Call, loaded: &Loaded, shape: &LaunchShape) -> Result {
        let kernel = self.kernel;
        let copies = HostCopies::new(call, &kernel.image().signature.parameters, &self.hosts)?;
        self.arrays.extend(copies.arrays());
        // What comes back to the host has been read, so there is nothing to watch.
        copies.around(call, &kernel.advice, || self.submit(call, loaded, shape, false))
    }

    fn submit(&mut self, call: &Call, loaded: &Loaded, shape: &LaunchShape, watches: bool) -> Result {
        let (kernel, queue, block) = (self.kernel, call.queue(), &mut self.block[..]);
        let parameters = &kernel.image().signature.parameters;
        let at_fault = |index: usize, error: Error| blame(index, &parameters[index])(error);
        let mut constants = kernel.constants.as_ref().map(|constants| constants.lock());
        if let Some(constants) = &mut constants {
            constants.prepare_launch(call, loaded)?;
        }

        let arrays = &self.arrays[..];
        let operands = arrays.iter().map(|(index, array)| array.operand(arguments::access(&parameters[*index])));
        let mut lease = Lease::new(queue);
        lease.acquire(call.memory(), operands).map_err(|(position, error)| at_fault(arrays[position].0, error))?;
        for (index, array) in arrays {
            let address = if array.layout.is_empty() { 0 } else { array.address(&lease) };
            arguments::check_alignment(address, &parameters[*index]).map_err(|error| at_fault(*index, error))?;
            block[kernel.placement.offsets[*index]..][..size_of_val(&address)].copy_from_slice(&address.to_le_bytes());
        }

        let arguments = &block[..kernel.placement.bytes];
        // SAFETY: the arguments match the signature, and the lease holds their memory. What the kernel does with
        // them is its author's business.
        unsafe { queue.submit(&Command::Launch { function: &*loaded.function, shape, arguments }) }?;
        if watches {
            lease.watch_results(&kernel.author);
        }
        if let Some(constants) = &mut constants {
            constants.record_launch(call);
        }
        Ok(())
    }
}
