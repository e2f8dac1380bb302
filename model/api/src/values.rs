//! The small values and structures that calls pass.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::fields::record;
use crate::{
    Field, Format, Interval, MultiSample, Pool, PresentExFlags, PresentFlags, Rect, ResourceType, ScanLineOrdering,
    Size, SwapEffect, Usage, Visitor,
};

/// The caller's name for an interface pointer: a pointer variable.
///
/// The caller picks the number. A call that gives out an object binds its `out` handle to it, or to NULL when it fails;
/// a handle can be bound again. References belong to objects, not handles, so several handles may name one object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Handle(pub u32);

impl Handle {
    /// The null pointer. It is never bound.
    pub const NULL: Self = Self(0);
}

/// The caller's name for an `HWND`. One that was never created is an invalid window, like a destroyed one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct WindowId(pub u32);

impl WindowId {
    /// The null window.
    pub const NULL: Self = Self(0);

    /// This window, or `other` if this one is NULL.
    pub const fn or(self, other: Self) -> Self {
        if self.0 == 0 { other } else { self }
    }
}

/// A `D3DCOLOR`: `0xAARRGGBB`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Color(pub u32);

/// An `f32` that compares and hashes by its bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Float(u32);

impl Float {
    /// Wraps `value`.
    pub const fn new(value: f32) -> Self {
        Self(value.to_bits())
    }

    /// The value.
    pub const fn get(self) -> f32 {
        f32::from_bits(self.0)
    }
}

record! {
    /// `D3DPRESENT_PARAMETERS`.
    PresentParameters {
        width "BackBufferWidth": u32,
        height "BackBufferHeight": u32,
        format "BackBufferFormat": Format,
        count "BackBufferCount": u32,
        multisample "MultiSampleType": MultiSample,
        quality "MultiSampleQuality": u32,
        swap_effect "SwapEffect": SwapEffect,
        window "hDeviceWindow": WindowId,
        windowed "Windowed": bool,
        auto_depth "EnableAutoDepthStencil": bool,
        depth_format "AutoDepthStencilFormat": Format,
        flags "Flags": PresentFlags,
        refresh_hz "FullScreen_RefreshRateInHz": u32,
        interval "PresentationInterval": Interval,
    }
}

impl PresentParameters {
    /// The back buffer's size.
    pub const fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

record! {
    /// `D3DDISPLAYMODEEX`, whose `Size` is always right. A `D3DDISPLAYMODE` leaves the ordering `UNKNOWN`.
    DisplayMode {
        width "Width": u32,
        height "Height": u32,
        refresh_hz "RefreshRate": u32,
        format "Format": Format,
        ordering "ScanLineOrdering": ScanLineOrdering,
    }
}

impl DisplayMode {
    /// A progressive mode.
    pub const fn new(width: u32, height: u32, refresh_hz: u32, format: Format) -> Self {
        Self { width, height, refresh_hz, format, ordering: ScanLineOrdering::PROGRESSIVE }
    }

    /// Width and height.
    pub const fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

record! {
    /// `D3DSURFACE_DESC`.
    SurfaceDesc {
        format "Format": Format,
        kind "Type": ResourceType,
        usage "Usage": Usage,
        pool "Pool": Pool,
        multisample "MultiSampleType": MultiSample,
        quality "MultiSampleQuality": u32,
        width "Width": u32,
        height "Height": u32,
    }
}

impl SurfaceDesc {
    /// Width and height.
    pub const fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

record! {
    /// `D3DVIEWPORT9`.
    Viewport {
        x "X": u32,
        y "Y": u32,
        width "Width": u32,
        height "Height": u32,
        min_z "MinZ": Float,
        max_z "MaxZ": Float,
    }
}

record! {
    /// `D3DPRESENTSTATS`, less the unused `SyncGPUTime`.
    PresentStats {
        present_count "PresentCount": u32,
        present_refresh "PresentRefreshCount": u32,
        sync_refresh "SyncRefreshCount": u32,
        sync_time "SyncQPCTime": u64,
    }
}

/// The arguments that every present call takes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PresentArgs {
    /// `pSourceRect`.
    pub source: Option<Rect>,
    /// `pDestRect`.
    pub dest: Option<Rect>,
    /// `hDestWindowOverride`.
    pub window: WindowId,
    /// `pDirtyRegion`.
    pub dirty: Option<Region>,
    /// `dwFlags`. A device's plain `Present` has no such argument, and ignores this.
    pub flags: PresentExFlags,
}

impl Field for PresentArgs {
    fn visit(&mut self, _: &'static str, visitor: &mut Visitor<'_>) {
        self.source.visit("pSourceRect", visitor);
        self.dest.visit("pDestRect", visitor);
        self.window.visit("hDestWindowOverride", visitor);
        self.dirty.visit("pDirtyRegion", visitor);
        self.flags.visit("dwFlags", visitor);
    }
}

record! {
    /// The arguments that every surface creator starts with.
    SurfaceShape {
        width "Width": u32,
        height "Height": u32,
        format "Format": Format,
    }
}

impl SurfaceShape {
    /// Width and height.
    pub const fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

record! {
    /// How a render target or depth-stencil surface is multisampled.
    Sampling {
        multisample "MultiSample": MultiSample,
        quality "MultisampleQuality": u32,
    }
}

/// An `RGNDATA`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Region {
    /// Its rectangles, which may overlap or be empty, as a program's may.
    pub rects: Vec<Rect>,
    /// Whether its header is wrong: `dwSize` and `iType` are 0.
    pub malformed: bool,
}

/// A `D3DGAMMARAMP`: the red, green and blue tables.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "Vec<u16>", try_from = "Vec<u16>")]
pub struct GammaRamp(pub Arc<[[u16; 256]; 3]>);

impl GammaRamp {
    /// The ramp whose entry is `entry(channel, index)`, with red as channel 0.
    pub fn from_fn(entry: impl Fn(usize, u8) -> u16) -> Self {
        Self(Arc::new(std::array::from_fn(|channel| std::array::from_fn(|index| entry(channel, index as u8)))))
    }
}

impl Default for GammaRamp {
    /// The identity.
    fn default() -> Self {
        Self::from_fn(|_, index| u16::from(index) * 257)
    }
}

impl From<GammaRamp> for Vec<u16> {
    fn from(ramp: GammaRamp) -> Self {
        ramp.0.as_flattened().to_vec()
    }
}

impl TryFrom<Vec<u16>> for GammaRamp {
    type Error = &'static str;

    fn try_from(entries: Vec<u16>) -> Result<Self, Self::Error> {
        let ramp = || Self::from_fn(|channel, index| entries[channel * 256 + usize::from(index)]);
        (entries.len() == 768).then(ramp).ok_or("a gamma ramp has 768 entries")
    }
}
