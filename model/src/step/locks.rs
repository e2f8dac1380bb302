//! Direct access to a surface: locks and device contexts.

use flipcheck_api::{Format, HResult, Image, LockFlags, Output, Pattern, Pool, Rect, Usage};

use super::depth::is_lockable_depth;
use super::params::{block_size, splits_blocks};
use super::{Done, Step};
use crate::question::readings::DepthLocks;
use crate::state::{Access, Id, Origin, Surface};
use crate::{Codes, Question, Rule, Severity, Shape};

impl Step<'_> {
    /// Collects the faults of direct access to a surface that allows none.
    fn check_lockable(&mut self, id: Id<Surface>, surface: &Surface) {
        self.invalid(surface.is_multisampled(), Rule::LockMsaa);
        self.check_owner_may_read(id);
        self.check_allocator(surface.device);
        match surface.origin {
            Origin::Chain(_) | Origin::Abandoned => {
                self.note(Rule::LockableRequired);
                self.invalid(!surface.lockable, Rule::LockableRequired);
            }
            Origin::Level(_) => {
                let is_static = surface.in_video_memory() && !surface.desc.usage.contains(Usage::DYNAMIC);
                // A driver's own four-character formats may lock in any pool.
                self.invalid(is_static && surface.desc.format.0 <= u16::MAX.into(), Rule::LockPool);
                self.may_fail(is_static, Rule::LockPool, Codes::INVALID_CALL);
                self.may_fail(surface.desc.usage.contains(Usage::AUTOGENMIPMAP), Rule::LockPool, Codes::REFUSAL);
            }
            _ if surface.is_depth() => {
                let locks = is_lockable_depth(surface.desc.format)
                    && match self.reading() {
                        DepthLocks::LockableFormats => true,
                        DepthLocks::D16Only => surface.desc.format == Format::D16_LOCKABLE,
                        DepthLocks::ExplicitOnly => surface.origin != Origin::AutoDepth,
                    };
                self.invalid(!locks && !surface.is_exotic(), Rule::LockPool);
            }
            _ => self.invalid(surface.is_target() && !surface.lockable, Rule::LockPool),
        }
        let restricted = surface.desc.usage.contains(Usage::RESTRICTED_CONTENT);
        self.may_fail(restricted, Rule::ProtectLock, Codes::REFUSAL);
        self.may_fail(surface.is_exotic(), Rule::LockPool, Codes::REFUSAL);
    }

    pub(super) fn lock_rect(&mut self, id: Id<Surface>, rect: Option<Rect>, flags: LockFlags) -> Done {
        let surface = self.state.surfaces.snapshot(id);
        self.check_lockable(id, &surface);
        self.refuse(surface.access == Some(Access::Dc), Rule::DcBlocks);
        self.invalid(matches!(surface.access, Some(Access::Lock { .. })), Rule::LockTwice);
        self.check_lock_flags(&surface, rect.is_some(), flags);
        let usable = self.check_lock_rect(&surface, rect.unwrap_or(surface.rect()));
        let twice = self.is_failing_only_for(Rule::LockTwice);
        let left = if surface.in_video_memory() { Output::Cleared } else { Output::None };
        self.check().inspect_err(|_| self.output_if(twice, Rule::LockTwice, left))?;

        let reads_only = flags.contains(LockFlags::READONLY);
        if reads_only && self.is_recorded() {
            // A recording does not show the reads, but that is what such a lock is for.
            usable.inspect(|&rect| self.warn_of_reading(&self.contents(id), rect));
        } else if self.is_recorded() || flags.contains(LockFlags::DISCARD) {
            let rect = usable.filter(|_| !flags.contains(LockFlags::DISCARD)).unwrap_or(surface.rect());
            self.store(id, surface.contents.forgotten(rect), Rule::LockFlags);
        }
        // A level may be unlocked through its texture, which a recording does not pass on, so there no lock is kept.
        if !(self.is_recorded() && matches!(surface.origin, Origin::Level(_))) {
            self.state.surfaces[id].access = Some(Access::Lock { rect: usable, flags, disturbed: false });
        }
        self.ok(Rule::LockFlags)?;
        if let Some((row, _)) = Image::layout(surface.desc.format, surface.desc.size()) {
            let (row, padded) = (row as u32, row.next_multiple_of(4) as u32);
            let packed = surface.desc.pool == Pool::SYSTEMMEM && surface.is_plain() && !surface.is_yuv();
            self.output(Rule::LockPitch, Shape::Pitch(if packed { padded..=padded } else { row..=u32::MAX }));
        }
        Ok(())
    }

    fn check_lock_flags(&mut self, surface: &Surface, has_rect: bool, flags: LockFlags) {
        let polls = flags.contains(LockFlags::DONOTWAIT) && (surface.in_video_memory() || !self.is_virtual());
        self.may_fail(polls, Rule::LockFlags, HResult::WASSTILLDRAWING);
        // The page allows DISCARD only on dynamic resources, and Windows takes it on a back buffer as well.
        let discardable = surface.desc.usage.contains(Usage::DYNAMIC) || matches!(surface.origin, Origin::Chain(_));
        let bad_discard =
            flags.contains(LockFlags::DISCARD) && (has_rect || !discardable || flags.contains(LockFlags::READONLY));
        self.blame(flags.contains(LockFlags::DISCARD) && has_rect, Rule::LockFlags, Severity::Warning);
        let unlisted = !LockFlags::ALL.without(LockFlags::NOOVERWRITE).contains(flags);
        self.may_fail(bad_discard || unlisted, Rule::LockFlags, Codes::REFUSAL);
    }

    /// Collects the faults of a lock's rectangle, and gives it if its bytes can be read and written.
    fn check_lock_rect(&mut self, surface: &Surface, rect: Rect) -> Option<Rect> {
        let (block, whole) = (block_size(surface.desc.format), surface.rect());
        let on_block = |edge: i32, end: i32, block: u32| edge == end || edge.unsigned_abs().is_multiple_of(block);
        let aligned = on_block(rect.left, 0, block.width)
            && on_block(rect.top, 0, block.height)
            && on_block(rect.right, whole.right, block.width)
            && on_block(rect.bottom, whole.bottom, block.height);
        let usable = whole.encloses(rect) && aligned;
        if block.area() == 1 {
            self.must_not(!usable && !surface.is_exotic(), Question::BadLockRect);
        } else {
            self.note(Rule::LockBlocks);
            self.refuse(!usable && surface.in_video_memory(), Rule::LockBlocks);
            let ragged = splits_blocks(surface.desc.format, rect.size());
            self.may_fail(ragged && rect != whole && surface.in_video_memory(), Rule::LockBlocks, Codes::REFUSAL);
        }
        usable.then_some(rect)
    }

    pub(super) fn unlock_rect(&mut self, id: Id<Surface>) -> Done {
        let surface = self.state.surfaces.snapshot(id);
        let locked = matches!(surface.access, Some(Access::Lock { .. }));
        // Windows lets a texture's level be unlocked twice, and a recording hides the texture's own locks.
        let is_level = matches!(surface.origin, Origin::Level(_));
        self.should_not(surface.access.is_none() && !is_level, Question::StrayUnlock);
        self.may_fail(!locked && (is_level || surface.access.is_some()), Rule::LockUnlock, Codes::REFUSAL);
        self.ok(Rule::LockUnlock)?;
        if locked {
            self.state.surfaces[id].access = None;
        }
        Ok(())
    }

    /// The locked rectangle, its flags, and whether the device has used the surface since.
    fn locked(&mut self, id: Id<Surface>) -> Done<(Rect, LockFlags, bool)> {
        let surface = &self.state.surfaces[id];
        match surface.access {
            Some(Access::Lock { rect: Some(rect), flags, disturbed }) => {
                self.may_fail(surface.is_exotic(), Rule::LockMemory, Codes::REFUSAL);
                self.note(Rule::LockMemory);
                Ok((rect, flags, disturbed))
            }
            _ => self.reject(Rule::LockMemory, HResult::INVALIDCALL),
        }
    }

    pub(super) fn write_locked(&mut self, id: Id<Surface>, pattern: &Pattern) -> Done {
        let (rect, flags, disturbed) = self.locked(id)?;
        let reads_only = flags.contains(LockFlags::READONLY);
        self.blame(reads_only, Rule::LockReadOnly, Severity::Error);
        self.ok(Rule::LockMemory)?;
        let surface = self.state.surfaces.snapshot(id);
        match surface.origin {
            // After a present, the locked memory may be any of the chain's buffers, or the picture on the screen.
            Origin::Chain(_) if disturbed => return self.undefined(),
            _ if disturbed || reads_only => self.store(id, surface.contents.forgotten(rect), Rule::LockMemory),
            _ => self.store(id, surface.contents.written(rect, pattern, Rule::LockMemory), Rule::LockMemory),
        }
        Ok(())
    }

    pub(super) fn read_locked(&mut self, id: Id<Surface>) -> Done {
        let (rect, _, disturbed) = self.locked(id)?;
        let contents = self.contents(id);
        self.warn_of_reading(&contents, rect);
        self.give_pixels(id, rect, if disturbed { contents.forgotten(rect) } else { contents })
    }

    pub(super) fn get_dc(&mut self, id: Id<Surface>) -> Done {
        let surface = self.state.surfaces.snapshot(id);
        let format = surface.desc.format;
        let drawable =
            format == Format::R8G8B8 || (Format::BACK_BUFFERS.contains(&format) && format != Format::A2R10G10B10);
        self.note(Rule::DcFormats);
        self.refuse(!drawable, Rule::DcFormats);
        self.refuse(surface.access.is_some() || surface.desc.pool == Pool::SCRATCH, Rule::DcNeeds);
        if matches!(surface.origin, Origin::Level(_)) && surface.in_video_memory() {
            // The page rules out only render targets and back buffers that cannot be locked.
            self.may_fail(true, Rule::DcNeeds, Codes::REFUSAL);
            self.check_allocator(surface.device);
        } else {
            self.check_lockable(id, &surface);
        }
        self.may_report(true, Rule::DcNeeds, Codes::REFUSAL);
        self.ok(Rule::DcNeeds)?;
        self.state.surfaces[id].access = Some(Access::Dc);
        if self.is_recorded() {
            self.state.forget_surface(id);
        }
        Ok(())
    }

    pub(super) fn release_dc(&mut self, id: Id<Surface>) -> Done {
        self.refuse(self.state.surfaces[id].access != Some(Access::Dc), Rule::DcNeeds);
        self.ok(Rule::DcNeeds)?;
        self.state.surfaces[id].access = None;
        Ok(())
    }
}
