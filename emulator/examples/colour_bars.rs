//! Plays moving YUY2 colour bars through a FLIPEX swap chain in real time, and recovers from a hang every two seconds.
//!
//! `cargo run --release -p flipcheck-emulator --example colour_bars [FRAMES]`

use std::error::Error;
use std::sync::Arc;

use flipcheck_api::*;
use flipcheck_emulator::{Backend, Emulator};
use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::Window;

const WINDOW: WindowId = WindowId(1);
const DIRECT3D: Handle = Handle(1);
const DEVICE: Handle = Handle(2);
const BACK_BUFFER: Handle = Handle(3);
const VIDEO: Handle = Handle(4);
const SHAPE: SurfaceShape = SurfaceShape { width: 640, height: 360, format: Format::YUY2 };

/// Y, U and V of BT.601's 100% bars, from white to black.
const BARS: [[u8; 3]; 8] = [
    [235, 128, 128],
    [210, 16, 146],
    [170, 166, 16],
    [145, 54, 34],
    [106, 202, 222],
    [81, 90, 240],
    [41, 240, 110],
    [16, 128, 128],
];

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

struct Player {
    emulator: Emulator,
    frame: u32,
    last_frame: u32,
    outcome: Result,
}

fn parameters() -> PresentParameters {
    PresentParameters { windowed: true, swap_effect: SwapEffect::FLIPEX, count: 2, ..Default::default() }
}

impl Player {
    fn call(&mut self, out: Handle, this: Handle, method: Method) -> Result {
        let name = method.name();
        let result = self.emulator.apply(&Input::Call(Call::giving(out, this, method))).result;
        self.emulator.refusal().map_or(Ok(()), |cause| Err(format!("{name} gave {result}: {cause}").into()))
    }

    fn event(&mut self, event: Event) {
        self.emulator.apply(&Input::Event(event));
    }

    fn open(&mut self, events: &ActiveEventLoop) -> Result {
        let attributes = Window::default_attributes().with_inner_size(PhysicalSize::new(960, 540));
        let window = events.create_window(attributes.with_title("colour bars"))?;
        let size = Size::new(window.inner_size().width, window.inner_size().height);
        self.event(Event::CreateWindow { window: WINDOW, size, at: Point::default() });
        self.emulator.attach(WINDOW, Arc::new(window))?;

        let (device_type, behavior) = (DeviceType::HAL, Behavior::HARDWARE_VERTEXPROCESSING);
        let create = Method::CreateDevice { adapter: 0, device_type, focus: WINDOW, behavior, params: parameters() };
        self.call(DIRECT3D, Handle::NULL, Method::Direct3DCreate9Ex { sdk_version: SDK_VERSION })?;
        self.call(DEVICE, DIRECT3D, create)?;
        self.call(
            VIDEO,
            DEVICE,
            Method::CreateOffscreenPlainSurface { shape: SHAPE, pool: Pool::DEFAULT, shared: false },
        )
    }

    fn decode(&mut self) -> Result {
        self.call(Handle::NULL, VIDEO, Method::LockRect { rect: None, flags: LockFlags::DISCARD })?;
        let mapping = self.emulator.mapping(VIDEO).ok_or("the video surface has no memory")?;
        let pairs = SHAPE.width as usize / 2;
        for row in mapping.bytes.chunks_exact_mut(mapping.pitch as usize) {
            for (x, pair) in row.as_chunks_mut::<4>().0.iter_mut().enumerate() {
                let [y, u, v] = BARS[(x + self.frame as usize) % pairs * BARS.len() / pairs];
                *pair = [y, u, y, v];
            }
        }
        self.call(Handle::NULL, VIDEO, Method::UnlockRect)
    }

    fn play_frame(&mut self) -> Result {
        self.frame += 1;
        if self.frame % 120 == 60 {
            self.event(Event::Hang { device: DEVICE });
        }
        self.decode()?;
        self.call(BACK_BUFFER, DEVICE, Method::GetBackBuffer { chain: 0, index: 0, stereo: 0 })?;
        let (source, dest, filter) = (VIDEO, BACK_BUFFER, Filter::LINEAR);
        self.call(
            Handle::NULL,
            DEVICE,
            Method::StretchRect { source, source_rect: None, dest, dest_rect: None, filter },
        )?;
        self.call(Handle::NULL, BACK_BUFFER, Method::Release)?;

        let present = Call::new(DEVICE, Method::PresentEx { args: PresentArgs::default() });
        match self.emulator.apply(&Input::Call(present)).result {
            HResult::OK => Ok(()),
            HResult::OCCLUDED => self.call(Handle::NULL, DEVICE, Method::WaitForVBlank { chain: 0 }),
            result => {
                println!("frame {}: PresentEx gave {result}, so the device is reset", self.frame);
                self.reset()
            }
        }
    }

    fn reset(&mut self) -> Result {
        self.call(Handle::NULL, DEVICE, Method::ResetEx { params: parameters(), mode: None })
    }

    fn resize(&mut self, size: Size) -> Result {
        if size.area() == 0 {
            self.event(Event::MinimizeWindow { window: WINDOW });
            return Ok(());
        }
        self.event(Event::RestoreWindow { window: WINDOW });
        self.event(Event::ResizeWindow { window: WINDOW, size });
        self.reset()
    }

    fn stop_on(&mut self, events: &ActiveEventLoop, outcome: Result) {
        if outcome.is_err() {
            self.outcome = outcome;
            events.exit();
        }
    }
}

impl ApplicationHandler for Player {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        // The loop never waits for events: `PresentEx` paces it.
        events.set_control_flow(ControlFlow::Poll);
        let opened = self.open(events);
        self.stop_on(events, opened);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: winit::window::WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::Resized(size) => {
                let resized = self.resize(Size::new(size.width, size.height));
                self.stop_on(events, resized);
            }
            _ => {}
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        if self.frame == self.last_frame || events.exiting() {
            return events.exit();
        }
        let played = self.play_frame();
        self.stop_on(events, played);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The back end must let go of the window while the display is still open.
        self.event(Event::DestroyWindow { window: WINDOW });
    }
}

fn main() -> Result {
    let last_frame = std::env::args().nth(1).map_or(Ok(u32::MAX), |frames| frames.parse())?;
    let emulator = Emulator::new(Hardware { timing: Timing::Live, ..Hardware::default() }, Backend::Auto)?;
    println!("playing on {}", emulator.describe());
    let mut player = Player { emulator, frame: 0, last_frame, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut player)?;
    player.outcome
}
