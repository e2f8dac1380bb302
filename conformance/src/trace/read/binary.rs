//! The events of a binary recording.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::container::Blocks;
use super::record::{Node, Recorded, Shape, Shapes};
use super::{MAX_MEMBERS, MAX_NAME, MAX_OPEN_CALLS, ReadError, too_deep};

const NEWEST_VERSION: u64 = 6;

/// The unpacked stream, with its primitive encodings.
struct Bytes<'a> {
    blocks: Box<dyn Blocks + 'a>,
    block: Vec<u8>,
    at: usize,
}

impl Bytes<'_> {
    /// Whether there is another byte, which is then in `block`.
    #[inline]
    fn has_more(&mut self) -> Result<bool, ReadError> {
        if self.at < self.block.len() { Ok(true) } else { self.refill() }
    }

    #[cold]
    fn refill(&mut self) -> Result<bool, ReadError> {
        while self.blocks.next(&mut self.block)? {
            self.at = 0;
            if !self.block.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn byte(&mut self) -> Result<u8, ReadError> {
        if self.at >= self.block.len() && !self.refill()? {
            return Err(ReadError::CutOff);
        }
        self.at += 1;
        Ok(self.block[self.at - 1])
    }

    #[inline(always)]
    fn uint(&mut self) -> Result<u64, ReadError> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(value);
            }
        }
        Err(ReadError::Damaged("a number has more than 64 bits"))
    }

    fn int(&mut self) -> Result<u64, ReadError> {
        match self.byte()? {
            3 => Ok(self.uint()?.wrapping_neg()),
            4 => self.uint(),
            _ => Err(ReadError::Damaged("a constant is not an integer")),
        }
    }

    #[inline]
    fn array<const N: usize>(&mut self) -> Result<[u8; N], ReadError> {
        if let Some(&bytes) = self.block[self.at..].first_chunk() {
            self.at += N;
            return Ok(bytes);
        }
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.byte()?;
        }
        Ok(bytes)
    }

    fn skip(&mut self, mut length: u64) -> Result<(), ReadError> {
        while length > 0 {
            if !self.has_more()? {
                return Err(ReadError::CutOff);
            }
            let here = length.min((self.block.len() - self.at) as u64);
            self.at += here as usize;
            length -= here;
        }
        Ok(())
    }

    fn skip_string(&mut self) -> Result<(), ReadError> {
        let length = self.uint()?;
        self.skip(length)
    }

    fn name(&mut self) -> Result<String, ReadError> {
        let length = self.uint()?;
        if length > MAX_NAME as u64 {
            return Err(ReadError::Limit(MAX_NAME, "bytes in a name"));
        }
        let bytes = (0..length).map(|_| self.byte()).collect::<Result<Vec<_>, _>>()?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    fn shape(&mut self) -> Result<Shape, ReadError> {
        let (name, count) = (self.name()?, self.uint()?);
        if count > MAX_MEMBERS as u64 {
            return Err(ReadError::Limit(MAX_MEMBERS, "arguments or members"));
        }
        Ok(Shape { name, members: (0..count).map(|_| self.name()).collect::<Result<_, _>>()? })
    }
}

/// The signatures met so far, by id. Only the first mention of one has its body.
#[derive(Default)]
struct Signatures {
    calls: FxHashMap<u64, u32>,
    structs: FxHashMap<u64, u32>,
    enums: FxHashSet<u64>,
    flags: FxHashSet<u64>,
    frames: FxHashSet<u64>,
    /// Before version 3 an enumeration's signature is one constant.
    constants: FxHashMap<u64, u64>,
}

#[inline]
fn shape_of(bytes: &mut Bytes<'_>, known: &mut FxHashMap<u64, u32>, shapes: &mut Shapes) -> Result<u32, ReadError> {
    let id = bytes.uint()?;
    if let Some(&shape) = known.get(&id) {
        return Ok(shape);
    }
    let shape = shapes.add(bytes.shape()?)?;
    known.insert(id, shape);
    Ok(shape)
}

/// Reads a signature's id, and says whether its body follows.
#[inline]
fn is_new(bytes: &mut Bytes<'_>, known: &mut FxHashSet<u64>, shapes: &mut Shapes) -> Result<bool, ReadError> {
    let id = bytes.uint()?;
    if known.contains(&id) {
        return Ok(false);
    }
    shapes.charge(0)?;
    Ok(known.insert(id))
}

pub(super) struct Parser<'a> {
    pub(super) program: Option<String>,
    bytes: Bytes<'a>,
    version: u64,
    signatures: Signatures,
    entered: u64,
    /// The calls that have begun and not ended, oldest first.
    open: VecDeque<Box<Recorded>>,
    #[allow(clippy::vec_box, reason = "they move to and from `open`, once a call")]
    spare: Vec<Box<Recorded>>,
    /// How the stream ended, kept until the open calls are given out.
    end: Option<Result<(), ReadError>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(blocks: Box<dyn Blocks + 'a>) -> Result<Self, ReadError> {
        let mut parser = Self {
            program: None,
            bytes: Bytes { blocks, block: Vec::new(), at: 0 },
            version: 0,
            signatures: Signatures::default(),
            entered: 0,
            open: VecDeque::new(),
            spare: Vec::new(),
            end: None,
        };
        // Brotli has no signature, so a file of any other kind gets as far as this.
        match parser.header() {
            Err(ReadError::Damaged(_) | ReadError::CutOff) => Err(ReadError::NoTrace),
            result => result.map(|()| parser),
        }
    }

    fn header(&mut self) -> Result<(), ReadError> {
        const PLAUSIBLE_VERSIONS: u64 = 32;
        self.version = self.bytes.uint()?;
        match self.version {
            1..NEWEST_VERSION => return Ok(()),
            NEWEST_VERSION => self.bytes.uint()?,
            7..PLAUSIBLE_VERSIONS => return Err(ReadError::Version(self.version)),
            _ => return Err(ReadError::NoTrace),
        };
        loop {
            match self.bytes.name()?.as_str() {
                "" => return Ok(()),
                "process.name" => self.program = Some(self.bytes.name()?),
                _ => self.bytes.skip_string()?,
            }
        }
    }

    pub(super) fn read(&mut self, shapes: &mut Shapes, record: &mut Recorded) -> Result<bool, ReadError> {
        if self.end.is_none() {
            match self.next_ended(shapes) {
                Ok(Some(call)) => return Ok(self.give(call, record)),
                other => self.end = Some(other.map(drop)),
            }
        }
        match self.open.pop_front() {
            Some(call) => Ok(self.give(call, record)),
            None => self.end.replace(Ok(())).transpose().map(|_| false),
        }
    }

    fn give(&mut self, mut call: Box<Recorded>, record: &mut Recorded) -> bool {
        std::mem::swap(&mut *call, record);
        self.spare.push(call);
        true
    }

    fn next_ended(&mut self, shapes: &mut Shapes) -> Result<Option<Box<Recorded>>, ReadError> {
        while self.bytes.has_more()? {
            let ended = match self.bytes.byte()? {
                0 => self.enter(shapes)?,
                1 => self.leave(shapes)?,
                _ => return Err(ReadError::Damaged("an event is of no known kind")),
            };
            if ended.is_some() {
                return Ok(ended);
            }
        }
        Ok(None)
    }

    /// Opens a call, and gives the oldest if that makes too many.
    fn enter(&mut self, shapes: &mut Shapes) -> Result<Option<Box<Recorded>>, ReadError> {
        let mut call = self.spare.pop().unwrap_or_default();
        call.clear();
        call.number = self.entered;
        self.entered += 1;
        call.thread = if self.version >= 4 { Some(self.bytes.uint()?) } else { None };
        call.shape = shape_of(&mut self.bytes, &mut self.signatures.calls, shapes)?;
        call.arguments.resize(shapes.get(call.shape).members.len(), None);
        self.details(shapes, &mut call)?;
        self.open.push_back(call);
        Ok(if self.open.len() > MAX_OPEN_CALLS { self.open.pop_front() } else { None })
    }

    fn leave(&mut self, shapes: &mut Shapes) -> Result<Option<Box<Recorded>>, ReadError> {
        let number = self.bytes.uint()?;
        if number >= self.entered {
            return Err(ReadError::Damaged("a call ends that never began"));
        }
        let place = self.open.iter().rposition(|call| call.number == number);
        let Some(mut call) = place.and_then(|place| self.open.remove(place)) else {
            return self.details(shapes, &mut Recorded::default()).map(|()| None);
        };
        if let Err(error) = self.details(shapes, &mut call) {
            call.result = None;
            self.open.push_back(call);
            return Err(error);
        }
        call.complete = true;
        Ok(Some(call))
    }

    fn details(&mut self, shapes: &mut Shapes, call: &mut Recorded) -> Result<(), ReadError> {
        loop {
            let mark = call.mark();
            match self.bytes.byte()? {
                0 => return Ok(()),
                1 => {
                    let index = self.bytes.uint()?;
                    self.value(shapes, call, 0)?;
                    let place = call.keep(mark);
                    if let Some(argument) = usize::try_from(index).ok().and_then(|at| call.arguments.get_mut(at)) {
                        *argument = place;
                    }
                }
                2 => {
                    self.value(shapes, call, 0)?;
                    call.result = call.keep(mark);
                }
                3 => call.thread = Some(self.bytes.uint()?),
                4 => (0..self.bytes.uint()?).try_for_each(|_| self.skip_frame(shapes))?,
                5 => drop(self.bytes.uint()?),
                _ => return Err(ReadError::Damaged("a part of a call is of no known kind")),
            }
        }
    }

    fn skip_frame(&mut self, shapes: &mut Shapes) -> Result<(), ReadError> {
        if !is_new(&mut self.bytes, &mut self.signatures.frames, shapes)? {
            return Ok(());
        }
        loop {
            match self.bytes.byte()? {
                0 => return Ok(()),
                1..=3 => self.bytes.skip_string()?,
                4 | 5 => drop(self.bytes.uint()?),
                _ => return Err(ReadError::Damaged("a part of a backtrace is of no known kind")),
            }
        }
    }

    /// Numbers, which most values are, need no call.
    #[inline(always)]
    fn value(&mut self, shapes: &mut Shapes, call: &mut Recorded, depth: usize) -> Result<(), ReadError> {
        let node = match self.bytes.byte()? {
            0x00 => Node::Null,
            0x04 => Node::Integer(self.bytes.uint()?),
            0x05 => Node::Float(f32::from_le_bytes(self.bytes.array()?).into()),
            0x0d => Node::Address(self.bytes.uint()?),
            tag @ (0x0b | 0x0c | 0x0e) => return self.compound(tag, shapes, call, depth + 1),
            tag => self.scalar(tag, shapes)?,
        };
        call.push(node);
        Ok(())
    }

    fn scalar(&mut self, tag: u8, shapes: &mut Shapes) -> Result<Node, ReadError> {
        let bytes = &mut self.bytes;
        Ok(match tag {
            0x01 | 0x02 => Node::Integer((tag - 1).into()),
            0x03 => Node::Integer(bytes.uint()?.wrapping_neg()),
            0x06 => Node::Float(f64::from_le_bytes(bytes.array()?)),
            0x07 | 0x08 => bytes.skip_string().map(|()| Node::Opaque)?,
            0x09 if self.version < 3 => Node::Integer(self.old_constant(shapes)?),
            0x09 => {
                if is_new(bytes, &mut self.signatures.enums, shapes)? {
                    (0..bytes.uint()?).try_for_each(|_| bytes.skip_string().and_then(|()| bytes.int().map(drop)))?;
                }
                Node::Integer(bytes.int()?)
            }
            0x0a => {
                if is_new(bytes, &mut self.signatures.flags, shapes)? {
                    (0..bytes.uint()?).try_for_each(|_| bytes.skip_string().and_then(|()| bytes.uint().map(drop)))?;
                }
                Node::Integer(bytes.uint()?)
            }
            0x0f => (0..bytes.uint()?).try_for_each(|_| bytes.uint().map(drop)).map(|()| Node::Opaque)?,
            _ => return Err(ReadError::Damaged("a value is of no known type")),
        })
    }

    fn old_constant(&mut self, shapes: &mut Shapes) -> Result<u64, ReadError> {
        let id = self.bytes.uint()?;
        if let Some(&value) = self.signatures.constants.get(&id) {
            return Ok(value);
        }
        shapes.charge(0)?;
        self.bytes.skip_string()?;
        let value = self.bytes.int()?;
        self.signatures.constants.insert(id, value);
        Ok(value)
    }

    fn compound(&mut self, tag: u8, shapes: &mut Shapes, call: &mut Recorded, depth: usize) -> Result<(), ReadError> {
        too_deep(depth)?;
        let mark = call.mark();
        let (shape, count) = match tag {
            0x0b => (None, self.bytes.uint()?),
            0x0c => {
                let shape = shape_of(&mut self.bytes, &mut self.signatures.structs, shapes)?;
                (Some(shape), shapes.get(shape).members.len() as u64)
            }
            // Two views of one thing: a dump shows the first.
            _ => {
                self.value(shapes, call, depth)?;
                let second = call.mark();
                return self.value(shapes, call, depth).map(|()| call.rewind(second));
            }
        };
        call.push(Node::Opaque);
        for _ in 0..count {
            self.value(shapes, call, depth)?;
        }
        call.close(mark, shape);
        Ok(())
    }
}
