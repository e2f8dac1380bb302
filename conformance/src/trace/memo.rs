//! The oracle, with a memory of its answers. A program's frames repeat, so nearly every call has been judged before.

use std::rc::Rc;

use flipcheck_api::{Call, Event, HResult, Handle, Hardware, Input, Timing};
use flipcheck_model::{Breach, Readings, RuleSet, State};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::finding::{Finding, Party};
use crate::oracle::Oracle;

/// Past this many moves the memory starts afresh, which keeps its size flat.
const MOST_MOVES: usize = 4096;
/// A move's new position is compared with those of this many earlier moves of the same kind.
const COMPARED: usize = 4;

/// Something that the oracle is told.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Move {
    Call(Call, HResult),
    Forget(Handle),
    Thread(u32),
}

/// What the oracle makes of a move. It can be taken until any other has been.
#[derive(Debug)]
pub(super) struct Answer {
    /// Their call numbers are left to be filled in.
    pub(super) findings: Vec<Finding>,
    /// The objects that block a Reset, under some reading.
    pub(super) held: Vec<Breach>,
    pub(super) judged: bool,
    /// Whether the model cannot give this result.
    pub(super) disputed: bool,
    position: usize,
}

pub(super) struct Memo {
    pub(super) reached: RuleSet,
    positions: Vec<Oracle>,
    current: usize,
    answers: FxHashMap<(usize, Move), Rc<Answer>>,
    /// Where each move has led lately.
    arrivals: FxHashMap<Move, SmallVec<[usize; COMPARED]>>,
}

impl Memo {
    pub(super) fn new(readings: Readings) -> Self {
        Self {
            reached: RuleSet::default(),
            positions: vec![Oracle::new(Hardware { timing: Timing::Recorded, ..Hardware::default() }, readings)],
            current: 0,
            answers: FxHashMap::default(),
            arrivals: FxHashMap::default(),
        }
    }

    pub(super) fn state(&self) -> &State {
        self.positions[self.current].state()
    }

    pub(super) fn state_after(&self, answer: &Answer) -> &State {
        self.positions[answer.position].state()
    }

    /// What would come of a move.
    pub(super) fn ask(&mut self, next: Move) -> Rc<Answer> {
        let key = (self.current, next);
        if let Some(answer) = self.answers.get(&key) {
            return Rc::clone(answer);
        }
        let answer = Rc::new(self.work_out(&key.1));
        self.answers.insert(key, Rc::clone(&answer));
        answer
    }

    pub(super) fn take(&mut self, answer: &Answer) {
        self.current = answer.position;
    }

    pub(super) fn make(&mut self, next: Move) {
        let answer = self.ask(next);
        self.take(&answer);
        self.trim();
    }

    /// Makes room, after which no earlier answer can be taken.
    pub(super) fn trim(&mut self) {
        if self.answers.len() > MOST_MOVES {
            self.positions.swap(0, std::mem::take(&mut self.current));
            self.positions.truncate(1);
            self.answers.clear();
            self.arrivals.clear();
        }
    }

    fn work_out(&mut self, next: &Move) -> Answer {
        let mut oracle = self.positions[self.current].clone();
        let unjudged = oracle.unjudged();
        let verdict = match *next {
            Move::Call(ref call, result) => oracle.observe(0, &Input::Call(call.clone()), &result.into()),
            Move::Thread(id) => oracle.observe(0, &Input::Event(Event::Thread { id }), &HResult::OK.into()),
            Move::Forget(handle) => {
                oracle.forget(handle);
                Default::default()
            }
        };
        self.reached |= verdict.rules;
        Answer {
            disputed: verdict.findings.iter().any(|finding| finding.party == Party::Implementation),
            findings: verdict.findings,
            held: verdict.objects,
            judged: oracle.unjudged() == unjudged,
            position: self.position_of(oracle, next),
        }
    }

    fn position_of(&mut self, oracle: Oracle, after: &Move) -> usize {
        let recent = self.arrivals.entry(after.clone()).or_default();
        let mut likely = std::iter::once(self.current).chain(recent.iter().copied());
        if let Some(known) = likely.find(|&known| self.positions[known].agrees_with(&oracle)) {
            return known;
        }
        recent.truncate(COMPARED - 1);
        recent.insert(0, self.positions.len());
        self.positions.push(oracle);
        self.positions.len() - 1
    }
}
