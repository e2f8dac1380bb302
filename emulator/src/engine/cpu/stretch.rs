//! Scaling: along a row by swizzles from a table, and between two rows.

use std::ops::Range;

use fearless_simd::{Level, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::storage::Aligned;
use super::vectors::{load, prefetch, store, width};
use crate::engine::{Axis, Depth};

/// How far apart the sources of one output vector lie.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Reach {
    #[default]
    OneVector = 1,
    TwoVectors = 2,
    FourVectors = 4,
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
                *bytes = (((offsets[index] - start + half) & 252) * 0x0101_0101 + 0x0302_0100).to_le_bytes();
            }
        }
        self.blends = axis.blends;
        self.reach = match (spread + if axis.blends { pixel } else { 0 }) / vector {
            0 => Reach::OneVector,
            1 => Reach::TwoVectors,
            2 | 3 => Reach::FourVectors,
            _ => Reach::Anywhere,
        };
    }

    /// Fills `out` from `input`, or from its blend with a `second` row of the given weight.
    pub(super) fn stretch(
        &self,
        level: Level,
        depth: Depth,
        input: &[u8],
        second: Option<(&[u8], u32)>,
        out: &mut [u8],
    ) {
        // Each case is a loop of its own, in which the depth and the reach are constants.
        macro_rules! loops {
            ($($depth:ident $reach:ident,)+) => {
                match (depth, self.reach) {
                    $((Depth::$depth, Reach::$reach) => {
                        dispatch!(level, simd => self.run(simd, (Depth::$depth, Reach::$reach), input, second, out))
                    })+
                }
            };
        }
        loops! {
            Eight OneVector, Eight TwoVectors, Eight FourVectors, Eight Anywhere,
            Ten OneVector, Ten TwoVectors, Ten FourVectors, Ten Anywhere,
        }
    }

    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, case: (Depth, Reach), input: &[u8], second: Option<(&[u8], u32)>, out: &mut [u8]) {
        let (vector, blends) = (width(simd), self.blends);
        let tables = self.swizzles.bytes().chunks_exact(vector).zip(self.weights.bytes().chunks_exact(vector));
        let places = self.starts.iter().zip(self.offsets.chunks(vector / pixel_bytes(case.0)));
        for (out, ((&start, offsets), (swizzle, weights))) in out.chunks_mut(vector).zip(places.zip(tables)) {
            let weights = if blends { Some(load(simd, weights)) } else { None };
            let taps = Taps::<S> { start: start as usize, offsets, swizzle: load(simd, swizzle), weights };
            let mut pixels = taps.sample(simd, case, input);
            if let Some((input, weight)) = second {
                pixels =
                    blend::<S>(case.0, pixels, taps.sample(simd, case, input), S::u16s::splat(simd, weight as u16));
            }
            store(pixels, out);
        }
    }
}

/// One output vector's part of [`Columns`].
struct Taps<'a, S: Simd> {
    start: usize,
    offsets: &'a [u32],
    swizzle: S::u8s,
    weights: Option<S::u16s>,
}

impl<S: Simd> Taps<'_, S> {
    /// A far pixel past the source's edge is read, but always with a weight of 0.
    #[inline(always)]
    fn sample(&self, simd: S, (depth, reach): (Depth, Reach), input: &[u8]) -> S::u16s {
        let (near, far) = if reach == Reach::Anywhere {
            gather(simd, input, self.offsets, pixel_bytes(depth))
        } else {
            let window = &input[self.start..][..4 * width(simd)];
            for vector in 0..reach as usize {
                prefetch(&window[vector * width(simd)..]);
            }
            (
                pick(simd, reach, window, self.swizzle),
                pick(simd, reach, window, self.swizzle + pixel_bytes(depth) as u8),
            )
        };
        match self.weights {
            Some(weights) => blend::<S>(depth, near, far, weights),
            None => near,
        }
    }
}

#[inline(always)]
fn pick<S: Simd>(simd: S, reach: Reach, window: &[u8], swizzle: S::u8s) -> S::u16s {
    let vector = width(simd);
    let (first, second): (S::u8s, S::u8s) = (load(simd, window), load(simd, &window[vector..]));
    let (third, fourth): (S::u8s, S::u8s) = (load(simd, &window[2 * vector..]), load(simd, &window[3 * vector..]));
    match reach {
        Reach::OneVector => first.swizzle_dyn(swizzle),
        Reach::TwoVectors => first.concat_swizzle_dyn(second, swizzle),
        _ => {
            let within = swizzle & (2 * vector - 1) as u8;
            let (low, high) = (first.concat_swizzle_dyn(second, within), third.concat_swizzle_dyn(fourth, within));
            swizzle.simd_eq(within).select(low, high)
        }
    }
    .bitcast()
}

/// The near and the far pixels, which are fetched together since they are neighbours.
#[inline(always)]
fn gather<S: Simd>(simd: S, input: &[u8], offsets: &[u32], pixel: usize) -> (S::u16s, S::u16s) {
    let word = |offset: usize| u64::from_le_bytes(*input[offset..].first_chunk().expect("rows have slack"));
    let offset = |index: usize| offsets.get(index).map_or(0, |&offset| offset as usize);
    if pixel == 8 {
        let near = S::u64s::from_fn(simd, |lane| word(offset(lane)));
        return (near.bitcast(), S::u64s::from_fn(simd, |lane| word(offset(lane) + 8)).bitcast());
    }
    let low: S::u32s = S::u64s::from_fn(simd, |lane| word(offset(lane))).bitcast();
    let high: S::u32s = S::u64s::from_fn(simd, |lane| word(offset(S::u64s::LEN + lane))).bitcast();
    (low.unzip_low(high).bitcast(), low.unzip_high(high).bitcast())
}

/// Fills `out` with the blend of two rows.
pub(super) fn blend_rows(level: Level, depth: Depth, near: &[u8], far: &[u8], weight: u32, out: &mut [u8]) {
    dispatch!(level, simd => blend_vectors(simd, depth, near, far, weight as u16, out));
}

#[simd]
fn blend_vectors<S: Simd>(simd: S, depth: Depth, near: &[u8], far: &[u8], weight: u16, out: &mut [u8]) {
    let (vector, weights) = (width(simd), S::u16s::splat(simd, weight));
    for (out, (near, far)) in out.chunks_mut(vector).zip(near.chunks_exact(vector).zip(far.chunks_exact(vector))) {
        prefetch(out);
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
