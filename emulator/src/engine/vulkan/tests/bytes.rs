//! Each tuning gives the reference's bytes, whichever device is here to run it.

use flipcheck_api::{Color, Format, GammaRamp, Image, Point, Rect, Size};

use super::{noise, present};
use crate::engine::colour::rescale;
use crate::engine::vulkan::stream::Tuning;
use crate::engine::vulkan::{Vulkan, blit};
use crate::engine::{Blit, Cpu, Decoding, Engine, Lookup};

fn assert_agree(work: impl Fn(&mut Engine) -> Vec<Image>) {
    let expected = work(&mut Engine::new(Cpu::reference()));
    // The last splits these small surfaces as a surface of a gigabyte is split.
    for tuning in [Tuning::SOFTWARE, Tuning::HARDWARE, Tuning { most_bound: 1200, ..Tuning::HARDWARE }] {
        let Some(mut vulkan) = present(Vulkan::new()) else { return };
        vulkan.stream.tuning = tuning;
        for (case, (actual, expected)) in work(&mut Engine::new(vulkan)).iter().zip(&expected).enumerate() {
            let first = actual.bytes.iter().zip(&expected.bytes).position(|(actual, expected)| actual != expected);
            assert_eq!(first, None, "case {case}, {expected:?}, with {tuning:?}");
        }
    }
}

#[test]
fn rescaling_by_a_factor_is_exact() {
    let maxima = [1, 3, 31, 63, 255, 1023];
    for (from, to) in maxima.into_iter().flat_map(|from| maxima.map(|to| (from, to))) {
        for value in 0..=from {
            assert_eq!((value * blit::factor(from, to) + (1 << 20)) >> 21, rescale(value, from, to));
        }
    }
}

#[test]
fn spans_start_and_end_at_any_byte() {
    assert_agree(|engine| {
        let mut images = Vec::new();
        for format in [Format::S8_LOCKABLE, Format::D16, Format::D24S8] {
            let source = noise(engine, format, Size::new(39, 41), 1);
            for step in 0..64 {
                let (size, from) = (Size::new(45, 43), Rect::new(step % 4, 1, 4 + step / 16 + step % 3 * 9, 40));
                let target = if step % 5 == 0 { engine.create(format, size) } else { noise(engine, format, size, 2) };
                engine.copy(source, from, target, Point::new(step / 4 % 4, 2)).unwrap();
                engine
                    .fill_bits(target, from.offset(step / 8, 20), 0x89ab_cdef, [!0, 0x0ff0][step as usize % 2])
                    .unwrap();
                images.extend([size.rect(), from].map(|rect| engine.image(target, rect).unwrap()));
                engine.destroy(target);
            }
        }
        images
    });
}

#[test]
fn every_pair_of_formats_blits() {
    let gamma =
        Lookup::gamma(&GammaRamp::from_fn(|channel, index| (u16::from(index) * 257).rotate_left(channel as u32 + 1)));
    let (source_size, size) = (Size::new(37, 26), Size::new(51, 45));
    let places = [Rect::new(3, 1, 40, 27), Rect::new(-9, -4, 70, 57), Rect::new(5, 2, 22, 13)];
    let damage = [Rect::new(1, 1, 20, 30), Rect::new(7, 9, 50, 44)];
    assert_agree(|engine| {
        let (mut images, mut case) = (Vec::new(), 0);
        for source in Format::BACK_BUFFERS.into_iter().chain(Format::YUV) {
            let source = noise(engine, source, source_size, 3);
            for (format, to) in Format::BACK_BUFFERS.into_iter().flat_map(|format| places.map(|to| (format, to))) {
                case += 1;
                let target = noise(engine, format, size, 4);
                engine.fill(target, Rect::new(6, 3, 19, 12), Color(0xff10_0010), None).unwrap();
                let varied = Blit {
                    damage: (case % 2 == 0).then_some(&damage[..]),
                    bilinear: case % 7 != 0,
                    turns: case % 4,
                    decoding: Decoding {
                        limited_rgb: case % 5 == 1,
                        bt709: case % 5 == 2,
                        nominal_only: case % 5 == 3,
                    },
                    lookup: (case % 11 < 4).then_some(&gamma),
                    key: (case % 13 < 3).then_some(Color(0xff10_0010)),
                    ..Blit::new(source_size.rect(), to)
                };
                for blit in [varied, Blit::new(source_size.rect(), to)] {
                    engine.blit(source, target, &blit).unwrap();
                    images.push(engine.image(target, size.rect()).unwrap());
                }
                engine.destroy(target);
            }
        }
        images
    });
}
