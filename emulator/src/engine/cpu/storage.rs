//! Rows of bytes in the host's memory.

use super::vectors::SLACK;
use crate::engine::{Extent, Span};

const CACHE_LINE: usize = 64;

/// Bytes that start on a cache line and are followed by [`SLACK`].
#[derive(Default)]
pub(super) struct Aligned {
    bytes: Vec<u8>,
    start: usize,
}

impl Aligned {
    /// Zeroed memory comes untouched from the system, so a page costs nothing until it is written.
    fn new(length: usize) -> Option<Self> {
        let bytes: Vec<u8> = bytemuck::allocation::try_zeroed_vec(length.checked_add(CACHE_LINE + SLACK)?).ok()?;
        Some(Self { start: bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE, bytes })
    }

    /// At least `length` bytes and the slack, with any contents.
    pub(super) fn reserve(&mut self, length: usize) -> &mut [u8] {
        if self.bytes.len() < self.start + length + SLACK {
            *self = Self::new(length.next_power_of_two()).expect("there is memory for a few rows");
        }
        &mut self.bytes[self.start..]
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes[self.start..]
    }
}

/// A buffer whose rows start on cache lines.
pub(super) struct Storage {
    memory: Memory,
    pub(super) pitch: usize,
}

enum Memory {
    Private(Aligned),
    /// Mapped from a file that a window system can map too.
    #[cfg(target_os = "linux")]
    Shared(memmap2::MmapMut, std::fs::File),
}

impl Storage {
    pub(super) fn new(extent: Extent) -> Option<Self> {
        let pitch = pitch_for(extent.bytes);
        Some(Self { memory: Memory::Private(Aligned::new(pitch.checked_mul(extent.rows)?)?), pitch })
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.memory {
            Memory::Private(memory) => memory.bytes(),
            #[cfg(target_os = "linux")]
            Memory::Shared(memory, _) => memory,
        }
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.memory {
            Memory::Private(memory) => &mut memory.bytes[memory.start..],
            #[cfg(target_os = "linux")]
            Memory::Shared(memory, _) => memory,
        }
    }

    /// A file that holds the bytes from now on.
    #[cfg(target_os = "linux")]
    pub(super) fn share(&mut self) -> std::io::Result<std::fs::File> {
        use rustix::fs::{MemfdFlags, SealFlags, fcntl_add_seals, memfd_create};

        if let Memory::Shared(_, file) = &self.memory {
            return file.try_clone();
        }
        let mut file = std::fs::File::from(memfd_create("flipcheck", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?);
        std::io::Write::write_all(&mut file, self.bytes())?;
        fcntl_add_seals(&file, SealFlags::SHRINK)?;
        // SAFETY: the file has no name and cannot shrink, and the window system, which alone gets it, only reads.
        self.memory = Memory::Shared(unsafe { memmap2::MmapMut::map_mut(&file) }?, file);
        self.share()
    }

    /// The bytes from the start of `span` on, and the pitch.
    pub(super) fn at(&self, span: Span) -> (&[u8], usize) {
        (&self.bytes()[span.top * self.pitch + span.left..], self.pitch)
    }

    pub(super) fn at_mut(&mut self, span: Span) -> (&mut [u8], usize) {
        let pitch = self.pitch;
        (&mut self.bytes_mut()[span.top * pitch + span.left..], pitch)
    }
}

/// Whole cache lines, but not a multiple of 2048 bytes, which would crowd a column's pixels into two cache sets.
pub(super) fn pitch_for(bytes: usize) -> usize {
    let pitch = bytes.next_multiple_of(CACHE_LINE);
    if pitch.is_multiple_of(2048) { pitch + CACHE_LINE } else { pitch }
}
