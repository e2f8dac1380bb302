//! Checking `D3DPRESENT_PARAMETERS`, and filling in what the caller left open.

use flipcheck_api::{
    DisplayMode, Format, HResult, Interval, MultiSample, Output, PresentFlags, PresentParameters, Sampling, SwapEffect,
    System, WindowId,
};

use super::Runtime;
use super::answer::{Refusal, Result, available, forbid, invalid, require, require_or};
use super::formats::{FormatFacts, footprint};
use super::objects::ChainId;

const FLAGS_OF_9: PresentFlags = PresentFlags(
    PresentFlags::LOCKABLE_BACKBUFFER.0
        | PresentFlags::DISCARD_DEPTHSTENCIL.0
        | PresentFlags::DEVICECLIP.0
        | PresentFlags::VIDEO.0,
);

/// `pFullscreenDisplayMode`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ModeArgument {
    /// The method has no such argument.
    Absent,
    Null,
    Given(DisplayMode),
}

impl From<Option<DisplayMode>> for ModeArgument {
    fn from(mode: Option<DisplayMode>) -> Self {
        mode.map_or(Self::Null, Self::Given)
    }
}

/// What parameters are checked against.
pub(super) struct Setting {
    pub ex: bool,
    pub adapter: u32,
    pub focus: WindowId,
    /// The window of a chain whose `hDeviceWindow` is NULL.
    pub default_window: WindowId,
    pub mode: ModeArgument,
    /// The chain that a reset rebuilds.
    pub replaces: Option<ChainId>,
}

/// Parameters that a swap chain can be built from.
pub(super) struct Accepted {
    /// As the caller gets them back.
    pub params: PresentParameters,
    pub window: WindowId,
    /// The unrotated mode to set, for full screen.
    pub mode: Option<DisplayMode>,
}

impl Runtime {
    /// Runs a call that may write to the caller's parameters, and gives them back whether or not it succeeds.
    pub(super) fn with_parameters<T>(
        &mut self,
        mut params: PresentParameters,
        call: impl FnOnce(&mut Self, &mut PresentParameters) -> Result<T>,
    ) -> Result<(T, Output)> {
        match call(self, &mut params) {
            Ok(value) => Ok((value, Output::Parameters { params })),
            Err(refusal) => Err(refusal.leaving(Output::Parameters { params })),
        }
    }

    /// Checks the caller's parameters. Of those it rewrites only a count that is too large.
    pub(super) fn accept(&self, given: &mut PresentParameters, setting: &Setting) -> Result<Accepted> {
        check_count(given, setting.ex)?;
        let mut params = PresentParameters { count: given.count.max(1), ..*given };
        let window = params.window.or(setting.default_window);
        self.check_swap_effect(&params, setting.ex)?;
        check_flags(&params, setting.ex)?;
        self.check_interval(&params)?;
        self.require_sampling(Sampling { multisample: params.multisample, quality: params.quality })?;
        let mode = if params.windowed {
            self.fit_to_window(&mut params, window, setting)?;
            None
        } else {
            self.check_full_screen_windows(window, setting)?;
            Some(self.find_mode(&params, setting)?)
        };
        self.require_extent(params.size())?;
        self.check_buffer_formats(&params, setting)?;
        Ok(Accepted { params, window, mode })
    }

    fn check_swap_effect(&self, params: &PresentParameters, ex: bool) -> Result {
        match params.swap_effect {
            SwapEffect::DISCARD => return Ok(()),
            SwapEffect::FLIP | SwapEffect::COPY => {}
            SwapEffect::OVERLAY | SwapEffect::FLIPEX => {
                require(ex, "the OVERLAY and FLIPEX swap effects need Direct3D 9Ex")?;
                require(self.hardware.system >= System::Windows7, "OVERLAY and FLIPEX need Windows 7")?;
            }
            _ => return Err(invalid("there is no such swap effect")),
        }
        require(params.multisample == MultiSample::NONE, "multisampling needs D3DSWAPEFFECT_DISCARD")
    }

    fn check_interval(&self, params: &PresentParameters) -> Result {
        match params.interval {
            Interval::DEFAULT | Interval::ONE | Interval::IMMEDIATE => Ok(()),
            Interval::TWO | Interval::THREE | Interval::FOUR => {
                forbid(params.windowed, "in a window the interval must be DEFAULT, ONE or IMMEDIATE")?;
                require(self.hardware.intervals.contains(params.interval), "the hardware lacks that interval")
            }
            _ => Err(invalid("there is no such presentation interval")),
        }
    }

    fn fit_to_window(&self, params: &mut PresentParameters, window: WindowId, setting: &Setting) -> Result {
        require(params.refresh_hz == 0, "in a window the refresh rate must be 0")?;
        forbid(matches!(setting.mode, ModeArgument::Given(_)), "in a window the display mode must be NULL")?;
        let client = self.desktop.window(window).map(|window| window.size);
        forbid(client.is_some_and(|client| client.area() == 0), "the window's client area is empty")?;
        if params.size().area() == 0 {
            let client = client.ok_or(invalid("a size of 0 needs a window to take the size from"))?;
            params.width = if params.width == 0 { client.width } else { params.width };
            params.height = if params.height == 0 { client.height } else { params.height };
        }
        if params.format == Format::UNKNOWN {
            params.format = self.monitor(setting.adapter)?.desktop.format;
        }
        Ok(())
    }

    fn check_full_screen_windows(&self, window: WindowId, setting: &Setting) -> Result {
        require(self.desktop.window(setting.focus).is_some(), "full screen needs a focus window")?;
        require(self.desktop.window(window).is_some(), "full screen needs a device window that exists")?;
        let taken = self.devices.iter().any(|(id, other)| {
            other.full_screen.is_some() && other.adapter != setting.adapter && self.device_window(id) == window
        });
        forbid(taken, "the device window is full screen on another adapter")
    }

    /// The unrotated mode that full-screen parameters ask for.
    fn find_mode(&self, params: &PresentParameters, setting: &Setting) -> Result<DisplayMode> {
        let monitor = self.monitor(setting.adapter)?;
        let own_rotation = params.flags.contains(PresentFlags::NOAUTOROTATE);
        let size = if own_rotation { params.size() } else { monitor.turned_size(params.size()) };
        let (format, mut refresh_hz) = (params.format.without_alpha(), params.refresh_hz);

        forbid(setting.mode == ModeArgument::Null, "full screen needs a display mode")?;
        if let ModeArgument::Given(mode) = setting.mode {
            require(mode.size() == monitor.turned_size(size), "the display mode's size is not the back buffer's")?;
            refresh_hz = mode.refresh_hz;
        }
        let fits = |mode: &&DisplayMode| {
            (mode.size(), mode.format) == (size, format) && [0, mode.refresh_hz].contains(&refresh_hz)
        };
        let lists = &self.hardware.monitors[setting.adapter as usize];
        let unpruned = params.flags.contains(PresentFlags::UNPRUNEDMODE);
        let modes = lists.modes.iter().chain(lists.raw_modes.iter().filter(|_| unpruned));
        let ordering = if let ModeArgument::Given(mode) = setting.mode { Some(mode.ordering) } else { None };
        let mismatch =
            |mode: &&DisplayMode| (Some(mode.ordering) != ordering, mode.refresh_hz != monitor.desktop.refresh_hz);
        if let Some(&mode) = modes.filter(fits).min_by_key(mismatch) {
            return Ok(mode);
        }
        if unpruned && lists.broken_modes.iter().any(|mode| fits(&mode)) {
            return Err(Refusal::new(HResult::DEVICELOST, "the monitor cannot show that raw mode"));
        }
        Err(invalid("the adapter lists no mode of that size, format and refresh rate"))
    }

    fn check_buffer_formats(&self, params: &PresentParameters, setting: &Setting) -> Result {
        if params.swap_effect == SwapEffect::OVERLAY {
            self.check_overlay_chain(params, setting.replaces)?;
        } else {
            require(self.hardware.render_formats.contains(&params.format), "no back buffer has that format")?;
            let display = self.monitor(setting.adapter)?.desktop.format;
            let shows = !params.windowed || self.converts(params.format, display);
            available(shows, "the hardware does not convert the back buffer's format to the display's")?;
        }
        if params.auto_depth {
            let format = params.depth_format;
            require(self.hardware.depth_formats.contains(&format), "no depth-stencil surface has that format")?;
            let discards = params.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL);
            forbid(discards && format.is_lockable_depth(), "a lockable depth format cannot be discarded")?;
        }
        Ok(())
    }

    /// Whether the buffers fit in memory once `freed` bytes are. If only fewer do, `count` says how many.
    pub(super) fn require_room_for_chain(&self, params: &PresentParameters, freed: u64, count: &mut u32) -> Result {
        let bytes = |format| footprint(format, params.size(), params.multisample);
        let depth = if params.auto_depth { bytes(params.depth_format) } else { 0 };
        let room = self.hardware.memory.saturating_sub(self.memory - freed).saturating_sub(depth);
        let feasible = (room / bytes(params.format)).min(params.count.into()) as u32;
        if (1..params.count).contains(&feasible) {
            *count = feasible;
        }
        require_or(HResult::OUTOFVIDEOMEMORY, feasible == params.count, "the back buffers do not fit in memory")?;
        require_or(HResult::OUTOFVIDEOMEMORY, !self.desktop.memory_pressure, "there is no video memory to spare")
    }
}

fn check_count(params: &mut PresentParameters, ex: bool) -> Result {
    let (most, cause) = match (params.swap_effect, ex) {
        (SwapEffect::COPY, _) => (1, "D3DSWAPEFFECT_COPY takes one back buffer"),
        (_, false) => (3, "Direct3D 9 takes at most 3 back buffers"),
        (_, true) => (30, "Direct3D 9Ex takes at most 30 back buffers"),
    };
    let asked = params.count;
    params.count = asked.min(most);
    require(asked <= most, cause)
}

fn check_flags(params: &PresentParameters, ex: bool) -> Result {
    let flags = params.flags;
    require(PresentFlags::ALL.contains(flags), "Flags has a bit that no D3DPRESENTFLAG names")?;
    require(ex || FLAGS_OF_9.contains(flags), "Flags has a flag of Direct3D 9Ex")?;
    let colours =
        PresentFlags::OVERLAY_LIMITEDRGB | PresentFlags::OVERLAY_YCbCr_BT709 | PresentFlags::OVERLAY_YCbCr_xvYCC;
    let overlay = params.swap_effect == SwapEffect::OVERLAY;
    require(overlay || !flags.intersects(colours), "an overlay colour flag needs D3DSWAPEFFECT_OVERLAY")?;
    let (flipex, lockable) =
        (params.swap_effect == SwapEffect::FLIPEX, flags.contains(PresentFlags::LOCKABLE_BACKBUFFER));
    forbid(flipex && lockable, "a FLIPEX back buffer cannot be lockable")?;
    forbid(flipex && flags.contains(PresentFlags::DEVICECLIP), "DEVICECLIP is not valid with FLIPEX")?;
    forbid(lockable && params.multisample != MultiSample::NONE, "a multisampled back buffer cannot be lockable")
}
