//! Converting a row of pixels: every layout is read into one vector for each channel, and written from them.

use fearless_simd::{Level, dispatch, prelude::*};
use flipcheck_api::Format;

use super::vectors::{load, store, store_all, width};
use crate::engine::{Channel, Matrix, Packing, Plan};

/// How the pixels of a row lie in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layout {
    /// Also what a blit works in at eight bits.
    Argb8,
    /// What a blit works in at ten bits: blue, green, red and alpha in 16 bits each.
    Wide,
    Rgb565,
    Argb1555,
    Argb10,
    /// `Argb8` in the limited range.
    Limited,
    Yuy2,
    Uyvy,
    Nv12,
    Ayuv,
}

impl Layout {
    pub(super) fn of(format: Format, has_matrix: bool) -> Self {
        match format {
            Format::R5G6B5 => Self::Rgb565,
            Format::X1R5G5B5 | Format::A1R5G5B5 => Self::Argb1555,
            Format::A2R10G10B10 => Self::Argb10,
            Format::YUY2 => Self::Yuy2,
            Format::UYVY => Self::Uyvy,
            Format::NV12 => Self::Nv12,
            Format::AYUV => Self::Ayuv,
            _ if has_matrix => Self::Limited,
            _ => Self::Argb8,
        }
    }

    #[inline(always)]
    pub(super) const fn bytes(self) -> usize {
        match self {
            Self::Nv12 => 1,
            Self::Rgb565 | Self::Argb1555 | Self::Yuy2 | Self::Uyvy => 2,
            Self::Argb8 | Self::Argb10 | Self::Limited | Self::Ayuv => 4,
            Self::Wide => 8,
        }
    }

    /// Whether a row can only be read from an even pixel.
    #[inline(always)]
    pub(super) const fn is_paired(self) -> bool {
        matches!(self, Self::Yuy2 | Self::Uyvy | Self::Nv12)
    }

    #[inline(always)]
    const fn channels(self) -> [Channel; 4] {
        match self {
            Self::Rgb565 => const { Packing::of(Format::R5G6B5).unwrap().0 },
            Self::Argb1555 => const { Packing::of(Format::A1R5G5B5).unwrap().0 },
            Self::Argb10 => const { Packing::of(Format::A2R10G10B10).unwrap().0 },
            _ => const { Packing::of(Format::A8R8G8B8).unwrap().0 },
        }
    }
}

/// Limited range has a kernel only for 8-bit channels, which is all that overlay hardware shows.
pub(super) fn has_kernel(plan: &Plan<'_>) -> bool {
    plan.matrix.is_none()
        || !matches!(Layout::of(plan.source, true), Layout::Rgb565 | Layout::Argb1555 | Layout::Argb10)
}

/// A row to convert.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub(super) layout: Layout,
    pub(super) pixels: &'a [u8],
    /// NV12's U V pairs.
    pub(super) chroma: &'a [u8],
    pub(super) matrix: Option<&'a Matrix>,
    pub(super) opaque: bool,
}

impl<'a> Row<'a> {
    pub(super) const fn plain(layout: Layout, pixels: &'a [u8]) -> Self {
        Self { layout, pixels, chroma: &[], matrix: None, opaque: false }
    }
}

/// Fills `out` with `row` in the layout `to`. One of the two layouts is `Argb8` or `Wide`.
pub(super) fn convert(level: Level, row: &Row<'_>, to: Layout, out: &mut [u8]) {
    // Each pair is a loop of its own, in which the layouts are constants.
    macro_rules! pairs {
        ($($to:ident from $($from:ident)+;)+) => {
            match (row.layout, to) {
                $($((Layout::$from, Layout::$to) => dispatch!(level, simd => run(simd, Layout::$from, Layout::$to, row, out)),)+)+
                (from, to) => unreachable!("no kernel converts {from:?} to {to:?}"),
            }
        };
    }
    if row.layout == Layout::Argb8 && to == Layout::Argb8 && !row.opaque {
        return out.copy_from_slice(&row.pixels[..out.len()]);
    }
    pairs! {
        Argb8 from Argb8 Wide Rgb565 Argb1555 Argb10 Limited Yuy2 Uyvy Nv12 Ayuv;
        Wide from Argb8 Rgb565 Argb1555 Argb10 Limited Yuy2 Uyvy Nv12 Ayuv;
        Rgb565 from Argb8 Wide;
        Argb1555 from Argb8 Wide;
        Argb10 from Argb8 Wide;
    }
}

/// Blue, green, red and alpha, or Y, U, V and alpha.
type Channels<S> = [<S as Simd>::u16s; 4];

/// The greatest value of a colour channel and of alpha, between reading and writing.
#[derive(Clone, Copy)]
struct Range {
    colour: u32,
    alpha: u32,
}

const EIGHT: Range = Range { colour: 255, alpha: 255 };

#[inline(always)]
fn run<S: Simd>(simd: S, from: Layout, to: Layout, row: &Row<'_>, out: &mut [u8]) {
    let range = match (from, to) {
        (Layout::Wide, _) | (_, Layout::Wide) => Range { colour: 1023, alpha: 1023 },
        // Between two bits of alpha and eight, a step through ten changes nothing.
        (Layout::Argb10, _) | (_, Layout::Argb10) => Range { colour: 1023, alpha: 255 },
        _ => EIGHT,
    };
    let Row { pixels, chroma, opaque, .. } = *row;
    let (lanes, matrix, opaque) = (S::u16s::LEN, row.matrix.copied(), if opaque { range.alpha as u16 } else { 0 });
    let inputs = pixels.chunks_exact(lanes * from.bytes());
    for (index, (out, pixels)) in out.chunks_mut(lanes * to.bytes()).zip(inputs).enumerate() {
        let [blue, green, red, alpha] = match from {
            Layout::Wide => read_wide(simd, pixels),
            Layout::Argb8 | Layout::Rgb565 | Layout::Argb1555 | Layout::Argb10 => {
                read_packed(simd, from, pixels, range)
            }
            _ => {
                let chroma = if from == Layout::Nv12 { &chroma[index * lanes..][..lanes] } else { chroma };
                let matrix = matrix.as_ref().expect("YUV and limited RGB have a matrix");
                transform(simd, from, read_coded(simd, from, pixels, chroma, matrix), matrix, range)
            }
        };
        write::<S>(to, [blue, green, red, alpha | opaque], range, out);
    }
}

#[inline(always)]
fn read_wide<S: Simd>(simd: S, pixels: &[u8]) -> Channels<S> {
    let width = width(simd);
    let (cool0, warm0) = load::<S, S::u32s>(simd, pixels).deinterleave(load::<S, S::u32s>(simd, &pixels[width..]));
    let rest = &pixels[2 * width..];
    let (cool1, warm1) = load::<S, S::u32s>(simd, rest).deinterleave(load::<S, S::u32s>(simd, &rest[width..]));
    let (blue, green) = cool0.bitcast::<S::u16s>().deinterleave(cool1.bitcast::<S::u16s>());
    let (red, alpha) = warm0.bitcast::<S::u16s>().deinterleave(warm1.bitcast::<S::u16s>());
    [blue, green, red, alpha]
}

#[inline(always)]
fn read_packed<S: Simd>(simd: S, layout: Layout, pixels: &[u8], range: Range) -> Channels<S> {
    let first: S::u16s = load(simd, pixels);
    let halves = match layout.bytes() {
        2 => (first, first),
        _ => first.deinterleave(load::<S, S::u16s>(simd, &pixels[width(simd)..])),
    };
    let [blue, green, red, alpha] = layout.channels();
    let Range { colour: max, alpha: solid } = range;
    let alpha = if alpha.max == 0 { S::u16s::splat(simd, solid as u16) } else { extract::<S>(halves, alpha, solid) };
    [extract::<S>(halves, blue, max), extract::<S>(halves, green, max), extract::<S>(halves, red, max), alpha]
}

#[inline(always)]
fn extract<S: Simd>((low, high): (S::u16s, S::u16s), channel: Channel, max: u32) -> S::u16s {
    let bits = match channel.shift {
        shift @ 16.. => high >> (shift - 16),
        shift if channel.max << shift <= 0xffff => low >> shift,
        shift => low >> shift | high << (16 - shift),
    };
    rescale::<S>(bits & channel.max as u16, channel.max, max)
}

/// The three inputs of the matrix, clamped and shifted left by 7, and alpha.
#[inline(always)]
fn read_coded<S: Simd>(simd: S, layout: Layout, pixels: &[u8], chroma: &[u8], matrix: &Matrix) -> Channels<S> {
    if !layout.is_paired() {
        let [first, second, third, alpha] = read_packed(simd, layout, pixels, EIGHT);
        let (x, z) = if layout == Layout::Ayuv { (third, first) } else { (first, third) };
        return [input::<S>(x, matrix, 0), input::<S>(second, matrix, 1), input::<S>(z, matrix, 2), alpha];
    }
    let (luma, pairs) = match layout {
        Layout::Nv12 => (load_widened(simd, pixels), load_widened(simd, chroma)),
        Layout::Yuy2 => (load::<S, S::u16s>(simd, pixels) & 255, load::<S, S::u16s>(simd, pixels) >> 8),
        _ => (load::<S, S::u16s>(simd, pixels) >> 8, load::<S, S::u16s>(simd, pixels) & 255),
    };
    let (luma, pairs) = (input::<S>(luma, matrix, 0), input::<S>(pairs, matrix, 1));
    let even: S::u8s = load(simd, &const { repeating([0, 1, 0, 1]) });
    let odd: S::u8s = load(simd, &const { repeating([2, 3, 2, 3]) });
    [luma, pairs.swizzle_dyn_within_blocks(even), pairs.swizzle_dyn_within_blocks(odd), S::u16s::splat(simd, 255)]
}

#[inline(always)]
fn input<S: Simd>(value: S::u16s, matrix: &Matrix, index: usize) -> S::u16s {
    value.max(matrix.low[index] as u16).min(matrix.high[index] as u16) << 7
}

/// The swizzle that applies `pattern` to every four bytes.
const fn repeating(pattern: [u8; 4]) -> [u8; 64] {
    let (mut indices, mut byte) = ([0; 64], 0);
    while byte < 64 {
        indices[byte] = (byte as u8 & 12) + pattern[byte % 4];
        byte += 1;
    }
    indices
}

#[inline(always)]
fn load_widened<S: Simd>(simd: S, bytes: &[u8]) -> S::u16s {
    let mut padded = [0; 64];
    padded[..S::u16s::LEN].copy_from_slice(&bytes[..S::u16s::LEN]);
    load::<S, S::u8s>(simd, &padded).widen().0
}

#[inline(always)]
fn transform<S: Simd>(simd: S, layout: Layout, coded: Channels<S>, matrix: &Matrix, range: Range) -> Channels<S> {
    let (Matrix { weights, bias, .. }, [x, y, z, alpha]) = (matrix, coded);
    if range.colour == 1023 {
        let inputs = [(x >> 7).cast_signed().widen(), (y >> 7).cast_signed().widen(), (z >> 7).cast_signed().widen()];
        let (blue, green) = (dot::<S>(inputs, weights[0], bias[0]), dot::<S>(inputs, weights[1], bias[1]));
        return [blue, green, dot::<S>(inputs, weights[2], bias[2]), rescale::<S>(alpha, 255, range.alpha)];
    }
    if layout == Layout::Limited {
        let (blue, green, red) =
            (term(simd, x, weights[0][0]), term(simd, y, weights[1][1]), term(simd, z, weights[2][2]));
        return [settle::<S>(blue, bias[0]), settle::<S>(green, bias[1]), settle::<S>(red, bias[2]), alpha];
    }
    // U's weight in blue is over 2, which `term` cannot take, and green's sum is lifted to keep it positive.
    let luma = term(simd, x, weights[0][0]);
    let blue = luma + (y >> 1) + term(simd, y, weights[0][1] - 16384);
    let green = luma + term(simd, y, weights[1][1]) + term(simd, z, weights[1][2]) + 16384;
    let red = luma + term(simd, z, weights[2][2]);
    [settle::<S>(blue, bias[0]), settle::<S>(green, bias[1] - 16384), settle::<S>(red, bias[2]), alpha]
}

/// `input * weight >> 8`, from the input shifted left by 7. It compiles to one multiplication that keeps high halves.
#[inline(always)]
fn term<S: Simd>(simd: S, shifted: S::u16s, weight: i32) -> S::u16s {
    let (low, high) = shifted.cast_signed().widening_mul(S::i16s::splat(simd, (2 * weight) as i16));
    low.bitcast::<S::u16s>().unzip_high(high.bitcast::<S::u16s>())
}

/// One output at eight bits, from a positive sum and a negative bias.
#[inline(always)]
fn settle<S: Simd>(sum: S::u16s, bias: i32) -> S::u16s {
    (sum.saturating_sub(bias.unsigned_abs() as u16) >> 5).min(255)
}

/// One output at ten bits, whose sums need 32.
#[inline(always)]
fn dot<S: Simd>([x, y, z]: [(S::i32s, S::i32s); 3], weights: [i32; 3], bias: i32) -> S::u16s {
    let low = ((x.0 * weights[0]) >> 8) + ((y.0 * weights[1]) >> 8) + ((z.0 * weights[2]) >> 8) + bias;
    let high = ((x.1 * weights[0]) >> 8) + ((y.1 * weights[1]) >> 8) + ((z.1 * weights[2]) >> 8) + bias;
    (low >> 5).relaxed_narrow(high >> 5).max(0).min(1023).cast_unsigned()
}

#[inline(always)]
fn write<S: Simd>(layout: Layout, [blue, green, red, alpha]: Channels<S>, range: Range, out: &mut [u8]) {
    if layout == Layout::Wide {
        let (cool, warm) = (blue.interleave(green), red.interleave(alpha));
        let first = cool.0.bitcast::<S::u32s>().interleave(warm.0.bitcast::<S::u32s>());
        let second = cool.1.bitcast::<S::u32s>().interleave(warm.1.bitcast::<S::u32s>());
        return store_all([first.0, first.1, second.0, second.1], out);
    }
    let (channels, max) = (layout.channels(), range.colour);
    let halves = (rescale::<S>(blue, max, channels[0].max), S::u16s::splat(blue.token(), 0));
    let halves = insert::<S>(insert::<S>(halves, green, channels[1], max), red, channels[2], max);
    let (low, high) = if channels[3].max == 0 { halves } else { insert::<S>(halves, alpha, channels[3], range.alpha) };
    match layout.bytes() {
        2 => store(low, out),
        _ => store_all([low.zip_low(high), low.zip_high(high)], out),
    }
}

#[inline(always)]
fn insert<S: Simd>((low, high): (S::u16s, S::u16s), value: S::u16s, channel: Channel, max: u32) -> (S::u16s, S::u16s) {
    let bits = rescale::<S>(value, max, channel.max);
    match channel.shift {
        shift @ 16.. => (low, high | bits << (shift - 16)),
        shift if channel.max << shift <= 0xffff => (low | bits << shift, high),
        shift => (low | bits << shift, high | bits >> (16 - shift)),
    }
}

/// `(value * to + from / 2) / from` in 16 bits, where both are one less than a power of two.
#[inline(always)]
fn rescale<S: Simd>(value: S::u16s, from: u32, to: u32) -> S::u16s {
    match (from, to) {
        _ if to.is_multiple_of(from) => value * (to / from) as u16,
        (_, 1) => value >> from.ilog2(),
        (31, 255) => (value * 527 + 23) >> 6,
        (63, 255) => (value * 259 + 33) >> 6,
        (255, 31) => (value * 249 + 1014) >> 11,
        (255, 63) => (value * 253 + 505) >> 10,
        (255, 3) => (value * 3 + 129) >> 8,
        (255, 1023) => value * 4 + ((value * 3 + 129) >> 8),
        (1023, 3) => (value * 3 + 513) >> 10,
        (1023, 255) => (value + 2 - ((value * 3 + 1023) >> 10)) >> 2,
        _ => {
            // To divide x by 2^n - 1, add 1 and shift right by n after adding its own top bits.
            let (bits, remainder) = (from.count_ones(), value * (to % from) as u16 + (from / 2 + 1) as u16);
            value * (to / from) as u16 + ((remainder + (remainder >> bits)) >> bits)
        }
    }
}
