//! The frames that are timed, and what a window must show after them.

use std::ops::Range;

use flipcheck_api::{
    Behavior, Call, ClearFlags, Color, DeviceType, Event, Float, Format, Handle, Image, Input, Interval, LockFlags,
    Method, Point, Pool, PresentArgs, PresentParameters, Rect, Region, SDK_VERSION, Size, SurfaceShape, SwapEffect,
    WindowId,
};

/// The window that every workload presents to.
pub const WINDOW: WindowId = WindowId(1);

const DIRECT3D: Handle = Handle(1);
const DEVICE: Handle = Handle(2);
const BACK_BUFFER: Handle = Handle(3);
const READBACK: Handle = Handle(4);

const FULL_HD: Size = Size::new(1920, 1080);
const TINY: Size = Size::new(64, 64);
const BACKGROUND: Color = Color(0xff20_4060);
const PRESENTS_IN_A_LIFE: u32 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Stripes of two colours, both new in each frame.
    Whole,
    /// One new tile of a hundred, given as the dirty region.
    Dirty,
    /// A device's whole life.
    Lifecycle,
    /// A present alone, of buffers that were drawn beforehand.
    Flip,
}

/// A windowed 9Ex device that presents at once, with contents that change in every frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Workload {
    /// Its name on the command line and in a history.
    pub name: &'static str,
    /// The size of its window.
    pub window: Size,
    back_buffer: Size,
    kind: Kind,
}

/// The workloads that are timed in a window.
pub const WORKLOADS: [Workload; 5] = [
    Workload { name: "1080p", window: FULL_HD, back_buffer: FULL_HD, kind: Kind::Whole },
    Workload { name: "720p-scaled", window: FULL_HD, back_buffer: Size::new(1280, 720), kind: Kind::Whole },
    Workload { name: "1080p-dirty", window: FULL_HD, back_buffer: FULL_HD, kind: Kind::Dirty },
    Workload { name: "64x64", window: TINY, back_buffer: TINY, kind: Kind::Whole },
    Workload { name: "64x64-lifecycle", window: TINY, back_buffer: TINY, kind: Kind::Lifecycle },
];

impl Workload {
    /// The one called `name`, in any letter case.
    pub fn named(name: &str) -> Option<Self> {
        WORKLOADS.into_iter().find(|workload| workload.name.eq_ignore_ascii_case(name))
    }

    /// FLIPEX presents with no drawing between them, for timing off screen.
    pub const fn flips(size: Size) -> Self {
        Self { name: "flip", window: size, back_buffer: size, kind: Kind::Flip }
    }

    /// What comes before the first frame, in a fresh world.
    pub fn setup(&self) -> Vec<Input> {
        let mut inputs = vec![
            Input::Event(Event::CreateWindow { window: WINDOW, size: self.window, at: Point::default() }),
            make(DIRECT3D, Handle::NULL, Method::Direct3DCreate9Ex { sdk_version: SDK_VERSION }),
        ];
        if self.kind != Kind::Lifecycle {
            inputs.extend([self.create_device(), clear(None, BACKGROUND), present(None)]);
        }
        if self.kind == Kind::Flip {
            inputs.extend((0..3).flat_map(|_| self.striped(0)));
        }
        inputs
    }

    /// The inputs of each of these frames.
    pub fn frames(&self, numbers: Range<u32>) -> Vec<Vec<Input>> {
        numbers.map(|number| [self.drawing(number), self.ending()].concat()).collect()
    }

    /// A frame, up to the moment when the window shows it.
    pub(super) fn drawing(&self, number: u32) -> Vec<Input> {
        match self.kind {
            Kind::Whole => self.striped(number).into(),
            Kind::Flip => vec![present(None)],
            Kind::Dirty => vec![clear(Some(vec![tile(number)]), colour(number, 0)), present(Some(tile(number)))],
            Kind::Lifecycle => {
                let shape = SurfaceShape { width: TINY.width, height: TINY.height, format: Format::X8R8G8B8 };
                let birth = [
                    self.create_device(),
                    make(BACK_BUFFER, DEVICE, Method::GetBackBuffer { chain: 0, index: 0, stereo: 0 }),
                    make(
                        READBACK,
                        DEVICE,
                        Method::CreateOffscreenPlainSurface { shape, pool: Pool::SYSTEMMEM, shared: false },
                    ),
                ];
                let read_back = [
                    call(DEVICE, Method::GetRenderTargetData { source: BACK_BUFFER, dest: READBACK }),
                    call(READBACK, Method::LockRect { rect: None, flags: LockFlags::READONLY }),
                    call(READBACK, Method::Read),
                    call(READBACK, Method::UnlockRect),
                ];
                let life = (0..PRESENTS_IN_A_LIFE).rev().map(|left| self.striped(number.wrapping_add(left)));
                birth.into_iter().chain(life.flat_map(|frame| frame.into_iter().chain(read_back.clone()))).collect()
            }
        }
    }

    fn striped(&self, number: u32) -> [Input; 3] {
        let odd = (1..8).step_by(2).map(|index| stripe(self.back_buffer, index)).collect();
        [clear(None, colour(number, 0)), clear(Some(odd), colour(number, 1)), present(None)]
    }

    /// The rest of a frame, after which the window may show anything.
    pub(super) fn ending(&self) -> Vec<Input> {
        let released: &[Handle] = if self.kind == Kind::Lifecycle { &[READBACK, BACK_BUFFER, DEVICE] } else { &[] };
        released.iter().map(|&object| call(object, Method::Release)).collect()
    }

    /// Checks that `picture`, which may be cropped, is what frame `number` drew.
    pub fn check(&self, number: u32, picture: &Image) -> Result<(), String> {
        let number = if self.kind == Kind::Flip { 0 } else { number };
        let areas = match self.kind {
            Kind::Dirty => vec![(tile(number), colour(number, 0)), (tile(0).offset(0, 108), BACKGROUND)],
            _ => (0..8).map(|index| (stripe(self.window, index), colour(number, index % 2))).collect(),
        };
        // A filter blends the pixels on each side of an edge.
        let margin = if self.window == self.back_buffer { 0 } else { 2 };
        if picture.size.area() * 4 < self.window.area() {
            return Err(format!("the window of {} has shrunk to {}", self.name, picture.size));
        }
        for (area, Color(expected)) in areas {
            let inner = Rect { left: area.left + margin, right: area.right - margin, ..area };
            let Rect { left, top, right, bottom } = inner.intersect(picture.size.rect()).unwrap_or_default();
            for (x, y) in (top..bottom).flat_map(|y| (left..right).map(move |x| (x as u32, y as u32))) {
                let [actual, expected] = [picture.pixel(x, y).unwrap_or(0), expected].map(|bits| bits & 0xff_ffff);
                if actual != expected {
                    return Err(format!(
                        "the last frame of {} shows #{actual:06x} at ({x}, {y}), not #{expected:06x}",
                        self.name
                    ));
                }
            }
        }
        Ok(())
    }

    fn create_device(&self) -> Input {
        let params = PresentParameters {
            width: self.back_buffer.width,
            height: self.back_buffer.height,
            format: Format::X8R8G8B8,
            count: if self.kind == Kind::Flip { 2 } else { 1 },
            swap_effect: match self.kind {
                Kind::Whole => SwapEffect::DISCARD,
                Kind::Dirty | Kind::Lifecycle => SwapEffect::COPY,
                Kind::Flip => SwapEffect::FLIPEX,
            },
            window: WINDOW,
            windowed: true,
            interval: Interval::IMMEDIATE,
            ..PresentParameters::default()
        };
        let (device_type, behavior) = (DeviceType::HAL, Behavior::HARDWARE_VERTEXPROCESSING);
        make(
            DEVICE,
            DIRECT3D,
            Method::CreateDeviceEx { adapter: 0, device_type, focus: WINDOW, behavior, params, mode: None },
        )
    }
}

fn colour(frame: u32, which: u32) -> Color {
    Color(0xff00_0000 | (frame.wrapping_mul(2) + which + 1).wrapping_mul(0x9e37_79b1))
}

/// One of eight upright stripes.
fn stripe(size: Size, index: u32) -> Rect {
    Rect::at(Point::new((size.width / 8 * index) as i32, 0), Size::new(size.width / 8, size.height))
}

/// A hundredth of the picture, which walks down the diagonal.
fn tile(frame: u32) -> Rect {
    let step = (frame % 10) as i32;
    Rect::at(Point::new(192 * step, 108 * step), Size::new(192, 108))
}

fn call(this: Handle, method: Method) -> Input {
    Input::Call(Call::new(this, method))
}

fn make(out: Handle, this: Handle, method: Method) -> Input {
    Input::Call(Call::giving(out, this, method))
}

fn clear(rects: Option<Vec<Rect>>, color: Color) -> Input {
    call(
        DEVICE,
        Method::Clear { rects, flags: ClearFlags::TARGET, color, z: Float::default(), stencil: 0, wrong_count: false },
    )
}

fn present(dirty: Option<Rect>) -> Input {
    let dirty = dirty.map(|rect| Region { rects: vec![rect], malformed: false });
    call(DEVICE, Method::PresentEx { args: PresentArgs { dirty, ..PresentArgs::default() } })
}
