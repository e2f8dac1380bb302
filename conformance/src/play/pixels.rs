//! Compares a picture with the colours that a script expects.

use std::sync::Arc;

use flipcheck_api::{Format, Image, Rect};
use flipcheck_model::contents::rgba_masks;

use crate::finding::Pictures;
use crate::report::picture::{channel, channel_byte};
use crate::script::{PixelCheck, PixelValue};

/// What is wrong, in words and perhaps in pictures.
pub(super) type Mismatch = (String, Option<Arc<Pictures>>);

/// The pixels that a value stands for in one format: each channel's bits lie between those of `low` and `high`.
struct Range {
    masks: [u32; 4],
    low: u32,
    high: u32,
}

impl Range {
    fn new(value: PixelValue, within: u8, format: Format) -> Self {
        let (color, masks) = match (value, rgba_masks(format)) {
            (PixelValue::Argb(color), Some(masks)) => (color, masks),
            (PixelValue::Rgb(color), Some([red, green, blue, _])) => (color, [red, green, blue, 0]),
            (PixelValue::Bits(bits) | PixelValue::Argb(bits) | PixelValue::Rgb(bits), _) => {
                let slack = u32::from(within);
                return Self {
                    masks: [!0, 0, 0, 0],
                    low: bits.saturating_sub(slack),
                    high: bits.saturating_add(slack),
                };
            }
        };
        let [alpha, red, green, blue] = color.to_be_bytes();
        let (mut low, mut high) = (0, !0);
        for (mask, byte) in masks.into_iter().zip([red, green, blue, alpha]).filter(|&(mask, _)| mask != 0) {
            let (full, shift) = (channel(0, mask).1, mask.trailing_zeros());
            let least = u32::from(byte.saturating_sub(within)) * full / 255;
            let most = (u32::from(byte.saturating_add(within)) * full).div_ceil(255);
            (low, high) = (low | least << shift, high & !mask | most << shift);
        }
        Self { masks, low, high }
    }

    fn admits(&self, pixel: u32) -> bool {
        self.masks.iter().all(|mask| (self.low & mask..=self.high & mask).contains(&(pixel & mask)))
    }

    /// The pictures of `actual` against this range in `area`, and anything elsewhere.
    fn pictures(&self, area: Rect, actual: &Image) -> Option<Arc<Pictures>> {
        let length = rgba_masks(actual.format).and(actual.format.bytes_per_pixel())? as usize;
        let bound = |inside: u32, outside: u32| {
            let pixels = places(actual.size.rect()).map(|(x, y)| {
                if area.contains(flipcheck_api::Point::new(x as i32, y as i32)) { inside } else { outside }
            });
            let bytes = pixels.flat_map(|pixel| pixel.to_le_bytes().into_iter().take(length)).collect();
            Image { size: actual.size, format: actual.format, bytes }
        };
        Some(Arc::new(Pictures { low: bound(self.low, 0), high: bound(self.high, !0), actual: actual.clone() }))
    }
}

fn places(area: Rect) -> impl Iterator<Item = (u32, u32)> {
    (area.top..area.bottom).flat_map(move |y| (area.left..area.right).map(move |x| (x as u32, y as u32)))
}

impl PixelCheck {
    pub(super) fn mismatch(&self, image: &Image, subject: impl Fn() -> String) -> Option<Mismatch> {
        let area = self.area.unwrap_or(image.size.rect());
        if !image.size.rect().encloses(area) {
            return Some((format!("{} is {}, so it has no pixels at {area}", subject(), image.size), None));
        }
        let ranges: Vec<_> = self.any_of.iter().map(|&value| Range::new(value, self.within, image.format)).collect();
        let is_right = |pixel| ranges.iter().any(|range| range.admits(pixel)) == self.equal;
        let mut wrong = places(area).filter(|&(x, y)| !image.pixel(x, y).is_some_and(is_right));
        let (x, y) = wrong.next()?;
        let others = match wrong.count() {
            0 => String::new(),
            more => format!(" ({} of {} pixels are wrong)", more + 1, area.size().area()),
        };
        let seen = self.describe(image.pixel(x, y).unwrap_or_default(), image.format);
        let values: Vec<_> = self.any_of.iter().map(PixelValue::to_string).collect();
        let but = if self.equal { "" } else { "anything but " };
        let within = if self.within > 0 { format!(" within {}", self.within) } else { String::new() };
        let message = format!(
            "{} has {seen} at ({x}, {y}); the script expects {but}{}{within}{others}",
            subject(),
            values.join(" or ")
        );
        let pictures = match &ranges[..] {
            [range] if self.equal => range.pictures(area, image),
            _ => None,
        };
        Some((message, pictures))
    }

    /// `pixel` in the notation that the script used.
    fn describe(&self, pixel: u32, format: Format) -> PixelValue {
        match (self.any_of.first(), rgba_masks(format).map(|masks| masks.map(|mask| channel_byte(pixel, mask)))) {
            (Some(PixelValue::Rgb(_)), Some([r, g, b, _])) => PixelValue::Rgb(u32::from_be_bytes([0, r, g, b])),
            (Some(PixelValue::Argb(_)), Some([r, g, b, a])) => PixelValue::Argb(u32::from_be_bytes([a, r, g, b])),
            _ => PixelValue::Bits(pixel),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_colour_matches_its_roundings_and_nothing_else() {
        let admits = |value, within, format, pixel| Range::new(value, within, format).admits(pixel);
        assert!(admits(PixelValue::Rgb(0x10_2030), 0, Format::A8R8G8B8, 0x7710_2030));
        assert!(!admits(PixelValue::Argb(0xff10_2030), 0, Format::A8R8G8B8, 0x7710_2030));
        assert!(admits(PixelValue::Argb(0xff10_2030), 0, Format::X8R8G8B8, 0x7710_2030));
        assert!(!admits(PixelValue::Rgb(0x10_2030), 0, Format::X8R8G8B8, 0x10_2031));
        assert!(admits(PixelValue::Rgb(0x10_2030), 2, Format::X8R8G8B8, 0x0e_2032));
        assert!(!admits(PixelValue::Rgb(0x10_2030), 2, Format::X8R8G8B8, 0x0d_2032));
        // 0x80 is 15.56 of 31.
        let reds = (0..32).filter(|red| admits(PixelValue::Rgb(0x80_0000), 0, Format::R5G6B5, red << 11));
        assert_eq!(reds.collect::<Vec<_>>(), [15, 16]);
    }
}
