//! Model checking: every state of each scenario, under every live reading, against laws stated apart from the rules.
//!
//! ```
//! use flipcheck::model::{Profile, Question};
//! use flipcheck::verify::{Law, Scenario, Verifier};
//!
//! let mut readings = Profile::Windows.readings();
//! assert!(readings.pin(Question::ResetWriteback, "zeroed"));
//! let mut scenarios = Scenario::all(false);
//! scenarios.retain(|scenario| scenario.name == "depth");
//!
//! let verified = Verifier::new(readings).verify(&scenarios, &|| {});
//! assert_eq!(verified.counterexamples[0].law, Law::WriteBackIsTrue);
//! ```

mod canonical;
mod counterexample;
mod laws;
mod machine;
pub(crate) mod menu;
mod recovery;
mod scenario;
#[cfg(test)]
mod tests;

use std::net::SocketAddr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use flipcheck_model::{Question, Readings};
use stateright::{Checker, Model};

use self::counterexample::Refutation;
pub use self::laws::Law;
use self::laws::LawSet;
use self::machine::{Machine, Purpose, Relation};
pub use self::scenario::Scenario;
use self::scenario::{Setup, Stage};
use crate::script::Script;

/// Checks one interpretation.
#[derive(Clone, Debug)]
pub struct Verifier {
    /// The live readings.
    pub readings: Readings,
    /// The questions that every counterexample states its reading of.
    pub pinned: Vec<Question>,
    /// A search of one setup is cut short after this many states.
    pub state_limit: usize,
    relation: Relation,
}

/// What the search of one scenario came to.
#[derive(Clone, Debug)]
pub struct Searched {
    /// The scenario's name.
    pub name: String,
    /// How many devices it was explored for.
    pub setups: usize,
    /// The distinct states.
    pub states: usize,
    /// The time taken, added up over threads.
    pub time: Duration,
    /// Whether no state is left unexplored, other than those after a broken law.
    pub exhausted: bool,
}

/// A broken law.
#[derive(Clone, Debug)]
pub struct Counterexample {
    /// The law.
    pub law: Law,
    /// The scenario in which it was found.
    pub scenario: String,
    /// No script of any scenario breaks it in fewer steps.
    pub script: Script,
}

/// What [`Verifier::verify`] found.
#[derive(Clone, Debug)]
pub struct Verified {
    /// One for each scenario.
    pub scenarios: Vec<Searched>,
    /// One for each broken law.
    pub counterexamples: Vec<Counterexample>,
    /// The laws whose premise never occurred, and which therefore say nothing.
    pub vacuous: Vec<Law>,
}

/// What the search of one setup came to.
struct Explored {
    states: usize,
    time: Duration,
    exhausted: bool,
    exercised: LawSet,
    counterexamples: Vec<(Law, Script)>,
}

/// Does `work` for each of `jobs` on every core, and keeps their order.
pub(crate) fn in_parallel<J: Sync, R: Send>(jobs: &[J], work: impl Fn(&J) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let worker = || {
        let places = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        places.map_while(|place| Some((place, work(jobs.get(place)?)))).collect::<Vec<_>>()
    };
    let mut results: Vec<_> = std::thread::scope(|scope| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores.min(jobs.len())).map(|_| scope.spawn(worker)).collect();
        workers.into_iter().flat_map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

impl Scenario {
    /// How many searches it takes.
    pub fn setups(&self) -> usize {
        self.setups.len()
    }
}

impl Verifier {
    /// Several times what the largest built-in setup needs, and about a gigabyte at worst.
    pub const STATE_LIMIT: usize = 1_000_000;

    /// A verifier of the model under `readings`.
    pub fn new(readings: Readings) -> Self {
        Self { readings, pinned: Vec::new(), state_limit: Self::STATE_LIMIT, relation: flipcheck_model::step }
    }

    /// Explores `scenarios`, and calls `progress` after each setup.
    pub fn verify(&self, scenarios: &[Scenario], progress: &(dyn Fn() + Sync)) -> Verified {
        let setups: Vec<_> = scenarios.iter().flat_map(|scenario| &scenario.setups).collect();
        let mut explored = in_parallel(&setups, |setup| (self.explore(setup), progress()).0).into_iter();
        let (mut searched, mut exercised, mut found) = (Vec::new(), LawSet::default(), Vec::new());
        for Scenario { name, setups } in scenarios {
            let mut total =
                Searched { name: name.clone(), setups: setups.len(), states: 0, time: Duration::ZERO, exhausted: true };
            for part in explored.by_ref().take(setups.len()) {
                total.states += part.states;
                total.time += part.time;
                total.exhausted &= part.exhausted;
                exercised.extend(part.exercised);
                let scenario = || name.clone();
                found.extend(part.counterexamples.into_iter().map(|(law, script)| Counterexample {
                    law,
                    scenario: scenario(),
                    script,
                }));
            }
            searched.push(total);
        }
        found.sort_by_key(|it| (it.law, it.script.steps.len()));
        found.dedup_by_key(|it| it.law);
        let vacuous = Law::ALL.iter().copied().filter(|&law| !exercised.contains(law)).collect();
        Verified { scenarios: searched, counterexamples: found, vacuous }
    }

    /// Whether every scenario is exhausted, breaks no law, and together they have every premise. It stops early.
    pub fn passes(&self, scenarios: &[Scenario]) -> bool {
        let (has_failed, mut exercised) = (AtomicBool::new(false), LawSet::default());
        let setups: Vec<_> = scenarios.iter().flat_map(|scenario| &scenario.setups).collect();
        let parts = in_parallel(&setups, |setup| {
            let part = (!has_failed.load(Ordering::Relaxed)).then(|| self.explore(setup))?;
            has_failed.fetch_or(!part.exhausted || !part.counterexamples.is_empty(), Ordering::Relaxed);
            Some(part.exercised)
        });
        parts.into_iter().flatten().for_each(|part| exercised.extend(part));
        !has_failed.into_inner() && Law::ALL.iter().all(|&law| exercised.contains(law))
    }

    /// Serves stateright's Explorer for `scenario`, and never returns.
    pub fn browse(&self, scenario: &Scenario, address: SocketAddr) {
        let verifier = Self { state_limit: usize::MAX, ..self.clone() };
        verifier.machine(scenario.setups.iter().map(Setup::stage).collect(), Purpose::Browse).checker().serve(address);
    }

    fn machine(&self, stages: Vec<Stage>, purpose: Purpose) -> Machine {
        Machine::new(stages, self.relation, self.readings, purpose, self.state_limit)
    }

    fn explore(&self, setup: &Setup) -> Explored {
        let start = Instant::now();
        let checker = self.machine(vec![setup.stage()], Purpose::Check(Mutex::default())).checker().spawn_bfs().join();
        let machine = checker.model();
        let (mut exhausted, (exercised, mut broken)) = (!machine.is_cut(), machine.tally());
        // Where states are missing, some that recover would seem not to.
        let stuck = Arc::new(if exhausted && broken.is_empty() { machine.stuck() } else { Default::default() });
        if !stuck.is_empty() {
            broken.insert(Law::PresentsAgain);
        }
        let mut counterexamples = Vec::new();
        for &law in Law::ALL.iter().filter(|&&law| broken.contains(law)) {
            match self.refute(&machine.stages[0], law, &stuck) {
                Refutation::Found(script) => counterexamples.push((law, *script)),
                Refutation::Spurious if law == Law::PresentsAgain => {}
                // The search stopped at a step that broke the law, and so missed what lies beyond.
                Refutation::Spurious | Refutation::Undecided => exhausted = false,
            }
        }
        Explored { states: checker.unique_state_count(), time: start.elapsed(), exhausted, exercised, counterexamples }
    }
}
