//! Kernels with a known signature, and their checked launch.

mod advice;
mod arguments;
mod constants;
mod grid;
mod host_copies;
mod launch;
mod texture;

pub use arguments::Hint;
pub use grid::Grid;
pub use launch::Launch;
pub use texture::Texture;

use crate::base::{Result, ensure};
use crate::client::{Call, Context, Warnings};
use crate::compile::binary::Binary;
use crate::compile::{Image, Job, Source};
use crate::device::{FunctionLimits, Program};
use crate::memory::UnreadListener;
use advice::Advice;
use arguments::Placement;
use constants::Variables;
use std::sync::Arc;

pub struct Kernel {
    program: Arc<Program>,
    placement: Placement,
    /// Only for code that has variables.
    constants: Option<Arc<Variables>>,
    advice: Arc<Advice>,
    /// The same object, as storages know it.
    unread_listener: Arc<dyn UnreadListener>,
}

impl Kernel {
    pub fn compile(context: &Context, warnings: &Arc<Warnings>, source: &Source, name: Option<&str>) -> Result<Self> {
        let job = Job::new(source, name, context.memory.device.properties().target)?;
        Ok(Self::new(context.programs.get(&job)?, warnings))
    }

    pub fn load(
        context: &Context,
        warnings: &Arc<Warnings>,
        binary: Binary,
        name: Option<&str>,
        prototype: Option<&str>,
    ) -> Result<Self> {
        let device = &context.memory.device;
        let properties = device.properties();
        ensure!(
            properties.capabilities.binary_kernels,
            Unsupported,
            "the {} device cannot run PTX, cubin or fatbin; compile the kernel's CUDA C source instead",
            properties.id
        );
        let (generation, module) = (device.generation()?, device.load(binary.code())?);
        let image = binary.into_image(name, prototype, &*module)?;
        Ok(Self::new(Arc::new(Program::from_module(device, Arc::new(image), module, generation)?), warnings))
    }

    fn new(program: Arc<Program>, warnings: &Arc<Warnings>) -> Self {
        let advice = Arc::new(Advice::new(program.image.clone(), warnings.clone()));
        let placement = Placement::of(&program.image.signature);
        Self {
            constants: program.image.has_state().then(|| Arc::new(Variables::new(program.clone()))),
            unread_listener: advice.clone(),
            advice,
            placement,
            program,
        }
    }

    pub fn image(&self) -> &Image {
        &self.program.image
    }

    pub fn limits(&self) -> Result<FunctionLimits> {
        Ok(self.program.loaded(self.program.device.generation()?)?.limits)
    }

    #[inline]
    fn check_device(&self, call: &Call) -> Result {
        ensure!(
            Arc::ptr_eq(&self.program.device, &call.memory().device),
            InvalidArgument,
            "it was made for {}, but the client is on {}; compile it through this client",
            self.program.device.properties().id,
            call.device().id
        );
        Ok(())
    }

    fn blame(&self, error: crate::base::Error) -> crate::base::Error {
        error.about(format_args!("kernel '{}'", self.image().name))
    }
}
