//! The COM objects that a program holds pointers to.
//!
//! A pointer is only ever looked up, never followed, so a stale or foreign one is an error and no crash.

use std::collections::HashMap;
use std::ffi::c_void;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};

use flipcheck_api::{Handle, QueryType};
use flipcheck_emulator::ObjectId;

use crate::interfaces::{Block, Buffer, Device, Kind, PrivateData, Surface, Texture, Volume};
use crate::shell::{Outcome, invalid};

/// Who counts an object's references.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Count {
    Emulator(ObjectId),
    /// A shader or a declaration, which the emulator does not know. Above 0, it holds a reference to its device.
    Own(u32),
    /// It is a part of this object, and shares its count and its life.
    Whole(Handle),
}

/// What the shell keeps of an object.
#[derive(Default)]
pub(crate) enum Data {
    #[default]
    None,
    Device(Box<Device>),
    Surface(Surface),
    Texture(Texture),
    Volume(Volume),
    Buffer(Buffer),
    Block(Block),
    Query(QueryType),
    /// A shader's tokens, or a declaration's elements.
    Words(Vec<u32>),
}

pub(crate) struct Object {
    /// What the program's pointer points to: the address of a method table.
    interface: Box<usize>,
    pub(crate) kind: Kind,
    pub(crate) count: Count,
    /// NULL for a Direct3D object, and its own handle for a device.
    pub(crate) device: Handle,
    pub(crate) parts: Vec<Handle>,
    pub(crate) private: PrivateData,
    pub(crate) priority: u32,
    pub(crate) data: Data,
    pub(crate) binding: Weak<Bound>,
}

impl Object {
    pub(crate) fn new(kind: Kind, count: Count, device: Handle) -> Self {
        Self {
            interface: Box::new(kind.table().expose_provenance()),
            kind,
            count,
            device,
            parts: Vec::new(),
            private: PrivateData::default(),
            priority: 0,
            data: Data::None,
            binding: Weak::new(),
        }
    }

    pub(crate) fn pointer(&self) -> *mut c_void {
        (&raw const *self.interface).cast_mut().cast()
    }
}

/// Keeps an object alive, at count 0 too, for as long as a device's state or a state block names it.
pub(crate) type Binding = Arc<Bound>;

pub(crate) struct Bound {
    pub(crate) handle: Handle,
    unbound: Sender<Handle>,
}

impl Drop for Bound {
    fn drop(&mut self) {
        let _ = self.unbound.send(self.handle);
    }
}

pub(crate) struct Objects {
    all: HashMap<Handle, Object>,
    by_address: HashMap<usize, Handle>,
    by_id: HashMap<ObjectId, Handle>,
    last: u32,
    unbound: (Sender<Handle>, Receiver<Handle>),
}

impl Objects {
    pub(crate) fn new() -> Self {
        Self { all: HashMap::new(), by_address: HashMap::new(), by_id: HashMap::new(), last: 0, unbound: channel() }
    }

    /// A handle that names nothing.
    pub(crate) fn vacant(&mut self) -> Handle {
        while self.last == 0 || self.all.contains_key(&Handle(self.last)) {
            self.last = self.last.wrapping_add(1);
        }
        Handle(self.last)
    }

    pub(crate) fn insert(&mut self, handle: Handle, object: Object) {
        self.by_address.insert(object.pointer().addr(), handle);
        if let Count::Emulator(id) = object.count {
            self.by_id.insert(id, handle);
        }
        self.all.insert(handle, object);
    }

    pub(crate) fn remove(&mut self, handle: Handle) -> Option<Object> {
        let object = self.all.remove(&handle)?;
        self.by_address.remove(&object.pointer().addr());
        if let Count::Emulator(id) = object.count {
            self.by_id.remove(&id);
        }
        // Its last binding may still be reported, so its handle must not be the next one given out.
        self.last = self.last.wrapping_add(1);
        Some(object)
    }

    pub(crate) fn at(&self, pointer: *mut c_void) -> Outcome<Handle> {
        self.by_address.get(&pointer.addr()).copied().ok_or(invalid("a pointer is to no live object of this DLL"))
    }

    pub(crate) fn with_id(&self, id: ObjectId) -> Option<Handle> {
        self.by_id.get(&id).copied()
    }

    pub(crate) fn get(&mut self, handle: Handle) -> Outcome<&mut Object> {
        self.all.get_mut(&handle).ok_or(invalid("the object is NULL or has been destroyed"))
    }

    /// The object's binding, and whether it had none before.
    pub(crate) fn bind(&mut self, handle: Handle) -> Outcome<(Binding, bool)> {
        let unbound = self.unbound.0.clone();
        let object = self.get(handle)?;
        if let Some(binding) = object.binding.upgrade() {
            return Ok((binding, false));
        }
        let binding = Arc::new(Bound { handle, unbound });
        object.binding = Arc::downgrade(&binding);
        Ok((binding, true))
    }

    /// The next object whose last binding has gone.
    pub(crate) fn next_unbound(&self) -> Option<Handle> {
        self.unbound.1.try_recv().ok()
    }
}

/// The data of the object called, which its method table shows to be of this variant.
macro_rules! data {
    ($shell:ident, $variant:ident) => {
        data!($shell, $shell.this, $variant)
    };
    ($shell:ident, $handle:expr, $variant:ident) => {
        match &mut $shell.objects.get($handle)?.data {
            $crate::objects::Data::$variant(data) => data,
            _ => return Err($crate::shell::invalid("an object is of the wrong kind")),
        }
    };
}
pub(crate) use data;
