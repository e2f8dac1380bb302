//! `flipcheck completions`.

use std::process::ExitCode;

/// Print a shell's completion script
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`completions` is not built yet")
}
