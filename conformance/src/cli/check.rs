//! `flipcheck check`.

use std::process::ExitCode;

/// Judge an apitrace recording, binary or dumped
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`check` is not built yet")
}
