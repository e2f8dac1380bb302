//! The inputs that a search may choose from, written in the script language.

use flipcheck_api::{Event, Handle, Hardware, Input, Method, Slot, WindowId};
use flipcheck_model::State;
use smallvec::SmallVec;

use crate::script::{Expectation, Script, Step};

/// A set of moves. Any may follow any other, as long as the program has what it names.
#[derive(Clone, Debug)]
pub(crate) struct Menu {
    /// It holds the hardware lines and the names, and no steps.
    blank: Script,
    pub(crate) hardware: Hardware,
    pub(crate) moves: Vec<Move>,
}

#[derive(Clone, Debug)]
pub(crate) struct Move {
    pub(crate) input: Input,
    objects: SmallVec<[Handle; 2]>,
    windows: SmallVec<[WindowId; 2]>,
}

impl Menu {
    /// Each step of `text` is a move.
    ///
    /// # Panics
    /// If `text` is no script. Every menu is built in, and a test reads each.
    pub(crate) fn parse(text: &str) -> Self {
        let mut blank: Script = text.parse().unwrap_or_else(|error| panic!("a built-in menu is wrong: {error}"));
        let mut moves: Vec<Move> = Vec::new();
        for Step { input, .. } in std::mem::take(&mut blank.steps) {
            if moves.iter().all(|known| known.input != input) {
                moves.push(Move::new(input));
            }
        }
        Self { hardware: blank.hardware.clone().unwrap_or_default(), blank, moves }
    }

    /// The script that plays `steps`.
    pub(crate) fn script(&self, steps: impl IntoIterator<Item = (Input, Expectation)>) -> Script {
        let steps = steps.into_iter().map(|(input, expectation)| Step { line: 0, input, expectation }).collect();
        Script { steps, ..self.blank.clone() }
    }

    /// One input, as a line of a script.
    pub(crate) fn show(&self, input: &Input) -> String {
        self.blank.show(&Step { line: 0, input: input.clone(), expectation: Expectation::default() })
    }
}

impl Move {
    pub(crate) fn new(mut input: Input) -> Self {
        let (mut objects, mut windows) = (SmallVec::new(), SmallVec::new());
        input.fields(&mut |_, slot| match slot {
            Slot::Object(object) => objects.push(*object),
            Slot::Window(window) => windows.push(*window),
            _ => {}
        });
        if let Input::Call(call) = &input {
            objects.push(call.this);
        }
        objects.retain(|object| *object != Handle::NULL);
        windows.retain(|window| *window != WindowId::NULL);
        Self { input, objects, windows }
    }

    /// Whether a program can make this move without leaking an object or using one that it does not hold.
    pub(crate) fn is_possible(&self, state: &State) -> bool {
        match &self.input {
            Input::Call(_) | Input::Probe(_) | Input::Event(Event::Settle | Event::Thread { .. })
                if state.blocked.is_some() =>
            {
                false
            }
            Input::Call(call) if state.named(call.out).is_some() => false,
            Input::Event(Event::CreateWindow { window, .. }) => !state.windows.contains_key(window),
            _ => {
                self.objects.iter().all(|&object| state.named(object).is_some())
                    && self.windows.iter().all(|window| state.windows.contains_key(window))
            }
        }
    }

    /// Sets a released pointer to NULL in the state after this move, as a careful program does.
    pub(crate) fn tidy(&self, state: &mut State) {
        if let Input::Call(call) = &self.input
            && call.method == Method::Release
        {
            state.unname(call.this);
        }
    }
}
