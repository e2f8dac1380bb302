//! `flipcheck suite`.

use std::process::ExitCode;

/// Play the built-in scripts
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`suite` is not built yet")
}
