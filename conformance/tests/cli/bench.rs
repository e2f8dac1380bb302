//! `flipcheck bench`. Nothing here depends on how fast the machine is.

use std::fs;
use std::path::Path;

use flipcheck::api::testing::skip;
use flipcheck::api::{Format, Image, Size};
use flipcheck::bench::WORKLOADS;
use serde_json::{Value, json};

use crate::{Ran, flipcheck};

fn bench(folder: &Path, arguments: &str) -> Ran {
    flipcheck(folder, ["bench"].into_iter().chain(arguments.split(' ')))
}

/// Leaves a result in `folder/criterion`, as `cargo bench` does.
fn criterion_measures(folder: &Path, nanoseconds: f64) {
    let new = folder.join("criterion/present/cpu/new");
    let interval = json!({"lower_bound": nanoseconds - 10.0, "upper_bound": nanoseconds + 10.0});
    fs::create_dir_all(&new).unwrap();
    fs::write(new.join("benchmark.json"), r#"{"full_id": "present/<cpu>"}"#).unwrap();
    let estimates = json!({"median": {"point_estimate": nanoseconds, "confidence_interval": interval}});
    fs::write(new.join("estimates.json"), estimates.to_string()).unwrap();
}

fn read(folder: &Path, name: &str) -> String {
    fs::read_to_string(folder.join(name)).unwrap()
}

#[test]
fn a_regression_stays_one_until_it_is_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let compare = |nanoseconds, more: &str| {
        criterion_measures(folder.path(), nanoseconds);
        bench(folder.path(), &format!("--criterion criterion --record times.json --commit c{nanoseconds}{more}"))
    };
    compare(1000.0, " --compare").exits(0);
    compare(1040.0, " --compare").exits(0);
    assert!(compare(1196.0, " --compare").exits(1).stdout.contains("+15.0% since c1040  regression"));
    compare(1196.0, " --compare").exits(1);
    compare(1196.0, "").exits(0);
    compare(1196.0, " --compare").exits(0);

    bench(folder.path(), "--history times.json --plot times.svg --export github.json").exits(0);
    let plot = read(folder.path(), "times.svg");
    assert!(plot.matches("<circle").count() == 6 && !plot.contains("<cpu>"), "{plot}");
    let entry = &serde_json::from_str::<Value>(&read(folder.path(), "github.json")).unwrap()[0];
    assert_eq!(
        [&entry["name"], &entry["unit"], &entry["value"]],
        [&json!("criterion/present/<cpu>"), &json!("ns"), &json!(1196.0)]
    );
}

#[test]
fn another_machines_history_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    criterion_measures(folder.path(), 1000.0);
    bench(folder.path(), "--criterion criterion --record times.json").exits(0);
    let foreign = read(folder.path(), "times.json").replace(r#""machine": ""#, r#""machine": "another "#);
    fs::write(folder.path().join("times.json"), &foreign).unwrap();
    let ran = bench(folder.path(), "--criterion criterion --record times.json --compare").exits(2);
    assert!(ran.stderr.contains("different machines"), "{}", ran.stderr);
    assert_eq!(read(folder.path(), "times.json"), foreign);
}

#[test]
fn a_file_that_is_no_history_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    for (text, cause) in [("my notes", "line 1"), (r#"{"format": 2}"#, "format 2")] {
        fs::write(folder.path().join("file"), text).unwrap();
        assert!(bench(folder.path(), "--record file").exits(2).stderr.contains(cause));
        assert_eq!(read(folder.path(), "file"), text);
    }
    bench(folder.path(), "--record times.json --plot times.json").exits(2);
    bench(folder.path(), "--record absent/times.json").exits(2);
    bench(folder.path(), "--compare absent.json").exits(2);
    bench(folder.path(), "--compare").exits(2);

    criterion_measures(folder.path(), 1000.0);
    fs::write(folder.path().join("empty.json"), "\u{feff}\r\n").unwrap();
    assert!(bench(folder.path(), "--criterion criterion --compare empty.json").exits(2).stderr.contains("no run of"));
}

#[test]
fn a_window_that_shows_nothing_fails_every_workload() {
    for workload in WORKLOADS {
        let bytes = vec![0; workload.window.area() as usize * 4];
        assert!(workload.check(3, &Image { size: workload.window, format: Format::X8R8G8B8, bytes }).is_err());
        assert!(workload.check(3, &Image { size: Size::default(), format: Format::X8R8G8B8, bytes: vec![] }).is_err());
    }
}

#[test]
fn two_targets_are_timed_in_real_windows() {
    let folder = tempfile::tempdir().unwrap();
    let ran = bench(folder.path(), "--target cpu --against cpu --seconds 0.01 --record times.json --json");
    if ran.status == 3 && ran.stderr.contains("is missing") {
        return skip("Xvfb");
    }
    let results = ran.exits(0).json();
    for (index, workload) in WORKLOADS.iter().enumerate() {
        let line = &results["workloads"][index];
        let [low, ratio, high] =
            [&line["ratio_interval"][0], &line["ratio"], &line["ratio_interval"][1]].map(Value::as_f64);
        assert!(line["name"] == workload.name && Some(0.0) < low && low <= ratio && ratio <= high, "{line}");
        assert!(read(folder.path(), "times.json").contains(workload.name));
    }
}
