//! `flipcheck exec`.

use std::process::ExitCode;

/// Run a Windows program on a target's d3d9.dll
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`exec` is not built yet")
}
