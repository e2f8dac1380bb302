//! Reads apitrace recordings as a stream of [`Record`]s: the binary file in any container, or `apitrace dump` text.

mod binary;
mod container;
mod record;
mod symbols;
mod syntax;
#[cfg(test)]
mod tests;
mod text;

use std::io::{self, Read};

use container::Content;
pub use record::{Record, Value};
use record::{Recorded, Shapes};
pub(super) use symbols::INTERFACE_IDS;

/// The deepest nesting of arrays and structures.
pub const MAX_DEPTH: usize = 32;
/// The most arguments of a call, or members of a structure.
pub const MAX_MEMBERS: usize = 256;
/// The longest name of a call, an argument or a member, in bytes.
pub const MAX_NAME: usize = 1024;
/// The most values kept of one call. An argument that passes it counts as not recorded.
pub const MAX_VALUES: usize = 4096;
/// The most calls that wait for their end. One more makes the oldest incomplete.
pub const MAX_OPEN_CALLS: usize = 512;
/// The most bytes that the names and signatures of a recording take together.
pub const MAX_SIGNATURE_BYTES: usize = 16 << 20;
/// The largest Snappy chunk, Zstandard window and record of text, in bytes.
pub const MAX_BLOCK: usize = 16 << 20;

/// Why a recording cannot be read, or read further.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The source failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// There are no bytes.
    #[error("it is empty")]
    Empty,
    /// It is neither form of recording.
    #[error("it is neither an apitrace recording nor the text of `apitrace dump`")]
    NoTrace,
    /// A later apitrace wrote it.
    #[error("its trace version is {0}, and the newest known is 6: check the text of `apitrace dump -v` instead")]
    Version(u64),
    /// It was dumped with `--arg-names=no`.
    #[error("it has no argument names: dump it with `apitrace dump -v --arg-names=yes`, or check the .trace itself")]
    NoArgumentNames,
    /// It stops inside a call, as after a crash.
    #[error("it is cut off (truncated)")]
    CutOff,
    /// It breaks the format.
    #[error("it is damaged: {0}")]
    Damaged(&'static str),
    /// It passes one of this module's limits.
    #[error("it passes the limit of {0} {1}")]
    Limit(usize, &'static str),
}

enum Form<'a> {
    Binary(binary::Parser<'a>),
    Text(text::Parser<'a>),
}

/// A recording, open for reading. Its memory does not grow with the recording's length.
pub struct Reader<'a> {
    form: Form<'a>,
    shapes: Shapes,
    current: Recorded,
}

impl<'a> Reader<'a> {
    /// Tells the form of `source` from its first bytes.
    pub fn new(source: impl Read + 'a) -> Result<Self, ReadError> {
        let form = match container::open(Box::new(source))? {
            Content::Binary(bytes) => Form::Binary(binary::Parser::new(bytes)?),
            Content::Text(source) => Form::Text(text::Parser::new(source)),
        };
        Ok(Self { form, shapes: Shapes::default(), current: Recorded::default() })
    }

    /// The next call, in the order in which calls ended. Those that never ended come last, before any error.
    pub fn read(&mut self) -> Result<Option<Record<'_>>, ReadError> {
        let found = match &mut self.form {
            Form::Binary(parser) => parser.read(&mut self.shapes, &mut self.current)?,
            Form::Text(parser) => parser.read(&mut self.shapes, &mut self.current)?,
        };
        Ok(found.then(|| Record::new(&self.shapes, &self.current)))
    }

    /// The recorded program's path, if the part read so far names it.
    pub fn program(&self) -> Option<&str> {
        match &self.form {
            Form::Binary(parser) => parser.program.as_deref(),
            Form::Text(parser) => parser.program.as_deref(),
        }
    }
}

fn too_deep(depth: usize) -> Result<(), ReadError> {
    if depth > MAX_DEPTH { Err(ReadError::Limit(MAX_DEPTH, "levels of nesting")) } else { Ok(()) }
}
