//! The emulator's `d3d9.dll`, under Wine, in both widths.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use flipcheck_api::testing::skip;
use tempfile::TempDir;

use super::{Ran, command, root};

/// A folder to work in, with the DLL of one width.
struct Rig {
    folder: TempDir,
    arch: &'static str,
    dll: PathBuf,
}

impl Rig {
    fn new(arch: &'static str) -> Option<Self> {
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().expect("it is in the target folder");
        let dll = target.join("windows").join(arch).join("d3d9.dll");
        if !dll.exists() {
            skip("d3d9.dll (`make windows`)");
            return None;
        }
        Some(Self { folder: TempDir::new().unwrap(), arch, dll })
    }

    /// Builds `program.exe` against MinGW's own headers.
    fn compile(self, source: &str) -> Option<Self> {
        let mut compiler = Command::new(format!("{}-w64-mingw32-gcc", self.arch));
        compiler.current_dir(self.folder.path()).arg(root().join("emulator/d3d9").join(source));
        compiler.args(["-Wall", "-Wextra", "-Werror", "-o", "program.exe", "-ld3d9", "-lgdi32"]);
        let Ok(status) = compiler.status() else {
            skip("MinGW (`make windows`)");
            return None;
        };
        assert!(status.success());
        Some(self)
    }

    /// None, as a skipped test, without Wine.
    fn run(&self, subcommand: &str, args: &[&str], settings: &[(&str, &str)]) -> Option<Ran> {
        let mut flipcheck = command(self.folder.path());
        flipcheck.args([subcommand, "--target", &format!("dll:{}", self.dll.display())]).args(args);
        let ran = Ran::of(flipcheck.env("FLIPCHECK_LOG", "log.txt").envs(settings.iter().copied()));
        if ran.status == 3 {
            skip(ran.stderr.trim());
            return None;
        }
        Some(ran)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.folder.path().join(name)).unwrap()
    }

    fn log(&self) -> String {
        String::from_utf8(self.read("log.txt")).unwrap()
    }
}

fn conforms(arch: &'static str) -> Option<()> {
    let rig = Rig::new(arch)?;
    let suite = rig.run("suite", &["--json"], &[])?.exits(0).json();
    assert!(suite["targets"][0]["calls"].as_u64() > Some(1000), "{suite}");
    let fuzz = rig.run("fuzz", &["--json", "--cases", "12", "--seed", "1"], &[])?.exits(0).json();
    assert!(fuzz["calls"].as_u64() > Some(500), "{fuzz}");
    Some(())
}

#[test]
fn the_model_finds_nothing_in_64_bits() {
    conforms("x86_64");
}

#[test]
fn the_model_finds_nothing_in_32_bits() {
    conforms("i686");
}

fn player_recovers(arch: &'static str, backend: &str) -> Option<()> {
    let rig = Rig::new(arch)?.compile("examples/player.c")?;
    let settings = [("FLIPCHECK_EVENTS", "lose@5,occlude@10,hang@15,remove@20"), ("FLIPCHECK_BACKEND", backend)];
    let ran = rig.run("exec", &["program.exe", "41", "last.bmp"], &settings)?.exits(0);
    let story = ["frame 4: lost, reset", "frame 8: occluded, waited", "frame 12: hung, reset"];
    let story = story.into_iter().chain(["frame 16: removed, made anew", "41 frames shown"]);
    assert!(ran.stdout.lines().eq(story), "{}", ran.stdout);
    assert!(rig.log().contains("IDirect3DDevice9::PresentEx: D3DERR_DEVICEHUNG: "), "{}", rig.log());

    // By frame 40 the bars have moved two places. They move four pixels a frame, so an older frame would differ here.
    let bars: [u32; 8] = [0x00ffff, 0x00ff00, 0xff00ff, 0xff0000, 0x0000ff, 0x000000, 0xffffff, 0xffff00];
    let pixels = &rig.read("last.bmp")[54..];
    for (x, y) in (0..8).flat_map(|bar| [(bar * 80 + 2, 0), (bar * 80 + 77, 359)]) {
        let (actual, expected) = (&pixels[(y * 640 + x) * 4..][..3], bars[x / 80].to_le_bytes());
        assert!(actual.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 2), "({x}, {y}) is {actual:?}");
    }
    Some(())
}

#[test]
fn the_player_recovers_and_shows_its_last_frame_on_the_cpu() {
    player_recovers("i686", "cpu");
}

#[test]
fn the_player_recovers_and_shows_its_last_frame_on_vulkan() {
    player_recovers("x86_64", "vulkan");
}

#[test]
fn objects_state_windows_threads_and_unloading_work() {
    for arch in ["x86_64", "i686"] {
        let Some(rig) = Rig::new(arch).and_then(|rig| rig.compile("tests/objects.c")) else { return };
        let Some(ran) = rig.run("exec", &["program.exe"], &[]) else { return };
        assert_eq!(ran.exits(0).stdout.trim(), "0 failures");
        let log = rig.log();
        assert_eq!(log.matches("nothing is rasterised").count(), 1, "{log}");
        assert!(log.contains("IDirect3DDevice9::Reset: D3DERR_INVALIDCALL: a D3DPOOL_DEFAULT resource"), "{log}");
    }
}

#[test]
fn a_wrong_setting_stops_the_program_and_says_why() {
    let Some(rig) = Rig::new("x86_64").and_then(|rig| rig.compile("examples/player.c")) else { return };
    let Some(ran) = rig.run("exec", &["program.exe", "1"], &[("FLIPCHECK_EVENTS", "loose@3")]) else { return };
    assert!(ran.exits(1).stderr.contains("in `loose@3`, the event must be lose, occlude, hang or remove"));
}
