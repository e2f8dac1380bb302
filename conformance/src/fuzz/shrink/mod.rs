//! Makes a failing case as small as it can be while it fails for the same cause.

mod arguments;
mod hardware;
mod sequence;

use flipcheck_api::Input;
use flipcheck_model::RuleSet;

use super::session::Case;
use crate::finding::Finding;

/// A case that ends at its finding.
#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub(super) case: Case,
    pub(super) finding: Finding,
    pub(super) reached: RuleSet,
}

/// Plays a case, and gives the failure if it is the one being shrunk.
pub(super) type Trial<'a> = dyn FnMut(&Case) -> Option<Failure> + 'a;

/// One pass makes room for another, but seldom more often than this.
const ROUNDS: usize = 4;
/// Passes that try every pair of something wait until a case is this short.
const SHORT: usize = 16;

pub(super) fn shrink(failure: Failure, trial: &mut Trial<'_>) -> Failure {
    let mut shrinker = Shrinker { best: failure, trial, refused: Vec::new() };
    shrinker.trim_end();
    shrinker.keep_end();
    shrinker.delete_kinds();
    for _ in 0..ROUNDS {
        let before = shrinker.best.case.clone();
        shrinker.delete_runs();
        shrinker.trim_end();
        shrinker.fold_resets();
        shrinker.simplify_arguments();
        if shrinker.inputs().len() <= SHORT {
            shrinker.reuse_objects();
            shrinker.delete_pairs();
        }
        if shrinker.best.case == before {
            break;
        }
    }
    shrinker.simplify_hardware();
    shrinker.best
}

struct Shrinker<'a, 't> {
    best: Failure,
    trial: &'a mut Trial<'t>,
    /// Short cases that did not fail. Rounds repeat many, and on a real runtime each costs a device.
    refused: Vec<Case>,
}

impl Shrinker<'_, '_> {
    fn inputs(&self) -> &[Input] {
        &self.best.case.inputs
    }

    /// Adopts `case` if it fails in the same way.
    fn attempt(&mut self, case: Case) -> bool {
        if case == self.best.case || case.inputs.is_empty() || self.refused.contains(&case) {
            return false;
        }
        let Some(failure) = (self.trial)(&case) else {
            self.refused.extend((case.inputs.len() <= SHORT).then_some(case));
            return false;
        };
        self.best = failure;
        true
    }

    fn attempt_inputs(&mut self, inputs: Vec<Input>) -> bool {
        self.attempt(Case { hardware: self.best.case.hardware.clone(), inputs })
    }

    /// Tries the case with `change` made to one input.
    fn attempt_change(&mut self, index: usize, change: impl FnOnce(&mut Input)) -> bool {
        let mut inputs = self.inputs().to_vec();
        inputs.get_mut(index).map(change);
        self.attempt_inputs(inputs)
    }
}
