//! How an input ends: with an answer, or with a refusal that names its cause.

use flipcheck_api::{HResult, Output};

pub(super) type Result<T = ()> = std::result::Result<T, Refusal>;

/// A success. There are several codes for one.
pub(super) struct Answer {
    pub result: HResult,
    pub output: Output,
}

impl From<()> for Answer {
    fn from((): ()) -> Self {
        Output::None.into()
    }
}

impl From<Output> for Answer {
    fn from(output: Output) -> Self {
        Self { result: HResult::OK, output }
    }
}

impl From<u32> for Answer {
    fn from(value: u32) -> Self {
        Output::Count { value }.into()
    }
}

impl From<HResult> for Answer {
    fn from(result: HResult) -> Self {
        Self { result, output: Output::None }
    }
}

pub(super) struct Refusal {
    pub result: HResult,
    pub cause: &'static str,
    /// What the call wrote although it failed.
    pub output: Output,
}

impl Refusal {
    pub(super) const fn new(result: HResult, cause: &'static str) -> Self {
        Self { result, cause, output: Output::None }
    }

    pub(super) fn leaving(self, output: Output) -> Self {
        Self { output, ..self }
    }

    /// The same refusal, from a call that zeroes its output.
    pub(super) fn cleared(self) -> Self {
        self.leaving(Output::Cleared)
    }
}

/// `D3DERR_INVALIDCALL`.
pub(super) const fn invalid(cause: &'static str) -> Refusal {
    Refusal::new(HResult::INVALIDCALL, cause)
}

/// `D3DERR_INVALIDCALL` unless `holds`.
pub(super) fn require(holds: bool, cause: &'static str) -> Result {
    require_or(HResult::INVALIDCALL, holds, cause)
}

/// `D3DERR_NOTAVAILABLE` unless `holds`.
pub(super) fn available(holds: bool, cause: &'static str) -> Result {
    require_or(HResult::NOTAVAILABLE, holds, cause)
}

/// `result` unless `holds`.
pub(super) fn require_or(result: HResult, holds: bool, cause: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Refusal::new(result, cause)) }
}

/// `D3DERR_INVALIDCALL` if `applies`.
pub(super) fn forbid(applies: bool, cause: &'static str) -> Result {
    require(!applies, cause)
}
