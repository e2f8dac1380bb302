//! Tests of reports and baselines through the command line.

use std::fs;

use serde_json::json;

use crate::run::START;
use crate::{flipcheck, folder_with};

#[test]
fn a_baseline_silences_the_known_and_reports_the_new_and_the_gone() {
    let (both, other) =
        (format!("{START}back.LockRect()\nexpect back = 0"), format!("{START}\nexpect back = 0\nexpect back = 1"));
    let folder = folder_with(&[("case.flip", &both)]);
    let (script, baseline) = (folder.path().join("case.flip"), folder.path().join("known.txt"));
    let run = |more: &[&str]| {
        flipcheck(folder.path(), ["run", "case.flip", "--json", "--baseline", "known.txt"].iter().chain(more))
    };
    run(&[]).exits(2);
    run(&["--bless"]).exits(0);
    let blessed = fs::read_to_string(&baseline).unwrap();
    assert!(blessed.starts_with("flipcheck baseline 1\n"), "{blessed}");
    assert!(blessed.contains("\ncaller lockable.required LockRect D3DERR_INVALIDCALL\n"), "{blessed}");

    let edited = blessed.replace("\nimplementation", "\n# Our reason.\nimplementation");
    fs::write(&baseline, format!("\u{feff}{}", edited.to_uppercase().replace(' ', "\t").replace('\n', "\r\n\r\n")))
        .unwrap();
    let report = run(&[]).exits(0).json();
    assert_eq!((&report["findings"], &report["gone"]), (&json!([]), &json!([])));

    fs::write(&script, other).unwrap();
    let report = run(&[]).exits(1).json();
    assert_eq!((report["findings"].as_array().unwrap().len(), &report["findings"][0]["call"]), (1, &json!(8)));
    assert_eq!(report["gone"], json!(["caller lockable.required LockRect D3DERR_INVALIDCALL"]));
    run(&["--bless"]).exits(0);
    let blessed = fs::read_to_string(&baseline).unwrap();
    assert!(blessed.contains("OUR\tREASON.") && !blessed.contains("lockable.required"), "{blessed}");
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = folder_with(&[("case.txt", START), ("other.flip", START), ("notes.txt", "my notes")]);
    fs::hard_link(folder.path().join("case.txt"), folder.path().join("link.txt")).unwrap();
    for options in [
        "--junit ./case.txt",
        "--html link.txt",
        "--timeline case.txt",
        "--html other.flip",
        "--baseline case.txt --bless",
        "--baseline notes.txt --bless",
        "--junit same --html same",
        "--html absent/page.html",
        "--frames case.txt",
    ] {
        let ran = flipcheck(folder.path(), ["run", "case.txt"].into_iter().chain(options.split(' '))).exits(2);
        assert_eq!(ran.stdout, "", "{options}");
    }
    let read = |name| fs::read_to_string(folder.path().join(name)).unwrap();
    assert_eq!(["case.txt", "other.flip", "notes.txt"].map(read), [START, START, "my notes"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn pages_keep_text_as_text() {
    let failing = format!("# <script>alert(1)</script>\n{START}expect back = 0");
    let folder = folder_with(&[("a&b.flip", &failing), ("good.flip", START)]);
    flipcheck(folder.path(), ["run", "a&b.flip", "good.flip", "--html", "page.html", "--junit", "junit.xml"]).exits(1);
    let [page, junit] = ["page.html", "junit.xml"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert!(page.contains("alert(1)") && !page.contains("<script") && !page.contains("a&b") && !junit.contains("a&b"));
    assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 3);
    assert!(junit.contains("tests=\"2\" failures=\"1\""), "{junit}");
}

#[test]
fn one_cause_in_two_scripts_is_one_finding_and_fails_both() {
    let script = format!("{START}back.LockRect()");
    let folder = folder_with(&[("a.flip", &script), ("b.flip", &script)]);
    let text = flipcheck(folder.path(), ["run", "a.flip", "b.flip"]).exits(1).stdout;
    assert!(
        ["a.flip:6, first of 2", "also in:  b.flip", "2 failed", "1 error,"].iter().all(|part| text.contains(part)),
        "{text}"
    );
}
