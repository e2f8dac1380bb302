//! `flipcheck bench`.

use std::process::ExitCode;

/// Time a target and track regressions
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`bench` is not built yet")
}
