//! Lost, occluded, hung and removed devices, and who has each screen.

use flipcheck_api::{Behavior, DisplayMode, HResult, Pool, WindowId};

use super::Runtime;
use super::answer::{Result, require, require_or};
use super::objects::{DeviceId, Direct3DId};
use super::parameters::Setting;

/// What has happened to a device since its last reset.
#[derive(Clone, Copy, Default)]
pub(super) struct Health {
    /// Its video memory is gone.
    pub lost: bool,
    /// On 9Ex, it is lost by its own fault.
    pub hung: bool,
    /// On 9Ex, its monitor's mode is not the one that it was made for.
    pub mode_changed: bool,
    /// The driver failed in its work. No reset cures that.
    pub driver_error: bool,
}

/// What a device reports.
impl Runtime {
    fn is_removed(&self, id: DeviceId) -> bool {
        self.direct3ds[self.devices[id].direct3d].removed
    }

    /// Whether its rendering has any effect.
    pub(super) fn renders(&self, id: DeviceId) -> bool {
        !self.devices[id].health.lost
    }

    pub(super) fn require_own_thread(&self, id: DeviceId) -> Result {
        require(self.devices[id].thread == self.desktop.thread, "only the thread that created the device may call this")
    }

    pub(super) fn require_driver(&self, id: DeviceId) -> Result {
        let result = if self.devices[id].ex { HResult::DEVICEREMOVED } else { HResult::DEVICELOST };
        require_or(result, !self.is_removed(id), "the driver has stopped")
    }

    /// For the calls that report a plain device's loss, and nothing of a 9Ex device's.
    pub(super) fn require_not_lost(&self, id: DeviceId) -> Result {
        require_or(HResult::DEVICELOST, self.devices[id].ex || self.renders(id), "the device is lost")
    }

    /// For the calls that need the device's video memory.
    pub(super) fn require_working(&self, id: DeviceId) -> Result {
        let health = self.devices[id].health;
        self.require_driver(id)?;
        require_or(HResult::DEVICEHUNG, !health.hung, "the device hung the GPU")?;
        require_or(HResult::DEVICELOST, !health.lost, "the device is lost")
    }

    pub(super) fn require_presentable(&self, id: DeviceId) -> Result {
        require_or(HResult::DRIVERINTERNALERROR, !self.devices[id].health.driver_error, "the driver has failed")?;
        self.require_working(id)?;
        self.require_video_memory(id)
    }

    fn require_video_memory(&self, id: DeviceId) -> Result {
        let starved = self.devices[id].ex && self.desktop.memory_pressure;
        require_or(HResult::OUTOFVIDEOMEMORY, !starved, "there is no video memory to spare")
    }

    pub(super) fn test_cooperative_level(&self, id: DeviceId) -> Result {
        let device = &self.devices[id];
        if device.ex {
            return Ok(());
        }
        self.require_own_thread(id)?;
        require_or(HResult::DRIVERINTERNALERROR, !device.health.driver_error, "the driver has failed")?;
        self.require_driver(id)?;
        self.require_no_obstacle(id)?;
        require_or(HResult::DEVICENOTRESET, !device.health.lost, "the device is lost, and can now be reset")
    }

    pub(super) fn check_device_state(&self, id: DeviceId, window: WindowId) -> Result<HResult> {
        self.require_working(id)?;
        self.require_video_memory(id)?;
        let device = &self.devices[id];
        let occluded = if window == WindowId::NULL {
            self.desktop.locked || self.desktop.monitors.iter().any(|monitor| monitor.is_taken())
        } else if device.full_screen.is_some() && window == self.chains[device.chain].params.window {
            !self.has_screen(id)
        } else {
            self.desktop.hides(window)
        };
        Ok(self.status(id, occluded))
    }

    /// The success code of a working device.
    pub(super) fn status(&self, id: DeviceId, occluded: bool) -> HResult {
        match (occluded, self.devices[id].health.mode_changed) {
            (true, _) => HResult::OCCLUDED,
            (false, true) => HResult::MODE_CHANGED,
            (false, false) => HResult::OK,
        }
    }

    /// Fails for a plain device that is lost and cannot be reset yet.
    pub(super) fn require_no_obstacle(&self, id: DeviceId) -> Result {
        let device = &self.devices[id];
        if device.ex {
            return Ok(());
        }
        let lost_unless = |holds, cause| require_or(HResult::DEVICELOST, holds, cause);
        lost_unless(!self.desktop.locked, "the secure desktop is up")?;
        lost_unless(device.full_screen.is_none() || self.may_have_screen(id), "the program is in the background")?;
        let setting = device.setting(super::parameters::ModeArgument::Absent);
        self.require_exclusivity(device.direct3d, &setting, Some(id), false)
    }

    /// Fails if a full-screen device other than `own` keeps this one from the adapter.
    pub(super) fn require_exclusivity(
        &self,
        direct3d: Direct3DId,
        setting: &Setting,
        own: Option<DeviceId>,
        full_screen: bool,
    ) -> Result {
        if setting.ex && !full_screen {
            return Ok(());
        }
        let foreign = !full_screen && self.desktop.monitors.iter().any(|monitor| monitor.foreign);
        require_or(HResult::DEVICELOST, !foreign, "another program is full screen")?;
        let mut rivals = self.devices.iter().filter(|&(id, other)| Some(id) != own && other.full_screen.is_some());
        let spared = rivals.all(|(id, other)| match other.adapter == setting.adapter {
            true => self.is_removed(id) || !full_screen && !self.has_screen(id),
            false => setting.ex || !self.has_screen(id) || (other.direct3d, other.focus) == (direct3d, setting.focus),
        });
        require_or(HResult::DEVICELOST, spared, "another device is full screen")
    }
}

/// How devices come to harm.
impl Runtime {
    fn lose(&mut self, id: DeviceId) {
        if std::mem::replace(&mut self.devices[id].health.lost, true) {
            return;
        }
        for chain in self.chains.values_mut().filter(|chain| chain.device == id) {
            chain.queue.drop_frames(&mut self.gpu);
            chain.front.into_iter().for_each(|front| self.gpu.engine.discard(front));
        }
        for surface in self.surfaces.values().filter(|surface| surface.device == id) {
            if surface.desc.pool == Pool::DEFAULT {
                self.gpu.engine.discard(surface.pixels);
            }
        }
    }

    pub(super) fn lose_plain(&mut self, id: DeviceId) {
        if !self.devices[id].ex {
            self.lose(id);
        }
    }

    /// The devices, in a list that allows changing them.
    pub(super) fn device_ids(&self) -> smallvec::SmallVec<[DeviceId; 4]> {
        self.devices.keys().collect()
    }

    /// Every adapter is reset, after a hang that `culprit` or another program caused.
    pub(super) fn reset_adapters(&mut self, culprit: Option<DeviceId>) {
        for id in self.device_ids() {
            self.lose(id);
            let device = &mut self.devices[id];
            device.health.hung |= device.ex && Some(id) == culprit;
        }
    }

    /// Tells the devices on `adapter`, other than the one that did it, that its mode has changed.
    pub(super) fn announce_mode(&mut self, adapter: u32, except: Option<DeviceId>) {
        for id in self.device_ids().into_iter().filter(|&id| Some(id) != except) {
            let device = &mut self.devices[id];
            if device.adapter == adapter {
                device.health.mode_changed = device.ex;
                self.lose_plain(id);
            }
        }
    }
}

/// Who has each screen.
impl Runtime {
    pub(super) fn has_screen(&self, id: DeviceId) -> bool {
        self.desktop.monitors[self.devices[id].adapter as usize].owner == Some(id)
    }

    fn may_have_screen(&self, id: DeviceId) -> bool {
        let window = self.desktop.window(self.device_window(id));
        self.desktop.active
            && !self.desktop.locked
            && !self.is_removed(id)
            && !window.is_some_and(|window| window.minimised)
    }

    pub(super) fn device_window(&self, id: DeviceId) -> WindowId {
        self.chains[self.devices[id].chain].params.window
    }

    /// The window that the runtime moves, minimises and restores for a full-screen device.
    pub(super) fn managed_window(&self, id: DeviceId) -> Option<WindowId> {
        let device = &self.devices[id];
        let manages = device.full_screen.is_some() && !device.behavior.contains(Behavior::NOWINDOWCHANGES);
        (manages && !self.is_removed(id)).then(|| self.device_window(id))
    }

    /// Makes the device a full-screen one in `mode`, which brings the program to the front, or a windowed one.
    pub(super) fn set_full_screen(&mut self, id: DeviceId, mode: Option<DisplayMode>) {
        self.devices[id].full_screen = mode;
        let Some(mode) = mode else { return self.leave_screen(id) };
        self.gain_focus();
        self.fit_window(id);
        if let Some(window) = self.managed_window(id).and_then(|window| self.desktop.window_mut(window)) {
            window.minimised = false;
        }
        if self.may_have_screen(id) {
            self.take_screen(id, mode);
        }
    }

    fn take_screen(&mut self, id: DeviceId, mode: DisplayMode) {
        let adapter = self.devices[id].adapter;
        let monitor = &mut self.desktop.monitors[adapter as usize];
        monitor.owner = Some(id);
        self.gpu.destroy(monitor.scanout.take());
        self.set_mode(adapter, mode, id);
    }

    pub(super) fn fit_window(&mut self, id: DeviceId) {
        let Some(mode) = self.devices[id].full_screen else { return };
        let monitor = &self.desktop.monitors[self.devices[id].adapter as usize];
        let (origin, size) = (monitor.bounds().origin(), monitor.turned_size(mode.size()));
        if let Some(window) = self.managed_window(id).and_then(|window| self.desktop.window_mut(window)) {
            window.origin = origin;
            window.resize(size, &mut self.gpu);
        }
    }

    fn leave_screen(&mut self, id: DeviceId) {
        let adapter = self.devices[id].adapter;
        let monitor = &mut self.desktop.monitors[adapter as usize];
        if monitor.owner.take_if(|&mut owner| owner == id).is_some() {
            let desktop = monitor.desktop;
            self.gpu.destroy(monitor.scanout.take());
            self.set_mode(adapter, desktop, id);
        }
    }

    fn set_mode(&mut self, adapter: u32, mode: DisplayMode, setter: DeviceId) {
        if std::mem::replace(&mut self.desktop.monitors[adapter as usize].mode, mode) != mode {
            self.announce_mode(adapter, Some(setter));
        }
    }

    /// Draws the consequences of a change in the focus, a window or another device.
    pub(super) fn reconcile(&mut self) {
        for id in self.device_ids() {
            match self.devices[id].full_screen {
                Some(_) if !self.may_have_screen(id) => self.leave_screen(id),
                Some(mode) if self.devices[id].ex && !self.has_screen(id) => self.take_screen(id, mode),
                _ => {}
            }
        }
        for id in self.device_ids() {
            if self.is_removed(id) || self.require_no_obstacle(id).is_err() {
                self.leave_screen(id);
                self.lose(id);
            }
        }
    }
}
