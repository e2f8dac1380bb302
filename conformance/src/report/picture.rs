//! Images of any format as pictures that people can look at.

use std::io::Write;

use flipcheck_api::{Format, Image, Size};
use flipcheck_model::contents::rgba_masks;

use crate::finding::Pictures;

/// Red, green and blue bytes, top row first.
pub struct Picture {
    /// Its size in pixels.
    pub size: Size,
    rgb: Vec<[u8; 3]>,
}

/// The channel of `pixel` at `mask`, and the most that it can be.
pub(crate) fn channel(pixel: u32, mask: u32) -> (u32, u32) {
    ((pixel & mask).wrapping_shr(mask.trailing_zeros()), mask.wrapping_shr(mask.trailing_zeros()))
}

/// The channel of `pixel` at `mask`, in 255ths. One that the format lacks is full.
pub(crate) fn channel_byte(pixel: u32, mask: u32) -> u8 {
    let (code, full) = channel(pixel, mask);
    (code * 255 + full / 2).checked_div(full).map_or(u8::MAX, |byte| byte as u8)
}

/// The colour of a pixel. Where the format has none, its luma or its depth is a shade of grey.
fn color(image: &Image, x: u32, y: u32) -> [u8; 3] {
    let pixel = image.pixel(x, y).unwrap_or_default();
    if let Some([red, green, blue, _]) = rgba_masks(image.format) {
        return [red, green, blue].map(|mask| channel_byte(pixel, mask));
    }
    let shade = match image.format {
        Format::YUY2 => pixel,
        Format::AYUV => pixel >> 16,
        format => pixel >> (8 * (format.bytes_per_pixel().unwrap_or(1) - 1)),
    };
    [shade as u8; 3]
}

impl Picture {
    fn from_fn(size: Size, color: impl Fn(u32, u32) -> [u8; 3]) -> Self {
        let places = (0..size.height).flat_map(|y| (0..size.width).map(move |x| (x, y)));
        Self { size, rgb: places.map(|(x, y)| color(x, y)).collect() }
    }

    /// What `image` looks like.
    pub fn of(image: &Image) -> Self {
        Self::from_fn(image.size, |x, y| color(image, x, y))
    }

    /// The middle of what was allowed. Where anything was, it is a chequerboard.
    pub fn expected(Pictures { low, high, .. }: &Pictures) -> Self {
        Self::from_fn(low.size, |x, y| match (color(low, x, y), color(high, x, y)) {
            ([0, 0, 0], [255, 255, 255]) => [if (x / 4 + y / 4) % 2 == 0 { 0x99 } else { 0xcc }; 3],
            (low, high) => std::array::from_fn(|channel| low[channel].midpoint(high[channel])),
        })
    }

    /// Red where a pixel is outside what was allowed, over a pale copy of the picture.
    pub fn difference(Pictures { low, high, actual }: &Pictures) -> Self {
        let masks = rgba_masks(actual.format);
        Self::from_fn(actual.size, |x, y| {
            let [least, most, seen] = [low, high, actual].map(|image| image.pixel(x, y).unwrap_or_default());
            let is_inside = match masks {
                Some(masks) => masks.iter().all(|mask| (least & mask..=most & mask).contains(&(seen & mask))),
                None if low.format == actual.format => (least..=most).contains(&seen),
                None => (color(low, x, y)..=color(high, x, y)).contains(&color(actual, x, y)),
            };
            if is_inside { [0xd8 + color(actual, x, y)[1] / 8; 3] } else { [0xe0, 0, 0] }
        })
    }

    /// Writes it as PNG.
    pub fn write_png(&self, out: impl Write) -> std::io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.size.width, self.size.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fast);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.rgb.as_flattened())?;
        Ok(writer.finish()?)
    }
}
