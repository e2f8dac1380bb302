//! An executable specification of Direct3D 9 and 9Ex presentation.
//!
//! The model says what *may* happen. Its one transition function, [`step()`], takes a [`State`] and an input, and gives
//! every permitted [`Outcome`] with the [`Rule`]s that shaped it. Where the documents leave a [`Question`] open, each
//! live reading has its outcomes. It is pure: no clock, thread or I/O.
//!
//! ```
//! use flipcheck_api::{Call, HResult, Handle, Hardware, Input, Method, System};
//! use flipcheck_model::{Answer, Profile, Rule, State, step};
//!
//! let hardware = Hardware { system: System::Xpdm, ..Hardware::default() };
//! let create = Call::giving(Handle(1), Handle::NULL, Method::Direct3DCreate9Ex { sdk_version: 32 });
//! let outcomes = step(&hardware, &Profile::Windows.readings(), &State::new(&hardware), &Input::Call(create));
//!
//! let Answer::Reply(expected) = &outcomes[0].answer else { unreachable!() };
//! assert!(expected.judge(&HResult::NOTAVAILABLE.into()).is_ok());
//! assert_eq!(expected.judge(&HResult::OK.into()).unwrap_err().rule, Rule::CreateWddm);
//! ```
#![forbid(unsafe_code)]

pub mod contents;
mod expected;
mod outcome;
mod question;
mod rule;
pub mod state;
mod step;

pub use expected::{Codes, Expected, Objection, Shape, Wrong};
pub use outcome::{Answer, Breach, Effect, Outcome, Severity};
pub use question::{Profile, Question, Reading, Readings, Standing};
pub use rule::{Evidence, Rule, RuleSet, Runtime, Source};
pub use state::State;
pub use step::step;
