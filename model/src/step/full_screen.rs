//! Who has each monitor: entering and leaving full screen, and the focus.

use flipcheck_api::{Behavior, HResult, Rect, WindowId};

use super::Step;
use super::params::Plan;
use crate::contents::Contents;
use crate::question::readings::{ExclusiveSiblings, FullScreenMinimised, SecondFullScreen, WindowAfterFullScreen};
use crate::state::{Device, FullScreen, Health, Holder, Id, Minimizer, ModeChange, SCREEN_FORMAT};
use crate::{Codes, Question, Rule};

impl Step<'_> {
    /// Collects the faults of asking for the display that `plan` needs.
    pub(super) fn check_display_is_free(&mut self, id: Id<Device>, device: &Device, plan: &Plan) {
        if self.is_recorded() {
            return;
        }
        let excluded = !device.ex && self.is_excluded(id, device);
        if plan.written.windowed {
            return self.may_fail(excluded, Rule::ExclusiveOthers, Codes::REFUSAL | HResult::DEVICELOST);
        }
        let refusal = Codes::REFUSAL | HResult::DEVICELOST;
        let has_window = self.state.window(plan.window).is_some();
        self.may_fail(!has_window, Rule::CreateFocus, Codes::REFUSAL);
        self.must_not(device.focus == WindowId::NULL, Question::FullScreenWithoutFocus);
        let dead_focus = device.focus != WindowId::NULL && self.state.window(device.focus).is_none();
        self.may_fail(dead_focus, Rule::CreateFocus, Codes::REFUSAL);

        let world = self.state.world.clone();
        let is_rival = |other: &Device| other.full_screen.is_some() && other.health != Health::Removed;
        let rivals = self.state.devices.select(|other| is_rival(other) && other.adapter == device.adapter);
        let contested = rivals.iter().any(|&rival| rival != id);
        let refused = contested && self.reads(SecondFullScreen::Refused);
        let foreign = world.displays.iter().any(|display| display.holder == Some(Holder::Other));
        self.fail(refused || (excluded && !contested && !foreign), Rule::ExclusiveOwner, refusal);
        self.may_fail(excluded || foreign || (!world.active && !device.ex), Rule::ExclusiveOwner, refusal);
    }

    /// Whether someone else's full screen keeps a plain device from working.
    pub(super) fn is_excluded(&mut self, id: Id<Device>, device: &Device) -> bool {
        self.state.world.clone().displays.iter().any(|display| match display.holder {
            None => false,
            Some(Holder::Other) => true,
            Some(Holder::Device(holder)) if holder == id => false,
            Some(Holder::Device(holder)) => {
                let holder = &self.state.devices[holder];
                let sibling =
                    (holder.parent, holder.focus) == (device.parent, device.focus) && holder.adapter != device.adapter;
                !(sibling && self.reads(ExclusiveSiblings::Spared))
            }
        })
    }

    /// Puts a new or reset device in full screen or in a window, as `plan` says.
    pub(super) fn take_display(&mut self, id: Id<Device>, plan: &Plan) {
        let device = self.state.devices.snapshot(id);
        let Some(mode) = plan.mode else {
            self.leave_full_screen(id);
            return self.lose_excluded();
        };
        let rotation = self.state.world.displays[device.adapter].rotation;
        let mut window_before =
            device.full_screen.filter(|old| old.window == plan.window).and_then(|old| old.window_before);
        if let Some(window) = self.state.window_mut(plan.window) {
            window.forget_picture();
            if !device.behavior.contains(Behavior::NOWINDOWCHANGES) {
                window_before.get_or_insert(window.rect);
                window.minimized = None;
            }
        }
        self.state.devices[id].full_screen = Some(FullScreen { mode, rotation, window: plan.window, window_before });
        self.fit_window(id);
        if self.is_recorded() {
            return;
        }
        self.activate();
        let minimized = self.is_minimized(id);
        let lost = minimized && !device.ex && self.reads(FullScreenMinimised::Lost);
        if lost {
            self.lose(id);
        }
        if self.state.world.locked || lost || (minimized && device.ex) {
            self.yield_display(id);
        } else {
            self.hold(id);
        }
        self.resume_full_screen();
    }

    pub(super) fn leave_full_screen(&mut self, id: Id<Device>) {
        let Some(FullScreen { window, window_before, .. }) = self.state.devices[id].full_screen else { return };
        self.state.devices[id].full_screen = None;
        self.yield_display(id);
        if let Some(before) = window_before
            && !self.state.devices[id].ex
            && self.reads(WindowAfterFullScreen::Restored)
            && let Some(window) = self.state.window_mut(window)
        {
            window.rect = before;
        }
        self.forget_window(window);
        self.resume_full_screen();
    }

    /// Gives a full-screen device its monitor, in its mode.
    fn hold(&mut self, id: Id<Device>) {
        let device = self.state.devices.snapshot(id);
        let Some(FullScreen { mode, .. }) = device.full_screen else { return };
        let display = &mut self.state.world_mut().displays[device.adapter];
        let changed = display.mode != mode;
        (display.holder, display.mode) = (Some(Holder::Device(id)), mode);
        let chain = &mut self.state.chains[device.chain];
        chain.screen = Contents::unknown(chain.params.size(), SCREEN_FORMAT);
        self.disturb_bystanders(id, changed);
        self.lose_excluded();
    }

    /// Takes a device's monitor from it, if it has it.
    pub(super) fn yield_display(&mut self, id: Id<Device>) {
        let adapter = self.state.devices[id].adapter;
        if self.state.world.displays[adapter].holder == Some(Holder::Device(id)) {
            let display = &mut self.state.world_mut().displays[adapter];
            let changed = display.mode != display.desktop;
            (display.holder, display.mode) = (None, display.desktop);
            self.note(Rule::ModeRestored);
            self.disturb_bystanders(id, changed);
        }
    }

    fn disturb_bystanders(&mut self, id: Id<Device>, mode_changed: bool) {
        self.disturb_real_desktop();
        let adapter = self.state.devices[id].adapter;
        for other in self.state.devices.select(|other| mode_changed && other.ex && other.adapter == adapter) {
            if other != id {
                let mode_change = &mut self.state.devices[other].mode_change;
                *mode_change = ModeChange::Passing.max(*mode_change);
            }
        }
    }

    /// Loses each plain device that someone else's full screen excludes.
    pub(super) fn lose_excluded(&mut self) {
        let plain = self.state.devices.select(|device| !device.ex && device.health != Health::Removed);
        let excluded: Vec<_> =
            plain.into_iter().filter(|&id| self.is_excluded(id, &self.state.devices.snapshot(id))).collect();
        for id in excluded {
            self.note(Rule::ExclusiveOthers);
            self.note(Rule::LostCauses);
            self.lose(id);
            self.yield_display(id);
        }
    }

    /// Gives each free monitor back to a 9Ex device that is waiting for it.
    pub(super) fn resume_full_screen(&mut self) {
        for id in self
            .state
            .devices
            .select(|device| device.ex && device.full_screen.is_some() && device.health != Health::Removed)
        {
            let (world, device) = (&self.state.world, &self.state.devices[id]);
            let is_free = world.displays[device.adapter].holder.is_none();
            if is_free && world.active && !world.locked && !self.is_minimized(id) && !self.is_recorded() {
                self.note(Rule::ExFsMinimised);
                self.hold(id);
            }
        }
    }

    /// Whether a full-screen device's window is minimised.
    pub(super) fn is_minimized(&self, id: Id<Device>) -> bool {
        let window = self.state.devices[id].full_screen.and_then(|full_screen| self.state.window(full_screen.window));
        window.is_some_and(|window| window.minimized.is_some())
    }

    pub(super) fn lose_focus(&mut self) {
        if !self.state.world.active {
            return;
        }
        self.state.world_mut().active = false;
        for id in self.state.devices.select(|device| device.full_screen.is_some() && device.health != Health::Removed) {
            let device = self.state.devices.snapshot(id);
            self.yield_display(id);
            if self.note_if(!device.ex, Rule::LostFocus) {
                self.lose(id);
            }
            if let Some(full_screen) =
                device.full_screen.filter(|_| !device.behavior.contains(Behavior::NOWINDOWCHANGES))
                && let Some(window) = self.state.window_mut(full_screen.window)
            {
                window.minimized.get_or_insert(Minimizer::Runtime);
                window.forget_picture();
                self.note(Rule::WindowMinimised);
            }
        }
    }

    pub(super) fn gain_focus(&mut self) {
        self.activate();
        self.resume_full_screen();
    }

    /// Brings the program to the front, with the windows that the runtime minimised.
    fn activate(&mut self) {
        if !self.state.world.active {
            self.state
                .devices
                .select(|device| device.health != Health::Removed)
                .into_iter()
                .for_each(|id| self.fit_window(id));
        }
        self.state.world_mut().active = true;
        for display in &mut self.state.world_mut().displays {
            display.holder.take_if(|holder| *holder == Holder::Other);
        }
        self.change_windows(|window| window.minimized == Some(Minimizer::Runtime), |window| window.minimized = None);
    }

    /// Puts a full-screen device's window over its monitor, unless the program manages that window itself.
    fn fit_window(&mut self, id: Id<Device>) {
        let device = self.state.devices.snapshot(id);
        let Some(asked) = device.full_screen else { return };
        let display = &self.state.world.displays[device.adapter];
        let area = Rect::at(display.origin, display.turned(asked.mode.size()));
        if !self.note_if(device.behavior.contains(Behavior::NOWINDOWCHANGES), Rule::CreateNowindowchanges)
            && let Some(window) = self.state.window_mut(asked.window)
        {
            window.rect = area;
            window.forget_picture();
            self.note(Rule::WindowFullScreen);
        }
    }
}
