//! Laws of a device's life: references, loss, reset and full screen.

use flipcheck_api::{Call, Event, HResult, Handle, Input, Method, PresentArgs, PresentParameters, SwapEffect};
use flipcheck_model::state::{Device, DriverError, Health, Holder, Id, Kind, Object, Origin};
use flipcheck_model::{Answer, Outcome, State};

use super::transition::{Transition, each, fails, handle_of, succeeds};

pub(super) fn nothing_is_undefined(it: &Transition<'_>) -> Option<bool> {
    let loses_screen = matches!(it.input, Input::Event(Event::DestroyWindow { .. }))
        && it.before.devices.iter().any(|(_, device)| device.full_screen.is_some());
    (!loses_screen && it.outcome.breaches.is_empty()).then(|| it.outcome.answer != Answer::Undefined)
}

pub(super) fn looking_changes_nothing(it: &Transition<'_>) -> Option<bool> {
    let asks = matches!(it.method(), Some(Method::TestCooperativeLevel | Method::CheckDeviceState { .. }));
    (asks || matches!(it.input, Input::Probe(_))).then(|| it.before == it.after)
}

/// The children of a device that the program holds.
fn held(state: &State, id: Id<Device>) -> impl Iterator<Item = Object> {
    let chains = state.chains.iter().map(|(id, _)| Object::Chain(id));
    let surfaces = state.surfaces.iter().map(|(id, _)| Object::Surface(id));
    let all = chains.chain(surfaces).chain(state.resources.iter().map(|(id, _)| Object::Resource(id)));
    all.filter(move |&child| state.device_of(child) == Some(id) && state.references(child) > 0)
}

pub(super) fn references_add_up(it: &Transition<'_>) -> Option<bool> {
    let (method, state) = (it.method().filter(|method| method.gives_object() || it.tears_down())?, it.after);
    let released = it.call.filter(|_| *method == Method::Release).map(|call| call.this);
    let owners_live = state.surfaces.iter().all(|(_, surface)| state.devices.get(surface.device).is_some())
        && state.chains.iter().all(|(_, chain)| chain.buffers.iter().all(|&id| state.surfaces.get(id).is_some()));
    let adds_up = |(id, device): (Id<Device>, &Device)| {
        let pointers =
            state.handles().filter(|&(handle, object)| object == Object::Device(id) && Some(handle) != released);
        let mut owned = device.pipeline.bound().chain(device.auto_depth);
        device.references as usize == pointers.count() + held(state, id).count()
            && owned.all(|surface| state.surfaces.get(surface).is_some())
    };
    Some(owners_live && state.devices.iter().all(adds_up))
}

pub(super) fn only_reset_ends_loss(it: &Transition<'_>) -> Option<bool> {
    let stopped = it.before.devices.iter().filter(|(_, device)| device.health != Health::Sound);
    each(stopped.filter_map(|(id, before)| {
        let health = it.after.devices.get(id)?.health;
        let is_reset = it.is_reset() && succeeds(it.outcome) && it.device().is_some_and(|device| device.0 == id);
        Some(if before.health == Health::Removed {
            health == Health::Removed
        } else {
            (health == Health::Sound) == is_reset
        })
    }))
}

fn presents(it: &Transition<'_>, device: Handle) -> Vec<Outcome> {
    it.then(it.after, &Input::Call(Call::new(device, Method::Present { args: PresentArgs::default() })))
}

pub(super) fn loss_is_reported(it: &Transition<'_>) -> Option<bool> {
    if !matches!(it.input, Input::Event(_)) || it.before.blocked.is_some() || it.after.blocked.is_some() {
        return None;
    }
    let is_wiped = |device: Id<Device>| {
        let mut surfaces = it.before.surfaces.iter().filter(|(_, surface)| surface.device == device);
        let mut chains = it.before.chains.iter().filter(|(_, chain)| chain.device == device);
        surfaces.any(|(id, surface)| surface.contents != it.after.surfaces[id].contents)
            || it.shown().next().is_none()
                && chains.any(|(id, chain)| chain.queue.len() > it.after.chains[id].queue.len())
    };
    let victims = it.before.devices.iter().filter(|&(id, _)| is_wiped(id));
    let handles = victims.filter_map(|(id, _)| handle_of(it.after, Object::Device(id)));
    each(handles.map(|device| presents(it, device).iter().all(fails)))
}

pub(super) fn state_queries_agree(it: &Transition<'_>) -> Option<bool> {
    let is_cooperative = *it.method()? == Method::TestCooperativeLevel;
    let asks = is_cooperative || matches!(it.method()?, Method::CheckDeviceState { .. });
    let codes = it.codes().filter(|_| asks && fails(it.outcome))?;
    if is_cooperative && it.device()?.1.ex {
        return Some(false);
    }
    // A refusal is about the query's own arguments, and a driver error need not show twice.
    let is_about_device = !codes.contains(HResult::INVALIDCALL) && codes != HResult::DRIVERINTERNALERROR.into();
    it.call.filter(|_| is_about_device).map(|call| presents(it, call.this).iter().all(fails))
}

pub(super) fn not_reset_means_resettable(it: &Transition<'_>) -> Option<bool> {
    it.codes().filter(|&codes| codes == HResult::DEVICENOTRESET.into())?;
    let (id, device) = it.device()?;
    let is_free =
        held(it.after, id).next().is_none() && !it.after.world.pressure && device.thread == it.after.world.thread;
    let can_work = it.after.window(device.focus).is_some() && device.driver_error == DriverError::None;
    let params = PresentParameters {
        width: 4,
        height: 3,
        windowed: true,
        swap_effect: SwapEffect::DISCARD,
        ..Default::default()
    };
    let reset = Input::Call(Call::new(it.call?.this, Method::Reset { params }));
    (is_free && can_work).then(|| it.then(it.after, &reset).iter().all(succeeds))
}

pub(super) fn held_objects_block_reset(it: &Transition<'_>) -> Option<bool> {
    let (id, device) = it.is_reset().then(|| it.device()).flatten().filter(|(_, device)| !device.ex)?;
    let blockers = held(it.before, id).filter(|&child| match child {
        Object::Surface(surface) => it.before.surfaces[surface].is_target(),
        Object::Resource(resource) => it.before.resources[resource].kind == Kind::StateBlock,
        _ => child != Object::Chain(device.chain),
    });
    let is_named = |blocker| it.outcome.breaches.iter().any(|breach| breach.objects.contains(&blocker));
    each(blockers.map(|blocker| fails(it.outcome) && is_named(blocker)))
}

pub(super) fn ex_reset_keeps_resources(it: &Transition<'_>) -> Option<bool> {
    let (id, device) = (it.is_reset() && succeeds(it.outcome)).then(|| it.device()).flatten()?;
    let surfaces = it.before.surfaces.iter().filter(|(_, surface)| surface.device == id && surface.references > 0);
    let own =
        surfaces.filter(|(_, surface)| surface.origin == Origin::Alone && device.ex && device.health == Health::Sound);
    each(own.map(|(id, surface)| it.after.surfaces.get(id).is_some_and(|kept| kept.contents == surface.contents)))
}

pub(super) fn one_owner_a_monitor(it: &Transition<'_>) -> Option<bool> {
    let displays = &it.after.world.displays;
    let changed = it.before.world.displays != *displays || it.tears_down();
    each(displays.iter().enumerate().filter(|_| changed).map(|(adapter, display)| match display.holder {
        Some(Holder::Device(id)) => {
            it.after.devices.get(id).is_some_and(|device| device.adapter == adapter && device.full_screen.is_some())
        }
        _ => display.mode == display.desktop,
    }))
}
