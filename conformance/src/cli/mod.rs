//! The frame of the command line: one file for each command, and the exit status.

mod bench;
mod check;
mod completions;
mod distinguish;
mod exec;
mod explain;
mod export;
mod fuzz;
mod merge;
mod options;
mod output;
mod run;
mod session;
mod suite;
mod survey;
mod verify;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use flipcheck::target::TargetError;

const EXAMPLES: &str = "\
Examples:
  flipcheck fuzz                          judge the emulator for a few seconds
  flipcheck suite --target dxvk           play the built-in scripts on DXVK
  flipcheck run case.flip --frames out    play a script, and save what its windows showed
  flipcheck check game.trace              say why a recorded call failed
  flipcheck explain DONOTWAIT             say what a flag does, and how we know

Exit status: 0 no finding at severity error, 1 some, 2 bad usage or input, 3 target unavailable.";

/// An executable specification of Direct3D 9 and 9Ex presentation, and a judge of runtimes and programs
#[derive(Parser)]
#[command(name = "flipcheck", version, after_help = EXAMPLES, max_term_width = 120)]
enum Command {
    Fuzz(fuzz::Args),
    Run(run::Args),
    Suite(suite::Args),
    Verify(verify::Args),
    Distinguish(distinguish::Args),
    Survey(survey::Args),
    Check(check::Args),
    Explain(explain::Args),
    Export(export::Args),
    Exec(exec::Args),
    Bench(bench::Args),
    Merge(merge::Args),
    Completions(completions::Args),
}

pub(crate) fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Fuzz(args) => fuzz::run(args),
        Command::Run(args) => run::run(args),
        Command::Suite(args) => suite::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Distinguish(args) => distinguish::run(args),
        Command::Survey(args) => survey::run(args),
        Command::Check(args) => check::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Export(args) => export::run(args),
        Command::Exec(args) => exec::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Completions(args) => completions::run(args),
    };
    outcome.unwrap_or_else(|error| fail(&error))
}

fn fail(error: &anyhow::Error) -> ExitCode {
    if error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    let red = anstyle::AnsiColor::Red.on_default().bold();
    // With standard error gone too, the exit status is all that is left to say it.
    let _ = writeln!(anstream::stderr(), "{red}error{red:#}: {error:#}");
    ExitCode::from(if error.chain().any(|cause| cause.is::<TargetError>()) { 3 } else { 2 })
}
