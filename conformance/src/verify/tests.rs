use std::sync::Arc;

use flipcheck_api::{Event, HResult, Input, Method, PresentExFlags, PresentFlags, Probe};
use flipcheck_model::state::{Chain, Health};
use flipcheck_model::{Answer, Codes, Effect, Outcome, Profile, Question, Standing, State, step};

use super::recovery::Graph;
use super::{Law, Scenario, Verified, Verifier};
use crate::finding::Party;
use crate::play::play;
use crate::script::Script;
use crate::target::TargetSpec;

fn scenario(name: &str) -> Vec<Scenario> {
    Scenario::all(false).into_iter().filter(|scenario| scenario.name == name).collect()
}

fn verify(verifier: &Verifier, name: &str) -> Verified {
    verifier.verify(&scenario(name), &|| {})
}

fn present_flags(input: &Input) -> Option<PresentExFlags> {
    let Input::Call(call) = input else { return None };
    let (Method::Present { args } | Method::PresentEx { args }) = &call.method else { return None };
    Some(args.flags)
}

fn first_chain(state: &mut State) -> Option<&mut Chain> {
    let id = state.chains.iter().next()?.0;
    Some(&mut state.chains[id])
}

fn answer(outcome: &mut Outcome, codes: impl Into<Codes>) {
    if let Answer::Reply(expected) = &mut outcome.answer {
        expected.codes = codes.into();
    }
}

fn gives(outcome: &Outcome, code: HResult) -> bool {
    matches!(&outcome.answer, Answer::Reply(expected) if expected.codes == code.into())
}

/// Each test damages every outcome of the model in one way, and names the law that must notice, with the number of
/// steps in its shortest counterexample.
macro_rules! broken_models {
    ($($name:ident: $scenario:literal, $law:ident in $steps:literal, |$before:pat_param, $input:pat_param, $outcome:ident| $damage:expr;)*) => {$(
        #[test]
        fn $name() {
            fn damage($before: &State, $input: &Input, $outcome: &mut Outcome) -> Option<()> {
                $damage;
                Some(())
            }
            let mut verifier = Verifier::new(Profile::Windows.readings());
            verifier.relation = |hardware, readings, state, input| {
                let mut outcomes = step(hardware, readings, state, input);
                for outcome in &mut outcomes {
                    damage(state, input, outcome);
                }
                outcomes
            };
            let found = verify(&verifier, $scenario).counterexamples;
            let lengths: Vec<_> = found.iter().map(|it| (it.law, it.script.steps.len())).collect();
            assert!(lengths.contains(&(Law::$law, $steps)), "{lengths:?}");
        }
    )*};
}

broken_models! {
    the_newest_frame_is_shown_first: "donotflip", FramesKeepOrder in 7, |before, input, outcome| {
        let newest = first_chain(&mut before.clone())?.queue.back()?.id;
        let effect = outcome.effects.first_mut().filter(|_| *input == Input::Event(Event::VBlank))?;
        if let Effect::Shown(_, frame) = effect { *frame = newest }
    };
    a_blank_drops_its_frame: "overlay", DropsHaveACause in 6, |_, _, outcome| {
        let effect = outcome.effects.first_mut()?;
        if let Effect::Shown(chain, frame) = *effect { *effect = Effect::Dropped(chain, frame, Law::DropsHaveACause.rule()) }
    };
    the_queue_takes_a_frame_too_many: "overlay", QueueKeepsItsLimit in 5, |_, input, outcome| {
        let chain = first_chain(&mut outcome.state).filter(|_| present_flags(input).is_some())?;
        chain.queue.push_back(chain.queue.back()?.clone())
    };
    donotwait_blocks: "donotflip", DonotwaitNeverBlocks in 6, |_, _, outcome| {
        if gives(outcome, HResult::WASSTILLDRAWING) { outcome.answer = Answer::Blocked }
    };
    a_wait_never_ends: "overlay", WaitsAreBounded in 6, |before, _, outcome| {
        if before.blocked.is_some() { (outcome.state, outcome.answer) = (before.clone(), Answer::Blocked) }
    };
    donotflip_flips: "donotflip", DonotflipKeepsThePicture in 6, |_, input, outcome| {
        present_flags(input).filter(|flags| flags.contains(PresentExFlags::DONOTFLIP) && !outcome.effects.is_empty())?;
        let queue = &mut first_chain(&mut outcome.state)?.queue;
        let picture = queue.front()?.picture.clone();
        queue.back_mut()?.picture = picture
    };
    flip_leaves_the_front_buffer_out: "access", FlipsConserveBuffers in 5, |before, input, outcome| {
        first_chain(&mut outcome.state)?.front = first_chain(&mut before.clone()).filter(|_| present_flags(input).is_some())?.front.clone()
    };
    statistics_forget: "statistics", StatisticsNeverGoBack in 8, |_, input, outcome| {
        first_chain(&mut outcome.state).filter(|_| present_flags(input).is_some())?.counters.shown_id = 0
    };
    depth_survives_its_discard: "depth", DepthIsDiscarded in 5, |before, input, outcome| {
        let depth = before.devices.iter().next()?.1.auto_depth.filter(|_| present_flags(input).is_some())?;
        outcome.state.surfaces[depth].contents = before.surfaces[depth].contents.clone()
    };
    a_window_forgets_that_it_is_protected: "protection", SecretsAreNotCaptured in 6, |_, _, outcome| {
        for id in outcome.state.windows.keys().copied().collect::<Vec<_>>() {
            Arc::make_mut(&mut outcome.state.windows[&id]).protected = false;
        }
    };
    any_process_opens_a_protected_chain: "protection", SecretsNeedAGrant in 5, |_, input, outcome| {
        if matches!(input, Input::Probe(Probe::OpenShared { .. })) { answer(outcome, HResult::OK) }
    };
    focus_alone_cures_loss: "loss", OnlyResetEndsLoss in 6, |_, input, outcome| {
        let id = outcome.state.devices.iter().next().filter(|_| *input == Input::Event(Event::GainFocus))?.0;
        outcome.state.devices[id].health = Health::Sound
    };
    the_secure_desktop_never_goes: "loss", PresentsAgain in 5, |before, _, outcome| {
        if before.world.locked && !outcome.state.world.locked { outcome.state = before.clone() }
    };
    noautorotate_is_ignored: "rotation", RotationIsTheRuntimes in 7, |_, _, outcome| {
        let chain = first_chain(&mut outcome.state)?;
        chain.flags = chain.flags.without(PresentFlags::NOAUTOROTATE)
    };
    deviceclip_is_ignored: "windows", DeviceclipStaysHome in 6, |_, _, outcome| {
        let chain = first_chain(&mut outcome.state)?;
        chain.flags = chain.flags.without(PresentFlags::DEVICECLIP)
    };
    a_hidden_overlay_shows: "overlay", OverlayIsOnlyAPlane in 6, |_, _, outcome| {
        first_chain(&mut outcome.state)?.plane.as_mut()?.visible = true
    };
}

#[test]
fn every_refuted_reading_breaks_a_law() {
    let broken = [
        (Question::LatencyAbove20, "queue", Law::LatencyIsAsObserved),
        (Question::ResetWriteback, "overlay", Law::WriteBackIsTrue),
        (Question::ExLost, "failure", Law::LossIsReported),
        (Question::FailedResetState, "reset", Law::PresentsAgain),
        (Question::RefusedPresentId, "donotflip", Law::RefusalChangesNothing),
        (Question::ChannelNeeded, "protection", Law::EveryFlagCanBeHad),
    ];
    for &question in Question::ALL {
        for reading in question.readings().iter().filter(|reading| reading.standing == Standing::Refuted) {
            let &(_, scenario, law) = broken.iter().find(|it| it.0 == question).expect("each has a law to break");
            let mut verifier = Verifier::new(Profile::Windows.readings());
            assert!(verifier.readings.pin(question, reading.name));
            let found = verify(&verifier, scenario).counterexamples;
            assert!(found.iter().all(|it| it.law == law), "{question}: {found:?}");
            let script =
                &found.iter().find(|it| it.law == law).unwrap_or_else(|| panic!("{question}: {found:?}")).script;
            assert_eq!(script.to_string().parse::<Script>().unwrap().steps.len(), script.steps.len());
            // The emulator takes another reading, so the script has to run there without a fault of the model's own.
            let played = play(script, &mut *TargetSpec::Cpu.open().unwrap(), Profile::Windows.readings()).unwrap();
            assert!(played.findings.iter().all(|it| it.rule.rule().is_none() || it.party == Party::Caller));
        }
    }
}

#[test]
fn a_search_that_is_cut_is_no_pass() {
    let verifier = Verifier { state_limit: 10, ..Verifier::new(Profile::Windows.readings()) };
    assert!(!verify(&verifier, "overlay").scenarios[0].exhausted);
    assert!(!verifier.passes(&Scenario::all(false)[1..]));
}

#[test]
fn a_state_recovers_only_if_the_runtime_cannot_prevent_it() {
    let mut graph = Graph::default();
    (1..=5).for_each(|state| graph.oblige(state));
    for (state, otherwise) in [(1, &[][..]), (2, &[1]), (3, &[2, 4]), (4, &[3]), (5, &[4]), (5, &[1, 2])] {
        graph.add_choice(state, otherwise);
    }
    assert_eq!(graph.stuck(), [3, 4].into_iter().collect());
}

#[test]
fn every_deep_scenario_can_be_set_up() {
    let deep = Scenario::all(true);
    assert!(deep.iter().any(|scenario| scenario.name == "queue+loss"));
    assert!(deep[1..].iter().flat_map(|it| &it.setups).all(|setup| setup.stage().menu.moves.len() > 4));
}

#[test]
fn the_manual_lists_every_law_and_scenario() {
    let manual = include_str!("../../../docs/verify.md");
    for law in Law::ALL {
        assert!(manual.contains(&format!("| `{}` | {} |", law.name(), law.statement())), "{}", law.name());
    }
    assert!(Scenario::all(false).iter().all(|scenario| manual.contains(&format!("| `{}` |", scenario.name))));
}
