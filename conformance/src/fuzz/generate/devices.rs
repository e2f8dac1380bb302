//! Moves that create, reset and recover devices and swap chains.

use flipcheck_api::{
    Behavior, DeviceType, DisplayMode, Format, Handle, Interval, Method, PresentFlags, PresentParameters, Rotation,
    SDK_VERSION, ScanLineOrdering, Size, SwapEffect, System, Timing, WindowId,
};

use super::{Generator, Kind};

const OVERLAY_FLAGS: PresentFlags = PresentFlags(
    PresentFlags::OVERLAY_LIMITEDRGB.0 | PresentFlags::OVERLAY_YCbCr_BT709.0 | PresentFlags::OVERLAY_YCbCr_xvYCC.0,
);

/// Each holds a back buffer or two, so more of them add cost and nothing else.
const MOST_DEVICES: usize = 3;

impl Generator<'_, '_> {
    /// How much rarer it is to make or to destroy a Direct3D object, which takes a real runtime a tenth of a second.
    pub(super) const fn direct3d_rarity(&self) -> u32 {
        if self.session.is_fragile() { 16 } else { 1 }
    }

    pub(super) fn direct3d(&mut self) -> Option<Handle> {
        let rarity = self.direct3d_rarity();
        if let Some(held) = self.held(|kind| kind == Kind::Direct3D).filter(|_| !self.dice.one_in(4 * rarity)) {
            return Some(held);
        }
        let possible = self.hardware().system != System::Xpdm || self.dice.one_in(4);
        let sdk_version = SDK_VERSION;
        let ex = possible && self.style.ex != self.dice.one_in(12);
        let method =
            if ex { Method::Direct3DCreate9Ex { sdk_version } } else { Method::Direct3DCreate9 { sdk_version } };
        self.get(Handle::NULL, method)
    }

    pub(super) fn create_device(&mut self) -> Option<()> {
        let devices = self.session.held().iter().filter(|&&held| self.scene().kind(held) == Some(Kind::Device));
        if devices.count() >= MOST_DEVICES {
            return self.call(self.device, Method::Release);
        }
        let window = self.window()?;
        let direct3d = self.direct3d()?;
        let ex = self.scene().is_ex(direct3d);
        let (adapter, device_type, behavior) = (self.adapter(), self.device_type(), self.behavior());
        let (params, mode) = self.parameters(ex, adapter, window);
        let optional = params.windowed && params.window != WindowId::NULL;
        let focus = if (optional && self.dice.one_in(8)) || self.wrong() { WindowId::NULL } else { window };
        let method = if ex && !self.dice.one_in(5) {
            Method::CreateDeviceEx { adapter, device_type, focus, behavior, params, mode }
        } else {
            Method::CreateDevice { adapter, device_type, focus, behavior, params }
        };
        self.get(direct3d, method).map(drop)
    }

    pub(super) fn device_type(&mut self) -> DeviceType {
        if self.wrong() && self.dice.one_in(4) { DeviceType::SW } else { DeviceType::HAL }
    }

    fn behavior(&mut self) -> Behavior {
        let processing = [Behavior::SOFTWARE_VERTEXPROCESSING, Behavior::MIXED_VERTEXPROCESSING];
        let processing =
            if self.dice.one_in(6) { self.dice.of(&processing) } else { Behavior::HARDWARE_VERTEXPROCESSING };
        let rare = Behavior::MULTITHREADED | Behavior::NOWINDOWCHANGES | Behavior::PUREDEVICE | Behavior::SCREENSAVER;
        let statistics =
            if self.style.ex && !self.dice.one_in(4) { Behavior::ENABLE_PRESENTSTATS } else { Behavior::EMPTY };
        processing | statistics | Behavior(self.dice.bits(rare.0, 12))
    }

    /// Parameters that suit each other, but for deliberate misuse, and the mode that goes with them.
    fn parameters(&mut self, ex: bool, adapter: u32, window: WindowId) -> (PresentParameters, Option<DisplayMode>) {
        let swap_effect = self.swap_effect(ex);
        let may_fill_screen = swap_effect != SwapEffect::OVERLAY || self.wrong();
        let mut params = PresentParameters {
            swap_effect,
            windowed: !(may_fill_screen && self.dice.percent(self.style.full_screen)),
            count: self.buffer_count(ex, swap_effect),
            window: if self.dice.one_in(2) { window } else { WindowId::NULL },
            ..PresentParameters::default()
        };
        params.interval = self.interval(params.windowed);
        if (swap_effect == SwapEffect::DISCARD && self.dice.one_in(4)) || (self.wrong() && self.dice.one_in(3)) {
            let sampling = self.multisampling();
            (params.multisample, params.quality) = (sampling.multisample, sampling.quality);
        }
        if self.dice.one_in(3) {
            (params.auto_depth, params.depth_format) = (true, self.depth_format());
        }
        params.flags = self.flags(ex, &params);
        let mode = if params.windowed { self.fit_window(&mut params) } else { self.fit_screen(&mut params, adapter) };
        (params, mode)
    }

    fn swap_effect(&mut self, ex: bool) -> SwapEffect {
        let effect = if self.dice.one_in(5) { SwapEffect(self.dice.between(1, 5)) } else { self.style.swap_effect };
        let exists = match effect {
            SwapEffect::OVERLAY => ex && self.hardware().overlay.is_some(),
            SwapEffect::FLIPEX => ex && self.hardware().system == System::Windows7,
            _ => true,
        };
        if exists || self.wrong() { effect } else { SwapEffect(self.dice.between(1, 3)) }
    }

    fn buffer_count(&mut self, ex: bool, effect: SwapEffect) -> u32 {
        match (effect, self.wrong() && self.dice.one_in(2)) {
            (SwapEffect::COPY, wrong) => self.dice.below(2) + 2 * u32::from(wrong),
            (_, true) => self.dice.of(&[4, 31]),
            _ if ex && !self.style.is_large() && self.dice.one_in(12) => self.dice.of(&[4, 4, 5, 30]),
            _ => self.dice.of(&[0, 1, 1, 2, 2, 3]),
        }
    }

    fn interval(&mut self, windowed: bool) -> Interval {
        // Where blanks take real time, one present that waits costs as much as hundreds of calls.
        if self.hardware().timing == Timing::Live && !self.dice.one_in(8) {
            return Interval::IMMEDIATE;
        }
        let slow = if windowed { self.wrong() && self.dice.one_in(2) } else { self.dice.one_in(3) };
        let usual = [Interval::DEFAULT, Interval::ONE, Interval::IMMEDIATE];
        self.dice.of(if slow { &[Interval::TWO, Interval::THREE, Interval::FOUR] } else { &usual })
    }

    fn flags(&mut self, ex: bool, params: &PresentParameters) -> PresentFlags {
        let overlay = params.swap_effect == SwapEffect::OVERLAY;
        let mut flags = self.style.flags.without(PresentFlags(self.dice.bits(self.style.flags.0, 4)));
        if overlay {
            flags = flags | PresentFlags(self.dice.bits(OVERLAY_FLAGS.0 | PresentFlags::LOCKABLE_BACKBUFFER.0, 3));
        }
        if self.wrong() {
            return flags | PresentFlags(self.dice.bits(PresentFlags::ALL.0, 4));
        }
        let plain = PresentFlags::LOCKABLE_BACKBUFFER | PresentFlags::DISCARD_DEPTHSTENCIL | PresentFlags::DEVICECLIP;
        let clashes = [
            (!ex, PresentFlags::ALL.without(plain | PresentFlags::VIDEO)),
            (!overlay, OVERLAY_FLAGS),
            (params.swap_effect == SwapEffect::FLIPEX, PresentFlags::LOCKABLE_BACKBUFFER | PresentFlags::DEVICECLIP),
            (params.multisample.0 != 0, PresentFlags::LOCKABLE_BACKBUFFER),
        ];
        clashes.into_iter().filter(|&(applies, _)| applies).fold(flags, |flags, (_, clash)| flags.without(clash))
    }

    fn fit_window(&mut self, params: &mut PresentParameters) -> Option<DisplayMode> {
        params.format = match self.dice.below(4) {
            _ if params.swap_effect == SwapEffect::OVERLAY && !self.dice.one_in(4) => self.dice.of(&Format::YUV),
            0 => Format::UNKNOWN,
            _ => self.color_format(),
        };
        if self.dice.one_in(2) || Format::YUV.contains(&params.format) {
            Size { width: params.width, height: params.height } = self.size_for(params.format);
        }
        None
    }

    fn fit_screen(&mut self, params: &mut PresentParameters, adapter: u32) -> Option<DisplayMode> {
        let raw = (params.flags.contains(PresentFlags::UNPRUNEDMODE) && self.dice.one_in(2)) || self.wrong();
        let mut mode = self.mode(adapter, raw)?;
        let panel = mode.size();
        if matches!(self.scene().rotation(adapter), Rotation::BY_90 | Rotation::BY_270) {
            (mode.width, mode.height) = (panel.height, panel.width);
        }
        let unrotated = params.flags.contains(PresentFlags::NOAUTOROTATE) != (self.wrong() && self.dice.one_in(2));
        Size { width: params.width, height: params.height } = if unrotated { panel } else { mode.size() };
        params.format = match mode.format {
            Format::X8R8G8B8 => self.style.format,
            Format::X1R5G5B5 => self.dice.of(&[Format::X1R5G5B5, Format::A1R5G5B5]),
            other => other,
        };
        if self.dice.one_in(3) {
            (mode.refresh_hz, mode.ordering) = (0, ScanLineOrdering::UNKNOWN);
        }
        params.refresh_hz = mode.refresh_hz;
        Some(mode)
    }

    /// An enumerated mode or else a `raw` one, unrotated. Small ones are likelier, as every frame costs less.
    pub(super) fn mode(&mut self, adapter: u32, raw: bool) -> Option<DisplayMode> {
        let monitors = &self.session.hardware().monitors;
        let monitor = monitors.get(adapter as usize).or(monitors.first())?;
        let unlisted = monitor.raw_modes.iter().chain(&monitor.broken_modes).filter(|_| raw);
        if let Some(&mode) = self.dice.pick(unlisted) {
            return Some(mode);
        }
        let any_format = self.dice.one_in(3);
        let listed = || monitor.modes.iter().filter(|mode| any_format || mode.format == monitor.desktop.format);
        let (first, second) = (*self.dice.pick(listed())?, *self.dice.pick(listed())?);
        Some(if first.size().area() < second.size().area() { first } else { second })
    }

    pub(super) fn reset(&mut self) -> Option<()> {
        let ex = self.scene().is_ex(self.device);
        if !ex && !self.dice.one_in(4) {
            let forgotten = self.dice.one_in(4).then(|| self.held(|kind| kind > Kind::Device)).flatten();
            self.release_children(forgotten);
        }
        let (adapter, window) = (self.scene().adapter(self.device)?, self.window()?);
        let (params, mode) = self.parameters(ex, adapter, window);
        let extended = if ex { !self.dice.one_in(4) } else { self.wrong() && self.dice.one_in(4) };
        self.ask(if extended { Method::ResetEx { params, mode } } else { Method::Reset { params } })
    }

    /// Releases what the caller holds of the current device.
    fn release_children(&mut self, except: Option<Handle>) {
        let device = self.device;
        let child = |scene: super::Scene<'_>, held| {
            Some(held) != except && scene.kind(held) > Some(Kind::Device) && scene.same_device(held, device)
        };
        for _ in 0..self.session.held().len() {
            let Some(held) = self.held_where(child) else { break };
            self.call(held, Method::Release);
        }
    }

    /// What a correct program does with a device that no longer presents.
    pub(super) fn recover(&mut self) -> Option<()> {
        if self.dice.one_in(2) {
            self.device_status();
        }
        self.end_troubles();
        if self.dice.one_in(2) {
            self.device_status();
        }
        if self.reset().is_none() && self.dice.one_in(3) {
            self.release_everything();
        }
        Some(())
    }

    pub(super) fn device_status(&mut self) -> Option<()> {
        let method = match self.dice.below(8) {
            0 => Method::ValidateDevice,
            1..6 if self.scene().is_ex(self.device) => {
                Method::CheckDeviceState { window: if self.dice.one_in(4) { WindowId::NULL } else { self.window()? } }
            }
            _ => Method::TestCooperativeLevel,
        };
        self.ask(method)
    }

    pub(super) fn dialog_box(&mut self) -> Option<()> {
        let enable = !self.dice.one_in(4);
        self.ask(Method::SetDialogBoxMode { enable })
    }

    pub(super) fn additional_chain(&mut self) -> Option<()> {
        let (ex, adapter) = (self.scene().is_ex(self.device), self.scene().adapter(self.device)?);
        let window = if self.dice.one_in(2) { self.create_window()? } else { self.window()? };
        let (params, _) = self.parameters(ex, adapter, window);
        let params = PresentParameters { windowed: params.windowed || !self.dice.one_in(4), ..params };
        self.get(self.device, Method::CreateAdditionalSwapChain { params }).map(drop)
    }
}
