//! What all resources share, and queries.

use std::collections::HashMap;
use std::ffi::c_void;
use std::mem::ManuallyDrop;

use flipcheck_api::{HResult, Method, QueryType, ResourceType};
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::{GUID, IUnknown, Interface};

use super::Kind;
use super::unknown::UNKNOWN;
use crate::abi::{Array, NULL_ARGUMENT, Out, Unused, table};
use crate::objects::data;
use crate::shell::{OK, Outcome, Refusal, Shell, require};

pub(super) const RESOURCE: IDirect3DResource9_Vtbl = table!(IDirect3DResource9_Vtbl: UNKNOWN {
    GetDevice: Shell::get_device,
    SetPrivateData: Shell::set_private_data,
    GetPrivateData: Shell::get_private_data,
    FreePrivateData: Shell::free_private_data,
    SetPriority: |shell: &mut Shell, new: u32| Ok(std::mem::replace(&mut shell.objects.get(shell.this)?.priority, new)),
    GetPriority: |shell: &mut Shell| Ok(shell.objects.get(shell.this)?.priority),
    PreLoad: |_: &mut Shell| Ok(()),
    GetType: |shell: &mut Shell| Ok(shell.objects.get(shell.this)?.kind.resource_type()),
});

pub(super) const QUERY: IDirect3DQuery9_Vtbl = table!(IDirect3DQuery9_Vtbl: UNKNOWN {
    GetDevice: Shell::get_device,
    GetType: |shell: &mut Shell| Ok(*data!(shell, Query)),
    GetDataSize: |_: &mut Shell| Ok(4),
    Issue: |_: &mut Shell, _: Unused| OK,
    GetData: Shell::query_data,
});

/// `D3DSPD_IUNKNOWN`.
const IS_INTERFACE: u32 = 1;
const NOT_FOUND: Refusal = Refusal { result: HResult::NOTFOUND, cause: "the object has no data under that GUID" };

enum Entry {
    Bytes(Vec<u8>),
    /// The address of an interface, to which the object holds a reference.
    Interface(usize),
}

#[derive(Default)]
pub(crate) struct PrivateData(HashMap<GUID, Entry>);

impl Kind {
    pub(super) fn resource_type(self) -> ResourceType {
        match self {
            Self::Texture => ResourceType::TEXTURE,
            Self::CubeTexture => ResourceType::CUBETEXTURE,
            Self::VolumeTexture => ResourceType::VOLUMETEXTURE,
            Self::Volume => ResourceType::VOLUME,
            Self::VertexBuffer => ResourceType::VERTEXBUFFER,
            Self::IndexBuffer => ResourceType::INDEXBUFFER,
            _ => ResourceType::SURFACE,
        }
    }
}

impl Shell {
    pub(super) fn set_private_data(&mut self, key: Option<GUID>, data: Array<u8>, size: u32, flags: u32) -> Outcome {
        let key = key.ok_or(NULL_ARGUMENT)?;
        let entry = if flags & IS_INTERFACE == 0 {
            // SAFETY: the caller has `size` bytes.
            Entry::Bytes(unsafe { data.items() }?.take(size as usize).collect())
        } else {
            require(
                !data.is_null() && size as usize == size_of::<usize>(),
                "D3DSPD_IUNKNOWN takes one interface pointer",
            )?;
            self.count_foreign(data.address(), true);
            Entry::Interface(data.address())
        };
        let replaced = self.objects.get(self.this)?.private.0.insert(key, entry);
        replaced.into_iter().for_each(|entry| self.drop_entry(entry));
        OK
    }

    pub(super) fn get_private_data(&mut self, key: Option<GUID>, buffer: Array<u8>, size: Out<u32>) -> Outcome {
        let (key, room) = (key.ok_or(NULL_ARGUMENT)?, size.get()?);
        let (bytes, interface) = match self.objects.get(self.this)?.private.0.get(&key).ok_or(NOT_FOUND)? {
            Entry::Bytes(bytes) => (bytes.clone(), None),
            &Entry::Interface(address) => (address.to_ne_bytes().into(), Some(address)),
        };
        size.set(bytes.len() as u32)?;
        if buffer.is_null() {
            return OK;
        }
        if (room as usize) < bytes.len() {
            return Err(Refusal { result: HResult::MOREDATA, cause: "the buffer is too small for the data" });
        }
        interface.into_iter().for_each(|address| self.count_foreign(address, true));
        // SAFETY: the caller has room for them.
        unsafe { buffer.write(bytes) }
    }

    pub(super) fn free_private_data(&mut self, key: Option<GUID>) -> Outcome {
        let entry = self.objects.get(self.this)?.private.0.remove(&key.ok_or(NULL_ARGUMENT)?).ok_or(NOT_FOUND)?;
        self.drop_entry(entry);
        OK
    }

    pub(super) fn drop_private(&mut self, private: PrivateData) {
        private.0.into_values().for_each(|entry| self.drop_entry(entry));
    }

    fn drop_entry(&mut self, entry: Entry) {
        if let Entry::Interface(address) = entry {
            self.count_foreign(address, false);
        }
    }

    /// Adds or releases a reference to an interface of the caller's, which may call Direct3D in turn.
    fn count_foreign(&mut self, address: usize, adds: bool) {
        self.later(move || {
            let pointer = std::ptr::with_exposed_provenance_mut::<c_void>(address);
            // SAFETY: the caller passed it as an interface, and it has been referenced ever since.
            unsafe {
                let object = ManuallyDrop::new(IUnknown::from_raw(pointer));
                (if adds { object.vtable().AddRef } else { object.vtable().Release })(pointer);
            }
        });
    }

    /// Nothing is rasterised, so an event has always come and no pixel is ever counted.
    fn query_data(&mut self, buffer: Array<u8>, size: u32, _: Unused) -> Outcome {
        let result = self.run(Method::GetData)?;
        let value = u32::from(*data!(self, Query) == QueryType::EVENT);
        if size > 0 {
            // SAFETY: the caller has room for `size` bytes.
            unsafe { buffer.write(value.to_le_bytes().into_iter().take(size as usize)) }?;
        }
        Ok(result)
    }
}
