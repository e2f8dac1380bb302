//! The hardware overlay: one plane, shown wherever the primary has the colour key.

use flipcheck_api::{
    HResult, Output, Overlay, OverlayCaps, Point, PresentExFlags, PresentFlags, PresentParameters, Rect, Size,
    SurfaceShape, SwapEffect, System, WindowId,
};

use super::Runtime;
use super::answer::{Result, available, forbid, invalid, require, require_or};
use super::objects::ChainId;
use super::placement::Placement;
use super::queue::Content;
use crate::engine::{self, Blit, Decoding};

pub(super) struct Plane {
    chain: ChainId,
    picture: engine::Surface,
    decoding: Decoding,
    /// None while it is hidden.
    position: Option<Position>,
}

/// In desktop coordinates: the overlay stays where it is when its window moves, until the next present.
#[derive(Clone, Copy)]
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

    /// The overlay's part of a present. True if that is all of the present, which then flips nothing.
    pub(super) fn update_overlay(&mut self, id: ChainId, placement: &Placement, flags: PresentExFlags) -> Result<bool> {
        available(!self.desktop.foreign_overlay, "another program has the overlay")?;
        let monitor = self.monitor(self.devices[self.chains[id].device].adapter)?.bounds();
        let on =
            |bounds: Rect| self.desktop.window(placement.window).and_then(|window| window.bounds().intersect(bounds));
        let strayed = on(monitor).is_none() && self.desktop.monitors.iter().any(|other| on(other.bounds()).is_some());
        require_or(HResult::INVALIDDEVICE, !strayed, "the overlay's window is on another adapter's monitor")?;
        let position = self.overlay_position(placement);
        if let Some(position) = position {
            require_size(self.overlay_hardware()?, position.to.size())?;
        }
        if flags.contains(PresentExFlags::HIDEOVERLAY) {
            self.move_overlay(None);
        } else if flags.contains(PresentExFlags::UPDATEOVERLAYONLY) {
            if self.desktop.overlay.as_ref().is_some_and(|plane| plane.position.is_some()) {
                self.move_overlay(position);
            }
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    fn overlay_position(&self, placement: &Placement) -> Option<Position> {
        let window = self.desktop.window(placement.window)?;
        let Point { x, y } = window.origin;
        let dest = placement.to.unwrap_or(window.size.rect());
        let clip = dest.intersect(window.size.rect()).filter(|_| !placement.from.is_empty())?.offset(x, y);
        let size = shown_size(placement.from.size(), dest.size(), self.hardware.overlay.as_ref()?.caps);
        let to = Rect::at(dest.offset(x, y).origin(), size);
        Some(Position { window: placement.window, from: placement.from, to, clip })
    }

    pub(super) fn show_overlay(&mut self, chain: ChainId, Content { picture, placement }: Content) {
        let flags = self.chains[chain].params.flags;
        let decoding = Decoding {
            limited_rgb: flags.contains(PresentFlags::OVERLAY_LIMITEDRGB),
            bt709: flags.contains(PresentFlags::OVERLAY_YCbCr_BT709),
            nominal_only: !flags.contains(PresentFlags::OVERLAY_YCbCr_xvYCC),
        };
        let old = self.desktop.overlay.take();
        let position = old.as_ref().and_then(|plane| plane.position);
        self.gpu.destroy(old.map(|plane| plane.picture));
        self.desktop.overlay = Some(Plane { chain, picture, decoding, position });
        self.move_overlay(self.overlay_position(&placement).filter(|_| !self.desktop.foreign_overlay));
    }

    /// Puts the plane at `position` and paints the key under it, or hides it.
    fn move_overlay(&mut self, position: Option<Position>) {
        let (Some(plane), Some(overlay)) = (&mut self.desktop.overlay, &self.hardware.overlay) else { return };
        let old = std::mem::replace(&mut plane.position, position).map(|old| old.window);
        if let Some(position) = position
            && let Some(window) = self.desktop.window_mut(position.window)
        {
            window.protected |= self.chains.values().any(|chain| {
                chain.params.swap_effect == SwapEffect::OVERLAY
                    && chain.params.flags.contains(PresentFlags::RESTRICTED_CONTENT)
            });
            let picture = window.picture(&mut self.gpu);
            self.gpu.fill(picture, position.clip.relative_to(window.origin), overlay.key);
        }
        let new = position.map(|position| position.window);
        for window in [old.filter(|_| old != new), new].into_iter().flatten() {
            self.refresh_host(window, None);
        }
    }

    pub(super) fn set_foreign_overlay(&mut self, on: bool) {
        self.desktop.foreign_overlay = on;
        if on {
            self.move_overlay(None);
        }
    }

    /// Switches the overlay off, if it is this chain's.
    pub(super) fn release_overlay(&mut self, chain: ChainId) {
        if self.desktop.overlay.as_ref().is_some_and(|plane| plane.chain == chain) {
            self.move_overlay(None);
            self.gpu.destroy(self.desktop.overlay.take().map(|plane| plane.picture));
        }
    }

    /// Whether the overlay may show in this part of the desktop.
    pub(super) fn overlay_reaches(&self, bounds: Rect) -> bool {
        let position = self.desktop.overlay.as_ref().and_then(|plane| plane.position);
        position.is_some_and(|position| position.clip.intersect(bounds).is_some())
    }

    /// Lays the overlay over `target`, whose top left is at `origin` on the desktop.
    pub(super) fn draw_overlay(&mut self, target: engine::Surface, origin: Point) {
        let (Some(plane), Some(overlay)) = (&self.desktop.overlay, &self.hardware.overlay) else { return };
        let Some(Position { from, to, clip, .. }) = plane.position else { return };
        let (to, clip) = (to.relative_to(origin), [clip.relative_to(origin)]);
        let blit =
            Blit { damage: Some(&clip), decoding: plane.decoding, key: Some(overlay.key), ..Blit::new(from, to) };
        self.gpu.blit(plane.picture, target, &blit);
    }
}
