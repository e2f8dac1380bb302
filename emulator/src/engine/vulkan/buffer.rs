//! A Vulkan buffer with its memory.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::error::Result;
use super::gpu::Gpu;
use crate::engine::EngineError;

/// One that commands have used goes to [`Stream::retire`](super::stream::Stream::retire), not to `drop`.
pub(super) struct Buffer {
    gpu: Arc<Gpu>,
    pub(super) raw: vk::Buffer,
    pub(super) size: u64,
    memory: Allocation,
    /// The stream's count of barriers when a command last read it, and when one last wrote it.
    pub(super) read_at: Cell<u64>,
    pub(super) written_at: Cell<u64>,
}

impl Buffer {
    /// Memory that the host can see is coherent and stays mapped.
    pub(super) fn new(gpu: &Arc<Gpu>, size: u64, location: MemoryLocation) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let size = size.max(1).next_multiple_of(4);
        // SAFETY: the size is not 0, and the usage needs no feature.
        let raw = unsafe { gpu.device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None) }?;
        let (read_at, written_at) = Default::default();
        let mut buffer = Self { gpu: gpu.clone(), raw, size, memory: Allocation::default(), read_at, written_at };
        let request = AllocationCreateDesc {
            name: "",
            // SAFETY: `raw` is alive.
            requirements: unsafe { gpu.device.get_buffer_memory_requirements(raw) },
            location,
            linear: true,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        buffer.memory = gpu.allocator().allocate(&request).map_err(|_| EngineError::OutOfMemory)?;
        // SAFETY: the memory meets the buffer's requirements, and is this buffer's until it drops.
        unsafe { gpu.device.bind_buffer_memory(raw, buffer.memory.memory(), buffer.memory.offset()) }?;
        Ok(buffer)
    }

    /// The bytes of a buffer that the host can see.
    pub(super) fn mapped(&mut self) -> &mut [u8] {
        self.memory.mapped_slice_mut().expect("only staging buffers are mapped")
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the stream keeps a buffer until the commands that use it are over.
        unsafe { self.gpu.device.destroy_buffer(self.raw, None) };
        self.gpu.allocator().free(std::mem::take(&mut self.memory)).expect("this allocator made it");
    }
}
