//! The fuzzer on stand-ins for a real runtime: hardware of their own, and no tolerance for wild pointers.

use std::collections::BTreeSet;
use std::sync::Mutex;

use flipcheck::api::{Event, HResult, Handle, Hardware, Input, Method, Monitor, Point, Pool, Probe, Size, Slot};
use flipcheck::finding::Ground;
use flipcheck::fuzz::{Campaign, Limit, Mix};
use flipcheck::report::Report;
use flipcheck::target::Response;

use super::planted::{Fault, Planted};

fn fuzz(cases: u64, play: fn(&mut Planted, &Input) -> Response) -> (Report, Mix) {
    let monitor = Monitor::with_sizes(Point::default(), Size::new(96, 64), &[Size::new(32, 24)]);
    let hardware = Hardware { monitors: vec![monitor], max_extent: 2048, ..Hardware::default() };
    let campaign = Campaign { limit: Limit::Cases(cases), ..Campaign::default() };
    let results = campaign.run(|| Planted::open(Fault::Around(play), Some(hardware.clone()))).unwrap();
    (results.report(), results.runs()[0].mix)
}

fn method(input: &Input) -> Option<&Method> {
    if let Input::Call(call) = input { Some(&call.method) } else { None }
}

#[test]
fn no_dead_object_is_used_and_unsupported_inputs_are_counted() {
    let (report, mix) = fuzz(150, |planted, input| {
        let Input::Call(call) = input else {
            let is_possible = matches!(input, Input::Event(Event::CreateWindow { .. } | Event::Settle));
            return if is_possible { planted.play(input) } else { Response::Unsupported(String::new()) };
        };
        let mut used = if call.method.is_function() { vec![] } else { vec![call.this] };
        input.clone().fields(&mut |_, slot| match slot {
            Slot::Object(object) if *object != Handle::NULL => used.push(*object),
            _ => {}
        });
        assert!(used.iter().all(|&handle| planted.emulator.object(handle).is_some()), "a wild pointer");
        planted.play(input)
    });
    assert!(!report.has_errors(), "{report}");
    assert!(mix.unsupported > 1000 && mix.calls > 10_000, "{mix:?}");
}

#[test]
fn a_target_that_plays_nothing_does_not_pass() {
    let open = || Planted::open(Fault::Around(|_, _| Response::Unsupported(String::new())), None);
    let error = Campaign { limit: Limit::Cases(3), ..Campaign::default() }.run(open).unwrap_err();
    assert!(format!("{error:?}").contains("planted could not play a single call"));
}

#[test]
fn a_late_crash_is_put_down_to_its_cause_once() {
    let (report, _) = fuzz(100, |planted, input| {
        let is_doomed = planted.history.iter().any(|earlier| method(earlier) == Some(&Method::BeginScene));
        if is_doomed { Response::Crashed("access violation".to_owned()) } else { planted.play(input) }
    });
    let [group] = &report.findings[..] else { panic!("{report}") };
    let finding = &group.entry.finding;
    assert_eq!((finding.rule, finding.message.as_str()), (Ground::Crash, "BeginScene crashed: access violation"));
    assert!(finding.count > 1);
    assert!(group.entry.script.as_ref().unwrap().ends_with("dev.BeginScene()\nsettle\n"), "{report}");
}

#[test]
fn a_hang_shrinks_and_the_campaign_goes_on() {
    let (report, mix) = fuzz(60, |planted, input| match method(input) {
        Some(Method::CreateOffscreenPlainSurface { pool: Pool::SCRATCH, .. }) => Response::Hung,
        _ => planted.play(input),
    });
    assert_eq!((report.findings.len(), report.findings[0].entry.finding.rule, mix.cases), (1, Ground::Hang, 60));
    let script = report.findings[0].entry.script.as_ref().unwrap();
    assert!(script.ends_with("dev.CreateOffscreenPlainSurface(Pool=SCRATCH)\nsettle\n"), "{script}");
}

#[test]
fn a_finding_that_a_fresh_process_does_not_repeat_does_not_count() {
    let (report, mix) = fuzz(10, |planted, input| match method(input) {
        Some(Method::Present { .. }) if planted.isolations == 0 => Response::Reply(HResult::E_NOTIMPL.into()),
        _ => planted.play(input),
    });
    assert!(!report.has_errors(), "{report}");
    assert_eq!(mix.unrepeated, 1);
    assert!(report.to_string().contains("findings not repeated: 1"), "{report}");
}

#[test]
fn a_common_divergence_is_steered_round() {
    let (report, mix) = fuzz(100, |planted, input| match method(input) {
        Some(Method::Clear { .. }) => Response::Reply(HResult::WASSTILLDRAWING.into()),
        _ => planted.play(input),
    });
    assert!(report.findings.iter().all(|group| group.entry.finding.method == "Clear"), "{report}");
    // Nearly every case clears within its first dozen calls.
    assert!(mix.avoided > 500 && mix.calls > 100 * 100, "{mix:?}");
}

#[test]
fn every_method_event_and_probe_is_generated_and_succeeds() {
    static SUCCEEDED: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let note = |input: &Input, reply: &mut flipcheck::api::Reply| {
        SUCCEEDED.lock().unwrap().extend(reply.result.succeeded().then(|| input.name()));
    };
    Campaign::default().run(|| Planted::open(Fault::Reply(note), None)).unwrap();
    let (all, succeeded) = (Method::NAMES.iter().chain(Event::NAMES).chain(Probe::NAMES), SUCCEEDED.lock().unwrap());
    let missing: Vec<_> = all.filter(|name| !succeeded.contains(*name)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}
