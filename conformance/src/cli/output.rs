//! Where a command's results go.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, bail};
use flipcheck::report::{Baseline, Report};
use flipcheck::script::read_text;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// `--json`, `--junit`, `--html`, `--baseline` and `--bless`.
#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Report")]
pub(super) struct ReportOptions {
    /// Print one JSON object instead of text
    #[arg(long)]
    pub(super) json: bool,
    /// Also write JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write one self-contained page
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Silence the findings that this file accepts, and list those that went away
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Write this run's findings to the baseline
    #[arg(long, requires = "baseline")]
    bless: bool,
}

/// A report's destinations, checked before the work starts.
pub(super) struct Sink {
    options: ReportOptions,
    pub(super) baseline: Baseline,
    /// The inputs, and the outputs claimed so far.
    taken: Vec<PathBuf>,
}

impl ReportOptions {
    /// Text or JSON on standard output, and no file.
    pub(super) fn plain(json: bool) -> Self {
        Self { json, ..Self::default() }
    }

    /// Reads the baseline, and refuses an output that cannot be written or is one of `inputs`.
    pub(super) fn prepare(&self, inputs: &[&Path]) -> anyhow::Result<Sink> {
        let taken = inputs.iter().map(PathBuf::from).collect();
        let mut sink = Sink { options: self.clone(), baseline: Baseline::default(), taken };
        if let Some(path) = &self.baseline {
            if self.bless {
                sink.claim(path)?;
            }
            if path.exists() || !self.bless {
                let read = || anyhow::Ok(read_text(path)?.parse()?);
                sink.baseline = read().with_context(|| format!("cannot read the baseline {}", path.display()))?;
            }
            sink.taken.push(path.clone());
        }
        self.junit.iter().chain(&self.html).try_for_each(|path| sink.claim(path))?;
        Ok(sink)
    }
}

impl Sink {
    /// Refuses an output that cannot be written, or that is an input or another output.
    pub(super) fn claim(&mut self, path: &Path) -> anyhow::Result<()> {
        // As in `run --html a.flip b.flip`, where the page's name was forgotten.
        if path.is_file() && path.extension().is_some_and(|kind| kind == "flip" || kind == "trace") {
            bail!("will not write a report over {}", path.display());
        }
        check_output(path, &self.taken.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
        self.taken.push(path.to_owned());
        Ok(())
    }

    /// Writes `report` everywhere that was asked, and gives the exit status.
    pub(super) fn finish(mut self, mut report: Report) -> anyhow::Result<ExitCode> {
        let ReportOptions { json, junit, html, baseline, bless } = &self.options;
        report.rank();
        let blessed = baseline.as_ref().filter(|_| *bless);
        if let Some(path) = blessed {
            self.baseline.bless(&report);
            report.summary.push(format!("wrote the baseline {}", path.display()));
        }
        self.baseline.apply(&mut report);

        let printed = if *json { print_json(&report) } else { print(format_args!("{report:#}")) };
        blessed.map(|path| write(path, self.baseline.to_string())).transpose()?;
        junit.as_ref().map(|path| write(path, report.junit())).transpose()?;
        html.as_ref().map(|path| write(path, report.html())).transpose()?;
        printed?;
        Ok(ExitCode::from(u8::from(report.has_errors())))
    }
}

/// Writes to standard output, with colour only where it is wanted. A closed pipe is no error.
pub(super) fn print(text: impl std::fmt::Display) -> anyhow::Result<()> {
    let mut out = BufWriter::new(anstream::stdout().lock());
    match write!(out, "{text}").and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

pub(super) fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

pub(super) fn write(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))
}

/// Refuses an output that cannot be written or is one of `inputs`. It leaves the file as it is.
pub(super) fn check_output(path: &Path, inputs: &[&Path]) -> anyhow::Result<()> {
    let is_new = path.symlink_metadata().is_err();
    let opened = fs::OpenOptions::new().append(true).create(true).open(path);
    opened.with_context(|| format!("cannot write {}", path.display()))?;
    let own = identity(path).filter(|_| path.is_file());
    let clash = inputs.iter().find(|input| own.is_some() && identity(input) == own);
    if is_new {
        fs::remove_file(path)?;
    }
    match clash {
        Some(input) => bail!("will not write {}: this command already uses it as {}", path.display(), input.display()),
        None => Ok(()),
    }
}

/// What two names of one file share.
#[cfg(unix)]
fn identity(path: &Path) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

/// A bar of `length` steps on standard error, if that is a terminal. It is cleared when it is dropped.
pub(super) fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {wide_msg}").expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}
