//! What happens to a finding: it is repeated in a fresh process, shrunk and saved, once for each cause.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};
use std::{fs, io};

use flipcheck_api::{Event, Input};
use flipcheck_model::{Profile, Readings, RuleSet};
use rustc_hash::FxBuildHasher;

use super::expectation::annotate;
use super::results::{file_stem, write_whole};
use super::session::{Case, Record, Session, Subject};
use super::shrink::{Failure, shrink};
use super::{Campaign, FuzzError, Limit};
use crate::finding::{Cause, Finding};
use crate::report::Entry;
use crate::script::Script;
use crate::target::TargetError;

/// Only a hang, whose every replay waits for a timeout, or a crash takes this long to shrink.
const LONGEST_SHRINK: Duration = Duration::from_secs(30);
const SHORTEST_SHRINK: Duration = Duration::from_secs(2);
/// A cause that has failed to repeat this often is not tried again.
const MOST_MISSES: u32 = 3;

pub(super) struct Triage<'a> {
    campaign: &'a Campaign,
    causes: Mutex<BTreeMap<Cause, Seen>>,
    new_causes: AtomicUsize,
}

#[derive(Default)]
struct Seen {
    count: u64,
    misses: u32,
    /// The earliest case that some job has taken up. Its script is the one kept, however the jobs race.
    claim: Option<u64>,
    entry: Option<Entry>,
    /// The rules that its script reaches.
    reached: Option<RuleSet>,
}

impl<'a> Triage<'a> {
    pub(super) fn new(campaign: &'a Campaign) -> Self {
        Self { campaign, causes: Mutex::default(), new_causes: AtomicUsize::new(0) }
    }

    fn causes(&self) -> MutexGuard<'_, BTreeMap<Cause, Seen>> {
        self.causes.lock().expect("no job panicked")
    }

    /// How many causes have been found that were not accepted beforehand.
    pub(super) fn new_causes(&self) -> usize {
        self.new_causes.load(Relaxed)
    }

    pub(super) fn into_entries(self) -> Vec<Entry> {
        let counted = |seen: Seen| {
            let mut entry = seen.entry?;
            entry.finding.count = seen.count;
            Some(entry)
        };
        std::mem::take(&mut *self.causes()).into_values().filter_map(counted).collect()
    }

    /// Deals with the findings of case `number`, and says how many did not repeat.
    pub(super) fn consider(&self, subject: &mut Subject, number: u64, record: &Record) -> Result<u64, FuzzError> {
        let mut unrepeated = 0;
        for finding in &record.findings {
            let failure = failure_at(record, finding, subject.is_fragile);
            let Some(cause) = self.claim(number, &failure, subject.is_fragile) else { continue };
            if let Some(failure) = self.investigate(subject, &failure)? {
                let entry = self.entry(subject, number, &failure)?;
                self.keep(cause, number, entry, failure.reached);
            } else if let Some(seen) = self.causes().get_mut(&cause) {
                (seen.count, seen.misses, seen.claim) = (seen.count - 1, seen.misses + 1, None);
                unrepeated += 1;
            }
        }
        Ok(unrepeated)
    }

    /// Counts a failure, and gives its cause if it is this job's to look into.
    fn claim(&self, number: u64, failure: &Failure, is_fragile: bool) -> Option<Cause> {
        let mut causes = self.causes();
        let mut cause = failure.finding.cause();
        if is_fragile && is_death(&failure.finding) {
            // The call that a late crash surfaces in says nothing, so it goes to a known crash whose rules it met.
            let met = |rules: RuleSet| rules.iter().all(|rule| failure.reached.contains(rule));
            let known = causes.iter().find(|(known, seen)| known.rule == cause.rule && seen.reached.is_some_and(met));
            cause = known.map_or(cause, |(known, _)| known.clone());
        }
        let seen = causes.entry(cause.clone()).or_default();
        seen.count += 1;
        if self.campaign.accepted.contains(&cause) {
            seen.entry.get_or_insert_with(|| Entry { finding: failure.finding.clone(), file: None, script: None });
            return None;
        }
        let is_open = seen.claim.is_none_or(|claim| number < claim) && seen.misses < MOST_MISSES;
        is_open.then(|| seen.claim = Some(number)).map(|()| cause)
    }

    /// The smallest form of `found` that repeats in a fresh process, if any does.
    fn investigate(&self, subject: &mut Subject, found: &Failure) -> Result<Option<Failure>, TargetError> {
        let is_stopped = || self.campaign.stop.load(Relaxed);
        if subject.is_fragile && is_stopped() {
            return Ok(None);
        }
        let Some(repeated) = retry(subject, &found.case, &found.finding)? else { return Ok(None) };
        let (start, mut error) = (Instant::now(), None);
        let shrunk = shrink(repeated.clone(), &mut |case| {
            let may_try = error.is_none() && !is_stopped() && start.elapsed() < self.shrinking_time(found);
            may_try.then(|| retry(subject, case, &found.finding))?.map_err(|failed| error = Some(failed)).ok()?
        });
        error.map_or(Ok(()), Err)?;
        for failure in [shrunk, repeated] {
            subject.target.isolate();
            if let Some(confirmed) = retry(subject, &failure.case, &found.finding)? {
                return Ok(Some(confirmed));
            }
        }
        Ok(None)
    }

    /// One finding must not take up a short campaign. A death gets longer, as each repeat costs a new process.
    fn shrinking_time(&self, failure: &Failure) -> Duration {
        let share = if is_death(&failure.finding) { 5 } else { 30 };
        match self.campaign.limit {
            Limit::Time(time) => (time / share).clamp(SHORTEST_SHRINK, LONGEST_SHRINK),
            Limit::Cases(_) => LONGEST_SHRINK,
        }
    }

    fn entry(&self, subject: &mut Subject, number: u64, failure: &Failure) -> Result<Entry, FuzzError> {
        let (mut finding, Campaign { seed, readings, .. }) = (failure.finding.clone(), self.campaign);
        let target = subject.target.name();
        let title = format!(
            "{}: {}\nFound on {target} in case {number} of seed {seed}. Replay: flipcheck run --target {target}{} FILE",
            finding.rule,
            finding.message,
            judge_options(readings),
        );
        let closing = (subject.is_fragile && is_death(&finding)).then_some(Input::Event(Event::Settle));
        let inputs = failure.case.inputs.iter().cloned().chain(closing);
        let mut script = Script::from_inputs(failure.case.hardware.as_deref().cloned(), inputs).titled(&title);
        if !is_death(&finding) {
            annotate(&mut script, finding.call as usize, &mut *subject.target, *readings)?;
        }
        let line = |index: u64| script.steps.get(index as usize).map_or(0, |step| step.line);
        (finding.call, finding.related) = (line(finding.call), finding.related.into_iter().map(line).collect());

        let text = script.to_string();
        let save = |out: &Path| save(out, &finding, &text).map_err(|error| FuzzError::Write(out.to_owned(), error));
        let file = self.campaign.out.as_deref().map(save).transpose()?;
        Ok(Entry { finding, file, script: Some(text) })
    }

    fn keep(&self, cause: Cause, number: u64, entry: Entry, reached: RuleSet) {
        let mut causes = self.causes();
        let seen = causes.entry(cause).or_default();
        if seen.entry.is_none() && !self.campaign.accepted.contains(&entry.finding.cause()) {
            self.new_causes.fetch_add(1, Relaxed);
        }
        let loser = if seen.entry.is_none() || seen.claim == Some(number) {
            seen.reached = Some(reached);
            seen.entry.replace(entry)
        } else {
            Some(entry)
        };
        // A script that is left over still replays.
        let _ = loser.and_then(|entry| entry.file).map(fs::remove_file);
    }
}

const fn is_death(finding: &Finding) -> bool {
    finding.rule.rule().is_none()
}

/// The inputs of `record` as far as `finding`. A death while the case settled is put down to the input before.
fn failure_at(record: &Record, finding: &Finding, is_fragile: bool) -> Failure {
    let (mut finding, mut inputs) = (finding.clone(), &record.case.inputs[..=finding.call as usize]);
    while let [.., guilty, Input::Event(Event::Settle)] = inputs
        && is_fragile
        && is_death(&finding)
    {
        finding.message = finding.message.replacen(&finding.method, guilty.name(), 1);
        (finding.method, finding.call) = (guilty.name().to_owned(), finding.call - 1);
        inputs = &inputs[..inputs.len() - 1];
    }
    let case = Case { hardware: record.case.hardware.clone(), inputs: inputs.to_vec() };
    Failure { case, finding, reached: record.reached }
}

/// Plays `case`, and gives its failure if that has the cause of `wanted`.
fn retry(subject: &mut Subject, case: &Case, wanted: &Finding) -> Result<Option<Failure>, TargetError> {
    let record = Session::replay(subject, case)?;
    let may_be_late = subject.is_fragile && is_death(wanted);
    let alike = |found: &&Finding| found.rule == wanted.rule && (may_be_late || found.cause() == wanted.cause());
    Ok(record.findings.iter().find(alike).map(|finding| failure_at(&record, finding, subject.is_fragile)))
}

/// The options that give `flipcheck run` these readings.
fn judge_options(readings: &Readings) -> String {
    let nearest = Profile::ALL.into_iter().min_by_key(|profile| readings.differences(&profile.readings()).count());
    let profile = nearest.unwrap_or_default();
    let chosen = (profile != Profile::default()).then(|| format!(" --profile {}", profile.name()));
    let pin = |question| match readings.live(question).collect::<Vec<_>>()[..] {
        [only] => Some(format!(" --reading {question}={}", only.name)),
        _ => None,
    };
    chosen.into_iter().chain(readings.differences(&profile.readings()).filter_map(pin)).collect()
}

/// The name follows from the text, so no script of another run or shard is ever replaced by a different one.
fn save(folder: &Path, finding: &Finding, text: &str) -> io::Result<String> {
    let stem = file_stem(&format!("{}-{}", finding.rule, finding.method));
    let path = folder.join(format!("{stem}-{:08x}.flip", FxBuildHasher.hash_one(text) as u32));
    write_whole(&path, text)?;
    Ok(path.display().to_string())
}
