//! `keel info`. Each line says what was found, or what is missing and what to do.

use super::{cache, kernels, show, trial};
use crate::base::text::{self, Bytes};
use crate::base::{Error, Result, error, settings};
use crate::compile::{Target, bundle, host::HostCompiler, nvrtc::Search};
use crate::device::{self, Properties};
use std::collections::BTreeSet;

#[derive(clap::Args)]
pub struct Options {
    /// Where to run the kernel, such as cuda:1, cpu or isolated:cuda [default: KEEL_DEVICE, or auto]
    #[arg(long)]
    device: Option<String>,
    /// Print only what is missing, each with its remedy, and run no kernel
    #[arg(long)]
    missing: bool,
}

pub fn run(options: &Options) -> Result {
    settings::set("device", options.device.as_deref())?;
    let devices = device::list();
    let first_gpu = devices.iter().flatten().find(|device| device.target != Target::Host);
    if options.missing {
        show_missing(first_gpu);
        return Ok(());
    }
    row("Keel", Ok(env!("CARGO_PKG_VERSION").into()));
    row("Driver", driver(first_gpu));
    row("Devices", devices.as_ref().map(|all| text::join(all.iter().map(describe), "\n")).map_err(Clone::clone));
    row("NVRTC", nvrtc(first_gpu));
    for (title, finding) in device::describe_libraries(first_gpu.map_or(Target::Host, |gpu| gpu.target)) {
        // Only some operations need them, and only on a GPU.
        row(title, finding.or_else(|error| Ok(format!("none, and {}", lack_of(title, &error, first_gpu.is_some())))));
    }
    row("Compiler", HostCompiler::find().map(|compiler| format!("{}, for the cpu device", compiler.path().display())));
    row("Worker", device::isolated::find_worker().map(|path| format!("{}, for isolated devices", path.display())));
    row("Cache", cache::describe());
    row("Bundles", bundles());

    let outcome = trial::run();
    row("Test", outcome.clone());
    outcome.map(drop).map_err(|_| error!(NoDevice, "no kernel could be run"))
}

/// The cpu device's compiler counts only where there is no GPU.
fn show_missing(gpu: Option<&Properties>) {
    let compiler = gpu.is_none().then(|| HostCompiler::find().err()).flatten();
    for (part, problem) in [("Driver", driver(gpu).err()), ("NVRTC", nvrtc(gpu).err()), ("C++ compiler", compiler)] {
        problem.iter().for_each(|problem| show(format_args!("{part}: {problem}\n")));
    }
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
    let model = if device.is_wddm { ", under WDDM" } else { "" };
    let watchdog = if device.has_watchdog { ", with a watchdog that ends long kernels" } else { "" };
    format!(
        "{:<8}{}{architecture}, {}{model}{watchdog}",
        device.id.to_string(),
        device.name,
        Bytes(device.memory_bytes)
    )
}

fn nvrtc(gpu: Option<&Properties>) -> Result<String> {
    let mut search = match gpu.map(|gpu| gpu.target) {
        Some(Target::Gpu { architecture, driver_major }) => Search::new(architecture, driver_major),
        _ => Search::new(u32::MAX, u32::MAX),
    }?;
    let library = search.first()?.library();
    let passed_over: String =
        search.passed_over().map(|(file, why)| format!("\npassed over {}: {why}", file.display())).collect();
    Ok(format!("{}.{}, {}{passed_over}", library.version.0, library.version.1, library.file.display()))
}

fn lack_of(library: &str, error: &Error, has_gpu: bool) -> String {
    let work = match library {
        "cuFFT" => "FFTs",
        "cuBLAS" => "matrix products",
        _ => "solves and factorisations",
    };
    if has_gpu { format!("{work} on a GPU will say: {error}") } else { format!("only {work} on a GPU need it") }
}

fn bundles() -> Result<String> {
    let lines = bundle::chosen()?.into_iter().map(|(path, bundle)| {
        let builds = bundle.kernels.iter().flat_map(|kernel| &kernel.builds);
        let architectures = text::listing(builds.map(|(architecture, _)| architecture).collect::<BTreeSet<_>>());
        format!("{}: {} for {architectures}, by Keel {}", path.display(), kernels(bundle.kernels.len()), bundle.release)
    });
    Ok(Some(text::join(lines, "\n")).filter(|lines| !lines.is_empty()).unwrap_or_else(|| "none".into()))
}
