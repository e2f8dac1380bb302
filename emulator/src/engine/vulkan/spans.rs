//! Fills and copies of spans: one transfer where the bytes are contiguous, and otherwise whatever suits the device.

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::error::Result;
use super::pipelines::Kernel;
use super::rows::{Plane, Rows, pitch_of};
use super::stream::Stream;
use crate::engine::{Paint, Span, cpu};

/// The twin of `Job` in bytes.wgsl.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Job {
    source_start: u32,
    source_pitch: u32,
    target_start: u32,
    target_pitch: u32,
    bytes: u32,
    rows: u32,
    left: u32,
    top: u32,
    words: [u32; 2],
    /// The base 2 logarithms of a cell's width and height.
    cell: [u32; 2],
    mask: u32,
    padding: [u32; 3],
}

impl Job {
    /// The job that writes `target`, its binding, and the invocations that it takes.
    fn writing(target: Rows<'_>) -> (Self, vk::DescriptorBufferInfo, [u32; 2]) {
        let (binding, target_start) = target.binding();
        let [target_pitch, bytes, rows] = [target.pitch, target.bytes, target.count].map(|value| value as u32);
        let job = Self { target_start, target_pitch, bytes, rows, ..Self::default() };
        (job, binding, [(target_start % 4 + bytes).div_ceil(4), rows])
    }
}

impl Stream {
    /// `span` in pieces of whole rows, each small enough to bind or to stage, at the widest of these rows.
    pub(super) fn bands(&self, span: Span, row_bytes: usize) -> impl Iterator<Item = Span> + use<> {
        let most = (self.tuning.most_bound as usize / pitch_of(row_bytes)).max(1);
        (0..span.rows).step_by(most).map(move |done| Span {
            top: span.top + done,
            rows: most.min(span.rows - done),
            ..span
        })
    }

    pub(super) fn fill(&mut self, plane: &Plane, span: Span, paint: Paint) -> Result {
        let target = plane.rows(span);
        if let Some(word) = paint.as_solid().filter(|_| target.whole) {
            let commands = self.command(None, target.owner)?;
            // SAFETY: whole rows are whole words inside the buffer.
            unsafe {
                self.gpu.device.cmd_fill_buffer(commands, target.raw, target.start, target.count * target.pitch, word)
            };
            return Ok(());
        }
        if self.tuning.row_transfers && paint.mask == !0 {
            let period = Span { rows: span.rows.min(2 * Paint::CELL_ROWS), ..span };
            let source = self.stage_rows(period, |bytes, pitch| cpu::paint(bytes, pitch, period, paint))?;
            return self.transfer_rows(source, target);
        }
        let (job, binding, invocations) = Job::writing(target);
        let cell = [Paint::CELL_BYTES, Paint::CELL_ROWS].map(usize::ilog2);
        let job =
            Job { left: span.left as u32, top: span.top as u32, words: paint.words, cell, mask: paint.mask, ..job };
        let commands = self.command(None, target.owner)?;
        self.dispatch(commands, Kernel::Paint, &job, &[binding], invocations)
    }

    /// Rows of the size of `span`, which `write` sets at the pitch that it is given.
    pub(super) fn stage_rows(&mut self, span: Span, write: impl FnOnce(&mut [u8], usize)) -> Result<Rows<'static>> {
        let pitch = pitch_of(span.bytes);
        let staged = self.stage((pitch * span.rows) as u64, |bytes| write(bytes, pitch))?;
        Ok(Rows::packed(staged.buffer, staged.offset, span))
    }

    pub(super) fn copy(&mut self, source: Rows<'_>, target: Rows<'_>) -> Result {
        if source.whole && target.whole {
            let joined = |rows| Rows { bytes: target.count * target.pitch, count: 1, ..rows };
            return self.transfer_rows(joined(source), joined(target));
        }
        if self.tuning.row_transfers {
            return self.transfer_rows(source, target);
        }
        let ((job, written, invocations), (read, source_start)) = (Job::writing(target), source.binding());
        let job = Job { source_start, source_pitch: source.pitch as u32, ..job };
        let commands = self.command(source.owner, target.owner)?;
        self.dispatch(commands, Kernel::Copy, &job, &[written, read], invocations)
    }

    /// One region for each row of the target. The source's rows repeat if they are fewer.
    fn transfer_rows(&mut self, source: Rows<'_>, target: Rows<'_>) -> Result {
        let commands = self.command(source.owner, target.owner)?;
        self.regions.clear();
        self.regions.extend((0..target.count).map(|row| vk::BufferCopy {
            src_offset: source.start + row % source.count * source.pitch,
            dst_offset: target.start + row * target.pitch,
            size: target.bytes,
        }));
        // SAFETY: the rows lie inside their buffers, which differ.
        unsafe { self.gpu.device.cmd_copy_buffer(commands, source.raw, target.raw, &self.regions) };
        Ok(())
    }
}
