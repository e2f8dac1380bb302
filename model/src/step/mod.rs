//! The transition function.
//!
//! Each rule is written as if there were one thing to do. Where there are several, it asks [`Step::either`] or
//! [`Step::reading`], and [`step`] runs it again for each answer that it has not had yet.

mod adapter;
mod bindings;
mod chains;
mod copies;
mod creation;
mod depth;
mod dispatch;
mod drawing;
mod events;
mod faults;
mod full_screen;
mod health;
mod lifetime;
mod locks;
mod modes;
mod params;
mod present;
mod protection;
mod reset;
mod resources;
mod screen;
mod stats;
mod surfaces;

use std::sync::Arc;

use flipcheck_api::{Event, Hardware, Input, Output, Timing};
use smallvec::SmallVec;

use crate::question::Answers;
use crate::{
    Answer, Breach, Codes, Effect, Expected, Outcome, Question, Readings, Rule, RuleSet, Runtime, Shape, State,
};
use faults::Fault;

/// Every outcome that `input` may have in `state`, under the live `readings`. There is always at least one.
///
/// `hardware` is the one that the state started from, and has at least one monitor.
pub fn step(hardware: &Hardware, readings: &Readings, state: &State, input: &Input) -> Vec<Outcome> {
    let mut outcomes = Vec::with_capacity(1);
    let mut choices = Choices::default();
    loop {
        let mut run = Step {
            hardware,
            choices: &mut choices,
            state: state.clone(),
            answer: Answer::Undefined,
            readings: *readings,
            rules: RuleSet::default(),
            breaches: Vec::new(),
            effects: SmallVec::new(),
            runtime: None,
            faults: SmallVec::new(),
        };
        // A halt only cuts the run short: the answer is set either way.
        let (Ok(()) | Err(Halt)) = run.input(input);
        outcomes.push(run.finish());
        if !choices.advance() {
            return outcomes;
        }
    }
}

/// The answers that one run gets at its branch points. It counts through all of them like an odometer.
#[derive(Default)]
struct Choices {
    /// For each branch point so far, the branch taken and how many there are.
    taken: SmallVec<[(u8, u8); 8]>,
    next: usize,
}

impl Choices {
    fn pick(&mut self, branches: usize) -> usize {
        if branches == 1 {
            return 0;
        }
        if self.next == self.taken.len() {
            self.taken.push((0, branches as u8));
        }
        self.next += 1;
        self.taken[self.next - 1].0.into()
    }

    /// Moves on to the next untried path, if there is one.
    fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((taken, branches)) = self.taken.pop() {
            if taken + 1 < branches {
                self.taken.push((taken + 1, branches));
                return true;
            }
        }
        false
    }
}

/// The run has its answer, and goes no further.
struct Halt;
type Done<T = ()> = Result<T, Halt>;

/// One run through the rules: an [`Outcome`] in the making.
struct Step<'a> {
    hardware: &'a Hardware,
    choices: &'a mut Choices,
    state: State,
    answer: Answer,
    readings: Readings,
    rules: RuleSet,
    breaches: Vec<Breach>,
    effects: SmallVec<[Effect; 3]>,
    runtime: Option<Runtime>,
    /// The reasons to fail that have been found since the last [`Step::check`].
    faults: SmallVec<[Fault; 4]>,
}

impl Step<'_> {
    fn input(&mut self, input: &Input) -> Done {
        match (self.state.blocked.take(), input) {
            (None, _) => self.attempt(input, false),
            (Some(blocked), Input::Event(event)) => {
                // An event that cannot happen, or would itself wait, leaves the blocked input as it was.
                if self.event(event).is_err() && self.answer == Answer::Undefined {
                    return Err(Halt);
                }
                self.attempt(&blocked, *event == Event::VBlank)
            }
            (Some(_), _) => self.undefined(),
        }
    }

    /// Runs an input for the first time, or again because an event has happened while it was blocked.
    fn attempt(&mut self, input: &Input, at_blank: bool) -> Done {
        let done = match input {
            Input::Call(call) => self.call(call, at_blank),
            Input::Event(event) => self.event(event),
            Input::Probe(probe) => self.probe(probe),
        };
        if self.answer == Answer::Blocked {
            self.state.blocked = Some(Arc::new(input.clone()));
            // They are found again by the attempt that gets through.
            self.breaches.clear();
        }
        done
    }

    fn finish(mut self) -> Outcome {
        debug_assert!(self.faults.is_empty(), "faults were found and never checked");
        if let (Timing::Recorded, Answer::Reply(expected)) = (self.hardware.timing, &mut self.answer) {
            // Outputs depend on hardware and on references that a recording does not show.
            expected.output = Shape::Any;
        }
        let Self { state, answer, readings, rules, breaches, effects, runtime, .. } = self;
        Outcome { state, answer, readings, rules, breaches, effects, runtime }
    }

    /// Both: the specification allows either.
    fn either(&mut self) -> bool {
        self.choices.pick(2) == 1
    }

    /// Each live reading of a question. The outcome then holds to it.
    fn reading<A: Answers>(&mut self) -> A {
        A::ALL[self.reading_index(A::QUESTION)]
    }

    /// Whether the runtime takes this reading.
    fn reads<A: Answers + PartialEq>(&mut self, reading: A) -> bool {
        self.reading::<A>() == reading
    }

    fn reading_index(&mut self, question: Question) -> usize {
        let mut live = self.readings.indices(question);
        let index = live.nth(self.choices.pick(live.clone().count())).expect("the pick is below the count");
        self.readings.take(question, index);
        self.note(question.rule());
        index
    }

    /// Records that `rule` shaped this outcome.
    fn note(&mut self, rule: Rule) {
        self.rules.insert(rule);
    }

    /// Records that `rule` shaped this outcome if it `applies`, and passes that on.
    fn note_if(&mut self, applies: bool, rule: Rule) -> bool {
        if applies {
            self.note(rule);
        }
        applies
    }

    fn is_virtual(&self) -> bool {
        self.hardware.timing == Timing::Virtual
    }

    fn is_live(&self) -> bool {
        self.hardware.timing == Timing::Live
    }

    fn is_recorded(&self) -> bool {
        self.hardware.timing == Timing::Recorded
    }

    /// Answers with one of `codes`, and any output.
    fn reply(&mut self, rule: Rule, codes: impl Into<Codes>) {
        self.note(rule);
        self.answer = Answer::Reply(Expected { codes: codes.into(), rule, output: Shape::Any, output_rule: rule });
    }

    /// Narrows the output of the answer already given.
    fn output(&mut self, rule: Rule, shape: impl Into<Shape>) {
        if let Answer::Reply(expected) = &mut self.answer {
            (expected.output, expected.output_rule) = (shape.into(), rule);
            self.note(rule);
        }
    }

    fn output_if(&mut self, applies: bool, rule: Rule, shape: impl Into<Shape>) {
        if applies {
            self.output(rule, shape);
        }
    }

    /// Answers `D3D_OK`, unless there is a reason to fail.
    fn ok(&mut self, rule: Rule) -> Done {
        self.check()?;
        self.reply(rule, Codes::OK);
        Ok(())
    }

    /// Answers `D3D_OK` with an output, unless there is a reason to fail.
    fn give(&mut self, rule: Rule, shape: impl Into<Shape>) -> Done {
        self.ok(rule)?;
        self.output(rule, shape);
        Ok(())
    }

    fn give_count(&mut self, rule: Rule, value: u32) -> Done {
        self.give(rule, Output::Count { value })
    }

    fn block<T>(&mut self) -> Done<T> {
        self.answer = Answer::Blocked;
        Err(Halt)
    }

    fn undefined<T>(&mut self) -> Done<T> {
        self.faults.clear();
        self.answer = Answer::Undefined;
        Err(Halt)
    }
}
