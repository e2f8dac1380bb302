//! What a Direct3D object says about its adapters.

use flipcheck_api::{
    DeviceType, DisplayMode, Format, HResult, Method, MultiSample, Output, ResourceType, ScanLineOrdering, Size,
    System, Usage,
};

use super::{Done, Step};
use crate::question::readings::ModeFilter;
use crate::state::{Direct3D, Id};
use crate::{Codes, Rule, Shape};

const DISPLAY_FORMATS: [Format; 4] = [Format::X8R8G8B8, Format::R5G6B5, Format::X1R5G5B5, Format::A2R10G10B10];

/// The display format that shows a back buffer of `format` in full screen.
pub(super) const fn without_alpha(format: Format) -> Format {
    match format {
        Format::A8R8G8B8 => Format::X8R8G8B8,
        Format::A1R5G5B5 => Format::X1R5G5B5,
        _ => format,
    }
}

impl Step<'_> {
    pub(super) fn adapter_query(&mut self, id: Id<Direct3D>, method: &Method) -> Done {
        if self.is_recorded() {
            return self.undefined();
        }
        self.may_fail(self.state.directs[id].removed, Rule::ExRemoved, Codes::REFUSAL | Codes::TROUBLE);
        match *method {
            Method::GetAdapterCount => self.give_count(Rule::AdapterCount, self.hardware.monitors.len() as u32),
            Method::GetDeviceCaps { adapter, device_type } => {
                let software = device_type == DeviceType::SW;
                self.fail(software, Rule::CreateSoftware, HResult::NOTAVAILABLE);
                self.hal_adapter(adapter, if software { DeviceType::HAL } else { device_type })?;
                self.device_caps(id)
            }
            Method::GetAdapterDisplayMode { adapter } => {
                let adapter = self.adapter(adapter)?;
                self.display_mode(adapter, true)
            }
            Method::GetAdapterDisplayModeEx { adapter, zero_size } => {
                let adapter = self.adapter(adapter)?;
                self.display_mode_ex(adapter, true, zero_size)
            }
            Method::GetAdapterModeCount { adapter, format } => self.count_modes(adapter, format, None),
            Method::GetAdapterModeCountEx { adapter, format, ordering } => {
                self.count_modes(adapter, format, Some(ordering))
            }
            Method::EnumAdapterModes { adapter, format, index } => self.enumerate_mode(adapter, format, None, index),
            Method::EnumAdapterModesEx { adapter, format, ordering, index } => {
                self.enumerate_mode(adapter, format, Some(ordering), index)
            }
            _ => self.format_query(method),
        }
    }

    fn format_query(&mut self, method: &Method) -> Done {
        match *method {
            Method::CheckDeviceType { adapter, device_type, display, back_buffer, windowed } => {
                let adapter = self.hal_adapter(adapter, device_type)?;
                self.check_device_type(adapter, display, back_buffer, windowed)
            }
            Method::CheckDeviceFormat { adapter, device_type, display, usage, kind, format } => {
                self.invalid(display == Format::UNKNOWN, Rule::FormatAdapter);
                let adapter = self.hal_adapter(adapter, device_type)?;
                self.check_device_format(adapter, display, usage, kind, format)
            }
            Method::CheckDeviceMultiSampleType { adapter, device_type, format, multisample, .. } => {
                self.hal_adapter(adapter, device_type)?;
                self.check_multisample_type(format, multisample)
            }
            Method::CheckDeviceFormatConversion { adapter, device_type, source, target } => {
                self.hal_adapter(adapter, device_type)?;
                self.check_conversion(source, target)
            }
            Method::CheckDeviceOverlayType { adapter, device_type, width, height, format } => {
                self.hal_adapter(adapter, device_type)?;
                self.check_overlay_type(Size::new(width, height), format)
            }
            _ => self.no_such_method(),
        }
    }

    /// The index of an adapter that exists. A recording does not say which do, so there they are all the first.
    pub(super) fn adapter(&mut self, adapter: u32) -> Done<usize> {
        if self.is_recorded() {
            Ok(0)
        } else if (adapter as usize) < self.hardware.monitors.len() {
            Ok(adapter as usize)
        } else {
            self.may_report(true, Rule::AdapterCount, Codes::REFUSAL);
            self.reject(Rule::AdapterCount, HResult::INVALIDCALL)
        }
    }

    /// The same, for a call that names a device type too.
    pub(super) fn hal_adapter(&mut self, adapter: u32, device_type: DeviceType) -> Done<usize> {
        match device_type {
            DeviceType::HAL => self.adapter(adapter),
            _ if self.is_virtual() => self.stop(Rule::CreateFails, Codes::REFUSAL),
            // A real machine may have other devices, whose abilities it has not reported.
            _ if self.either() => self.stop(Rule::CreateFails, Codes::REFUSAL),
            _ => self.check().and_then(|()| self.undefined()),
        }
    }

    pub(super) fn device_caps(&mut self, id: Id<Direct3D>) -> Done {
        let hardware = self.hardware;
        let caps = |overlay| Output::Caps {
            intervals: hardware.intervals,
            overlay,
            read_scanline: hardware.read_scanline,
            fullscreen_gamma: hardware.fullscreen_gamma,
            linear_to_srgb: hardware.linear_to_srgb,
        };
        // Whether the cap shows where no overlay can be made is not stated.
        let usable = self.state.directs[id].ex && hardware.system == System::Windows7;
        let has_overlay = hardware.overlay.is_some();
        self.give(Rule::AdapterCaps, Shape::OneOf(vec![caps(has_overlay), caps(has_overlay && usable)]))
    }

    /// The current mode as it may be reported. The adapter's own call may hide a 10-bit format.
    fn reported_modes(&mut self, adapter: usize, by_adapter: bool) -> [DisplayMode; 2] {
        let display = &self.state.world.displays[adapter];
        let mode = display.reported(display.mode);
        let hidden = by_adapter && mode.format == Format::A2R10G10B10;
        self.note_if(display.quarters() != 0, Rule::RotateApp);
        [mode, if hidden { DisplayMode { format: Format::X8R8G8B8, ..mode } } else { mode }]
    }

    pub(super) fn display_mode(&mut self, adapter: usize, by_adapter: bool) -> Done {
        let modes = self.reported_modes(adapter, by_adapter).map(|mode| Output::Mode { mode: plain(mode) });
        self.give(Rule::ModeCurrent, Shape::OneOf(modes.into()))
    }

    pub(super) fn display_mode_ex(&mut self, adapter: usize, by_adapter: bool, zero_size: bool) -> Done {
        self.invalid(zero_size, Rule::ModeStruct);
        let rotation = self.state.world.displays[adapter].rotation;
        let modes = self.reported_modes(adapter, by_adapter).map(|mode| Output::ModeEx { mode, rotation });
        self.give(Rule::ModeCurrent, Shape::OneOf(modes.into()))
    }

    fn listed_modes(&mut self, adapter: usize, format: Format, filter: Option<ScanLineOrdering>) -> Vec<DisplayMode> {
        let Some(monitor) = self.hardware.monitors.get(adapter) else { return Vec::new() };
        self.note_if(!monitor.raw_modes.is_empty(), Rule::ModeRaw);
        let ordering = filter.filter(|&ordering| ordering != ScanLineOrdering::UNKNOWN);
        let keeps_matches = ordering.is_none() || self.reads(ModeFilter::Keeps);
        let passes = |mode: &&DisplayMode| ordering.is_none_or(|ordering| (mode.ordering == ordering) == keeps_matches);
        let display = &self.state.world.displays[adapter];
        monitor
            .modes
            .iter()
            .filter(|mode| mode.format == format)
            .filter(passes)
            .map(|&mode| display.reported(mode))
            .collect()
    }

    fn count_modes(&mut self, adapter: u32, format: Format, filter: Option<ScanLineOrdering>) -> Done {
        let count = self.listed_modes(adapter as usize, format, filter).len() as u32;
        if is_stated_filter(filter) { self.give_count(Rule::ModeEnum, count) } else { self.ok(Rule::ModeEnum) }
    }

    fn enumerate_mode(&mut self, adapter: u32, format: Format, filter: Option<ScanLineOrdering>, index: u32) -> Done {
        let adapter = self.adapter(adapter)?;
        if !is_stated_filter(filter) {
            self.check()?;
            self.reply(Rule::ModeEnum, Codes::OK | Codes::REFUSAL);
            return Ok(());
        }
        let Some(&mode) = self.listed_modes(adapter, format, filter).get(index as usize) else {
            // Programs enumerate until this fails, so it is nobody's fault.
            let has_modes = DISPLAY_FORMATS.contains(&format) && format != Format::X1R5G5B5;
            let codes = if has_modes { Codes::REFUSAL } else { Codes::INVALID_CALL };
            return self.stop(Rule::ModeEnum, codes);
        };
        self.give(Rule::ModeEnum, Output::Mode { mode: if filter.is_some() { mode } else { plain(mode) } })
    }

    pub(super) fn converts(&self, source: Format, target: Format) -> bool {
        source == target || self.hardware.conversions.contains(&(source, target))
    }

    fn check_device_type(&mut self, adapter: usize, display: Format, back_buffer: Format, windowed: bool) -> Done {
        let format = if windowed && back_buffer == Format::UNKNOWN { display } else { back_buffer };
        let shown = if windowed {
            DISPLAY_FORMATS[..3].contains(&display) && self.converts(format, display)
        } else {
            self.hardware.monitors[adapter].modes.iter().any(|mode| mode.format == display)
                && without_alpha(format) == display
        };
        // The hardware's description says nothing of formats that the model does not know.
        let modelled = Format::BACK_BUFFERS.contains(&format) || format == Format::UNKNOWN;
        let supported = shown && self.hardware.render_formats.contains(&format);
        let unknown = display == Format::UNKNOWN || format == Format::UNKNOWN;
        self.fail(modelled && !supported, Rule::FormatCheck, HResult::NOTAVAILABLE);
        self.may_fail(!modelled, Rule::FormatCheck, Codes::REFUSAL);
        self.may_report(unknown, Rule::FormatCheck, HResult::INVALIDCALL);
        self.ok(Rule::FormatCheck)
    }

    fn check_device_format(
        &mut self,
        adapter: usize,
        display: Format,
        usage: Usage,
        kind: ResourceType,
        format: Format,
    ) -> Done {
        self.fail(
            display != Format::UNKNOWN && !DISPLAY_FORMATS.contains(&display),
            Rule::FormatAdapter,
            HResult::NOTAVAILABLE,
        );
        let described = match (kind, usage) {
            (ResourceType::SURFACE, Usage::RENDERTARGET) => {
                Some((&Format::BACK_BUFFERS[..], &self.hardware.render_formats))
            }
            (ResourceType::SURFACE, Usage::DEPTHSTENCIL) => {
                Some((&Format::DEPTH_STENCILS[..9], &self.hardware.depth_formats))
            }
            _ => None,
        };
        let on_desktop = display == self.hardware.monitors[adapter].desktop.format;
        match described.filter(|(modelled, _)| on_desktop && modelled.contains(&format)) {
            Some((_, present)) => self.fail(!present.contains(&format), Rule::FormatAdapter, HResult::NOTAVAILABLE),
            None => self.may_fail(true, Rule::FormatAdapter, Codes::REFUSAL),
        }
        self.ok(Rule::FormatAdapter)
    }

    /// The number of quality levels of a multisample type that the hardware has.
    pub(super) fn quality_levels(&self, multisample: MultiSample) -> Option<u32> {
        let listed = self.hardware.multisampling.iter().find(|&&(listed, _)| listed == multisample);
        listed.map(|&(_, levels)| levels).or((multisample == MultiSample::NONE).then_some(1))
    }

    fn check_multisample_type(&mut self, format: Format, multisample: MultiSample) -> Done {
        self.invalid(format == Format::UNKNOWN || multisample > MultiSample::SAMPLES_16, Rule::MsaaCheck);
        let renders = self.hardware.render_formats.contains(&format);
        self.may_fail(!renders && multisample != MultiSample::NONE, Rule::MsaaCheck, HResult::NOTAVAILABLE);
        match self.quality_levels(multisample) {
            Some(levels) if renders => self.give_count(Rule::MsaaCheck, levels),
            Some(_) => self.ok(Rule::MsaaCheck),
            None => {
                let writes_one = renders && self.faults.is_empty();
                let refused = self.stop(Rule::MsaaCheck, HResult::NOTAVAILABLE);
                refused.inspect_err(|_| self.output_if(writes_one, Rule::MsaaCheck, Output::Count { value: 1 }))
            }
        }
    }

    fn check_conversion(&mut self, source: Format, target: Format) -> Done {
        let is_colour = |format| Format::BACK_BUFFERS.contains(&format);
        let described = (is_colour(source) || Format::YUV.contains(&source)) && is_colour(target);
        let converts = self.converts(source, target);
        self.fail(described && !converts, Rule::FormatConvert, HResult::NOTAVAILABLE);
        self.may_fail(!converts, Rule::FormatConvert, HResult::NOTAVAILABLE);
        self.ok(Rule::FormatConvert)
    }

    fn check_overlay_type(&mut self, size: Size, format: Format) -> Done {
        let Some(overlay) = self.overlay_hardware() else {
            return self.stop(Rule::OverlayCheck, Codes::INVALID_CALL | HResult::E_NOINTERFACE);
        };
        let fits = overlay.max_size.rect().encloses(size.rect());
        self.fail(!fits, Rule::OverlayCheck, HResult::UNSUPPORTEDOVERLAY);
        self.fail(!overlay.formats.contains(&format), Rule::OverlayCheck, HResult::UNSUPPORTEDOVERLAYFORMAT);
        self.may_report(size.area() == 0 || format == Format::UNKNOWN, Rule::OverlayCheck, HResult::INVALIDCALL);
        let Size { width: max_width, height: max_height } = overlay.max_size;
        self.give(Rule::OverlayCheck, Output::OverlayCaps { caps: overlay.caps, max_width, max_height })
    }
}

/// A mode as a `D3DDISPLAYMODE`, which has no ordering.
const fn plain(mode: DisplayMode) -> DisplayMode {
    DisplayMode { ordering: ScanLineOrdering::UNKNOWN, ..mode }
}

fn is_stated_filter(filter: Option<ScanLineOrdering>) -> bool {
    filter.is_none_or(|ordering| ordering <= ScanLineOrdering::INTERLACED)
}
