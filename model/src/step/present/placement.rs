//! Where a present's pixels go: its window, its rectangles and its dirty region.

use flipcheck_api::{PresentArgs, PresentExFlags, PresentFlags, Rect, Region, Size, SwapEffect, WindowId};

use crate::contents::{Blit, Coding};
use crate::question::readings::{
    DestExcess, EmptyRect, FlipexOverride, FlipexRects, FullScreenOverride, FullScreenRects, OverlayRects,
    RectsWithoutCopy, SourceExcess, SourceSpace, WindowedNoautorotate,
};
use crate::state::{Chain, Id, Picture, Rest};
use crate::step::Step;
use crate::{Codes, Question, Rule, Severity};

impl Step<'_> {
    /// Collects the faults of a present's arguments, and gives what it draws if it succeeds.
    pub(super) fn place(&mut self, id: Id<Chain>, chain: &Chain, args: &PresentArgs, flags: PresentExFlags) -> Picture {
        let back = self.state.surfaces.snapshot(chain.buffers[0]);
        let window = self.target_window(chain, args.window);
        let client = match self.state.window(window) {
            _ if !chain.params.windowed => Some(chain.params.size()),
            window => window.map(|window| window.rect.size()),
        };
        self.note_if(client.is_none() && !self.is_recorded(), Rule::PresentNoWindow);
        let mut picture = Picture {
            source: back.contents.clone(),
            window,
            client: client.unwrap_or_default(),
            blit: None,
            rest: Rest::Kept,
            dirty: None,
            // A frame that came round the ring unwritten is wrong, if it is, because of how the ring turned.
            blame: match back.contents.blamed() {
                Some(rule @ (Rule::FlipRotate | Rule::FlipexExtra | Rule::DiscardQueue)) => rule,
                _ => Rule::PresentNext,
            },
        };
        if window != chain.params.window {
            picture.blame = Rule::PresentWindow;
        }
        let (source, dest) = if self.honours_rects(chain, args) { (args.source, args.dest) } else { (None, None) };
        let coding = self.coding(chain, flags);
        self.stretch(&mut picture, (source, dest), client.is_some(), coding);
        if (source.is_some() || dest.is_some()) && !matches!(chain.effect, SwapEffect::COPY | SwapEffect::OVERLAY) {
            picture.rest = Rest::Unspecified;
        }
        if chain.params.windowed {
            self.confine_to_monitor(&mut picture, chain, flags);
            let flip_chain = self.state.window(window).and_then(|window| window.flip_chain);
            self.blame(flip_chain.is_some_and(|other| other != id), Rule::FlipexHwnd, Severity::Warning);
        } else if window != chain.params.window {
            (picture.blit, picture.rest) = (None, Rest::Unspecified);
        }
        if let Some(region) = &args.dirty {
            self.apply_dirty_region(&mut picture, chain, region);
        }
        picture
    }

    fn target_window(&mut self, chain: &Chain, asked: WindowId) -> WindowId {
        let own = chain.params.window;
        self.note(Rule::PresentWindow);
        if asked == WindowId::NULL {
            return own;
        }
        if chain.params.swap_effect == SwapEffect::FLIPEX {
            let reading: FlipexOverride = self.reading();
            self.blame(true, Rule::FlipexNoOverride, Severity::Error);
            self.refuse(reading == FlipexOverride::Refused, Rule::FlipexNoOverride);
            if reading != FlipexOverride::Honoured {
                return own;
            }
        }
        if chain.params.windowed || asked == own {
            let dead = self.state.window(asked).is_none() && !self.is_recorded();
            self.may_fail(dead && asked != own, Rule::PresentWindow, Codes::REFUSAL);
            return asked;
        }
        let reading: FullScreenOverride = self.reading();
        self.refuse(reading == FullScreenOverride::Refused, Rule::PresentFullScreenArguments);
        if reading == FullScreenOverride::Unspecified { asked } else { own }
    }

    fn honours_rects(&mut self, chain: &Chain, args: &PresentArgs) -> bool {
        if args.source.is_none() && args.dest.is_none() {
            return false;
        }
        self.note(Rule::PresentexRectsCopy);
        let honoured = match chain.params.swap_effect {
            SwapEffect::COPY => true,
            SwapEffect::OVERLAY => {
                let reading: OverlayRects = self.reading();
                self.refuse(reading == OverlayRects::Refused, Rule::PresentexRectsCopy);
                reading == OverlayRects::Honoured
            }
            SwapEffect::FLIPEX => {
                let reading: FlipexRects = self.reading();
                self.blame(true, Rule::FlipexNoRects, Severity::Error);
                self.refuse(reading == FlipexRects::Refused, Rule::FlipexNoRects);
                reading == FlipexRects::Honoured
            }
            _ => {
                let reading: RectsWithoutCopy = self.reading();
                self.blame(true, Rule::PresentRectsNull, Severity::Warning);
                self.refuse(reading == RectsWithoutCopy::Refused, Rule::PresentRectsNull);
                reading == RectsWithoutCopy::Honoured
            }
        };
        if !honoured || chain.params.windowed {
            return honoured;
        }
        let reading: FullScreenRects = self.reading();
        self.refuse(reading == FullScreenRects::Refused, Rule::PresentFullScreenArguments);
        reading == FullScreenRects::Honoured
    }

    /// Works out which pixels are stretched over which. Without a known client area, only the source matters.
    fn stretch(
        &mut self,
        picture: &mut Picture,
        (source, dest): (Option<Rect>, Option<Rect>),
        known: bool,
        coding: Coding,
    ) {
        let (buffer, client) = (picture.source.size().rect(), picture.client.rect());
        let from = source.map_or(Some(buffer), |source| self.source_rect(source, buffer, picture.client));
        let to = dest.map_or(Some(client), |dest| {
            if known { self.dest_rect(dest, client) } else { Some(dest).filter(|dest| !dest.is_empty()) }
        });
        self.note_if(source.is_some() || dest.is_some(), Rule::RectHalfOpen);
        let Some((from, to)) = from.zip(to) else {
            match self.reading() {
                EmptyRect::Nothing => {}
                EmptyRect::Refused => self.refuse(true, Rule::PresentEmptyRect),
                EmptyRect::Unspecified => picture.rest = Rest::Unspecified,
            }
            picture.blame = Rule::PresentEmptyRect;
            return;
        };
        // A destination may miss a client area whose size is not known.
        self.may_fail(!known && dest.is_some(), Rule::PresentEmptyRect, Codes::REFUSAL);
        let causes = [
            (coding != Coding::Plain, Rule::LinearConvert),
            (dest.is_some(), Rule::PresentDst),
            (source.is_some(), Rule::PresentSrc),
            (known && from.size() != to.size(), Rule::PresentStretch),
        ];
        for (applies, rule) in causes.into_iter().rev() {
            if self.note_if(applies, rule) {
                picture.blame = rule;
            }
        }
        picture.blit = Some(Blit { from, to, clip: client, coding });
    }

    fn source_rect(&mut self, asked: Rect, buffer: Rect, client: Size) -> Option<Rect> {
        let differs = client.area() > 0 && client != buffer.size();
        let asked =
            if differs && self.reads(SourceSpace::Client) { rescaled(asked, client.rect(), buffer)? } else { asked };
        let inside = asked.intersect(buffer)?;
        Some(if inside == asked || self.reads(SourceExcess::ClipFirst) { inside } else { asked })
    }

    fn dest_rect(&mut self, asked: Rect, client: Rect) -> Option<Rect> {
        let inside = asked.intersect(client)?;
        Some(if inside == asked || self.reads(DestExcess::ClipFirst) { inside } else { asked })
    }

    fn confine_to_monitor(&mut self, picture: &mut Picture, chain: &Chain, flags: PresentExFlags) {
        let Some(window) = self.state.window(picture.window).map(|window| window.rect) else { return };
        let world = self.state.world.clone();
        let display = &world.displays[self.state.devices[chain.device].adapter];
        let turned = chain.flags.contains(PresentFlags::NOAUTOROTATE) && display.quarters() != 0;
        if turned && self.reads(WindowedNoautorotate::Unspecified) {
            (picture.blit, picture.rest) = (None, Rest::Unspecified);
        }
        let restricts =
            self.note_if(flags.contains(PresentExFlags::VIDEO_RESTRICT_TO_MONITOR), Rule::RestrictMonitorClip);
        let clips = self.note_if(chain.flags.contains(PresentFlags::DEVICECLIP), Rule::DeviceclipClip);
        if (restricts || clips) && !display.rect().encloses(window) {
            let monitor = display.rect().relative_to(window.origin());
            picture.blit =
                picture.blit.map(|blit| Blit { clip: blit.clip.intersect(monitor).unwrap_or_default(), ..blit });
            picture.blame = if restricts { Rule::RestrictMonitorClip } else { Rule::DeviceclipClip };
            if restricts && world.composition && picture.rest == Rest::Kept {
                picture.rest = Rest::KeptOrBlack;
            }
        }
    }

    fn apply_dirty_region(&mut self, picture: &mut Picture, chain: &Chain, region: &Region) {
        let effect = chain.params.swap_effect;
        self.must_not(effect == SwapEffect::FLIPEX, Question::FlipexDirty);
        self.should_not(!matches!(effect, SwapEffect::FLIPEX | SwapEffect::COPY), Question::DirtyWithoutCopy);
        self.must_not(region.malformed, Question::MalformedRegion);
        let Some(blit) = picture.blit else { return };
        // Windows builds no region from a rectangle that is inside out, and says nothing of what it does then.
        let odd = region.rects.is_empty() || region.rects.iter().any(|rect| rect.is_empty());
        self.may_fail(odd, Rule::RgndataLayout, Codes::REFUSAL);
        let rects = region.rects.iter().filter(|_| !region.malformed);
        picture.dirty =
            Some(rects.filter_map(|rect| rescaled(rect.intersect(blit.from)?, blit.from, blit.to)).collect());
        picture.blame = Rule::DirtyHint;
        self.note(Rule::DirtyHint);
    }
}

/// The whole pixels that `rect` covers when `from` is stretched over `to`, if there are any.
fn rescaled(rect: Rect, from: Rect, to: Rect) -> Option<Rect> {
    let axis = |low: i32, high: i32, from_start: i32, from_length: u32, to_start: i32, to_length: u32| {
        let length = i128::from(from_length);
        let scaled = |edge: i32| (i128::from(edge) - i128::from(from_start)) * i128::from(to_length);
        let placed = |edge: i128| (edge + i128::from(to_start)).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        (placed((scaled(low) + length - 1).div_euclid(length)), placed(scaled(high).div_euclid(length)))
    };
    let (left, right) = axis(rect.left, rect.right, from.left, from.width(), to.left, to.width());
    let (top, bottom) = axis(rect.top, rect.bottom, from.top, from.height(), to.top, to.height());
    Some(Rect::new(left, top, right, bottom)).filter(|rect| !rect.is_empty())
}
