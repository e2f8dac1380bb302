//! `flipcheck merge`.

use std::process::ExitCode;

/// Join the results of shards
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`merge` is not built yet")
}
