//! `flipcheck exec`.

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use flipcheck::target::runner::Runtime;

use super::options::TargetOption;

const EXAMPLES: &str = "\
Examples:
  flipcheck exec --target dxvk case.exe
  FLIPCHECK_EVENTS=lose@100 flipcheck exec player.exe clip.y4m";

/// Run a Windows program on a target's d3d9.dll
///
/// Its output and exit status are passed on. Away from Windows it runs under Wine, on a private desktop.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    target: TargetOption,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM.exe", required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let program = Path::new(&args.command[0]);
    program.metadata().with_context(|| format!("cannot read {}", program.display()))?;
    let runtime = Runtime::for_program(&args.target.spec(), program)?;
    let status = runtime.command().args(&args.command[1..]).status()?;
    Ok(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(u8::MAX).into())
}
