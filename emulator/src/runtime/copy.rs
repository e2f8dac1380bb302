//! Fills and copies between surfaces.

use flipcheck_api::{Color, Filter, Format, Handle, Point, Pool, PresentFlags, Rect};

use super::Runtime;
use super::answer::{Result, forbid, require};
use super::formats::FormatFacts;
use super::objects::DeviceId;
use super::surface::Surface;
use crate::engine::Blit;

/// A surface argument and its rectangle.
type Part = (Handle, Option<Rect>);

fn is_whole_copy((source, from): (&Surface, Rect), (dest, to): (&Surface, Rect)) -> bool {
    let whole = source.desc.size().rect();
    source.desc.format == dest.desc.format && [from, to, dest.desc.size().rect()] == [whole; 3]
}

impl Runtime {
    pub(super) fn color_fill(&mut self, device: DeviceId, surface: Handle, rect: Option<Rect>, color: Color) -> Result {
        let surface = self.idle_surface(device, surface)?;
        require(surface.desc.pool == Pool::DEFAULT, "the surface is not in D3DPOOL_DEFAULT")?;
        require(surface.is_target() || surface.is_plain(), "the surface is neither a render target nor a plain one")?;
        let (pixels, rect) = (surface.pixels, surface.whole_blocks(rect)?);
        if self.renders(device) {
            self.gpu.fill(pixels, rect, color);
        }
        Ok(())
    }

    pub(super) fn stretch_rect(&mut self, device: DeviceId, source: Part, dest: Part, filter: Filter) -> Result {
        let (read, written) = (self.idle_surface(device, source.0)?, self.idle_surface(device, dest.0)?);
        require([read.desc.pool, written.desc.pool] == [Pool::DEFAULT; 2], "a surface is not in D3DPOOL_DEFAULT")?;
        require(filter <= Filter::LINEAR, "the filter must be NONE, POINT or LINEAR")?;
        forbid(read.traits.protected, "protected content cannot be copied")?;
        let (from, to) = (read.part(source.1)?, written.part(dest.1)?);
        if read.is_depth() || written.is_depth() {
            self.check_depth_copy(device, (read, from), (written, to))?;
        } else {
            self.check_colour_copy(device, (read, from), (written, to))?;
        }
        let (source, dest, raw) = (read.pixels, written.pixels, !Format::BACK_BUFFERS.contains(&written.desc.format));
        if !self.renders(device) {
            return Ok(());
        }
        if raw {
            self.gpu.run(|engine| engine.copy(source, from, dest, to.origin()));
        } else {
            self.gpu.blit(source, dest, &Blit { bilinear: filter == Filter::LINEAR, ..Blit::new(from, to) });
        }
        Ok(())
    }

    fn check_depth_copy(&self, device: DeviceId, source: (&Surface, Rect), dest: (&Surface, Rect)) -> Result {
        let device = &self.devices[device];
        let discards = self.chains[device.chain].params.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL);
        let discarded = device.auto_depth.filter(|_| discards).map(|depth| self.surfaces[depth].pixels);
        for (surface, _) in [source, dest] {
            require(surface.is_depth() && !surface.is_level(), "depth is copied only between depth-stencil surfaces")?;
            let discardable = surface.traits.discardable || discarded == Some(surface.pixels);
            forbid(discardable, "a discardable depth-stencil surface cannot be copied")?;
        }
        require(is_whole_copy(source, dest), "depth is copied only whole, at one size and format")?;
        forbid(device.state.in_scene, "depth cannot be copied inside a scene")
    }

    fn check_colour_copy(&self, device: DeviceId, source: (&Surface, Rect), dest: (&Surface, Rect)) -> Result {
        let ((read, from), (written, to)) = (source, dest);
        let stretches = from.size() != to.size();
        forbid(stretches && read.pixels == written.pixels, "a surface cannot be stretched onto itself")?;
        let between_plain = read.is_plain() && written.is_plain() && !stretches;
        let takes = written.is_target() || between_plain || self.devices[device].ex && is_whole_copy(source, dest);
        require(takes, "the destination must be a render target, or plain and fed unstretched from a plain surface")?;
        require(self.converts(read.desc.format, written.desc.format), "the hardware does not convert those formats")?;
        if written.desc.format.is_yuv() {
            forbid(stretches, "a YUV surface takes only an unstretched copy")?;
            read.whole_blocks(Some(from)).and(written.whole_blocks(Some(to)))?;
        }
        Ok(())
    }

    pub(super) fn update_surface(&mut self, device: DeviceId, source: Part, dest: Handle, at: Point) -> Result {
        let (read, written) = (self.idle_surface(device, source.0)?, self.idle_surface(device, dest)?);
        require(read.desc.pool == Pool::SYSTEMMEM, "the source is not in D3DPOOL_SYSTEMMEM")?;
        require(written.desc.pool == Pool::DEFAULT, "the destination is not in D3DPOOL_DEFAULT")?;
        require(read.desc.format == written.desc.format, "the formats differ")?;
        forbid(written.is_multisampled(), "the destination is multisampled")?;
        forbid(written.desc.format.is_depth(), "a depth-stencil surface cannot be updated")?;
        let from = read.whole_blocks(source.1)?;
        written.whole_blocks(Some(Rect::at(at, from.size())))?;
        let (source, dest) = (read.pixels, written.pixels);
        if self.renders(device) {
            self.gpu.run(|engine| engine.copy(source, from, dest, at));
        }
        Ok(())
    }

    pub(super) fn render_target_data(&mut self, device: DeviceId, source: Handle, dest: Handle) -> Result {
        let (read, written) = (self.idle_surface(device, source)?, self.idle_surface(device, dest)?);
        require(read.is_target(), "the source is no render target")?;
        forbid(read.is_multisampled(), "the source is multisampled")?;
        forbid(read.traits.protected, "protected content cannot be read back")?;
        require(written.desc.pool == Pool::SYSTEMMEM, "the destination is not in D3DPOOL_SYSTEMMEM")?;
        let whole = read.desc.size().rect();
        require(is_whole_copy((read, whole), (written, whole)), "the surfaces differ in size or format")?;
        self.require_working(device)?;
        let (source, dest) = (read.pixels, written.pixels);
        self.gpu.run(|engine| engine.copy(source, whole, dest, Point::default()));
        Ok(())
    }
}
