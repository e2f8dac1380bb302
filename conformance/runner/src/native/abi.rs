//! Between the shared words and the SDK's types.

use std::ffi::c_void;
use std::ptr;

pub(super) use flipcheck_api::sdk::{iid, parameters, raw_parameters};
use flipcheck_api::*;
use windows::Win32::Foundation::{HWND, RECT};
use windows::Win32::Graphics::Direct3D9::*;
use windows::Win32::Graphics::Gdi::{HDC, RDH_RECTANGLES, RGNDATA, RGNDATAHEADER};
use windows::core::{BOOL, HRESULT};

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
    (into: $($type:ty = $other:ty),*) => { crossings!($([] $type => $other, |value| value.into();)*); };
    (both: $($type:ty = $other:ty),*) => { crossings!(into: $($type = $other, $other = $type),*); };
}

crossings!(same: (), u32, HWND, HDC, D3DBACKBUFFER_TYPE, D3DPRIMITIVETYPE);
crossings!(flags: Behavior, ClearFlags, Color, LockFlags, PresentExFlags, Usage);
crossings!(into: bool = BOOL, D3DDISPLAYMODE = DisplayMode, D3DPRESENTSTATS = PresentStats);
crossings!(both:
    DeviceType = D3DDEVTYPE, Filter = D3DTEXTUREFILTERTYPE, Format = D3DFORMAT, HResult = HRESULT,
    MultiSample = D3DMULTISAMPLE_TYPE, Pool = D3DPOOL, QueryType = D3DQUERYTYPE, RenderState = D3DRENDERSTATETYPE,
    ResourceType = D3DRESOURCETYPE, Rotation = D3DDISPLAYROTATION, ScanLineOrdering = D3DSCANLINEORDERING,
    StateBlockType = D3DSTATEBLOCKTYPE, Rect = RECT, DisplayMode = D3DDISPLAYMODEEX, SurfaceDesc = D3DSURFACE_DESC,
    Viewport = D3DVIEWPORT9
);
crossings! {
    [] Float => f32, |value| value.get();
    [T] *const T => *const T, |pointer| pointer;
    [T] *mut T => *mut T, |pointer| pointer;
    [T] &mut T => *mut T, |place| place;
    [T] Option<&T> => *const T, |value| value.map_or(ptr::null(), ptr::from_ref);
    [T] Option<&mut T> => *mut T, |place| place.map_or(ptr::null_mut(), ptr::from_mut);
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
