//! The values of the constants that a dump prints by name.

use std::sync::LazyLock;

use flipcheck_api::{
    Behavior, ChannelType, ClearFlags, DeviceType, Filter, Format, HResult, Interface, Interval, LockFlags,
    MultiSample, Names, Pool, PresentExFlags, PresentFlags, QueryType, RenderState, ResourceType, Rotation,
    ScanLineOrdering, StateBlockType, SwapEffect, Usage,
};
use rustc_hash::FxHashMap;

const FAMILIES: [&Names; 21] = [
    Behavior::NAMES,
    ChannelType::NAMES,
    ClearFlags::NAMES,
    DeviceType::NAMES,
    Filter::NAMES,
    Format::NAMES,
    HResult::NAMES,
    Interval::NAMES,
    LockFlags::NAMES,
    MultiSample::NAMES,
    Pool::NAMES,
    PresentExFlags::NAMES,
    PresentFlags::NAMES,
    QueryType::NAMES,
    RenderState::NAMES,
    ResourceType::NAMES,
    Rotation::NAMES,
    ScanLineOrdering::NAMES,
    StateBlockType::NAMES,
    SwapEffect::NAMES,
    Usage::NAMES,
];

/// The SDK's other constants that programs pass to the calls that are judged, by prefix.
#[rustfmt::skip]
const OTHERS: &[(&str, &[(&str, u32)])] = &[
    ("", &[
        ("FALSE", 0), ("TRUE", 1), ("false", 0), ("true", 1), ("D3DADAPTER_DEFAULT", 0), ("D3DOK_NOAUTOGEN", 0x0876_086F),
        ("S_NOT_RESIDENT", 0x0876_0875), ("S_RESIDENT_IN_SHARED_MEMORY", 0x0876_0876), ("D3DGETDATA_FLUSH", 1),
        ("D3DSGR_NO_CALIBRATION", 0), ("D3DSGR_CALIBRATE", 1),
    ]),
    ("D3DBACKBUFFER_TYPE_", &[("MONO", 0), ("LEFT", 1), ("RIGHT", 2)]),
    ("D3DZB_", &[("FALSE", 0), ("TRUE", 1), ("USEW", 2)]),
    ("D3DCOLORWRITEENABLE_", &[("RED", 1), ("GREEN", 2), ("BLUE", 4), ("ALPHA", 8)]),
    ("D3DRS_", &[("ZFUNC", 23), ("STENCILFUNC", 56)]),
    ("D3DCMP_", &[
        ("NEVER", 1), ("LESS", 2), ("EQUAL", 3), ("LESSEQUAL", 4), ("GREATER", 5), ("NOTEQUAL", 6), ("GREATEREQUAL", 7),
        ("ALWAYS", 8),
    ]),
    ("D3DTEXF_", &[("PYRAMIDALQUAD", 6), ("GAUSSIANQUAD", 7), ("CONVOLUTIONMONO", 8)]),
    ("D3DUSAGE_", &[
        ("SOFTWAREPROCESSING", 0x10), ("DONOTCLIP", 0x20), ("POINTS", 0x40), ("RTPATCHES", 0x80), ("NPATCHES", 0x100),
        ("DMAP", 0x4000), ("NONSECURE", 0x80_0000), ("TEXTAPI", 0x1000_0000),
    ]),
    ("D3DQUERYTYPE_", &[
        ("VCACHE", 4), ("RESOURCEMANAGER", 5), ("VERTEXSTATS", 6), ("TIMESTAMP", 10), ("TIMESTAMPDISJOINT", 11),
        ("TIMESTAMPFREQ", 12), ("PIPELINETIMINGS", 13), ("INTERFACETIMINGS", 14), ("VERTEXTIMINGS", 15),
        ("PIXELTIMINGS", 16), ("BANDWIDTHTIMINGS", 17), ("CACHEUTILIZATION", 18), ("MEMORYPRESSURE", 19),
    ]),
    ("D3DFMT_", &[
        ("A4R4G4B4", 26), ("R3G3B2", 27), ("A8R3G3B2", 29), ("X4R4G4B4", 30), ("A2B10G10R10", 31), ("X8B8G8R8", 33),
        ("G16R16", 34), ("A16B16G16R16", 36), ("A8P8", 40), ("A8L8", 51), ("A4L4", 52), ("V8U8", 60), ("L6V5U5", 61),
        ("X8L8V8U8", 62), ("Q8W8V8U8", 63), ("V16U16", 64), ("A2W10V10U10", 67), ("L16", 81), ("VERTEXDATA", 100),
        ("Q16W16V16U16", 110), ("R16F", 111), ("G16R16F", 112), ("R32F", 114), ("G32R32F", 115), ("A32B32G32R32F", 116),
        ("CxV8U8", 117), ("A1", 118), ("A2B10G10R10_XR_BIAS", 119), ("BINARYBUFFER", 199),
        ("MULTI2_ARGB8", 0x3154_454D), ("G8R8_G8B8", 0x4247_5247), ("R8G8_B8G8", 0x4742_4752),
    ]),
];

/// The first 32 bits of each interface's id, which are the value of its name.
pub(in crate::trace) const INTERFACE_IDS: [(Interface, u32); 10] = [
    (Interface::IUnknown, 0),
    (Interface::IDirect3D9, 0x81BD_CBCA),
    (Interface::IDirect3D9Ex, 0x0217_7241),
    (Interface::IDirect3DDevice9, 0xD022_3B96),
    (Interface::IDirect3DDevice9Ex, 0xB18B_10CE),
    (Interface::IDirect3DSwapChain9, 0x7949_50F2),
    (Interface::IDirect3DSwapChain9Ex, 0x9188_6CAF),
    (Interface::IDirect3DSurface9, 0x0CFB_AF3A),
    (Interface::IDirect3DBaseTexture9, 0x580C_A87E),
    (Interface::IDirect3DTexture9, 0x85C3_1227),
];

static VALUES: LazyLock<FxHashMap<Vec<u8>, u32>> = LazyLock::new(|| {
    let named = FAMILIES.iter().flat_map(|family| family.entries).map(|&(name, value)| (name.into(), value));
    let others = OTHERS.iter().flat_map(|&(prefix, entries)| {
        entries.iter().map(move |&(name, value)| (format!("{prefix}{name}").into_bytes(), value))
    });
    let interfaces = INTERFACE_IDS.map(|(interface, id)| (interface.to_string().into_bytes(), id));
    named.chain(others).chain(interfaces).collect()
});

pub(super) fn value_of(name: &[u8]) -> Option<u32> {
    // The remaining formats are named for their FOURCC: DXT5, INTZ, YV12, ATI2N.
    let fourcc = || Some(u32::from_le_bytes(*name.strip_prefix(b"D3DFMT_")?.first_chunk()?));
    VALUES.get(name).copied().or_else(fourcc)
}
