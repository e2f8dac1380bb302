//! `flipcheck bench`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use flipcheck::bench::{self, History, Line, Results, Run, Screen, Stage, WORKLOADS, Workload};
use flipcheck::target::TargetSpec;

use super::options::TargetOption;
use super::output::{check_output, print, print_json, progress, write};

const EXAMPLES: &str = "\
Examples:
  flipcheck bench --target cpu --against dxvk
  flipcheck bench --target dll:new/d3d9.dll --against dll:old/d3d9.dll --compare
  flipcheck bench --target dll:d3d9.dll --record times.json --compare --plot times.svg
  flipcheck bench --criterion target/criterion --record times.json --export github.json";

/// A workload that looks slower is timed this many times in all, and is a regression only if it is slower in each.
const ATTEMPTS: usize = 3;

/// Time presents in a real window, and track regressions
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("drawn").multiple(true))]
pub(super) struct Args {
    #[command(flatten)]
    target: TargetOption,
    /// A second target, timed in turns with the first
    #[arg(long, value_name = "TARGET")]
    against: Option<TargetSpec>,
    /// Time only this workload; can be repeated
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = workload())]
    workload: Vec<Workload>,
    /// How long to time each workload
    #[arg(long, value_name = "N", default_value = "2", value_parser = seconds)]
    seconds: Duration,
    /// Put the emulator's window on a private Xvfb even if there is a display
    #[arg(long)]
    xvfb: bool,
    /// Print one JSON object instead of text
    #[arg(long)]
    json: bool,
    /// Add the times to this history
    #[arg(long, value_name = "FILE", help_heading = "History")]
    record: Option<PathBuf>,
    /// Exit with 1 if slower than in this history [default: the --record file, or else the --against target]
    #[arg(long, value_name = "FILE", help_heading = "History")]
    compare: Option<Option<PathBuf>>,
    /// The commit to record under [default: what git has checked out here]
    #[arg(long, value_name = "ID", help_heading = "History")]
    commit: Option<String>,
    /// Take in criterion's results; without --target or --against, nothing is timed
    #[arg(long, value_name = "FOLDER", help_heading = "History")]
    criterion: Option<PathBuf>,
    /// Time nothing, and only plot or export this history
    #[arg(long, value_name = "FILE", help_heading = "History", requires = "drawn")]
    #[arg(conflicts_with_all = ["target", "against", "record", "compare", "criterion"])]
    history: Option<PathBuf>,
    /// Draw the history as SVG
    #[arg(long, value_name = "FILE", help_heading = "History", group = "drawn")]
    plot: Option<PathBuf>,
    /// Write the latest times for github-action-benchmark (customSmallerIsBetter)
    #[arg(long, value_name = "FILE", help_heading = "History", group = "drawn")]
    export: Option<PathBuf>,
    /// Make the emulator take this much longer, to test --compare
    #[arg(long, value_name = "PERCENT", default_value_t = 0, hide = true)]
    plant_slowdown: u32,
    #[arg(long, hide = true)]
    serve: bool,
}

fn workload() -> impl TypedValueParser<Value = Workload> {
    PossibleValuesParser::new(WORKLOADS.map(|workload| workload.name))
        .try_map(|name| Workload::named(&name).ok_or("unknown"))
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    let seconds: f64 = text.parse()?;
    ensure!(seconds > 0.0 && seconds <= 3600.0, "give more than 0 and at most 3600");
    Ok(Duration::from_secs_f64(seconds))
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.serve {
        bench::serve(&args.target.spec(), args.plant_slowdown)?;
        return Ok(ExitCode::SUCCESS);
    }
    let past = args.prepare()?;
    if let Some(path) = &args.history {
        let history = History::load(path)?;
        args.draw(&history.runs[history.runs.len().saturating_sub(1)..])?;
        return Ok(ExitCode::SUCCESS);
    }

    let commit = args.commit.clone().unwrap_or_else(bench::commit);
    let (mut results, mut runs) = (Results::new(commit), Vec::new());
    if let Some(folder) = &args.criterion {
        runs.push(args.import(folder, past.as_ref(), &mut results)?);
    }
    if args.criterion.is_none() || args.target.target.is_some() || args.against.is_some() {
        runs.push(args.time(past.as_ref(), &mut results)?);
    }
    let printed = if args.json { print_json(&results) } else { print(&results) };
    args.record.as_ref().map(|path| History::append(path, &runs)).transpose()?;
    args.draw(&runs)?;
    printed?;
    Ok(ExitCode::from(u8::from(results.workloads.iter().any(|line| line.regression))))
}

impl Args {
    /// The history that `--compare` means, if it means one.
    fn compared(&self) -> Option<&PathBuf> {
        self.compare.as_ref().and_then(|path| path.as_ref().or(self.record.as_ref()))
    }

    /// The history that `--plot` draws.
    fn plotted(&self) -> Option<&PathBuf> {
        self.history.as_ref().or(self.record.as_ref()).or(self.compared())
    }

    /// Refuses what would fail after the timing, and reads the history to compare with.
    fn prepare(&self) -> anyhow::Result<Option<History>> {
        let has_baseline = self.compared().is_some() || self.against.is_some();
        ensure!(self.compare.is_none() || has_baseline, "--compare needs a history, --record or --against");
        ensure!(self.plot.is_none() || self.plotted().is_some(), "--plot needs --record, --compare or --history");
        let dll = |spec| if let &Some(TargetSpec::Dll(ref path)) = spec { Some(path.as_path()) } else { None };
        let mut taken: Vec<&Path> = [&self.target.target, &self.against].into_iter().filter_map(dll).collect();
        self.record.as_ref().map(|path| check_output(path, &taken)).transpose()?;
        taken.extend(
            [self.record.as_ref(), self.compared(), self.history.as_ref()].into_iter().flatten().map(PathBuf::as_path),
        );
        for path in self.plot.iter().chain(&self.export) {
            check_output(path, &taken)?;
            taken.push(path);
        }
        self.record.as_ref().map(|path| History::append(path, &[])).transpose()?;
        self.compared().map(|path| History::load(path)).transpose()
    }

    fn admit(&self, run: &Run, past: Option<&History>) -> anyhow::Result<()> {
        past.map_or(Ok(()), |history| history.admit(run, self.compared() == self.record.as_ref()))
    }

    fn import(&self, folder: &Path, past: Option<&History>, results: &mut Results) -> anyhow::Result<Run> {
        let mut run = Run::new(&results.commit, "criterion", "cargo bench");
        self.admit(&run, past)?;
        for time in bench::import_criterion(folder)? {
            let line = Line::new(&time.name, time.nanoseconds, &run, past);
            run.measurements.push(line.measurement());
            results.workloads.push(line);
        }
        Ok(run)
    }

    fn open(&self) -> anyhow::Result<(Stage, Option<Stage>)> {
        let has_display = std::env::var_os("DISPLAY").is_some_and(|name| !name.is_empty());
        let is_private = self.xvfb || !has_display || self.against.is_some();
        let screen = if is_private && cfg!(target_os = "linux") { Screen::Private } else { Screen::Users };
        let target = Stage::open(&self.target.spec(), screen, self.plant_slowdown)?;
        Ok((target, self.against.as_ref().map(|spec| Stage::open(spec, screen, 0)).transpose()?))
    }

    fn time(&self, past: Option<&History>, results: &mut Results) -> anyhow::Result<Run> {
        let mut stages = self.open()?;
        let mut run = Run::new(&results.commit, &stages.0.name, &stages.0.setting);
        self.admit(&run, past)?;
        (results.target, results.setting) = (Some(run.target.clone()), Some(run.setting.clone()));
        results.against = stages.1.as_ref().map(|stage| stage.name.clone());

        let chosen = |workload: &Workload| self.workload.is_empty() || self.workload.contains(workload);
        let mut pending: Vec<_> =
            WORKLOADS.into_iter().filter(chosen).map(|workload| (workload, None::<Line>)).collect();
        let bar = progress(pending.len() as u64);
        for attempt in 0..ATTEMPTS {
            let doubtful = |(_, line): &&mut (_, Option<Line>)| line.as_ref().is_none_or(|line| line.regression);
            for (index, (workload, line)) in pending.iter_mut().filter(doubtful).enumerate() {
                // A process can be slow for its whole life, by where its memory happens to lie.
                if attempt > 0 && index == 0 {
                    stages = self.open()?;
                }
                bar.set_message(workload.name);
                *line = Some(self.time_one(workload, &mut stages, &run, past)?);
                bar.inc(u64::from(attempt == 0));
            }
        }
        let lines: Vec<_> = pending.into_iter().filter_map(|(_, line)| line).collect();
        run.measurements = lines.iter().map(Line::measurement).collect();
        results.workloads.extend(lines);
        Ok(run)
    }

    fn time_one(
        &self,
        workload: &Workload,
        stages: &mut (Stage, Option<Stage>),
        run: &Run,
        past: Option<&History>,
    ) -> anyhow::Result<Line> {
        let measured = bench::measure(workload, &mut stages.0, stages.1.as_mut(), self.seconds);
        let (timing, comparison) = measured.with_context(|| format!("cannot time {}", workload.name))?;
        let line = Line::new(workload.name, timing.frame_ns, run, past);
        Ok(line.timed(timing, comparison, self.compare.is_some() && past.is_none()))
    }

    fn draw(&self, latest: &[Run]) -> anyhow::Result<()> {
        if let Some((picture, history)) = self.plot.as_ref().zip(self.plotted()) {
            write(picture, bench::plot(&History::load(history)?))?;
        }
        if let Some(path) = &self.export {
            let entries: Vec<_> = latest.iter().flat_map(Run::for_github).collect();
            write(path, serde_json::to_string_pretty(&entries)? + "\n")?;
        }
        Ok(())
    }
}
