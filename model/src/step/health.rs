//! Lost, hung, removed and occluded devices, and what they report.

use flipcheck_api::{Cover, HResult, WindowId};

use super::{Done, Step};
use crate::contents::Contents;
use crate::question::readings::{
    ChainUnderFullScreen, CheckModeChange, CoverCheck, CoverPresent, FailedResetState, FullScreenMinimised, LostCalls,
};
use crate::state::{Chain, Device, DriverError, Health, Holder, Id, ModeChange, SCREEN_FORMAT, Window};
use crate::{Codes, Question, Rule, Severity};

/// How a working device stands towards its window.
#[derive(Clone, Copy)]
pub(super) struct Status {
    pub(super) occluded: bool,
    /// The success codes that it may report.
    pub(super) codes: Codes,
    pub(super) rule: Rule,
}

const OUT_OF_MEMORY: Codes = Codes::of(&[HResult::OUTOFVIDEOMEMORY, HResult::E_OUTOFMEMORY]);

impl Step<'_> {
    /// Makes a sound device need a reset.
    pub(super) fn lose(&mut self, id: Id<Device>) {
        if self.state.devices[id].health == Health::Sound {
            self.harm(id, Health::Lost { reported: false });
        }
    }

    /// Stops a device. What it had queued never arrives whole.
    pub(super) fn harm(&mut self, id: Id<Device>, health: Health) {
        self.state.devices[id].health = health;
        for chain in self.state.chains.select(|chain| chain.device == id) {
            self.abandon_queue(chain);
            let chain = &mut self.state.chains[chain];
            chain.screen = Contents::unknown(chain.params.size(), SCREEN_FORMAT);
            if let Some(plane) = &mut chain.plane {
                plane.source = Contents::unknown(chain.params.size(), chain.params.format);
            }
        }
    }

    pub(super) fn forget_video_memory(&mut self, id: Id<Device>) {
        for surface in self.state.surfaces.select(|surface| surface.device == id && surface.in_video_memory()) {
            self.state.forget_surface(surface);
        }
        self.state.chains.select(|chain| chain.device == id).into_iter().for_each(|chain| self.forget_buffers(chain));
    }

    /// A recording shows no events, so any plain device in one may have just been lost.
    fn allow_hidden_loss(&mut self, id: Id<Device>) {
        let device = &self.state.devices[id];
        if self.is_recorded() && !device.ex && device.health == Health::Sound && self.either() {
            self.note(Rule::LostCauses);
            self.lose(id);
        }
    }

    /// Whether whatever took a plain device away has passed.
    pub(super) fn can_reset(&mut self, id: Id<Device>) -> bool {
        if self.is_recorded() {
            return self.either();
        }
        let device = self.state.devices.snapshot(id);
        let away = device.full_screen.is_some()
            && (!self.state.world.active || (self.is_minimized(id) && self.reads(FullScreenMinimised::Lost)));
        let stuck = device.health == Health::ResetRefused && self.reads(FailedResetState::Lost);
        !(self.state.world.locked || away || stuck || self.is_excluded(id, &device))
    }

    pub(super) fn test_cooperative_level(&mut self, id: Id<Device>) -> Done {
        let device = self.state.devices.snapshot(id);
        if device.ex {
            return self.ok(Rule::ExTcl);
        }
        self.should_not(device.thread != self.state.world.thread, Question::ForeignThread);
        let broken = device.driver_error != DriverError::None || self.is_recorded();
        self.may_fail(broken, Rule::PresentDeferredError, HResult::DRIVERINTERNALERROR);
        self.check()?;
        self.allow_hidden_loss(id);
        let gone = Codes::of(&[HResult::DEVICELOST, HResult::DEVICEREMOVED, HResult::DRIVERINTERNALERROR]);
        let health = self.state.devices[id].health;
        match health {
            Health::Sound => self.ok(Rule::LostTcl),
            Health::Removed => self.stop(Rule::ExRemoved, gone),
            _ if !self.can_reset(id) => self.stop(Rule::LostTcl, HResult::DEVICELOST),
            Health::ResetRefused => self.stop(Rule::ResetNotReset, HResult::DEVICENOTRESET),
            _ => self.stop(Rule::LostTcl, HResult::DEVICENOTRESET),
        }
    }

    /// Collects the faults that a present or `CheckDeviceState` has to report.
    fn report_health(&mut self, id: Id<Device>) {
        let (device, pressure) = (self.state.devices.snapshot(id), self.state.world.pressure);
        self.may_fail(
            device.driver_error != DriverError::None,
            Rule::PresentDeferredError,
            HResult::DRIVERINTERNALERROR,
        );
        if device.ex {
            self.fail(matches!(device.health, Health::Lost { .. }), Rule::ExHung, HResult::DEVICELOST);
            self.fail(device.health == Health::Hung, Rule::ExHung, HResult::DEVICEHUNG);
            self.fail(device.health == Health::Removed, Rule::ExRemoved, HResult::DEVICEREMOVED);
            self.fail(pressure, Rule::PresentexReturns, HResult::OUTOFVIDEOMEMORY);
            self.may_fail(self.is_recorded(), Rule::PresentexReturns, Codes::TROUBLE | OUT_OF_MEMORY);
        } else {
            let fatal = Codes::of(&[HResult::DEVICEREMOVED, HResult::DRIVERINTERNALERROR]);
            self.fail(device.health != Health::Sound, Rule::LostTcl, HResult::DEVICELOST);
            self.may_report(device.health == Health::Removed, Rule::PresentReturns, fatal);
            self.may_fail(pressure, Rule::PresentReturns, OUT_OF_MEMORY);
            self.may_fail(self.is_recorded(), Rule::PresentReturns, fatal | OUT_OF_MEMORY);
        }
    }

    /// As [`Step::report_health`], for a present, which is where loss and driver errors first have to show.
    pub(super) fn report_health_at_present(&mut self, id: Id<Device>) {
        self.allow_hidden_loss(id);
        self.report_health(id);
        let device = self.state.devices.snapshot(id);
        if device.health == (Health::Lost { reported: false }) && !device.ex {
            self.state.devices[id].health = Health::Lost { reported: true };
        }
        if device.driver_error == DriverError::Pending {
            self.fail(true, Rule::PresentDeferredError, HResult::DRIVERINTERNALERROR);
            self.state.devices[id].driver_error = DriverError::Past;
        }
    }

    /// What a present to `window` reports if nothing is wrong with it.
    pub(super) fn present_status(&mut self, chain: &Chain, window: WindowId) -> Status {
        let id = chain.device;
        let device = self.state.devices.snapshot(id);
        if !device.ex {
            return Status { occluded: false, codes: Codes::OK, rule: Rule::PresentNext };
        }
        if chain.params.windowed && device.full_screen.is_some() && self.reads(ChainUnderFullScreen::Occluded) {
            return Status {
                occluded: true,
                codes: self.with_mode_change(id, HResult::OCCLUDED),
                rule: Rule::ExOccluded,
            };
        }
        let covered = self.state.window(window).is_some_and(|window| window.cover == Cover::ALL)
            && device.full_screen.is_none()
            && match self.reading() {
                CoverPresent::Never => false,
                CoverPresent::Uncomposed => !self.state.world.composition,
                CoverPresent::Whole => true,
            };
        let status = self.status(id, window, covered, Rule::PresentNext);
        if device.full_screen.is_some() && status.occluded {
            // The display has gone back to the desktop's mode, and either code tells of that. Some versions of Windows
            // are seen to say nothing, which only a target in virtual time is not allowed.
            let codes = status.codes | HResult::MODE_CHANGED;
            return Status { codes: if self.is_virtual() { codes } else { codes | HResult::OK }, ..status };
        }
        status
    }

    fn status(&mut self, id: Id<Device>, window: WindowId, covered: bool, otherwise: Rule) -> Status {
        let device = self.state.devices.snapshot(id);
        let changed = Codes::from(HResult::MODE_CHANGED);
        let occlusion = if self.is_recorded() {
            self.either().then_some(Rule::ExOccluded)
        } else if self.state.world.locked {
            Some(Rule::LostSecure)
        } else if device.full_screen.is_some() {
            (self.state.world.displays[device.adapter].holder != Some(Holder::Device(id)))
                .then_some(Rule::ExFsMinimised)
        } else {
            (covered || self.state.window(window).is_some_and(|window| self.is_hidden(window)))
                .then_some(Rule::ExOccluded)
        };
        let mode_change = if self.is_recorded() { ModeChange::Passing } else { device.mode_change };
        let (codes, rule) = match (occlusion, mode_change) {
            (Some(Rule::LostSecure), _) => (changed | HResult::OCCLUDED, Rule::LostSecure),
            (Some(rule), ModeChange::None) => (HResult::OCCLUDED.into(), rule),
            (Some(rule), _) => (changed | HResult::OCCLUDED, rule),
            (None, ModeChange::None) => (Codes::OK, otherwise),
            (None, ModeChange::Passing) => (changed | HResult::OK, otherwise),
            (None, _) => (changed, Rule::ExModeChanged),
        };
        Status { occluded: occlusion.is_some(), codes, rule }
    }

    /// Whether a window is minimised, or wholly on a monitor that someone has in full screen.
    fn is_hidden(&self, window: &Window) -> bool {
        let mut displays = self.state.world.displays.iter();
        window.minimized.is_some()
            || displays.any(|display| display.holder.is_some() && display.rect().encloses(window.rect))
    }

    pub(super) fn check_device_state(&mut self, id: Id<Device>, window: WindowId) -> Done {
        let device = self.state.devices.snapshot(id);
        self.report_health(id);
        let known = self.state.window(window).map(|window| window.cover);
        let dead = window != WindowId::NULL && known.is_none();
        self.may_fail(dead, Rule::ExCds, Codes::REFUSAL);
        let covered = known.is_some_and(|cover| cover != Cover::NONE)
            && device.full_screen.is_none()
            && match self.reading() {
                CoverCheck::Never => false,
                CoverCheck::Uncomposed => !self.state.world.composition,
                CoverCheck::Part => true,
            };
        let mut status = self.status(id, window, covered, Rule::ExCds);
        if device.mode_change == ModeChange::Unreported && !status.occluded && self.reads(CheckModeChange::AfterPresent)
        {
            status.codes = Codes::OK;
        }
        let taken = self.state.world.displays.iter().any(|display| display.holder.is_some());
        let codes = match device.full_screen {
            // Asked about a window other than its own, a full-screen device may answer for itself or for that window.
            Some(own) if own.window != window => status.codes | HResult::OK | HResult::OCCLUDED | HResult::MODE_CHANGED,
            None if window == WindowId::NULL && taken => self.with_mode_change(id, HResult::OCCLUDED),
            None if dead => status.codes | HResult::OCCLUDED,
            _ => status.codes,
        };
        self.may_report(codes.contains(HResult::OCCLUDED), Rule::ExCds, HResult::OCCLUDED);
        self.check()?;
        self.note(Rule::ExCds);
        self.reply(status.rule, codes);
        Ok(())
    }

    fn with_mode_change(&self, id: Id<Device>, code: HResult) -> Codes {
        match self.state.devices[id].mode_change {
            ModeChange::None => code.into(),
            _ => Codes::from(code) | HResult::MODE_CHANGED,
        }
    }

    /// `ValidateDevice` and a query's `GetData`, which otherwise give one of `working`.
    pub(super) fn validate(&mut self, id: Id<Device>, working: Codes) -> Done {
        self.check_reader(id, true);
        self.check()?;
        self.reply(Rule::LostReporters, working);
        Ok(())
    }

    /// Collects the faults of reading from a device that is not sound. A plain one has to tell some readers.
    pub(super) fn check_reader(&mut self, id: Id<Device>, is_told: bool) {
        let Device { ex, health, .. } = self.state.devices[id];
        self.fail(
            is_told && !ex && health != Health::Sound && !self.is_recorded(),
            Rule::LostReporters,
            HResult::DEVICELOST,
        );
        self.may_fail(health != Health::Sound, Rule::LostReporters, Codes::TROUBLE);
        self.may_fail(self.is_recorded(), Rule::LostReporters, Codes::TROUBLE | OUT_OF_MEMORY);
    }

    /// Collects the faults of rendering on a device that is not sound.
    pub(super) fn check_renderer(&mut self, id: Id<Device>) {
        let Device { ex, health, .. } = self.state.devices[id];
        let excused = if ex { health == Health::Hung } else { health != Health::Sound };
        self.note_if(health != Health::Sound, Rule::LostSilent);
        self.may_fail(excused, Rule::LostSilent, Codes::TROUBLE);
        self.may_fail(self.is_recorded(), Rule::LostSilent, Codes::TROUBLE | OUT_OF_MEMORY);
    }

    /// Collects the faults of locking or creating on a device that is not sound.
    pub(super) fn check_allocator(&mut self, id: Id<Device>) {
        let Device { ex, health, .. } = self.state.devices[id];
        self.note_if(health != Health::Sound, Rule::LostDummy);
        let refused = health == (Health::Lost { reported: true }) && self.reads(LostCalls::Fail);
        self.fail(refused, Rule::LostDummy, HResult::DEVICELOST);
        let unstated =
            if ex { health != Health::Sound } else { matches!(health, Health::Removed | Health::ResetRefused) };
        self.may_fail(unstated, Rule::LostDummy, Codes::TROUBLE);
        self.may_fail(self.is_recorded(), Rule::LostDummy, Codes::TROUBLE | OUT_OF_MEMORY);
    }

    pub(super) fn forbid_after_refused_reset(&mut self, id: Id<Device>, gives_object: bool) -> Done {
        let refused = self.state.devices[id].health == Health::ResetRefused;
        self.blame(refused, Rule::ResetFailed, Severity::Error);
        self.may_fail(refused, Rule::ResetFailed, Codes::REFUSAL | Codes::TROUBLE);
        if refused && gives_object && self.is_live() {
            // A real runtime may have torn down some of its objects before it refused, so nobody knows which this is.
            return self.check().and_then(|()| self.undefined());
        }
        Ok(())
    }

    /// Collects the faults of asking for `bytes` more memory.
    pub(super) fn check_memory(&mut self, bytes: u64, in_video_memory: bool) {
        // The estimate leaves out padding and hidden buffers, so a quarter of the memory is all that is surely there.
        let doubtful = self.state.bytes.saturating_add(bytes) > self.hardware.memory / 4;
        let squeezed = in_video_memory && self.state.world.pressure;
        self.may_fail(doubtful || squeezed || self.is_recorded(), Rule::ResourceLimits, Codes::REFUSAL);
    }
}
