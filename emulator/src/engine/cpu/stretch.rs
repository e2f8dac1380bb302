//! Scaling: along a row by swizzles from a table, and between two rows.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::storage::Aligned;
use super::vectors::{load, store, width};
use crate::engine::{Axis, Depth};

/// How far apart the sources of one output vector lie.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reach {
    #[default]
    OneVector,
    TwoVectors,
    Anywhere,
}

/// Where each output pixel of a row comes from. It is the same for every row.
#[derive(Default)]
pub(super) struct Columns {
    reach: Reach,
    blends: bool,
    /// For each output pixel, the offset of its near pixel in the input.
    offsets: Vec<u32>,
    /// For each output vector, the least of those.
    starts: Vec<u32>,
    /// For each output byte, its offset from that start.
    swizzles: Aligned,
    /// For each 16 bits of output, the weight of the far pixel.
    weights: Aligned,
}

const fn pixel_bytes(depth: Depth) -> usize {
    match depth {
        Depth::Eight => 4,
        Depth::Ten => 8,
    }
}

impl Columns {
    /// Prepares for the pixels `outputs` of `axis`, from an input row that starts at the source's column `origin`.
    pub(super) fn prepare(&mut self, level: Level, axis: &Axis, outputs: Range<u32>, origin: u32, depth: Depth) {
        let (vector, pixel) = (dispatch!(level, simd => width(simd)), pixel_bytes(depth));
        let length = outputs.len() * pixel;
        let weights = self.weights.reserve(length).as_chunks_mut::<4>().0;
        self.offsets.clear();
        for (tap, words) in outputs.map(|index| axis.tap(index)).zip(weights.chunks_exact_mut(pixel / 4)) {
            self.offsets.push((tap.near - origin) * pixel as u32);
            words.fill((tap.weight * 0x0001_0001).to_le_bytes());
        }

        let (swizzles, mut spread) = (self.swizzles.reserve(length), 0);
        self.starts.clear();
        for (offsets, swizzle) in self.offsets.chunks(vector / pixel).zip(swizzles.chunks_exact_mut(vector)) {
            let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
            let start = first.min(last);
            self.starts.push(start);
            spread = spread.max(first.abs_diff(last) as usize);
            for (word, bytes) in swizzle.as_chunks_mut::<4>().0.iter_mut().enumerate().take(offsets.len() * pixel / 4) {
                let (index, half) = if pixel == 4 { (word, 0) } else { (word / 2, word as u32 % 2 * 4) };
                *bytes = (((offsets[index] - start + half) & 127) * 0x0101_0101 + 0x0302_0100).to_le_bytes();
            }
        }
        self.blends = axis.blends;
        self.reach = [Reach::OneVector, Reach::TwoVectors].get(spread / vector).copied().unwrap_or(Reach::Anywhere);
    }

    /// Fills `out` from `input`. A far pixel past the source's edge is read, but always with a weight of 0.
    pub(super) fn stretch(&self, level: Level, depth: Depth, input: &[u8], out: &mut [u8]) {
        macro_rules! loops {
            ($($depth:ident $reach:ident,)+) => {
                match (depth, self.reach) {
                    $((Depth::$depth, Reach::$reach) => {
                        dispatch!(level, simd => self.run(simd, Depth::$depth, Reach::$reach, input, out))
                    })+
                }
            };
        }
        loops! { Eight OneVector, Eight TwoVectors, Eight Anywhere, Ten OneVector, Ten TwoVectors, Ten Anywhere, }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, depth: Depth, reach: Reach, input: &[u8], out: &mut [u8]) {
        let (vector, pixel, blends) = (width(simd), pixel_bytes(depth), self.blends);
        let tables = self.swizzles.bytes().chunks_exact(vector).zip(self.weights.bytes().chunks_exact(vector));
        for (index, ((out, &start), (swizzle, weights))) in
            out.chunks_mut(vector).zip(&self.starts).zip(tables).enumerate()
        {
            let (near, far) = if reach == Reach::Anywhere {
                gather(simd, input, &self.offsets[index * (vector / pixel)..], pixel)
            } else {
                let (window, swizzle) = (&input[start as usize..][..2 * vector + pixel], load(simd, swizzle));
                (pick(simd, reach, window, swizzle), pick(simd, reach, &window[pixel..], swizzle))
            };
            store(if blends { blend::<S>(depth, near, far, load(simd, weights)) } else { near }, out);
        }
    }
}

#[inline(always)]
fn pick<S: Simd>(simd: S, reach: Reach, window: &[u8], swizzle: S::u8s) -> S::u16s {
    let first: S::u16s = load(simd, window);
    match reach {
        Reach::OneVector => first.swizzle_dyn(swizzle),
        _ => first.concat_swizzle_dyn(load::<S, S::u16s>(simd, &window[width(simd)..]), swizzle),
    }
}

/// The near and the far pixels, which are fetched together since they are neighbours.
#[inline(always)]
fn gather<S: Simd>(simd: S, input: &[u8], offsets: &[u32], pixel: usize) -> (S::u16s, S::u16s) {
    let (mut pairs, vector) = ([0; 128], width(simd));
    for (pair, &offset) in pairs[..2 * vector].chunks_exact_mut(2 * pixel).zip(offsets) {
        pair.copy_from_slice(&input[offset as usize..][..2 * pixel]);
    }
    if pixel == 4 {
        let (near, far) = load::<S, S::u32s>(simd, &pairs).deinterleave(load::<S, S::u32s>(simd, &pairs[vector..]));
        (near.bitcast(), far.bitcast())
    } else {
        let (near, far) = load::<S, S::u64s>(simd, &pairs).deinterleave(load::<S, S::u64s>(simd, &pairs[vector..]));
        (near.bitcast(), far.bitcast())
    }
}

/// Fills `out` with the blend of two rows.
pub(super) fn blend_rows(level: Level, depth: Depth, near: &[u8], far: &[u8], weight: u32, out: &mut [u8]) {
    dispatch!(level, simd => blend_vectors(simd, depth, near, far, weight as u16, out));
}

#[simd]
fn blend_vectors<S: Simd>(simd: S, depth: Depth, near: &[u8], far: &[u8], weight: u16, out: &mut [u8]) {
    let (vector, weights) = (width(simd), S::u16s::splat(simd, weight));
    for (out, (near, far)) in out.chunks_mut(vector).zip(near.chunks_exact(vector).zip(far.chunks_exact(vector))) {
        store(blend::<S>(depth, load(simd, near), load(simd, far), weights), out);
    }
}

/// `(near * (256 - weight) + far * weight + 128) >> 8` for every channel, without leaving 16 bits.
#[inline(always)]
fn blend<S: Simd>(depth: Depth, near: S::u16s, far: S::u16s, weights: S::u16s) -> S::u16s {
    if depth == Depth::Ten {
        let (rise, weights) = ((far - near).cast_signed(), weights.cast_signed());
        return near + ((rise * (weights >> 4) + ((rise * (weights & 15) + 128) >> 4)) >> 4).cast_unsigned();
    }
    let rest = S::u16s::splat(near.token(), 256) - weights;
    let even = (near & 255) * rest + (far & 255) * weights + 128;
    let odd = (near >> 8) * rest + (far >> 8) * weights + 128;
    even >> 8 | odd & 0xff00
}
