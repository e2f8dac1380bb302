//! `flipcheck fuzz`.

use std::hash::{BuildHasher, RandomState};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;
use std::{fs, thread};

use anyhow::{Context, ensure};
use flipcheck::fuzz::{Campaign, FuzzError, Limit, Progress, Results, Shard};
use flipcheck::model::Rule;
use flipcheck::report::counted;
use flipcheck::target::{TargetError, TargetSpec};
use indicatif::HumanCount;

use super::options::JudgeOptions;
use super::output::{ReportOptions, progress};

const EXAMPLES: &str = "\
Examples:
  flipcheck fuzz                                          10 seconds on each back end of the emulator
  flipcheck fuzz --target dxvk --seconds 300              look for divergences in DXVK
  flipcheck fuzz --seed 7 --cases 100000 --shard 2/8 --out results
                                                          one eighth of a campaign, for `flipcheck merge`";

const DEFAULT_TIME: Duration = Duration::from_secs(10);
const DEFAULT_FOLDER: &str = "flipcheck-findings";
/// Each job of a real target is a desktop with its processes, so a slip of the finger must not start thousands.
const MOST_JOBS: usize = 1024;

/// Generate call sequences, judge a target on them, and shrink what fails
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// cpu, vulkan, wine, dxvk, windows or dll:PATH [default: each back end of the emulator that is present]
    #[arg(long, value_name = "TARGET")]
    target: Option<TargetSpec>,
    /// Stop after this long on each target [default: 10]
    #[arg(long, value_name = "N", value_parser = seconds, conflicts_with = "cases")]
    seconds: Option<Duration>,
    /// Stop after this many cases, counting those of all shards
    #[arg(long, value_name = "N")]
    cases: Option<NonZero<u64>>,
    /// The same seed gives the same cases [default: a new one, or 0 with --shard]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Threads, each with its own target [default: one for each core, or 1 for a real runtime]
    #[arg(long, short, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Run one of N parts of the campaign; I counts from 0 or from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Save scripts, and the results for `merge`, here [default: only scripts, in flipcheck-findings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Stop at the first finding that the baseline does not accept
    #[arg(long)]
    fail_fast: bool,
    #[command(flatten)]
    judge: JudgeOptions,
    #[command(flatten)]
    report: ReportOptions,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let time = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("a time is a number of seconds above 0")
}

pub(super) fn run(args: Args) -> anyhow::Result<ExitCode> {
    let sink = args.report.prepare(args.judge.evidence.as_deref().as_slice())?;
    let campaign = Campaign { accepted: sink.baseline.causes().cloned().collect(), ..campaign(&args)? };
    let stop = Arc::clone(&campaign.stop);
    ctrlc::set_handler(move || interrupt(&stop))?;

    let (mut results, mut notes) = (Results::default(), Vec::new());
    for spec in args.target.clone().map_or_else(|| vec![TargetSpec::Cpu, TargetSpec::Vulkan], |spec| vec![spec]) {
        let found = match fuzz(&campaign, &spec) {
            Err(FuzzError::Target(TargetError::Unavailable(why))) if args.target.is_none() => {
                notes.push(format!("{spec}: skipped: {why}"));
                continue;
            }
            Err(FuzzError::Target(error)) => return Err(error.into()),
            found => found?,
        };
        if let Some(out) = &args.out {
            found.save(out).with_context(|| format!("cannot write to {}", out.display()))?;
        }
        results.join(found)?;
        if campaign.stop.load(Relaxed) {
            break;
        }
    }
    let mut report = results.report();
    report.summary.extend(notes);
    sink.finish(report)
}

/// The first signal ends the campaign with its report, and a second ends the process.
fn interrupt(stop: &AtomicBool) {
    if stop.swap(true, Relaxed) {
        std::process::exit(130);
    }
}

fn campaign(args: &Args) -> anyhow::Result<Campaign> {
    let cores =
        thread::available_parallelism().ok().filter(|_| args.target.as_ref().is_none_or(TargetSpec::is_emulator));
    let jobs = args.jobs.or(cores).unwrap_or(NonZero::<usize>::MIN);
    ensure!(jobs.get() <= MOST_JOBS, "--jobs is at most {MOST_JOBS}");
    let fresh_seed = || if args.shard.is_some() { 0 } else { RandomState::new().hash_one(()) >> 32 };
    Ok(Campaign {
        seed: args.seed.unwrap_or_else(fresh_seed),
        limit: args.cases.map_or(Limit::Time(args.seconds.unwrap_or(DEFAULT_TIME)), |cases| Limit::Cases(cases.get())),
        jobs,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        readings: args.judge.readings()?,
        fail_fast: args.fail_fast,
        out: folder(args.out.as_deref())?,
        ..Campaign::default()
    })
}

/// Where scripts go. The default folder is made only for a finding, and where it cannot be, the report still has them.
fn folder(out: Option<&Path>) -> anyhow::Result<Option<PathBuf>> {
    let Some(out) = out else {
        let default = Path::new(DEFAULT_FOLDER);
        let is_writable = tempfile::tempfile_in(if default.exists() { default } else { Path::new(".") }).is_ok();
        return Ok(is_writable.then(|| default.to_owned()));
    };
    let writable = fs::create_dir_all(out).and_then(|()| tempfile::tempfile_in(out));
    writable.with_context(|| format!("cannot write to {}", out.display()))?;
    Ok(Some(out.to_owned()))
}

fn fuzz(campaign: &Campaign, spec: &TargetSpec) -> Result<Results, FuzzError> {
    let bar = progress(match campaign.limit {
        Limit::Cases(cases) => cases.div_ceil(campaign.shard.count().into()),
        Limit::Time(time) => time.as_millis() as u64,
    });
    let drawn = AtomicU64::new(0);
    campaign.run_watched(|| spec.open(), &|&Progress { mix, reached, findings, elapsed }| {
        let tenths = elapsed.as_millis() as u64 / 100;
        if drawn.swap(tenths, Relaxed) != tenths {
            bar.set_position(if matches!(campaign.limit, Limit::Cases(_)) { mix.cases } else { tenths * 100 });
            let (calls, findings) = (HumanCount(mix.calls), counted(findings, "finding"));
            bar.set_message(format!(
                "{spec}: {calls} calls, {} of {} rules, {findings}",
                reached.len(),
                Rule::ALL.len()
            ));
        }
    })
}
