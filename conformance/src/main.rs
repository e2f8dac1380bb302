//! The `flipcheck` command line.
//!
//! On Windows the same file is also its own runner and, under the name `flipcheck-survey.exe`, the program that a
//! volunteer starts with no arguments.

mod cli;

use std::env;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use flipcheck::target::TargetSpec;

fn main() -> ExitCode {
    flipcheck_runner::serve_if_asked().unwrap_or_else(|| if is_volunteer() { volunteer() } else { cli::main() })
}

fn is_volunteer() -> bool {
    // A browser may add to the name of a download.
    let is_named =
        |path: std::path::PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains("survey"));
    cfg!(windows) && env::args_os().len() == 1 && env::current_exe().is_ok_and(is_named)
}

fn volunteer() -> ExitCode {
    let survey = || flipcheck::survey::volunteer(&mut *TargetSpec::Windows.open()?);
    let outcome = survey().inspect_err(|error| eprintln!("error: {error:#}"));
    // Started by a double click, its window would close before anyone read it.
    if io::stdin().is_terminal() {
        eprintln!("Press Enter to close this window.");
        let _ = io::stdin().read_line(&mut String::new());
    }
    if outcome.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
