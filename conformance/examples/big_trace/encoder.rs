//! Writes the binary form of a recording, packed with Snappy as apitrace packs it.

use std::collections::HashMap;
use std::io::{self, Write};

use flipcheck::api::Names;

const CHUNK_BYTES: usize = 1 << 20;

/// An argument or a result.
#[derive(Clone, Copy)]
pub(crate) enum Value<'a> {
    Null,
    Number(u32),
    Float(f32),
    Address(u64),
    Blob(&'a [u8]),
    Named(u32, &'static Names),
    Array(&'a [Value<'a>]),
    Struct(&'static str, &'a [Member<'a>]),
}

pub(crate) type Member<'a> = (&'static str, Value<'a>);

pub(crate) struct Encoder<W> {
    file: W,
    stream: Vec<u8>,
    signatures: HashMap<&'static str, u64>,
    pub(crate) calls: u64,
}

impl<W: Write> Encoder<W> {
    pub(crate) fn new(mut file: W) -> io::Result<Self> {
        file.write_all(b"at")?;
        Ok(Self { file, stream: vec![6, 6, 0], signatures: HashMap::new(), calls: 0 })
    }

    pub(crate) fn call(&mut self, name: &'static str, arguments: &[Member<'_>], result: Value<'_>) -> io::Result<()> {
        self.stream.extend([0, 0]);
        self.shape(name, arguments);
        for (index, &(_, value)) in (0..).zip(arguments) {
            self.stream.extend([1, index]);
            self.value(value);
        }
        self.stream.extend([0, 1]);
        self.uint(self.calls);
        self.stream.push(2);
        self.value(result);
        self.stream.push(0);
        self.calls += 1;
        while self.stream.len() >= CHUNK_BYTES {
            self.write_chunk(CHUNK_BYTES)?;
        }
        Ok(())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.write_chunk(self.stream.len())?;
        self.file.flush()
    }

    fn write_chunk(&mut self, length: usize) -> io::Result<()> {
        let packed = snap::raw::Encoder::new().compress_vec(self.stream.drain(..length).as_slice())?;
        self.file.write_all(&(packed.len() as u32).to_le_bytes())?;
        self.file.write_all(&packed)
    }

    fn uint(&mut self, mut value: u64) {
        while value >= 0x80 {
            self.stream.push(value as u8 | 0x80);
            value >>= 7;
        }
        self.stream.push(value as u8);
    }

    fn bytes(&mut self, bytes: &[u8]) {
        self.uint(bytes.len() as u64);
        self.stream.extend(bytes);
    }

    /// Writes a signature's id, and says whether its body must follow.
    fn is_new(&mut self, name: &'static str) -> bool {
        let next = self.signatures.len() as u64;
        let id = *self.signatures.entry(name).or_insert(next);
        self.uint(id);
        id == next
    }

    fn shape(&mut self, name: &'static str, members: &[Member<'_>]) {
        if self.is_new(name) {
            self.bytes(name.as_bytes());
            self.uint(members.len() as u64);
            members.iter().for_each(|(member, _)| self.bytes(member.as_bytes()));
        }
    }

    fn named(&mut self, value: u32, names: &'static Names) {
        let integer_tag: &[u8] = if names.flags { &[] } else { &[0x04] };
        self.stream.push(if names.flags { 0x0a } else { 0x09 });
        if self.is_new(names.what) {
            self.uint(names.entries.len() as u64);
            for &(name, constant) in names.entries {
                self.bytes(name.as_bytes());
                self.stream.extend(integer_tag);
                self.uint(constant.into());
            }
        }
        self.stream.extend(integer_tag);
        self.uint(value.into());
    }

    fn tagged(&mut self, tag: u8, number: u64) {
        self.stream.push(tag);
        self.uint(number);
    }

    fn value(&mut self, value: Value<'_>) {
        match value {
            Value::Null => self.stream.push(0x00),
            Value::Number(number) => self.tagged(0x04, number.into()),
            Value::Address(address) => self.tagged(0x0d, address),
            Value::Named(number, names) => self.named(number, names),
            Value::Float(number) => self.stream.extend([0x05].into_iter().chain(number.to_le_bytes())),
            Value::Blob(bytes) => {
                self.stream.push(0x08);
                self.bytes(bytes);
            }
            Value::Array(items) => {
                self.tagged(0x0b, items.len() as u64);
                items.iter().for_each(|&item| self.value(item));
            }
            Value::Struct(name, members) => {
                self.stream.push(0x0c);
                self.shape(name, members);
                members.iter().for_each(|&(_, member)| self.value(member));
            }
        }
    }
}
