//! Ordinary arguments: those that a correct program might pass.

use std::sync::LazyLock;

use flipcheck_api::{Color, Format, GammaRamp, MultiSample, Pattern, Point, Rect, Sampling, Size, SurfaceShape};

use super::Generator;

static RAMPS: LazyLock<[GammaRamp; 4]> = LazyLock::new(|| {
    [
        GammaRamp::default(),
        GammaRamp::from_fn(|_, index| u16::from(!index) * 257),
        GammaRamp::from_fn(|channel, index| u16::from(index) * [257, 128, 0][channel]),
        GammaRamp::from_fn(|channel, index| (u16::from(index) + channel as u16).wrapping_mul(40503)),
    ]
});

pub(super) const fn shape(size: Size, format: Format) -> SurfaceShape {
    SurfaceShape { width: size.width, height: size.height, format }
}

impl Generator<'_, '_> {
    /// Often the case's favourite size, so that copies need no stretching.
    pub(super) fn size(&mut self) -> Size {
        let extent = self.style.extent;
        match self.dice.below(16) {
            0..8 => self.style.size,
            8 => Size::new(self.dice.between(1, 2), self.dice.between(1, 2)),
            _ => Size::new(self.dice.between(1, extent), self.dice.between(1, extent * 3 / 4)),
        }
    }

    /// A size that the blocks of `format` divide.
    pub(super) fn size_for(&mut self, format: Format) -> Size {
        let size = self.size();
        if Format::YUV.contains(&format) && !self.wrong() {
            return Size::new(size.width.next_multiple_of(2), size.height.next_multiple_of(2));
        }
        size
    }

    /// A rectangle with pixels, all within `size`.
    pub(super) fn rect_in(&mut self, size: Size) -> Rect {
        let mut span = |length: u32| {
            let length = length.min(i32::MAX as u32);
            let start = if self.dice.one_in(4) { 0 } else { self.dice.below(length) };
            let end = if self.dice.one_in(4) { length } else { self.dice.between(start + 1, length) };
            (start as i32, end as i32)
        };
        let ((left, right), (top, bottom)) = (span(size.width), span(size.height));
        Rect::new(left, top, right, bottom)
    }

    /// A rectangle that may cross the edges of `size`, as calls that clip allow.
    pub(super) fn rect_over(&mut self, size: Size) -> Rect {
        let rect = self.rect_in(size);
        if self.dice.one_in(3) { self.overhang(rect) } else { rect }
    }

    pub(super) fn overhang(&mut self, rect: Rect) -> Rect {
        let mut margin = || if self.dice.one_in(2) { self.dice.between(1, self.style.extent) as i32 } else { 0 };
        let (left, top) = (rect.left.saturating_sub(margin()), rect.top.saturating_sub(margin()));
        Rect::new(left, top, rect.right.saturating_add(margin()), rect.bottom.saturating_add(margin()))
    }

    /// NULL or a rectangle within `size`, and as misuse one beyond it.
    pub(super) fn part_of(&mut self, size: Size) -> Option<Rect> {
        let rect = self.dice.one_in(2).then(|| self.rect_in(size))?;
        Some(if self.wrong() { self.overhang(rect) } else { rect })
    }

    /// Two rectangles of one size, the first within `from` and the second within `to`.
    pub(super) fn twin_rects(&mut self, from: Size, to: Size) -> (Rect, Rect) {
        let size = self.rect_in(Size::new(from.width.min(to.width), from.height.min(to.height))).size();
        let mut place = |within: Size| {
            let x = self.dice.between(0, within.width.saturating_sub(size.width));
            let y = self.dice.between(0, within.height.saturating_sub(size.height));
            Rect::at(Point::new(x as i32, y as i32), size)
        };
        (place(from), place(to))
    }

    /// Nearly always a new one, so that a stale picture cannot pass for a fresh one.
    pub(super) fn color(&mut self) -> Color {
        let key = self.hardware().overlay.as_ref().map_or(0, |overlay| overlay.key.0);
        Color(if self.dice.one_in(12) { self.dice.of(&[0, u32::MAX, 0xff80_8080, key]) } else { self.dice.word() })
    }

    pub(super) fn pattern(&mut self) -> Pattern {
        match self.dice.below(8) {
            0 | 1 => Pattern::Word(self.dice.word()),
            2 => Pattern::Bytes((0..self.dice.below(12)).map(|_| self.dice.word() as u8).collect()),
            _ => Pattern::Noise(self.dice.below(1 << 16)),
        }
    }

    pub(super) fn ramp(&mut self) -> GammaRamp {
        RAMPS[self.dice.below(RAMPS.len() as u32) as usize].clone()
    }

    /// Often the case's favourite format, so that copies need no conversion.
    pub(super) fn color_format(&mut self) -> Format {
        if self.dice.one_in(4) { self.dice.of(&Format::BACK_BUFFERS) } else { self.style.format }
    }

    /// Often a lockable one, whose contents a real target can show.
    pub(super) fn depth_format(&mut self) -> Format {
        let common = [Format::D24S8, Format::D24S8, Format::D16, Format::D16_LOCKABLE];
        if self.dice.one_in(2) { self.dice.of(&common) } else { self.dice.of(&Format::DEPTH_STENCILS) }
    }

    /// Any format that has a name.
    pub(super) fn any_format(&mut self) -> Format {
        if self.dice.one_in(2) { self.color_format() } else { Format(self.dice.of(Format::NAMES.entries).1) }
    }

    pub(super) fn multisampling(&mut self) -> Sampling {
        let supported = self.dice.pick(self.session.hardware().multisampling.iter().copied());
        let (multisample, levels) = supported.unwrap_or((MultiSample::SAMPLES_2, 1));
        Sampling { multisample, quality: if self.wrong() { levels } else { self.dice.below(levels) } }
    }

    pub(super) fn sampling(&mut self) -> Sampling {
        if self.dice.one_in(5) { self.multisampling() } else { Sampling::default() }
    }

    pub(super) fn adapter(&mut self) -> u32 {
        let count = self.hardware().monitors.len() as u32;
        if self.wrong() { count } else { self.dice.below(count) }
    }
}
