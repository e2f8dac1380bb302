//! The CPU back end.

use std::sync::Arc;

use flipcheck_api::{Rect, Size};
use slotmap::SecondaryMap;

use super::{Backend, Buffer, EngineError, Extent, HostWindow, Paint, Plan, Span, Window, reference};

/// The back end that works in the host's memory.
#[derive(Default)]
pub struct Cpu {
    buffers: SecondaryMap<Buffer, (Vec<u8>, usize)>,
}

impl Cpu {
    /// The fastest that this processor allows.
    pub fn new() -> Self {
        Self::default()
    }

    /// The plain scalar reference.
    pub fn reference() -> Self {
        Self::default()
    }
}

/// Paints rows that start `pitch` apart in `bytes`, and stand for `span` of a buffer.
pub(super) fn paint(bytes: &mut [u8], pitch: usize, span: Span, paint: Paint) {
    for (y, row) in (span.top..).zip(bytes.chunks_mut(pitch).take(span.rows)) {
        reference::fill(&mut row[..span.bytes], span.left, y, paint);
    }
}

fn copy_rows(from: &[u8], from_pitch: usize, to: &mut [u8], to_pitch: usize, span: Span) {
    for row in 0..span.rows {
        to[row * to_pitch..][..span.bytes].copy_from_slice(&from[row * from_pitch..][..span.bytes]);
    }
}

impl Backend for Cpu {
    fn describe(&self) -> String {
        "scalar".into()
    }

    fn allocate(&mut self, buffer: Buffer, extent: Extent) -> Result<(), EngineError> {
        self.buffers.insert(buffer, (vec![0; extent.bytes * extent.rows], extent.bytes));
        Ok(())
    }

    fn free(&mut self, buffer: Buffer) {
        self.buffers.remove(buffer);
    }

    fn fill(&mut self, target: Buffer, span: Span, with: Paint) -> Result<(), EngineError> {
        let (bytes, pitch) = &mut self.buffers[target];
        paint(&mut bytes[span.top * *pitch + span.left..], *pitch, span, with);
        Ok(())
    }

    fn copy(&mut self, source: Buffer, from: Span, target: Buffer, to: Span) -> Result<(), EngineError> {
        let [(source, a), (target, b)] = self.buffers.get_disjoint_mut([source, target]).expect("two live buffers");
        copy_rows(&source[from.top * *a + from.left..], *a, &mut target[to.top * *b + to.left..], *b, from);
        Ok(())
    }

    fn blit(&mut self, source: Buffer, target: Buffer, plan: &Plan<'_>, rects: &[Rect]) -> Result<(), EngineError> {
        let [(source, a), (target, b)] = self.buffers.get_disjoint_mut([source, target]).expect("two live buffers");
        rects.iter().for_each(|&rect| reference::blit(plan, (source, *a), (target, *b), rect));
        Ok(())
    }

    fn write(&mut self, target: Buffer, span: Span, bytes: &[u8], pitch: usize) -> Result<(), EngineError> {
        let (target, own) = &mut self.buffers[target];
        copy_rows(bytes, pitch, &mut target[span.top * *own + span.left..], *own, span);
        Ok(())
    }

    fn read(&mut self, source: Buffer, span: Span, bytes: &mut [u8], pitch: usize) -> Result<(), EngineError> {
        let (source, own) = &self.buffers[source];
        copy_rows(&source[span.top * own + span.left..], *own, bytes, pitch, span);
        Ok(())
    }

    fn attach(&mut self, _: Window, _: Arc<dyn HostWindow>) -> Result<(), EngineError> {
        Err(EngineError::Window("the CPU back end has no window output".into()))
    }

    fn detach(&mut self, _: Window) {}

    fn show(&mut self, _: Window, _: Buffer, _: Size, _: &[Rect]) -> Result<(), EngineError> {
        Err(EngineError::Window("the CPU back end has no window output".into()))
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        Ok(())
    }
}
