//! Keel's own kernels: specialised by name, compiled at first use, and kept with the context.

use crate::base::{Result, ensure};
use crate::client::Call;
use crate::compile::{Job, Source};
use crate::device::{Command, Program};
use crate::kernel::Grid;
use std::sync::Arc;

/// Launches a kernel whose one parameter is a struct.
///
/// # Safety
/// `parameter` must be that struct, and a lease must hold the memory that it points to.
pub unsafe fn launch<T: bytemuck::NoUninit>(
    call: &Call,
    source: &str,
    name: &str,
    grid: &Grid,
    parameter: &T,
) -> Result {
    let program = find(call, source, name)?;
    let sizes = program.image.signature.parameters.iter().map(|parameter| parameter.footprint().0);
    ensure!(sizes.eq([size_of::<T>()]), Internal, "the parameter of {name} differs between Rust and CUDA C");
    let loaded = program.loaded(call.queue().generation)?;
    let Some(ref shape) = grid.resolve(&loaded, call.device())? else { return Ok(()) };
    // SAFETY: the caller's promise.
    unsafe {
        call.queue().submit(&Command::Launch {
            function: &*loaded.function,
            shape,
            arguments: bytemuck::bytes_of(parameter),
        })
    }
}

fn find(call: &Call, source: &str, name: &str) -> Result<Arc<Program>> {
    let context = call.context();
    if let Some(program) = context.built_in.lock().get(name) {
        return Ok(program.clone());
    }
    let source = Source::from_text(source)?;
    let program = context.programs.get(&Job::new(&source, Some(name), call.device().target)?)?;
    Ok(context.built_in.lock().entry(name.into()).or_insert(program).clone())
}
