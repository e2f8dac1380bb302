//! `flipcheck merge`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use flipcheck::fuzz::Results;
use flipcheck::script::read_text;

use super::output::ReportOptions;

const EXAMPLES: &str = "\
Examples:
  parallel flipcheck fuzz --seed 7 --seconds 600 --jobs 1 --shard {}/8 --out results ::: 1 2 3 4 5 6 7 8
  flipcheck merge results";

/// Join the findings and the coverage of shards
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Folders that `fuzz --out` wrote, or files that hold the output of `fuzz --json` or `merge --json`
    #[arg(required = true, value_name = "RESULTS")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    report: ReportOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let mut files = Vec::new();
    for path in &args.paths {
        let found = results_in(path).with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(!found.is_empty(), "{} holds no results: `flipcheck fuzz --out` writes them", path.display());
        files.extend(found);
    }
    let sink = args.report.prepare(&files.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
    let mut results = Results::default();
    for file in &files {
        let mut join = || anyhow::Ok(results.join(Results::from_json(&read_text(file)?)?)?);
        join().with_context(|| format!("cannot merge {}", file.display()))?;
    }
    let mut report = results.report();
    "merge".clone_into(&mut report.command);
    sink.finish(report)
}

/// The file itself, or the results in a folder and in those below it, as a CI system unpacks them.
fn results_in(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        let entry = entry?;
        let is_results = entry.file_name().to_str().is_some_and(|it| it.starts_with("fuzz-") && it.ends_with(".json"));
        if is_results || entry.file_type()?.is_dir() {
            files.extend(results_in(&entry.path())?);
        }
    }
    files.sort();
    Ok(files)
}
