//! The grammar of one record of `apitrace dump` text.

use rustc_hash::FxHashMap;

use super::record::{Node, Recorded, Shape, Shapes};
use super::{MAX_MEMBERS, MAX_NAME, ReadError, symbols, too_deep};

/// Why some text gave no record.
pub(super) enum Failure {
    /// It breaks the grammar, and the next line may do better.
    Syntax,
    Fatal(ReadError),
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self::Fatal(error)
    }
}

/// What comes before a record's arguments.
pub(super) struct Head<'t> {
    pub(super) number: Option<u64>,
    thread: Option<u64>,
    name: &'t [u8],
    rest: Cursor<'t>,
}

impl<'t> Head<'t> {
    pub(super) fn of(line: &'t [u8]) -> Option<Self> {
        let mut rest = Cursor(line);
        let number = match rest.run(|byte| byte.is_ascii_digit()) {
            [] => None,
            digits => Some(integer(digits, 10)?),
        };
        let thread = if rest.eat(b"@") { Some(integer(rest.run(|byte| byte.is_ascii_hexdigit()), 16)?) } else { None };
        let name = rest.run(|byte| is_name(byte) || byte == b':');
        let is_call = name.first().is_some_and(|first| !first.is_ascii_digit()) && rest.0.starts_with(b"(");
        (is_call && rest.eat(b"(")).then_some(Self { number, thread, name, rest })
    }
}

fn is_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn integer(digits: &[u8], radix: u32) -> Option<u64> {
    let add =
        |sum: u64, &digit: &u8| sum.checked_mul(radix.into())?.checked_add(char::from(digit).to_digit(radix)?.into());
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}

/// The length of a string's contents, up to its closing quote.
pub(super) fn string_length(text: &[u8]) -> Option<usize> {
    let mut length = 0;
    loop {
        length += memchr::memchr2(b'"', b'\\', text.get(length..)?)?;
        if text[length] == b'"' {
            return Some(length);
        }
        length += 2;
    }
}

/// The text still to be read. Every step skips the white space before it.
#[derive(Clone, Copy)]
struct Cursor<'t>(&'t [u8]);

impl<'t> Cursor<'t> {
    #[inline]
    fn eat(&mut self, token: &[u8]) -> bool {
        self.0 = self.0.trim_ascii_start();
        self.0.strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    #[inline]
    fn run(&mut self, belongs: impl Fn(u8) -> bool) -> &'t [u8] {
        let text = self.0.trim_ascii_start();
        let (run, rest) = text.split_at(text.iter().position(|&byte| !belongs(byte)).unwrap_or(text.len()));
        self.0 = rest;
        run
    }

    /// The `name =` before an argument or a member.
    fn label(&mut self) -> Option<&'t [u8]> {
        let mut ahead = *self;
        let name = ahead.run(is_name);
        (!name.is_empty() && ahead.eat(b"=")).then(|| *self = ahead).map(|()| name)
    }

    /// A number or a constant. `1.#INF` and `-nan(ind)` are numbers.
    fn word(&mut self) -> Result<Node, Failure> {
        let word = self.run(|byte| is_name(byte) || matches!(byte, b'-' | b'+' | b'.' | b'#'));
        if self.0.starts_with(b"(") {
            let end = memchr::memchr(b')', self.0).ok_or(Failure::Syntax)?;
            self.0 = &self.0[end + 1..];
            return Ok(Node::Opaque);
        }
        let float = || str::from_utf8(word).ok()?.parse().ok().map(Node::Float);
        let node = match word {
            [] => return Err(Failure::Syntax),
            b"NULL" => Some(Node::Null),
            [b'0', b'x', digits @ ..] => integer(digits, 16).map(Node::Address),
            [b'0'..=b'9', ..] => integer(word, 10).map(Node::Integer).or_else(float),
            [b'-', digits @ ..] => integer(digits, 10).map(|value| Node::Integer(value.wrapping_neg())).or_else(float),
            b"inf" | b"nan" => float(),
            _ => symbols::value_of(word).map(|value| Node::Integer(value.into())),
        };
        Ok(node.unwrap_or(Node::Opaque))
    }

    /// Words joined by `|`.
    fn flags(&mut self) -> Result<Node, Failure> {
        let mut node = self.word()?;
        while self.eat(b"|") {
            node = match (node, self.word()?) {
                (Node::Integer(some) | Node::Address(some), Node::Integer(more) | Node::Address(more)) => {
                    Node::Integer(some | more)
                }
                _ => Node::Opaque,
            };
        }
        Ok(node)
    }
}

/// Reads records, and gives calls or structures with the same names the same shape.
#[derive(Default)]
pub(super) struct Syntax {
    known: FxHashMap<Vec<u8>, u32>,
    /// The names of the shapes being read, innermost last: a name, then a space before each member.
    names: Vec<u8>,
}

impl Syntax {
    pub(super) fn record(&mut self, head: Head<'_>, shapes: &mut Shapes, call: &mut Recorded) -> Result<(), Failure> {
        let mut text = head.rest;
        call.clear();
        call.thread = head.thread;
        self.names.clear();
        self.names.extend(head.name);
        while !text.eat(b")") {
            if !call.arguments.is_empty() && !text.eat(b",") {
                return Err(Failure::Syntax);
            }
            let Some(label) = text.label() else {
                let is_first = call.arguments.is_empty() && text.word().is_ok() && (text.eat(b",") || text.eat(b")"));
                let is_dump =
                    is_first && head.name.starts_with(b"IDirect3D") && !text.0.trim_ascii_end().ends_with(b";");
                return Err(if is_dump { ReadError::NoArgumentNames.into() } else { Failure::Syntax });
            };
            self.add_member(label);
            let place = if text.eat(b"?") { None } else { self.whole_value(&mut text, shapes, call)? };
            call.arguments.push(place);
            within_limit(call.arguments.len())?;
        }
        if text.eat(b"=") {
            call.result = self.whole_value(&mut text, shapes, call)?;
        }
        let has_note = text.eat(b"//");
        if !has_note && !text.0.is_empty() {
            return Err(Failure::Syntax);
        }
        call.complete = !text.0.trim_ascii_end().ends_with(b"incomplete");
        call.shape = self.shape(0, shapes)?;
        Ok(())
    }

    fn add_member(&mut self, name: &[u8]) {
        self.names.push(b' ');
        self.names.extend(name);
    }

    /// Takes the names from `start` on, and gives their shape.
    fn shape(&mut self, start: usize, shapes: &mut Shapes) -> Result<u32, ReadError> {
        let key = &self.names[start..];
        let shape = match self.known.get(key) {
            Some(&shape) => shape,
            None => {
                let mut members: Vec<_> = String::from_utf8_lossy(key).split(' ').map(String::from).collect();
                if members.iter().any(|name| name.len() > MAX_NAME) {
                    return Err(ReadError::Limit(MAX_NAME, "bytes in a name"));
                }
                let shape = shapes.add(Shape { name: members.remove(0), members })?;
                self.known.insert(key.to_vec(), shape);
                shape
            }
        };
        self.names.truncate(start);
        Ok(shape)
    }

    fn whole_value(
        &mut self,
        text: &mut Cursor<'_>,
        shapes: &mut Shapes,
        call: &mut Recorded,
    ) -> Result<Option<u16>, Failure> {
        let mark = call.mark();
        self.value(text, shapes, call, 0)?;
        Ok(call.keep(mark))
    }

    fn value(
        &mut self,
        text: &mut Cursor<'_>,
        shapes: &mut Shapes,
        call: &mut Recorded,
        depth: usize,
    ) -> Result<(), Failure> {
        too_deep(depth)?;
        let mark = call.mark();
        if text.eat(b"&") {
            call.push(Node::Opaque);
            self.value(text, shapes, call, depth + 1)?;
            call.close(mark, None);
        } else if text.eat(b"{") {
            call.push(Node::Opaque);
            let shape = self.items(text, shapes, call, depth + 1)?;
            call.close(mark, shape);
        } else if text.eat(b"\"") || text.eat(b"L\"") {
            text.0 = &text.0[string_length(text.0).ok_or(Failure::Syntax)? + 1..];
            call.push(Node::Opaque);
        } else {
            call.push(text.flags()?);
        }
        Ok(())
    }

    /// Reads up to a closing brace, and gives a shape if what it closes is a structure.
    fn items(
        &mut self,
        text: &mut Cursor<'_>,
        shapes: &mut Shapes,
        call: &mut Recorded,
        depth: usize,
    ) -> Result<Option<u32>, Failure> {
        let (start, mut count) = (self.names.len(), 0);
        let is_struct = text.clone().label().is_some();
        while !text.eat(b"}") {
            if count > 0 && !text.eat(b",") {
                return Err(Failure::Syntax);
            }
            count += 1;
            if is_struct {
                within_limit(count)?;
                self.add_member(text.label().ok_or(Failure::Syntax)?);
            }
            self.value(text, shapes, call, depth)?;
        }
        Ok(if is_struct { Some(self.shape(start, shapes)?) } else { None })
    }
}

fn within_limit(members: usize) -> Result<(), ReadError> {
    if members > MAX_MEMBERS { Err(ReadError::Limit(MAX_MEMBERS, "arguments or members")) } else { Ok(()) }
}
