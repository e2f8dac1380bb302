//! Laws of where pixels go. Before each step, every picture differs from every other.

use flipcheck_api::{
    HResult, Input, Method, Point, PresentExFlags, PresentFlags, Probe, Process, Rect, Size, SwapEffect, WindowId,
};
use flipcheck_model::contents::Contents;
use flipcheck_model::state::{Chain, Health, Holder, Id, Picture};
use flipcheck_model::{Question, State};
use smallvec::SmallVec;

use super::queue::OVERLAY_UPDATES;
use super::transition::{Transition, each, pixels, succeeds};
use crate::verify::canonical::holds_secret;

fn buffers<'a>(state: &'a State, chain: &Chain) -> SmallVec<[&'a Contents; 8]> {
    chain.buffers.iter().map(|&id| &state.surfaces[id].contents).collect()
}

/// The one value of the pixel at `point`, if it has only one.
fn color_at(contents: &Contents, point: Point) -> Option<u32> {
    let (low, high) = contents.render(Rect::at(point, Size::new(1, 1)));
    let [low, high] = [low, high].map(|image| image.pixel(0, 0).map(|pixel| pixel & 0xff_ffff));
    low.filter(|_| low == high)
}

pub(super) fn flips_conserve_buffers(it: &Transition<'_>) -> Option<bool> {
    let present = it.flip().filter(|present| present.before.effect == SwapEffect::FLIP)?;
    let (mut before, mut after) = (buffers(it.before, present.before), buffers(it.after, present.after));
    before.push(&present.before.front);
    after.push(&present.after.front);
    before.rotate_left(1);
    Some(before == after && present.before.buffers == present.after.buffers)
}

pub(super) fn copy_keeps_its_buffer(it: &Transition<'_>) -> Option<bool> {
    let present = it.flip().filter(|present| present.before.effect == SwapEffect::COPY)?;
    Some(buffers(it.before, present.before) == buffers(it.after, present.after))
}

pub(super) fn discard_promises_nothing(it: &Transition<'_>) -> Option<bool> {
    let present = it.flip().filter(|present| present.before.effect == SwapEffect::DISCARD)?;
    let (before, after) = (buffers(it.before, present.before), buffers(it.after, present.after));
    let (last, moved) = after.split_last()?;
    Some(last.undefined_in(last.size().rect()).is_some() && *moved == before[1..])
}

/// What shows the frames of `chain`, where they go there whole and unstretched.
fn display<'a>(it: &Transition<'a>, id: Id<Chain>, window: WindowId) -> Option<&'a Contents> {
    let chain = it.after.chains.get(id)?;
    if !chain.params.windowed {
        return Some(&chain.screen);
    } else if chain.effect == SwapEffect::OVERLAY {
        return chain.plane.as_ref().filter(|_| !it.after.world.other_overlay).map(|plane| &plane.source);
    }
    let window = it.after.window(window)?;
    let monitor = &it.after.world.displays[it.after.devices[chain.device].adapter];
    let is_plain = monitor.quarters() == 0 && monitor.rect().encloses(window.rect) && window.minimized.is_none();
    let is_own = window.flip_chain.is_none_or(|owner| owner == id);
    (is_plain && is_own && window.rect.size() == chain.params.size()).then_some(&window.picture)
}

pub(super) fn frame_is_the_back_buffer(it: &Transition<'_>) -> Option<bool> {
    let present = it.flip()?;
    let back = buffers(it.before, present.before)[0];
    match present.after.queue.back() {
        Some(frame) => Some(frame.picture.as_ref().is_some_and(|picture| picture.source == *back)),
        None if present.args.window.0 != 0 || it.before.blocked.is_some() => None,
        None => Some(display(it, present.id, present.before.params.window)? == back),
    }
}

/// The picture of the frame that appears in this step, if exactly one does and it was queued earlier.
fn only_frame_shown<'a>(it: &Transition<'a>) -> Option<(Id<Chain>, Option<&'a Picture>)> {
    let (chain, id) = it.shown().next().filter(|_| it.shown().count() == 1 && !it.tears_down())?;
    let frame = it.before.chains[chain].queue.front().filter(|frame| frame.id == id)?;
    Some((chain, frame.picture.as_deref()))
}

pub(super) fn shown_frame_is_seen(it: &Transition<'_>) -> Option<bool> {
    let (chain, Some(picture)) = only_frame_shown(it)? else { return None };
    let whole = picture.source.size().rect();
    picture.blit.filter(|blit| [blit.from, blit.to, blit.clip] == [whole; 3])?;
    Some(*display(it, chain, picture.window)? == picture.source)
}

pub(super) fn donotflip_keeps_the_picture(it: &Transition<'_>) -> Option<bool> {
    let is_allowed = |chain: &Chain| !chain.params.windowed || chain.effect == SwapEffect::FLIPEX;
    if let Some(present) = it.fresh_present().filter(|it| it.has(PresentExFlags::DONOTFLIP) && is_allowed(it.before)) {
        let pictures = |chain: &Chain| chain.queue.iter().filter(|frame| frame.picture.is_some()).count();
        let is_idle = present.before.queue.is_empty();
        let is_same = it.before.windows == it.after.windows && present.before.screen == present.after.screen;
        return Some(pictures(present.after) <= pictures(present.before) && (!is_idle || is_same));
    }
    let (chain, None) = only_frame_shown(it).filter(|_| it.before.blocked.is_none())? else { return None };
    Some(it.before.windows == it.after.windows && it.before.chains[chain].screen == it.after.chains[chain].screen)
}

pub(super) fn chains_are_independent(it: &Transition<'_>) -> Option<bool> {
    let present = it.fresh_present()?;
    each(
        it.before
            .chains
            .iter()
            .filter(|&(id, _)| id != present.id)
            .map(|(id, chain)| *chain == it.after.chains[id] && buffers(it.before, chain) == buffers(it.after, chain)),
    )
}

pub(super) fn deviceclip_stays_home(it: &Transition<'_>) -> Option<bool> {
    let clips =
        |chain: &Chain| chain.params.flags.contains(PresentFlags::DEVICECLIP) && chain.effect <= SwapEffect::COPY;
    let present = it.flip().filter(|present| clips(present.before) && present.before.queue.is_empty())?;
    let id = present.before.params.window;
    let (before, after) = (it.before.window(id)?, it.after.window(id).filter(|_| present.after.queue.is_empty())?);
    let home = &it.before.world.displays[it.before.devices[present.before.device].adapter];
    let far_corner = Point::new(before.rect.right - 1, before.rect.top);
    let local = Point::new(far_corner.x - before.rect.left, 0);
    // Two other things leave the rest of the window unspecified.
    let is_vague = present.has(PresentExFlags::VIDEO_RESTRICT_TO_MONITOR) || home.quarters() != 0;
    (present.before.params.windowed && !home.rect().contains(far_corner) && !is_vague)
        .then(|| color_at(&before.picture, local) == color_at(&after.picture, local))
}

pub(super) fn rotation_is_the_runtimes(it: &Transition<'_>) -> Option<bool> {
    let &Input::Probe(Probe::Monitor { monitor }) = it.input else { return None };
    let (panel, display) = (pixels(it.outcome)?, &it.before.world.displays[monitor as usize]);
    let Some(Holder::Device(id)) = display.holder else { return None };
    let device = &it.before.devices[id];
    device.full_screen.filter(|asked| (asked.mode, asked.rotation) == (display.mode, display.rotation))?;
    let chain = &it.before.chains[device.chain];
    let (right, bottom) = (panel.size().width as i32 - 1, panel.size().height as i32 - 1);
    let corners = [(0, 0), (0, bottom), (right, bottom), (right, 0)].map(|(x, y)| Point::new(x, y));
    let clockwise = it.outcome.readings.live(Question::RotationDirection).all(|reading| reading.name == "clockwise");
    let quarters = match display.quarters() as usize {
        _ if device.ex && chain.params.flags.contains(PresentFlags::NOAUTOROTATE) => 0,
        quarters if clockwise => (4 - quarters) % 4,
        quarters => quarters,
    };
    let mark = color_at(&chain.screen, corners[0]);
    Some(panel.size() == display.mode.size() && mark.is_some() && color_at(panel, corners[quarters]) == mark)
}

pub(super) fn depth_is_discarded(it: &Transition<'_>) -> Option<bool> {
    let present =
        it.flip().filter(|present| present.before.params.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL))?;
    let device = &it.before.devices[present.before.device];
    let depth = &it.after.surfaces[device.auto_depth.filter(|&id| device.pipeline.depth.surface() == Some(id))?];
    Some([true, false].iter().all(|&z| depth.contents.undefined_depth_in(depth.rect(), z, !z).is_some()))
}

pub(super) fn depth_is_otherwise_kept(it: &Transition<'_>) -> Option<bool> {
    let binds = matches!(it.method()?, Method::SetDepthStencilSurface { .. });
    let (id, device) = it.device().filter(|_| binds || it.present.is_some())?;
    let has_flag = it.before.chains[device.chain].params.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL);
    let rebinds = binds && device.pipeline.depth == it.after.devices[id].pipeline.depth;
    let depths = it.after.surfaces.iter().filter(|(_, surface)| surface.is_depth() && (!has_flag || rebinds));
    each(depths.map(|(id, surface)| surface.contents == it.before.surfaces[id].contents))
}

pub(super) fn overlay_is_only_a_plane(it: &Transition<'_>) -> Option<bool> {
    let shows = |seen: &Contents, source: &Contents| {
        let (color, least) = (color_at(source, Point::new(1, 1)), seen.render(seen.size().rect()).0);
        least.bytes.as_chunks().0.iter().any(|&pixel| Some(u32::from_le_bytes(pixel)) == color)
    };
    if let Input::Probe(Probe::Capture { .. }) = it.input {
        let planes = it.before.chains.iter().filter_map(|(_, chain)| chain.plane.as_ref());
        return each(planes.map(|plane| pixels(it.outcome).is_some_and(|seen| !shows(seen, &plane.source))));
    }
    let present = it.present.filter(|present| present.has(PresentExFlags::HIDEOVERLAY))?;
    let plane = present.before.plane.as_ref().filter(|_| succeeds(it.outcome))?;
    it.codes().filter(|codes| !codes.contains(HResult::OCCLUDED))?;
    let looks = it.then(it.after, &Input::Probe(Probe::Window { window: plane.window }));
    each(looks.iter().filter_map(pixels).map(|seen| !shows(seen, &plane.source)))
}

pub(super) fn overlay_updates_do_not_flip(it: &Transition<'_>) -> Option<bool> {
    let present = it.present.filter(|it| it.has(OVERLAY_UPDATES) && it.before.effect == SwapEffect::OVERLAY)?;
    Some(present.before.queue == present.after.queue && it.before.surfaces == it.after.surfaces)
}

pub(super) fn secrets_are_not_captured(it: &Transition<'_>) -> Option<bool> {
    let Input::Probe(Probe::Capture { monitor }) = *it.input else { return None };
    let seen = it.then(it.before, &Input::Probe(Probe::Monitor { monitor }));
    seen.iter().filter_map(pixels).any(holds_secret).then(|| pixels(it.outcome).is_some_and(|it| !holds_secret(it)))
}

pub(super) fn secrets_need_a_grant(it: &Transition<'_>) -> Option<bool> {
    let Input::Probe(Probe::OpenShared { chain, process: Process::HANDLE }) = *it.input else { return None };
    let chain = &it.before.chains[it.before.chain_named(chain)?];
    let device = Some(&it.before.devices[chain.device]).filter(|device| device.health != Health::Removed)?;
    let is_entitled = match chain.params.flags {
        flags if flags.contains(PresentFlags::RESTRICTED_CONTENT) => device.channel.other_process,
        flags if flags.contains(PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER) => device.channel.opened,
        _ => true,
    };
    (!is_entitled).then(|| !succeeds(it.outcome))
}
