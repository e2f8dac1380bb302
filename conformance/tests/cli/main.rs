//! The command line, tested as its users run it.

mod bench;
mod check;
mod dll;
mod docs;
mod explain;
mod fuzz;
mod peers;
mod report;
mod run;
mod verify;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

/// What a finished command left behind.
#[derive(Debug)]
struct Ran {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Ran {
    fn of(command: &mut Command) -> Self {
        let output = command.output().expect("the command starts");
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Asserts the exit status.
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).expect("standard output is JSON")
    }
}

/// The root of the repository.
fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("the crate is in a workspace")
}

/// The `flipcheck` command, to be run in `folder`.
fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_flipcheck"));
    command.current_dir(folder);
    command
}

/// Runs `flipcheck` in `folder`.
fn flipcheck(folder: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Ran {
    Ran::of(command(folder).args(args))
}

/// A scratch folder that holds these files, each given by its name and its contents.
fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().expect("a scratch folder can be made");
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).expect("it can be written"));
    folder
}
