//! The model's transition function, as stateright explores it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use flipcheck_api::{Hardware, Input};
use flipcheck_model::state::Health;
use flipcheck_model::{Answer, Codes, Effect, Outcome, Readings, State};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use stateright::{Model, Property};

use super::canonical::Canonicalizer;
use super::laws::{Law, LawSet, Transition};
use super::recovery::Graph;
use super::scenario::Stage;

/// The transition function. Only tests use another than the model's.
pub(super) type Relation = fn(&Hardware, &Readings, &State, &Input) -> Vec<Outcome>;

/// What a search is for.
pub(super) enum Purpose {
    /// Every law, with the graph for the backward search. Each step may take any live reading, so one search covers
    /// every combination of them.
    Check(Mutex<Graph>),
    /// The shortest way to break one law.
    Refute {
        law: Law,
        /// Whether a reading that one step takes binds the later ones.
        consistent: bool,
        /// The states that break [`Law::PresentsAgain`].
        stuck: Arc<FxHashSet<u64>>,
    },
    /// A person who walks through the states.
    Browse,
}

pub(super) struct Machine {
    pub(super) stages: Vec<Stage>,
    purpose: Purpose,
    relation: Relation,
    readings: Readings,
    canonicalizer: Mutex<Canonicalizer>,
    /// How many more states may be expanded.
    allowance: AtomicUsize,
    is_cut: AtomicBool,
    /// The laws exercised and the laws broken so far. Asking stateright would replay a path for each.
    tally: Mutex<(LawSet, LawSet)>,
}

#[derive(Clone)]
pub(super) struct Node {
    stage: usize,
    place: Arc<(State, Readings)>,
    /// Of the state alone.
    fingerprint: u64,
    /// Properties see a state, and laws are about steps, so a property asks after every step from its state.
    expansion: OnceLock<Expansion>,
}

#[derive(Clone, Default)]
struct Expansion {
    edges: Vec<(Action, Node)>,
    /// The laws whose premise occurs in some step.
    exercised: LawSet,
    broken: LawSet,
    /// The first step to break each.
    culprits: Vec<(Law, Action)>,
}

/// An input, and which of its outcomes happens.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Action {
    stage: usize,
    pub(super) choice: usize,
    /// Its place among the edges of its state.
    edge: usize,
    /// Nothing while the input is blocked.
    pub(super) codes: Option<Codes>,
    pub(super) readings: Readings,
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("no search has panicked")
}

fn fingerprint(state: &State) -> u64 {
    ahash::RandomState::with_seeds(1, 2, 3, 4).hash_one(state)
}

impl Machine {
    pub(super) fn new(
        stages: Vec<Stage>,
        relation: Relation,
        readings: Readings,
        purpose: Purpose,
        limit: usize,
    ) -> Self {
        let (canonicalizer, is_cut, tally) = Default::default();
        Self { stages, purpose, relation, readings, canonicalizer, allowance: limit.into(), is_cut, tally }
    }

    /// Whether some state was left unexpanded.
    pub(super) fn is_cut(&self) -> bool {
        self.is_cut.load(Ordering::Relaxed)
    }

    /// The laws whose premise has occurred, and those that were broken.
    pub(super) fn tally(&self) -> (LawSet, LawSet) {
        *locked(&self.tally)
    }

    /// The states from which no frame can be presented, once a check is over.
    pub(super) fn stuck(&self) -> FxHashSet<u64> {
        match &self.purpose {
            Purpose::Check(graph) => std::mem::take(&mut *locked(graph)).stuck(),
            _ => FxHashSet::default(),
        }
    }

    fn node(&self, stage: usize, mut state: State, readings: Readings) -> Node {
        locked(&self.canonicalizer).apply(&self.stages[stage], &mut state);
        Node { stage, fingerprint: fingerprint(&state), place: Arc::new((state, readings)), expansion: OnceLock::new() }
    }

    fn expansion<'a>(&self, node: &'a Node) -> &'a Expansion {
        node.expansion.get_or_init(|| {
            let mut expansion = Expansion::default();
            let (stage, state) = (&self.stages[node.stage], node.state());
            if self.allowance.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_err() {
                self.is_cut.store(true, Ordering::Relaxed);
            } else if !stage.only_creates || state.devices.is_empty() {
                let possible = stage.menu.moves.iter().enumerate().filter(|(_, it)| it.is_possible(state));
                possible.for_each(|(choice, _)| self.try_move(node, choice, &mut expansion));
                self.oblige(node, &mut expansion);
            }
            let mut tally = locked(&self.tally);
            tally.0.extend(expansion.exercised);
            tally.1.extend(expansion.broken);
            expansion
        })
    }

    /// Notes that `node` has to be able to present again, unless its driver is gone.
    fn oblige(&self, node: &Node, expansion: &mut Expansion) {
        let state = node.state();
        if state.devices.is_empty() || state.directs.iter().any(|(_, direct)| direct.removed) {
            return;
        }
        if state.devices.iter().any(|(_, device)| device.health != Health::Sound) {
            expansion.exercised.insert(Law::PresentsAgain);
        }
        match &self.purpose {
            Purpose::Check(graph) => locked(graph).oblige(node.fingerprint),
            Purpose::Refute { stuck, .. } if stuck.contains(&node.fingerprint) => {
                expansion.broken.insert(Law::PresentsAgain)
            }
            _ => {}
        }
    }

    fn try_move(&self, node: &Node, choice: usize, expansion: &mut Expansion) {
        let (stage, (state, readings)) = (&self.stages[node.stage], &*node.place);
        let (hardware, input) = (&stage.menu.hardware, &stage.menu.moves[choice].input);
        let outcomes = (self.relation)(hardware, readings, state, input);
        let action = Action { stage: node.stage, choice, edge: 0, codes: None, readings: *readings };
        let covered = outcomes.iter().map(|outcome| outcome.readings).reduce(|all, next| all.union(&next));
        expansion.record(Law::EveryInputHasAnOutcome, covered == Some(*readings), &action);

        let (mut helps, mut otherwise) = (!outcomes.is_empty(), SmallVec::<[u64; 8]>::new());
        let mut seen = SmallVec::<[(&State, u64); 8]>::new();
        for outcome in &outcomes {
            let codes = if let Answer::Reply(expected) = &outcome.answer { Some(expected.codes) } else { None };
            let action = Action { edge: expansion.edges.len(), codes, readings: outcome.readings, ..action.clone() };
            let transition = Transition::new(self.relation, hardware, state, input, outcome);
            let mut is_lawful = true;
            Law::check_all(&transition, |law, holds| {
                expansion.record(law, holds, &action);
                is_lawful &= holds;
            });
            // What follows a broken law may have no end.
            if !is_lawful || outcome.answer == Answer::Undefined {
                helps = false;
                continue;
            }
            let keeps = matches!(self.purpose, Purpose::Refute { consistent: true, .. });
            let known = seen.iter().find(|(other, _)| !keeps && **other == outcome.state).map(|known| known.1);
            let next = known.or_else(|| (!keeps && outcome.state == *state).then_some(node.fingerprint));
            let next = next.unwrap_or_else(|| {
                let mut after = outcome.state.clone();
                stage.menu.moves[choice].tidy(&mut after);
                let next = self.node(node.stage, after, if keeps { outcome.readings } else { *readings });
                let fingerprint = next.fingerprint;
                expansion.edges.push((action, next));
                seen.push((&outcome.state, fingerprint));
                fingerprint
            });
            if !presents(outcome) && !otherwise.contains(&next) {
                helps &= next != node.fingerprint;
                otherwise.push(next);
            }
        }
        if let (Purpose::Check(graph), true) = (&self.purpose, helps) {
            locked(graph).add_choice(node.fingerprint, &otherwise);
        }
    }

    pub(super) fn breaks(&self, node: &Node, law: Law) -> bool {
        self.expansion(node).broken.contains(law)
    }

    pub(super) fn exercises(&self, node: &Node, law: Law) -> bool {
        self.expansion(node).exercised.contains(law)
    }

    /// The step from `node` that breaks `law`, if it is a step that does.
    pub(super) fn culprit(&self, node: &Node, law: Law) -> Option<Action> {
        self.expansion(node).culprits.iter().find(|culprit| culprit.0 == law).map(|culprit| culprit.1.clone())
    }
}

/// Whether a device gets a frame into the queue of its implicit chain. Of two devices, only the first ever presents.
fn presents(outcome: &Outcome) -> bool {
    let is_implicit = |chain| outcome.state.devices.iter().any(|(_, device)| device.chain == chain);
    outcome.effects.iter().any(|effect| matches!(*effect, Effect::Queued(chain, _) if is_implicit(chain)))
}

impl Expansion {
    fn record(&mut self, law: Law, holds: bool, action: &Action) {
        self.exercised.insert(law);
        if !holds && !self.broken.contains(law) {
            self.broken.insert(law);
            self.culprits.push((law, action.clone()));
        }
    }
}

impl Model for Machine {
    type State = Node;
    type Action = Action;

    fn init_states(&self) -> Vec<Node> {
        let start = |(index, stage): (usize, &Stage)| {
            let hardware = &stage.menu.hardware;
            let play =
                |state, input| flipcheck_model::step(hardware, &self.readings, &state, input).swap_remove(0).state;
            self.node(index, stage.prelude.iter().fold(State::new(hardware), play), self.readings)
        };
        self.stages.iter().enumerate().map(start).collect()
    }

    fn actions(&self, node: &Node, actions: &mut Vec<Action>) {
        actions.extend(self.expansion(node).edges.iter().map(|(action, _)| action.clone()));
    }

    fn next_state(&self, node: &Node, action: Action) -> Option<Node> {
        self.expansion(node).edges.get(action.edge).map(|(_, next)| next.clone())
    }

    fn properties(&self) -> Vec<Property<Self>> {
        match self.purpose {
            // Alone, a property ends the search at its first discovery, which is therefore a shortest one.
            Purpose::Refute { law, .. } => vec![law.always()],
            // Only the backward search decides `PresentsAgain`, so here it always holds and the search goes to the end.
            Purpose::Check(_) => Law::ALL.iter().flat_map(|law| [law.always(), law.sometimes()]).collect(),
            Purpose::Browse => {
                let of_steps = Law::ALL.iter().filter(|&&law| law != Law::PresentsAgain);
                of_steps.flat_map(|law| [law.always(), law.sometimes()]).collect()
            }
        }
    }

    fn format_action(&self, action: &Action) -> String {
        let menu = &self.stages[action.stage].menu;
        let answer = action.codes.map_or_else(|| "blocked".to_owned(), |codes| codes.to_string());
        let taken = action.readings.differences(&self.readings).map(|question| {
            format!(" [{question}={}]", action.readings.live(question).map(|it| it.name).collect::<Vec<_>>().join("|"))
        });
        format!("{} -> {answer}{}", menu.show(&menu.moves[action.choice].input), taken.collect::<String>())
    }

    fn format_step(&self, node: &Node, action: Action) -> Option<String> {
        self.next_state(node, action).map(|next| format!("{next:?}"))
    }
}

impl Node {
    pub(super) fn state(&self) -> &State {
        &self.place.0
    }
}

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (self.stage, self.fingerprint, &self.place.1).hash(hasher);
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        (self.stage, &self.place) == (other.stage, &other.place)
    }
}

/// What the Explorer shows of a state.
impl fmt::Debug for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = self.state();
        writeln!(f, "setup {}; blocked: {}", self.stage, state.blocked.as_ref().map_or("nothing", |it| it.name()))?;
        for (id, device) in state.devices.iter() {
            let runtime = if device.ex { "9Ex" } else { "9" };
            writeln!(f, "device {id:?}: {runtime}, {:?}, latency {}", device.health, device.latency)?;
        }
        for (id, chain) in state.chains.iter() {
            let place = if chain.params.windowed { "windowed" } else { "full screen" };
            let frames: Vec<_> = chain.queue.iter().map(|it| (it.id, it.interval, it.finished)).collect();
            writeln!(
                f,
                "chain {id:?}: {}, {place}, {} back buffers, flags {}",
                chain.effect,
                chain.buffers.len(),
                chain.flags
            )?;
            writeln!(f, "  queue of (id, interval, finished): {frames:?}")?;
        }
        write!(f, "{:?}", state.world)
    }
}
