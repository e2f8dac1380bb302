use flipcheck_api::{Color, Format, GammaRamp, Image, Pattern, Point, Rect, Size};
use proptest::prelude::*;

use super::{Blit, Coding, Contents};
use crate::Rule;

const FILL: Rule = Rule::FillValues;
const COPY: Rule = Rule::StretchBasic;
const DISCARD: Rule = Rule::DiscardNoise;
const RGB: Format = Format::X8R8G8B8;
const PIXEL: Size = Size::new(1, 1);

fn flat(size: Size, format: Format, color: u32) -> Contents {
    Contents::unknown(size, format).filled(size.rect(), Color(color), FILL)
}

fn written(size: Size, format: Format, pattern: Pattern) -> Contents {
    Contents::unknown(size, format).written(size.rect(), &pattern, Rule::LockMemory)
}

fn stretched(source: &Contents, size: Size, format: Format, coding: Coding) -> Contents {
    let blit = Blit { from: source.size().rect(), to: size.rect(), clip: size.rect(), coding };
    Contents::unknown(size, format).blitted(source, blit, COPY)
}

fn dot(x: i32, y: i32) -> Rect {
    Rect::at(Point::new(x, y), PIXEL)
}

/// The least and the greatest pixel, without the X byte.
fn range(contents: &Contents, x: i32, y: i32) -> (u32, u32) {
    let (low, high) = contents.render(dot(x, y));
    let bits = contents.layout().bits();
    (low.pixel(0, 0).unwrap() & bits, high.pixel(0, 0).unwrap() & bits)
}

fn image(size: Size, pixel: impl Fn(i32, i32) -> u32) -> Image {
    let points = (0..size.height as i32).flat_map(|y| (0..size.width as i32).map(move |x| (x, y)));
    Image { size, format: RGB, bytes: points.flat_map(|(x, y)| pixel(x, y).to_le_bytes()).collect() }
}

fn admits_pixel(contents: &Contents, x: i32, y: i32, pixel: u32) -> bool {
    contents.admits(dot(x, y), &image(PIXEL, |_, _| pixel)).is_ok()
}

fn decoded([y, u, v]: [u8; 3], coding: Coding) -> Contents {
    stretched(&written(PIXEL, Format::AYUV, Pattern::Word(u32::from_le_bytes([v, u, y, 255]))), PIXEL, RGB, coding)
}

const fn overlay(bt709: bool, xvycc: bool) -> Coding {
    Coding::Overlay { limited_rgb: false, bt709, xvycc }
}

#[test]
fn a_conversion_rounds_to_either_neighbour_and_no_further() {
    // 0xad, 0xbe and 0xef are 21.03, 46.94 and 29.05 steps.
    assert_eq!(
        range(&flat(PIXEL, Format::R5G6B5, 0xdead_beef), 0, 0),
        (21 << 11 | 46 << 5 | 29, 22 << 11 | 47 << 5 | 30)
    );
    assert_eq!(range(&flat(PIXEL, Format::A2R10G10B10, 0xffff_0055), 0, 0), (0xfff0_0155, 0xfff0_0155));
    assert_eq!(
        range(&stretched(&flat(PIXEL, RGB, 0x12_3456), PIXEL, Format::A8R8G8B8, Coding::Plain), 0, 0).0,
        0xff12_3456
    );
}

#[test]
fn a_mismatch_names_the_pixel_and_the_last_rule_that_wrote_it() {
    let size = Size::new(5, 4);
    let contents = flat(size, RGB, 0xff_0000).filled(dot(3, 2), Color(0xff), Rule::ClearRects);
    assert_eq!(
        contents.admits(size.rect(), &image(size, |x, y| if (x, y) == (3, 2) { 0x7700_00ff } else { 0xff_0000 })),
        Ok(())
    );
    let all_red = image(size, |_, _| 0xff_0000);
    let mismatch = contents.admits(size.rect(), &all_red).unwrap_err();
    assert_eq!(mismatch.to_string(), "pixel (3, 2) is R 255, G 0, B 0; expected R 0, G 0, B 255");
    assert_eq!(mismatch.rule, Some(Rule::ClearRects));
    let moved = contents.blaming(Rule::FlipRotate).filled(dot(0, 0), Color(0xff_0000), FILL);
    assert_eq!(moved.admits(size.rect(), &all_red).unwrap_err().rule, Some(Rule::FlipRotate));
    assert!(contents.admits(size.rect(), &image(size.transposed(), |_, _| 0xff_0000)).is_err());
}

#[test]
fn either_admits_its_alternatives_and_nothing_between() {
    let [black, white] = [0, 0xff_ffff].map(|color| flat(Size::new(2, 1), RGB, color));
    let either = Contents::either(&black, &white);
    assert_eq!(either.admits(Rect::new(0, 0, 2, 1), &image(Size::new(2, 1), |x, _| x as u32 * 0xff_ffff)), Ok(()));
    assert!(!admits_pixel(&either, 0, 0, 0x80_8080) && !admits_pixel(&either, 0, 0, 0xff_0000));
    assert_eq!(Contents::either(&either, &white), either);
}

#[test]
fn contents_contradict_each_other_only_where_both_are_known() {
    let size = Size::new(4, 4);
    let (black, marked) = (flat(size, RGB, 0), flat(size, RGB, 0).filled(dot(2, 3), Color(1), FILL));
    assert_eq!(black.contradicts(&marked, size.rect()), Some(Point::new(2, 3)));
    let vague = black.forgotten(dot(2, 3));
    assert_eq!(
        [vague.exceeds(&black, size.rect()), black.exceeds(&vague, size.rect())],
        [Some(Point::new(2, 3)), None]
    );
    assert_eq!((vague.contradicts(&marked, size.rect()), &*vague.describe(Point::new(2, 3))), (None, "anything"));
}

#[test]
fn linear_grey_is_encoded_by_the_chosen_curve() {
    let grey = flat(PIXEL, RGB, 0x80);
    assert_eq!(range(&stretched(&grey, PIXEL, RGB, Coding::LinearToSrgb), 0, 0), (187, 188));
    assert_eq!(range(&stretched(&grey, PIXEL, RGB, Coding::LinearToPower22), 0, 0), (186, 187));
    let dark = grey.filled_srgb(PIXEL.rect(), Color(1), FILL);
    assert_eq!((0..256).filter(|&blue| admits_pixel(&dark, 0, 0, blue)).collect::<Vec<_>>(), [12, 13, 20, 21]);
}

#[test]
fn overlays_decode_the_standards_colour_bars() {
    let near = |(low, high): (u32, u32), bar: u32| {
        let close = |pixel: u32| pixel.to_le_bytes().iter().zip(bar.to_le_bytes()).all(|(a, b)| a.abs_diff(b) <= 2);
        close(low) && close(high)
    };
    let bars = [0xff_ff00, 0x00_ffff, 0x00_ff00, 0xff_00ff, 0xff_0000, 0x00_00ff];
    let bt601 = [[210, 16, 146], [170, 166, 16], [145, 54, 34], [106, 202, 222], [81, 90, 240], [41, 240, 110]];
    let bt709 = [[219, 16, 138], [188, 154, 16], [173, 42, 26], [78, 214, 230], [63, 102, 240], [32, 240, 118]];
    for ((bar, old), new) in bars.into_iter().zip(bt601).zip(bt709) {
        assert!(near(range(&decoded(old, overlay(false, false)), 0, 0), bar));
        assert!(near(range(&decoded(new, overlay(true, false)), 0, 0), bar));
        assert!(!near(range(&decoded(new, overlay(false, false)), 0, 0), bar));
    }
    let blue = |xvycc| range(&decoded([16, 250, 128], overlay(false, xvycc)), 0, 0);
    assert_eq!((blue(false), blue(true)), ((225, 226), (246, 247)));
    let limited = Coding::Overlay { limited_rgb: true, bt709: false, xvycc: false };
    assert_eq!(range(&stretched(&flat(PIXEL, RGB, 0xeb_1005), PIXEL, RGB, limited), 0, 0), (0xff_0000, 0xff_0000));
}

#[test]
fn every_yuv_layout_gives_the_same_colour() {
    let size = Size::new(4, 2);
    let nv12 = Pattern::Bytes([81, 81, 81, 81, 81, 81, 81, 81, 90, 240, 90, 240].into());
    let sources =
        [(Format::YUY2, Pattern::Word(0xf051_5a51)), (Format::UYVY, Pattern::Word(0x51f0_515a)), (Format::NV12, nv12)];
    for (format, pattern) in sources {
        let shown = stretched(&written(size, format, pattern), size, RGB, overlay(false, false));
        assert_eq!(range(&shown, 3, 1), range(&decoded([81, 90, 240], overlay(false, false)), 0, 0), "{format}");
    }
}

#[test]
fn a_stretch_blends_only_near_an_edge() {
    let halves = flat(Size::new(4, 1), RGB, 0).filled(Rect::new(2, 0, 4, 1), Color(0xff), FILL);
    let row = |width: u32| {
        let shown = stretched(&halves, Size::new(width, 3), RGB, Coding::Plain);
        (0..width as i32).map(|x| range(&shown, x, 1)).collect::<Vec<_>>()
    };
    let (dark, either, light) = ((0, 0), (0, 255), (255, 255));
    assert_eq!(row(8), [dark, dark, dark, either, either, light, light, light]);
    assert_eq!(row(4), [dark, dark, light, light]);
    assert_eq!(row(3), [dark, either, light]);
    assert_eq!(row(2), [dark, light]);
}

#[test]
fn extreme_rectangles_are_judged_where_they_can_be() {
    let (size, huge) = (Size::new(4, 4), Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX));
    let source = flat(size, RGB, 7).filled(dot(0, 0), Color(9), FILL);
    let blitted =
        |from, to| flat(size, RGB, 1).blitted(&source, Blit { from, to, clip: huge, coding: Coding::Plain }, COPY);
    assert_eq!(range(&blitted(size.rect(), huge), 3, 3), (7, 7));
    assert_eq!(range(&blitted(huge, size.rect()), 1, 1), (0, 0xff_ffff));
    assert_eq!(range(&blitted(huge, huge), 0, 0), (9, 9));
    let overhanging = blitted(Rect::new(2, 0, 6, 4), size.rect());
    assert_eq!([1, 2].map(|x| range(&overhanging, x, 0)), [(7, 7), (0, 0xff_ffff)]);
}

#[test]
fn a_quarter_turn_takes_the_top_left_to_the_bottom_left() {
    let marked = flat(Size::new(3, 2), RGB, 0).filled(dot(0, 0), Color(1), FILL).undefined_at(dot(1, 0), DISCARD);
    for (quarters, mark, hole) in [(1, (0, 2), dot(0, 1)), (2, (2, 1), dot(1, 1)), (3, (1, 0), dot(1, 1))] {
        let turned = marked.turned(quarters, Rule::RotateAuto);
        assert_eq!(
            turned.admits(turned.size().rect(), &image(turned.size(), |x, y| u32::from((x, y) == mark))),
            Ok(())
        );
        assert_eq!((range(&turned, mark.0, mark.1), turned.undefined_in(hole)), ((1, 1), Some(DISCARD)));
    }
}

#[test]
fn a_ramp_maps_each_channel_and_an_overlay_shows_through_its_key() {
    let size = Size::new(3, 1);
    let primary = flat(size, RGB, 0x10_0010).filled(dot(1, 0), Color(0x10_0011), FILL);
    let shown = primary.keyed(&flat(size, RGB, 0x20), Rect::new(0, 0, 2, 1), Color(0xff10_0010), Rule::OverlayPlane);
    assert_eq!([0, 1, 2].map(|x| range(&shown, x, 0)), [0x20, 0x10_0011, 0x10_0010].map(|pixel| (pixel, pixel)));
    let inverts_blue = GammaRamp::from_fn(|channel, index| 257 * u16::from(if channel == 2 { !index } else { index }));
    assert_eq!(range(&shown.through(&inverts_blue, Rule::GammaRamp), 1, 0), (0x10_00ee, 0x10_00ee));
}

#[test]
fn depth_and_stencil_are_defined_apart() {
    let whole = Size::new(2, 2).rect();
    let depth = Contents::undefined(whole.size(), Format::D24S8, DISCARD).with_depth(whole, Some(0.5), None, FILL);
    assert_eq!(range(&depth, 1, 1), (0x7fff_ff00, 0x8000_00ff));
    assert_eq!(depth.undefined_depth_in(whole, true, false), None);
    assert_eq!(depth.undefined_depth_in(whole, false, true), Some(DISCARD));
    let both = depth.with_depth(whole, None, Some(0x1234), FILL);
    assert_eq!((range(&both, 0, 0), both.undefined_in(whole)), ((0x7fff_ff34, 0x8000_0034), None));
}

#[test]
fn undefined_spreads_through_copies_until_it_is_overwritten() {
    let left = Rect::new(0, 0, 2, 4);
    let half = Contents::undefined(Size::new(4, 4), RGB, DISCARD).filled(left, Color(0), FILL);
    let shown = stretched(&half, Size::new(8, 8), Format::R5G6B5, Coding::Plain);
    assert_eq!([3, 4].map(|x| shown.undefined_in(dot(x, 0))), [None, Some(DISCARD)]);
    assert_eq!(half.forgotten(left.offset(2, 0)).undefined_in(half.size().rect()), None);
    assert_eq!(Contents::either(&half, &flat(half.size(), RGB, 0)).undefined_in(dot(3, 3)), None);
}

#[test]
fn equal_pictures_are_equal_values() {
    let size = Size::new(4, 4);
    let red = flat(size, RGB, 0xff_0000);
    assert_eq!(written(size, RGB, Pattern::Noise(1)).filled(size.rect(), Color(0x55ff_0000), COPY), red);
    assert_eq!(stretched(&flat(PIXEL, Format::R5G6B5, 0xff_0000), size, RGB, Coding::Plain).turned(1, COPY), red);
    let marked = red.filled(dot(1, 1), Color(1), FILL);
    assert_eq!(marked.filled(dot(1, 1), Color(2), FILL).filled(dot(1, 1), Color(1), FILL), marked);
    assert_eq!(stretched(&marked, size, RGB, Coding::Plain), marked);
}

#[test]
fn a_long_history_stays_judgeable_and_then_forgets_its_oldest_part() {
    let size = Size::new(256, 256);
    let fill =
        |contents: Contents, index: i32| contents.filled(dot(index % 256, index / 256), Color(index as u32), FILL);
    let thousands = (0..10_000).fold(Contents::undefined(size, RGB, DISCARD), fill);
    assert_eq!(thousands.admits(size.rect(), &image(size, |x, y| (y * 256 + x) as u32)), Ok(()));
    assert_eq!(range(&thousands, 5, 0), (5, 5));
    let more = (10_000..60_000).fold(thousands, fill);
    assert_eq!([range(&more, 5, 0), range(&more, 0, 234)], [(0, 0xff_ffff), (234 * 256, 234 * 256)]);
    assert_eq!(more.undefined_in(dot(0, 255)), Some(DISCARD));
    let nested = (0..10_000).fold(more, |contents, _| contents.turned(2, COPY));
    assert_eq!(nested.undefined_in(dot(0, 255)), Some(DISCARD));
}

#[test]
fn one_wrong_pixel_is_found_in_a_large_picture() {
    let size = Size::new(1920, 1080);
    let source = written(Size::new(1080, 1920), RGB, Pattern::Noise(3)).turned(1, COPY);
    for contents in [flat(size, RGB, 5), source] {
        let (mut right, _) = contents.render(size.rect());
        assert_eq!(contents.admits(size.rect(), &right), Ok(()));
        right.bytes[(1079 * 1920 + 1234) * 4] ^= 1;
        assert_eq!(contents.admits(size.rect(), &right).unwrap_err().point, Point::new(1234, 1079));
    }
}

fn rect_in(extent: i32) -> impl Strategy<Value = Rect> {
    let span = (0..extent, 0..extent).prop_map(|(one, other)| (one.min(other), one.max(other) + 1));
    (span.clone(), span).prop_map(|((left, right), (top, bottom))| Rect::new(left, top, right, bottom))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn fills_and_copies_agree_with_plain_pixels(steps in prop::collection::vec((rect_in(8), rect_in(8), 0..4u32), 1..80)) {
        let size = Size::new(8, 8);
        let (mut contents, mut pixels) = (flat(size, RGB, 0), image(size, |_, _| 0));
        for (index, (to, other, kind)) in steps.into_iter().enumerate() {
            let from = Rect::at(other.origin(), to.size());
            let copies = kind == 0 && index < 24 && size.rect().encloses(from);
            contents = match copies {
                true => contents.blitted(&contents, Blit { from, to, clip: to, coding: Coding::Plain }, COPY),
                false => contents.filled(to, Color(index as u32), FILL),
            };
            let old = |x: i32, y: i32| pixels.pixel(x as u32, y as u32).unwrap();
            pixels = image(size, |x, y| match to.contains(Point::new(x, y)) {
                true if copies => old(x - to.left + from.left, y - to.top + from.top),
                true => index as u32,
                false => old(x, y),
            });
        }
        let (low, high) = contents.render(size.rect());
        prop_assert_eq!(&low, &pixels);
        prop_assert_eq!(high, image(size, |x, y| low.pixel(x as u32, y as u32).unwrap() | 0xff00_0000));
    }

    #[test]
    fn point_and_bilinear_filters_are_admitted(from in rect_in(12), width in 1..30u32, seed: u32, clamps_at_rect: bool) {
        let (source, size) = (written(Size::new(12, 12), RGB, Pattern::Noise(seed)), Size::new(width, from.height()));
        let blit = Blit { from, to: size.rect(), clip: size.rect(), coding: Coding::Plain };
        let (shown, (pixels, _)) = (Contents::unknown(size, RGB).blitted(&source, blit, COPY), source.render(source.size().rect()));
        let (first, last) = if clamps_at_rect { (from.left, from.right - 1) } else { (0, 11) };
        let read = |x: f64, y: i32| pixels.pixel((x.floor() as i32).clamp(first, last) as u32, (from.top + y) as u32).unwrap();
        let place = |x: f64| f64::from(from.left) + x * f64::from(from.width()) / f64::from(width);
        let bilinear = image(size, |x, y| {
            let at = place(f64::from(x) + 0.5) - 0.5;
            let ([left, right], weight) = ([at, at + 1.0].map(|x| read(x, y).to_le_bytes().map(f64::from)), at - at.floor());
            u32::from_le_bytes(std::array::from_fn(|byte| (left[byte] * (1.0 - weight) + right[byte] * weight).round() as u8))
        });
        for filtered in [bilinear, image(size, |x, y| read(place(f64::from(x) + 0.5), y)), image(size, |x, y| read(place(x.into()), y))] {
            prop_assert_eq!(shown.admits(size.rect(), &filtered), Ok(()));
        }
    }

    #[test]
    fn the_documented_integer_decoder_is_admitted(bytes: [u8; 24]) {
        let size = Size::new(12, 1);
        let source = written(size, Format::YUY2, Pattern::Bytes(bytes.into()));
        let chroma = |x: i32, offset: usize| {
            let sample = |index: i32| i32::from(bytes[(x / 2 + index).clamp(0, 5) as usize * 4 + offset]);
            if x % 2 == 0 { sample(0) } else { ((9 * (sample(0) + sample(1)) - sample(-1) - sample(2) + 8) >> 4).clamp(0, 255) }
        };
        let decoded = image(size, |x, _| {
            let (c, d, e) = (298 * (i32::from(bytes[2 * x as usize]) - 16), chroma(x, 1) - 128, chroma(x, 3) - 128);
            u32::from_le_bytes([c + 516 * d, c - 100 * d - 208 * e, c + 409 * e, 0].map(|sum| ((sum + 128) >> 8).clamp(0, 255) as u8))
        });
        for coding in [Coding::Plain, overlay(false, true)] {
            prop_assert_eq!(stretched(&source, size, RGB, coding).admits(size.rect(), &decoded), Ok(()));
        }
    }
}
