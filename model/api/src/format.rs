//! Surface formats and how their pixels lie in memory.

use crate::named::named;

named! {
    /// `D3DFORMAT`.
    enum Format, "format", "D3DFMT_" {
        UNKNOWN = 0,
        R8G8B8 = 20,
        A8R8G8B8 = 21,
        X8R8G8B8 = 22,
        R5G6B5 = 23,
        X1R5G5B5 = 24,
        A1R5G5B5 = 25,
        A8 = 28,
        A8B8G8R8 = 32,
        A2R10G10B10 = 35,
        P8 = 41,
        L8 = 50,
        D16_LOCKABLE = 70,
        D32 = 71,
        D15S1 = 73,
        D24S8 = 75,
        D24X8 = 77,
        D24X4S4 = 79,
        D16 = 80,
        D32F_LOCKABLE = 82,
        D24FS8 = 83,
        D32_LOCKABLE = 84,
        S8_LOCKABLE = 85,
        INDEX16 = 101,
        INDEX32 = 102,
        A16B16G16R16F = 113,
        DXT1 = 0x3154_5844,
        YUY2 = 0x3259_5559,
        UYVY = 0x5956_5955,
        NV12 = 0x3231_564E,
        AYUV = 0x5655_5941,
    }
}

impl Format {
    /// The six formats that a back buffer can have outside an overlay.
    pub const BACK_BUFFERS: [Self; 6] =
        [Self::X8R8G8B8, Self::A8R8G8B8, Self::R5G6B5, Self::X1R5G5B5, Self::A1R5G5B5, Self::A2R10G10B10];

    /// The YCbCr formats.
    pub const YUV: [Self; 4] = [Self::YUY2, Self::UYVY, Self::NV12, Self::AYUV];

    /// The depth and stencil formats.
    pub const DEPTH_STENCILS: [Self; 11] = [
        Self::D24S8,
        Self::D24X8,
        Self::D16,
        Self::D32,
        Self::D15S1,
        Self::D24X4S4,
        Self::D24FS8,
        Self::D16_LOCKABLE,
        Self::D32F_LOCKABLE,
        Self::D32_LOCKABLE,
        Self::S8_LOCKABLE,
    ];

    /// Bytes a pixel takes in a row (for NV12, in the Y plane), for the formats of the three lists above.
    pub const fn bytes_per_pixel(self) -> Option<u32> {
        match self {
            Self::NV12 | Self::S8_LOCKABLE => Some(1),
            Self::R5G6B5 | Self::X1R5G5B5 | Self::A1R5G5B5 | Self::YUY2 | Self::UYVY => Some(2),
            Self::D16 | Self::D16_LOCKABLE | Self::D15S1 => Some(2),
            Self::X8R8G8B8 | Self::A8R8G8B8 | Self::A2R10G10B10 | Self::AYUV => Some(4),
            Self::D24S8 | Self::D24X8 | Self::D24X4S4 | Self::D24FS8 => Some(4),
            Self::D32 | Self::D32F_LOCKABLE | Self::D32_LOCKABLE => Some(4),
            _ => None,
        }
    }
}
