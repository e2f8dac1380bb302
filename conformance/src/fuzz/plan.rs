//! A case before it meets any state: what proptest generates.

use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, any, prop_oneof};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::dice::Dice;

/// The moves of a case on a real runtime, where making a device costs as much as hundreds of calls.
const LONG: std::ops::Range<usize> = 200..600;

/// A case as abstract choices.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    /// The width of its largest ordinary surface.
    pub(super) extent: u32,
    /// Decides its style and its hardware.
    pub(super) setting: u64,
    /// One for each move.
    pub(super) choices: Vec<u64>,
}

/// Draws the plans of one block of a campaign.
pub(super) struct Planner {
    runner: TestRunner,
    /// Whether starting a case is so slow that cases had better be long.
    long: bool,
}

impl Planner {
    pub(super) fn new(seed: u64, block: u64, long: bool) -> Self {
        let mut dice = Dice::new(Dice::new(seed).seed() ^ Dice::new(!block).seed());
        let seed = [dice.seed(), dice.seed()].map(u64::to_le_bytes);
        let rng = TestRng::from_seed(RngAlgorithm::XorShift, seed.as_flattened());
        Self { runner: TestRunner::new_with_rng(Config::default(), rng), long }
    }

    pub(super) fn draw<S: Strategy>(&mut self, strategy: S) -> S::Value {
        strategy.new_tree(&mut self.runner).expect("no strategy here rejects a value").current()
    }

    /// Most are tiny, since a pixel costs time and few faults need many. The rest fill SIMD registers, and then threads.
    pub(super) fn plan(&mut self) -> Plan {
        let extent = self.draw(prop_oneof![
            19_000 => Just(8),
            900 => 12..40_u32,
            100 => 64..160_u32,
            16 => 700..1100_u32,
        ]);
        let moves = match extent {
            100.. => 8..20,
            _ if self.long => LONG,
            _ => 16..120,
        };
        let (setting, choices) = self.draw((any::<u64>(), vec(any::<u64>(), moves)));
        Plan { extent, setting, choices }
    }

    /// `start`, going on in a new way.
    pub(super) fn sequel(&mut self, start: &Plan) -> Plan {
        let mut plan = start.clone();
        plan.choices.extend(self.draw(vec(any::<u64>(), if self.long { LONG } else { 16..64 })));
        plan
    }
}
