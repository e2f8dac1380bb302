//! The logical device, shared by every engine of the process.

use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ash::{khr, vk};
use gpu_allocator::AllocationSizes;
use gpu_allocator::vulkan::{Allocator, AllocatorCreateDesc};

use super::error::{Result, no_driver};
use super::instance::{Instance, lists};
use super::pipelines::Pipelines;

/// Device memory comes in blocks that start small, for a 32-bit address space, and grow to this.
const LARGEST_BLOCK: u64 = 128 << 20;
const FIRST_BLOCK: u64 = 16 << 20;

/// A physical device that can serve, and what it offers.
pub(super) struct Adapter {
    pub(super) raw: vk::PhysicalDevice,
    pub(super) properties: vk::PhysicalDeviceProperties,
    pub(super) queue_family: u32,
    /// How many bits of a timestamp count: 0 if the queue has no clock.
    pub(super) timestamp_bits: u32,
    pub(super) has_swapchains: bool,
    pub(super) has_incremental_present: bool,
}

pub(super) struct Gpu {
    pub(super) device: ash::Device,
    pub(super) adapter: Adapter,
    pub(super) push_descriptors: khr::push_descriptor::Device,
    pub(super) pipelines: Pipelines,
    queue: Mutex<vk::Queue>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    lost: AtomicBool,
    pub(super) instance: Instance,
}

impl Gpu {
    /// The process's device. It is made at first use and again after a loss, so that an engine costs microseconds.
    pub(super) fn shared() -> Result<Arc<Self>> {
        static SHARED: Mutex<Option<Arc<Gpu>>> = Mutex::new(None);
        let mut shared = locked(&SHARED);
        match shared.as_ref().filter(|gpu| !gpu.is_lost()) {
            Some(gpu) => Ok(gpu.clone()),
            None => Ok(shared.insert(Arc::new(Self::new()?)).clone()),
        }
    }

    pub(super) fn new() -> Result<Self> {
        let instance = Instance::new()?;
        let adapter = Adapter::best(&instance)
            .ok_or_else(|| no_driver("no device has Vulkan 1.1 with VK_KHR_push_descriptor"))?;
        let device = adapter.open(&instance)?;
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(FIRST_BLOCK, FIRST_BLOCK)
                .with_max_device_memblock_size(LARGEST_BLOCK)
                .with_max_host_memblock_size(LARGEST_BLOCK),
        });
        let mut gpu = Self {
            // SAFETY: the device was opened with this one queue.
            queue: Mutex::new(unsafe { device.get_device_queue(adapter.queue_family, 0) }),
            allocator: ManuallyDrop::new(Mutex::new(allocator.expect("it refuses only a null physical device"))),
            push_descriptors: khr::push_descriptor::Device::new(&instance.raw, &device),
            pipelines: Pipelines::default(),
            lost: AtomicBool::new(false),
            device,
            adapter,
            instance,
        };
        gpu.pipelines.lay_out(&gpu.device)?;
        Ok(gpu)
    }

    /// The queue, which Vulkan lets one thread use at a time.
    pub(super) fn queue(&self) -> MutexGuard<'_, vk::Queue> {
        locked(&self.queue)
    }

    pub(super) fn allocator(&self) -> MutexGuard<'_, Allocator> {
        locked(&self.allocator)
    }

    /// Waits for all work and all presents. A lost device has none left.
    pub(super) fn wait_idle(&self) {
        let queue = self.queue();
        // SAFETY: the queue is locked.
        let _ = unsafe { self.device.queue_wait_idle(*queue) };
    }

    pub(super) fn is_lost(&self) -> bool {
        self.lost.load(Ordering::Relaxed)
    }

    /// From now on no work is submitted, and [`Gpu::shared`] makes a new device.
    pub(super) fn mark_lost(&self) {
        self.lost.store(true, Ordering::Relaxed);
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every child holds the device alive and waits for its own work, so only these are left.
        unsafe {
            self.pipelines.destroy(&self.device);
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}

impl Adapter {
    pub(super) fn is_hardware(&self) -> bool {
        self.properties.device_type != vk::PhysicalDeviceType::CPU
    }

    /// The first of the fastest kind.
    fn best(instance: &Instance) -> Option<Self> {
        use vk::PhysicalDeviceType as Kind;
        let ranking = [Kind::DISCRETE_GPU, Kind::INTEGRATED_GPU, Kind::VIRTUAL_GPU, Kind::OTHER];
        let rank = |kind| ranking.iter().position(|&ranked| ranked == kind).unwrap_or(ranking.len());
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.ok()?;
        let adapters = devices.into_iter().filter_map(|raw| Self::examine(instance, raw));
        adapters.min_by_key(|adapter| rank(adapter.properties.device_type))
    }

    fn examine(instance: &Instance, raw: vk::PhysicalDevice) -> Option<Self> {
        // SAFETY: `raw` is one of this instance's devices.
        let (properties, families, extensions) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw).ok()?,
            )
        };
        // A graphics queue is the one that window systems present from.
        let abilities = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let (queue_family, family) = (0..).zip(families).find(|(_, family)| family.queue_flags.contains(abilities))?;
        let has_swapchains =
            instance.window_extensions.contains(&khr::surface::NAME) && lists(&extensions, khr::swapchain::NAME);
        let serves = properties.api_version >= vk::API_VERSION_1_1 && lists(&extensions, khr::push_descriptor::NAME);
        serves.then(|| Self {
            raw,
            properties,
            queue_family,
            timestamp_bits: family.timestamp_valid_bits,
            has_swapchains,
            has_incremental_present: has_swapchains && lists(&extensions, khr::incremental_present::NAME),
        })
    }

    fn open(&self, instance: &Instance) -> Result<ash::Device> {
        let wanted = [
            (khr::push_descriptor::NAME, true),
            (khr::swapchain::NAME, self.has_swapchains),
            (khr::incremental_present::NAME, self.has_incremental_present),
        ];
        let extensions: Vec<_> = wanted.iter().filter(|(_, offered)| *offered).map(|(name, _)| name.as_ptr()).collect();
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(self.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&extensions);
        // SAFETY: `examine` found the queue family and the extensions.
        Ok(unsafe { instance.raw.create_device(self.raw, &info, None) }?)
    }
}

/// A panic in one engine, as from the validation layer, must not stop the others that share the device.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
