//! The arithmetic of colour: channel depths, matrices and look-up tables.

use std::sync::{Arc, LazyLock};

use flipcheck_api::{Color, Format, GammaRamp};

/// The depth at which a blit holds each channel between reading and writing it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// 0 to 255.
    Eight,
    /// 0 to 1023, when the source or the target is A2R10G10B10.
    Ten,
}

impl Depth {
    pub(super) fn between(source: Format, target: Format) -> Self {
        if source == Format::A2R10G10B10 || target == Format::A2R10G10B10 { Self::Ten } else { Self::Eight }
    }

    /// The greatest value.
    pub const fn max(self) -> u32 {
        match self {
            Self::Eight => 255,
            Self::Ten => 1023,
        }
    }
}

/// Carries `value` from `0..=from` to the nearest step of `0..=to`.
pub(super) const fn rescale(value: u32, from: u32, to: u32) -> u32 {
    (value * to + from / 2) / from
}

/// Where a channel lies in a pixel: `bits >> shift & max`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Channel {
    /// Its lowest bit.
    pub shift: u32,
    /// Its greatest value.
    pub max: u32,
}

/// The blue, green, red and alpha channels of an RGB format. X bits count as alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packing(pub [Channel; 4]);

impl Packing {
    /// The packing of one of [`Format::BACK_BUFFERS`]. R5G6B5's alpha has a `max` of 0.
    pub const fn of(format: Format) -> Option<Self> {
        Some(match format {
            Format::X8R8G8B8 | Format::A8R8G8B8 => Self::with_bits(8, 8, 8),
            Format::R5G6B5 => Self::with_bits(5, 6, 0),
            Format::X1R5G5B5 | Format::A1R5G5B5 => Self::with_bits(5, 5, 1),
            Format::A2R10G10B10 => Self::with_bits(10, 10, 2),
            _ => return None,
        })
    }

    const fn with_bits(outer: u32, green: u32, alpha: u32) -> Self {
        const fn channel(shift: u32, bits: u32) -> Channel {
            Channel { shift, max: (1 << bits) - 1 }
        }
        let red = outer + green;
        Self([channel(0, outer), channel(outer, green), channel(red, outer), channel(red + outer, alpha)])
    }

    /// The bits of blue, green and red.
    pub const fn colour_mask(self) -> u32 {
        (1 << self.0[3].shift) - 1
    }

    /// The channels of a pixel, each from 0 to `max`. A channel with no bits is `max`.
    pub(super) fn unpack(self, bits: u32, max: u32) -> [u32; 4] {
        self.0.map(|field| if field.max == 0 { max } else { rescale(bits >> field.shift & field.max, field.max, max) })
    }

    /// The pixel with these channels, each from 0 to `max`.
    pub(super) fn pack(self, channels: [u32; 4], max: u32) -> u32 {
        self.0.iter().zip(channels).map(|(field, value)| rescale(value, max, field.max) << field.shift).sum()
    }
}

/// How a source's values stand for colours. The default is full-range RGB, and studio-range BT.601 with no clipping.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Decoding {
    /// In an RGB source black is 16 and white is 235.
    pub limited_rgb: bool,
    /// A YUV source is BT.709.
    pub bt709: bool,
    /// A YUV source is conventional and not xvYCC: Y is first clipped to 16..=235, and U and V to 16..=240.
    pub nominal_only: bool,
}

/// Turns three 8-bit inputs into blue, green and red at a [`Depth`].
///
/// The inputs are Y, U and V, or a limited-range blue, green and red. Each is clamped to `low..=high`. Then
/// `output[c] = clamp((bias[c] + Σ (input[i] * weights[c][i] >> 8)) >> 5, 0, depth.max())`, in signed 32-bit
/// arithmetic whose shifts round down. At eight bits every sum fits in 16 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Matrix {
    /// The least value of each input.
    pub low: [i32; 3],
    /// The greatest value of each input.
    pub high: [i32; 3],
    /// For each output, the weight of each input, in 8192ths.
    pub weights: [[i32; 3]; 3],
    /// For each output, what is added, in 32nds.
    pub bias: [i32; 3],
}

impl Matrix {
    pub(super) fn new(source: Format, decoding: Decoding, depth: Depth) -> Option<Self> {
        let (luma, chroma) = (1.0 / 219.0, 1.0 / 112.0);
        if !Format::YUV.contains(&source) {
            let diagonal = [[luma, 0.0, 0.0], [0.0, luma, 0.0], [0.0, 0.0, luma]];
            return decoding.limited_rgb.then(|| Self::quantised(diagonal, [16; 3], depth));
        }
        let (red, blue) = if decoding.bt709 { (0.2126, 0.0722) } else { (0.299, 0.114) };
        let (green, u, v) = (1.0 - red - blue, (1.0 - blue) * chroma, (1.0 - red) * chroma);
        let real = [[luma, u, 0.0], [luma, -u * blue / green, -v * red / green], [luma, 0.0, v]];
        let matrix = Self::quantised(real, [16, 128, 128], depth);
        Some(if decoding.nominal_only { Self { low: [16; 3], high: [235, 240, 240], ..matrix } } else { matrix })
    }

    /// `real` gives outputs from 0 to 1, for inputs measured from `black`.
    fn quantised(real: [[f64; 3]; 3], black: [i32; 3], depth: Depth) -> Self {
        let weights = real.map(|row| row.map(|weight| (weight * f64::from(depth.max() * 8192)).round() as i32));
        let bias = weights.map(|row| 16 - Self::weigh(row, black));
        Self { low: [0; 3], high: [255; 3], weights, bias }
    }

    fn weigh(weights: [i32; 3], inputs: [i32; 3]) -> i32 {
        weights.iter().zip(inputs).map(|(weight, input)| (weight * input) >> 8).sum()
    }

    pub(super) fn apply(&self, inputs: [u32; 3], depth: Depth) -> [u32; 3] {
        let inputs = std::array::from_fn(|i| (inputs[i] as i32).clamp(self.low[i], self.high[i]));
        let sum = |c: usize| self.bias[c] + Self::weigh(self.weights[c], inputs);
        std::array::from_fn(|c| (sum(c) >> 5).clamp(0, depth.max() as i32) as u32)
    }
}

/// The studio-range BT.601 Y, U and V of a colour.
pub(super) fn to_yuv(color: Color) -> [u8; 3] {
    let [blue, green, red, _] = color.0.to_le_bytes().map(|value| f64::from(value) / 255.0);
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    let chroma = |difference: f64, range: f64| 128.0 + 112.0 * difference / range;
    [16.0 + 219.0 * luma, chroma(blue - luma, 0.886), chroma(red - luma, 0.701)].map(|value| value.round() as u8)
}

/// A table for each of blue, green and red, at each [`Depth`]. Clones share their tables, and only they are equal.
#[derive(Clone, Debug)]
pub struct Lookup(Arc<Tables>);

#[derive(Debug)]
struct Tables {
    eight: [[u8; 256]; 3],
    ten: [[u16; 1024]; 3],
}

impl Lookup {
    /// From linear light to sRGB.
    pub fn srgb() -> &'static Self {
        static TABLES: LazyLock<Lookup> = LazyLock::new(|| {
            Lookup::from_fn(|_, value, max| {
                let linear = f64::from(value) / f64::from(max);
                let coded = if linear <= 0.003_130_8 { 12.92 * linear } else { 1.055 * linear.powf(1.0 / 2.4) - 0.055 };
                (coded * f64::from(max)).round() as u32
            })
        });
        &TABLES
    }

    /// A gamma ramp. A 10-bit value takes the nearest of its 256 entries.
    pub fn gamma(ramp: &GammaRamp) -> Self {
        Self::from_fn(|channel, value, max| {
            rescale(ramp.0[2 - channel][rescale(value, max, 255) as usize].into(), 65535, max)
        })
    }

    fn from_fn(entry: impl Fn(usize, u32, u32) -> u32) -> Self {
        use std::array::from_fn;
        Self(Arc::new(Tables {
            eight: from_fn(|channel| from_fn(|value| entry(channel, value as u32, 255) as u8)),
            ten: from_fn(|channel| from_fn(|value| entry(channel, value as u32, 1023) as u16)),
        }))
    }

    /// The blue, green and red tables at [`Depth::Eight`].
    pub fn eight(&self) -> &[[u8; 256]; 3] {
        &self.0.eight
    }

    /// The blue, green and red tables at [`Depth::Ten`].
    pub fn ten(&self) -> &[[u16; 1024]; 3] {
        &self.0.ten
    }

    pub(super) fn apply(&self, channels: [u32; 4], depth: Depth) -> [u32; 4] {
        let entry = |channel: usize| match depth {
            Depth::Eight => self.eight()[channel][channels[channel] as usize].into(),
            Depth::Ten => self.ten()[channel][channels[channel] as usize].into(),
        };
        [entry(0), entry(1), entry(2), channels[3]]
    }
}

impl PartialEq for Lookup {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
