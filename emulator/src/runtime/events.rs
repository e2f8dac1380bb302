//! Events of the world.

use flipcheck_api::{
    Cover, DisplayMode, Event, HResult, Handle, MAX_WINDOW_EXTENT, Point, Rotation, Size, SwapEffect, WindowId,
};

use super::Runtime;
use super::answer::{Refusal, Result, require_or};
use super::desktop::{Monitor, Window};
use super::objects::{DeviceId, Object};

pub(super) const NO_WINDOW: Refusal = impossible("there is no such window");
pub(super) const NO_MONITOR: Refusal = impossible("there is no such monitor");

/// What an event that cannot happen gives, and a look at what is not there.
pub(super) const fn impossible(cause: &'static str) -> Refusal {
    Refusal::new(HResult::E_INVALIDARG, cause)
}

fn possible(holds: bool, cause: &'static str) -> Result {
    require_or(HResult::E_INVALIDARG, holds, cause)
}

fn check_size(size: Size) -> Result {
    possible(size.width.max(size.height) <= MAX_WINDOW_EXTENT, "no window is wider or higher than 16384")
}

fn check_origin(Point { x, y }: Point) -> Result {
    possible(
        x.unsigned_abs().max(y.unsigned_abs()) <= MAX_WINDOW_EXTENT,
        "no window is further than 16384 from the origin",
    )
}

impl Runtime {
    pub(super) fn happen(&mut self, event: &Event) -> Result {
        match *event {
            Event::VBlank => self.blank(),
            Event::Scan { position } => {
                possible(position < 256, "the beam's position is at most 255")?;
                self.clock.beam = Some(position);
            }
            Event::GpuBusy { on } => {
                self.desktop.gpu_busy = on;
                self.finish_frames(if on { 0 } else { usize::MAX });
            }
            Event::GpuFinish => self.finish_frames(1),
            Event::Settle => self.settle(),
            Event::Thread { id } => self.desktop.thread = id,
            _ => {
                self.disturb(event)?;
                self.reconcile();
            }
        }
        Ok(())
    }

    /// The events that can take a screen from a device, or lose it.
    fn disturb(&mut self, event: &Event) -> Result {
        match *event {
            Event::LoseFocus => self.lose_focus(),
            Event::GainFocus => self.gain_focus(),
            Event::LockScreen { on } => self.desktop.locked = on,
            Event::ChangeMode { monitor, mode } => self.change_mode(monitor, mode)?,
            Event::Rotate { monitor, rotation } => self.rotate(monitor, rotation)?,
            Event::Composition { on } => self.set_composition(on),
            Event::OtherFullScreen { monitor, on } => {
                self.event_monitor(monitor)?.foreign = on;
                if on {
                    self.lose_focus();
                }
            }
            Event::OtherOverlay { on } => self.set_foreign_overlay(on),
            Event::Hang { device } => self.reset_adapters(Some(self.event_device(device)?)),
            Event::OtherHang => self.reset_adapters(None),
            Event::RemoveDriver => self.direct3ds.values_mut().for_each(|direct3d| direct3d.removed = true),
            Event::DriverError { device } => {
                let device = self.event_device(device)?;
                self.devices[device].health.driver_error = true;
            }
            Event::MemoryPressure { on } => self.desktop.memory_pressure = on,
            _ => self.change_window(event)?,
        }
        Ok(())
    }

    fn change_window(&mut self, event: &Event) -> Result {
        match *event {
            Event::CreateWindow { window, size, at } => {
                check_size(size).and(check_origin(at))?;
                let windows = &mut self.desktop.windows;
                possible(window != WindowId::NULL && !windows.contains_key(&window), "that window number is taken")?;
                windows.insert(window, Some(Window::new(at, size, windows.len(), &mut self.gpu)));
            }
            Event::MoveWindow { window, to } => {
                check_origin(to)?;
                self.event_window(window)?.origin = to;
            }
            Event::ResizeWindow { window, size } => {
                check_size(size)?;
                self.desktop.window_mut(window).ok_or(NO_WINDOW)?.resize(size, &mut self.gpu);
            }
            Event::MinimizeWindow { window } => self.event_window(window)?.minimised = true,
            Event::RestoreWindow { window } => {
                let restored = self.event_window(window)?;
                restored.set_aside = false;
                if std::mem::take(&mut restored.minimised) {
                    self.refresh_host(window, None);
                }
            }
            Event::CoverWindow { window, cover } => {
                self.event_window(window)?;
                possible(Cover::NAMES.name_of(cover.0).is_some(), "there is no such cover")?;
            }
            Event::DestroyWindow { window } => {
                self.desktop.windows.get_mut(&window).and_then(Option::take).ok_or(NO_WINDOW)?.destroy(&mut self.gpu);
            }
            _ => {}
        }
        Ok(())
    }

    fn event_window(&mut self, window: WindowId) -> Result<&mut Window> {
        self.desktop.window_mut(window).ok_or(NO_WINDOW)
    }

    fn event_monitor(&mut self, monitor: u32) -> Result<&mut Monitor> {
        self.desktop.monitors.get_mut(monitor as usize).ok_or(NO_MONITOR)
    }

    fn event_device(&self, handle: Handle) -> Result<DeviceId> {
        match self.object(handle) {
            Some(Object::Device(device)) => Ok(device),
            _ => Err(impossible("there is no such device")),
        }
    }

    fn lose_focus(&mut self) {
        if !std::mem::replace(&mut self.desktop.active, false) {
            return;
        }
        for device in self.device_ids() {
            if let Some(window) = self.managed_window(device).and_then(|window| self.desktop.window_mut(window)) {
                window.set_aside |= !std::mem::replace(&mut window.minimised, true);
            }
        }
    }

    pub(super) fn gain_focus(&mut self) {
        if !self.desktop.active {
            self.desktop.activate();
            self.device_ids().into_iter().for_each(|device| self.fit_window(device));
        }
    }

    fn change_mode(&mut self, adapter: u32, mode: Option<DisplayMode>) -> Result {
        let modes = &self.hardware.monitors.get(adapter as usize).ok_or(NO_MONITOR)?.modes;
        let mode = mode.filter(|mode| modes.contains(mode)).ok_or(impossible("the monitor has no such mode"))?;
        let monitor = self.event_monitor(adapter)?;
        if monitor.mode != mode {
            (monitor.mode, monitor.desktop) = (mode, mode);
            self.announce_mode(adapter, None);
        }
        Ok(())
    }

    fn rotate(&mut self, adapter: u32, rotation: Rotation) -> Result {
        possible(Rotation::NAMES.name_of(rotation.0).is_some(), "there is no such rotation")?;
        if std::mem::replace(&mut self.event_monitor(adapter)?.rotation, rotation) != rotation {
            self.announce_mode(adapter, None);
        }
        Ok(())
    }

    fn set_composition(&mut self, on: bool) {
        if std::mem::replace(&mut self.desktop.composition, on) && !on {
            for chain in self.chains.values_mut() {
                chain.queue.disjoint |= chain.params.swap_effect == SwapEffect::FLIPEX;
            }
        }
    }
}
