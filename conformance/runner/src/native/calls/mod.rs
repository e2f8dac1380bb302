//! Plays calls. Each group of methods hands what is not its own to the next.

mod adapter;
mod drawing;
mod presenting;
mod resources;
mod surface;

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr;

use flipcheck_api::{Call, HResult, Handle, Method, Output, Reply};
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::{IUnknown, Interface};

pub(super) use self::presenting::REFRESH;
pub(super) use self::surface::Lock;
use super::abi::{Out, com, iid};
use super::objects::Borrowed;
use super::{Played, Stop, World};
use crate::lifetimes::Id;

/// What an output pointer holds before a call, to tell whether the call wrote it.
const UNWRITTEN: *mut c_void = ptr::without_provenance_mut(0xDEAD_BEE0);

/// A reply that has `output` only on success.
fn giving(result: HResult, output: Output) -> Reply {
    Reply { output: if result.succeeded() { output } else { Output::None }, ..result.into() }
}

fn count(value: u32) -> Reply {
    Reply::ok(Output::Count { value })
}

/// Makes a call that fills in one value.
fn filling<T: Default>(call: impl FnOnce(&mut T) -> HResult, output: impl FnOnce(T) -> Output) -> Reply {
    let mut value = T::default();
    giving(call(&mut value), output(value))
}

fn counting(call: impl FnOnce(&mut u32) -> HResult) -> Reply {
    filling(call, |value| Output::Count { value })
}

impl World<'_> {
    pub(super) fn call(&mut self, call: &Call) -> Played {
        let this = self.objects.find(call.this)?;
        let mut given = UNWRITTEN;
        let out = if call.out == Handle::NULL { ptr::null_mut() } else { &raw mut given };
        let played = match (&call.method, this) {
            (&Method::Direct3DCreate9 { sdk_version }, _) => Ok(self.library.create(sdk_version, &mut given).into()),
            (&Method::Direct3DCreate9Ex { sdk_version }, _) => {
                Ok(self.library.create_ex(sdk_version, (!out.is_null()).then_some(&mut given)).into())
            }
            (method, Some(this)) => self.call_any(this, method, out),
            (_, None) => Err(Stop::Unsupported("the object is NULL")),
        };
        let mut reply =
            played.or_else(|stop| if let Stop::Refused(code) = stop { Ok(code.into()) } else { Err(stop) })?;

        if reply.result.succeeded() && given != UNWRITTEN && !given.is_null() {
            // SAFETY: the call succeeded and wrote an interface, whose reference the table takes over.
            let object = ManuallyDrop::new(unsafe { IUnknown::from_raw(given) });
            let id = self.objects.bind(call.out, &object, &call.method, this);
            self.note_parameters(id, &call.method, &reply);
        } else if call.method.gives_object() {
            self.objects.unbind(call.out);
        }
        let tells_of_clearing = matches!(
            call.method,
            Method::GetBackBuffer { .. } | Method::GetRenderTarget { .. } | Method::GetDepthStencilSurface
        );
        if tells_of_clearing && reply.result.failed() && given.is_null() {
            reply.output = Output::Cleared;
        }
        Ok(reply)
    }

    fn call_any(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let object = self.objects.get::<IUnknown>(this)?;
        Ok(match *method {
            Method::AddRef => {
                self.objects.lives.hold(this);
                count(com!(object.AddRef()))
            }
            Method::Release if !self.objects.lives.may_release(this) => {
                return Err(Stop::Unsupported("the case holds no reference to release"));
            }
            Method::Release => {
                let was_full_screen = self.is_full_screen();
                self.objects.lives.release(this);
                let left = com!(object.Release());
                if was_full_screen && !self.is_full_screen() {
                    self.desktop.disturb();
                }
                count(left)
            }
            Method::QueryInterface { interface } => com!(object.QueryInterface(Some(&iid(interface)), out)).into(),
            Method::IsSame { other } => Reply::ok(Output::Same { same: self.objects.find(other)? == Some(this) }),
            Method::GetDevice => self.get_device(this, out)?.into(),
            _ => return self.call_adapter(this, method, out),
        })
    }

    fn get_device(&self, this: Id, out: Out) -> Played<HResult> {
        let objects = &self.objects;
        (objects.get::<IDirect3DResource9>(this).map(|resource| com!(resource.GetDevice(out))))
            .or_else(|_| objects.get::<IDirect3DSwapChain9>(this).map(|chain| com!(chain.GetDevice(out))))
            .or_else(|_| objects.get::<IDirect3DQuery9>(this).map(|query| com!(query.GetDevice(out))))
            .or_else(|_| objects.get::<IDirect3DStateBlock9>(this).map(|block| com!(block.GetDevice(out))))
    }

    fn device(&self, this: Id) -> Played<Borrowed<IDirect3DDevice9>> {
        self.objects.get(this)
    }

    fn device_ex(&self, this: Id) -> Played<Borrowed<IDirect3DDevice9Ex>> {
        self.objects.get(this)
    }
}
