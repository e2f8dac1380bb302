//! Excerpts, filtered dumps and damage.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

const SOURCE: &str = "&{left = 0, top = 0, right = 8, bottom = 8}";

fn leak() -> (Dump, u64, u64) {
    let mut dump = Dump::plain("");
    let made = dump.texture("0x10", "DEFAULT");
    dump.device(
        "CreateVertexBuffer",
        "Length = 64, Usage = 0x0, FVF = 0x0, Pool = D3DPOOL_DEFAULT, ppVertexBuffer = &0x20",
    );
    dump.device("GetDeviceCaps", "pCaps = &{}");
    dump.frame();
    dump.release("VertexBuffer9", "0x20", 0);
    let reset = dump.failed_reset();
    dump.release("Texture9", "0x10", 0);
    dump.reset("");
    (dump, made, reset)
}

#[test]
fn a_leak_is_found_in_whatever_shows_it() {
    let (dump, made, reset) = leak();
    type Filter<'a> = &'a dyn Fn(u64, &str) -> bool;
    let filters: [Filter<'_>; 3] =
        [&|number, _| number < made, &|_, line| line.contains("GetDeviceCaps"), &|_, line| {
            line.contains("VertexBuffer9::")
        }];
    for filter in filters {
        assert_eq!(found(&dump.without(filter)), [format!("error reset.release at {reset} [{made}]")]);
    }
}

#[test]
fn a_dump_without_releases_blames_no_object() {
    let (dump, made, reset) = leak();
    let checked = dump.without(|_, line| line.contains("::Release"));
    assert_clean(&checked);
    let note = &checked.summary.notes[0];
    assert!(note.contains(&format!("Reset at call {reset}")) && note.contains(&format!("at call {made}")), "{note}");
}

#[test]
fn an_excerpt_is_judged_from_its_first_reset() {
    let mut dump = Dump::ex("SwapEffect = D3DSWAPEFFECT_COPY");
    dump.frame();
    dump.present_giving(SOURCE, "D3D_OK");
    dump.reset("SwapEffect = 5");
    let misuse = dump.present_giving(SOURCE, "D3D_OK");
    let checked = dump.without(|number, _| number < 2);
    assert_eq!(found(&checked), [format!("error flipex.no-rects at {misuse} []")]);
    assert_eq!((checked.summary.unjudged, checked.summary.frames), (3, 3));
}

#[test]
fn a_reset_that_a_filter_may_hide_causes_no_finding() {
    let mut dump = Dump::ex("SwapEffect = 5");
    dump.frame();
    dump.reset("SwapEffect = D3DSWAPEFFECT_COPY");
    for _ in 0..10 {
        dump.frame();
    }
    let last = dump.present_giving(SOURCE, "D3D_OK");
    assert_clean(&dump.without(|_, line| !line.contains("Create") && !line.contains("::Present")));
    assert_clean(&dump.without(|number, _| (4..last).contains(&number)));
}

#[test]
fn the_calls_that_a_default_dump_hides_hide_no_misuse() {
    let mut dump = Dump::plain("");
    dump.device("GetDeviceCaps", "pCaps = &{}");
    dump.frame();
    let stale = dump.present();
    let checked = dump.without(|_, line| line.contains("GetDeviceCaps"));
    assert_eq!(found(&checked), [format!("warning discard.one at {stale} []")]);
    assert_eq!(checked.summary.missing, 1);
}

#[test]
fn calls_that_end_out_of_order_leave_no_gap() {
    let mut dump = Dump::plain("");
    dump.device("BeginScene", "");
    dump.texture("0x10", "MANAGED");
    let nested = dump.device("BeginScene", "");
    dump.lines.swap(3, 4);
    let expected = [format!("error scene.pairs at {nested} []"), format!("layer scene.pairs at {nested} []")];
    assert_eq!(found(&dump.checked()), expected);
}

/// Each record of the working game, with the lines that continue it.
fn game_records() -> Vec<String> {
    let mut records = Vec::<String>::new();
    for line in WORKING_GAME.split_inclusive('\n').skip(1) {
        match records.last_mut().filter(|_| !line.contains(" @")) {
            Some(record) => record.push_str(line),
            None => records.push(line.to_owned()),
        }
    }
    records
}

/// The findings, but for the one that says truly that a creation failed.
fn false_alarms(text: &str) -> Vec<String> {
    let all = check(text.as_bytes(), Profile::Windows.readings(), false).map(|checked| found(&checked));
    all.unwrap_or_default().into_iter().filter(|finding| finding != "warning create.returns at 2 []").collect()
}

#[test]
fn no_single_missing_call_or_method_raises_an_alarm() {
    let records = game_records();
    for (place, record) in records.iter().enumerate() {
        let method = &record[record.find("::").unwrap_or(0)..record.find('(').unwrap()];
        let without_method: String = records.iter().filter(|other| !other.contains(method)).cloned().collect();
        assert_eq!(false_alarms(&without_method), [""; 0], "without {method}");
        assert_eq!(
            false_alarms(&[&records[..place], &records[place + 1..]].concat().concat()),
            [""; 0],
            "without {record}"
        );
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_excerpt_of_a_working_game_raises_an_alarm(from: prop::sample::Index, to: prop::sample::Index) {
        let rest = &WORKING_GAME[from.index(WORKING_GAME.len())..];
        prop_assert_eq!(false_alarms(&rest[..to.index(rest.len())]), [""; 0]);
    }

    #[test]
    fn no_filter_of_a_working_game_raises_an_alarm(share in 0.3..1.0, draws in prop::collection::vec(0.0..1.0, 138)) {
        let kept = game_records().into_iter().zip(draws).filter(|&(_, draw): &(_, f64)| draw < share);
        prop_assert_eq!(false_alarms(&kept.map(|(record, _)| record).collect::<String>()), [""; 0]);
    }

    #[test]
    fn every_call_of_a_scrambled_dump_is_counted_once(picks in prop::collection::vec(0..138_usize, 1..300)) {
        let records = game_records();
        let unnumbered = |pick: &usize| records[*pick].trim_start_matches(|c: char| c.is_ascii_digit());
        let text: String = [0, 3].iter().chain(&picks).map(unnumbered).collect();
        let summary = checked(&text).summary;
        prop_assert_eq!(summary.judged + summary.unjudged + summary.unmodelled, picks.len() as u64 + 2);
    }
}
