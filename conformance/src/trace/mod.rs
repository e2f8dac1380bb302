//! Judges apitrace recordings of real programs.
//!
//! The checker holds no rule. It turns records into the model's calls, and keeps those of the oracle's findings that
//! the recording bears out.
//!
//! ```
//! use flipcheck::model::Profile;
//!
//! let dump = "\
//! 7 IDirect3DDevice9::CreateStateBlock(this = 0x100, Type = D3DSBT_ALL, ppSB = &0x200) = D3D_OK
//! 8 IDirect3DDevice9::Reset(this = 0x100, pPresentationParameters = ?) = D3DERR_INVALIDCALL";
//! let checked = flipcheck::trace::check(dump.as_bytes(), Profile::Windows.readings(), false)?;
//! assert_eq!((checked.findings[0].call, &checked.findings[0].related[..]), (8, &[7][..]));
//! # Ok::<(), flipcheck::trace::CheckError>(())
//! ```

mod checker;
mod decode;
mod devices;
mod extract;
mod findings;
mod memo;
mod objects;
mod plan;
pub mod read;
mod settings;
mod summary;
#[cfg(test)]
mod tests;

use std::io::Read;

use checker::Checker;
use extract::Extract;
use flipcheck_model::{Readings, RuleSet};
use plan::Plan;
use read::{ReadError, Reader};
pub use summary::{PresentMode, Summary};

use crate::finding::Finding;
use crate::script::Script;

/// The most objects that are followed at once. Calls on any more go unjudged.
pub const MAX_OBJECTS: usize = 65_536;
/// The most devices that are followed at once. One more takes the place of the oldest.
pub const MAX_DEVICES: usize = 32;
/// The most objects that one finding relates.
pub const MAX_LISTED: usize = 10_000;
/// The most steps of an extracted script.
pub const MAX_EXTRACTED: usize = 100_000;
/// A dump may leave out this many calls in a row and still be taken to show every reset.
pub const LONGEST_GAP: u64 = 16;

/// What a recording came to.
#[derive(Debug)]
pub struct Checked {
    /// One for each cause, in the order found.
    pub findings: Vec<Finding>,
    /// Its counts, and notes on what could not be judged.
    pub summary: Summary,
    /// The rules that shaped some call.
    pub reached: RuleSet,
    /// Its presentation calls, if they were asked for.
    pub script: Option<Script>,
    /// What ended the reading early, unless that was a crash of the recorded program. The calls before it were judged.
    pub damage: Option<ReadError>,
}

/// Why nothing in a file could be judged.
#[derive(Debug, thiserror::Error)]
pub enum CheckError {
    /// No call could be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// It is a recording of something else.
    #[error("it has no Direct3D 9 call; its first is {}", .0.escape_debug())]
    OtherApi(String),
    /// It has no record.
    #[error("it has no calls: it is not the text of `apitrace dump`, or it is a recording of nothing")]
    NoCalls,
}

/// Judges the recording in `source`, binary or dumped, under `readings`. With `extract`, it also makes the script.
pub fn check(source: impl Read, readings: Readings, extract: bool) -> Result<Checked, CheckError> {
    let mut reader = Reader::new(source)?;
    let mut checker = Checker::new(readings, extract.then(Extract::default));
    let end = check_all(&mut reader, &mut checker);
    let Checker { memo, objects, findings, mut summary, extract, number, .. } = checker;
    let damage = match (end, summary.other_api()) {
        (Err(error), _) if summary.calls == 0 => return Err(error.into()),
        (Err(error @ (ReadError::NoArgumentNames | ReadError::Io(_))), _) => return Err(error.into()),
        _ if summary.calls == 0 => return Err(CheckError::NoCalls),
        (_, Some(first)) => return Err(CheckError::OtherApi(first.to_owned())),
        (end, None) => end.err(),
    };
    let findings = {
        let (findings, notes) = findings.finish(&objects.shown_released);
        (summary.notes, summary.program) = (notes, reader.program().map(String::from));
        findings
    };
    summary.finish();
    summary
        .notes
        .extend(damage.iter().map(|why| format!("the recording is judged as far as call {number}, where {why}")));
    if extract.as_ref().is_some_and(|extract| extract.is_cut_short) {
        summary.notes.push(format!("the script stops at its limit of {MAX_EXTRACTED} steps"));
    }
    let damage = damage.filter(|why| !matches!(why, ReadError::CutOff));
    Ok(Checked { findings, summary, reached: memo.reached, script: extract.map(Extract::finish), damage })
}

fn check_all(reader: &mut Reader<'_>, checker: &mut Checker) -> Result<(), ReadError> {
    let mut plans: Vec<Option<Plan>> = Vec::new();
    while let Some(record) = reader.read()? {
        if plans.len() <= record.signature() {
            plans.resize_with(record.signature() + 1, || None);
        }
        checker.check(record, plans[record.signature()].get_or_insert_with(|| Plan::of(record)));
    }
    Ok(())
}
