//! What one case favours and what it leaves out.
//!
//! Cases that each use a few features often reach more than cases that all use every feature a little: swarm testing.

use flipcheck_api::{Format, PresentExFlags, PresentFlags, Size, SwapEffect};

use super::Move;
use crate::fuzz::dice::Dice;

/// Each move with its weight, and the percentage of cases in which it is switched on.
const MOVES: &[(u32, u32, Move)] = &[
    (80, 95, |generator| generator.frame()),
    (22, 60, |generator| generator.burst()),
    (24, 50, |generator| generator.timing()),
    (30, 60, |generator| generator.time_passes()),
    (8, 40, |generator| generator.gamma()),
    (8, 60, |generator| generator.look_at_screen()),
    (10, 70, |generator| generator.read_back_any()),
    (4, 40, |generator| generator.front_buffer()),
    (12, 25, |generator| generator.protection()),
    (16, 60, |generator| generator.clear()),
    (12, 50, |generator| generator.color_fill()),
    (24, 50, |generator| generator.stretch()),
    (14, 40, |generator| generator.update()),
    (20, 40, |generator| generator.lock()),
    (10, 30, |generator| generator.device_context()),
    (14, 40, |generator| generator.bind_target()),
    (16, 40, |generator| generator.bind_depth()),
    (20, 40, |generator| generator.render_state()),
    (14, 40, |generator| generator.draw()),
    (16, 60, |generator| generator.create_surface()),
    (12, 40, |generator| generator.create_resource()),
    (10, 35, |generator| generator.additional_chain()),
    (16, 60, |generator| generator.release()),
    (20, 40, |generator| generator.navigate()),
    (2, 30, |generator| generator.release_everything()),
    (6, 25, |generator| generator.create_device()),
    (14, 60, |generator| generator.reset()),
    (16, 60, |generator| generator.device_status()),
    (4, 25, |generator| generator.dialog_box()),
    (24, 30, |generator| generator.query_adapter()),
    (16, 40, |generator| generator.query_device()),
    (16, 45, |generator| generator.window_event()),
    (10, 35, |generator| generator.focus_event()),
    (10, 30, |generator| generator.display_event()),
    (8, 25, |generator| generator.failure_event()),
];

/// The bent of one case.
#[derive(Debug)]
pub(in crate::fuzz) struct Style {
    /// The running sum of the weights of [`MOVES`].
    weights: [u32; MOVES.len()],
    /// The percentage of decisions that break a rule on purpose.
    pub(super) misuse: u32,
    /// The percentage of inputs that have one argument spoilt.
    pub(super) abuse: u32,
    /// About how many moves a device that needs a reset waits for it.
    pub(super) patience: u32,
    /// One change in this many is followed by a look at its pixels.
    pub(super) curiosity: u32,
    /// The widest ordinary surface.
    pub(in crate::fuzz) extent: u32,
    pub(super) size: Size,
    pub(super) format: Format,
    pub(super) ex: bool,
    pub(super) swap_effect: SwapEffect,
    /// The percentage of devices that are full screen.
    pub(super) full_screen: u32,
    pub(super) flags: PresentFlags,
    pub(super) present_flags: PresentExFlags,
}

impl Style {
    /// Above this extent, pixels take most of a case's time, so it is short and looks at them often.
    const LARGE: u32 = 100;

    pub(in crate::fuzz) fn new(dice: &mut Dice, extent: u32, is_fragile: bool) -> Self {
        use SwapEffect as Swap;
        let mut sum = 0;
        let weights = std::array::from_fn(|index| {
            let (weight, share, _) = MOVES[index];
            sum += if dice.percent(share) { weight * dice.of(&[1, 1, 1, 3]) } else { 0 };
            sum
        });
        let (misuse, abuse) = dice.of(&[(0, 0), (0, 0), (3, 0), (3, 2), (10, 0), (10, 4), (25, 2), (3, 15)]);
        let ex = dice.percent(65);
        let effects = [Swap::DISCARD, Swap::FLIP, Swap::COPY, Swap::COPY, Swap::FLIPEX, Swap::FLIPEX, Swap::OVERLAY];
        Self {
            weights,
            misuse,
            abuse,
            patience: dice.of(&[2, 4, 12]),
            curiosity: if extent > Self::LARGE { 2 } else { dice.of(&[3, 8, 16]) },
            extent,
            size: Size::new(dice.between(extent / 2, extent), dice.between(extent / 4, extent * 3 / 4)),
            format: dice.of(&[Format::X8R8G8B8, Format::A8R8G8B8]),
            ex,
            swap_effect: dice.of(&effects[..if ex { effects.len() } else { 3 }]),
            // A real mode change takes as long as hundreds of calls.
            full_screen: if is_fragile && !dice.one_in(4) { 0 } else { dice.of(&[0, 0, 0, 20, 50, 90]) },
            flags: PresentFlags(dice.bits(PresentFlags::ALL.0, 3)),
            present_flags: PresentExFlags(dice.bits(PresentExFlags::ALL.0, 2)),
        }
    }

    pub(in crate::fuzz) const fn is_large(&self) -> bool {
        self.extent > Self::LARGE
    }

    pub(super) fn pick_move(&self, dice: &mut Dice) -> Move {
        let point = dice.below(self.weights[MOVES.len() - 1]);
        MOVES[self.weights.partition_point(|&sum| sum <= point) % MOVES.len()].2
    }
}
