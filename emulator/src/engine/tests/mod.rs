//! The reference is held to real arithmetic and published values, and every engine is held to the reference.

mod accuracy;
mod differential;
mod geometry;
mod laziness;
mod windows;

use flipcheck_api::{Format, Image, Pattern, Size};

use super::{Blit, Cpu, Engine, Extent, Surface};

/// The reference and every SIMD level.
fn cpu_engines() -> Vec<Engine> {
    std::iter::once(Cpu::reference()).chain(Cpu::each_level()).map(Engine::new).collect()
}

fn noise(format: Format, size: Size, seed: u32) -> Image {
    let extent = Extent::of(format, size);
    let mut bytes = vec![0; extent.bytes * extent.rows];
    bytes.chunks_mut(extent.bytes).zip(0..).for_each(|(row, y)| Pattern::Noise(seed).write_row(y, row));
    Image { size, format, bytes }
}

/// An image of pixels given by their bits, row after row.
fn image(format: Format, size: Size, pixels: impl IntoIterator<Item = u32>) -> Image {
    let length = super::layout::pixel_bytes(format);
    Image {
        size,
        format,
        bytes: pixels.into_iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(length)).collect(),
    }
}

fn pixels(image: &Image) -> Vec<u32> {
    let row = |y| (0..image.size.width).map(move |x| image.pixel(x, y).unwrap());
    (0..image.size.height).flat_map(row).collect()
}

fn upload(engine: &mut Engine, image: &Image) -> Surface {
    let surface = engine.create(image.format, image.size);
    engine.write(surface, image.size.rect(), &image.bytes, Extent::of(image.format, image.size).bytes).unwrap();
    surface
}

/// What `blit` leaves on a target of zeros.
fn blitted(engine: &mut Engine, source: &Image, format: Format, size: Size, blit: &Blit<'_>) -> Image {
    let (source, target) = (upload(engine, source), engine.create(format, size));
    engine.fill_bits(target, size.rect(), 0, !0).unwrap();
    engine.blit(source, target, blit).unwrap();
    let image = engine.image(target, size.rect()).unwrap();
    engine.clear();
    image
}
