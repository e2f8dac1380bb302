//! An executable specification of Direct3D 9 and 9Ex presentation.

pub mod contents;
mod question;
mod rule;

pub use question::{Profile, Question, Reading, Readings, Standing};
pub use rule::{Evidence, Rule, RuleSet, Runtime, Source};
