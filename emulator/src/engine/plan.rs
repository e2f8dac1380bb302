//! A blit as it is asked for, and as the integers that every back end computes with.

use std::ops::Range;

use flipcheck_api::{Color, Format, Rect, Size};

use super::{Decoding, Depth, Lookup, Matrix, Packing, reference};

/// One pass from a colour surface to an RGB one: convert, scale, turn, look up and key.
#[derive(Clone, Copy, Debug)]
pub struct Blit<'a> {
    /// What is read. It may overhang the source by any amount: pixels that would come from outside are not written.
    pub from: Rect,
    /// What `from` is stretched onto, after turning. It may overhang the target by any amount.
    pub to: Rect,
    /// If given, only these parts of the target are written. They may overlap, overhang or be empty.
    pub damage: Option<&'a [Rect]>,
    /// Whether scaling blends four pixels, or takes the nearest.
    pub bilinear: bool,
    /// Counter-clockwise quarter turns: after one, the source's top right is the target's top left.
    pub turns: u32,
    /// What the source's values mean.
    pub decoding: Decoding,
    /// Applied after scaling.
    pub lookup: Option<&'a Lookup>,
    /// If given, only target pixels of this colour are written.
    pub key: Option<Color>,
}

impl Blit<'_> {
    /// A plain bilinear stretch.
    pub fn new(from: Rect, to: Rect) -> Self {
        Self {
            from,
            to,
            damage: None,
            bilinear: true,
            turns: 0,
            decoding: Decoding::default(),
            lookup: None,
            key: None,
        }
    }
}

/// The specification of a blit. The target's pixel at (`x`, `y`), inside `visible`, is made in these steps.
///
/// To *rescale* `v` from a greatest value `a` to `b` is `(v * b + a / 2) / a`. Let `max` be `depth.max()`.
///
/// 1. **Place.** Let `(i, j)` be `(x - visible.left, y - visible.top)`, exchanged if `transposed`. The source columns
///    are `columns.tap(i)` and the source rows are `rows.tap(j)`.
/// 2. **Decode** each of those four source pixels into blue, green, red and alpha.
///    - RGB: rescale each channel of the [`Packing`] to `max`. With a `matrix`, rescale the colours to 255 instead and
///      apply it.
///    - YUV: apply `matrix` to the pixel's Y and its block's U and V. In memory YUY2 is Y U Y V, UYVY is U Y V Y, and
///      AYUV is V U Y A, whose alpha is rescaled. NV12 has the U V of (`x`, `y`) at byte `x & !1` of row
///      `source_size.height + y / 2`.
///    - If `opaque`, alpha is `max`.
/// 3. **Blend** each channel along each of the two rows, and then between them. A blend is
///    `(near * (256 - weight) + far * weight + 128) >> 8`.
/// 4. **Look up** blue, green and red in `lookup`.
/// 5. **Encode:** rescale each channel from `max` to the target's [`Packing`].
/// 6. **Write,** unless there is a `key` that the target's pixel does not match.
#[derive(Clone, Copy, Debug)]
pub struct Plan<'a> {
    /// One of [`Format::BACK_BUFFERS`] or [`Format::YUV`].
    pub source: Format,
    /// The size of the whole source.
    pub source_size: Size,
    /// One of [`Format::BACK_BUFFERS`].
    pub target: Format,
    /// The part of the target that can be written.
    pub visible: Rect,
    /// Whether the source's rows run down the target.
    pub transposed: bool,
    /// Which source columns are read.
    pub columns: Axis,
    /// Which source rows are read.
    pub rows: Axis,
    /// The depth of the channels from step 2 to step 5.
    pub depth: Depth,
    /// Present for a YUV or limited-range source.
    pub matrix: Option<Matrix>,
    /// Whether the source has no alpha. Between two X formats it is false: the X bits travel as alpha does.
    pub opaque: bool,
    /// The tables of step 4.
    pub lookup: Option<&'a Lookup>,
    /// The test of step 6.
    pub key: Option<Key>,
}

/// A pixel matches when `pixel & mask == bits`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// The key colour, in the target's format.
    pub bits: u32,
    /// The target's colour bits.
    pub mask: u32,
}

/// A walk along the source's columns or rows, in pixels with 32 bits of fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The position for the first visible pixel: its centre, less half a pixel if `blends`.
    pub start: i64,
    /// What each further pixel adds. It is negative where a turn reverses the axis.
    pub step: i64,
    /// The least source pixel that may be read.
    pub first: u32,
    /// The greatest source pixel that may be read.
    pub last: u32,
    /// Whether any weight can be other than 0.
    pub blends: bool,
}

/// Two neighbouring source columns or rows, and how much of the second to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tap {
    /// The first.
    pub near: u32,
    /// The one after it, or the same at the edge.
    pub far: u32,
    /// 0 to 255, in 256ths.
    pub weight: u32,
}

impl Axis {
    /// One pixel, as a position.
    pub const ONE: i64 = 1 << 32;

    /// The source of visible pixel `index`.
    ///
    /// With `p = clamp((start + index * step) >> 24, first << 8, last << 8)`, `near` is `p >> 8`, `far` is
    /// `min(near + 1, last)`, and `weight` is `p & 255` if the axis blends and 0 if not.
    #[inline]
    pub fn tap(&self, index: u32) -> Tap {
        let position = (self.start + i64::from(index) * self.step) >> 24;
        let position = position.max(i64::from(self.first) << 8).min(i64::from(self.last) << 8) as u32;
        let near = position >> 8;
        Tap { near, far: self.last.min(near + 1), weight: if self.blends { position & 255 } else { 0 } }
    }
}

/// One dimension of a blit, before clipping.
struct Stretch {
    from: Range<i32>,
    source: u32,
    to: Range<i32>,
    target: u32,
    reversed: bool,
}

impl Stretch {
    /// The target pixels whose centres fall on the source, and the walk that serves them.
    fn clip(&self, bilinear: bool) -> Option<(Range<i32>, Axis)> {
        let [from, from_end, to, to_end] = [self.from.start, self.from.end, self.to.start, self.to.end].map(i128::from);
        let (read, written) = (from_end - from, to_end - to);
        let (first, end) = (from.max(0), from_end.min(self.source.into()));
        // Counted from the end of `to` that `from` starts at, pixel n has its centre at from + (n + 1/2) read / written.
        let reaching = |edge: i128| match edge - from {
            offset if offset == 0 || read == written => offset,
            offset if offset == read => written,
            offset => divide_up(2 * offset * written - read, 2 * read),
        };
        let (low, high) = (reaching(first), reaching(end));
        let (low, high) = if self.reversed { (to_end - high, to_end - low) } else { (to + low, to + high) };
        let (low, high) = (low.max(0), high.min(self.target.into()));
        if first >= end || low >= high {
            return None;
        }

        let (index, direction) = if self.reversed { (to_end - 1 - low, -1) } else { (low - to, 1) };
        let blends = bilinear && read != written;
        // Rounding up keeps a centre that lies exactly on an edge from slipping to the pixel before.
        let scaled = |length: i128| if read == written { length } else { divide_up(length * read, written) };
        let start = (from << 32) + scaled((2 * index + 1) << 31) - (i128::from(blends) << 31);
        let step = if high - low > 1 || read == written { scaled(direction << 32) } else { 0 };
        let axis = Axis { start: start as i64, step: step as i64, first: first as u32, last: end as u32 - 1, blends };
        Some((low as i32..high as i32, axis))
    }
}

fn divide_up(dividend: i128, divisor: i128) -> i128 {
    (dividend + divisor - 1).div_euclid(divisor)
}

impl<'a> Plan<'a> {
    /// The plan between surfaces of these formats and sizes, unless it writes nothing.
    pub(super) fn new(blit: &Blit<'a>, source: (Format, Size), target: (Format, Size)) -> Option<Self> {
        let ((source, source_size), (target, target_size), Blit { from, to, .. }) = (source, target, *blit);
        if from.is_empty() || to.is_empty() {
            return None;
        }
        let (turns, transposed) = (blit.turns % 4, blit.turns % 2 == 1);
        let (across, down) = ((to.left..to.right, target_size.width), (to.top..to.bottom, target_size.height));
        let (along_rows, along_columns) = if transposed { (down, across) } else { (across, down) };
        let clip =
            |from, source, (to, target), reversed| Stretch { from, source, to, target, reversed }.clip(blit.bilinear);
        let (xs, columns) = clip(from.left..from.right, source_size.width, along_rows, matches!(turns, 1 | 2))?;
        let (ys, rows) = clip(from.top..from.bottom, source_size.height, along_columns, matches!(turns, 2 | 3))?;
        let (xs, ys) = if transposed { (ys, xs) } else { (xs, ys) };

        let depth = Depth::between(source, target);
        let padded = |format| matches!(format, Format::X8R8G8B8 | Format::X1R5G5B5);
        let has_alpha = matches!(source, Format::A8R8G8B8 | Format::A1R5G5B5 | Format::A2R10G10B10 | Format::AYUV);
        let mask = Packing::of(target).expect("a blit's target is RGB").colour_mask();
        Some(Self {
            source,
            source_size,
            target,
            visible: Rect::new(xs.start, ys.start, xs.end, ys.end),
            transposed,
            columns,
            rows,
            depth,
            matrix: Matrix::new(source, blit.decoding, depth),
            opaque: !(has_alpha || padded(source) && padded(target)),
            lookup: blit.lookup,
            key: blit.key.map(|color| Key { bits: reference::encode(color, target, None) & mask, mask }),
        })
    }

    /// Whether it leaves the bits of an unblended pixel as they are.
    pub(super) fn keeps_bits(&self) -> bool {
        let keeps_alpha = !self.opaque || self.source == Format::R5G6B5;
        Packing::of(self.source) == Packing::of(self.target)
            && keeps_alpha
            && self.matrix.is_none()
            && self.lookup.is_none()
    }

    /// Whether it only moves every pixel by one offset.
    pub(super) fn is_copy(&self) -> bool {
        let unscaled = |axis: &Axis| axis.step == Axis::ONE && !axis.blends;
        self.keeps_bits() && self.key.is_none() && !self.transposed && unscaled(&self.columns) && unscaled(&self.rows)
    }
}
