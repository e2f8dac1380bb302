//! `IDirect3D9`, `IDirect3D9Ex` and the overlay extension.

use std::ptr;

use flipcheck_api::sdk::{self, OverlayTable};
use flipcheck_api::*;
use windows::Win32::Foundation::LUID;
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::GUID;

use super::unknown::UNKNOWN;
use super::{Device, Kind};
use crate::abi::{NULL_ARGUMENT, Out, OutObject, Unused, table};
use crate::caps::caps;
use crate::desktop::Hwnd;
use crate::objects::{Count, Data};
use crate::shell::{Outcome, Refusal, Shell, invalid, output};

const DIRECT3D: IDirect3D9_Vtbl = table!(IDirect3D9_Vtbl: UNKNOWN {
    RegisterSoftwareDevice: |_: &mut Shell, _: Unused| -> Outcome {
        Err(Refusal { result: HResult::NOTAVAILABLE, cause: "only HAL devices exist" })
    },
    GetAdapterCount: |shell: &mut Shell| shell.number(Method::GetAdapterCount),
    GetAdapterIdentifier: Shell::adapter_identifier,
    GetAdapterModeCount: |shell: &mut Shell, adapter: u32, format: Format| {
        shell.number(Method::GetAdapterModeCount { adapter, format })
    },
    EnumAdapterModes: |shell: &mut Shell, adapter: u32, format: Format, index: u32, out: Out<D3DDISPLAYMODE>| {
        out.set(shell.mode(Method::EnumAdapterModes { adapter, format, index })?)
    },
    GetAdapterDisplayMode: |shell: &mut Shell, adapter: u32, out: Out<D3DDISPLAYMODE>| {
        out.set(shell.mode(Method::GetAdapterDisplayMode { adapter })?)
    },
    CheckDeviceType: |shell: &mut Shell, adapter: u32, device_type: DeviceType, display: Format,
                      back_buffer: Format, windowed: bool| {
        shell.run(Method::CheckDeviceType { adapter, device_type, display, back_buffer, windowed })
    },
    CheckDeviceFormat: Shell::check_format,
    CheckDeviceMultiSampleType: Shell::check_multisampling,
    CheckDepthStencilMatch: Shell::check_depth_stencil_match,
    CheckDeviceFormatConversion: |shell: &mut Shell, adapter: u32, device_type: DeviceType, source: Format,
                                  target: Format| {
        shell.run(Method::CheckDeviceFormatConversion { adapter, device_type, source, target })
    },
    GetDeviceCaps: |shell: &mut Shell, adapter: u32, device_type: DeviceType, out: Out<D3DCAPS9>| {
        shell.run(Method::GetDeviceCaps { adapter, device_type })?;
        out.set(caps(shell.emulator.hardware(), adapter, device_type))
    },
    GetAdapterMonitor: |shell: &mut Shell, adapter: u32| Ok(shell.desktop.display(adapter).ok_or(NO_ADAPTER)?.handle()),
    CreateDevice: Shell::create_device,
});

pub(super) const DIRECT3D_EX: IDirect3D9Ex_Vtbl = table!(IDirect3D9Ex_Vtbl: DIRECT3D {
    GetAdapterModeCountEx: |shell: &mut Shell, adapter: u32, filter: Option<D3DDISPLAYMODEFILTER>| {
        let (format, ordering) = read_filter(filter)?;
        shell.number(Method::GetAdapterModeCountEx { adapter, format, ordering })
    },
    EnumAdapterModesEx: Shell::enumerate_modes_ex,
    GetAdapterDisplayModeEx: |shell: &mut Shell, adapter: u32, mode: Out<D3DDISPLAYMODEEX>,
                              turn: Out<D3DDISPLAYROTATION>| {
        shell.mode_ex(|zero_size| Method::GetAdapterDisplayModeEx { adapter, zero_size }, mode, turn)
    },
    CreateDeviceEx: Shell::create_device_ex,
    GetAdapterLUID: |shell: &mut Shell, adapter: u32, out: Out<LUID>| {
        shell.desktop.display(adapter).ok_or(NO_ADAPTER)?;
        out.set(LUID { LowPart: adapter + 1, HighPart: i32::from_be_bytes(*b"flip") })
    },
});

pub(super) const OVERLAY: OverlayTable = table!(OverlayTable: UNKNOWN { CheckDeviceOverlayType: Shell::check_overlay });

const NO_ADAPTER: Refusal = invalid("there is no such adapter");

pub(super) type Parameters = Out<D3DPRESENT_PARAMETERS>;

fn read_filter(filter: Option<D3DDISPLAYMODEFILTER>) -> Outcome<(Format, ScanLineOrdering)> {
    filter.map(|filter| (filter.Format.into(), filter.ScanLineOrdering.into())).ok_or(NULL_ARGUMENT)
}

/// A zero-ended copy of ASCII text.
fn c_text<const LENGTH: usize>(text: &str) -> [i8; LENGTH] {
    let mut bytes = text.bytes().take(LENGTH - 1);
    std::array::from_fn(|_| bytes.next().unwrap_or(0) as i8)
}

impl Shell {
    pub(super) fn number(&mut self, method: Method) -> Outcome<u32> {
        Ok(output!(self.ask(self.this, method)?, Output::Count { value } => value))
    }

    pub(super) fn mode(&mut self, method: Method) -> Outcome<DisplayMode> {
        Ok(output!(self.ask(self.this, method)?, Output::Mode { mode } => mode))
    }

    /// Either output may be NULL. `method` is told whether the structure's `Size` is wrong.
    pub(super) fn mode_ex(
        &mut self,
        method: impl FnOnce(bool) -> Method,
        mode: Out<D3DDISPLAYMODEEX>,
        turn: Out<D3DDISPLAYROTATION>,
    ) -> Outcome {
        let wrong_size = mode.get().is_ok_and(|mode| mode.Size as usize != size_of::<D3DDISPLAYMODEEX>());
        let current =
            output!(self.ask(self.this, method(wrong_size))?, Output::ModeEx { mode, rotation } => (mode, rotation));
        mode.offer(current.0);
        turn.offer(current.1);
        Ok(HResult::OK)
    }

    fn enumerate_modes_ex(
        &mut self,
        adapter: u32,
        filter: Option<D3DDISPLAYMODEFILTER>,
        index: u32,
        out: Out<D3DDISPLAYMODEEX>,
    ) -> Outcome {
        let (format, ordering) = read_filter(filter)?;
        out.set(self.mode(Method::EnumAdapterModesEx { adapter, format, ordering, index })?)
    }

    fn adapter_identifier(&mut self, adapter: u32, _: Unused, out: Out<D3DADAPTER_IDENTIFIER9>) -> Outcome {
        let display = self.desktop.display(adapter).ok_or(NO_ADAPTER)?;
        out.set(D3DADAPTER_IDENTIFIER9 {
            Driver: c_text("d3d9.dll"),
            Description: c_text(&format!("flipcheck {} ({})", env!("CARGO_PKG_VERSION"), self.emulator.describe())),
            DeviceName: c_text(&String::from_utf16_lossy(&display.name)),
            DeviceIdentifier: GUID::from_u128(u128::from_be_bytes(*b"flipcheck d3d9  ")),
            ..Default::default()
        })
    }

    fn check_format(
        &mut self,
        adapter: u32,
        device_type: DeviceType,
        display: Format,
        usage: Usage,
        kind: ResourceType,
        format: Format,
    ) -> Outcome {
        self.run(Method::CheckDeviceFormat { adapter, device_type, display, usage, kind, format })
    }

    /// Any depth format goes with any render target.
    fn check_depth_stencil_match(
        &mut self,
        adapter: u32,
        device_type: DeviceType,
        display: Format,
        target: Format,
        depth: Format,
    ) -> Outcome {
        self.check_format(adapter, device_type, display, Usage::RENDERTARGET, ResourceType::SURFACE, target)?;
        self.check_format(adapter, device_type, display, Usage::DEPTHSTENCIL, ResourceType::SURFACE, depth)
    }

    fn check_multisampling(
        &mut self,
        adapter: u32,
        device_type: DeviceType,
        format: Format,
        windowed: bool,
        multisample: MultiSample,
        levels: Out<u32>,
    ) -> Outcome {
        let method = Method::CheckDeviceMultiSampleType { adapter, device_type, format, windowed, multisample };
        let reply = self.apply(Call::new(self.this, method));
        if let Output::Count { value } = reply.output {
            levels.offer(value);
        }
        self.judged(reply.result)
    }

    #[allow(clippy::too_many_arguments, reason = "the SDK's signature")]
    fn check_overlay(
        &mut self,
        adapter: u32,
        device_type: DeviceType,
        width: u32,
        height: u32,
        format: Format,
        _mode: Unused,
        _rotation: Unused,
        out: Out<[u32; 3]>,
    ) -> Outcome {
        let direct3d = output!(self.objects.get(self.this)?.count, Count::Whole(whole) => whole);
        let answer =
            self.ask(direct3d, Method::CheckDeviceOverlayType { adapter, device_type, width, height, format })?;
        out.set(output!(answer, Output::OverlayCaps { caps, max_width, max_height } => [caps.0, max_width, max_height]))
    }

    /// Makes a call that takes present parameters, and writes them back as it leaves them.
    pub(super) fn with_parameters(
        &mut self,
        raw: &Parameters,
        call: impl FnOnce(&mut Self, PresentParameters) -> (Outcome, Output),
    ) -> Outcome {
        let given = raw.get()?;
        let params = sdk::parameters(&given, self.window(Hwnd::from(given.hDeviceWindow)));
        self.look_around();
        let (outcome, output) = call(self, params);
        // The structure may be constant where nothing needs filling in.
        if let Output::Parameters { params: left } = output
            && left != params
        {
            raw.set(sdk::raw_parameters(left, self.desktop.hwnd(left.window).into()))?;
        }
        outcome
    }

    fn create_device(
        &mut self,
        adapter: u32,
        device_type: DeviceType,
        focus: WindowId,
        behavior: Behavior,
        raw: Parameters,
        out: OutObject,
    ) -> Outcome {
        let method = |params| Method::CreateDevice { adapter, device_type, focus, behavior, params };
        self.make_device(method, Device::new(adapter, device_type, focus, behavior), &raw, &out)
    }

    #[allow(clippy::too_many_arguments, reason = "the SDK's signature")]
    fn create_device_ex(
        &mut self,
        adapter: u32,
        device_type: DeviceType,
        focus: WindowId,
        behavior: Behavior,
        raw: Parameters,
        mode: Out<D3DDISPLAYMODEEX>,
        out: OutObject,
    ) -> Outcome {
        let mode = mode.get().ok().map(DisplayMode::from);
        let method = |params| Method::CreateDeviceEx { adapter, device_type, focus, behavior, params, mode };
        self.make_device(method, Device::new(adapter, device_type, focus, behavior), &raw, &out)
    }

    fn make_device(
        &mut self,
        method: impl FnOnce(PresentParameters) -> Method,
        device: Device,
        raw: &Parameters,
        out: &OutObject,
    ) -> Outcome {
        out.offer(ptr::null_mut());
        self.with_parameters(raw, |shell, params| shell.give(shell.this, method(params), Kind::Device, out))?;
        self.furnish(out, Data::Device(Box::new(device)))
    }
}
