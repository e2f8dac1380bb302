//! Finds the records among the lines of `apitrace dump` text, and the calls that it leaves out.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use super::record::{Recorded, Shapes};
use super::syntax::{Failure, Head, Syntax, string_length};
use super::{MAX_BLOCK, MAX_OPEN_CALLS, ReadError};

struct Lines<'a> {
    source: Box<dyn BufRead + 'a>,
    /// Lines that were taken for the rest of a string, and were not.
    returned: VecDeque<u8>,
}

impl Lines<'_> {
    /// Adds the next line to `text`, without its colour codes. Gives false at the end.
    fn append(&mut self, text: &mut Vec<u8>) -> Result<bool, ReadError> {
        let start = text.len();
        if !self.returned.is_empty() {
            return Ok(self.returned.read_until(b'\n', text)? > 0);
        }
        let length = self.source.by_ref().take(MAX_BLOCK as u64 + 1).read_until(b'\n', text)?;
        if length > MAX_BLOCK {
            return Err(ReadError::Limit(MAX_BLOCK, "bytes in a line"));
        }
        if memchr::memchr(0x1b, &text[start..]).is_some() {
            let plain = anstream::adapter::strip_bytes(&text[start..]).into_vec();
            text.splice(start.., plain);
        }
        // Text copied from a web page has no-break spaces.
        if !text[start..].is_ascii() {
            let spaced = String::from_utf8_lossy(&text[start..]).replace('\u{a0}', " ");
            text.splice(start.., spaced.into_bytes());
        }
        Ok(length > 0)
    }

    fn give_back(&mut self, text: &[u8]) {
        text.iter().rev().for_each(|&byte| self.returned.push_front(byte));
    }
}

/// Whether a string is open at the end of `line`, given whether one was at its start.
fn ends_in_string(mut line: &[u8], mut inside: bool) -> bool {
    while let Some(quote) = if inside { string_length(line) } else { memchr::memchr(b'"', line) } {
        (line, inside) = (&line[quote + 1..], !inside);
    }
    inside
}

pub(super) struct Parser<'a> {
    pub(super) program: Option<String>,
    lines: Lines<'a>,
    syntax: Syntax,
    text: Vec<u8>,
    /// The number that a record without one gets.
    counted: u64,
    /// One more than the highest number given out.
    expected: u64,
    /// Records read early, to tell a call that ends late from one that is missing.
    ahead: VecDeque<Recorded>,
    /// How the text ended, kept until `ahead` is given out.
    end: Option<Result<(), ReadError>>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(source: Box<dyn Read + 'a>) -> Self {
        let decoded = encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(source);
        Self {
            program: None,
            lines: Lines { source: Box::new(BufReader::with_capacity(64 << 10, decoded)), returned: VecDeque::new() },
            syntax: Syntax::default(),
            text: Vec::new(),
            counted: 0,
            expected: 0,
            ahead: VecDeque::new(),
            end: None,
        }
    }

    pub(super) fn read(&mut self, shapes: &mut Shapes, record: &mut Recorded) -> Result<bool, ReadError> {
        if let Some(next) = self.ahead.pop_front() {
            *record = next;
        } else if !self.advance(shapes, record) {
            return self.end.replace(Ok(())).transpose().map(|_| false);
        }
        if record.number > self.expected {
            record.missing_before = self.count_missing(self.expected..record.number, shapes);
        }
        self.expected = self.expected.max(record.number.saturating_add(1));
        Ok(true)
    }

    fn count_missing(&mut self, skipped: std::ops::Range<u64>, shapes: &mut Shapes) -> u64 {
        let late = self.ahead.iter().filter(|call| skipped.contains(&call.number)).count();
        let mut missing = (skipped.end - skipped.start).saturating_sub(late as u64);
        while missing > 0 && self.ahead.len() < MAX_OPEN_CALLS {
            let mut call = Recorded::default();
            if !self.advance(shapes, &mut call) {
                break;
            }
            missing -= u64::from(skipped.contains(&call.number));
            self.ahead.push_back(call);
        }
        missing
    }

    /// Reads a record, or notes in `end` why there is none.
    fn advance(&mut self, shapes: &mut Shapes, record: &mut Recorded) -> bool {
        while self.end.is_none() {
            match self.line(shapes, record) {
                Ok(true) => return true,
                Ok(false) => {}
                Err(error) => self.end = Some(Err(error)),
            }
        }
        false
    }

    /// Reads the record that starts on the next line, if one does.
    fn line(&mut self, shapes: &mut Shapes, record: &mut Recorded) -> Result<bool, ReadError> {
        self.text.clear();
        if !self.lines.append(&mut self.text)? {
            self.end = Some(Ok(()));
            return Ok(false);
        }
        let Some(number) = Head::of(&self.text).map(|head| head.number) else {
            self.note_program();
            return Ok(false);
        };
        let first_line = self.text.len();
        self.finish_strings()?;
        match Head::of(&self.text).map_or(Err(Failure::Syntax), |head| self.syntax.record(head, shapes, record)) {
            Ok(()) if !self.text.ends_with(b"\n") && record.has_unknown_result() => Err(ReadError::CutOff),
            Ok(()) => {
                record.number = number.unwrap_or(self.counted);
                self.counted = record.number.saturating_add(1);
                Ok(true)
            }
            Err(Failure::Fatal(error)) => Err(error),
            Err(Failure::Syntax) if number.is_some() && !self.text[..first_line].ends_with(b"\n") => {
                Err(ReadError::CutOff)
            }
            // A filter by line leaves strings unclosed, and what follows them is not theirs.
            Err(Failure::Syntax) => {
                self.lines.give_back(&self.text[first_line..]);
                Ok(false)
            }
        }
    }

    fn finish_strings(&mut self) -> Result<(), ReadError> {
        let (mut start, mut inside) = (0, false);
        loop {
            inside = ends_in_string(&self.text[start..], inside);
            start = self.text.len();
            if !inside || start > MAX_BLOCK || !self.lines.append(&mut self.text)? {
                return Ok(());
            }
        }
    }

    fn note_program(&mut self) {
        let quoted = self.text.trim_ascii().strip_prefix(b"// process.name = \"");
        if let Some(name) = quoted.and_then(|rest| rest.strip_suffix(b"\"")) {
            self.program = Some(String::from_utf8_lossy(name).replace("\\\\", "\\"));
        }
    }
}
