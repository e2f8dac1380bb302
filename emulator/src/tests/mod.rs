//! What scripts and the fuzzer cannot reach: the host's side of the emulator.

mod embedding;
mod extremes;
mod faults;
mod real_time;
mod windows;

use flipcheck_api::*;

use crate::{Backend, Emulator};

const WINDOW: WindowId = WindowId(1);
const DIRECT3D: Handle = Handle(1);
const DEVICE: Handle = Handle(2);
const BUFFER: Handle = Handle(3);
const OBJECT: Handle = Handle(4);
const SIZE: Size = Size::new(64, 48);

const RED: u32 = 0xff_0000;
const GREEN: u32 = 0x00_ff00;
const BLUE: u32 = 0x00_00ff;

fn windowed(swap_effect: SwapEffect, interval: Interval) -> PresentParameters {
    PresentParameters { windowed: true, swap_effect, interval, ..PresentParameters::default() }
}

fn colour_at(image: &Image, x: u32, y: u32) -> u32 {
    image.pixel(x, y).unwrap() & 0xff_ffff
}

/// An emulator with a window, a 9Ex device and its first back buffer.
struct Rig(Emulator);

impl Rig {
    fn new(params: PresentParameters) -> Self {
        Self::on(Emulator::new(Hardware::default(), Backend::Cpu).unwrap(), params)
    }

    fn on(emulator: Emulator, params: PresentParameters) -> Self {
        let mut rig = Self(emulator);
        rig.event(Event::CreateWindow { window: WINDOW, size: SIZE, at: Point::default() });
        rig.make(DIRECT3D, Handle::NULL, Method::Direct3DCreate9Ex { sdk_version: SDK_VERSION });
        let behavior = Behavior::HARDWARE_VERTEXPROCESSING | Behavior::ENABLE_PRESENTSTATS;
        let device_type = DeviceType::HAL;
        rig.make(DEVICE, DIRECT3D, Method::CreateDevice { adapter: 0, device_type, focus: WINDOW, behavior, params });
        rig.get_buffer();
        rig
    }

    fn get_buffer(&mut self) {
        self.make(BUFFER, DEVICE, Method::GetBackBuffer { chain: 0, index: 0, stereo: 0 });
    }

    #[track_caller]
    fn must(&mut self, input: Input) -> Output {
        let reply = self.0.apply(&input);
        assert_eq!((reply.result, self.0.refusal()), (HResult::OK, None), "{input:?}");
        reply.output
    }

    #[track_caller]
    fn make(&mut self, out: Handle, this: Handle, method: Method) {
        self.must(Input::Call(Call::giving(out, this, method)));
    }

    #[track_caller]
    fn call(&mut self, this: Handle, method: Method) -> Output {
        self.must(Input::Call(Call::new(this, method)))
    }

    #[track_caller]
    fn event(&mut self, event: Event) {
        self.must(Input::Event(event));
    }

    #[track_caller]
    fn look(&mut self, probe: Probe) -> Image {
        let Output::Pixels { image } = self.must(Input::Probe(probe)) else { panic!("a probe gives pixels") };
        image
    }

    #[track_caller]
    fn fill(&mut self, rect: Option<Rect>, colour: u32) {
        self.call(DEVICE, Method::ColorFill { surface: BUFFER, rect, color: Color(0xff00_0000 | colour) });
    }

    fn present_with(&mut self, args: PresentArgs) -> HResult {
        self.0.apply(&Input::Call(Call::new(DEVICE, Method::PresentEx { args }))).result
    }

    fn present(&mut self, colour: u32) -> HResult {
        self.fill(None, colour);
        self.present_with(PresentArgs::default())
    }

    #[track_caller]
    fn reset(&mut self, params: PresentParameters) {
        self.call(BUFFER, Method::Release);
        self.call(DEVICE, Method::Reset { params });
        self.get_buffer();
    }
}

#[test]
fn an_emulator_can_move_to_another_thread() {
    let mut rig = Rig::new(windowed(SwapEffect::COPY, Interval::IMMEDIATE));
    assert_eq!(std::thread::spawn(move || rig.present(RED)).join().unwrap(), HResult::OK);
}

#[test]
fn a_presented_buffer_that_is_discarded_reads_as_a_loud_pattern() {
    let mut rig = Rig::new(windowed(SwapEffect::DISCARD, Interval::IMMEDIATE));
    rig.present(RED);
    let image = rig.look(Probe::Surface { surface: BUFFER });
    assert_eq!([colour_at(&image, 0, 0), colour_at(&image, 4, 0)], [0xff_00ff, GREEN]);
}

#[test]
fn a_draw_marks_its_viewport_and_nothing_else() {
    let mut rig = Rig::new(windowed(SwapEffect::COPY, Interval::IMMEDIATE));
    rig.fill(None, RED);
    rig.call(DEVICE, Method::SetViewport { viewport: Viewport { width: 32, height: 48, ..Viewport::default() } });
    rig.call(DEVICE, Method::DrawPrimitive);
    let image = rig.look(Probe::Surface { surface: BUFFER });
    assert_eq!([(0, 0), (7, 24), (32, 24)].map(|(x, y)| colour_at(&image, x, y)), [0x30_3848, 0xff_c040, RED]);
}
