//! `D3DPRESENT_PARAMETERS`: what is wrong with them, and what they come to.

use flipcheck_api::{
    DisplayMode, Format, HResult, Interval, MultiSample, OverlayCaps, PresentFlags, PresentParameters, Size,
    SwapEffect, System, WindowId,
};

use super::depth::is_lockable_depth;
use super::modes::ModeArgument;
use super::{Done, Halt, Step};
use crate::question::readings::{
    ChannelNeeded, CountOnFailure, EmptyClient, FlipexDeviceclip, FlipexLockable, FlipexOnVista, LockableMultisampled,
    RestrictedFullScreen, SecondOverlay, WindowedConversion, WindowedTenBit,
};
use crate::state::{Chain, Device, Id, estimate_bytes};
use crate::{Codes, Question, Rule, Severity, Shape};

/// The flags that plain Direct3D 9 has.
const PLAIN_FLAGS: PresentFlags = PresentFlags(PresentFlags::NOAUTOROTATE.0 - 1);
const OVERLAY_FLAGS: PresentFlags = PresentFlags(
    PresentFlags::OVERLAY_LIMITEDRGB.0 | PresentFlags::OVERLAY_YCbCr_BT709.0 | PresentFlags::OVERLAY_YCbCr_xvYCC.0,
);

/// Who asks for a swap chain.
pub(super) struct Asker {
    pub(super) ex: bool,
    pub(super) adapter: usize,
    /// The window that a NULL `hDeviceWindow` stands for.
    pub(super) default_window: WindowId,
    /// The chain that is being reset, if one is.
    pub(super) resetting: Option<Id<Chain>>,
    /// Whether the device has opened an authenticated channel.
    pub(super) has_channel: bool,
}

/// A swap chain that parameters come to, if the call gets past its faults.
pub(super) struct Plan {
    /// The caller's structure afterwards.
    pub(super) written: PresentParameters,
    pub(super) window: WindowId,
    pub(super) flags: PresentFlags,
    pub(super) effect: SwapEffect,
    /// The unrotated mode to set, in full screen.
    pub(super) mode: Option<DisplayMode>,
}

impl Step<'_> {
    /// Collects every fault of `params`, and fills in what they leave to the runtime.
    pub(super) fn plan_chain(&mut self, asker: &Asker, params: PresentParameters, mode: ModeArgument) -> Plan {
        let window = params.window.or(asker.default_window);
        self.note_if(params.window == WindowId::NULL, Rule::PpWindow);
        let effect = self.swap_effect(asker, &params);
        let size = self.buffer_size(&params, window);
        let format = self.buffer_format(asker, &params);
        let written =
            PresentParameters { width: size.width, height: size.height, format, count: params.count.max(1), ..params };
        self.check_count(asker, &params);
        self.check_interval(&params);
        self.check_multisampling(&params);
        self.check_auto_depth(asker, &params);
        let flags = self.effective_flags(asker, &params, effect);
        if effect == SwapEffect::OVERLAY {
            self.check_overlay(asker, &written);
        }
        self.check_size(size);
        // A front buffer and a depth surface come with the back buffers.
        self.check_memory(estimate_bytes(size, params.multisample, written.count.saturating_add(2)), true);
        let mode = self.plan_mode(asker, &written, flags, mode);
        Plan { written, window, flags, effect, mode }
    }

    /// As [`Step::check`], with what a refused call leaves in the caller's count.
    pub(super) fn check_plan(&mut self, asker: &Asker, plan: &Plan) -> Done {
        let fills_window = |device: &Device| {
            device.adapter != asker.adapter && device.full_screen.is_some_and(|other| other.window == plan.window)
        };
        let shares_window = !plan.written.windowed && !self.state.devices.select(fills_window).is_empty();
        self.must_not(shares_window, Question::SharedFullScreenWindow);
        let only_count = self.is_failing_only_for(Rule::PpCount);
        if self.check().is_err() {
            if only_count {
                let rewritten = self.reads(CountOnFailure::Rewritten);
                let count = if rewritten { most_buffers(asker) } else { plan.written.count };
                self.output(Rule::PpCountRetry, Shape::BackBufferCount(count));
            }
            return Err(Halt);
        }
        let unsettled =
            plan.written.size().area() == 0 || (!plan.written.windowed && self.state.window(plan.window).is_none());
        if (unsettled || shares_window) && !self.is_recorded() { self.undefined() } else { Ok(()) }
    }

    fn swap_effect(&mut self, asker: &Asker, params: &PresentParameters) -> SwapEffect {
        let effect = params.swap_effect;
        let flipex = effect == SwapEffect::FLIPEX;
        let newest = if asker.ex { SwapEffect::FLIPEX } else { SwapEffect::COPY };
        self.invalid(flipex && !asker.ex, Rule::FlipexOs);
        self.invalid(!flipex && !(SwapEffect::DISCARD..=newest).contains(&effect), Rule::PpSwapEffect);
        if flipex && asker.ex && self.hardware.system < System::Windows7 {
            let refused = self.reads(FlipexOnVista::Refused);
            self.fail(refused, Rule::FlipexOs, Codes::REFUSAL | HResult::DEVICELOST);
            return SwapEffect::DISCARD;
        }
        self.note_if(flipex && params.count != 2, Rule::FlipexCount);
        effect
    }

    fn buffer_size(&mut self, params: &PresentParameters, window: WindowId) -> Size {
        if !params.windowed || self.is_recorded() {
            return params.size();
        }
        let client = self.state.window(window);
        let is_empty = client.is_some_and(|client| client.rect.is_empty());
        // A minimised window's client area is empty on Windows, a stub under Wine and unchanged in virtual time.
        let is_unsure = self.is_live() && client.is_some_and(|client| client.minimized.is_some());
        let client = client.filter(|_| !is_unsure);
        let client = client.map_or_else(Size::default, |client| client.rect.size());
        let or = |asked, client| if asked == 0 { client } else { asked };
        let size = Size::new(or(params.width, client.width), or(params.height, client.height));
        self.note(Rule::PpSizeZero);
        self.must_not(is_empty && size.area() > 0, Question::EmptyWindow);
        self.may_fail(
            window != WindowId::NULL && self.state.window(window).is_none(),
            Rule::CreateFails,
            Codes::REFUSAL,
        );
        self.blame(window == WindowId::NULL, Rule::CreateNoWindow, Severity::Warning);
        if size.area() == 0 && is_unsure {
            self.may_fail(true, Rule::CreateFails, Codes::REFUSAL);
        } else if size.area() == 0 {
            let refused = self.reads(EmptyClient::Refused);
            self.refuse(refused, Rule::CreateFails);
        }
        size
    }

    fn buffer_format(&mut self, asker: &Asker, params: &PresentParameters) -> Format {
        let display = self.state.world.displays[asker.adapter].desktop.format;
        if params.format == Format::UNKNOWN {
            self.refuse(!params.windowed, Rule::PpFormat);
            self.note(Rule::PpFormat);
            let rendered = self.hardware.render_formats.contains(&display) || params.swap_effect == SwapEffect::OVERLAY;
            self.lacks(!rendered, Rule::PpFormat, Codes::REFUSAL);
            return display;
        }
        if params.swap_effect == SwapEffect::OVERLAY {
            return params.format;
        }
        let listed = Format::BACK_BUFFERS.contains(&params.format);
        // Some drivers offer floating-point back buffers, and a recording does not say what its driver does.
        let offered = self.is_recorded() && params.format == Format::A16B16G16R16F;
        self.refuse(!listed && !offered, Rule::FormatList);
        self.lacks(listed && !self.hardware.render_formats.contains(&params.format), Rule::PpFormat, Codes::REFUSAL);
        if listed && params.windowed {
            let unconverted = !self.converts(params.format, display) && self.reads(WindowedConversion::Needed);
            let ten_bit = params.format == Format::A2R10G10B10 && self.reads(WindowedTenBit::Refused);
            self.lacks(unconverted || ten_bit, Rule::PpFormat, Codes::REFUSAL);
        }
        params.format
    }

    fn check_count(&mut self, asker: &Asker, params: &PresentParameters) {
        self.invalid(params.count > most_buffers(asker), Rule::PpCount);
        self.invalid(params.swap_effect == SwapEffect::COPY && params.count > 1, Rule::PpCopyOne);
    }

    fn check_interval(&mut self, params: &PresentParameters) {
        let slow = matches!(params.interval, Interval::TWO | Interval::THREE | Interval::FOUR);
        self.invalid(Interval::NAMES.name_of(params.interval.0).is_none(), Rule::IntervalValue);
        self.refuse(slow && params.windowed, Rule::IntervalWindowed);
        if slow {
            self.lacks(!self.hardware.intervals.contains(params.interval), Rule::IntervalN, Codes::REFUSAL);
        }
    }

    fn check_multisampling(&mut self, params: &PresentParameters) {
        let multisampled = params.multisample != MultiSample::NONE;
        self.must_not(multisampled && params.swap_effect != SwapEffect::DISCARD, Question::MultisampledWithoutDiscard);
        self.check_sampling(params.multisample, params.quality, Codes::REFUSAL);
        self.check_lockable_sampling(params.flags.contains(PresentFlags::LOCKABLE_BACKBUFFER), params.multisample);
    }

    pub(super) fn check_sampling(&mut self, multisample: MultiSample, quality: u32, missing: Codes) {
        if multisample == MultiSample::NONE {
            return self.may_fail(quality != 0, Rule::PpQuality, Codes::REFUSAL);
        }
        let levels = self.quality_levels(multisample);
        self.lacks(levels.is_none(), Rule::MsaaCreate, missing);
        self.invalid(!self.is_recorded() && levels.is_some_and(|levels| quality >= levels), Rule::PpQuality);
    }

    pub(super) fn check_lockable_sampling(&mut self, lockable: bool, multisample: MultiSample) {
        let refused = lockable && multisample != MultiSample::NONE && self.reads(LockableMultisampled::Refused);
        self.refuse(refused, Rule::LockMsaa);
    }

    fn check_auto_depth(&mut self, asker: &Asker, params: &PresentParameters) {
        self.note(Rule::PpAutoDepth);
        if !params.auto_depth {
            return;
        }
        self.check_depth_format(asker.ex, params.depth_format, Rule::PpAutoDepth);
        if params.flags.contains(PresentFlags::DISCARD_DEPTHSTENCIL) && is_lockable_depth(params.depth_format) {
            let named = matches!(params.depth_format, Format::D16_LOCKABLE | Format::D32F_LOCKABLE);
            let creating = asker.resetting.is_none();
            self.refuse(named && creating, Rule::DiscardDepthLockableFormat);
            self.must_not(named && !creating, Question::DiscardLockableReset);
            self.must_not(!named, Question::DiscardNewerLockable);
        }
    }

    /// The flags that take effect if the call succeeds.
    fn effective_flags(&mut self, asker: &Asker, params: &PresentParameters, effect: SwapEffect) -> PresentFlags {
        let named = PresentFlags(params.flags.0 & PresentFlags::ALL.0);
        self.should_not(named != params.flags, Question::UnknownChainFlags);
        self.note_if(named.contains(PresentFlags::VIDEO), Rule::VideoHint);
        if !asker.ex {
            self.should_not(!PLAIN_FLAGS.contains(named), Question::ExFlagsOn9);
            return PresentFlags(named.0 & PLAIN_FLAGS.0);
        }
        let mut flags = named;
        if effect != SwapEffect::OVERLAY {
            self.should_not(flags.intersects(OVERLAY_FLAGS), Question::OverlayFlagsWithoutOverlay);
            flags = flags.without(OVERLAY_FLAGS);
        }
        if flags.contains(PresentFlags::RESTRICTED_CONTENT) && !params.windowed {
            let refused = self.reads(RestrictedFullScreen::Refused);
            self.refuse(refused, Rule::RestrictedDwmOnly);
        }
        if flags.contains(PresentFlags::RESTRICT_SHARED_RESOURCE_DRIVER) && !asker.has_channel {
            let refused = self.reads(ChannelNeeded::Creating);
            self.refuse(refused, Rule::RestrictedDriver);
        }
        if params.swap_effect == SwapEffect::FLIPEX { self.flipex_flags(flags) } else { flags }
    }

    fn flipex_flags(&mut self, mut flags: PresentFlags) -> PresentFlags {
        if flags.contains(PresentFlags::LOCKABLE_BACKBUFFER) {
            self.blame(true, Rule::FlipexNoLockable, Severity::Error);
            match self.reading() {
                FlipexLockable::Refused => self.refuse(true, Rule::FlipexNoLockable),
                FlipexLockable::LocksFail => flags = flags.without(PresentFlags::LOCKABLE_BACKBUFFER),
                FlipexLockable::Tolerated => {}
            }
        }
        if flags.contains(PresentFlags::DEVICECLIP) {
            self.blame(true, Rule::FlipexNoDeviceclip, Severity::Error);
            match self.reading() {
                FlipexDeviceclip::Refused => self.refuse(true, Rule::FlipexNoDeviceclip),
                FlipexDeviceclip::Ignored => flags = flags.without(PresentFlags::DEVICECLIP),
                FlipexDeviceclip::PresentFails => {}
            }
        }
        flags
    }

    fn check_overlay(&mut self, asker: &Asker, params: &PresentParameters) {
        self.refuse(!params.windowed || params.multisample != MultiSample::NONE, Rule::OverlayNeeds);
        let overlay = self.overlay_hardware();
        let shown = overlay.is_some_and(|overlay| {
            let fits = params.width <= overlay.max_size.width && params.height <= overlay.max_size.height;
            overlay.formats.contains(&params.format) && fits
        });
        self.lacks(!shown, Rule::OverlayNeeds, Codes::REFUSAL);
        self.may_fail(self.state.world.other_overlay, Rule::OverlayErrors, Codes::REFUSAL);
        self.may_fail(splits_blocks(params.format, params.size()), Rule::OverlayNeeds, Codes::REFUSAL);
        let capable = overlay.is_none_or(|overlay| has_caps_for(overlay.caps, params.flags));
        self.must_not(!capable && !self.is_recorded(), Question::OverlayFlagsWithoutCap);
        if self
            .state
            .chains
            .iter()
            .any(|(id, chain)| Some(id) != asker.resetting && chain.effect == SwapEffect::OVERLAY)
        {
            let refused = self.reads(SecondOverlay::Creation);
            self.refuse(refused, Rule::OverlayNeeds);
        }
    }
}

const fn most_buffers(asker: &Asker) -> u32 {
    if asker.ex { 30 } else { 3 }
}

/// Whether an overlay with `caps` can honour the colour flags among `flags`.
pub(super) fn has_caps_for(caps: OverlayCaps, flags: PresentFlags) -> bool {
    let needs = [
        (PresentFlags::OVERLAY_LIMITEDRGB, OverlayCaps::LIMITEDRANGERGB),
        (PresentFlags::OVERLAY_YCbCr_BT709, OverlayCaps::YCbCr_BT709),
        (PresentFlags::OVERLAY_YCbCr_xvYCC, OverlayCaps::YCbCr_BT601_xvYCC | OverlayCaps::YCbCr_BT709_xvYCC),
    ];
    needs.into_iter().all(|(flag, any_of)| !flags.contains(flag) || caps.intersects(any_of))
}

/// The pixels that share their chroma.
pub(super) const fn block_size(format: Format) -> Size {
    match format {
        Format::YUY2 | Format::UYVY => Size::new(2, 1),
        Format::NV12 => Size::new(2, 2),
        _ => Size::new(1, 1),
    }
}

pub(super) const fn splits_blocks(format: Format, size: Size) -> bool {
    let block = block_size(format);
    !size.width.is_multiple_of(block.width) || !size.height.is_multiple_of(block.height)
}
