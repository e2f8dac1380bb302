//! The methods of surfaces, textures and queries, and the memory behind a lock.

use std::ffi::c_void;
use std::ptr;

use flipcheck_api::{Format, HResult, Image, LockFlags, Method, Output, Rect, Reply, SurfaceDesc};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::HDC;

use super::{UNWRITTEN, filling};
use crate::lifetimes::{Id, Ties};
use crate::native::abi::{Cross, Out, com, iid};
use crate::native::{Played, Stop, World};

/// A lock that the DLL granted.
pub(in crate::native) struct Lock {
    /// NULL once the memory may have moved.
    bits: *mut u8,
    pitch: usize,
    rect: Rect,
    desc: SurfaceDesc,
    flags: LockFlags,
}

impl Lock {
    /// Locks a surface. A failure comes with what it did to the output.
    pub(in crate::native) fn take(
        surface: &IDirect3DSurface9,
        rect: Option<Rect>,
        flags: LockFlags,
    ) -> Result<Self, Reply> {
        let (mut desc, mut locked) = (D3DSURFACE_DESC::default(), D3DLOCKED_RECT { Pitch: -1, pBits: UNWRITTEN });
        let result = com!(surface.LockRect(&mut locked, rect.map(Cross::cross).as_ref(), flags));
        if result.failed() {
            let output = if locked.pBits.is_null() { Output::Cleared } else { Output::None };
            return Err(Reply { output, ..result.into() });
        }
        com!(surface.GetDesc(&mut desc));
        let (desc, bits) = (desc.cross(), if locked.Pitch > 0 { locked.pBits.cast() } else { ptr::null_mut() });
        Ok(Self { bits, pitch: locked.Pitch as usize, rect: rect.unwrap_or(desc.size().rect()), desc, flags })
    }

    /// Each row of the locked rectangle.
    fn rows(&self) -> Played<impl Iterator<Item = *mut [u8]>> {
        let Self { bits, pitch, rect, desc, .. } = *self;
        let even = |start: i32, end: i32, whole: u32| start % 2 == 0 && (end % 2 == 0 || end as u32 == whole);
        let keeps_blocks = match desc.format {
            Format::YUY2 | Format::UYVY => even(rect.left, rect.right, desc.width),
            Format::NV12 => even(rect.left, rect.right, desc.width) && even(rect.top, rect.bottom, desc.height),
            _ => true,
        };
        if !desc.size().rect().encloses(rect) || !keeps_blocks {
            return Err(Stop::Refused(HResult::INVALIDCALL));
        }
        let layout = Image::layout(desc.format, rect.size()).filter(|&(length, _)| length <= pitch);
        let (length, count) = layout.ok_or(Stop::Unsupported("the layout of the locked pixels is not known"))?;
        if bits.is_null() {
            return Err(Stop::Unsupported("the locked memory may have moved"));
        }
        // NV12's rows of U and V follow the whole surface's rows of Y.
        let to_chroma = desc.height as usize - rect.bottom as usize + rect.top as usize / 2;
        let place = move |row: usize| if row < rect.height() as usize { row } else { row + to_chroma };
        Ok((0..count).map(move |row| ptr::slice_from_raw_parts_mut(bits.wrapping_add(place(row) * pitch), length)))
    }

    pub(in crate::native) fn read(&self) -> Played {
        let mut bytes = Vec::new();
        // SAFETY: the lock is still held, and each row is inside the surface.
        self.rows()?.for_each(|row| bytes.extend_from_slice(unsafe { &*row }));
        Ok(Reply::ok(Output::Pixels { image: Image { size: self.rect.size(), format: self.desc.format, bytes } }))
    }
}

impl World<'_> {
    pub(super) fn call_surface(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let Ok(surface) = self.objects.get::<IDirect3DSurface9>(this) else {
            return self.call_other(this, method, out);
        };
        let object = &mut self.objects[this];
        let unlocked = Stop::Refused(HResult::INVALIDCALL);
        Ok(match *method {
            Method::GetContainer { interface } => com!(surface.GetContainer(Some(&iid(interface)), out)).into(),
            Method::GetDesc => filling(|desc| com!(surface.GetDesc(desc)), |desc| Output::Desc { desc: desc.cross() }),
            Method::LockRect { rect, flags } => match Lock::take(&surface, rect, flags) {
                Ok(lock) => {
                    let pitch = object.lock.insert(lock).pitch as u32;
                    self.objects.locked.push(this);
                    Reply::ok(Output::Locked { pitch })
                }
                Err(refusal) => refusal,
            },
            Method::UnlockRect => {
                object.lock = None;
                com!(surface.UnlockRect()).into()
            }
            Method::Write { ref pattern } => {
                let lock = object.lock.as_ref().ok_or(unlocked)?;
                let rows = lock.rows()?;
                if lock.flags.contains(LockFlags::READONLY) {
                    return Err(Stop::Unsupported("the memory of a read-only lock may be protected"));
                }
                // SAFETY: the lock is still held, and each row is inside the surface.
                rows.zip(0..).for_each(|(row, y)| pattern.write_row(y, unsafe { &mut *row }));
                HResult::OK.into()
            }
            Method::Read => object.lock.as_ref().ok_or(unlocked)?.read()?,
            Method::GetDC => {
                let mut dc = HDC::default();
                let result = com!(surface.GetDC(&mut dc));
                object.dc = result.succeeded().then_some(dc).or(object.dc);
                result.into()
            }
            Method::ReleaseDC => com!(surface.ReleaseDC(object.dc.take().unwrap_or_default())).into(),
            _ => HResult::E_NOINTERFACE.into(),
        })
    }

    fn call_other(&mut self, this: Id, method: &Method, out: Out) -> Played {
        Ok(match *method {
            Method::GetSurfaceLevel { level } => {
                let texture = self.objects.get::<IDirect3DTexture9>(this)?;
                com!(texture.GetSurfaceLevel(level, out))
            }
            Method::GetData => {
                let query = self.objects.get::<IDirect3DQuery9>(this)?;
                com!(query.GetData(ptr::null_mut::<c_void>(), 0u32, D3DGETDATA_FLUSH))
            }
            _ => HResult::E_NOINTERFACE,
        }
        .into())
    }

    /// Stops using the memory of the locked surfaces that a call may move or free.
    pub(super) fn forget_mappings(&mut self, may_move: fn(Ties) -> bool) {
        for id in std::mem::take(&mut self.objects.locked) {
            let moves = may_move(self.objects.lives.ties(id));
            match &mut self.objects[id].lock {
                Some(lock) if moves => lock.bits = ptr::null_mut(),
                Some(_) => self.objects.locked.push(id),
                None => {}
            }
        }
    }
}
