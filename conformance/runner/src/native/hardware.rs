//! Asks the DLL what it has and can do.

use std::time::{Duration, Instant};

use flipcheck_api::*;
use windows::Win32::Graphics::Direct3D9::{D3DCAPS9, IDirect3D9};
use windows::core::Interface as _;

use super::abi::{Cross, com};
use super::{World, desktop};
use crate::wire::Answer;

const D3D: Handle = Handle(1);
const DEVICE: Handle = Handle(2);
const HAL: DeviceType = DeviceType::HAL;

/// `D3DCAPS3_ALPHA_FULLSCREEN_FLIP_OR_DISCARD`.
const FULLSCREEN_ALPHA: u32 = 0x20;

pub(super) fn describe(world: &mut World<'_>) -> Result<Answer, &'static str> {
    let sdk_version = SDK_VERSION;
    let is_ex = world.ask(Handle::NULL, Method::Direct3DCreate9Ex { sdk_version }, D3D).is_some();
    if !is_ex {
        world.ask(Handle::NULL, Method::Direct3DCreate9 { sdk_version }, D3D).ok_or("Direct3DCreate9 gives NULL")?;
    }
    let id = world.objects.find(D3D).ok().flatten();
    let d3d = id.and_then(|id| world.objects.get::<IDirect3D9>(id).ok()).ok_or("it gives no IDirect3D9")?;
    let mut caps = D3DCAPS9::default();
    let result = com!(d3d.GetDeviceCaps(0u32, HAL, &mut caps));
    let (true, Output::Caps { intervals, overlay, read_scanline, fullscreen_gamma, linear_to_srgb }) =
        (result.succeeded(), caps.cross())
    else {
        return Err("it has no HAL device; is a driver missing?");
    };
    let origin = |adapter: u32| {
        // SAFETY: the object is alive, and the call takes no pointer.
        desktop::origin(unsafe { (d3d.vtable().GetAdapterMonitor)(d3d.as_raw(), adapter) })
    };
    let monitors: Vec<_> =
        (0..com!(d3d.GetAdapterCount())).map(|adapter| world.monitor(adapter, origin(adapter))).collect();
    let display = monitors.first().ok_or("it has no adapter")?.desktop.format;
    let colours = [Format::BACK_BUFFERS.as_slice(), &Format::YUV].concat();
    let hardware = Hardware {
        timing: Timing::Live,
        system: if is_ex { System::Windows7 } else { System::Xpdm },
        render_formats: world.formats(display, Usage::RENDERTARGET, &Format::BACK_BUFFERS),
        plain_formats: world.formats(display, Usage::EMPTY, &colours),
        depth_formats: world.formats(display, Usage::DEPTHSTENCIL, &Format::DEPTH_STENCILS),
        conversions: world.conversions(&colours),
        multisampling: world.multisampling(display),
        overlay: overlay.then(|| world.overlay(&colours)).flatten(),
        fullscreen_alpha: caps.Caps3 & FULLSCREEN_ALPHA != 0,
        render_targets: caps.NumSimultaneousRTs.min(4),
        max_extent: caps.MaxTextureWidth.min(caps.MaxTextureHeight),
        monitors,
        intervals,
        read_scanline,
        fullscreen_gamma,
        linear_to_srgb,
        ..Hardware::default()
    };
    let paced = !world.library.is_wine || world.is_paced().ok_or("it cannot present to a window")?;
    Ok(Answer::Described { hardware: Box::new(hardware), paced })
}

impl World<'_> {
    /// The output of a call that succeeds.
    fn ask(&mut self, this: Handle, method: Method, out: Handle) -> Option<Output> {
        self.call(&Call { this, method, out }).ok().filter(|reply| reply.result.succeeded()).map(|reply| reply.output)
    }

    fn check(&mut self, method: Method) -> Option<Output> {
        self.ask(D3D, method, Handle::NULL)
    }

    fn mode(&mut self, method: Method) -> Option<DisplayMode> {
        let Output::Mode { mode } = self.check(method)? else { return None };
        Some(DisplayMode { ordering: ScanLineOrdering::PROGRESSIVE, ..mode })
    }

    fn monitor(&mut self, adapter: u32, origin: Point) -> Monitor {
        let rotation = match self.check(Method::GetAdapterDisplayModeEx { adapter, zero_size: false }) {
            Some(Output::ModeEx { rotation, .. }) => rotation,
            _ => Rotation::IDENTITY,
        };
        let unrotated = |mode: DisplayMode| match rotation {
            Rotation::BY_90 | Rotation::BY_270 => DisplayMode { width: mode.height, height: mode.width, ..mode },
            _ => mode,
        };
        let mut modes = Vec::new();
        for format in [Format::X8R8G8B8, Format::R5G6B5, Format::X1R5G5B5, Format::A2R10G10B10] {
            let listed = (0..4096).map_while(|index| self.mode(Method::EnumAdapterModes { adapter, format, index }));
            modes.extend(listed.map(unrotated));
        }
        let desktop = unrotated(self.mode(Method::GetAdapterDisplayMode { adapter }).unwrap_or_default());
        Monitor { origin, desktop, rotation, modes, raw_modes: Vec::new(), broken_modes: Vec::new() }
    }

    fn formats(&mut self, display: Format, usage: Usage, candidates: &[Format]) -> Vec<Format> {
        let kind = ResourceType::SURFACE;
        let method = |format| Method::CheckDeviceFormat { adapter: 0, device_type: HAL, display, usage, kind, format };
        candidates.iter().copied().filter(|&format| self.check(method(format)).is_some()).collect()
    }

    fn conversions(&mut self, sources: &[Format]) -> Vec<(Format, Format)> {
        let method =
            |(source, target)| Method::CheckDeviceFormatConversion { adapter: 0, device_type: HAL, source, target };
        let pairs = sources.iter().flat_map(|&source| Format::BACK_BUFFERS.map(|target| (source, target)));
        pairs.filter(|&pair| pair.0 != pair.1 && self.check(method(pair)).is_some()).collect()
    }

    fn multisampling(&mut self, format: Format) -> Vec<(MultiSample, u32)> {
        let levels = |multisample| {
            let method = Method::CheckDeviceMultiSampleType {
                adapter: 0,
                device_type: HAL,
                format,
                windowed: true,
                multisample,
            };
            let Output::Count { value } = self.check(method)? else { return None };
            Some((multisample, value))
        };
        (1..=16).map(MultiSample).filter_map(levels).collect()
    }

    fn overlay(&mut self, candidates: &[Format]) -> Option<Overlay> {
        let method =
            |format| Method::CheckDeviceOverlayType { adapter: 0, device_type: HAL, width: 64, height: 64, format };
        let formats: Vec<_> =
            candidates.iter().copied().filter(|&format| self.check(method(format)).is_some()).collect();
        let Output::OverlayCaps { caps, max_width, max_height } = self.check(method(*formats.first()?))? else {
            return None;
        };
        // No call tells the key.
        let key = Hardware::default().overlay?.key;
        Some(Overlay { caps, max_size: Size::new(max_width, max_height), formats, key })
    }

    /// Whether presents block once the queue is full. Load can only make a DLL look paced, which costs time alone.
    fn is_paced(&mut self) -> Option<bool> {
        let (window, size) = (WindowId(1), Size::new(16, 16));
        self.desktop.provoke(&Event::CreateWindow { window, size, at: Point::default() }).ok()?;
        let (swap_effect, interval) = (SwapEffect::DISCARD, Interval::ONE);
        let params = PresentParameters { windowed: true, swap_effect, interval, ..PresentParameters::default() };
        let behavior = Behavior::HARDWARE_VERTEXPROCESSING;
        self.ask(D3D, Method::CreateDevice { adapter: 0, device_type: HAL, focus: window, behavior, params }, DEVICE)?;
        let present = |_| {
            let start = Instant::now();
            self.ask(DEVICE, Method::Present { args: PresentArgs::default() }, Handle::NULL).map(|_| start.elapsed())
        };
        let times: Vec<_> = (0..16).map(present).collect::<Option<_>>()?;
        Some(times[8..].iter().filter(|&&time| time > Duration::from_millis(8)).count() >= 4)
    }
}
