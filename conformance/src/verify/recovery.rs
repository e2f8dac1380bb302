//! From which states a frame can be presented again, by a search backwards from those that present one.
//!
//! The program and the world choose the inputs, and the runtime chooses among each input's outcomes. A state recovers if
//! some input has only outcomes that present or recover, so the answer holds whichever readings the runtime takes.

use rustc_hash::{FxHashMap, FxHashSet};

/// The part of the state graph that can lead to a present.
#[derive(Default)]
pub(super) struct Graph {
    numbers: FxHashMap<u64, u32>,
    /// For each input that might help, the state that it is made in and how many outcomes have yet to recover.
    choices: Vec<(u32, u32)>,
    /// Each outcome's state, and the choice that leads to it.
    outcomes: Vec<(u32, u32)>,
    /// The states that have to recover.
    obliged: Vec<u64>,
}

impl Graph {
    fn number(&mut self, state: u64) -> u32 {
        let next = self.numbers.len() as u32;
        *self.numbers.entry(state).or_insert(next)
    }

    pub(super) fn oblige(&mut self, state: u64) {
        self.number(state);
        self.obliged.push(state);
    }

    /// In `state`, some input either presents a frame or leads to one of `otherwise`.
    pub(super) fn add_choice(&mut self, state: u64, otherwise: &[u64]) {
        let (state, choice) = (self.number(state), self.choices.len() as u32);
        self.choices.push((state, otherwise.len() as u32));
        for &next in otherwise {
            let next = self.number(next);
            self.outcomes.push((next, choice));
        }
    }

    /// The obliged states that do not recover.
    pub(super) fn stuck(mut self) -> FxHashSet<u64> {
        self.outcomes.sort_unstable();
        let mut recovers = vec![false; self.numbers.len()];
        let mut pending: Vec<_> = self.choices.iter().filter(|choice| choice.1 == 0).map(|choice| choice.0).collect();
        while let Some(state) = pending.pop() {
            if std::mem::replace(&mut recovers[state as usize], true) {
                continue;
            }
            let first = self.outcomes.partition_point(|outcome| outcome.0 < state);
            for &(_, choice) in self.outcomes[first..].iter().take_while(|outcome| outcome.0 == state) {
                let (from, open) = &mut self.choices[choice as usize];
                *open -= 1;
                pending.extend((*open == 0).then_some(*from));
            }
        }
        self.obliged.into_iter().filter(|state| !recovers[self.numbers[state] as usize]).collect()
    }
}
