//! `IUnknown`, and how objects are handed out and put away.

use std::ptr;

use flipcheck_api::sdk::{IIDS, OVERLAY_EXTENSION};
use flipcheck_api::{Call, HResult, Handle, Interface, Method, Output, Reply};
use windows::core::{GUID, IUnknown_Vtbl};

use super::Kind;
use crate::abi::{NULL_ARGUMENT, OutObject, table};
use crate::objects::{Binding, Count, Data, Object};
use crate::shell::{OK, Outcome, Refusal, Shell, output, require};

pub(super) const UNKNOWN: IUnknown_Vtbl = table!(IUnknown_Vtbl {
    QueryInterface: |shell: &mut Shell, iid: Option<GUID>, out: OutObject| shell.query(shell.this, iid, &out),
    AddRef: |shell: &mut Shell| shell.add_ref(shell.this),
    Release: |shell: &mut Shell| shell.release(shell.this),
});

const NO_INTERFACE: Refusal =
    Refusal { result: HResult::E_NOINTERFACE, cause: "the object does not have that interface" };

pub(super) fn named(iid: GUID) -> Option<Interface> {
    IIDS.iter().find(|(_, known)| *known == iid).map(|&(interface, _)| interface)
}

impl Shell {
    fn count(&mut self, handle: Handle, method: Method) -> Outcome<u32> {
        Ok(output!(self.ask(handle, method)?, Output::Count { value } => value))
    }

    pub(super) fn add_ref(&mut self, handle: Handle) -> Outcome<u32> {
        let object = self.objects.get(handle)?;
        match (object.count, object.device) {
            (Count::Emulator(_), _) => self.count(handle, Method::AddRef),
            (Count::Whole(whole), _) => self.add_ref(whole),
            (Count::Own(count), device) => {
                object.count = Count::Own(count.saturating_add(1));
                if count == 0 {
                    self.add_ref(device)?;
                }
                Ok(count.saturating_add(1))
            }
        }
    }

    pub(super) fn release(&mut self, handle: Handle) -> Outcome<u32> {
        let object = self.objects.get(handle)?;
        match (object.count, object.device) {
            (Count::Emulator(_), _) => self.count(handle, Method::Release),
            (Count::Whole(whole), _) => self.release(whole),
            (Count::Own(count), device) => {
                object.count = Count::Own(count.saturating_sub(1));
                if count == 1 {
                    self.bury_if_unused(handle);
                    self.release(device)?;
                }
                Ok(count.saturating_sub(1))
            }
        }
    }

    pub(super) fn query(&mut self, handle: Handle, iid: Option<GUID>, out: &OutObject) -> Outcome {
        out.set(ptr::null_mut()).map_err(|refusal| Refusal { result: HResult::E_POINTER, ..refusal })?;
        let (iid, &mut Object { kind, count, .. }) = (iid.ok_or(NULL_ARGUMENT)?, self.objects.get(handle)?);
        match (count, named(iid)) {
            _ if kind.own_interfaces().contains(&iid) => self.hand_out(handle, out),
            (Count::Whole(whole), _) if kind == Kind::OverlayExtension => self.query(whole, Some(iid), out),
            (_, Some(Interface::IUnknown)) => self.hand_out(handle, out),
            (Count::Emulator(_), Some(interface)) => {
                self.give(handle, Method::QueryInterface { interface }, kind, out).0
            }
            _ if iid == OVERLAY_EXTENSION && kind == Kind::Direct3D && self.is_ex(handle) => {
                let existing = self.objects.get(handle)?.parts.first().copied();
                let part = existing.map_or_else(|| self.new_part(handle, Kind::OverlayExtension, Data::None), Ok)?;
                self.hand_out(part, out)
            }
            _ => Err(NO_INTERFACE),
        }
    }

    pub(super) fn is_ex(&self, handle: Handle) -> bool {
        self.emulator.kind(handle).is_some_and(|(_, ex)| ex)
    }

    /// Gives the caller a reference to an object that exists, or NULL.
    pub(super) fn hand_out(&mut self, handle: Handle, out: &OutObject) -> Outcome {
        out.set(ptr::null_mut())?;
        if handle != Handle::NULL {
            self.add_ref(handle)?;
            out.set(self.objects.get(handle)?.pointer())?;
        }
        OK
    }

    pub(super) fn new_part(&mut self, whole: Handle, kind: Kind, data: Data) -> Outcome<Handle> {
        let handle = self.objects.vacant();
        let owner = self.objects.get(whole)?;
        owner.parts.push(handle);
        let object = Object::new(kind, Count::Whole(whole), owner.device);
        self.objects.insert(handle, object);
        self.objects.get(handle)?.data = data;
        Ok(handle)
    }

    /// The lasting handle of the object that the emulator has bound to `fresh`. A new one is a `kind`.
    pub(super) fn adopt(&mut self, fresh: Handle, kind: Kind) -> Option<Handle> {
        let id = self.emulator.object(fresh)?;
        if let Some(known) = self.objects.with_id(id) {
            self.emulator.bind(fresh, None);
            return Some(known);
        }
        let giver = self.objects.get(self.this).map_or(Handle::NULL, |giver| giver.device);
        let mut object = Object::new(kind, Count::Emulator(id), if kind == Kind::Device { fresh } else { giver });
        if kind == Kind::Surface {
            object.data = Data::Surface(Default::default());
        }
        self.objects.insert(fresh, object);
        Some(fresh)
    }

    /// Calls a method that gives out an object. A failure writes NULL only where the emulator says that it does.
    pub(super) fn give(&mut self, this: Handle, method: Method, kind: Kind, out: &OutObject) -> (Outcome, Output) {
        let fresh = if out.is_null() { Handle::NULL } else { self.objects.vacant() };
        let Reply { result, output, .. } = self.apply(Call::giving(fresh, this, method));
        match self.adopt(fresh, kind).and_then(|given| self.objects.get(given).ok()) {
            Some(given) => out.offer(given.pointer()),
            None if output == Output::Cleared => out.offer(ptr::null_mut()),
            None => {}
        }
        (self.judged(result), output)
    }

    /// Calls a method of this object that gets an existing one.
    pub(super) fn get(&mut self, method: Method, kind: Kind, out: &OutObject) -> Outcome {
        self.give(self.this, method, kind, out).0
    }

    /// Calls a method of this object that makes a new one. A failure writes NULL.
    pub(crate) fn create(&mut self, method: Method, kind: Kind, out: &OutObject) -> Outcome {
        out.offer(ptr::null_mut());
        self.get(method, kind, out)
    }

    /// Sets what the shell keeps of the object that a successful call has just put in `out`.
    pub(super) fn furnish(&mut self, out: &OutObject, data: Data) -> Outcome {
        let handle = self.objects.at(out.get()?)?;
        self.objects.get(handle)?.data = data;
        OK
    }

    pub(super) fn get_device(&mut self, out: OutObject) -> Outcome {
        let device = self.objects.get(self.this)?.device;
        self.hand_out(device, &out)
    }

    /// A binding for an argument that is NULL or one of `kinds`.
    pub(super) fn bind(&mut self, handle: Handle, kinds: &[Kind]) -> Outcome<Option<Binding>> {
        if handle == Handle::NULL {
            return Ok(None);
        }
        let object = self.objects.get(handle)?;
        require(kinds.contains(&object.kind), "an object is of the wrong kind")?;
        require(object.device == self.this, "an object belongs to another device")?;
        let (binding, is_first) = self.objects.bind(handle)?;
        if is_first {
            self.emulator.retain(handle);
        }
        Ok(Some(binding))
    }

    pub(crate) fn release_unbound(&mut self) {
        while let Some(handle) = self.objects.next_unbound() {
            self.emulator.let_go(handle);
            self.bury_the_dead();
            self.bury_if_unused(handle);
        }
    }

    fn bury_if_unused(&mut self, handle: Handle) {
        let is_unused =
            |object: &mut Object| matches!(object.count, Count::Own(0)) && object.binding.strong_count() == 0;
        if self.objects.get(handle).is_ok_and(is_unused) {
            self.bury(handle);
        }
    }

    /// Frees the objects that the emulator has just destroyed.
    pub(crate) fn bury_the_dead(&mut self) {
        for index in 0..self.emulator.died().len() {
            self.objects.with_id(self.emulator.died()[index]).into_iter().for_each(|handle| self.bury(handle));
        }
    }

    fn bury(&mut self, handle: Handle) {
        let Some(Object { parts, private, .. }) = self.objects.remove(handle) else { return };
        self.emulator.bind(handle, None);
        parts.into_iter().for_each(|part| self.bury(part));
        self.drop_private(private);
    }
}
