//! What `explain` says of rules, questions and names, as JSON and as text.

use std::fmt::{self, Display, Formatter};

use anstyle::Style;
use flipcheck::model::{Question, Readings, Rule, Runtime};
use flipcheck::report::counted;
use flipcheck_emulator::READINGS;
use serde::Serialize;

const BOLD: Style = Style::new().bold();

#[derive(Default, Serialize)]
pub(super) struct Answer {
    /// Always empty: every command's JSON has this member.
    findings: [(); 0],
    pub(super) names: Vec<NameView>,
    rules: Vec<RuleView>,
    questions: Vec<QuestionView>,
}

/// A constant, a method or an argument.
#[derive(Serialize)]
pub(super) struct NameView {
    pub(super) name: &'static str,
    pub(super) kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) value: Option<u32>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) arguments: Vec<&'static str>,
}

#[derive(Serialize)]
struct RuleView {
    id: &'static str,
    statement: &'static str,
    evidence: &'static str,
    source: String,
    core: bool,
    #[serde(skip)]
    rule: Rule,
}

#[derive(Serialize)]
struct QuestionView {
    id: &'static str,
    topic: String,
    text: &'static str,
    rule: &'static str,
    readings: Vec<ReadingView>,
}

#[derive(Serialize)]
struct ReadingView {
    name: &'static str,
    statement: &'static str,
    standing: &'static str,
    live: bool,
    emulator: bool,
}

impl Answer {
    pub(super) fn new(
        rules: impl IntoIterator<Item = Rule>,
        questions: impl IntoIterator<Item = Question>,
        readings: &Readings,
    ) -> Self {
        let rule = |rule: Rule| RuleView {
            id: rule.id(),
            statement: rule.statement(),
            evidence: rule.evidence().name(),
            source: rule.source(),
            core: rule.is_core(),
            rule,
        };
        let questions = questions.into_iter().map(|question| QuestionView::new(question, readings)).collect();
        Self { rules: rules.into_iter().map(rule).collect(), questions, ..Self::default() }
    }

    pub(super) fn everything(readings: &Readings) -> Self {
        Self::new(Rule::ALL.iter().copied(), by_topic(), readings)
    }

    /// One line for each rule and question.
    pub(super) fn listing(&self) -> impl Display {
        let ids = self.rules.iter().map(|rule| rule.id).chain(self.questions.iter().map(|question| question.id));
        let width = ids.map(str::len).max().unwrap_or_default();
        fmt::from_fn(move |f| {
            writeln!(f, "{BOLD}{}{BOLD:#}", counted(self.rules.len(), "rule"))?;
            for RuleView { id, evidence, statement, .. } in &self.rules {
                writeln!(f, "{id:width$}  {evidence:10}  {statement}")?;
            }
            writeln!(f, "\n{BOLD}{}{BOLD:#}", counted(self.questions.len(), "open question"))?;
            for QuestionView { id, topic, text, readings, .. } in &self.questions {
                let names: Vec<_> = readings.iter().map(|reading| reading.name).collect();
                writeln!(f, "{id:width$}  {topic:10}  {text} ({})", names.join(", "))?;
            }
            Ok(())
        })
    }
}

/// Every question, Q1's first.
pub(super) fn by_topic() -> Vec<Question> {
    let mut questions = Question::ALL.to_vec();
    questions.sort_by_key(|question| question.topic());
    questions
}

pub(super) fn emulator_takes(question: Question, reading: &str) -> bool {
    READINGS.contains(&(question.id(), reading))
}

/// How well a rule is known, for each runtime where they differ.
pub(super) fn evidence(rule: Rule) -> String {
    match (rule.evidence_on(Runtime::Nine), rule.evidence_on(Runtime::Ex)) {
        (nine, ex) if nine == ex => nine.to_string(),
        (nine, ex) => format!("{nine} on Direct3D 9, {ex} on 9Ex"),
    }
}

impl QuestionView {
    fn new(question: Question, live: &Readings) -> Self {
        let readings = question.readings().iter().map(|reading| ReadingView {
            name: reading.name,
            statement: reading.statement,
            standing: reading.standing.name(),
            live: live.live(question).any(|live| live == reading),
            emulator: emulator_takes(question, reading.name),
        });
        let (id, text, rule) = (question.id(), question.text(), question.rule().id());
        Self { id, topic: format!("Q{}", question.topic()), text, rule, readings: readings.collect() }
    }
}

impl Display for Answer {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let blocks = (self.names.iter().map(ToString::to_string))
            .chain(self.rules.iter().map(ToString::to_string))
            .chain(self.questions.iter().map(ToString::to_string))
            .chain((self.rules.is_empty() && self.questions.is_empty()).then(|| "No rule names it.\n".to_owned()));
        f.write_str(&blocks.collect::<Vec<_>>().join("\n"))
    }
}

impl Display for NameView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{BOLD}{}{BOLD:#}", self.name)?;
        self.value.iter().try_for_each(|value| write!(f, " = {value:#x}"))?;
        if !self.arguments.is_empty() {
            write!(f, "({})", self.arguments.join(", "))?;
        }
        writeln!(f, ": {}", self.kind)
    }
}

impl Display for RuleView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "rule {BOLD}{}{BOLD:#}\n  {}", self.id, self.statement)?;
        writeln!(f, "  evidence: {}\n  source:   {}", evidence(self.rule), self.source.replace("; ", "\n            "))
    }
}

impl Display for QuestionView {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "question {BOLD}{}{BOLD:#} ({}, left open by {})\n  {}",
            self.id, self.topic, self.rule, self.text
        )?;
        let width = self.readings.iter().map(|reading| reading.name.len()).max().unwrap_or_default();
        for ReadingView { name, statement, standing, live, emulator } in &self.readings {
            let (live, emulator) =
                (if *live { "" } else { ", not live" }, if *emulator { ", the emulator's" } else { "" });
            writeln!(f, "    {name:width$}  {statement} [{standing}{live}{emulator}]")?;
        }
        Ok(())
    }
}
