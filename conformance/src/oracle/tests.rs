use flipcheck_api::{Format, HResult, Hardware, Image, Output, Reply, Size, Timing};
use flipcheck_model::{Answer, Evidence, Profile, Question, Rule, Severity};

use super::Oracle;
use crate::finding::{Finding, Party};
use crate::script::Script;

const EX: &str = "window main 2x2\nd3d = Direct3DCreate9Ex()
    dev = d3d.CreateDevice(hFocusWindow=main, BackBufferWidth=2, BackBufferHeight=2, Windowed=TRUE, SwapEffect=COPY)\n";

/// Plays `text`. A line of `replies` gets that reply, and any other the first that the model permits.
fn judge(timing: Timing, text: &str, replies: &[(u64, Reply)]) -> (Oracle, Vec<Finding>) {
    let script: Script = text.parse().unwrap();
    let mut oracle = Oracle::new(Hardware { timing, ..Hardware::default() }, Profile::Windows.readings());
    let mut findings = Vec::new();
    for step in &script.steps {
        let permitted = || match &oracle.endings(&step.input)[0] {
            it if let Answer::Reply(expected) = &it.outcome.answer => Reply { blanks: it.blanks, ..expected.example() },
            _ => HResult::OK.into(),
        };
        let reply = replies.iter().find(|given| given.0 == step.line).map_or_else(permitted, |given| given.1.clone());
        findings.extend(oracle.observe(step.line, &step.input, &reply).findings);
    }
    (oracle, findings)
}

fn picture(color: u32) -> Reply {
    let bytes = color.to_le_bytes().repeat(4);
    Reply::ok(Output::Pixels { image: Image { size: Size::new(2, 2), format: Format::X8R8G8B8, bytes } })
}

fn count(value: u32) -> Reply {
    Reply::ok(Output::Count { value })
}

#[test]
fn a_target_is_held_to_the_reading_that_it_took() {
    let text = format!("{EX}dev.SetMaximumFrameLatency(0)\ndev.GetMaximumFrameLatency()\ndev.GetMaximumFrameLatency()");
    let (oracle, findings) = judge(Timing::Virtual, &text, &[(5, count(0)), (6, count(0))]);
    assert_eq!(findings, []);
    assert_eq!(oracle.readings().live(Question::LatencyZero).map(|it| it.name).collect::<Vec<_>>(), ["zero"]);

    let (oracle, findings) = judge(Timing::Virtual, &text, &[(5, count(0)), (6, count(3))]);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!((finding.call, &finding.related[..], finding.question), (6, &[5][..], Some(Question::LatencyZero)));
    assert_eq!(finding.evidence, Evidence::Inferred);
    assert!(finding.message.starts_with("GetMaximumFrameLatency gave D3D_OK with Count=3; expected Count=0."));
    assert!(oracle.is_judging());
    assert_eq!(serde_json::from_str::<Finding>(&serde_json::to_string(finding).unwrap()).unwrap(), *finding);
}

#[test]
fn wrong_pixels_are_one_finding_and_judging_goes_on() {
    let text = format!(
        "{EX}back = dev.GetBackBuffer()\ndev.ColorFill(back, NULL, 0xff)\nlook back\nlook back\ndev.BeginScene()"
    );
    let (oracle, findings) = judge(Timing::Virtual, &text, &[(6, picture(0xfe)), (7, picture(0xfe))]);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!(finding.message, "the surface: pixel (0, 0) is R 0, G 0, B 254; expected R 0, G 0, B 255");
    assert!(finding.rule == Rule::FillValues && finding.pictures.is_some());
    assert_eq!(oracle.unjudged(), 0);
}

#[test]
fn a_wrong_code_ends_judging_except_in_a_recording() {
    let text = format!("{EX}dev.BeginScene()\ndev.BeginScene()\ndev.BeginScene()");
    let replies = [(4, HResult::E_FAIL.into()), (5, HResult::OK.into()), (6, HResult::INVALIDCALL.into())];
    let (oracle, findings) = judge(Timing::Virtual, &text, &replies);
    assert_eq!(findings.iter().map(|it| &it.message).collect::<Vec<_>>(), ["BeginScene gave E_FAIL; expected D3D_OK"]);
    assert_eq!((oracle.is_judging(), oracle.unjudged()), (false, 2));

    let (oracle, findings) = judge(Timing::Recorded, &text, &replies);
    let blamed: Vec<_> = findings.iter().map(|it| (it.call, it.party)).collect();
    assert_eq!((&blamed[..], oracle.unjudged()), (&[(4, Party::Implementation), (6, Party::Caller)][..], 0));
}

#[test]
fn in_a_recording_a_loss_that_nothing_shows_is_blamed_last() {
    let text = EX.replace("9Ex", "9") + "dev.BeginScene()\ndev.Present()";
    let (_, findings) = judge(Timing::Recorded, &text, &[(5, HResult::OK.into())]);
    assert_eq!(findings.last().unwrap().rule, Rule::PresentInScene);
}

#[test]
fn a_wait_is_judged_only_in_virtual_time() {
    let text = format!("{EX}dev.WaitForVBlank()");
    let (_, findings) = judge(Timing::Virtual, &text, &[(4, HResult::OK.into())]);
    assert_eq!(findings[0].message, "WaitForVBlank waited for 0 vertical blanks; expected 1");
    assert_eq!(findings[0].rule, Rule::VblankWait);
    assert_eq!(judge(Timing::Live, &text, &[(4, HResult::OK.into())]).1, []);
}

#[test]
fn on_a_live_target_frames_appear_at_any_time_but_in_order() {
    let frame = |color| format!("dev.Clear(Flags=TARGET, Color={color})\ndev.PresentEx()\n");
    let text = format!("{EX}{}settle\n{}look main\nlook main", frame(1), frame(2));
    let lines = |first, second| {
        let (_, findings) = judge(Timing::Live, &text, &[(9, picture(first)), (10, picture(second))]);
        findings.iter().map(|finding| finding.call).collect::<Vec<_>>()
    };
    assert!([lines(1, 1), lines(1, 2), lines(2, 2)].iter().all(Vec::is_empty));
    assert_eq!([lines(2, 1), lines(3, 3)], [[10], [9]]);
}

#[test]
fn the_caller_is_told_which_call_made_what_blocks_reset() {
    let text = EX.replace("9Ex", "9")
        + "kept = dev.CreateTexture(Width=4, Height=4, Format=X8R8G8B8, Levels=1, Pool=MANAGED)
           leaked = dev.CreateRenderTarget(4, 4, X8R8G8B8)
           dev.Reset(Windowed=TRUE, SwapEffect=COPY)";
    let (_, findings) = judge(Timing::Virtual, &text, &[]);
    let [finding] = &findings[..] else { panic!("{findings:?}") };
    assert_eq!((finding.party, finding.severity, &finding.related[..]), (Party::Caller, Severity::Error, &[5][..]));
    assert!(finding.rule == Rule::ResetRelease && finding.message.ends_with("- the render target from 5"));
}

#[test]
fn a_call_that_is_undefined_if_tolerated_ends_judging_only_if_it_is() {
    let text = format!(
        "{EX}rival = d3d.CreateDevice(hFocusWindow=main, Windowed=TRUE, SwapEffect=COPY)
        back = dev.GetBackBuffer()\nrival.ColorFill(back)\ndev.BeginScene()"
    );
    let unjudged = |code: HResult| judge(Timing::Virtual, &text, &[(6, code.into())]).0.unjudged();
    assert_eq!([unjudged(HResult::INVALIDCALL), unjudged(HResult::OK)], [0, 2]);
}

#[test]
fn past_the_cap_on_states_nothing_is_held_against_the_target() {
    let (mut oracle, _) = judge(Timing::Virtual, EX, &[]);
    let (state, readings) = (oracle.state().clone(), oracle.readings());
    let aged = |refresh| {
        let mut state = state.clone();
        state.refresh = refresh;
        (state, readings)
    };
    oracle.believe(0, (0..=super::Belief::CAP as u32).map(aged));
    let script: Script = format!("{EX}dev.BeginScene()").parse().unwrap();
    assert_eq!(oracle.observe(1, &script.steps[3].input, &HResult::E_FAIL.into()).findings, []);
    assert_eq!(oracle.unjudged(), 1);
}
