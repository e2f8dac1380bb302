//! How much of each device's history the recording shows, and what can therefore be held against anyone.

use flipcheck_api::{Behavior, Call, DeviceType, HResult, Handle, Method, SDK_VERSION};
use flipcheck_model::Rule;
use flipcheck_model::state::{Binding, Device, Id, Object};
use rustc_hash::FxHashSet;

use super::checker::{Checker, Fate, Returned};
use super::decode::{STAND_IN, lacks_parameters};
use super::findings::Doubt;
use super::memo::{Answer, Move};
use super::objects::SPARE;
use super::plan::Owner;
use super::settings::Mirror;
use super::{LONGEST_GAP, MAX_DEVICES};
use crate::finding::{Finding, Party};

/// How much is known of a device, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Sight {
    /// Not even its parameters. Only the resources made since are followed.
    Blind,
    /// Its parameters, but not every call.
    Partial,
    /// Every call since it was made.
    Full,
}

/// What is kept of a device besides its state in the model.
pub(super) struct Watch {
    pub(super) sight: Sight,
    pub(super) mirror: Mirror,
    handle: Handle,
    made: u64,
    thread: Option<u64>,
    /// Whether, for all that the model says, the render target may be the back buffer.
    pub(super) target_in_doubt: bool,
}

/// Where a dump leaves calls out: the numbers of the calls that follow the latest gaps.
#[derive(Default)]
pub(super) struct Gaps {
    last: u64,
    last_long: u64,
    /// Whether one has come in the life of a device.
    pub(super) matter: bool,
    /// Whether any call that writes pixels has been shown. A dump without one is filtered down to a few names.
    pub(super) shows_rendering: bool,
}

impl Gaps {
    /// Whether a release may be missing after call `number`.
    pub(super) const fn doubt_since(&self, number: u64) -> Doubt {
        match (self.last_long > number, self.last > number) {
            (true, _) => Doubt::Always,
            (_, true) => Doubt::IfFiltered,
            _ => Doubt::None,
        }
    }
}

/// The rules that a program seems to break when one of its earlier calls is missing.
const NEED_HISTORY: [Rule; 11] = [
    Rule::ScenePairs,
    Rule::PresentInScene,
    Rule::PresentLocked,
    Rule::LockTwice,
    Rule::LockUnlock,
    Rule::LockCopies,
    Rule::DcBlocks,
    Rule::DcNeeds,
    Rule::ClearDepth,
    Rule::StretchDepth,
    Rule::DialogNeeds,
];

impl Checker {
    pub(super) fn allow_for_gap(&mut self, missing: u64) {
        let is_long = missing > LONGEST_GAP;
        self.gaps.last = self.number;
        self.gaps.last_long = if is_long { self.number } else { self.gaps.last_long };
        let devices = self.state().devices.select(|_| true);
        self.gaps.matter |= !devices.is_empty();
        self.summary.note_gap(self.number, missing, self.gaps.matter);
        devices
            .into_iter()
            .for_each(|device| self.lose_sight(device, if is_long { Sight::Blind } else { Sight::Partial }));
        self.forget(Handle::NULL);
    }

    pub(super) fn lose_sight(&mut self, id: Id<Device>, sight: Sight) {
        let state = self.memo.state();
        let back_buffer = Binding::Bound(state.chains[state.devices[id].chain].buffers[0]);
        if let Some(watch) = self.watches.get_mut(&id) {
            watch.sight = watch.sight.min(sight);
            watch.target_in_doubt |= state.devices[id].pipeline.targets[0] != back_buffer;
            watch.mirror.assume_least();
        }
    }

    pub(super) fn sight(&self, this: Handle, device: Option<Id<Device>>) -> Sight {
        match device {
            Some(device) => self.watches.get(&device).map_or(Sight::Blind, |watch| watch.sight),
            None if self.state().named(this).is_none_or(|object| self.objects.is_witnessed(object)) => Sight::Full,
            None => Sight::Partial,
        }
    }

    /// Starts to follow a new device. If that makes too many, the oldest is let go.
    pub(super) fn watch(&mut self, handle: Handle, sight: Sight, thread: Option<u64>) {
        let state = self.memo.state();
        let Some(Object::Device(id)) = state.named(handle) else { return };
        let mirror = Mirror::new(&state.devices[id].pipeline);
        self.watches.retain(|&other, _| state.devices.get(other).is_some());
        self.watches.insert(id, Watch { sight, mirror, handle, made: self.number, thread, target_in_doubt: false });
        let others = self.watches.values().filter(|watch| watch.handle != handle);
        if let Some(oldest) = others.min_by_key(|watch| watch.made).filter(|_| self.watches.len() > MAX_DEVICES) {
            self.release_all(oldest.handle);
        }
    }

    /// The object called and its device. A device or a Direct3D object that the recording did not show is made up.
    pub(super) fn receiver(&mut self, call: Returned<'_>) -> Option<(Handle, Option<Id<Device>>)> {
        let known = match (call.plan.owner, self.object_at(call.this())) {
            (Owner::Function, _) => return Some((Handle::NULL, None)),
            (Owner::Device { ex }, Some((handle, Object::Device(id)))) if !ex || self.state().devices[id].ex => {
                return Some((handle, Some(id)));
            }
            (Owner::Direct3D { .. }, known @ Some((_, Object::Direct3D(_)))) => known,
            (Owner::Direct3D { ex } | Owner::Device { ex }, _) => self.adopt(call, ex),
            (_, known) => known,
        };
        known.map(|(handle, object)| (handle, self.state().device_of(object)))
    }

    fn adopt(&mut self, call: Returned<'_>, ex: bool) -> Option<(Handle, Object)> {
        let (address, sdk_version) = (call.this()?, SDK_VERSION);
        let handle = self.objects.assign(address, self.memo.state())?;
        self.release_all(handle);
        let is_device = matches!(call.plan.owner, Owner::Device { .. });
        let parent = if is_device { SPARE } else { handle };
        let create =
            if ex { Method::Direct3DCreate9Ex { sdk_version } } else { Method::Direct3DCreate9 { sdk_version } };
        self.quietly(Call::giving(parent, Handle::NULL, create));
        self.note_reference(parent, 0, "");
        if is_device {
            let (device_type, behavior) = (DeviceType::HAL, Behavior::HARDWARE_VERTEXPROCESSING);
            let create =
                Method::CreateDevice { adapter: 0, device_type, focus: STAND_IN.window, behavior, params: STAND_IN };
            self.quietly(Call::giving(handle, parent, create));
            self.quietly(Call::new(parent, Method::Release));
            self.watch(handle, Sight::Blind, None);
            self.summary.note_adoption(self.number);
        }
        self.object_at(Some(address))
    }

    /// Gets the model ready for a call, and says whether enough is known to judge it.
    pub(super) fn prepare(&mut self, this: Handle, device: Option<Id<Device>>, method: &Method) -> bool {
        let sight = self.sight(this, device);
        self.gaps.shows_rendering |= matches!(
            method,
            Method::Clear { .. } | Method::ColorFill { .. } | Method::StretchRect { .. } | Method::UpdateSurface { .. }
        );
        match (method, device) {
            (Method::UnlockRect | Method::ReleaseDC, _) => !self.ends_unseen_access(this),
            _ if sight == Sight::Blind => needs_no_parameters(method),
            (Method::Present { .. } | Method::PresentEx { .. }, _) => sight == Sight::Full || self.gaps.shows_rendering,
            (Method::Clear { .. }, Some(device)) => {
                self.tell_settings(this, device, false);
                true
            }
            _ => true,
        }
    }

    /// Keeps those of the oracle's findings that the recording bears out.
    pub(super) fn weigh(
        &mut self,
        call: Returned<'_>,
        asked: &Call,
        device: Option<Id<Device>>,
        answer: &Answer,
    ) -> Fate {
        if answer.findings.is_empty() && call.result.succeeded() {
            return if answer.judged { Fate::Judged } else { Fate::Unjudged };
        }
        let (sight, found) = (self.sight(asked.this, device), self.findings.count());
        let target_in_doubt = device.and_then(|id| self.watches.get(&id)).is_some_and(|watch| watch.target_in_doubt);
        let mut all_kept = true;
        for finding in &answer.findings {
            let kept = match sight {
                Sight::Full => true,
                _ if answer.disputed || finding.rule == Rule::ResetFailed => false,
                _ if call.is_refused() => true,
                Sight::Partial if is_one_of(finding, &[Rule::DiscardOne, Rule::DiscardNoise]) => !target_in_doubt,
                Sight::Partial => !is_one_of(finding, &NEED_HISTORY),
                Sight::Blind => false,
            };
            // A lost or busy device fails calls whatever they ask.
            let is_beside_the_point = finding.party == Party::Caller && call.result.failed() && !call.is_refused();
            all_kept &= kept;
            if kept && (!is_beside_the_point || finding.rule == Rule::ResetFailed) {
                self.keep(finding, answer);
            }
        }
        if self.findings.count() == found
            && call.plan.has_parameters
            && call.is_refused()
            && lacks_parameters(call.record)
        {
            let held = answer.held.iter().flat_map(|breach| &breach.objects).map(|&object| self.suspect(object));
            let lingering =
                self.objects.lingering.values().filter(|_| device.is_some() && !asked.method.gives_object());
            let suspects: Vec<_> = held.chain(lingering.cloned()).collect();
            self.findings.add_dropped(self.number, asked, call.result, suspects);
            return Fate::Unjudged;
        }
        if answer.judged && all_kept { Fate::Judged } else { Fate::Unjudged }
    }

    fn keep(&mut self, finding: &Finding, answer: &Answer) {
        let lists: Vec<_> = answer.held.iter().filter(|breach| finding.rule == breach.rule).collect();
        if finding.party == Party::Implementation || lists.is_empty() {
            return self.findings.add(finding, self.number);
        }
        // Each reading has its list, and an object surely blocks the call only if it is in all of them.
        let mut listed: Vec<_> = lists.iter().flat_map(|breach| &breach.objects).collect();
        listed.sort_unstable();
        let suspects = listed.chunk_by(|one, other| one == other).map(|same| {
            let mut suspect = self.suspect(*same[0]);
            suspect.doubt = if same.len() == lists.len() { suspect.doubt } else { Doubt::Always };
            suspect
        });
        let suspects = suspects.collect();
        self.findings.add_leak(finding, self.number, suspects);
    }

    pub(super) fn reset(&mut self, call: Returned<'_>, this: Handle, id: Id<Device>, method: Option<Method>) -> Fate {
        let is_known = method.is_some();
        let asked = Call::new(this, method.unwrap_or(Method::Reset { params: STAND_IN }));
        if call.result.failed() {
            return if is_known { self.failed_reset(call, &asked, id) } else { Fate::Unjudged };
        }
        self.tell_settings(this, id, false);
        let (mut fate, was_full) = (Fate::Unjudged, self.sight(this, Some(id)) == Sight::Full);
        let mut answer = self.ask(&asked, call.result);
        if was_full && is_known {
            fate = self.weigh(call, &asked, Some(id), &answer);
        }
        if answer.disputed {
            self.release_blockers(&answer);
            answer = self.ask(&asked, call.result);
        }
        let is_followed = is_known && !answer.disputed;
        if let Some(watch) = self.watches.get_mut(&id) {
            watch.sight = if is_followed { watch.sight.max(Sight::Partial) } else { Sight::Blind };
        }
        if is_followed && !was_full {
            fate = self.weigh(call, &asked, Some(id), &answer);
        }
        if self.state().devices.get(id).is_some() {
            self.quietly(if is_followed { asked } else { Call::new(this, Method::Reset { params: STAND_IN }) });
            self.follow_reset(id, was_full);
        }
        self.objects.lingering.clear();
        fate
    }

    /// A program may call from any thread and get away with it, so the thread counts only when the call is refused.
    fn failed_reset(&mut self, call: Returned<'_>, asked: &Call, id: Id<Device>) -> Fate {
        let own = self.watches.get(&id).and_then(|watch| watch.thread);
        let is_foreign = own.zip(call.record.thread()).is_some_and(|(own, calling)| own != calling);
        self.memo.make(Move::Thread((is_foreign && call.result == HResult::INVALIDCALL).into()));
        let answer = self.ask(asked, call.result);
        let fate = self.weigh(call, asked, Some(id), &answer);
        if !answer.disputed {
            self.commit(asked, call.result, &answer);
        }
        self.memo.make(Move::Thread(0));
        fate
    }

    /// Lets go of what the model takes to block a Reset that has succeeded.
    fn release_blockers(&mut self, answer: &Answer) {
        let state = self.state();
        let blockers: FxHashSet<_> = answer.held.iter().flat_map(|breach| &breach.objects).collect();
        let held = state.handles().filter(|&(_, object)| blockers.contains(&state.counted_as(object)));
        held.collect::<Vec<_>>().into_iter().for_each(|(handle, _)| self.release_all(handle));
    }
}

fn is_one_of(finding: &Finding, rules: &[Rule]) -> bool {
    rules.iter().any(|&rule| finding.rule == rule)
}

/// Whether a call is the same whatever a device's parameters, bindings and health are.
fn needs_no_parameters(method: &Method) -> bool {
    method.name().starts_with("Create")
        || matches!(
            method,
            Method::QueryInterface { .. }
                | Method::GetContainer { .. }
                | Method::GetDevice
                | Method::GetSurfaceLevel { .. }
                | Method::LockRect { .. }
                | Method::GetDC
                | Method::ColorFill { .. }
                | Method::StretchRect { .. }
                | Method::UpdateSurface { .. }
                | Method::GetRenderTargetData { .. }
                | Method::SetMaximumFrameLatency { .. }
        )
}
