//! `flipcheck verify`.

use std::process::ExitCode;

/// Model-check a profile
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`verify` is not built yet")
}
