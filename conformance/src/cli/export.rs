//! `flipcheck export`.

use std::process::ExitCode;

/// Print a script as a stand-alone C program
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`export` is not built yet")
}
