//! What a judge reports: who is at fault, under which rule, and how that is known.

use std::fmt;
use std::sync::Arc;

use flipcheck_api::{HResult, Image, Input};
pub use flipcheck_model::Severity;
use flipcheck_model::{Evidence, Question, Rule};
use serde::{Deserialize, Serialize};

/// One fault, and how often it was seen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What was broken.
    pub rule: Ground,
    /// Who broke it.
    pub party: Party,
    /// How well the rule is known, for the runtime at hand.
    #[serde(with = "word")]
    pub evidence: Evidence,
    /// Whether it fails a run.
    #[serde(with = "word")]
    pub severity: Severity,
    /// The trace's call number, or the script's line.
    pub call: u64,
    /// The other calls involved, such as the one that made each object.
    pub related: Vec<u64>,
    /// What happened, in sentences.
    pub message: String,
    /// How many times this cause was seen.
    pub count: u64,
    /// The name of the call, event or probe.
    pub method: String,
    /// The result code that it got, if it got one.
    pub result: Option<HResult>,
    /// The open question whose live readings the reply contradicts, when another reading would allow it.
    #[serde(default, skip_serializing_if = "Option::is_none", with = "question")]
    pub question: Option<Question>,
    /// For wrong pixels, what was allowed and what was seen.
    #[serde(skip)]
    pub pictures: Option<Arc<Pictures>>,
}

/// What a finding rests on. It prints as the rule's id, or as a word in capitals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "&str", try_from = "String")]
pub enum Ground {
    /// The target died.
    Crash,
    /// The target did not answer.
    Hang,
    /// A rule of the model.
    Rule(Rule),
    /// What a script said that it expected.
    Expectation,
}

/// Who is at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Party {
    /// The runtime gave a reply that no live reading allows.
    Implementation,
    /// The program broke a rule, or leant on undefined contents.
    Caller,
}

/// Three images of one size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pictures {
    /// The least value allowed in each channel. Every YUV format comes as AYUV.
    pub low: Image,
    /// The greatest value allowed in each channel, in the same format.
    pub high: Image,
    /// What the target gave.
    pub actual: Image,
}

/// What makes two findings one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Cause {
    /// Who is at fault.
    pub party: Party,
    /// What was broken.
    pub rule: Ground,
    /// The name of the call, event or probe.
    pub method: String,
    /// The result code that it got.
    pub result: Option<HResult>,
}

impl Finding {
    /// An error of `party` at `input`, seen once, with the best evidence that its ground has.
    pub fn new(rule: impl Into<Ground>, party: Party, call: u64, input: &Input, message: String) -> Self {
        let rule = rule.into();
        Self {
            rule,
            party,
            evidence: rule.rule().map_or(Evidence::Inferred, Rule::evidence),
            severity: Severity::Error,
            call,
            related: Vec::new(),
            message,
            count: 1,
            method: input.name().to_owned(),
            result: None,
            question: None,
            pictures: None,
        }
    }

    /// The target died at `input`, in this way.
    pub fn crash(call: u64, input: &Input, how: &str) -> Self {
        Self::new(Ground::Crash, Party::Implementation, call, input, format!("{} crashed: {how}", input.name()))
    }

    /// The target never answered `input`.
    pub fn hang(call: u64, input: &Input) -> Self {
        Self::new(Ground::Hang, Party::Implementation, call, input, format!("{} did not return", input.name()))
    }

    /// The key under which repeats fold together.
    pub fn cause(&self) -> Cause {
        Cause { party: self.party, rule: self.rule, method: self.method.clone(), result: self.result }
    }
}

impl Ground {
    /// The rule's id, or `CRASH`, `HANG` or `EXPECTATION`.
    pub const fn id(self) -> &'static str {
        match self {
            Self::Rule(rule) => rule.id(),
            Self::Crash => "CRASH",
            Self::Hang => "HANG",
            Self::Expectation => "EXPECTATION",
        }
    }

    /// The ground with this id, in any letter case.
    pub fn from_id(id: &str) -> Option<Self> {
        let word = [Self::Crash, Self::Hang, Self::Expectation].into_iter().find(|it| it.id().eq_ignore_ascii_case(id));
        word.or_else(|| Rule::from_id(id).map(Self::Rule))
    }

    /// The model's rule, if it is one.
    pub const fn rule(self) -> Option<Rule> {
        if let Self::Rule(rule) = self { Some(rule) } else { None }
    }
}

impl From<Rule> for Ground {
    fn from(rule: Rule) -> Self {
        Self::Rule(rule)
    }
}

impl PartialEq<Rule> for Ground {
    fn eq(&self, rule: &Rule) -> bool {
        *self == Self::Rule(*rule)
    }
}

impl From<Ground> for &str {
    fn from(ground: Ground) -> Self {
        ground.id()
    }
}

impl TryFrom<String> for Ground {
    type Error = String;

    fn try_from(id: String) -> Result<Self, String> {
        Self::from_id(&id).ok_or_else(|| format!("there is no rule `{id}`"))
    }
}

impl fmt::Display for Ground {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.id())
    }
}

impl fmt::Display for Party {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Caller { "caller" } else { "implementation" })
    }
}

/// The model's small enumerations, written as the words that they print as.
mod word {
    use std::fmt::Display;

    use flipcheck_model::{Evidence, Severity};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(super) trait Word: Copy + Display + 'static {
        const ALL: &[Self];
    }

    impl Word for Evidence {
        const ALL: &[Self] = &[Self::Observed, Self::Documented, Self::Inferred];
    }

    impl Word for Severity {
        const ALL: &[Self] = &[Self::Error, Self::Warning];
    }

    pub(super) fn serialize<S: Serializer>(word: &impl Word, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(word)
    }

    pub(super) fn deserialize<'de, W: Word, D: Deserializer<'de>>(deserializer: D) -> Result<W, D::Error> {
        let text = String::deserialize(deserializer)?;
        let known = W::ALL.iter().copied().find(|word| word.to_string() == text);
        known.ok_or_else(|| Error::custom(format!("unknown word `{text}`")))
    }
}

mod question {
    use flipcheck_model::Question;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub(super) fn serialize<S: Serializer>(question: &Option<Question>, serializer: S) -> Result<S::Ok, S::Error> {
        question.map(Question::id).serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Question>, D::Error> {
        let known =
            |id: String| Question::from_id(&id).ok_or_else(|| Error::custom(format!("there is no question `{id}`")));
        Option::deserialize(deserializer)?.map(known).transpose()
    }
}
