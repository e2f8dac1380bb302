//! Faults that the fuzzer must find and shrink.

use std::time::Duration;

use flipcheck::api::{
    Call, ClearFlags, Event, GammaRamp, HResult, Handle, Image, Input, Interval, Method, Output, Point, PresentExFlags,
    PresentFlags, Probe, QueryType, RenderState, Reply, Rotation, SwapEffect, WindowId,
};
use flipcheck::fuzz::{Campaign, Limit};
use flipcheck::model::Profile;
use flipcheck::play::play;
use flipcheck::report::Entry;
use flipcheck::script::Script;
use flipcheck::target::{Response, TargetSpec};

use super::planted::{Fault, Planted};
use crate::fuzz::faults_of_the_implementation;

/// About five seconds' worth on one core.
const MOST_CASES: u64 = 10_000;

macro_rules! ignores {
    (Present $flag:ident) => {
        Fault::Present(|args| args.flags = args.flags.without(PresentExFlags::$flag))
    };
    (Parameters $flag:ident) => {
        Fault::Parameters(|params| params.flags = params.flags.without(PresentFlags::$flag))
    };
}

/// A fault in the calls, or in the outputs, that match a pattern.
macro_rules! on {
    (call $pattern:pat => $harm:expr) => {
        Fault::Method(|method| {
            if let $pattern = method {
                $harm;
            }
        })
    };
    (output $pattern:pat => $harm:expr) => {
        Fault::Reply(|_, reply| {
            if let $pattern = &mut reply.output {
                $harm;
            }
        })
    };
    (code $right:ident => $wrong:ident) => {
        Fault::Reply(|_, reply| {
            reply.result = if reply.result == HResult::$right { HResult::$wrong } else { reply.result }
        })
    };
}

const FAULTS: &[(&str, Fault)] = &[
    (
        "the destination is clipped one pixel late",
        Fault::Present(|args| args.dest.iter_mut().for_each(|it| it.right = it.right.saturating_add(1))),
    ),
    (
        "the source rectangle is ignored",
        Fault::Present(|args| args.source = args.source.filter(|_| args.dest.is_none())),
    ),
    ("the window override is ignored", Fault::Present(|args| args.window = WindowId::NULL)),
    (
        "only the first dirty rectangle is copied",
        Fault::Present(|args| args.dirty.iter_mut().for_each(|it| it.rects.truncate(1))),
    ),
    ("DONOTWAIT waits", ignores!(Present DONOTWAIT)),
    ("DONOTFLIP flips", ignores!(Present DONOTFLIP)),
    ("FORCEIMMEDIATE is ignored", ignores!(Present FORCEIMMEDIATE)),
    ("LINEAR_CONTENT is ignored", ignores!(Present LINEAR_CONTENT)),
    ("VIDEO_RESTRICT_TO_MONITOR is ignored", ignores!(Present VIDEO_RESTRICT_TO_MONITOR)),
    ("HIDEOVERLAY is ignored", ignores!(Present HIDEOVERLAY)),
    (
        "every back buffer locks",
        Fault::Parameters(|params| params.flags.0 |= u32::from(params.swap_effect == SwapEffect::COPY)),
    ),
    ("DISCARD_DEPTHSTENCIL is ignored", ignores!(Parameters DISCARD_DEPTHSTENCIL)),
    ("DEVICECLIP is ignored", ignores!(Parameters DEVICECLIP)),
    ("NOAUTOROTATE is ignored", ignores!(Parameters NOAUTOROTATE)),
    ("UNPRUNEDMODE is ignored", ignores!(Parameters UNPRUNEDMODE)),
    ("OVERLAY_LIMITEDRGB is ignored", ignores!(Parameters OVERLAY_LIMITEDRGB)),
    ("OVERLAY_YCbCr_BT709 is ignored", ignores!(Parameters OVERLAY_YCbCr_BT709)),
    ("OVERLAY_YCbCr_xvYCC is ignored", ignores!(Parameters OVERLAY_YCbCr_xvYCC)),
    ("RESTRICTED_CONTENT is ignored", ignores!(Parameters RESTRICTED_CONTENT)),
    ("RESTRICT_SHARED_RESOURCE_DRIVER is ignored", ignores!(Parameters RESTRICT_SHARED_RESOURCE_DRIVER)),
    ("FLIP leaves the front buffer out of its ring", Fault::Parameters(flip_as_copy)),
    ("interval THREE lasts four refreshes", Fault::Parameters(three_as_four)),
    ("the queue is one frame too long", Fault::Around(long_queue)),
    ("a quarter turn goes the wrong way", Fault::Around(wrong_turn)),
    (
        "statistics are one refresh late",
        on!(output Output::Stats { stats } => stats.present_refresh += stats.present_count.min(1)),
    ),
    ("the present count never advances", Fault::Reply(stuck_count)),
    (
        "a count of 0 is not written back",
        on!(output Output::Parameters { params } => params.count -= u32::from(params.count == 1)),
    ),
    ("occlusion is not reported", on!(code OCCLUDED => OK)),
    ("a mode change is not reported", on!(code MODE_CHANGED => OK)),
    ("a hung device says that it is lost", on!(code DEVICEHUNG => DEVICELOST)),
    ("a lost device never says that it can be reset", on!(code DEVICENOTRESET => DEVICELOST)),
    ("losing the focus loses no device", Fault::Around(keeps_focus)),
    ("a state block does not block Reset", Fault::Method(harmless_state_block)),
    ("GetBackBuffer takes two references", Fault::Around(leaks_reference)),
    (
        "ColorFill exchanges red and blue",
        on!(call Method::ColorFill { color, .. } => color.0 = color.0.swap_bytes().rotate_right(8)),
    ),
    ("Clear leaves stencil alone", on!(call Method::Clear { flags: flags @ ClearFlags(6 | 7), .. } => flags.0 ^= 4)),
    (
        "the scissor rectangle is one row short",
        on!(call Method::SetScissorRect { rect: Some(rect) } => rect.top = rect.top.saturating_add(1)),
    ),
    (
        "sRGB writes are never on",
        on!(call Method::SetRenderState { state: RenderState::SRGBWRITEENABLE, value } => *value = 0),
    ),
    ("StretchRect fills the whole destination", on!(call Method::StretchRect { dest_rect, .. } => *dest_rect = None)),
    (
        "UpdateSurface writes at the origin",
        on!(call Method::UpdateSurface { dest_point, .. } => *dest_point = Point::default()),
    ),
    ("gamma leaves blue alone", on!(call Method::SetGammaRamp { ramp, .. } => *ramp = without_blue(ramp))),
    ("the tail of a long row is not written", on!(output Output::Pixels { image } => spoil_tail(image))),
    ("a seam runs between two threads' bands", on!(output Output::Pixels { image } => spoil_seam(image))),
    ("a huge rectangle overflows", Fault::Present(|args| assert!(args.source.is_none_or(|it| it.width() < 1 << 31)))),
];

fn flip_as_copy(params: &mut flipcheck::api::PresentParameters) {
    if (params.swap_effect, params.count) == (SwapEffect::FLIP, 1) {
        params.swap_effect = SwapEffect::COPY;
    }
}

fn three_as_four(params: &mut flipcheck::api::PresentParameters) {
    if params.interval == Interval::THREE {
        params.interval = Interval::FOUR;
    }
}

fn long_queue(planted: &mut Planted, input: &Input) -> Response {
    match input {
        &Input::Call(Call { this, method: Method::SetMaximumFrameLatency { latency: latency @ 1..20 }, .. }) => {
            planted.play(&Input::Call(Call::new(this, Method::SetMaximumFrameLatency { latency: latency + 1 })))
        }
        Input::Call(Call { method: Method::GetMaximumFrameLatency, .. }) => Response::Unsupported(String::new()),
        _ => planted.play(input),
    }
}

fn wrong_turn(planted: &mut Planted, input: &Input) -> Response {
    let mut reply = planted.emulator.apply(input);
    let never_turned = !planted.history.iter().any(|earlier| matches!(earlier, Input::Event(Event::Rotate { .. })));
    if let (&Input::Probe(Probe::Monitor { monitor }), Output::Pixels { image }) = (input, &mut reply.output)
        && never_turned
        && [Rotation::BY_90, Rotation::BY_270]
            .contains(&planted.emulator.hardware().monitors[monitor as usize].rotation)
    {
        image.bytes.as_chunks_mut::<4>().0.reverse();
    }
    Response::Reply(reply)
}

fn stuck_count(input: &Input, reply: &mut Reply) {
    if let (Input::Call(Call { method: Method::GetLastPresentCount, .. }), Output::Count { value }) =
        (input, &mut reply.output)
    {
        *value = 0;
    }
}

fn keeps_focus(planted: &mut Planted, input: &Input) -> Response {
    if *input == Input::Event(Event::LoseFocus) { Response::Reply(HResult::OK.into()) } else { planted.play(input) }
}

fn harmless_state_block(method: &mut Method) {
    if matches!(method, Method::CreateStateBlock { kind } if (1..=3).contains(&kind.0)) {
        *method = Method::CreateQuery { kind: QueryType::EVENT };
    }
}

fn leaks_reference(planted: &mut Planted, input: &Input) -> Response {
    let response = planted.play(input);
    if let &Input::Call(Call { method: Method::GetBackBuffer { .. }, out, .. }) = input
        && out != Handle::NULL
    {
        planted.play(&Input::Call(Call::new(out, Method::AddRef)));
    }
    response
}

fn without_blue(ramp: &GammaRamp) -> GammaRamp {
    let identity = GammaRamp::default();
    GammaRamp::from_fn(|channel, entry| (if channel == 2 { &identity } else { ramp }).0[channel][usize::from(entry)])
}

fn spoil_tail(image: &mut Image) {
    if image.size.width > 64 && !image.size.width.is_multiple_of(16) {
        image.bytes.iter_mut().rev().take(4).for_each(|byte| *byte ^= 0x80);
    }
}

fn spoil_seam(image: &mut Image) {
    if image.size.area() > 1 << 17 {
        let row = image.bytes.len() / image.size.height as usize;
        image.bytes.iter_mut().skip(row * (image.size.height as usize / 2)).take(row).for_each(|byte| *byte ^= 0x80);
    }
}

struct Catch {
    cases: u64,
    finding: Duration,
    shrinking: Duration,
    entry: Entry,
}

fn catch(name: &str, fault: Fault) -> Catch {
    let campaign = Campaign { limit: Limit::Cases(MOST_CASES), fail_fast: true, ..Campaign::default() };
    let finding = std::sync::Mutex::new(Duration::ZERO);
    let results = campaign.run_watched(|| Planted::open(fault, None), &|progress| {
        if progress.findings == 0 {
            *finding.lock().unwrap() = progress.elapsed;
        }
    });
    let (results, finding) = (results.unwrap(), finding.into_inner().unwrap());
    let group = results.report().findings.into_iter().next().unwrap_or_else(|| panic!("not found: {name}"));
    let run = &results.runs()[0];
    Catch {
        cases: run.mix.cases,
        finding,
        shrinking: Duration::from_secs_f64(run.seconds) - finding,
        entry: group.entry,
    }
}

/// With `--nocapture` it prints what each took.
#[test]
fn planted_faults_are_found_and_shrink_to_scripts_that_show_them() {
    let mut lengths = Vec::new();
    println!("{:<48}{:>6}{:>9}{:>9}{:>7}  rule", "fault", "cases", "find", "shrink", "calls");
    for &(name, fault) in FAULTS {
        let Catch { cases, finding, shrinking, entry } = catch(name, fault);
        let script: Script = entry.script.unwrap().parse().unwrap();
        let calls = script.inputs().filter(|input| matches!(input, Input::Call(_))).count();
        let (finding, shrinking, rule) = (finding.as_secs_f64(), shrinking.as_secs_f64(), entry.finding.rule);
        println!("{name:<48}{cases:>6}{finding:>7.2} s{shrinking:>7.2} s{calls:>7}  {rule}");
        lengths.push(calls);

        let readings = Profile::Windows.readings();
        let sound = play(&script, &mut *TargetSpec::Cpu.open().unwrap(), readings).unwrap();
        assert_eq!(faults_of_the_implementation(&sound), [], "{name}: this fails without the fault too\n{script}");
        if rule.rule().is_some() {
            let faulty = play(&script, &mut *Planted::open(fault, None).unwrap(), readings).unwrap();
            assert!(faults_of_the_implementation(&faulty).contains(&(rule, entry.finding.call)), "{name}\n{script}");
        }
        assert!(calls <= 12, "{name} shrinks only to\n{script}");
    }
    lengths.sort_unstable();
    let median = lengths[lengths.len() / 2];
    println!("{} faults shrink to a median of {median} calls", lengths.len());
    assert!(median <= 6);
}
