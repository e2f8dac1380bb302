//! The bytes that the emulator does not keep: of volumes, of buffers, and of surfaces that are only sampled.

use flipcheck_api::{Format, HResult, Point, Size};

use crate::shell::{Outcome, Refusal};

/// Zeros, allocated at the first lock and aligned for any vector load.
#[derive(Clone, Default)]
pub(crate) struct Memory(Vec<Aligned>);

#[derive(Clone, Copy)]
#[repr(C, align(16))]
struct Aligned([u8; 16]);

pub(crate) const OUT_OF_MEMORY: Refusal =
    Refusal { result: HResult::E_OUTOFMEMORY, cause: "there is no memory for the lock" };

impl Memory {
    /// The address of `length` bytes, which is the same every time.
    pub(crate) fn map(&mut self, length: u64) -> Outcome<*mut u8> {
        let count = usize::try_from(length.div_ceil(16)).map_err(|_| OUT_OF_MEMORY)?;
        self.0.try_reserve_exact(count.saturating_sub(self.0.len())).map_err(|_| OUT_OF_MEMORY)?;
        self.0.resize(count, Aligned([0; 16]));
        Ok(self.0.as_mut_ptr().cast())
    }
}

/// How a picture lies in memory.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    /// The pixels along each side of a block, and its bytes.
    edge: u32,
    block: u32,
    pub(crate) pitch: u32,
    pub(crate) length: u64,
}

impl Layout {
    pub(crate) fn of(format: Format, size: Size) -> Self {
        let (edge, block) = match (&format.0.to_le_bytes(), format.0) {
            (b"DXT1", _) => (4, 8),
            ([b'D', b'X', b'T', _], _) => (4, 16),
            (_, 27 | 28 | 41 | 50 | 52) => (1, 1),
            (_, 26 | 29 | 30 | 40 | 51 | 60 | 61 | 81 | 111 | 117) => (1, 2),
            (_, 20) => (1, 3),
            (_, 36 | 110 | 113 | 115) => (1, 8),
            (_, 116) => (1, 16),
            _ => (1, format.bytes_per_pixel().unwrap_or(4)),
        };
        let pitch = (size.width.div_ceil(edge) * block).next_multiple_of(4);
        Self { edge, block, pitch, length: u64::from(pitch) * u64::from(size.height.div_ceil(edge)) }
    }

    /// The same rows, further apart.
    pub(crate) fn with_pitch(self, pitch: u32) -> Self {
        Self { pitch, ..self }
    }

    pub(crate) fn offset(self, Point { x, y }: Point) -> usize {
        (y as u32 / self.edge) as usize * self.pitch as usize + (x as u32 / self.edge * self.block) as usize
    }
}
