//! The CPU back end: row kernels on portable SIMD, chosen at run time, and bands of rows on threads.

mod convert;
mod fill;
mod lookup;
mod pipeline;
mod storage;
mod stretch;
mod turn;
mod vectors;
mod window;

use std::sync::Arc;

use fearless_simd::Level;
use flipcheck_api::{Rect, Size};
use rayon::prelude::*;
use slotmap::SecondaryMap;

use self::storage::Storage;
use self::window::Output;
use super::layout::copy_rows;
use super::{Backend, Buffer, EngineError, Extent, HostWindow, Paint, Plan, Span, Window, reference};

/// A thread is woken only for this many pixels or more: fewer take less time than waking it.
const PIXELS_PER_THREAD: u64 = 1 << 19;

/// The back end that works in the host's memory.
pub struct Cpu {
    /// The instruction set, or none for the scalar reference.
    level: Option<Level>,
    threaded: bool,
    buffers: SecondaryMap<Buffer, Storage>,
    windows: SecondaryMap<Window, Box<dyn Output>>,
}

impl Cpu {
    /// The fastest that this processor allows. Large blits run on rayon's global pool.
    pub fn new() -> Self {
        Self::at(Some(Level::new()))
    }

    /// The plain scalar reference, on one thread.
    pub fn reference() -> Self {
        Self::at(None)
    }

    /// One for each instruction set that this processor has, the fastest first.
    pub fn each_level() -> Vec<Self> {
        let best = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let levels = [
            best.as_avx512().map(Level::Avx512),
            best.as_avx2().map(Level::Avx2),
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_sse2().map(Level::Sse2),
        ];
        #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
        let levels = [Some(best)];
        levels.into_iter().filter(Option::is_some).map(Self::at).collect()
    }

    /// The same, but working only on the caller's thread.
    #[must_use]
    pub fn single_threaded(self) -> Self {
        Self { threaded: false, ..self }
    }

    fn at(level: Option<Level>) -> Self {
        Self { level, threaded: true, buffers: SecondaryMap::new(), windows: SecondaryMap::new() }
    }

    /// A buffer that no window is reading.
    fn writable(&mut self, target: Buffer) -> &mut Storage {
        self.windows.values_mut().for_each(|window| window.reclaim(target));
        &mut self.buffers[target]
    }

    fn pair(&mut self, source: Buffer, target: Buffer) -> [&mut Storage; 2] {
        self.writable(target);
        self.buffers.get_disjoint_mut([source, target]).expect("the engine passes two live buffers")
    }
}

impl Default for Cpu {
    fn default() -> Self {
        Self::new()
    }
}

/// Paints rows that start `pitch` apart in `bytes`, and stand for `span` of a buffer.
pub(super) fn paint(bytes: &mut [u8], pitch: usize, span: Span, paint: Paint) {
    fill::fill(Level::new(), bytes, pitch, span, paint);
}

fn blit_in_bands(level: Level, plan: &Plan<'_>, source: &Storage, target: &mut Storage, rect: Rect, threaded: bool) {
    let (pitch, height) = (target.pitch, rect.height() as usize);
    let rows = &mut target.bytes_mut()[rect.top as usize * pitch..][..height * pitch];
    let worthwhile = if threaded { (rect.size().area() / PIXELS_PER_THREAD) as usize } else { 1 };
    if worthwhile < 2 || rayon::current_num_threads() < 2 {
        return pipeline::blit(level, plan, source, rows, pitch, rect);
    }
    let band = height.div_ceil(worthwhile.min(rayon::current_num_threads()));
    rows.par_chunks_mut(band * pitch).enumerate().for_each(|(index, rows)| {
        let top = rect.top + (index * band) as i32;
        let bottom = top + (rows.len() / pitch) as i32;
        pipeline::blit(level, plan, source, rows, pitch, Rect { top, bottom, ..rect });
    });
}

impl Backend for Cpu {
    fn describe(&self) -> String {
        let Some(level) = self.level else { return "scalar".into() };
        format!("{level:?}").chars().take_while(|&letter| letter != '(').collect::<String>().to_uppercase()
    }

    fn allocate(&mut self, buffer: Buffer, extent: Extent) -> Result<(), EngineError> {
        self.buffers.insert(buffer, Storage::new(extent).ok_or(EngineError::OutOfMemory)?);
        Ok(())
    }

    fn free(&mut self, buffer: Buffer) {
        self.windows.values_mut().for_each(|window| window.forget(buffer));
        self.buffers.remove(buffer);
    }

    fn fill(&mut self, target: Buffer, span: Span, paint: Paint) -> Result<(), EngineError> {
        let (level, (bytes, pitch)) = (self.level, self.writable(target).at_mut(span));
        match level {
            Some(level) => fill::fill(level, bytes, pitch, span, paint),
            None => reference::fill(bytes, pitch, span, paint),
        }
        Ok(())
    }

    fn copy(&mut self, source: Buffer, from: Span, target: Buffer, to: Span) -> Result<(), EngineError> {
        let [source, target] = self.pair(source, target);
        copy_rows(source.at(from), target.at_mut(to), from);
        Ok(())
    }

    fn blit(&mut self, source: Buffer, target: Buffer, plan: &Plan<'_>, rects: &[Rect]) -> Result<(), EngineError> {
        let (level, threaded) = (self.level.filter(|_| convert::has_kernel(plan)), self.threaded);
        let [source, target] = self.pair(source, target);
        let pitch = target.pitch;
        for &rect in rects {
            match level {
                Some(level) => blit_in_bands(level, plan, source, target, rect, threaded),
                None => reference::blit(plan, (source.bytes(), source.pitch), (target.bytes_mut(), pitch), rect),
            }
        }
        Ok(())
    }

    fn write(&mut self, target: Buffer, span: Span, bytes: &[u8], pitch: usize) -> Result<(), EngineError> {
        copy_rows((bytes, pitch), self.writable(target).at_mut(span), span);
        Ok(())
    }

    fn read(&mut self, source: Buffer, span: Span, bytes: &mut [u8], pitch: usize) -> Result<(), EngineError> {
        copy_rows(self.buffers[source].at(span), (bytes, pitch), span);
        Ok(())
    }

    fn attach(&mut self, window: Window, host: Arc<dyn HostWindow>) -> Result<(), EngineError> {
        self.windows.insert(window, window::open(host, self.level.is_none())?);
        Ok(())
    }

    fn detach(&mut self, window: Window) {
        self.windows.remove(window);
    }

    fn show(&mut self, window: Window, source: Buffer, size: Size, damage: &[Rect]) -> Result<(), EngineError> {
        self.windows[window].show(source, &mut self.buffers[source], size, damage)
    }

    fn finish(&mut self) -> Result<(), EngineError> {
        self.windows.values_mut().try_for_each(|window| window.finish())
    }
}
