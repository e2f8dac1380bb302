//! Everything that the model remembers between inputs. It is data: the rules are in [`step`](crate::step()).

mod chain;
mod desktop;
mod device;
mod resource;
mod table;

use std::sync::Arc;

use flipcheck_api::{Event, Handle, Hardware, Input, Method, WindowId};
use imbl::{OrdMap, OrdSet};

pub use chain::*;
pub use desktop::*;
pub use device::*;
pub use resource::*;
pub use table::{Id, Table};

use crate::contents::Contents;

/// A living COM object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[allow(missing_docs, reason = "each variant is its type")]
pub enum Object {
    Direct3D(Id<Direct3D>),
    Device(Id<Device>),
    Chain(Id<Chain>),
    Surface(Id<Surface>),
    Resource(Id<Resource>),
}

/// A program's objects and the world around them. Copying one costs the same whatever it holds.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    /// The objects that `Direct3DCreate9` and `Direct3DCreate9Ex` gave.
    pub directs: Table<Direct3D>,
    /// The devices.
    pub devices: Table<Device>,
    /// The swap chains, implicit and additional.
    pub chains: Table<Chain>,
    /// The surfaces, back buffers included.
    pub surfaces: Table<Surface>,
    /// Every other child of a device.
    pub resources: Table<Resource>,
    /// Every window ever created.
    pub windows: OrdMap<WindowId, Arc<Window>>,
    /// The monitors and the rest of the machine.
    pub world: Arc<World>,
    /// The vertical blanks so far, in virtual time.
    pub refresh: u32,
    /// Roughly the bytes that resources take.
    pub bytes: u64,
    /// The input that is blocked, if one is.
    pub blocked: Option<Arc<Input>>,
    handles: OrdMap<Handle, Object>,
    /// `handles` the other way round, so that a dying object finds its own.
    names: OrdSet<(Object, Handle)>,
}

impl State {
    /// The state before the first input.
    pub fn new(hardware: &Hardware) -> Self {
        Self {
            directs: Table::default(),
            devices: Table::default(),
            chains: Table::default(),
            surfaces: Table::default(),
            resources: Table::default(),
            windows: OrdMap::new(),
            world: Arc::new(World::new(hardware)),
            refresh: 0,
            bytes: 0,
            blocked: None,
            handles: OrdMap::new(),
            names: OrdSet::new(),
        }
    }

    /// The living object that `handle` points to.
    pub fn named(&self, handle: Handle) -> Option<Object> {
        self.handles.get(&handle).copied()
    }

    /// Every handle that points to a living object.
    pub fn handles(&self) -> impl Iterator<Item = (Handle, Object)> {
        self.handles.iter().map(|(&handle, &object)| (handle, object))
    }

    /// The object whose count stands for this one's: its texture for a level, and otherwise itself.
    pub fn counted_as(&self, object: Object) -> Object {
        match object {
            Object::Surface(id) if let Origin::Level(texture) = self.surfaces[id].origin => Object::Resource(texture),
            _ => object,
        }
    }

    /// The reference count that the program sees.
    pub fn references(&self, object: Object) -> u32 {
        match self.counted_as(object) {
            Object::Direct3D(id) => self.directs[id].references,
            Object::Device(id) => self.devices[id].references,
            Object::Chain(id) => self.chains[id].references,
            Object::Surface(id) => self.surfaces[id].references,
            Object::Resource(id) => self.resources[id].references,
        }
    }

    /// The device that an object is or belongs to.
    pub fn device_of(&self, object: Object) -> Option<Id<Device>> {
        match object {
            Object::Direct3D(_) => None,
            Object::Device(id) => Some(id),
            Object::Chain(id) => Some(self.chains[id].device),
            Object::Surface(id) => Some(self.surfaces[id].device),
            Object::Resource(id) => Some(self.resources[id].device),
        }
    }

    /// Whether an object descends from `Direct3DCreate9Ex`.
    pub fn is_ex(&self, object: Object) -> bool {
        match object {
            Object::Direct3D(id) => self.directs[id].ex,
            _ => self.device_of(object).is_some_and(|device| self.devices[device].ex),
        }
    }

    /// The window called `id`, unless it is NULL, destroyed or was never made.
    pub fn window(&self, id: WindowId) -> Option<&Window> {
        self.windows.get(&id).map(|window| &**window).filter(|window| !window.destroyed)
    }

    /// The event that lets time pass for the blocked input, if one is blocked.
    pub fn awaited(&self) -> Option<Event> {
        let unfinished = |chain: &Chain| chain.queue.front().is_some_and(|frame| !frame.finished);
        let waits_for_gpu = match self.blocked.as_deref()? {
            Input::Call(call) if matches!(call.method, Method::WaitForVBlank { .. }) => false,
            Input::Call(call) => self.chain_named(call.this).is_some_and(|id| unfinished(&self.chains[id])),
            _ => self.chains.iter().any(|(_, chain)| unfinished(chain)),
        };
        Some(if waits_for_gpu { Event::GpuFinish } else { Event::VBlank })
    }

    /// The swap chain that `handle` points to or, if that is a device, its implicit one.
    pub fn chain_named(&self, handle: Handle) -> Option<Id<Chain>> {
        match self.named(handle)? {
            Object::Chain(id) => Some(id),
            Object::Device(id) => Some(self.devices[id].chain),
            _ => None,
        }
    }

    /// Records that something unmodelled may have written a surface, each level of a texture or, for NULL, anything.
    pub fn forget(&mut self, handle: Handle) {
        let written = match self.named(handle) {
            Some(Object::Surface(id)) => vec![id],
            Some(Object::Resource(id)) => self.resources[id].surfaces().collect(),
            None if handle == Handle::NULL => self.surfaces.select(|_| true),
            _ => Vec::new(),
        };
        written.into_iter().for_each(|id| self.forget_surface(id));
    }

    /// Leaves `handle` pointing to nothing, so that a recording's calls on it go unjudged.
    pub fn unname(&mut self, handle: Handle) {
        self.bind(handle, None);
    }

    pub(crate) fn forget_surface(&mut self, id: Id<Surface>) {
        let surface = &mut self.surfaces[id];
        surface.contents = Contents::unknown(surface.desc.size(), surface.desc.format);
        surface.debug_cleared = false;
    }

    pub(crate) fn world_mut(&mut self) -> &mut World {
        Arc::make_mut(&mut self.world)
    }

    pub(crate) fn window_mut(&mut self, id: WindowId) -> Option<&mut Window> {
        self.window(id)?;
        self.windows.get_mut(&id).map(Arc::make_mut)
    }

    pub(crate) fn references_mut(&mut self, object: Object) -> &mut u32 {
        match self.counted_as(object) {
            Object::Direct3D(id) => &mut self.directs[id].references,
            Object::Device(id) => &mut self.devices[id].references,
            Object::Chain(id) => &mut self.chains[id].references,
            Object::Surface(id) => &mut self.surfaces[id].references,
            Object::Resource(id) => &mut self.resources[id].references,
        }
    }

    pub(crate) fn bind(&mut self, handle: Handle, object: Option<Object>) {
        let before = self.named(handle);
        if before == object || handle == Handle::NULL {
            return;
        }
        if let Some(before) = before {
            self.handles.remove(&handle);
            self.names.remove(&(before, handle));
        }
        if let Some(object) = object {
            self.handles.insert(handle, object);
            self.names.insert((object, handle));
        }
    }

    /// Takes an object out of its table, and leaves its handles dangling.
    pub(crate) fn bury(&mut self, object: Object) {
        let names = self.names.range((object, Handle::NULL)..=(object, Handle(u32::MAX)));
        for handle in names.map(|&(_, handle)| handle).collect::<Vec<_>>() {
            self.bind(handle, None);
        }
        match object {
            Object::Direct3D(id) => self.directs.remove(id),
            Object::Device(id) => self.devices.remove(id),
            Object::Chain(id) => self.chains.remove(id),
            Object::Surface(id) => {
                self.bytes -= self.surfaces[id].bytes();
                self.surfaces.remove(id);
            }
            Object::Resource(id) => {
                self.bytes -= self.resources[id].bytes;
                self.resources.remove(id);
            }
        }
    }
}
