//! Buffers counted by their users, and kept for reuse when they have none.

use slotmap::SlotMap;

use super::{Backend, Buffer, EngineError, Extent};

/// Idle buffers past either limit are freed, oldest first.
const MAX_IDLE_BUFFERS: usize = 16;
const MAX_IDLE_BYTES: usize = 256 << 20;

struct Entry {
    extent: Extent,
    users: u32,
}

pub(super) struct Pool {
    pub(super) backend: Box<dyn Backend>,
    entries: SlotMap<Buffer, Entry>,
    idle: Vec<Buffer>,
    idle_bytes: usize,
}

impl Pool {
    pub(super) fn new(backend: Box<dyn Backend>) -> Self {
        Self { backend, entries: SlotMap::default(), idle: Vec::new(), idle_bytes: 0 }
    }

    /// A buffer with one user and any contents. The last one used comes first, as the likeliest to be in a cache.
    pub(super) fn take(&mut self, extent: Extent) -> Result<Buffer, EngineError> {
        if let Some(index) = self.idle.iter().rposition(|&buffer| self.entries[buffer].extent == extent) {
            let buffer = self.wake(index);
            self.retain(buffer);
            return Ok(buffer);
        }
        let buffer = self.entries.insert(Entry { extent, users: 1 });
        self.backend.allocate(buffer, extent).inspect_err(|_| _ = self.entries.remove(buffer))?;
        Ok(buffer)
    }

    pub(super) fn retain(&mut self, buffer: Buffer) {
        self.entries[buffer].users += 1;
    }

    pub(super) fn is_shared(&self, buffer: Buffer) -> bool {
        self.entries[buffer].users > 1
    }

    pub(super) fn release(&mut self, buffer: Buffer) {
        let entry = &mut self.entries[buffer];
        entry.users -= 1;
        if entry.users == 0 {
            self.idle_bytes += entry.extent.bytes * entry.extent.rows;
            self.idle.push(buffer);
            while self.idle.len() > MAX_IDLE_BUFFERS || self.idle_bytes > MAX_IDLE_BYTES {
                self.free_oldest();
            }
        }
    }

    pub(super) fn free_idle(&mut self) {
        while !self.idle.is_empty() {
            self.free_oldest();
        }
    }

    fn free_oldest(&mut self) {
        let buffer = self.wake(0);
        self.entries.remove(buffer);
        self.backend.free(buffer);
    }

    fn wake(&mut self, index: usize) -> Buffer {
        let buffer = self.idle.remove(index);
        let Extent { bytes, rows } = self.entries[buffer].extent;
        self.idle_bytes -= bytes * rows;
        buffer
    }
}
