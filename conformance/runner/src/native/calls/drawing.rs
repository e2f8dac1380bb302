//! The device's methods that set state and move pixels.

use std::ffi::c_void;
use std::ptr;

use flipcheck_api::{HResult, Method, Output, Rect};
use windows::Win32::Foundation::{POINT, RECT};
use windows::Win32::Graphics::Direct3D9::*;

use super::{counting, filling};
use crate::lifetimes::Id;
use crate::native::abi::{Cross, Out, com};
use crate::native::{Played, World};

/// A triangle in screen coordinates, as x, y, z and 1/w.
static TRIANGLE: [[f32; 4]; 3] = [[0.0, 0.0, 0.5, 1.0], [16.0, 0.0, 0.5, 1.0], [0.0, 16.0, 0.5, 1.0]];

impl World<'_> {
    pub(super) fn call_drawing(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let device = self.device(this)?;
        let surface = |handle| self.objects.surface(handle);
        let raw = |rect: Option<Rect>| rect.map(Cross::cross);
        Ok(match *method {
            Method::SetRenderTarget { index, surface: target } => com!(device.SetRenderTarget(index, surface(target)?)),
            Method::GetRenderTarget { index } => com!(device.GetRenderTarget(index, out)),
            Method::SetDepthStencilSurface { surface: depth } => com!(device.SetDepthStencilSurface(surface(depth)?)),
            Method::GetDepthStencilSurface => com!(device.GetDepthStencilSurface(out)),
            Method::SetViewport { viewport } => com!(device.SetViewport(Some(&viewport.cross()))),
            Method::GetViewport => {
                return Ok(filling(
                    |port| com!(device.GetViewport(port)),
                    |port| Output::Viewport { viewport: port.cross() },
                ));
            }
            Method::SetScissorRect { rect } => com!(device.SetScissorRect(raw(rect).as_ref())),
            Method::GetScissorRect => {
                let output = |rect: RECT| Output::Scissor { rect: Some(rect.cross()) };
                return Ok(filling(|rect| com!(device.GetScissorRect(rect)), output));
            }
            Method::SetRenderState { state, value } => com!(device.SetRenderState(state, value)),
            Method::GetRenderState { state } => return Ok(counting(|value| com!(device.GetRenderState(state, value)))),
            Method::BeginScene => com!(device.BeginScene()),
            Method::EndScene => com!(device.EndScene()),
            Method::DrawPrimitive => draw(&device),
            Method::Clear { ref rects, flags, color, z, stencil, wrong_count } => {
                let list: Option<Vec<_>> =
                    rects.as_ref().map(|rects| rects.iter().copied().map(D3DRECT::from).collect());
                let (count, first) = match &list {
                    Some(list) => (if wrong_count { 0 } else { list.len() as u32 }, list.as_ptr()),
                    None => (u32::from(wrong_count), ptr::null()),
                };
                com!(device.Clear(count, first, flags, color, z, stencil))
            }
            Method::ColorFill { surface: target, rect, color } => {
                com!(device.ColorFill(surface(target)?, raw(rect).as_ref(), color))
            }
            Method::StretchRect { source, source_rect, dest, dest_rect, filter } => {
                let (from, to) = (raw(source_rect), raw(dest_rect));
                com!(device.StretchRect(surface(source)?, from.as_ref(), surface(dest)?, to.as_ref(), filter))
            }
            Method::UpdateSurface { source, source_rect, dest, dest_point } => {
                let (from, to) = (raw(source_rect), POINT { x: dest_point.x, y: dest_point.y });
                com!(device.UpdateSurface(surface(source)?, from.as_ref(), surface(dest)?, Some(&to)))
            }
            Method::GetRenderTargetData { source, dest } => {
                com!(device.GetRenderTargetData(surface(source)?, surface(dest)?))
            }
            _ => return self.call_creating(this, method, out),
        }
        .into())
    }
}

fn draw(device: &IDirect3DDevice9) -> HResult {
    com!(device.SetFVF(D3DFVF_XYZRHW));
    let (vertices, stride) = (TRIANGLE.as_ptr().cast::<c_void>(), size_of::<[f32; 4]>() as u32);
    com!(device.DrawPrimitiveUP(D3DPT_TRIANGLELIST, 1u32, vertices, stride))
}
