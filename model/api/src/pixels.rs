//! Bytes that a caller writes through a lock, and pictures that it reads.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Format, Size};

/// The bytes that a caller writes into a locked rectangle, as a function of their place in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pattern {
    /// Every row repeats these four bytes, lowest first.
    Word(u32),
    /// Bytes that look random, from a seed.
    Noise(u32),
    /// These bytes, row after row with no padding, starting over when they run out. None at all is zeros.
    Bytes(Arc<[u8]>),
}

impl Default for Pattern {
    fn default() -> Self {
        Self::Word(0)
    }
}

impl Pattern {
    /// Writes row `y` of the rectangle. `row` has that row's length, without padding.
    pub fn write_row(&self, y: u32, row: &mut [u8]) {
        match self {
            Self::Word(word) => write_words(row, |_| *word),
            Self::Noise(seed) => write_words(row, |x| {
                let place = x.wrapping_mul(0x9E37_79B1) ^ y.wrapping_mul(0x85EB_CA6B) ^ seed.wrapping_mul(0xC2B2_AE35);
                let mixed = (place ^ (place >> 15) ^ 0x5BD1_E995).wrapping_mul(0x2C1B_3C6D);
                (mixed ^ (mixed >> 13)).wrapping_mul(0x297A_2D39).rotate_left(11)
            }),
            Self::Bytes(bytes) if bytes.is_empty() => row.fill(0),
            Self::Bytes(bytes) => {
                let source = bytes.iter().cycle().skip(y as usize * row.len() % bytes.len());
                row.iter_mut().zip(source).for_each(|(byte, value)| *byte = *value);
            }
        }
    }
}

fn write_words(row: &mut [u8], word: impl Fn(u32) -> u32) {
    let (words, tail) = row.as_chunks_mut::<4>();
    let last = word(words.len() as u32).to_le_bytes();
    tail.copy_from_slice(&last[..tail.len()]);
    words.iter_mut().zip(0..).for_each(|(bytes, x)| *bytes = word(x).to_le_bytes());
}

/// Pixels as memory holds them, rows top first and without padding.
///
/// A YUY2 or UYVY row holds whole pairs of pixels. NV12 has its rows of Y and then half as many rows of U V pairs.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Image {
    /// The size in pixels.
    pub size: Size,
    /// The layout of a pixel.
    pub format: Format,
    /// As many bytes as [`Image::layout`] says.
    pub bytes: Vec<u8>,
}

impl Image {
    /// The bytes in a row and the number of rows, where the format's layout is known.
    pub fn layout(format: Format, size: Size) -> Option<(usize, usize)> {
        let (width, height) = (size.width as usize, size.height as usize);
        let bytes = format.bytes_per_pixel()? as usize;
        Some(match format {
            Format::YUY2 | Format::UYVY => (width.next_multiple_of(2) * bytes, height),
            Format::NV12 => (width.next_multiple_of(2), height + height.div_ceil(2)),
            _ => (width * bytes, height),
        })
    }

    /// The stored bits of one pixel, if it is inside.
    pub fn pixel(&self, x: u32, y: u32) -> Option<u32> {
        let (row, _) = Self::layout(self.format, self.size).filter(|_| x < self.size.width && y < self.size.height)?;
        let length = self.format.bytes_per_pixel()? as usize;
        let bytes = self.bytes.get(y as usize * row + x as usize * length..)?.get(..length)?;
        Some(bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte)))
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Image({} {}, first pixel {:x?})", self.size, self.format, self.pixel(0, 0))
    }
}
