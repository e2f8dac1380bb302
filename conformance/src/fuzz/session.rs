//! One case in progress: a target, its oracle, and what has been played.

use std::sync::Arc;

use flipcheck_api::{Call, Event, Handle, Hardware, Input, Method, Reply};
use flipcheck_model::{Answer, Readings, Rule, RuleSet, step};

use super::contain::contained;
use super::dice::Dice;
use super::generate::Scene;
use super::machine::machine;
use super::mix::Mix;
use super::steering::Steering;
use crate::finding::Finding;
use crate::oracle::Oracle;
use crate::target::{Response, Target, TargetError};

/// A target, and how it is judged.
pub(super) struct Subject {
    pub(super) target: Box<dyn Target>,
    pub(super) readings: Readings,
    /// Whether it has hardware of its own. It then stands for a real runtime, which a wild pointer would kill.
    pub(super) is_fragile: bool,
}

impl Subject {
    pub(super) fn new(mut target: Box<dyn Target>, readings: Readings) -> Result<Self, TargetError> {
        let other = machine(&mut Dice::new(0), 8);
        let is_fragile = match target.restart(Some(&other)) {
            Err(TargetError::OtherHardware) => true,
            restarted => restarted.map(|()| *target.hardware() != other)?,
        };
        Ok(Self { readings: target.pin(readings), target, is_fragile })
    }
}

/// Inputs, and the hardware that they run on if that is not the target's own.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Case {
    pub(super) hardware: Option<Arc<Hardware>>,
    pub(super) inputs: Vec<Input>,
}

/// A finished case.
pub(super) struct Record {
    /// The inputs that the target took.
    pub(super) case: Case,
    /// Each one's `call` is an index into those inputs.
    pub(super) findings: Vec<Finding>,
    pub(super) mix: Mix,
    pub(super) reached: RuleSet,
}

pub(super) struct Session<'t> {
    subject: &'t mut Subject,
    pub(super) steering: &'t mut Steering,
    hardware: Arc<Hardware>,
    oracle: Oracle,
    /// A handle for each reference that the caller holds.
    held: Vec<Handle>,
    /// The rules since [`Session::take_rules`].
    rules: RuleSet,
    /// The kind of the last input in which the caller broke a rule, and those rules: the likely cause of a crash.
    last_breach: Option<(&'static str, RuleSet)>,
    record: Record,
    is_over: bool,
    error: Option<TargetError>,
}

impl<'t> Session<'t> {
    pub(super) fn start(
        subject: &'t mut Subject,
        hardware: Option<Arc<Hardware>>,
        steering: &'t mut Steering,
    ) -> Result<Self, TargetError> {
        subject.target.restart(hardware.as_deref())?;
        let actual = hardware.clone().unwrap_or_else(|| Arc::new(subject.target.hardware().clone()));
        let case = Case { hardware, inputs: Vec::with_capacity(256) };
        Ok(Self {
            oracle: Oracle::new(Arc::clone(&actual), subject.readings).implementation_only(),
            record: Record { case, findings: Vec::new(), mix: Mix::default(), reached: RuleSet::default() },
            hardware: actual,
            subject,
            steering,
            held: Vec::new(),
            rules: RuleSet::default(),
            last_breach: None,
            is_over: false,
            error: None,
        })
    }

    /// Plays `case` again, less the inputs that have lost their objects.
    pub(super) fn replay(subject: &mut Subject, case: &Case) -> Result<Record, TargetError> {
        let mut steering = Steering::default();
        let mut session = Session::start(subject, case.hardware.clone(), &mut steering)?;
        for input in &case.inputs {
            session.offer(input.clone(), &mut Dice::new(0));
        }
        session.finish()
    }

    pub(super) fn finish(mut self) -> Result<Record, TargetError> {
        // A real runtime works on another thread, and may die of a call well after it has answered.
        if self.is_fragile() && !self.record.case.inputs.is_empty() && !self.has_died() {
            self.play(Input::Event(Event::Settle));
        }
        self.record.mix.cases = 1;
        self.record.mix.unjudged = self.oracle.unjudged();
        self.record.reached = self.oracle.reached();
        self.error.map_or(Ok(self.record), Err)
    }

    pub(super) fn scene(&self) -> Scene<'_> {
        Scene(self.oracle.state())
    }

    pub(super) fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    pub(super) fn held(&self) -> &[Handle] {
        &self.held
    }

    pub(super) const fn is_fragile(&self) -> bool {
        self.subject.is_fragile
    }

    pub(super) const fn is_over(&self) -> bool {
        self.is_over
    }

    pub(super) fn take_rules(&mut self) -> RuleSet {
        std::mem::take(&mut self.rules)
    }

    fn has_died(&self) -> bool {
        self.error.is_some() || self.record.findings.last().is_some_and(|finding| finding.rule.rule().is_none())
    }

    /// Plays `input` unless there is a reason not to, and says whether it succeeded.
    pub(super) fn offer(&mut self, input: Input, dice: &mut Dice) -> bool {
        if self.is_over {
            return false;
        }
        if self.is_fragile() || self.steering.has_hazard(input.name()) {
            let Some(rules) = self.foresee(&input) else { return false };
            if self.steering.avoids(input.name(), rules, dice) {
                self.record.mix.avoided += 1;
                return false;
            }
        }
        self.play(input)
    }

    /// The rules that `input` would come under, or `None` if the target should be spared it.
    fn foresee(&self, input: &Input) -> Option<RuleSet> {
        let outcomes = step(&self.hardware, &self.oracle.readings(), self.oracle.state(), input);
        let (mut rules, mut is_undefined) = (RuleSet::default(), false);
        for outcome in &outcomes {
            rules |= outcome.rules;
            is_undefined |= matches!(outcome.answer, Answer::Undefined);
        }
        // Programs do go on drawing after a failed Reset, so dying of that is worth knowing.
        let is_wild = rules.contains(Rule::ObjectReleased)
            || rules.contains(Rule::ObjectOutput)
            || (is_undefined && !rules.contains(Rule::ResetFailed))
            || self.is_stolen_release(input);
        (!(is_wild && self.is_fragile())).then_some(rules)
    }

    /// Whether `input` gives up a reference that another pointer, or the runtime, counts on.
    fn is_stolen_release(&self, input: &Input) -> bool {
        matches!(input, Input::Call(Call { this, method: Method::Release, .. })
            if !self.held.contains(this) && !self.scene().is_unreferenced(*this))
    }

    fn play(&mut self, input: Input) -> bool {
        let number = self.record.case.inputs.len() as u64;
        let target = &mut self.subject.target;
        let mut succeeded = false;
        match contained(|| target.apply(&input)).unwrap_or_else(|panic| Ok(Response::Crashed(panic))) {
            Ok(Response::Reply(reply)) => {
                succeeded = reply.result.succeeded();
                self.judge(number, &input, &reply);
            }
            Ok(Response::Unsupported(_)) => {
                self.record.mix.unsupported += 1;
                return false;
            }
            Ok(Response::Crashed(how)) => self.die(Finding::crash(number, &input, &how)),
            Ok(Response::Hung) => self.die(Finding::hang(number, &input)),
            Err(error) => (self.error, self.is_over) = (Some(error), true),
        }
        self.record.case.inputs.push(input);
        succeeded && !self.is_over
    }

    fn judge(&mut self, number: u64, input: &Input, reply: &Reply) {
        if self.is_over {
            return;
        }
        let verdict = self.oracle.observe(number, input, reply);
        self.is_over = !self.oracle.is_judging();
        self.rules |= verdict.rules;
        self.record.mix.count(input, reply);
        if !verdict.breached.is_empty() {
            self.last_breach = Some((input.name(), verdict.breached));
        }
        if let Input::Call(call) = input {
            self.keep_references(call, reply);
        }
        // A finding after which judging goes on hides nothing, so there is no need to steer round it.
        let fatal = verdict.findings.iter().filter(|_| self.is_over).find_map(|finding| finding.rule.rule());
        match fatal {
            Some(rule) => self.steering.diverged(input.name(), rule),
            None if self.steering.has_hazard(input.name()) => self.steering.agreed(input.name(), verdict.rules),
            None => {}
        }
        self.record.findings.extend(verdict.findings);
    }

    fn keep_references(&mut self, call: &Call, reply: &Reply) {
        match call.method {
            _ if reply.result.failed() => {}
            Method::AddRef => self.held.push(call.this),
            Method::Release => {
                if let Some(index) = self.held.iter().position(|&held| held == call.this) {
                    self.held.remove(index);
                }
            }
            _ if call.out != Handle::NULL => self.held.push(call.out),
            _ => {}
        }
    }

    fn die(&mut self, finding: Finding) {
        if let Some((input, rules)) = self.last_breach {
            rules.iter().for_each(|rule| self.steering.diverged(input, rule));
        }
        self.record.findings.push(finding);
        self.is_over = true;
    }
}
