//! Reset and ResetEx, and the state that a device starts from.

use flipcheck_api::{
    Float, Format, HResult, MultiSample, Output, Pool, PresentFlags, PresentParameters, SurfaceDesc, SwapEffect, Usage,
    Viewport,
};

use super::modes::ModeArgument;
use super::params::{Asker, Plan};
use super::{Done, Halt, Step};
use crate::question::readings::{
    BackToWindow, BadReset, BadResetEx, DisjointWindowedReset, HeldAutoDepth, HeldImplicitChain, HeldQuery,
    IdsAfterReset, PlainResetOnEx, ResetWriteback,
};
use crate::state::{
    Binding, Chain, Device, DriverError, Health, Id, Kind, ModeChange, Object, Origin, Pipeline, Surface,
};
use crate::{Answer, Codes, Question, Rule, Severity};

impl Step<'_> {
    pub(super) fn reset(&mut self, id: Id<Device>, params: PresentParameters, mode: ModeArgument) -> Done {
        let device = self.state.devices.snapshot(id);
        let asker = Asker {
            ex: device.ex,
            adapter: device.adapter,
            default_window: device.focus,
            resetting: Some(device.chain),
            has_channel: device.channel.opened,
        };
        self.should_not(device.thread != self.state.world.thread, Question::ForeignThread);
        let plan = self.plan_chain(&asker, params, mode);
        self.should_not(
            device.dialog_mode && !params.windowed && !suits_dialogs(&plan.written),
            Question::DialogConditions,
        );
        self.check_display_is_free(id, &device, &plan);
        let is_held = !device.ex && self.check_nothing_is_held(id);
        let unlisted = self.is_failing_for(Rule::PpSizeFs);
        let impossible = self.check_restorable(id);
        if self.check_plan(&asker, &plan).is_err() {
            // A reset that fails for its thread or its driver may not have begun.
            let unbegun = device.thread != self.state.world.thread || device.driver_error != DriverError::None;
            if !(impossible || self.answer == Answer::Undefined || (unbegun && self.either())) {
                self.suffer_refused_reset(id, is_held || unlisted);
            }
            return Err(Halt);
        }

        self.replace_chain(id, &plan);
        self.recover(id);
        let defaults = !device.ex || (mode == ModeArgument::Absent && self.reads(PlainResetOnEx::Defaulted));
        self.equip(id, &plan, defaults);
        if device.ex && device.full_screen.is_some() && params.windowed && self.reads(BackToWindow::ModeChanged) {
            self.state.devices[id].mode_change = ModeChange::Reported;
        }
        self.note_if(!device.ex, Rule::ResetState);
        self.ok(if device.ex { Rule::ResetexKeeps } else { Rule::ResetParams })?;
        self.note(Rule::ResetParams);
        let written = self.written_by_reset(&plan);
        self.output(Rule::ResetWriteback, Output::Parameters { params: written });
        Ok(())
    }

    fn written_by_reset(&mut self, plan: &Plan) -> PresentParameters {
        let format = if plan.written.windowed { Format::UNKNOWN } else { plan.written.format };
        match self.reading() {
            ResetWriteback::Filled => plan.written,
            ResetWriteback::Zeroed => PresentParameters { width: 0, height: 0, count: 0, format, ..plan.written },
        }
    }

    /// Collects the faults of a device that no parameters could restore now, and says whether there is one.
    fn check_restorable(&mut self, id: Id<Device>) -> bool {
        let device = self.state.devices.snapshot(id);
        let removed = device.health == Health::Removed;
        self.fail(removed, Rule::ExRemoved, Codes::of(&[HResult::DEVICEREMOVED, HResult::DEVICELOST]));
        self.may_fail(
            device.driver_error != DriverError::None,
            Rule::PresentDeferredError,
            HResult::DRIVERINTERNALERROR,
        );
        self.may_report(device.health == Health::Hung, Rule::ResetexFailed, HResult::DEVICEHUNG);
        self.may_report(device.ex || device.health != Health::Sound, Rule::ResetexFailed, HResult::DEVICELOST);
        if self.is_recorded() && self.either() {
            // This branch is the hidden trouble alone, so that a refusal is not taken for it.
            self.faults.clear();
            self.fail(true, Rule::ResetReturns, Codes::TROUBLE);
            if !device.ex {
                self.lose(id);
            }
            return true;
        }
        let waiting = !device.ex && device.health != Health::Sound && !self.is_recorded() && !self.can_reset(id);
        self.fail(waiting, Rule::ResetReturns, HResult::DEVICELOST);
        removed || waiting
    }

    /// Blames whatever the program still holds that a plain Reset cannot keep, and says whether there is any.
    fn check_nothing_is_held(&mut self, id: Id<Device>) -> bool {
        let state = self.state.clone();
        let surfaces = state.surfaces.iter().filter(|(_, surface)| surface.device == id && surface.references > 0);
        let resources = state.resources.iter().filter(|(_, resource)| resource.device == id && resource.references > 0);
        let chains = state.chains.iter().filter(|(_, chain)| chain.device == id && chain.references > 0);
        let (mut pooled, mut blocks, mut additional) = (Vec::new(), Vec::new(), Vec::new());
        for (surface_id, surface) in surfaces.filter(|(_, surface)| surface.in_video_memory()) {
            if surface.origin != Origin::AutoDepth || self.reads(HeldAutoDepth::Blocks) {
                pooled.push(Object::Surface(surface_id));
            }
        }
        for (resource_id, resource) in resources {
            match resource.kind {
                Kind::StateBlock => blocks.push(Object::Resource(resource_id)),
                Kind::Query if self.reads(HeldQuery::Blocks) => pooled.push(Object::Resource(resource_id)),
                _ if resource.pool() == Some(Pool::DEFAULT) => pooled.push(Object::Resource(resource_id)),
                _ => {}
            }
        }
        for (chain_id, _) in chains {
            if !self.is_implicit(chain_id) {
                additional.push(Object::Chain(chain_id));
            } else if self.reads(HeldImplicitChain::Blocks) {
                pooled.push(Object::Chain(chain_id));
            }
        }
        let held = [
            (pooled, Rule::ResetRelease, Codes::INVALID_CALL),
            (blocks, Rule::ResetStateBlock, Codes::REFUSAL),
            (additional, Rule::ResetAdditionalChain, Codes::REFUSAL),
        ];
        let mut any = false;
        for (objects, rule, codes) in held.into_iter().filter(|(objects, ..)| !objects.is_empty()) {
            self.blame_for(objects, rule, Severity::Error);
            self.fail(true, rule, codes);
            any = true;
        }
        any
    }

    fn suffer_refused_reset(&mut self, id: Id<Device>, surely_harmed: bool) {
        let device = self.state.devices.snapshot(id);
        if device.ex {
            if device.health == Health::Sound && self.reads(BadResetEx::Lost) {
                self.lose(id);
            }
        } else if self.note_if(surely_harmed, Rule::ResetNotReset) || self.reads(BadReset::Harmed) {
            self.lose(id);
            self.state.devices[id].health = Health::ResetRefused;
        } else if self.is_recorded() && self.either() {
            // The recording may not show what was held.
            self.lose(id);
        }
    }

    /// Gives the implicit chain new buffers. It stays the same object, and its old buffers are left to their holders.
    fn replace_chain(&mut self, id: Id<Device>, plan: &Plan) {
        let device = self.state.devices.snapshot(id);
        let is_held = |&buffer: &Id<Surface>| self.state.surfaces[buffer].references > 0;
        let orphans = self.state.chains[device.chain].buffers.iter().any(is_held);
        self.note_if(orphans, Rule::ResetexOrphan);
        self.note(Rule::ResetBindings);
        self.rebind(id, |pipeline| (pipeline.targets, pipeline.depth) = Default::default());
        self.tear_down(device.chain, Origin::Alone);
        if let Some(depth) = self.state.devices[id].auto_depth.take() {
            self.detach(depth, Origin::Alone);
        }

        let (old, new) = (self.state.chains.snapshot(device.chain), self.build_chain(id, plan));
        let counted = old.counters.last_id > 0 && self.reads(IdsAfterReset::Continued);
        let stays_windowed = old.params.windowed && plan.written.windowed;
        let disjoint = old.disjoint || !stays_windowed || self.reads(DisjointWindowedReset::Disjoint);
        let counters = if counted { old.counters } else { new.counters };
        self.state.chains[device.chain] = Chain { references: old.references, counters, disjoint, ..new };
    }

    fn recover(&mut self, id: Id<Device>) {
        if self.state.devices[id].health != Health::Sound {
            self.forget_video_memory(id);
        }
        let device = &mut self.state.devices[id];
        (device.health, device.mode_change) = (Health::Sound, ModeChange::None);
        if device.driver_error == DriverError::Pending {
            device.driver_error = DriverError::Past;
        }
    }

    /// Gives a device whose implicit chain is new its depth surface, its bindings and its display.
    pub(super) fn equip(&mut self, id: Id<Device>, plan: &Plan, default_states: bool) {
        let params = &plan.written;
        let device = self.state.devices.snapshot(id);
        let target = self.state.chains[device.chain].buffers[0];
        let auto_depth = params.auto_depth.then(|| {
            let desc = self.state.surfaces[target].desc;
            let desc = SurfaceDesc { format: params.depth_format, usage: Usage::DEPTHSTENCIL, ..desc };
            self.add_surface(Surface::new(id, Origin::AutoDepth, desc))
        });
        let old = device.pipeline;
        let keeps = device.ex && device.references > 0;
        let depth_range = if keeps { old.viewport } else { Viewport { max_z: Float::new(1.0), ..Viewport::default() } };
        self.note_if(keeps, Rule::ResetexViewport);
        let device = &mut self.state.devices[id];
        device.auto_depth = auto_depth;
        device.pipeline = Pipeline {
            targets: [Binding::Bound(target), Binding::Empty, Binding::Empty, Binding::Empty],
            depth: auto_depth.into(),
            viewport: Viewport { x: 0, y: 0, width: params.width, height: params.height, ..depth_range },
            scissor: params.size().rect(),
            states: if default_states { [params.auto_depth.into(), 0, 0xf, 0, 0] } else { old.states },
            srgb_settled: false,
            in_scene: keeps && old.in_scene,
        };
        self.take_display(id, plan);
    }

    pub(super) fn set_dialog_box_mode(&mut self, id: Id<Device>, enable: bool) -> Done {
        let device = self.state.devices.snapshot(id);
        let chain = self.state.chains.snapshot(device.chain);
        let suits = suits_dialogs(&chain.params) && !device.pipeline.in_scene;
        self.should_not(enable && !suits, Question::DialogConditions);
        self.may_fail(!suits && !enable, Rule::DialogNeeds, Codes::INVALID_CALL);
        self.may_fail(device.health != Health::Sound, Rule::LostSilent, Codes::TROUBLE);
        self.ok(Rule::DialogNeeds)?;
        self.state.devices[id].dialog_mode = enable;
        self.forget_buffers(device.chain);
        self.count_dialog_mode(device.chain);
        Ok(())
    }
}

fn suits_dialogs(params: &PresentParameters) -> bool {
    matches!(params.format, Format::X1R5G5B5 | Format::R5G6B5 | Format::X8R8G8B8)
        && params.multisample == MultiSample::NONE
        && params.swap_effect == SwapEffect::DISCARD
        && params.flags.contains(PresentFlags::LOCKABLE_BACKBUFFER)
}
