//! Open questions: where the documents are silent or disagree, each answer is a named reading.

mod table;

use std::fmt;

pub use table::Question;
pub(crate) use table::readings;

use crate::Rule;

/// Under which profiles a reading is live.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Standing {
    /// Nothing speaks against it: live in both profiles.
    Open,
    /// Windows is seen to take it: live in both profiles.
    Observed,
    /// It lets a caller get away with breaking a "must": live in `windows` only.
    Lenient,
    /// Observation refutes it, or it contradicts itself: live in neither.
    Refuted,
}

impl Standing {
    /// The word for it, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Observed => "observed",
            Self::Lenient => "lenient",
            Self::Refuted => "refuted",
        }
    }
}

/// One answer to a question.
#[derive(Debug, PartialEq, Eq)]
pub struct Reading {
    /// Its name, as in `--reading question=name`.
    pub name: &'static str,
    /// What a runtime that takes it does.
    pub statement: &'static str,
    /// Under which profiles it is live.
    pub standing: Standing,
}

struct Entry {
    id: &'static str,
    topic: u8,
    rule: Rule,
    text: &'static str,
    readings: &'static [Reading],
}

/// The readings of one question as a type, so that a rule can `match` on them.
pub(crate) trait Answers: Copy + 'static {
    const QUESTION: Question;
    const ALL: &'static [Self];
}

impl Question {
    const fn entry(self) -> &'static Entry {
        &table::ENTRIES[self as usize]
    }

    /// Its id, such as `queue-limit`.
    pub const fn id(self) -> &'static str {
        self.entry().id
    }

    /// The question with this id, in any letter case.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|question| question.id().eq_ignore_ascii_case(id))
    }

    /// The number, 1 to 25, of the topic that it is part of: 7 is `Q7`, when a present blocks.
    pub const fn topic(self) -> u8 {
        self.entry().topic
    }

    /// The question in words.
    pub const fn text(self) -> &'static str {
        self.entry().text
    }

    /// The rule that leaves it open.
    pub const fn rule(self) -> Rule {
        self.entry().rule
    }

    /// Its answers.
    pub const fn readings(self) -> &'static [Reading] {
        self.entry().readings
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// A named choice of live readings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Profile {
    /// Every reading without evidence against it.
    #[default]
    Windows,
    /// The same, with every "must" enforced.
    Strict,
}

impl Profile {
    /// Both profiles.
    pub const ALL: [Self; 2] = [Self::Windows, Self::Strict];

    /// The word for it, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Windows => "windows",
            Self::Strict => "strict",
        }
    }

    /// The readings that are live under it.
    pub fn readings(self) -> Readings {
        let live = |reading: &Reading| match reading.standing {
            Standing::Open | Standing::Observed => true,
            Standing::Lenient => self == Self::Windows,
            Standing::Refuted => false,
        };
        let bits =
            |question: Question| question.readings().iter().rev().fold(0, |bits, r| bits << 1 | u8::from(live(r)));
        Readings(std::array::from_fn(|index| bits(Question::ALL[index])))
    }
}

/// For each question, the set of readings that are live. No set is ever empty.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Readings([u8; Question::ALL.len()]);

impl Readings {
    /// Every reading, the refuted ones too.
    pub fn all() -> Self {
        Self(std::array::from_fn(|index| (1 << Question::ALL[index].readings().len()) - 1))
    }

    /// The readings that are live in both, unless that leaves some question with none.
    pub fn intersect(&self, other: &Self) -> Option<Self> {
        let both = Self(std::array::from_fn(|index| self.0[index] & other.0[index]));
        (!both.0.contains(&0)).then_some(both)
    }

    /// The live readings of `question`.
    pub fn live(&self, question: Question) -> impl Iterator<Item = &'static Reading> + use<> {
        self.indices(question).map(move |index| &question.readings()[index])
    }

    /// Makes the reading called `name` the only live one. False, with nothing changed, if there is none.
    #[must_use]
    pub fn pin(&mut self, question: Question, name: &str) -> bool {
        let index = question.readings().iter().position(|reading| reading.name.eq_ignore_ascii_case(name));
        index.map(|index| self.take(question, index)).is_some()
    }

    /// The readings that are live in either.
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }

    /// The questions on which the two differ.
    pub fn differences(&self, other: &Self) -> impl Iterator<Item = Question> {
        Question::ALL.iter().copied().filter(|&question| self.0[question as usize] != other.0[question as usize])
    }

    pub(crate) fn indices(&self, question: Question) -> impl Iterator<Item = usize> + Clone + use<> {
        let bits = self.0[question as usize];
        (0..question.readings().len()).filter(move |index| bits >> index & 1 == 1)
    }

    pub(crate) const fn take(&mut self, question: Question, index: usize) {
        self.0[question as usize] = 1 << index;
    }
}

impl fmt::Debug for Readings {
    /// Shows where they differ from the default profile.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |question| self.live(question).map(|reading| reading.name).collect::<Vec<_>>();
        f.debug_map().entries(self.differences(&Profile::Windows.readings()).map(|q| (q.id(), names(q)))).finish()
    }
}
