//! Render targets, the viewport, the scissor rectangle, render states, scenes and gamma.

use flipcheck_api::{Behavior, Float, GammaRamp, Handle, Output, Point, Rect, RenderState, Size, Viewport};

use super::{Done, Step};
use crate::question::readings::WindowedGamma;
use crate::state::{Binding, Device, Health, Id, Object, Pipeline};
use crate::{Codes, Rule, Severity};

/// The pixels of a viewport.
pub(super) fn viewport_rect(viewport: &Viewport) -> Rect {
    let clamped = |edge: u32| i32::try_from(edge).unwrap_or(i32::MAX);
    Rect::at(Point::new(clamped(viewport.x), clamped(viewport.y)), Size::new(viewport.width, viewport.height))
}

impl Step<'_> {
    /// What passing `handle` would put in a slot.
    pub(super) fn binding(&mut self, id: Id<Device>, handle: Handle) -> Done<Binding> {
        match handle {
            Handle::NULL => Ok(Binding::Empty),
            _ if self.is_untracked(handle) => Ok(Binding::Untracked),
            _ => self.surfaces(id, [handle]).map(|[surface]| Binding::Bound(surface)),
        }
    }

    fn require_slot(&mut self, index: u32, rule: Rule) -> Done<usize> {
        let slots = if self.is_recorded() { 4 } else { self.hardware.render_targets.min(4) };
        // Programs try every slot that any hardware has.
        if index < slots { Ok(index as usize) } else { self.stop(rule, Codes::REFUSAL) }
    }

    pub(super) fn set_render_target(&mut self, id: Id<Device>, index: u32, handle: Handle) -> Done {
        let binding = self.binding(id, handle)?;
        let surface = binding.surface().map(|surface| self.state.surfaces.snapshot(surface));
        let unfit = surface.as_ref().is_some_and(|surface| !surface.is_target());
        self.invalid(unfit || (index == 0 && binding == Binding::Empty), Rule::RtSet);
        let doubtful = binding == Binding::Untracked || (self.is_recorded() && index > 0);
        self.may_fail(
            doubtful || surface.as_ref().is_some_and(|surface| surface.is_yuv()),
            Rule::RtSet,
            Codes::REFUSAL,
        );
        self.check_renderer(id);
        let slot = self.require_slot(index, Rule::RtSet)?;
        self.ok(Rule::RtSet)?;
        self.rebind(id, |pipeline| {
            pipeline.targets[slot] = binding;
            if slot == 0 {
                // An untracked target's size is not known, so nothing is taken to be outside it.
                let Size { width, height } =
                    surface.map_or(Size::new(u32::MAX, u32::MAX), |surface| surface.desc.size());
                pipeline.viewport = Viewport { width, height, max_z: Float::new(1.0), ..Viewport::default() };
                pipeline.scissor = viewport_rect(&pipeline.viewport);
            }
        });
        Ok(())
    }

    pub(super) fn get_render_target(&mut self, id: Id<Device>, index: u32) -> Done<Object> {
        self.may_fail(self.is_recorded() && index > 0, Rule::RtGet, Codes::INVALID_CALL);
        let slot = self.require_slot(index, Rule::RtGet)?;
        match self.state.devices[id].pipeline.targets[slot] {
            Binding::Bound(surface) => self.hand_out(Rule::RtGet, Object::Surface(surface)),
            Binding::Untracked => self.undefined(),
            Binding::Empty => self.not_found(Rule::RtGet),
        }
    }

    /// Changes some state, on a device that takes the call.
    fn set_state(&mut self, id: Id<Device>, change: impl FnOnce(&mut Pipeline)) -> Done {
        self.check_renderer(id);
        self.ok(Rule::StateKept)?;
        change(&mut self.state.devices[id].pipeline);
        Ok(())
    }

    /// Reads some state back. A pure device need not keep it, and a lost one may have dropped changes to it.
    fn get_state(&mut self, id: Id<Device>, output: Option<Output>) -> Done {
        let device = &self.state.devices[id];
        let unsure = device.behavior.contains(Behavior::PUREDEVICE) || (!device.ex && device.health != Health::Sound);
        self.check_renderer(id);
        match output.filter(|_| !unsure) {
            Some(output) => self.give(Rule::StateKept, output),
            None => {
                self.may_fail(true, Rule::StateKept, Codes::REFUSAL);
                self.ok(Rule::StateKept)
            }
        }
    }

    pub(super) fn set_viewport(&mut self, id: Id<Device>, viewport: Viewport) -> Done {
        let target =
            self.state.devices[id].pipeline.targets[0].surface().map(|target| self.state.surfaces[target].rect());
        let fits = target.is_some_and(|target| target.encloses(viewport_rect(&viewport)));
        self.may_fail(!fits, Rule::StateKept, Codes::REFUSAL);
        self.set_state(id, |pipeline| pipeline.viewport = viewport)
    }

    pub(super) fn get_viewport(&mut self, id: Id<Device>) -> Done {
        self.get_state(id, Some(Output::Viewport { viewport: self.state.devices[id].pipeline.viewport }))
    }

    pub(super) fn set_scissor(&mut self, id: Id<Device>, rect: Option<Rect>) -> Done {
        let Some(rect) = rect else { return self.reject(Rule::ObjectReleased, Codes::REFUSAL) };
        self.may_fail(rect.is_empty() || rect.left < 0 || rect.top < 0, Rule::StateKept, Codes::REFUSAL);
        self.set_state(id, |pipeline| pipeline.scissor = rect)
    }

    pub(super) fn get_scissor(&mut self, id: Id<Device>) -> Done {
        self.get_state(id, Some(Output::Scissor { rect: Some(self.state.devices[id].pipeline.scissor) }))
    }

    pub(super) fn set_render_state(&mut self, id: Id<Device>, state: RenderState, value: u32) -> Done {
        let kept = Pipeline::STATES.iter().position(|&kept| kept == state);
        self.may_fail(kept.is_none(), Rule::StateKept, Codes::REFUSAL);
        self.set_state(id, |pipeline| {
            if let Some(index) = kept {
                pipeline.srgb_settled &= state != RenderState::SRGBWRITEENABLE || pipeline.states[index] == value;
                pipeline.states[index] = value;
            }
        })
    }

    pub(super) fn get_render_state(&mut self, id: Id<Device>, state: RenderState) -> Done {
        self.get_state(id, self.state.devices[id].pipeline.state(state).map(|value| Output::Count { value }))
    }

    pub(super) fn set_scene(&mut self, id: Id<Device>, open: bool) -> Done {
        let Device { pipeline, health, .. } = self.state.devices[id];
        self.fail(pipeline.in_scene == open, Rule::ScenePairs, Codes::INVALID_CALL);
        // On a device in trouble, the other half of the pair may have failed through no fault of the caller's.
        self.blame(pipeline.in_scene == open && health == Health::Sound, Rule::ScenePairs, Severity::Error);
        self.check_renderer(id);
        self.ok(Rule::ScenePairs)?;
        self.state.devices[id].pipeline.in_scene = open;
        Ok(())
    }

    /// These two return nothing, so they cannot fail; with a bad index they do nothing.
    pub(super) fn set_gamma_ramp(&mut self, id: Id<Device>, chain: u32, ramp: &GammaRamp) -> Done {
        self.ok(Rule::GammaSet)?;
        let windowed = self.state.devices[id].full_screen.is_none();
        if chain == 0
            && self.hardware.fullscreen_gamma
            && !self.is_recorded()
            && !(windowed && self.reads(WindowedGamma::Forgotten))
        {
            self.state.devices[id].gamma = Some(ramp.clone());
        }
        Ok(())
    }

    pub(super) fn get_gamma_ramp(&mut self, id: Id<Device>, chain: u32) -> Done {
        self.ok(Rule::GammaRamp)?;
        let device = &self.state.devices[id];
        // A real monitor starts with whatever ramp it was calibrated to.
        let known = device.gamma.clone().or(self.is_virtual().then(GammaRamp::default));
        if let Some(ramp) = known.filter(|_| chain == 0 && self.hardware.fullscreen_gamma) {
            self.output(Rule::GammaRamp, Output::Ramp { ramp });
        }
        Ok(())
    }
}
