//! Reasons for a call to fail, and for its caller to be blamed.
//!
//! Rules only collect faults. [`Step::check`] then allows the code of every one that applies, so that the model invents
//! no order among a runtime's checks.

use super::{Done, Halt, Step};
use crate::state::Object;
use crate::{Breach, Codes, Question, Rule, Runtime, Severity};

#[derive(Clone, Copy)]
pub(super) struct Fault {
    rule: Rule,
    codes: Codes,
    force: Force,
}

#[derive(Clone, Copy, PartialEq)]
enum Force {
    /// The call has to fail.
    Certain,
    /// It fails if the runtime enforces this "must".
    Enforced(Question),
    /// It may fail.
    Possible,
    /// It does not fail for this, but may report this when it fails for something else.
    Incidental,
}

/// The index of `refused` among the readings of a "must".
const REFUSED: usize = 0;

impl Step<'_> {
    /// The caller broke `rule`, and the call gives `D3DERR_INVALIDCALL`.
    pub(super) fn invalid(&mut self, applies: bool, rule: Rule) {
        self.refuse_with(applies, rule, Codes::INVALID_CALL);
    }

    /// The caller broke `rule`, and the call fails with a code that no source names.
    pub(super) fn refuse(&mut self, applies: bool, rule: Rule) {
        self.refuse_with(applies, rule, Codes::REFUSAL);
    }

    /// The caller broke `rule`, and the call fails.
    pub(super) fn refuse_with(&mut self, applies: bool, rule: Rule, codes: impl Into<Codes>) {
        self.blame(applies, rule, Severity::Error);
        self.fail(applies, rule, codes);
    }

    /// The caller broke a "must", which the runtime may or may not enforce.
    pub(super) fn must_not(&mut self, applies: bool, question: Question) {
        self.blame(applies, question.rule(), Severity::Error);
        self.fault(applies, question.rule(), Codes::REFUSAL, Force::Enforced(question));
    }

    /// As [`Step::must_not`], for a breach that programs are known to get away with.
    pub(super) fn should_not(&mut self, applies: bool, question: Question) {
        self.blame(applies, question.rule(), Severity::Warning);
        self.fault(applies, question.rule(), Codes::REFUSAL, Force::Enforced(question));
    }

    /// The call fails, through no fault of the caller's.
    pub(super) fn fail(&mut self, applies: bool, rule: Rule, codes: impl Into<Codes>) {
        self.fault(applies, rule, codes, Force::Certain);
    }

    /// The call may fail, or succeed.
    pub(super) fn may_fail(&mut self, applies: bool, rule: Rule, codes: impl Into<Codes>) {
        self.fault(applies, rule, codes, Force::Possible);
    }

    /// If the call fails anyway, it may give these codes instead.
    pub(super) fn may_report(&mut self, applies: bool, rule: Rule, codes: impl Into<Codes>) {
        self.fault(applies, rule, codes, Force::Incidental);
    }

    /// The hardware lacks what the call needs. A recording does not say what its hardware has, so there it may always.
    pub(super) fn lacks(&mut self, applies: bool, rule: Rule, codes: impl Into<Codes>) {
        if self.is_recorded() {
            self.may_fail(true, rule, codes);
        } else {
            self.fail(applies, rule, codes);
        }
    }

    /// The caller broke `rule`, whatever the runtime does about it.
    pub(super) fn blame(&mut self, applies: bool, rule: Rule, severity: Severity) {
        if applies {
            self.blame_for(Vec::new(), rule, severity);
        }
    }

    pub(super) fn blame_for(&mut self, objects: Vec<Object>, rule: Rule, severity: Severity) {
        self.note(rule);
        match self.breaches.iter_mut().find(|breach| breach.rule == rule) {
            Some(breach) => breach.severity = breach.severity.min(severity),
            None => self.breaches.push(Breach { rule, severity, objects }),
        }
    }

    fn fault(&mut self, applies: bool, rule: Rule, codes: impl Into<Codes>, force: Force) {
        if applies {
            self.faults.push(Fault { rule, codes: codes.into(), force });
        }
    }

    /// Whether a fault against `rule` has made failure certain.
    pub(super) fn is_failing_for(&self, rule: Rule) -> bool {
        self.faults.iter().any(|fault| fault.rule == rule && fault.force == Force::Certain)
    }

    /// Whether `rule` is the only thing that could make the call fail.
    pub(super) fn is_failing_only_for(&self, rule: Rule) -> bool {
        self.is_failing_for(rule) && self.faults.iter().all(|fault| fault.rule == rule)
    }

    /// Fails the call here if the faults found so far make it fail.
    pub(super) fn check(&mut self) -> Done {
        if self.faults.is_empty() {
            return Ok(());
        }
        let faults = std::mem::take(&mut self.faults);
        let Some(rule) = self.deciding_rule(&faults) else { return Ok(()) };
        let mut codes = Codes::default();
        for fault in faults {
            let enforceable = |question| self.readings.indices(question).any(|index| index == REFUSED);
            if !matches!(fault.force, Force::Enforced(question) if !enforceable(question)) {
                codes = codes | fault.codes;
                self.note_if(fault.force != Force::Incidental, fault.rule);
            }
        }
        self.reply(rule, codes);
        Err(Halt)
    }

    /// The rule that makes the call fail, if one does: of several, the one with the best evidence.
    fn deciding_rule(&mut self, faults: &[Fault]) -> Option<Rule> {
        let runtime = self.runtime.unwrap_or(Runtime::Ex);
        let with = |force| faults.iter().filter(move |fault| fault.force == force).map(|fault| fault.rule);
        if let Some(rule) = with(Force::Certain).min_by_key(|rule| rule.evidence_on(runtime)) {
            return Some(rule);
        }
        for fault in faults {
            if matches!(fault.force, Force::Enforced(question) if self.reading_index(question) == REFUSED) {
                return Some(fault.rule);
            }
        }
        with(Force::Possible).next().filter(|_| self.either())
    }

    /// Fails the call now, for a fault that leaves nothing else worth checking.
    pub(super) fn stop<T>(&mut self, rule: Rule, codes: impl Into<Codes>) -> Done<T> {
        self.fail(true, rule, codes);
        self.check().and(Err(Halt))
    }

    /// As [`Step::stop`], when it is the caller's fault.
    pub(super) fn reject<T>(&mut self, rule: Rule, codes: impl Into<Codes>) -> Done<T> {
        self.blame(true, rule, Severity::Error);
        self.stop(rule, codes)
    }
}
