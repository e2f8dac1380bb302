//! `flipcheck distinguish`.

use std::process::ExitCode;

/// Print the shortest script that tells a question's readings apart
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`distinguish` is not built yet")
}
