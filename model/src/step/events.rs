//! Events of the world.

use std::sync::Arc;

use flipcheck_api::{
    Cover, DisplayMode, Event, HResult, Handle, MAX_WINDOW_EXTENT, Point, Rect, Rotation, Size, SwapEffect, WindowId,
};

use super::{Done, Halt, Step};
use crate::contents::Contents;
use crate::question::readings::{
    DisjointCompositionOn, ExLost, FullScreenMinimised, FullScreenModeChange, WindowedModeChange,
};
use crate::state::{Device, DriverError, Health, Holder, Id, Minimizer, ModeChange, Object, SCREEN_FORMAT, Window};
use crate::{Rule, Severity};

impl Step<'_> {
    pub(super) fn event(&mut self, event: &Event) -> Done {
        match *event {
            Event::CreateWindow { window, size, at } => self.create_window(window, size, at)?,
            Event::MoveWindow { window, to } => self.place_window(window, Some(to), None)?,
            Event::ResizeWindow { window, size } => self.place_window(window, None, Some(size))?,
            Event::MinimizeWindow { window } => self.minimize(window)?,
            Event::RestoreWindow { window } => {
                self.existing_window(window)?.minimized = None;
                self.resume_full_screen();
            }
            Event::CoverWindow { window, cover } => {
                self.possible(cover <= Cover::ALL)?;
                self.existing_window(window)?.cover = cover;
            }
            Event::DestroyWindow { window } => self.destroy_window(window)?,
            Event::LoseFocus => self.lose_focus(),
            Event::GainFocus => self.gain_focus(),
            Event::LockScreen { on } => self.lock_screen(on),
            Event::Thread { id } => self.state.world_mut().thread = id,
            Event::ChangeMode { monitor, mode } => self.change_mode(monitor as usize, mode)?,
            Event::Rotate { monitor, rotation } => self.rotate(monitor as usize, rotation)?,
            Event::Composition { on } => self.set_composition(on),
            Event::OtherFullScreen { monitor, on } => self.other_full_screen(monitor as usize, on)?,
            Event::OtherOverlay { on } => self.other_overlay(on),
            Event::VBlank => self.vertical_blank(),
            Event::Scan { position } => {
                self.possible(position <= u8::MAX.into())?;
                self.state.world_mut().beam = Some(position as u8);
            }
            Event::GpuBusy { on } => self.set_gpu_busy(on),
            Event::GpuFinish => self.finish_frames(1),
            Event::Settle if self.state.chains.iter().any(|(_, chain)| !chain.queue.is_empty()) => return self.block(),
            Event::Settle => {}
            Event::Hang { device } => {
                let culprit = self.existing_device(device)?;
                self.reset_adapters(Some(culprit));
            }
            Event::OtherHang => self.reset_adapters(None),
            Event::RemoveDriver => self.remove_driver(),
            Event::DriverError { device } => {
                let id = self.existing_device(device)?;
                self.state.devices[id].driver_error = DriverError::Pending;
            }
            Event::MemoryPressure { on } => self.state.world_mut().pressure = on,
        }
        self.ok(Rule::WorldEvent)
    }

    /// Ends an event or a probe that names something that cannot be.
    pub(super) fn possible(&mut self, possible: bool) -> Done {
        self.fail(!possible, Rule::WorldEvent, HResult::E_INVALIDARG);
        self.check()
    }

    pub(super) fn impossible<T>(&mut self) -> Done<T> {
        self.stop(Rule::WorldEvent, HResult::E_INVALIDARG)
    }

    fn existing_window(&mut self, id: WindowId) -> Done<&mut Window> {
        self.possible(self.state.window(id).is_some())?;
        self.disturb_real_desktop();
        self.state.window_mut(id).ok_or(Halt)
    }

    fn existing_device(&mut self, handle: Handle) -> Done<Id<Device>> {
        match self.state.named(handle) {
            Some(Object::Device(id)) => Ok(id),
            _ => self.impossible(),
        }
    }

    pub(super) fn change_windows(&mut self, wanted: impl Fn(&Window) -> bool, change: impl Fn(&mut Window)) {
        let ids: Vec<_> = self.state.windows.iter().filter(|(_, window)| wanted(window)).map(|(&id, _)| id).collect();
        for id in ids {
            self.state.window_mut(id).map(&change);
        }
    }

    pub(super) fn forget_window(&mut self, id: WindowId) {
        self.state.window_mut(id).map(Window::forget_picture);
    }

    /// A real desktop may have no compositor, and then any change to it can wipe any window.
    pub(super) fn disturb_real_desktop(&mut self) {
        if self.is_live() {
            self.change_windows(|_| true, Window::forget_picture);
        }
    }

    fn create_window(&mut self, id: WindowId, size: Size, at: Point) -> Done {
        self.possible(id != WindowId::NULL && !self.state.windows.contains_key(&id) && fits_desktop(at, size))?;
        let rect = Rect::at(at, size);
        if self.is_live() {
            self.change_windows(|window| window.rect.intersect(rect).is_some(), Window::forget_picture);
        }
        let window = Window {
            rect,
            order: self.state.windows.len() as u32,
            destroyed: false,
            minimized: None,
            cover: Cover::NONE,
            picture: Contents::unknown(size, SCREEN_FORMAT),

            protected: false,
            flip_chain: None,
        };
        self.state.windows.insert(id, Arc::new(window));
        Ok(())
    }

    fn place_window(&mut self, id: WindowId, at: Option<Point>, size: Option<Size>) -> Done {
        self.possible(fits_desktop(at.unwrap_or_default(), size.unwrap_or_default()))?;
        let window = self.existing_window(id)?;
        window.rect = Rect::at(at.unwrap_or(window.rect.origin()), size.unwrap_or(window.rect.size()));
        if size.is_some() {
            window.forget_picture();
            let shows_flip_chain = window.flip_chain.is_some();
            self.note_if(shows_flip_chain, Rule::FlipexResize);
        }
        self.note(Rule::PpNoResize);
        Ok(())
    }

    fn full_screen_devices_of(&self, window: WindowId) -> Vec<Id<Device>> {
        self.state.devices.select(|device| device.full_screen.is_some_and(|full_screen| full_screen.window == window))
    }

    fn minimize(&mut self, id: WindowId) -> Done {
        let window = self.existing_window(id)?;
        window.minimized.get_or_insert(Minimizer::User);
        window.forget_picture();
        for device in self.full_screen_devices_of(id) {
            let ex = self.state.devices[device].ex;
            let lost = !ex && self.reads(FullScreenMinimised::Lost);
            if lost {
                self.lose(device);
            }
            if ex || lost {
                self.yield_display(device);
            }
        }
        self.resume_full_screen();
        Ok(())
    }

    fn destroy_window(&mut self, id: WindowId) -> Done {
        let window = self.existing_window(id)?;
        window.forget_picture();
        window.destroyed = true;
        let has_focus_there = |device: &Device| device.full_screen.is_some() && device.focus == id;
        if self.full_screen_devices_of(id).is_empty() && self.state.devices.select(has_focus_there).is_empty() {
            return Ok(());
        }
        self.blame(true, Rule::SwapVisible, Severity::Warning);
        self.undefined()
    }

    fn lock_screen(&mut self, on: bool) {
        self.state.world_mut().locked = on;
        self.disturb_real_desktop();
        for id in self.state.devices.select(|_| on) {
            self.yield_display(id);
            if self.note_if(!self.state.devices[id].ex, Rule::LostCauses) {
                self.lose(id);
            }
        }
        self.resume_full_screen();
    }

    fn change_mode(&mut self, monitor: usize, mode: Option<DisplayMode>) -> Done {
        let listed = self.hardware.monitors.get(monitor).map_or(&[][..], |monitor| &monitor.modes);
        let Some(mode) = mode.filter(|mode| listed.contains(mode)) else { return self.impossible() };
        if self.state.world.displays[monitor].mode != mode {
            let display = &mut self.state.world_mut().displays[monitor];
            (display.desktop, display.mode) = (mode, mode);
            self.announce_mode_change(monitor);
        }
        Ok(())
    }

    fn rotate(&mut self, monitor: usize, rotation: Rotation) -> Done {
        self.possible(monitor < self.hardware.monitors.len() && Rotation::NAMES.name_of(rotation.0).is_some())?;
        if self.state.world.displays[monitor].rotation != rotation {
            self.state.world_mut().displays[monitor].rotation = rotation;
            self.announce_mode_change(monitor);
        }
        Ok(())
    }

    fn announce_mode_change(&mut self, monitor: usize) {
        self.disturb_real_desktop();
        for id in self.state.devices.select(|device| device.adapter == monitor) {
            let device = self.state.devices.snapshot(id);
            let full_screen = device.full_screen.is_some();
            if !device.ex {
                if self.note_if(full_screen, Rule::LostMode) || self.reads(WindowedModeChange::Lost) {
                    self.lose(id);
                }
            } else if !full_screen || self.reads(FullScreenModeChange::Noticed) {
                // A device in the background sets its own mode again when it returns, so it may have nothing to report.
                let away = full_screen && self.state.world.displays[monitor].holder != Some(Holder::Device(id));
                let change = if away { ModeChange::Passing } else { ModeChange::Unreported };
                self.state.devices[id].mode_change = change.max(device.mode_change);
            }
        }
    }

    fn set_composition(&mut self, on: bool) {
        if self.state.world.composition != on {
            self.state.world_mut().composition = on;
            self.disturb_real_desktop();
            for id in self.state.chains.select(|chain| chain.effect == SwapEffect::FLIPEX && !chain.disjoint) {
                self.state.chains[id].disjoint = !on || self.reads(DisjointCompositionOn::Disjoint);
            }
        }
    }

    fn other_full_screen(&mut self, monitor: usize, on: bool) -> Done {
        self.possible(monitor < self.hardware.monitors.len())?;
        if on {
            self.lose_focus();
            self.state.world_mut().displays[monitor].holder = Some(Holder::Other);
            self.lose_excluded();
        } else {
            self.state.world_mut().displays[monitor].holder.take_if(|holder| *holder == Holder::Other);
        }
        self.disturb_real_desktop();
        Ok(())
    }

    fn reset_adapters(&mut self, culprit: Option<Id<Device>>) {
        for id in self.state.devices.select(|device| device.health != Health::Removed) {
            let ex = self.state.devices[id].ex;
            self.note(if ex { Rule::ExLostCauses } else { Rule::LostCauses });
            if ex && Some(id) == culprit {
                self.harm(id, Health::Hung);
            } else if ex && self.reads(ExLost::Never) {
                self.forget_video_memory(id);
            } else {
                self.lose(id);
            }
        }
    }

    fn remove_driver(&mut self) {
        for id in self.state.directs.select(|_| true) {
            self.state.directs[id].removed = true;
        }
        for id in self.state.devices.select(|_| true) {
            self.harm(id, Health::Removed);
            self.yield_display(id);
        }
    }
}

fn fits_desktop(at: Point, size: Size) -> bool {
    [at.x.unsigned_abs(), at.y.unsigned_abs(), size.width, size.height]
        .iter()
        .all(|&extent| extent <= MAX_WINDOW_EXTENT)
}
