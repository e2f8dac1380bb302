//! Conversions between formats and colour spaces. Each result may be rounded to either neighbouring code.

use flipcheck_api::{Color, Format, GammaRamp};

use super::Coding;
use super::layout::{Family, Layout, Texel, full_scale};

/// The codes that `low..=high` can round to, on a scale that ends at `full`. A whole value is exact.
fn rounded(low: f64, high: f64, full: u32) -> (u32, u32) {
    // The error of the arithmetic here, which must not make a whole value look like a fraction.
    const NOISE: f64 = 1e-6;
    let (floor, below) = ((low + NOISE) as u32, high - NOISE);
    let ceiling = (below as u32).saturating_add(u32::from(f64::from(below as u32) < below));
    (floor.min(full), ceiling.min(full))
}

/// A rising function from 0..=1 to about 0..=1, applied to red, green and blue.
#[derive(Clone, Copy)]
enum Curve {
    Straight,
    Srgb,
    Power22,
    /// Black at 16 and white at 235 become 0 and 255.
    Expand,
}

impl Curve {
    fn at(self, value: f64) -> f64 {
        match self {
            Self::Straight => value,
            Self::Srgb if value <= 0.003_130_8 => value * 12.92,
            Self::Srgb => 1.055 * value.powf(1.0 / 2.4) - 0.055,
            Self::Power22 => value.powf(1.0 / 2.2),
            Self::Expand => (value * 255.0 - 16.0) / 219.0,
        }
    }

    fn convert(self, (low, high): (u32, u32), from: u32, to: u32) -> (u32, u32) {
        let at = |code| self.at(f64::from(code) / f64::from(from)) * f64::from(to);
        rounded(at(low), at(high), to)
    }
}

/// Converts texels of one RGB layout to another. A missing alpha reads as 1.
fn convert_rgb(texels: &mut [Texel], from: Layout, to: Layout, curve: Curve) {
    // Past this many texels, it is cheaper to convert every code once.
    const WORTH_A_TABLE: usize = 1024;
    let convert = |channel: usize, codes| {
        let (from, to) = (full_scale(from.masks[channel]), full_scale(to.masks[channel]));
        match if channel == 3 { Curve::Straight } else { curve } {
            _ if from == 0 => (to, to),
            Curve::Straight if from == to => codes,
            curve => curve.convert(codes, from, to),
        }
    };
    if texels.len() < WORTH_A_TABLE {
        return map_channels(texels, from, to, convert);
    }
    let table =
        |channel: usize| (0..=full_scale(from.masks[channel])).map(|code| convert(channel, (code, code))).collect();
    let tables: [Vec<_>; 4] = std::array::from_fn(table);
    map_channels(texels, from, to, |channel, (low, high)| {
        (tables[channel][low as usize].0, tables[channel][high as usize].1)
    });
}

fn map_channels(texels: &mut [Texel], from: Layout, to: Layout, convert: impl Fn(usize, (u32, u32)) -> (u32, u32)) {
    for texel in texels {
        let mut result = Texel::ANY;
        for channel in 0..4 {
            result = result.with_codes(to.masks[channel], convert(channel, texel.codes(from.masks[channel])));
        }
        *texel = result;
    }
}

/// One way to turn YCbCr into full-range RGB.
#[derive(Clone, Copy)]
struct Matrix {
    black: f64,
    luma: f64,
    red_v: f64,
    green_u: f64,
    green_v: f64,
    blue_u: f64,
    /// Whether codes outside the nominal range count as its ends.
    clamps: bool,
}

impl Matrix {
    /// Kr and Kb of each standard.
    const BT601: (f64, f64) = (0.299, 0.114);
    const BT709: (f64, f64) = (0.2126, 0.0722);
    /// Black, and the number of steps that luma and chroma span.
    const STUDIO: (f64, f64, f64) = (16.0, 219.0, 224.0);
    const FULL: (f64, f64, f64) = (0.0, 255.0, 255.0);

    fn new((kr, kb): (f64, f64), (black, luma, chroma): (f64, f64, f64), clamps: bool) -> Self {
        let (red_v, blue_u) = (2.0 * (1.0 - kr) * 255.0 / chroma, 2.0 * (1.0 - kb) * 255.0 / chroma);
        let kg = 1.0 - kr - kb;
        Self { black, luma: 255.0 / luma, red_v, green_u: blue_u * kb / kg, green_v: red_v * kr / kg, blue_u, clamps }
    }

    /// The colours that `texel` can give, opaque, as a `D3DCOLOR` has them.
    fn decode(&self, texel: Texel) -> Texel {
        let [first, second, third, alpha] = Layout::COLOR.masks;
        let signed = |mask, greatest: u32, zero: f64| {
            let (low, high) = texel.codes(mask);
            [low, high].map(|code| f64::from(if self.clamps { code.clamp(16, greatest) } else { code }) - zero)
        };
        let y = signed(first, 235, self.black).map(|y| y * self.luma);
        let (u, v) = (signed(second, 240, 128.0), signed(third, 240, 128.0));
        let green = |y: f64, end: usize| y - self.green_u * u[end] - self.green_v * v[end];
        Texel::ANY
            .with_codes(first, rounded(y[0] + self.red_v * v[0], y[1] + self.red_v * v[1], 255))
            .with_codes(second, rounded(green(y[0], 1), green(y[1], 0), 255))
            .with_codes(third, rounded(y[0] + self.blue_u * u[0], y[1] + self.blue_u * u[1], 255))
            .with_codes(alpha, (255, 255))
    }
}

fn decode_yuv(texels: &mut [Texel], from: Layout, coding: Coding) {
    if let Coding::Overlay { bt709, xvycc, .. } = coding {
        let matrix = Matrix::new(if bt709 { Matrix::BT709 } else { Matrix::BT601 }, Matrix::STUDIO, !xvycc);
        return texels.iter_mut().for_each(|texel| *texel = matrix.decode(*texel));
    }
    let [studio, full] = [Matrix::STUDIO, Matrix::FULL].map(|range| Matrix::new(Matrix::BT601, range, false));
    for texel in texels {
        // Drivers are seen at both ranges and between them, and nothing says whether alpha is carried over.
        let full = full.decode(*texel).with(from.masks[3], *texel);
        *texel =
            Layout::COLOR.hull(studio.decode(*texel), if coding == Coding::RoughYuv { roughly(full) } else { full });
    }
}

/// A decoded colour, give or take what Wine's `yuv_color_test` allows Windows drivers in each channel.
fn roughly(texel: Texel) -> Texel {
    const TOLERANCE: u32 = 18;
    Layout::COLOR.masks[..3].iter().fold(texel, |texel, &mask| {
        let (low, high) = texel.codes(mask);
        texel.with_codes(mask, (low.saturating_sub(TOLERANCE), (high + TOLERANCE).min(255)))
    })
}

/// Converts texels as a blit does.
pub(super) fn convert(texels: &mut [Texel], from: Format, to: Format, coding: Coding) {
    let (source, target) = (Layout::of(from), Layout::of(to));
    let curve = match coding {
        Coding::LinearToSrgb => Curve::Srgb,
        Coding::LinearToPower22 => Curve::Power22,
        Coding::Overlay { limited_rgb: true, .. } if source.family == Family::Rgb => Curve::Expand,
        Coding::Plain | Coding::RoughYuv | Coding::Overlay { .. } => Curve::Straight,
    };
    match (source.family, target.family) {
        _ if from == to && matches!(curve, Curve::Straight) => {}
        (Family::Rgb, Family::Rgb) => convert_rgb(texels, source, target, curve),
        (Family::Yuv, Family::Rgb) => {
            decode_yuv(texels, source, coding);
            convert_rgb(texels, Layout::COLOR, target, curve);
        }
        _ => texels.fill(Texel::ANY),
    }
}

/// What a fill with `color` stores.
pub(super) fn stored(color: Color, format: Format, coding: Coding) -> Texel {
    let mut texel = [Layout::COLOR.exactly(color.0)];
    convert(&mut texel, Format::A8R8G8B8, format, coding);
    texel[0]
}

/// What a clear stores. Nothing says what a depth outside 0..=1 becomes, nor how D24FS8 encodes one.
pub(super) fn stored_depth(depth: f32, stencil: u32, format: Format) -> Texel {
    let [depth_mask, stencil_mask, ..] = Layout::of(format).masks;
    let (full, stencil) = (full_scale(depth_mask), stencil & full_scale(stencil_mask));
    let scaled = f64::from(depth) * f64::from(full);
    let codes = match format {
        _ if format == Format::D24FS8 || depth.is_sign_negative() || !(0.0..=1.0).contains(&depth) => (0, full),
        Format::D32F_LOCKABLE => (depth.to_bits(), depth.to_bits()),
        _ => rounded(scaled, scaled, full),
    };
    Texel::ANY.with_codes(depth_mask, codes).with_codes(stencil_mask, (stencil, stencil))
}

/// Looks each colour channel up in `ramp`, which need not rise.
pub(super) fn apply_ramp(texels: &mut [Texel], layout: Layout, ramp: &GammaRamp) {
    map_channels(texels, layout, layout, |channel, codes| {
        let full = full_scale(layout.masks[channel]);
        let Some(table) = ramp.0.get(channel).filter(|_| full != 0) else { return codes };
        let (first, last) = if full == 255 { codes } else { Curve::Straight.convert(codes, full, 255) };
        let entries = table[first as usize..=last as usize].iter();
        let (least, greatest) = entries.fold((u16::MAX, 0), |(low, high), &entry| (entry.min(low), entry.max(high)));
        (u32::from(least) * full / 65535, (u32::from(greatest) * full).div_ceil(65535))
    });
}
