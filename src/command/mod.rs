//! The `keel` command: a file for each of its verbs.

mod cache;
mod info;
mod precompile;
mod trial;

use crate::runtime;
use clap::Parser;
use std::io::Write;
use std::process::ExitCode;

/// Checks a machine for Keel, and prepares kernels for deployment. It obeys the same KEEL_* variables as the library.
#[derive(Parser)]
#[command(name = "keel", version)]
enum Verb {
    /// Show the devices, driver, compilers and cache, and run a small kernel
    Info(info::Options),
    /// Make a kernel bundle, so that an application needs no NVRTC. This needs no GPU
    Precompile(precompile::Options),
    /// Show the kernel cache, or clear it
    Cache(cache::Options),
}

pub fn main() -> ExitCode {
    let verb = Verb::parse();
    runtime::start();
    let outcome = crate::base::settings::check_environment().and_then(|()| match verb {
        Verb::Info(options) => info::run(&options),
        Verb::Precompile(options) => precompile::run(&options),
        Verb::Cache(options) => cache::run(&options),
    });
    outcome.map_or_else(
        |error| {
            tell(format_args!("keel: {error}"));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Unlike `println!`, it does not mind a reader that has gone.
fn show(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

/// For progress and errors.
fn tell(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stderr(), "{line}");
}

fn kernels(count: usize) -> String {
    format!("{count} kernel{}", if count == 1 { "" } else { "s" })
}
