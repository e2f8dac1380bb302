//! Tests of `explain` through the command line.

use flipcheck::api::{PresentExFlags, PresentFlags};
use flipcheck::model::{Question, Rule};
use serde_json::Value;

use crate::{Ran, flipcheck, root};

fn explain(words: &str) -> Ran {
    flipcheck(root(), ["explain", "--json"].into_iter().chain(words.split_whitespace()))
}

fn members<'a>(list: &'a Value, member: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[member].as_str().unwrap()).collect()
}

#[test]
fn bare_it_lists_every_rule_and_question() {
    let all = explain("").exits(0).json();
    assert_eq!(members(&all["rules"], "id"), Rule::ALL.iter().map(|rule| rule.id()).collect::<Vec<_>>());
    assert_eq!(members(&all["questions"], "id").len(), Question::ALL.len());
}

#[test]
fn a_rule_comes_with_its_evidence_and_source() {
    let text = flipcheck(root(), ["explain", "LOCKABLE.required"]).exits(0).stdout;
    assert!(
        ["LockRect on a back buffer", "evidence: observed", "https://learn.microsoft.com/"]
            .iter()
            .all(|part| text.contains(part)),
        "{text}"
    );
}

#[test]
fn every_flag_of_the_two_pages_has_a_rule() {
    for (flag, _) in PresentFlags::NAMES.entries.iter().chain(PresentExFlags::NAMES.entries) {
        assert!(!members(&explain(&flag.to_lowercase()).exits(0).json()["rules"], "id").is_empty(), "{flag}");
    }
}

#[test]
fn a_result_code_is_known_however_a_log_prints_it() {
    for code in ["D3DERR_INVALIDCALL", "invalidcall", "0x8876086C", "8876086c", "-2005530516", "2289436780"] {
        assert_eq!(members(&explain(code).exits(0).json()["names"], "name"), ["D3DERR_INVALIDCALL"], "{code}");
    }
}

#[test]
fn a_topic_gives_its_questions() {
    let topic = explain("q7").exits(0).json();
    assert!(members(&topic["questions"], "id").contains(&"queue-limit"));
    assert!(members(&topic["questions"], "topic").iter().all(|&topic| topic == "Q7"));
}

#[test]
fn a_wrong_name_gets_the_nearest() {
    assert!(explain("DONOTWIAT").exits(2).stderr.contains("did you mean `DONOTWAIT`?"));
    assert!(explain("SwapEffect=FLIPX").exits(2).stderr.contains("did you mean `FLIPEX`?"));
}

#[test]
fn present_parameters_are_judged_by_the_model() {
    for good in [
        "Windowed=TRUE SwapEffect=DISCARD",
        "Windowed=TRUE SwapEffect=FLIPEX BackBufferCount=4",
        "pp.Windowed = TRUE; pp.SwapEffect = D3DSWAPEFFECT_COPY;",
        "&{BackBufferWidth = 2560, BackBufferHeight = 1440, BackBufferFormat = D3DFMT_X8R8G8B8, SwapEffect = 1, \
         MultiSampleType = D3DMULTISAMPLE_8_SAMPLES, hDeviceWindow = 0x1004c, FullScreen_RefreshRateInHz = 144}",
    ] {
        assert_eq!(explain(good).exits(0).json()["findings"], serde_json::json!([]), "{good}");
    }
    explain("Windowed=TRUE SwapEffect=DISCARD BackBufferCount=4").exits(0);
    explain("Windowed=TRUE SwapEffect=DISCARD BackBufferCount=4 --runtime 9").exits(1);
    let bad =
        explain("Windowed=TRUE SwapEffect=DISCARD BackBufferCount=31 FullScreen_RefreshRateInHz=60").exits(1).json();
    let rules = members(&bad["findings"], "rule");
    assert!(rules.contains(&"pp.count") && rules.contains(&"pp.refresh"), "{rules:?}");
}
