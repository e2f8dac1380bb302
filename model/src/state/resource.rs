//! Surfaces, and the other things that a device makes.

use flipcheck_api::{ChannelType, Format, LockFlags, MultiSample, Pool, Rect, Size, SurfaceDesc, Usage};

use super::{Chain, Device, Id};

use crate::contents::Contents;

/// An `IDirect3DSurface9`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Surface {
    /// Its reference count, unless it is a texture's level.
    pub references: u32,
    /// Its device.
    pub device: Id<Device>,
    /// What it is part of.
    pub origin: Origin,
    /// Its description.
    pub desc: SurfaceDesc,
    /// Whether a render target was made lockable.
    pub lockable: bool,
    /// Whether a depth surface was made with `Discard`.
    pub discardable: bool,
    /// Whether it was made as a back buffer of a RESTRICTED_CONTENT chain.
    pub restricted: bool,
    /// Its pixels. They mean nothing in the DEFAULT pool of a device that is not sound.
    pub contents: Contents,
    /// Whether discarded depth was cleared to a constant, and nothing has written it since.
    pub debug_cleared: bool,

    /// Whether the program has direct access to it.
    pub access: Option<Access>,
}

/// What a surface is part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    /// It is a back buffer.
    Chain(Id<Chain>),
    /// It is the automatic depth-stencil surface.
    AutoDepth,
    /// It is a texture's level.
    Level(Id<Resource>),
    /// It was created alone, or left behind by a reset.
    Alone,
    /// It is the back buffer of a chain that has been released.
    Abandoned,
}

/// A program's direct access to a surface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// Between `LockRect` and `UnlockRect`.
    Lock {
        /// The rectangle, if it is one that can be read and written.
        rect: Option<Rect>,
        /// The lock's flags.
        flags: LockFlags,
        /// Whether the device has used the surface meanwhile, after which nobody knows what the memory is.
        disturbed: bool,
    },
    /// Between `GetDC` and `ReleaseDC`.
    Dc,
}

/// A child of a device that is neither a chain nor a surface.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Resource {
    /// Its reference count.
    pub references: u32,
    /// Its device.
    pub device: Id<Device>,
    /// What it is.
    pub kind: Kind,
    /// Roughly the bytes that it takes.
    pub bytes: u64,
}

/// The kinds of [`Resource`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A two-dimensional texture.
    Texture {
        /// Its top level.
        desc: SurfaceDesc,
        /// Each level's surface, once the program has asked for it.
        levels: Vec<Option<Id<Surface>>>,
    },
    /// A cube or volume texture.
    OtherTexture(Pool),
    /// A vertex or index buffer.
    Buffer(Pool),
    /// A state block.
    StateBlock,
    /// A query.
    Query,
    /// An authenticated channel.
    Channel(ChannelType),
}

impl Surface {
    /// A surface that nobody holds, whose pixels are unknown.
    pub(crate) fn new(device: Id<Device>, origin: Origin, desc: SurfaceDesc) -> Self {
        Self {
            references: 0,
            device,
            origin,
            desc,
            lockable: false,
            discardable: false,
            restricted: false,
            contents: Contents::unknown(desc.size(), desc.format),
            debug_cleared: false,

            access: None,
        }
    }

    /// The whole of it.
    pub const fn rect(&self) -> Rect {
        self.desc.size().rect()
    }

    /// Whether it can be a render target.
    pub const fn is_target(&self) -> bool {
        self.desc.usage.contains(Usage::RENDERTARGET)
    }

    /// Whether it can be the depth-stencil surface.
    pub const fn is_depth(&self) -> bool {
        self.desc.usage.contains(Usage::DEPTHSTENCIL)
    }

    /// Whether it is an off-screen plain surface.
    pub fn is_plain(&self) -> bool {
        !self.is_target() && !self.is_depth() && !matches!(self.origin, Origin::Level(_))
    }

    /// Whether it is in the DEFAULT pool.
    pub fn in_video_memory(&self) -> bool {
        self.desc.pool == Pool::DEFAULT
    }

    /// Whether it has several samples to a pixel.
    pub fn is_multisampled(&self) -> bool {
        self.desc.multisample != MultiSample::NONE
    }

    /// Whether its pixels are YCbCr.
    pub fn is_yuv(&self) -> bool {
        Format::YUV.contains(&self.desc.format)
    }

    /// Whether its format is one that the model knows nothing about, such as a compressed or floating-point one.
    pub const fn is_exotic(&self) -> bool {
        self.desc.format.bytes_per_pixel().is_none()
    }

    pub(crate) fn bytes(&self) -> u64 {
        if matches!(self.origin, Origin::Level(_)) {
            0
        } else {
            estimate_bytes(self.desc.size(), self.desc.multisample, 1)
        }
    }
}

/// What `copies` surfaces may take, never counted as so much that a sum of them overflows.
pub(crate) fn estimate_bytes(size: Size, multisample: MultiSample, copies: u32) -> u64 {
    let per_pixel = 4 * u64::from(multisample.0.clamp(1, 16)) * u64::from(copies);
    size.area().saturating_mul(per_pixel).min(1 << 40)
}

impl Resource {
    /// The pool that it is in, if it has one.
    pub const fn pool(&self) -> Option<Pool> {
        match self.kind {
            Kind::Texture { desc: SurfaceDesc { pool, .. }, .. } | Kind::OtherTexture(pool) | Kind::Buffer(pool) => {
                Some(pool)
            }
            _ => None,
        }
    }

    /// The surfaces of its levels, as far as they exist.
    pub fn surfaces(&self) -> impl Iterator<Item = Id<Surface>> {
        let levels = if let Kind::Texture { levels, .. } = &self.kind { levels.as_slice() } else { &[] };
        levels.iter().flatten().copied()
    }
}
