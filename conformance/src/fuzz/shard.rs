//! One part of a campaign that is split among machines.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Every `N`th block of cases, starting from the `I`th: `I/N`.
///
/// `0/N` is another name for `N/N`, so job numbers may count from 0 or from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// All of a campaign.
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// How many shards the campaign has.
    pub const fn count(self) -> u32 {
        self.count
    }

    /// The number, in the whole campaign, of this shard's `nth` block.
    pub(super) fn block(self, nth: u64) -> u64 {
        nth * u64::from(self.count) + u64::from(self.index - 1)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text.split_once('/').map(|(index, count)| (index.trim().parse(), count.trim().parse()));
        match numbers {
            Some((Ok(0), Ok(count @ 1..))) => Ok(Self { index: count, count }),
            Some((Ok(index), Ok(count @ 1..))) if index <= count => Ok(Self { index, count }),
            _ => Err("a shard is I/N with I at most N, such as 2/8"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}
