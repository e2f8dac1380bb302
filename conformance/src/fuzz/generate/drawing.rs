//! Moves that write pixels, and that set the state which decides where they go.

use flipcheck_api::{
    ClearFlags, Filter, Float, Format, Handle, LockFlags, Method, Pool, Rect, RenderState, Size, SurfaceDesc, Usage,
    Viewport,
};

use super::Generator;
use super::values::shape;

fn is_target(surface: &SurfaceDesc) -> bool {
    surface.usage.contains(Usage::RENDERTARGET)
}

fn is_depth(surface: &SurfaceDesc) -> bool {
    surface.usage.contains(Usage::DEPTHSTENCIL)
}

fn is_color_in_video_memory(surface: &SurfaceDesc) -> bool {
    surface.pool == Pool::DEFAULT && !is_depth(surface)
}

impl Generator<'_, '_> {
    /// Gives the next frame its own colours and, if `detailed`, a picture that shows a shift, a turn or a stretch.
    pub(super) fn paint_back_buffer(&mut self, presenter: Handle, detailed: bool) -> Option<()> {
        let params = self.scene().parameters(presenter)?;
        let yuv = Format::YUV.contains(&params.format);
        if presenter == self.device && !yuv && self.dice.one_in(if detailed { 4 } else { 2 }) {
            self.clear_with(None, ClearFlags::TARGET)?;
            let rects = detailed.then(|| vec![self.rect_in(params.size())])?;
            return self.clear_with(Some(rects), ClearFlags::TARGET);
        }
        let back = self.next_back_buffer(presenter)?;
        if yuv || (detailed && self.dice.one_in(2)) {
            return self.fill_with_noise(back);
        }
        self.fill(back, None)?;
        let rect = detailed.then(|| self.rect_in(params.size()))?;
        self.fill(back, Some(rect))
    }

    fn fill(&mut self, surface: Handle, rect: Option<Rect>) -> Option<()> {
        let color = self.color();
        self.ask(Method::ColorFill { surface, rect, color })
    }

    fn fill_with_noise(&mut self, dest: Handle) -> Option<()> {
        let desc = self.scene().surface(dest)?;
        if self.scene().is_lockable(dest) {
            return self.write(dest, None);
        }
        let source = self.staging(desc.size(), desc.format)?;
        self.write(source, None)?;
        self.ask(Method::UpdateSurface { source, source_rect: None, dest, dest_point: Default::default() })
    }

    fn write(&mut self, surface: Handle, rect: Option<Rect>) -> Option<()> {
        self.call(surface, Method::LockRect { rect, flags: LockFlags::EMPTY })?;
        let pattern = self.pattern();
        self.call(surface, Method::Write { pattern });
        self.call(surface, Method::UnlockRect)
    }

    fn clear_with(&mut self, rects: Option<Vec<Rect>>, flags: ClearFlags) -> Option<()> {
        let mut z = Float::default();
        let mut stencil = 0;
        if flags != ClearFlags::TARGET {
            (z, stencil) = (Float::new(self.dice.below(17) as f32 / 16.0), self.dice.below(512));
        }
        let color = self.color();
        self.ask(Method::Clear { rects, flags, color, z, stencil, wrong_count: false })
    }

    pub(super) fn clear(&mut self) -> Option<()> {
        let size = self.style.size;
        let rects = self.dice.one_in(2).then(|| (0..self.dice.between(1, 3)).map(|_| self.rect_over(size)).collect());
        let deep = self.scene().has_depth(self.device) || self.dice.one_in(8);
        let flags = if deep { ClearFlags(self.dice.between(1, 7)) } else { ClearFlags::TARGET };
        self.clear_with(rects, flags)?;
        if !self.dice.one_in(2) {
            return None;
        }
        if flags != ClearFlags::TARGET && !self.dice.one_in(4) {
            return self.look_at_depth();
        }
        let index = if self.dice.one_in(6) { 1 } else { 0 };
        let target = self.get(self.device, Method::GetRenderTarget { index })?;
        self.read_back(target);
        self.call(target, Method::Release)
    }

    pub(super) fn color_fill(&mut self) -> Option<()> {
        let surface = self.surface_or_back_buffer(is_color_in_video_memory)?;
        let rect = self.part_of(self.scene().surface(surface)?.size());
        self.fill(surface, rect)?;
        self.maybe_read_back(surface)
    }

    pub(super) fn stretch(&mut self) -> Option<()> {
        let (source, dest) = self.stretch_pair()?;
        let (from, to) = (self.scene().surface(source)?, self.scene().surface(dest)?);
        let (source_rect, dest_rect) = match self.dice.below(4) {
            _ if is_depth(&from) && !self.wrong() => (None, None),
            0 => (None, None),
            1 if is_target(&to) => (self.part_of(from.size()), self.part_of(to.size())),
            _ => {
                let (source, dest) = self.twin_rects(from.size(), to.size());
                (Some(source), Some(dest))
            }
        };
        let filter = Filter(self.dice.below(3));
        self.ask(Method::StretchRect { source, source_rect, dest, dest_rect, filter })?;
        self.dice.one_in(2).then(|| self.read_back(dest))?
    }

    fn stretch_pair(&mut self) -> Option<(Handle, Handle)> {
        let source = match self.dice.below(8) {
            0 if self.scene().has_depth(self.device) => {
                return Some((self.surface(is_depth)?, self.surface(is_depth)?));
            }
            0..3 => self.noisy_source(Pool::DEFAULT, None)?,
            _ => self.surface_or_back_buffer(is_color_in_video_memory)?,
        };
        let wanted = if self.dice.one_in(4) { is_color_in_video_memory } else { is_target };
        let dest = self.surface_or_back_buffer(wanted)?;
        if dest == source && !self.dice.one_in(4) {
            return Some((source, self.create_render_target()?));
        }
        Some((source, dest))
    }

    /// A new plain surface in which no two pixels are alike.
    fn noisy_source(&mut self, pool: Pool, format: Option<Format>) -> Option<Handle> {
        let format = format.unwrap_or_else(|| self.plain_format());
        let shape = shape(self.size_for(format), format);
        let source = self.get(self.device, Method::CreateOffscreenPlainSurface { shape, pool, shared: false })?;
        self.write(source, None).map(|()| source)
    }

    pub(super) fn update(&mut self) -> Option<()> {
        let any_kind = self.dice.one_in(8);
        let dest = self.surface_or_back_buffer(|surface| any_kind || is_color_in_video_memory(surface))?;
        let to = self.scene().surface(dest)?;
        let format = if is_depth(&to) { self.depth_format() } else { to.format };
        let held = self.surface(|surface| surface.pool == Pool::SYSTEMMEM && surface.format == format);
        let source = held.or_else(|| self.noisy_source(Pool::SYSTEMMEM, Some(format)))?;
        let (from, to) = self.twin_rects(self.scene().surface(source)?.size(), to.size());
        let source_rect = if self.wrong() { self.part_of(self.style.size) } else { Some(from) };
        self.ask(Method::UpdateSurface { source, source_rect, dest, dest_point: to.origin() })?;
        self.dice.one_in(2).then(|| self.read_back(dest))?
    }

    /// Now and then the lock is left open, for later moves to meet.
    pub(super) fn lock(&mut self) -> Option<()> {
        let surface = self.surface_or_back_buffer(|_| true)?;
        if self.scene().is_locked(surface) != self.wrong() {
            return self.call(surface, Method::UnlockRect);
        }
        let rect = self.part_of(self.scene().surface(surface)?.size());
        let flags = LockFlags(self.dice.bits(LockFlags::ALL.0, 8));
        self.call(surface, Method::LockRect { rect, flags })?;
        let readable = flags.contains(LockFlags::READONLY) || self.dice.one_in(4);
        let access = if readable { Method::Read } else { Method::Write { pattern: self.pattern() } };
        self.call(surface, access);
        (!self.dice.one_in(5)).then(|| self.call(surface, Method::UnlockRect))??;
        self.maybe_read_back(surface)
    }

    pub(super) fn device_context(&mut self) -> Option<()> {
        let surface = self.surface_or_back_buffer(|_| true)?;
        if self.scene().has_dc(surface) == self.wrong() {
            self.call(surface, Method::GetDC)?;
            self.dice.one_in(2).then_some(())?;
        }
        self.call(surface, Method::ReleaseDC)
    }

    pub(super) fn bind_target(&mut self) -> Option<()> {
        let index = if self.dice.one_in(4) { self.dice.between(1, self.session.hardware().render_targets) } else { 0 };
        let surface = match self.dice.below(6) {
            0 if index > 0 || self.wrong() => Handle::NULL,
            1 => self.create_render_target()?,
            2 => return self.get(self.device, Method::GetRenderTarget { index }).map(drop),
            3 => self.next_back_buffer(self.device)?,
            _ => self.surface_or_back_buffer(is_target)?,
        };
        self.ask(Method::SetRenderTarget { index, surface })?;
        self.dice.one_in(2).then(|| self.clear())?
    }

    pub(super) fn bind_depth(&mut self) -> Option<()> {
        let surface = match self.dice.below(8) {
            0 => Handle::NULL,
            1 => self.create_depth_stencil()?,
            2 => return self.get(self.device, Method::GetDepthStencilSurface).map(drop),
            _ => self.surface(is_depth).or_else(|| self.create_depth_stencil())?,
        };
        self.ask(Method::SetDepthStencilSurface { surface })?;
        if self.dice.one_in(2) { self.clear() } else { self.look_at_depth() }
    }

    pub(super) fn render_state(&mut self) -> Option<()> {
        let size = self.scene().parameters(self.device).map_or(Size::new(1, 1), |params| params.size());
        let state = RenderState(self.dice.of(RenderState::NAMES.entries).1);
        let method = match self.dice.below(12) {
            0 | 1 => Method::SetViewport { viewport: self.viewport(size) },
            2 | 3 => Method::SetScissorRect { rect: Some(self.rect_over(size)) },
            4 => Method::SetRenderState { state: RenderState::SCISSORTESTENABLE, value: 1 },
            5..8 => Method::SetRenderState { state, value: self.dice.of(&[0, 1, 1, 7]) },
            8 | 9 => Method::GetRenderState { state },
            10 => Method::GetViewport,
            _ => Method::GetScissorRect,
        };
        self.ask(method)?;
        self.dice.one_in(3).then(|| self.clear())?
    }

    fn viewport(&mut self, size: Size) -> Viewport {
        let rect = self.rect_in(size);
        let (min_z, max_z) = self.dice.of(&[(0.0, 1.0), (0.25, 0.5), (2.0, 3.0)]);
        let Size { width, height } = if self.wrong() { self.size() } else { rect.size() };
        let (min_z, max_z) = (Float::new(min_z), Float::new(max_z));
        Viewport { x: rect.left as u32, y: rect.top as u32, width, height, min_z, max_z }
    }

    /// Now and then the scene is left open, for later moves to meet.
    pub(super) fn draw(&mut self) -> Option<()> {
        if self.scene().in_scene(self.device) == self.wrong() {
            self.ask(Method::BeginScene);
        }
        if self.dice.one_in(2) {
            self.ask(Method::DrawPrimitive);
        }
        (!self.dice.one_in(5)).then(|| self.ask(Method::EndScene))?
    }
}
