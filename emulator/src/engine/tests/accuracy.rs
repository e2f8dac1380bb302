//! Colours against real arithmetic and the standards' published values.

use flipcheck_api::{Color, Format, GammaRamp, Image, Size};

use super::{blitted, cpu_engines, image, noise, pixels};
use crate::engine::{Blit, Cpu, Decoding, Engine, Lookup, Packing};

const BT709: Decoding = Decoding { limited_rgb: false, bt709: true, nominal_only: false };

/// White, yellow, cyan, green, magenta, red, blue and black at 100%.
const BARS: [u32; 8] = [0xff_ffff, 0xff_ff00, 0x00_ffff, 0x00_ff00, 0xff_00ff, 0xff_0000, 0x00_00ff, 0];
/// Their Y, Cb and Cr in ITU-R BT.601.
const BARS_601: [u32; 8] = [0xeb_8080, 0xd2_1092, 0xaa_a610, 0x91_3622, 0x6a_cade, 0x51_5af0, 0x29_f06e, 0x10_8080];
/// The same in ITU-R BT.709.
const BARS_709: [u32; 8] = [0xeb_8080, 0xdb_108a, 0xbc_9a10, 0xad_2a1a, 0x4e_d6e6, 0x3f_66f0, 0x20_f076, 0x10_8080];

fn converted(engine: &mut Engine, source: &Image, format: Format, blit: Blit<'_>) -> Vec<u32> {
    let all = source.size.rect();
    pixels(&blitted(engine, source, format, source.size, &Blit { from: all, to: all, ..blit }))
}

fn plain() -> Blit<'static> {
    Blit::new(Default::default(), Default::default())
}

/// Each colour channel from 0 to 1.
fn real(format: Format, bits: u32) -> [f64; 3] {
    let channels = Packing::of(format).unwrap().0;
    [0, 1, 2]
        .map(|index| f64::from(bits >> channels[index].shift & channels[index].max) / f64::from(channels[index].max))
}

#[track_caller]
fn assert_within(steps: f64, format: Format, bits: u32, expected: [f64; 3]) {
    for ((actual, expected), channel) in
        real(format, bits).into_iter().zip(expected).zip(Packing::of(format).unwrap().0)
    {
        let error = (actual - expected.clamp(0.0, 1.0)).abs() * f64::from(channel.max);
        assert!(error < steps, "{bits:#x} in {format} is {error} steps from {expected}");
    }
}

/// Every value of every channel.
fn ramp(format: Format) -> Image {
    let pixel = |step: u32| Packing::of(format).unwrap().0.iter().map(|field| (step & field.max) << field.shift).sum();
    image(format, Size::new(1024, 1), (0..1024).map(pixel))
}

#[test]
fn every_rgb_conversion_is_within_rounding() {
    for engine in &mut cpu_engines() {
        for source in Format::BACK_BUFFERS.map(ramp) {
            for target in Format::BACK_BUFFERS {
                for (from, to) in pixels(&source).into_iter().zip(converted(engine, &source, target, plain())) {
                    assert_within(0.63, target, to, real(source.format, from));
                }
            }
        }
    }
}

#[test]
fn alpha_is_converted_or_made_opaque() {
    let engine = &mut Engine::new(Cpu::new());
    let mut alpha =
        |format, bits| converted(engine, &image(format, Size::new(1, 1), [bits]), Format::A8R8G8B8, plain())[0] >> 24;
    assert_eq!(alpha(Format::A2R10G10B10, 1 << 30), 0x55);
    assert_eq!(alpha(Format::A1R5G5B5, 0x7fff), 0);
    assert_eq!(alpha(Format::AYUV, 0x4210_8080), 0x42);
    for opaque in [Format::X8R8G8B8, Format::X1R5G5B5, Format::R5G6B5] {
        assert_eq!(alpha(opaque, 0), 0xff);
    }
}

/// Bars two pixels wide and two high.
fn bars(format: Format, colours: [u32; 8]) -> Image {
    let row = |pack: fn([u8; 4]) -> Vec<u8>| colours.iter().flat_map(|bar| pack(bar.to_le_bytes())).collect::<Vec<_>>();
    let bytes = match format {
        Format::YUY2 => row(|[v, u, y, _]| vec![y, u, y, v]).repeat(2),
        Format::UYVY => row(|[v, u, y, _]| vec![u, y, v, y]).repeat(2),
        Format::NV12 => [row(|[_, _, y, _]| vec![y, y]).repeat(2), row(|[v, u, ..]| vec![u, v])].concat(),
        _ => row(|[v, u, y, _]| [v, u, y, 255].repeat(2)).repeat(2),
    };
    Image { size: Size::new(16, 2), format, bytes }
}

#[test]
fn colour_bars_decode_to_the_primaries() {
    for engine in &mut cpu_engines() {
        for (colours, decoding) in [(BARS_601, Decoding::default()), (BARS_709, BT709)] {
            for format in Format::YUV {
                let shown = converted(engine, &bars(format, colours), Format::X8R8G8B8, Blit { decoding, ..plain() });
                for (index, bits) in shown.into_iter().enumerate() {
                    // The published values are rounded, by up to half a step of chroma, which is one step of blue.
                    assert_within(1.5, Format::X8R8G8B8, bits, real(Format::X8R8G8B8, BARS[index / 2 % 8]));
                }
            }
        }
    }
}

#[test]
fn a_yuv_fill_writes_the_published_bars() {
    let mut engine = Engine::new(Cpu::new());
    for format in Format::YUV {
        let expected = bars(format, BARS_601);
        let surface = engine.create(format, expected.size);
        for (bar, left) in BARS.into_iter().zip((0..).step_by(2)) {
            engine.fill(surface, Size::new(2, 2).rect().offset(left, 0), Color(0xff00_0000 | bar), None).unwrap();
        }
        assert_eq!(engine.image(surface, expected.size.rect()).unwrap().bytes, expected.bytes, "{format}");
    }
}

#[test]
fn yuv_is_within_rounding_of_the_real_formula() {
    let (engine, source) = (&mut Engine::new(Cpu::new()), noise(Format::AYUV, Size::new(256, 128), 1));
    for (bt709, nominal_only) in [(false, false), (false, true), (true, false), (true, true)] {
        let (kr, kb) = if bt709 { (0.2126, 0.0722) } else { (0.299, 0.114) };
        for target in [Format::X8R8G8B8, Format::A2R10G10B10, Format::R5G6B5] {
            let blit = Blit { decoding: Decoding { bt709, nominal_only, limited_rgb: false }, ..plain() };
            for (from, to) in pixels(&source).into_iter().zip(converted(engine, &source, target, blit)) {
                let [v, u, y, _] = from.to_le_bytes().map(f64::from);
                let clipped = [y.clamp(16.0, 235.0), u.clamp(16.0, 240.0), v.clamp(16.0, 240.0)];
                let [y, u, v] = if nominal_only { clipped } else { [y, u, v] };
                let luma = (y - 16.0) / 219.0;
                let (blue, red) = (luma + (u - 128.0) / 112.0 * (1.0 - kb), luma + (v - 128.0) / 112.0 * (1.0 - kr));
                assert_within(0.63, target, to, [blue, (luma - kr * red - kb * blue) / (1.0 - kr - kb), red]);
            }
        }
    }
}

#[test]
fn limited_rgb_runs_from_16_to_235() {
    let (source, decoding) = (ramp(Format::X8R8G8B8), Decoding { limited_rgb: true, ..Decoding::default() });
    let shown = converted(&mut Engine::new(Cpu::new()), &source, Format::X8R8G8B8, Blit { decoding, ..plain() });
    for (value, bits) in (0..256).zip(shown) {
        assert_within(0.55, Format::X8R8G8B8, bits, [(f64::from(value) - 16.0) / 219.0; 3]);
    }
}

#[test]
fn srgb_encodes_colour_and_keeps_alpha() {
    let source = image(Format::A8R8G8B8, Size::new(2, 1), [0x8080_8080, 0x7f00_01ff]);
    let blit = Blit { lookup: Some(Lookup::srgb()), ..plain() };
    assert_eq!(converted(&mut Engine::new(Cpu::new()), &source, Format::A8R8G8B8, blit), [0x80bc_bcbc, 0x7f00_0dff]);
}

#[test]
fn a_gamma_ramp_has_a_table_for_each_of_red_green_and_blue() {
    let ramp = GammaRamp::from_fn(|channel, index| [!index, index / 2, 7][channel] as u16 * 257);
    let (lookup, source) = (Lookup::gamma(&ramp), image(Format::X8R8G8B8, Size::new(1, 1), [0x0010_2030]));
    let blit = Blit { lookup: Some(&lookup), ..plain() };
    assert_eq!(converted(&mut Engine::new(Cpu::new()), &source, Format::X8R8G8B8, blit), [0x00ef_1007]);
}
