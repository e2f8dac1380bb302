//! Rows of bytes in the host's memory.

use super::vectors::SLACK;
use crate::engine::{Extent, Span};

const CACHE_LINE: usize = 64;

/// Bytes that start on a cache line and are followed by [`SLACK`].
#[derive(Default)]
pub(super) struct Aligned {
    bytes: Vec<u8>,
    start: usize,
}

impl Aligned {
    /// Zeroed memory comes untouched from the system, so a page costs nothing until it is written.
    fn new(length: usize) -> Option<Self> {
        let bytes: Vec<u8> = bytemuck::allocation::try_zeroed_vec(length.checked_add(CACHE_LINE + SLACK)?).ok()?;
        Some(Self { start: bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE, bytes })
    }

    /// At least `length` bytes and the slack, with any contents.
    pub(super) fn reserve(&mut self, length: usize) -> &mut [u8] {
        if self.bytes.len() < self.start + length + SLACK {
            *self = Self::new(length.next_power_of_two()).expect("there is memory for a few rows");
        }
        &mut self.bytes[self.start..]
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

/// A buffer whose rows start on cache lines.
pub(super) struct Storage {
    memory: Aligned,
    pub(super) pitch: usize,
}

impl Storage {
    pub(super) fn new(extent: Extent) -> Option<Self> {
        let pitch = pitch_for(extent.bytes);
        Some(Self { memory: Aligned::new(pitch.checked_mul(extent.rows)?)?, pitch })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        self.memory.bytes()
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.memory.bytes[self.memory.start..]
    }

    /// The bytes from the start of `span` on, and the pitch.
    pub(super) fn at(&self, span: Span) -> (&[u8], usize) {
        (&self.bytes()[span.top * self.pitch + span.left..], self.pitch)
    }

    pub(super) fn at_mut(&mut self, span: Span) -> (&mut [u8], usize) {
        let pitch = self.pitch;
        (&mut self.bytes_mut()[span.top * pitch + span.left..], pitch)
    }
}

/// Whole cache lines, but not a multiple of 2048 bytes, which would crowd a column's pixels into two cache sets.
pub(super) fn pitch_for(bytes: usize) -> usize {
    let pitch = bytes.next_multiple_of(CACHE_LINE);
    if pitch.is_multiple_of(2048) { pitch + CACHE_LINE } else { pitch }
}

/// Copies as many bytes and rows as `span` has. Each side comes with its pitch.
pub(super) fn copy_rows((from, from_pitch): (&[u8], usize), (to, to_pitch): (&mut [u8], usize), span: Span) {
    let unbroken = from_pitch == span.bytes && to_pitch == span.bytes;
    let (bytes, rows) = if unbroken { (span.bytes * span.rows, 1) } else { (span.bytes, span.rows) };
    for row in 0..rows {
        to[row * to_pitch..][..bytes].copy_from_slice(&from[row * from_pitch..][..bytes]);
    }
}
