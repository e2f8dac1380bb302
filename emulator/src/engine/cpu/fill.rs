//! Painting, and writing through a colour key.

use fearless_simd::{Level, dispatch, prelude::*, u32x16};
use fearless_simd_macros::simd;

use super::vectors::{load, store};
use crate::engine::{Key, Paint, Span};

/// The bytes of a `u32x16`, after which a row of any paint repeats.
const PERIOD: usize = 64;

/// Paints rows that start `pitch` apart in `bytes`, and stand for `span` of a buffer.
pub(super) fn fill(level: Level, bytes: &mut [u8], pitch: usize, span: Span, paint: Paint) {
    dispatch!(level, simd => fill_rows(simd, bytes, pitch, span, paint));
}

#[simd]
fn fill_rows<S: Simd>(simd: S, bytes: &mut [u8], pitch: usize, span: Span, paint: Paint) {
    let cells: [u32; 32] = std::array::from_fn(|word| paint.words[word * 4 / Paint::CELL_BYTES % 2].to_le());
    let mask = u32x16::splat(simd, paint.mask.rotate_right(span.left as u32 % 4 * 8).to_le());
    for (y, row) in (span.top..).zip(bytes.chunks_mut(pitch).take(span.rows)) {
        let phase = (span.left + y / Paint::CELL_ROWS * Paint::CELL_BYTES) % PERIOD;
        let pattern: u32x16<S> = load(simd, &bytemuck::bytes_of(&cells)[phase..]);
        let (chunks, tail) = row[..span.bytes].as_chunks_mut::<PERIOD>();
        if paint.mask == !0 {
            for chunk in chunks {
                store(pattern, chunk);
            }
            store(pattern, tail);
        } else {
            let mut last = [0; PERIOD];
            last[..tail.len()].copy_from_slice(tail);
            for chunk in chunks {
                store(load::<S, u32x16<S>>(simd, chunk) & !mask | pattern & mask, chunk);
            }
            store(load::<S, u32x16<S>>(simd, &last) & !mask | pattern & mask, tail);
        }
    }
}

/// Replaces each pixel of `row` that matches `key` with the one in `over`.
pub(super) fn merge(level: Level, key: Key, pixel_bytes: usize, over: &[u8], row: &mut [u8]) {
    dispatch!(level, simd => merge_either(simd, key, pixel_bytes, over, row));
}

#[simd]
fn merge_either<S: Simd>(simd: S, Key { bits, mask }: Key, pixel_bytes: usize, over: &[u8], row: &mut [u8]) {
    match pixel_bytes {
        2 => merge_lanes(simd, S::u16s::splat(simd, bits as u16), S::u16s::splat(simd, mask as u16), over, row),
        _ => merge_lanes(simd, S::u32s::splat(simd, bits), S::u32s::splat(simd, mask), over, row),
    }
}

#[inline(always)]
fn merge_lanes<S: Simd, V: SimdInt<S>>(simd: S, bits: V, mask: V, over: &[u8], row: &mut [u8]) {
    let width = V::ByteVector::LEN;
    for (chunk, over) in row.chunks_mut(width).zip(over.chunks_exact(width)) {
        let under: V = if chunk.len() == width {
            load(simd, chunk)
        } else {
            let mut last = [0; PERIOD];
            last[..chunk.len()].copy_from_slice(chunk);
            load(simd, &last)
        };
        store((under & mask).simd_eq(bits).select(load(simd, over), under), chunk);
    }
}
