//! What `run` and `suite` share: scripts played on one target, into one report.

use std::collections::HashSet;

use flipcheck::api::Reply;
use flipcheck::finding::{Cause, Finding, Party};
use flipcheck::model::Readings;
use flipcheck::oracle::Oracle;
use flipcheck::play::{End, Played, play, play_watched};
use flipcheck::report::{Baseline, Case, Entry, Group, Report};
use flipcheck::script::{Script, Step};
use flipcheck::target::{Target, TargetError};

/// A longer script is not copied into the report.
const LONGEST_QUOTED: usize = 400;

/// A script with its file's name and its text.
pub(super) struct Source {
    pub(super) name: String,
    pub(super) text: String,
    pub(super) script: Script,
}

pub(super) struct Session {
    pub(super) target: Box<dyn Target>,
    readings: Readings,
    /// The causes that need no confirming: accepted ones, and those confirmed already.
    known: HashSet<Cause>,
    /// Whether scripts share a process, so that one may spoil the next.
    shares_process: bool,
}

impl Session {
    pub(super) fn new(target: Box<dyn Target>, readings: Readings, baseline: &Baseline) -> Self {
        let shares_process = target.name().parse().is_ok_and(|spec: flipcheck::target::TargetSpec| !spec.is_emulator());
        Self { target, readings, known: baseline.causes().cloned().collect(), shares_process }
    }

    /// Plays a script. On a real runtime, a new finding counts only if it repeats in a new process.
    pub(super) fn play(
        &mut self,
        script: &Script,
        watch: &mut dyn FnMut(&Step, &Reply, &Oracle),
    ) -> Result<Played, TargetError> {
        let first = play_watched(script, &mut *self.target, self.readings, watch)?;
        let is_doubted =
            |finding: &Finding| finding.party == Party::Implementation && !self.known.contains(&finding.cause());
        if !self.shares_process || !first.findings.iter().any(is_doubted) {
            return Ok(first);
        }
        self.target.isolate();
        let second = play(script, &mut *self.target, self.readings)?;
        self.known.extend(second.findings.iter().map(Finding::cause));
        Ok(second)
    }

    pub(super) fn record(&self, source: &Source, played: Played, report: &mut Report) {
        let (target, steps) = (self.target.name(), &source.script.steps);
        let section = report.section(target);
        let unsupported = if let End::Unsupported(why) = played.end { Some(why) } else { None };
        section.cases.push(Case { name: source.name.clone(), unsupported });
        section.reached |= played.reached;
        section.calls += played.calls;
        section.unjudged += played.unjudged;
        let quoted = source.text.lines().nth(LONGEST_QUOTED).is_none().then_some(&source.text);
        for finding in played.findings {
            let step = steps.binary_search_by_key(&finding.call, |step| step.line).ok();
            let step = step.map(|place| source.script.show(&steps[place]));
            let entry = Entry { finding, file: Some(source.name.clone()), script: quoted.cloned() };
            report.add_group(Group { entry, target: target.to_owned(), step, also: Vec::new() });
        }
    }
}
