//! What a back end provides: buffers of bytes, five operations on them, and windows.

use std::sync::Arc;

use flipcheck_api::{Rect, Size};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::{Extent, Paint, Plan, Span};

slotmap::new_key_type! {
    /// Names a back end's storage. The engine picks it; a back end keeps a `SecondaryMap`.
    pub struct Buffer;
    /// Names an attached host window. The engine picks it; a back end keeps a `SecondaryMap`.
    pub struct Window;
}

/// A window of the host's, such as a `winit` one.
pub trait HostWindow: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> HostWindow for T {}

/// Why a back end could not do its work.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EngineError {
    /// The back end cannot run on this machine. The text says what to install.
    #[error("{0}")]
    Unavailable(String),
    /// There is no memory for a surface's pixels.
    #[error("out of memory for pixels")]
    OutOfMemory,
    /// The device is gone, with every surface's contents, until [`Engine::recover`](super::Engine::recover).
    #[error("the graphics device was lost")]
    DeviceLost,
    /// The window changed faster than its swap chain could be rebuilt. This frame was not shown; the next may be.
    #[error("the window's swap chain is out of date")]
    OutOfDate,
    /// The host's window is gone, or of a kind that this back end cannot draw on.
    #[error("cannot draw on the window: {0}")]
    Window(String),
}

/// Storage for pixels and the means to work on them.
///
/// Operations take effect in the order given, though only `read` and `finish` need wait for them. The engine passes
/// only live buffers, spans and rectangles that are inside them and not empty, and a source that is not the target.
/// A buffer has no format: it is rows of bytes, at a pitch that the back end picks.
pub trait Backend: Send {
    /// What does the work, for reports: an instruction set or a device.
    fn describe(&self) -> String;

    /// Makes `buffer`, with any contents.
    fn allocate(&mut self, buffer: Buffer, extent: Extent) -> Result<(), EngineError>;

    /// Frees `buffer`, once the work that uses it is done.
    fn free(&mut self, buffer: Buffer);

    /// Paints `span`.
    fn fill(&mut self, target: Buffer, span: Span, paint: Paint) -> Result<(), EngineError>;

    /// Copies `from` onto `to`, which has as many bytes and rows.
    fn copy(&mut self, source: Buffer, from: Span, target: Buffer, to: Span) -> Result<(), EngineError>;

    /// Carries out `plan` on each of `rects`, which lie in [`Plan::visible`] and may overlap.
    fn blit(&mut self, source: Buffer, target: Buffer, plan: &Plan<'_>, rects: &[Rect]) -> Result<(), EngineError>;

    /// Sets `span` from rows that start `pitch` apart in `bytes`. The last row need not be padded.
    fn write(&mut self, target: Buffer, span: Span, bytes: &[u8], pitch: usize) -> Result<(), EngineError>;

    /// Gets `span` into rows that start `pitch` apart in `bytes`, leaving the padding alone.
    fn read(&mut self, source: Buffer, span: Span, bytes: &mut [u8], pitch: usize) -> Result<(), EngineError>;

    /// Prepares to draw on `host`.
    fn attach(&mut self, window: Window, host: Arc<dyn HostWindow>) -> Result<(), EngineError>;

    /// Lets go of a window.
    fn detach(&mut self, window: Window);

    /// Shows `source`, X8R8G8B8 of `size`, unscaled at the window's top left and without waiting for a vertical blank.
    ///
    /// It differs from the last picture shown only in `damage`. When the size differs, `damage` is the whole picture.
    /// The window may have any size, or be minimised, which is no error.
    fn show(&mut self, window: Window, source: Buffer, size: Size, damage: &[Rect]) -> Result<(), EngineError>;

    /// Waits until all work is done and every picture shown has reached the window system.
    fn finish(&mut self) -> Result<(), EngineError>;

    /// Starts again after [`EngineError::DeviceLost`]. Every buffer has been freed; windows stay attached.
    fn recover(&mut self) -> Result<(), EngineError> {
        Ok(())
    }
}
