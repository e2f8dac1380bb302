//! An engine's commands, in order: gathered into batches, with barriers only where one depends on another.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::batch::Batch;
use super::buffer::Buffer;
use super::error::Result;
use super::gpu::Gpu;
use super::meter::Meter;
use super::pipelines::{BINDINGS, Kernel, descriptor_type};
use crate::engine::EngineError;

/// The host runs this many batches ahead of the device before it waits.
const MOST_IN_FLIGHT: usize = 4;
/// A batch is submitted once it has this many commands, or holds this many bytes that it alone keeps alive.
const MOST_COMMANDS: u32 = 256;
const MOST_HELD: u64 = 32 << 20;

const WORK: vk::PipelineStageFlags = vk::PipelineStageFlags::from_raw(
    vk::PipelineStageFlags::TRANSFER.as_raw() | vk::PipelineStageFlags::COMPUTE_SHADER.as_raw(),
);

/// Choices that change the speed and never the bytes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tuning {
    /// Whether part of a surface is filled or copied by a transfer for each row, and not by a shader. To a software
    /// driver a transfer is a `memcpy`; a GPU starts each one apart.
    pub(super) row_transfers: bool,
    /// The rows that one invocation of a blit walks down. A GPU wants more invocations, and a CPU fewer reads.
    pub(super) strip: u32,
    /// The most bytes of rows that one command binds or stages.
    pub(super) most_bound: u64,
}

impl Tuning {
    /// Every device can bind 128 MiB. Half leaves room for alignment, and bounds the staging of a huge surface.
    const MOST_BOUND: u64 = 64 << 20;
    pub(super) const HARDWARE: Self = Self { row_transfers: false, strip: 8, most_bound: Self::MOST_BOUND };
    pub(super) const SOFTWARE: Self = Self { row_transfers: true, strip: 64, most_bound: Self::MOST_BOUND };
}

pub(super) struct Stream {
    pub(super) gpu: Arc<Gpu>,
    pub(super) tuning: Tuning,
    pub(super) meter: Meter,
    /// Kept between transfers, so that a steady frame allocates nothing.
    pub(super) regions: Vec<vk::BufferCopy>,
    recording: Option<Batch>,
    in_flight: VecDeque<Batch>,
    spare: Vec<Batch>,
    /// Of the recording batch.
    command_count: u32,
    held: u64,
    /// Counts from 1, so that a new buffer's 0 is before them all. A barrier orders later batches too.
    barriers: u64,
}

impl Stream {
    pub(super) fn new(gpu: Arc<Gpu>, meter: Meter) -> Self {
        Self {
            tuning: if gpu.adapter.is_hardware() { Tuning::HARDWARE } else { Tuning::SOFTWARE },
            gpu,
            meter,
            regions: Vec::new(),
            recording: None,
            in_flight: VecDeque::with_capacity(MOST_IN_FLIGHT),
            spare: Vec::with_capacity(MOST_IN_FLIGHT),
            command_count: 0,
            held: 0,
            barriers: 1,
        }
    }

    /// The batch that is recording, begun if none is.
    pub(super) fn batch(&mut self) -> Result<&mut Batch> {
        let batch = match self.recording.take() {
            Some(batch) => batch,
            None => self.begin()?,
        };
        Ok(self.recording.insert(batch))
    }

    fn begin(&mut self) -> Result<Batch> {
        while let Some(oldest) = self.in_flight.front()
            && (self.in_flight.len() == MOST_IN_FLIGHT || oldest.is_done()?)
        {
            self.recycle_oldest()?;
        }
        let mut batch = self.spare.pop().map_or_else(|| Batch::new(&self.gpu), Ok)?;
        batch.begin(self.meter.is_timing() && self.gpu.adapter.timestamp_bits > 0)?;
        Ok(batch)
    }

    fn recycle_oldest(&mut self) -> Result {
        let Some(oldest) = self.in_flight.front_mut() else { return Ok(()) };
        let time = oldest.recycle()?;
        self.meter.0.device_nanos.fetch_add(time.as_nanos() as u64, Relaxed);
        self.spare.extend(self.in_flight.pop_front());
        Ok(())
    }

    /// Where to record a command that reads and writes these buffers, after a barrier if it needs one.
    pub(super) fn command(&mut self, reads: Option<&Buffer>, writes: Option<&Buffer>) -> Result<vk::CommandBuffer> {
        let commands = self.batch()?.commands;
        let unordered_write = reads.into_iter().chain(writes).any(|buffer| buffer.written_at.get() == self.barriers);
        if unordered_write || writes.is_some_and(|buffer| buffer.read_at.get() == self.barriers) {
            use vk::AccessFlags as Access;
            let any = Access::SHADER_READ | Access::SHADER_WRITE | Access::TRANSFER_READ | Access::TRANSFER_WRITE;
            self.barrier(commands, WORK, any);
            self.barriers += 1;
        }
        reads.inspect(|buffer| buffer.read_at.set(self.barriers));
        writes.inspect(|buffer| buffer.written_at.set(self.barriers));
        self.command_count += 1;
        Ok(commands)
    }

    /// Runs `kernel` on `job`, with `buffers` in its bindings from 1 on.
    pub(super) fn dispatch(
        &mut self,
        commands: vk::CommandBuffer,
        kernel: Kernel,
        job: &impl bytemuck::Pod,
        buffers: &[vk::DescriptorBufferInfo],
        invocations: [u32; 2],
    ) -> Result {
        let job = bytemuck::bytes_of(job);
        let mut bound = [self.stage(job.len() as u64, |staged| staged.copy_from_slice(job))?; BINDINGS];
        bound[1..=buffers.len()].copy_from_slice(buffers);
        let writes: [_; BINDINGS] = std::array::from_fn(|binding| {
            let write = vk::WriteDescriptorSet::default().dst_binding(binding as u32);
            write.descriptor_type(descriptor_type(binding)).buffer_info(&bound[binding..=binding])
        });
        let Gpu { device, pipelines, push_descriptors, .. } = &*self.gpu;
        let (pipeline, compute) = (pipelines.get(device, kernel)?, vk::PipelineBindPoint::COMPUTE);
        let [across, down] = [0, 1].map(|axis| invocations[axis].div_ceil(kernel.group()[axis]));
        // SAFETY: `commands` is recording, every binding is set, and the kernel keeps to the rows that `job` names.
        unsafe {
            device.cmd_bind_pipeline(commands, compute, pipeline);
            push_descriptors.cmd_push_descriptor_set(commands, compute, pipelines.layout, 0, &writes);
            device.cmd_dispatch(commands, across, down, 1);
        }
        Ok(())
    }

    /// Makes every write so far visible to `access` in `stages`.
    fn barrier(&self, commands: vk::CommandBuffer, stages: vk::PipelineStageFlags, access: vk::AccessFlags) {
        let writes = vk::AccessFlags::SHADER_WRITE | vk::AccessFlags::TRANSFER_WRITE;
        let barrier = [vk::MemoryBarrier::default().src_access_mask(writes).dst_access_mask(access)];
        // SAFETY: `commands` is recording.
        unsafe { self.gpu.device.cmd_pipeline_barrier(commands, WORK, stages, Default::default(), &barrier, &[], &[]) };
    }

    /// Bytes from the host, for commands that are recorded before the next submit.
    pub(super) fn stage(&mut self, size: u64, write: impl FnOnce(&mut [u8])) -> Result<vk::DescriptorBufferInfo> {
        self.held += size;
        self.batch()?.stage(size, write)
    }

    pub(super) fn allocate(&mut self, size: u64, location: MemoryLocation) -> Result<Buffer> {
        self.meter.0.allocations.fetch_add(1, Relaxed);
        Buffer::new(&self.gpu, size, location).or_else(|_| {
            // Retired buffers may hold the memory.
            self.finish()?;
            Buffer::new(&self.gpu, size, location)
        })
    }

    /// Frees `buffer` once every command recorded so far has run.
    pub(super) fn retire(&mut self, buffer: Buffer) {
        if let Some(newest) = self.recording.as_mut().or(self.in_flight.back_mut()) {
            self.held += buffer.size;
            newest.retire(buffer);
        }
    }

    /// Called between operations, so that a batch stays bounded and the device has work while the host records.
    pub(super) fn submit_if_full(&mut self) -> Result {
        if self.command_count < MOST_COMMANDS && self.held < MOST_HELD { Ok(()) } else { self.submit(None) }
    }

    /// Hands the recording batch to the device. See [`Batch::submit`] for `presentable`.
    pub(super) fn submit(&mut self, presentable: Option<vk::Semaphore>) -> Result {
        if self.gpu.is_lost() {
            return Err(EngineError::DeviceLost);
        }
        let Some(batch) = self.recording.take() else { return Ok(()) };
        // Work that is dropped leaves the surfaces wrong, which is a loss whatever its cause.
        batch.submit(presentable).map_err(|_| {
            self.gpu.wait_idle();
            EngineError::DeviceLost
        })?;
        self.in_flight.push_back(batch);
        (self.command_count, self.held) = (0, 0);
        self.meter.0.submissions.fetch_add(1, Relaxed);
        self.gpu.instance.assert_valid();
        Ok(())
    }

    /// Runs all that is recorded, and waits until the host can read what it wrote.
    pub(super) fn finish(&mut self) -> Result {
        if let Some(batch) = &self.recording {
            self.barrier(batch.commands, vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ);
        }
        self.submit(None)?;
        self.meter.0.drains.fetch_add(1, Relaxed);
        while !self.in_flight.is_empty() {
            self.recycle_oldest()?;
        }
        Ok(())
    }

    /// Forgets the commands not yet submitted and waits for the rest, after which any buffer may be dropped.
    fn abandon(&mut self) {
        while !self.in_flight.is_empty() && self.recycle_oldest().is_ok() {}
        if !self.in_flight.is_empty() {
            self.gpu.wait_idle();
            self.in_flight.clear();
        }
        self.recording = None;
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.abandon();
        self.gpu.instance.assert_valid();
    }
}
