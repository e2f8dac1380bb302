//! Passing a row through look-up tables.

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::vectors::{load, store, width};
use crate::engine::{Depth, Lookup};

/// Fills `out` from `row`, both in the working layout of `depth`.
pub(super) fn look_up(level: Level, lookup: &Lookup, depth: Depth, row: &[u8], out: &mut [u8]) {
    match depth {
        Depth::Eight => dispatch!(level, simd => eight(simd, lookup.eight(), row, out)),
        Depth::Ten => ten(lookup.ten(), row, out),
    }
}

#[simd]
fn eight<S: Simd>(simd: S, tables: &[[u8; 256]; 3], row: &[u8], out: &mut [u8]) {
    // In narrower vectors a table takes so many swizzles that a load for each byte is faster.
    if width(simd) < 64 {
        for (out, &[blue, green, red, alpha]) in out.as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
            *out = [tables[0][blue as usize], tables[1][green as usize], tables[2][red as usize], alpha];
        }
        return;
    }
    let quarters = [quarters(simd, &tables[0]), quarters(simd, &tables[1]), quarters(simd, &tables[2])];
    for (out, pixels) in out.chunks_mut(64).zip(row.chunks_exact(64)) {
        let values: S::u8s = load(simd, pixels);
        let blue = entries::<S>(&quarters[0], values) & 0xff;
        let green = entries::<S>(&quarters[1], values) & 0xff00;
        let red = entries::<S>(&quarters[2], values) & 0xff_0000;
        store(blue | green | red | values.bitcast::<S::u32s>() & 0xff00_0000, out);
    }
}

#[inline(always)]
fn quarters<S: Simd>(simd: S, table: &[u8; 256]) -> [S::u8s; 4] {
    [load(simd, table), load(simd, &table[64..]), load(simd, &table[128..]), load(simd, &table[192..])]
}

#[inline(always)]
fn entries<S: Simd>([a, b, c, d]: &[S::u8s; 4], values: S::u8s) -> S::u32s {
    let within = values & 127;
    values.simd_lt(128).select(a.concat_swizzle_dyn(*b, within), c.concat_swizzle_dyn(*d, within)).bitcast()
}

fn ten(tables: &[[u16; 1024]; 3], row: &[u8], out: &mut [u8]) {
    for (out, &pixel) in out.as_chunks_mut().0.iter_mut().zip(row.as_chunks().0) {
        let pixel = u64::from_le_bytes(pixel);
        let entry = |channel: usize| u64::from(tables[channel][(pixel >> (16 * channel)) as usize & 1023]);
        *out = (entry(0) | entry(1) << 16 | entry(2) << 32 | pixel & 0xffff << 48).to_le_bytes();
    }
}
