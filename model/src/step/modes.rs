//! Which display mode a full-screen chain asks for, and whether it may have it.

use flipcheck_api::{DisplayMode, Format, PresentFlags, PresentParameters, Size};

use super::Step;
use super::adapter::without_alpha;
use super::params::Asker;
use crate::question::readings::{Landscape, ModeDisagrees, UnlistedRate};
use crate::{Codes, Question, Rule};

/// The `pFullscreenDisplayMode` of a call.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ModeArgument {
    /// The call has no such argument.
    Absent,
    /// It has, and this was passed.
    Passed(Option<DisplayMode>),
}

impl Step<'_> {
    /// The unrotated mode that a full-screen chain would set.
    pub(super) fn plan_mode(
        &mut self,
        asker: &Asker,
        params: &PresentParameters,
        flags: PresentFlags,
        argument: ModeArgument,
    ) -> Option<DisplayMode> {
        let resetting = asker.resetting.is_some();
        if params.windowed {
            let has_mode = matches!(argument, ModeArgument::Passed(Some(_)));
            self.must_not(params.refresh_hz != 0, Question::WindowedRate);
            self.invalid(has_mode && resetting, Rule::ResetexMode);
            self.must_not(has_mode && !resetting, Question::WindowedMode);
            return None;
        }
        let format = without_alpha(params.format);
        self.note(Rule::FormatFs);
        let size = self.panel_size(asker.adapter, params.size(), flags);
        let mut rate = params.refresh_hz;
        if let ModeArgument::Passed(mode) = argument {
            let reported = self.state.world.displays[asker.adapter].turned(size);
            // A recording does not show how its monitor was turned.
            let turned = self.is_recorded() && flags.contains(PresentFlags::NOAUTOROTATE);
            let agrees =
                |mode: &DisplayMode| mode.size() == reported || (turned && mode.size() == reported.transposed());
            match mode.filter(agrees) {
                Some(mode) => rate = self.agreed_rate(&mode, format, rate),
                None if resetting => self.invalid(true, Rule::ResetexMode),
                None => self.refuse(true, Rule::ModeAgrees),
            }
        }
        let wanted = DisplayMode::new(size.width, size.height, rate, format);
        if self.is_recorded() {
            self.may_fail(true, Rule::PpSizeFs, Codes::REFUSAL);
            return Some(wanted);
        }
        Some(self.find_mode(asker.adapter, wanted, flags).unwrap_or(wanted))
    }

    /// The size of the unrotated mode that back buffers of `size` stand for.
    fn panel_size(&mut self, adapter: usize, size: Size, flags: PresentFlags) -> Size {
        let display = &self.state.world.displays[adapter];
        if !flags.contains(PresentFlags::NOAUTOROTATE) {
            return display.turned(size);
        }
        self.note(Rule::RotateSizes);
        let modes = &self.hardware.monitors[adapter].modes;
        let listed = |size| modes.iter().any(|mode| mode.size() == size);
        let high = if size.height > size.width { size } else { size.transposed() };
        if high.height > high.width && listed(high) && !self.is_recorded() && self.reads(Landscape::Wider) {
            self.refuse(size == high, Rule::RotateSizes);
            return if listed(size) { size } else { high };
        }
        size
    }

    fn agreed_rate(&mut self, mode: &DisplayMode, format: Format, rate: u32) -> u32 {
        if without_alpha(mode.format) == format && mode.refresh_hz == rate {
            return rate;
        }
        match self.reading() {
            ModeDisagrees::Refused => self.refuse(true, Rule::ModeAgrees),
            ModeDisagrees::ParametersWin => {}
            ModeDisagrees::ModeWins => return mode.refresh_hz,
        }
        rate
    }

    fn find_mode(&mut self, adapter: usize, wanted: DisplayMode, flags: PresentFlags) -> Option<DisplayMode> {
        let monitor = &self.hardware.monitors[adapter];
        let alike = |modes: &[DisplayMode]| -> Vec<DisplayMode> {
            modes.iter().copied().filter(|mode| (mode.size(), mode.format) == (wanted.size(), wanted.format)).collect()
        };
        let exact = |modes: &[DisplayMode]| modes.iter().copied().find(|mode| mode.refresh_hz == wanted.refresh_hz);
        let (listed, raw) = (alike(&monitor.modes), alike(&monitor.raw_modes));
        let is_raw = !raw.is_empty() && (listed.is_empty() || (exact(&listed).is_none() && exact(&raw).is_some()));
        let modes = if is_raw { raw } else { listed };
        if self.note_if(is_raw, Rule::UnprunedRaw) {
            self.must_not(!flags.contains(PresentFlags::UNPRUNEDMODE), Question::RawModeWithoutFlag);
        }
        if modes.is_empty() {
            if alike(&monitor.broken_modes).is_empty() {
                self.refuse(true, Rule::PpSizeFs);
            } else {
                self.fail(true, Rule::UnprunedRaw, Codes::REFUSAL | Codes::TROUBLE);
            }
            return None;
        }
        if wanted.refresh_hz == 0 {
            // The default rate is the runtime's to choose.
            return Some(modes[self.choices.pick(modes.len().min(usize::from(u8::MAX)))]);
        }
        exact(&modes).or_else(|| {
            let refused = self.reads(UnlistedRate::Refused);
            self.refuse(refused, Rule::PpRefresh);
            let by_rate = |mode: &&DisplayMode| mode.refresh_hz;
            let lower = modes.iter().filter(|mode| mode.refresh_hz < wanted.refresh_hz).max_by_key(by_rate);
            lower.or(modes.iter().min_by_key(by_rate)).copied()
        })
    }
}
