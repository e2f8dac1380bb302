use std::sync::Arc;

use flipcheck_api::*;
use flipcheck_model::{Question, Rule};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use super::read_value::linear_table;
use super::*;

const START: &str =
    "window main 64x48\nd3d = Direct3DCreate9Ex()\ndev = d3d.CreateDeviceEx()\nback = dev.GetBackBuffer()\n";

fn step(line: &str) -> Step {
    let script: Script = format!("{START}{line}").parse().unwrap_or_else(|error| panic!("{error}"));
    script.steps.last().unwrap().clone()
}

fn error(line: &str) -> ScriptError {
    format!("{START}{line}").parse::<Script>().expect_err(line)
}

#[test]
fn arguments_reach_their_fields() {
    let Step { line, input, expectation } = step(
        "dev.PresentEx(pDestRect=(1, -2, 3, 0x10), hDestWindowOverride=main, dwFlags=DONOTWAIT|0x100) -> OCCLUDED",
    );
    let args = PresentArgs {
        dest: Some(Rect::new(1, -2, 3, 16)),
        window: WindowId(1),
        flags: PresentExFlags(0x101),
        ..PresentArgs::default()
    };
    assert_eq!((line, input), (5, Input::Call(Call::new(Handle(2), Method::PresentEx { args }))));
    assert_eq!(expectation.result, Some(ResultCheck::OneOf(vec![HResult(0x0876_0878)])));
}

#[test]
fn natural_spellings_mean_the_same() {
    let groups: &[&[&str]] = &[
        &[
            "dev.PresentEx()",
            "DEV->presentex(NULL, NULL, NULL, NULL, 0);",
            "dev . PresentEx ( pDirtyRegion = null , ) // x",
        ],
        &["dev.PresentEx(dwFlags=DONOTWAIT | DONOTFLIP)", "dev.PresentEx(\n\tFlags=d3dpresent_donotwait|4 # both\n)"],
        &["dev.Present(pDirtyRegion=[(0, 0, 1, 2)])", "dev.Present(DirtyRegion={left=0, top=0, bottom=2, right=1})"],
        &["dev.Reset(Windowed=TRUE, Flags=VIDEO)", "dev.Reset(pPresentationParameters={windowed=1, flags=0x10})"],
        &[
            "dev.Reset(MultiSampleType=4)",
            "dev.Reset(MultiSampleType=4_SAMPLES)",
            "dev.Reset(MultiSample=D3DMULTISAMPLE_4_SAMPLES)",
        ],
        &[
            "dev.Clear(Color=0xff010203, Z=1.0)",
            "dev.Clear(Count=0, pRects=NULL, color=D3DCOLOR_XRGB(1, 2, 3), Z=1.0f)",
        ],
        &["dev.Clear(pRects=[(0, 0, 1, 1)])", "dev.Clear(Count=1, pRects=[(0, 0, 1, 1), (2, 2, 3, 3)])"],
        &["dev.Clear(pRects=[(0, 0, 1, 1)], WrongCount=TRUE)", "dev.Clear(Count=0, pRects=(0, 0, 1, 1))"],
        &[
            "s = dev.CreateOffscreenPlainSurface(Width=4)",
            "dev.CreateOffscreenPlainSurface(4, pSharedHandle=NULL, ppSurface=s)",
        ],
        &["NULL = dev.GetBackBuffer()", "dev.GetBackBuffer(Type=D3DBACKBUFFER_TYPE_MONO, ppBackBuffer=NULL)"],
        &["dev.SetViewport(Width=3, MaxZ=1)", "dev.SetViewport(pViewport=(0, 0, 3, 0, 0, 1e+0))"],
        &["dev.Clear(Flags=TARGET, Color=5, Stencil=2)", "dev.Clear(0, NULL, D3DCLEAR_TARGET, 5, 0.0f, 2)"],
        &[
            "dev.CreateTexture(Width=4, Height=2, Levels=1, Format=A8R8G8B8)",
            "dev.CreateTexture(Width=4, Height=2, Levels=1, Format=A8R8G8B8, pSharedHandle=NULL)",
            "dev.CreateTexture(4, 2, 1, 0, D3DFMT_A8R8G8B8, D3DPOOL_DEFAULT, NULL)",
        ],
        &[
            "dev.DrawPrimitive()",
            "dev.DrawPrimitive(PrimitiveType=D3DPT_TRIANGLELIST, StartVertex=0, PrimitiveCount=1)",
        ],
        &[
            "dev.GetMaximumFrameLatency() -> Count=3",
            "dev.GetMaximumFrameLatency() -> MaxLatency=3",
            "dev.GetMaximumFrameLatency() -> 3",
        ],
        &["vblank", "vblank 3"],
        &["back.Release() -> Count=0", "back.Release() -> 0"],
        &["vblank -> D3D_OK or E_FAIL", "VBlank->s_ok|fail"],
        &["rotate 0 90", "rotate 90", "Rotate rotation=D3DDISPLAYROTATION_90"],
        &["change_mode 8x6", "ChangeMode 0 8x6@60:X8R8G8B8", "change_mode (8, 6, 60, X8R8G8B8, PROGRESSIVE)"],
        &["move main to (1, 2)", "move_window main (1, 2)", "move main at(1,2)"],
        &["window side 8x8", "window side 8x8 at (64, 0)"],
        &[
            "expect back (1, 2) = 0x0000ff",
            "look back -> (1, 2, 2, 3) == 0xff",
            "expect BACK(1,2)=D3DCOLOR_XRGB(0,0,255)",
        ],
        &["expect back == dev", "back.IsSame(dev) -> Same=TRUE"],
        &["expect capture = 0", "expect capture 0 = 0x000000"],
    ];
    for group in groups {
        group[1..].iter().for_each(|other| assert_eq!(step(other), step(group[0]), "{other}"));
    }
}

#[test]
fn a_mistake_is_pointed_at_with_the_nearest_name() {
    let expected = "\
unknown swap effect `FLIPX`
  |
5 | dev.Reset(SwapEffect=FLIPX)
  |                      ^^^^^ did you mean `FLIPEX`?";
    assert_eq!(error("dev.Reset(SwapEffect=FLIPX)\r\n").to_string(), expected);
    for (line, near) in [
        ("dev.Presnet()", "Present"),
        ("dve.Present()", "dev"),
        ("dev.Reset(BackBufferCuont=1)", "BackBufferCount"),
        ("dev.Present() -> D3DERR_INVALID_CALL", "D3DERR_INVALIDCALL"),
        ("dev.Reset() -> BackBufferWidht=1", "BackBufferWidth"),
        ("setle", "settle"),
        ("expect mian (0, 0) = 0", "main"),
        ("expect finding lockable.requierd", "lockable.required"),
    ] {
        assert_eq!(error(line).help, Some(format!("did you mean `{near}`?")));
    }
}

#[test]
fn what_would_silently_mean_something_else_is_refused() {
    for (line, message) in [
        ("dev.Reset(Windowed=1, Windowed=0)", "given twice"),
        ("dev.Reset(BackBufferWidth=4294967296)", "a number from"),
        ("dev.GetBackBuffer(1)", "need names"),
        ("dev.Clear(Count=2, pRects=(0, 0, 1, 1))", "more than the rectangles"),
        ("dev.ColorFill(pSurface=main)", "names a window, not an object"),
        ("count = back.Release()", "gives out no object"),
        ("dev.CreateTexture(4, 2, 1, 0, A8R8G8B8, DEFAULT, 1)", "need names"),
        ("gpu_busy", "`on` or `off`"),
        ("expect back (4, 4, 2, 2) = 0", "holds no pixel"),
        ("dev.Present() -> D3D_OK, E_FAIL", "one result"),
        ("hardware system=Vista", "before the first step"),
        ("dev.Present(", "never closed"),
        ("dev.Present(pDestRect=((((((((((((", "nest more than"),
    ] {
        assert!(error(line).message.contains(message), "{line}: {}", error(line));
    }
    assert!("flip 2".parse::<Script>().unwrap_err().message.contains("format 2"));
}

fn numbers() -> impl Strategy<Value = u32> {
    prop_oneof![0..6_u32, Just(90), (0..32_u32).prop_map(|bit| 1 << bit), any::<u32>()]
}

/// Sets a field from `next`'s numbers.
fn fill(slot: Slot<'_>, next: &mut impl FnMut() -> u32) {
    let (choice, number) = (next(), next());
    let mut rect = || Rect::new(next() as i32, next() as i32, next() as i32, next() as i32);
    let (one, many) = (rect(), (0..number % 3).map(|_| rect()).collect());
    let given = choice % 3 != 0;
    match slot {
        Slot::Number(slot) | Slot::Named(slot, _) | Slot::Color(Color(slot)) => *slot = number,
        Slot::Wide(slot) => *slot = u64::from(number) << (choice % 33),
        Slot::Bool(slot) => *slot = given,
        Slot::Float(slot) => *slot = Float::new(f32::from_bits(if given { number } else { !number })),
        Slot::Size(slot) => *slot = Size::new(choice, number),
        Slot::Point(slot) => *slot = one.origin(),
        Slot::Rect(slot) => *slot = given.then_some(one),
        Slot::Rects(slot) => *slot = given.then_some(many),
        Slot::Region(slot) => *slot = given.then_some(Region { rects: many, malformed: choice % 2 == 0 }),
        Slot::Mode(slot) => {
            let mut mode = DisplayMode::new(choice, number, 60, Format::X8R8G8B8);
            if number % 2 == 0 {
                (mode.refresh_hz, mode.format, mode.ordering) = (next(), Format(next()), ScanLineOrdering(next()));
            }
            *slot = given.then_some(mode);
        }
        Slot::Ramp(slot) if given => *slot = GammaRamp(Arc::new([linear_table(choice as u16, !number as u16); 3])),
        Slot::Ramp(slot) => *slot = GammaRamp::from_fn(|channel, index| (u16::from(index) << channel) ^ number as u16),
        Slot::Pattern(slot) => {
            *slot = [Pattern::Word(number), Pattern::Noise(number), Pattern::Bytes([7, 0, 255].into())]
                [choice as usize % 3]
                .clone();
        }
        Slot::Window(WindowId(slot)) | Slot::Object(Handle(slot)) => *slot = number % 5,
        Slot::Image(_) => {}
    }
}

fn inputs() -> impl Strategy<Value = Input> {
    let calls = (select(Method::NAMES), 0..5_u32, 0..5_u32).prop_map(|(name, out, this)| {
        Input::Call(Call::giving(Handle(out), Handle(this), Method::blank(name).unwrap()))
    });
    let events = select(Event::NAMES).prop_map(|name| Input::Event(Event::blank(name).unwrap()));
    let probes = select(Probe::NAMES).prop_map(|name| Input::Probe(Probe::blank(name).unwrap()));
    (prop_oneof![4 => calls, 2 => events, 1 => probes], any::<[u8; 3]>(), prop::collection::vec(numbers(), 23))
        .prop_map(|(mut input, omitted, numbers)| {
            let (mut numbers, mut place) = (numbers.into_iter().cycle(), 0);
            input.fields(&mut |_, slot| {
                place += 1;
                if omitted[place % 3] % 4 != 0 {
                    fill(slot, &mut || numbers.next().unwrap());
                }
            });
            input
        })
}

fn expectations() -> impl Strategy<Value = Expectation> {
    let codes = prop::collection::vec(numbers().prop_map(HResult), 1..3).prop_map(ResultCheck::OneOf);
    let result = prop_oneof![Just(ResultCheck::Fails), Just(ResultCheck::Succeeds), codes];
    let count = |value| Output::Count { value };
    let outputs = vec![
        OutputCheck { field: "Count", any_of: vec![count(1), count(u32::MAX)] },
        OutputCheck { field: "Same", any_of: vec![Output::Same { same: false }] },
        OutputCheck { field: OutputCheck::CLEARED, any_of: vec![Output::Cleared] },
    ];
    let value = prop_oneof![
        (0..1_u32 << 24).prop_map(PixelValue::Rgb),
        numbers().prop_map(PixelValue::Argb),
        numbers().prop_map(PixelValue::Bits)
    ];
    let area = (-2..9, 0..9, 1..3_u32).prop_map(|(x, y, side)| Rect::at(Point::new(x, y), Size::new(side, 1)));
    let pixel = (prop::option::of(area), any::<bool>(), prop::collection::vec(value, 1..3), 0..3_u8)
        .prop_map(|(area, equal, any_of, within)| PixelCheck { area, equal, any_of, within });
    let rules = prop::collection::vec(select(Rule::ALL).prop_map(Rule::id), 0..3);
    let rarely = 0.2;
    (
        prop::option::weighted(rarely, result),
        subsequence(outputs, 0..2),
        prop::collection::vec(pixel, 0..2),
        prop::option::weighted(rarely, numbers()),
        prop::option::weighted(rarely, rules),
    )
        .prop_map(|(result, outputs, pixels, blanks, findings)| Expectation {
            result,
            outputs,
            pixels,
            blanks,
            findings,
            undefined: None,
        })
}

fn machines() -> impl Strategy<Value = Hardware> {
    let usual = Hardware::default();
    let small = (1..400_u32, 1..400_u32, 0..2_usize, -1..3, 1..5_u32, any::<bool>()).prop_map(
        |(x, y, others, at, turn, cut)| {
            let mut monitor =
                Monitor::with_sizes(Point::new(at * 200, 0), Size::new(x, y), &vec![Size::new(y, x); others]);
            monitor.raw_modes = monitor.modes.split_off(monitor.modes.len() - usize::from(cut));
            Monitor { rotation: Rotation(turn), ..monitor }
        },
    );
    let monitors = prop::collection::vec(prop_oneof![small, Just(usual.monitors[0].clone())], 1..4);
    let lists = (subsequence(usual.conversions.clone(), 0..3), subsequence(usual.multisampling.clone(), 0..=3));
    (monitors, lists, any::<[bool; 4]>(), numbers()).prop_map(
        move |(monitors, (conversions, multisampling), on, bits)| {
            let overlay =
                usual.overlay.clone().filter(|_| on[0]).map(|overlay| Overlay { caps: OverlayCaps(bits), ..overlay });
            let system = if on[1] { System::Vista } else { System::Windows7 };
            let changed =
                Hardware { conversions, multisampling, overlay, system, linear_to_srgb: on[2], ..usual.clone() };
            Hardware { monitors, ..if on[3] { changed } else { usual.clone() } }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn printing_then_parsing_gives_the_same_script(
        hardware in prop::option::of(machines()),
        steps in prop::collection::vec((inputs(), expectations()), 0..30),
        assumed in prop::option::of(select(Question::ALL)),
        title in "[a-z #\n]{0,12}",
    ) {
        let (inputs, expectations): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
        let mut script = Script::from_inputs(hardware, inputs);
        script.steps.iter_mut().zip(expectations).for_each(|(step, expectation)| step.expectation = expectation);
        script.assumes.extend(assumed.map(|question| (question.id(), question.readings()[0].name)));
        let script = script.titled(&title);
        let text = script.to_string();
        prop_assert_eq!(text.parse::<Script>().map_err(|error| error.to_string()), Ok(script), "{}", text);
    }

    #[test]
    fn damaged_text_is_a_script_or_an_error(
        hardware in machines(),
        inputs in prop::collection::vec(inputs(), 1..6),
        damage in prop::collection::vec((any::<prop::sample::Index>(), "[-()\\[\\]|=,?#.:@>\n é0x]{0,3}"), 1..4),
    ) {
        let mut text = Script::from_inputs(Some(hardware), inputs).to_string();
        for (place, with) in damage {
            let start = text.floor_char_boundary(place.index(text.len()));
            text.replace_range(start..text.ceil_char_boundary(start + 1), &with);
        }
        match text.parse::<Script>() {
            Ok(script) => prop_assert!(script.to_string().parse::<Script>().is_ok()),
            Err(error) => prop_assert!(error.to_string().contains('^') && error.line <= text.lines().count() + 1),
        }
    }
}
