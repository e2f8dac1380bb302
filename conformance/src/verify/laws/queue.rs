//! Laws of queues, waits and statistics.

use flipcheck_api::{
    Behavior, Call, Event, HResult, Input, Interval, Method, PresentExFlags, PresentStats, SwapEffect,
};
use flipcheck_model::state::{Chain, Frame, Health, Id, Object};
use flipcheck_model::{Answer, Effect, Outcome, Question, Shape, State};
use smallvec::SmallVec;

use super::transition::{Present, Transition, each, expected, fails, handle_of, succeeds};
use crate::verify::canonical::blanks_between_frames;

pub(super) const OVERLAY_UPDATES: PresentExFlags =
    PresentExFlags(PresentExFlags::HIDEOVERLAY.0 | PresentExFlags::UPDATEOVERLAYONLY.0);
const VBLANK: Input = Input::Event(Event::VBlank);

fn ids(chain: &Chain) -> impl Iterator<Item = u32> {
    chain.queue.iter().map(|frame| frame.id)
}

fn is_immediate(present: &Present<'_>) -> bool {
    present.has(PresentExFlags::FORCEIMMEDIATE) || present.before.params.interval == Interval::IMMEDIATE
}

fn queued_frame<'a>(it: &Transition<'a>, chain: Id<Chain>, id: u32) -> Option<&'a Frame> {
    it.before.chains.get(chain)?.queue.iter().find(|frame| frame.id == id)
}

/// Replays the step's effects on a plain list for each chain.
pub(super) fn frames_keep_order(it: &Transition<'_>) -> Option<bool> {
    let involved = it.before.chains.iter().filter(|(_, chain)| !chain.queue.is_empty() || it.present.is_some());
    each(involved.map(|(id, before)| {
        let mut list: SmallVec<[u32; 8]> = ids(before).collect();
        let replays = it.outcome.effects.iter().all(|effect| match *effect {
            Effect::Queued(chain, frame) if chain == id => (list.push(frame), true).1,
            Effect::Shown(chain, frame) if chain == id => !list.is_empty() && list.remove(0) == frame,
            Effect::Dropped(chain, frame, _) if chain == id => {
                list.iter().rposition(|&other| other == frame).map(|place| list.remove(place)).is_some()
            }
            _ => true,
        });
        replays && it.after.chains.get(id).into_iter().flat_map(ids).eq(list)
    }))
}

pub(super) fn drops_have_a_cause(it: &Transition<'_>) -> Option<bool> {
    each(it.outcome.effects.iter().filter_map(|effect| {
        let &Effect::Dropped(id, frame, _) = effect else { return None };
        let chain = &it.before.chains[id];
        let has_stopped = it.after.devices.get(chain.device).is_none_or(|device| device.health != Health::Sound);
        let is_torn_down = it.tears_down() && succeeds(it.outcome);
        let is_replaced = it.present.is_some_and(|present| {
            let is_newest = ids(chain).last() == Some(frame);
            present.id == id && chain.effect == SwapEffect::FLIPEX && is_immediate(&present) && is_newest
        });
        Some(has_stopped || is_torn_down || is_replaced)
    }))
}

pub(super) fn keeps_its_limit(it: &Transition<'_>) -> Option<bool> {
    let present = it.present.filter(|present| present.after.queue.len() > present.before.queue.len())?;
    let device = &it.before.devices[present.before.device];
    let (latency, buffers) = (device.latency, present.before.params.count + 1);
    let is_default_flipex =
        present.before.effect == SwapEffect::FLIPEX && matches!(device.latency_asked, None | Some(0));
    let mut limits = it.outcome.readings.live(Question::QueueLimit).map(|reading| match reading.name {
        "flipex-buffers" if is_default_flipex => buffers,
        "latency" | "flipex-buffers" => latency,
        "buffers" => buffers,
        "one" => 1,
        _ => latency.min(buffers),
    });
    Some(limits.all(|limit| present.after.queue.len() <= limit as usize))
}

pub(super) fn success_queues_one_frame(it: &Transition<'_>) -> Option<bool> {
    let (present, codes) = (it.present?, it.codes()?);
    let queued = it.outcome.effects.iter().filter(|effect| matches!(effect, Effect::Queued(..))).count();
    if fails(it.outcome) || codes.contains(HResult::OCCLUDED) {
        return Some(queued == 0);
    }
    let is_new = |id| id > present.before.counters.last_id && id == present.after.counters.last_id;
    (!present.has(PresentExFlags::DONOTFLIP | OVERLAY_UPDATES))
        .then(|| queued == 1 && present.queued.is_some_and(is_new))
}

pub(super) fn donotwait_never_blocks(it: &Transition<'_>) -> Option<bool> {
    let present = it.present.filter(|present| present.has(PresentExFlags::DONOTWAIT))?;
    (!present.before.queue.is_empty()).then(|| it.outcome.answer != Answer::Blocked)
}

pub(super) fn refusal_means_waiting(it: &Transition<'_>) -> Option<bool> {
    let present = it.present.filter(|_| it.codes() == Some(HResult::WASSTILLDRAWING.into()))?;
    let mut patient = it.call?.clone();
    if let Method::Present { args } | Method::PresentEx { args } = &mut patient.method {
        args.flags = args.flags.without(PresentExFlags::DONOTWAIT);
    }
    let outcomes = it.then(it.before, &Input::Call(patient));
    let blocks = outcomes.iter().any(|other| other.answer == Answer::Blocked) && !outcomes.iter().any(succeeds);
    Some(present.has(PresentExFlags::DONOTWAIT) && blocks)
}

pub(super) fn refusal_changes_nothing(it: &Transition<'_>) -> Option<bool> {
    let (before, after) = it.fresh_present().filter(|_| fails(it.outcome)).map(|_| (it.before, it.after))?;
    Some(before.chains == after.chains && before.surfaces == after.surfaces && before.windows == after.windows)
}

pub(super) fn waits_are_bounded(it: &Transition<'_>) -> Option<bool> {
    fn ends_within(it: &Transition<'_>, outcome: &Outcome, blanks: u32, others: usize) -> bool {
        let Some(event) = outcome.state.awaited() else { return outcome.answer != Answer::Blocked };
        let left = match event {
            Event::VBlank => blanks.checked_sub(1).map(|blanks| (blanks, others)),
            _ => others.checked_sub(1).map(|others| (blanks, others)),
        };
        let next = || it.following(outcome, &Input::Event(event));
        left.is_some_and(|(blanks, others)| next().iter().all(|next| ends_within(it, next, blanks, others)))
    }
    if it.outcome.answer != Answer::Blocked || it.before.blocked.is_some() {
        return None;
    }
    let chains = || it.after.chains.iter().map(|(_, chain)| chain);
    let to_drain = |chain: &Chain| chain.queue.len() as u32 * blanks_between_frames(chain.params.interval);
    let blanks = match it.method() {
        Some(Method::WaitForVBlank { .. }) => 1,
        _ => chains().map(to_drain).max().unwrap_or(0),
    };
    Some(ends_within(it, it.outcome, blanks, chains().map(|chain| chain.queue.len()).sum()))
}

pub(super) fn frames_wait_their_turn(it: &Transition<'_>) -> Option<bool> {
    let finishes = matches!(it.input, Input::Event(Event::GpuFinish | Event::GpuBusy { on: false }));
    each(it.shown().filter(|_| !it.tears_down()).map(|(chain, id)| match queued_frame(it, chain, id) {
        Some(frame) => {
            let hurried = it.present.is_some_and(|it| it.has(PresentExFlags::DONOTFLIP) && is_immediate(&it));
            (frame.finished || finishes) && (*it.input == VBLANK || frame.interval == 0 || hurried)
        }
        None => !it.after.world.gpu_busy && it.present.is_some_and(|present| is_immediate(&present)),
    }))
}

pub(super) fn interval_spaces_frames(it: &Transition<'_>) -> Option<bool> {
    let (id, _) = it.shown().next().filter(|_| !it.tears_down() && it.after.blocked.is_none())?;
    let chain = &it.after.chains[id];
    let interval = blanks_between_frames(chain.params.interval);
    chain.queue.front().filter(|next| interval > 1 && next.interval > 0)?;
    let mut outcomes = vec![it.outcome.clone()];
    Some((1..interval).all(|_| {
        outcomes = outcomes.iter().flat_map(|outcome| it.following(outcome, &VBLANK)).collect();
        outcomes.iter().all(|outcome| outcome.state.chains[id].queue.len() == chain.queue.len())
    }))
}

pub(super) fn immediate_never_lingers(it: &Transition<'_>) -> Option<bool> {
    let present = it.fresh_present().filter(|present| is_immediate(present) && present.before.queue.is_empty())?;
    let frame = present.queued.filter(|_| !it.before.world.gpu_busy)?;
    Some(it.shown().any(|shown| shown == (present.id, frame)))
}

pub(super) fn latency_is_as_observed(it: &Transition<'_>) -> Option<bool> {
    let &Method::SetMaximumFrameLatency { latency } = it.method()? else { return None };
    (it.device()?.1.health != Health::Removed).then(|| succeeds(it.outcome) == (latency <= 30))
}

fn statistics(outcome: &Outcome) -> Option<PresentStats> {
    if let Shape::Stats(stats) = expected(outcome)?.output { Some(stats) } else { None }
}

/// The query for the statistics of the first chain that the program holds.
fn statistics_query(state: &State) -> Option<Input> {
    let is_kept = |chain: &Chain| state.devices[chain.device].behavior.contains(Behavior::ENABLE_PRESENTSTATS);
    state.chains.iter().next().filter(|(_, chain)| chain.references > 0 && is_kept(chain)).and_then(|(id, _)| {
        let handle = handle_of(state, Object::Chain(id))?;
        Some(Input::Call(Call::new(handle, Method::GetPresentStats)))
    })
}

/// Asks before the step and after it. What holds across every step holds across any number of them.
pub(super) fn statistics_never_go_back(it: &Transition<'_>) -> Option<bool> {
    let query = statistics_query(it.before).filter(|_| !it.tears_down() && it.before.chains != it.after.chains)?;
    let unblocked = |state: &State| {
        let mut state = state.clone();
        state.blocked = None;
        state
    };
    let (after, earlier) = (unblocked(it.after), it.then(&unblocked(it.before), &query));
    each(earlier.into_iter().filter_map(|earlier| Some((statistics(&earlier)?, earlier))).flat_map(|(old, earlier)| {
        let later = it.following(&Outcome { state: after.clone(), ..earlier }, &query);
        later.into_iter().filter_map(|later| statistics(&later)).map(move |new| {
            old.present_count <= new.present_count
                && old.present_refresh <= new.present_refresh
                && old.sync_refresh <= new.sync_refresh
        })
    }))
}

pub(super) fn statistics_stay_behind(it: &Transition<'_>) -> Option<bool> {
    let stats = statistics(it.outcome)?;
    let last = it.then(it.after, &Input::Call(Call::new(it.call?.this, Method::GetLastPresentCount)));
    let is_made = |outcome| matches!(expected(outcome), Some(it) if matches!(&it.output, Shape::Count(ids) if stats.present_count <= *ids.start()));
    Some(last.iter().all(is_made) && stats.present_refresh.max(stats.sync_refresh) <= it.after.refresh)
}
