//! The specification as plain code, one pixel at a time. Every fast path is tested against it.

use flipcheck_api::{Color, Format, Rect};

use super::colour::rescale;
use super::layout::pixel_bytes;
use super::{Depth, Lookup, Packing, Paint, Plan, Span};

/// The bits of `color` in an RGB format.
pub(super) fn encode(color: Color, format: Format, lookup: Option<&Lookup>) -> u32 {
    let depth = Depth::between(Format::A8R8G8B8, format);
    let channels = color.0.to_le_bytes().map(|value| rescale(value.into(), 255, depth.max()));
    finish(channels, lookup, depth, format)
}

/// What `plan` makes of an RGB source whose every pixel is `bits`.
pub(super) fn convert(plan: &Plan<'_>, bits: u32) -> u32 {
    finish(decode_rgb(plan, bits), plan.lookup, plan.depth, plan.target)
}

/// Paints rows that start `pitch` apart in `bytes`, and stand for `span` of a buffer.
pub(super) fn fill(bytes: &mut [u8], pitch: usize, span: Span, paint: Paint) {
    for (y, row) in (span.top..).zip(bytes.chunks_mut(pitch).take(span.rows)) {
        for (x, byte) in (span.left..).zip(&mut row[..span.bytes]) {
            let word = paint.words[(x / Paint::CELL_BYTES + y / Paint::CELL_ROWS) % 2];
            let (value, mask) = (word.to_le_bytes()[x % 4], paint.mask.to_le_bytes()[x % 4]);
            *byte = *byte & !mask | value & mask;
        }
    }
}

/// Carries out `plan` on `rect`. Each buffer comes with its pitch.
pub(super) fn blit(plan: &Plan<'_>, source: (&[u8], usize), (target, pitch): (&mut [u8], usize), rect: Rect) {
    let length = pixel_bytes(plan.target);
    for y in rect.top..rect.bottom {
        for x in rect.left..rect.right {
            let pixel = &mut target[y as usize * pitch + x as usize * length..][..length];
            if plan.key.is_none_or(|key| little_endian(pixel) & key.mask == key.bits) {
                let bits = finish(sample(plan, source, x, y), plan.lookup, plan.depth, plan.target);
                pixel.copy_from_slice(&bits.to_le_bytes()[..length]);
            }
        }
    }
}

fn sample(plan: &Plan<'_>, source: (&[u8], usize), x: i32, y: i32) -> [u32; 4] {
    let (i, j) = (x.abs_diff(plan.visible.left), y.abs_diff(plan.visible.top));
    let (i, j) = if plan.transposed { (j, i) } else { (i, j) };
    let (column, row) = (plan.columns.tap(i), plan.rows.tap(j));
    let along = |y| blend(decode(plan, source, column.near, y), decode(plan, source, column.far, y), column.weight);
    blend(along(row.near), along(row.far), row.weight)
}

fn blend(near: [u32; 4], far: [u32; 4], weight: u32) -> [u32; 4] {
    std::array::from_fn(|channel| (near[channel] * (256 - weight) + far[channel] * weight + 128) >> 8)
}

fn decode(plan: &Plan<'_>, (bytes, pitch): (&[u8], usize), x: u32, y: u32) -> [u32; 4] {
    let (x, y) = (x as usize, y as usize);
    let (row, pair) = (&bytes[y * pitch..], x & !1);
    let [luma, u, v, alpha] = match plan.source {
        Format::YUY2 => [row[2 * x], row[2 * pair + 1], row[2 * pair + 3], 255],
        Format::UYVY => [row[2 * x + 1], row[2 * pair], row[2 * pair + 2], 255],
        Format::AYUV => [row[4 * x + 2], row[4 * x + 1], row[4 * x], row[4 * x + 3]],
        Format::NV12 => {
            let chroma = &bytes[(plan.source_size.height as usize + y / 2) * pitch..];
            [row[x], chroma[pair], chroma[pair + 1], 255]
        }
        rgb => return decode_rgb(plan, little_endian(&row[x * pixel_bytes(rgb)..][..pixel_bytes(rgb)])),
    }
    .map(u32::from);
    let [blue, green, red] = plan.matrix.as_ref().expect("YUV has a matrix").apply([luma, u, v], plan.depth);
    [blue, green, red, rescale(alpha, 255, plan.depth.max())]
}

fn decode_rgb(plan: &Plan<'_>, bits: u32) -> [u32; 4] {
    let (packing, max) = (Packing::of(plan.source).expect("a blit's source is RGB or YUV"), plan.depth.max());
    let mut channels = packing.unpack(bits, max);
    if let Some(matrix) = &plan.matrix {
        let [blue, green, red, _] = packing.unpack(bits, 255);
        channels[..3].copy_from_slice(&matrix.apply([blue, green, red], plan.depth));
    }
    if plan.opaque {
        channels[3] = max;
    }
    channels
}

fn finish(channels: [u32; 4], lookup: Option<&Lookup>, depth: Depth, target: Format) -> u32 {
    let channels = lookup.map_or(channels, |lookup| lookup.apply(channels, depth));
    Packing::of(target).expect("colours are encoded in RGB formats").pack(channels, depth.max())
}

fn little_endian(bytes: &[u8]) -> u32 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
}
