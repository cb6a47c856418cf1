//! The `keel` command.

fn main() -> std::process::ExitCode {
    keel::run_command()
}
