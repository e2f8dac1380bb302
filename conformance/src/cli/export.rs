//! `flipcheck export`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use flipcheck::export::to_c;
use flipcheck::script::Script;

const EXAMPLES: &str = "\
Examples:
  flipcheck export case.flip > case.c
  x86_64-w64-mingw32-gcc case.c -o case.exe -ld3d9 -lgdi32
  flipcheck exec --target wine case.exe";

/// Print a script as a stand-alone C program
///
/// The program prints each expected and actual result, and exits with 1 if an expectation fails or the runtime crashes.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The script, or - for standard input
    script: PathBuf,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let program =
        to_c(&Script::load(&args.script)?).with_context(|| format!("cannot export {}", args.script.display()))?;
    std::io::stdout().write_all(program.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
