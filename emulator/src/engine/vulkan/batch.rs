//! One command buffer, with all that must live until the device has run it.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::buffer::Buffer;
use super::error::Result;
use super::gpu::Gpu;

const SMALLEST_STAGING: u64 = 64 << 10;
/// Vulkan allows no device to ask more of a binding's offset.
pub(super) const BINDING_ALIGNMENT: u64 = 256;

pub(super) struct Batch {
    gpu: Arc<Gpu>,
    pool: vk::CommandPool,
    pub(super) commands: vk::CommandBuffer,
    /// Signalled by the submit; awaited by the host before the batch is used again.
    done: vk::Fence,
    /// Signalled by a swap chain's acquire; awaited by the submit, so it is free once `done` is signalled.
    pub(super) acquired: vk::Semaphore,
    /// The device's clock at the first and last command. Null until the batch is first timed.
    timestamps: vk::QueryPool,
    timed: bool,
    /// What the host writes for the device to read, and how much of it is taken.
    staging: Option<Buffer>,
    staged: u64,
    retired: Vec<Buffer>,
}

impl Batch {
    pub(super) fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let mut batch = Self {
            gpu: gpu.clone(),
            pool: vk::CommandPool::null(),
            commands: vk::CommandBuffer::null(),
            done: vk::Fence::null(),
            acquired: vk::Semaphore::null(),
            timestamps: vk::QueryPool::null(),
            timed: false,
            staging: None,
            staged: 0,
            retired: Vec::new(),
        };
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(gpu.adapter.queue_family);
        // SAFETY: the descriptions are complete, and `drop` destroys whichever of these were made.
        unsafe {
            batch.pool = gpu.device.create_command_pool(&pool, None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(batch.pool).command_buffer_count(1);
            batch.commands = gpu.device.allocate_command_buffers(&one)?[0];
            batch.done = gpu.device.create_fence(&Default::default(), None)?;
            batch.acquired = gpu.device.create_semaphore(&Default::default(), None)?;
        }
        Ok(batch)
    }

    pub(super) fn begin(&mut self, timed: bool) -> Result {
        let device = &self.gpu.device;
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        self.timed = timed;
        // SAFETY: the batch is new or has been through `recycle`, so the device is not using it.
        unsafe {
            if timed && self.timestamps == vk::QueryPool::null() {
                let two = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(2);
                self.timestamps = device.create_query_pool(&two, None)?;
            }
            device.begin_command_buffer(self.commands, &once)?;
            if timed {
                device.cmd_reset_query_pool(self.commands, self.timestamps, 0, 2);
                device.cmd_write_timestamp(self.commands, vk::PipelineStageFlags::TOP_OF_PIPE, self.timestamps, 0);
            }
        }
        Ok(())
    }

    /// With `presentable`, its transfers wait for `acquired`, and it signals `presentable` when it is over.
    pub(super) fn submit(&self, presentable: Option<vk::Semaphore>) -> Result {
        let device = &self.gpu.device;
        let (commands, acquired) = ([self.commands], [self.acquired]);
        let mut info = vk::SubmitInfo::default().command_buffers(&commands);
        if presentable.is_some() {
            info = info.wait_semaphores(&acquired).wait_dst_stage_mask(&[vk::PipelineStageFlags::TRANSFER]);
        }
        // SAFETY: the command buffer is recording, the fence is unsignalled, and the queue is locked for the submit.
        unsafe {
            if self.timed {
                device.cmd_write_timestamp(self.commands, vk::PipelineStageFlags::BOTTOM_OF_PIPE, self.timestamps, 1);
            }
            device.end_command_buffer(self.commands)?;
            let queue = self.gpu.queue();
            Ok(device.queue_submit(*queue, &[info.signal_semaphores(presentable.as_slice())], self.done)?)
        }
    }

    pub(super) fn is_done(&self) -> Result<bool> {
        // SAFETY: the fence is alive.
        Ok(unsafe { self.gpu.device.get_fence_status(self.done) }?)
    }

    /// Waits for a submitted batch and readies it for `begin`. Gives the device's time on it, if it was timed.
    pub(super) fn recycle(&mut self) -> Result<Duration> {
        let device = &self.gpu.device;
        let mut ticks = [0_u64; 2];
        // SAFETY: the fence was submitted, and once it is signalled the device has finished with the rest.
        unsafe {
            device.wait_for_fences(&[self.done], true, u64::MAX)?;
            if self.timed {
                let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
                device.get_query_pool_results(self.timestamps, 0, &mut ticks, flags)?;
            }
            device.reset_fences(&[self.done])?;
            device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
        }
        self.retired.clear();
        self.staged = 0;
        let adapter = &self.gpu.adapter;
        let elapsed = ticks[1].wrapping_sub(ticks[0]) & u64::MAX.unbounded_shr(64 - adapter.timestamp_bits);
        Ok(Duration::from_nanos((elapsed as f64 * f64::from(adapter.properties.limits.timestamp_period)) as u64))
    }

    /// Lets `write` fill `size` bytes that this batch's commands can read.
    pub(super) fn stage(&mut self, size: u64, write: impl FnOnce(&mut [u8])) -> Result<vk::DescriptorBufferInfo> {
        let needed = self.staged + size;
        let staging = match &mut self.staging {
            Some(staging) if needed <= staging.size => staging,
            outgrown => {
                // Large enough for all that the batch has staged, so that the next one like it allocates nothing.
                let larger =
                    Buffer::new(&self.gpu, (needed + needed / 4).max(SMALLEST_STAGING), MemoryLocation::CpuToGpu)?;
                self.retired.extend(outgrown.take());
                outgrown.insert(larger)
            }
        };
        let offset = std::mem::replace(&mut self.staged, needed.next_multiple_of(BINDING_ALIGNMENT));
        write(&mut staging.mapped()[offset as usize..needed as usize]);
        Ok(vk::DescriptorBufferInfo { buffer: staging.raw, offset, range: size })
    }

    pub(super) fn retire(&mut self, buffer: Buffer) {
        self.retired.push(buffer);
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: the stream drops no batch that is in flight. Destroying a null handle does nothing.
        unsafe {
            device.destroy_query_pool(self.timestamps, None);
            device.destroy_semaphore(self.acquired, None);
            device.destroy_fence(self.done, None);
            device.destroy_command_pool(self.pool, None);
        }
    }
}
