//! Exchanging rows and columns, in squares that stay in registers.

use fearless_simd::{Level, dispatch, prelude::*, u16x16, u32x16};

use super::vectors::{load, store};

/// The side of a square.
pub(super) const SIDE: usize = 16;

/// Up to [`SIDE`] rows that are to become columns.
pub(super) struct Strip<'a> {
    pub(super) bytes: &'a [u8],
    /// Where each row starts. Those that do not count are read all the same.
    pub(super) starts: [usize; SIDE],
    pub(super) pixel_bytes: usize,
    pub(super) rows: usize,
    pub(super) columns: usize,
    /// Whether the first column becomes the last row.
    pub(super) backwards: bool,
}

impl Strip<'_> {
    /// Writes each column as a row of `out`.
    pub(super) fn transpose(&self, level: Level, out: &mut [u8], pitch: usize) {
        match self.pixel_bytes {
            2 => dispatch!(level, simd => self.squares::<_, u16x16<_>>(simd, out, pitch)),
            _ => dispatch!(level, simd => self.squares::<_, u32x16<_>>(simd, out, pitch)),
        }
    }

    #[inline(always)]
    fn squares<S: Simd, V: SimdBase<S>>(&self, simd: S, out: &mut [u8], pitch: usize) {
        let (vector, length) = (V::ByteVector::LEN, self.rows * self.pixel_bytes);
        let place = |column: usize| if self.backwards { self.columns - 1 - column } else { column } * pitch;
        for (index, first) in (0..self.columns).step_by(SIDE).enumerate() {
            let mut square: [V; SIDE] = [load(simd, self.bytes); SIDE];
            for (pixels, start) in square.iter_mut().zip(&self.starts) {
                *pixels = load(simd, &self.bytes[start + index * vector..]);
            }
            let square = shuffle(shuffle(shuffle(shuffle(square))));
            if self.rows == SIDE && first + SIDE <= self.columns {
                for (column, &pixels) in square.iter().enumerate() {
                    store(pixels, &mut out[place(first + column)..][..vector]);
                }
            } else {
                for (column, &pixels) in { square }.iter().enumerate().take(self.columns - first) {
                    store(pixels, &mut out[place(first + column)..][..length]);
                }
            }
        }
    }
}

/// A perfect shuffle turns each pixel's 8-bit place by one bit, so four exchange its row and its column.
#[inline(always)]
fn shuffle<S: Simd, V: SimdBase<S>>(square: [V; SIDE]) -> [V; SIDE] {
    let mut shuffled = square;
    for row in 0..SIDE / 2 {
        (shuffled[2 * row], shuffled[2 * row + 1]) = square[row].interleave(square[row + SIDE / 2]);
    }
    shuffled
}
