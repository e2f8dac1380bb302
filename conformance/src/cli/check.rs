//! `flipcheck check`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use flipcheck::report::{Entry, Report, counted};
use flipcheck::trace::{self, Checked};
use indicatif::ProgressStyle;

use super::options::JudgeOptions;
use super::output::{ReportOptions, check_output, progress, write};

/// What findings call the runtime that was recorded.
const TARGET: &str = "recorded";

const EXAMPLES: &str = "\
Examples:
  flipcheck check game.trace
  flipcheck check game.trace --extract game.flip
  apitrace dump -v game.trace | flipcheck check -";

/// Judge an apitrace recording, binary or dumped
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The .trace file, the text of `apitrace dump`, or - for standard input
    #[arg(value_name = "TRACE")]
    trace: PathBuf,
    /// Also write the presentation calls as a script
    #[arg(long, value_name = "FILE")]
    extract: Option<PathBuf>,
    #[command(flatten)]
    judge: JudgeOptions,
    #[command(flatten)]
    report: ReportOptions,
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let is_piped = args.trace == Path::new("-");
    let name = if is_piped { "standard input".to_owned() } else { args.trace.display().to_string() };
    let readings = args.judge.readings()?;
    // Standard input may be a file, which no output may replace either.
    let input = if is_piped { Path::new("/dev/stdin") } else { &args.trace };
    if let Some(script) = &args.extract {
        // As in `check --extract a.trace b.trace`, where the script's name was forgotten.
        ensure!(
            script.extension().is_none_or(|kind| kind != "trace"),
            "will not write a script to {}",
            script.display()
        );
        check_output(script, &[input])?;
    }
    let sink = args.report.prepare(&[input].into_iter().chain(args.extract.as_deref()).collect::<Vec<_>>())?;

    let source = open((!is_piped).then_some(input)).with_context(|| format!("cannot read {name}"))?;
    let checked = trace::check(source, readings, args.extract.is_some());
    let checked = checked.with_context(|| format!("cannot check {name}"))?;
    let mut report = report(&checked, &name)?;
    if let Some((path, script)) = args.extract.as_ref().zip(checked.script) {
        write(path, script.to_string())?;
        report.summary.push(format!("wrote {} to {}", counted(script.steps.len(), "step"), path.display()));
    }
    let status = sink.finish(report)?;
    checked.damage.map_or(Ok(status), |why| Err(why).with_context(|| format!("cannot check the rest of {name}")))
}

/// Opens a file or standard input, with a progress bar that goes when the reader does.
fn open(path: Option<&Path>) -> anyhow::Result<impl Read> {
    let (source, length): (Box<dyn Read>, _) = match path {
        Some(path) => (Box::new(File::open(path)?), path.metadata()?.len()),
        None => (Box::new(io::stdin().lock()), 0),
    };
    let bar = progress(length).with_message("checking");
    if length == 0 {
        bar.set_style(ProgressStyle::with_template("{spinner} {decimal_bytes} {wide_msg}")?);
        bar.unset_length();
    }
    Ok(bar.wrap_read(source))
}

fn report(checked: &Checked, file: &str) -> anyhow::Result<Report> {
    let mut report = Report::new("check");
    for finding in checked.findings.iter().cloned() {
        report.add(TARGET, Entry { finding, file: Some(file.to_owned()), script: None });
    }
    let section = report.section(TARGET);
    (section.calls, section.unjudged) = (checked.summary.calls, checked.summary.unjudged);
    section.reached = checked.reached;
    report.summary = checked.summary.lines();
    report.extra = serde_json::from_value(serde_json::to_value(&checked.summary)?)?;
    Ok(report)
}
