//! `Present` and `PresentEx`, from the arguments to the frame in the queue.

mod buffers;
mod flags;
mod overlay;
mod placement;
mod queue;
mod showing;

use std::sync::Arc;

use flipcheck_api::{HResult, PresentArgs, PresentExFlags, PresentFlags, SwapEffect};

use super::health::Status;
use super::{Done, Step};
use crate::question::readings::{ChannelNeeded, DonotflipBuffers, OccludedPresent, SceneException};
use crate::state::{Access, Binding, Chain, Id, ModeChange, Picture};
use crate::{Codes, Question, Rule, Severity};

/// The method that a present came through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    /// The device's `Present`.
    Device,
    /// The device's `PresentEx`.
    DeviceEx,
    /// A swap chain's `Present`.
    Chain,
}

impl Step<'_> {
    pub(super) fn present(&mut self, id: Id<Chain>, args: &PresentArgs, entry: Entry) -> Done {
        let chain = self.state.chains.snapshot(id);
        let flags = self.present_flags(&chain, args.flags, entry);
        let mut picture = self.place(id, &chain, args, flags);
        let locked = self.check_buffers_are_free(id, &chain);
        self.check_chain_can_present(id, &chain, &picture);
        self.report_health_at_present(chain.device);
        let status = self.present_status(&chain, picture.window);
        // No source gives an order among a bad argument, occlusion, a changed mode and a full queue.
        self.may_report(status.rule != Rule::PresentNext, Rule::PresentexReturns, status.codes);
        let polls = flags.contains(PresentExFlags::DONOTWAIT);
        self.may_report(polls && !chain.queue.is_empty(), Rule::DonotwaitBusy, HResult::WASSTILLDRAWING);
        self.may_fail(polls && !self.is_virtual(), Rule::DonotwaitBusy, HResult::WASSTILLDRAWING);
        self.check()?;

        if status.occluded {
            return self.present_occluded(id, flags, status);
        }
        if chain.effect == SwapEffect::OVERLAY
            && flags.intersects(PresentExFlags::HIDEOVERLAY | PresentExFlags::UPDATEOVERLAYONLY)
        {
            self.update_overlay(id, &picture, flags);
            return self.report(id, status);
        }
        let interval = self.interval(&chain, flags);
        let repeats = self.note_if(flags.contains(PresentExFlags::DONOTFLIP), Rule::DonotflipRepeat);
        self.wait_for_room(id, interval, polls)?;
        if locked {
            picture.source = picture.source.forgotten(chain.params.size().rect());
        }
        if !repeats {
            self.warn_of_undefined_pixels(&picture);
            if chain.effect == SwapEffect::OVERLAY {
                self.update_overlay(id, &picture, flags);
            }
        }
        self.enqueue(id, interval, (!repeats).then(|| Arc::new(picture)));
        self.use_up_buffers(id, flags);
        self.report(id, status)
    }

    fn present_occluded(&mut self, id: Id<Chain>, flags: PresentExFlags, status: Status) -> Done {
        let flips = !flags.intersects(PresentExFlags::HIDEOVERLAY | PresentExFlags::UPDATEOVERLAYONLY);
        if flips && self.reads(OccludedPresent::Counted) {
            self.count_present(id, flags.contains(PresentExFlags::DONOTFLIP));
            self.use_up_buffers(id, flags);
        }
        self.note(Rule::PresentexReturns);
        self.reply(status.rule, status.codes);
        Ok(())
    }

    fn use_up_buffers(&mut self, id: Id<Chain>, flags: PresentExFlags) {
        if !flags.contains(PresentExFlags::DONOTFLIP) || self.reads(DonotflipBuffers::Rotated) {
            self.turn_buffers(id);
            self.discard_depth_at_present(id);
        }
    }

    fn report(&mut self, id: Id<Chain>, status: Status) -> Done {
        let device = self.state.chains[id].device;
        if self.state.devices[device].mode_change == ModeChange::Unreported {
            self.state.devices[device].mode_change = ModeChange::Reported;
        }
        self.note(Rule::PresentNext);
        self.reply(status.rule, status.codes);
        Ok(())
    }

    /// Collects the faults of presenting buffers that are in use, and says whether one is locked.
    fn check_buffers_are_free(&mut self, id: Id<Chain>, chain: &Chain) -> bool {
        let pipeline = self.state.devices[chain.device].pipeline;
        if pipeline.in_scene {
            let target = pipeline.targets[0];
            let refused = match self.reading() {
                SceneException::AnyBuffer => chain.buffers.iter().any(|&buffer| target == Binding::Bound(buffer)),
                SceneException::FirstBuffer => target == Binding::Bound(chain.buffers[0]),
                SceneException::ImplicitChain => self.is_implicit(id),
            };
            self.invalid(refused, Rule::PresentInScene);
        }
        let (mut has_dc, mut locked) = (false, false);
        for access in chain.buffers.iter().filter_map(|&buffer| self.state.surfaces[buffer].access) {
            *(if access == Access::Dc { &mut has_dc } else { &mut locked }) = true;
        }
        self.refuse(has_dc, Rule::DcBlocks);
        self.should_not(locked, Question::PresentLocked);
        locked
    }

    fn check_chain_can_present(&mut self, id: Id<Chain>, chain: &Chain, picture: &Picture) {
        let flipex = chain.params.swap_effect == SwapEffect::FLIPEX;
        // The caller was blamed when it made the chain.
        self.fail(flipex && chain.flags.contains(PresentFlags::DEVICECLIP), Rule::FlipexNoDeviceclip, Codes::REFUSAL);
        if chain.flags.contains(PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER)
            && !self.state.devices[chain.device].channel.opened
        {
            let refused = self.reads(ChannelNeeded::Presenting);
            if self.is_recorded() {
                self.may_fail(refused, Rule::RestrictedDriver, Codes::REFUSAL);
            } else {
                self.refuse(refused, Rule::RestrictedDriver);
            }
        }
        if chain.effect == SwapEffect::OVERLAY {
            self.check_overlay_is_usable(id, picture);
        }
    }

    fn warn_of_undefined_pixels(&mut self, picture: &Picture) {
        let from = picture.blit.and_then(|blit| blit.from.intersect(picture.source.size().rect()));
        if let Some(cause) = from.and_then(|from| picture.source.undefined_in(from)) {
            self.blame(true, cause, Severity::Warning);
        }
    }
}
