//! Holds a reply to what the script expects of it.

use flipcheck_api::{HResult, Input, Output, Probe, Reply, Timing};
use flipcheck_model::{Rule, RuleSet};

use crate::finding::{Finding, Ground, Party, Severity};
use crate::oracle::Oracle;
use crate::report::counted;
use crate::script::{Expectation, OutputCheck, ResultCheck, Step, Variables, spell_fields};
use crate::target::Target;

impl Expectation {
    /// Whether the script shows that it knows of this mistake of its own.
    pub(super) fn acknowledges(&self, finding: &Finding) -> bool {
        let expects_failure = match &self.result {
            Some(ResultCheck::Fails) => true,
            Some(ResultCheck::OneOf(codes)) => codes.iter().any(|code| code.failed()),
            Some(ResultCheck::Succeeds) | None => false,
        };
        let names_it = self.findings.iter().flatten().any(|&id| id == finding.rule.id());
        finding.party == Party::Caller && (expects_failure || names_it)
    }
}

impl ResultCheck {
    fn admits(&self, result: HResult) -> bool {
        match self {
            Self::Fails => result.failed(),
            Self::Succeeds => result.succeeded(),
            Self::OneOf(codes) => codes.contains(&result),
        }
    }
}

/// Everything that is known of one step once it has been played.
pub(super) struct Seen<'a> {
    pub(super) reply: &'a Reply,
    pub(super) breached: RuleSet,
    pub(super) oracle: &'a Oracle,
    pub(super) target: &'a dyn Target,
}

impl Seen<'_> {
    /// The finding, if the step did not go as the script expects.
    pub(super) fn disappointment(&self, step: &Step, names: &Variables) -> Option<Finding> {
        let finding = |party, message| Finding {
            result: Some(self.reply.result),
            ..Finding::new(Ground::Expectation, party, step.line, &step.input, message)
        };
        if let Some(message) =
            self.result(step).or_else(|| self.outputs(step, names)).or_else(|| self.model(step, names))
        {
            return Some(finding(Party::Implementation, message));
        }
        if let Some((message, pictures)) = self.pixels(step, names) {
            return Some(Finding { pictures, ..finding(Party::Implementation, message) });
        }
        let is_idle = matches!(step.input, Input::Event(_)) && self.reply.result.failed();
        (is_idle && step.expectation.result.is_none()).then(|| {
            let message = format!("this event cannot happen, so it changed nothing{}", self.cause());
            Finding { severity: Severity::Warning, ..finding(Party::Caller, message) }
        })
    }

    /// Why the step failed, in brackets, where the target says.
    fn cause(&self) -> String {
        let refusal = self.target.refusal().filter(|_| self.reply.result.failed());
        refusal.map(|why| format!(" ({why})")).unwrap_or_default()
    }

    fn gave(&self, step: &Step) -> String {
        format!("{} gave {}{}", step.input.name(), self.reply.result, self.cause())
    }

    fn result(&self, step: &Step) -> Option<String> {
        let expected = match step.expectation.result.as_ref().filter(|check| !check.admits(self.reply.result))? {
            _ if let Some(is_null) = step.expects_null() => {
                return Some(format!("the pointer holds {} live object", if is_null { "a" } else { "no" }));
            }
            ResultCheck::Fails => "it to fail".to_owned(),
            ResultCheck::Succeeds => "it to succeed".to_owned(),
            codes => codes.to_string(),
        };
        Some(format!("{}; the script expects {expected}", self.gave(step)))
    }

    fn outputs(&self, step: &Step, names: &Variables) -> Option<String> {
        let name = step.input.name();
        let wrong = step.expectation.outputs.iter().find_map(|check| {
            let (field, values) = (check.field, check.values(names));
            match check.value_in(&self.reply.output, names) {
                Some(value) if values.contains(&value) => None,
                Some(value) => Some(format!("{name} gave {field}={value}; the script expects {}", values.join(" or "))),
                None if field == OutputCheck::CLEARED => {
                    Some(format!("{} and did not zero its output", self.gave(step)))
                }
                None => Some(format!("{} and no {field}{}", self.gave(step), self.fields(names))),
            }
        });
        wrong.or_else(|| {
            let is_virtual = self.target.hardware().timing == Timing::Virtual;
            let expected = step.expectation.blanks.filter(|&blanks| is_virtual && blanks != self.reply.blanks)?;
            Some(format!(
                "{name} blocked for {}; the script expects {expected}",
                counted(self.reply.blanks, "vertical blank")
            ))
        })
    }

    fn fields(&self, names: &Variables) -> String {
        let fields = spell_fields(names, |visitor| self.reply.output.clone().fields(visitor));
        let fields: Vec<_> = fields.into_iter().map(|(field, _)| field).collect();
        if fields.is_empty() { String::new() } else { format!("; its outputs are {}", fields.join(", ")) }
    }

    /// The expectations that are about the model's view, not the target's reply.
    fn model(&self, step: &Step, names: &Variables) -> Option<String> {
        if let Some(expected) = &step.expectation.findings {
            let broken: Vec<_> = self.breached.iter().map(Rule::id).collect();
            let list = |rules: &[&str]| if rules.is_empty() { "no rule".to_owned() } else { rules.join(", ") };
            if expected.iter().any(|rule| !broken.contains(rule)) || expected.is_empty() && !broken.is_empty() {
                let name = step.input.name();
                return Some(format!(
                    "{name} breaks {}; the script expects it to break {}",
                    list(&broken),
                    list(expected)
                ));
            }
        }
        let (Some(expected), &Input::Probe(Probe::Surface { surface })) = (step.expectation.undefined, &step.input)
        else {
            return None;
        };
        let word = |undefined| if undefined { "undefined" } else { "defined" };
        let found = self.oracle.is_undefined(surface);
        let is = found.map_or("no live surface", word);
        (found != Some(expected))
            .then(|| format!("`{}` is {is}; the script expects it to be {}", names.object(surface), word(expected)))
    }

    fn pixels(&self, step: &Step, names: &Variables) -> Option<super::pixels::Mismatch> {
        let subject = || match step.input {
            Input::Probe(Probe::Surface { surface }) => format!("`{}`", names.object(surface)),
            Input::Probe(Probe::Window { window }) => format!("`{}`", names.window(window)),
            Input::Probe(Probe::Monitor { monitor }) => format!("monitor {monitor}"),
            Input::Probe(Probe::Capture { monitor }) => format!("the capture of monitor {monitor}"),
            _ => format!("what {} gave", step.input.name()),
        };
        step.expectation.pixels.iter().find_map(|check| match &self.reply.output {
            Output::Pixels { image } => check.mismatch(image, subject),
            _ => Some((format!("{} has no pixels to look at: {}", subject(), self.gave(step)), None)),
        })
    }
}
