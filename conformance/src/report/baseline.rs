//! Baselines: accepted findings, as text that can be reviewed.

use std::collections::{BTreeMap, HashSet};
use std::fmt;
use std::str::FromStr;

use flipcheck_api::{Event, HResult, Method, Probe};

use super::text::printable;
use super::{Group, Key, Report};
use crate::finding::{Cause, Ground, Party};

const HEADER: &str = "flipcheck baseline";
const VERSION: &str = "1";

/// The causes that are accepted, under the command that found each. Every command honours them all.
#[derive(Clone, Debug, Default)]
pub struct Baseline {
    sections: BTreeMap<String, Vec<Accepted>>,
    /// The comments that no line follows.
    trailer: Vec<String>,
}

#[derive(Clone, Debug)]
struct Accepted {
    key: Key,
    /// The comments about it, which blessing again keeps.
    comments: Vec<String>,
}

/// A line that a baseline cannot hold.
#[derive(Debug, thiserror::Error)]
#[error("line {line}: {problem}")]
pub struct BaselineError {
    line: usize,
    problem: String,
}

impl Baseline {
    /// The causes that it accepts wherever they are found.
    pub fn causes(&self) -> impl Iterator<Item = &Cause> {
        self.sections.values().flatten().filter(|accepted| accepted.key.1.is_none()).map(|accepted| &accepted.key.0)
    }

    /// Moves the findings that it accepts aside, and lists the lines that `report` should have found and did not.
    pub fn apply(&self, report: &mut Report) {
        let known: HashSet<_> = self.sections.values().flatten().map(|accepted| folded(&accepted.key)).collect();
        let is_gone = report.went_away();
        let own = self.sections.get(report.section_name()).into_iter().flatten();
        let gone = own.filter(|accepted| is_gone(accepted)).map(Accepted::line).collect();
        report.gone = gone;
        let accepted = report.findings.extract_if(.., |group| known.contains(&folded(&group.key())));
        report.accepted.extend(accepted);
    }

    /// Accepts every finding of `report`, and drops what went away. A random search drops nothing.
    pub fn bless(&mut self, report: &Report) {
        let is_gone = report.went_away();
        let own = self.sections.entry(report.section_name().to_owned()).or_default();
        own.retain(|accepted| report.is_sampled() || !is_gone(accepted));
        let mut known: HashSet<_> = own.iter().map(|accepted| folded(&accepted.key)).collect();
        own.extend(report.findings.iter().filter(|group| known.insert(folded(&group.key()))).map(Accepted::of));
        own.sort_by_cached_key(Accepted::line);
    }
}

impl Report {
    /// Whether it comes from a random search, which proves nothing by not finding a cause.
    pub(super) fn is_sampled(&self) -> bool {
        self.section_name() == "fuzz"
    }

    fn section_name(&self) -> &str {
        if self.command == "merge" { "fuzz" } else { &self.command }
    }

    /// Tells which accepted lines this run missed. A run of some of the scripts misses none.
    fn went_away(&self) -> impl Fn(&Accepted) -> bool + use<> {
        let found: HashSet<_> = self.findings.iter().map(|group| folded(&group.key())).collect();
        let is_partial = self.extra.contains_key("filter");
        move |accepted| !is_partial && !found.contains(&folded(&accepted.key))
    }
}

/// `key` without what an editor may change.
fn folded((cause, step): &Key) -> Key {
    (cause.clone(), step.as_ref().map(|step| step.split_whitespace().collect::<String>().to_lowercase()))
}

impl Accepted {
    fn of(group: &Group) -> Self {
        let message = printable(group.entry.finding.message.lines().next().unwrap_or_default());
        Self { key: group.key(), comments: vec![message] }
    }

    fn line(&self) -> String {
        let (Cause { party, rule, method, result }, step) = &self.key;
        let result = result.map_or_else(|| "-".to_owned(), |result| result.to_string());
        let step = step.as_ref().map(|step| format!(" in {}", step.replace(['\n', '\r'], " "))).unwrap_or_default();
        format!("{party} {rule} {method} {result}{step}")
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let comments = |f: &mut fmt::Formatter<'_>, comments: &[String]| {
            comments.iter().try_for_each(|comment| writeln!(f, "{}", format!("# {comment}").trim_end()))
        };
        writeln!(f, "{HEADER} {VERSION}")?;
        for (command, section) in self.sections.iter().filter(|(_, section)| !section.is_empty()) {
            if !command.is_empty() {
                writeln!(f, "\n[{command}]")?;
            }
            for accepted in section {
                writeln!(f)?;
                comments(f, &accepted.comments)?;
                writeln!(f, "{}", accepted.line())?;
            }
        }
        comments(f, &self.trailer)
    }
}

impl FromStr for Baseline {
    type Err = BaselineError;

    fn from_str(text: &str) -> Result<Self, BaselineError> {
        let (mut baseline, mut command) = (Self::default(), String::new());
        for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let (text, comment) = text.split_once('#').map_or((text, None), |(text, comment)| (text, Some(comment)));
            baseline.trailer.extend(comment.map(|comment| comment.trim().to_owned()));
            let words: Vec<_> = text.split_whitespace().collect();
            let lower = words.join(" ").to_lowercase();
            if let Some(version) = lower.strip_prefix(HEADER).map(str::trim) {
                if version != VERSION {
                    let problem =
                        format!("this baseline is in format {version}, and this flipcheck reads format {VERSION}");
                    return Err(BaselineError { line, problem });
                }
            } else if let Some(name) = lower.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                command = name.trim().to_owned();
            } else if !words.is_empty() {
                let key = read_key(&words).map_err(|problem| BaselineError { line, problem })?;
                let accepted = Accepted { key, comments: std::mem::take(&mut baseline.trailer) };
                baseline.sections.entry(command.clone()).or_default().push(accepted);
            }
        }
        Ok(baseline)
    }
}

fn read_key(words: &[&str]) -> Result<Key, String> {
    let (&[party, rule, method, result], step) = match words.split_first_chunk() {
        Some((cause, [])) => (cause, None),
        Some((cause, [word, step @ ..])) if word.eq_ignore_ascii_case("in") => (cause, Some(step.join(" "))),
        _ => return Err("a baseline's line is PARTY RULE METHOD RESULT".to_owned()),
    };
    let unknown = |what: &str, word: &str| format!("there is no {what} `{word:.80}`");
    let parties = [Party::Implementation, Party::Caller];
    let methods = Method::NAMES.iter().chain(Event::NAMES).chain(Probe::NAMES);
    let code = HResult::NAMES.value_of(result).or_else(|| match result.to_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => result.parse().ok(),
    });
    let cause = Cause {
        party: (parties.into_iter().find(|known| known.to_string().eq_ignore_ascii_case(party)))
            .ok_or_else(|| unknown("party", party))?,
        rule: Ground::from_id(rule).ok_or_else(|| unknown("rule", rule))?,
        method: methods.copied().find(|known| known.eq_ignore_ascii_case(method)).unwrap_or(method).to_owned(),
        result: if result == "-" { None } else { Some(HResult(code.ok_or_else(|| unknown("result code", result))?)) },
    };
    Ok((cause, step))
}
