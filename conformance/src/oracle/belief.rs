//! The set of states that a target may be in, and where an input can take them.

use std::hash::{Hash, Hasher};

use flipcheck_api::{Event, Hardware, Input, Reply, Timing};
use flipcheck_model::{Answer, Evidence, Outcome, Readings, Rule, State, step};
use rustc_hash::FxHasher;
use smallvec::{SmallVec, smallvec};

/// A wait that is still not over after this many events is not judged.
const LONGEST_WAIT: u32 = 4096;

/// One state that a target may be in, with the readings under which it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Candidate {
    pub(crate) state: State,
    pub(crate) readings: Readings,
}

/// One way for an input to end, after any wait.
#[derive(Clone, Debug)]
pub(crate) struct Ending {
    /// Its answer is never [`Answer::Blocked`].
    pub(crate) outcome: Outcome,
    /// The vertical blanks that it waited for.
    pub(crate) blanks: u32,
    /// The candidate that it started from.
    pub(crate) origin: usize,
}

/// The candidates, no two with the same state.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Belief {
    pub(crate) candidates: SmallVec<[Candidate; 1]>,
}

impl Belief {
    /// Past this many candidates, the rest are dropped.
    pub(crate) const CAP: usize = 256;

    pub(crate) fn new(hardware: &Hardware, readings: Readings) -> Self {
        Self { candidates: smallvec![Candidate { state: State::new(hardware), readings }] }
    }

    /// Starts adding candidates.
    pub(crate) fn gather(&mut self) -> Gathering<'_> {
        Gathering { candidates: &mut self.candidates, digests: Vec::new() }
    }

    /// The readings that are live for some candidate.
    pub(crate) fn readings(&self) -> Readings {
        self.candidates[1..].iter().fold(self.candidates[0].readings, |all, next| all.union(&next.readings))
    }

    /// Adds every state that unseen blanks can lead to. On a live target they also stand for the GPU's progress.
    pub(super) fn let_time_pass(&mut self, hardware: &Hardware) -> Result<(), Overflow> {
        let mut pending: Vec<_> = (0..self.candidates.len()).collect();
        let mut gathering = self.gather();
        while let Some(place) = pending.pop() {
            let Candidate { state, readings } = &gathering.candidates[place];
            for outcome in step(hardware, readings, state, &Input::Event(Event::VBlank)) {
                pending.extend(gathering.insert(outcome.state, outcome.readings)?);
            }
        }
        Ok(())
    }

    /// Adds every way for `input` to end to `endings`.
    pub(crate) fn endings(&self, hardware: &Hardware, input: &Input, endings: &mut Vec<Ending>) {
        for (origin, Candidate { state, readings }) in self.candidates.iter().enumerate() {
            let mut waiting = Vec::new();
            for outcome in step(hardware, readings, state, input) {
                let is_blocked = matches!(outcome.answer, Answer::Blocked);
                if is_blocked { &mut waiting } else { &mut *endings }.push(Ending { outcome, blanks: 0, origin });
            }
            wait_out(hardware, waiting, endings);
        }
    }
}

/// A belief that candidates are being added to.
pub(crate) struct Gathering<'a> {
    candidates: &'a mut SmallVec<[Candidate; 1]>,
    /// One for each candidate, once there are too many to compare each with each.
    digests: Vec<u64>,
}

impl Gathering<'_> {
    const FEW: usize = 4;

    /// Adds a candidate, or merges it with one that differs only in its readings. Gives its place if anything changed.
    pub(crate) fn insert(&mut self, state: State, readings: Readings) -> Result<Option<usize>, Overflow> {
        let own = (self.candidates.len() > Self::FEW).then(|| {
            self.digests.extend(self.candidates[self.digests.len()..].iter().map(|known| digest(&known.state)));
            digest(&state)
        });
        let is_twin =
            |&place: &usize| own.is_none_or(|own| own == self.digests[place]) && self.candidates[place].state == state;
        if let Some(place) = (0..self.candidates.len()).find(is_twin) {
            let known = &mut self.candidates[place].readings;
            let before = std::mem::replace(known, known.union(&readings));
            return Ok((before != *known).then_some(place));
        }
        if self.candidates.len() == Belief::CAP {
            return Err(Overflow);
        }
        self.digests.extend(own);
        self.candidates.push(Candidate { state, readings });
        Ok(Some(self.candidates.len() - 1))
    }
}

/// A hash of the parts in which candidates usually differ. It does not grow with the number of textures.
fn digest(state: &State) -> u64 {
    let mut hasher = FxHasher::default();
    (&state.devices, &state.chains, &state.windows, &state.world).hash(&mut hasher);
    let buffers = state.chains.iter().flat_map(|(_, chain)| chain.buffers.iter().copied());
    let bound = state.devices.iter().flat_map(|(_, device)| device.pipeline.bound());
    buffers.chain(bound).for_each(|surface| state.surfaces.get(surface).hash(&mut hasher));
    hasher.finish()
}

/// There were more candidates than [`Belief::CAP`].
#[derive(Debug)]
pub(crate) struct Overflow;

fn wait_out(hardware: &Hardware, mut waiting: Vec<Ending>, endings: &mut Vec<Ending>) {
    let mut events = 0;
    while let Some(mut wait) = waiting.pop() {
        events += 1;
        let Some(event) = wait.outcome.state.awaited().filter(|_| events <= LONGEST_WAIT) else {
            wait.outcome.answer = Answer::Undefined;
            endings.push(wait);
            continue;
        };
        let blanks = wait.blanks + u32::from(event == Event::VBlank);
        for mut outcome in step(hardware, &wait.outcome.readings, &wait.outcome.state, &Input::Event(event)) {
            outcome.rules |= wait.outcome.rules;
            outcome.effects.insert_from_slice(0, &wait.outcome.effects);
            let is_blocked = matches!(outcome.answer, Answer::Blocked);
            if is_blocked { &mut waiting } else { &mut *endings }.push(Ending { outcome, blanks, origin: wait.origin });
        }
    }
}

impl Ending {
    /// Whether it waited as long as `reply` did, where that can be seen.
    pub(super) fn is_on_time(&self, hardware: &Hardware, reply: &Reply) -> bool {
        hardware.timing != Timing::Virtual || self.blanks == reply.blanks
    }

    /// Whether it predicts `reply`. One that is undefined predicts nothing.
    pub(super) fn admits(&self, hardware: &Hardware, reply: &Reply) -> bool {
        matches!(&self.outcome.answer, Answer::Reply(it) if self.is_on_time(hardware, reply) && it.judge(reply).is_ok())
    }

    /// How well `rule` is known for the runtime that was called.
    pub(super) fn evidence(&self, rule: Rule) -> Evidence {
        self.outcome.runtime.map_or(rule.evidence(), |runtime| rule.evidence_on(runtime))
    }

    pub(crate) fn is_undefined(&self) -> bool {
        matches!(self.outcome.answer, Answer::Undefined)
    }
}
