//! `flipcheck check`.

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use flipcheck::api::testing::skip;
use serde_json::{Value, json};

use crate::{Ran, command, flipcheck, root};

fn samples() -> PathBuf {
    root().join("conformance/tests/samples")
}

/// Each sample's name, its exit status, and its findings as [`brief`] gives them.
fn expected() -> [(&'static str, i32, Value); 5] {
    let misuse = [("flipex.no-lockable", 1), ("flipex.no-rects", 3), ("flipex.no-override", 5)];
    [
        ("player", 0, json!([])),
        ("editor", 0, json!([])),
        ("game-reset-leak", 1, json!([["caller", "error", "reset.release", 27, [3], 1]])),
        ("flipex-misuse", 1, misuse.map(|(rule, call)| json!(["caller", "error", rule, call, [], 1])).into()),
        ("discard-partial-redraw", 0, json!([["caller", "warning", "discard.one", 5, [], 3]])),
    ]
}

fn brief(report: &Value) -> Value {
    let members = ["party", "severity", "rule", "call", "related", "count"];
    let findings = report["findings"].as_array().expect("there is a list of findings");
    findings.iter().map(|finding| Value::from(members.map(|member| finding[member].clone()))).collect()
}

/// The report on a file given as standard input, so that it does not name the file.
fn piped(file: &std::path::Path) -> Ran {
    Ran::of(command(root()).args(["check", "--json", "-"]).stdin(File::open(file).unwrap()))
}

#[test]
fn the_samples_give_their_findings() {
    for (name, status, findings) in expected() {
        let report = flipcheck(&samples(), ["check", "--json", &format!("{name}.trace")]).exits(status).json();
        assert_eq!((brief(&report), &report["unjudged"]), (findings, &json!(0)), "{name}");
    }
    let player = piped(&samples().join("player.trace")).stdout;
    for other in ["player.br", "player.zst"] {
        assert_eq!(piped(&samples().join(other)).stdout, player, "{other}");
    }
}

#[test]
fn repacked_and_dumped_samples_give_the_same_report() {
    if Command::new("apitrace").arg("help").output().is_err() {
        return skip("apitrace");
    }
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("other");
    for (name, status, _) in expected() {
        let sample = samples().join(format!("{name}.trace"));
        let report = piped(&sample).exits(status).stdout;
        for packing in ["--zlib", "--brotli=5"] {
            Ran::of(Command::new("apitrace").args(["repack", packing]).args([&sample, &other])).exits(0);
            assert_eq!(piped(&other).exits(status).stdout, report, "{name} {packing}");
        }
        for options in [&["--color=always"][..], &["-v", "--thread-ids", "--multiline=no"], &["--call-nos=no"]] {
            let text = Ran::of(Command::new("apitrace").arg("dump").args(options).arg(&sample)).exits(0).stdout;
            let as_powershell = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            for bytes in [text.into_bytes(), as_powershell.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
                fs::write(&other, bytes).unwrap();
                assert_eq!(piped(&other).exits(status).stdout, report, "{name} {options:?}");
            }
        }
        let unnamed = Ran::of(Command::new("apitrace").args(["dump", "--arg-names=no"]).arg(&sample)).stdout;
        fs::write(&other, unnamed).unwrap();
        assert!(piped(&other).exits(2).stderr.contains("apitrace dump -v"));
    }
}

#[test]
fn a_recording_that_a_crash_cut_off_is_judged_with_a_note() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), fs::read(samples().join("game-reset-leak.trace")).unwrap());
    fs::write(folder.path().join("cut.trace"), &whole[..whole.len() - 100]).unwrap();
    let text = flipcheck(folder.path(), ["check", "cut.trace"]).exits(1).stdout;
    assert!(text.contains("from CreateTexture at call 3") && text.contains("cut off"), "{text}");
}

#[test]
fn damage_is_never_a_clean_bill() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), fs::read(samples().join("player.trace")).unwrap());
    fs::write(folder.path().join("bad.trace"), [&whole[..], b"\x03\0\0\0\x09\xff\xff"].concat()).unwrap();
    let ran = flipcheck(folder.path(), ["check", "bad.trace"]).exits(2);
    assert!(ran.stdout.contains("12 frames") && ran.stderr.contains("damaged"), "{ran:?}");
}

#[test]
fn what_is_no_direct3d_9_recording_gets_one_line() {
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"attached is my log (see below)\n", "no calls"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "neither"),
        (b"0 glClear(mask = GL_COLOR_BUFFER_BIT)\n", "no Direct3D 9 call; its first is glClear"),
        (b"0 IDirect3DDevice8::BeginScene(this = 0x10) = D3D_OK\n", "no Direct3D 9 call"),
        (b"0 D3DPERF_GetStatus() = 0\n1 IDXGISwapChain::Present(this = 0x10) = S_OK\n", "no Direct3D 9 call"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (bytes, reason) in cases {
        fs::write(folder.path().join("file"), bytes).unwrap();
        let ran = flipcheck(folder.path(), ["check", "file"]).exits(2);
        assert!(ran.stdout.is_empty() && ran.stderr.lines().count() == 1 && ran.stderr.contains(reason), "{ran:?}");
    }
    assert!(flipcheck(folder.path(), ["check", "absent"]).exits(2).stderr.contains("cannot read absent"));
}

#[test]
fn an_extracted_script_shows_the_same_on_the_emulator() {
    let folder = tempfile::tempdir().unwrap();
    let first_rule = |report: Value| report["findings"][0]["rule"].clone();
    for (name, status, findings) in expected() {
        let sample = samples().join(format!("{name}.trace"));
        flipcheck(folder.path(), ["check", sample.to_str().unwrap(), "--extract", "out.flip"]).exits(status);
        let played = flipcheck(folder.path(), ["run", "--json", "--target", "cpu", "out.flip"]).exits(status);
        assert_eq!(first_rule(played.json()), findings[0][2], "{name}");
    }
}

#[test]
fn no_output_replaces_the_recording() {
    let (folder, whole) = (tempfile::tempdir().unwrap(), fs::read(samples().join("player.trace")).unwrap());
    for name in ["one.trace", "two.trace"] {
        fs::write(folder.path().join(name), &whole).unwrap();
    }
    for output in ["./one.trace", "two.trace", "absent/out.flip"] {
        flipcheck(folder.path(), ["check", "one.trace", "--extract", output]).exits(2);
    }
    for name in ["one.trace", "two.trace"] {
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), whole);
    }
}
