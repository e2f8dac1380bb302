//! The device's methods that create resources.
#![allow(clippy::too_many_arguments, reason = "the SDK's signatures")]

use std::ptr;

use flipcheck_api::*;

use super::{Buffer, Kind, Texture};
use crate::abi::{OutObject, Shared};
use crate::objects::Data;
use crate::shell::{OK, Outcome, Shell, require};

impl Shell {
    pub(super) fn create_render_target(
        &mut self,
        width: u32,
        height: u32,
        format: Format,
        multisample: MultiSample,
        quality: u32,
        lockable: bool,
        out: OutObject,
        Shared(shared): Shared,
    ) -> Outcome {
        let (shape, sampling) = (SurfaceShape { width, height, format }, Sampling { multisample, quality });
        self.create(Method::CreateRenderTarget { shape, sampling, lockable, shared }, Kind::Surface, &out)
    }

    pub(super) fn create_depth_stencil(
        &mut self,
        width: u32,
        height: u32,
        format: Format,
        multisample: MultiSample,
        quality: u32,
        discard: bool,
        out: OutObject,
        Shared(shared): Shared,
    ) -> Outcome {
        let (shape, sampling) = (SurfaceShape { width, height, format }, Sampling { multisample, quality });
        self.create(Method::CreateDepthStencilSurface { shape, sampling, discard, shared }, Kind::Surface, &out)
    }

    pub(super) fn create_plain(
        &mut self,
        width: u32,
        height: u32,
        format: Format,
        pool: Pool,
        out: OutObject,
        Shared(shared): Shared,
    ) -> Outcome {
        let shape = SurfaceShape { width, height, format };
        self.create(Method::CreateOffscreenPlainSurface { shape, pool, shared }, Kind::Surface, &out)
    }

    /// Like the other two of 9Ex, it leaves its output alone when it fails.
    pub(super) fn create_render_target_ex(
        &mut self,
        width: u32,
        height: u32,
        format: Format,
        multisample: MultiSample,
        quality: u32,
        lockable: bool,
        out: OutObject,
        Shared(shared): Shared,
        usage: Usage,
    ) -> Outcome {
        let (shape, sampling) = (SurfaceShape { width, height, format }, Sampling { multisample, quality });
        self.get(Method::CreateRenderTargetEx { shape, sampling, lockable, shared, usage }, Kind::Surface, &out)
    }

    pub(super) fn create_depth_stencil_ex(
        &mut self,
        width: u32,
        height: u32,
        format: Format,
        multisample: MultiSample,
        quality: u32,
        discard: bool,
        out: OutObject,
        Shared(shared): Shared,
        usage: Usage,
    ) -> Outcome {
        let (shape, sampling) = (SurfaceShape { width, height, format }, Sampling { multisample, quality });
        self.get(Method::CreateDepthStencilSurfaceEx { shape, sampling, discard, shared, usage }, Kind::Surface, &out)
    }

    pub(super) fn create_plain_ex(
        &mut self,
        width: u32,
        height: u32,
        format: Format,
        pool: Pool,
        out: OutObject,
        Shared(shared): Shared,
        usage: Usage,
    ) -> Outcome {
        let shape = SurfaceShape { width, height, format };
        self.get(Method::CreateOffscreenPlainSurfaceEx { shape, pool, shared, usage }, Kind::Surface, &out)
    }

    pub(super) fn create_texture(
        &mut self,
        width: u32,
        height: u32,
        levels: u32,
        usage: Usage,
        format: Format,
        pool: Pool,
        out: OutObject,
        shared: Shared,
    ) -> Outcome {
        let shape = SurfaceShape { width, height, format };
        let texture = Data::Texture(Texture::new(shape, 1, usage, pool));
        self.create_unshared(Method::CreateTexture { shape, levels, usage, pool }, Kind::Texture, texture, &out, shared)
    }

    pub(super) fn create_cube_texture(
        &mut self,
        edge: u32,
        levels: u32,
        usage: Usage,
        format: Format,
        pool: Pool,
        out: OutObject,
        shared: Shared,
    ) -> Outcome {
        let texture = Data::Texture(Texture::new(SurfaceShape { width: edge, height: edge, format }, 1, usage, pool));
        let method = Method::CreateCubeTexture { edge, levels, usage, format, pool };
        self.create_unshared(method, Kind::CubeTexture, texture, &out, shared)
    }

    pub(super) fn create_volume_texture(
        &mut self,
        width: u32,
        height: u32,
        depth: u32,
        levels: u32,
        usage: Usage,
        format: Format,
        pool: Pool,
        out: OutObject,
        shared: Shared,
    ) -> Outcome {
        let shape = SurfaceShape { width, height, format };
        let texture = Data::Texture(Texture::new(shape, depth, usage, pool));
        let method = Method::CreateVolumeTexture { shape, depth, levels, usage, pool };
        self.create_unshared(method, Kind::VolumeTexture, texture, &out, shared)
    }

    pub(super) fn create_vertex_buffer(
        &mut self,
        length: u32,
        usage: Usage,
        fvf: u32,
        pool: Pool,
        out: OutObject,
        shared: Shared,
    ) -> Outcome {
        let buffer = Data::Buffer(Buffer::new(length, usage, fvf, pool));
        self.create_unshared(
            Method::CreateVertexBuffer { length, usage, fvf, pool },
            Kind::VertexBuffer,
            buffer,
            &out,
            shared,
        )
    }

    pub(super) fn create_index_buffer(
        &mut self,
        length: u32,
        usage: Usage,
        format: Format,
        pool: Pool,
        out: OutObject,
        shared: Shared,
    ) -> Outcome {
        let buffer = Data::Buffer(Buffer::new(length, usage, format.0, pool));
        self.create_unshared(
            Method::CreateIndexBuffer { length, usage, format, pool },
            Kind::IndexBuffer,
            buffer,
            &out,
            shared,
        )
    }

    /// With no output, it only asks whether the type exists.
    pub(super) fn create_query(&mut self, kind: QueryType, out: OutObject) -> Outcome {
        self.create(Method::CreateQuery { kind }, Kind::Query, &out)?;
        if out.is_null() { OK } else { self.furnish(&out, Data::Query(kind)) }
    }

    fn create_unshared(&mut self, method: Method, kind: Kind, data: Data, out: &OutObject, shared: Shared) -> Outcome {
        out.offer(ptr::null_mut());
        require(!shared.0, "textures and buffers cannot be shared: the caps lack D3DCAPS2_CANSHARERESOURCE")?;
        self.get(method, kind, out)?;
        self.furnish(out, data)
    }
}
