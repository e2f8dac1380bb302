//! Moves that read pixels, so that a wrong one is seen.

use flipcheck_api::{Event, Format, Handle, Input, LockFlags, Method, Pool, Probe, Size, Usage, WindowId};

use super::values::shape;
use super::{Generator, Kind};

impl Generator<'_, '_> {
    pub(super) fn curious(&mut self) -> bool {
        self.dice.one_in(self.style.curiosity)
    }

    /// Whether to read a picture of `size`. One far larger than the case's surfaces is read more rarely.
    fn affordable(&mut self, size: Size) -> bool {
        let usual = u64::from(self.style.extent).pow(2) * 16;
        self.dice.one_in((size.area() / usual).clamp(1, 256) as u32)
    }

    /// Lets time pass, or not, and looks at a window.
    pub(super) fn watch(&mut self, window: WindowId) -> Option<()> {
        match self.dice.below(8) {
            0 => None,
            1 => self.happen(Event::VBlank),
            _ => self.happen(Event::Settle),
        };
        self.look_at(window)
    }

    /// Looks at a window, or at the screen that it may be on.
    pub(super) fn look_at(&mut self, window: WindowId) -> Option<()> {
        let full_screen = self.scene().parameters(self.device).is_some_and(|params| !params.windowed);
        if self.dice.one_in(if full_screen { 2 } else { 8 }) {
            return self.look_at_screen();
        }
        let client = self.scene().client(window)?;
        self.affordable(client).then(|| self.send(Input::Probe(Probe::Window { window })))?
    }

    pub(super) fn look_at_screen(&mut self) -> Option<()> {
        let monitor = if self.dice.one_in(4) { self.adapter() } else { self.scene().adapter(self.device)? };
        let probe = if self.dice.one_in(3) { Probe::Capture { monitor } } else { Probe::Monitor { monitor } };
        self.affordable(self.scene().screen(monitor).unwrap_or_default()).then(|| self.send(Input::Probe(probe)))?
    }

    pub(super) fn look_at_depth(&mut self) -> Option<()> {
        let held = self.surface(|surface| surface.usage.contains(Usage::DEPTHSTENCIL));
        let depth = held.or_else(|| self.get(self.device, Method::GetDepthStencilSurface))?;
        self.read_back(depth)
    }

    pub(super) fn read_back_any(&mut self) -> Option<()> {
        let surface = self.held(|kind| kind == Kind::Surface).or_else(|| self.back_buffer(self.device))?;
        self.read_back(surface)
    }

    /// Reads a surface that was just written, now and then.
    pub(super) fn maybe_read_back(&mut self, surface: Handle) -> Option<()> {
        (self.curious() || self.curious()).then(|| self.read_back(surface))?
    }

    /// Reads a surface as a program would, or by a probe.
    pub(super) fn read_back(&mut self, surface: Handle) -> Option<()> {
        let desc = self.scene().surface(surface)?;
        if !self.affordable(desc.size()) {
            return None;
        }
        if !self.dice.one_in(4) {
            return self.send(Input::Probe(Probe::Surface { surface }));
        }
        if !desc.usage.contains(Usage::RENDERTARGET) && !self.wrong() {
            return self.read_locked(surface);
        }
        let size = if self.wrong() { self.size() } else { desc.size() };
        let format = if self.wrong() { self.color_format() } else { desc.format };
        let dest = self.staging(size, format)?;
        self.ask(Method::GetRenderTargetData { source: surface, dest })?;
        self.read_locked(dest)
    }

    fn read_locked(&mut self, surface: Handle) -> Option<()> {
        let size = self.scene().surface(surface)?.size();
        let rect = self.dice.one_in(4).then(|| self.rect_in(size));
        self.call(surface, Method::LockRect { rect, flags: LockFlags::READONLY })?;
        self.call(surface, Method::Read);
        self.call(surface, Method::UnlockRect)
    }

    /// A plain surface in system memory.
    pub(super) fn staging(&mut self, size: Size, format: Format) -> Option<Handle> {
        let pool = if self.wrong() { Pool(self.dice.below(4)) } else { Pool::SYSTEMMEM };
        let held = self.surface(|surface| (surface.pool, surface.size(), surface.format) == (pool, size, format));
        let create = Method::CreateOffscreenPlainSurface { shape: shape(size, format), pool, shared: false };
        held.or_else(|| self.get(self.device, create))
    }

    pub(super) fn front_buffer(&mut self) -> Option<()> {
        let screen = self.scene().screen(self.scene().adapter(self.device)?)?;
        if !self.affordable(screen) {
            return None;
        }
        let size = if self.wrong() { self.size() } else { screen };
        let format = if self.wrong() { self.color_format() } else { Format::A8R8G8B8 };
        let (dest, presenter) = (self.staging(size, format)?, self.presenter());
        if !self.dice.one_in(4) {
            self.happen(Event::Settle);
        }
        self.call(presenter, Method::GetFrontBufferData { chain: 0, dest })?;
        self.read_locked(dest)
    }
}
