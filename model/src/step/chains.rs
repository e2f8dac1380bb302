//! Making and unmaking swap chains, and getting at their parts.

use std::collections::VecDeque;

use flipcheck_api::{
    HResult, Output, Pool, PresentFlags, PresentParameters, ResourceType, SurfaceDesc, SwapEffect, Usage, WindowId,
};

use super::modes::ModeArgument;
use super::params::{Asker, Plan};
use super::{Done, Halt, Step};
use crate::contents::Contents;
use crate::state::{Chain, Counters, Device, Health, Id, Object, Origin, SCREEN_FORMAT, Surface};
use crate::{Codes, Rule, Shape};

impl Step<'_> {
    /// Makes the back buffers of the device's implicit chain, and gives the chain that has them.
    pub(super) fn build_chain(&mut self, device: Id<Device>, plan: &Plan) -> Chain {
        self.build_chain_at(self.state.devices[device].chain, device, plan)
    }

    fn build_chain_at(&mut self, id: Id<Chain>, device: Id<Device>, plan: &Plan) -> Chain {
        let params = PresentParameters { window: plan.window, ..plan.written };
        let desc = SurfaceDesc {
            format: params.format,
            kind: ResourceType::SURFACE,
            usage: Usage::RENDERTARGET,
            pool: Pool::DEFAULT,
            multisample: params.multisample,
            quality: params.quality,
            width: params.width,
            height: params.height,
        };
        let lockable = plan.flags.contains(PresentFlags::LOCKABLE_BACKBUFFER);
        let restricted = plan.flags.contains(PresentFlags::RESTRICTED_CONTENT);
        let buffer = Surface { lockable, restricted, ..Surface::new(device, Origin::Chain(id), desc) };
        if plan.effect == SwapEffect::OVERLAY {
            self.state.world_mut().overlay_chain.get_or_insert(id);
        }
        Chain {
            references: 0,
            device,
            params,
            flags: plan.flags,
            effect: plan.effect,
            buffers: (0..params.count).map(|_| self.add_surface(buffer.clone())).collect(),
            front: buffer.contents,
            screen: Contents::unknown(params.size(), SCREEN_FORMAT),

            queue: VecDeque::new(),
            blanks_since_shown: Chain::LONGEST_INTERVAL,
            has_presented: false,
            counters: Counters::default(),
            disjoint: true,
            plane: None,
        }
    }

    /// Empties a chain that is being reset or destroyed. Its buffers, if they live on, get `origin`.
    pub(super) fn tear_down(&mut self, id: Id<Chain>, origin: Origin) {
        self.empty_queue(id);
        self.state.chains[id].buffers.clone().iter().for_each(|&buffer| self.detach(buffer, origin));
        if self.state.world.overlay_chain == Some(id) {
            self.state.world_mut().overlay_chain = None;
        }
        // The compositor drops a flip chain's picture, and a real driver may blank any window that it lets go of.
        let live = self.is_live();
        self.change_windows(
            |window| live || window.flip_chain == Some(id),
            |window| {
                window.flip_chain.take_if(|chain| *chain == id);
                window.forget_picture();
            },
        );
    }

    pub(super) fn forget_buffers(&mut self, id: Id<Chain>) {
        let chain = &mut self.state.chains[id];
        chain.front = Contents::unknown(chain.params.size(), chain.params.format);
        chain.buffers.clone().iter().for_each(|&buffer| self.state.forget_surface(buffer));
    }

    pub(super) fn create_additional_chain(&mut self, id: Id<Device>, params: PresentParameters) -> Done<Object> {
        let device = self.state.devices.snapshot(id);
        let default_window = self.state.chains[device.chain].params.window.or(device.focus);
        let asker = Asker {
            ex: device.ex,
            adapter: device.adapter,
            default_window,
            resetting: None,
            has_channel: device.channel.opened,
        };
        self.invalid(device.full_screen.is_some() || !params.windowed, Rule::ChainWindowedOnly);
        // No depth surface is made, so a runtime need not look at the one asked for.
        self.may_fail(
            params.auto_depth && self.depth_request_is_odd(device.ex, &params),
            Rule::PpAutoDepth,
            Codes::REFUSAL,
        );
        let mut plan = self.plan_chain(&asker, PresentParameters { auto_depth: false, ..params }, ModeArgument::Absent);
        plan.written.auto_depth = params.auto_depth;
        self.fail(!device.ex && device.health != Health::Sound, Rule::LostReporters, HResult::DEVICELOST);
        self.may_fail(device.health != Health::Sound || self.is_recorded(), Rule::LostReporters, Codes::TROUBLE);
        // The page takes a size of 0 from the focus window, and the test that names the device's has only one window.
        let either_size = self.is_live()
            && params.window == WindowId::NULL
            && default_window != device.focus
            && params.size().area() == 0;
        self.may_fail(either_size, Rule::PpSizeZero, Codes::REFUSAL);
        self.check_plan(&asker, &plan)?;
        if either_size {
            return self.undefined();
        }

        let chain = self.build_chain_at(self.state.chains.next_id(), id, &plan);
        let chain = self.state.chains.insert(chain);
        let object = self.hand_out(Rule::ChainAdditional, Object::Chain(chain))?;
        self.output(Rule::ChainAdditional, Output::Parameters { params: plan.written });
        Ok(object)
    }

    pub(super) fn require_implicit_chain(&mut self, index: u32) -> Done {
        if index > 0 && self.is_recorded() {
            // A device over several adapters has a chain for each, and those are not modelled.
            return self.undefined();
        }
        self.invalid(index > 0, Rule::ChainCount);
        Ok(())
    }

    pub(super) fn get_swap_chain(&mut self, id: Id<Device>, index: u32) -> Done<Object> {
        self.require_implicit_chain(index)?;
        self.hand_out(Rule::ChainCount, Object::Chain(self.state.devices[id].chain))
    }

    pub(super) fn get_device_back_buffer(&mut self, id: Id<Device>, chain: u32, index: u32) -> Done<Object> {
        self.require_implicit_chain(chain)?;
        self.get_back_buffer(self.state.devices[id].chain, index, Output::Cleared)
    }

    pub(super) fn get_chain_back_buffer(&mut self, id: Id<Chain>, index: u32) -> Done<Object> {
        self.get_back_buffer(id, index, Output::None)
    }

    fn get_back_buffer(&mut self, id: Id<Chain>, index: u32, on_failure: Output) -> Done<Object> {
        let buffer = self.state.chains[id].buffers.get(index as usize).copied();
        // Programs ask until this fails, so it is nobody's fault.
        self.fail(buffer.is_none(), Rule::BbGet, HResult::INVALIDCALL);
        let only_index = self.is_failing_only_for(Rule::BbGet) || self.is_failing_only_for(Rule::ChainCount);
        self.check().inspect_err(|_| self.output_if(only_index, Rule::BbGet, on_failure))?;
        buffer.map_or(Err(Halt), |buffer| self.hand_out(Rule::BbGet, Object::Surface(buffer)))
    }

    pub(super) fn get_present_parameters(&mut self, id: Id<Chain>) -> Done {
        let params = self.state.chains[id].params;
        self.note_if(params.flags.contains(PresentFlags::VIDEO), Rule::VideoHint);
        // A runtime that tolerates bits without a name need not keep them.
        let kept = [u32::MAX, PresentFlags::ALL.0, 0xfff].map(|mask| PresentFlags(params.flags.0 & mask));
        let reported = kept.map(|flags| Output::Parameters { params: PresentParameters { flags, ..params } });
        self.give(Rule::PpReadBack, Shape::OneOf(reported.into()))
    }
}
