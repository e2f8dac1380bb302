//! What is wrong with a script, and where.

use std::fmt;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// A mistake in a script. It prints with its line, a caret and, for a wrong name, the nearest valid one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ScriptError {
    /// The line of the mistake, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: Option<String>,
    /// The file, if the script came from one.
    pub file: Option<PathBuf>,
    text: Box<str>,
    span: std::ops::Range<usize>,
}

impl ScriptError {
    pub(super) fn new(source: &str, fault: Fault<'_>) -> Self {
        let offset = offset_in(source, fault.at);
        let start = source[..offset].rfind('\n').map_or(0, |end| end + 1);
        let text = source[start..].lines().next().unwrap_or_default();
        let span = (offset - start).min(text.len())..(offset - start + fault.at.len()).min(text.len());
        let Fault { message, help, .. } = fault;
        Self { line: line_of(source, fault.at), message, help, file: None, text: text.into(), span }
    }

    pub(super) fn in_file(self, file: &Path) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }
}

impl fmt::Display for ScriptError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let snippet = Snippet::source(&*self.text)
            .line_start(self.line)
            .path(self.file.as_ref().map(|file| file.to_string_lossy()))
            .annotation(AnnotationKind::Primary.span(self.span.clone()).label(self.help.as_deref()));
        let report = [Level::ERROR.no_name().primary_title(&self.message).element(snippet)];
        f.write_str(&Renderer::plain().render(&report))
    }
}

impl std::error::Error for ScriptError {}

/// A mistake at a part of the source text.
#[derive(Debug)]
pub(super) struct Fault<'s> {
    at: &'s str,
    message: String,
    help: Option<String>,
}

pub(super) type Parsed<'s, T> = Result<T, Fault<'s>>;

impl<'s> Fault<'s> {
    /// `at` must be a slice of the source.
    pub(super) fn new(at: &'s str, message: impl Into<String>) -> Self {
        Self { at, message: message.into(), help: None }
    }

    pub(super) fn expected(at: &'s str, what: impl fmt::Display) -> Self {
        Self::new(at, format!("expected {what}"))
    }

    /// `name` is no `what`, and one of `valid` was probably meant.
    pub(super) fn unknown(name: &'s str, what: &str, valid: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let help = nearest(name, valid).map(|near| format!("did you mean `{near}`?"));
        Self { at: name, message: format!("unknown {what} `{name:.LONGEST_NAME$}`"), help }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

/// Names are compared and quoted up to this many characters.
const LONGEST_NAME: usize = 80;

/// The one of `valid` that `name` is most like, in any letter case.
pub fn nearest(name: &str, valid: impl IntoIterator<Item = impl AsRef<str>>) -> Option<String> {
    let folded = |name: &str| format!("{name:.LONGEST_NAME$}").to_lowercase();
    let name = folded(name);
    let likeness = |other: &str| {
        let other = folded(other);
        let inside = if name.len() > 3 && other.contains(&name) { 0.3 } else { 0.0 };
        strsim::normalized_damerau_levenshtein(&name, &other) + inside
    };
    let scored = valid.into_iter().map(|other| (likeness(other.as_ref()), other));
    scored.min_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, near)| near.as_ref().to_owned())
}

/// Where `part`, a slice of `source`, starts.
pub(super) fn offset_in(source: &str, part: &str) -> usize {
    part.as_ptr().addr() - source.as_ptr().addr()
}

pub(super) fn line_of(source: &str, part: &str) -> usize {
    1 + source[..offset_in(source, part)].matches('\n').count()
}
