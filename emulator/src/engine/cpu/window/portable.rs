//! Any window that softbuffer knows, at the cost of copying the damage into its memory and waiting for it.

use std::num::NonZeroU32;
use std::sync::Arc;

use flipcheck_api::{Rect, Size};
use softbuffer::{Context, SoftBufferError, Surface};

use super::{Output, Storage};
use crate::engine::layout::copy_rows;
use crate::engine::{Buffer, EngineError, HostWindow, Span};

pub(super) struct Copied {
    surface: Surface<Arc<dyn HostWindow>, Arc<dyn HostWindow>>,
    size: Option<Size>,
    damage: Vec<softbuffer::Rect>,
}

impl From<SoftBufferError> for EngineError {
    fn from(error: SoftBufferError) -> Self {
        Self::Window(error.to_string())
    }
}

impl Copied {
    pub(super) fn new(host: Arc<dyn HostWindow>) -> Result<Self, EngineError> {
        let surface = Surface::new(&Context::new(Arc::clone(&host))?, host)?;
        Ok(Self { surface, size: None, damage: Vec::new() })
    }
}

impl Output for Copied {
    fn show(&mut self, _: Buffer, picture: &mut Storage, size: Size, damage: &[Rect]) -> Result<(), EngineError> {
        if self.size != Some(size) {
            self.surface.resize(positive(size.width), positive(size.height))?;
            self.size = Some(size);
        }
        let mut shared = self.surface.buffer_mut()?;
        // Only the buffer that was shown last holds everything outside the damage.
        let (whole, pitch) = ([size.rect()], size.width as usize * 4);
        let damage = if shared.age() == 1 { damage } else { &whole };
        self.damage.clear();
        for rect in damage {
            let (x, y, width, height) = (rect.left as u32, rect.top as u32, rect.width(), rect.height());
            let span = Span { left: x as usize * 4, top: y as usize, bytes: width as usize * 4, rows: height as usize };
            let bytes = &mut bytemuck::cast_slice_mut(&mut shared)[span.top * pitch + span.left..];
            copy_rows(picture.at(span), (bytes, pitch), span);
            self.damage.push(softbuffer::Rect { x, y, width: positive(width), height: positive(height) });
        }
        shared.present_with_damage(&self.damage)?;
        // On X11 the request is sent only when the memory is next asked for.
        self.surface.buffer_mut()?;
        Ok(())
    }
}

fn positive(length: u32) -> NonZeroU32 {
    NonZeroU32::new(length).expect("the engine shows no empty rectangle")
}
