//! Between these words and the Windows SDK's types, for the code on either side of a real `d3d9.dll`.

use std::ffi::c_void;

use windows::Win32::Foundation::{HWND, RECT};
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::{GUID, HRESULT, IUnknown, IUnknown_Vtbl, Interface as _};

use crate::*;

macro_rules! enums {
    ($($ours:ident = $theirs:ident),*) => {$(
        impl From<$ours> for $theirs {
            fn from(value: $ours) -> Self {
                Self(value.0 as _)
            }
        }
        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                Self(value.0 as _)
            }
        }
    )*};
}

/// `From` both ways, for structures whose fields pair off.
macro_rules! structures {
    ($($ours:ident = $theirs:ident { $($field:ident $(as $wrap:expr, $unwrap:expr)? => $name:ident),* })*) => {$(
        impl From<$ours> for $theirs {
            fn from(value: $ours) -> Self {
                Self { $($name: structures!(@convert value.$field $(, $unwrap)?)),* }
            }
        }
        impl From<$theirs> for $ours {
            fn from(value: $theirs) -> Self {
                Self { $($field: structures!(@convert value.$name $(, $wrap)?)),* }
            }
        }
    )*};
    (@convert $value:expr) => { $value.into() };
    (@convert $value:expr, $function:expr) => { $function($value) };
}

enums!(
    DeviceType = D3DDEVTYPE,
    Filter = D3DTEXTUREFILTERTYPE,
    Format = D3DFORMAT,
    HResult = HRESULT,
    MultiSample = D3DMULTISAMPLE_TYPE,
    Pool = D3DPOOL,
    QueryType = D3DQUERYTYPE,
    RenderState = D3DRENDERSTATETYPE,
    ResourceType = D3DRESOURCETYPE,
    Rotation = D3DDISPLAYROTATION,
    ScanLineOrdering = D3DSCANLINEORDERING,
    StateBlockType = D3DSTATEBLOCKTYPE,
    SwapEffect = D3DSWAPEFFECT
);

structures! {
    Rect = RECT { left => left, top => top, right => right, bottom => bottom }
    Rect = D3DRECT { left => x1, top => y1, right => x2, bottom => y2 }
    Viewport = D3DVIEWPORT9 {
        x => X, y => Y, width => Width, height => Height,
        min_z as Float::new, Float::get => MinZ, max_z as Float::new, Float::get => MaxZ
    }
    SurfaceDesc = D3DSURFACE_DESC {
        format => Format, kind => Type, usage as Usage, |usage: Usage| usage.0 => Usage, pool => Pool,
        multisample => MultiSampleType, quality => MultiSampleQuality, width => Width, height => Height
    }
}

impl From<D3DDISPLAYMODE> for DisplayMode {
    fn from(mode: D3DDISPLAYMODE) -> Self {
        let ordering = ScanLineOrdering::UNKNOWN;
        Self { ordering, ..Self::new(mode.Width, mode.Height, mode.RefreshRate, mode.Format.into()) }
    }
}

impl From<DisplayMode> for D3DDISPLAYMODE {
    fn from(mode: DisplayMode) -> Self {
        Self { Width: mode.width, Height: mode.height, RefreshRate: mode.refresh_hz, Format: mode.format.into() }
    }
}

impl From<D3DDISPLAYMODEEX> for DisplayMode {
    fn from(mode: D3DDISPLAYMODEEX) -> Self {
        let ordering = mode.ScanLineOrdering.into();
        Self { ordering, ..Self::new(mode.Width, mode.Height, mode.RefreshRate, mode.Format.into()) }
    }
}

impl From<DisplayMode> for D3DDISPLAYMODEEX {
    fn from(mode: DisplayMode) -> Self {
        Self {
            Size: size_of::<Self>() as u32,
            Width: mode.width,
            Height: mode.height,
            RefreshRate: mode.refresh_hz,
            Format: mode.format.into(),
            ScanLineOrdering: mode.ordering.into(),
        }
    }
}

impl From<D3DPRESENTSTATS> for PresentStats {
    fn from(stats: D3DPRESENTSTATS) -> Self {
        Self {
            present_count: stats.PresentCount,
            present_refresh: stats.PresentRefreshCount,
            sync_refresh: stats.SyncRefreshCount,
            sync_time: stats.SyncQPCTime as u64,
        }
    }
}

impl From<PresentStats> for D3DPRESENTSTATS {
    fn from(stats: PresentStats) -> Self {
        Self {
            PresentCount: stats.present_count,
            PresentRefreshCount: stats.present_refresh,
            SyncRefreshCount: stats.sync_refresh,
            SyncQPCTime: stats.sync_time as i64,
            SyncGPUTime: 0,
        }
    }
}

/// The SDK's form of `params`, whose window is `window`.
pub fn raw_parameters(params: PresentParameters, window: HWND) -> D3DPRESENT_PARAMETERS {
    D3DPRESENT_PARAMETERS {
        BackBufferWidth: params.width,
        BackBufferHeight: params.height,
        BackBufferFormat: params.format.into(),
        BackBufferCount: params.count,
        MultiSampleType: params.multisample.into(),
        MultiSampleQuality: params.quality,
        SwapEffect: params.swap_effect.into(),
        hDeviceWindow: window,
        Windowed: params.windowed.into(),
        EnableAutoDepthStencil: params.auto_depth.into(),
        AutoDepthStencilFormat: params.depth_format.into(),
        Flags: params.flags.0,
        FullScreen_RefreshRateInHz: params.refresh_hz,
        PresentationInterval: params.interval.0,
    }
}

/// Our form of `raw`, whose window is `window`.
pub fn parameters(raw: &D3DPRESENT_PARAMETERS, window: WindowId) -> PresentParameters {
    PresentParameters {
        width: raw.BackBufferWidth,
        height: raw.BackBufferHeight,
        format: raw.BackBufferFormat.into(),
        count: raw.BackBufferCount,
        multisample: raw.MultiSampleType.into(),
        quality: raw.MultiSampleQuality,
        swap_effect: raw.SwapEffect.into(),
        window,
        windowed: raw.Windowed.as_bool(),
        auto_depth: raw.EnableAutoDepthStencil.as_bool(),
        depth_format: raw.AutoDepthStencilFormat.into(),
        flags: PresentFlags(raw.Flags),
        refresh_hz: raw.FullScreen_RefreshRateInHz,
        interval: Interval(raw.PresentationInterval),
    }
}

/// Each interface that has a name, with its IID.
pub const IIDS: [(Interface, GUID); 10] = [
    (Interface::IUnknown, IUnknown::IID),
    (Interface::IDirect3D9, IDirect3D9::IID),
    (Interface::IDirect3D9Ex, IDirect3D9Ex::IID),
    (Interface::IDirect3DDevice9, IDirect3DDevice9::IID),
    (Interface::IDirect3DDevice9Ex, IDirect3DDevice9Ex::IID),
    (Interface::IDirect3DSwapChain9, IDirect3DSwapChain9::IID),
    (Interface::IDirect3DSwapChain9Ex, IDirect3DSwapChain9Ex::IID),
    (Interface::IDirect3DSurface9, IDirect3DSurface9::IID),
    (Interface::IDirect3DBaseTexture9, IDirect3DBaseTexture9::IID),
    (Interface::IDirect3DTexture9, IDirect3DTexture9::IID),
];

/// An interface's IID. A number without a name gives one that nothing has.
pub fn iid(interface: Interface) -> GUID {
    IIDS.iter().find(|(named, _)| *named == interface).map_or(GUID::zeroed(), |&(_, iid)| iid)
}

/// The IID of `IDirect3D9ExOverlayExtension`.
pub const OVERLAY_EXTENSION: GUID = GUID::from_u128(0x187a_eb13_aaf5_4c59_876d_e059_088c_0df8);

/// The method table of `IDirect3D9ExOverlayExtension`, which the `windows` crate lacks.
#[repr(C)]
#[allow(non_snake_case, reason = "the SDK's own spelling")]
pub struct OverlayTable {
    /// `IUnknown`.
    pub base__: IUnknown_Vtbl,
    /// Its last argument is a `D3DOVERLAYCAPS`: the caps, and the greatest width and height.
    pub CheckDeviceOverlayType: unsafe extern "system" fn(
        *mut c_void,
        u32,
        D3DDEVTYPE,
        u32,
        u32,
        D3DFORMAT,
        *mut D3DDISPLAYMODEEX,
        D3DDISPLAYROTATION,
        *mut [u32; 3],
    ) -> HRESULT,
}
