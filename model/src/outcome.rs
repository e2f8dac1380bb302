//! One of the things that may happen on an input.

use smallvec::SmallVec;

use crate::state::{Chain, Id, Object};
use crate::{Expected, Readings, Rule, RuleSet, Runtime, State};

/// One permitted result of an input.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The state afterwards.
    pub state: State,
    /// What the target may say.
    pub answer: Answer,
    /// The readings that were live, narrowed to those that this outcome takes.
    pub readings: Readings,
    /// The rules that shaped it.
    pub rules: RuleSet,
    /// What the caller did wrong.
    pub breaches: Vec<Breach>,
    /// What happened inside.
    pub effects: SmallVec<[Effect; 3]>,
    /// The runtime of the object called, for [`Rule::evidence_on`].
    pub runtime: Option<Runtime>,
}

/// What a target may say to an input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Any reply that this admits.
    Reply(Expected),
    /// Nothing yet. Events let time pass ([`State::awaited`]), and the outcome of the one that ends the wait carries
    /// the blocked input's answer.
    Blocked,
    /// Anything at all: nothing after this can be judged. In a recording, only this call cannot be.
    Undefined,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// A rule is broken.
    Error,
    /// The program leans on something that is not promised.
    Warning,
}

impl Severity {
    /// The word for it, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
        }
    }
}

impl std::fmt::Display for Severity {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(self.name())
    }
}

/// A caller's breach of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Breach {
    /// The rule, whose statement names the argument at fault.
    pub rule: Rule,
    /// How much it matters.
    pub severity: Severity,
    /// The objects that have a part in it, such as those that block a Reset.
    pub objects: Vec<Object>,
}

/// Something that happened inside a step. A frame is named by its chain and its present id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Effect {
    /// An object was created, or the program took its first reference to an implicit one.
    Made(Object),
    /// A frame joined the end of its queue.
    Queued(Id<Chain>, u32),
    /// A frame left its queue for the screen.
    Shown(Id<Chain>, u32),
    /// A frame left its queue unseen, as this rule allows.
    Dropped(Id<Chain>, u32, Rule),
}
