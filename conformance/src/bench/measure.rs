//! Timing one workload on one or two stages, which take turns.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Estimate, Stage, Workload};
use crate::target::TargetError;

/// Frames at the start of a turn that are not counted: they fill the present queue, and the caches.
pub(super) const WARM_UP: u32 = 4;
const FEWEST_FRAMES: u32 = 8;
/// Turns are short so that most of them escape whatever else the machine does.
const TURN: Duration = Duration::from_millis(4);
const FEWEST_ROUNDS: usize = 8;

/// How long a target's frames took, in nanoseconds.
#[derive(Clone, Debug, Serialize)]
pub struct Timing {
    /// The mean time of a frame, in the lower quartile of turns: noise only ever adds time.
    pub frame_ns: Estimate,
    /// The median of single frames.
    pub p50_ns: f64,
    /// Their 90th percentile.
    pub p90_ns: f64,
    /// Their 99th percentile.
    pub p99_ns: f64,
    /// How many were counted.
    pub frames: usize,
}

/// What a second target gave, in the same rounds.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// Its times.
    pub timing: Timing,
    /// The median over rounds of its time divided by the first target's.
    pub ratio: Estimate,
}

struct Runner<'a> {
    stage: &'a mut Stage,
    played: u32,
    frames_in_a_turn: u32,
    turns: Vec<f64>,
    frames: Vec<f64>,
}

impl<'a> Runner<'a> {
    fn start(stage: &'a mut Stage, workload: &Workload) -> Result<Self, TargetError> {
        stage.begin(workload)?;
        let mut runner =
            Self { stage, played: 0, frames_in_a_turn: FEWEST_FRAMES, turns: Vec::new(), frames: Vec::new() };
        // The first turn compiles shaders and touches memory, and the second shows how long a frame takes.
        runner.take_turn(workload)?;
        runner.take_turn(workload)?;
        runner.frames_in_a_turn = ((TURN.as_nanos() as f64 / runner.turns[1]) as u32).clamp(FEWEST_FRAMES, 10_000);
        (runner.turns, runner.frames) = Default::default();
        Ok(runner)
    }

    fn take_turn(&mut self, workload: &Workload) -> Result<(), TargetError> {
        let numbers = self.played..self.played + WARM_UP + self.frames_in_a_turn;
        self.played = numbers.end;
        let times = self.stage.time(workload, numbers)?;
        let counted = times.iter().skip(WARM_UP as usize).map(|time| time.as_nanos() as f64);
        self.turns.push(counted.clone().sum::<f64>() / f64::from(self.frames_in_a_turn));
        self.frames.extend(counted);
        Ok(())
    }

    fn finish(mut self, workload: &Workload) -> Result<Timing, TargetError> {
        self.stage.check(workload, self.played - 1)?;
        let [p50_ns, p90_ns, p99_ns] = [0.5, 0.9, 0.99].map(|share| Estimate::quantile(&mut self.frames, share).value);
        let frame_ns = Estimate::quantile_over_time(&mut self.turns, 0.25);
        Ok(Timing { frame_ns, p50_ns, p90_ns, p99_ns, frames: self.frames.len() })
    }
}

/// Times `workload` for about `budget`, and checks the pixels of the last frame.
pub fn measure(
    workload: &Workload,
    target: &mut Stage,
    against: Option<&mut Stage>,
    budget: Duration,
) -> Result<(Timing, Option<Comparison>), TargetError> {
    let mut first = Runner::start(target, workload)?;
    let mut second = against.map(|stage| Runner::start(stage, workload)).transpose()?;
    let start = Instant::now();
    while first.turns.len() < FEWEST_ROUNDS || start.elapsed() < budget {
        // Each goes first in every other round, so that a steady drift favours neither.
        let reversed = first.turns.len() % 2 == 1;
        let mut order = [Some(&mut first), second.as_mut()];
        order.rotate_left(reversed.into());
        order.into_iter().flatten().try_for_each(|runner| runner.take_turn(workload))?;
    }
    let compare = |second: Runner<'_>| {
        let mut ratios: Vec<_> = second.turns.iter().zip(&first.turns).map(|(theirs, ours)| theirs / ours).collect();
        second.finish(workload).map(|timing| Comparison { timing, ratio: Estimate::quantile(&mut ratios, 0.5) })
    };
    let comparison = second.map(compare).transpose()?;
    Ok((first.finish(workload)?, comparison))
}
