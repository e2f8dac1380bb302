//! What the generator asks of the model's state.

use flipcheck_api::{Handle, PresentFlags, PresentParameters, Rotation, Size, SurfaceDesc, Usage, WindowId};
use flipcheck_model::State;
use flipcheck_model::state::{self, Access, Binding, Chain, Device, Health, ModeChange, Object, Surface};

/// What a pointer points to. Everything after `Device` is a device's child.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Direct3D,
    Device,
    Chain,
    Surface,
    Texture,
    Query,
    Channel,
    Other,
}

/// A view of one state that the oracle holds possible.
#[derive(Clone, Copy)]
pub(in crate::fuzz) struct Scene<'a>(pub(in crate::fuzz) &'a State);

impl<'a> Scene<'a> {
    pub(super) fn kind(self, handle: Handle) -> Option<Kind> {
        Some(match self.0.named(handle)? {
            Object::Direct3D(_) => Kind::Direct3D,
            Object::Device(_) => Kind::Device,
            Object::Chain(_) => Kind::Chain,
            Object::Surface(_) => Kind::Surface,
            Object::Resource(id) => match self.0.resources[id].kind {
                state::Kind::Texture { .. } => Kind::Texture,
                state::Kind::Query => Kind::Query,
                state::Kind::Channel(_) => Kind::Channel,
                _ => Kind::Other,
            },
        })
    }

    pub(super) fn is_ex(self, handle: Handle) -> bool {
        self.0.named(handle).is_some_and(|object| self.0.is_ex(object))
    }

    /// Whether it points to an object that lives on without references.
    pub(in crate::fuzz) fn is_unreferenced(self, handle: Handle) -> bool {
        self.0.named(handle).is_some_and(|object| self.0.references(object) == 0)
    }

    pub(super) fn same_device(self, one: Handle, other: Handle) -> bool {
        self.device(one).zip(self.device(other)).is_some_and(|(one, other)| std::ptr::eq(one, other))
    }

    /// The device that an object is or belongs to.
    fn device(self, handle: Handle) -> Option<&'a Device> {
        Some(&self.0.devices[self.0.device_of(self.0.named(handle)?)?])
    }

    pub(super) fn adapter(self, device: Handle) -> Option<u32> {
        self.device(device).map(|device| device.adapter as u32)
    }

    pub(super) fn needs_reset(self, device: Handle) -> bool {
        self.device(device).is_some_and(|device| device.health != Health::Sound)
    }

    pub(super) fn has_depth(self, device: Handle) -> bool {
        self.device(device).is_some_and(|device| device.pipeline.depth != Binding::Empty)
    }

    pub(super) fn in_scene(self, device: Handle) -> bool {
        self.device(device).is_some_and(|device| device.pipeline.in_scene)
    }

    fn chain(self, presenter: Handle) -> Option<&'a Chain> {
        Some(&self.0.chains[self.0.chain_named(presenter)?])
    }

    pub(super) fn parameters(self, presenter: Handle) -> Option<PresentParameters> {
        self.chain(presenter).map(|chain| chain.params)
    }

    pub(super) fn back_buffer(self, presenter: Handle, index: u32) -> Option<Object> {
        self.chain(presenter)?.buffers.get(index as usize).copied().map(Object::Surface)
    }

    fn whole_surface(self, handle: Handle) -> Option<&'a Surface> {
        if let Object::Surface(id) = self.0.named(handle)? { Some(&self.0.surfaces[id]) } else { None }
    }

    pub(super) fn surface(self, handle: Handle) -> Option<SurfaceDesc> {
        self.whole_surface(handle).map(|surface| surface.desc)
    }

    /// Whether a lock is likely to work. A wrong guess only costs a refused call.
    pub(super) fn is_lockable(self, handle: Handle) -> bool {
        self.whole_surface(handle).is_some_and(|surface| {
            surface.lockable || surface.is_plain() || !surface.in_video_memory() || surface.desc.usage == Usage::DYNAMIC
        })
    }

    pub(super) fn is_locked(self, handle: Handle) -> bool {
        self.whole_surface(handle).is_some_and(|surface| matches!(surface.access, Some(Access::Lock { .. })))
    }

    pub(super) fn has_dc(self, handle: Handle) -> bool {
        self.whole_surface(handle).is_some_and(|surface| surface.access == Some(Access::Dc))
    }

    pub(super) fn client(self, window: WindowId) -> Option<Size> {
        self.0.window(window).map(|window| window.rect.size())
    }

    /// A monitor's upright size.
    pub(super) fn screen(self, monitor: u32) -> Option<Size> {
        self.0.world.displays.get(monitor as usize).map(|display| display.rect().size())
    }

    pub(super) fn rotation(self, monitor: u32) -> Rotation {
        self.0.world.displays.get(monitor as usize).map_or(Rotation::IDENTITY, |display| display.rotation)
    }

    /// A number for the kind of state that a device is in. States that are alike for steering have the same one.
    pub(super) fn situation(self, handle: Handle) -> u32 {
        let Some((device, chain)) = self.device(handle).zip(self.chain(handle)) else { return u32::MAX };
        let health = match device.health {
            Health::Sound if device.mode_change == ModeChange::None => 0,
            Health::Sound => 1,
            Health::Lost { .. } => 2,
            Health::ResetRefused => 3,
            Health::Hung => 4,
            Health::Removed => 5,
        };
        let traits = [
            device.ex,
            chain.params.windowed,
            chain.queue.len() > 1,
            chain.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL),
            self.rotation(device.adapter as u32) == Rotation::IDENTITY,
            self.0.devices.len() > 1,
        ];
        traits.into_iter().fold(chain.effect.0 << 3 | health, |number, bit| number << 1 | u32::from(bit))
    }
}
