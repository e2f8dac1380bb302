//! The names that a script has given so far.

use std::collections::HashMap;

use flipcheck_api::{Handle, WindowId};

use super::Variables;
use super::error::{Fault, Parsed};
use super::syntax::{Expr, Form};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Object,
    Window,
}

impl Kind {
    const fn word(self) -> &'static str {
        match self {
            Self::Object => "object",
            Self::Window => "window",
        }
    }

    const fn one(self) -> &'static str {
        match self {
            Self::Object => "an object",
            Self::Window => "a window",
        }
    }
}

/// The variable of a call that gives out an object and names none.
pub(super) const UNNAMED: &str = "_";

#[derive(Default)]
pub(super) struct Scope {
    pub(super) variables: Variables,
    /// By lower-case name.
    known: HashMap<String, (Kind, u32)>,
    /// Whether a name needs no making, as in present parameters typed in alone.
    open: bool,
}

impl Scope {
    pub(super) fn open() -> Self {
        Self { open: true, ..Self::default() }
    }

    pub(super) fn kind_of(&self, name: &str) -> Option<Kind> {
        self.known.get(&name.trim_start_matches('?').to_lowercase()).map(|&(kind, _)| kind)
    }

    pub(super) fn object<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, Handle> {
        self.find(Kind::Object, value).map(Handle)
    }

    pub(super) fn window<'s>(&mut self, value: &Expr<'s>) -> Parsed<'s, WindowId> {
        self.find(Kind::Window, value).map(WindowId)
    }

    fn find<'s>(&mut self, kind: Kind, value: &Expr<'s>) -> Parsed<'s, u32> {
        if !matches!(value.form, Form::Word) || value.is_null() || self.open || self.kind_of(value.text).is_some() {
            return self.define(kind, value);
        }
        match value.text.strip_prefix('?') {
            Some(name) => self.define(kind, &Expr::word(name)),
            None if kind == Kind::Window && is_numeric(value.text) => {
                Err(Fault::expected(value.text, "a window's name").help("`?nowhere` is an invalid window"))
            }
            None if self.names(kind).is_empty() => {
                Err(Fault::unknown(value.text, kind.word(), ["NULL"])
                    .help(format!("no {} has been made yet", kind.word())))
            }
            None => Err(Fault::unknown(value.text, kind.word(), self.names(kind))),
        }
    }

    /// The number of a name, which is new unless it was given before.
    pub(super) fn define<'s>(&mut self, kind: Kind, value: &Expr<'s>) -> Parsed<'s, u32> {
        let name = value.text.trim_start_matches('?');
        if value.is_null() {
            return Ok(0);
        }
        if !matches!(value.form, Form::Word) || is_numeric(name) && !self.open || Expr::word(name).is_null() {
            return Err(Fault::expected(value.text, format_args!("the name of {}", kind.one())));
        }
        let names = match kind {
            Kind::Object => &mut self.variables.objects,
            Kind::Window => &mut self.variables.windows,
        };
        let &mut (known, number) = self.known.entry(name.to_lowercase()).or_insert_with(|| {
            names.push(name.to_owned());
            (kind, names.len() as u32)
        });
        let clash = || format!("`{name}` names {}, not {}", known.one(), kind.one());
        if known == kind { Ok(number) } else { Err(Fault::new(value.text, clash())) }
    }

    fn names(&self, kind: Kind) -> &[String] {
        match kind {
            Kind::Object => &self.variables.objects,
            Kind::Window => &self.variables.windows,
        }
    }
}

pub(super) fn is_numeric(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit() || c == '-')
}
