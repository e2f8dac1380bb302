//! The `flipcheck` command line.

mod cli;

fn main() -> std::process::ExitCode {
    flipcheck_runner::serve_if_asked().unwrap_or_else(cli::main)
}
