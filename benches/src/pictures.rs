//! Pictures to work on, and memory to hold them.

use flipcheck_api::{Format, Image, Size};
use flipcheck_emulator::engine::{Blit, Cpu, Engine, Surface};

/// Smooth waves of colour, on which filters that sample at slightly different places still agree.
pub(crate) fn waves(format: Format, size: Size) -> Image {
    if !Format::YUV.contains(&format) {
        return converted(&waves(Format::AYUV, size), format);
    }
    let wave = |place: u32, period: u32, base: u32| (base + (place % period).abs_diff(period / 2) * 240 / period) as u8;
    let at = |x: u32, y: u32| [wave(x + y, 900, 60), wave(x, 700, 70), wave(y, 500, 66)];
    let pair = |x, y| {
        let ([first, u, v], [second, ..]) = (at(x, y), at(x + 1, y));
        if format == Format::YUY2 { [first, u, second, v] } else { [u, first, v, second] }
    };
    let places = |across, down| {
        (0..size.height).step_by(down).flat_map(move |y| (0..size.width).step_by(across).map(move |x| (x, y)))
    };
    let bytes = match format {
        Format::AYUV => places(1, 1).map(|(x, y)| at(x, y)).flat_map(|[y, u, v]| [v, u, y, 255]).collect(),
        Format::NV12 => {
            let chroma = places(2, 2).map(|(x, y)| at(x, y)).flat_map(|[_, u, v]| [u, v]);
            places(1, 1).map(|(x, y)| at(x, y)[0]).chain(chroma).collect()
        }
        _ => places(2, 1).flat_map(|(x, y)| pair(x, y)).collect(),
    };
    Image { size, format, bytes }
}

pub(crate) fn pitch(format: Format, size: Size) -> usize {
    Image::layout(format, size).expect("the format has a layout").0
}

pub(crate) fn upload(engine: &mut Engine, image: &Image) -> Surface {
    let surface = engine.create(image.format, image.size);
    engine.write(surface, image.size.rect(), &image.bytes, pitch(image.format, image.size)).expect("there is memory");
    surface
}

pub(crate) fn converted(image: &Image, format: Format) -> Image {
    let (mut engine, all) = (Engine::new(Cpu::new()), image.size.rect());
    let (source, target) = (upload(&mut engine, image), engine.create(format, image.size));
    engine.blit(source, target, &Blit::new(all, all)).and_then(|()| engine.image(target, all)).expect("there is memory")
}

/// Bytes that start on a cache line, as the engine's do.
pub(crate) struct Aligned {
    memory: Vec<u8>,
    range: std::ops::Range<usize>,
}

impl Aligned {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let mut memory = vec![0; bytes.len() + 64];
        let start = memory.as_ptr().align_offset(64);
        memory[start..][..bytes.len()].copy_from_slice(bytes);
        Self { memory, range: start..start + bytes.len() }
    }

    pub(crate) fn bytes(&mut self) -> &mut [u8] {
        &mut self.memory[self.range.clone()]
    }
}
