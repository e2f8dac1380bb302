//! Tests of `run` through the command line.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Ran, command, flipcheck, folder_with, root};

pub(super) const START: &str = "\
window main 64x48
d3d = Direct3DCreate9Ex()
dev = d3d.CreateDeviceEx(hFocusWindow=main, Windowed=TRUE, SwapEffect=COPY)
back = dev.GetBackBuffer()
dev.ColorFill(pSurface=back, color=0xff102030)
";

const ROTATION: &str = include_str!("../samples/flip-rotation.flip");

fn run(script: &str) -> Ran {
    flipcheck(folder_with(&[("case.flip", script)]).path(), ["run", "case.flip", "--target", "cpu", "--json"])
}

/// The rule and the line of each finding.
fn findings(ran: &Ran) -> Value {
    ran.json()["findings"].as_array().unwrap().iter().map(|finding| json!([finding["rule"], finding["call"]])).collect()
}

#[test]
fn the_samples_pass_and_are_judged_whole() {
    let samples = root().join("conformance/tests/samples");
    let report = flipcheck(&samples, ["run", "flip-rotation.flip", "partial-present.flip", "--json"]).exits(0).json();
    assert_eq!(report["findings"], json!([]));
    assert_eq!((&report["targets"][0]["calls"], &report["targets"][0]["unjudged"]), (&json!(16), &json!(0)));
}

#[test]
fn each_kind_of_expectation_can_hold_and_can_fail() {
    for (holds, fails) in [
        ("dev.PresentEx() -> OCCLUDED or OK", "dev.PresentEx() -> OCCLUDED or INVALIDCALL"),
        ("back.LockRect() -> fails", "dev.PresentEx() -> fails"),
        ("back.GetDesc() -> Width=64, Format=X8R8G8B8", "back.GetDesc() -> Width=64, Height=64"),
        ("d3d.GetAdapterCount() -> 1", "d3d.GetAdapterCount() -> 0"),
        ("dev.GetBackBuffer(iBackBuffer=9) -> fails, Cleared", "dev.GetBackBuffer() -> Cleared"),
        ("dev.WaitForVBlank() -> blanks=1", "dev.WaitForVBlank() -> blanks=0"),
        ("expect back = 0xff or 0x102030", "expect back (63, 47) = 0x102031"),
        ("expect back (1, 1) = 0x112233 within 3", "expect back (1, 1) = 0x112233 within 2"),
        ("expect back != 0", "expect back (64, 0) != 0"),
        ("expect back defined", "expect back undefined"),
        ("rt = dev.GetRenderTarget(); expect rt == back", "rt = dev.GetRenderTarget(); expect rt != back"),
        ("dev.GetSwapChain(); expect back != NULL", "expect back == NULL"),
        ("gone = dev.GetBackBuffer(iBackBuffer=9) -> fails; expect gone == NULL", "expect dev == back"),
        ("back.LockRect(); expect finding lockable.required", "dev.PresentEx(); expect finding lockable.required"),
        ("dev.PresentEx(); expect no finding", "back.LockRect() -> fails; expect no finding"),
    ] {
        assert_eq!(findings(&run(&format!("{START}{holds}")).exits(0)), json!([]), "{holds}");
        assert_eq!(findings(&run(&format!("{START}{fails}")).exits(1)), json!([["EXPECTATION", 6]]), "{fails}");
    }
}

#[test]
fn a_caller_finding_has_every_member_of_the_format() {
    let finding = &run(&format!("{START}back.LockRect()\nback.LockRect()")).exits(1).json()["findings"][0];
    let members = ["rule", "party", "severity", "call", "count"].map(|member| &finding[member]);
    assert_eq!(json!(members), json!(["lockable.required", "caller", "error", 6, 2]));
    assert!(finding["related"].is_array() && finding["message"].is_string() && finding["evidence"].is_string());
}

#[test]
fn an_event_that_cannot_happen_is_a_warning() {
    assert_eq!(findings(&run("change_mode 123x45").exits(0)), json!([["EXPECTATION", 1]]));
}

#[test]
fn a_script_that_assumes_another_reading_is_no_pass() {
    let (question, taken) = flipcheck_emulator::READINGS[0];
    let readings = flipcheck::model::Question::from_id(question).unwrap().readings();
    let other = readings.iter().find(|reading| reading.name != taken).unwrap().name;
    let script = |reading| format!("assume {question}={reading}\n{START}expect back = 0");
    run(&script(taken)).exits(1);
    assert!(run(&script(other)).exits(0).json()["targets"][0]["cases"][0]["unsupported"].is_string());
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let script = ROTATION.replace("0x0000ff", "0x0000fe");
    let utf16: Vec<u8> = format!("\u{feff}{script}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved = [
        format!("\u{feff}{}", script.replace('\n', " \r\n")),
        script.replace(' ', "\t"),
        script.to_uppercase(),
        script.replace('\n', "\r"),
    ];
    for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
        let folder = folder_with(&[]);
        fs::write(folder.path().join("case.flip"), bytes).unwrap();
        assert_eq!(
            findings(&flipcheck(folder.path(), ["run", "case.flip", "--json"]).exits(1)),
            json!([["EXPECTATION", 16]])
        );
    }
}

#[test]
fn bad_input_exits_with_2_and_names_its_place() {
    assert!(run(&format!("{START}dev.Presnt()")).exits(2).stderr.contains("case.flip:6:5"));
    assert!(run("# nothing\n").exits(2).stderr.contains("no steps"));
    assert!(flipcheck(root(), ["run", "absent.flip"]).exits(2).stderr.contains("absent.flip"));
    assert!(
        flipcheck(root(), ["run", "conformance/tests/samples/editor.trace"])
            .exits(2)
            .stderr
            .contains("not a text file")
    );
}

fn first_pixel(path: &Path) -> Vec<u8> {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap())).read_info().unwrap();
    assert_eq!(reader.info().size(), (64, 48));
    reader.next_row().unwrap().unwrap().data()[..3].to_vec()
}

#[test]
fn frames_are_what_the_window_showed() {
    let folder = folder_with(&[("flip.flip", ROTATION)]);
    flipcheck(folder.path(), ["run", "flip.flip", "--frames", "out/frames"]).exits(0);
    let frames = folder.path().join("out/frames");
    let colors = [1, 2, 3].map(|number| first_pixel(&frames.join(format!("flip-main-000{number}.png"))));
    assert_eq!(colors, [[255, 0, 0], [0, 255, 0], [0, 0, 255]]);
    assert_eq!(fs::read_dir(frames).unwrap().count(), 3);
}

#[test]
fn the_timeline_shows_each_frame_a_blank_after_the_last() {
    let folder = folder_with(&[("flip.flip", ROTATION)]);
    flipcheck(folder.path(), ["run", "flip.flip", "--timeline", "t.json"]).exits(0);
    let timeline: Value = serde_json::from_slice(&fs::read(folder.path().join("t.json")).unwrap()).unwrap();
    let events = timeline["traceEvents"].as_array().unwrap();
    let shown =
        events.iter().filter(|event| event["ph"] == "X" && event["name"].as_str().unwrap().starts_with("frame"));
    assert_eq!(
        shown.map(|event| event["ts"].as_f64().unwrap().round()).collect::<Vec<_>>(),
        [16667.0, 33333.0, 50000.0]
    );
    let count = |kind: &str| events.iter().filter(|event| event["ph"] == kind).count();
    assert_eq!([count("b"), count("e"), count("i")], [3, 3, 3]);
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_exit_status() {
    let folder = folder_with(&[("case.flip", &format!("{START}expect back = 0"))]);
    for (args, status) in [(&["run", "case.flip"][..], 1), (&["explain"], 0), (&["completions", "bash"], 0)] {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        assert_eq!(Ran::of(command(folder.path()).args(args).stdout(Stdio::from(closed))).exits(status).stderr, "");
    }
}

#[test]
fn colour_obeys_the_environment() {
    let folder = folder_with(&[("case.flip", &format!("{START}expect back = 0"))]);
    let has_colour = |variables: &[&str]| {
        let mut command = command(folder.path());
        command.args(["run", "case.flip"]).env_remove("NO_COLOR").envs(variables.iter().map(|name| (name, "1")));
        Ran::of(&mut command).stdout.contains('\x1b')
    };
    assert_eq!([&[][..], &["CLICOLOR_FORCE"], &["CLICOLOR_FORCE", "NO_COLOR"]].map(has_colour), [false, true, false]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_window_needs_a_display_and_says_so() {
    let folder = folder_with(&[("flip.flip", ROTATION)]);
    let args = ["run", "flip.flip", "--target", "cpu", "--window"];
    let blind = Ran::of(command(folder.path()).args(args).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"));
    assert!(blind.exits(3).stderr.contains("needs a display"));
    let Ok(desktop) = flipcheck::target::runner::Desktop::without_wine() else {
        return flipcheck_api::testing::skip("Xvfb");
    };
    let mut shown = desktop.command(env!("CARGO_BIN_EXE_flipcheck"));
    assert!(Ran::of(shown.current_dir(folder.path()).args(args)).exits(0).stdout.contains("1 passed"));
}
