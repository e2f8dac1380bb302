//! The one report: every command's findings, grouped by cause and ranked, as text, JSON, JUnit or HTML.

mod baseline;
mod html;
mod junit;
pub mod picture;
mod text;

use std::collections::HashMap;
use std::path::Path;

pub use baseline::{Baseline, BaselineError};
use flipcheck_model::RuleSet;
use serde::{Deserialize, Serialize};

use crate::finding::{Cause, Finding, Ground, Severity};

/// The version of the JSON that a report is written as.
pub const VERSION: u32 = 1;

/// What a command found. Its JSON is what `--json` prints.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The version of the format.
    pub format: u32,
    /// The command that made it.
    pub command: String,
    /// One for each cause on each target.
    pub findings: Vec<Group>,
    /// The findings that a baseline silenced.
    pub accepted: Vec<Group>,
    /// The baseline's lines that this run did not find again.
    pub gone: Vec<String>,
    /// What was played on each target.
    pub targets: Vec<Section>,
    /// The lines that close the text.
    pub summary: Vec<String>,
    /// The command's own members of the JSON object.
    #[serde(flatten)]
    pub extra: serde_json::Map<String, serde_json::Value>,
    #[serde(skip)]
    places: HashMap<(String, Key), usize>,
}

/// A finding and where it came from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// The finding.
    #[serde(flatten)]
    pub finding: Finding,
    /// The script or trace that it is in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The text of a script that shows it, whose line [`Finding::call`] is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
}

/// The findings of one cause on one target: the first, and a count of them all.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Group {
    /// The first.
    #[serde(flatten)]
    pub entry: Entry,
    /// The target's name.
    pub target: String,
    /// The step at fault, when it is in a script that somebody wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// The other files that show the same cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
}

/// What was played on one target.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Section {
    /// The target's name.
    pub name: String,
    /// The scripts.
    pub cases: Vec<Case>,
    /// The rules that shaped some step.
    #[serde(with = "rule_ids")]
    pub reached: RuleSet,
    /// The API calls.
    pub calls: u64,
    /// The replies that could not be judged.
    pub unjudged: u64,
}

/// One script on one target. It failed if an error names its file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Case {
    /// Its file, as in [`Entry::file`].
    pub name: String,
    /// Why the target could not play it to the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
}

/// A cause and, for a failed expectation, which one: `FILE: step`.
type Key = (Cause, Option<String>);

impl Section {
    /// Each script that the target could not play, and why.
    pub fn unsupported(&self) -> impl Iterator<Item = (&str, &str)> {
        self.cases.iter().filter_map(|case| Some((case.name.as_str(), case.unsupported.as_deref()?)))
    }
}

impl Group {
    fn key(&self) -> Key {
        let file = self.entry.file.as_deref().and_then(|file| Path::new(file).file_name()).unwrap_or_default();
        let step = self.step.as_ref().filter(|_| self.entry.finding.rule == Ground::Expectation);
        // In a baseline, `#` would start a comment.
        (self.entry.finding.cause(), step.map(|step| format!("{}: {step}", file.display()).replace('#', "_")))
    }

    fn is_error(&self) -> bool {
        self.entry.finding.severity == Severity::Error
    }

    /// Whether the script or trace called `file` shows it.
    fn is_in(&self, target: &str, file: &str) -> bool {
        self.target == target && self.entry.file.iter().chain(&self.also).any(|own| own == file)
    }

    /// Errors first. Among them: crashes, then what contradicts Windows, the documents, an inference, a script.
    fn rank(&self) -> impl Ord + use<> {
        let Finding { severity, party, rule, evidence, .. } = self.entry.finding;
        let is_fatal = matches!(rule, Ground::Crash | Ground::Hang);
        (severity, rule == Ground::Expectation, party, !is_fatal, evidence)
    }
}

impl Report {
    /// An empty report of `command`.
    pub fn new(command: &str) -> Self {
        Self { format: VERSION, command: command.to_owned(), ..Self::default() }
    }

    /// Adds a finding on `target`. If its cause is already there, that one's count grows instead.
    pub fn add(&mut self, target: &str, entry: Entry) {
        self.add_group(Group { entry, target: target.to_owned(), step: None, also: Vec::new() });
    }

    /// As [`Report::add`], for a group from a script or from another report.
    pub fn add_group(&mut self, group: Group) {
        self.section(&group.target);
        if self.places.len() != self.findings.len() {
            self.places = (0..).zip(&self.findings).map(|(at, own)| ((own.target.clone(), own.key()), at)).collect();
        }
        let place = *self.places.entry((group.target.clone(), group.key())).or_insert(self.findings.len());
        let Some(first) = self.findings.get_mut(place) else { return self.findings.push(group) };
        first.entry.finding.count += group.entry.finding.count;
        first.entry.finding.severity = first.entry.finding.severity.min(group.entry.finding.severity);
        for file in group.entry.file.into_iter().chain(group.also) {
            if !first.is_in(&group.target, &file) {
                first.also.push(file);
            }
        }
    }

    /// The section of `target`, which is made if it is new.
    pub fn section(&mut self, target: &str) -> &mut Section {
        let place = self.targets.iter().position(|section| section.name == target).unwrap_or_else(|| {
            self.targets.push(Section { name: target.to_owned(), ..Section::default() });
            self.targets.len() - 1
        });
        &mut self.targets[place]
    }

    /// Adds a member to the JSON object.
    pub fn set(&mut self, key: &str, value: impl Into<serde_json::Value>) {
        self.extra.insert(key.to_owned(), value.into());
    }

    /// Puts the findings in order, gravest and best known first.
    pub fn rank(&mut self) {
        self.findings.sort_by_key(Group::rank);
        self.places.clear();
    }

    /// Whether some finding is at severity `error`.
    pub fn has_errors(&self) -> bool {
        self.findings.iter().any(Group::is_error)
    }

    /// What became of `case` on the target of `section`.
    fn standing<'a>(&'a self, section: &Section, case: &'a Case) -> Standing<'a> {
        let errors = |groups: &'a [Group]| -> Vec<_> {
            groups.iter().filter(|group| group.is_error() && group.is_in(&section.name, &case.name)).collect()
        };
        match (errors(&self.findings), &case.unsupported) {
            (errors, _) if !errors.is_empty() => Standing::Failed(errors),
            _ if !errors(&self.accepted).is_empty() => Standing::Accepted,
            (_, Some(why)) => Standing::Unsupported(why),
            (_, None) => Standing::Passed,
        }
    }
}

enum Standing<'a> {
    Passed,
    Failed(Vec<&'a Group>),
    /// It fails, but only as the baseline says.
    Accepted,
    Unsupported(&'a str),
}

/// `1 error`, `2 errors`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

mod rule_ids {
    use flipcheck_model::{Rule, RuleSet};
    use serde::{Deserialize, Deserializer, Serializer};

    pub(super) fn serialize<S: Serializer>(rules: &RuleSet, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(rules.iter().map(Rule::id))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<RuleSet, D::Error> {
        Ok(Vec::<String>::deserialize(deserializer)?.iter().filter_map(|id| Rule::from_id(id)).collect())
    }
}
