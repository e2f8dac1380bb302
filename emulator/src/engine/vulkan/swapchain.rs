//! A swap chain, and the damage that each of its images has yet to receive.

use std::sync::Arc;

use ash::{khr, vk};
use flipcheck_api::{Rect, Size};
use smallvec::SmallVec;

use super::error::Result;
use super::gpu::Gpu;
use super::rows::{Plane, pitch_of};
use super::stream::Stream;

/// A window system that holds every image for this long is not showing the window, so the frame is left out.
const PATIENCE_NS: u64 = 1_000_000_000;
/// Past this many rectangles, damage becomes the one around them all.
const MOST_RECTS: usize = 16;

const COLOUR: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};

#[derive(Default)]
struct Damage(SmallVec<[Rect; MOST_RECTS]>);

impl Damage {
    fn add(&mut self, mut rect: Rect) {
        if self.0.iter().any(|known| known.encloses(rect)) {
            return;
        }
        self.0.retain(|known| !rect.encloses(*known));
        if self.0.len() == MOST_RECTS {
            rect = self.0.drain(..).fold(rect, Rect::hull);
        }
        self.0.push(rect);
    }

    fn take(&mut self) -> impl Iterator<Item = (vk::Offset2D, vk::Extent2D)> {
        self.0.drain(..).map(|rect| {
            (vk::Offset2D { x: rect.left, y: rect.top }, vk::Extent2D { width: rect.width(), height: rect.height() })
        })
    }
}

struct Image {
    raw: vk::Image,
    /// Signalled by the submit that draws this image; awaited by its present. It belongs to the image, since only
    /// acquiring that image again shows that the wait is over.
    presentable: vk::Semaphore,
    /// Where it differs from the latest picture.
    stale: Damage,
    drawn: bool,
}

pub(super) struct Swapchain {
    gpu: Arc<Gpu>,
    api: khr::swapchain::Device,
    pub(super) raw: vk::SwapchainKHR,
    pub(super) extent: vk::Extent2D,
    /// The size of the pictures that it shows.
    pub(super) picture: Size,
    images: Vec<Image>,
    /// Where the window differs from the latest picture.
    unshown: Damage,
}

impl Swapchain {
    pub(super) fn new(gpu: &Arc<Gpu>, info: &vk::SwapchainCreateInfoKHR<'_>, picture: Size) -> Result<Self> {
        let api = khr::swapchain::Device::new(&gpu.instance.raw, &gpu.device);
        // SAFETY: the caller took `info` from what the surface supports.
        let raw = unsafe { api.create_swapchain(info, None) }?;
        let (extent, unshown) = (info.image_extent, Damage::default());
        let mut chain = Self { gpu: gpu.clone(), api, raw, extent, picture, images: Vec::new(), unshown };
        // SAFETY: the swap chain is alive, and `drop` destroys the semaphores.
        unsafe {
            for raw in chain.api.get_swapchain_images(raw)? {
                let presentable = gpu.device.create_semaphore(&Default::default(), None)?;
                chain.images.push(Image { raw, presentable, stale: Damage::default(), drawn: false });
            }
        }
        chain.damage(&[picture.rect()]);
        Ok(chain)
    }

    fn bounds(&self) -> Rect {
        Size::new(self.extent.width, self.extent.height).rect()
    }

    pub(super) fn damage(&mut self, rects: &[Rect]) {
        let bounds = self.bounds();
        for rect in rects.iter().filter_map(|rect| rect.intersect(bounds)) {
            self.unshown.add(rect);
            self.images.iter_mut().for_each(|image| image.stale.add(rect));
        }
    }

    /// Submits the stream with a copy of `source` to the next image. Says whether the chain is suboptimal.
    pub(super) fn present(&mut self, stream: &mut Stream, source: &Plane) -> Result<bool> {
        let commands = stream.command(Some(&source.buffer), None)?;
        let acquired = stream.batch()?.acquired;
        // SAFETY: a recording batch's semaphore is unsignalled, and the submit below waits for it.
        let next = unsafe { self.api.acquire_next_image(self.raw, PATIENCE_NS, acquired, vk::Fence::null()) };
        let (index, suboptimal) = match next {
            Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(false),
            other => other?,
        };
        let whole = !self.images.iter().any(|image| image.drawn);
        self.draw(commands, index as usize, source);
        let presentable = [self.images[index as usize].presentable];
        stream.submit(Some(presentable[0]))?;

        let changed = self.unshown.take().map(|(offset, extent)| vk::RectLayerKHR { offset, extent, layer: 0 });
        let changed: SmallVec<[_; MOST_RECTS]> = changed.collect();
        let (chains, indices, region) = ([self.raw], [index], [vk::PresentRegionKHR::default().rectangles(&changed)]);
        let mut regions = vk::PresentRegionsKHR::default().regions(&region);
        let mut info =
            vk::PresentInfoKHR::default().wait_semaphores(&presentable).swapchains(&chains).image_indices(&indices);
        if self.gpu.adapter.has_incremental_present && !whole {
            info = info.push_next(&mut regions);
        }
        let queue = self.gpu.queue();
        // SAFETY: the image is acquired and in the layout for presenting, and the queue is locked.
        Ok(unsafe { self.api.queue_present(*queue, &info) }? || suboptimal)
    }

    /// Brings an image up to date. Whatever the picture does not cover is black.
    fn draw(&mut self, commands: vk::CommandBuffer, index: usize, source: &Plane) {
        use vk::ImageLayout as Layout;
        let covered = self.picture.rect().encloses(self.bounds());
        let (device, image) = (&self.gpu.device, &mut self.images[index]);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(COLOUR.aspect_mask).layer_count(1);
        let pitch = pitch_of(source.row_bytes) as u64;
        let regions = image.stale.take().map(|(offset, extent)| vk::BufferImageCopy {
            buffer_offset: offset.y as u64 * pitch + offset.x as u64 * 4,
            buffer_row_length: pitch as u32 / 4,
            buffer_image_height: 0,
            image_subresource: layer,
            image_offset: vk::Offset3D { x: offset.x, y: offset.y, z: 0 },
            image_extent: extent.into(),
        });
        let regions: SmallVec<[_; MOST_RECTS]> = regions.collect();

        let written = Layout::TRANSFER_DST_OPTIMAL;
        let before = if image.drawn { Layout::PRESENT_SRC_KHR } else { Layout::UNDEFINED };
        // SAFETY: `commands` is recording, the image is acquired, and the regions lie in both it and the picture.
        unsafe {
            transition(device, commands, image.raw, before, written);
            if !image.drawn && !covered {
                device.cmd_clear_color_image(commands, image.raw, written, &Default::default(), &[COLOUR]);
                transition(device, commands, image.raw, written, written);
            }
            if !regions.is_empty() {
                device.cmd_copy_buffer_to_image(commands, source.buffer.raw, image.raw, written, &regions);
            }
            transition(device, commands, image.raw, written, Layout::PRESENT_SRC_KHR);
        }
        image.drawn = true;
    }
}

/// Orders transfers to `image`. The acquire's semaphore is awaited at the same stage, so the first follows that too.
///
/// # Safety
/// `commands` is recording, and `image` will be in layout `from` when they run.
unsafe fn transition(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    from: vk::ImageLayout,
    to: vk::ImageLayout,
) {
    let writes = vk::AccessFlags::TRANSFER_WRITE;
    let access =
        |layout| if layout == vk::ImageLayout::TRANSFER_DST_OPTIMAL { writes } else { vk::AccessFlags::empty() };
    let barrier = vk::ImageMemoryBarrier::default()
        .image(image)
        .subresource_range(COLOUR)
        .old_layout(from)
        .new_layout(to)
        .src_access_mask(access(from))
        .dst_access_mask(access(to));
    let stage = vk::PipelineStageFlags::TRANSFER;
    // SAFETY: the caller's promise.
    unsafe { device.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &[], &[], &[barrier]) };
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.gpu.wait_idle();
        // SAFETY: the queue is idle, so no submit or present uses these.
        unsafe {
            self.api.destroy_swapchain(self.raw, None);
            self.images.iter().for_each(|image| self.gpu.device.destroy_semaphore(image.presentable, None));
        }
    }
}
