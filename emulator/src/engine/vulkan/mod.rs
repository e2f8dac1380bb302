//! The Vulkan back end.
//!
//! A surface is a storage buffer in device-local memory, worked on by transfers and by integer compute shaders: a
//! GPU's own blits and filters may round as they please, and these may not. Commands gather in batches, several of
//! which are in flight at once, and only a read waits for the device. Every back end of a process shares one device.
//!
//! In tests, and wherever `FLIPCHECK_NO_SKIP` is set, the validation layer is on, and anything that it says is a panic.

mod batch;
mod blit;
mod buffer;
mod error;
mod gpu;
mod instance;
mod meter;
mod output;
mod pipelines;
mod rows;
mod spans;
mod stream;
mod swapchain;
#[cfg(test)]
pub(crate) mod tests;

use std::path::Path;
use std::sync::Arc;

use flipcheck_api::{Rect, Size};
use gpu_allocator::MemoryLocation;
use slotmap::SecondaryMap;

use self::error::Result;
use self::gpu::Gpu;
pub use self::meter::{Meter, Reading};
use self::output::Output;
use self::rows::{Plane, Rows, pitch_of};
use self::stream::Stream;
use super::layout::copy_rows;
use super::{Backend, Buffer, EngineError, Extent, HostWindow, Paint, Plan, Span, Window};

/// A [`Backend`] on the best Vulkan device present.
pub struct Vulkan {
    /// First, so that it waits for the device before the buffers drop.
    stream: Stream,
    planes: SecondaryMap<Buffer, Plane>,
    /// Where reads arrive.
    readback: Option<buffer::Buffer>,
    hosts: SecondaryMap<Window, Arc<dyn HostWindow>>,
    outputs: SecondaryMap<Window, Output>,
}

impl Vulkan {
    /// Opens the device, or joins those who have it open.
    ///
    /// # Errors
    /// [`EngineError::Unavailable`], which says what to install.
    pub fn new() -> Result<Self> {
        Gpu::shared().map(Self::on).map_err(|error| EngineError::Unavailable(error.to_string()))
    }

    /// The back end, if there is a GPU to run it.
    pub fn on_hardware() -> Option<Self> {
        // Linux has a node for each GPU. With none, it is a waste to load a software driver only to learn what it is.
        let nodes = ["/dev/dri", "/dev/nvidiactl", "/dev/dxg"];
        let possible = !cfg!(target_os = "linux") || nodes.iter().any(|node| Path::new(node).exists());
        possible.then(Self::new)?.ok().filter(Self::is_hardware)
    }

    fn on(gpu: Arc<Gpu>) -> Self {
        let (planes, hosts, outputs) = Default::default();
        Self { stream: Stream::new(gpu, Meter::default()), planes, readback: None, hosts, outputs }
    }

    /// Whether the device is a GPU, and not a driver that runs on the CPU.
    pub fn is_hardware(&self) -> bool {
        self.stream.gpu.adapter.is_hardware()
    }

    /// Starts timing the work on the device's own clock. The meter can be read after an engine takes the back end.
    pub fn meter(&mut self) -> Meter {
        self.stream.meter.start_timing();
        self.stream.meter.clone()
    }

    /// Runs one operation, unless the device is lost. A loss that it meets is a loss to all who share the device.
    fn operate(&mut self, operation: impl FnOnce(&mut Self) -> Result) -> Result {
        if self.stream.gpu.is_lost() {
            return Err(EngineError::DeviceLost);
        }
        let result = operation(self).and_then(|()| self.stream.submit_if_full());
        if result == Err(EngineError::DeviceLost) {
            self.stream.gpu.mark_lost();
        }
        result
    }

    fn read_band(&mut self, source: Buffer, band: Span, bytes: &mut [u8], pitch: usize) -> Result {
        let packed = pitch_of(band.bytes);
        let size = (packed * band.rows) as u64;
        let readback = match &mut self.readback {
            Some(readback) if readback.size >= size => readback,
            outgrown => {
                let larger = self.stream.allocate(size.next_power_of_two(), MemoryLocation::GpuToCpu)?;
                outgrown.take().into_iter().for_each(|old| self.stream.retire(old));
                outgrown.insert(larger)
            }
        };
        let target = Rows { owner: Some(readback), ..Rows::packed(readback.raw, 0, band) };
        self.stream.copy(self.planes[source].rows(band), target)?;
        self.stream.finish()?;
        copy_rows((readback.mapped(), packed), (bytes, pitch), band);
        Ok(())
    }
}

impl Backend for Vulkan {
    fn describe(&self) -> String {
        let name = self.stream.gpu.adapter.properties.device_name_as_c_str().unwrap_or_default().to_string_lossy();
        format!("Vulkan on {name}{}", if self.is_hardware() { "" } else { ", a software driver" })
    }

    fn allocate(&mut self, buffer: Buffer, extent: Extent) -> Result {
        self.operate(|Self { stream, planes, .. }| {
            let size = pitch_of(extent.bytes) as u64 * extent.rows as u64;
            planes.insert(
                buffer,
                Plane { buffer: stream.allocate(size, MemoryLocation::GpuOnly)?, row_bytes: extent.bytes },
            );
            Ok(())
        })
    }

    fn free(&mut self, buffer: Buffer) {
        if let Some(plane) = self.planes.remove(buffer) {
            self.stream.retire(plane.buffer);
        }
    }

    fn fill(&mut self, target: Buffer, span: Span, paint: Paint) -> Result {
        self.operate(|Self { stream, planes, .. }| {
            let target = &planes[target];
            stream.bands(span, target.row_bytes).try_for_each(|band| stream.fill(target, band, paint))
        })
    }

    fn copy(&mut self, source: Buffer, from: Span, target: Buffer, to: Span) -> Result {
        self.operate(|Self { stream, planes, .. }| {
            let (source, target) = (&planes[source], &planes[target]);
            let widest = source.row_bytes.max(target.row_bytes);
            let mut bands = stream.bands(from, widest).zip(stream.bands(to, widest));
            bands.try_for_each(|(from, to)| stream.copy(source.rows(from), target.rows(to)))
        })
    }

    fn blit(&mut self, source: Buffer, target: Buffer, plan: &Plan<'_>, rects: &[Rect]) -> Result {
        self.operate(|Self { stream, planes, .. }| stream.blit(&planes[source], &planes[target], plan, rects))
    }

    fn write(&mut self, target: Buffer, span: Span, bytes: &[u8], pitch: usize) -> Result {
        self.operate(|Self { stream, planes, .. }| {
            let target = &planes[target];
            stream.bands(span, target.row_bytes).try_for_each(|band| {
                let source = (&bytes[(band.top - span.top) * pitch..], pitch);
                let staged = stream.stage_rows(band, |staged, packed| copy_rows(source, (staged, packed), band))?;
                stream.copy(staged, target.rows(band))?;
                stream.submit_if_full()
            })
        })
    }

    fn read(&mut self, source: Buffer, span: Span, bytes: &mut [u8], pitch: usize) -> Result {
        self.operate(|this| {
            let mut bands = this.stream.bands(span, this.planes[source].row_bytes);
            bands.try_for_each(|band| this.read_band(source, band, &mut bytes[(band.top - span.top) * pitch..], pitch))
        })
    }

    fn attach(&mut self, window: Window, host: Arc<dyn HostWindow>) -> Result {
        self.outputs.insert(window, Output::new(&self.stream.gpu, host.clone())?);
        self.hosts.insert(window, host);
        Ok(())
    }

    fn detach(&mut self, window: Window) {
        self.outputs.remove(window);
        self.hosts.remove(window);
    }

    fn show(&mut self, window: Window, source: Buffer, size: Size, damage: &[Rect]) -> Result {
        self.operate(|Self { stream, planes, hosts, outputs, .. }| {
            if !outputs.contains_key(window) {
                outputs.insert(window, Output::new(&stream.gpu, hosts[window].clone())?);
            }
            outputs[window].show(stream, &planes[source], size, damage)
        })
    }

    fn finish(&mut self) -> Result {
        self.operate(|this| {
            this.stream.finish()?;
            this.outputs.values_mut().try_for_each(Output::settle)
        })
    }

    fn recover(&mut self) -> Result {
        if self.stream.gpu.is_lost() {
            self.stream = Stream::new(Gpu::shared()?, self.stream.meter.clone());
            self.readback = None;
            // A surface belongs to the old device's instance. `show` makes each window a new one.
            self.outputs.clear();
        }
        Ok(())
    }
}
