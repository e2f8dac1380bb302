//! The calls of the API.

use serde::{Deserialize, Serialize};

use crate::fields::reflected;
use crate::{
    Behavior, ChannelType, ClearFlags, Color, DeviceType, DisplayMode, Filter, Float, Format, GammaRamp, Handle,
    Interface, LockFlags, MultiSample, Pattern, Point, Pool, PresentArgs, PresentParameters, Process, QueryType, Rect,
    RenderState, ResourceType, Sampling, ScanLineOrdering, StateBlockType, SurfaceShape, Usage, Viewport, WindowId,
};

/// `D3D_SDK_VERSION`.
pub const SDK_VERSION: u32 = 32;

/// One call: `out = this.method(...)`.
///
/// A method that `this` does not have (a device's on a surface, a 9Ex one on a plain object) gives `E_NOINTERFACE`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Call {
    /// The object called: NULL for the two `Direct3DCreate9` functions.
    pub this: Handle,
    /// What is called, with its arguments.
    pub method: Method,
    /// Receives the object, where [`Method::gives_object`]. NULL passes a null output pointer.
    pub out: Handle,
}

impl Call {
    /// A call that gives out no object.
    pub const fn new(this: Handle, method: Method) -> Self {
        Self { this, method, out: Handle::NULL }
    }

    /// A call whose object goes to `out`.
    pub const fn giving(out: Handle, this: Handle, method: Method) -> Self {
        Self { this, method, out }
    }
}

reflected! {
    /// A function or method with its input arguments.
    ///
    /// A method that both devices and swap chains have is one variant; a chain ignores `iSwapChain`. One that returns
    /// no `HRESULT` replies `D3D_OK`. Each names its [`Output`](crate::Output) on success, if it has one.
    Method {
        /// A NULL return is replied as `D3DERR_NOTAVAILABLE`.
        Direct3DCreate9 { sdk_version "SDKVersion": u32 = SDK_VERSION },
        Direct3DCreate9Ex { sdk_version "SDKVersion": u32 = SDK_VERSION },

        /// Gives `Count`.
        AddRef,
        /// Gives `Count`.
        Release,
        QueryInterface { interface "riid": Interface },
        /// Not in the API: compares the two pointers. Gives `Same`.
        IsSame { other "pOther": Handle },
        GetContainer { interface "riid": Interface },
        GetDevice,
        GetDirect3D,

        /// Gives `Count`.
        GetAdapterCount,
        /// A device has it too, and ignores both arguments. Gives `Caps`.
        GetDeviceCaps { adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL },
        /// Gives `Mode`.
        GetAdapterDisplayMode { adapter "Adapter": u32 },
        /// `ZeroSize` leaves the structure's `Size` 0. Gives `ModeEx`.
        GetAdapterDisplayModeEx { adapter "Adapter": u32, zero_size "ZeroSize": bool },
        /// Gives `Count`.
        GetAdapterModeCount { adapter "Adapter": u32, format "Format": Format },
        /// Gives `Count`.
        GetAdapterModeCountEx { adapter "Adapter": u32, format "Format": Format, ordering "ScanLineOrdering": ScanLineOrdering },
        /// Gives `Mode`.
        EnumAdapterModes { adapter "Adapter": u32, format "Format": Format, index "Mode": u32 },
        /// Gives `Mode`.
        EnumAdapterModesEx {
            adapter "Adapter": u32, format "Format": Format, ordering "ScanLineOrdering": ScanLineOrdering, index "Mode": u32,
        },
        CheckDeviceType {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL,
            display "AdapterFormat": Format, back_buffer "BackBufferFormat": Format, windowed "bWindowed": bool,
        },
        CheckDeviceFormat {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL,
            display "AdapterFormat": Format, usage "Usage": Usage, kind "RType": ResourceType, format "CheckFormat": Format,
        },
        /// Gives `Count`, the quality levels, on failure too if it was written.
        CheckDeviceMultiSampleType {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL,
            format "SurfaceFormat": Format, windowed "Windowed": bool, multisample "MultiSampleType": MultiSample,
        },
        CheckDeviceFormatConversion {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL,
            source "SourceFormat": Format, target "TargetFormat": Format,
        },
        /// For the current mode and rotation. Gives `OverlayCaps`.
        CheckDeviceOverlayType {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL,
            width "OverlayWidth": u32, height "OverlayHeight": u32, format "OverlayFormat": Format,
        },
        /// Gives `Parameters`, on failure too.
        CreateDevice {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL, focus "hFocusWindow": WindowId,
            behavior "BehaviorFlags": Behavior = Behavior::HARDWARE_VERTEXPROCESSING,
            params "pPresentationParameters": PresentParameters,
        },
        /// Gives `Parameters`, on failure too.
        CreateDeviceEx {
            adapter "Adapter": u32, device_type "DeviceType": DeviceType = DeviceType::HAL, focus "hFocusWindow": WindowId,
            behavior "BehaviorFlags": Behavior = Behavior::HARDWARE_VERTEXPROCESSING,
            params "pPresentationParameters": PresentParameters, mode "pFullscreenDisplayMode": Option<DisplayMode>,
        },

        TestCooperativeLevel,
        CheckDeviceState { window "hDestinationWindow": WindowId },
        ValidateDevice,
        /// Gives `Parameters`, on failure too.
        Reset { params "pPresentationParameters": PresentParameters },
        /// Gives `Parameters`, on failure too.
        ResetEx { params "pPresentationParameters": PresentParameters, mode "pFullscreenDisplayMode": Option<DisplayMode> },
        SetDialogBoxMode { enable "bEnableDialogs": bool },

        Present { args "arguments": PresentArgs },
        PresentEx { args "arguments": PresentArgs },
        /// Gives `Parameters`, on failure too.
        CreateAdditionalSwapChain { params "pPresentationParameters": PresentParameters },
        GetSwapChain { chain "iSwapChain": u32 },
        /// Gives `Count`.
        GetNumberOfSwapChains,
        /// On failure, gives `Cleared` if it wrote NULL.
        GetBackBuffer { chain "iSwapChain": u32, index "iBackBuffer": u32, stereo "Type": u32 },
        /// Gives `Parameters`.
        GetPresentParameters,
        GetFrontBufferData { chain "iSwapChain": u32, dest "pDestSurface": Handle },
        /// Gives `Mode`.
        GetDisplayMode { chain "iSwapChain": u32 },
        /// `ZeroSize` leaves the structure's `Size` 0. Gives `ModeEx`.
        GetDisplayModeEx { chain "iSwapChain": u32, zero_size "ZeroSize": bool },
        SetGammaRamp { chain "iSwapChain": u32, flags "Flags": u32, ramp "pRamp": GammaRamp },
        /// Gives `Ramp`, if it wrote one.
        GetGammaRamp { chain "iSwapChain": u32 },

        SetMaximumFrameLatency { latency "MaxLatency": u32 },
        /// Gives `Count`.
        GetMaximumFrameLatency,
        WaitForVBlank { chain "iSwapChain": u32 },
        /// Gives `Raster`.
        GetRasterStatus { chain "iSwapChain": u32 },
        /// Gives `Count`.
        GetLastPresentCount,
        /// Gives `Stats`.
        GetPresentStats,

        /// `pSharedHandle` says whether that pointer is given; it points to NULL.
        CreateRenderTarget {
            shape "shape": SurfaceShape, sampling "sampling": Sampling, lockable "Lockable": bool, shared "pSharedHandle": bool,
        },
        CreateRenderTargetEx {
            shape "shape": SurfaceShape, sampling "sampling": Sampling, lockable "Lockable": bool, shared "pSharedHandle": bool,
            usage "Usage": Usage,
        },
        CreateDepthStencilSurface {
            shape "shape": SurfaceShape, sampling "sampling": Sampling, discard "Discard": bool, shared "pSharedHandle": bool,
        },
        CreateDepthStencilSurfaceEx {
            shape "shape": SurfaceShape, sampling "sampling": Sampling, discard "Discard": bool, shared "pSharedHandle": bool,
            usage "Usage": Usage,
        },
        CreateOffscreenPlainSurface { shape "shape": SurfaceShape, pool "Pool": Pool, shared "pSharedHandle": bool },
        CreateOffscreenPlainSurfaceEx {
            shape "shape": SurfaceShape, pool "Pool": Pool, shared "pSharedHandle": bool, usage "Usage": Usage,
        },
        CreateTexture { shape "shape": SurfaceShape, levels "Levels": u32, usage "Usage": Usage, pool "Pool": Pool },
        CreateCubeTexture {
            edge "EdgeLength": u32, levels "Levels": u32, usage "Usage": Usage, format "Format": Format, pool "Pool": Pool,
        },
        CreateVolumeTexture {
            shape "shape": SurfaceShape, depth "Depth": u32, levels "Levels": u32, usage "Usage": Usage, pool "Pool": Pool,
        },
        CreateVertexBuffer { length "Length": u32, usage "Usage": Usage, fvf "FVF": u32, pool "Pool": Pool },
        CreateIndexBuffer { length "Length": u32, usage "Usage": Usage, format "Format": Format, pool "Pool": Pool },
        CreateStateBlock { kind "Type": StateBlockType },
        CreateQuery { kind "Type": QueryType },
        /// A query's `GetData` with `D3DGETDATA_FLUSH` and no buffer.
        GetData,
        /// A level shares its texture's reference count.
        GetSurfaceLevel { level "Level": u32 },

        SetRenderTarget { index "RenderTargetIndex": u32, surface "pRenderTarget": Handle },
        /// On failure, gives `Cleared` if it wrote NULL.
        GetRenderTarget { index "RenderTargetIndex": u32 },
        SetDepthStencilSurface { surface "pNewZStencil": Handle },
        /// On failure, gives `Cleared` if it wrote NULL.
        GetDepthStencilSurface,
        SetViewport { viewport "pViewport": Viewport },
        /// Gives `Viewport`.
        GetViewport,
        SetScissorRect { rect "pRect": Option<Rect> },
        /// Gives `Scissor`.
        GetScissorRect,
        SetRenderState { state "State": RenderState, value "Value": u32 },
        /// Gives `Count`, the value.
        GetRenderState { state "State": RenderState },
        BeginScene,
        EndScene,
        /// Stands for every drawing call. It writes contents that are defined, but that nobody predicts.
        DrawPrimitive,

        /// `Count` is the length of `pRects`, or 0 for NULL; `WrongCount` makes it 0 with a list and 1 without.
        Clear {
            rects "pRects": Option<Vec<Rect>>, flags "Flags": ClearFlags, color "Color": Color, z "Z": Float,
            stencil "Stencil": u32, wrong_count "WrongCount": bool,
        },
        ColorFill { surface "pSurface": Handle, rect "pRect": Option<Rect>, color "color": Color },
        StretchRect {
            source "pSourceSurface": Handle, source_rect "pSourceRect": Option<Rect>,
            dest "pDestSurface": Handle, dest_rect "pDestRect": Option<Rect>, filter "Filter": Filter,
        },
        UpdateSurface {
            source "pSourceSurface": Handle, source_rect "pSourceRect": Option<Rect>,
            dest "pDestinationSurface": Handle, dest_point "pDestPoint": Point,
        },
        GetRenderTargetData { source "pRenderTarget": Handle, dest "pDestSurface": Handle },

        /// Gives `Desc`.
        GetDesc,
        /// Gives `Locked`; on failure, `Cleared` if it zeroed the structure.
        LockRect { rect "pRect": Option<Rect>, flags "Flags": LockFlags },
        UnlockRect,
        /// Not in the API: the caller writes the whole locked rectangle. `D3DERR_INVALIDCALL` when nothing is locked,
        /// or when the rectangle is not inside the surface or splits a YUV block.
        Write { pattern "Bytes": Pattern },
        /// Not in the API: the caller reads the whole locked rectangle, and is refused as `Write` is. Gives `Pixels`.
        Read,
        GetDC,
        ReleaseDC,

        /// Gives a channel that is already authenticated and initialised.
        CreateAuthenticatedChannel { kind "ChannelType": ChannelType },
        /// The channel's `D3DAUTHENTICATEDCONFIGURE_SHAREDRESOURCE` command.
        ConfigureSharedResource { process "ProcessIdentifierType": Process, allow "AllowAccess": bool },
    }
}

impl Method {
    /// Whether the call gives out an object, to [`Call::out`].
    pub fn gives_object(&self) -> bool {
        let gets_object = matches!(
            self,
            Self::QueryInterface { .. }
                | Self::GetContainer { .. }
                | Self::GetDevice
                | Self::GetDirect3D
                | Self::GetSwapChain { .. }
                | Self::GetBackBuffer { .. }
                | Self::GetSurfaceLevel { .. }
                | Self::GetRenderTarget { .. }
                | Self::GetDepthStencilSurface
        );
        gets_object || self.is_function() || self.name().starts_with("Create")
    }

    /// Whether it is a free function, called on no object.
    pub const fn is_function(&self) -> bool {
        matches!(self, Self::Direct3DCreate9 { .. } | Self::Direct3DCreate9Ex { .. })
    }
}
