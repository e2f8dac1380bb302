//! `Present` and `PresentEx`: from the call to a queued frame.

use flipcheck_api::{
    Format, HResult, Interval, PresentArgs, PresentExFlags as Flags, PresentFlags, PresentParameters, Rect, SwapEffect,
    WindowId,
};

use super::Runtime;
use super::answer::{Result, forbid, require, require_or};
use super::chain::Chain;
use super::desktop::Window;
use super::objects::ChainId;
use super::placement::Placement;
use super::queue::{Content, Frame};
use super::surface::Container;

const OVERLAY_FLAGS: Flags = Flags(Flags::UPDATEOVERLAYONLY.0 | Flags::HIDEOVERLAY.0 | Flags::UPDATECOLORKEY.0);

fn check_flags(params: &PresentParameters, flags: Flags, ex: bool) -> Result {
    let (flipex, overlay) = (params.swap_effect == SwapEffect::FLIPEX, params.swap_effect == SwapEffect::OVERLAY);
    require(Flags::ALL.contains(flags), "dwFlags has a bit that no D3DPRESENT flag names")?;
    require(ex || (Flags::DONOTWAIT | Flags::LINEAR_CONTENT).contains(flags), "dwFlags has a flag of Direct3D 9Ex")?;
    forbid(flags.contains(Flags::FLIPRESTART), "D3DPRESENT_FLIPRESTART is reserved")?;
    require(overlay || !flags.intersects(OVERLAY_FLAGS), "an overlay flag needs D3DSWAPEFFECT_OVERLAY")?;
    require(flipex || !flags.contains(Flags::FORCEIMMEDIATE), "D3DPRESENT_FORCEIMMEDIATE needs D3DSWAPEFFECT_FLIPEX")?;
    let repeats = flags.contains(Flags::DONOTFLIP);
    forbid(repeats && params.windowed && !flipex, "D3DPRESENT_DONOTFLIP needs full screen or D3DSWAPEFFECT_FLIPEX")
}

fn check_arguments(params: &PresentParameters, args: &PresentArgs) -> Result {
    let effect = params.swap_effect;
    let takes_rects = matches!(effect, SwapEffect::COPY | SwapEffect::OVERLAY);
    require(takes_rects || args.source.or(args.dest).is_none(), "rectangles need D3DSWAPEFFECT_COPY")?;
    if let Some(region) = &args.dirty {
        require(effect == SwapEffect::COPY, "a dirty region needs D3DSWAPEFFECT_COPY")?;
        forbid(region.malformed, "the dirty region's header is wrong")?;
    }
    forbid(effect == SwapEffect::FLIPEX && args.window != WindowId::NULL, "a FLIPEX present takes no window override")
}

/// The refreshes that a frame stays after the one before it: 0 if it waits for none.
fn refreshes(interval: Interval, flags: Flags) -> u32 {
    match interval {
        _ if flags.contains(Flags::FORCEIMMEDIATE) => 0,
        Interval::IMMEDIATE => 0,
        Interval::TWO => 2,
        Interval::THREE => 3,
        Interval::FOUR => 4,
        _ => 1,
    }
}

impl Runtime {
    pub(super) fn present(&mut self, id: ChainId, args: &PresentArgs, flags: Flags) -> Result<HResult> {
        let (params, device) = (self.chains[id].params, self.chains[id].device);
        let ex = self.devices[device].ex;
        check_flags(&params, flags, ex)?;
        check_arguments(&params, args)?;
        self.require_buffers_free(id)?;
        self.require_presentable(device)?;

        let window = args.window.or(params.window);
        let occluded = ex
            && match (params.windowed, self.devices[device].full_screen) {
                (false, _) => !self.has_screen(device),
                (true, Some(_)) => true,
                (true, None) => self.desktop.hides(window),
            };
        if !occluded {
            self.submit(id, self.placement(id, window, args, flags), flags)?;
        }
        Ok(self.status(device, occluded))
    }

    /// Carries out a valid present on a device that can be seen.
    fn submit(&mut self, id: ChainId, placement: Placement, flags: Flags) -> Result {
        let Chain { params, device, .. } = self.chains[id];
        let overlay = params.swap_effect == SwapEffect::OVERLAY;
        if overlay {
            self.require_overlay(id, &placement)?;
        }
        let refreshes = refreshes(params.interval, flags);
        let queues = !flags.intersects(Flags::HIDEOVERLAY | Flags::UPDATEOVERLAYONLY);
        let replaces = params.swap_effect == SwapEffect::FLIPEX && refreshes == 0;
        if queues && !replaces {
            self.wait_for_room(id, flags)?;
        }
        if overlay {
            self.place_overlay(id, &placement, flags);
        }
        if !queues {
            return Ok(());
        }
        let mut frame =
            Frame { id: self.chains[id].queue.take_id(), content: None, refreshes, finished: !self.desktop.gpu_busy };
        if !flags.contains(Flags::DONOTFLIP) {
            frame.content = Some(Content { picture: self.flip(id), placement });
            self.discard_depth(device, params.flags);
        }
        // With neither a picture nor a refresh to take up, a frame is nothing.
        if frame.content.is_some() || refreshes > 0 {
            self.enqueue(id, frame, replaces);
        }
        Ok(())
    }

    fn require_buffers_free(&self, id: ChainId) -> Result {
        let chain = &self.chains[id];
        let locked = chain.buffers.iter().any(|&buffer| self.surfaces[buffer].lock.is_some());
        forbid(locked, "a back buffer is locked or has a DC")?;
        let state = &self.devices[chain.device].state;
        let is_target =
            || state.targets[0].is_some_and(|target| self.surfaces[target].container == Container::Chain(id));
        forbid(state.in_scene && is_target(), "the render target cannot be presented inside a scene")
    }

    fn wait_for_room(&mut self, id: ChainId, flags: Flags) -> Result {
        let chain = &self.chains[id];
        let limit = self.devices[chain.device].queue_limit(&chain.params) as usize;
        while self.chains[id].queue.len() >= limit {
            require_or(HResult::WASSTILLDRAWING, !flags.contains(Flags::DONOTWAIT), "the present queue is full")?;
            self.wait_on(Some(id));
        }
        Ok(())
    }

    /// Where a windowed frame goes.
    fn placement(&self, id: ChainId, window: WindowId, args: &PresentArgs, flags: Flags) -> Placement {
        let Chain { params, device, .. } = &self.chains[id];
        let whole = params.size().rect();
        let bounds = self.desktop.window(window).map(Window::bounds).unwrap_or_default();
        let monitor = self.desktop.monitors[self.devices[*device].adapter as usize].bounds();
        let clips = params.flags.contains(PresentFlags::DEVICECLIP) || flags.contains(Flags::VIDEO_RESTRICT_TO_MONITOR);
        let converts = self.hardware.linear_to_srgb && params.format == Format::X8R8G8B8;
        Placement {
            window,
            from: args.source.map_or(whole, |source| source.intersect(whole).unwrap_or(Rect::default())),
            to: args.dest.unwrap_or(bounds.size().rect()),
            clip: if clips { bounds.intersect(monitor).unwrap_or_default() } else { bounds }
                .relative_to(bounds.origin()),
            dirty: args.dirty.as_ref().map(|region| Placement::simplify(&region.rects, whole)),

            linear: converts && flags.contains(Flags::LINEAR_CONTENT),
        }
    }
}
