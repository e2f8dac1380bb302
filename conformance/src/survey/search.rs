//! A breadth-first search for the shortest script on which two readings differ.
//!
//! A node is what the oracle would believe after a script and its result codes, with all readings of the question live.

use std::collections::VecDeque;

use flipcheck_api::{HResult, Input, Probe};
use flipcheck_model::{Expected, Question, Readings, Shape};
use rustc_hash::FxHashSet;

use super::contrast::{Contrast, contrast, permitted};
use crate::oracle::belief::{Belief, Ending};
use crate::verify::menu::Menu;

/// A search ends after this many nodes.
pub const NODE_LIMIT: usize = 4000;
/// A decisive script is looked for up to this many steps beyond a partial one.
const PATIENCE: usize = 3;

/// Two readings, by their place among the question's.
pub(super) type Pair = [usize; 2];

/// A script: its menu, each move but the last with the result code that it has to give, and the last move.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Route {
    pub(super) menu: usize,
    pub(super) approach: Vec<(usize, HResult)>,
    pub(super) last: usize,
}

struct Node {
    menu: usize,
    approach: Vec<(usize, HResult)>,
    belief: Belief,
}

struct Search<'a> {
    question: Question,
    menus: &'a [Menu],
    /// The best so far for each pair.
    found: Vec<(Pair, Option<(Contrast, Route)>)>,
    seen: FxHashSet<u64>,
}

/// For each of `pairs`, the shortest decisive route or else the shortest partial one. Every reading in them is live.
pub(super) fn search(
    question: Question,
    menus: &[Menu],
    readings: Readings,
    pairs: &[Pair],
) -> Vec<Option<(Contrast, Route)>> {
    let mut search =
        Search { question, menus, found: pairs.iter().map(|&pair| (pair, None)).collect(), seen: FxHashSet::default() };
    let start =
        |(menu, it): (usize, &Menu)| Node { menu, approach: Vec::new(), belief: Belief::new(&it.hardware, readings) };
    let mut queue: VecDeque<_> = menus.iter().enumerate().map(start).collect();
    for _ in 0..NODE_LIMIT {
        let Some(node) = queue.pop_front().filter(|node| search.is_hopeful(node.approach.len())) else { break };
        search.expand(&node, &mut |next| queue.push_back(next));
    }
    search.found.into_iter().map(|found| found.1).collect()
}

/// The candidates after `endings`, if the reply has `code`.
pub(super) fn belief_after(endings: &[Ending], code: HResult) -> Option<Belief> {
    let mut belief = Belief::default();
    let mut gathering = belief.gather();
    for ending in endings.iter().filter(|ending| permitted(ending).codes.contains(code)) {
        gathering
            .insert(ending.outcome.state.clone(), ending.outcome.readings)
            .ok()
            .filter(|_| !ending.is_undefined())?;
    }
    (!belief.candidates.is_empty()).then_some(belief)
}

impl Search<'_> {
    fn is_hopeful(&self, length: usize) -> bool {
        self.found.iter().any(|(_, found)| match found {
            None => true,
            Some((Contrast::Partial, route)) => length <= route.approach.len() + PATIENCE,
            Some((Contrast::Decisive, _)) => false,
        })
    }

    fn takes(&self, readings: &Readings, reading: usize) -> bool {
        readings.live(self.question).any(|live| *live == self.question.readings()[reading])
    }

    fn expand(&mut self, node: &Node, enqueue: &mut impl FnMut(Node)) {
        let (menu, mut endings) = (&self.menus[node.menu], Vec::new());
        let states = || node.belief.candidates.iter().map(|candidate| &candidate.state);
        // On a real machine, what a screen shows before its queue has drained is a race.
        let is_settled = states().all(|state| state.chains.iter().all(|(_, chain)| chain.queue.is_empty()));
        for (choice, it) in menu.moves.iter().enumerate().filter(|(_, it)| states().all(|state| it.is_possible(state)))
        {
            if matches!(it.input, Input::Probe(Probe::Window { .. } | Probe::Monitor { .. })) && !is_settled {
                continue;
            }
            endings.clear();
            node.belief.endings(&menu.hardware, &it.input, &mut endings);
            self.compare(&endings, || Route { menu: node.menu, approach: node.approach.clone(), last: choice });
            if endings.iter().all(|ending| ending.outcome.state == node.belief.candidates[ending.origin].state) {
                continue;
            }
            let mut codes: Vec<_> = endings
                .iter()
                .map(|ending| Expected { output: Shape::Any, ..permitted(ending) }.example().result)
                .collect();
            codes.sort_unstable();
            codes.dedup();
            for (code, belief) in codes.into_iter().filter_map(|code| Some((code, belief_after(&endings, code)?))) {
                let is_idle =
                    code.failed() && belief.candidates.iter().all(|it| states().any(|state| *state == it.state));
                let fingerprint = || ahash::RandomState::with_seeds(1, 2, 3, 4).hash_one((node.menu, &belief));
                if !is_idle && self.has_open_pair(&belief.readings()) && self.seen.insert(fingerprint()) {
                    enqueue(Node {
                        menu: node.menu,
                        approach: [&node.approach[..], &[(choice, code)]].concat(),
                        belief,
                    });
                }
            }
        }
    }

    fn has_open_pair(&self, readings: &Readings) -> bool {
        let mut open = self.found.iter().filter(|(_, found)| !matches!(found, Some((Contrast::Decisive, _))));
        open.any(|(pair, _)| pair.iter().all(|&reading| self.takes(readings, reading)))
    }

    fn compare(&mut self, endings: &[Ending], route: impl Fn() -> Route) {
        for place in (0..self.found.len()).filter(|_| endings.len() > 1) {
            let (pair, best) = (self.found[place].0, self.found[place].1.as_ref().map(|found| found.0));
            let replies = |reading| -> Vec<_> {
                endings.iter().filter(|ending| self.takes(&ending.outcome.readings, reading)).map(permitted).collect()
            };
            if best != Some(Contrast::Decisive)
                && let Some(contrast) = contrast(&replies(pair[0]), &replies(pair[1])).filter(|&it| Some(it) > best)
            {
                self.found[place].1 = Some((contrast, route()));
            }
        }
    }
}
