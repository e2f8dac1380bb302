//! The report as text that can be pasted into a bug report.

use std::fmt::{self, Display, Formatter};

use anstyle::{AnsiColor, Style};
use flipcheck_model::Rule;

use super::{Group, Report, Section, Standing, counted};
use crate::finding::{Finding, Ground, Party};

/// A longer script is left to its file.
const LONGEST_SCRIPT: usize = 60;
/// A longer list ends with a count.
const LONGEST_LIST: usize = 12;

/// The alternate form, `{:#}`, has colour codes.
impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for group in &self.findings {
            group.fmt(f)?;
            writeln!(f)?;
        }
        let gone = if self.is_sampled() { "not found this time" } else { "went away" };
        self.gone.iter().try_for_each(|line| writeln!(f, "{gone}: {}", printable(line)))?;
        for (name, why) in self.targets.iter().flat_map(Section::unsupported) {
            writeln!(f, "unsupported: {}: {}", printable(name), printable(why))?;
        }
        self.closing_lines().iter().try_for_each(|line| writeln!(f, "{}", printable(line)))
    }
}

impl Report {
    pub(super) fn closing_lines(&self) -> Vec<String> {
        let tallies = self.targets.iter().filter(|section| !section.cases.is_empty());
        self.summary.iter().cloned().chain(tallies.map(|section| self.tally(section))).chain([self.verdict()]).collect()
    }

    fn tally(&self, section: &Section) -> String {
        let mut counts = [("passed", 0), ("failed", 0), ("failed as accepted", 0), ("unsupported", 0)];
        for case in &section.cases {
            let place = match self.standing(section, case) {
                Standing::Passed => 0,
                Standing::Failed(_) => 1,
                Standing::Accepted => 2,
                Standing::Unsupported(_) => 3,
            };
            counts[place].1 += 1;
        }
        let counts: Vec<_> =
            counts.iter().filter(|(_, count)| *count > 0).map(|(how, n)| format!("{n} {how}")).collect();
        let unjudged = if section.unjudged > 0 {
            format!(", {} unjudged", counted(section.unjudged, "step"))
        } else {
            String::new()
        };
        let (scripts, calls) = (counted(section.cases.len(), "script"), counted(section.calls, "call"));
        let rules = counted(section.reached.len(), "rule");
        format!("{}: {scripts}: {}; {calls}, {rules} reached{unjudged}", section.name, counts.join(", "))
    }

    fn verdict(&self) -> String {
        let errors = self.findings.iter().filter(|group| group.is_error()).count();
        let found = match (errors, self.findings.len() - errors) {
            (0, 0) if self.accepted.is_empty() => "no findings".to_owned(),
            (0, 0) => "no new findings".to_owned(),
            (errors, warnings) => format!("{}, {}", counted(errors, "error"), counted(warnings, "warning")),
        };
        match self.accepted.len() {
            0 => found,
            accepted => format!("{found}; {accepted} accepted by the baseline"),
        }
    }
}

impl Display for Group {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let finding = &self.entry.finding;
        let color = if self.is_error() { AnsiColor::Red } else { AnsiColor::Yellow };
        let style = if f.alternate() { color.on_default().bold() } else { Style::new() };
        let message = printable(&finding.message).replace('\n', "\n    ");
        writeln!(f, "{style}{}[{}]{style:#}: {message}", finding.severity, finding.rule)?;
        for (label, fact) in self.facts() {
            writeln!(f, "  {:<9} {}", format!("{label}:"), printable(&fact))?;
        }
        let script = self.entry.script.as_ref().filter(|_| self.step.is_none());
        if let Some(script) =
            script.filter(|script| self.entry.file.is_none() || script.lines().count() <= LONGEST_SCRIPT)
        {
            writeln!(f, "  script:")?;
            for (line, text) in (1..).zip(script.lines()) {
                writeln!(f, "    {}{}", printable(text), if line == finding.call { "  # <-- here" } else { "" })?;
            }
        }
        Ok(())
    }
}

impl Group {
    /// Where it happened, who is at fault and how that is known, each under a label.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let Finding { rule, party, evidence, call, related, count, question, message, .. } = &self.entry.finding;
        let in_script = self.step.is_some() || self.entry.script.is_some();
        let unit = if in_script { "line" } else { "call" };
        let place = match &self.entry.file {
            Some(file) if in_script => format!("{file}:{call}"),
            Some(file) => format!("call {call} of {file}"),
            None => format!("{unit} {call}"),
        };
        let repeats = if *count > 1 { format!(", first of {count}") } else { String::new() };
        let fault = match party {
            _ if *rule == Ground::Expectation => format!("the script, or the implementation ({})", self.target),
            Party::Implementation => format!("the implementation ({})", self.target),
            Party::Caller => "the caller".to_owned(),
        };
        let units = if related.len() == 1 { unit.to_owned() } else { format!("{unit}s") };
        let facts = [
            ("at", (self.entry.file.is_some() || *call > 0).then(|| place + &repeats)),
            ("step", self.step.clone()),
            ("related", listed(related).map(|related| format!("{units} {related}"))),
            ("also in", listed(&self.also)),
            ("fault", Some(fault)),
            ("rule", rule.rule().map(Rule::statement).filter(|said| !message.contains(said)).map(str::to_owned)),
            ("evidence", rule.rule().map(|_| evidence.to_string())),
            ("source", rule.rule().map(Rule::source)),
            ("question", question.map(|question| format!("{question}: {}", question.text()))),
        ];
        facts.into_iter().filter_map(|(label, fact)| Some((label, fact?))).collect()
    }
}

fn listed(members: &[impl ToString]) -> Option<String> {
    let shown: Vec<_> = members.iter().take(LONGEST_LIST).map(ToString::to_string).collect();
    match members.len() - shown.len() {
        0 => (!shown.is_empty()).then(|| shown.join(", ")),
        more => Some(format!("{} and {more} more", shown.join(", "))),
    }
}

/// `text` without the characters that would steer a terminal or spoil XML.
pub(super) fn printable(text: &str) -> String {
    text.replace(
        |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}'),
        "\u{fffd}",
    )
}
