//! `Clear`, `ColorFill` and drawing.

use flipcheck_api::{ClearFlags, Color, Format, HResult, Handle, Rect, RenderState};

use super::bindings::viewport_rect;
use super::depth::has_stencil;
use super::{Done, Step};
use crate::contents::Contents;
use crate::question::readings::{BadFillRect, InvertedClear};
use crate::state::{Access, Binding, Device, Id, Pipeline, Surface};
use crate::{Codes, Rule, Severity};

/// The pixels that drawing can reach.
fn reach(pipeline: &Pipeline) -> Option<Rect> {
    let viewport = viewport_rect(&pipeline.viewport);
    viewport.intersect(if pipeline.enabled(RenderState::SCISSORTESTENABLE) { pipeline.scissor } else { viewport })
}

impl Step<'_> {
    /// Collects the faults of a `Clear`'s rectangles, and gives those that it writes.
    pub(super) fn clear_area(&mut self, id: Id<Device>, rects: Option<&[Rect]>, wrong_count: bool) -> Vec<Rect> {
        self.blame(wrong_count || rects.is_some_and(<[Rect]>::is_empty), Rule::ClearCount, Severity::Warning);
        let listed = rects.map(|rects| if wrong_count { &[] } else { rects });
        let is_inverted = |rect: &Rect| rect.right < rect.left || rect.bottom < rect.top;
        if listed.is_some_and(|rects| rects.iter().any(is_inverted)) {
            let refused = self.reads(InvertedClear::Refused);
            self.invalid(refused, Rule::ClearInverted);
        }
        let Some(reach) = reach(&self.state.devices[id].pipeline) else { return Vec::new() };
        listed.unwrap_or(&[reach]).iter().filter_map(|rect| rect.intersect(reach)).collect()
    }

    pub(super) fn clear(
        &mut self,
        id: Id<Device>,
        area: &[Rect],
        flags: ClearFlags,
        color: Color,
        (z, stencil): (f32, u32),
    ) -> Done {
        let pipeline = self.state.devices[id].pipeline;
        let z = flags.contains(ClearFlags::ZBUFFER).then_some(z);
        let stencil = flags.contains(ClearFlags::STENCIL).then_some(stencil);
        self.check_depth_clear(&pipeline, z, stencil.is_some());
        self.may_fail(flags == ClearFlags::EMPTY || !ClearFlags::ALL.contains(flags), Rule::ClearRects, Codes::REFUSAL);
        let is_odd = |surface: &Surface| surface.access.is_some() || surface.is_yuv();
        self.may_fail(
            pipeline.bound().any(|surface| is_odd(&self.state.surfaces[surface])),
            Rule::ClearRects,
            Codes::REFUSAL,
        );
        self.check_renderer(id);
        self.ok(Rule::ClearRects)?;

        let targets = pipeline.targets.into_iter().filter_map(Binding::surface);
        for target in targets.filter(|_| flags.contains(ClearFlags::TARGET)) {
            self.clear_target(target, area, color, &pipeline);
        }
        if let Some(depth) = pipeline.depth.surface().filter(|_| z.is_some() || stencil.is_some()) {
            self.clear_depth(depth, area, z, stencil, &pipeline);
        }
        Ok(())
    }

    fn check_depth_clear(&mut self, pipeline: &Pipeline, z: Option<f32>, stencil: bool) {
        if z.is_none() && !stencil {
            return;
        }
        let wild = z.is_some_and(|z| !(0.0..=1.0).contains(&z));
        self.blame(wild, Rule::ClearZ, Severity::Warning);
        self.may_fail(wild, Rule::ClearZ, Codes::REFUSAL);
        match pipeline.depth.surface().map(|depth| self.state.surfaces[depth].desc.format) {
            Some(format) if Format::DEPTH_STENCILS.contains(&format) => {
                self.invalid(stencil && !has_stencil(format), Rule::ClearDepth);
                self.may_fail(z.is_some() && format == Format::S8_LOCKABLE, Rule::ClearDepth, HResult::INVALIDCALL);
            }
            _ if pipeline.depth == Binding::Empty => self.invalid(true, Rule::ClearDepth),
            _ => self.may_fail(true, Rule::ClearDepth, HResult::INVALIDCALL),
        }
    }

    /// Writes each part of `area` that is inside a surface.
    fn write_area(&mut self, id: Id<Surface>, area: &[Rect], rule: Rule, write: impl Fn(&Contents, Rect) -> Contents) {
        let bounds = self.state.surfaces[id].rect();
        for rect in area.iter().filter_map(|rect| rect.intersect(bounds)) {
            self.render(id, write(&self.state.surfaces[id].contents, rect), rule);
        }
    }

    fn clear_target(&mut self, id: Id<Surface>, area: &[Rect], color: Color, pipeline: &Pipeline) {
        if !pipeline.enabled(RenderState::SRGBWRITEENABLE) {
            return self.write_area(id, area, Rule::ClearRects, |contents, rect| {
                contents.filled(rect, color, Rule::ClearRects)
            });
        }
        // Only 8-bit targets are known to encode, and only once a draw has applied the state.
        let encodes =
            pipeline.srgb_settled && matches!(self.state.surfaces[id].desc.format, Format::X8R8G8B8 | Format::A8R8G8B8);
        self.write_area(id, area, Rule::GammaSrgb, |contents, rect| {
            match contents.filled_srgb(rect, color, Rule::GammaSrgb) {
                encoded if encodes => encoded,
                encoded => Contents::either(&encoded, &contents.filled(rect, color, Rule::ClearRects)),
            }
        });
    }

    fn clear_depth(
        &mut self,
        id: Id<Surface>,
        area: &[Rect],
        z: Option<f32>,
        stencil: Option<u32>,
        pipeline: &Pipeline,
    ) {
        let samples = |surface: Id<Surface>| self.state.surfaces[surface].desc.multisample;
        let mismatched = pipeline.targets[0].surface().is_some_and(|target| samples(target) != samples(id));
        let wild = z.is_some_and(|z| !(0.0..=1.0).contains(&z));
        let rule = if mismatched { Rule::ClearMismatch } else { Rule::ClearZ };
        self.write_area(id, area, rule, |contents, rect| match wild {
            true => contents.forgotten(rect),
            false if mismatched => Contents::either(contents, &contents.with_depth(rect, z, stencil, rule)),
            false => contents.with_depth(rect, z, stencil, rule),
        });
    }

    pub(super) fn color_fill(&mut self, device: Id<Device>, handle: Handle, rect: Option<Rect>, color: Color) -> Done {
        let [id] = self.surfaces(device, [handle])?;
        let surface = self.state.surfaces.snapshot(id);
        self.invalid(!surface.in_video_memory() || !(surface.is_target() || surface.is_plain()), Rule::FillTargets);
        self.refuse(surface.access == Some(Access::Dc), Rule::DcBlocks);
        let is_colour = Format::BACK_BUFFERS.contains(&surface.desc.format);
        self.may_fail(!is_colour || surface.access.is_some(), Rule::FillTargets, Codes::REFUSAL);
        let rect = rect.unwrap_or(surface.rect());
        let mut specified = is_colour;
        if !surface.rect().encloses(rect) {
            let reading: BadFillRect = self.reading();
            self.blame(true, Rule::FillRect, Severity::Warning);
            self.refuse(reading == BadFillRect::Refused, Rule::FillRect);
            specified &= reading == BadFillRect::Clipped;
        }
        self.check_renderer(device);
        self.ok(Rule::FillTargets)?;
        if specified {
            self.write_area(id, &[rect], Rule::FillValues, |contents, rect| {
                contents.filled(rect, color, Rule::FillValues)
            });
        } else {
            self.write_area(id, &[surface.rect()], Rule::FillValues, Contents::forgotten);
        }
        Ok(())
    }

    pub(super) fn draw(&mut self, id: Id<Device>) -> Done {
        let pipeline = self.state.devices[id].pipeline;
        // Vertices, shaders and the rest of what a draw needs are not modelled.
        self.may_fail(!self.is_virtual() || !pipeline.in_scene, Rule::DrawDefines, Codes::REFUSAL);
        self.check_renderer(id);
        self.ok(Rule::DrawDefines)?;
        let tests = (pipeline.enabled(RenderState::ZENABLE), pipeline.enabled(RenderState::STENCILENABLE));
        let depth = pipeline.depth.surface().filter(|_| tests.0 || tests.1);
        if let Some(depth) = depth {
            let contents = self.contents(depth);
            let tested = reach(&pipeline).and_then(|reach| reach.intersect(contents.size().rect()));
            if let Some(cause) = tested.and_then(|rect| contents.undefined_depth_in(rect, tests.0, tests.1)) {
                self.blame(true, cause, Severity::Warning);
            }
        }
        for surface in pipeline.targets.into_iter().filter_map(Binding::surface).chain(depth) {
            self.write_area(surface, &[self.state.surfaces[surface].rect()], Rule::DrawDefines, Contents::forgotten);
        }
        if !pipeline.srgb_settled {
            self.state.devices[id].pipeline.srgb_settled = true;
        }
        Ok(())
    }
}
