//! A target's hardware, as data.

use serde::{Deserialize, Serialize};

use crate::{Color, DisplayMode, Format, Interval, MultiSample, OverlayCaps, Point, Rotation, Size};

/// How time passes on a target, and so how much of it a judge can see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Timing {
    /// Only by events and blocked calls: every run repeats exactly.
    Virtual,
    /// By itself: blanks and the GPU's progress are hidden.
    Live,
    /// A recording: windows, focus, every event and the rest of the hardware are hidden too.
    Recorded,
}

/// The generation of Windows that a target stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum System {
    /// A display driver from before WDDM: there is no 9Ex.
    Xpdm,
    /// 9Ex without FLIPEX, overlays or content protection.
    Vista,
    /// Windows 7 and later.
    Windows7,
}

/// A monitor and the adapter that drives it. Modes are given unrotated, as the panel has them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Monitor {
    /// Its top left corner on the desktop, in any mode.
    pub origin: Point,
    /// The desktop's mode at the start.
    pub desktop: DisplayMode,
    /// Its rotation at the start. At 90 and 270 degrees the API exchanges every mode's width and height.
    pub rotation: Rotation,
    /// The modes that are enumerated, in order.
    pub modes: Vec<DisplayMode>,
    /// Raw modes that are not enumerated, and work.
    pub raw_modes: Vec<DisplayMode>,
    /// Raw modes that are not enumerated, and fail when they are set.
    pub broken_modes: Vec<DisplayMode>,
}

/// The one hardware overlay.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Overlay {
    /// What it can do.
    pub caps: OverlayCaps,
    /// The largest back buffer, and the largest picture after stretching.
    pub max_size: Size,
    /// The back-buffer formats that it shows.
    pub formats: Vec<Format>,
    /// The colour key that the runtime paints.
    pub key: Color,
}

/// What a target has and can do. Every adapter is alike but for its monitor, and only HAL devices exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Hardware {
    /// How time passes.
    pub timing: Timing,
    /// The generation of Windows.
    pub system: System,
    /// One for each adapter, the primary first.
    pub monitors: Vec<Monitor>,
    /// Those of [`Format::BACK_BUFFERS`] that can be rendered to.
    pub render_formats: Vec<Format>,
    /// Those of [`Format::BACK_BUFFERS`] and [`Format::YUV`] that an off-screen plain surface can have.
    pub plain_formats: Vec<Format>,
    /// Those of [`Format::DEPTH_STENCILS`] that exist.
    pub depth_formats: Vec<Format>,
    /// The pairs of different formats, source first, that `CheckDeviceFormatConversion` accepts.
    pub conversions: Vec<(Format, Format)>,
    /// Each multisample type besides NONE, with its number of quality levels, for every format.
    pub multisampling: Vec<(MultiSample, u32)>,
    /// The `PresentationIntervals` cap.
    pub intervals: Interval,
    /// `D3DCAPS_READ_SCANLINE`.
    pub read_scanline: bool,
    /// `D3DCAPS2_FULLSCREENGAMMA`.
    pub fullscreen_gamma: bool,
    /// `D3DCAPS3_ALPHA_FULLSCREEN_FLIP_OR_DISCARD`.
    pub fullscreen_alpha: bool,
    /// `D3DCAPS3_LINEAR_TO_SRGB_PRESENTATION`.
    pub linear_to_srgb: bool,
    /// Present with `D3DCAPS_OVERLAY`.
    pub overlay: Option<Overlay>,
    /// `NumSimultaneousRTs`, at most 4.
    pub render_targets: u32,
    /// The widest and highest surface.
    pub max_extent: u32,
    /// The bytes that all resources may take together.
    pub memory: u64,
}

impl Monitor {
    /// An upright monitor with each of `sizes` at 60 Hz in X8R8G8B8, R5G6B5 and A2R10G10B10. The desktop has the first.
    pub fn with_sizes(origin: Point, desktop: Size, others: &[Size]) -> Self {
        let mode = |size: Size, format| DisplayMode::new(size.width, size.height, 60, format);
        let sizes = || std::iter::once(desktop).chain(others.iter().copied());
        let formats = [Format::X8R8G8B8, Format::R5G6B5, Format::A2R10G10B10];
        Self {
            origin,
            desktop: mode(desktop, Format::X8R8G8B8),
            rotation: Rotation::IDENTITY,
            modes: formats.iter().flat_map(|&format| sizes().map(move |size| mode(size, format))).collect(),
            raw_modes: Vec::new(),
            broken_modes: Vec::new(),
        }
    }
}

impl Default for Hardware {
    /// A Windows 7 machine in virtual time that has every feature, and one 1920x1080 monitor.
    fn default() -> Self {
        let sizes = [(640, 480), (800, 600), (1024, 768), (1280, 720), (3840, 2160)].map(|(x, y)| Size::new(x, y));
        let plain_formats: Vec<_> = Format::BACK_BUFFERS.into_iter().chain(Format::YUV).collect();
        let pairs = plain_formats.iter().flat_map(|&source| Format::BACK_BUFFERS.map(|target| (source, target)));
        Self {
            timing: Timing::Virtual,
            system: System::Windows7,
            monitors: vec![Monitor {
                raw_modes: vec![DisplayMode::new(1152, 864, 60, Format::X8R8G8B8)],
                broken_modes: vec![DisplayMode::new(2048, 1536, 60, Format::X8R8G8B8)],
                ..Monitor::with_sizes(Point::default(), Size::new(1920, 1080), &sizes)
            }],
            render_formats: Format::BACK_BUFFERS.to_vec(),
            depth_formats: Format::DEPTH_STENCILS.to_vec(),
            conversions: pairs.filter(|(source, target)| source != target).collect(),
            multisampling: vec![(MultiSample::NONMASKABLE, 2), (MultiSample(2), 1), (MultiSample(4), 2)],
            intervals: Interval::ALL,
            read_scanline: true,
            fullscreen_gamma: true,
            fullscreen_alpha: true,
            linear_to_srgb: true,
            overlay: Some(Overlay {
                caps: OverlayCaps::ALL,
                max_size: Size::new(4096, 4096),
                formats: [Format::X8R8G8B8].into_iter().chain(Format::YUV).collect(),
                key: Color(0xff10_0010),
            }),
            plain_formats,
            render_targets: 4,
            max_extent: 16384,
            memory: 4 << 30,
        }
    }
}
