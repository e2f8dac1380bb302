//! Where pixels land.

use flipcheck_api::{Color, Format, Point, Rect, Size};
use proptest::prelude::*;

use super::{blitted, image, pixels, upload};
use crate::engine::{Blit, Cpu, Engine};

const FORMAT: Format = Format::A8R8G8B8;

fn moved(source: &[u32], width: u32, size: Size, blit: &Blit<'_>) -> Vec<u32> {
    let source = image(FORMAT, Size::new(width, source.len() as u32 / width), source.iter().copied());
    pixels(&blitted(&mut Engine::new(Cpu::new()), &source, FORMAT, size, blit))
}

#[test]
fn turns_are_counter_clockwise() {
    let wide = Size::new(3, 2);
    let turned =
        |turns, size: Size| moved(&[1, 2, 3, 4, 5, 6], 3, size, &Blit { turns, ..Blit::new(wide.rect(), size.rect()) });
    assert_eq!(turned(1, wide.transposed()), [3, 6, 2, 5, 1, 4]);
    assert_eq!(turned(2, wide), [6, 5, 4, 3, 2, 1]);
    assert_eq!(turned(3, wide.transposed()), [4, 1, 5, 2, 6, 3]);
}

#[test]
fn bilinear_blends_between_centres_and_stops_at_the_source_rectangle() {
    let size = Size::new(4, 1);
    assert_eq!(moved(&[255, 0, 200, 255], 4, size, &Blit::new(Rect::new(1, 0, 3, 1), size.rect())), [0, 50, 150, 200]);
}

#[test]
fn damage_limits_what_is_written() {
    let (size, damage) = (Size::new(4, 1), [Rect::new(-9, 0, 1, 9), Rect::new(2, 0, 3, 1), Rect::new(4, 1, 0, 0)]);
    let blit = Blit { damage: Some(&damage), ..Blit::new(size.rect(), size.rect()) };
    assert_eq!(moved(&[1, 2, 3, 4], 4, size, &blit), [1, 0, 3, 0]);
}

#[test]
fn a_key_compares_colour_and_not_alpha() {
    let (mut engine, size) = (Engine::new(Cpu::new()), Size::new(3, 1));
    let source = upload(&mut engine, &image(FORMAT, size, [1, 2, 3]));
    let target = upload(&mut engine, &image(FORMAT, size, [0x0010_0010, 0xff10_0011, 0xff10_0010]));
    engine
        .blit(source, target, &Blit { key: Some(Color(0xff10_0010)), ..Blit::new(size.rect(), size.rect()) })
        .unwrap();
    assert_eq!(pixels(&engine.image(target, size.rect()).unwrap()), [1, 0xff10_0011, 3]);
}

#[test]
fn a_copy_within_a_surface_reads_before_it_writes() {
    let (mut engine, size) = (Engine::new(Cpu::new()), Size::new(1, 4));
    let surface = upload(&mut engine, &image(FORMAT, size, [1, 2, 3, 4]));
    engine.copy(surface, Rect::new(0, 0, 1, 3), surface, Point::new(0, 1)).unwrap();
    assert_eq!(pixels(&engine.image(surface, size.rect()).unwrap()), [1, 1, 2, 3]);
}

fn edge() -> impl Strategy<Value = i32> {
    prop_oneof![4 => -20..40, 1 => any::<i32>(), 1 => Just(i32::MIN), 1 => Just(i32::MAX)]
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_nearest_pixel_is_the_one_under_the_centre(edges in prop::array::uniform4(edge()), reversed: bool) {
        let ordered = |a: i32, b: i32| Rect::new(a.min(b), 0, a.max(b), 1);
        let (from, to) = (ordered(edges[0], edges[1]), ordered(edges[2], edges[3]));
        let blit = Blit { bilinear: false, turns: 2 * u32::from(reversed), ..Blit::new(from, to) };
        let source: Vec<u32> = (1..=17).collect();
        for (x, actual) in (0..).zip(moved(&source, 17, Size::new(23, 1), &blit)) {
            let index = if reversed { i128::from(to.right) - 1 - x } else { x - i128::from(to.left) };
            let (read, written) = (i128::from(from.width()), i128::from(to.width()));
            // The fixed point may be ahead of the exact centre, by less than 2^-24 of a pixel.
            let at = |ahead: i128| {
                let column = i128::from(from.left) + (((((2 * index + 1) * read) << 24) / (2 * written) + ahead) >> 24);
                usize::try_from(column).ok().and_then(|column| source.get(column)).copied().unwrap_or(0)
            };
            let expected = if read > 0 && (0..written).contains(&index) { [at(0), at(1)] } else { [0; 2] };
            prop_assert!(expected.contains(&actual), "pixel {x} is {actual}, not one of {expected:?}");
        }
    }
}
