//! What reflection cannot tell: which interface has a method, and where its outputs stand among its arguments.

use flipcheck_api::{Interface, Method};

/// The C type of a pointer variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Kind {
    base: &'static str,
    /// Whether it comes from `Direct3DCreate9Ex`.
    is_ex: bool,
}

const D3D: &str = "IDirect3D9";
const DEVICE: &str = "IDirect3DDevice9";
const CHAIN: &str = "IDirect3DSwapChain9";
const SURFACE: &str = "IDirect3DSurface9";
const TEXTURE: &str = "IDirect3DTexture9";
const RESOURCE: &str = "IDirect3DResource9";
const QUERY: &str = "IDirect3DQuery9";
const BLOCK: &str = "IDirect3DStateBlock9";
const UNKNOWN: &str = "IUnknown";

/// Interfaces, methods, and the C arguments after `this`.
///
/// `...` is every field that is not in a structure, `{Name}` is one field, and `{out}` is where the object goes.
const SIGNATURES: &[(&[&str], &str, &str)] = &[
    (&[UNKNOWN], "AddRef Release", ""),
    (&[UNKNOWN], "QueryInterface", "&{riid}, {out}"),
    (&[CHAIN, SURFACE, TEXTURE, RESOURCE, QUERY, BLOCK], "GetDevice", "{out}"),
    (
        &[D3D],
        "GetAdapterCount GetAdapterModeCount CheckDeviceType CheckDeviceFormat CheckDeviceFormatConversion",
        "...",
    ),
    (&[D3D], "GetDeviceCaps", "..., &caps"),
    (&[D3D], "GetAdapterDisplayMode EnumAdapterModes", "..., &mode"),
    (&[D3D], "CheckDeviceMultiSampleType", "..., (void *)&count"),
    (&[D3D], "CreateDevice", "..., &pp, {out}"),
    (
        &["IDirect3D9Ex"],
        "CreateDeviceEx",
        "{Adapter}, {DeviceType}, {hFocusWindow}, {BehaviorFlags}, &pp, {pFullscreenDisplayMode}, {out}",
    ),
    (&["IDirect3D9Ex"], "GetAdapterDisplayModeEx", "{Adapter}, blank_mode({ZeroSize}), &rotation"),
    (&["IDirect3D9Ex"], "GetAdapterModeCountEx", "{Adapter}, filter({Format}, {ScanLineOrdering})"),
    (
        &["IDirect3D9Ex"],
        "EnumAdapterModesEx",
        "{Adapter}, filter({Format}, {ScanLineOrdering}), {Mode}, blank_mode(FALSE)",
    ),
    (
        &[DEVICE],
        "TestCooperativeLevel SetDialogBoxMode GetNumberOfSwapChains GetFrontBufferData SetGammaRamp SetRenderTarget \
         SetDepthStencilSurface SetScissorRect SetRenderState BeginScene EndScene ColorFill StretchRect GetRenderTargetData",
        "...",
    ),
    (
        &[DEVICE],
        "GetDirect3D GetSwapChain GetBackBuffer GetRenderTarget GetDepthStencilSurface CreateStateBlock CreateQuery",
        "..., {out}",
    ),
    (&[DEVICE], "GetDeviceCaps", "&caps"),
    (&[DEVICE], "ValidateDevice GetRenderState", "..., &count"),
    (&[DEVICE], "Reset", "&pp"),
    (&[DEVICE], "CreateAdditionalSwapChain", "&pp, {out}"),
    (&[DEVICE], "Present", "{pSourceRect}, {pDestRect}, {hDestWindowOverride}, {pDirtyRegion}"),
    (&[DEVICE], "GetDisplayMode", "..., &mode"),
    (&[DEVICE], "GetRasterStatus", "..., &raster"),
    (&[DEVICE], "GetGammaRamp", "..., &ramp"),
    (&[DEVICE], "SetViewport GetViewport", "&viewport"),
    (&[DEVICE], "GetScissorRect", "&scissor"),
    (&[DEVICE], "Clear", "{Count}, {pRects}, {Flags}, {Color}, {Z}, {Stencil}"),
    (&[DEVICE], "UpdateSurface", "{pSourceSurface}, {pSourceRect}, {pDestinationSurface}, &(POINT){{pDestPoint}}"),
    (
        &[DEVICE],
        "CreateRenderTarget CreateDepthStencilSurface CreateOffscreenPlainSurface",
        "..., {out}, {pSharedHandle}",
    ),
    (&[DEVICE], "CreateTexture", "{Width}, {Height}, {Levels}, {Usage}, {Format}, {Pool}, {out}, NULL"),
    (&[DEVICE], "CreateVolumeTexture", "{Width}, {Height}, {Depth}, {Levels}, {Usage}, {Format}, {Pool}, {out}, NULL"),
    (&[DEVICE], "CreateCubeTexture CreateVertexBuffer CreateIndexBuffer", "..., {out}, NULL"),
    (&["IDirect3DDevice9Ex"], "CheckDeviceState PresentEx SetMaximumFrameLatency WaitForVBlank", "..."),
    (&["IDirect3DDevice9Ex"], "ResetEx", "&pp, ..."),
    (&["IDirect3DDevice9Ex"], "GetMaximumFrameLatency", "(void *)&count"),
    (&["IDirect3DDevice9Ex"], "GetDisplayModeEx", "{iSwapChain}, blank_mode({ZeroSize}), &rotation"),
    (
        &["IDirect3DDevice9Ex"],
        "CreateRenderTargetEx CreateDepthStencilSurfaceEx CreateOffscreenPlainSurfaceEx",
        "..., {out}, {pSharedHandle}, {Usage}",
    ),
    (&[CHAIN], "Present", "..."),
    (&[CHAIN], "GetBackBuffer", "{iBackBuffer}, {Type}, {out}"),
    (&[CHAIN], "GetPresentParameters", "&pp"),
    (&[CHAIN], "GetFrontBufferData", "{pDestSurface}"),
    (&[CHAIN], "GetDisplayMode", "&mode"),
    (&[CHAIN], "GetRasterStatus", "&raster"),
    (&["IDirect3DSwapChain9Ex"], "GetDisplayModeEx", "blank_mode({ZeroSize}), &rotation"),
    (&["IDirect3DSwapChain9Ex"], "GetLastPresentCount", "(void *)&count"),
    (&["IDirect3DSwapChain9Ex"], "GetPresentStats", "&stats"),
    (&[SURFACE], "GetContainer", "&{riid}, {out}"),
    (&[SURFACE], "GetDesc", "&desc"),
    (&[TEXTURE], "GetSurfaceLevel", "..., {out}"),
    (&[QUERY], "GetData", "NULL, 0, D3DGETDATA_FLUSH"),
];

/// Methods that go through a function of the support code, because it keeps their state.
const WRAPPED: &[(&str, &str, &str)] = &[
    (SURFACE, "LockRect", "lock_rect({this}, ...)"),
    (SURFACE, "UnlockRect", "unlock_rect({this})"),
    (SURFACE, "Write", "write_locked({this}, ...)"),
    (SURFACE, "Read", "read_locked({this})"),
    (SURFACE, "GetDC", "{this}->lpVtbl->GetDC({this}, &state_of({this})->dc)"),
    (SURFACE, "ReleaseDC", "{this}->lpVtbl->ReleaseDC({this}, state_of({this})->dc)"),
    (DEVICE, "DrawPrimitive", "draw((void *){this})"),
];

impl Kind {
    pub(super) const ANY: Self = Self { base: UNKNOWN, is_ex: false };

    pub(super) fn c_type(self) -> String {
        let has_ex = self.is_ex && [D3D, DEVICE, CHAIN].contains(&self.base);
        format!("{}{}", self.base, if has_ex { "Ex" } else { "" })
    }

    pub(super) fn is_surface(self) -> bool {
        self.base == SURFACE
    }

    /// The C expression that calls a method, if this kind of object has it.
    pub(super) fn template(self, method: &str) -> Option<String> {
        let is = |interface: &&str| [UNKNOWN, self.base, &self.c_type()].contains(interface);
        let wrapped = WRAPPED.iter().find(|(interface, name, _)| is(interface) && *name == method);
        wrapped.map(|(_, _, call)| (*call).to_owned()).or_else(|| {
            let has = |names: &str| names.split_whitespace().any(|name| name == method);
            let (_, _, arguments) =
                SIGNATURES.iter().find(|(interfaces, names, _)| interfaces.iter().any(is) && has(names))?;
            Some(format!("{{this}}->lpVtbl->{method}({{this}}, {arguments})"))
        })
    }

    /// What `method` gives out when it is called on this.
    pub(super) fn given_by(self, method: &Method) -> Self {
        let base = match method {
            Method::Direct3DCreate9 { .. } => return Self { base: D3D, is_ex: false },
            Method::Direct3DCreate9Ex { .. } => return Self { base: D3D, is_ex: true },
            Method::QueryInterface { .. } if self.base != UNKNOWN => self.base,
            Method::QueryInterface { interface } | Method::GetContainer { interface } => match *interface {
                Interface::IDirect3DDevice9 | Interface::IDirect3DDevice9Ex => DEVICE,
                Interface::IDirect3DSwapChain9 | Interface::IDirect3DSwapChain9Ex => CHAIN,
                Interface::IDirect3DBaseTexture9 | Interface::IDirect3DTexture9 => TEXTURE,
                _ => UNKNOWN,
            },
            Method::GetDirect3D => D3D,
            Method::GetDevice | Method::CreateDevice { .. } | Method::CreateDeviceEx { .. } => DEVICE,
            Method::GetSwapChain { .. } | Method::CreateAdditionalSwapChain { .. } => CHAIN,
            Method::CreateTexture { .. } => TEXTURE,
            Method::CreateQuery { .. } => QUERY,
            Method::CreateStateBlock { .. } => BLOCK,
            Method::CreateCubeTexture { .. }
            | Method::CreateVolumeTexture { .. }
            | Method::CreateVertexBuffer { .. }
            | Method::CreateIndexBuffer { .. } => RESOURCE,
            _ => SURFACE,
        };
        Self { base, ..self }
    }
}
