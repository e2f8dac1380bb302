//! Protected content: who may read a chain, and the channel that grants it.

use flipcheck_api::{ChannelType, HResult, Handle, PresentFlags, Process, System};

use super::{Done, Step};
use crate::question::readings::{DriverAdmits, RestrictedGrant, RestrictedOwner};
use crate::state::{Device, Health, Id, Kind, Object, Origin, Surface};
use crate::{Codes, Rule};

impl Step<'_> {
    pub(super) fn create_channel(&mut self, id: Id<Device>, kind: ChannelType) -> Done<Object> {
        self.lacks(self.hardware.system < System::Windows7, Rule::ProtectChannel, Codes::REFUSAL);
        self.refuse(ChannelType::NAMES.name_of(kind.0).is_none(), Rule::ProtectChannel);
        // The hardware's description does not say which channels a real driver has.
        self.may_fail(!self.is_virtual(), Rule::ProtectChannel, Codes::REFUSAL);
        self.check_allocator(id);
        let channel = self.add_resource(Rule::ProtectChannel, id, Kind::Channel(kind), 0)?;
        self.state.devices[id].channel.opened = true;
        Ok(channel)
    }

    pub(super) fn configure_shared_resource(
        &mut self,
        id: Id<Device>,
        kind: ChannelType,
        process: Process,
        allow: bool,
    ) -> Done {
        self.refuse(
            kind == ChannelType::DRIVER_HARDWARE || Process::NAMES.name_of(process.0).is_none(),
            Rule::ProtectGrant,
        );
        self.may_fail(self.state.devices[id].health != Health::Sound, Rule::LostSilent, Codes::TROUBLE);
        self.ok(Rule::ProtectGrant)?;
        let channel = &mut self.state.devices[id].channel;
        *(if process == Process::DWM { &mut channel.compositor } else { &mut channel.other_process }) = allow;
        Ok(())
    }

    /// Collects the faults of the owner's reading a surface that may be a protected back buffer.
    pub(super) fn check_owner_may_read(&mut self, id: Id<Surface>) {
        let surface = &self.state.surfaces[id];
        let (restricted, attached) = (surface.restricted, matches!(surface.origin, Origin::Chain(_)));
        let refused = restricted && self.reads(RestrictedOwner::Refused);
        self.refuse(refused && attached, Rule::ProtectLock);
        self.may_fail(refused, Rule::ProtectLock, Codes::REFUSAL);
    }

    pub(super) fn open_shared(&mut self, handle: Handle, process: Process) -> Done {
        let known = Process::NAMES.name_of(process.0).is_some();
        let Some(id) = self.state.chain_named(handle).filter(|_| known) else { return self.impossible() };
        let flags = self.state.chains[id].flags;
        let channel = self.state.devices[self.state.chains[id].device].channel;
        let granted = if process == Process::DWM { channel.compositor } else { channel.other_process };
        if self.note_if(flags.contains(PresentFlags::RESTRICTED_CONTENT), Rule::RestrictedDwmOnly) {
            let admitted = process == Process::DWM || (granted && self.reads(RestrictedGrant::Granted));
            self.fail(!admitted, Rule::RestrictedDwmOnly, HResult::E_ACCESSDENIED);
        }
        if self.note_if(flags.contains(PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER), Rule::RestrictedDriver) {
            let admitted = granted || (channel.opened && self.reads(DriverAdmits::Everyone));
            self.fail(!admitted, Rule::RestrictedDriver, HResult::E_ACCESSDENIED);
        }
        self.ok(Rule::ProtectOpen)
    }
}
