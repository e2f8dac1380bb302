//! Depth-stencil surfaces: their formats, their binding, and when they are discarded.

use flipcheck_api::{Format, HResult, Handle, Output, PresentFlags, PresentParameters};

use super::{Done, Step};
use crate::contents::Contents;
use crate::question::readings::{DiscardDepthEffect, DiscardDepthNull, DiscardDepthReach, DiscardDepthWhich};
use crate::state::{Binding, Chain, Device, Id, Object, Origin, Surface};
use crate::{Codes, Rule};

pub(super) const fn is_lockable_depth(format: Format) -> bool {
    matches!(format, Format::D16_LOCKABLE | Format::D32F_LOCKABLE) || needs_ex(format)
}

const fn needs_ex(format: Format) -> bool {
    matches!(format, Format::D32_LOCKABLE | Format::S8_LOCKABLE)
}

pub(super) const fn has_stencil(format: Format) -> bool {
    matches!(format, Format::D15S1 | Format::D24S8 | Format::D24X4S4 | Format::D24FS8 | Format::S8_LOCKABLE)
}

impl Step<'_> {
    pub(super) fn check_depth_format(&mut self, ex: bool, format: Format, rule: Rule) {
        let is_depth = Format::DEPTH_STENCILS.contains(&format);
        // Drivers add depth formats of their own, as four-character codes.
        let is_vendors = format.0 > u16::MAX.into() && Format::NAMES.name_of(format.0).is_none();
        self.refuse(!is_depth && !is_vendors, rule);
        self.may_fail(is_vendors || (needs_ex(format) && !ex), rule, Codes::REFUSAL);
        self.lacks(is_depth && !self.hardware.depth_formats.contains(&format), rule, Codes::REFUSAL);
    }

    /// Whether a device might be refused the automatic depth surface of `params`.
    pub(super) fn depth_request_is_odd(&self, ex: bool, params: &PresentParameters) -> bool {
        let format = params.depth_format;
        !self.hardware.depth_formats.contains(&format)
            || (needs_ex(format) && !ex)
            || (is_lockable_depth(format) && params.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL))
    }

    pub(super) fn get_depth_stencil(&mut self, id: Id<Device>) -> Done<Object> {
        match self.state.devices[id].pipeline.depth {
            Binding::Bound(surface) => self.hand_out(Rule::DsGet, Object::Surface(surface)),
            Binding::Untracked => self.undefined(),
            Binding::Empty => self.not_found(Rule::DsGet),
        }
    }

    /// Says that nothing is bound, which is nobody's fault.
    pub(super) fn not_found<T>(&mut self, rule: Rule) -> Done<T> {
        let clears = rule == Rule::RtGet && self.faults.is_empty();
        self.stop(rule, HResult::NOTFOUND).inspect_err(|_| self.output_if(clears, rule, Output::Cleared))
    }

    pub(super) fn set_depth_stencil(&mut self, id: Id<Device>, handle: Handle) -> Done {
        let incoming = self.binding(id, handle)?;
        self.invalid(incoming.surface().is_some_and(|surface| !self.state.surfaces[surface].is_depth()), Rule::DsSet);
        self.check_renderer(id);
        self.ok(Rule::DsSet)?;
        let device = self.state.devices.snapshot(id);
        let outgoing = device.pipeline.depth;
        if outgoing != incoming {
            let flagged = self.state.chains[device.chain].flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL);
            let through_null = outgoing == Binding::Empty || incoming == Binding::Empty;
            for (binding, spared_by) in
                [(outgoing, DiscardDepthWhich::Incoming), (incoming, DiscardDepthWhich::Outgoing)]
            {
                if let Some(surface) = binding.surface()
                    && self.is_discardable(surface, flagged)
                    && !self.reads(spared_by)
                    && (!through_null || self.reads(DiscardDepthNull::Different))
                {
                    self.discard_depth(surface, Rule::DiscardDepthSwitch);
                }
            }
        }
        self.rebind(id, |pipeline| pipeline.depth = incoming);
        Ok(())
    }

    pub(super) fn discard_depth_at_present(&mut self, id: Id<Chain>) {
        let chain = &self.state.chains[id];
        let flagged = chain.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL);
        if let Some(surface) = self.state.devices[chain.device].pipeline.depth.surface()
            && self.is_discardable(surface, flagged)
        {
            self.discard_depth(surface, Rule::DiscardDepthPresent);
        }
    }

    pub(super) fn is_discardable(&mut self, id: Id<Surface>, chain_has_flag: bool) -> bool {
        let surface = &self.state.surfaces[id];
        surface.discardable
            || (chain_has_flag && (surface.origin == Origin::AutoDepth || self.reads(DiscardDepthReach::AnyBound)))
    }

    fn discard_depth(&mut self, id: Id<Surface>, rule: Rule) {
        let surface = self.state.surfaces.snapshot(id);
        self.render(id, Contents::undefined(surface.desc.size(), surface.desc.format, rule), rule);
        // Only a virtual target lets anyone look at a discardable surface.
        if self.is_virtual() && surface.access.is_none() && self.reads(DiscardDepthEffect::Cleared) {
            self.state.surfaces[id].debug_cleared = true;
        }
    }
}
