//! A device: its making, its end and its own settings.

use flipcheck_api::{
    Behavior, DeviceType, DisplayMode, GammaRamp, HResult, Method, Output, PresentParameters, SwapEffect, WindowId,
};

use super::Runtime;
use super::answer::{Refusal, Result, available, forbid, invalid, require, require_or};
use super::draw::State;
use super::health::Health;
use super::objects::{ChainId, Counts, DeviceId, Direct3DId, Object, SurfaceId};
use super::parameters::{ModeArgument, Setting};
use super::protection::Grants;
use crate::engine::Lookup;

const DEFAULT_LATENCY: u32 = 3;
const MAX_LATENCY: u32 = 30;

pub(super) struct Device {
    pub counts: Counts,
    pub direct3d: Direct3DId,
    pub ex: bool,
    pub adapter: u32,
    pub focus: WindowId,
    pub behavior: Behavior,
    pub thread: u32,
    /// The implicit swap chain, which lives as long as the device.
    pub chain: ChainId,
    pub auto_depth: Option<SurfaceId>,
    /// Its unrotated mode while it is a full-screen device, whether or not it has the screen now.
    pub full_screen: Option<DisplayMode>,
    pub health: Health,
    pub state: State,
    /// The frame latency, if the caller has set one.
    latency: Option<u32>,
    pub dialog_mode: bool,
    /// The ramp that was set, and its tables.
    pub gamma: Option<(GammaRamp, Lookup)>,
    pub grants: Grants,
    /// How many objects that the caller holds would fail a plain `Reset`.
    pub reset_blockers: u32,
    /// What the host has asked to keep alive.
    pub retained: Vec<Object>,
}

impl Device {
    pub(super) fn latency(&self) -> u32 {
        self.latency.unwrap_or(DEFAULT_LATENCY)
    }

    /// How many frames one of its chains may have queued.
    pub(super) fn queue_limit(&self, params: &PresentParameters) -> u32 {
        let flipex = params.swap_effect == SwapEffect::FLIPEX;
        if flipex && self.latency.is_none() { params.count + 1 } else { self.latency() }
    }

    pub(super) fn setting(&self, mode: ModeArgument) -> Setting {
        let (ex, adapter, focus) = (self.ex, self.adapter, self.focus);
        Setting { ex, adapter, focus, default_window: focus, mode, replaces: Some(self.chain) }
    }
}

fn check_behavior(behavior: Behavior) -> Result {
    let kinds =
        Behavior::SOFTWARE_VERTEXPROCESSING | Behavior::HARDWARE_VERTEXPROCESSING | Behavior::MIXED_VERTEXPROCESSING;
    require((behavior.0 & kinds.0).is_power_of_two(), "BehaviorFlags needs exactly one kind of vertex processing")?;
    let hardware = behavior.contains(Behavior::HARDWARE_VERTEXPROCESSING);
    require(hardware || !behavior.contains(Behavior::PUREDEVICE), "a pure device needs hardware vertex processing")?;
    forbid(behavior.contains(Behavior::ADAPTERGROUP_DEVICE), "no adapter is the master of a group")
}

impl Runtime {
    pub(super) fn create_device(
        &mut self,
        direct3d: Direct3DId,
        method: &Method,
        params: &mut PresentParameters,
    ) -> Result<DeviceId> {
        let (adapter, device_type, focus, behavior, mode) = match *method {
            Method::CreateDevice { adapter, device_type, focus, behavior, .. } => {
                (adapter, device_type, focus, behavior, ModeArgument::Absent)
            }
            Method::CreateDeviceEx { adapter, device_type, focus, behavior, mode, .. } => {
                (adapter, device_type, focus, behavior, mode.into())
            }
            _ => return Err(invalid("the method creates no device")),
        };
        forbid(device_type == DeviceType::SW, "no software device is registered")?;
        self.hal(adapter, device_type)?;
        check_behavior(behavior)?;
        let ex = self.direct3ds[direct3d].ex;
        let setting = Setting { ex, adapter, focus, default_window: focus, mode, replaces: None };
        let accepted = self.accept(params, &setting)?;
        self.require_room_for_chain(&accepted.params, 0, &mut params.count)
            .and_then(|()| self.require_adapter_free(direct3d, &setting, accepted.mode.is_some()))
            .map_err(|refusal| match mode {
                ModeArgument::Absent => refusal,
                // `CreateDeviceEx` has one code for whatever is not the caller's fault.
                _ => Refusal { result: HResult::DEVICELOST, ..refusal },
            })?;

        let id = self.devices.insert(Device {
            counts: Counts::default(),
            direct3d,
            ex,
            adapter,
            focus,
            behavior,
            thread: self.desktop.thread,
            chain: ChainId::default(),
            auto_depth: None,
            full_screen: None,
            health: Health::default(),
            state: State::default(),
            latency: None,
            dialog_mode: false,
            gamma: None,
            grants: Grants::default(),
            reset_blockers: 0,
            retained: Vec::new(),
        });
        self.devices[id].chain = self.new_chain(id, false);
        self.pin(Object::Chain(self.devices[id].chain));
        self.equip(id, &accepted);
        self.devices[id].state.restore_defaults(accepted.params.auto_depth);
        *params = accepted.params;
        Ok(id)
    }

    fn require_adapter_free(&self, direct3d: Direct3DId, setting: &Setting, full_screen: bool) -> Result {
        require_or(HResult::DEVICELOST, !self.direct3ds[direct3d].removed, "the driver has stopped")?;
        available(setting.ex || !self.desktop.locked, "the secure desktop is up")?;
        self.require_exclusivity(direct3d, setting, None, full_screen)
    }

    pub(super) fn destroy_device(&mut self, id: DeviceId) {
        self.strip(id);
        for object in std::mem::take(&mut self.devices[id].retained) {
            self.unpin(object);
        }
        self.set_full_screen(id, None);
        self.unpin(Object::Chain(self.devices[id].chain));
        self.devices.remove(id);
        self.reconcile();
    }

    pub(super) fn implicit_chain(&self, device: DeviceId, index: u32) -> Result<ChainId> {
        require(index == 0, "a device has one implicit swap chain, number 0").map(|()| self.devices[device].chain)
    }

    pub(super) fn set_frame_latency(&mut self, device: DeviceId, latency: u32) -> Result {
        require(latency <= MAX_LATENCY, "the frame latency is at most 30")?;
        self.require_driver(device)?;
        self.devices[device].latency = (latency != 0).then_some(latency);
        Ok(())
    }

    pub(super) fn set_gamma_ramp(&mut self, id: DeviceId, chain: u32, ramp: &GammaRamp) {
        if chain == 0 && self.hardware.fullscreen_gamma {
            self.devices[id].gamma = Some((ramp.clone(), Lookup::gamma(ramp)));
            self.refresh_full_screen_host(id);
        }
    }

    pub(super) fn gamma_ramp(&self, id: DeviceId, chain: u32) -> Output {
        let ramp = || self.devices[id].gamma.as_ref().map(|(ramp, _)| ramp.clone()).unwrap_or_default();
        if chain == 0 { Output::Ramp { ramp: ramp() } } else { Output::None }
    }
}
