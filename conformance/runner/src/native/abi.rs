//! Between the shared words and the SDK's types.

use std::ffi::c_void;
use std::ptr;

use flipcheck_api::*;
use windows::Win32::Foundation::{HWND, RECT};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::{HDC, RDH_RECTANGLES, RGNDATA, RGNDATAHEADER};
use windows::core::{BOOL, GUID, HRESULT, IUnknown, Interface as Com};

/// Where a call puts an object.
pub(super) type Out = *mut *mut c_void;

/// Calls a COM method through its table. The `windows` crate's wrappers would turn every success code into `Ok(())`.
macro_rules! com {
    ($object:ident.$method:ident($($argument:expr),*)) => {{
        use $crate::native::abi::Cross;
        let (method, this) = (windows::core::Interface::vtable(&*$object).$method, windows::core::Interface::as_raw(&*$object));
        // SAFETY: an interface is only handed out while its object is alive. Each pointer argument is NULL, a live
        // object, or borrowed until the call returns.
        unsafe { method(this $(, Cross::cross($argument))*) }.cross()
    }};
}
pub(super) use com;

/// A value in the form that it has on the other side of a call.
pub(super) trait Cross {
    type Other;
    fn cross(self) -> Self::Other;
}

macro_rules! crossings {
    ($([$($generic:ident)?] $type:ty => $other:ty, |$value:ident| $body:expr;)*) => {$(
        impl<$($generic)?> Cross for $type {
            type Other = $other;
            fn cross(self) -> $other {
                let $value = self;
                $body
            }
        }
    )*};
    (same: $($type:ty),*) => { crossings!($([] $type => $type, |value| value;)*); };
    (flags: $($type:ty),*) => { crossings!($([] $type => u32, |value| value.0;)*); };
    (enums: $($type:ty = $other:ident),*) => { crossings!($(
        [] $type => $other, |value| $other(value.0 as _);
        [] $other => $type, |value| { type Named = $type; Named { 0: value.0 as _ } };
    )*); };
}

crossings!(same: (), u32, HWND, HDC, D3DBACKBUFFER_TYPE, D3DPRIMITIVETYPE);
crossings!(flags: Behavior, ClearFlags, Color, LockFlags, PresentExFlags, Usage);
crossings!(enums:
    DeviceType = D3DDEVTYPE, Filter = D3DTEXTUREFILTERTYPE, Format = D3DFORMAT, HResult = HRESULT,
    MultiSample = D3DMULTISAMPLE_TYPE, Pool = D3DPOOL, QueryType = D3DQUERYTYPE, RenderState = D3DRENDERSTATETYPE,
    ResourceType = D3DRESOURCETYPE, Rotation = D3DDISPLAYROTATION, ScanLineOrdering = D3DSCANLINEORDERING,
    StateBlockType = D3DSTATEBLOCKTYPE, SwapEffect = D3DSWAPEFFECT
);
crossings! {
    [] bool => BOOL, |value| value.into();
    [] Float => f32, |value| value.get();
    [T] *const T => *const T, |pointer| pointer;
    [T] *mut T => *mut T, |pointer| pointer;
    [T] &mut T => *mut T, |place| place;
    [T] Option<&T> => *const T, |value| value.map_or(ptr::null(), ptr::from_ref);
    [T] Option<&mut T> => *mut T, |place| place.map_or(ptr::null_mut(), ptr::from_mut);
    [] Rect => RECT, |rect| RECT { left: rect.left, top: rect.top, right: rect.right, bottom: rect.bottom };
    [] RECT => Rect, |rect| Rect::new(rect.left, rect.top, rect.right, rect.bottom);
    [] D3DDISPLAYMODE => DisplayMode, |mode| DisplayMode {
        ordering: ScanLineOrdering::UNKNOWN,
        ..DisplayMode::new(mode.Width, mode.Height, mode.RefreshRate, mode.Format.cross())
    };
    [] D3DDISPLAYMODEEX => DisplayMode, |mode| DisplayMode {
        ordering: mode.ScanLineOrdering.cross(),
        ..DisplayMode::new(mode.Width, mode.Height, mode.RefreshRate, mode.Format.cross())
    };
    [] DisplayMode => D3DDISPLAYMODEEX, |mode| D3DDISPLAYMODEEX {
        Width: mode.width,
        Height: mode.height,
        RefreshRate: mode.refresh_hz,
        Format: mode.format.cross(),
        ScanLineOrdering: mode.ordering.cross(),
        ..blank_mode(false)
    };
    [] D3DSURFACE_DESC => SurfaceDesc, |desc| SurfaceDesc {
        format: desc.Format.cross(),
        kind: desc.Type.cross(),
        usage: Usage(desc.Usage),
        pool: desc.Pool.cross(),
        multisample: desc.MultiSampleType.cross(),
        quality: desc.MultiSampleQuality,
        width: desc.Width,
        height: desc.Height,
    };
    [] Viewport => D3DVIEWPORT9, |port| D3DVIEWPORT9 {
        X: port.x, Y: port.y, Width: port.width, Height: port.height, MinZ: port.min_z.get(), MaxZ: port.max_z.get(),
    };
    [] D3DVIEWPORT9 => Viewport, |port| Viewport {
        x: port.X, y: port.Y, width: port.Width, height: port.Height,
        min_z: Float::new(port.MinZ), max_z: Float::new(port.MaxZ),
    };
    [] D3DPRESENTSTATS => PresentStats, |stats| PresentStats {
        present_count: stats.PresentCount,
        present_refresh: stats.PresentRefreshCount,
        sync_refresh: stats.SyncRefreshCount,
        sync_time: stats.SyncQPCTime as u64,
    };
    [] D3DCAPS9 => Output, |caps| Output::Caps {
        intervals: Interval(caps.PresentationIntervals),
        overlay: caps.Caps & 0x800 != 0,
        read_scanline: caps.Caps & 0x2_0000 != 0,
        fullscreen_gamma: caps.Caps2 & 0x2_0000 != 0,
        linear_to_srgb: caps.Caps3 & 0x80 != 0,
    };
}

pub(super) fn blank_mode(zero_size: bool) -> D3DDISPLAYMODEEX {
    D3DDISPLAYMODEEX { Size: if zero_size { 0 } else { size_of::<D3DDISPLAYMODEEX>() as u32 }, ..Default::default() }
}

pub(super) fn raw_parameters(params: PresentParameters, window: HWND) -> D3DPRESENT_PARAMETERS {
    D3DPRESENT_PARAMETERS {
        BackBufferWidth: params.width,
        BackBufferHeight: params.height,
        BackBufferFormat: params.format.cross(),
        BackBufferCount: params.count,
        MultiSampleType: params.multisample.cross(),
        MultiSampleQuality: params.quality,
        SwapEffect: params.swap_effect.cross(),
        hDeviceWindow: window,
        Windowed: params.windowed.cross(),
        EnableAutoDepthStencil: params.auto_depth.cross(),
        AutoDepthStencilFormat: params.depth_format.cross(),
        Flags: params.flags.0,
        FullScreen_RefreshRateInHz: params.refresh_hz,
        PresentationInterval: params.interval.0,
    }
}

pub(super) fn parameters(raw: &D3DPRESENT_PARAMETERS, window: WindowId) -> PresentParameters {
    PresentParameters {
        width: raw.BackBufferWidth,
        height: raw.BackBufferHeight,
        format: raw.BackBufferFormat.cross(),
        count: raw.BackBufferCount,
        multisample: raw.MultiSampleType.cross(),
        quality: raw.MultiSampleQuality,
        swap_effect: raw.SwapEffect.cross(),
        window,
        windowed: raw.Windowed.as_bool(),
        auto_depth: raw.EnableAutoDepthStencil.as_bool(),
        depth_format: raw.AutoDepthStencilFormat.cross(),
        flags: PresentFlags(raw.Flags),
        refresh_hz: raw.FullScreen_RefreshRateInHz,
        interval: Interval(raw.PresentationInterval),
    }
}

/// An `RGNDATA`: a header of eight words, then the rectangles.
pub(super) struct RegionData(Vec<i32>);

impl RegionData {
    pub(super) fn new(region: &Region) -> Self {
        let (size, kind) = if region.malformed { (0, 0) } else { (size_of::<RGNDATAHEADER>(), RDH_RECTANGLES) };
        let count = region.rects.len();
        let header = [size as i32, kind as i32, count as i32, (count * size_of::<RECT>()) as i32];
        let bounds = region.rects.iter().copied().reduce(Rect::hull).unwrap_or_default();
        let rects =
            [&bounds].into_iter().chain(&region.rects).map(|rect| [rect.left, rect.top, rect.right, rect.bottom]);
        Self([header].into_iter().chain(rects).flatten().collect())
    }

    pub(super) fn pointer(region: Option<&Self>) -> *const RGNDATA {
        region.map_or(ptr::null(), |region| region.0.as_ptr().cast())
    }
}

/// An interface's IID. A number without a name gives one that nothing has.
pub(super) fn iid(interface: Interface) -> GUID {
    match interface {
        Interface::IUnknown => IUnknown::IID,
        Interface::IDirect3D9 => IDirect3D9::IID,
        Interface::IDirect3D9Ex => IDirect3D9Ex::IID,
        Interface::IDirect3DDevice9 => IDirect3DDevice9::IID,
        Interface::IDirect3DDevice9Ex => IDirect3DDevice9Ex::IID,
        Interface::IDirect3DSwapChain9 => IDirect3DSwapChain9::IID,
        Interface::IDirect3DSwapChain9Ex => IDirect3DSwapChain9Ex::IID,
        Interface::IDirect3DSurface9 => IDirect3DSurface9::IID,
        Interface::IDirect3DBaseTexture9 => IDirect3DBaseTexture9::IID,
        Interface::IDirect3DTexture9 => IDirect3DTexture9::IID,
        _ => GUID::zeroed(),
    }
}
