//! The model and the emulator share these constants, so neither would notice a wrong one. MinGW's headers would.

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::{Command, Stdio};

use flipcheck_api::*;

const FAMILIES: [&Names; 20] = [
    HResult::NAMES,
    PresentFlags::NAMES,
    PresentExFlags::NAMES,
    Interval::NAMES,
    SwapEffect::NAMES,
    Behavior::NAMES,
    DeviceType::NAMES,
    MultiSample::NAMES,
    Rotation::NAMES,
    ScanLineOrdering::NAMES,
    Pool::NAMES,
    Usage::NAMES,
    LockFlags::NAMES,
    ClearFlags::NAMES,
    Filter::NAMES,
    RenderState::NAMES,
    StateBlockType::NAMES,
    QueryType::NAMES,
    ResourceType::NAMES,
    Format::NAMES,
];

/// What MinGW's headers lack, with the values of Microsoft's.
const MISSING_FROM_MINGW: &str = "
#define D3DFMT_NV12 MAKEFOURCC('N', 'V', '1', '2')
#define D3DFMT_AYUV MAKEFOURCC('A', 'Y', 'U', 'V')
#ifndef D3DPRESENT_DONOTFLIP
enum {
    D3DPRESENT_DONOTFLIP = 4, D3DPRESENT_FLIPRESTART = 8, D3DPRESENT_VIDEO_RESTRICT_TO_MONITOR = 16,
    D3DPRESENT_UPDATEOVERLAYONLY = 32, D3DPRESENT_HIDEOVERLAY = 64, D3DPRESENT_UPDATECOLORKEY = 128,
    D3DPRESENT_FORCEIMMEDIATE = 256
};
#endif
";

#[test]
fn every_constant_has_the_value_of_the_windows_headers() {
    let mut program = format!("#include <d3d9.h>\n{MISSING_FROM_MINGW}");
    for (name, value) in FAMILIES.iter().flat_map(|family| family.entries) {
        writeln!(program, "_Static_assert((unsigned)({name}) == {value}u, \"{name}\");").unwrap();
    }
    let compiler = Command::new("x86_64-w64-mingw32-gcc")
        .args(["-fsyntax-only", "-xc", "-"])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn();
    let Ok(mut compiler) = compiler else { return testing::skip("MinGW") };
    compiler.stdin.take().unwrap().write_all(program.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn every_name_leads_back_to_its_value_in_either_form() {
    for family in FAMILIES {
        for &(name, value) in family.entries {
            assert_eq!(family.value_of(name), Some(value), "{name}");
            assert_eq!(family.value_of(&family.shorten(name).to_lowercase()), Some(value), "{name}");
        }
    }
}

#[test]
fn rectangles_at_the_ends_of_the_range_do_not_overflow() {
    let everything = Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX);
    assert_eq!(everything.size(), Size::new(u32::MAX, u32::MAX));
    assert_eq!(everything.intersect(Size::new(4, 3).rect()), Some(Rect::new(0, 0, 4, 3)));
    assert_eq!(Rect::at(Point::new(1, 1), everything.size()).right, i32::MAX);
    assert_eq!(Rect::new(5, 5, 2, 9).size(), Size::new(0, 4));
}
