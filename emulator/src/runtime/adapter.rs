//! What a Direct3D object says of the hardware.

use flipcheck_api::{
    DeviceType, DisplayMode, Format, HResult, Hardware, Method, MultiSample, Output, ResourceType, SDK_VERSION,
    Sampling, ScanLineOrdering, System, Usage,
};

use super::Runtime;
use super::answer::{Refusal, Result, available, forbid, invalid, require};
use super::desktop::Monitor;
use super::formats::FormatFacts;
use super::objects::{Counts, Direct3D, Object};

/// Set in `D3D_SDK_VERSION` by a program built with `D3D_DEBUG_INFO`.
const DEBUG_INFO: u32 = 0x8000_0000;

/// `D3D9b_SDK_VERSION`, which programs built before Direct3D 9.0c pass.
const SDK_VERSION_9B: u32 = 31;

/// A mode as a `D3DDISPLAYMODE` holds it.
fn without_ordering(mode: DisplayMode) -> DisplayMode {
    DisplayMode { ordering: ScanLineOrdering::UNKNOWN, ..mode }
}

/// The widest and highest surface on any hardware.
const MAX_EXTENT: u32 = 65536;

/// The hardware, less what it claims and no hardware can have.
pub(super) fn feasible(mut hardware: Hardware) -> Hardware {
    let is_colour = |format: &Format| Format::BACK_BUFFERS.contains(format) || format.is_yuv();
    hardware.render_formats.retain(|format| Format::BACK_BUFFERS.contains(format));
    hardware.plain_formats.retain(is_colour);
    hardware.depth_formats.retain(Format::is_depth);
    hardware.conversions.retain(|(source, target)| is_colour(source) && Format::BACK_BUFFERS.contains(target));
    hardware.overlay.iter_mut().for_each(|overlay| overlay.formats.retain(is_colour));
    hardware.render_targets = hardware.render_targets.clamp(1, 4);
    hardware.max_extent = hardware.max_extent.min(MAX_EXTENT);
    hardware
}

impl Runtime {
    pub(super) fn create_direct3d(&mut self, function: &Method) -> Result<Object> {
        let (ex, known) = match *function {
            Method::Direct3DCreate9 { sdk_version } => {
                (false, matches!(sdk_version & !DEBUG_INFO, SDK_VERSION | SDK_VERSION_9B))
            }
            Method::Direct3DCreate9Ex { sdk_version } => (true, sdk_version & !DEBUG_INFO == SDK_VERSION),
            _ => (false, false),
        };
        available(known, "SDKVersion is not D3D_SDK_VERSION")?;
        available(!ex || self.hardware.system >= System::Vista, "Direct3D 9Ex needs a WDDM driver")?;
        Ok(Object::Direct3D(self.direct3ds.insert(Direct3D { counts: Counts::default(), ex, removed: false })))
    }

    pub(super) fn monitor(&self, adapter: u32) -> Result<&Monitor> {
        self.desktop.monitors.get(adapter as usize).ok_or(invalid("there is no such adapter"))
    }

    /// The runtime, if that adapter has a device of that type.
    pub(super) fn hal(&self, adapter: u32, device_type: DeviceType) -> Result<&Self> {
        self.monitor(adapter)?;
        require(DeviceType::NAMES.name_of(device_type.0).is_some(), "there is no such device type")?;
        available(device_type == DeviceType::HAL, "only HAL devices exist").map(|()| self)
    }

    pub(super) fn caps(&self, adapter: u32, device_type: DeviceType) -> Result<Output> {
        let hardware = &self.hal(adapter, device_type)?.hardware;
        Ok(Output::Caps {
            intervals: hardware.intervals,
            overlay: hardware.overlay.is_some(),
            read_scanline: hardware.read_scanline,
            fullscreen_gamma: hardware.fullscreen_gamma,
            linear_to_srgb: hardware.linear_to_srgb,
        })
    }

    /// The mode in force. `zero_size` is given for the 9Ex form.
    pub(super) fn display_mode(&self, adapter: u32, zero_size: Option<bool>) -> Result<Output> {
        let monitor = self.monitor(adapter)?;
        forbid(zero_size == Some(true), "the D3DDISPLAYMODEEX has a Size of 0")?;
        let mode = monitor.turned(monitor.mode);
        Ok(match zero_size {
            Some(_) => Output::ModeEx { mode, rotation: monitor.rotation },
            None => Output::Mode { mode: without_ordering(mode) },
        })
    }

    /// As [`Self::display_mode`], but an adapter does not own up to ten bits.
    pub(super) fn adapter_mode(&self, adapter: u32, zero_size: Option<bool>) -> Result<Output> {
        let mut output = self.display_mode(adapter, zero_size)?;
        if let Output::ModeEx { mode, .. } = &mut output
            && mode.format == Format::A2R10G10B10
        {
            mode.format = Format::X8R8G8B8;
        }
        Ok(output)
    }

    /// The unrotated modes that pass a filter. The 9Ex calls give an `ordering`.
    fn modes(
        &self,
        adapter: u32,
        format: Format,
        ordering: Option<ScanLineOrdering>,
    ) -> impl Iterator<Item = &DisplayMode> {
        let ordering = ordering.filter(|&ordering| ordering != ScanLineOrdering::UNKNOWN);
        let modes = self.hardware.monitors.get(adapter as usize).into_iter().flat_map(|monitor| &monitor.modes);
        modes.filter(move |mode| mode.format == format && ordering.is_none_or(|ordering| mode.ordering == ordering))
    }

    pub(super) fn mode_count(&self, adapter: u32, format: Format, ordering: Option<ScanLineOrdering>) -> u32 {
        self.modes(adapter, format, ordering).count() as u32
    }

    pub(super) fn listed_mode(
        &self,
        adapter: u32,
        format: Format,
        ordering: Option<ScanLineOrdering>,
        index: u32,
    ) -> Result<Output> {
        let monitor = self.monitor(adapter)?;
        let mode = self.modes(adapter, format, ordering).nth(index as usize);
        let mode = monitor.turned(*mode.ok_or(invalid("the adapter lists no mode of that format at that index"))?);
        Ok(Output::Mode { mode: if ordering.is_some() { mode } else { without_ordering(mode) } })
    }

    pub(super) fn check_type(&self, adapter: u32, display: Format, back_buffer: Format, windowed: bool) -> Result {
        available(display.is_display(), "no display has that format")?;
        let back_buffer = if windowed && back_buffer == Format::UNKNOWN { display } else { back_buffer };
        available(self.hardware.render_formats.contains(&back_buffer), "no back buffer has that format")?;
        if windowed {
            available(display != Format::A2R10G10B10, "only a full-screen display can be A2R10G10B10")?;
            return self.check_conversion(back_buffer, display);
        }
        available(self.mode_count(adapter, display, None) > 0, "the adapter lists no mode in that format")?;
        available(back_buffer.without_alpha() == display, "in full screen the formats may differ only by alpha")
    }

    pub(super) fn check_format(&self, display: Format, usage: Usage, kind: ResourceType, format: Format) -> Result {
        forbid(display == Format::UNKNOWN, "the adapter format is D3DFMT_UNKNOWN")?;
        available(display.is_display(), "no display has that format")?;
        available(self.has_format(kind, usage, format), "the hardware has no such resource in that format")
    }

    /// Whether a resource of this type and usage can have this format.
    pub(super) fn has_format(&self, kind: ResourceType, usage: Usage, format: Format) -> bool {
        let hardware = &self.hardware;
        let flat = matches!(kind, ResourceType::SURFACE | ResourceType::TEXTURE | ResourceType::CUBETEXTURE);
        let textured = matches!(kind, ResourceType::VOLUME | ResourceType::VOLUMETEXTURE) || flat;
        match (usage.contains(Usage::RENDERTARGET), usage.contains(Usage::DEPTHSTENCIL)) {
            (true, true) => false,
            (true, false) => flat && hardware.render_formats.contains(&format),
            (false, true) => flat && hardware.depth_formats.contains(&format),
            _ if kind == ResourceType::SURFACE => hardware.plain_formats.contains(&format),
            _ => textured && (format.is_opaque() || !format.is_yuv() && hardware.plain_formats.contains(&format)),
        }
    }

    fn quality_levels(&self, multisample: MultiSample) -> Option<u32> {
        self.hardware.multisampling.iter().find(|&&(known, _)| known == multisample).map(|&(_, levels)| levels)
    }

    pub(super) fn check_multisampling(&self, format: Format, multisample: MultiSample) -> Result<u32> {
        forbid(format == Format::UNKNOWN, "the surface format is D3DFMT_UNKNOWN")?;
        require(multisample <= MultiSample::SAMPLES_16, "there is no such multisample type")?;
        if multisample == MultiSample::NONE {
            return Ok(1);
        }
        let renders = self.hardware.render_formats.contains(&format) || self.hardware.depth_formats.contains(&format);
        let missing = Refusal::new(HResult::NOTAVAILABLE, "the hardware lacks that multisample type in that format");
        self.quality_levels(multisample).filter(|_| renders).ok_or(missing.leaving(Output::Count { value: 1 }))
    }

    /// Whether a surface can be made with this multisampling.
    pub(super) fn require_sampling(&self, Sampling { multisample, quality }: Sampling) -> Result {
        if multisample == MultiSample::NONE {
            return Ok(());
        }
        let levels = self.quality_levels(multisample).ok_or(invalid("the hardware lacks that multisample type"))?;
        require(quality < levels, "the multisample quality is not below the number of quality levels")
    }

    pub(super) fn converts(&self, source: Format, target: Format) -> bool {
        source == target || self.hardware.conversions.contains(&(source, target))
    }

    pub(super) fn check_conversion(&self, source: Format, target: Format) -> Result {
        available(self.converts(source, target), "the hardware does not convert between those formats")
    }
}
