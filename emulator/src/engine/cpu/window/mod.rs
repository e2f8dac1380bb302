//! Output to a host's window, through memory that is shared with the window system.

mod portable;
#[cfg(target_os = "linux")]
mod x11;

use std::sync::Arc;

use flipcheck_api::{Rect, Size};

use super::storage::Storage;
use crate::engine::{Buffer, EngineError, HostWindow};

/// One way to a window.
pub(super) trait Output: Send {
    /// Starts showing `picture`, which is the storage of `buffer`.
    fn show(&mut self, buffer: Buffer, picture: &mut Storage, size: Size, damage: &[Rect]) -> Result<(), EngineError>;

    /// Returns when the window system is not reading `buffer`, which is about to be written.
    fn reclaim(&mut self, _buffer: Buffer) {}

    /// Lets go of `buffer`, which is about to be freed.
    fn forget(&mut self, _buffer: Buffer) {}

    /// Returns when the last picture has reached the window system.
    fn finish(&mut self) -> Result<(), EngineError> {
        Ok(())
    }
}

/// The fastest way to `host`, or if `plain` the one that works everywhere.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables, reason = "there is only one way"))]
pub(super) fn open(host: Arc<dyn HostWindow>, plain: bool) -> Result<Box<dyn Output>, EngineError> {
    #[cfg(target_os = "linux")]
    if !plain && let Some(direct) = x11::Direct::new(&host) {
        return Ok(Box::new(direct));
    }
    Ok(Box::new(portable::Copied::new(host)?))
}
