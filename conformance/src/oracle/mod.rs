//! Judges a target's replies against the model.
//!
//! The oracle holds no rule. It keeps every state of the model that explains the replies so far, each with the readings
//! that lead to it, and a reply that leaves none is a finding.
//!
//! ```
//! use flipcheck::api::{Call, HResult, Handle, Hardware, Input, Method};
//! use flipcheck::{model::Profile, oracle::Oracle};
//!
//! let mut oracle = Oracle::new(Hardware::default(), Profile::Windows.readings());
//! let create = Call::giving(Handle(1), Handle::NULL, Method::Direct3DCreate9Ex { sdk_version: 32 });
//! let verdict = oracle.observe(1, &Input::Call(create), &HResult::NOTAVAILABLE.into());
//! assert_eq!(verdict.findings[0].message, "Direct3DCreate9Ex gave D3DERR_NOTAVAILABLE; expected D3D_OK");
//! ```

pub(crate) mod belief;
mod dispute;
#[cfg(test)]
mod tests;
pub(crate) mod words;

use std::sync::Arc;

use flipcheck_api::{Handle, Hardware, Input, Reply, Timing};
use flipcheck_model::state::Object;
use flipcheck_model::{Breach, Effect, Evidence, Question, Readings, RuleSet, Severity, Standing, State};
use imbl::OrdMap;

use self::belief::{Belief, Ending};
use self::dispute::Dispute;
use crate::finding::{Finding, Party};

/// A message lists this many objects, and counts the rest.
const LISTED_OBJECTS: usize = 12;

/// Follows one target through one sequence of inputs.
#[derive(Clone, Debug)]
pub struct Oracle {
    hardware: Arc<Hardware>,
    belief: Belief,
    confidence: Confidence,
    reached: RuleSet,
    unjudged: u64,
    reports_caller: bool,
    /// The call that made each object. Ids are reused, so this is as large as the most objects alive at once.
    made_at: OrdMap<Object, u64>,
    /// The calls whose replies ruled out readings of a question.
    narrowed_at: Vec<(Question, u64)>,
    readings: Readings,
    effects: Vec<Effect>,
    /// Empty between calls, and kept for its memory.
    endings: Vec<Ending>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Confidence {
    /// The target's state is among the candidates.
    Full,
    /// It may be among those that were dropped at the cap, so no reply is held against the target.
    Partial,
    /// It is anybody's guess.
    None,
}

/// What the oracle made of one reply.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// What was wrong with the call or the reply.
    pub findings: Vec<Finding>,
    /// The rules that shaped this step.
    pub rules: RuleSet,
    /// The rules that the caller broke in it, reported or not.
    pub breached: RuleSet,
    /// Every breach that names objects in some outcome that fits, even if the others clear the caller.
    pub objects: Vec<Breach>,
}

impl Oracle {
    /// An oracle for a fresh target, which is allowed the live `readings`.
    pub fn new(hardware: impl Into<Arc<Hardware>>, readings: Readings) -> Self {
        let hardware = hardware.into();
        Self {
            belief: Belief::new(&hardware, readings),
            hardware,
            confidence: Confidence::Full,
            reached: RuleSet::default(),
            unjudged: 0,
            reports_caller: true,
            made_at: OrdMap::new(),
            narrowed_at: Vec::new(),
            readings,
            effects: Vec::new(),
            endings: Vec::new(),
        }
    }

    /// Makes no findings against the caller.
    #[must_use]
    pub fn implementation_only(self) -> Self {
        Self { reports_caller: false, ..self }
    }

    /// Judges `reply`. `call` is the trace's call number or the script's line.
    pub fn observe(&mut self, call: u64, input: &Input, reply: &Reply) -> Verdict {
        let mut verdict = Verdict::default();
        self.effects.clear();
        if !self.is_judging() {
            self.unjudged += 1;
            return verdict;
        }
        if self.hardware.timing == Timing::Live && self.belief.let_time_pass(&self.hardware).is_err() {
            self.confidence = Confidence::Partial;
        }
        let mut endings = std::mem::take(&mut self.endings);
        self.belief.endings(&self.hardware, input, &mut endings);
        let mut is_judged = self.confidence == Confidence::Full;
        if self.keep_what_explains(&mut endings, reply) {
            let is_undefined = endings.iter().any(Ending::is_undefined);
            is_judged &= !is_undefined;
            self.account(call, input, reply, &endings, &mut verdict);
            self.believe(call, endings.drain(..).map(|ending| (ending.outcome.state, ending.outcome.readings)));
            if is_undefined && self.hardware.timing != Timing::Recorded {
                self.confidence = Confidence::None;
            }
            self.endings = endings;
        } else {
            self.object(call, input, reply, endings, &mut verdict);
        }
        self.unjudged += u64::from(!is_judged);
        verdict
    }

    /// Keeps the endings that can have given `reply`. If none can, it keeps them all and says so.
    fn keep_what_explains(&self, endings: &mut Vec<Ending>, reply: &Reply) -> bool {
        let mut kept = 0;
        for place in 0..endings.len() {
            if endings[place].admits(&self.hardware, reply) {
                if place != kept {
                    endings.swap(place, kept);
                }
                kept += 1;
            }
        }
        // A call that is undefined if it is tolerated was not tolerated if it failed as a refusal would.
        if kept == 0 || reply.result.succeeded() {
            let rest = kept..endings.len();
            for place in rest {
                if endings[place].is_undefined() {
                    endings.swap(place, kept);
                    kept += 1;
                }
            }
        }
        if kept > 0 {
            endings.truncate(kept);
        }
        kept > 0
    }

    /// Notes what happened in `endings`, and holds against the caller what it did wrong in every one.
    fn account(&mut self, call: u64, input: &Input, reply: &Reply, endings: &[Ending], verdict: &mut Verdict) {
        let first = &endings[0];
        endings.iter().for_each(|ending| verdict.rules |= ending.outcome.rules);
        self.reached |= verdict.rules;
        self.effects.extend_from_slice(&first.outcome.effects);
        for breach in endings.iter().flat_map(|ending| &ending.outcome.breaches).filter(|_| self.reports_caller) {
            if !breach.objects.is_empty() && !verdict.objects.contains(breach) {
                verdict.objects.push(breach.clone());
            }
        }
        for breach in &first.outcome.breaches {
            let severity =
                |ending: &Ending| Some(ending.outcome.breaches.iter().find(|it| it.rule == breach.rule)?.severity);
            let Some(mildest) =
                endings.iter().try_fold(breach.severity, |mildest, it| Some(mildest.max(severity(it)?)))
            else {
                continue;
            };
            verdict.breached.insert(breach.rule);
            if self.reports_caller {
                verdict.findings.push(self.accuse_caller(call, input, reply, first, breach, mildest));
            }
        }
        for effect in self.effects.iter().filter(|_| self.reports_caller) {
            if let &Effect::Made(object) = effect {
                self.made_at.insert(object, call);
            }
        }
    }

    fn accuse_caller(
        &self,
        call: u64,
        input: &Input,
        reply: &Reply,
        ending: &Ending,
        breach: &Breach,
        severity: Severity,
    ) -> Finding {
        let (name, result, statement) = (words::subject(input), reply.result, breach.rule.statement());
        let mut message = match result.failed() {
            true => format!("{name} failed with {result}. {statement}"),
            false => format!("{name} gave {result}, but the program may not rely on that. {statement}"),
        };
        let mut objects: Vec<_> = breach.objects.iter().map(|object| (self.made_at.get(object), *object)).collect();
        objects.sort_unstable();
        for &(made, object) in objects.iter().take(LISTED_OBJECTS) {
            let noun = words::noun(&self.belief.candidates[ending.origin].state, object);
            message += &made.map_or_else(|| format!("\n- a {noun}"), |made| format!("\n- the {noun} from {made}"));
        }
        if objects.len() > LISTED_OBJECTS {
            message += &format!("\n- and {} more", objects.len() - LISTED_OBJECTS);
        }
        Finding {
            severity,
            evidence: ending.evidence(breach.rule),
            related: objects.iter().filter_map(|(made, _)| made.copied()).collect(),
            result: Some(result),
            ..Finding::new(breach.rule, Party::Caller, call, input, message)
        }
    }

    /// Replaces the candidates, and notes which questions that narrows.
    fn believe(&mut self, call: u64, candidates: impl Iterator<Item = (State, Readings)>) {
        self.belief.candidates.clear();
        let mut gathering = self.belief.gather();
        for (state, readings) in candidates {
            if gathering.insert(state, readings).is_err() {
                self.confidence = Confidence::Partial;
            }
        }
        let readings = self.belief.readings();
        if readings != self.readings && self.confidence == Confidence::Full {
            self.narrowed_at.extend(readings.differences(&self.readings).map(|question| (question, call)));
            self.readings = readings;
        }
    }

    /// Reports a reply that none of `endings` admits, and goes on from the nearest if it can.
    fn object(&mut self, call: u64, input: &Input, reply: &Reply, endings: Vec<Ending>, verdict: &mut Verdict) {
        let dispute = Dispute::new(&self.hardware, input, reply, endings);
        self.account(call, input, reply, &dispute.nearest, verdict);
        if self.confidence == Confidence::Full {
            verdict.findings.push(self.accuse_target(call, &dispute));
        }
        let is_recorded = self.hardware.timing == Timing::Recorded;
        let recover = |ending: &Ending| {
            let before = &self.belief.candidates[ending.origin];
            Some((dispute.recover(ending, &before.state, is_recorded)?, before.readings))
        };
        match dispute.nearest.iter().map(recover).collect::<Option<Vec<_>>>() {
            Some(recovered) => self.believe(call, recovered.into_iter()),
            None => self.confidence = Confidence::None,
        }
    }

    fn accuse_target(&self, call: u64, dispute: &Dispute<'_>) -> Finding {
        let mut finding = dispute.finding(call);
        let Some((question, reading)) = dispute.excuse(&self.hardware, &self.belief) else { return finding };
        finding.question = Some(question);
        finding.related = self.narrowed_at.iter().filter(|it| it.0 == question).map(|it| it.1).collect();
        let reason = match reading.standing {
            Standing::Refuted => "which is refuted",
            _ if finding.related.is_empty() => "which this target is not allowed",
            _ => {
                // No source says that a runtime keeps to one reading.
                finding.evidence = Evidence::Inferred;
                "which an earlier reply ruled out"
            }
        };
        finding.message += &format!(". That fits only the reading {question}={}, {reason}", reading.name);
        finding
    }

    /// Whether later replies can be judged. A wrong result code or an undefined call ends that, except in a recording.
    pub fn is_judging(&self) -> bool {
        self.confidence != Confidence::None
    }

    /// Every way in which `input` may end, if it comes next.
    pub(crate) fn endings(&self, input: &Input) -> Vec<Ending> {
        let (mut belief, mut endings) = (self.belief.clone(), Vec::new());
        if self.hardware.timing == Timing::Live {
            // Past the cap, the candidates that fit are all there is to go by.
            let _ = belief.let_time_pass(&self.hardware);
        }
        belief.endings(&self.hardware, input, &mut endings);
        endings
    }

    /// Whether both will find the same faults in whatever follows.
    pub fn agrees_with(&self, other: &Self) -> bool {
        self.confidence == other.confidence && self.belief == other.belief
    }

    /// Something that is not modelled wrote to the surface at `handle` or, for NULL, to any.
    pub fn forget(&mut self, handle: Handle) {
        self.belief.candidates.iter_mut().for_each(|candidate| candidate.state.forget(handle));
    }

    /// One of the states that the target may be in.
    pub fn state(&self) -> &State {
        &self.belief.candidates[0].state
    }

    /// Whether some pixel of the surface at `handle` is undefined in every state that the target may be in.
    pub fn is_undefined(&self, handle: Handle) -> Option<bool> {
        let is_undefined = |state: &State| match state.named(handle)? {
            Object::Surface(id) => Some(state.surfaces[id].contents.undefined_in(state.surfaces[id].rect()).is_some()),
            _ => None,
        };
        let mut states = self.belief.candidates.iter().map(|candidate| &candidate.state);
        states.try_fold(true, |all, state| Some(is_undefined(state)? && all)).filter(|_| self.is_judging())
    }

    /// What happened inside the last step, on the way to [`Oracle::state`].
    pub fn effects(&self) -> &[Effect] {
        &self.effects
    }

    /// The readings that the replies so far leave live.
    pub fn readings(&self) -> Readings {
        self.readings
    }

    /// The rules that have shaped some step.
    pub fn reached(&self) -> RuleSet {
        self.reached
    }

    /// How many replies could not be judged.
    pub fn unjudged(&self) -> u64 {
        self.unjudged
    }
}
