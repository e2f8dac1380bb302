//! Any input on any hardware gives a result code. The fuzzer judges replies on sensible machines; this asks for less
//! and reaches further, past the point where the model stops judging.

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};

use super::*;

const EXTREMES: [u32; 8] = [0, 1, 3, 31, 16385, i32::MAX as u32, i32::MIN as u32, u32::MAX];

struct Chooser(TestRng);

impl Chooser {
    fn one<T: Copy>(&mut self, values: &[T]) -> T {
        values[self.0.random_range(0..values.len())]
    }

    fn number(&mut self) -> u32 {
        if self.0.random_ratio(1, 8) { self.one(&EXTREMES) } else { self.one(&[0, 0, 0, 1, 2, 8, 8, 48, 64]) }
    }

    fn rect(&mut self) -> Rect {
        let [left, top, right, bottom] = [(); 4].map(|()| self.number() as i32);
        if self.0.random() { Rect::new(left, top, right, bottom) } else { Rect::new(left % 3, top % 3, right, bottom) }
    }

    fn handle(&mut self) -> Handle {
        Handle(self.0.random_range(0..8))
    }

    fn constant(&mut self, names: &Names) -> u32 {
        match self.0.random_range(0..16) {
            0 => self.number(),
            1..8 if names.flags || names.name_of(0).is_some() => 0,
            1..12 if names.what == Format::NAMES.what => self.one(&[Format::X8R8G8B8, Format::NV12, Format::YUY2]).0,
            _ => self.one(names.entries).1,
        }
    }

    fn vary(&mut self, slot: Slot<'_>) {
        let given = self.0.random_ratio(1, 3);
        match slot {
            Slot::Number(number) => *number = self.number(),
            Slot::Bool(flag) => *flag = given,
            Slot::Float(float) => *float = Float::new(self.one(&[0.5, -1.0, 1e30, f32::NAN])),
            Slot::Named(value, names) => *value = self.constant(names),
            Slot::Size(size) => *size = Size::new(self.number(), self.number()),
            Slot::Point(point) => *point = self.rect().origin(),
            Slot::Rect(rect) => *rect = given.then(|| self.rect()),
            Slot::Rects(rects) => *rects = given.then(|| vec![self.rect(), self.rect()]),
            Slot::Region(region) => *region = given.then(|| Region { rects: vec![self.rect()], malformed: false }),
            Slot::Mode(mode) => *mode = given.then_some(DisplayMode::new(8, 8, 60, Format::X8R8G8B8)),
            Slot::Window(window) => *window = WindowId(self.0.random_range(0..3)),
            Slot::Object(handle) => *handle = self.handle(),
            _ => {}
        }
    }

    fn input(&mut self) -> Input {
        let mut input = match self.0.random_range(0..40) {
            0 => Input::Event(Event::blank(self.one(Event::NAMES)).unwrap()),
            1 | 2 => Input::Probe(Probe::blank(self.one(Probe::NAMES)).unwrap()),
            kind => {
                let common = ["PresentEx", "StretchRect", "LockRect", "Release", "CreateOffscreenPlainSurface"];
                let method = Method::blank(self.one(if kind < 15 { &common } else { Method::NAMES })).unwrap();
                let this = if self.0.random() { DEVICE } else { self.handle() };
                Input::Call(Call::giving(Handle(self.0.random_range(3..8)), this, method))
            }
        };
        input.fields(&mut |_, slot| self.vary(slot));
        input
    }
}

fn machines() -> [Hardware; 3] {
    let monitor = Monitor::with_sizes(Point::default(), SIZE, &[Size::new(8, 8)]);
    let small = Hardware { monitors: vec![monitor.clone()], memory: 1 << 20, ..Hardware::default() };
    let far = Monitor { origin: Point::new(i32::MAX, i32::MIN), rotation: Rotation(0), ..monitor.clone() };
    let empty = Monitor::with_sizes(Point::default(), Size::default(), &[]);
    let everything: Vec<_> = Format::NAMES.entries.iter().map(|&(_, format)| Format(format)).collect();
    let absurd = Hardware {
        monitors: vec![monitor, far, empty],
        render_formats: everything.clone(),
        plain_formats: everything.clone(),
        depth_formats: everything.clone(),
        conversions: everything.iter().flat_map(|&source| everything.iter().map(move |&to| (source, to))).collect(),
        render_targets: u32::MAX,
        max_extent: u32::MAX,
        ..small.clone()
    };
    [Hardware { overlay: None, render_targets: 0, ..small.clone() }, small, absurd]
}

#[test]
fn every_input_gives_a_code_and_every_failure_a_cause() {
    let mut chooser = Chooser(TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let (machines, mut emulator) = (machines(), Emulator::new(Hardware::default(), Backend::Cpu).unwrap());
    let mut successes = 0;
    for hardware in machines.iter().cycle().take(1500) {
        emulator.restart(Some(hardware));
        let effect = SwapEffect(chooser.0.random_range(1..=5));
        let effect =
            if effect == SwapEffect::OVERLAY && hardware.overlay.is_none() { SwapEffect::COPY } else { effect };
        let mut rig = Rig::on(emulator, windowed(effect, chooser.one(&[Interval::ONE, Interval::IMMEDIATE])));
        for _ in 0..300 {
            let input = chooser.input();
            let result = rig.0.apply(&input).result;
            assert_eq!(result.failed(), rig.0.refusal().is_some(), "{input:?} gave {result}");
            successes += u32::from(result.succeeded());
        }
        emulator = rig.0;
    }
    assert!(successes > 30_000, "only {successes} inputs got past validation");
}

#[test]
fn a_machine_without_a_monitor_has_no_adapter() {
    let mut rig = Rig(Emulator::new(Hardware { monitors: Vec::new(), ..Hardware::default() }, Backend::Cpu).unwrap());
    rig.make(DIRECT3D, Handle::NULL, Method::Direct3DCreate9 { sdk_version: SDK_VERSION });
    rig.event(Event::VBlank);
    assert_eq!(rig.call(DIRECT3D, Method::GetAdapterCount), Output::Count { value: 0 });
    let create = Call::giving(DEVICE, DIRECT3D, Method::blank("CreateDevice").unwrap());
    assert_eq!(rig.0.apply(&Input::Call(create)).result, HResult::INVALIDCALL);
}
