//! Textures, buffers, state blocks and queries: objects with a pool and a lifetime.

use flipcheck_api::{
    ChannelType, Format, HResult, Handle, MultiSample, Output, Pool, QueryType, ResourceType, Sampling, Size,
    StateBlockType, SurfaceDesc, SurfaceShape, Usage,
};

use super::answer::{Result, available, forbid, invalid, require};
use super::formats::footprint;
use super::objects::{Counts, DeviceId, Object, ResourceId, SurfaceId};
use super::surface::{Container, RESTRICTIONS, Traits, describe};
use super::{Kind, Runtime};

const CUBE_FACES: u32 = 6;

pub(super) struct Resource {
    pub counts: Counts,
    pub device: DeviceId,
    pub kind: Kind,
    pub detail: Detail,
    bytes: u64,
}

pub(super) enum Detail {
    None,
    Channel(ChannelType),
    Texture {
        top: SurfaceDesc,
        levels: u32,
        /// Those that the caller has asked for, by face and level.
        surfaces: Vec<((u32, u32), SurfaceId)>,
    },
}

pub(super) struct TextureRequest {
    pub kind: Kind,
    pub shape: SurfaceShape,
    pub depth: u32,
    pub levels: u32,
    pub usage: Usage,
    pub pool: Pool,
}

fn halved(extent: u32, level: u32) -> u32 {
    (extent >> level).max(1)
}

impl TextureRequest {
    fn level_count(&self) -> Result<u32> {
        let full = self.shape.width.max(self.shape.height).max(self.depth).ilog2() + 1;
        require(self.levels <= full, "the texture is too small for that many levels")?;
        if self.usage.contains(Usage::AUTOGENMIPMAP) {
            forbid(self.kind == Kind::VolumeTexture, "a volume texture cannot generate its levels")?;
            forbid(self.pool >= Pool::SYSTEMMEM, "a texture in system memory cannot generate its levels")?;
            return require(self.levels <= 1, "a texture that generates its levels shows only one").map(|()| 1);
        }
        Ok(if self.levels == 0 { full } else { self.levels })
    }

    fn bytes(&self, levels: u32) -> u64 {
        let faces = if self.kind == Kind::CubeTexture { CUBE_FACES } else { 1 };
        let level = |level| {
            let size = Size::new(halved(self.shape.width, level), halved(self.shape.height, level));
            let slices = u64::from(halved(self.depth, level)) * u64::from(faces);
            footprint(self.shape.format, size, MultiSample::NONE).saturating_mul(slices)
        };
        (0..levels).map(level).fold(0, u64::saturating_add)
    }
}

fn check_usage_in_pool(usage: Usage, pool: Pool) -> Result {
    let rendered = usage.intersects(Usage::RENDERTARGET | Usage::DEPTHSTENCIL);
    require(!rendered || pool == Pool::DEFAULT, "a render target or depth-stencil must be in D3DPOOL_DEFAULT")?;
    let dynamic = usage.contains(Usage::DYNAMIC);
    forbid(dynamic && rendered, "a render target or depth-stencil cannot be dynamic")?;
    forbid(dynamic && matches!(pool, Pool::MANAGED | Pool::SCRATCH), "a managed or scratch resource cannot be dynamic")
}

impl Runtime {
    pub(super) fn new_resource(
        &mut self,
        device: DeviceId,
        kind: Kind,
        detail: Detail,
        bytes: u64,
        blocks_reset: bool,
    ) -> Object {
        self.memory += bytes;
        Object::Resource(self.resources.insert(Resource {
            counts: Counts::new(blocks_reset),
            device,
            kind,
            detail,
            bytes,
        }))
    }

    pub(super) fn destroy_resource(&mut self, id: ResourceId) {
        let Some(resource) = self.resources.remove(id) else { return };
        self.memory -= resource.bytes;
        if let Detail::Texture { surfaces, .. } = resource.detail {
            surfaces.into_iter().for_each(|(_, surface)| self.destroy(Object::Surface(surface)));
        }
    }

    pub(super) fn create_texture(&mut self, device: DeviceId, request: &TextureRequest) -> Result<Object> {
        let TextureRequest { kind, shape, depth, usage, pool, .. } = *request;
        self.require_pool(device, pool)?;
        self.require_extent(shape.size())?;
        forbid(depth == 0, "the depth is 0")?;
        check_usage_in_pool(usage, pool)?;
        forbid(usage.contains(Usage::WRITEONLY), "only a buffer can be write-only")?;
        forbid(usage.intersects(RESTRICTIONS) && !self.devices[device].ex, "only Direct3D 9Ex restricts resources")?;
        let resource_type =
            if kind == Kind::VolumeTexture { ResourceType::VOLUMETEXTURE } else { ResourceType::TEXTURE };
        require(self.has_format(resource_type, usage, shape.format), "no such texture has that format")?;
        let levels = request.level_count()?;
        let bytes = request.bytes(levels);
        self.require_room(device, pool, bytes)?;
        let top = describe(shape, usage, pool, Sampling::default());
        let detail = Detail::Texture { top, levels, surfaces: Vec::new() };
        Ok(self.new_resource(device, kind, detail, bytes, pool == Pool::DEFAULT))
    }

    pub(super) fn texture_surface(&mut self, id: ResourceId, face: u32, level: u32) -> Result<Object> {
        let Resource { device, detail: Detail::Texture { top, levels, ref surfaces }, .. } = self.resources[id] else {
            return Err(invalid("the resource has no surfaces"));
        };
        require(face < CUBE_FACES && level < levels, "the texture has no such level")?;
        if let Some(&(_, surface)) = surfaces.iter().find(|&&(place, _)| place == (face, level)) {
            return Ok(Object::Surface(surface));
        }
        let desc = SurfaceDesc { width: halved(top.width, level), height: halved(top.height, level), ..top };
        let lockable = top.pool != Pool::DEFAULT || top.usage.contains(Usage::DYNAMIC);
        let surface = self.new_surface(device, Container::Texture(id), desc, Traits { lockable, ..Traits::default() });
        if let Detail::Texture { surfaces, .. } = &mut self.resources[id].detail {
            surfaces.push(((face, level), surface));
        }
        Ok(Object::Surface(surface))
    }

    pub(crate) fn cube_surface(&mut self, texture: Handle, face: u32, level: u32, out: Handle) -> HResult {
        let surface = match self.object(texture) {
            Some(Object::Resource(id)) if self.resources[id].kind == Kind::CubeTexture => {
                self.giving(out).and_then(|runtime| runtime.texture_surface(id, face, level))
            }
            _ => Err(invalid("the object is no cube texture")),
        };
        let refusal = self.hand_out(out, surface.map(|surface| (surface, Output::None))).err();
        self.last.refusal = refusal.as_ref().map(|refusal| refusal.cause);
        refusal.map_or(HResult::OK, |refusal| refusal.result)
    }

    pub(crate) fn level_count(&self, texture: Handle) -> Option<u32> {
        let Object::Resource(id) = self.object(texture)? else { return None };
        let Detail::Texture { levels, .. } = self.resources[id].detail else { return None };
        Some(levels)
    }

    /// An index buffer if it has an `index_format`, else a vertex buffer.
    pub(super) fn create_buffer(
        &mut self,
        device: DeviceId,
        index_format: Option<Format>,
        length: u32,
        usage: Usage,
        pool: Pool,
    ) -> Result<Object> {
        self.require_pool(device, pool)?;
        forbid(pool == Pool::SCRATCH, "a buffer cannot be in D3DPOOL_SCRATCH")?;
        forbid(length == 0, "the length is 0")?;
        let of_surfaces = Usage::RENDERTARGET | Usage::DEPTHSTENCIL | Usage::AUTOGENMIPMAP;
        forbid(usage.intersects(of_surfaces), "a buffer cannot have that usage")?;
        check_usage_in_pool(usage, pool)?;
        let indexes = |format| matches!(format, Format::INDEX16 | Format::INDEX32);
        require(index_format.is_none_or(indexes), "an index buffer is INDEX16 or INDEX32")?;
        self.require_room(device, pool, length.into())?;
        let kind = if index_format.is_some() { Kind::IndexBuffer } else { Kind::VertexBuffer };
        Ok(self.new_resource(device, kind, Detail::None, length.into(), pool == Pool::DEFAULT))
    }

    pub(super) fn create_state_block(&mut self, device: DeviceId, kind: StateBlockType) -> Result<Object> {
        require(StateBlockType::NAMES.name_of(kind.0).is_some(), "there is no such state block type")?;
        Ok(self.new_resource(device, Kind::StateBlock, Detail::None, 0, true))
    }

    pub(super) fn check_query(kind: QueryType) -> Result {
        available(QueryType::NAMES.name_of(kind.0).is_some(), "only event and occlusion queries exist")
    }

    pub(super) fn create_query(&mut self, device: DeviceId, kind: QueryType) -> Result<Object> {
        Self::check_query(kind)?;
        Ok(self.new_resource(device, Kind::Query, Detail::None, 0, false))
    }
}
