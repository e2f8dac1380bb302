//! Resolves abstract choices into inputs, against the model's current state.
//!
//! A choice names no object and holds no argument, so any subsequence of a case's choices still runs.

mod abuse;
mod devices;
mod drawing;
mod looks;
mod objects;
mod presents;
mod queries;
mod resources;
mod scene;
mod style;
mod values;
mod world;

use flipcheck_api::{Call, Event, Handle, Hardware, Input, Method};

use self::scene::Kind;
pub(super) use self::scene::Scene;
pub(super) use self::style::Style;
use super::dice::Dice;
use super::session::Session;

/// A few inputs that belong together. It gives up, with `None`, where the state offers nothing to do it with.
type Move = fn(&mut Generator<'_, '_>) -> Option<()>;

/// Plays one case.
pub(super) struct Generator<'s, 't> {
    session: &'s mut Session<'t>,
    style: &'s Style,
    dice: Dice,
    /// The device that the current move works on.
    device: Handle,
    handles: u32,
    windows: u32,
    /// The events that would end the troubles that the world is in.
    remedies: Vec<Event>,
}

impl<'s, 't> Generator<'s, 't> {
    pub(super) fn new(session: &'s mut Session<'t>, style: &'s Style) -> Self {
        Self { session, style, dice: Dice::new(0), device: Handle::NULL, handles: 0, windows: 0, remedies: Vec::new() }
    }

    /// Plays `choices` until the case is over, and says how many of them it took to reach the last thing that was new.
    pub(super) fn play(&mut self, choices: &[u64]) -> Option<usize> {
        let (mut situation, mut news) = (self.scene().situation(self.device), None);
        for (&choice, played) in choices.iter().zip(1..) {
            self.play_move(choice);
            if self.session.is_over() {
                break;
            }
            let (rules, next) = (self.session.take_rules(), self.scene().situation(self.device));
            news = self.session.steering.is_new(situation, rules, next).then_some(played).or(news);
            situation = next;
        }
        news
    }

    fn play_move(&mut self, choice: u64) {
        self.dice = Dice::new(choice);
        let chosen = self.style.pick_move(&mut self.dice);
        self.device = self.held(|kind| kind == Kind::Device).unwrap_or(Handle::NULL);
        if self.device == Handle::NULL {
            self.end_troubles();
            self.create_device();
        } else if self.scene().needs_reset(self.device) && self.dice.one_in(self.style.patience) {
            self.recover();
        } else {
            chosen(self);
        }
    }

    fn scene(&self) -> Scene<'_> {
        self.session.scene()
    }

    fn hardware(&self) -> &Hardware {
        self.session.hardware()
    }

    /// Whether to break a rule on purpose here.
    fn wrong(&mut self) -> bool {
        self.dice.percent(self.style.misuse)
    }

    /// A live object that the caller holds a reference to.
    fn held(&mut self, wanted: impl Fn(Kind) -> bool) -> Option<Handle> {
        self.held_where(|scene, handle| scene.kind(handle).is_some_and(&wanted))
    }

    fn held_where(&mut self, wanted: impl Fn(Scene<'_>, Handle) -> bool) -> Option<Handle> {
        let (scene, held) = (self.session.scene(), self.session.held());
        let (before, after) = held.split_at(self.dice.below(held.len() as u32) as usize);
        after.iter().chain(before).copied().find(|&handle| wanted(scene, handle))
    }

    /// A pointer that the caller no longer holds a reference through. Its object may have died.
    fn released(&mut self) -> Option<Handle> {
        let handle = Handle(self.dice.between(1, self.handles));
        (!self.session.held().contains(&handle)).then_some(handle)
    }

    /// Plays an input, now and then with one argument spoilt. `Some` if it succeeded.
    fn send(&mut self, mut input: Input) -> Option<()> {
        if self.dice.percent(self.style.abuse) {
            self.spoil(&mut input);
        }
        self.session.offer(input, &mut self.dice).then_some(())
    }

    fn call(&mut self, this: Handle, method: Method) -> Option<()> {
        self.send(Input::Call(Call::new(this, method)))
    }

    /// Calls the current device.
    fn ask(&mut self, method: Method) -> Option<()> {
        self.call(self.device, method)
    }

    /// Makes a call that gives out an object.
    fn get(&mut self, this: Handle, method: Method) -> Option<Handle> {
        self.handles += 1;
        let out = Handle(self.handles);
        self.send(Input::Call(Call::giving(out, this, method))).map(|()| out)
    }

    fn happen(&mut self, event: Event) -> Option<()> {
        self.send(Input::Event(event))
    }
}
