//! Tests of `verify`, `distinguish` and `survey` through the command line.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Stdio;
use std::time::Duration;

use crate::{command, flipcheck, root};

#[test]
fn both_profiles_are_exhausted_and_keep_every_property() {
    for profile in ["windows", "strict"] {
        let report = flipcheck(root(), ["verify", "--json", "--profile", profile]).exits(0).json();
        assert_eq!((&report["exhausted"], &report["findings"]), (&true.into(), &serde_json::json!([])));
        let properties = report["properties"].as_array().unwrap();
        assert!(properties.len() >= 25 && properties.iter().all(|it| it["holds"] == true && it["premise"] == true));
        // Every swap effect and runtime, windowed or not, with each of the 2,048 combinations of flags.
        assert_eq!(report["scenarios"][0]["setups"], 20);
        assert!(report["states"].as_u64().unwrap() > 50_000);
    }
}

#[test]
fn a_cut_search_is_bounded_and_fails() {
    let ran = flipcheck(root(), ["verify", "--scenario", "queue", "--max-states", "5"]).exits(1);
    assert!(ran.stdout.contains("bounded") && ran.stdout.contains("not verified"), "{}", ran.stdout);
    assert!(flipcheck(root(), ["verify", "--scenario", "queu"]).exits(2).stderr.contains("did you mean `queue`"));
}

#[test]
fn a_counterexample_is_a_script() {
    let folder = tempfile::tempdir().unwrap();
    let args = ["verify", "--json", "--scenario", "failure", "--reading", "ex-lost=never"];
    let report = flipcheck(root(), args).exits(1).json();
    let script = report["findings"][0]["script"].as_str().unwrap();
    assert!(script.contains("assume ex-lost=never") && script.ends_with("other_hang\n"), "{script}");
    fs::write(folder.path().join("case.flip"), script).unwrap();
    assert!(flipcheck(folder.path(), ["run", "case.flip", "--target", "cpu"]).stdout.contains("unsupported"));
}

#[test]
fn the_explorer_answers_on_loopback() {
    let mut explorer = command(root());
    explorer.args(["verify", "--explore", "--port", "0", "--scenario", "overlay"]).stdout(Stdio::piped());
    let mut explorer = explorer.spawn().unwrap();
    let mut line = String::new();
    BufReader::new(explorer.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    let address = line.split('/').nth(2).unwrap_or_default().to_owned();
    let connect = |_| TcpStream::connect(&address).inspect_err(|_| std::thread::sleep(Duration::from_millis(50))).ok();
    let page = (0..1200).find_map(connect).and_then(|mut stream| {
        let mut page = String::new();
        stream.write_all(b"GET /.states/0 HTTP/1.0\r\n\r\n").and_then(|()| stream.read_to_string(&mut page)).ok()?;
        Some(page)
    });
    explorer.kill().and_then(|()| explorer.wait()).unwrap();
    assert!(address.starts_with("127.0.0.1:"), "{line}");
    assert!(page.as_ref().is_some_and(|page| page.contains("CreateDevice")), "{page:?}");

    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    assert!(flipcheck(root(), ["verify", "--explore", "--port", &port]).exits(2).stderr.contains("--port"));
}

#[test]
fn distinguish_prints_a_script_that_runs() {
    let folder = tempfile::tempdir().unwrap();
    let ran = flipcheck(root(), ["distinguish", "latency-zero"]).exits(0);
    assert!(ran.stdout.ends_with("#   three: D3D_OK with Count=3\n#   zero:  D3D_OK with Count=0\n"), "{}", ran.stdout);
    fs::write(folder.path().join("probe.flip"), ran.stdout).unwrap();
    flipcheck(folder.path(), ["run", "probe.flip", "--target", "cpu"]).exits(0);

    let pair =
        flipcheck(root(), ["distinguish", "queue-limit", "--between", "buffers,smaller", "--json"]).exits(0).json();
    assert_eq!(pair["inseparable"], serde_json::json!([]));
    flipcheck(root(), ["distinguish", "queue-limit", "--between", "one,one"]).exits(2);
    assert!(flipcheck(root(), ["distinguish", "queue-limt"]).exits(2).stderr.contains("`queue-limit`"));
}

#[test]
fn distinguish_says_when_nothing_tells_readings_apart() {
    let ran = flipcheck(root(), ["distinguish", "disjoint-lasts", "--reading", "windowed-flipex-stats=zeros"]).exits(0);
    assert!(ran.stdout.contains("No program within the bounds"), "{}", ran.stdout);
}

#[test]
fn a_saved_survey_narrows_the_profile() {
    let folder = tempfile::tempdir().unwrap();
    let (here, file) = (folder.path(), folder.path().join("cpu.json"));
    let played = flipcheck(here, ["survey", "Q7", "--target", "cpu", "--out", "cpu.json"]).exits(0);
    assert!(played.stdout.contains("4 questions: 4 settled"), "{}", played.stdout);
    let saved = fs::read_to_string(&file).unwrap();
    fs::write(&file, format!("\u{feff}{}", saved.replace('\n', "\r\n"))).unwrap();
    assert_eq!(flipcheck(here, ["survey", "--from", "cpu.json"]).exits(0).stdout, played.stdout);

    let states = |more: &[&str]| {
        let args = ["verify", "--json", "--scenario", "donotflip"].iter().chain(more);
        flipcheck(here, args).exits(0).json()["states"].as_u64().unwrap()
    };
    let mut survey: serde_json::Value = serde_json::from_str(&saved).unwrap();
    survey["questions"] = serde_json::json!([{ "id": "queue-limit", "readings": ["one"] }]);
    fs::write(&file, survey.to_string()).unwrap();
    assert_eq!(states(&["--evidence", "cpu.json"]), states(&["--reading", "queue-limit=one"]));
    assert!(states(&["--evidence", "cpu.json"]) < states(&[]));

    for (text, complaint) in [("{\"flipcheck_survey\": 2}", "format 2"), ("notes", "not a survey")] {
        fs::write(&file, text).unwrap();
        assert!(flipcheck(here, ["survey", "--from", "cpu.json"]).exits(2).stderr.contains(complaint));
        flipcheck(here, ["survey", "Q7", "--out", "cpu.json"]).exits(2);
        assert_eq!(fs::read_to_string(&file).unwrap(), text);
    }
}
