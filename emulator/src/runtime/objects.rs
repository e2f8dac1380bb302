//! Handles, reference counts, and how long each object lives.

use flipcheck_api::Handle;

use super::Runtime;
use super::surface::Container;

slotmap::new_key_type! {
    pub(crate) struct Direct3DId;
    pub(crate) struct DeviceId;
    pub(crate) struct ChainId;
    pub(crate) struct SurfaceId;
    pub(crate) struct ResourceId;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Object {
    Direct3D(Direct3DId),
    Device(DeviceId),
    Chain(ChainId),
    Surface(SurfaceId),
    Resource(ResourceId),
}

/// One COM object, whichever handles name it. It is never used again for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub(crate) Object);

pub(super) struct Direct3D {
    pub counts: Counts,
    pub ex: bool,
    /// Its driver has stopped.
    pub removed: bool,
}

/// What keeps an object alive.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    /// The caller's references. They are counted apart from the children's, so a surplus `Release` frees nothing.
    caller: u32,
    /// One for each child whose own public count is above 0.
    children: u32,
    /// Holds that the caller cannot see: a container's, and bindings.
    pins: u32,
    /// Whether a plain `Reset` fails while the caller holds it.
    blocks_reset: bool,
}

impl Counts {
    pub(super) fn new(blocks_reset: bool) -> Self {
        Self { blocks_reset, ..Self::default() }
    }

    pub(super) fn public(self) -> u32 {
        self.caller.saturating_add(self.children)
    }
}

#[derive(Clone, Copy)]
enum Holder {
    Caller,
    Child,
    Pin,
}

impl Runtime {
    pub(crate) fn object(&self, handle: Handle) -> Option<Object> {
        self.handles.get(&handle).copied().filter(|&object| match object {
            Object::Direct3D(id) => self.direct3ds.contains_key(id),
            Object::Device(id) => self.devices.contains_key(id),
            Object::Chain(id) => self.chains.contains_key(id),
            Object::Surface(id) => self.surfaces.contains_key(id),
            Object::Resource(id) => self.resources.contains_key(id),
        })
    }

    pub(crate) fn bind(&mut self, handle: Handle, object: Option<Object>) {
        match object.filter(|_| handle != Handle::NULL) {
            Some(object) => self.handles.insert(handle, object),
            None => self.handles.remove(&handle),
        };
    }

    /// The device that an object is, or belongs to.
    pub(super) fn device_of(&self, object: Object) -> Option<DeviceId> {
        match object {
            Object::Direct3D(_) => None,
            Object::Device(id) => Some(id),
            Object::Chain(id) => Some(self.chains[id].device),
            Object::Surface(id) => Some(self.surfaces[id].device),
            Object::Resource(id) => Some(self.resources[id].device),
        }
    }

    pub(crate) fn is_ex(&self, object: Object) -> bool {
        match object {
            Object::Direct3D(id) => self.direct3ds[id].ex,
            _ => self.device_of(object).is_some_and(|device| self.devices[device].ex),
        }
    }

    pub(super) fn add_ref(&mut self, object: Object) -> u32 {
        self.count(object, Holder::Caller, 1)
    }

    pub(super) fn release(&mut self, object: Object) -> u32 {
        self.count(object, Holder::Caller, -1)
    }

    pub(super) fn pin(&mut self, object: Object) {
        self.count(object, Holder::Pin, 1);
    }

    pub(super) fn unpin(&mut self, object: Object) {
        self.count(object, Holder::Pin, -1);
    }

    /// Moves one hold from `old` to `new`, which may be the same surface.
    pub(super) fn repin(&mut self, old: Option<SurfaceId>, new: Option<SurfaceId>) {
        new.into_iter().for_each(|surface| self.pin(Object::Surface(surface)));
        old.into_iter().for_each(|surface| self.unpin(Object::Surface(surface)));
    }

    pub(crate) fn retain(&mut self, handle: Handle) {
        if let Some((object, device)) = self.resource_and_device(handle) {
            self.devices[device].retained.push(object);
            self.pin(object);
        }
    }

    pub(crate) fn let_go(&mut self, handle: Handle) {
        self.last.died.clear();
        let Some((object, device)) = self.resource_and_device(handle) else { return };
        let retained = &mut self.devices[device].retained;
        if let Some(index) = retained.iter().position(|&held| held == object) {
            retained.swap_remove(index);
            self.unpin(object);
        }
    }

    fn resource_and_device(&self, handle: Handle) -> Option<(Object, DeviceId)> {
        let object = self.object(handle).filter(|object| matches!(object, Object::Surface(_) | Object::Resource(_)))?;
        Some((object, self.device_of(object)?))
    }

    /// Adds `step` to one of an object's counts, follows that up to its parent, and gives the new public count.
    fn count(&mut self, object: Object, holder: Holder, step: i32) -> u32 {
        let object = self.counted(object);
        let counts = self.counts(object);
        let was_held = counts.public() > 0;
        let count = match holder {
            Holder::Caller => &mut counts.caller,
            Holder::Child => &mut counts.children,
            Holder::Pin => &mut counts.pins,
        };
        *count = count.saturating_add_signed(step);
        let counts = *counts;
        let parent = if was_held == (counts.public() > 0) { None } else { self.parent(object) };
        if counts.public() == 0 && counts.pins == 0 {
            self.destroy(object);
        }
        if let Some(Object::Device(device)) = parent.filter(|_| counts.blocks_reset) {
            let blockers = &mut self.devices[device].reset_blockers;
            *blockers = blockers.saturating_add_signed(step);
        }
        if let Some(parent) = parent {
            self.count(parent, Holder::Child, step);
        }
        counts.public()
    }

    /// The object whose counts stand for this one: a level's are its texture's.
    fn counted(&self, object: Object) -> Object {
        if let Object::Surface(surface) = object
            && let Container::Texture(texture) = self.surfaces[surface].container
        {
            return Object::Resource(texture);
        }
        object
    }

    fn counts(&mut self, object: Object) -> &mut Counts {
        match object {
            Object::Direct3D(id) => &mut self.direct3ds[id].counts,
            Object::Device(id) => &mut self.devices[id].counts,
            Object::Chain(id) => &mut self.chains[id].counts,
            Object::Surface(id) => &mut self.surfaces[id].counts,
            Object::Resource(id) => &mut self.resources[id].counts,
        }
    }

    fn parent(&self, object: Object) -> Option<Object> {
        match object {
            Object::Device(id) => Some(Object::Direct3D(self.devices[id].direct3d)),
            _ => self.device_of(object).map(Object::Device),
        }
    }

    pub(super) fn destroy(&mut self, object: Object) {
        match object {
            Object::Direct3D(id) => drop(self.direct3ds.remove(id)),
            Object::Device(id) => self.destroy_device(id),
            Object::Chain(id) => self.destroy_chain(id),
            Object::Surface(id) => self.destroy_surface(id),
            Object::Resource(id) => self.destroy_resource(id),
        }
        self.last.died.push(ObjectId(object));
    }
}
