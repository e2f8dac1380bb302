//! What a surface holds, symbolically.
//!
//! Operations record what was done, in constant time. Pixels are worked out only when some are read, and then to a
//! range for each channel: either rounding of each conversion, and whatever lies under an unspecified filter.
//!
//! Contents are *undefined* where a program may not rely on them, and *unknown* where they are defined but not
//! predicted. Both admit any pixel. A history too long to evaluate becomes unknown, oldest first.

mod color;
mod compare;
mod evaluate;
mod filter;
mod grid;
mod holes;
mod layout;
mod picture;
#[cfg(test)]
mod tests;

use std::iter::empty;
use std::sync::Arc;

use flipcheck_api::{Color, Format, GammaRamp, Pattern, Rect, Size};

pub use self::compare::Mismatch;
use self::filter::{Stretch, with_chroma_margin};
use self::grid::{span, spanning, turn};
use self::holes::Hole;
pub use self::layout::rgba_masks;
use self::layout::{Family, Layout, Texel, block};
use self::picture::{Blame, Layer, Paint, Picture, Transform};
use crate::Rule;

/// The pixels of one surface, window or screen. Clones share everything.
///
/// An operation takes the rule to blame when a pixel that it wrote mismatches. Equality ignores those rules.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Contents {
    picture: Arc<Picture>,
    /// Overrides the rule of every layer.
    blame: Blame,
}

/// A copy that may stretch and convert.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Blit {
    /// What is read. Where it overhangs the source, the pixels are unknown.
    pub from: Rect,
    /// What `from` is stretched onto, by any point or bilinear filter. It may overhang the destination.
    pub to: Rect,
    /// Nothing outside it is written.
    pub clip: Rect,
    /// What happens to the colours.
    pub coding: Coding,
}

/// What a blit does to colours, besides changing their format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coding {
    /// Nothing. YUV is BT.601, in either range.
    Plain,
    /// As `Plain`, but YUV may also be as far from full-range BT.601 as drivers are seen to be.
    RoughYuv,
    /// Linear light is encoded as sRGB.
    LinearToSrgb,
    /// Linear light is encoded with a gamma of 2.2.
    LinearToPower22,
    /// As a hardware overlay shows them.
    Overlay {
        /// An RGB source has black at 16 and white at 235.
        limited_rgb: bool,
        /// A YUV source is BT.709, and not BT.601.
        bt709: bool,
        /// YUV codes outside the nominal range count, and are not clamped to it.
        xvycc: bool,
    },
}

impl Contents {
    /// Contents that are defined, but that nobody predicts.
    pub fn unknown(size: Size, format: Format) -> Self {
        let (cost, holes, layers) = Default::default();
        Self { picture: Arc::new(Picture { size, format, cost, holes, layers, beneath: None }), blame: Blame(None) }
    }

    /// Contents that `rule` leaves undefined.
    pub fn undefined(size: Size, format: Format, rule: Rule) -> Self {
        Self::unknown(size, format).undefined_at(size.rect(), rule)
    }

    /// The size in pixels.
    pub fn size(&self) -> Size {
        self.picture.size
    }

    /// The format of a pixel.
    pub fn format(&self) -> Format {
        self.picture.format
    }

    /// The same pixels, with any mismatch laid to `rule`: for a rule that moves a buffer, or keeps it as it is.
    #[must_use]
    pub fn blaming(&self, rule: Rule) -> Self {
        Self { picture: self.picture.clone(), blame: Blame(Some(rule)) }
    }

    /// The rule given to [`Contents::blaming`], or to a whole copy, if nothing has been written since.
    pub fn blamed(&self) -> Option<Rule> {
        self.blame.0
    }

    /// `rect` is filled with `color`. In a YUV format, drivers differ on what that stores.
    #[must_use]
    pub fn filled(&self, rect: Rect, color: Color, rule: Rule) -> Self {
        self.flat(rect, color::stored(color, self.format(), Coding::Plain), Some(rule))
    }

    /// `rect` is filled with `color`, encoded as sRGB or with a gamma of 2.2. Alpha is not encoded.
    #[must_use]
    pub fn filled_srgb(&self, rect: Rect, color: Color, rule: Rule) -> Self {
        let blank = Self::unknown(rect.size(), self.format());
        let [srgb, power] = [Coding::LinearToSrgb, Coding::LinearToPower22]
            .map(|coding| blank.flat(rect.size().rect(), color::stored(color, self.format(), coding), Some(rule)));
        let blit = Blit { from: rect.size().rect(), to: rect, clip: rect, coding: Coding::Plain };
        self.blitted(&Self::either(&srgb, &power), blit, rule)
    }

    /// In `rect`, depth and stencil are each written or kept.
    #[must_use]
    pub fn with_depth(&self, rect: Rect, depth: Option<f32>, stencil: Option<u32>, rule: Rule) -> Self {
        let bits = self.depth_bits(depth.is_some(), stencil.is_some());
        let Some(rect) = rect.intersect(self.size().rect()).filter(|_| bits != 0) else { return self.clone() };
        let stored = color::stored_depth(depth.unwrap_or(0.0), stencil.unwrap_or(0), self.format());
        let paint = Paint::Flat(Texel::ANY.with(bits, stored));
        self.with_layer(Layer { rect, bits, paint, blame: Blame(Some(rule)) }, empty())
    }

    fn depth_bits(&self, depth: bool, stencil: bool) -> u32 {
        match self.layout() {
            Layout { family: Family::Depth, masks } => (masks[0] * u32::from(depth)) | (masks[1] * u32::from(stencil)),
            _ => 0,
        }
    }

    /// The caller writes `pattern` to `rect`.
    #[must_use]
    pub fn written(&self, rect: Rect, pattern: &Pattern, rule: Rule) -> Self {
        if self.whole_blocks(rect) != Some(rect) {
            return self.forgotten(rect);
        }
        if let Pattern::Word(_) = pattern {
            let first_four = Rect { right: rect.right.min(rect.left + 4), ..rect };
            let cells = evaluate::evaluate_bytes(pattern, first_four, first_four, self.format()).cells;
            if cells.iter().all(|&cell| cell == cells[0]) {
                return self.flat(rect, cells[0], Some(rule));
            }
        }
        self.painted(rect, Paint::Bytes(pattern.clone()), Some(rule), empty())
    }

    /// `rect` becomes unknown, and defined.
    #[must_use]
    pub fn forgotten(&self, rect: Rect) -> Self {
        self.flat(rect, Texel::ANY, None)
    }

    /// `rule` leaves `rect` undefined.
    #[must_use]
    pub fn undefined_at(&self, rect: Rect, rule: Rule) -> Self {
        self.undefined_bits(rect, self.layout().bits(), rule)
    }

    /// `rule` leaves depth, stencil or both undefined in `rect`.
    #[must_use]
    pub fn undefined_depth_at(&self, rect: Rect, depth: bool, stencil: bool, rule: Rule) -> Self {
        self.undefined_bits(rect, self.depth_bits(depth, stencil), rule)
    }

    fn undefined_bits(&self, rect: Rect, bits: u32, rule: Rule) -> Self {
        let Some(rect) = self.whole_blocks(rect).filter(|_| bits != 0) else { return self.clone() };
        let layer = Layer { rect, bits, paint: Paint::Flat(Texel::ANY), blame: Blame(None) };
        self.with_layer(layer, [Hole { rect, bits, rule }].into_iter())
    }

    fn flat(&self, rect: Rect, texel: Texel, rule: Option<Rule>) -> Self {
        self.whole_blocks(rect)
            .map_or_else(|| self.clone(), |rect| self.painted(rect, Paint::Flat(texel), rule, empty()))
    }

    /// The pixels that share bytes with those of `rect`.
    fn whole_blocks(&self, rect: Rect) -> Option<Rect> {
        let (whole, block) = (self.size().rect(), block(self.format()));
        let rect = rect.intersect(whole)?;
        let odd = |axis: usize, edge: i32| edge & (block[axis] - 1);
        let widened = |axis, std::ops::Range { start, end }| start - odd(axis, start)..end + odd(axis, end);
        spanning(|axis| widened(axis, span(rect, axis))).intersect(whole)
    }

    /// `source` is copied in. At the same size and format, the copy is exact.
    #[must_use]
    pub fn blitted(&self, source: &Self, blit: Blit, rule: Rule) -> Self {
        let Blit { from, to, clip, coding } = blit;
        let (whole, source_whole, format) = (self.size().rect(), source.size().rect(), self.format());
        let visible = to.intersect(clip).and_then(|rect| rect.intersect(whole));
        let Some(rect) = visible.filter(|_| !from.is_empty()) else { return self.clone() };
        let copies = source.format() == format && coding == Coding::Plain;
        if copies && [rect, from, to, source_whole] == [whole; 4] {
            return source.blaming(rule);
        }
        let stretch = Stretch { from, to, limit: from.hull(source_whole) };
        let reach = stretch.reach(rect);
        let keeps_blocks = || self.whole_blocks(rect) == Some(rect) && source.whole_blocks(reach) == Some(reach);
        if self.layout().family != Family::Rgb && !(copies && !stretch.scales() && keeps_blocks()) {
            return self.forgotten(rect);
        }
        let flat =
            with_chroma_margin(reach, source.format()).intersect(source_whole).and_then(|read| source.flat_in(read));
        let paint = match flat {
            Some(Texel::ANY) => Paint::Flat(Texel::ANY),
            Some(mut texel) if source_whole.encloses(reach) => {
                color::convert(std::slice::from_mut(&mut texel), source.format(), format, coding);
                Paint::Flat(texel)
            }
            _ => Paint::From(Arc::new((source.clone(), Transform::Blit(stretch, coding)))),
        };
        let holes = source.picture.holes.iter().filter_map(|hole| {
            let bits = if copies { hole.bits } else { self.layout().bits() };
            Some(Hole { rect: stretch.over(hole.rect)?.intersect(rect)?, bits, ..hole })
        });
        self.painted(rect, paint, Some(rule), holes)
    }

    /// Each pixel is that of `one` or that of `other`, which have one size and format. It is nothing in between.
    pub fn either(one: &Self, other: &Self) -> Self {
        if one.offers(other) {
            return one.clone();
        } else if other.offers(one) {
            return other.clone();
        }
        let whole = one.size().rect();
        let paint = match [one, other].map(|contents| contents.flat_in(whole)).contains(&Some(Texel::ANY)) {
            true => Paint::Flat(Texel::ANY),
            false => Paint::From(Arc::new((one.clone(), Transform::Or(other.clone())))),
        };
        one.painted(whole, paint, None, one.picture.holes.shared_with(&other.picture.holes))
    }

    /// Whether `other` is these contents, or one of their alternatives.
    fn offers(&self, other: &Self) -> bool {
        let offered = |(first, transform): &(Self, Transform)| matches!(transform, Transform::Or(second) if first.offers(other) || second.offers(other));
        let Picture { layers, beneath, .. } = &*self.picture;
        self == other
            || beneath.is_none() && matches!(&layers[..], [Layer { paint: Paint::From(from), .. }] if offered(from))
    }

    /// The picture, turned counter-clockwise.
    #[must_use]
    pub fn turned(&self, quarters: u32, rule: Rule) -> Self {
        let quarters = quarters % 4;
        if quarters == 0 {
            return self.clone();
        }
        let turned =
            |rect| (0..quarters).fold((rect, self.size()), |(rect, size), _| (turn(rect, size), size.transposed()));
        let holes = self.picture.holes.iter().map(|hole| Hole { rect: turned(hole.rect).0, ..hole });
        self.transformed(turned(Rect::default()).1, Transform::Turn(quarters), Some(rule), holes)
    }

    /// The picture as a gamma ramp shows it.
    #[must_use]
    pub fn through(&self, ramp: &GammaRamp, rule: Rule) -> Self {
        let is_identity = |table: &[u16; 256]| table.iter().zip(0..256).all(|(&entry, index)| entry == index * 257);
        if ramp.0.iter().all(is_identity) {
            return self.clone();
        }
        self.transformed(self.size(), Transform::Ramp(ramp.clone()), Some(rule), self.picture.holes.iter())
    }

    /// The picture with its alpha unknown.
    #[must_use]
    pub fn without_alpha(&self) -> Self {
        let is_done = |layer: &Layer| matches!(&layer.paint, Paint::From(from) if from.1 == Transform::ForgetAlpha);
        if self.layout().masks[3] == 0 || self.layers().all(|(layer, _)| is_done(layer)) {
            return self.clone();
        }
        self.transformed(self.size(), Transform::ForgetAlpha, None, self.picture.holes.iter())
    }

    fn transformed(&self, size: Size, how: Transform, rule: Option<Rule>, holes: impl Iterator<Item = Hole>) -> Self {
        let (paint, rule) = match self.flat_in(self.size().rect()) {
            Some(mut texel) => {
                how.recolor(std::slice::from_mut(&mut texel), self.layout());
                (Paint::Flat(texel), rule.or_else(|| self.layers().next()?.1))
            }
            None => (Paint::From(Arc::new((self.clone(), how))), rule),
        };
        Self::unknown(size, self.format()).painted(size.rect(), paint, rule, holes)
    }

    /// Inside `rect`, `overlay` shows wherever these contents have the colour `key`. Both have one size.
    #[must_use]
    pub fn keyed(&self, overlay: &Self, rect: Rect, key: Color, rule: Rule) -> Self {
        let Some(rect) = rect.intersect(self.size().rect()) else { return self.clone() };
        let holes =
            self.picture.holes.iter().filter_map(|hole| Some(Hole { rect: hole.rect.intersect(rect)?, ..hole }));
        self.painted(
            rect,
            Paint::From(Arc::new((self.clone(), Transform::Key(overlay.clone(), key)))),
            Some(rule),
            holes,
        )
    }

    /// The rule that surely leaves some pixel of `rect` undefined. No pixel is evaluated.
    pub fn undefined_in(&self, rect: Rect) -> Option<Rule> {
        self.picture.holes.find(rect, !0)
    }

    /// As [`Contents::undefined_in`], for depth, stencil or both.
    pub fn undefined_depth_in(&self, rect: Rect, depth: bool, stencil: bool) -> Option<Rule> {
        self.picture.holes.find(rect, self.depth_bits(depth, stencil))
    }
}
