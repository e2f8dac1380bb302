//! Keeping a window of the host's the same as an emulated one.

use std::sync::Arc;

use flipcheck_api::{DisplayMode, Format, Rect, WindowId};

use super::Runtime;
use super::gpu::Gpu;
use super::objects::DeviceId;
use crate::Error;
use crate::engine::{self, HostWindow};

pub(super) struct Host {
    window: engine::Window,
    /// Whether it shows the window's own picture, so that a frame's damage is all that needs sending.
    in_step: bool,
}

impl Host {
    pub(super) fn detach(self, gpu: &mut Gpu) {
        gpu.engine.detach(self.window);
    }

    pub(super) fn invalidate(&mut self) {
        self.in_step = false;
    }
}

impl Runtime {
    pub(crate) fn attach(&mut self, id: WindowId, host: Arc<dyn HostWindow>) -> Result<(), Error> {
        let window = self.desktop.window_mut(id).ok_or(Error::NoSuchWindow(id))?;
        // First, as a native window can have only one Vulkan swap chain.
        window.host.take().into_iter().for_each(|old| old.detach(&mut self.gpu));
        window.host = Some(Host { window: self.gpu.engine.attach(host)?, in_step: false });
        Ok(())
    }

    pub(crate) fn repaint(&mut self, id: WindowId) {
        self.refresh_host(id, None);
        self.absorb_fault();
    }

    pub(crate) fn window(&self, id: WindowId) -> Option<(Rect, bool)> {
        self.desktop.window(id).map(|window| (window.bounds(), window.minimised))
    }

    pub(crate) fn screen(&self, monitor: u32) -> Option<(DisplayMode, Option<WindowId>)> {
        let monitor = self.monitor(monitor).ok()?;
        Some((monitor.mode, monitor.owner.map(|owner| self.device_window(owner))))
    }

    pub(super) fn refresh_full_screen_host(&mut self, device: DeviceId) {
        if self.has_screen(device) {
            self.refresh_host(self.device_window(device), None);
        }
    }

    /// Sends what a window shows to its host, if it has one. `damage` is where its own picture changed.
    pub(super) fn refresh_host(&mut self, id: WindowId, damage: Option<&[Rect]>) {
        let Some(window) = self.desktop.window(id).filter(|window| !window.minimised) else { return };
        let (Some(Host { window: host, in_step }), bounds) = (&window.host, window.bounds()) else { return };
        let (host, damage) = (*host, damage.filter(|_| *in_step));
        let plain = !self.overlay_reaches(bounds) && self.full_screens_in(bounds).next().is_none();
        if !plain {
            let view = self.gpu.engine.create(Format::X8R8G8B8, bounds.size());
            self.draw_window(id, view);
            self.gpu.run(|engine| engine.show(host, view, None));
            self.gpu.engine.destroy(view);
        }
        let Some(window) = self.desktop.window_mut(id) else { return };
        if plain {
            let picture = window.picture(&mut self.gpu);
            self.gpu.run(|engine| engine.show(host, picture, damage));
        }
        window.host = Some(Host { window: host, in_step: plain });
    }
}
