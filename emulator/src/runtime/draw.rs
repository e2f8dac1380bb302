//! Render state: bindings, scenes, `Clear`, and the discarding of depth.

use flipcheck_api::{ClearFlags, Color, Float, HResult, Handle, PresentFlags, Rect, RenderState, Size, Viewport};

use super::Runtime;
use super::answer::{Refusal, Result, forbid, invalid, require};
use super::formats::DepthLayout;
use super::objects::{DeviceId, Object, SurfaceId};
use crate::engine::Lookup;

/// One more than the highest `D3DRENDERSTATETYPE`.
const RENDER_STATES: usize = 210;

pub(super) struct State {
    pub targets: [Option<SurfaceId>; 4],
    pub depth: Option<SurfaceId>,
    pub viewport: Viewport,
    pub scissor: Rect,
    pub in_scene: bool,
    values: Box<[u32; RENDER_STATES]>,
}

impl Default for State {
    fn default() -> Self {
        let (viewport, scissor) = Default::default();
        Self { targets: [None; 4], depth: None, viewport, scissor, in_scene: false, values: Box::new([0; _]) }
    }
}

impl State {
    pub(super) fn restore_defaults(&mut self, has_depth: bool) {
        self.values.fill(0);
        self.set(RenderState::ZENABLE, has_depth.into());
        self.set(RenderState::COLORWRITEENABLE, 0xf);
        self.reset_depth_range();
        self.in_scene = false;
    }

    fn reset_depth_range(&mut self) {
        (self.viewport.min_z, self.viewport.max_z) = (Float::new(0.0), Float::new(1.0));
    }

    /// Sets the viewport and the scissor rectangle to all of a target.
    pub(super) fn cover(&mut self, size: Size) {
        self.viewport = Viewport { x: 0, y: 0, width: size.width, height: size.height, ..self.viewport };
        self.scissor = size.rect();
    }

    pub(super) fn set(&mut self, state: RenderState, value: u32) {
        if let Some(slot) = self.values.get_mut(state.0 as usize) {
            *slot = value;
        }
    }

    pub(super) fn get(&self, state: RenderState) -> u32 {
        self.values.get(state.0 as usize).copied().unwrap_or_default()
    }

    pub(super) fn begin_scene(&mut self) -> Result {
        forbid(std::mem::replace(&mut self.in_scene, true), "a scene has begun already")
    }

    pub(super) fn end_scene(&mut self) -> Result {
        require(std::mem::replace(&mut self.in_scene, false), "no scene has begun")
    }

    /// What the viewport and the scissor test let through.
    fn writable(&self) -> Option<Rect> {
        let Viewport { x, y, width, height, .. } = self.viewport;
        let edge = |start: u32, length: u32| i32::try_from(start.saturating_add(length)).unwrap_or(i32::MAX);
        let viewport = Rect::new(edge(x, 0), edge(y, 0), edge(x, width), edge(y, height));
        viewport.intersect(if self.get(RenderState::SCISSORTESTENABLE) != 0 { self.scissor } else { viewport })
    }
}

fn bound(surface: Option<SurfaceId>) -> Result<Object> {
    surface.map(Object::Surface).ok_or(Refusal::new(HResult::NOTFOUND, "no surface is bound there").cleared())
}

impl Runtime {
    fn target_slot(&self, index: u32) -> Result<usize> {
        require(index < self.hardware.render_targets, "the hardware has no render target of that number")
            .map(|()| index as usize)
    }

    fn optional_surface(&self, device: DeviceId, handle: Handle) -> Result<Option<SurfaceId>> {
        (handle != Handle::NULL).then(|| self.surface_argument(device, handle)).transpose()
    }

    pub(super) fn render_target(&self, device: DeviceId, index: u32) -> Result<Object> {
        bound(self.devices[device].state.targets[self.target_slot(index)?])
    }

    pub(super) fn depth_stencil(&self, device: DeviceId) -> Result<Object> {
        bound(self.devices[device].state.depth)
    }

    pub(super) fn set_render_target(&mut self, device: DeviceId, index: u32, surface: Handle) -> Result {
        let (slot, new) = (self.target_slot(index)?, self.optional_surface(device, surface)?);
        require(new.is_none_or(|new| self.surfaces[new].is_target()), "the surface is no render target")?;
        let state = &mut self.devices[device].state;
        if slot == 0 {
            state.cover(self.surfaces[new.ok_or(invalid("render target 0 cannot be NULL"))?].desc.size());
            state.reset_depth_range();
        }
        let old = std::mem::replace(&mut state.targets[slot], new);
        self.repin(old, new);
        Ok(())
    }

    pub(super) fn set_depth_stencil(&mut self, device: DeviceId, surface: Handle) -> Result {
        let new = self.optional_surface(device, surface)?;
        require(new.is_none_or(|new| self.surfaces[new].is_depth()), "the surface is no depth-stencil surface")?;
        if new != self.devices[device].state.depth {
            self.discard_depth(device, self.chains[self.devices[device].chain].params.flags);
        }
        let old = std::mem::replace(&mut self.devices[device].state.depth, new);
        self.repin(old, new);
        Ok(())
    }

    /// Clears the bound depth surface, as the debug runtime does, if it or a chain with these `flags` discards.
    pub(super) fn discard_depth(&mut self, device: DeviceId, flags: PresentFlags) {
        let Some(depth) = self.devices[device].state.depth.map(|depth| &self.surfaces[depth]) else { return };
        if depth.traits.discardable || flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL) {
            self.gpu.run(|engine| engine.fill_bits(depth.pixels, depth.desc.size().rect(), 0, !0));
        }
    }

    pub(super) fn draw(&mut self, device: DeviceId) {
        let state = &self.devices[device].state;
        let Some(writable) = state.writable().filter(|_| self.renders(device)) else { return };
        for target in state.targets.iter().flatten().map(|&target| &self.surfaces[target]) {
            if let Some(rect) = writable.intersect(target.desc.size().rect()) {
                self.gpu.mark_drawn(target.pixels, rect);
            }
        }
    }

    pub(super) fn clear(
        &mut self,
        device: DeviceId,
        rects: Option<&[Rect]>,
        flags: ClearFlags,
        color: Color,
        z: f32,
        stencil: u32,
    ) -> Result {
        let state = &self.devices[device].state;
        let depth = state.depth.map(|depth| &self.surfaces[depth]);
        let (bits, mask) = depth_write(depth.map(|depth| DepthLayout::of(depth.desc.format)), flags, z, stencil)?;
        let Some(writable) = state.writable().filter(|_| self.renders(device)) else { return Ok(()) };
        let lookup = (state.get(RenderState::SRGBWRITEENABLE) != 0).then(Lookup::srgb);
        for rect in rects.unwrap_or(&[writable]).iter().filter_map(|rect| rect.intersect(writable)) {
            for &target in state.targets.iter().flatten().filter(|_| flags.contains(ClearFlags::TARGET)) {
                self.gpu.run(|engine| engine.fill(self.surfaces[target].pixels, rect, color, lookup));
            }
            if let Some(depth) = depth.filter(|_| mask != 0) {
                self.gpu.run(|engine| engine.fill_bits(depth.pixels, rect, bits, mask));
            }
        }
        Ok(())
    }
}

/// The bits that a `Clear` writes to each pixel of the depth surface, and their mask.
fn depth_write(layout: Option<DepthLayout>, flags: ClearFlags, z: f32, stencil: u32) -> Result<(u32, u32)> {
    let (clears_z, clears_stencil) = (flags.contains(ClearFlags::ZBUFFER), flags.contains(ClearFlags::STENCIL));
    if !clears_z && !clears_stencil {
        return Ok((0, 0));
    }
    let layout = layout.ok_or(invalid("no depth-stencil surface is bound"))?;
    forbid(clears_stencil && layout.stencil_mask == 0, "the depth-stencil surface has no stencil bits")?;
    // Bits that belong to neither part go with the depth, so that clearing all of it overwrites the whole pixel.
    let mask = if clears_z { !layout.stencil_mask } else { 0 } | if clears_stencil { layout.stencil_mask } else { 0 };
    Ok((layout.pixel(if z > 0.0 { z.min(1.0) } else { 0.0 }, stencil), mask))
}
