//! Takes each record to the oracle, or makes up for a call that the model does not have.

use std::rc::Rc;

use flipcheck_api::{Call, Color, Float, HResult, Handle, Interface, Method};
use flipcheck_model::state::{Device, Health, Id, Object, Surface};
use flipcheck_model::{Codes, Readings, State};
use rustc_hash::FxHashMap;

use super::decode::{decode, lacks_parameters};
use super::devices::{Gaps, Sight, Watch};
use super::extract::Extract;
use super::findings::Findings;
use super::memo::{Answer, Memo, Move};
use super::objects::{Objects, SPARE, UNTRACKED};
use super::plan::{Action, Owner, Plan};
use super::read::{Record, Value};
use super::summary::Summary;

/// What became of one call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fate {
    Judged,
    /// The recording does not hold enough.
    Unjudged,
    /// It has nothing to do with presentation.
    Unmodelled,
}

/// A record that returned, with what is known of it.
#[derive(Clone, Copy)]
pub(super) struct Returned<'a> {
    pub(super) record: Record<'a>,
    pub(super) plan: &'a Plan,
    pub(super) result: HResult,
}

impl Returned<'_> {
    /// The address of the object called.
    pub(super) fn this(&self) -> Option<u64> {
        self.record.argument(0)?.address()
    }

    /// The address of the object given out.
    pub(super) fn given(&self) -> Option<u64> {
        match self.plan.output {
            _ if self.result.failed() => None,
            Some(place) => self.record.argument(place)?.pointee()?.address(),
            None => self.record.result()?.address(),
        }
    }

    /// Whether it failed for what it asked, and not for the state of the display or the driver.
    pub(super) fn is_refused(&self) -> bool {
        Codes::REFUSAL.contains(self.result)
    }
}

pub(super) struct Checker {
    pub(super) memo: Memo,
    pub(super) objects: Objects,
    pub(super) watches: FxHashMap<Id<Device>, Watch>,
    pub(super) gaps: Gaps,
    pub(super) findings: Findings,
    pub(super) summary: Summary,
    pub(super) extract: Option<Extract>,
    /// The number of the call in hand.
    pub(super) number: u64,
    /// Counts the calls after which a draw may do something that the one before did not.
    pub(super) epoch: u64,
}

impl Checker {
    pub(super) fn new(readings: Readings, extract: Option<Extract>) -> Self {
        Self {
            memo: Memo::new(readings),
            objects: Objects::default(),
            watches: FxHashMap::default(),
            gaps: Gaps::default(),
            findings: Findings::default(),
            summary: Summary::default(),
            extract,
            number: 0,
            epoch: 0,
        }
    }

    pub(super) fn state(&self) -> &State {
        self.memo.state()
    }

    pub(super) fn check(&mut self, record: Record<'_>, plan: &Plan) {
        self.number = record.number();
        self.memo.trim();
        if record.missing_before() > 0 {
            self.allow_for_gap(record.missing_before());
        }
        let Some(result) = result_of(record, plan) else { return self.summary.count_unreturned(record, plan) };
        let (call, found) = (Returned { record, plan, result }, self.findings.count());
        let fate = self.act(call);
        // Where calls are missing, a surface that is not known may be a back buffer.
        let is_other_api = || plan.owner == Owner::Foreign && record.name().contains("::");
        if self.gaps.matter && (fate == Fate::Unjudged || is_other_api()) {
            self.forget(Handle::NULL);
        }
        self.summary.count(call, fate, self.findings.count() > found);
    }

    fn act(&mut self, call: Returned<'_>) -> Fate {
        match &call.plan.action {
            Action::Judge(blank) => {
                self.summary.note_presentation(call, blank);
                self.judge(call, blank)
            }
            Action::Draw => self.draw(call),
            Action::Set(blank) => self.set(call, blank),
            Action::AddRef => self.add_ref(call.this()),
            Action::Release => self.release(call),
            Action::GetPart => self.judge(call, &Method::QueryInterface { interface: Interface::IUnknown }),
            Action::BeginStateBlock | Action::EndStateBlock | Action::Capture | Action::Apply => self.state_block(call),
            Action::Get => {
                self.add_ref(call.given());
                Fate::Unmodelled
            }
            Action::Nothing => Fate::Unmodelled,
            Action::Unknown => {
                call.record.arguments().for_each(|argument| self.forget_named(argument));
                Fate::Unmodelled
            }
        }
    }

    pub(super) fn judge(&mut self, call: Returned<'_>, blank: &Method) -> Fate {
        let Some((this, device)) = self.receiver(call) else { return self.pass_over(call) };
        let handle_of = |address| self.objects.handle(address).unwrap_or(UNTRACKED);
        let method = decode(blank, call.record, handle_of)
            .filter(|_| call.result.failed() || !(call.plan.has_parameters && lacks_parameters(call.record)));
        if let (Method::Reset { .. } | Method::ResetEx { .. }, Some(device)) = (blank, device) {
            return self.reset(call, this, device, method);
        }
        let Some(method) = method.filter(|method| self.prepare(this, device, method)) else {
            return self.pass_over(call);
        };
        let out = match call.given() {
            _ if !method.gives_object() => Some(Handle::NULL),
            Some(address) => self.make_room(address, call, this, &method),
            None => call.result.failed().then_some(SPARE),
        };
        let Some(out) = out else { return self.pass_over(call) };
        let asked = Call::giving(out, this, method);
        let answer = self.ask(&asked, call.result);
        let fate = self.weigh(call, &asked, device, &answer);
        if answer.disputed {
            self.recover(call, device, &asked);
        } else if answer.judged || out == Handle::NULL {
            self.commit(&asked, call.result, &answer);
            self.follow(call, &asked, device);
        } else {
            self.add_ref(call.given());
        }
        fate
    }

    /// Makes up for a call of the model's that cannot be judged.
    fn pass_over(&mut self, call: Returned<'_>) -> Fate {
        if !call.record.name().contains("::Create") {
            self.add_ref(call.given());
        }
        match call.plan.owner {
            _ if call.result.failed() || call.plan.output.is_some() => {}
            // It may have moved the buffers of any chain.
            Owner::Chain => self.forget(Handle::NULL),
            Owner::Device { .. } if call.record.name().ends_with("::Clear") => self.forget(Handle::NULL),
            _ => call.record.arguments().for_each(|argument| self.forget_named(argument)),
        }
        Fate::Unjudged
    }

    /// Keeps up with what a call has done outside the model.
    fn follow(&mut self, call: Returned<'_>, asked: &Call, device: Option<Id<Device>>) {
        if call.result.failed() {
            return;
        }
        if let Some(address) = call.given().filter(|_| asked.out != Handle::NULL) {
            let is_recorded_block = matches!(call.plan.action, Action::EndStateBlock);
            self.note_reference(
                asked.out,
                address,
                if is_recorded_block { "EndStateBlock" } else { asked.method.name() },
            );
        }
        match (&asked.method, device) {
            (Method::CreateDevice { .. } | Method::CreateDeviceEx { .. }, _) => {
                self.watch(asked.out, self.sight(asked.this, None), call.record.thread());
                self.findings.excuse_failed_creation();
            }
            (&Method::CreateStateBlock { kind }, Some(device)) => self.fill_state_block(device, asked.out, kind),
            (Method::SetRenderTarget { index: 0, .. }, Some(device)) => self.follow_target(device),
            _ => {}
        }
    }

    /// Goes on after a result that the model cannot give, as if the call had not been made.
    fn recover(&mut self, call: Returned<'_>, device: Option<Id<Device>>, asked: &Call) {
        if call.result.failed() {
            return;
        }
        match asked.method {
            Method::SetRenderTarget { index, .. } => {
                self.quietly(Call::new(asked.this, Method::SetRenderTarget { index, surface: UNTRACKED }));
                device.filter(|_| index == 0).inspect(|&device| self.follow_target(device));
            }
            Method::SetDepthStencilSurface { .. } => {
                self.quietly(Call::new(asked.this, Method::SetDepthStencilSurface { surface: UNTRACKED }));
            }
            Method::LockRect { .. } | Method::GetDC => self.note_unseen_access(asked.this),
            _ => {}
        }
        if let Some(device) = device.filter(|&device| self.state().devices[device].health != Health::Sound) {
            self.lose_sight(device, Sight::Blind);
        }
        self.forget(Handle::NULL);
    }

    /// Asks the oracle about a call. No pixel is ever compared, so all colours are one and frames repeat sooner.
    pub(super) fn ask(&mut self, call: &Call, result: HResult) -> Rc<Answer> {
        let mut call = call.clone();
        match &mut call.method {
            Method::Clear { color, z, stencil, .. } => {
                (*color, *stencil) = (Color(0), 0);
                *z = if (0.0..=1.0).contains(&z.get()) { Float::default() } else { *z };
            }
            Method::ColorFill { color, .. } => *color = Color(0),
            _ => {}
        }
        self.memo.ask(Move::Call(call, result))
    }

    pub(super) fn commit(&mut self, call: &Call, result: HResult, answer: &Answer) {
        self.memo.take(answer);
        self.epoch += 1;
        if let Some(extract) = &mut self.extract
            && answer.judged
            && (result.succeeded() || !answer.findings.is_empty())
        {
            extract.add(call);
        }
    }

    /// Makes a call that the program made in effect, and holds nothing in it against anyone. Says whether it worked.
    pub(super) fn quietly(&mut self, call: Call) -> bool {
        let answer = self.ask(&call, HResult::OK);
        if !answer.disputed {
            self.commit(&call, HResult::OK, &answer);
        }
        self.memo.trim();
        !answer.disputed
    }

    pub(super) fn forget(&mut self, handle: Handle) {
        self.memo.make(Move::Forget(handle));
    }

    fn forget_named(&mut self, value: Value<'_>) {
        let Some(address) = value.address() else { return value.items().for_each(|item| self.forget_named(item)) };
        let Some(handle) = self.objects.handle(address) else { return };
        let state = self.state();
        let has_holes = |id: Id<Surface>| state.surfaces[id].contents.undefined_in(state.surfaces[id].rect()).is_some();
        let matters = match state.named(handle) {
            Some(Object::Surface(id)) => has_holes(id),
            Some(Object::Resource(id)) => state.resources[id].surfaces().any(has_holes),
            _ => false,
        };
        if matters {
            self.forget(handle);
        }
    }
}

/// The result code of a call that returned. One that returns something else has `D3D_OK`.
fn result_of(record: Record<'_>, plan: &Plan) -> Option<HResult> {
    let Some(result) = record.result() else {
        let has_result =
            matches!(&plan.action, Action::Judge(method) if !matches!(method, Method::SetGammaRamp { .. }));
        return (record.is_complete() && !has_result).then_some(HResult::OK);
    };
    let code = match (&plan.action, plan.owner) {
        (Action::AddRef | Action::Release, _) => HResult::OK,
        (_, Owner::Function) if plan.output.is_none() => {
            result.address().map_or(HResult::NOTAVAILABLE, |_| HResult::OK)
        }
        // A result whose name is not known is an error's, as every success code's is.
        _ => result.word().map_or(HResult::E_FAIL, HResult),
    };
    // The model does not tell such successes as D3DOK_NOAUTOGEN from D3D_OK.
    Some(if code.failed() || matches!(code, HResult::OCCLUDED | HResult::MODE_CHANGED) { code } else { HResult::OK })
}
