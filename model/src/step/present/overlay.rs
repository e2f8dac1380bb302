//! The hardware overlay: where it is, and the key that it shows through.

use flipcheck_api::{HResult, Overlay, OverlayCaps, PresentExFlags, PresentFlags, Rect, Size, System, WindowId};

use crate::contents::{Blit, Coding, Contents};
use crate::question::readings::{OverlayShrink, OverlayUnhide};
use crate::state::{Chain, Id, ModeChange, Picture, Plane};
use crate::step::Step;
use crate::step::params::has_caps_for;
use crate::{Codes, Rule};

impl<'a> Step<'a> {
    pub(in crate::step) fn overlay_hardware(&self) -> Option<&'a Overlay> {
        self.hardware.overlay.as_ref().filter(|_| self.hardware.system == System::Windows7)
    }

    pub(super) fn check_overlay_is_usable(&mut self, id: Id<Chain>, picture: &Picture) {
        let (world, device) = (self.state.world.clone(), self.state.devices.snapshot(self.state.chains[id].device));
        let taken = world.other_overlay || world.overlay_chain.is_some_and(|holder| holder != id);
        self.fail(taken, Rule::OverlayErrors, HResult::NOTAVAILABLE);
        if let Some(window) = self.state.window(picture.window) {
            let touches = |adapter: usize| world.displays[adapter].rect().intersect(window.rect).is_some();
            let elsewhere = (0..world.displays.len()).any(|adapter| adapter != device.adapter && touches(adapter));
            let (at_home, minimized) = (touches(device.adapter), window.minimized.is_some());
            self.fail(elsewhere && !at_home && !minimized, Rule::OverlayErrors, HResult::INVALIDDEVICE);
            self.may_fail(elsewhere || !at_home, Rule::OverlayErrors, HResult::INVALIDDEVICE);
        }
        self.may_fail(device.mode_change != ModeChange::None, Rule::OverlayErrors, HResult::UNSUPPORTEDOVERLAY);
        self.may_fail(self.is_recorded(), Rule::OverlayErrors, Codes::REFUSAL);
        if let Some(Blit { from, to, .. }) = picture.blit.filter(|_| picture.client.area() > 0) {
            let shrinks = to.width() < from.width() || to.height() < from.height();
            let refused = shrinks && self.reads(OverlayShrink::Refused);
            self.refuse(refused, Rule::OverlayLimits);
            self.may_fail(!self.overlay_can_show(to.size()), Rule::OverlayLimits, Codes::REFUSAL);
        }
    }

    fn overlay_can_show(&self, size: Size) -> bool {
        self.overlay_hardware().is_some_and(|overlay| overlay.max_size.rect().encloses(size.rect()))
    }

    /// Places, shows or hides the overlay and paints its key. All of that happens at once; only the frame is queued.
    pub(super) fn update_overlay(&mut self, id: Id<Chain>, picture: &Picture, flags: PresentExFlags) {
        let chain = self.state.chains.snapshot(id);
        self.state.world_mut().overlay_chain = Some(id);
        if self.note_if(flags.contains(PresentExFlags::HIDEOVERLAY), Rule::OverlayHide) {
            self.state.chains[id].plane.iter_mut().for_each(|plane| plane.visible = false);
            return;
        }
        let (Some(overlay), Some(window)) = (self.overlay_hardware(), self.state.window(picture.window)) else {
            return;
        };
        let origin = window.rect.origin();
        let updates_only = self.note_if(flags.contains(PresentExFlags::UPDATEOVERLAYONLY), Rule::OverlayUpdateOnly);
        let was_hidden = chain.plane.as_ref().is_some_and(|plane| !plane.visible);
        let visible = !(updates_only && was_hidden && self.reads(OverlayUnhide::Flip));
        let unknown = || Contents::unknown(chain.params.size(), chain.params.format);
        let source = chain.plane.as_ref().map_or_else(unknown, |plane| plane.source.clone());
        let placed = picture.blit.filter(|blit| blit.to.intersect(blit.clip).is_some());
        if let Some(window) = placed.and(self.state.window_mut(picture.window)) {
            window.protected |= chain.is_protected();
        }
        let Some(blit) = placed.filter(|blit| self.overlay_can_show(blit.to.size())) else {
            // Nothing says where an overlay is after a present that gives it no place, or one too large.
            self.forget_window(picture.window);
            let anywhere = Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX);
            let blit = Blit { from: Rect::default(), to: anywhere, clip: anywhere, coding: Coding::Plain };
            self.state.chains[id].plane = Some(Plane { source, window: WindowId::NULL, blit, visible });
            return;
        };
        let keyed = blit.to.intersect(blit.clip).unwrap_or_default();
        let repaints = self.note_if(flags.contains(PresentExFlags::UPDATECOLORKEY), Rule::OverlayKey)
            || self.state.world.composition
            || chain.plane.is_none();
        let to = Rect::at(blit.to.origin(), self.overlay_size(overlay.caps, blit.from.size(), blit.to.size()));
        let coding = self.overlay_coding(&chain);
        let blit = Blit { to: to.offset(origin.x, origin.y), clip: keyed.offset(origin.x, origin.y), coding, ..blit };

        self.state.chains[id].plane = Some(Plane { source, window: picture.window, blit, visible });
        self.note(Rule::OverlayPlane);
        if let Some(window) = self.state.window_mut(picture.window) {
            let painted = window.picture.filled(keyed, overlay.key, Rule::OverlayKey);
            window.picture = if repaints && visible { painted } else { Contents::either(&window.picture, &painted) };
        }
    }

    /// The size at which a source is shown for a destination that may differ from it.
    fn overlay_size(&mut self, caps: OverlayCaps, from: Size, to: Size) -> Size {
        self.note_if(from != to, Rule::OverlayLimits);
        let mut axis = |from: u32, to: u32, cap| {
            let scales = caps.contains(cap) && (to >= from || self.reads(OverlayShrink::Shrunk));
            if scales { to } else { from }
        };
        Size::new(
            axis(from.width, to.width, OverlayCaps::STRETCHX),
            axis(from.height, to.height, OverlayCaps::STRETCHY),
        )
    }

    fn overlay_coding(&mut self, chain: &Chain) -> Coding {
        let mut has = |flag, rule| self.note_if(chain.flags.contains(flag), rule);
        Coding::Overlay {
            limited_rgb: has(PresentFlags::OVERLAY_LIMITEDRGB, Rule::OverlayLimitedRgb),
            bt709: has(PresentFlags::OVERLAY_YCbCr_BT709, Rule::OverlayBt709),
            xvycc: has(PresentFlags::OVERLAY_YCbCr_xvYCC, Rule::OverlayXvycc),
        }
    }

    pub(super) fn flip_overlay(&mut self, id: Id<Chain>, picture: &Picture) {
        let (caps, taken) = (self.overlay_hardware().map(|overlay| overlay.caps), self.state.world.other_overlay);
        self.note_yuv(picture.source.format(), Rule::YuvExact);
        let chain = &mut self.state.chains[id];
        let faithful = !taken && caps.is_some_and(|caps| has_caps_for(caps, chain.flags));
        if let Some(plane) = &mut chain.plane {
            let source = &picture.source;
            plane.source = if faithful { source.clone() } else { source.forgotten(source.size().rect()) };
        }
    }

    pub(in crate::step) fn other_overlay(&mut self, on: bool) {
        self.state.world_mut().other_overlay = on;
        for id in self.state.chains.select(|chain| on && chain.plane.is_some()) {
            if let Some(plane) = &mut self.state.chains[id].plane {
                plane.source = Contents::unknown(plane.source.size(), plane.source.format());
            }
        }
    }
}
