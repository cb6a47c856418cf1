//! A launch: check each argument as it comes, then copy in, run and copy back.

use super::arguments::{self, blame};
use super::host_copies::{HostArgument, HostCopies};
use super::{Grid, Hint, Kernel, Texture};
use crate::array::{ArrayRef, HostArray, Scalar};
use crate::base::{DType, Error, Likely, Result, ensure, rarely};
use crate::client::Call;
use crate::compile::signature::Parameter;
use crate::device::{Command, LaunchShape, Loaded};
use crate::memory::Lease;
use smallvec::SmallVec;
use std::sync::Arc;

/// Room on the stack for the arguments of nearly any kernel.
const USUAL_BLOCK_BYTES: usize = 128;

/// The arguments of one launch, as they are gathered.
pub struct Launch<'a> {
    kernel: &'a Kernel,
    block: SmallVec<[u8; USUAL_BLOCK_BYTES]>,
    /// Each with its argument's index.
    arrays: SmallVec<[(usize, ArrayRef); 6]>,
    hosts: Vec<HostArgument<'a>>,
    /// Their texels are among the arrays.
    textures: Vec<(usize, Arc<Texture>)>,
}

impl<'a> Launch<'a> {
    #[inline]
    pub fn new(kernel: &'a Kernel) -> Self {
        Self {
            kernel,
            block: SmallVec::from_buf([0; _]),
            arrays: SmallVec::new(),
            hosts: Vec::new(),
            textures: Vec::new(),
        }
    }

    /// Comes first. Each argument is then given once, in order, to the method for its kind.
    #[inline]
    pub fn expect(&mut self, count: usize) -> Result {
        let (name, signature) = (&self.kernel.image().name, &self.kernel.image().signature);
        let expected = signature.parameters.len();
        ensure!(
            expected == count,
            InvalidArgument,
            "kernel '{name}' takes {expected} arguments {signature}, but {count} were given"
        );
        let room = self.kernel.placement.bytes + size_of::<u128>();
        if room > USUAL_BLOCK_BYTES {
            rarely();
            self.block.resize(room, 0);
        }
        Ok(())
    }

    #[inline]
    fn parameter(&self, index: usize) -> &'a Parameter {
        &self.kernel.image().signature.parameters[index]
    }

    #[cold]
    pub fn blame(&self, index: usize, error: Error) -> Error {
        self.kernel.blame(blame(index, self.parameter(index))(error))
    }

    /// Writes all 16 bytes, which is quickest. The surplus is zeros, on arguments that are yet to come.
    #[inline(always)]
    fn write(&mut self, index: usize, bits: u128) {
        self.block[self.kernel.placement.places[index].offset..][..size_of_val(&bits)]
            .copy_from_slice(&bits.to_le_bytes());
    }

    #[inline(always)]
    pub fn scalar(&mut self, index: usize, scalar: Scalar) -> Result {
        match self.kernel.placement.places[index].number.and_then(|dtype| scalar.encode_usual(dtype)) {
            Some(bits) => {
                self.write(index, bits.into());
                Ok(())
            }
            None => self.unusual_scalar(index, scalar),
        }
    }

    #[cold]
    fn unusual_scalar(&mut self, index: usize, scalar: Scalar) -> Result {
        let number = self.kernel.placement.places[index].number;
        let dtype = number.map_or_else(|| arguments::scalar_type(self.parameter(index), scalar), Ok)?;
        scalar.encode(dtype).map(|bits| self.write(index, bits))
    }

    #[inline(always)]
    pub fn array(&mut self, index: usize, array: ArrayRef) -> Result {
        arguments::check_array(&array.layout, self.parameter(index)).likely().map(|()| self.arrays.push((index, array)))
    }

    pub fn host(&mut self, index: usize, host: HostArray<'a>, hint: Hint) -> Result {
        arguments::check_host(&host, hint, self.parameter(index))
            .map(|()| self.hosts.push(HostArgument { index, host, hint }))
    }

    #[cold]
    pub fn texture(&mut self, index: usize, texture: Arc<Texture>) -> Result {
        let is_texture = self.kernel.placement.places[index].number == Some(DType::U64);
        ensure!(
            is_texture,
            InvalidArgument,
            "it is not a cudaTextureObject_t, but a texture was passed; are the arguments in order?"
        );
        self.arrays.push((index, texture.texels.clone()));
        self.textures.push((index, texture));
        Ok(())
    }

    pub fn pointer(&mut self, index: usize, address: u64) -> Result {
        let (parameter, device) = (self.parameter(index), self.kernel.program.device.properties());
        arguments::check_is_pointer(parameter)?;
        if address != 0 {
            device.check_raw_pointers()?;
        }
        arguments::check_alignment(address, parameter).map(|()| self.write(index, address.into()))
    }

    pub fn bytes(&mut self, index: usize, bytes: &[u8]) -> Result {
        arguments::check_is_value(self.parameter(index))?;
        let size = self.parameter(index).element.size as usize;
        ensure!(
            bytes.len() == size,
            InvalidArgument,
            "the value has {} bytes, but the parameter has {size}",
            bytes.len()
        );
        self.block[self.kernel.placement.places[index].offset..][..size].copy_from_slice(bytes);
        Ok(())
    }

    #[inline(always)]
    pub fn run(&mut self, call: &Call, grid: &Grid) -> Result {
        self.check_and_run(call, grid).likely().map_err(|error| self.kernel.blame(error))
    }

    #[inline(always)]
    fn check_and_run(&mut self, call: &Call, grid: &Grid) -> Result {
        let kernel = self.kernel;
        kernel.check_device(call).likely()?;
        let loaded = kernel.program.loaded(call.queue().generation).likely()?;
        let Some(shape) = grid.resolve(&loaded, call.device()).likely()? else { return Ok(()) };
        if self.hosts.is_empty() {
            self.submit(call, &loaded, &shape, kernel.advice.watches_results(call)).likely()?;
        } else {
            self.submit_with_copies(call, &loaded, &shape)?;
        }
        kernel.advice.note_grid(call, &shape, grid);
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn submit_with_copies(&mut self, call: &Call, loaded: &Loaded, shape: &LaunchShape) -> Result {
        let kernel = self.kernel;
        call.queue()
            .check_not_recording("a host array's copies", "declare an input, or upload it before keel_record_begin")?;
        let copies = HostCopies::new(call, &kernel.image().signature.parameters, &self.hosts)?;
        self.arrays.extend(copies.arrays());
        // What comes back to the host has been read, so there is nothing to watch.
        copies.around(call, &kernel.advice, || self.submit(call, loaded, shape, false))
    }

    #[inline(always)]
    fn submit(&mut self, call: &Call, loaded: &Loaded, shape: &LaunchShape, watches: bool) -> Result {
        let (kernel, queue, block) = (self.kernel, call.queue(), &mut self.block[..]);
        let parameters = &kernel.image().signature.parameters;
        let at_fault = |index: usize, error: Error| blame(index, &parameters[index])(error);
        let mut constants = None;
        if let Some(variables) = &kernel.constants {
            rarely();
            if queue.tape().is_some() {
                call.add_replay_hook(variables.clone());
            } else {
                constants.insert(variables.lock()).prepare_launch(call, loaded)?;
            }
        }

        let arrays = &self.arrays[..];
        let operands = arrays.iter().map(|(index, array)| array.operand(arguments::access(&parameters[*index])));
        let mut lease = Lease::new(queue);
        lease
            .acquire(call.memory(), operands)
            .likely()
            .map_err(|(position, error)| at_fault(arrays[position].0, error))?;
        for (index, array) in arrays {
            let (parameter, offset) = (&parameters[*index], kernel.placement.places[*index].offset);
            if !parameter.is_pointer {
                rarely();
                if let Some((_, texture)) = self.textures.iter().find(|(at, _)| at == index) {
                    let handle = texture.handle(queue, &lease).map_err(|error| at_fault(*index, error))?;
                    block[offset..][..size_of_val(&handle)].copy_from_slice(&handle.to_le_bytes());
                    continue;
                }
                let is_whole = array.storage.bytes == array.layout.bytes();
                if is_whole && queue.tape().is_some_and(|tape| tape.lock().pass_by_value(&array.storage, offset)) {
                    continue;
                }
                return arguments::check_is_pointer(parameter).map_err(|error| at_fault(*index, error));
            }
            let address = if array.layout.is_empty() { 0 } else { array.address(&lease) };
            arguments::check_alignment(address, parameter).likely().map_err(|error| at_fault(*index, error))?;
            block[offset..][..size_of_val(&address)].copy_from_slice(&address.to_le_bytes());
        }

        let arguments = &block[..kernel.placement.bytes];
        // SAFETY: the arguments match the signature, and the lease holds their memory. What the kernel does with
        // them is its author's business.
        unsafe {
            queue.submit(&Command::Launch {
                program: Some(&kernel.program),
                function: &*loaded.function,
                shape,
                arguments,
                follows_by_itself: false,
            })
        }
        .likely()?;
        if watches {
            lease.watch_results(&kernel.unread_listener);
        }
        if let Some(constants) = &mut constants {
            rarely();
            constants.record_launch(call);
        }
        Ok(())
    }
}
