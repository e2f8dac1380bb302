//! The SDK's enumerations and flags.

use crate::named::named;

named! {
    /// `D3DPRESENT_PARAMETERS::Flags`.
    flags PresentFlags, "present flag", "D3DPRESENTFLAG_" {
        LOCKABLE_BACKBUFFER = 0x1,
        DISCARD_DEPTHSTENCIL = 0x2,
        DEVICECLIP = 0x4,
        VIDEO = 0x10,
        NOAUTOROTATE = 0x20,
        UNPRUNEDMODE = 0x40,
        OVERLAY_LIMITEDRGB = 0x80,
        OVERLAY_YCbCr_BT709 = 0x100,
        OVERLAY_YCbCr_xvYCC = 0x200,
        RESTRICTED_CONTENT = 0x400,
        RESTRICT_SHARED_RESOURCE_DRIVER = 0x800,
    }
}

named! {
    /// The `dwFlags` of `PresentEx` and of a swap chain's `Present`.
    flags PresentExFlags, "PresentEx flag", "D3DPRESENT_" {
        DONOTWAIT = 0x1,
        LINEAR_CONTENT = 0x2,
        DONOTFLIP = 0x4,
        FLIPRESTART = 0x8,
        VIDEO_RESTRICT_TO_MONITOR = 0x10,
        UPDATEOVERLAYONLY = 0x20,
        HIDEOVERLAY = 0x40,
        UPDATECOLORKEY = 0x80,
        FORCEIMMEDIATE = 0x100,
    }
}

named! {
    /// A presentation interval. The caps join these by `|`.
    flags Interval, "presentation interval", "D3DPRESENT_INTERVAL_" {
        DEFAULT = 0, ONE = 0x1, TWO = 0x2, THREE = 0x4, FOUR = 0x8, IMMEDIATE = 0x8000_0000,
    }
}

named! {
    /// `D3DSWAPEFFECT`.
    enum SwapEffect, "swap effect", "D3DSWAPEFFECT_" { DISCARD = 1, FLIP = 2, COPY = 3, OVERLAY = 4, FLIPEX = 5 }
}

named! {
    /// The `BehaviorFlags` of device creation.
    flags Behavior, "behaviour flag", "D3DCREATE_" {
        FPU_PRESERVE = 0x2,
        MULTITHREADED = 0x4,
        PUREDEVICE = 0x10,
        SOFTWARE_VERTEXPROCESSING = 0x20,
        HARDWARE_VERTEXPROCESSING = 0x40,
        MIXED_VERTEXPROCESSING = 0x80,
        DISABLE_DRIVER_MANAGEMENT = 0x100,
        ADAPTERGROUP_DEVICE = 0x200,
        DISABLE_DRIVER_MANAGEMENT_EX = 0x400,
        NOWINDOWCHANGES = 0x800,
        DISABLE_PSGP_THREADING = 0x2000,
        ENABLE_PRESENTSTATS = 0x4000,
        DISABLE_PRINTSCREEN = 0x8000,
        SCREENSAVER = 0x1000_0000,
    }
}

named! {
    /// `D3DDEVTYPE`.
    enum DeviceType, "device type", "D3DDEVTYPE_" { HAL = 1, REF = 2, SW = 3, NULLREF = 4 }
}

named!(@type
    /// `D3DMULTISAMPLE_TYPE`. From 2 to 16 the value is the number of samples.
    MultiSample, "multisample type", &["D3DMULTISAMPLE_"], false,
    NONE = 0, "D3DMULTISAMPLE_NONE";
    NONMASKABLE = 1, "D3DMULTISAMPLE_NONMASKABLE";
    SAMPLES_2 = 2, "D3DMULTISAMPLE_2_SAMPLES";
    SAMPLES_3 = 3, "D3DMULTISAMPLE_3_SAMPLES";
    SAMPLES_4 = 4, "D3DMULTISAMPLE_4_SAMPLES";
    SAMPLES_5 = 5, "D3DMULTISAMPLE_5_SAMPLES";
    SAMPLES_6 = 6, "D3DMULTISAMPLE_6_SAMPLES";
    SAMPLES_7 = 7, "D3DMULTISAMPLE_7_SAMPLES";
    SAMPLES_8 = 8, "D3DMULTISAMPLE_8_SAMPLES";
    SAMPLES_9 = 9, "D3DMULTISAMPLE_9_SAMPLES";
    SAMPLES_10 = 10, "D3DMULTISAMPLE_10_SAMPLES";
    SAMPLES_11 = 11, "D3DMULTISAMPLE_11_SAMPLES";
    SAMPLES_12 = 12, "D3DMULTISAMPLE_12_SAMPLES";
    SAMPLES_13 = 13, "D3DMULTISAMPLE_13_SAMPLES";
    SAMPLES_14 = 14, "D3DMULTISAMPLE_14_SAMPLES";
    SAMPLES_15 = 15, "D3DMULTISAMPLE_15_SAMPLES";
    SAMPLES_16 = 16, "D3DMULTISAMPLE_16_SAMPLES";
);

named!(@type
    /// `D3DDISPLAYROTATION`.
    Rotation, "rotation", &["D3DDISPLAYROTATION_"], false,
    IDENTITY = 1, "D3DDISPLAYROTATION_IDENTITY";
    BY_90 = 2, "D3DDISPLAYROTATION_90";
    BY_180 = 3, "D3DDISPLAYROTATION_180";
    BY_270 = 4, "D3DDISPLAYROTATION_270";
);

named! {
    /// `D3DSCANLINEORDERING`.
    enum ScanLineOrdering, "scan-line ordering", "D3DSCANLINEORDERING_" { UNKNOWN = 0, PROGRESSIVE = 1, INTERLACED = 2 }
}

named! {
    /// `D3DPOOL`.
    enum Pool, "pool", "D3DPOOL_" { DEFAULT = 0, MANAGED = 1, SYSTEMMEM = 2, SCRATCH = 3 }
}

named! {
    /// A resource's usage.
    flags Usage, "usage flag", "D3DUSAGE_" {
        RENDERTARGET = 0x1,
        DEPTHSTENCIL = 0x2,
        WRITEONLY = 0x8,
        DYNAMIC = 0x200,
        AUTOGENMIPMAP = 0x400,
        RESTRICTED_CONTENT = 0x800,
        RESTRICT_SHARED_RESOURCE_DRIVER = 0x1000,
        RESTRICT_SHARED_RESOURCE = 0x2000,
    }
}

named! {
    /// The flags of `LockRect`.
    flags LockFlags, "lock flag", "D3DLOCK_" {
        READONLY = 0x10,
        NOSYSLOCK = 0x800,
        NOOVERWRITE = 0x1000,
        DISCARD = 0x2000,
        DONOTWAIT = 0x4000,
        NO_DIRTY_UPDATE = 0x8000,
    }
}

named! {
    /// The flags of `Clear`.
    flags ClearFlags, "clear flag", "D3DCLEAR_" { TARGET = 0x1, ZBUFFER = 0x2, STENCIL = 0x4 }
}

named! {
    /// `D3DTEXTUREFILTERTYPE`.
    enum Filter, "filter", "D3DTEXF_" { NONE = 0, POINT = 1, LINEAR = 2, ANISOTROPIC = 3 }
}

named! {
    /// The render states that bear on presentation. Any other is accepted and changes nothing here.
    enum RenderState, "render state", "D3DRS_" {
        ZENABLE = 7, STENCILENABLE = 52, COLORWRITEENABLE = 168, SCISSORTESTENABLE = 174, SRGBWRITEENABLE = 194,
    }
}

named! {
    /// `D3DSTATEBLOCKTYPE`.
    enum StateBlockType, "state block type", "D3DSBT_" { ALL = 1, PIXELSTATE = 2, VERTEXSTATE = 3 }
}

named! {
    /// `D3DQUERYTYPE`, as far as it is modelled.
    enum QueryType, "query type", "D3DQUERYTYPE_" { EVENT = 8, OCCLUSION = 9 }
}

named! {
    /// `D3DRESOURCETYPE`.
    enum ResourceType, "resource type", "D3DRTYPE_" {
        SURFACE = 1, VOLUME = 2, TEXTURE = 3, VOLUMETEXTURE = 4, CUBETEXTURE = 5, VERTEXBUFFER = 6, INDEXBUFFER = 7,
    }
}

named! {
    /// An interface to ask an object for. The numbers are flipcheck's own.
    enum Interface, "interface", "IID_" {
        IUnknown = 0,
        IDirect3D9 = 1,
        IDirect3D9Ex = 2,
        IDirect3DDevice9 = 3,
        IDirect3DDevice9Ex = 4,
        IDirect3DSwapChain9 = 5,
        IDirect3DSwapChain9Ex = 6,
        IDirect3DSurface9 = 7,
        IDirect3DBaseTexture9 = 8,
        IDirect3DTexture9 = 9,
    }
}

named! {
    /// `D3DAUTHENTICATEDCHANNELTYPE`.
    enum ChannelType, "channel type", "D3DAUTHENTICATEDCHANNEL_" { D3D9 = 1, DRIVER_SOFTWARE = 2, DRIVER_HARDWARE = 3 }
}

named! {
    /// `D3DAUTHENTICATEDCHANNEL_PROCESSIDENTIFIERTYPE`: the compositor, or another process.
    enum Process, "process", "PROCESSIDTYPE_" { DWM = 1, HANDLE = 2 }
}

named! {
    /// What a hardware overlay can do.
    flags OverlayCaps, "overlay cap", "D3DOVERLAYCAPS_" {
        FULLRANGERGB = 0x1,
        LIMITEDRANGERGB = 0x2,
        YCbCr_BT601 = 0x4,
        YCbCr_BT709 = 0x8,
        YCbCr_BT601_xvYCC = 0x10,
        YCbCr_BT709_xvYCC = 0x20,
        STRETCHX = 0x40,
        STRETCHY = 0x80,
    }
}
