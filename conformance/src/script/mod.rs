//! The `.flip` script: the one text format for cases, counterexamples and shrunk failures.
//!
//! ```
//! use flipcheck::script::Script;
//!
//! let script: Script = "window main 64x48\nd3d = Direct3DCreate9Ex() -> ok".parse()?;
//! assert_eq!(script.steps[1].input.name(), "Direct3DCreate9Ex");
//! assert_eq!(script.to_string(), "flip 1\nwindow main 64x48\nd3d = Direct3DCreate9Ex() -> D3D_OK\n");
//! # Ok::<(), flipcheck::script::ScriptError>(())
//! ```

mod arguments;
mod error;
mod expectation;
mod hardware;
mod naming;
mod parse;
mod phrase;
mod print;
mod read_call;
mod read_expectation;
mod read_value;
mod scope;
mod syntax;
#[cfg(test)]
mod tests;
mod write_value;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

pub use error::{ScriptError, nearest};
pub use expectation::{Expectation, OutputCheck, PixelCheck, PixelValue, ResultCheck};
use flipcheck_api::{Call, Handle, Hardware, Input, Method, WindowId};
pub use parse::parse_creation;
pub use read_call::method_named;
pub use write_value::{spell, spell_fields};

/// The version of the format, which `flip 1` states.
pub const VERSION: u32 = 1;

/// No script or baseline is larger than this, in bytes.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

/// A sequence of inputs, with what each is expected to give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// The comment that opens the file, without its `#` marks.
    pub title: String,
    /// The hardware that it needs, if not the target's own.
    pub hardware: Option<Hardware>,
    /// The readings that its expectations assume, as question id and reading name.
    pub assumes: Vec<(&'static str, &'static str)>,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// What its objects and windows are called.
    pub names: Variables,
}

/// One input of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// What happens.
    pub input: Input,
    /// What the script says of the reply.
    pub expectation: Expectation,
}

impl Step {
    /// For `expect a == NULL` true, and for `expect a != NULL` false.
    pub(crate) fn expects_null(&self) -> Option<bool> {
        let Input::Call(Call { this, method: Method::IsSame { other }, .. }) = self.input else { return None };
        match self.expectation.result.as_ref().filter(|_| this == other)? {
            ResultCheck::Fails => Some(true),
            ResultCheck::Succeeds => Some(false),
            ResultCheck::OneOf(_) => None,
        }
    }
}

/// The names of a script's objects and windows. Each kind is numbered from 1 as it first appears.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variables {
    objects: Vec<String>,
    windows: Vec<String>,
}

impl Variables {
    /// The name of a pointer variable.
    pub fn object(&self, handle: Handle) -> &str {
        Self::name(&self.objects, handle.0)
    }

    /// The name of a window.
    pub fn window(&self, window: WindowId) -> &str {
        Self::name(&self.windows, window.0)
    }

    fn name(names: &[String], number: u32) -> &str {
        number.checked_sub(1).and_then(|index| names.get(index as usize)).map_or("NULL", String::as_str)
    }
}

/// Why a script's file gave no script.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The file could not be read.
    #[error("cannot read {}", .0.display())]
    Read(PathBuf, #[source] io::Error),
    /// It holds a mistake.
    #[error(transparent)]
    Script(Box<ScriptError>),
}

/// Reads a text file however it was saved. `-` is standard input.
pub fn read_text(path: &Path) -> io::Result<String> {
    let too_large = || io::Error::other(format!("it is larger than {} MiB", MAX_TEXT_BYTES >> 20));
    let source: Box<dyn Read> = match path.to_str() {
        Some("-") => Box::new(io::stdin()),
        _ if path.metadata()?.len() > MAX_TEXT_BYTES => return Err(too_large()),
        _ => Box::new(std::fs::File::open(path)?),
    };
    let mut bytes = Vec::new();
    encoding_rs_io::DecodeReaderBytes::new(source).take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)?;
    match bytes {
        _ if bytes.len() as u64 > MAX_TEXT_BYTES => Err(too_large()),
        _ if bytes.contains(&0) => Err(io::Error::other("it is not a text file")),
        _ => Ok(String::from_utf8_lossy(&bytes).replace("\r\n", "\n").replace('\r', "\n")),
    }
}

impl FromStr for Script {
    type Err = ScriptError;

    fn from_str(source: &str) -> Result<Self, ScriptError> {
        parse::parse(source)
    }
}

impl Script {
    /// Reads the script in a file. `-` is standard input.
    pub fn load(path: &Path) -> Result<Self, LoadError> {
        Self::load_with_text(path).map(|(script, _)| script)
    }

    /// As [`Script::load`], with the text that was read.
    pub fn load_with_text(path: &Path) -> Result<(Self, String), LoadError> {
        let text = read_text(path).map_err(|error| LoadError::Read(path.to_owned(), error))?;
        let script = text.parse().map_err(|error: ScriptError| LoadError::Script(Box::new(error.in_file(path))))?;
        Ok((script, text))
    }

    /// The inputs, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.steps.iter().map(|step| &step.input)
    }
}
