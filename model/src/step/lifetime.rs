//! References, interfaces and the deaths of objects.

use flipcheck_api::{HResult, Handle, Interface, Output};

use super::{Done, Step};
use crate::state::{Chain, Device, Id, Kind, Object, Origin, Pipeline, Surface};
use crate::{Codes, Effect, Rule, Severity};

impl Step<'_> {
    /// Succeeds, and gives the caller a reference to `object`.
    pub(super) fn hand_out(&mut self, rule: Rule, object: Object) -> Done<Object> {
        self.ok(rule)?;
        self.acquire(object);
        Ok(object)
    }

    pub(super) fn add_ref(&mut self, object: Object) -> Done {
        self.acquire(object);
        self.give_count(self.counting_rule(object), self.state.references(object))
    }

    pub(super) fn release(&mut self, object: Object) -> Done {
        let (rule, before) = (self.counting_rule(object), self.state.references(object));
        let held_by_children = match object {
            Object::Direct3D(id) => self.state.devices.select(|device| device.parent == id).len() as u32,
            Object::Device(id) => self.state.devices[id].held_children,
            _ => 0,
        };
        if held_by_children > 0 && before == held_by_children {
            // The caller gives up a reference that is not its own, unless a recording missed the call that took it.
            self.blame(!self.is_recorded(), Rule::ObjectReleased, Severity::Error);
            return self.undefined();
        }
        self.let_go(object);
        self.give_count(rule, before.saturating_sub(1))
    }

    fn counting_rule(&self, object: Object) -> Rule {
        match object {
            Object::Direct3D(_) => Rule::ObjectParent,
            Object::Chain(id) if self.is_implicit(id) => Rule::ObjectImplicit,
            Object::Surface(id) => match self.state.surfaces[id].origin {
                Origin::Chain(_) | Origin::AutoDepth => Rule::ObjectImplicit,
                Origin::Level(_) => Rule::ResourceLevel,
                Origin::Alone | Origin::Abandoned => Rule::ObjectExplicit,
            },
            _ => Rule::ObjectExplicit,
        }
    }

    pub(super) fn is_implicit(&self, id: Id<Chain>) -> bool {
        self.state.devices[self.state.chains[id].device].chain == id
    }

    /// Adds a reference. An object's first also takes one on its parent.
    fn acquire(&mut self, object: Object) {
        let object = self.state.counted_as(object);
        let references = self.state.references_mut(object);
        *references = references.saturating_add(1);
        if *references > 1 {
            return;
        }
        self.effects.push(Effect::Made(object));
        match (object, self.state.device_of(object)) {
            (Object::Device(id), _) => self.acquire(Object::Direct3D(self.state.devices[id].parent)),
            (_, Some(device)) => {
                self.state.devices[device].held_children += 1;
                self.acquire(Object::Device(device));
            }
            (_, None) => {}
        }
    }

    /// Takes a reference away, if there is one. An object's last also lets go of its parent.
    fn let_go(&mut self, object: Object) {
        let object = self.state.counted_as(object);
        let Some(left) = self.state.references(object).checked_sub(1) else { return };
        *self.state.references_mut(object) = left;
        match (left, object, self.state.device_of(object)) {
            (1.., ..) => {}
            (0, Object::Device(id), _) => self.destroy_device(id),
            (0, _, Some(device)) => {
                self.collect(object);
                self.state.devices[device].held_children -= 1;
                self.let_go(Object::Device(device));
            }
            (0, _, None) => self.state.bury(object),
        }
    }

    /// Destroys a device's child if neither the program nor the device needs it.
    pub(super) fn collect(&mut self, object: Object) {
        let object = self.state.counted_as(object);
        let Some(device) = self.state.device_of(object).filter(|_| self.state.references(object) == 0) else { return };
        let pipeline = self.state.devices[device].pipeline;
        let is_bound = |id| pipeline.bound().any(|bound| bound == id);
        match object {
            Object::Chain(id) if !self.is_implicit(id) => self.destroy_chain(id),
            Object::Surface(id)
                if matches!(self.state.surfaces[id].origin, Origin::Alone | Origin::Abandoned) && !is_bound(id) =>
            {
                self.state.bury(object);
            }
            Object::Resource(id) if !self.state.resources[id].surfaces().any(is_bound) => {
                let resource = self.state.resources.snapshot(id);
                resource.surfaces().for_each(|level| self.state.bury(Object::Surface(level)));
                self.state.bury(object);
            }
            _ => {}
        }
    }

    /// Changes what a device has bound, and destroys whatever only the old bindings kept alive.
    pub(super) fn rebind(&mut self, id: Id<Device>, change: impl FnOnce(&mut Pipeline)) {
        let before = self.state.devices[id].pipeline;
        change(&mut self.state.devices[id].pipeline);
        for surface in before.bound() {
            if self.state.surfaces.get(surface).is_some() {
                self.collect(Object::Surface(surface));
            }
        }
    }

    /// Cuts an implicit surface loose from its chain or device. It lives on only if it is held or bound.
    pub(super) fn detach(&mut self, id: Id<Surface>, origin: Origin) {
        self.state.surfaces[id].origin = origin;
        self.state.forget_surface(id);
        self.collect(Object::Surface(id));
    }

    fn destroy_chain(&mut self, id: Id<Chain>) {
        let buffers = self.state.chains[id].buffers.clone();
        let held = buffers.iter().any(|&buffer| self.state.surfaces[buffer].references > 0);
        self.blame(held && !self.is_recorded(), Rule::BbReleaseFirst, Severity::Warning);
        self.tear_down(id, Origin::Abandoned);
        self.state.bury(Object::Chain(id));
    }

    fn destroy_device(&mut self, id: Id<Device>) {
        let device = self.state.devices.snapshot(id);
        self.rebind(id, |pipeline| *pipeline = Pipeline::default());
        self.destroy_chain(device.chain);
        if let Some(depth) = device.auto_depth {
            self.detach(depth, Origin::Alone);
        }
        self.leave_full_screen(id);
        self.state.bury(Object::Device(id));
        self.let_go(Object::Direct3D(device.parent));
    }

    pub(super) fn query_interface(&mut self, object: Object, interface: Interface) -> Done<Object> {
        self.fail(!self.implements(object, interface), Rule::ObjectInterface, HResult::E_NOINTERFACE);
        self.hand_out(Rule::ObjectInterface, object)
    }

    fn implements(&self, object: Object, interface: Interface) -> bool {
        match (interface, object) {
            (Interface::IUnknown, _)
            | (Interface::IDirect3D9, Object::Direct3D(_))
            | (Interface::IDirect3DDevice9, Object::Device(_))
            | (Interface::IDirect3DSwapChain9, Object::Chain(_))
            | (Interface::IDirect3DSurface9, Object::Surface(_)) => true,
            (Interface::IDirect3D9Ex, Object::Direct3D(_))
            | (Interface::IDirect3DDevice9Ex, Object::Device(_))
            | (Interface::IDirect3DSwapChain9Ex, Object::Chain(_)) => self.state.is_ex(object),
            (_, Object::Resource(id)) => matches!(
                (interface, &self.state.resources[id].kind),
                (Interface::IDirect3DBaseTexture9, Kind::Texture { .. } | Kind::OtherTexture(_))
                    | (Interface::IDirect3DTexture9, Kind::Texture { .. })
            ),
            _ => false,
        }
    }

    pub(super) fn get_container(&mut self, id: Id<Surface>, interface: Interface) -> Done<Object> {
        let surface = &self.state.surfaces[id];
        let container = match surface.origin {
            Origin::Chain(chain) => Object::Chain(chain),
            Origin::Level(texture) => Object::Resource(texture),
            Origin::AutoDepth | Origin::Alone => Object::Device(surface.device),
            Origin::Abandoned => return self.undefined(),
        };
        self.fail(!self.implements(container, interface), Rule::ObjectContainer, HResult::E_NOINTERFACE);
        self.hand_out(Rule::ObjectContainer, container)
    }

    pub(super) fn get_device(&mut self, object: Object) -> Done<Object> {
        let is_channel =
            matches!(object, Object::Resource(id) if matches!(self.state.resources[id].kind, Kind::Channel(_)));
        match self.state.device_of(object) {
            Some(device) if !is_channel => self.hand_out(Rule::ObjectExplicit, Object::Device(device)),
            _ => self.no_such_method(),
        }
    }

    pub(super) fn is_same(&mut self, object: Object, other: Handle) -> Done {
        let same = self.state.named(other) == Some(object);
        let dangling = self.state.named(other).is_none();
        self.may_fail(dangling, Rule::ObjectReleased, Codes::REFUSAL);
        self.give(Rule::FlipIdentity, Output::Same { same })
    }
}
