//! Surfaces, and the calls that make them.

use flipcheck_api::{
    Format, HResult, Handle, Method, MultiSample, Pool, PresentFlags, PresentParameters, ResourceType, Sampling, Size,
    SurfaceDesc, SurfaceShape, Usage,
};

use super::Runtime;
use super::answer::{Result, forbid, invalid, require, require_or};
use super::formats::{FormatFacts, footprint};
use super::lock::Lock;
use super::objects::{ChainId, Counts, DeviceId, Object, ResourceId, SurfaceId};
use crate::engine;

/// The usages that a caller may pass to the 9Ex surface creators.
pub(super) const RESTRICTIONS: Usage =
    Usage(Usage::RESTRICTED_CONTENT.0 | Usage::RESTRICT_SHARED_RESOURCE.0 | Usage::RESTRICT_SHARED_RESOURCE_DRIVER.0);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Container {
    Device,
    Chain(ChainId),
    Texture(ResourceId),
}

/// What may be done with a surface, beyond what its description says.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub lockable: bool,
    /// A depth-stencil surface made with `Discard`: its contents go at each present, and when it is unbound.
    pub discardable: bool,
    /// A buffer of a RESTRICTED_CONTENT chain.
    pub protected: bool,
}

pub(super) struct Surface {
    pub counts: Counts,
    pub device: DeviceId,
    pub container: Container,
    pub desc: SurfaceDesc,
    pub traits: Traits,
    /// A flip moves these between a chain's buffers.
    pub pixels: engine::Surface,
    /// What it is charged. A level is charged to its texture.
    pub bytes: u64,
    pub lock: Option<Lock>,
    /// The memory that the host has mapped, kept for its next lock.
    pub staging: Vec<u8>,
}

impl Surface {
    pub(super) fn is_target(&self) -> bool {
        self.desc.usage.contains(Usage::RENDERTARGET)
    }

    pub(super) fn is_depth(&self) -> bool {
        self.desc.usage.contains(Usage::DEPTHSTENCIL)
    }

    pub(super) fn is_level(&self) -> bool {
        matches!(self.container, Container::Texture(_))
    }

    /// Whether it is an off-screen plain surface.
    pub(super) fn is_plain(&self) -> bool {
        !(self.is_target() || self.is_depth() || self.is_level())
    }

    pub(super) fn is_multisampled(&self) -> bool {
        self.desc.multisample != MultiSample::NONE
    }
}

/// The arguments of any of the six surface creators.
pub(super) struct SurfaceRequest {
    desc: SurfaceDesc,
    traits: Traits,
    shared: bool,
    /// The caller's `Usage`.
    usage: Usage,
}

pub(super) fn describe(shape: SurfaceShape, usage: Usage, pool: Pool, sampling: Sampling) -> SurfaceDesc {
    let (SurfaceShape { width, height, format }, Sampling { multisample, quality }) = (shape, sampling);
    SurfaceDesc { format, kind: ResourceType::SURFACE, usage, pool, multisample, quality, width, height }
}

impl SurfaceRequest {
    pub(super) fn of(method: &Method) -> Option<Self> {
        let (desc, traits, shared) = match *method {
            Method::CreateRenderTarget { shape, sampling, lockable, shared }
            | Method::CreateRenderTargetEx { shape, sampling, lockable, shared, .. } => {
                let desc = describe(shape, Usage::RENDERTARGET, Pool::DEFAULT, sampling);
                (desc, Traits { lockable, ..Traits::default() }, shared)
            }
            Method::CreateDepthStencilSurface { shape, sampling, discard, shared }
            | Method::CreateDepthStencilSurfaceEx { shape, sampling, discard, shared, .. } => {
                let traits = Traits { discardable: discard, ..depth_traits(shape.format) };
                (describe(shape, Usage::DEPTHSTENCIL, Pool::DEFAULT, sampling), traits, shared)
            }
            Method::CreateOffscreenPlainSurface { shape, pool, shared }
            | Method::CreateOffscreenPlainSurfaceEx { shape, pool, shared, .. } => {
                let desc = describe(shape, Usage::EMPTY, pool, Sampling::default());
                (desc, Traits { lockable: true, ..Traits::default() }, shared)
            }
            _ => return None,
        };
        let usage = match *method {
            Method::CreateRenderTargetEx { usage, .. }
            | Method::CreateDepthStencilSurfaceEx { usage, .. }
            | Method::CreateOffscreenPlainSurfaceEx { usage, .. } => usage,
            _ => Usage::EMPTY,
        };
        Some(Self { desc, traits, shared, usage })
    }
}

fn depth_traits(format: Format) -> Traits {
    Traits { lockable: format.is_lockable_depth(), ..Traits::default() }
}

/// A surface as large and as multisampled as a chain's back buffers.
fn describe_like(params: &PresentParameters, format: Format, usage: Usage) -> SurfaceDesc {
    let shape = SurfaceShape { width: params.width, height: params.height, format };
    describe(shape, usage, Pool::DEFAULT, Sampling { multisample: params.multisample, quality: params.quality })
}

impl Runtime {
    pub(super) fn create_surface(&mut self, device: DeviceId, request: &SurfaceRequest) -> Result<Object> {
        let SurfaceRequest { desc, traits, shared, usage } = *request;
        require(RESTRICTIONS.contains(usage), "Usage may hold only the D3DUSAGE_RESTRICT flags")?;
        let restricts_sharing = usage.without(Usage::RESTRICTED_CONTENT) != Usage::EMPTY;
        require(shared || !restricts_sharing, "only a shared surface can have its sharing restricted")?;
        forbid(shared && !self.devices[device].ex, "only Direct3D 9Ex shares surfaces")?;
        forbid(shared && desc.pool != Pool::DEFAULT, "only a D3DPOOL_DEFAULT surface can be shared")?;
        forbid(desc.pool == Pool::MANAGED, "an off-screen plain surface cannot be in D3DPOOL_MANAGED")?;
        self.require_pool(device, desc.pool)?;
        require(self.has_format(desc.kind, desc.usage, desc.format), "no such surface has that format")?;
        self.require_shape(desc.format, desc.size())?;
        self.require_sampling(Sampling { multisample: desc.multisample, quality: desc.quality })?;
        let locked_target = traits.lockable && desc.usage == Usage::RENDERTARGET;
        forbid(locked_target && desc.multisample != MultiSample::NONE, "a multisampled target cannot be lockable")?;
        forbid(traits.lockable && traits.discardable, "a lockable depth format cannot be discarded")?;
        self.require_room(device, desc.pool, footprint(desc.format, desc.size(), desc.multisample))?;
        let id = self.new_surface(device, Container::Device, SurfaceDesc { usage: desc.usage | usage, ..desc }, traits);
        if desc.usage == Usage::RENDERTARGET {
            self.gpu.run(|engine| engine.fill_bits(self.surfaces[id].pixels, desc.size().rect(), 0, !0));
        }
        Ok(Object::Surface(id))
    }

    pub(super) fn require_extent(&self, size: Size) -> Result {
        forbid(size.area() == 0, "the width or the height is 0")?;
        require(size.width.max(size.height) <= self.hardware.max_extent, "the width or the height is over the limit")
    }

    pub(super) fn require_shape(&self, format: Format, size: Size) -> Result {
        self.require_extent(size)?;
        forbid(format == Format::NV12 && size.height % 2 == 1, "an NV12 surface needs an even height")
    }

    pub(super) fn require_pool(&self, device: DeviceId, pool: Pool) -> Result {
        require(pool <= Pool::SCRATCH, "there is no such pool")?;
        forbid(pool == Pool::MANAGED && self.devices[device].ex, "Direct3D 9Ex has no D3DPOOL_MANAGED")
    }

    pub(super) fn require_room(&self, device: DeviceId, pool: Pool, bytes: u64) -> Result {
        // 9Ex pages video memory out, so it only ever runs out of the other kind.
        let video = pool == Pool::DEFAULT && !self.devices[device].ex;
        let result = if video { HResult::OUTOFVIDEOMEMORY } else { HResult::E_OUTOFMEMORY };
        require_or(result, bytes <= self.hardware.memory.saturating_sub(self.memory), "it does not fit in memory")?;
        let starved = video && self.desktop.memory_pressure && self.renders(device);
        require_or(result, !starved, "there is no video memory to spare")
    }

    pub(super) fn new_surface(
        &mut self,
        device: DeviceId,
        container: Container,
        desc: SurfaceDesc,
        traits: Traits,
    ) -> SurfaceId {
        let is_level = matches!(container, Container::Texture(_));
        let bytes = if is_level { 0 } else { footprint(desc.format, desc.size(), desc.multisample) };
        self.memory += bytes;
        let pixels = self.gpu.engine.create(desc.format.storage(), desc.size());
        let counts = Counts::new(desc.pool == Pool::DEFAULT);
        let (lock, staging) = (None, Vec::new());
        self.surfaces.insert(Surface { counts, device, container, desc, traits, pixels, bytes, lock, staging })
    }

    /// A buffer that its chain keeps alive.
    pub(super) fn new_back_buffer(&mut self, chain: ChainId, params: &PresentParameters) -> SurfaceId {
        let traits = Traits {
            lockable: params.flags.contains(PresentFlags::LOCKABLE_BACKBUFFER),
            protected: params.flags.contains(PresentFlags::RESTRICTED_CONTENT),
            discardable: false,
        };
        let desc = describe_like(params, params.format, Usage::RENDERTARGET);
        let buffer = self.new_surface(self.chains[chain].device, Container::Chain(chain), desc, traits);
        self.pin(Object::Surface(buffer));
        buffer
    }

    pub(super) fn new_auto_depth(&mut self, device: DeviceId, params: &PresentParameters) -> SurfaceId {
        let desc = describe_like(params, params.depth_format, Usage::DEPTHSTENCIL);
        self.new_surface(device, Container::Device, desc, depth_traits(desc.format))
    }

    pub(super) fn destroy_surface(&mut self, id: SurfaceId) {
        if let Some(surface) = self.surfaces.remove(id) {
            self.memory -= surface.bytes;
            self.gpu.engine.destroy(surface.pixels);
        }
    }

    /// The surface that an argument of one of `device`'s methods names.
    pub(super) fn surface_argument(&self, device: DeviceId, handle: Handle) -> Result<SurfaceId> {
        let Some(Object::Surface(id)) = self.object(handle) else {
            return Err(invalid("a surface argument is NULL, destroyed or no surface"));
        };
        require(self.surfaces[id].device == device, "the surface belongs to another device").map(|()| id)
    }

    /// As [`Self::surface_argument`], for a fill or a copy.
    pub(super) fn idle_surface(&self, device: DeviceId, handle: Handle) -> Result<&Surface> {
        let surface = &self.surfaces[self.surface_argument(device, handle)?];
        forbid(surface.lock.is_some(), "the surface is locked or has a DC").map(|()| surface)
    }
}
