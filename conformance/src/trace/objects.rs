//! Which object is at which address, and who holds it.
//!
//! A recorded reference count includes references that no recorded call took, so it is never judged. It is believed
//! only when it is 0.

use std::collections::BTreeMap;

use flipcheck_api::{Call, Handle, Method, Pool};
use flipcheck_model::State;
use flipcheck_model::state::{Kind, Object};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_OBJECTS;
use super::checker::{Checker, Fate, Returned};
use super::findings::{Doubt, Suspect};
use super::plan::Owner;
use super::settings::Settings;

/// Stands for every object that the recording did not show being made. It is never bound.
pub(super) const UNTRACKED: Handle = Handle(1);
/// Receives what a failed call does not give, and objects that the program never sees.
pub(super) const SPARE: Handle = Handle(2);
/// How many released objects that something else still holds are remembered.
const MOST_LINGERING: usize = 64;

/// What is known of an object besides its state in the model.
#[derive(Debug, Default)]
pub(super) struct Ledger {
    /// The call that took the first of the references that it has, and that call's method.
    made: (u64, &'static str),
    address: u64,
    last_taken: u64,
    /// References that the model is not told of, since they only add to one that it knows.
    extra: u32,
    /// Whether it has a lock or a device context that the model would have refused.
    unseen_access: bool,
    /// What a state block holds.
    pub(super) settings: Option<Box<Settings>>,
}

#[derive(Default)]
pub(super) struct Objects {
    handles: FxHashMap<u64, Handle>,
    unused: Vec<Handle>,
    /// How many more addresses come before those of dead objects are dropped.
    until_sweep: usize,
    ledgers: FxHashMap<Object, Ledger>,
    /// Objects that the program has released, whose count stayed above 0, by address.
    pub(super) lingering: BTreeMap<u64, Suspect>,
    /// The methods whose objects the recording shows being released, so that no filter hides such calls.
    pub(super) shown_released: FxHashSet<&'static str>,
}

impl Objects {
    pub(super) fn handle(&self, address: u64) -> Option<Handle> {
        self.handles.get(&address).copied()
    }

    /// The handle for an object at `address`, unless there are too many.
    pub(super) fn assign(&mut self, address: u64, state: &State) -> Option<Handle> {
        if let Some(handle) = self.handle(address) {
            return Some(handle);
        }
        self.until_sweep = self.until_sweep.checked_sub(1).unwrap_or_else(|| {
            let dead = self.handles.extract_if(|_, handle| state.named(*handle).is_none());
            self.unused.extend(dead.map(|(_, handle)| handle));
            self.handles.len().max(self.unused.len() / 4) + 64
        });
        let fresh = Handle(SPARE.0 + 1 + self.handles.len() as u32);
        let handle = self.unused.pop().or((self.handles.len() < MAX_OBJECTS).then_some(fresh))?;
        self.handles.insert(address, handle);
        Some(handle)
    }

    pub(super) fn is_witnessed(&self, object: Object) -> bool {
        self.ledgers.get(&object).is_some_and(|ledger| ledger.address != 0)
    }
}

impl Checker {
    /// The living object at `address`.
    pub(super) fn object_at(&self, address: Option<u64>) -> Option<(Handle, Object)> {
        let handle = self.objects.handle(address?)?;
        Some((handle, self.state().named(handle)?))
    }

    pub(super) fn ledger(&mut self, object: Object) -> &mut Ledger {
        self.objects.ledgers.entry(self.memo.state().counted_as(object)).or_default()
    }

    /// The handle for the object that `method` gave at `address`. Any other object there has died unseen.
    pub(super) fn make_room(
        &mut self,
        address: u64,
        call: Returned<'_>,
        this: Handle,
        method: &Method,
    ) -> Option<Handle> {
        self.objects.lingering.remove(&address);
        let out = self.objects.assign(address, self.memo.state())?;
        if let Some(before) = self.state().named(out).filter(|_| out != this) {
            let answer = self.ask(&Call::giving(out, this, method.clone()), call.result);
            if self.memo.state_after(&answer).named(out).is_some_and(|after| after != before) {
                self.release_all(out);
            }
        }
        // Only a call that gives an object to itself can have the same address twice.
        let is_alive = this == Handle::NULL || self.state().named(this).is_some();
        (is_alive && (out != this || matches!(method, Method::QueryInterface { .. }))).then_some(out)
    }

    /// Notes that the call in hand gave the program a reference that the model knows of.
    pub(super) fn note_reference(&mut self, handle: Handle, address: u64, method: &'static str) {
        let (Some(object), number) = (self.state().named(handle), self.number) else { return };
        if self.state().references(object) == 1 {
            *self.ledger(object) = Ledger { made: (number, method), address, ..Ledger::default() };
        }
        self.ledger(object).last_taken = number;
    }

    pub(super) fn add_ref(&mut self, address: Option<u64>) -> Fate {
        let (Some((handle, object)), Some(address)) = (self.object_at(address), address) else {
            return Fate::Unmodelled;
        };
        if is_parent(object) || self.state().references(object) == 0 {
            self.quietly(Call::new(handle, Method::AddRef));
            self.note_reference(handle, address, "AddRef");
        } else {
            let number = self.number;
            let ledger = self.ledger(object);
            (ledger.extra, ledger.last_taken) = (ledger.extra.saturating_add(1), number);
        }
        Fate::Judged
    }

    pub(super) fn release(&mut self, call: Returned<'_>) -> Fate {
        let (Some(address), left) = (call.this(), call.record.result().and_then(|count| count.word())) else {
            return Fate::Unmodelled;
        };
        if left == Some(0) {
            self.objects.lingering.remove(&address);
        }
        let Some((handle, object)) = self.object_at(Some(address)) else { return Fate::Unmodelled };
        let references = self.state().references(object);
        // On some runtimes a texture's level has a count of its own.
        let is_level = call.plan.owner == Owner::Part && matches!(self.state().counted_as(object), Object::Resource(_));
        let &mut Ledger { extra, made: (_, maker), .. } = self.ledger(object);
        self.objects.shown_released.insert(maker);
        if left == Some(0) && !is_level {
            self.release_all(handle);
        } else if extra > 0 {
            self.ledger(object).extra -= 1;
        } else if references > 1 || !is_parent(object) {
            if references == 1 && left > Some(0) {
                self.note_lingering(address, object);
            }
            self.quietly(Call::new(handle, Method::Release));
        }
        if self.state().named(handle).is_none() {
            self.objects.unused.extend(self.objects.handles.remove(&address));
        }
        Fate::Judged
    }

    fn note_lingering(&mut self, address: u64, object: Object) {
        let state = self.state();
        let pool = match state.counted_as(object) {
            Object::Surface(id) => Some(state.surfaces[id].desc.pool),
            Object::Resource(id) => state.resources[id].pool(),
            _ => None,
        };
        let is_lasting = pool.is_some_and(|pool| pool != Pool::DEFAULT) || state.is_ex(object);
        if !is_lasting && self.objects.lingering.len() < MOST_LINGERING {
            let suspect = Suspect { doubt: Doubt::Always, ..self.suspect(object) };
            self.objects.lingering.insert(address, suspect);
        }
    }

    /// Takes away every reference to an object, and first those to its descendants.
    pub(super) fn release_all(&mut self, handle: Handle) {
        let state = self.state();
        let Some(object) = state.named(handle) else { return };
        let mut doomed = Vec::new();
        if is_parent(object) {
            let descends =
                |device| [Object::Device(device), Object::Direct3D(state.devices[device].parent)].contains(&object);
            doomed.extend(
                state.handles().filter(|&(_, other)| other != object && state.device_of(other).is_some_and(descends)),
            );
            doomed.sort_by_key(|&(_, other)| is_parent(other));
        }
        for (handle, _) in doomed.into_iter().chain([(handle, object)]) {
            let Some(object) = self.state().named(handle) else { continue };
            self.ledger(object).extra = 0;
            for _ in 0..self.state().references(object) {
                self.quietly(Call::new(handle, Method::Release));
            }
        }
    }

    pub(super) fn note_unseen_access(&mut self, handle: Handle) {
        self.state().named(handle).inspect(|&object| self.ledger(object).unseen_access = true);
    }

    /// Whether an unlock ends an access that the model never saw begin.
    pub(super) fn ends_unseen_access(&mut self, handle: Handle) -> bool {
        self.state().named(handle).is_some_and(|object| std::mem::take(&mut self.ledger(object).unseen_access))
    }

    /// A living object, as a finding lists it.
    pub(super) fn suspect(&self, object: Object) -> Suspect {
        let (state, blank) = (self.state(), Ledger::default());
        let object = state.counted_as(object);
        let &Ledger { made: (made, maker), address, last_taken, .. } =
            self.objects.ledgers.get(&object).unwrap_or(&blank);
        let desc = match object {
            Object::Surface(id) => Some(state.surfaces[id].desc),
            Object::Resource(id) if let Kind::Texture { desc, .. } = state.resources[id].kind => Some(desc),
            _ => None,
        };
        Suspect { made, maker, address, desc, last_taken, reset: self.number, doubt: self.gaps.doubt_since(last_taken) }
    }
}

const fn is_parent(object: Object) -> bool {
    matches!(object, Object::Direct3D(_) | Object::Device(_))
}
