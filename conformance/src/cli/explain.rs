//! `flipcheck explain`.

use std::process::ExitCode;

/// Explain a rule, question, flag, result code, method or present parameters
#[derive(clap::Args)]
pub(super) struct Args {}

pub(super) fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`explain` is not built yet")
}
