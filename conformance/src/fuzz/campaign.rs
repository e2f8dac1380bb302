//! Runs blocks of cases on several threads.

use std::num::NonZero;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{io, panic, thread};

use flipcheck_model::{Profile, Readings, RuleSet};

use super::dice::Dice;
use super::generate::{Generator, Style};
use super::machine::machine;
use super::plan::{Plan, Planner};
use super::session::{Record, Session, Subject};
use super::steering::Steering;
use super::triage::Triage;
use super::{Mix, Results, Run, Shard};
use crate::finding::Cause;
use crate::target::{Target, TargetError};

/// The cases of one block learn from each other. A longer block learns more; shorter ones share out better.
const LONGEST_BLOCK: u64 = 1024;
/// A short campaign has this many blocks, so that it can still be split.
const FEWEST_BLOCKS: u64 = 16;
/// Each block has to learn a real runtime's divergences anew, so there it has fewer.
const FEWEST_FRAGILE_BLOCKS: u64 = 2;

/// When a campaign ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// After this many cases, counting those of all shards.
    Cases(u64),
    /// After this long. A finding that is being shrunk then is finished first.
    Time(Duration),
}

/// What to fuzz for, and for how long.
#[derive(Clone, Debug)]
pub struct Campaign {
    /// The same seed and limit give the same cases, on any number of jobs.
    pub seed: u64,
    /// When it ends.
    pub limit: Limit,
    /// The threads, each with a target of its own.
    pub jobs: NonZero<usize>,
    /// The part of it to run here.
    pub shard: Shard,
    /// The live readings. The target is held to those of them that it declares.
    pub readings: Readings,
    /// Causes that are known, and so are counted but not shrunk.
    pub accepted: Vec<Cause>,
    /// Whether to end with the first finding.
    pub fail_fast: bool,
    /// A folder in which each script is saved as soon as it is shrunk.
    pub out: Option<PathBuf>,
    /// Set from another thread, it ends the campaign early with what has been found.
    pub stop: Arc<AtomicBool>,
}

/// How far a campaign has come.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// What has been played.
    pub mix: Mix,
    /// The rules that have shaped some step.
    pub reached: RuleSet,
    /// The causes found.
    pub findings: usize,
    /// The time since the first case started.
    pub elapsed: Duration,
}

/// Why a campaign could not go on. What a target does wrong is a finding instead.
#[derive(Debug, thiserror::Error)]
pub enum FuzzError {
    /// The target could not be opened or driven.
    #[error("cannot fuzz the target")]
    Target(#[from] TargetError),
    /// A script could not be saved.
    #[error("cannot write to {}", .0.display())]
    Write(PathBuf, #[source] io::Error),
}

impl Default for Campaign {
    /// A thousand cases from seed 0 on one thread, under the `windows` profile, with nothing saved.
    fn default() -> Self {
        Self {
            seed: 0,
            limit: Limit::Cases(1000),
            jobs: NonZero::<usize>::MIN,
            shard: Shard::WHOLE,
            readings: Profile::Windows.readings(),
            accepted: Vec::new(),
            fail_fast: false,
            out: None,
            stop: Arc::default(),
        }
    }
}

impl Campaign {
    /// Fuzzes the target that `open` gives. Each job calls it once.
    pub fn run(&self, open: impl Fn() -> Result<Box<dyn Target>, TargetError> + Sync) -> Result<Results, FuzzError> {
        self.run_watched(open, &|_| {})
    }

    /// As [`Campaign::run`], and shows `watch` the progress after each case.
    pub fn run_watched(
        &self,
        open: impl Fn() -> Result<Box<dyn Target>, TargetError> + Sync,
        watch: &(dyn Fn(&Progress) + Sync),
    ) -> Result<Results, FuzzError> {
        let work = Work {
            campaign: self,
            watch,
            triage: Triage::new(self),
            start: OnceLock::new(),
            next_block: AtomicU64::new(0),
            is_done: AtomicBool::new(false),
            progress: Mutex::default(),
        };
        let job = || open().map_err(FuzzError::from).and_then(|target| work.job(target)).inspect_err(|_| work.end());
        let target = thread::scope(|scope| {
            let others: Vec<_> = (1..self.jobs.get()).map(|_| scope.spawn(job)).collect();
            let own = job();
            let others = others.into_iter().map(|other| other.join().unwrap_or_else(|it| panic::resume_unwind(it)));
            others.fold(own, Result::and)
        })?;
        let Progress { mix, reached, .. } = *work.progress.lock().expect("no job panicked");
        let (seconds, interrupted) = (work.elapsed().as_secs_f64(), self.stop.load(Relaxed));
        if mix.unsupported > 0 && mix.calls == 0 && !interrupted {
            return Err(TargetError::Failed(format!("{target} could not play a single call")).into());
        }
        let run = Run { target, seed: self.seed, shard: self.shard, seconds, interrupted, mix };
        Ok(Results::of(run, reached, work.triage.into_entries()))
    }
}

/// What the jobs of a running campaign share.
struct Work<'a> {
    campaign: &'a Campaign,
    watch: &'a (dyn Fn(&Progress) + Sync),
    triage: Triage<'a>,
    start: OnceLock<Instant>,
    next_block: AtomicU64,
    is_done: AtomicBool,
    progress: Mutex<Progress>,
}

impl Work<'_> {
    fn elapsed(&self) -> Duration {
        self.start.get_or_init(Instant::now).elapsed()
    }

    fn end(&self) {
        self.is_done.store(true, Relaxed);
    }

    fn goes_on(&self) -> bool {
        let is_late = matches!(self.campaign.limit, Limit::Time(limit) if self.elapsed() >= limit);
        !(is_late || self.is_done.load(Relaxed) || self.campaign.stop.load(Relaxed))
    }

    /// Takes blocks until there are none left, and gives the target's name.
    fn job(&self, target: Box<dyn Target>) -> Result<String, FuzzError> {
        let mut subject = Subject::new(target, self.campaign.readings)?;
        self.start.get_or_init(Instant::now);
        while self.goes_on() {
            let block = self.campaign.shard.block(self.next_block.fetch_add(1, Relaxed));
            let cases = self.cases_of(block, subject.is_fragile);
            if cases.is_empty() {
                break;
            }
            match self.play_block(&mut subject, block, cases) {
                // Ctrl-C reaches the target's processes too.
                Err(FuzzError::Target(_)) if self.campaign.stop.load(Relaxed) => break,
                played => played?,
            }
        }
        Ok(subject.target.name().to_owned())
    }

    fn cases_of(&self, block: u64, is_fragile: bool) -> Range<u64> {
        let total = if let Limit::Cases(total) = self.campaign.limit { total } else { u64::MAX };
        let fewest = if is_fragile { FEWEST_FRAGILE_BLOCKS } else { FEWEST_BLOCKS };
        let length = total.div_ceil(fewest).min(LONGEST_BLOCK);
        block.saturating_mul(length)..(block + 1).saturating_mul(length).min(total)
    }

    fn play_block(&self, subject: &mut Subject, block: u64, cases: Range<u64>) -> Result<(), FuzzError> {
        let mut planner = Planner::new(self.campaign.seed, block, subject.is_fragile);
        let mut steering = Steering::default();
        for number in cases.take_while(|_| self.goes_on()) {
            let mut record = play_case(subject, steering.next_plan(&mut planner), &mut steering)?;
            record.mix.unrepeated = self.triage.consider(subject, number, &record)?;
            if self.campaign.fail_fast && self.triage.new_causes() > 0 {
                self.end();
            }
            let mut progress = self.progress.lock().expect("no job panicked");
            progress.mix += record.mix;
            progress.reached |= record.reached;
            (progress.findings, progress.elapsed) = (self.triage.new_causes(), self.elapsed());
            (self.watch)(&progress);
        }
        Ok(())
    }
}

fn play_case(subject: &mut Subject, mut plan: Plan, steering: &mut Steering) -> Result<Record, TargetError> {
    let mut dice = Dice::new(plan.setting);
    let style = Style::new(&mut dice, plan.extent, subject.is_fragile);
    let hardware = (!subject.is_fragile).then(|| Arc::new(machine(&mut dice, plan.extent)));
    let mut session = Session::start(subject, hardware, steering)?;
    let news = Generator::new(&mut session, &style).play(&plan.choices);
    let record = session.finish()?;
    if let Some(length) = news.filter(|_| !style.is_large()) {
        plan.choices.truncate(length);
        steering.follow(plan);
    }
    Ok(record)
}
