//! Real runtimes: the runner, `exec` and `export`, and what Wine and DXVK are known to get wrong.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use flipcheck::api::testing::skip;
use flipcheck::api::{Event, Input, Method, Probe};
use flipcheck::export::to_c;
use flipcheck::script::Script;
use flipcheck::target::runner::{NEVER_PLAYED, Runtime};
use flipcheck::target::{Response, Target, TargetError, TargetSpec};

use crate::{Ran, command, flipcheck, folder_with, root};

const PEERS: [&str; 2] = ["wine", "dxvk"];
const EVERY_STEP: &str = include_str!("peers/every-step.flip");

/// The steps that one peer or the other gets wrong, so that they are compiled and not run.
const DISPUTED_STEPS: &str = "
dev = d3d.CreateDevice()
dev.GetRasterStatus() -> ScanLine=0
dev.GetGammaRamp() -> pRamp=linear(0, 32767)
dev.GetFrontBufferData(pDestSurface=memory)
chain.GetFrontBufferData(pDestSurface=memory)
chain.GetPresentStats() -> PresentCount=1, SyncQPCTime=0
owner.WaitForVBlank()
owner.CreateOffscreenPlainSurfaceEx(Format=NV12, pSharedHandle=TRUE, Usage=RESTRICT_SHARED_RESOURCE)
owner.ResetEx(Flags=0xfff, pFullscreenDisplayMode=640x480) -> D3DERR_UNSUPPORTEDOVERLAY
owner.PresentEx(pDirtyRegion=malformed([]), dwFlags=0x1ff) -> D3DERR_PRESENT_STATISTICS_DISJOINT
change_mode 800x600
";

/// None, as a skipped test, where a part of the rig is missing.
fn available<T>(result: Result<T, TargetError>) -> Option<T> {
    match result {
        Err(TargetError::Unavailable(what)) => {
            skip(&what);
            None
        }
        other => Some(other.unwrap()),
    }
}

fn open(peer: &str) -> Option<Box<dyn Target>> {
    available(peer.parse::<TargetSpec>().unwrap().open())
}

/// Runs `flipcheck` on the very peers that the baselines and the manual describe.
fn on_peer(folder: &Path, peer: &str, args: &[&str]) -> Option<Ran> {
    let ran = Ran::of(
        command(folder).env("FLIPCHECK_PRIVATE_WINE", "1").arg(args[0]).args(["--target", peer]).args(&args[1..]),
    );
    available(if ran.status == 3 { Err(TargetError::Unavailable(ran.stderr.trim().into())) } else { Ok(ran) })
}

/// Builds `case.exe` in `folder`, as strictly as MinGW can.
fn compile(folder: &Path, arch: &str, source: &str) -> Option<()> {
    fs::write(folder.join("case.c"), source).unwrap();
    let mut compiler = Command::new(format!("{arch}-w64-mingw32-gcc"));
    compiler.args("-std=c99 -pedantic -Wall -Wextra -Wvla -Werror case.c -o case.exe -ld3d9 -lgdi32".split(' '));
    let status = compiler.current_dir(folder).status();
    assert!(
        available(status.map_err(|_| TargetError::Unavailable("MinGW (`make peers`)".into())))?.success(),
        "{source}"
    );
    Some(())
}

fn exported(script: &str) -> String {
    to_c(&script.parse().unwrap()).unwrap()
}

fn replies(target: &mut dyn Target, script: &str) -> Vec<Response> {
    target.restart(None).unwrap();
    script.parse::<Script>().unwrap().inputs().map(|input| target.apply(input).unwrap()).collect()
}

fn keeps_to_its_baseline(peer: &str) -> Option<()> {
    let (folder, baseline) = (folder_with(&[]), root().join(format!("conformance/baselines/{peer}.txt")));
    let options = ["--json", "--baseline", baseline.to_str().unwrap()];
    let suite = on_peer(folder.path(), peer, &[&["suite"], &options[..]].concat())?.exits(0).json();
    assert!(suite["targets"][0]["calls"].as_u64() > Some(800), "{suite}");
    let fuzz = on_peer(folder.path(), peer, &[&["fuzz", "--seed", "1", "--cases", "8"], &options[..]].concat())?
        .exits(0)
        .json();
    assert!(fuzz["calls"].as_u64() > Some(50), "{fuzz}");
    Some(())
}

#[test]
fn wine_keeps_to_its_baseline() {
    keeps_to_its_baseline("wine");
}

#[test]
fn dxvk_keeps_to_its_baseline() {
    keeps_to_its_baseline("dxvk");
}

#[test]
fn each_listed_divergence_shows_in_its_c_program() {
    let page = fs::read_to_string(root().join("docs/divergences.md")).unwrap();
    let (folder, entries) = (folder_with(&[]), page.split("\n### ").skip(1));
    let Some(()) = compile(folder.path(), "x86_64", &exported("")) else { return };
    let start = |peer: &str| available(Runtime::for_program(&peer.parse().unwrap(), &folder.path().join("case.exe")));
    let (Some(wine), Some(dxvk)) = (start("wine"), start("dxvk")) else { return };
    let mut wrong = Vec::new();
    for entry in entries.clone() {
        let script = entry.split("```flip\n").nth(1).and_then(|rest| rest.split("```").next()).expect(entry);
        let peers = entry.split("**").nth(1).expect(entry);
        compile(folder.path(), "x86_64", &exported(script));
        for (name, runtime) in [("wined3d", &wine), ("DXVK", &dxvk)] {
            // The program sleeps for what it cannot wait for, which on a busy machine may not be long enough.
            let mut runs = (0..4).map(|_| runtime.command().output().unwrap());
            if !runs.any(|run| run.status.success() != peers.contains(name)) {
                wrong.push(format!("{} on {name}", entry.lines().next().unwrap()));
            }
        }
    }
    assert!(entries.count() > 7 && wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_runner_and_exported_c_play_every_step_alike() {
    let folder = folder_with(&[("every.flip", EVERY_STEP)]);
    for (peer, arch) in PEERS.into_iter().zip(["x86_64", "i686"]) {
        let Some(ran) = on_peer(folder.path(), peer, &["run", "every.flip"]) else { return };
        assert!(ran.exits(0).stdout.contains("1 passed"));
        let Some(()) = compile(folder.path(), arch, &exported(EVERY_STEP)) else { return };
        let ran = on_peer(folder.path(), peer, &["exec", "case.exe"]).unwrap().exits(0);
        assert!(ran.stdout.matches(" ok ").count() > 80, "{}", ran.stdout);
    }
}

#[test]
fn every_step_has_a_c_form_that_compiles() {
    let script = [EVERY_STEP, DISPUTED_STEPS].concat();
    let played: Vec<_> = script.parse::<Script>().unwrap().inputs().map(Input::name).collect();
    let beyond_c = [NEVER_PLAYED, &["Thread", "CheckDeviceOverlayType"]].concat();
    let names = [Method::NAMES, Event::NAMES, Probe::NAMES].concat();
    let missed: Vec<_> = names.into_iter().filter(|name| !played.contains(name) && !beyond_c.contains(name)).collect();
    assert_eq!(missed, [""; 0]);
    // Only the two calls that ask for it find no method.
    assert_eq!(exported(&script).matches("hr = E_NOINTERFACE;").count(), 2);
    compile(folder_with(&[]).path(), "x86_64", &exported(&script));
}

#[test]
fn a_scripts_text_stays_text_in_c() {
    let script = "# */ #error *\\\n# / ??/ \"%s\" é\nwindow int 8x8\nhr = Direct3DCreate9()\nmain = hr.CreateDevice(hFocusWindow=?int)";
    assert!(exported(script).contains("#error"));
    compile(folder_with(&[]).path(), "x86_64", &exported(script));
}

#[test]
fn export_names_the_step_that_c_cannot_play() {
    let ran = flipcheck(folder_with(&[("a.flip", "window w 8x8\nvblank")]).path(), ["export", "a.flip"]).exits(2);
    assert!(ran.stdout.is_empty() && ran.stderr.contains("line 2: a plain C program cannot play VBlank"), "{ran:?}");
}

#[test]
fn the_runner_calls_no_dead_pointer_and_outlives_a_crash() {
    let Some(mut wine) = open("wine") else { return };
    let start = "window w 8x8\nd3d = Direct3DCreate9()\ndev = d3d.CreateDevice(hFocusWindow=w, Windowed=TRUE, SwapEffect=COPY)\n";
    let last = |target: &mut dyn Target, rest: &str| replies(target, &[start, rest].concat()).pop().unwrap();
    for rest in ["dev.Release()\ndev.Present()", "back = dev.GetBackBuffer()\ndev.Release()\ndev.Release()", "vblank"] {
        assert!(matches!(last(&mut *wine, rest), Response::Unsupported(_)), "{rest}");
    }
    let crash = last(&mut *wine, "NULL = dev.GetDirect3D()\nNULL = dev.QueryInterface(IUnknown)");
    assert!(matches!(&crash, Response::Crashed(_)), "{crash:?}");
    assert!(matches!(last(&mut *wine, "thread 1\ndev.Present()"), Response::Reply(reply) if reply.result.succeeded()));
}

#[test]
fn a_missing_part_gets_one_line_and_status_3() {
    let folder = folder_with(&[("text.dll", "MZ, and no more")]);
    let cases = [
        ("wine", "make peers"),
        ("windows", "needs Windows"),
        ("dll:text.dll", "not a Windows"),
        ("dll:gone.dll", "gone.dll"),
    ];
    for (target, advice) in cases {
        let mut suite = command(folder.path());
        suite.args(["suite", "--target", target]).env("FLIPCHECK_CACHE", "empty").env("FLIPCHECK_PRIVATE_WINE", "1");
        let ran = Ran::of(&mut suite).exits(3);
        assert!(ran.stderr.lines().count() == 1 && ran.stderr.contains(advice), "{ran:?}");
    }
}

#[test]
fn nothing_outlives_a_killed_flipcheck() {
    let folder = folder_with(&[]);
    let source =
        "#include <stdio.h>\n#include <windows.h>\nint main(void) { puts(\"up\"); fflush(stdout); Sleep(600000); }\n";
    let (Some(_), Some(())) = (open("wine"), compile(folder.path(), "x86_64", source)) else { return };
    let scratch = folder_with(&[]);
    let mut exec = command(folder.path());
    let mut child = exec
        .args(["exec", "--target", "wine", "case.exe"])
        .env("TMPDIR", scratch.path())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap().trim(), "up");

    // Every process of the desktop has its folder in its environment.
    let mark = scratch.path().to_str().unwrap();
    let is_marked = |process: &fs::DirEntry| {
        fs::read(process.path().join("environ")).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(mark))
    };
    let left =
        || fs::read_dir("/proc").unwrap().flatten().filter(is_marked).count() + fs::read_dir(mark).unwrap().count();
    assert!(left() > 4);
    child.kill().and_then(|()| child.wait()).unwrap();
    let is_clean = |_| {
        std::thread::sleep(Duration::from_millis(200));
        left() == 0
    };
    assert!((0..300).any(is_clean));
}
