//! Creating surfaces, textures, buffers, state blocks and queries.

use flipcheck_api::{
    Color, Format, HResult, Method, Pool, QueryType, ResourceType, Sampling, Size, StateBlockType, SurfaceDesc,
    SurfaceShape, Usage,
};

use super::depth::is_lockable_depth;
use super::params::splits_blocks;
use super::{Done, Step};
use crate::state::{Device, Health, Id, Kind, Object, Origin, Resource, Surface, estimate_bytes};
use crate::{Codes, Question, Rule};

/// The arguments that few callers of a surface creator use.
#[derive(Clone, Copy)]
pub(super) struct Special {
    pub(super) shared: bool,
    pub(super) usage: Usage,
}

fn describe(shape: SurfaceShape, usage: Usage, pool: Pool, sampling: Sampling) -> SurfaceDesc {
    let (SurfaceShape { width, height, format }, Sampling { multisample, quality }) = (shape, sampling);
    SurfaceDesc { format, kind: ResourceType::SURFACE, usage, pool, multisample, quality, width, height }
}

impl Step<'_> {
    pub(super) fn create_render_target(
        &mut self,
        device: Id<Device>,
        shape: SurfaceShape,
        sampling: Sampling,
        lockable: bool,
        special: Special,
    ) -> Done<Object> {
        self.check_target_format(shape.format);
        self.check_lockable_sampling(lockable, sampling.multisample);
        let desc = describe(shape, Usage::RENDERTARGET | special.usage, Pool::DEFAULT, sampling);
        let mut surface = Surface { lockable, ..Surface::new(device, Origin::Alone, desc) };
        self.check_surface(&surface, special)?;
        if self.note_if(surface.is_multisampled(), Rule::RtZero) {
            surface.contents = surface.contents.filled(surface.rect(), Color(0), Rule::RtZero);
        }
        self.hand_out_surface(surface)
    }

    pub(super) fn create_depth_stencil(
        &mut self,
        device: Id<Device>,
        shape: SurfaceShape,
        sampling: Sampling,
        discardable: bool,
        special: Special,
    ) -> Done<Object> {
        self.note(Rule::DsCreate);
        self.check_depth_format(self.state.devices[device].ex, shape.format, Rule::DsCreate);
        self.must_not(discardable && is_lockable_depth(shape.format), Question::DiscardLockableSurface);
        let desc = describe(shape, Usage::DEPTHSTENCIL | special.usage, Pool::DEFAULT, sampling);
        let surface = Surface { discardable, ..Surface::new(device, Origin::Alone, desc) };
        self.may_fail(surface.is_multisampled() && is_lockable_depth(shape.format), Rule::LockMsaa, Codes::REFUSAL);
        self.check_surface(&surface, special)?;
        self.hand_out_surface(surface)
    }

    pub(super) fn create_plain_surface(
        &mut self,
        device: Id<Device>,
        shape: SurfaceShape,
        pool: Pool,
        special: Special,
    ) -> Done<Object> {
        self.invalid(pool == Pool::MANAGED, Rule::ResourceManagedPlain);
        let described = Format::BACK_BUFFERS.contains(&shape.format) || Format::YUV.contains(&shape.format);
        let listed = self.hardware.plain_formats.contains(&shape.format);
        // Other pools may hold formats that the hardware lacks, and may lack the YUV formats that only the driver knows.
        let is_sure =
            if pool == Pool::DEFAULT { listed } else { listed && Format::BACK_BUFFERS.contains(&shape.format) };
        self.lacks(described && !listed && pool == Pool::DEFAULT, Rule::ResourceCreate, Codes::REFUSAL);
        let odd_nv12 = shape.format == Format::NV12 && splits_blocks(shape.format, shape.size());
        self.may_fail(!is_sure || odd_nv12, Rule::ResourceCreate, Codes::REFUSAL);
        let surface = Surface::new(device, Origin::Alone, describe(shape, special.usage, pool, Sampling::default()));
        self.check_surface(&surface, special)?;
        self.hand_out_surface(surface)
    }

    fn check_target_format(&mut self, format: Format) {
        let listed = self.hardware.render_formats.contains(&format);
        self.refuse(Format::DEPTH_STENCILS.contains(&format), Rule::ResourceCreate);
        self.lacks(Format::BACK_BUFFERS.contains(&format) && !listed, Rule::ResourceCreate, Codes::REFUSAL);
        self.may_fail(!listed, Rule::ResourceCreate, Codes::REFUSAL);
    }

    fn check_surface(&mut self, surface: &Surface, special: Special) -> Done {
        let desc = &surface.desc;
        self.check_sampling(desc.multisample, desc.quality, Codes::INVALID_CALL);
        self.invalid(
            special.usage.intersects(Usage::RENDERTARGET | Usage::DEPTHSTENCIL | Usage::DYNAMIC),
            Rule::ResourceUsage,
        );
        self.may_fail(special.usage != Usage::EMPTY, Rule::ResourceUsage, Codes::REFUSAL);
        let ex = self.state.devices[surface.device].ex;
        self.refuse_with(special.shared && !ex, Rule::ResourceShared, Codes::INVALID_CALL | HResult::E_NOTIMPL);
        self.may_fail(special.shared, Rule::ResourceShared, Codes::REFUSAL);
        self.check_storage(surface.device, desc, 1);
        self.check()
    }

    /// Collects the faults of making `copies` surfaces like `desc`.
    fn check_storage(&mut self, device: Id<Device>, desc: &SurfaceDesc, copies: u32) {
        self.refuse(desc.size().area() == 0 || desc.format == Format::UNKNOWN, Rule::ResourceCreate);
        self.check_size(desc.size());
        self.check_pool(device, desc.pool, desc.usage, estimate_bytes(desc.size(), desc.multisample, copies));
    }

    pub(super) fn check_size(&mut self, size: Size) {
        // A real driver's limit is for textures, and other surfaces may pass it.
        let too_large = size.width.max(size.height) > self.hardware.max_extent;
        self.fail(too_large && self.is_virtual(), Rule::ResourceLimits, Codes::REFUSAL);
        self.may_fail(too_large, Rule::ResourceLimits, Codes::REFUSAL);
    }

    fn check_pool(&mut self, device: Id<Device>, pool: Pool, usage: Usage, bytes: u64) {
        let (ex, in_video_memory) = (self.state.devices[device].ex, pool == Pool::DEFAULT);
        // 9Ex has an undocumented pool that stands in for MANAGED, and wrappers use it.
        self.refuse(pool > Pool::SCRATCH && !self.is_recorded(), Rule::ResourceCreate);
        self.invalid(ex && pool == Pool::MANAGED, Rule::ExNoManaged);
        self.refuse(
            usage.intersects(Usage::RENDERTARGET | Usage::DEPTHSTENCIL) && !in_video_memory,
            Rule::ResourceCreate,
        );
        self.refuse(usage.contains(Usage::DYNAMIC) && pool == Pool::MANAGED, Rule::ResourceCreate);
        let full =
            in_video_memory && self.state.world.pressure && !ex && self.state.devices[device].health == Health::Sound;
        self.fail(full, Rule::ResourceLimits, HResult::OUTOFVIDEOMEMORY);
        self.check_memory(bytes, in_video_memory || pool == Pool::MANAGED);
        self.check_allocator(device);
    }

    fn hand_out_surface(&mut self, surface: Surface) -> Done<Object> {
        let id = self.add_surface(surface);
        self.hand_out(Rule::ResourceCreate, Object::Surface(id))
    }

    pub(super) fn create_resource(&mut self, device: Id<Device>, method: &Method) -> Done<Object> {
        let (kind, bytes) = match *method {
            Method::CreateTexture { shape, levels, usage, pool } => {
                let desc = describe(shape, usage, pool, Sampling::default());
                let levels = self.check_texture(device, &desc, levels, 2);
                (
                    Kind::Texture { desc, levels: vec![None; levels as usize] },
                    estimate_bytes(desc.size(), desc.multisample, 2),
                )
            }
            Method::CreateCubeTexture { edge, levels, usage, format, pool } => {
                let desc =
                    describe(SurfaceShape { width: edge, height: edge, format }, usage, pool, Sampling::default());
                self.check_texture(device, &desc, levels, 8);
                self.may_fail(!is_everyday(&desc), Rule::ResourceCreate, Codes::REFUSAL);
                (Kind::OtherTexture(pool), estimate_bytes(desc.size(), desc.multisample, 8))
            }
            Method::CreateVolumeTexture { shape, depth, levels, usage, pool } => {
                let (desc, slices) = (describe(shape, usage, pool, Sampling::default()), depth.saturating_mul(2));
                self.check_texture(device, &desc, levels, slices);
                self.refuse(depth == 0, Rule::ResourceCreate);
                let large = shape.width.max(shape.height).max(depth) > SUREST_VOLUME_EXTENT;
                self.may_fail(large || !is_everyday(&desc), Rule::ResourceCreate, Codes::REFUSAL);
                (Kind::OtherTexture(pool), estimate_bytes(desc.size(), desc.multisample, slices))
            }
            Method::CreateVertexBuffer { length, usage, fvf, pool } => {
                self.check_buffer(device, length, usage, pool, fvf == 0)
            }
            Method::CreateIndexBuffer { length, usage, format, pool } => {
                let is_plain = matches!(format, Format::INDEX16 | Format::INDEX32) && length.is_multiple_of(4);
                self.check_buffer(device, length, usage, pool, is_plain)
            }
            Method::CreateStateBlock { kind } => {
                self.refuse(StateBlockType::NAMES.name_of(kind.0).is_none(), Rule::ResourceCreate);
                self.check_allocator(device);
                self.check_memory(0, false);
                (Kind::StateBlock, 0)
            }
            Method::CreateQuery { kind } => {
                self.may_fail(kind != QueryType::EVENT || self.is_recorded(), Rule::ResourceCreate, Codes::REFUSAL);
                self.check_allocator(device);
                (Kind::Query, 0)
            }
            _ => return self.no_such_method(),
        };
        self.add_resource(Rule::ResourceCreate, device, kind, bytes)
    }

    pub(super) fn add_resource(&mut self, rule: Rule, device: Id<Device>, kind: Kind, bytes: u64) -> Done<Object> {
        self.check()?;
        self.state.bytes += bytes;
        let id = self.state.resources.insert(Resource { references: 0, device, kind, bytes });
        self.hand_out(rule, Object::Resource(id))
    }

    /// Collects a texture's faults, and gives its number of levels.
    fn check_texture(&mut self, device: Id<Device>, desc: &SurfaceDesc, levels: u32, copies: u32) -> u32 {
        self.check_storage(device, desc, copies);
        if desc.usage.contains(Usage::RENDERTARGET) {
            self.check_target_format(desc.format);
        }
        let ordinary_format = matches!(desc.format, Format::X8R8G8B8 | Format::A8R8G8B8 | Format::R5G6B5)
            && self.hardware.plain_formats.contains(&desc.format);
        let ordinary_usage = match desc.usage {
            Usage::EMPTY | Usage::RENDERTARGET => true,
            Usage::DYNAMIC => desc.pool != Pool::SCRATCH,
            _ => false,
        };
        let most = u32::BITS - desc.width.max(desc.height).leading_zeros();
        self.may_fail(!ordinary_format || !ordinary_usage || levels > most, Rule::ResourceCreate, Codes::REFUSAL);
        if levels == 0 { most } else { levels.min(most) }
    }

    fn check_buffer(
        &mut self,
        device: Id<Device>,
        length: u32,
        usage: Usage,
        pool: Pool,
        is_plain: bool,
    ) -> (Kind, u64) {
        self.check_pool(device, pool, usage, length.into());
        let ordinary =
            is_plain && length > 0 && pool != Pool::SCRATCH && (Usage::DYNAMIC | Usage::WRITEONLY).contains(usage);
        self.may_fail(!ordinary, Rule::ResourceCreate, Codes::REFUSAL);
        (Kind::Buffer(pool), length.into())
    }

    pub(super) fn get_surface_level(
        &mut self,
        id: Id<Resource>,
        top: &SurfaceDesc,
        levels: &[Option<Id<Surface>>],
        level: u32,
    ) -> Done<Object> {
        // Programs ask until this fails, so it is nobody's fault.
        let Some(&known) = levels.get(level as usize) else {
            return self.stop(Rule::ResourceLevel, HResult::INVALIDCALL);
        };
        self.may_fail(level > 0 && top.usage.contains(Usage::AUTOGENMIPMAP), Rule::ResourceLevel, HResult::INVALIDCALL);
        self.check()?;
        let surface = known.unwrap_or_else(|| {
            let desc = SurfaceDesc { width: (top.width >> level).max(1), height: (top.height >> level).max(1), ..*top };
            let surface = self.add_surface(Surface::new(self.state.resources[id].device, Origin::Level(id), desc));
            if let Kind::Texture { levels, .. } = &mut self.state.resources[id].kind {
                levels[level as usize] = Some(surface);
            }
            surface
        });
        self.hand_out(Rule::ResourceLevel, Object::Surface(surface))
    }
}

/// The hardware's description has no limit for volumes, and every device that has them reaches this one.
const SUREST_VOLUME_EXTENT: u32 = 256;

/// Whether every device can make a cube or volume texture like this.
fn is_everyday(desc: &SurfaceDesc) -> bool {
    desc.usage == Usage::EMPTY && desc.format == Format::A8R8G8B8
}
