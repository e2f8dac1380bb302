//! Folds a recording's findings by cause, and words those that name objects or dropped parameters.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use flipcheck_api::{Call, HResult, Input, Method, SurfaceDesc};
use flipcheck_model::Rule;
use rustc_hash::FxHashSet;

use super::MAX_LISTED;
use crate::finding::{Finding, Party, Severity};
use crate::report::counted;

/// A message shows this many objects, and counts the rest.
const SHOWN_OBJECTS: usize = 50;
/// Where to take parameters that the recorder dropped.
const EXPLAIN: &str = "flipcheck explain Windowed=TRUE SwapEffect=DISCARD ...";

/// Why an object may be innocent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Doubt {
    None,
    /// Its release may be in a gap, unless the dump shows other such releases.
    IfFiltered,
    Always,
}

/// An object that may have blocked a Reset.
#[derive(Clone, Debug)]
pub(super) struct Suspect {
    pub(super) made: u64,
    pub(super) maker: &'static str,
    pub(super) address: u64,
    pub(super) desc: Option<SurfaceDesc>,
    pub(super) last_taken: u64,
    pub(super) reset: u64,
    pub(super) doubt: Doubt,
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}, from {} at call {}", self.address, self.maker, self.made)?;
        self.desc.map_or(Ok(()), |desc| write!(f, " ({} {})", desc.size(), desc.format))?;
        if self.last_taken > self.made {
            write!(f, "; the last reference was taken at call {}", self.last_taken)?;
        }
        Ok(())
    }
}

/// A finding's message is finished at the end, when it is known what the recording shows.
enum Wording {
    Oracles,
    Leak,
    Dropped,
    /// A creation failed and a later one worked, as when a program tries its choices in turn.
    Excused,
}

struct Entry {
    finding: Finding,
    wording: Wording,
    /// By the call that made each.
    suspects: BTreeMap<u64, Suspect>,
}

#[derive(Default)]
pub(super) struct Findings {
    entries: Vec<Entry>,
    count: u64,
}

impl Findings {
    /// How many there have been, repeats included.
    pub(super) const fn count(&self) -> u64 {
        self.count
    }

    pub(super) fn add(&mut self, finding: &Finding, call: u64) {
        self.fold(finding, call, Wording::Oracles, Vec::new());
    }

    pub(super) fn add_leak(&mut self, finding: &Finding, call: u64, suspects: Vec<Suspect>) {
        self.fold(finding, call, Wording::Leak, suspects);
    }

    /// Nothing that was recorded explains why `asked` failed.
    pub(super) fn add_dropped(&mut self, call: u64, asked: &Call, result: HResult, suspects: Vec<Suspect>) {
        let rule = match asked.method {
            Method::Reset { .. } | Method::ResetEx { .. } => Rule::ResetParams,
            Method::CreateAdditionalSwapChain { .. } => Rule::ChainAdditional,
            _ => Rule::CreateReturns,
        };
        let finding = Finding::new(rule, Party::Caller, call, &Input::Call(asked.clone()), String::new());
        self.fold(
            &Finding { severity: Severity::Warning, result: Some(result), ..finding },
            call,
            Wording::Dropped,
            suspects,
        );
    }

    pub(super) fn excuse_failed_creation(&mut self) {
        let is_creation =
            |entry: &&mut Entry| entry.finding.rule == Rule::CreateReturns && matches!(entry.wording, Wording::Dropped);
        self.entries.iter_mut().filter(is_creation).for_each(|entry| entry.wording = Wording::Excused);
    }

    fn fold(&mut self, finding: &Finding, call: u64, wording: Wording, suspects: Vec<Suspect>) {
        self.count += 1;
        // Every call that follows a failed Reset has the one cause.
        let is_same = |entry: &Entry| {
            let known = &entry.finding;
            (known.rule, known.party) == (finding.rule, finding.party)
                && (known.rule == Rule::ResetFailed || (known.method == finding.method && kind(known) == kind(finding)))
        };
        let place = self.entries.iter().position(is_same).unwrap_or_else(|| {
            let finding = Finding { call, count: 0, related: Vec::new(), ..finding.clone() };
            self.entries.push(Entry { finding, wording, suspects: BTreeMap::new() });
            self.entries.len() - 1
        });
        let entry = &mut self.entries[place];
        entry.finding.count += 1;
        entry.finding.severity = entry.finding.severity.min(finding.severity);
        for suspect in suspects.into_iter().take(MAX_LISTED.saturating_sub(entry.suspects.len())) {
            entry.suspects.entry(suspect.made).or_insert(suspect);
        }
    }

    /// The findings, and notes on the failures that are not sure enough to be any.
    pub(super) fn finish(self, shown_released: &FxHashSet<&'static str>) -> (Vec<Finding>, Vec<String>) {
        let (mut findings, mut notes) = (Vec::new(), Vec::new());
        for Entry { mut finding, wording, suspects } in self.entries {
            let is_sure = |suspect: &Suspect| match suspect.doubt {
                _ if !matches!(wording, Wording::Leak) => false,
                Doubt::IfFiltered => shown_released.contains(suspect.maker),
                doubt => doubt == Doubt::None,
            };
            let (sure, unsure): (Vec<_>, Vec<_>) = suspects.into_values().partition(is_sure);
            let (method, call, result) = (&finding.method, finding.call, finding.result.unwrap_or_default());
            match wording {
                Wording::Oracles => {}
                Wording::Excused => {
                    notes.push(format!("{method} at call {call} failed with {result}, and a later attempt worked"));
                    continue;
                }
                Wording::Leak if sure.is_empty() => {
                    let list = list("These may have been alive", &unsure, call);
                    notes
                        .push(format!("{method} at call {call} gave {result}, and calls before it are missing.{list}"));
                    continue;
                }
                Wording::Leak => {
                    let verb = if result.failed() { "failed with" } else { "gave" };
                    let (held, more) = (counted(sure.len(), "object"), list("These may count too", &unsure, call));
                    let sure_list = list("Release before the call", &sure, call);
                    finding.message =
                        format!("{method} {verb} {result} while the program held {held}.{sure_list}{more}");
                    finding.related = sure.iter().map(|suspect| suspect.made).collect();
                }
                Wording::Dropped => {
                    finding.message = format!(
                        "{method} failed with {result}, and the recorder dropped its present parameters.\n\
                         To see what is wrong with them, type them in: {EXPLAIN}{}",
                        list("If they are right, one of these may be the cause", &unsure, call)
                    );
                    finding.related = unsure.iter().map(|suspect| suspect.made).collect();
                }
            }
            findings.push(finding);
        }
        (findings, notes)
    }
}

/// The result, as far as it makes a cause. A file can hold any number of codes that have no name.
fn kind(finding: &Finding) -> Option<(bool, Option<&'static str>)> {
    let is_own_cause = |result: HResult| result.failed() || finding.party == Party::Implementation;
    finding.result.map(|result| (result.failed(), HResult::NAMES.name_of(result.0).filter(|_| is_own_cause(result))))
}

/// Lines that list `suspects`, for a finding at `call`.
fn list(heading: &str, suspects: &[Suspect], call: u64) -> String {
    let mut text = if suspects.is_empty() { String::new() } else { format!("\n{heading}:") };
    for suspect in suspects.iter().take(SHOWN_OBJECTS) {
        let _ = write!(text, "\n- {suspect}");
        if suspect.reset > call {
            let _ = write!(text, "; held at call {}", suspect.reset);
        }
    }
    if suspects.len() > SHOWN_OBJECTS {
        let _ = write!(text, "\n- and {} more", suspects.len() - SHOWN_OBJECTS);
    }
    text
}
