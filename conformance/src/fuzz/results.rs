//! What campaigns found: reported, saved, and joined with the results of other shards.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use flipcheck_model::{Rule, RuleSet};
use indicatif::HumanCount;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Mix, Shard};
use crate::report::{Entry, Report, VERSION, counted};

/// The text names the rules that were not reached, up to this many.
const LONGEST_LIST: usize = 24;

/// One campaign, or one shard of it, on one target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The target's name.
    pub target: String,
    /// The campaign's seed.
    pub seed: u64,
    /// The part of the campaign.
    pub shard: Shard,
    /// How long it took, by the clock.
    pub seconds: f64,
    /// Whether it was stopped early.
    pub interrupted: bool,
    /// What it played.
    #[serde(flatten)]
    pub mix: Mix,
}

/// The findings and the coverage of some runs.
#[derive(Clone, Debug)]
pub struct Results {
    runs: Vec<Run>,
    /// Without totals, which [`Results::report`] works out.
    findings: Report,
}

/// Why results could not be read or joined.
#[derive(Debug, thiserror::Error)]
pub enum ResultsError {
    /// The text is something else.
    #[error("these are not the results of `flipcheck fuzz`")]
    Foreign(#[from] serde_json::Error),
    /// Another release wrote them.
    #[error("these results are in format {0}, and this flipcheck reads format {VERSION}")]
    Version(u64),
    /// Joining them would count some cases twice.
    #[error("shard {} of seed {} on {} has cases that other results have too", .0.shard, .0.seed, .0.target)]
    Overlap(Box<Run>),
}

impl Default for Results {
    fn default() -> Self {
        Self { runs: Vec::new(), findings: Report::new("fuzz") }
    }
}

impl Run {
    fn is_part_of_same_campaign(&self, other: &Self) -> bool {
        (&self.target, self.seed) == (&other.target, other.seed)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.is_part_of_same_campaign(other) && (self.shard == other.shard || self.shard.count() != other.shard.count())
    }
}

impl Results {
    pub(super) fn of(run: Run, reached: RuleSet, entries: Vec<Entry>) -> Self {
        let mut findings = Report::new("fuzz");
        let section = findings.section(&run.target);
        (section.reached, section.calls, section.unjudged) = (reached, run.mix.calls, run.mix.unjudged);
        entries.into_iter().for_each(|entry| findings.add(&run.target, entry));
        Self { runs: vec![run], findings }
    }

    /// Reads the JSON of a [`Results::report`]. Findings that a baseline silenced there count again.
    pub fn from_json(text: &str) -> Result<Self, ResultsError> {
        let json: serde_json::Value = serde_json::from_str(text)?;
        if let Some(version) = json["format"].as_u64().filter(|&version| version != u64::from(VERSION)) {
            return Err(ResultsError::Version(version));
        }
        let (runs, read) = (Vec::deserialize(&json["runs"])?, Report::deserialize(&json)?);
        let mut findings = Report::new("fuzz");
        findings.targets = read.targets;
        read.findings.into_iter().chain(read.accepted).for_each(|group| findings.add_group(group));
        Ok(Self { runs, findings })
    }

    /// What was run.
    pub fn runs(&self) -> &[Run] {
        &self.runs
    }

    /// Adds `other`, unless these results already hold it. A cause keeps its shortest script.
    pub fn join(&mut self, other: Self) -> Result<(), ResultsError> {
        let is_repeat = |run: &Run| self.runs.iter().any(|own| own.overlaps(run) && own.mix == run.mix);
        if other.runs.iter().all(is_repeat) {
            return Ok(());
        }
        if let Some(run) = other.runs.iter().find(|run| self.runs.iter().any(|own| own.overlaps(run))) {
            return Err(ResultsError::Overlap(Box::new(run.clone())));
        }
        self.runs.extend(other.runs);
        for more in other.findings.targets {
            let section = self.findings.section(&more.name);
            section.reached |= more.reached;
            section.calls = section.calls.saturating_add(more.calls);
            section.unjudged = section.unjudged.saturating_add(more.unjudged);
        }
        let mut groups = std::mem::take(&mut self.findings.findings);
        groups.extend(other.findings.findings);
        groups.sort_by_key(|group| group.entry.script.as_ref().map_or(usize::MAX, |script| script.lines().count()));
        groups.into_iter().for_each(|group| self.findings.add_group(group));
        Ok(())
    }

    /// The findings, ranked, with the totals and the rules that were not reached.
    pub fn report(&self) -> Report {
        let mut report = self.findings.clone();
        report.rank();
        let mut reached = RuleSet::default();
        for section in &self.findings.targets {
            let runs: Vec<_> = self.runs.iter().filter(|run| run.target == section.name).collect();
            report.summary.extend(describe(&section.name, &runs, section.reached));
            reached |= section.reached;
        }
        let (mix, seconds) = totals(&self.runs);
        report.set("calls", mix.calls);
        report.set("seconds", seconds);
        report.set("mix", json!(mix));
        report.set("rules", json!({ "total": Rule::ALL.len(), "reached": reached.len(), "missed": missed(reached) }));
        report.set("runs", json!(self.runs));
        report
    }

    /// Writes them into `folder`, under a name that no other seed, shard or target has.
    pub fn save(&self, folder: &Path) -> io::Result<PathBuf> {
        let name = |run: &Run| format!("{}-seed{}-{}", run.target, run.seed, run.shard).replace('/', "of");
        let path = folder.join(format!("fuzz-{}.json", file_stem(&self.runs.first().map(name).unwrap_or_default())));
        write_whole(&path, &(serde_json::to_string_pretty(&self.report())? + "\n"))?;
        Ok(path)
    }
}

fn totals<'a>(runs: impl IntoIterator<Item = &'a Run>) -> (Mix, f64) {
    runs.into_iter().fold((Mix::default(), 0.0), |(mut mix, seconds), run| {
        mix += run.mix;
        (mix, seconds + run.seconds)
    })
}

fn missed(reached: RuleSet) -> Vec<&'static str> {
    Rule::ALL.iter().filter(|&&rule| !reached.contains(rule)).map(|rule| rule.id()).collect()
}

fn describe(target: &str, runs: &[&Run], reached: RuleSet) -> Vec<String> {
    let (mix, seconds) = totals(runs.iter().copied());
    let [cases, calls, rate] = [mix.cases, mix.calls, (mix.calls as f64 / seconds) as u64].map(HumanCount);
    let [succeeded, presents, read_backs] = [mix.succeeded, mix.presents, mix.read_backs].map(|it| mix.percent(it));
    let aside = [
        ("events", mix.events),
        ("unsupported", mix.unsupported),
        ("steered round", mix.avoided),
        ("unjudged", mix.unjudged),
        ("findings not repeated", mix.unrepeated),
    ];
    let aside =
        aside.iter().filter(|(_, count)| *count > 0).map(|&(what, count)| format!("; {what}: {}", HumanCount(count)));
    let missed = missed(reached);
    let missed = match missed.len() {
        0 => String::new(),
        1..=LONGEST_LIST => format!("; not reached: {}", missed.join(", ")),
        _ => "; --json lists the others".to_owned(),
    };
    vec![
        format!(
            "{target}: {calls} calls judged in {cases} cases and {seconds:.1} s, {rate} a second ({})",
            origin(runs)
        ),
        format!(
            "  mix: {succeeded:.0}% succeeded, {presents:.0}% presents, {read_backs:.0}% read-backs{}",
            aside.collect::<String>()
        ),
        format!("  rules: {} of {} reached{missed}", reached.len(), Rule::ALL.len()),
    ]
}

/// Which seeds and shards `runs` are, and what is missing from them.
fn origin(runs: &[&Run]) -> String {
    let mut runs = runs.to_vec();
    runs.sort_by_key(|run| run.seed);
    let campaign = |parts: &[&Run]| {
        let Run { seed, shard, .. } = parts[0];
        let part = match parts {
            [_] if *shard == Shard::WHOLE => String::new(),
            [_] => format!(", shard {shard}"),
            _ if parts.len() == shard.count() as usize => format!(", all {}", counted(parts.len(), "shard")),
            _ => format!(", only {} of {} shards", parts.len(), shard.count()),
        };
        let cut = if parts.iter().any(|run| run.interrupted) { ", interrupted" } else { "" };
        format!("seed {seed}{part}{cut}")
    };
    runs.chunk_by(|one, next| one.is_part_of_same_campaign(next)).map(campaign).collect::<Vec<_>>().join("; ")
}

/// `text` as a part of a file's name.
pub(super) fn file_stem(text: &str) -> String {
    let plain = text.chars().map(|it| if it.is_ascii_alphanumeric() || it == '.' { it } else { '-' });
    let plain: String = plain.collect();
    plain[plain.len().saturating_sub(120)..].to_owned()
}

/// Writes a file that is either whole or absent, whenever the process is killed.
pub(super) fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}
