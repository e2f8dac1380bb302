//! The pixel engine, with its failures set aside until the input in hand is done.

use flipcheck_api::{Color, Format, Image, Rect, Size};

use crate::engine::{Blit, Engine, EngineError, Surface};

/// What a drawing call leaves on its target, as nothing is rasterised.
const DRAW_MARK: [&[u8; 21]; 9] = [
    b"                     ",
    b"                     ",
    b"  ##  ##   #  #   #  ",
    b"  # # # # # # #   #  ",
    b"  # # ##  ### # # #  ",
    b"  # # # # # # ## ##  ",
    b"  ##  # # # # #   #  ",
    b"                     ",
    b"                     ",
];

pub(super) struct Gpu {
    pub engine: Engine,
    /// The worst failure since it was last taken. Work goes on past one, so no object is left half changed.
    fault: Option<EngineError>,
    /// [`DRAW_MARK`] in the format and size of the last target drawn to, which makes a further draw a cheap copy.
    mark: Option<Surface>,
}

impl Gpu {
    pub(super) fn new(engine: Engine) -> Self {
        Self { engine, fault: None, mark: None }
    }

    pub(super) fn clear(&mut self) {
        self.engine.clear();
        (self.fault, self.mark) = (None, None);
    }

    pub(super) fn run<T>(&mut self, work: impl FnOnce(&mut Engine) -> Result<T, EngineError>) -> Option<T> {
        match work(&mut self.engine) {
            Ok(value) => Some(value),
            Err(fault) => {
                if self.fault.is_none() || fault == EngineError::DeviceLost {
                    self.fault = Some(fault);
                }
                None
            }
        }
    }

    pub(super) fn take_fault(&mut self) -> Option<EngineError> {
        let fault = self.fault.take()?;
        let mark = self.mark.take();
        self.destroy(mark);
        Some(fault)
    }

    pub(super) fn destroy(&mut self, surface: Option<Surface>) {
        if let Some(surface) = surface {
            self.engine.destroy(surface);
        }
    }

    pub(super) fn blit(&mut self, source: Surface, target: Surface, blit: &Blit<'_>) {
        self.run(|engine| engine.blit(source, target, blit));
    }

    pub(super) fn fill(&mut self, target: Surface, rect: Rect, color: Color) {
        self.run(|engine| engine.fill(target, rect, color, None));
    }

    pub(super) fn bounds(&self, surface: Surface) -> Rect {
        self.engine.size(surface).rect()
    }

    /// All of a surface, which may have no pixels.
    pub(super) fn image(&mut self, surface: Surface) -> Image {
        let bounds = self.bounds(surface);
        let image = if bounds.is_empty() { None } else { self.run(|engine| engine.image(surface, bounds)) };
        let (size, format) = (self.engine.size(surface), self.engine.format(surface));
        image.unwrap_or(Image { size, format, bytes: Vec::new() })
    }

    /// Marks `rect`, which is inside `target`, as drawn to.
    pub(super) fn mark_drawn(&mut self, target: Surface, rect: Rect) {
        let shape = |surface| (self.engine.format(surface), self.engine.size(surface));
        let (format, size) = shape(target);
        let mark = match self.mark.filter(|&mark| shape(mark) == (format, size)) {
            Some(mark) => mark,
            None => self.new_mark(format, size),
        };
        self.run(|engine| engine.copy(mark, rect, target, rect.origin()));
    }

    fn new_mark(&mut self, format: Format, size: Size) -> Surface {
        let mark = self.engine.create(format, size);
        let old = self.mark.replace(mark);
        self.destroy(old);
        self.fill(mark, size.rect(), Color(0xff30_3848));
        let (columns, rows) = (DRAW_MARK[0].len(), DRAW_MARK.len());
        let edge = |cell: usize, cells: usize, extent: u32| (cell as u64 * u64::from(extent) / cells as u64) as i32;
        for (y, row) in DRAW_MARK.iter().enumerate() {
            for x in (0..columns).filter(|&x| row[x] == b'#') {
                let [left, right] = [x, x + 1].map(|x| edge(x, columns, size.width));
                let [top, bottom] = [y, y + 1].map(|y| edge(y, rows, size.height));
                self.fill(mark, Rect::new(left, top, right, bottom), Color(0xffff_c040));
            }
        }
        mark
    }
}
