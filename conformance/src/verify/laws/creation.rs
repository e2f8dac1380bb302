//! Laws of present parameters.

use flipcheck_api::{Call, Handle, Input, Method, Output, PresentFlags, PresentParameters, SwapEffect};
use flipcheck_model::state::{Object, Origin};
use flipcheck_model::{Outcome, Rule, Shape};

use super::transition::{Transition, each, expected, succeeds};

/// A pointer variable that no scenario uses.
const SPARE: Handle = Handle(u32::MAX);
const COLOR_FLAGS: PresentFlags = PresentFlags(
    PresentFlags::OVERLAY_LIMITEDRGB.0 | PresentFlags::OVERLAY_YCbCr_BT709.0 | PresentFlags::OVERLAY_YCbCr_xvYCC.0,
);

/// The parameters of a creation, and whether it is on 9Ex.
fn creation<'a>(it: &Transition<'a>) -> Option<(&'a PresentParameters, bool)> {
    let Method::CreateDevice { params, .. } = it.method()? else { return None };
    Some((params, it.before.is_ex(it.before.named(it.call?.this)?)))
}

/// The outcomes of `method` on the object that `getter` gives, on the device just created.
fn on_new_device(it: &Transition<'_>, getter: Method, method: Method) -> Option<Vec<Outcome>> {
    let got = it.then(it.after, &Input::Call(Call::giving(SPARE, it.call?.out, getter)));
    Some(it.following(got.first()?, &Input::Call(Call::new(SPARE, method))))
}

pub(super) fn write_back_is_true(it: &Transition<'_>) -> Option<bool> {
    let Shape::Exactly(Output::Parameters { params }) = &expected(it.outcome)?.output else { return None };
    let call = it.call.filter(|_| succeeds(it.outcome))?;
    let chain = &it.after.chains[it.after.chain_named(if it.is_reset() { call.this } else { call.out })?];
    let back = &it.after.surfaces[chain.buffers[0]].desc;
    Some((params.size(), params.format, params.count as usize) == (back.size(), back.format, chain.buffers.len()))
}

pub(super) fn every_flag_can_be_had(it: &Transition<'_>) -> Option<bool> {
    let (params, ex) = creation(it).filter(|_| it.before.devices.is_empty() && !it.before.world.pressure)?;
    let suits = if params.flags.intersects(COLOR_FLAGS) { SwapEffect::OVERLAY } else { SwapEffect::DISCARD };
    let has_window = it.before.windows.values().all(|window| !window.destroyed);
    (ex && has_window && params.windowed && params.flags.0.is_power_of_two() && params.swap_effect == suits)
        .then(|| succeeds(it.outcome))
}

pub(super) fn misuse_is_blamed(it: &Transition<'_>) -> Option<bool> {
    let (&PresentParameters { flags, swap_effect, windowed, .. }, ex) =
        creation(it).filter(|_| it.before.devices.is_empty())?;
    let flipex = swap_effect == SwapEffect::FLIPEX;
    let forbidden = [
        (!ex && flipex, Rule::FlipexOs),
        (!ex && swap_effect == SwapEffect::OVERLAY, Rule::PpSwapEffect),
        (!ex && flags.0 >= PresentFlags::NOAUTOROTATE.0, Rule::PpFlags),
        (ex && flipex && flags.contains(PresentFlags::LOCKABLE_BACKBUFFER), Rule::FlipexNoLockable),
        (ex && flipex && flags.contains(PresentFlags::DEVICECLIP), Rule::FlipexNoDeviceclip),
        (ex && swap_effect != SwapEffect::OVERLAY && flags.intersects(COLOR_FLAGS), Rule::OverlayCaps),
        (ex && swap_effect == SwapEffect::OVERLAY && !windowed, Rule::OverlayNeeds),
    ];
    let is_blamed = |rule| it.outcome.breaches.iter().any(|breach| breach.rule == rule);
    let blamed = each(forbidden.into_iter().filter(|misuse| misuse.0).map(|misuse| is_blamed(misuse.1)));
    blamed.or_else(|| (windowed && succeeds(it.outcome)).then_some(it.outcome.breaches.is_empty()))
}

pub(super) fn video_changes_nothing(it: &Transition<'_>) -> Option<bool> {
    let (params, _) = creation(it).filter(|(params, _)| params.flags.contains(PresentFlags::VIDEO))?;
    let mut plain = it.call?.clone();
    if let Method::CreateDevice { params, .. } = &mut plain.method {
        params.flags = params.flags.without(PresentFlags::VIDEO);
    }
    let mut stripped = it.after.clone();
    for id in stripped.chains.select(|_| true) {
        let chain = &mut stripped.chains[id];
        chain.flags = chain.flags.without(PresentFlags::VIDEO);
        chain.params.flags = chain.params.flags.without(PresentFlags::VIDEO);
    }
    let is_alike = |other: &Outcome| expected(other).map(|it| it.codes) == it.codes() && other.state == stripped;
    let is_reported = |outcome: &Outcome| matches!(expected(outcome).map(|it| it.output.example()), Some(Output::Parameters { params: it }) if it.flags == params.flags);
    let reports = || on_new_device(it, Method::GetSwapChain { chain: 0 }, Method::GetPresentParameters);
    let is_kept = !succeeds(it.outcome) || reports().is_some_and(|outcomes| outcomes.iter().all(is_reported));
    Some(is_kept && it.then(it.before, &Input::Call(plain)).iter().any(is_alike))
}

pub(super) fn locks_need_the_flag(it: &Transition<'_>) -> Option<bool> {
    let lacks_flag = |params: &PresentParameters| !params.flags.contains(PresentFlags::LOCKABLE_BACKBUFFER);
    if let Method::LockRect { .. } | Method::GetDC = it.method()? {
        let Object::Surface(id) = it.before.named(it.call?.this)? else { return None };
        let Origin::Chain(chain) = it.before.surfaces[id].origin else { return None };
        return lacks_flag(&it.before.chains[chain].params).then(|| !succeeds(it.outcome));
    }
    creation(it).filter(|(params, _)| lacks_flag(params) && succeeds(it.outcome))?;
    let (getter, lock) = (Method::blank("GetBackBuffer")?, Method::blank("LockRect")?);
    Some(!on_new_device(it, getter, lock)?.iter().any(succeeds))
}
