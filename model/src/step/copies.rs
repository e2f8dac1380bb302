//! Copies between surfaces, and from the screen.

use flipcheck_api::{Filter, Format, Handle, Point, Pool, PresentFlags, Rect, Size};

use super::depth::is_lockable_depth;
use super::params::splits_blocks;
use super::surfaces::copied;
use super::{Done, Step};
use crate::contents::{Blit, Coding, Contents};
use crate::question::readings::YuvPrecision;
use crate::state::{Access, Chain, Device, Health, Holder, Id, Origin, Surface};
use crate::{Codes, Question, Rule};

/// A surface and a rectangle in it, which NULL makes the whole.
type Part = (Handle, Option<Rect>);

impl Step<'_> {
    fn check_unlocked(&mut self, surfaces: &[&Surface]) {
        for access in surfaces.iter().filter_map(|surface| surface.access) {
            self.refuse(true, if access == Access::Dc { Rule::DcBlocks } else { Rule::LockCopies });
        }
    }

    /// Copies or stretches one surface onto another. Where the model cannot say what arrives, it is unknown.
    fn copy(
        &mut self,
        (source, from): (Id<Surface>, Rect),
        (dest, to): (Id<Surface>, Rect),
        predictable: bool,
        rule: Rule,
    ) {
        let (contents, before) = (self.contents(source), self.state.surfaces.snapshot(dest));
        let predictable = predictable && !before.is_exotic() && !self.state.surfaces[source].is_exotic();
        let reach = if before.is_yuv() && !predictable { before.rect() } else { to };
        let after = if !predictable {
            before.contents.forgotten(reach)
        } else if rule == Rule::Yuv601 && self.reads(YuvPrecision::Rough) {
            before.contents.blitted(&contents, Blit { from, to, clip: to, coding: Coding::RoughYuv }, rule)
        } else {
            copied(&before.contents, &contents, from, to, rule)
        };
        self.render(dest, after, rule);
    }

    pub(super) fn stretch_rect(&mut self, device: Id<Device>, source: Part, dest: Part, filter: Filter) -> Done {
        let [source_id, dest_id] = self.surfaces(device, [source.0, dest.0])?;
        let (from_surface, to_surface) =
            (self.state.surfaces.snapshot(source_id), self.state.surfaces.snapshot(dest_id));
        let (from, to) = (source.1.unwrap_or(from_surface.rect()), dest.1.unwrap_or(to_surface.rect()));
        let stretches = from.size() != to.size();
        let whole = from == from_surface.rect() && to == to_surface.rect();
        let same_format = from_surface.desc.format == to_surface.desc.format;
        let exact = whole && !stretches && same_format;
        self.invalid(!from_surface.in_video_memory() || !to_surface.in_video_memory(), Rule::StretchBasic);
        self.invalid(filter > Filter::LINEAR || (source_id == dest_id && stretches), Rule::StretchBasic);
        self.refuse(!from_surface.rect().encloses(from) || !to_surface.rect().encloses(to), Rule::StretchRects);
        self.check_unlocked(&[&from_surface, &to_surface]);
        self.check_owner_may_read(source_id);
        if from_surface.is_depth() || to_surface.is_depth() {
            self.check_depth_stretch(device, [source_id, dest_id], exact);
        } else {
            self.check_stretch_kinds(device, &from_surface, &to_surface, stretches, exact);
        }
        let odd = source_id == dest_id || (to_surface.is_yuv() && !exact);
        let splits = !keeps_blocks(from_surface.desc.format, from);
        self.may_fail(odd || splits || self.is_recorded(), Rule::StretchBasic, Codes::REFUSAL);
        self.check_renderer(device);
        self.ok(Rule::StretchBasic)?;

        self.note_if(from_surface.is_multisampled() || to_surface.is_multisampled(), Rule::StretchResolve);
        let decodes = from_surface.is_yuv() && !same_format;
        self.note_yuv(if decodes { from_surface.desc.format } else { Format::UNKNOWN }, Rule::Yuv601);
        let comparable = same_format || Format::BACK_BUFFERS.contains(&to_surface.desc.format);
        let is_colour = |surface: &Surface| !Format::DEPTH_STENCILS.contains(&surface.desc.format);
        let predictable = !odd && comparable && (exact || is_colour(&from_surface));
        self.copy(
            (source_id, from),
            (dest_id, to),
            predictable,
            if decodes { Rule::Yuv601 } else { Rule::StretchBasic },
        );
        Ok(())
    }

    fn check_stretch_kinds(
        &mut self,
        device: Id<Device>,
        source: &Surface,
        dest: &Surface,
        stretches: bool,
        exact: bool,
    ) {
        let plain_to_plain = source.is_plain() && dest.is_plain() && !stretches;
        let allowed = dest.is_target() || plain_to_plain;
        if allowed || !self.note_if(exact && self.state.devices[device].ex, Rule::StretchEx) {
            self.note(Rule::StretchKinds);
            self.invalid(!allowed, Rule::StretchKinds);
        }
        let (from, to) = (source.desc.format, dest.desc.format);
        let everyday = |format| matches!(format, Format::X8R8G8B8 | Format::A8R8G8B8 | Format::R5G6B5);
        if !self.converts(from, to) {
            let described =
                (Format::BACK_BUFFERS.contains(&from) || source.is_yuv()) && Format::BACK_BUFFERS.contains(&to);
            // Drivers convert among the everyday formats, whatever they say when they are asked.
            self.lacks(described && !(everyday(from) && everyday(to)), Rule::StretchBasic, Codes::REFUSAL);
            self.may_fail(true, Rule::StretchBasic, Codes::REFUSAL);
        }
        let unlike = source.is_exotic() || dest.is_exotic() || (source.is_yuv() && !dest.is_target() && !exact);
        self.may_fail(unlike || (source.is_multisampled() && !dest.is_target()), Rule::StretchBasic, Codes::REFUSAL);
    }

    fn check_depth_stretch(&mut self, id: Id<Device>, surfaces: [Id<Surface>; 2], exact: bool) {
        let device = self.state.devices.snapshot(id);
        let flagged = self.state.chains[device.chain].flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL);
        let [source, dest] = surfaces.map(|surface| self.state.surfaces.snapshot(surface));
        let alike = exact && source.is_depth() && dest.is_depth();
        self.note(Rule::StretchDepth);
        self.refuse(!alike || device.pipeline.in_scene || source.discardable || dest.discardable, Rule::StretchDepth);
        let is_level = |surface: &Surface| matches!(surface.origin, Origin::Level(_));
        let odd = flagged || is_level(&source) || is_level(&dest) || source.desc.multisample != dest.desc.multisample;
        self.may_fail(odd || source.is_exotic(), Rule::StretchDepth, Codes::REFUSAL);
    }

    pub(super) fn update_surface(&mut self, device: Id<Device>, source: Part, dest: Handle, at: Point) -> Done {
        let [source_id, dest_id] = self.surfaces(device, [source.0, dest])?;
        let (from_surface, to_surface) =
            (self.state.surfaces.snapshot(source_id), self.state.surfaces.snapshot(dest_id));
        let from = source.1.unwrap_or(from_surface.rect());
        let to = Rect::at(at, from.size());
        let (from_format, to_format) = (from_surface.desc.format, to_surface.desc.format);
        self.invalid(from_surface.desc.pool != Pool::SYSTEMMEM || !to_surface.in_video_memory(), Rule::UpdateNeeds);
        self.invalid(!from_surface.rect().encloses(from) || !to_surface.rect().encloses(to), Rule::UpdateNeeds);
        self.invalid(to_surface.is_multisampled(), Rule::UpdateNeeds);
        self.check_unlocked(&[&from_surface, &to_surface]);
        let is_depth = Format::DEPTH_STENCILS.contains(&from_format) || Format::DEPTH_STENCILS.contains(&to_format);
        let one_lockable = is_lockable_depth(from_format) != is_lockable_depth(to_format);
        let moves_depth = self.note_if(self.state.devices[device].ex && is_depth && one_lockable, Rule::UpdateDepth);
        self.invalid(!moves_depth && (is_depth || from_format != to_format), Rule::UpdateNeeds);
        let on_blocks = keeps_blocks(to_format, from) && keeps_blocks(to_format, to);
        self.may_fail(moves_depth || to_surface.is_yuv() || to_surface.is_exotic(), Rule::UpdateNeeds, Codes::REFUSAL);
        self.check_renderer(device);
        self.ok(Rule::UpdateNeeds)?;
        self.copy((source_id, from), (dest_id, to), !moves_depth && on_blocks, Rule::UpdateNeeds);
        Ok(())
    }

    pub(super) fn get_render_target_data(&mut self, device: Id<Device>, source: Handle, dest: Handle) -> Done {
        let [source_id, dest_id] = self.surfaces(device, [source, dest])?;
        let (source, dest) = (self.state.surfaces.snapshot(source_id), self.state.surfaces.snapshot(dest_id));
        let alike = (source.desc.size(), source.desc.format) == (dest.desc.size(), dest.desc.format);
        self.refuse(!alike || source.is_multisampled(), Rule::RtData);
        self.refuse(!source.in_video_memory() || dest.desc.pool != Pool::SYSTEMMEM, Rule::RtData);
        self.must_not(source.in_video_memory() && !source.is_target(), Question::ReadBackSource);
        self.may_fail(source.is_yuv() || source.is_exotic() || source.is_depth(), Rule::RtData, Codes::REFUSAL);
        self.check_unlocked(&[&source, &dest]);
        self.check_owner_may_read(source_id);
        self.check_reader(device, false);
        self.ok(Rule::RtData)?;
        self.warn_of_reading(&self.contents(source_id), source.rect());
        self.copy((source_id, source.rect()), (dest_id, dest.rect()), true, Rule::RtData);
        Ok(())
    }

    pub(super) fn get_front_buffer_data(&mut self, id: Id<Chain>, dest: Handle) -> Done {
        let chain = self.state.chains.snapshot(id);
        let [dest_id] = self.surfaces(chain.device, [dest])?;
        let (device, dest) = (self.state.devices.snapshot(chain.device), self.state.surfaces.snapshot(dest_id));
        let world = self.state.world.clone();
        let screen = world.displays[device.adapter].rect().size();
        let in_memory = matches!(dest.desc.pool, Pool::SYSTEMMEM | Pool::SCRATCH);
        let suits =
            in_memory && dest.desc.format == Format::A8R8G8B8 && (self.is_recorded() || dest.desc.size() == screen);
        self.must_not(!suits, Question::FrontBufferSurface);
        // "Desktop-sized" may mean all the monitors together, and a full-screen device may not have its monitor now.
        let away =
            device.full_screen.is_some() && world.displays[device.adapter].holder != Some(Holder::Device(chain.device));
        let doubtful = self.is_recorded() || away || dest.desc.pool == Pool::SCRATCH || chain.is_protected();
        self.may_fail(doubtful || (self.is_live() && world.displays.len() > 1), Rule::FrontData, Codes::REFUSAL);
        self.check_unlocked(&[&dest]);
        self.check_reader(chain.device, true);
        self.ok(Rule::FrontData)?;
        let unknown = Contents::unknown(dest.desc.size(), dest.desc.format);
        let sound = device.health == Health::Sound;
        let contents = match suits && sound && !self.is_recorded() && !away {
            true => copied(&unknown, &self.captured(device.adapter), dest.rect(), dest.rect(), Rule::FrontData)
                .without_alpha(),
            false => unknown,
        };
        self.render(dest_id, contents, Rule::FrontData);
        Ok(())
    }
}

/// Whether every edge of `rect` runs between the pixels that share their chroma.
fn keeps_blocks(format: Format, rect: Rect) -> bool {
    let corner = Size::new(rect.left.unsigned_abs(), rect.top.unsigned_abs());
    !splits_blocks(format, corner) && !splits_blocks(format, rect.size())
}
