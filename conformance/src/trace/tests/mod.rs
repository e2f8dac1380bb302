//! Recordings as real programs make them, written as dumps.

mod contents;
mod failures;
mod partial;

use flipcheck_model::Profile;

use super::{Checked, check};
use crate::finding::{Party, Severity};

const DEVICE: &str = "0xd00";
const LOST: &str = "D3DERR_DEVICELOST";
const INVALID: &str = "D3DERR_INVALIDCALL";
const WORKING_GAME: &str = include_str!("../../../tests/samples/working-game.txt");

/// Present parameters of a 320x200 DISCARD window, but for `changes` such as `Windowed = FALSE`.
fn parameters(changes: &str) -> String {
    let usual = "BackBufferWidth = 320, BackBufferHeight = 200, BackBufferFormat = D3DFMT_X8R8G8B8, \
        BackBufferCount = 1, MultiSampleType = 0, MultiSampleQuality = 0, SwapEffect = D3DSWAPEFFECT_DISCARD, \
        hDeviceWindow = 0x3044e, Windowed = TRUE, EnableAutoDepthStencil = TRUE, \
        AutoDepthStencilFormat = D3DFMT_D24S8, Flags = 0x0, FullScreen_RefreshRateInHz = 0, PresentationInterval = 1";
    let name = |member: &str| member.split(' ').next().map(String::from);
    let changed = |member| changes.split(", ").find(|change| name(change) == name(member)).unwrap_or(member);
    format!("pPresentationParameters = &{{{}}}", usual.split(", ").map(changed).collect::<Vec<_>>().join(", "))
}

/// A dump in the writing. Each method gives its call's number.
#[derive(Default)]
struct Dump {
    lines: Vec<String>,
    ex: &'static str,
    thread: u32,
}

impl Dump {
    fn plain(changes: &str) -> Self {
        let mut dump = Self::default();
        dump.line("Direct3DCreate9(SDKVersion = 32) = 0x900");
        dump.create_device(&parameters(changes), "D3D_OK");
        dump
    }

    fn ex(changes: &str) -> Self {
        let mut dump = Self { ex: "Ex", ..Self::default() };
        dump.line("Direct3DCreate9Ex(SDKVersion = 32, ppD3D = &0x900) = D3D_OK");
        dump.create_device(&parameters(changes), "D3D_OK");
        dump
    }

    fn line(&mut self, record: &str) -> u64 {
        self.lines.push(format!("{} @{} {record}\n", self.lines.len(), self.thread));
        self.lines.len() as u64 - 1
    }

    fn call(&mut self, name: &str, this: &str, arguments: &str, result: &str) -> u64 {
        let comma = if arguments.is_empty() { "" } else { ", " };
        self.line(&format!("IDirect3D{name}(this = {this}{comma}{arguments}) = {result}"))
    }

    fn create_device(&mut self, parameters: &str, result: &str) -> u64 {
        let arguments = format!(
            "Adapter = 0, DeviceType = D3DDEVTYPE_HAL, hFocusWindow = 0x3044e, BehaviorFlags = 0x44, {parameters}, \
             ppReturnedDeviceInterface = &{DEVICE}"
        );
        self.call(&format!("9{}::CreateDevice", self.ex), "0x900", &arguments, result)
    }

    fn giving(&mut self, method: &str, arguments: &str, result: &str) -> u64 {
        self.call(&format!("Device9{}::{method}", self.ex), DEVICE, arguments, result)
    }

    fn device(&mut self, method: &str, arguments: &str) -> u64 {
        self.giving(method, arguments, "D3D_OK")
    }

    fn release(&mut self, interface: &str, this: &str, left: u32) -> u64 {
        self.call(&format!("{interface}::Release"), this, "", &left.to_string())
    }

    fn texture(&mut self, at: &str, pool: &str) -> u64 {
        let usage = u32::from(pool == "DEFAULT");
        let shape = format!("Width = 64, Height = 64, Levels = 1, Usage = {usage}, Format = D3DFMT_A8R8G8B8");
        self.device(
            "CreateTexture",
            &format!("{shape}, Pool = D3DPOOL_{pool}, ppTexture = &{at}, pSharedHandle = NULL"),
        )
    }

    fn back_buffer(&mut self) -> u64 {
        self.device("GetBackBuffer", "iSwapChain = 0, iBackBuffer = 0, Type = 0, ppBackBuffer = &0xb00")
    }

    fn clear(&mut self, flags: &str) -> u64 {
        self.device(
            "Clear",
            &format!("Count = 0, pRects = NULL, Flags = D3DCLEAR_{flags}, Color = 7, Z = 1, Stencil = 0"),
        )
    }

    fn state(&mut self, state: &str, value: &str) -> u64 {
        self.device("SetRenderState", &format!("State = D3DRS_{state}, Value = {value}"))
    }

    fn viewport(&mut self, width: u32) -> u64 {
        self.device(
            "SetViewport",
            &format!("pViewport = &{{X = 0, Y = 0, Width = {width}, Height = 200, MinZ = 0, MaxZ = 1}}"),
        )
    }

    fn draw(&mut self) -> u64 {
        self.device("DrawPrimitive", "PrimitiveType = D3DPT_TRIANGLELIST, StartVertex = 0, PrimitiveCount = 1")
    }

    fn present_giving(&mut self, source: &str, result: &str) -> u64 {
        let rest = "pDestRect = NULL, hDestWindowOverride = NULL, pDirtyRegion = NULL";
        self.giving("Present", &format!("pSourceRect = {source}, {rest}"), result)
    }

    fn present(&mut self) -> u64 {
        self.present_giving("NULL", "D3D_OK")
    }

    fn frame(&mut self) -> u64 {
        self.clear("TARGET");
        self.present()
    }

    fn reset(&mut self, changes: &str) -> u64 {
        self.device("Reset", &parameters(changes))
    }

    fn failed_reset(&mut self) -> u64 {
        self.giving("Reset", "pPresentationParameters = ?", INVALID)
    }

    fn checked(&self) -> Checked {
        checked(&self.lines.concat())
    }

    /// The check of what a filter leaves.
    fn without(&self, dropped: impl Fn(u64, &str) -> bool) -> Checked {
        let kept = (0..).zip(&self.lines).filter(|(number, line)| !dropped(*number, line));
        checked(&kept.map(|(_, line)| line.as_str()).collect::<String>())
    }
}

fn checked(text: &str) -> Checked {
    check(text.as_bytes(), Profile::Windows.readings(), false).expect("the dump can be checked")
}

/// Each finding as `severity rule at call [related]`, where the severity of an implementation's is `layer`.
fn found(checked: &Checked) -> Vec<String> {
    let brief = |finding: &crate::finding::Finding| {
        let kind = match (finding.party, finding.severity) {
            (Party::Implementation, _) => "layer",
            (_, Severity::Error) => "error",
            (_, Severity::Warning) => "warning",
        };
        format!("{kind} {} at {} {:?}", finding.rule, finding.call, finding.related)
    };
    checked.findings.iter().map(brief).collect()
}

#[track_caller]
fn assert_clean(checked: &Checked) {
    assert_eq!(found(checked), [""; 0], "{:#?}", checked.findings);
}

#[test]
fn a_game_that_works_is_judged_and_gets_no_finding() {
    let checked = checked(WORKING_GAME);
    assert_clean(&checked);
    let summary = checked.summary;
    assert_eq!((summary.devices, summary.resets, summary.frames, summary.calls), (1, 1, 3, 138));
    assert!(summary.judged > 120, "{summary:?}");
}

#[test]
fn a_long_run_is_judged_to_its_end() {
    let mut dump = Dump::plain("");
    for round in 0..3000 {
        let address = format!("{:#x}", 0x10_0000 + round * 64);
        dump.texture(&address, "DEFAULT");
        dump.call("Texture9::GetSurfaceLevel", &address, &format!("Level = 0, ppSurfaceLevel = &{address}8"), "D3D_OK");
        dump.release("Surface9", &format!("{address}8"), 1);
        dump.release("Texture9", &address, 0);
        dump.viewport(320 + round);
        dump.frame();
    }
    let (made, reset) = (dump.texture("0x100000", "DEFAULT"), dump.failed_reset());
    let checked = dump.checked();
    assert_eq!(found(&checked), [format!("error reset.release at {reset} [{made}]")]);
    assert_eq!(checked.summary.unjudged, 0);
}
