//! A host window's surface, whose swap chain is rebuilt as the window changes.

use std::sync::Arc;

use ash::{khr, vk};
use flipcheck_api::{Rect, Size};

use super::error::Result;
use super::gpu::Gpu;
use super::rows::Plane;
use super::stream::Stream;
use super::swapchain::Swapchain;
use crate::engine::{EngineError, HostWindow};

/// How many swap chains one frame may go through while the window keeps changing.
const ATTEMPTS: usize = 3;

pub(super) struct Output {
    gpu: Arc<Gpu>,
    api: khr::surface::Instance,
    surface: vk::SurfaceKHR,
    /// None before the first picture, and while the window has no area.
    chain: Option<Swapchain>,
    /// Keeps the window alive under the surface.
    _host: Arc<dyn HostWindow>,
}

fn refused(reason: impl ToString) -> EngineError {
    EngineError::Window(reason.to_string())
}

impl Output {
    pub(super) fn new(gpu: &Arc<Gpu>, host: Arc<dyn HostWindow>) -> Result<Self> {
        let display = host.display_handle().map_err(refused)?.as_raw();
        let window = host.window_handle().map_err(refused)?.as_raw();
        let (instance, adapter) = (&gpu.instance, &gpu.adapter);
        if !adapter.has_swapchains || !instance.serves(display) {
            return Err(refused("the Vulkan driver does not support its window system"));
        }
        // SAFETY: the extension is on, and `host`, which keeps the handles valid, is held for the surface's life.
        let surface = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, window, None) }?;
        let api = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let output = Self { gpu: gpu.clone(), api, surface, chain: None, _host: host };
        // SAFETY: the surface and the queue family exist.
        let supported =
            unsafe { output.api.get_physical_device_surface_support(adapter.raw, adapter.queue_family, surface) };
        if supported? { Ok(output) } else { Err(refused("the Vulkan device cannot present to it")) }
    }

    pub(super) fn show(&mut self, stream: &mut Stream, source: &Plane, size: Size, damage: &[Rect]) -> Result {
        match &mut self.chain {
            Some(chain) if chain.picture == size => chain.damage(damage),
            _ => self.rebuild(size)?,
        }
        for _ in 0..ATTEMPTS {
            let Some(chain) = &mut self.chain else { return Ok(()) };
            let extent = chain.extent;
            match chain.present(stream, source) {
                Ok(false) => return Ok(()),
                // Some systems call every chain suboptimal. Only a new size is worth a new one.
                Ok(true) if fitting(&self.capabilities()?, size) == extent => return Ok(()),
                Ok(true) | Err(EngineError::OutOfDate) => self.rebuild(size)?,
                Err(error) => return Err(error),
            }
        }
        Err(EngineError::OutOfDate)
    }

    /// Waits for the presents, and then for an answer from the window system, which takes requests in order.
    pub(super) fn settle(&mut self) -> Result {
        self.gpu.wait_idle();
        let capabilities = self.capabilities()?;
        // A driver may take some frames to notice a new size.
        self.chain.take_if(|chain| fitting(&capabilities, chain.picture) != chain.extent);
        Ok(())
    }

    fn capabilities(&self) -> Result<vk::SurfaceCapabilitiesKHR> {
        // SAFETY: `new` found that the device supports the surface.
        Ok(unsafe { self.api.get_physical_device_surface_capabilities(self.gpu.adapter.raw, self.surface) }?)
    }

    fn rebuild(&mut self, picture: Size) -> Result {
        // The old chain is retired even if the new one fails.
        let old = self.chain.take();
        let capabilities = self.capabilities()?;
        let extent = fitting(&capabilities, picture);
        if extent.width == 0 || extent.height == 0 {
            return Ok(());
        }
        if !capabilities.supported_usage_flags.contains(vk::ImageUsageFlags::TRANSFER_DST) {
            return Err(refused("its images cannot be copied to"));
        }
        let format = self.format()?;
        let most_images = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
        // The lowest bit is OPAQUE, where that is offered.
        let alpha = 1 << capabilities.supported_composite_alpha.as_raw().trailing_zeros();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(capabilities.min_image_count.max(3).min(most_images))
            .image_format(format.format)
            .image_color_space(format.color_space)
            .image_extent(extent)
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::TRANSFER_DST)
            .pre_transform(capabilities.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(alpha))
            .present_mode(self.present_mode()?)
            // Images are updated in part, so their hidden pixels must last.
            .clipped(false)
            .old_swapchain(old.as_ref().map_or(vk::SwapchainKHR::null(), |old| old.raw));
        self.chain = Some(Swapchain::new(&self.gpu, &info, picture)?);
        Ok(())
    }

    /// A copy moves bits, so the sRGB twin shows the same picture.
    fn format(&self) -> Result<vk::SurfaceFormatKHR> {
        // SAFETY: as in `capabilities`.
        let formats = unsafe { self.api.get_physical_device_surface_formats(self.gpu.adapter.raw, self.surface) }?;
        let fits = |offered: &vk::SurfaceFormatKHR| {
            matches!(offered.format, vk::Format::B8G8R8A8_UNORM | vk::Format::B8G8R8A8_SRGB)
        };
        formats.into_iter().find(fits).ok_or_else(|| refused("it has no 32-bit BGRA format"))
    }

    /// The emulator paces frames itself, so a mode that never waits comes first. Only FIFO is always there.
    fn present_mode(&self) -> Result<vk::PresentModeKHR> {
        use vk::PresentModeKHR as Mode;
        // SAFETY: as in `capabilities`.
        let offered =
            unsafe { self.api.get_physical_device_surface_present_modes(self.gpu.adapter.raw, self.surface) }?;
        Ok([Mode::IMMEDIATE, Mode::MAILBOX].into_iter().find(|mode| offered.contains(mode)).unwrap_or(Mode::FIFO))
    }
}

/// The window's size or, where the window takes its size from the swap chain, the picture's.
fn fitting(capabilities: &vk::SurfaceCapabilitiesKHR, picture: Size) -> vk::Extent2D {
    if capabilities.current_extent.width != u32::MAX {
        return capabilities.current_extent;
    }
    let (least, most) = (capabilities.min_image_extent, capabilities.max_image_extent);
    vk::Extent2D {
        width: picture.width.max(least.width).min(most.width),
        height: picture.height.max(least.height).min(most.height),
    }
}

impl Drop for Output {
    fn drop(&mut self) {
        self.chain = None;
        // SAFETY: its swap chain is gone.
        unsafe { self.api.destroy_surface(self.surface, None) };
    }
}
