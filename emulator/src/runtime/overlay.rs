//! The hardware overlay: one plane, shown wherever the primary has the colour key.

use flipcheck_api::{
    HResult, Output, Overlay, OverlayCaps, Point, PresentExFlags, PresentFlags, PresentParameters, Rect, Size,
    SurfaceShape, SwapEffect, System, WindowId,
};

use super::Runtime;
use super::answer::{Result, available, forbid, invalid, require, require_or};
use super::desktop::Monitor;
use super::objects::ChainId;
use super::placement::Placement;
use super::protection::is_protected;
use crate::engine::{self, Blit, Decoding};

pub(super) struct Plane {
    chain: ChainId,
    flags: PresentFlags,
    /// The last frame shown.
    picture: Option<engine::Surface>,
    /// Whether HIDEOVERLAY has switched it off.
    hidden: bool,
    /// Whether a present has reached a window, even with nothing to show. Before that there is nothing to hide.
    was_placed: bool,
    /// None while it shows nowhere.
    position: Option<Position>,
}

/// In desktop coordinates: the overlay stays where it is when its window moves, until the next present.
#[derive(Clone, Copy, PartialEq)]
struct Position {
    window: WindowId,
    from: Rect,
    to: Rect,
    clip: Rect,
}

/// The size at which the overlay shows a source. It never shrinks, and grows only along an axis that it can stretch.
fn shown_size(source: Size, dest: Size, caps: OverlayCaps) -> Size {
    let along = |source: u32, dest: u32, cap| if caps.contains(cap) { source.max(dest) } else { source };
    Size::new(
        along(source.width, dest.width, OverlayCaps::STRETCHX),
        along(source.height, dest.height, OverlayCaps::STRETCHY),
    )
}

fn require_size(overlay: &Overlay, size: Size) -> Result {
    let fits = size.width <= overlay.max_size.width && size.height <= overlay.max_size.height;
    require_or(HResult::UNSUPPORTEDOVERLAY, fits, "the overlay cannot be that large")
}

impl Runtime {
    fn overlay_hardware(&self) -> Result<&Overlay> {
        let overlay = self.hardware.overlay.as_ref().filter(|_| self.hardware.system >= System::Windows7);
        overlay.ok_or(invalid("there is no overlay hardware"))
    }

    pub(super) fn check_overlay(&self, shape: SurfaceShape) -> Result<Output> {
        let overlay = self.overlay_hardware()?;
        forbid(shape.size().area() == 0, "the overlay's size is 0")?;
        require_size(overlay, shape.size())?;
        let known = overlay.formats.contains(&shape.format);
        require_or(HResult::UNSUPPORTEDOVERLAYFORMAT, known, "the overlay cannot show that format")?;
        let Size { width: max_width, height: max_height } = overlay.max_size;
        Ok(Output::OverlayCaps { caps: overlay.caps, max_width, max_height })
    }

    pub(super) fn check_overlay_chain(&self, params: &PresentParameters, replaces: Option<ChainId>) -> Result {
        require(params.windowed, "an overlay must be windowed")?;
        self.check_overlay(SurfaceShape { width: params.width, height: params.height, format: params.format })?;
        self.require_shape(params.format, params.size())?;
        let caps = self.overlay_hardware()?.caps;
        for (flag, needs) in [
            (PresentFlags::OVERLAY_LIMITEDRGB, OverlayCaps::LIMITEDRANGERGB),
            (PresentFlags::OVERLAY_YCbCr_BT709, OverlayCaps::YCbCr_BT709),
            (PresentFlags::OVERLAY_YCbCr_xvYCC, OverlayCaps::YCbCr_BT601_xvYCC | OverlayCaps::YCbCr_BT709_xvYCC),
        ] {
            require(!params.flags.contains(flag) || caps.intersects(needs), "the overlay lacks a colour flag's cap")?;
        }
        let mut others = self.chains.iter().filter(|&(id, _)| Some(id) != replaces);
        available(
            others.all(|(_, chain)| chain.params.swap_effect != SwapEffect::OVERLAY),
            "the program has an overlay",
        )
    }

    /// Whether an overlay chain can present there now.
    pub(super) fn require_overlay(&self, id: ChainId, placement: &Placement) -> Result {
        available(!self.desktop.foreign_overlay, "another program has the overlay")?;
        let own = self.monitor(self.devices[self.chains[id].device].adapter)?;
        let window = self.desktop.window(placement.window);
        let is_on =
            |monitor: &Monitor| window.is_some_and(|window| window.bounds().intersect(monitor.bounds()).is_some());
        let strayed = !is_on(own) && self.desktop.monitors.iter().any(is_on);
        require_or(HResult::INVALIDDEVICE, !strayed, "the overlay's window is on another adapter's monitor")?;
        let size = self.overlay_position(placement).map(|position| position.to.size());
        require_size(self.overlay_hardware()?, size.unwrap_or_default())
    }

    fn overlay_position(&self, placement: &Placement) -> Option<Position> {
        let Point { x, y } = self.desktop.window(placement.window)?.origin;
        let size = shown_size(placement.from.size(), placement.to.size(), self.hardware.overlay.as_ref()?.caps);
        let to = Rect::at(placement.to.offset(x, y).origin(), size);
        Some(Position { window: placement.window, from: placement.from, to, clip: placement.visible()?.offset(x, y) })
    }

    /// The part of a present that waits for no frame: the overlay is hidden, or follows its window.
    pub(super) fn place_overlay(&mut self, chain: ChainId, placement: &Placement, present: PresentExFlags) {
        let (flags, has_window) = (self.chains[chain].params.flags, self.desktop.window(placement.window).is_some());
        let plane = self.desktop.overlay.get_or_insert(Plane {
            chain,
            flags,
            picture: None,
            hidden: false,
            was_placed: false,
            position: None,
        });
        let hides = present.contains(PresentExFlags::HIDEOVERLAY);
        if hides {
            plane.hidden |= plane.was_placed;
            self.move_overlay(None);
        } else if has_window {
            plane.was_placed = true;
            plane.hidden &= present.contains(PresentExFlags::UPDATEOVERLAYONLY);
            self.move_overlay(self.overlay_position(placement));
        }
    }

    pub(super) fn show_overlay(&mut self, picture: engine::Surface) {
        let Some(plane) = &mut self.desktop.overlay else { return self.gpu.engine.destroy(picture) };
        self.gpu.destroy(plane.picture.replace(picture));
        if let Some(position) = plane.position {
            self.refresh_host(position.window, None);
        }
    }

    /// Paints the key at `position` and puts the plane over it unless it is hidden, or takes the plane away.
    fn move_overlay(&mut self, position: Option<Position>) {
        let (Some(plane), Some(overlay)) = (&mut self.desktop.overlay, &self.hardware.overlay) else { return };
        let (shown, protected) = (position.filter(|_| !plane.hidden), is_protected(plane.flags));
        let old = std::mem::replace(&mut plane.position, shown);
        if let Some(position) = position
            && let Some(window) = self.desktop.window_mut(position.window)
        {
            window.protected |= protected;
            let picture = window.picture(&mut self.gpu);
            self.gpu.fill(picture, position.clip.relative_to(window.origin), overlay.key);
        }
        // A plane that stays put is sent to the host with its next frame.
        for position in [old, position].into_iter().flatten().filter(|_| old != position) {
            self.refresh_host(position.window, None);
        }
    }

    pub(super) fn set_foreign_overlay(&mut self, on: bool) {
        self.desktop.foreign_overlay = on;
        if let Some(position) = self.desktop.overlay.as_ref().and_then(|plane| plane.position) {
            self.refresh_host(position.window, None);
        }
    }

    /// Switches the overlay off, if it is this chain's.
    pub(super) fn release_overlay(&mut self, chain: ChainId) {
        if self.desktop.overlay.as_ref().is_some_and(|plane| plane.chain == chain) {
            self.move_overlay(None);
            self.gpu.destroy(self.desktop.overlay.take().and_then(|plane| plane.picture));
        }
    }

    /// Whether the overlay may show in this part of the desktop.
    pub(super) fn overlay_reaches(&self, bounds: Rect) -> bool {
        let position = self.desktop.overlay.as_ref().and_then(|plane| plane.position);
        position.is_some_and(|position| position.clip.intersect(bounds).is_some())
    }

    /// Lays the overlay over `target`, whose top left is at `origin` on the desktop.
    pub(super) fn draw_overlay(&mut self, target: engine::Surface, origin: Point) {
        let plane = self.desktop.overlay.as_ref().filter(|_| !self.desktop.foreign_overlay);
        let (Some(plane), Some(overlay)) = (plane, &self.hardware.overlay) else { return };
        let (Some(picture), Some(Position { from, to, clip, .. })) = (plane.picture, plane.position) else { return };
        let decoding = Decoding {
            limited_rgb: plane.flags.contains(PresentFlags::OVERLAY_LIMITEDRGB),
            bt709: plane.flags.contains(PresentFlags::OVERLAY_YCbCr_BT709),
            nominal_only: !plane.flags.contains(PresentFlags::OVERLAY_YCbCr_xvYCC),
        };
        let (to, clip) = (to.relative_to(origin), [clip.relative_to(origin)]);
        let blit = Blit { damage: Some(&clip), decoding, key: Some(overlay.key), ..Blit::new(from, to) };
        self.gpu.blit(picture, target, &blit);
    }
}
