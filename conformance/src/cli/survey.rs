//! `flipcheck survey`.

use std::process::ExitCode;

/// Find which reading a target takes of each open question
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`survey` is not built yet")
}
