//! The methods of `IDirect3D9` and `IDirect3D9Ex`.

use flipcheck_api::sdk::{OVERLAY_EXTENSION, OverlayTable};
use flipcheck_api::{DisplayMode, Format, HResult, Method, Output, OverlayCaps, Reply, ScanLineOrdering};
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::{GUID, IUnknown, Interface};

use super::{count, filling, giving};
use crate::lifetimes::Id;
use crate::native::abi::{Cross, Out, blank_mode, com};
use crate::native::{Played, Stop, World};

/// `IDirect3D9ExOverlayExtension`, which the `windows` crate lacks.
#[repr(transparent)]
#[derive(Clone)]
struct OverlayExtension(IUnknown);

// SAFETY: the type is one interface pointer, and the table is the SDK's for this IID.
unsafe impl Interface for OverlayExtension {
    type Vtable = OverlayTable;
    const IID: GUID = OVERLAY_EXTENSION;
}

fn filter(format: Format, ordering: ScanLineOrdering) -> D3DDISPLAYMODEFILTER {
    let size = size_of::<D3DDISPLAYMODEFILTER>() as u32;
    D3DDISPLAYMODEFILTER { Size: size, Format: format.cross(), ScanLineOrdering: ordering.cross() }
}

pub(super) fn reading_mode(call: impl FnOnce(&mut D3DDISPLAYMODE) -> HResult) -> Reply {
    filling(call, |mode| Output::Mode { mode: mode.cross() })
}

pub(super) fn reading_mode_ex(
    zero_size: bool,
    call: impl FnOnce(&mut D3DDISPLAYMODEEX, &mut D3DDISPLAYROTATION) -> HResult,
) -> Reply {
    let (mut mode, mut rotation) = (blank_mode(zero_size), D3DDISPLAYROTATION::default());
    giving(call(&mut mode, &mut rotation), Output::ModeEx { mode: mode.cross(), rotation: rotation.cross() })
}

impl World<'_> {
    pub(super) fn call_adapter(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let Ok(d3d) = self.objects.get::<IDirect3D9>(this) else { return self.call_presenting(this, method, out) };
        Ok(match *method {
            Method::GetAdapterCount => count(com!(d3d.GetAdapterCount())),
            Method::GetDeviceCaps { adapter, device_type } => {
                filling(|caps| com!(d3d.GetDeviceCaps(adapter, device_type, caps)), Cross::cross)
            }
            Method::GetAdapterDisplayMode { adapter } => {
                reading_mode(|mode| com!(d3d.GetAdapterDisplayMode(adapter, mode)))
            }
            Method::GetAdapterModeCount { adapter, format } => count(com!(d3d.GetAdapterModeCount(adapter, format))),
            Method::EnumAdapterModes { adapter, format, index } => {
                reading_mode(|mode| com!(d3d.EnumAdapterModes(adapter, format, index, mode)))
            }
            Method::CheckDeviceType { adapter, device_type, display, back_buffer, windowed } => {
                com!(d3d.CheckDeviceType(adapter, device_type, display, back_buffer, windowed)).into()
            }
            Method::CheckDeviceFormat { adapter, device_type, display, usage, kind, format } => {
                com!(d3d.CheckDeviceFormat(adapter, device_type, display, usage, kind, format)).into()
            }
            Method::CheckDeviceMultiSampleType { adapter, device_type, format, windowed, multisample: kind } => {
                let mut value = u32::MAX;
                let result =
                    com!(d3d.CheckDeviceMultiSampleType(adapter, device_type, format, windowed, kind, &mut value));
                Reply {
                    output: if value == u32::MAX { Output::None } else { Output::Count { value } },
                    ..result.into()
                }
            }
            Method::CheckDeviceFormatConversion { adapter, device_type, source, target } => {
                com!(d3d.CheckDeviceFormatConversion(adapter, device_type, source, target)).into()
            }
            Method::CreateDevice { adapter, device_type, focus, behavior, params } => {
                let focus = self.desktop.hwnd(focus);
                self.with_parameters(params, |raw| {
                    com!(d3d.CreateDevice(adapter, device_type, focus, behavior, raw, out))
                })
            }
            _ => return self.call_adapter_ex(this, method, out),
        })
    }

    fn call_adapter_ex(&mut self, this: Id, method: &Method, out: Out) -> Played {
        let d3d = self.objects.get::<IDirect3D9Ex>(this)?;
        let current = |adapter: u32, zero_size| {
            reading_mode_ex(zero_size, |mode, turn| com!(d3d.GetAdapterDisplayModeEx(adapter, mode, turn)))
        };
        Ok(match *method {
            Method::GetAdapterDisplayModeEx { adapter, zero_size } => current(adapter, zero_size),
            Method::GetAdapterModeCountEx { adapter, format, ordering } => {
                count(com!(d3d.GetAdapterModeCountEx(adapter, Some(&filter(format, ordering)))))
            }
            Method::EnumAdapterModesEx { adapter, format, ordering, index } => {
                let mut mode = blank_mode(false);
                let result = com!(d3d.EnumAdapterModesEx(adapter, Some(&filter(format, ordering)), index, &mut mode));
                giving(result, Output::Mode { mode: mode.cross() })
            }
            Method::CheckDeviceOverlayType { adapter, device_type, width, height, format } => {
                let extension = &d3d.cast::<OverlayExtension>().map_err(|error| Stop::Refused(error.code().cross()))?;
                let (mut mode, turn) = match current(adapter, false).output {
                    Output::ModeEx { mode, rotation } => (mode.cross(), rotation),
                    _ => (DisplayMode::default().cross(), flipcheck_api::Rotation::IDENTITY),
                };
                filling(
                    |caps| {
                        com!(extension.CheckDeviceOverlayType(
                            adapter,
                            device_type,
                            width,
                            height,
                            format,
                            &mut mode,
                            turn,
                            caps
                        ))
                    },
                    |[caps, max_width, max_height]| Output::OverlayCaps {
                        caps: OverlayCaps(caps),
                        max_width,
                        max_height,
                    },
                )
            }
            Method::CreateDeviceEx { adapter, device_type, focus, behavior, params, mode } => {
                let (focus, mut mode) = (self.desktop.hwnd(focus), mode.map(Cross::cross));
                self.with_parameters(params, |raw| {
                    com!(d3d.CreateDeviceEx(adapter, device_type, focus, behavior, raw, mode.as_mut(), out))
                })
            }
            _ => HResult::E_NOINTERFACE.into(),
        })
    }
}
