//! Where rows of bytes lie in a buffer.

use ash::vk;

use super::batch::BINDING_ALIGNMENT;
use super::buffer::Buffer;
use crate::engine::Span;

/// A buffer that holds a surface. Its rows are padded only to whole words, so that whole rows are contiguous.
pub(super) struct Plane {
    pub(super) buffer: Buffer,
    pub(super) row_bytes: usize,
}

/// Rows that start at any byte, a whole number of words apart.
#[derive(Clone, Copy)]
pub(super) struct Rows<'a> {
    pub(super) raw: vk::Buffer,
    /// For ordering commands. Staged bytes have none: the device only reads them.
    pub(super) owner: Option<&'a Buffer>,
    pub(super) start: u64,
    pub(super) pitch: u64,
    pub(super) bytes: u64,
    pub(super) count: u64,
    /// Whether the bytes between one row and the next are only padding.
    pub(super) whole: bool,
}

pub(super) const fn pitch_of(row_bytes: usize) -> usize {
    row_bytes.next_multiple_of(4)
}

impl Plane {
    pub(super) fn rows(&self, span: Span) -> Rows<'_> {
        let start = span.top as u64 * pitch_of(self.row_bytes) as u64 + span.left as u64;
        Rows {
            owner: Some(&self.buffer),
            pitch: pitch_of(self.row_bytes) as u64,
            whole: span.bytes == self.row_bytes,
            ..Rows::packed(self.buffer.raw, start, span)
        }
    }
}

impl Rows<'_> {
    /// Rows of the size of `span`, with only padding between them.
    pub(super) fn packed(raw: vk::Buffer, start: u64, span: Span) -> Self {
        let [pitch, bytes, count] = [pitch_of(span.bytes), span.bytes, span.rows].map(|value| value as u64);
        Self { raw, owner: None, start, pitch, bytes, count, whole: true }
    }

    /// The words that hold the rows, and the byte of that binding at which the first row starts.
    pub(super) fn binding(&self) -> (vk::DescriptorBufferInfo, u32) {
        let offset = self.start - self.start % BINDING_ALIGNMENT;
        let end = (self.start + (self.count - 1) * self.pitch + self.bytes).next_multiple_of(4);
        (vk::DescriptorBufferInfo { buffer: self.raw, offset, range: end - offset }, (self.start - offset) as u32)
    }
}
