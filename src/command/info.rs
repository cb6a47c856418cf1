//! `keel info`. Each line says what was found, or what is missing and what to do.

use super::{cache, kernels, show, trial};
use crate::base::text::{self, Bytes};
use crate::base::{Result, error, settings};
use crate::compile::{Target, bundle, host::HostCompiler, nvrtc::Nvrtc};
use crate::device::{self, Properties};
use std::collections::BTreeSet;

#[derive(clap::Args)]
pub struct Options {
    /// Where to run the kernel, such as cuda:1, cpu or isolated:cuda [default: KEEL_DEVICE, or auto]
    #[arg(long)]
    device: Option<String>,
}

pub fn run(options: &Options) -> Result {
    settings::set("device", options.device.as_deref())?;
    let devices = device::list();
    let first_gpu = devices.iter().flatten().find(|device| device.target != Target::Host);
    row("Keel", Ok(env!("CARGO_PKG_VERSION").into()));
    row("Driver", driver(first_gpu));
    row("Devices", devices.as_ref().map(|all| text::join(all.iter().map(describe), "\n")).map_err(Clone::clone));
    row("NVRTC", nvrtc(first_gpu));
    row("Compiler", HostCompiler::find().map(|compiler| format!("{}, for the cpu device", compiler.path().display())));
    row("Worker", device::worker_program().map(|path| format!("{}, for isolated devices", path.display())));
    row("Cache", cache::describe());
    row("Bundles", bundles());

    let outcome = trial::run();
    row("Test", outcome.clone());
    outcome.map(drop).map_err(|_| error!(NoDevice, "no kernel could be run"))
}

fn row(title: &str, finding: Result<String>) {
    let text = finding.unwrap_or_else(|error| format!("PROBLEM: {error}"));
    show(format_args!("{title:<10}{}", text.replace('\n', "\n          ")));
}

fn driver(gpu: Option<&Properties>) -> Result<String> {
    match (gpu, device::why_no_gpu()?) {
        (Some(gpu), _) => Ok(format!("CUDA {}.{}", gpu.driver_version / 1000, gpu.driver_version % 1000 / 10)),
        (None, why) => Err(error!(
            NoDevice,
            "{}. To use a GPU, install NVIDIA's driver for CUDA 12.0 or later, and check it with nvidia-smi",
            why.as_deref().unwrap_or("the driver cannot describe its GPUs")
        )),
    }
}

fn describe(device: &Properties) -> String {
    let architecture = match device.target {
        Target::Gpu { architecture, .. } => format!(", sm_{architecture}"),
        Target::Host => String::new(),
    };
    format!("{:<8}{}{architecture}, {}", device.id.to_string(), device.name, Bytes(device.memory_bytes))
}

fn nvrtc(gpu: Option<&Properties>) -> Result<String> {
    let library = match gpu.map(|gpu| gpu.target) {
        Some(Target::Gpu { architecture, driver_major }) => Nvrtc::find(architecture, driver_major),
        _ => Nvrtc::find(u32::MAX, u32::MAX),
    }?
    .library();
    Ok(format!("{}.{}, {}", library.version.0, library.version.1, library.file.display()))
}

fn bundles() -> Result<String> {
    let lines = bundle::chosen()?.into_iter().map(|(path, bundle)| {
        let builds = bundle.kernels.iter().flat_map(|kernel| &kernel.builds);
        let architectures = text::listing(builds.map(|(architecture, _)| architecture).collect::<BTreeSet<_>>());
        format!("{}: {} for {architectures}, by Keel {}", path.display(), kernels(bundle.kernels.len()), bundle.release)
    });
    Ok(Some(text::join(lines, "\n")).filter(|lines| !lines.is_empty()).unwrap_or_else(|| "none".into()))
}
