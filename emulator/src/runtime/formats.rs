//! What the rules need to know of formats.

use flipcheck_api::{Format, Image, MultiSample, Rect, Size};

pub(super) trait FormatFacts {
    fn is_yuv(&self) -> bool;
    fn is_depth(&self) -> bool;
    fn is_lockable_depth(&self) -> bool;
    /// A texture format of the SDK's whose pixels bear on no presentation. Such a texture is only an object.
    fn is_opaque(&self) -> bool;
    /// Whether a monitor can be in this format.
    fn is_display(&self) -> bool;
    /// The format that a monitor is in when a full-screen back buffer has this one.
    fn without_alpha(&self) -> Format;
    /// The format that holds its pixels in the engine.
    fn storage(&self) -> Format;
}

impl FormatFacts for Format {
    fn is_yuv(&self) -> bool {
        Self::YUV.contains(self)
    }

    fn is_depth(&self) -> bool {
        Self::DEPTH_STENCILS.contains(self)
    }

    fn is_lockable_depth(&self) -> bool {
        matches!(*self, Self::D16_LOCKABLE | Self::D32F_LOCKABLE | Self::D32_LOCKABLE | Self::S8_LOCKABLE)
    }

    fn is_opaque(&self) -> bool {
        let compressed = matches!(self.0.to_le_bytes(), [b'D', b'X', b'T', b'1'..=b'5']);
        compressed || matches!(self.0, 20 | 26..=34 | 36 | 40 | 41 | 50..=52 | 60..=64 | 67 | 81 | 110..=117)
    }

    fn is_display(&self) -> bool {
        matches!(*self, Self::X8R8G8B8 | Self::R5G6B5 | Self::X1R5G5B5 | Self::A2R10G10B10)
    }

    fn without_alpha(&self) -> Format {
        match *self {
            Self::A8R8G8B8 => Self::X8R8G8B8,
            Self::A1R5G5B5 => Self::X1R5G5B5,
            other => other,
        }
    }

    fn storage(&self) -> Format {
        if self.bytes_per_pixel().is_some() { *self } else { Self::A8R8G8B8 }
    }
}

/// The bytes from one locked row to the next, and the number of rows.
pub(super) fn locked_layout(format: Format, size: Size) -> (usize, usize) {
    let (row, rows) = Image::layout(format.storage(), size).unwrap_or_default();
    (row.next_multiple_of(4), rows)
}

/// The memory that a surface is charged.
pub(super) fn footprint(format: Format, size: Size, multisample: MultiSample) -> u64 {
    let pixel = format.storage().bytes_per_pixel().unwrap_or_default();
    size.area().saturating_mul(u64::from(pixel) * u64::from(multisample.0.max(1)))
}

/// Whether neighbouring pixels share their chroma.
pub(super) fn has_blocks(format: Format) -> bool {
    matches!(format, Format::YUY2 | Format::UYVY | Format::NV12)
}

/// Whether `rect` keeps together the pixels that share their chroma. The surface's own edge splits nothing.
pub(super) fn keeps_blocks(format: Format, size: Size, rect: Rect) -> bool {
    let whole = |start: i32, end: i32, extent: u32| start % 2 == 0 && (end % 2 == 0 || end as u32 == extent);
    match format {
        Format::YUY2 | Format::UYVY => whole(rect.left, rect.right, size.width),
        Format::NV12 => whole(rect.left, rect.right, size.width) && whole(rect.top, rect.bottom, size.height),
        _ => true,
    }
}

/// Where a depth-stencil format keeps its two parts: depth in the high bits, stencil in the low ones.
pub(super) struct DepthLayout {
    format: Format,
    pub depth_mask: u32,
    pub stencil_mask: u32,
}

impl DepthLayout {
    pub(super) fn of(format: Format) -> Self {
        let (depth_mask, stencil_mask) = match format {
            Format::D16 | Format::D16_LOCKABLE => (0xffff, 0),
            Format::D15S1 => (0xfffe, 1),
            Format::D24S8 | Format::D24FS8 => (0xffff_ff00, 0xff),
            Format::D24X4S4 => (0xffff_ff00, 0xf),
            Format::D24X8 => (0xffff_ff00, 0),
            Format::S8_LOCKABLE => (0, 0xff),
            _ => (!0, 0),
        };
        Self { format, depth_mask, stencil_mask }
    }

    /// The pixel that holds a depth from 0 to 1, and a stencil value.
    pub(super) fn pixel(&self, depth: f32, stencil: u32) -> u32 {
        let shift = self.depth_mask.trailing_zeros() % 32;
        let depth = match self.format {
            Format::D32F_LOCKABLE => depth.to_bits(),
            Format::D24FS8 => float_20e4(depth),
            _ => (f64::from(depth) * f64::from(self.depth_mask >> shift)).round() as u32,
        };
        depth << shift | stencil & self.stencil_mask
    }
}

/// A value from 0 to 1 as an unsigned float with 20 bits of mantissa, and 4 of exponent biased by 15.
fn float_20e4(value: f32) -> u32 {
    // This scale moves the small float's exponent, denormals included, to the bottom of an `f32`'s range.
    let rebiased = value.abs() * f32::from_bits(15 << 23);
    (rebiased.to_bits() + 4) >> 3
}
