//! The runner as a program of its own. `flipcheck` starts it; it is of no use by hand.

use std::process::ExitCode;

fn main() -> ExitCode {
    flipcheck_runner::serve_if_asked().unwrap_or_else(|| {
        eprintln!("flipcheck starts this Windows program itself: see `flipcheck run --help`");
        ExitCode::from(2)
    })
}
