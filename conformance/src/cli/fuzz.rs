//! `flipcheck fuzz`.

use std::process::ExitCode;

/// Generate call sequences, judge a target on them, and shrink what fails
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`fuzz` is not built yet")
}
