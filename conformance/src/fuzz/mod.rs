//! Generates call sequences, judges a target on them, and shrinks what fails to a script.
//!
//! ```
//! use flipcheck::{fuzz::{Campaign, Limit}, target::TargetSpec};
//!
//! let campaign = Campaign { limit: Limit::Cases(20), ..Campaign::default() };
//! let report = campaign.run(|| TargetSpec::Cpu.open())?.report();
//! assert!(!report.has_errors(), "{report}");
//! # Ok::<(), flipcheck::fuzz::FuzzError>(())
//! ```
//!
//! `examples/fuzz_your_layer.rs` does the same for a [`Target`](crate::target::Target) of one's own.

mod campaign;
mod contain;
mod dice;
mod expectation;
mod generate;
mod machine;
mod mix;
mod plan;
mod results;
mod session;
mod shard;
mod shrink;
mod steering;
mod triage;

pub use campaign::{Campaign, FuzzError, Limit, Progress};
pub use mix::Mix;
pub use results::{Results, ResultsError, Run};
pub use shard::Shard;
