//! The flags of one present.

use flipcheck_api::{Format, HResult, Interval, PresentExFlags as Flags, SwapEffect};

use super::Entry;
use crate::contents::Coding;
use crate::question::readings::{
    ChainExFlags, DonotflipFirst, DonotflipMisplaced, DonotflipWhere, HideWithUpdate, InvalidParameterCode,
    LinearCurve, LinearFormats,
};
use crate::state::Chain;
use crate::step::Step;
use crate::{Question, Rule, Severity};

impl Step<'_> {
    /// Collects the faults of `asked`, and gives the flags that take effect if the present succeeds.
    pub(super) fn present_flags(&mut self, chain: &Chain, asked: Flags, entry: Entry) -> Flags {
        if entry == Entry::Device || asked == Flags::EMPTY {
            return Flags::EMPTY;
        }
        let mut flags = Flags(asked.0 & Flags::ALL.0);
        self.note(Rule::FlagsAny);
        self.must_not(flags != asked, Question::UnknownPresentFlags);
        if entry == Entry::Chain {
            flags = self.chain_present_flags(chain, flags);
        }
        self.must_not(flags.contains(Flags::FLIPRESTART), Question::Fliprestart);
        if flags.contains(Flags::FORCEIMMEDIATE) && chain.effect != SwapEffect::FLIPEX {
            let code = match self.reading() {
                InvalidParameterCode::InvalidCall => HResult::INVALIDCALL,
                InvalidParameterCode::InvalidArg => HResult::E_INVALIDARG,
            };
            self.refuse_with(true, Rule::ForceimmediateMisuse, code);
        }
        if flags.contains(Flags::DONOTFLIP) && !self.honours_donotflip(chain) {
            flags = flags.without(Flags::DONOTFLIP);
        }
        let for_overlays = Flags::UPDATEOVERLAYONLY | Flags::HIDEOVERLAY | Flags::UPDATECOLORKEY;
        if chain.effect != SwapEffect::OVERLAY {
            self.must_not(flags.intersects(for_overlays), Question::OverlayPresentFlags);
            return flags.without(for_overlays);
        }
        let refused =
            flags.contains(Flags::HIDEOVERLAY | Flags::UPDATEOVERLAYONLY) && self.reads(HideWithUpdate::Refused);
        self.refuse(refused, Rule::OverlayHide);
        flags
    }

    fn chain_present_flags(&mut self, chain: &Chain, flags: Flags) -> Flags {
        let plain = Flags(flags.0 & (Flags::DONOTWAIT | Flags::LINEAR_CONTENT).0);
        self.note(Rule::FlagsChain);
        if plain == flags {
            return flags;
        }
        if !self.state.devices[chain.device].ex {
            self.must_not(true, Question::ChainFlagsOn9);
            return plain;
        }
        let reading: ChainExFlags = self.reading();
        self.refuse(reading == ChainExFlags::Refused, Rule::FlagsChain);
        if reading == ChainExFlags::Honoured { flags } else { plain }
    }

    fn honours_donotflip(&mut self, chain: &Chain) -> bool {
        if chain.effect == SwapEffect::OVERLAY {
            self.must_not(true, Question::OverlayDonotflip);
            return false;
        }
        let honoured = match (!chain.params.windowed, chain.effect == SwapEffect::FLIPEX) {
            (true, true) => true,
            (false, false) => {
                let reading: DonotflipMisplaced = self.reading();
                self.blame(true, Rule::DonotflipWhere, Severity::Error);
                self.refuse(reading == DonotflipMisplaced::Refused, Rule::DonotflipWhere);
                reading == DonotflipMisplaced::Honoured
            }
            _ => {
                let refused = self.reads(DonotflipWhere::Both);
                self.refuse(refused, Rule::DonotflipWhere);
                true
            }
        };
        let too_early = honoured && !chain.has_presented && self.reads(DonotflipFirst::Refused);
        self.refuse(too_early, Rule::DonotflipRepeat);
        honoured
    }

    /// The blanks that a frame waits after the one before it.
    pub(super) fn interval(&mut self, chain: &Chain, flags: Flags) -> u8 {
        let (blanks, rule) = match chain.params.interval {
            _ if flags.contains(Flags::FORCEIMMEDIATE) => (0, Rule::ForceimmediateOnce),
            Interval::IMMEDIATE => (0, Rule::IntervalImmediate),
            Interval::DEFAULT => (1, Rule::IntervalDefault),
            Interval::ONE => (1, Rule::IntervalN),
            Interval::TWO => (2, Rule::IntervalN),
            Interval::THREE => (3, Rule::IntervalN),
            _ => (Chain::LONGEST_INTERVAL, Rule::IntervalN),
        };
        self.note(rule);
        self.note_if(chain.effect == SwapEffect::COPY && !chain.params.windowed, Rule::CopyFs);
        blanks
    }

    /// How a frame's values become the screen's.
    pub(super) fn coding(&mut self, chain: &Chain, flags: Flags) -> Coding {
        if !self.note_if(flags.contains(Flags::LINEAR_CONTENT), Rule::LinearAccepted)
            || !chain.params.windowed
            || !self.hardware.linear_to_srgb
            || self.is_recorded()
            || (chain.params.format != Format::X8R8G8B8 && self.reads(LinearFormats::Ignored))
        {
            return Coding::Plain;
        }
        match self.reading() {
            LinearCurve::Srgb => Coding::LinearToSrgb,
            LinearCurve::Power => Coding::LinearToPower22,
        }
    }
}
