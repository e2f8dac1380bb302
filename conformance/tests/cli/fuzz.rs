//! `flipcheck fuzz` and `flipcheck merge`.

mod faults;
mod planted;
mod real;

use std::fs;
use std::path::{Path, PathBuf};

use flipcheck::finding::{Ground, Party};
use flipcheck::play::Played;
use serde_json::Value;
use tempfile::tempdir;

use crate::flipcheck;

/// A reading that the emulator does not take, so that there is something to find.
const CONVICTING: &str = "--reading=occluded-present=counted --reading=latency-zero=zero";

fn faults_of_the_implementation(played: &Played) -> Vec<(Ground, u64)> {
    let faults = played.findings.iter().filter(|finding| finding.party == Party::Implementation);
    faults.map(|finding| (finding.rule, finding.call)).collect()
}

fn run(folder: &Path, line: &str) -> crate::Ran {
    flipcheck(folder, line.split_whitespace())
}

fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|kind| kind == "flip")).collect()
}

/// Each finding's cause and count.
fn causes(report: &Value) -> Vec<String> {
    let cause = |it: &Value| format!("{} {} {} {}", it["rule"], it["method"], it["result"], it["count"]);
    let mut causes: Vec<_> = report["findings"].as_array().unwrap().iter().map(cause).collect();
    causes.sort();
    causes
}

#[test]
fn the_emulator_passes_and_every_rule_is_reached_with_the_promised_mix() {
    let folder = tempdir().unwrap();
    let report = run(folder.path(), "fuzz --target cpu --seed 1 --cases 6000 --json").exits(0).json();
    assert_eq!(report["rules"]["missed"], Value::Array(Vec::new()));
    assert_eq!(report["rules"]["reached"], report["rules"]["total"]);
    let percent = |name: &str| report["mix"][name].as_u64().unwrap() * 100 / report["calls"].as_u64().unwrap();
    assert!(percent("succeeded") >= 50 && percent("presents") >= 15 && percent("read_backs") >= 5, "{}", report["mix"]);
    assert!(percent("unjudged") == 0 && report["mix"]["unrepeated"] == 0, "{}", report["mix"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0, "a clean run leaves nothing behind");
}

#[test]
fn the_vulkan_back_end_passes() {
    let folder = tempdir().unwrap();
    let ran = run(folder.path(), "fuzz --target vulkan --seed 2 --cases 200");
    if ran.status == 3 {
        return flipcheck::api::testing::skip("a Vulkan driver");
    }
    assert!(ran.exits(0).stdout.contains("calls judged in 200 cases"));
}

#[test]
fn a_saved_script_replays_as_its_title_says() {
    let folder = tempdir().unwrap();
    run(folder.path(), &format!("fuzz --target cpu --seed 1 --cases 2000 --fail-fast {CONVICTING}")).exits(1);
    let script = scripts_in(&folder.path().join("flipcheck-findings")).pop().unwrap();
    let text = fs::read_to_string(&script).unwrap();
    let (_, replay) = text.lines().find_map(|line| line.split_once("Replay: flipcheck ")).unwrap();
    let replay = replay.split(' ').map(|word| if word == "FILE" { script.to_str().unwrap() } else { word });
    let report = flipcheck(folder.path(), replay.chain(["--json"])).exits(1).json();
    assert!(report["findings"].as_array().unwrap().iter().any(|it| it["party"] == "implementation"), "{report}");
}

#[test]
fn jobs_and_shards_play_the_same_cases() {
    let folder = tempdir().unwrap();
    let fuzz =
        |options: &str| run(folder.path(), &format!("fuzz --target cpu --seed 5 --cases 300 {CONVICTING} {options}"));
    let one = fuzz("--jobs 1 --out one --json").exits(1).json();
    let three = fuzz("--jobs 3 --out three --json").exits(1).json();
    assert_eq!((&one["mix"], &one["rules"], causes(&one)), (&three["mix"], &three["rules"], causes(&three)));
    assert_eq!(one["findings"][0]["script"], three["findings"][0]["script"]);
    assert_eq!(scripts_in(&folder.path().join("three")).len(), causes(&three).len());

    fuzz("--shard 0/3 --out parts");
    fuzz("--shard 1/3 --out parts");
    assert!(run(folder.path(), "merge parts").stdout.contains("only 2 of 3 shards"));
    fuzz("--shard 2/3 --out parts/below");
    let merged = run(folder.path(), "merge parts parts/below --json").exits(1);
    fs::write(folder.path().join("merged.json"), &merged.stdout).unwrap();
    for merged in [merged.json(), run(folder.path(), "merge merged.json parts --json").exits(1).json()] {
        assert_eq!((&one["mix"], &one["rules"], causes(&one)), (&merged["mix"], &merged["rules"], causes(&merged)));
    }
    assert!(run(folder.path(), "merge one parts").exits(2).stderr.contains("has cases that other results have too"));
}

#[test]
fn a_baseline_silences_a_campaign_without_changing_its_cases() {
    let folder = tempdir().unwrap();
    let line = format!("fuzz --target cpu --seed 5 --cases 200 {CONVICTING} --baseline known.txt --json");
    let blessed = run(folder.path(), &format!("{line} --bless")).exits(0).json();
    let again = run(folder.path(), &format!("{line} --out results")).exits(0).json();
    assert_eq!((&again["mix"], &again["gone"]), (&blessed["mix"], &Value::Array(Vec::new())));
    assert!(!again["accepted"].as_array().unwrap().is_empty());
    run(folder.path(), "merge results --baseline known.txt").exits(0);
    run(folder.path(), "merge results").exits(1);
}

#[test]
fn bad_usage_is_refused_before_any_work() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("file"), "{\"format\": 9}").unwrap();
    fs::write(folder.path().join("other"), "{}").unwrap();
    for (line, complaint) in [
        ("fuzz --shard 5/4", "I at most N"),
        ("fuzz --shard 0/0", "I at most N"),
        ("fuzz --seconds NaN", "above 0"),
        ("fuzz --seconds 1 --cases 1", "cannot be used with"),
        ("fuzz --jobs 100000", "at most 1024"),
        ("fuzz --seconds 9999 --out file/below", "cannot write to file/below"),
        ("merge .", "holds no results"),
        ("merge missing", "missing"),
        ("merge file", "in format 9"),
        ("merge other", "not the results of `flipcheck fuzz`"),
        ("merge file --html file", "will not write"),
    ] {
        let ran = run(folder.path(), line).exits(2);
        assert!(ran.stderr.contains(complaint), "{line}: {}", ran.stderr);
    }
}

/// Starts an endless campaign, and sends it `signal` once it has saved a script.
#[cfg(unix)]
fn interrupt(folder: &Path, signal: rustix::process::Signal) -> std::process::Output {
    let line = format!("fuzz --target cpu --jobs 1 --seconds 600 --out out {CONVICTING}");
    let mut command = crate::command(folder);
    let mut child = command.args(line.split(' ')).stdout(std::process::Stdio::piped()).spawn().unwrap();
    while scripts_in(&folder.join("out")).is_empty() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    rustix::process::kill_process(rustix::process::Pid::from_child(&child), signal).unwrap();
    child.wait_with_output().unwrap()
}

#[cfg(unix)]
#[test]
fn ctrl_c_still_writes_the_report() {
    let folder = tempdir().unwrap();
    let output = interrupt(folder.path(), rustix::process::Signal::INT);
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stdout).contains(", interrupted)"));
    assert!(run(folder.path(), "merge out").exits(1).stdout.contains(", interrupted)"));
}

#[cfg(unix)]
#[test]
fn scripts_saved_before_a_kill_are_whole() {
    let folder = tempdir().unwrap();
    assert_eq!(interrupt(folder.path(), rustix::process::Signal::KILL).status.code(), None);
    for script in scripts_in(&folder.path().join("out")) {
        flipcheck(folder.path(), ["run", script.to_str().unwrap()].into_iter().chain(CONVICTING.split(' '))).exits(1);
    }
}
