//! Where a format keeps its channels, and the range of values that one pixel may have.

use flipcheck_api::Format;

/// The values that a pixel may have: each channel lies between its bits in `low` and its bits in `high`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Texel {
    pub(super) low: u32,
    pub(super) high: u32,
}

impl Texel {
    pub(super) const ANY: Self = Self { low: 0, high: !0 };
    /// No value at all, which leaves a hull as it is.
    pub(super) const NONE: Self = Self { low: !0, high: 0 };

    /// This texel, with `bits` taken from `other`.
    pub(super) const fn with(self, bits: u32, other: Self) -> Self {
        Self { low: self.low & !bits | other.low & bits, high: self.high & !bits | other.high & bits }
    }

    /// The least and the greatest code of the channel at `mask`.
    pub(super) const fn codes(self, mask: u32) -> (u32, u32) {
        (code(self.low, mask), code(self.high, mask))
    }

    /// This texel, with these codes in the channel at `mask`.
    pub(super) const fn with_codes(self, mask: u32, (low, high): (u32, u32)) -> Self {
        let shift = mask.trailing_zeros();
        self.with(mask, Self { low: low.wrapping_shl(shift), high: high.wrapping_shl(shift) })
    }
}

/// The value of the channel at `mask`.
pub(super) const fn code(bits: u32, mask: u32) -> u32 {
    (bits & mask).wrapping_shr(mask.trailing_zeros())
}

/// The greatest value of the channel at `mask`.
pub(super) const fn full_scale(mask: u32) -> u32 {
    code(!0, mask)
}

/// What a format's channels mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    /// Red, green, blue and alpha.
    Rgb,
    /// Y, U, V and alpha, which every such format keeps here as AYUV does.
    Yuv,
    /// Depth and stencil.
    Depth,
    /// Nothing is predicted.
    Other,
}

/// The bits of each channel. A channel that the format lacks has none, and bits of no channel are free.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Layout {
    pub(super) family: Family,
    pub(super) masks: [u32; 4],
}

impl Layout {
    /// The layout of a `D3DCOLOR`.
    pub(super) const COLOR: Self = Self::of(Format::A8R8G8B8);

    pub(super) const fn of(format: Format) -> Self {
        let (family, masks) = match format {
            Format::A8R8G8B8 => (Family::Rgb, [0xff_0000, 0xff00, 0xff, 0xff00_0000]),
            Format::X8R8G8B8 => (Family::Rgb, [0xff_0000, 0xff00, 0xff, 0]),
            Format::R5G6B5 => (Family::Rgb, [0xf800, 0x7e0, 0x1f, 0]),
            Format::A1R5G5B5 => (Family::Rgb, [0x7c00, 0x3e0, 0x1f, 0x8000]),
            Format::X1R5G5B5 => (Family::Rgb, [0x7c00, 0x3e0, 0x1f, 0]),
            Format::A2R10G10B10 => (Family::Rgb, [0x3ff0_0000, 0xf_fc00, 0x3ff, 0xc000_0000]),
            Format::AYUV => (Family::Yuv, [0xff_0000, 0xff00, 0xff, 0xff00_0000]),
            Format::YUY2 | Format::UYVY | Format::NV12 => (Family::Yuv, [0xff_0000, 0xff00, 0xff, 0]),
            Format::D16 | Format::D16_LOCKABLE => (Family::Depth, [0xffff, 0, 0, 0]),
            Format::D15S1 => (Family::Depth, [0xfffe, 1, 0, 0]),
            Format::D24S8 | Format::D24FS8 => (Family::Depth, [0xffff_ff00, 0xff, 0, 0]),
            Format::D24X8 => (Family::Depth, [0xffff_ff00, 0, 0, 0]),
            Format::D24X4S4 => (Family::Depth, [0xffff_ff00, 0xf, 0, 0]),
            Format::D32 | Format::D32_LOCKABLE | Format::D32F_LOCKABLE => (Family::Depth, [!0, 0, 0, 0]),
            Format::S8_LOCKABLE => (Family::Depth, [0, 0xff, 0, 0]),
            _ => (Family::Other, [0; 4]),
        };
        Self { family, masks }
    }

    /// The bits that mean something. They are all of them where no channel is known.
    pub(super) const fn bits(self) -> u32 {
        let [first, second, third, fourth] = self.masks;
        if matches!(self.family, Family::Other) { !0 } else { first | second | third | fourth }
    }

    /// The texel that is exactly `pixel`.
    pub(super) const fn exactly(self, pixel: u32) -> Texel {
        let [first, second, third, fourth] = self.masks;
        Texel::ANY.with(first | second | third | fourth, Texel { low: pixel, high: pixel })
    }

    pub(super) fn admits(self, texel: Texel, pixel: u32) -> bool {
        let inside = |mask: u32| (texel.low & mask <= pixel & mask) & (pixel & mask <= texel.high & mask);
        let [first, second, third, fourth] = self.masks;
        inside(first) & inside(second) & inside(third) & inside(fourth)
    }

    /// The least texel that admits what either does.
    pub(super) fn hull(self, one: Texel, other: Texel) -> Texel {
        let mut hull = Texel { low: one.low & other.low, high: one.high | other.high };
        for mask in self.masks {
            let (low, high) = ((one.low & mask).min(other.low & mask), (one.high & mask).max(other.high & mask));
            hull = hull.with(mask, Texel { low, high });
        }
        hull
    }

    /// Whether some pixel is admitted by both.
    pub(super) fn overlap(self, one: Texel, other: Texel) -> bool {
        self.masks.iter().all(|mask| one.low & mask <= other.high & mask && other.low & mask <= one.high & mask)
    }

    /// The channels that are constrained, such as `R 16 to 17, G 0, B 255`.
    pub(super) fn describe(self, texel: Texel) -> String {
        let names = match self.family {
            Family::Rgb | Family::Other => ["R", "G", "B", "A"],
            Family::Yuv => ["Y", "U", "V", "A"],
            Family::Depth => ["depth", "stencil", "", ""],
        };
        let channels = names.into_iter().zip(self.masks).filter_map(|(name, mask)| match texel.codes(mask) {
            (0, high) if high == full_scale(mask) => None,
            (low, high) if low == high => Some(format!("{name} {low}")),
            (low, high) => Some(format!("{name} {low} to {high}")),
        });
        channels.reduce(|all, next| format!("{all}, {next}")).unwrap_or_else(|| "anything".to_owned())
    }
}

/// How many columns and rows share one pair of chroma samples.
pub(super) const fn block(format: Format) -> [i32; 2] {
    match format {
        Format::YUY2 | Format::UYVY => [2, 1],
        Format::NV12 => [2, 2],
        _ => [1, 1],
    }
}

/// Reads pixels from column `first` on, as [`Layout::of`] has them. `chroma` is the row of U V pairs, for NV12.
pub(super) fn unpack(format: Format, row: &[u8], chroma: &[u8], first: usize, pixels: &mut [u32]) {
    fn each(pixels: &mut [u32], values: impl Iterator<Item = u32>) {
        pixels.iter_mut().zip(values).for_each(|(pixel, value)| *pixel = value);
    }
    let yuv = |y, u, v| u32::from_le_bytes([v, u, y, 0]);
    let columns = first..first + pixels.len();
    match (format, format.bytes_per_pixel()) {
        (Format::YUY2, _) => each(pixels, columns.map(|x| yuv(row[2 * x], row[x / 2 * 4 + 1], row[x / 2 * 4 + 3]))),
        (Format::UYVY, _) => each(pixels, columns.map(|x| yuv(row[2 * x + 1], row[x / 2 * 4], row[x / 2 * 4 + 2]))),
        (Format::NV12, _) => each(pixels, columns.map(|x| yuv(row[x], chroma[x & !1], chroma[x | 1]))),
        (_, Some(4)) => each(pixels, row.as_chunks().0[columns].iter().map(|&bytes| u32::from_le_bytes(bytes))),
        (_, Some(2)) => each(pixels, row.as_chunks().0[columns].iter().map(|&bytes| u16::from_le_bytes(bytes).into())),
        _ => each(pixels, row[columns].iter().map(|&byte| byte.into())),
    }
}

/// The bits of red, green, blue and alpha in a pixel of an RGB format. A missing channel has none.
pub fn rgba_masks(format: Format) -> Option<[u32; 4]> {
    let layout = Layout::of(format);
    (layout.family == Family::Rgb).then_some(layout.masks)
}
