//! `flipcheck completions`.

use std::process::ExitCode;

use clap::CommandFactory;

const EXAMPLES: &str = "\
Examples:
  flipcheck completions bash > ~/.local/share/bash-completion/completions/flipcheck
  flipcheck completions fish > ~/.config/fish/completions/flipcheck.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell to complete for
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    // The generator panics when its writer fails, as a closed pipe does.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Command::command(), "flipcheck", &mut script);
    super::output::print(String::from_utf8(script)?)?;
    Ok(ExitCode::SUCCESS)
}
