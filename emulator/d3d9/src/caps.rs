//! The `D3DCAPS9` of a Shader Model 3 card, so that a program's checks pass and it reaches its presentation code.

use flipcheck_api::{DeviceType, Hardware};
use windows::Win32::Graphics::Direct3D9::*;

use crate::state::{CLIP_PLANES, STAGES, STREAMS, VERTEX_CONSTANTS};

const OVERLAY: u32 = 0x800;
const READ_SCANLINE: u32 = 0x2_0000;
const FULLSCREEN_GAMMA: u32 = 0x2_0000;
/// `CANSHARERESOURCE` is left out: no shared handle is given.
const DYNAMIC_TEXTURES_AND_MIPMAPS: u32 = 0x6000_0000;
const FULLSCREEN_ALPHA: u32 = 0x20;
const LINEAR_TO_SRGB: u32 = 0x80;
const COPY_TO_EITHER_MEMORY: u32 = 0x300;
/// Point and linear, for minifying and for magnifying.
const STRETCH_FILTERS: u32 = 0x0300_0300;
/// The same, with anisotropic filters and mipmaps.
const TEXTURE_FILTERS: u32 = 0x0703_0700;

/// What bears on presentation comes from `hardware`. The rest describes drawing, which is accepted and not done.
pub(crate) fn caps(hardware: &Hardware, adapter: u32, device_type: DeviceType) -> D3DCAPS9 {
    let flag = |flag: u32, on: bool| if on { flag } else { 0 };
    D3DCAPS9 {
        DeviceType: device_type.into(),
        AdapterOrdinal: adapter,
        MasterAdapterOrdinal: adapter,
        NumberOfAdaptersInGroup: 1,
        Caps: flag(OVERLAY, hardware.overlay.is_some()) | flag(READ_SCANLINE, hardware.read_scanline),
        Caps2: DYNAMIC_TEXTURES_AND_MIPMAPS | flag(FULLSCREEN_GAMMA, hardware.fullscreen_gamma),
        Caps3: COPY_TO_EITHER_MEMORY
            | flag(FULLSCREEN_ALPHA, hardware.fullscreen_alpha)
            | flag(LINEAR_TO_SRGB, hardware.linear_to_srgb),
        PresentationIntervals: hardware.intervals.0,
        MaxTextureWidth: hardware.max_extent,
        MaxTextureHeight: hardware.max_extent,
        MaxTextureAspectRatio: hardware.max_extent,
        NumSimultaneousRTs: hardware.render_targets,
        StretchRectFilterCaps: STRETCH_FILTERS,
        ..drawing()
    }
}

fn drawing() -> D3DCAPS9 {
    D3DCAPS9 {
        DevCaps: 0x001B_AFF0,
        DevCaps2: 0x51,
        PrimitiveMiscCaps: 0x002F_CEF2,
        RasterCaps: 0x0773_2191,
        ZCmpCaps: 0xFF,
        AlphaCmpCaps: 0xFF,
        SrcBlendCaps: 0x3FFF,
        DestBlendCaps: 0x3FFF,
        ShadeCaps: 0x0008_4208,
        TextureCaps: 0x0001_ECC5,
        TextureFilterCaps: TEXTURE_FILTERS,
        CubeTextureFilterCaps: TEXTURE_FILTERS,
        VolumeTextureFilterCaps: TEXTURE_FILTERS,
        VertexTextureFilterCaps: STRETCH_FILTERS,
        TextureAddressCaps: 0x3F,
        VolumeTextureAddressCaps: 0x3F,
        LineCaps: 0x1F,
        MaxVolumeExtent: 2048,
        MaxTextureRepeat: 8192,
        MaxAnisotropy: 16,
        MaxVertexW: 1e10,
        GuardBandLeft: -32768.0,
        GuardBandTop: -32768.0,
        GuardBandRight: 32768.0,
        GuardBandBottom: 32768.0,
        StencilCaps: 0x1FF,
        FVFCaps: 0x0018_0008,
        TextureOpCaps: 0x03FE_FFFF,
        MaxTextureBlendStages: STAGES,
        MaxSimultaneousTextures: STAGES,
        VertexProcessingCaps: 0x17B,
        MaxActiveLights: 8,
        MaxUserClipPlanes: CLIP_PLANES,
        MaxVertexBlendMatrices: 4,
        MaxPointSize: 64.0,
        MaxPrimitiveCount: 0x0055_5555,
        MaxVertexIndex: 0x00FF_FFFF,
        MaxStreams: STREAMS,
        MaxStreamStride: 508,
        DeclTypes: 0x3FF,
        VertexShaderVersion: 0xFFFE_0300,
        MaxVertexShaderConst: VERTEX_CONSTANTS,
        PixelShaderVersion: 0xFFFF_0300,
        PixelShader1xMaxValue: f32::MAX,
        VS20Caps: D3DVSHADERCAPS2_0 { Caps: 1, DynamicFlowControlDepth: 24, NumTemps: 32, StaticFlowControlDepth: 4 },
        PS20Caps: D3DPSHADERCAPS2_0 {
            Caps: 0x1F,
            DynamicFlowControlDepth: 24,
            NumTemps: 32,
            StaticFlowControlDepth: 4,
            NumInstructionSlots: 512,
        },
        MaxVShaderInstructionsExecuted: u32::MAX,
        MaxPShaderInstructionsExecuted: u32::MAX,
        MaxVertexShader30InstructionSlots: 32768,
        MaxPixelShader30InstructionSlots: 32768,
        ..D3DCAPS9::default()
    }
}
