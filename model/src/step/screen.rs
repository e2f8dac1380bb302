//! What is on the screen: windows, monitors and captures, put together from the pictures that chains left.

use flipcheck_api::{Color, Cover, GammaRamp, Handle, PresentFlags, Probe, Rect, Size, WindowId};

use super::surfaces::copied;
use super::{Done, Step};
use crate::contents::{Blit, Contents};
use crate::question::readings::{RotationDirection, WindowedGamma};
use crate::state::{Device, Display, Holder, Id, Object, SCREEN_FORMAT, Window};
use crate::{Rule, Shape};

/// Who is looking.
#[derive(Clone, Copy, PartialEq)]
enum Eye {
    /// The user, who sees overlays and gamma.
    User,
    /// Another program, which gets the primary surface.
    Capture,
}

fn unknown(size: Size) -> Contents {
    Contents::unknown(size, SCREEN_FORMAT)
}

fn black(size: Size) -> Contents {
    unknown(size).filled(size.rect(), Color(0), Rule::ProtectCapture)
}

/// `view`, which shows `area` of the desktop, with the part of `over` that is in both. `over` shows `its_area`.
fn overlaid(view: Contents, area: Rect, over: &Contents, its_area: Rect) -> Contents {
    let Some(both) = area.intersect(its_area) else { return view };
    copied(&view, over, both.relative_to(its_area.origin()), both.relative_to(area.origin()), Rule::WindowPicture)
}

impl Step<'_> {
    pub(super) fn probe(&mut self, probe: &Probe) -> Done {
        let contents = match *probe {
            Probe::Surface { surface } => return self.probe_surface(surface),
            Probe::OpenShared { chain, process } => return self.open_shared(chain, process),
            Probe::Window { window } => self.window_view(window)?,
            Probe::Monitor { monitor } => {
                self.possible((monitor as usize) < self.hardware.monitors.len())?;
                self.panel(monitor as usize)
            }
            Probe::Capture { monitor } => {
                self.possible((monitor as usize) < self.hardware.monitors.len())?;
                self.captured(monitor as usize)
            }
        };
        self.give(Rule::WindowPicture, Shape::Pixels(contents))
    }

    fn probe_surface(&mut self, handle: Handle) -> Done {
        let Some(Object::Surface(id)) = self.state.named(handle) else { return self.impossible() };
        let surface = self.state.surfaces.snapshot(id);
        let mut contents = self.contents(id);
        if surface.access.is_some() {
            // Whether the caller's writes have arrived yet is the runtime's business.
            contents = contents.forgotten(surface.rect());
        } else if surface.debug_cleared && contents == surface.contents {
            contents = contents.with_depth(surface.rect(), Some(0.0), Some(0), Rule::DiscardDepthDebug);
        }
        self.give_pixels(id, surface.rect(), contents)
    }

    fn window_view(&mut self, id: WindowId) -> Done<Contents> {
        let Some(window) = self.state.window(id).cloned() else { return self.impossible() };
        let mut view = self.own_picture(id, &window, Eye::User);
        let world = self.state.world.clone();
        for (adapter, display) in
            world.displays.iter().enumerate().filter(|(_, display)| display.rect().intersect(window.rect).is_some())
        {
            let (screen, area) = match display.holder {
                Some(Holder::Device(device)) => (self.upright_full_screen(device, display), display.rect()),
                Some(Holder::Other) => (unknown(display.rect().size()), display.rect()),
                None if !self.ramps(adapter).is_empty() => (view.clone(), window.rect),
                None => continue,
            };
            let lit = self.lit(adapter, screen);
            let part = overlaid(unknown(display.rect().size()), display.rect(), &lit, area);
            view = overlaid(view, window.rect, &part, display.rect());
        }
        if window.minimized.is_some() {
            view = unknown(window.rect.size());
        }
        Ok(if self.is_live() { self.visible_part(id, &window, view) } else { view })
    }

    /// A real window is read from the screen, so only its part that nothing hides is known.
    fn visible_part(&self, id: WindowId, window: &Window, view: Contents) -> Contents {
        let (size, world) = (window.rect.size(), &self.state.world);
        if window.cover != Cover::NONE || world.locked {
            return unknown(size);
        }
        let local = |rect: Rect| rect.intersect(window.rect).map(|rect| rect.relative_to(window.rect.origin()));
        let on_monitors = world.displays.iter().filter_map(|display| local(display.rect()));
        let shown =
            on_monitors.fold(unknown(size), |shown, rect| copied(&shown, &view, rect, rect, Rule::WindowPicture));
        let others = self.state.windows.iter().filter(|&(&other, window)| other != id && !window.destroyed);
        others.filter_map(|(_, other)| local(other.rect)).fold(shown, |shown, rect| shown.forgotten(rect))
    }

    /// A window's own picture, with its overlay for the user.
    fn own_picture(&mut self, id: WindowId, window: &Window, eye: Eye) -> Contents {
        if eye == Eye::Capture {
            let hidden = self.note_if(window.protected, Rule::ProtectCapture);
            return if hidden { black(window.rect.size()) } else { window.picture.clone() };
        }
        let mut view = window.picture.clone();
        let Some(overlay) = self.overlay_hardware() else { return view };
        let local = |rect: Rect| rect.relative_to(window.rect.origin());
        for (_, chain) in self.state.chains.iter() {
            let Some(plane) = &chain.plane else { continue };
            let blame = overlay_rule(chain.flags);
            let shown = plane.blit.to.intersect(plane.blit.clip).and_then(|shown| shown.intersect(window.rect));
            if let Some(shown) = shown.filter(|_| plane.visible) {
                // The hardware belongs to one monitor, and nothing says what shows beyond it.
                let monitor = self.state.world.displays[self.state.devices[chain.device].adapter].rect();
                let mut layer = unknown(window.rect.size());
                if let Some(clip) = shown.intersect(monitor) {
                    layer = layer.blitted(
                        &plane.source,
                        Blit { to: local(plane.blit.to), clip: local(clip), ..plane.blit },
                        blame,
                    );
                }
                let keyed = view.keyed(&layer, local(shown), overlay.key, blame);
                // Another window may hold the key too, but the overlay may have gone with its own.
                view = if plane.window == id { keyed } else { Contents::either(&view, &keyed) };
            }
        }
        view
    }

    /// A monitor's part of the desktop, upright.
    fn desktop(&mut self, display: &Display, eye: Eye) -> Contents {
        let area = display.rect();
        let windows = self.state.windows.clone();
        let is_shown =
            |window: &Window| !window.destroyed && window.minimized.is_none() && window.rect.intersect(area).is_some();
        let mut stack: Vec<_> = windows.iter().filter(|(_, window)| is_shown(window)).collect();
        stack.sort_by_key(|(_, window)| window.order);
        stack.into_iter().fold(unknown(area.size()), |desktop, (&id, window)| {
            let mut picture = self.own_picture(id, window, eye);
            if self.is_live() {
                picture = self.visible_part(id, window, picture);
            } else if window.cover != Cover::NONE {
                picture = unknown(window.rect.size());
            }
            overlaid(desktop, area, &picture, window.rect)
        })
    }

    /// The picture of a device that has `display`, if the display still suits it, and whether the program turned it.
    fn full_screen_picture(&mut self, id: Id<Device>, display: &Display) -> Option<(Contents, bool)> {
        let device = &self.state.devices[id];
        let (asked, chain) = (device.full_screen?, &self.state.chains[device.chain]);
        let self_turned = chain.flags.contains(PresentFlags::NOAUTOROTATE);
        let size = if self_turned { display.mode.size() } else { display.rect().size() };
        // A real runtime may draw only in the device window, wherever that has got to.
        let fitted =
            !self.is_live() || self.state.window(asked.window).is_some_and(|window| window.rect == display.rect());
        let suits = (asked.mode, asked.rotation, chain.screen.size()) == (display.mode, display.rotation, size);
        (suits && fitted).then(|| (chain.screen.clone(), self_turned))
    }

    fn upright_full_screen(&mut self, id: Id<Device>, display: &Display) -> Contents {
        match self.full_screen_picture(id, display) {
            Some((picture, true)) => picture.turned((4 - self.quarters_to_panel(display)) % 4, Rule::RotateApp),
            Some((picture, false)) => picture,
            None => unknown(display.rect().size()),
        }
    }

    /// The counter-clockwise quarter turns from the upright picture to the panel.
    fn quarters_to_panel(&mut self, display: &Display) -> u32 {
        let quarters = display.quarters();
        if quarters % 2 == 1 && self.reads(RotationDirection::Clockwise) { 4 - quarters } else { quarters }
    }

    fn upright(&mut self, adapter: usize, eye: Eye) -> Contents {
        let world = self.state.world.clone();
        let display = &world.displays[adapter];
        match display.holder {
            _ if world.locked => unknown(display.rect().size()),
            None => self.desktop(display, eye),
            Some(Holder::Other) => unknown(display.rect().size()),
            Some(Holder::Device(id)) => {
                let protected = self.state.chains[self.state.devices[id].chain].is_protected();
                if self.note_if(protected && eye == Eye::Capture, Rule::ProtectCapture) {
                    return black(display.rect().size());
                }
                self.upright_full_screen(id, display)
            }
        }
    }

    pub(super) fn captured(&mut self, adapter: usize) -> Contents {
        self.upright(adapter, Eye::Capture)
    }

    fn panel(&mut self, adapter: usize) -> Contents {
        let world = self.state.world.clone();
        let display = &world.displays[adapter];
        let holder = if let Some(Holder::Device(id)) = display.holder { Some(id) } else { None };
        let picture = match holder.and_then(|id| self.full_screen_picture(id, display)) {
            Some((picture, true)) => {
                self.note(Rule::RotateApp);
                picture.blaming(Rule::RotateApp)
            }
            _ => {
                self.note_if(display.quarters() != 0, Rule::RotateAuto);
                self.upright(adapter, Eye::User).turned(self.quarters_to_panel(display), Rule::RotateAuto)
            }
        };
        self.lit(adapter, picture)
    }

    /// The ramps that may be acting on a monitor.
    fn ramps(&mut self, adapter: usize) -> Vec<GammaRamp> {
        match self.state.world.displays[adapter].holder {
            Some(Holder::Device(id)) => self.state.devices[id].gamma.iter().cloned().collect(),
            Some(Holder::Other) => Vec::new(),
            None => {
                let windowed = self
                    .state
                    .devices
                    .iter()
                    .filter(|(_, device)| device.adapter == adapter && device.full_screen.is_none());
                let ramps: Vec<_> = windowed.filter_map(|(_, device)| device.gamma.clone()).collect();
                if !ramps.is_empty() && self.reads(WindowedGamma::WholeScreen) { ramps } else { Vec::new() }
            }
        }
    }

    /// A picture as a monitor's gamma ramp leaves it.
    fn lit(&mut self, adapter: usize, picture: Contents) -> Contents {
        let ramps = self.ramps(adapter);
        if ramps.is_empty() {
            return picture;
        }
        self.note(Rule::GammaFs);

        match ramps.as_slice() {
            // A real screen is read before or after its ramp, depending on the runtime.
            [ramp] if self.is_virtual() => picture.through(ramp, Rule::GammaRamp),
            _ => unknown(picture.size()),
        }
    }
}

/// The rule with the most say in the colours of an overlay that has `flags`.
fn overlay_rule(flags: PresentFlags) -> Rule {
    let rules = [
        (PresentFlags::OVERLAY_YCbCr_xvYCC, Rule::OverlayXvycc),
        (PresentFlags::OVERLAY_YCbCr_BT709, Rule::OverlayBt709),
        (PresentFlags::OVERLAY_LIMITEDRGB, Rule::OverlayLimitedRgb),
    ];
    rules.into_iter().find(|&(flag, _)| flags.contains(flag)).map_or(Rule::OverlayPlane, |(_, rule)| rule)
}
