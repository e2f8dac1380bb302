//! The rules: each has an id, one sentence and its public sources.

mod source;
mod table;

use std::fmt;

pub use source::{Evidence, Runtime, Source};
pub use table::Rule;

struct Entry {
    id: &'static str,
    statement: &'static str,
    sources: &'static [Source],
}

impl Rule {
    const fn entry(self) -> &'static Entry {
        &table::ENTRIES[self as usize]
    }

    /// Its id, such as `flip.rotate`.
    pub const fn id(self) -> &'static str {
        self.entry().id
    }

    /// The rule with this id, in any letter case.
    pub fn from_id(id: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|rule| rule.id().eq_ignore_ascii_case(id))
    }

    /// What it says.
    pub const fn statement(self) -> &'static str {
        self.entry().statement
    }

    /// Its public sources. An inferred rule may have none.
    pub const fn sources(self) -> &'static [Source] {
        self.entry().sources
    }

    /// Its sources as one line.
    pub fn source(self) -> String {
        let cited: Vec<_> = self.sources().iter().map(Source::to_string).collect();
        if cited.is_empty() { "the API's general principles".to_owned() } else { cited.join("; ") }
    }

    /// How well it is known for one runtime. This follows from the sources, so the two cannot disagree.
    pub fn evidence_on(self, runtime: Runtime) -> Evidence {
        self.sources().iter().map(|source| source.evidence(runtime)).min().unwrap_or(Evidence::Inferred)
    }

    /// How well it is known for the runtime where it is known best.
    pub fn evidence(self) -> Evidence {
        self.evidence_on(Runtime::Nine).min(self.evidence_on(Runtime::Ex))
    }

    /// Whether it comes from the `D3DPRESENTFLAG` or the `PresentEx` page.
    pub fn is_core(self) -> bool {
        self <= Self::FlipexOs
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

/// A set of rules.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct RuleSet([u64; Rule::ALL.len().div_ceil(64)]);

impl RuleSet {
    /// Adds `rule`.
    pub const fn insert(&mut self, rule: Rule) {
        self.0[rule as usize / 64] |= 1 << (rule as usize % 64);
    }

    /// Whether `rule` is in the set.
    pub const fn contains(&self, rule: Rule) -> bool {
        self.0[rule as usize / 64] >> (rule as usize % 64) & 1 == 1
    }

    /// The rules, in the table's order.
    pub fn iter(&self) -> impl Iterator<Item = Rule> {
        Rule::ALL.iter().copied().filter(|&rule| self.contains(rule))
    }

    /// How many rules there are.
    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl std::ops::BitOrAssign for RuleSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(word, more)| *word |= more);
    }
}

impl FromIterator<Rule> for RuleSet {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        let mut set = Self::default();
        rules.into_iter().for_each(|rule| set.insert(rule));
        set
    }
}

impl fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter().map(Rule::id)).finish()
    }
}
