//! Moves that only ask.

use flipcheck_api::{Format, Method, MultiSample, ResourceType, ScanLineOrdering, Usage};

use super::{Generator, Kind};

impl Generator<'_, '_> {
    pub(super) fn query_adapter(&mut self) -> Option<()> {
        let direct3d = self.direct3d()?;
        let ex = self.scene().is_ex(direct3d) || self.wrong();
        let adapter = self.adapter();
        let method = if self.dice.one_in(2) { self.mode_query(adapter, ex) } else { self.format_query(adapter, ex) };
        self.call(direct3d, method)
    }

    fn display_format(&mut self) -> Format {
        if self.dice.one_in(2) { Format::X8R8G8B8 } else { self.dice.of(&Format::BACK_BUFFERS) }
    }

    fn mode_query(&mut self, adapter: u32, ex: bool) -> Method {
        let (format, ordering) = (self.display_format(), ScanLineOrdering(self.dice.below(3)));
        let index = self.dice.below(6);
        match self.dice.below(if ex { 8 } else { 5 }) {
            0 => Method::GetAdapterCount,
            1 => Method::GetDeviceCaps { adapter, device_type: self.device_type() },
            2 => Method::GetAdapterDisplayMode { adapter },
            3 => Method::GetAdapterModeCount { adapter, format },
            4 => Method::EnumAdapterModes { adapter, format, index },
            5 => Method::GetAdapterDisplayModeEx { adapter, zero_size: self.wrong() },
            6 => Method::GetAdapterModeCountEx { adapter, format, ordering },
            _ => Method::EnumAdapterModesEx { adapter, format, ordering, index },
        }
    }

    fn format_query(&mut self, adapter: u32, ex: bool) -> Method {
        let (device_type, display, format) = (self.device_type(), self.display_format(), self.any_format());
        let windowed = self.dice.one_in(2);
        match self.dice.below(if ex { 5 } else { 4 }) {
            0 => Method::CheckDeviceType { adapter, device_type, display, back_buffer: format, windowed },
            1 => {
                let usage = self.dice.of(&[Usage::EMPTY, Usage::RENDERTARGET, Usage::DEPTHSTENCIL]);
                let kind = self.dice.of(&[ResourceType::SURFACE, ResourceType::SURFACE, ResourceType::TEXTURE]);
                Method::CheckDeviceFormat { adapter, device_type, display, usage, kind, format }
            }
            2 => {
                let multisample = MultiSample(self.dice.of(&[0, 1, 2, 3, 4, 8, 16, 17]));
                Method::CheckDeviceMultiSampleType { adapter, device_type, format, windowed, multisample }
            }
            3 => Method::CheckDeviceFormatConversion { adapter, device_type, source: format, target: display },
            _ => {
                let (format, size) = (self.plain_format(), self.size());
                Method::CheckDeviceOverlayType { adapter, device_type, width: size.width, height: size.height, format }
            }
        }
    }

    pub(super) fn query_device(&mut self) -> Option<()> {
        let ex = self.scene().is_ex(self.device) || self.wrong();
        let (this, method) = match self.dice.below(if ex { 8 } else { 7 }) {
            0 => (self.device, Method::GetNumberOfSwapChains),
            1 => (self.presenter(), Method::GetDisplayMode { chain: 0 }),
            2..5 => (self.chain()?, Method::GetPresentParameters),
            5 | 6 => {
                (self.held(|kind| kind == Kind::Surface).or_else(|| self.back_buffer(self.device))?, Method::GetDesc)
            }
            _ => (self.presenter(), Method::GetDisplayModeEx { chain: 0, zero_size: self.wrong() }),
        };
        self.call(this, method)
    }
}
