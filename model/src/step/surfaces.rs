//! What every call on surfaces shares: finding them, and reading and writing their contents.

use flipcheck_api::{Format, Handle, Output, PresentFlags, Rect, Usage};

use super::{Done, Step};
use crate::contents::{Blit, Coding, Contents};
use crate::state::{Access, Device, Health, Id, Object, Origin, Surface};
use crate::{Codes, Question, Rule, Severity, Shape};

impl Step<'_> {
    pub(super) fn add_surface(&mut self, surface: Surface) -> Id<Surface> {
        self.state.bytes += surface.bytes();
        self.state.surfaces.insert(surface)
    }

    /// Whether a recording names a surface that it did not show being made.
    pub(super) fn is_untracked(&self, handle: Handle) -> bool {
        self.is_recorded() && handle != Handle::NULL && !matches!(self.state.named(handle), Some(Object::Surface(_)))
    }

    /// The surfaces passed to a device. The last is the one that the call writes.
    pub(super) fn surfaces<const N: usize>(
        &mut self,
        device: Id<Device>,
        handles: [Handle; N],
    ) -> Done<[Id<Surface>; N]> {
        if handles.iter().any(|&handle| self.is_untracked(handle)) {
            handles.last().filter(|&&written| written != Handle::NULL).inspect(|&&written| self.state.forget(written));
            return self.undefined();
        }
        let surface = |handle| match self.state.named(handle) {
            Some(Object::Surface(id)) => Some(id),
            _ => None,
        };
        let found: Option<Vec<_>> = handles.into_iter().map(surface).collect();
        let Some(ids) = found.and_then(|ids| <[_; N]>::try_from(ids).ok()) else {
            return self.reject(Rule::ObjectReleased, Codes::REFUSAL);
        };
        if ids.iter().any(|&id| self.state.surfaces[id].device != device) {
            self.must_not(true, Question::ForeignSurface);
            self.check()?;
            return self.undefined();
        }
        Ok(ids)
    }

    /// A surface's pixels, as far as they mean anything.
    pub(super) fn contents(&self, id: Id<Surface>) -> Contents {
        let surface = &self.state.surfaces[id];
        if surface.in_video_memory() && self.state.devices[surface.device].health != Health::Sound {
            Contents::unknown(surface.desc.size(), surface.desc.format)
        } else {
            surface.contents.clone()
        }
    }

    /// Stores what `rule` has made of a surface.
    pub(super) fn store(&mut self, id: Id<Surface>, contents: Contents, rule: Rule) {
        self.note(rule);
        let surface = &mut self.state.surfaces[id];

        (surface.contents, surface.debug_cleared) = (contents, false);
    }

    /// As [`Step::store`], for a write by the device, which races with any direct access.
    pub(super) fn render(&mut self, id: Id<Surface>, contents: Contents, rule: Rule) {
        self.store(id, contents, rule);
        if self.state.surfaces[id].access.is_some() {
            self.state.forget_surface(id);
            self.disturb_lock(id);
        }
    }

    /// Records that the device has used a surface that may be locked.
    pub(super) fn disturb_lock(&mut self, id: Id<Surface>) {
        if let Some(Access::Lock { disturbed, .. }) = &mut self.state.surfaces[id].access {
            *disturbed = true;
        }
    }

    /// Warns a caller that reads pixels which nobody has defined.
    pub(super) fn warn_of_reading(&mut self, contents: &Contents, rect: Rect) {
        if let Some(cause) = contents.undefined_in(rect) {
            self.blame(true, cause, Severity::Warning);
        }
    }

    pub(super) fn note_yuv(&mut self, format: Format, decoding: Rule) {
        if self.note_if(Format::YUV.contains(&format), decoding) {
            self.note(Rule::YuvLayout);
            self.note_if(format != Format::AYUV, Rule::YuvUpsample);
        }
    }

    pub(super) fn get_desc(&mut self, id: Id<Surface>) -> Done {
        let surface = self.state.surfaces.snapshot(id);
        let desc = surface.desc;
        let chain =
            if let Origin::Chain(chain) = surface.origin { Some(self.state.chains.snapshot(chain)) } else { None };
        let unturned = chain.as_ref().is_some_and(|chain| chain.flags.contains(PresentFlags::NOAUTOROTATE));
        self.note_if(unturned, Rule::RotateLock);
        // Nothing says whether protection shows in a back buffer's usage, or whether YUV buffers count as targets.
        let unstated = matches!(surface.origin, Origin::Chain(_) | Origin::Alone | Origin::Abandoned)
            && surface.is_yuv()
            && surface.is_target()
            || chain.is_some_and(|chain| chain.is_protected())
            || desc.usage.contains(Usage::AUTOGENMIPMAP);
        self.give(Rule::SurfaceContents, if unstated { Shape::Any } else { Output::Desc { desc }.into() })
    }

    /// `rect` of a surface, as the output of a read.
    pub(super) fn give_pixels(&mut self, id: Id<Surface>, rect: Rect, contents: Contents) -> Done {
        let surface = self.state.surfaces.snapshot(id);
        if surface.is_exotic() {
            self.may_fail(true, Rule::SurfaceContents, Codes::REFUSAL);
            return self.ok(Rule::SurfaceContents);
        }
        let blank = Contents::unknown(rect.size(), contents.format());
        self.give(
            Rule::SurfaceContents,
            Shape::Pixels(copied(&blank, &contents, rect, rect.size().rect(), Rule::LockMemory)),
        )
    }
}

/// `before`, with `from` of `source` stretched over `to`.
pub(super) fn copied(before: &Contents, source: &Contents, from: Rect, to: Rect, rule: Rule) -> Contents {
    if before.format() == source.format() && [before.size().rect(), source.size().rect(), to] == [from; 3] {
        // A faithful copy of wrong pixels is the fault of whatever made them, so they keep their blame.
        return source.clone();
    }
    before.blitted(source, Blit { from, to, clip: to, coding: Coding::Plain }, rule)
}
