//! One recorded call, the same from either form of recording.

use std::fmt;

use super::{MAX_SIGNATURE_BYTES, MAX_VALUES, ReadError};

/// The names of a call and its arguments, or of a structure's members.
#[derive(Debug)]
pub(super) struct Shape {
    pub(super) name: String,
    pub(super) members: Vec<String>,
}

/// Every shape met so far.
#[derive(Debug, Default)]
pub(super) struct Shapes {
    all: Vec<Shape>,
    bytes: usize,
}

impl Shapes {
    /// Counts one more entry of a signature table, and its names, against the limit.
    pub(super) fn charge(&mut self, names: usize) -> Result<(), ReadError> {
        const ENTRY_BYTES: usize = 48;
        self.bytes += ENTRY_BYTES + names;
        if self.bytes > MAX_SIGNATURE_BYTES {
            return Err(ReadError::Limit(MAX_SIGNATURE_BYTES, "bytes of signatures"));
        }
        Ok(())
    }

    pub(super) fn add(&mut self, shape: Shape) -> Result<u32, ReadError> {
        shape.members.iter().chain([&shape.name]).try_for_each(|name| self.charge(name.len()))?;
        self.all.push(shape);
        Ok(self.all.len() as u32 - 1)
    }

    pub(super) fn get(&self, index: u32) -> &Shape {
        &self.all[index as usize]
    }
}

/// One value in a flat list. An array or a structure is followed by the `span` nodes inside it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Node {
    Null,
    /// Negative numbers wrap.
    Integer(u64),
    Address(u64),
    Float(f64),
    /// A string, a blob, a constant of unknown value, or more than is kept.
    Opaque,
    Array {
        span: u32,
    },
    Struct {
        shape: u32,
        span: u32,
    },
}

/// The storage of one call, reused from call to call so that reading allocates nothing.
#[derive(Debug, Default)]
pub(super) struct Recorded {
    pub(super) number: u64,
    pub(super) thread: Option<u64>,
    pub(super) missing_before: u64,
    pub(super) complete: bool,
    pub(super) shape: u32,
    /// Where each argument starts in `nodes`.
    pub(super) arguments: Vec<Option<u16>>,
    pub(super) result: Option<u16>,
    nodes: Vec<Node>,
    overflowed: bool,
}

impl Recorded {
    pub(super) fn clear(&mut self) {
        self.arguments.clear();
        self.nodes.clear();
        (self.result, self.thread, self.missing_before, self.complete) = (None, None, 0, false);
        self.overflowed = false;
    }

    /// Whether the result is a name of no known value, as one that is cut short is.
    pub(super) fn has_unknown_result(&self) -> bool {
        self.result.is_some_and(|place| matches!(self.nodes[usize::from(place)], Node::Opaque))
    }

    /// Where the next node will go.
    pub(super) fn mark(&self) -> usize {
        self.nodes.len()
    }

    #[inline]
    pub(super) fn push(&mut self, node: Node) {
        if self.nodes.len() < MAX_VALUES { self.nodes.push(node) } else { self.overflowed = true }
    }

    /// Makes the node pushed at `mark` the array or structure of those pushed since.
    pub(super) fn close(&mut self, mark: usize, shape: Option<u32>) {
        if let Some((head, inside)) = self.nodes[mark..].split_first_mut() {
            let span = inside.len() as u32;
            *head = shape.map_or(Node::Array { span }, |shape| Node::Struct { shape, span });
        }
    }

    pub(super) fn rewind(&mut self, mark: usize) {
        self.nodes.truncate(mark);
    }

    /// Ends the argument or result begun at `mark`, and gives its place unless it was too large to keep.
    #[inline]
    pub(super) fn keep(&mut self, mark: usize) -> Option<u16> {
        if std::mem::take(&mut self.overflowed) {
            self.rewind(mark);
            return None;
        }
        Some(mark as u16)
    }
}

/// One recorded call.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    shapes: &'a Shapes,
    call: &'a Recorded,
}

impl<'a> Record<'a> {
    pub(super) fn new(shapes: &'a Shapes, call: &'a Recorded) -> Self {
        Self { shapes, call }
    }

    /// apitrace's number for the call.
    pub fn number(self) -> u64 {
        self.call.number
    }

    /// The thread, unless a dump left it out.
    pub fn thread(self) -> Option<u64> {
        self.call.thread
    }

    /// How many calls a dump left out just before this one.
    pub fn missing_before(self) -> u64 {
        self.call.missing_before
    }

    /// Whether the call returned.
    pub fn is_complete(self) -> bool {
        self.call.complete
    }

    /// A small number that calls share only if they have the same name and argument names.
    pub fn signature(self) -> usize {
        self.call.shape as usize
    }

    /// `Interface::Method`, or a function's name.
    pub fn name(self) -> &'a str {
        &self.shapes.get(self.call.shape).name
    }

    /// The name of each argument.
    pub fn argument_names(self) -> &'a [String] {
        &self.shapes.get(self.call.shape).members
    }

    /// The argument at `index`, where `this` is 0, if it was recorded.
    #[inline]
    pub fn argument(self, index: usize) -> Option<Value<'a>> {
        self.value(*self.call.arguments.get(index)?)
    }

    /// The argument called `name`, if it was recorded.
    pub fn named(self, name: &str) -> Option<Value<'a>> {
        self.argument(self.argument_names().iter().position(|known| known == name)?)
    }

    /// The arguments that were recorded.
    pub fn arguments(self) -> impl Iterator<Item = Value<'a>> {
        self.call.arguments.iter().filter_map(move |&place| self.value(place))
    }

    /// What the call returned.
    #[inline]
    pub fn result(self) -> Option<Value<'a>> {
        self.value(self.call.result)
    }

    #[inline]
    fn value(self, place: Option<u16>) -> Option<Value<'a>> {
        Some(Value::first(self.shapes, &self.call.nodes[usize::from(place?)..])?.0)
    }
}

/// An argument, a result, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    shapes: &'a Shapes,
    node: Node,
    inside: &'a [Node],
}

impl<'a> Value<'a> {
    /// The first value of `nodes`, and the nodes after it.
    #[inline]
    fn first(shapes: &'a Shapes, nodes: &'a [Node]) -> Option<(Self, &'a [Node])> {
        let (&node, rest) = nodes.split_first()?;
        let (inside, rest) = match node {
            Node::Array { span } | Node::Struct { span, .. } => rest.split_at_checked(span as usize)?,
            _ => (&[][..], rest),
        };
        Some((Self { shapes, node, inside }, rest))
    }

    /// Whether it is a null pointer or handle.
    pub fn is_null(self) -> bool {
        matches!(self.node, Node::Null)
    }

    /// A number, constant, set of flags or address. A negative number wraps.
    #[inline]
    pub fn integer(self) -> Option<u64> {
        match self.node {
            Node::Null => Some(0),
            Node::Integer(value) | Node::Address(value) => Some(value),
            _ => None,
        }
    }

    /// The low 32 bits of [`Value::integer`].
    #[inline]
    pub fn word(self) -> Option<u32> {
        self.integer().map(|value| value as u32)
    }

    /// An address other than NULL. In text, flags without a name look the same.
    #[inline]
    pub fn address(self) -> Option<u64> {
        if let Node::Address(address @ 1..) = self.node { Some(address) } else { None }
    }

    /// A real number. Text prints a whole one as an integer.
    pub fn float(self) -> Option<f32> {
        match self.node {
            Node::Float(value) => Some(value as f32),
            Node::Integer(value) => Some(value as i64 as f32),
            _ => None,
        }
    }

    /// Whether it is an array, or a pointer to one value.
    pub fn is_array(self) -> bool {
        matches!(self.node, Node::Array { .. })
    }

    /// An array's elements, or a structure's members.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let mut rest = self.inside;
        std::iter::from_fn(move || {
            let (item, after) = Self::first(self.shapes, rest)?;
            rest = after;
            Some(item)
        })
    }

    /// What a pointer points to.
    pub fn pointee(self) -> Option<Self> {
        self.items().next().filter(|_| self.is_array())
    }

    /// The member called `name`, of a structure or through a pointer to one.
    pub fn member(self, name: &str) -> Option<Self> {
        let Node::Struct { shape, .. } = self.node else { return self.pointee()?.member(name) };
        self.items().nth(self.shapes.get(shape).members.iter().position(|known| known == name)?)
    }
}

/// Prints as `apitrace dump` does, but with every constant as its low 32 bits, and `_` for what is not kept.
impl fmt::Display for Record<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}(", self.number(), self.name())?;
        for (index, name) in self.argument_names().iter().enumerate() {
            write!(f, "{}{name} = ", if index == 0 { "" } else { ", " })?;
            match self.argument(index) {
                Some(value) => write!(f, "{value}")?,
                None => f.write_str("?")?,
            }
        }
        f.write_str(")")?;
        self.result().map_or(Ok(()), |result| write!(f, " = {result}"))?;
        f.write_str(if self.is_complete() { "" } else { " // incomplete" })
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = match self.node {
            Node::Null => return f.write_str("NULL"),
            Node::Integer(value) | Node::Address(value) => return write!(f, "{}", value as u32),
            Node::Float(value) => return write!(f, "{}", value as f32),
            Node::Opaque => return f.write_str("_"),
            Node::Array { .. } => &[][..],
            Node::Struct { shape, .. } => &self.shapes.get(shape).members,
        };
        f.write_str("{")?;
        for (index, item) in self.items().enumerate() {
            f.write_str(if index == 0 { "" } else { ", " })?;
            names.get(index).map_or(Ok(()), |name| write!(f, "{name} = "))?;
            write!(f, "{item}")?;
        }
        f.write_str("}")
    }
}
