//! Moves that create surfaces and the other resources, and that find one to work on.

use flipcheck_api::{Format, Handle, Method, Pool, QueryType, StateBlockType, SurfaceDesc, Usage};

use super::values::shape;
use super::{Generator, Kind};

/// With more references than this, a move that would create something releases something instead.
const MOST_HELD: usize = 14;

impl Generator<'_, '_> {
    /// A held surface of the current device that is `wanted`, or as misuse any surface at all.
    pub(super) fn surface(&mut self, wanted: impl Fn(&SurfaceDesc) -> bool) -> Option<Handle> {
        let (device, any) = (self.device, self.wrong());
        self.held_where(|scene, held| {
            scene.surface(held).is_some_and(|desc| any || (wanted(&desc) && scene.same_device(held, device)))
        })
    }

    pub(super) fn surface_or_back_buffer(&mut self, wanted: impl Fn(&SurfaceDesc) -> bool) -> Option<Handle> {
        let held = self.surface(wanted).filter(|_| !self.dice.one_in(8));
        held.or_else(|| self.back_buffer(self.device))
    }

    /// Any back buffer of a device or a swap chain.
    pub(super) fn back_buffer(&mut self, presenter: Handle) -> Option<Handle> {
        let count = self.scene().parameters(presenter)?.count;
        let index = if self.wrong() { count } else { self.dice.below(count) };
        self.back_buffer_at(presenter, index)
    }

    pub(super) fn next_back_buffer(&mut self, presenter: Handle) -> Option<Handle> {
        self.back_buffer_at(presenter, 0)
    }

    fn back_buffer_at(&mut self, presenter: Handle, index: u32) -> Option<Handle> {
        let buffer = self.scene().back_buffer(presenter, index);
        let held = buffer.and_then(|buffer| self.held_where(|scene, held| scene.0.named(held) == Some(buffer)));
        held.or_else(|| self.get(presenter, Method::GetBackBuffer { chain: 0, index, stereo: 0 }))
    }

    pub(super) fn plain_format(&mut self) -> Format {
        match self.dice.below(8) {
            0 | 1 => self.dice.of(&Format::YUV),
            2 if self.wrong() => self.any_format(),
            _ => self.color_format(),
        }
    }

    /// The usage for a 9Ex creator, if this creation is to use one.
    fn extended_usage(&mut self) -> Option<Usage> {
        let extended = self.scene().is_ex(self.device) && self.dice.one_in(3);
        let restricted =
            Usage::RESTRICTED_CONTENT | Usage::RESTRICT_SHARED_RESOURCE | Usage::RESTRICT_SHARED_RESOURCE_DRIVER;
        let possible = if self.wrong() { Usage::ALL } else { restricted };
        extended.then(|| Usage(self.dice.bits(possible.0, 4)))
    }

    fn shared(&mut self) -> bool {
        self.dice.one_in(8) && (self.scene().is_ex(self.device) || self.wrong())
    }

    pub(super) fn create_render_target(&mut self) -> Option<Handle> {
        let (shape, sampling) = (shape(self.size(), self.color_format()), self.sampling());
        let lockable = self.dice.one_in(3) && (sampling.multisample.0 == 0 || self.wrong());
        let shared = self.shared();
        let method = match self.extended_usage() {
            Some(usage) => Method::CreateRenderTargetEx { shape, sampling, lockable, shared, usage },
            None => Method::CreateRenderTarget { shape, sampling, lockable, shared },
        };
        self.get(self.device, method)
    }

    pub(super) fn create_depth_stencil(&mut self) -> Option<Handle> {
        let (shape, sampling) = (shape(self.size(), self.depth_format()), self.sampling());
        let (discard, shared) = (self.dice.one_in(3), self.shared());
        let method = match self.extended_usage() {
            Some(usage) => Method::CreateDepthStencilSurfaceEx { shape, sampling, discard, shared, usage },
            None => Method::CreateDepthStencilSurface { shape, sampling, discard, shared },
        };
        self.get(self.device, method)
    }

    fn create_plain(&mut self) -> Option<Handle> {
        let format = if self.dice.one_in(12) { self.depth_format() } else { self.plain_format() };
        let (shape, shared) = (shape(self.size_for(format), format), self.shared());
        let pools = [Pool::DEFAULT, Pool::DEFAULT, Pool::SYSTEMMEM, Pool::SCRATCH];
        let pool = if self.wrong() { Pool::MANAGED } else { self.dice.of(&pools) };
        let method = match self.extended_usage() {
            Some(usage) => Method::CreateOffscreenPlainSurfaceEx { shape, pool, shared, usage },
            None => Method::CreateOffscreenPlainSurface { shape, pool, shared },
        };
        self.get(self.device, method)
    }

    fn pool(&mut self) -> Pool {
        if self.dice.one_in(2) { Pool::DEFAULT } else { Pool(self.dice.below(4)) }
    }

    fn texture_usage(&mut self, pool: Pool) -> Usage {
        let possible = [Usage::EMPTY, Usage::RENDERTARGET, Usage::RENDERTARGET, Usage::DYNAMIC];
        if pool == Pool::DEFAULT || self.wrong() { self.dice.of(&possible) } else { Usage::EMPTY }
    }

    fn create_texture_level(&mut self) -> Option<Handle> {
        let pool = self.pool();
        let (usage, format) = match self.dice.below(10) {
            0 => (Usage::DEPTHSTENCIL, self.depth_format()),
            _ => (self.texture_usage(pool), self.color_format()),
        };
        let (shape, levels) = (shape(self.size(), format), self.dice.of(&[1, 1, 0, 2]));
        let texture = self.get(self.device, Method::CreateTexture { shape, levels, usage, pool })?;
        let level = if self.dice.one_in(4) { self.dice.between(1, 4) } else { 0 };
        self.get(texture, Method::GetSurfaceLevel { level })
    }

    pub(super) fn create_surface(&mut self) -> Option<()> {
        if self.session.held().len() > MOST_HELD {
            return self.release();
        }
        let surface = match self.dice.below(8) {
            0 | 1 => self.create_render_target(),
            2 => self.create_depth_stencil(),
            3..6 => self.create_plain(),
            _ => self.create_texture_level(),
        }?;
        if self.dice.one_in(4) { self.call(surface, Method::GetDesc) } else { self.maybe_read_back(surface) }
    }

    /// Creates something that holds no pixels, but can block a reset.
    pub(super) fn create_resource(&mut self) -> Option<()> {
        if self.session.held().len() > MOST_HELD {
            return self.release();
        }
        let (pool, format, size) = (self.pool(), self.color_format(), self.size());
        let (levels, length) = (self.dice.below(3), self.dice.between(1, 64) * 4);
        let buffer_usage = self.dice.of(&[Usage::EMPTY, Usage::WRITEONLY, Usage::DYNAMIC]);
        let method = match self.dice.below(8) {
            0 => Method::CreateCubeTexture { edge: size.height, levels, usage: self.texture_usage(pool), format, pool },
            1 => {
                Method::CreateVolumeTexture { shape: shape(size, format), depth: 2, levels, usage: Usage::EMPTY, pool }
            }
            2 => Method::CreateVertexBuffer { length, usage: buffer_usage, fvf: 0, pool },
            3 => {
                let format = self.dice.of(&[Format::INDEX16, Format::INDEX32]);
                Method::CreateIndexBuffer { length, usage: buffer_usage, format, pool }
            }
            4 | 5 => Method::CreateStateBlock { kind: StateBlockType(self.dice.between(1, 3)) },
            _ => match self.held(|kind| kind == Kind::Query) {
                Some(query) => return self.call(query, Method::GetData),
                None => Method::CreateQuery { kind: self.dice.of(&[QueryType::EVENT, QueryType::OCCLUSION]) },
            },
        };
        self.get(self.device, method).map(drop)
    }
}
