//! The objects that a case has been given, by handle.

use std::collections::HashMap;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;

use flipcheck_api::{HResult, Handle, Method, PresentParameters};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::HDC;
use windows::core::{GUID, IUnknown, Interface};

use super::abi::com;
use super::calls::Lock;
use super::{Played, Stop};
use crate::lifetimes::{Id, Lifetimes, Ties};

/// An interface of a live object, without a reference of its own: the counts that the DLL reports are the case's.
pub(super) type Borrowed<I> = ManuallyDrop<I>;

/// Every interface that is called.
const CALLED: [GUID; 12] = [
    IUnknown::IID,
    IDirect3D9::IID,
    IDirect3D9Ex::IID,
    IDirect3DDevice9::IID,
    IDirect3DDevice9Ex::IID,
    IDirect3DSwapChain9::IID,
    IDirect3DSwapChain9Ex::IID,
    IDirect3DResource9::IID,
    IDirect3DSurface9::IID,
    IDirect3DTexture9::IID,
    IDirect3DQuery9::IID,
    IDirect3DStateBlock9::IID,
];

#[derive(Default)]
pub(super) struct Object {
    /// Its pointer for each of `CALLED`, or NULL.
    interfaces: [*mut c_void; CALLED.len()],
    pub(super) lock: Option<Lock>,
    pub(super) dc: Option<HDC>,
    /// Of a device or an additional chain: as last accepted, with the focus window in place of NULL.
    pub(super) params: Option<PresentParameters>,
    /// Of a plain device: whether its last `Reset` failed, after which the runner's own calls would be illegal.
    pub(super) broken: bool,
}

#[derive(Default)]
pub(super) struct Objects {
    pub(super) lives: Lifetimes,
    table: Vec<Object>,
    handles: HashMap<Handle, Id>,
    /// The latest object at each `IUnknown` address.
    identities: HashMap<*mut c_void, Id>,
    /// The surfaces that have been locked since the last call that may move pixels in memory.
    pub(super) locked: Vec<Id>,
    devices: Vec<Id>,
}

impl Objects {
    /// The object behind a handle: `None` for NULL.
    pub(super) fn find(&self, handle: Handle) -> Played<Option<Id>> {
        match self.handles.get(&handle) {
            Some(&id) if !self.lives.is_alive(id) => Err(Stop::Unsupported("the object may have been destroyed")),
            found => Ok(found.copied()),
        }
    }

    /// An interface of an object that is alive.
    pub(super) fn get<I: Interface>(&self, id: Id) -> Played<Borrowed<I>> {
        assert!(self.lives.is_alive(id));
        let mut interfaces = CALLED.iter().zip(self.table[id].interfaces);
        let found = interfaces.find(|&(iid, pointer)| *iid == I::IID && !pointer.is_null());
        let (_, pointer) = found.ok_or(Stop::Refused(HResult::E_NOINTERFACE))?;
        // SAFETY: the object gave this pointer for this IID, and is alive.
        Ok(ManuallyDrop::new(unsafe { I::from_raw(pointer) }))
    }

    /// A surface as an argument.
    pub(super) fn surface(&self, handle: Handle) -> Played<*mut c_void> {
        let Some(id) = self.find(handle)? else { return Ok(ptr::null_mut()) };
        let surface = self.get::<IDirect3DSurface9>(id).map_err(|_| Stop::Unsupported("an argument is no surface"))?;
        Ok(surface.as_raw())
    }

    /// The device that an object is or belongs to.
    pub(super) fn device_of(&self, id: Id) -> Option<Id> {
        let Ties { parent, counter, .. } = self.lives.ties(id);
        if self.get::<IDirect3DDevice9>(id).is_ok() { Some(id) } else { self.device_of(counter.or(parent)?) }
    }

    /// The devices that are alive.
    pub(super) fn devices(&mut self) -> Vec<Id> {
        self.devices.retain(|&id| self.lives.is_alive(id));
        self.devices.clone()
    }

    pub(super) fn unbind(&mut self, handle: Handle) {
        self.handles.remove(&handle);
    }

    /// Takes over the reference that `method`, called on `giver`, gave out.
    pub(super) fn bind(&mut self, handle: Handle, given: &IUnknown, method: &Method, giver: Option<Id>) -> Id {
        let mut interfaces = CALLED.map(|iid| {
            let mut pointer = ptr::null_mut();
            if com!(given.QueryInterface(Some(&iid), &mut pointer)).failed() {
                return ptr::null_mut();
            }
            com!(given.Release());
            pointer
        });
        if interfaces[0].is_null() {
            interfaces[0] = given.as_raw();
        }
        let earlier = self.identities.get(&interfaces[0]).copied();
        let id = earlier.filter(|&id| self.lives.is_alive(id)).unwrap_or_else(|| {
            let ties = giver.map(|giver| self.ties(method, giver, earlier)).unwrap_or_default();
            self.table.push(Object { interfaces, ..Object::default() });
            self.lives.add(ties)
        });
        self.lives.hold(id);
        self.identities.insert(interfaces[0], id);
        if self.device_of(id) == Some(id) && !self.devices.contains(&id) {
            self.devices.push(id);
        }
        if handle != Handle::NULL {
            self.handles.insert(handle, id);
        }
        id
    }

    /// `earlier` is an object that was at the same address, and that the case has let go.
    fn ties(&self, method: &Method, giver: Id, earlier: Option<Id>) -> Ties {
        let device = self.device_of(giver);
        let kept_by_device = |id: Id| self.lives.ties(id).keeper == device;
        let keeper = match method {
            Method::GetSurfaceLevel { .. } => return Ties { counter: Some(giver), ..Ties::default() },
            Method::GetDevice | Method::GetDirect3D => return Ties::default(),
            Method::GetSwapChain { .. } | Method::GetBackBuffer { .. } => Some(giver),
            // A surface that the case made and released may have lived on only because it was bound.
            Method::GetRenderTarget { .. } | Method::GetDepthStencilSurface if earlier.is_none_or(kept_by_device) => {
                device
            }
            Method::GetContainer { .. } if kept_by_device(giver) => device,
            _ => None,
        };
        Ties { parent: device.or(Some(giver)), keeper, counter: None }
    }

    /// Gives back every reference, except the last to each Direct3D object: those are the result.
    pub(super) fn release_all(&mut self) -> Vec<IUnknown> {
        let mut roots = Vec::new();
        for id in (0..self.table.len()).rev() {
            if let Some(Ok(surface)) = self.lives.is_alive(id).then(|| self.get::<IDirect3DSurface9>(id)) {
                if let Some(dc) = self[id].dc {
                    com!(surface.ReleaseDC(dc));
                }
                if self[id].lock.is_some() {
                    com!(surface.UnlockRect());
                }
            }
            while let Some(Ok(object)) = (self.lives.held(id) > 0).then(|| self.get::<IUnknown>(id)) {
                if self.lives.held(id) == 1 && self.get::<IDirect3D9>(id).is_ok() {
                    roots.push(ManuallyDrop::into_inner(object));
                } else {
                    com!(object.Release());
                }
                self.lives.release(id);
            }
        }
        roots
    }
}

impl std::ops::Index<Id> for Objects {
    type Output = Object;

    fn index(&self, id: Id) -> &Object {
        &self.table[id]
    }
}

impl std::ops::IndexMut<Id> for Objects {
    fn index_mut(&mut self, id: Id) -> &mut Object {
        &mut self.table[id]
    }
}
