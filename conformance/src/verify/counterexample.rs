//! The shortest way to break a law, as a script.

use std::sync::Arc;

use flipcheck_api::{HResult, Input};
use flipcheck_model::{Codes, Readings};
use rustc_hash::FxHashSet;
use stateright::{Checker, Model};

use super::Verifier;
use super::laws::Law;
use super::machine::{Action, Machine, Node, Purpose};
use super::scenario::Stage;
use crate::script::{Expectation, ResultCheck, Script};

/// Remembering readings multiplies the states, so such a search is for a counterexample nearby, not for exhaustion.
const CONSISTENT_LIMIT: usize = 20_000;

/// What came of looking for a counterexample.
pub(super) enum Refutation {
    Found(Box<Script>),
    /// Only a runtime that changes its readings on the way breaks the law.
    Spurious,
    /// The search for a runtime that does not was cut short.
    Undecided,
}

/// An action, and whether it happens while a call is blocked: then, whether the wait itself brings it about.
type Leg = (Action, Option<bool>);

impl Verifier {
    /// Looks for the shortest counterexample in which each question has one reading throughout.
    pub(super) fn refute(&self, stage: &Stage, law: Law, stuck: &Arc<FxHashSet<u64>>) -> Refutation {
        let mut is_cut = false;
        for consistent in [false, true] {
            let purpose = Purpose::Refute { law, consistent, stuck: stuck.clone() };
            let state_limit = if consistent { self.state_limit.min(CONSISTENT_LIMIT) } else { self.state_limit };
            let checker =
                Self { state_limit, ..self.clone() }.machine(vec![stage.clone()], purpose).checker().spawn_bfs().join();
            is_cut = checker.model().is_cut();
            let Some(path) = checker.discovery(law.name()) else { break };
            let legs = legs(checker.model(), path.into_vec(), law);
            if let Some(readings) = legs.iter().try_fold(self.readings, |all, leg| all.intersect(&leg.0.readings)) {
                return Refutation::Found(Box::new(self.script(stage, law, &legs, readings)));
            }
        }
        if is_cut { Refutation::Undecided } else { Refutation::Spurious }
    }

    fn script(&self, stage: &Stage, law: Law, legs: &[Leg], readings: Readings) -> Script {
        let mut title = format!("Breaks {}: {}", law.name(), law.statement());
        let mut steps: Vec<_> = stage.prelude.iter().map(|input| (input.clone(), Expectation::default())).collect();
        for (action, in_wait) in legs {
            let input = &stage.menu.moves[action.choice].input;
            match in_wait {
                None => steps.push((input.clone(), Expectation::default())),
                Some(true) => {}
                Some(false) => title += &format!("\nWhile step {} is blocked: {}", steps.len(), stage.menu.show(input)),
            }
            if let Some((Input::Call(_), expectation)) = steps.last_mut() {
                expectation.result = action.codes.map(result_check);
            }
        }
        let mut script = stage.menu.script(steps);
        let narrowed = readings.differences(&self.readings).chain(self.pinned.iter().copied());
        script.assumes = narrowed.filter_map(|it| Some((it.id(), readings.live(it).next()?.name))).collect();
        script.titled(&title)
    }
}

fn legs(machine: &Machine, path: Vec<(Node, Option<Action>)>, law: Law) -> Vec<Leg> {
    let moves = &machine.stages[0].menu.moves;
    let leg = |(node, action): (Node, Option<Action>)| {
        let action = action.or_else(|| machine.culprit(&node, law))?;
        let in_wait = node.state().awaited().map(|event| moves[action.choice].input == Input::Event(event));
        Some((action, in_wait))
    };
    path.into_iter().filter_map(leg).collect()
}

fn result_check(codes: Codes) -> ResultCheck {
    let is_any_refusal = codes | Codes::REFUSAL == codes;
    if is_any_refusal && codes.iter().all(HResult::failed) {
        ResultCheck::Fails
    } else {
        ResultCheck::OneOf(codes.iter().collect())
    }
}
