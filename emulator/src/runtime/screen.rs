//! What windows and monitors show, and the looks at it.

use flipcheck_api::{
    Color, Format, HResult, Handle, MAX_WINDOW_EXTENT, Output, Point, Pool, PresentFlags, Probe, Rect, WindowId,
};

use super::Runtime;
use super::answer::{Result, require, require_or};
use super::desktop::{Desktop, Monitor};
use super::events::{NO_MONITOR, NO_WINDOW, impossible};
use super::objects::{DeviceId, Object};
use super::protection::is_protected;
use super::queue::Content;
use crate::engine::{self, Blit};

const BLACK: Color = Color(0xff00_0000);

/// Who is looking.
#[derive(Clone, Copy, PartialEq)]
enum Viewer {
    /// A person, who sees the overlay, gamma and protected pictures.
    User,
    /// A program, which sees none of them.
    Capture,
}

fn visible_monitor(desktop: &Desktop, adapter: u32) -> Result<&Monitor> {
    let monitor = desktop.monitors.get(adapter as usize).ok_or(NO_MONITOR)?;
    let fits = monitor.mode.width.max(monitor.mode.height) <= MAX_WINDOW_EXTENT;
    require_or(HResult::E_OUTOFMEMORY, fits, "the monitor is too large to look at").map(|()| monitor)
}

impl Runtime {
    pub(super) fn show_in_window(&mut self, content: Content, protected: bool) {
        let id = content.placement.window;

        let Some(window) = self.desktop.window_mut(id) else { return self.gpu.engine.destroy(content.picture) };
        let damage = window.receive(content, &mut self.gpu);
        window.protected |= protected;
        if window.host.is_some() {
            self.refresh_host(id, Some(&damage));
        }
    }

    pub(super) fn scan_out(&mut self, device: DeviceId, picture: engine::Surface) {
        if !self.has_screen(device) {
            return self.gpu.engine.destroy(picture);
        }
        let monitor = &mut self.desktop.monitors[self.devices[device].adapter as usize];
        self.gpu.destroy(monitor.scanout.replace(picture));
        self.refresh_full_screen_host(device);
    }

    pub(super) fn probe(&mut self, probe: &Probe) -> Result<Output> {
        let picture = match *probe {
            Probe::Surface { surface } => match self.object(surface) {
                Some(Object::Surface(id)) => self.gpu.engine.duplicate(self.surfaces[id].pixels),
                _ => return Err(impossible("there is no such surface")),
            },
            Probe::Window { window } => {
                let size = self.desktop.window(window).ok_or(NO_WINDOW)?.size;
                let view = self.gpu.engine.create(Format::X8R8G8B8, size);
                self.draw_window(window, view);
                view
            }
            Probe::Monitor { monitor } => self.panel(monitor)?,
            Probe::Capture { monitor } => self.upright(monitor, Viewer::Capture)?,
            Probe::OpenShared { chain, process } => return self.open_shared(chain, process).map(|()| Output::None),
        };
        let image = self.gpu.image(picture);
        self.gpu.engine.destroy(picture);
        Ok(Output::Pixels { image })
    }

    pub(super) fn front_buffer_data(&mut self, device: DeviceId, dest: Handle) -> Result {
        let adapter = self.devices[device].adapter;
        let dest = self.idle_surface(device, dest)?;
        let (desc, pixels) = (dest.desc, dest.pixels);
        require(matches!(desc.pool, Pool::SYSTEMMEM | Pool::SCRATCH), "the destination is not in system memory")?;
        require(desc.format == Format::A8R8G8B8, "the destination is not A8R8G8B8")?;
        require(desc.size() == self.monitor(adapter)?.bounds().size(), "the destination is not the screen's size")?;
        self.require_working(device)?;
        let capture = self.upright(adapter, Viewer::Capture)?;
        self.gpu.blit(capture, pixels, &Blit::new(desc.size().rect(), desc.size().rect()));
        self.gpu.engine.destroy(capture);
        Ok(())
    }

    /// The monitors that show a full-screen device in some of `bounds`.
    pub(super) fn full_screens_in(&self, bounds: Rect) -> impl Iterator<Item = u32> {
        let monitors = self.desktop.monitors.iter().zip(0..);
        monitors
            .filter(move |(monitor, _)| monitor.owner.is_some() && monitor.bounds().intersect(bounds).is_some())
            .map(|(_, adapter)| adapter)
    }

    /// Draws on `view` a client area as the user sees it, if no other window were in the way.
    pub(super) fn draw_window(&mut self, id: WindowId, view: engine::Surface) {
        let Some(window) = self.desktop.window_mut(id) else { return };
        let (bounds, minimised, picture) = (window.bounds(), window.minimised, window.picture(&mut self.gpu));
        if bounds.is_empty() {
            return;
        }
        self.gpu.run(|engine| engine.copy(picture, bounds.size().rect(), view, Point::default()));
        if minimised {
            return;
        }
        self.draw_overlay(view, bounds.origin());
        for adapter in self.full_screens_in(bounds).collect::<smallvec::SmallVec<[_; 4]>>() {
            let to = self.desktop.monitors[adapter as usize].bounds().relative_to(bounds.origin());
            self.draw_scanout(adapter, view, to, 0, Viewer::User);
        }
    }

    /// Draws the full-screen picture over `to`, `turns` further on from upright, in one pass.
    fn draw_scanout(&mut self, adapter: u32, target: engine::Surface, to: Rect, turns: u32, viewer: Viewer) {
        let monitor = &self.desktop.monitors[adapter as usize];
        let Some(device) = monitor.owner.map(|owner| &self.devices[owner]) else { return };
        let flags = self.chains[device.chain].params.flags;
        let withheld = viewer == Viewer::Capture && is_protected(flags);
        let Some(scanout) = monitor.scanout.filter(|_| !withheld) else { return self.gpu.fill(target, to, BLACK) };
        let turned_already = if flags.contains(PresentFlags::NOAUTOROTATE) { monitor.turns() } else { 0 };
        let lookup = device.gamma.as_ref().filter(|_| viewer == Viewer::User).map(|(_, lookup)| lookup);
        let blit = Blit { turns: (4 + turns - turned_already) % 4, lookup, ..Blit::new(self.gpu.bounds(scanout), to) };
        self.gpu.blit(scanout, target, &blit);
    }

    /// A new surface with a monitor's upright picture.
    fn upright(&mut self, adapter: u32, viewer: Viewer) -> Result<engine::Surface> {
        let monitor = visible_monitor(&self.desktop, adapter)?;
        let (bounds, whole) = (monitor.bounds(), monitor.bounds().size().rect());
        let target = self.gpu.engine.create(Format::X8R8G8B8, bounds.size());
        self.gpu.fill(target, whole, BLACK);
        if monitor.owner.is_some() {
            self.draw_scanout(adapter, target, whole, 0, viewer);
        } else if !monitor.foreign && !self.desktop.locked {
            self.draw_desktop(target, bounds, viewer);
        }
        Ok(target)
    }

    fn draw_desktop(&mut self, target: engine::Surface, bounds: Rect, viewer: Viewer) {
        let windows = self.desktop.windows.values_mut().flatten();
        let mut stack: Vec<_> =
            windows.filter(|window| !window.minimised && window.bounds().intersect(bounds).is_some()).collect();
        stack.sort_by_key(|window| window.height_in_stack);
        for window in stack {
            let to = window.bounds().relative_to(bounds.origin());
            if window.protected && viewer == Viewer::Capture {
                self.gpu.fill(target, to, BLACK);
            } else {
                let picture = window.picture(&mut self.gpu);
                self.gpu.blit(picture, target, &Blit::new(window.size.rect(), to));
            }
        }
        if viewer == Viewer::User {
            self.draw_overlay(target, bounds.origin());
        }
    }

    /// A new surface with what a monitor's panel receives.
    fn panel(&mut self, adapter: u32) -> Result<engine::Surface> {
        let monitor = visible_monitor(&self.desktop, adapter)?;
        let (size, turns) = (monitor.mode.size(), monitor.turns());
        let panel = self.gpu.engine.create(Format::X8R8G8B8, size);
        if monitor.owner.is_some() {
            self.draw_scanout(adapter, panel, size.rect(), turns, Viewer::User);
        } else {
            let upright = self.upright(adapter, Viewer::User)?;
            self.gpu.blit(upright, panel, &Blit { turns, ..Blit::new(self.gpu.bounds(upright), size.rect()) });
            self.gpu.engine.destroy(upright);
        }
        Ok(panel)
    }
}
