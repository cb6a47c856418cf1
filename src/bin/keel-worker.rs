//! The process behind an isolated device. The library starts it.

fn main() -> std::process::ExitCode {
    keel::run_worker()
}
