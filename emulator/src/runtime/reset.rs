//! `Reset`, `ResetEx` and dialog-box mode: giving a device new buffers.

use flipcheck_api::{Format, HResult, MultiSample, PresentFlags, PresentParameters, SwapEffect};

use super::Runtime;
use super::answer::{Result, forbid, require, require_or};
use super::health::Health;
use super::objects::DeviceId;
use super::parameters::{Accepted, ModeArgument};

fn require_fit_for_dialogs(params: &PresentParameters) -> Result {
    let format = matches!(params.format, Format::X1R5G5B5 | Format::R5G6B5 | Format::X8R8G8B8);
    require(format, "dialog boxes need an X1R5G5B5, R5G6B5 or X8R8G8B8 back buffer")?;
    require(params.multisample == MultiSample::NONE, "dialog boxes rule out multisampling")?;
    require(params.swap_effect == SwapEffect::DISCARD, "dialog boxes need D3DSWAPEFFECT_DISCARD")?;
    require(params.flags.contains(PresentFlags::LOCKABLE_BACKBUFFER), "dialog boxes need a lockable back buffer")
}

impl Runtime {
    pub(super) fn reset(&mut self, id: DeviceId, params: &mut PresentParameters, mode: ModeArgument) -> Result {
        self.require_own_thread(id)?;
        self.require_resettable(id)?;
        let accepted = self.accept_reset(id, params, mode).inspect_err(|_| self.lose_plain(id))?;
        self.strip(id);
        self.devices[id].health = Health::default();
        self.equip(id, &accepted);
        if !self.devices[id].ex {
            self.devices[id].state.restore_defaults(accepted.params.auto_depth);
        }
        *params = accepted.params;
        Ok(())
    }

    fn accept_reset(&self, id: DeviceId, params: &mut PresentParameters, mode: ModeArgument) -> Result<Accepted> {
        let device = &self.devices[id];
        let setting = device.setting(mode);
        let accepted = self.accept(params, &setting)?;
        let full_screen = accepted.mode.is_some();
        if device.dialog_mode && full_screen {
            require_fit_for_dialogs(&accepted.params)?;
        }
        let held = "a D3DPOOL_DEFAULT resource, back buffer, additional swap chain or state block is still held";
        require(device.ex || device.reset_blockers == 0, held)?;
        self.require_exclusivity(device.direct3d, &setting, Some(id), full_screen)?;
        let buffers = self.chains[device.chain].buffers.iter().chain(&device.auto_depth);
        let unheld = buffers.map(|&buffer| &self.surfaces[buffer]).filter(|buffer| buffer.counts.public() == 0);
        self.require_room_for_chain(&accepted.params, unheld.map(|buffer| buffer.bytes).sum(), &mut params.count)?;
        Ok(accepted)
    }

    fn require_resettable(&self, id: DeviceId) -> Result {
        self.require_driver(id)?;
        require_or(HResult::DRIVERINTERNALERROR, !self.devices[id].health.driver_error, "the driver has failed")?;
        self.require_no_obstacle(id)
    }

    /// Takes away the device's buffers and bindings. Those that the caller holds live on as ordinary surfaces.
    pub(super) fn strip(&mut self, id: DeviceId) {
        self.empty_chain(self.devices[id].chain);
        let device = &mut self.devices[id];
        let (targets, depth) = (std::mem::take(&mut device.state.targets), device.state.depth.take());
        for surface in targets.into_iter().chain([depth, device.auto_depth.take()]) {
            self.repin(surface, None);
        }
    }

    /// Gives a stripped device its buffers, binds them, and enters or leaves full screen.
    pub(super) fn equip(&mut self, id: DeviceId, accepted: &Accepted) {
        let chain = self.devices[id].chain;
        self.fill_chain(chain, accepted);
        let depth = accepted.params.auto_depth.then(|| self.new_auto_depth(id, &accepted.params));
        let target = Some(self.chains[chain].buffers[0]);
        for surface in [target, depth, depth] {
            self.repin(None, surface);
        }
        let device = &mut self.devices[id];
        (device.auto_depth, device.state.depth, device.state.targets[0]) = (depth, depth, target);
        device.state.cover(accepted.params.size());
        self.set_full_screen(id, accepted.mode);
        self.reconcile();
    }

    pub(super) fn set_dialog_box_mode(&mut self, id: DeviceId, enable: bool) -> Result {
        let device = &mut self.devices[id];
        let chain = &mut self.chains[device.chain];
        if enable {
            require_fit_for_dialogs(&chain.params)?;
            forbid(device.state.in_scene, "dialog-box mode cannot change inside a scene")?;
        }
        device.dialog_mode = enable;
        chain.queue.take_id();
        for &buffer in &chain.buffers {
            self.gpu.engine.discard(self.surfaces[buffer].pixels);
        }
        Ok(())
    }
}
