//! `flipcheck run`.

use std::process::ExitCode;

/// Play scripts on a target and judge them
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`run` is not built yet")
}
