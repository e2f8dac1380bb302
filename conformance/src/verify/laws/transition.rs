//! One step, with the facts that laws ask of it.

use flipcheck_api::{Call, Event, HResult, Handle, Hardware, Input, Method, PresentArgs, PresentExFlags};
use flipcheck_model::contents::Contents;
use flipcheck_model::state::{Chain, Device, Id, Object};
use flipcheck_model::{Answer, Codes, Effect, Expected, Outcome, Shape, State};

use crate::verify::machine::Relation;

pub(in crate::verify) struct Transition<'a> {
    relation: Relation,
    hardware: &'a Hardware,
    pub(super) before: &'a State,
    pub(super) after: &'a State,
    pub(super) input: &'a Input,
    pub(super) outcome: &'a Outcome,
    /// The call that is made, or that was blocked when the input happened.
    pub(super) call: Option<&'a Call>,
    /// That call, if it is a present.
    pub(super) present: Option<Present<'a>>,
}

#[derive(Clone, Copy)]
pub(super) struct Present<'a> {
    pub(super) id: Id<Chain>,
    pub(super) before: &'a Chain,
    pub(super) after: &'a Chain,
    pub(super) args: &'a PresentArgs,
    /// The id of the frame that it queued.
    pub(super) queued: Option<u32>,
}

impl Present<'_> {
    pub(super) const fn has(&self, flags: PresentExFlags) -> bool {
        self.args.flags.intersects(flags)
    }
}

pub(super) fn expected(outcome: &Outcome) -> Option<&Expected> {
    if let Answer::Reply(expected) = &outcome.answer { Some(expected) } else { None }
}

/// Whether `outcome` is a success. One that may report occlusion in place of an error is not.
pub(super) fn succeeds(outcome: &Outcome) -> bool {
    const SUCCESSES: Codes = Codes::of(&[HResult::OK, HResult::MODE_CHANGED, HResult::OCCLUDED]);
    expected(outcome).is_some_and(|it| it.codes | SUCCESSES == SUCCESSES)
}

pub(super) fn fails(outcome: &Outcome) -> bool {
    expected(outcome).is_some() && !succeeds(outcome)
}

pub(super) fn pixels(outcome: &Outcome) -> Option<&Contents> {
    if let Shape::Pixels(contents) = &expected(outcome)?.output { Some(contents) } else { None }
}

/// Some handle that points to `object`.
pub(super) fn handle_of(state: &State, object: Object) -> Option<Handle> {
    state.handles().find(|named| named.1 == object).map(|named| named.0)
}

impl<'a> Transition<'a> {
    pub(in crate::verify) fn new(
        relation: Relation,
        hardware: &'a Hardware,
        before: &'a State,
        input: &'a Input,
        outcome: &'a Outcome,
    ) -> Self {
        let after = &outcome.state;
        let call = if let Input::Call(call) = before.blocked.as_deref().unwrap_or(input) { Some(call) } else { None };
        let present = call.and_then(|call| {
            let (Method::Present { args } | Method::PresentEx { args }) = &call.method else { return None };
            let id = before.chain_named(call.this)?;
            let queued = outcome.effects.iter().find_map(|effect| match *effect {
                Effect::Queued(chain, frame) if chain == id => Some(frame),
                _ => None,
            });
            Some(Present { id, before: &before.chains[id], after: after.chains.get(id)?, args, queued })
        });
        Self { relation, hardware, before, after, input, outcome, call, present }
    }

    /// The outcomes of `input` in `state`, for a runtime with the readings that this step took.
    pub(super) fn then(&self, state: &State, input: &Input) -> Vec<Outcome> {
        (self.relation)(self.hardware, &self.outcome.readings, state, input)
    }

    /// The outcomes of `input` after `outcome`.
    pub(super) fn following(&self, outcome: &Outcome, input: &Input) -> Vec<Outcome> {
        (self.relation)(self.hardware, &outcome.readings, &outcome.state, input)
    }

    pub(super) fn codes(&self) -> Option<Codes> {
        expected(self.outcome).map(|it| it.codes)
    }

    /// The method, if the input itself is a call.
    pub(super) fn method(&self) -> Option<&'a Method> {
        if let Input::Call(call) = self.input { Some(&call.method) } else { None }
    }

    /// The device that the call is made on.
    pub(super) fn device(&self) -> Option<(Id<Device>, &'a Device)> {
        let Object::Device(id) = self.before.named(self.call?.this)? else { return None };
        Some((id, &self.before.devices[id]))
    }

    pub(super) fn is_reset(&self) -> bool {
        matches!(self.method(), Some(Method::Reset { .. } | Method::ResetEx { .. }))
    }

    /// Whether the step resets or releases something, and so may tear a chain down.
    pub(super) fn tears_down(&self) -> bool {
        self.is_reset() || self.method() == Some(&Method::Release)
    }

    /// The present, if it is the input itself and has nothing to do with other events.
    pub(super) fn fresh_present(&self) -> Option<Present<'a>> {
        self.present.filter(|_| self.before.blocked.is_none())
    }

    /// The present, if it hands over back buffer 0 and no buffer is locked.
    pub(super) fn flip(&self) -> Option<Present<'a>> {
        let is_free = |it: &Present<'_>| it.before.buffers.iter().all(|&id| self.before.surfaces[id].access.is_none());
        // A hang during the wait would wipe the buffers in the same step.
        let is_calm = !matches!(self.input, Input::Event(Event::Hang { .. } | Event::OtherHang));
        self.present.filter(|it| is_calm && it.queued.is_some() && !it.has(PresentExFlags::DONOTFLIP) && is_free(it))
    }

    /// The frames that appear in this step.
    pub(super) fn shown(&self) -> impl Iterator<Item = (Id<Chain>, u32)> + use<'a> {
        self.outcome.effects.iter().filter_map(|effect| match *effect {
            Effect::Shown(chain, frame) => Some((chain, frame)),
            _ => None,
        })
    }
}

/// Whether all of `checks` hold, if there are any.
pub(super) fn each(checks: impl Iterator<Item = bool>) -> Option<bool> {
    checks.reduce(|all, next| all && next)
}
