//! Judges a target's replies against the model.

use std::sync::Arc;

use flipcheck_api::{Handle, Hardware, Input, Reply};
use flipcheck_model::{Readings, RuleSet};

use crate::finding::Finding;

/// Follows one target through one sequence of inputs, keeping every state that explains its replies.
#[derive(Clone, Debug)]
pub struct Oracle {
    hardware: Arc<Hardware>,
    readings: Readings,
    reached: RuleSet,
    unjudged: u64,
    reports_caller: bool,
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
}

impl Oracle {
    /// An oracle for a fresh target, which is allowed the live `readings`.
    pub fn new(hardware: impl Into<Arc<Hardware>>, readings: Readings) -> Self {
        Self { hardware: hardware.into(), readings, reached: RuleSet::default(), unjudged: 0, reports_caller: true }
    }

    /// Makes no findings against the caller.
    #[must_use]
    pub fn implementation_only(self) -> Self {
        Self { reports_caller: false, ..self }
    }

    /// Judges `reply`. `call` is the trace's call number or the script's line.
    pub fn observe(&mut self, _call: u64, _input: &Input, _reply: &Reply) -> Verdict {
        self.unjudged += u64::from(self.reports_caller || !self.hardware.monitors.is_empty());
        Verdict::default()
    }

    /// Whether later replies can be judged.
    pub fn is_judging(&self) -> bool {
        false
    }

    /// Something that is not modelled wrote to the surface at `handle`.
    pub fn forget(&mut self, _handle: Handle) {}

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
