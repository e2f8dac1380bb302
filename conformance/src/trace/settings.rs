//! Render states, the viewport and the scissor rectangle, with the state blocks that carry them, and draws.
//!
//! A program changes these thousands of times a frame. The model hears of them only when a clear or a draw needs them.

use flipcheck_api::{Call, Handle, MAX_WINDOW_EXTENT, Method, Rect, RenderState, StateBlockType, Viewport};
use flipcheck_model::state::{Binding, Device, Id, Pipeline};

use super::checker::{Checker, Fate, Returned};
use super::decode::decode;
use super::devices::Sight;
use super::plan::Action;

const ZFUNC: RenderState = RenderState(23);
const STENCILFUNC: RenderState = RenderState(56);
const LESSEQUAL: u32 = 4;
const ALWAYS: u32 = 8;
/// Each test of the depth-stencil surface, with the state that says how it compares.
const TESTS: [(RenderState, RenderState); 2] =
    [(RenderState::ZENABLE, ZFUNC), (RenderState::STENCILENABLE, STENCILFUNC)];
const KEPT: usize = Pipeline::STATES.len() + TESTS.len();

fn place_of(state: RenderState) -> Option<usize> {
    Pipeline::STATES.iter().chain(&[ZFUNC, STENCILFUNC]).position(|&kept| kept == state)
}

/// Some of a device's settings.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Settings {
    states: [Option<u32>; KEPT],
    viewport: Option<Viewport>,
    scissor: Option<Rect>,
}

impl Settings {
    fn state(&self, state: RenderState) -> Option<u32> {
        self.states[place_of(state)?]
    }

    fn change(&mut self, method: &Method) {
        match *method {
            Method::SetRenderState { state, value } => self.set_state(state, value),
            Method::SetViewport { viewport } => self.viewport = Some(viewport),
            Method::SetScissorRect { rect } => self.scissor = rect,
            _ => {}
        }
    }

    fn set_state(&mut self, state: RenderState, value: u32) {
        place_of(state).inspect(|&place| self.states[place] = Some(value));
    }

    /// These, and those of `other` that these lack.
    fn or(self, other: &Self) -> Self {
        let states = std::array::from_fn(|place| self.states[place].or(other.states[place]));
        Self { states, viewport: self.viewport.or(other.viewport), scissor: self.scissor.or(other.scissor) }
    }

    /// Those of these that `other` has too.
    fn among(self, other: &Self) -> Self {
        let states = std::array::from_fn(|place| other.states[place].and(self.states[place]));
        Self { states, viewport: other.viewport.and(self.viewport), scissor: other.scissor.and(self.scissor) }
    }

    /// For each test: whether it is on, and whether its outcome surely depends on what the surface holds.
    fn tests(&self) -> [(bool, bool); 2] {
        TESTS.map(|(test, comparison)| {
            let on = self.state(test).is_some_and(|value| value != 0);
            (on, on && self.state(comparison).is_some_and(|comparison| comparison != ALWAYS))
        })
    }
}

/// A device's settings as the program has left them.
pub(super) struct Mirror {
    current: Settings,
    /// The state block being recorded, which takes every change instead of the device.
    recording: Option<Settings>,
    /// The epoch of the last draw, and a bit for each combination of tests that has been drawn with in it.
    drawn: (u64, u16),
}

impl Mirror {
    pub(super) fn new(pipeline: &Pipeline) -> Self {
        let mut current =
            Settings { viewport: Some(pipeline.viewport), scissor: Some(pipeline.scissor), ..Settings::default() };
        let defaults =
            Pipeline::STATES.into_iter().zip(pipeline.states).chain([(ZFUNC, LESSEQUAL), (STENCILFUNC, ALWAYS)]);
        defaults.for_each(|(state, value)| current.set_state(state, value));
        Self { current, recording: None, drawn: (0, 0) }
    }

    /// Takes, for settings that may have changed unseen, the values that leave least undefined and rely on least.
    pub(super) fn assume_least(&mut self) {
        let viewport = self.current.viewport.unwrap_or_default();
        self.current.viewport =
            Some(Viewport { x: 0, y: 0, width: MAX_WINDOW_EXTENT, height: MAX_WINDOW_EXTENT, ..viewport });
        self.current.set_state(RenderState::SCISSORTESTENABLE, 0);
        TESTS.into_iter().for_each(|(_, comparison)| self.current.set_state(comparison, ALWAYS));
    }
}

impl Checker {
    fn mirror(&mut self, device: Id<Device>) -> Option<&mut Mirror> {
        self.watches.get_mut(&device).map(|watch| &mut watch.mirror)
    }

    pub(super) fn set(&mut self, call: Returned<'_>, blank: &Method) -> Fate {
        let method = if let Method::SetRenderState { .. } = blank {
            let word = |place| call.record.argument(place)?.word();
            let Some(state) = word(1).map(RenderState).filter(|&state| place_of(state).is_some()) else {
                return Fate::Unmodelled;
            };
            word(2).map(|value| Method::SetRenderState { state, value })
        } else {
            decode(blank, call.record, |_| Handle::NULL)
        };
        if call.result.failed() {
            return self.judge(call, blank);
        }
        let Some(mirror) = self.receiver(call).and_then(|(_, device)| self.mirror(device?)) else {
            return Fate::Unjudged;
        };
        let Some(method) = method else {
            mirror.assume_least();
            return Fate::Unjudged;
        };
        mirror.recording.as_mut().unwrap_or(&mut mirror.current).change(&method);
        Fate::Judged
    }

    pub(super) fn state_block(&mut self, call: Returned<'_>) -> Fate {
        let Some((this, Some(device))) = self.receiver(call).filter(|_| call.result.succeeded()) else {
            if matches!(call.plan.action, Action::Apply) && call.result.succeeded() {
                self.watches.values_mut().for_each(|watch| watch.mirror.assume_least());
            }
            return Fate::Unjudged;
        };
        let object = self.state().named(this);
        let held = object.and_then(|object| self.ledger(object).settings.as_deref().copied());
        let Some(mirror) = self.mirror(device) else { return Fate::Unjudged };
        match (&call.plan.action, held.zip(object)) {
            (Action::BeginStateBlock, _) => mirror.recording = Some(Settings::default()),
            (Action::EndStateBlock, _) => {
                return self.judge(call, &Method::CreateStateBlock { kind: StateBlockType::ALL });
            }
            (Action::Capture, Some((held, object))) => {
                let captured = mirror.current.among(&held);
                self.ledger(object).settings = Some(Box::new(captured));
            }
            (Action::Apply, Some((held, _))) => mirror.current = held.or(&mirror.current),
            _ => mirror.assume_least(),
        }
        Fate::Judged
    }

    /// Gives a new state block what has been recorded for it, or else the settings of its kind.
    pub(super) fn fill_state_block(&mut self, device: Id<Device>, block: Handle, kind: StateBlockType) {
        let (Some(object), Some(mirror)) = (self.state().named(block), self.mirror(device)) else { return };
        let settings = mirror.recording.take().unwrap_or(match kind {
            StateBlockType::ALL => mirror.current,
            StateBlockType::PIXELSTATE => Settings { states: mirror.current.states, ..Settings::default() },
            _ => Settings::default(),
        });
        self.ledger(object).settings = Some(Box::new(settings));
    }

    pub(super) fn follow_target(&mut self, device: Id<Device>) {
        let Pipeline { viewport, scissor, targets, .. } = self.state().devices[device].pipeline;
        let Some(watch) = self.watches.get_mut(&device) else { return };
        (watch.mirror.current.viewport, watch.mirror.current.scissor) = (Some(viewport), Some(scissor));
        if std::mem::replace(&mut watch.target_in_doubt, self.gaps.matter && targets[0] == Binding::Untracked) {
            self.forget(Handle::NULL);
        }
    }

    /// A 9Ex device keeps its render states across a reset, and so keeps them unknown.
    pub(super) fn follow_reset(&mut self, id: Id<Device>, was_known: bool) {
        let Device { ex, pipeline, .. } = self.state().devices[id];
        match self.mirror(id) {
            Some(mirror) if !ex => *mirror = Mirror::new(&pipeline),
            Some(mirror) if !was_known => mirror.assume_least(),
            _ => {}
        }
        self.follow_target(id);
    }

    /// Tells the model the settings that have changed. With `only_reading`, a test that reads nothing is told as off.
    pub(super) fn tell_settings(&mut self, this: Handle, device: Id<Device>, only_reading: bool) {
        let Some(mut wanted) = self.mirror(device).map(|mirror| mirror.current) else { return };
        for ((test, _), (_, reads)) in TESTS.into_iter().zip(wanted.tests()) {
            if only_reading && !reads {
                wanted.set_state(test, 0);
            }
        }
        let told = self.state().devices[device].pipeline;
        for ((state, told), wanted) in Pipeline::STATES.into_iter().zip(told.states).zip(wanted.states) {
            if let Some(value) = wanted.filter(|&value| value != told) {
                self.quietly(Call::new(this, Method::SetRenderState { state, value }));
            }
        }
        if let Some(viewport) = wanted.viewport.filter(|&viewport| viewport != told.viewport) {
            self.quietly(Call::new(this, Method::SetViewport { viewport }));
        }
        let clips = wanted.state(RenderState::SCISSORTESTENABLE) != Some(0);
        if clips && wanted.scissor.is_some_and(|rect| rect != told.scissor) {
            self.quietly(Call::new(this, Method::SetScissorRect { rect: wanted.scissor }));
        }
    }

    /// A draw defines its surfaces whole, so one that follows another with the same tests is the same to the model.
    pub(super) fn draw(&mut self, call: Returned<'_>) -> Fate {
        self.gaps.shows_rendering = true;
        let Some((this, Some(device))) = self.receiver(call) else { return Fate::Unjudged };
        let Some(watch) = self.watches.get(&device).filter(|watch| watch.sight > Sight::Blind) else {
            return Fate::Unjudged;
        };
        let tests = watch.mirror.current.tests();
        let bit = 1 << tests.iter().fold(0, |index, &(on, reads)| 3 * index + u16::from(on) + u16::from(reads));
        let drawn = if watch.mirror.drawn.0 == self.epoch { watch.mirror.drawn.1 } else { 0 };
        if drawn & bit != 0 && call.result.succeeded() {
            return Fate::Judged;
        }
        self.tell_settings(this, device, true);
        let fate = self.judge(call, &Method::DrawPrimitive);
        if call.result.succeeded() {
            if tests.iter().any(|&(on, reads)| on && !reads) {
                // A test that reads nothing still writes.
                self.tell_settings(this, device, false);
                self.quietly(Call::new(this, Method::DrawPrimitive));
            }
            let epoch = self.epoch;
            self.mirror(device).into_iter().for_each(|mirror| mirror.drawn = (epoch, drawn | bit));
        }
        fate
    }
}
