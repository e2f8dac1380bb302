//! Surfaces as rows of bytes.

use flipcheck_api::{Format, Image, Rect, Size};

/// The size of a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    /// Bytes in a row, without padding.
    pub bytes: usize,
    /// Rows. NV12's chroma rows follow its luma rows.
    pub rows: usize,
}

impl Extent {
    pub(super) fn of(format: Format, size: Size) -> Self {
        let (bytes, rows) = Image::layout(format, size).expect("surfaces have formats with a known layout");
        Self { bytes, rows }
    }

    /// All of it.
    pub const fn span(self) -> Span {
        Span { left: 0, top: 0, bytes: self.bytes, rows: self.rows }
    }
}

/// A rectangle of bytes in a buffer. It can start and end at any byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first byte in each row.
    pub left: usize,
    /// The first row.
    pub top: usize,
    /// Bytes in each row.
    pub bytes: usize,
    /// Rows.
    pub rows: usize,
}

impl Span {
    /// The bytes of `rect`, widened to whole chroma blocks: one span, or for NV12 the luma and then the chroma.
    pub(super) fn planes(format: Format, size: Size, rect: Rect) -> impl Iterator<Item = Self> + use<> {
        let [left, top, right, bottom] = [rect.left, rect.top, rect.right, rect.bottom].map(|edge| edge as usize);
        let paired = matches!(format, Format::YUY2 | Format::UYVY | Format::NV12);
        let (left, right) = if paired { (left & !1, right.next_multiple_of(2)) } else { (left, right) };
        let pixel = pixel_bytes(format);
        let first = Self { left: left * pixel, top, bytes: (right - left) * pixel, rows: bottom - top };
        let chroma = Self { top: size.height as usize + top / 2, rows: first.rows.div_ceil(2), ..first };
        std::iter::once(first).chain((format == Format::NV12).then_some(chroma))
    }
}

pub(super) fn pixel_bytes(format: Format) -> usize {
    format.bytes_per_pixel().expect("surfaces have formats with a known layout") as usize
}

/// What a fill writes: a chequerboard of two little-endian words, which are usually the same.
///
/// Byte `x` of row `y`, both counted from the buffer's start, takes byte `x % 4` of
/// `words[(x / CELL_BYTES + y / CELL_ROWS) % 2]`, in the bits that are set in byte `x % 4` of `mask`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Paint {
    /// The words of the even and the odd cells.
    pub words: [u32; 2],
    /// The bits that are written.
    pub mask: u32,
}

impl Paint {
    /// The width of a cell.
    pub const CELL_BYTES: usize = 16;
    /// The height of a cell.
    pub const CELL_ROWS: usize = 4;

    /// One word everywhere.
    pub const fn solid(word: u32) -> Self {
        Self { words: [word; 2], mask: !0 }
    }

    /// The word that it writes everywhere and whole, if there is one.
    pub fn as_solid(self) -> Option<u32> {
        (self == Self::solid(self.words[0])).then_some(self.words[0])
    }
}

/// One pixel's bits, repeated to fill a word.
pub(super) fn repeated(format: Format, bits: u32) -> u32 {
    match pixel_bytes(format) {
        1 => (bits & 0xff) * 0x0101_0101,
        2 => (bits & 0xffff) * 0x0001_0001,
        _ => bits,
    }
}

/// Copies as many bytes and rows as `span` has. Each side comes with its pitch.
pub(super) fn copy_rows((from, from_pitch): (&[u8], usize), (to, to_pitch): (&mut [u8], usize), span: Span) {
    let unbroken = from_pitch == span.bytes && to_pitch == span.bytes;
    let (bytes, rows) = if unbroken { (span.bytes * span.rows, 1) } else { (span.bytes, span.rows) };
    for row in 0..rows {
        to[row * to_pitch..][..bytes].copy_from_slice(&from[row * from_pitch..][..bytes]);
    }
}
