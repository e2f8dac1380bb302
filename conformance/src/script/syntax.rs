//! The shapes that a script's text can take, before any name is looked up.

use super::error::{Fault, Parsed, line_of, offset_in};

/// No value nests deeper than this.
const MAX_DEPTH: usize = 8;

/// A value as it is written.
#[derive(Clone, Debug)]
pub(super) struct Expr<'s> {
    pub(super) text: &'s str,
    pub(super) form: Form<'s>,
}

#[derive(Clone, Debug)]
pub(super) enum Form<'s> {
    /// A name, a number, a size or a mode.
    Word,
    /// `head(a, name=b)`, where the head may be empty. Braces do as well.
    Group { head: &'s str, items: Vec<Item<'s>> },
    /// `[a, b]`.
    List(Vec<Expr<'s>>),
    /// `a | b`.
    Union(Vec<Expr<'s>>),
}

/// An argument, with its name if that is given.
#[derive(Clone, Debug)]
pub(super) struct Item<'s> {
    pub(super) name: Option<&'s str>,
    pub(super) value: Expr<'s>,
}

impl<'s> Expr<'s> {
    pub(super) fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub(super) fn is_null(&self) -> bool {
        self.is("NULL") || self.is("nullptr") || self.is("0")
    }

    /// The items of `head(...)`.
    pub(super) fn group(&self, head: &str) -> Option<&[Item<'s>]> {
        match &self.form {
            Form::Group { head: own, items } if own.eq_ignore_ascii_case(head) => Some(items),
            _ => None,
        }
    }

    /// The values of `head(...)`, if it has exactly `N` and none is named.
    pub(super) fn values<const N: usize>(&self, head: &str) -> Option<[&Self; N]> {
        let items: &[Item<'s>; N] = self.group(head)?.try_into().ok()?;
        items.iter().all(|item| item.name.is_none()).then(|| items.each_ref().map(|item| &item.value))
    }

    /// The sides of `a | b`, or else this value alone.
    pub(super) fn alternatives(&self) -> &[Self] {
        if let Form::Union(parts) = &self.form { parts } else { std::slice::from_ref(self) }
    }

    /// The members of `[a, b]`, or else this value alone.
    pub(super) fn members(&self) -> &[Self] {
        if let Form::List(members) = &self.form { members } else { std::slice::from_ref(self) }
    }

    pub(super) const fn word(text: &'s str) -> Self {
        Self { text, form: Form::Word }
    }
}

/// A place in a script's text. A copy looks ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'s> {
    source: &'s str,
    rest: &'s str,
    /// The brackets that are open. Inside any, a line's end is only a space.
    depth: usize,
}

impl<'s> Cursor<'s> {
    pub(super) const fn new(source: &'s str) -> Self {
        Self { source, rest: source, depth: 0 }
    }

    pub(super) fn offset(&self) -> usize {
        offset_in(self.source, self.rest)
    }

    fn skip(&mut self, newlines: bool) {
        loop {
            self.rest = self.rest.trim_start_matches(|c: char| c.is_whitespace() && (newlines || c != '\n'));
            if !(self.rest.starts_with('#') || self.rest.starts_with("//")) {
                return;
            }
            self.take(self.rest.find('\n').unwrap_or(self.rest.len()));
        }
    }

    fn skip_spaces(&mut self) {
        self.skip(self.depth > 0);
    }

    fn take(&mut self, length: usize) -> &'s str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    /// Moves to the next statement, if there is one.
    pub(super) fn next_statement(&mut self) -> bool {
        self.skip(true);
        !self.rest.is_empty()
    }

    pub(super) fn at_end(&mut self) -> bool {
        self.skip_spaces();
        self.rest.is_empty() || self.rest.starts_with(['\n', ';'])
    }

    pub(super) fn end_statement(&mut self) -> Parsed<'s, ()> {
        if !self.at_end() {
            return Err(self.expected("the end of the line"));
        }
        self.eat(";");
        Ok(())
    }

    /// The fault of finding what comes next where `what` should be.
    pub(super) fn expected(&self, what: &str) -> Fault<'s> {
        let mut ahead = *self;
        let word = ahead.word();
        Fault::expected(word.unwrap_or_else(|| ahead.take(ahead.rest.ceil_char_boundary(1))), what)
    }

    pub(super) fn sees(&mut self, mark: &str) -> bool {
        self.skip_spaces();
        self.rest.starts_with(mark)
    }

    pub(super) fn eat(&mut self, mark: &str) -> bool {
        self.sees(mark) && !self.take(mark.len()).is_empty()
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.peek_word().is_some_and(|next| next.eq_ignore_ascii_case(word));
        found && self.word().is_some()
    }

    pub(super) fn peek_word(mut self) -> Option<&'s str> {
        self.word()
    }

    /// A name, or a number with whatever a size, a mode or a fraction adds to it.
    pub(super) fn word(&mut self) -> Option<&'s str> {
        self.skip_spaces();
        let body = self.rest.strip_prefix(['-', '?']).unwrap_or(self.rest);
        let numeric = body.starts_with(|c: char| c.is_ascii_digit());
        let mut before = ' ';
        let ends = |c: char| {
            let exponent = matches!(std::mem::replace(&mut before, c), 'e' | 'E') && matches!(c, '-' | '+');
            !(c.is_alphanumeric() || c == '_' || numeric && (exponent || matches!(c, '.' | '@' | ':')))
        };
        let mut length = body.find(ends).unwrap_or(body.len());
        // In `0xfe->`, the dash starts an arrow.
        length -= usize::from(body[..length].ends_with('-'));
        (length > 0).then(|| self.take(self.rest.len() - body.len() + length))
    }

    pub(super) fn need_word(&mut self, what: &str) -> Parsed<'s, &'s str> {
        self.word().ok_or_else(|| self.expected(what))
    }

    /// The id of a rule, a question or a reading, which may hold dashes and dots.
    pub(super) fn id(&mut self, what: &str) -> Parsed<'s, &'s str> {
        self.skip_spaces();
        match self.rest.find(|c: char| !(c.is_alphanumeric() || "-_.".contains(c))).unwrap_or(self.rest.len()) {
            0 => Err(self.expected(what)),
            length => Ok(self.take(length)),
        }
    }

    /// `name=`, if that comes next.
    pub(super) fn label(&mut self) -> Option<&'s str> {
        let mut ahead = *self;
        let name = ahead.word().filter(|_| ahead.eat("="))?;
        *self = ahead;
        Some(name)
    }

    pub(super) fn expr(&mut self) -> Parsed<'s, Expr<'s>> {
        let first = self.term()?;
        if !self.sees("|") {
            return Ok(first);
        }
        let start = offset_in(self.source, first.text);
        let mut parts = vec![first];
        while self.eat("|") {
            parts.push(self.term()?);
        }
        Ok(Expr { text: self.source[start..self.offset()].trim_end(), form: Form::Union(parts) })
    }

    fn term(&mut self) -> Parsed<'s, Expr<'s>> {
        self.skip_spaces();
        let start = self.offset();
        let head = self.word().unwrap_or_default();
        let form = if self.rest.starts_with(['(', '{']) {
            Form::Group { head, items: self.items()? }
        } else if !head.is_empty() {
            Form::Word
        } else if self.rest.starts_with('[') {
            Form::List(self.bracketed("]", Self::expr)?)
        } else {
            return Err(self.expected("a value"));
        };
        Ok(Expr { text: &self.source[start..self.offset()], form })
    }

    /// `(a, name=b)`.
    pub(super) fn items(&mut self) -> Parsed<'s, Vec<Item<'s>>> {
        let close = if self.sees("{") { "}" } else { ")" };
        if close == ")" && !self.sees("(") {
            return Err(self.expected("`(`"));
        }
        self.bracketed(close, |cursor| Ok(Item { name: cursor.label(), value: cursor.expr()? }))
    }

    fn bracketed<T>(&mut self, close: &str, member: fn(&mut Self) -> Parsed<'s, T>) -> Parsed<'s, Vec<T>> {
        let open = self.take(1);
        if self.depth == MAX_DEPTH {
            return Err(Fault::new(open, format!("brackets nest more than {MAX_DEPTH} deep")));
        }
        self.depth += 1;
        let mut members = Vec::new();
        while !self.eat(close) {
            if self.rest.is_empty() {
                return Err(Fault::new(open, "this bracket is never closed"));
            }
            members.push(member(self)?);
            if !(self.eat(",") || self.sees(close) || self.rest.is_empty()) {
                return Err(self.unclosed(open, close));
            }
        }
        self.depth -= 1;
        Ok(members)
    }

    fn unclosed(&self, open: &str, close: &str) -> Fault<'s> {
        let fault = self.expected(&format!("`,` or `{close}`"));
        match line_of(self.source, open) {
            line if line == line_of(self.source, self.rest) => fault,
            line => fault.help(format!("the `{open}` of line {line} is still open")),
        }
    }

    /// The rest of the statement as arguments without brackets: `main 64x48 at (0, 0)`. It stops at `->`.
    pub(super) fn bare_items(&mut self) -> Parsed<'s, Vec<Item<'s>>> {
        let mut items = Vec::new();
        while !(self.at_end() || self.sees("->")) {
            let name = self.label().or_else(|| self.preposition());
            items.push(Item { name, value: self.expr()? });
            self.eat(",");
        }
        Ok(items)
    }

    fn preposition(&mut self) -> Option<&'s str> {
        let mut ahead = *self;
        let is_preposition = |word: &&str| ["at", "to"].iter().any(|known| known.eq_ignore_ascii_case(word));
        let word = ahead.word().filter(is_preposition).filter(|_| ahead.sees("("))?;
        *self = ahead;
        Some(word)
    }
}
