//! Authenticated channels, and who may open a swap chain's shared buffers.

use flipcheck_api::{ChannelType, HResult, Handle, PresentFlags, Process, System};

use super::answer::{Result, available, forbid, require, require_or};
use super::events::impossible;
use super::objects::{DeviceId, Object, ResourceId};
use super::resource::Detail;
use super::{Kind, Runtime};

/// Whether a chain with these flags is kept out of screen captures.
pub(super) fn is_protected(flags: PresentFlags) -> bool {
    flags.intersects(PresentFlags::RESTRICTED_CONTENT | PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER)
}

/// The processes that a device's channels have admitted.
#[derive(Default)]
pub(super) struct Grants {
    compositor: bool,
    other: bool,
}

impl Grants {
    fn of(&mut self, process: Process) -> Option<&mut bool> {
        match process {
            Process::DWM => Some(&mut self.compositor),
            Process::HANDLE => Some(&mut self.other),
            _ => None,
        }
    }
}

impl Runtime {
    pub(super) fn create_channel(&mut self, device: DeviceId, kind: ChannelType) -> Result<Object> {
        available(self.hardware.system >= System::Windows7, "authenticated channels need Windows 7")?;
        require(ChannelType::NAMES.name_of(kind.0).is_some(), "there is no such channel type")?;
        Ok(self.new_resource(device, Kind::Channel, Detail::Channel(kind), 0, false))
    }

    pub(super) fn grant(&mut self, channel: ResourceId, process: Process, allow: bool) -> Result {
        let channel = &self.resources[channel];
        let hardware = matches!(channel.detail, Detail::Channel(ChannelType::DRIVER_HARDWARE));
        forbid(hardware, "a hardware channel does not take the shared-resource command")?;
        let granted = self.devices[channel.device].grants.of(process).map(|granted| *granted = allow);
        require(granted.is_some(), "there is no such process type")
    }

    pub(super) fn open_shared(&mut self, chain: Handle, process: Process) -> Result {
        let chain = match self.object(chain) {
            Some(Object::Chain(chain)) => &self.chains[chain],
            Some(Object::Device(device)) => &self.chains[self.devices[device].chain],
            _ => return Err(impossible("there is no such swap chain")),
        };
        let granted = *self.devices[chain.device].grants.of(process).ok_or(impossible("there is no such process"))?;
        let admitted = |flag, holds: bool, cause| {
            require_or(HResult::E_ACCESSDENIED, holds || !chain.params.flags.contains(flag), cause)
        };
        admitted(
            PresentFlags::RESTRICTED_CONTENT,
            process == Process::DWM,
            "only the compositor opens protected content",
        )?;
        admitted(PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER, granted, "no channel has admitted that process")
    }
}
