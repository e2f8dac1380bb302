//! The device's methods that create resources.

use std::ptr;

use flipcheck_api::{HResult, Method, Sampling, SurfaceShape};
use windows::Win32::Foundation::HANDLE;

use crate::lifetimes::Id;
use crate::native::abi::{Out, com};
use crate::native::{NO_MEANS, Played, Stop, World};

impl World<'_> {
    pub(super) fn call_creating(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let (device, unshared) = (self.device(this)?, ptr::null_mut());
        Ok(match *method {
            Method::CreateRenderTarget { shape, sampling, shared, .. }
            | Method::CreateRenderTargetEx { shape, sampling, shared, .. }
            | Method::CreateDepthStencilSurface { shape, sampling, shared, .. }
            | Method::CreateDepthStencilSurfaceEx { shape, sampling, shared, .. } => {
                self.create_surface(this, method, (shape, sampling), shared, out)?
            }
            Method::CreateOffscreenPlainSurface { shape, shared, .. }
            | Method::CreateOffscreenPlainSurfaceEx { shape, shared, .. } => {
                self.create_surface(this, method, (shape, Sampling::default()), shared, out)?
            }
            Method::CreateTexture { shape: SurfaceShape { width, height, format }, levels, usage, pool } => {
                com!(device.CreateTexture(width, height, levels, usage, format, pool, out, unshared))
            }
            Method::CreateCubeTexture { edge, levels, usage, format, pool } => {
                com!(device.CreateCubeTexture(edge, levels, usage, format, pool, out, unshared))
            }
            Method::CreateVolumeTexture {
                shape: SurfaceShape { width, height, format },
                depth,
                levels,
                usage,
                pool,
            } => {
                com!(device.CreateVolumeTexture(width, height, depth, levels, usage, format, pool, out, unshared))
            }
            Method::CreateVertexBuffer { length, usage, fvf, pool } => {
                com!(device.CreateVertexBuffer(length, usage, fvf, pool, out, unshared))
            }
            Method::CreateIndexBuffer { length, usage, format, pool } => {
                com!(device.CreateIndexBuffer(length, usage, format, pool, out, unshared))
            }
            Method::CreateStateBlock { kind } => com!(device.CreateStateBlock(kind, out)),
            Method::CreateQuery { kind } => com!(device.CreateQuery(kind, out)),
            // Its cryptographic handshake is out of scope.
            Method::CreateAuthenticatedChannel { .. } => return Err(Stop::Unsupported(NO_MEANS)),
            _ => return self.call_presenting_ex(this, method),
        }
        .into())
    }

    fn create_surface(
        &self,
        this: Id,
        method: &Method,
        (SurfaceShape { width, height, format }, Sampling { multisample: samples, quality }): (SurfaceShape, Sampling),
        shared: bool,
        out: Out,
    ) -> Played<HResult> {
        let (device, ex) = (self.device(this)?, self.device_ex(this));
        let mut handle = HANDLE::default();
        let shared = shared.then_some(&mut handle);
        match *method {
            Method::CreateRenderTarget { lockable, .. } => {
                Ok(com!(device.CreateRenderTarget(width, height, format, samples, quality, lockable, out, shared)))
            }
            Method::CreateRenderTargetEx { lockable, usage, .. } => ex.map(|ex| {
                com!(ex.CreateRenderTargetEx(width, height, format, samples, quality, lockable, out, shared, usage))
            }),
            Method::CreateDepthStencilSurface { discard, .. } => Ok(com!(
                device.CreateDepthStencilSurface(width, height, format, samples, quality, discard, out, shared)
            )),
            Method::CreateDepthStencilSurfaceEx { discard, usage, .. } => {
                ex.map(|ex| {
                    com!(ex.CreateDepthStencilSurfaceEx(
                        width, height, format, samples, quality, discard, out, shared, usage
                    ))
                })
            }
            Method::CreateOffscreenPlainSurface { pool, .. } => {
                Ok(com!(device.CreateOffscreenPlainSurface(width, height, format, pool, out, shared)))
            }
            Method::CreateOffscreenPlainSurfaceEx { pool, usage, .. } => {
                ex.map(|ex| com!(ex.CreateOffscreenPlainSurfaceEx(width, height, format, pool, out, shared, usage)))
            }
            _ => unreachable!("{} creates no surface", method.name()),
        }
    }
}
