//! `IDirect3DSurface9`: locks and DCs.

use std::ptr;

use flipcheck_api::{Call, Format, Handle, Interface, LockFlags, Method, Output, Point, Rect, SurfaceDesc};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::*;
use windows::core::GUID;

use super::Kind;
use super::resource::RESOURCE;
use crate::abi::{NULL_ARGUMENT, Out, OutObject, table};
use crate::memory::{Layout, Memory, OUT_OF_MEMORY};
use crate::objects::data;
use crate::shell::{Outcome, Shell, output, require};

pub(super) const SURFACE: IDirect3DSurface9_Vtbl = table!(IDirect3DSurface9_Vtbl: RESOURCE {
    GetContainer: Shell::container,
    GetDesc: |shell: &mut Shell, out: Out<D3DSURFACE_DESC>| out.set(shell.desc(shell.this)?),
    LockRect: |shell: &mut Shell, out: Out<D3DLOCKED_RECT>, rect: Option<Rect>, flags: LockFlags| {
        shell.lock(shell.this, &out, rect, flags)
    },
    UnlockRect: |shell: &mut Shell| shell.run(Method::UnlockRect),
    GetDC: Shell::get_dc,
    ReleaseDC: Shell::release_dc,
});

#[derive(Default)]
pub(crate) struct Surface {
    /// The bytes, in a format that bears on no presentation and that the emulator therefore does not lay out.
    memory: Memory,
    canvas: Option<Canvas>,
}

/// A memory DC that holds a DIB section, laid out as a lock of the whole surface is.
struct Canvas {
    dc: isize,
    bitmap: isize,
    bits: usize,
}

impl Canvas {
    fn new(desc: SurfaceDesc) -> Option<Self> {
        let (bit_count, masks) = match desc.format {
            Format::R5G6B5 => (16, [0xF800, 0x07E0, 0x001F]),
            Format::X1R5G5B5 | Format::A1R5G5B5 => (16, [0x7C00, 0x03E0, 0x001F]),
            Format::R8G8B8 => (24, [0; 3]),
            _ => (32, [0; 3]),
        };
        let header = BITMAPINFOHEADER {
            biSize: size_of::<BITMAPINFOHEADER>() as u32,
            biWidth: desc.width as i32,
            biHeight: -(desc.height as i32),
            biPlanes: 1,
            biBitCount: bit_count,
            biCompression: if bit_count == 16 { BI_BITFIELDS.0 } else { BI_RGB.0 },
            ..Default::default()
        };
        #[repr(C)]
        struct Info(BITMAPINFOHEADER, [u32; 3]);
        let (info, mut bits) = (Info(header, masks), ptr::null_mut());
        // SAFETY: the header is followed by the masks that it announces, and `drop` deletes both objects.
        unsafe {
            let bitmap = CreateDIBSection(None, (&raw const info).cast(), DIB_RGB_COLORS, &mut bits, None, 0).ok()?;
            let dc = CreateCompatibleDC(None);
            SelectObject(dc, bitmap.into());
            Some(Self { dc: dc.0 as isize, bitmap: bitmap.0 as isize, bits: bits.expose_provenance() })
        }
    }

    fn dc(&self) -> HDC {
        HDC(self.dc as _)
    }

    fn bits(&self) -> *mut u8 {
        ptr::with_exposed_provenance_mut(self.bits)
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        // SAFETY: both are ours.
        let _ = unsafe { (DeleteDC(self.dc()), DeleteObject(HGDIOBJ(self.bitmap as _))) };
    }
}

impl Shell {
    pub(super) fn desc(&mut self, surface: Handle) -> Outcome<SurfaceDesc> {
        Ok(output!(self.ask(surface, Method::GetDesc)?, Output::Desc { desc } => desc))
    }

    /// The emulator says what contains it, and that object is asked for the interface.
    fn container(&mut self, iid: Option<GUID>, out: OutObject) -> Outcome {
        // Only a swap chain can be a container that the program has not seen before.
        self.create(Method::GetContainer { interface: Interface::IUnknown }, Kind::Chain, &out)?;
        let container = self.objects.at(out.get()?)?;
        let outcome = self.query(container, iid, &out);
        self.release(container).and(outcome)
    }

    /// The address of `at` in a surface that is locked there or has a DC, and the layout of the whole.
    fn map(&mut self, surface: Handle, at: Point) -> Outcome<(*mut u8, Layout)> {
        let desc = self.desc(surface)?;
        let layout = Layout::of(desc.format, desc.size());
        if desc.format.bytes_per_pixel().is_none() {
            return Ok((
                data!(self, surface, Surface).memory.map(layout.length)?.wrapping_add(layout.offset(at)),
                layout,
            ));
        }
        let mapping = self.emulator.mapping(surface).ok_or(OUT_OF_MEMORY)?;
        Ok((mapping.bytes.as_mut_ptr().wrapping_offset(mapping.offset), layout.with_pitch(mapping.pitch)))
    }

    pub(super) fn lock(
        &mut self,
        surface: Handle,
        out: &Out<D3DLOCKED_RECT>,
        rect: Option<Rect>,
        flags: LockFlags,
    ) -> Outcome {
        out.get()?;
        let reply = self.apply(Call::new(surface, Method::LockRect { rect, flags }));
        if reply.output == Output::Cleared {
            out.set(D3DLOCKED_RECT::default())?;
        }
        self.judged(reply.result)?;
        let mapped = self.map(surface, rect.unwrap_or_default().origin());
        let (bits, layout) = mapped.inspect_err(|_| _ = self.ask(surface, Method::UnlockRect))?;
        out.set(D3DLOCKED_RECT { Pitch: layout.pitch as i32, pBits: bits.cast() })
    }

    fn get_dc(&mut self, out: Out<HDC>) -> Outcome {
        if out.is_null() {
            return Err(NULL_ARGUMENT);
        }
        self.run(Method::GetDC)?;
        let canvas = self.paint_canvas().inspect_err(|_| _ = self.run(Method::ReleaseDC))?;
        out.set(data!(self, Surface).canvas.insert(canvas).dc())
    }

    fn paint_canvas(&mut self) -> Outcome<Canvas> {
        let canvas = Canvas::new(self.desc(self.this)?).ok_or(OUT_OF_MEMORY)?;
        let (bits, layout) = self.map(self.this, Point::default())?;
        // SAFETY: both round their rows up to four bytes, and so have this length.
        unsafe { canvas.bits().copy_from_nonoverlapping(bits, layout.length as usize) };
        Ok(canvas)
    }

    fn release_dc(&mut self, dc: HDC) -> Outcome {
        if let Some(canvas) = &data!(self, Surface).canvas {
            require(canvas.dc() == dc, "that is not the surface's DC")?;
            let (drawn, (bits, layout)) = (canvas.bits(), self.map(self.this, Point::default())?);
            // SAFETY: as in `paint_canvas`. After the flush, GDI has nothing left to draw.
            unsafe {
                let _ = GdiFlush();
                bits.copy_from_nonoverlapping(drawn, layout.length as usize);
            }
        }
        data!(self, Surface).canvas = None;
        self.run(Method::ReleaseDC)
    }
}
