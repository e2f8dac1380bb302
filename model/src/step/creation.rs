//! Creating Direct3D objects and devices.

use flipcheck_api::{Behavior, DeviceType, HResult, Output, PresentParameters, SDK_VERSION, System, WindowId};

use super::modes::ModeArgument;
use super::params::Asker;
use super::{Done, Step};
use crate::state::{ChannelState, Device, Direct3D, DriverError, Health, Id, ModeChange, Object, Pipeline};
use crate::{Codes, Question, Rule};

/// The arguments that `CreateDevice` and `CreateDeviceEx` share.
pub(super) struct Creation {
    pub(super) adapter: u32,
    pub(super) device_type: DeviceType,
    pub(super) focus: WindowId,
    pub(super) behavior: Behavior,
    pub(super) params: PresentParameters,
}

impl Step<'_> {
    pub(super) fn create_direct3d(&mut self, ex: bool, sdk_version: u32) -> Done<Object> {
        self.may_fail(sdk_version != SDK_VERSION, Rule::CreateWddm, HResult::NOTAVAILABLE);
        if ex {
            self.lacks(self.hardware.system == System::Xpdm, Rule::CreateWddm, HResult::NOTAVAILABLE);
        }
        self.check()?;
        let id = self.state.directs.insert(Direct3D { references: 0, ex, removed: false });
        self.hand_out(Rule::CreateWddm, Object::Direct3D(id))
    }

    pub(super) fn create_device(
        &mut self,
        parent: Id<Direct3D>,
        creation: &Creation,
        mode: ModeArgument,
    ) -> Done<Object> {
        let Creation { focus, behavior, params, .. } = *creation;
        let ex = self.state.directs[parent].ex;
        self.check_behavior(ex, behavior);
        self.check_machine(parent, mode);
        if creation.device_type == DeviceType::SW {
            self.may_report(true, Rule::CreateReturns, Codes::REFUSAL);
            return self.reject(Rule::CreateSoftware, HResult::INVALIDCALL);
        }
        let adapter = self.hal_adapter(creation.adapter, creation.device_type)?;
        let asker = Asker { ex, adapter, default_window: focus, resetting: None, has_channel: false };
        let plan = self.plan_chain(&asker, params, mode);
        let id = self.state.devices.next_id();
        let device = Device {
            references: 0,
            held_children: 0,
            parent,
            ex,
            adapter,
            focus,
            behavior,
            thread: self.state.world.thread,
            chain: self.state.chains.next_id(),
            auto_depth: None,
            full_screen: None,
            pipeline: Pipeline::default(),
            health: Health::Sound,
            mode_change: ModeChange::None,
            driver_error: DriverError::None,
            latency: Device::DEFAULT_LATENCY,
            latency_asked: None,
            dialog_mode: false,
            gamma: None,
            channel: ChannelState::default(),
        };
        self.check_display_is_free(id, &device, &plan);
        self.check_plan(&asker, &plan)?;
        if behavior.contains(Behavior::ADAPTERGROUP_DEVICE) {
            return self.undefined();
        }

        self.state.devices.insert(device);
        let chain = self.build_chain(id, &plan);
        self.state.chains.insert(chain);
        self.equip(id, &plan, true);
        let object = self.hand_out(Rule::CreateReturns, Object::Device(id))?;
        self.output(Rule::PpWriteback, Output::Parameters { params: plan.written });
        Ok(object)
    }

    fn check_behavior(&mut self, ex: bool, behavior: Behavior) {
        let processing = [
            Behavior::SOFTWARE_VERTEXPROCESSING,
            Behavior::HARDWARE_VERTEXPROCESSING,
            Behavior::MIXED_VERTEXPROCESSING,
        ];
        let kinds = processing.into_iter().filter(|&kind| behavior.contains(kind)).count();
        self.must_not(kinds != 1, Question::VertexProcessing);
        let pure = behavior.contains(Behavior::PUREDEVICE);
        self.refuse(pure && !behavior.contains(Behavior::HARDWARE_VERTEXPROCESSING), Rule::CreatePure);
        self.note_if(behavior.contains(Behavior::MULTITHREADED), Rule::CreateMultithreaded);
        let newer = Behavior::SCREENSAVER | Behavior::DISABLE_PRINTSCREEN | Behavior::ENABLE_PRESENTSTATS;
        let has_newer = self.note_if(behavior.intersects(newer), Rule::CreateExFlags);
        self.may_fail(has_newer && !ex, Rule::CreateExFlags, Codes::REFUSAL);
        let unmodelled = !Behavior::ALL.without(Behavior::ADAPTERGROUP_DEVICE).contains(behavior);
        self.may_fail(unmodelled, Rule::CreateReturns, Codes::REFUSAL);
    }

    /// The failures that have nothing to do with the arguments.
    fn check_machine(&mut self, parent: Id<Direct3D>, mode: ModeArgument) {
        let (Direct3D { ex, removed, .. }, world) = (self.state.directs[parent], self.state.world.clone());
        self.fail(removed, Rule::ExRemoved, Codes::REFUSAL | Codes::TROUBLE);
        self.fail(world.locked && !ex, Rule::LostSecure, HResult::NOTAVAILABLE);
        if mode != ModeArgument::Absent {
            self.may_fail(world.pressure, Rule::CreateexReturns, HResult::DEVICELOST);
            self.may_report(true, Rule::CreateexReturns, HResult::DEVICELOST);
        }
        self.may_fail(self.is_recorded(), Rule::CreateReturns, Codes::REFUSAL | Codes::TROUBLE);
    }
}
