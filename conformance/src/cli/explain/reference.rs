//! The rule reference, docs/rules.md.

use std::fmt::{self, Display, Formatter};

use flipcheck::model::{Question, Rule, Source};

use super::views::{by_topic, emulator_takes, evidence};

pub(super) struct Reference;

const INTRODUCTION: &str = "\
# Rules and open questions

`flipcheck explain --markdown` writes this page from the model's tables. `flipcheck explain ID` prints one entry.

| Evidence | Meaning |
|---|---|
| observed | a public test that passes on Windows checks it |
| documented | Microsoft's pages state it |
| inferred | it follows from the API's general principles, or from a test of the other runtime |
";

const QUESTIONS: &str = "
## Open questions

Where the documents are silent or disagree, each answer is a named reading. A target may take any live one, and is then
held to it. `--reading QUESTION=NAME` makes one the only live reading. The emulator's is in bold.

| Standing | Live under `--profile` |
|---|---|
| observed: Windows is seen to take it | `windows` and `strict` |
| open: nothing speaks against it | `windows` and `strict` |
| lenient: it lets a caller break a \"must\" | `windows` |
| refuted: observation contradicts it | neither |
";

impl Display for Reference {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(INTRODUCTION)?;
        for (heading, core) in [("The present flags and `PresentEx`", true), ("The rest of presentation", false)] {
            writeln!(f, "\n## {heading}\n\n| Rule | Statement | Evidence | Source |\n|---|---|---|---|")?;
            for &rule in Rule::ALL.iter().filter(|rule| rule.is_core() == core) {
                let sources: Vec<_> = rule.sources().iter().map(citation).collect();
                writeln!(f, "| `{rule}` | {} | {} | {} |", cell(rule.statement()), evidence(rule), sources.join("; "))?;
            }
        }
        f.write_str(QUESTIONS)?;
        by_topic().into_iter().try_for_each(|one| question(f, one))
    }
}

fn question(f: &mut Formatter<'_>, question: Question) -> fmt::Result {
    let (topic, text, rule) = (question.topic(), cell(question.text()), question.rule());
    writeln!(f, "\n### `{question}` (Q{topic})\n\n{text} Left open by `{rule}`.\n")?;
    question.readings().iter().try_for_each(|reading| {
        let bold = if emulator_takes(question, reading.name) { "**" } else { "" };
        writeln!(f, "- {bold}`{}`{bold} ({}): {}", reading.name, reading.standing.name(), cell(reading.statement))
    })
}

fn citation(source: &Source) -> String {
    match source {
        Source::Page(_, name) | Source::Report(name) => format!("[{name}](<{source}>)"),
        _ => cell(&source.to_string()),
    }
}

/// `text` with what Markdown would take for markup made plain.
fn cell(text: &str) -> String {
    text.replace('|', "\\|").replace('<', "\\<").replace('*', "\\*")
}
