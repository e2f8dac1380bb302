//! Every engine against the reference applied at once to plain images, with none of the engine's short cuts.

use std::cell::RefCell;

use flipcheck_api::{Color, Format, GammaRamp, Image, Point, Rect, Size};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use super::{blitted, cpu_engines, noise, upload};
use crate::engine::layout::repeated;
use crate::engine::vulkan::Vulkan;
use crate::engine::{Blit, Decoding, Engine, Extent, Lookup, Packing, Paint, Plan, Span, Surface, reference};

const KEY: Color = Color(0xff10_0010);

/// A rectangle, chosen before the size of its surface is known.
#[derive(Clone, Copy, Debug)]
enum Area {
    All,
    /// Edges in 256ths of the surface.
    Part([u8; 4]),
    Exactly(Rect),
}

impl Area {
    fn on(self, size: Size) -> Rect {
        let span = |a: u8, b: u8, length: u32| [a.min(b), a.max(b)].map(|edge| (u32::from(edge) * length / 256) as i32);
        match self {
            Self::All => size.rect(),
            Self::Exactly(rect) => rect,
            Self::Part([a, b, c, d]) => {
                let ([left, right], [top, bottom]) = (span(a, b, size.width), span(c, d, size.height));
                Rect::new(left, top, right + 1, bottom + 1)
            }
        }
    }

    fn inside(self, size: Size) -> Rect {
        self.on(size).intersect(size.rect()).unwrap_or(size.rect())
    }
}

#[derive(Clone, Debug)]
struct Options {
    bilinear: bool,
    turns: u32,
    decoding: Decoding,
    looks_up: bool,
    keyed: bool,
    unscaled: bool,
    damage: Option<Vec<Area>>,
}

/// Each is done to the target, or to the source if it says so.
#[derive(Clone, Debug)]
enum Step {
    Fill { on_source: bool, area: Area, bits: u32, mask: u32 },
    PaintKey(Area),
    Write { on_source: bool, area: Area, padding: usize },
    CopyWithinSource(Area, Area),
    Blit { within_target: bool, from: Area, to: Area, options: Options },
}

fn area() -> impl Strategy<Value = Area> {
    let edge = || prop_oneof![8 => -30..90, 1 => any::<i32>(), 1 => Just(i32::MAX), 1 => Just(i32::MIN)];
    let wild = [edge(), edge(), edge(), edge()]
        .prop_map(|[a, b, c, d]: [i32; 4]| Rect::new(a.min(b), c.min(d), a.max(b), c.max(d)));
    prop_oneof![3 => Just(Area::All), 3 => any::<[u8; 4]>().prop_map(Area::Part), 1 => wild.prop_map(Area::Exactly)]
}

fn options() -> impl Strategy<Value = Options> {
    let (rarely, damage) =
        (|| prop::bool::weighted(0.2), prop::option::weighted(0.3, prop::collection::vec(area(), 0..4)));
    (any::<[bool; 4]>(), prop_oneof![Just(0), 0..4u32], [rarely(), rarely(), rarely()], damage).prop_map(
        |([bilinear, bt709, nominal_only, unscaled], turns, [limited_rgb, looks_up, keyed], damage)| {
            let decoding = Decoding { limited_rgb, bt709, nominal_only };
            Options { bilinear, turns, decoding, looks_up, keyed, unscaled, damage }
        },
    )
}

fn step() -> impl Strategy<Value = Step> {
    prop_oneof![
        2 => (any::<bool>(), area(), any::<u32>(), prop_oneof![Just(!0), any::<u32>()])
            .prop_map(|(on_source, area, bits, mask)| Step::Fill { on_source, area, bits, mask }),
        1 => area().prop_map(Step::PaintKey),
        2 => (any::<bool>(), area(), 0..7usize).prop_map(|(on_source, area, padding)| Step::Write { on_source, area, padding }),
        1 => (area(), area()).prop_map(|(from, to)| Step::CopyWithinSource(from, to)),
        8 => (prop::bool::weighted(0.1), area(), area(), options())
            .prop_map(|(within_target, from, to, options)| Step::Blit { within_target, from, to, options }),
    ]
}

/// The formats and sizes of a source and a target.
fn shapes() -> impl Strategy<Value = [(Format, Size); 2]> {
    let size = || prop_oneof![4 => (1..9u32, 1..9u32), 8 => (1..90u32, 1..40u32), 1 => (1000..1100u32, 1..3u32), 1 => (1..3u32, 250..300u32)];
    let sources = [&Format::BACK_BUFFERS[..], &Format::YUV, &[Format::S8_LOCKABLE]].concat();
    (
        prop::sample::select(sources),
        prop::sample::select(&Format::BACK_BUFFERS[..]),
        size(),
        prop::option::weighted(0.7, size()),
    )
        .prop_map(|(source, target, (width, height), other)| {
            let (across, down) = other.unwrap_or((width, height));
            [(source, Size::new(width, height)), (target, Size::new(across, down))]
        })
}

fn gamma() -> Lookup {
    Lookup::gamma(&GammaRamp::from_fn(|channel, index| u16::from(index).wrapping_mul([40503, 257, 911][channel])))
}

fn pitch(image: &Image) -> usize {
    Extent::of(image.format, image.size).bytes
}

/// Each row of `rect`, as a range of the image's bytes.
fn rows(image: &Image, rect: Rect) -> Vec<std::ops::Range<usize>> {
    let row = |span: Span, y: usize| y * pitch(image) + span.left..y * pitch(image) + span.left + span.bytes;
    let rows = |span: Span| (span.top..span.top + span.rows).map(move |y| row(span, y));
    Span::planes(image.format, image.size, rect).flat_map(rows).collect()
}

fn blit_eagerly(source: &Image, target: &mut Image, blit: &Blit<'_>) {
    let Some(plan) = Plan::new(blit, (source.format, source.size), (target.format, target.size)) else { return };
    let (whole, target_pitch) = ([plan.visible], pitch(target));
    for rect in blit.damage.unwrap_or(&whole).iter().filter_map(|rect| rect.intersect(plan.visible)) {
        reference::blit(&plan, (&source.bytes, pitch(source)), (&mut target.bytes, target_pitch), rect);
    }
}

/// A source and a target: as plain images, and in each engine.
struct Twins<'a> {
    images: [Image; 2],
    engines: Vec<(&'a mut Engine, [Surface; 2])>,
}

impl Twins<'_> {
    fn each(&mut self, work: impl Fn(&mut Engine, [Surface; 2]) -> Result<(), crate::engine::EngineError>) {
        self.engines.iter_mut().for_each(|(engine, surfaces)| work(engine, *surfaces).unwrap());
    }

    fn fill(&mut self, which: usize, area: Area, bits: u32, mask: u32) {
        let Image { format, size, .. } = self.images[which];
        if Format::YUV.contains(&format) {
            return;
        }
        self.each(|engine, surfaces| engine.fill_bits(surfaces[which], area.on(size), bits, mask));
        let (image, paint) =
            (&mut self.images[which], Paint { words: [repeated(format, bits); 2], mask: repeated(format, mask) });
        for span in area.on(size).intersect(size.rect()).into_iter().flat_map(|rect| Span::planes(format, size, rect)) {
            let pitch = pitch(image);
            reference::fill(&mut image.bytes[span.top * pitch + span.left..], pitch, span, paint);
        }
    }

    fn write(&mut self, which: usize, area: Area, padding: usize) {
        let image = &mut self.images[which];
        let rect = area.inside(image.size);
        let rows = rows(image, rect);
        let pitch = rows[0].len() + padding;
        let bytes = noise(Format::S8_LOCKABLE, Size::new(pitch as u32, rows.len() as u32), 3).bytes;
        for (row, new) in rows.into_iter().zip(bytes.chunks(pitch)) {
            image.bytes[row].copy_from_slice(&new[..pitch - padding]);
        }
        self.each(|engine, surfaces| engine.write(surfaces[which], rect, &bytes[..bytes.len() - padding], pitch));
    }

    fn copy(&mut self, from: Area, to: Area) {
        let (before, image) = (self.images[0].clone(), &mut self.images[0]);
        let (from, to) = (from.inside(image.size), to.inside(image.size));
        let size = Size::new(from.width().min(to.width()), from.height().min(to.height()));
        let (from, to) = (Rect::at(from.origin(), size), Rect::at(to.origin(), size));
        for (read, written) in rows(image, from).into_iter().zip(rows(image, to)) {
            let length = read.len().min(written.len());
            image.bytes[written][..length].copy_from_slice(&before.bytes[read][..length]);
        }
        self.each(|engine, [source, _]| engine.copy(source, from, source, to.origin()));
    }

    fn blit(&mut self, which: usize, from: Area, to: Area, options: &Options, lookup: &Lookup) {
        let (source, size) = (self.images[which].clone(), self.images[1].size);
        if Packing::of(source.format).is_none() && !Format::YUV.contains(&source.format) {
            return;
        }
        let Options { bilinear, turns, decoding, .. } = *options;
        let (from, to) = (from.on(source.size), to.on(size));
        let turned = if turns % 2 == 1 { from.size().transposed() } else { from.size() };
        let to = if options.unscaled { Rect::at(to.origin(), turned) } else { to };
        let damage: Option<Vec<_>> =
            options.damage.as_ref().map(|areas| areas.iter().map(|area| area.on(size)).collect());
        let (lookup, key) = (options.looks_up.then_some(lookup), options.keyed.then_some(KEY));
        let blit = Blit { from, to, damage: damage.as_deref(), bilinear, turns, decoding, lookup, key };
        blit_eagerly(&source, &mut self.images[1], &blit);
        self.each(|engine, surfaces| engine.blit(surfaces[which], surfaces[1], &blit));
    }

    fn take(&mut self, step: &Step, lookup: &Lookup) {
        match *step {
            Step::Fill { on_source, area, bits, mask } => self.fill(usize::from(!on_source), area, bits, mask),
            Step::PaintKey(area) => self.fill(1, area, reference::encode(KEY, self.images[1].format, None), !0),
            Step::Write { on_source, area, padding } => self.write(usize::from(!on_source), area, padding),
            Step::CopyWithinSource(from, to) => self.copy(from, to),
            Step::Blit { within_target, from, to, ref options } => {
                self.blit(within_target.into(), from, to, options, lookup)
            }
        }
    }

    /// Reads `area` of both surfaces into padded rows.
    fn check(&mut self, area: Area) -> Result<(), TestCaseError> {
        for (which, image) in self.images.iter().enumerate() {
            let rect = area.inside(image.size);
            let rows = rows(image, rect);
            let pitch = rows[0].len() + 3;
            let expected: Vec<u8> = rows.into_iter().flat_map(|row| [&image.bytes[row], &[0xaa; 3]].concat()).collect();
            for (engine, surfaces) in &mut self.engines {
                let mut actual = vec![0xaa; expected.len()];
                engine.read(surfaces[which], rect, &mut actual, pitch).unwrap();
                let first = actual.iter().zip(&expected).position(|(a, b)| a != b).map(|at| (at % pitch, at / pitch));
                prop_assert_eq!(first, None, "{}: surface {} differs at this byte and row", engine.describe(), which);
            }
        }
        Ok(())
    }
}

fn agree_on_random_work(engines: Vec<Engine>, cases: u32) {
    let (engines, lookup) = (RefCell::new(engines), gamma());
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    let config =
        ProptestConfig { cases, max_shrink_iters: 4000, failure_persistence: None, ..ProptestConfig::default() };
    let result = TestRunner::new(config).run(
        &(shapes(), prop::collection::vec(step(), 1..5), area()),
        |(shapes, steps, area)| {
            let (mut engines, images) =
                (engines.borrow_mut(), shapes.map(|(format, size)| noise(format, size, size.width)));
            let load = |engine| {
                let engine: &mut Engine = engine;
                engine.clear();
                let surfaces = images.each_ref().map(|image| upload(engine, image));
                (engine, surfaces)
            };
            let mut twins = Twins { engines: engines.iter_mut().map(load).collect(), images };
            steps.iter().for_each(|step| twins.take(step, &lookup));
            twins.check(Area::All)?;
            twins.check(area)
        },
    );
    result.unwrap_or_else(|failure| panic!("{failure}"));
}

fn agree_at_full_size(mut engines: Vec<Engine>) {
    let (size, lookup) = (Size::new(1920, 1080), gamma());
    let cases = [
        (Format::X8R8G8B8, Size::new(1280, 720), Format::X8R8G8B8, 0, None),
        (Format::NV12, Size::new(719, 1281), Format::X8R8G8B8, 1, Some(&lookup)),
        (Format::A2R10G10B10, Size::new(2561, 1441), Format::R5G6B5, 2, None),
        (Format::YUY2, size, Format::A2R10G10B10, 0, None),
    ];
    for (format, from, target, turns, lookup) in cases {
        let (source, mut expected) = (noise(format, from, 5), noise(target, size, 6));
        let blit = Blit { turns, lookup, ..Blit::new(Rect::at(Point::default(), from), size.rect()) };
        blit_eagerly(&source, &mut expected, &blit);
        for engine in &mut engines {
            let same = blitted(engine, &source, target, size, &blit) == expected;
            assert!(same, "{}: {format} of {from} to {target}", engine.describe());
        }
    }
}

#[test]
fn every_simd_level_agrees_on_random_work() {
    agree_on_random_work(cpu_engines(), 3000);
}

#[test]
fn every_simd_level_agrees_at_1920x1080() {
    agree_at_full_size(cpu_engines().split_off(1));
}

fn vulkan() -> Option<Engine> {
    Vulkan::new().map(Engine::new).inspect_err(|error| flipcheck_api::testing::skip(&format!("Vulkan: {error}"))).ok()
}

#[test]
fn vulkan_agrees_on_random_work() {
    if let Some(engine) = vulkan() {
        agree_on_random_work(vec![engine], 400);
    }
}

#[test]
fn vulkan_agrees_at_1920x1080() {
    if let Some(engine) = vulkan() {
        agree_at_full_size(vec![engine]);
    }
}
