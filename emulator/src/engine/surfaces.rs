//! Surfaces whose pixels are stored only when they must be.

use std::sync::Arc;

use flipcheck_api::{Color, Format, Image, Point, Rect, Size};
use slotmap::SlotMap;

use super::colour::to_yuv;
use super::layout::repeated;
use super::pool::Pool;
use super::{
    Backend, Blit, Buffer, EngineError, Extent, HostWindow, Lookup, Packing, Paint, Plan, Span, Window, reference,
};

type Result<T = ()> = std::result::Result<T, EngineError>;

slotmap::new_key_type! {
    /// Names a surface of an [`Engine`], until it is destroyed.
    pub struct Surface;
}

#[derive(Clone, Copy)]
enum Pixels {
    /// Not stored: the whole surface reads as this.
    Painted(Paint),
    /// Stored, in a buffer that other surfaces share until one of them is written.
    Stored(Buffer),
}

#[derive(Clone, Copy)]
struct Entry {
    format: Format,
    size: Size,
    pixels: Pixels,
}

impl Entry {
    fn planes(&self, rect: Rect) -> impl Iterator<Item = Span> + use<> {
        assert!(self.size.rect().encloses(rect), "{rect} is not inside a surface of {}", self.size);
        Span::planes(self.format, self.size, rect)
    }

    fn is_all(&self, rect: Rect) -> bool {
        rect == self.size.rect()
    }
}

/// Surfaces on a [`Backend`].
///
/// Creating, discarding, duplicating, filling a whole surface and copying a whole surface touch no pixel, and cost
/// the same at any size. Storage is reused, so a steady frame allocates nothing.
///
/// # Panics
/// Its caller validates: a method panics on a destroyed surface, or on a format or rectangle that it says it cannot take.
pub struct Engine {
    pool: Pool,
    surfaces: SlotMap<Surface, Entry>,
    /// The size of the last picture that each window showed.
    windows: SlotMap<Window, Option<Size>>,
    /// The clipped damage of the operation in hand.
    rects: Vec<Rect>,
}

impl Engine {
    /// An engine with no surfaces.
    pub fn new(backend: impl Backend + 'static) -> Self {
        let pool = Pool::new(Box::new(backend));
        Self { pool, surfaces: SlotMap::default(), windows: SlotMap::default(), rects: Vec::new() }
    }

    /// What does the work: an instruction set or a device.
    pub fn describe(&self) -> String {
        self.pool.backend.describe()
    }

    /// A surface with undefined contents, in any format that has [`Format::bytes_per_pixel`].
    pub fn create(&mut self, format: Format, size: Size) -> Surface {
        self.surfaces.insert(Entry { format, size, pixels: undefined(format) })
    }

    /// A surface with the format, size and contents that `surface` has now.
    pub fn duplicate(&mut self, surface: Surface) -> Surface {
        let pixels = self.share(surface);
        self.surfaces.insert(Entry { pixels, ..self.surfaces[surface] })
    }

    /// Ends a surface.
    pub fn destroy(&mut self, surface: Surface) {
        self.discard(surface);
        self.surfaces.remove(surface);
    }

    /// Ends every surface and detaches every window. Some storage is kept for reuse.
    pub fn clear(&mut self) {
        for (_, entry) in self.surfaces.drain() {
            if let Pixels::Stored(buffer) = entry.pixels {
                self.pool.release(buffer);
            }
        }
        self.windows.drain().for_each(|(window, _)| self.pool.backend.detach(window));
    }

    /// A surface's format.
    pub fn format(&self, surface: Surface) -> Format {
        self.surfaces[surface].format
    }

    /// A surface's size.
    pub fn size(&self, surface: Surface) -> Size {
        self.surfaces[surface].size
    }

    /// Makes the contents undefined: in an RGB format, a chequerboard of magenta and green.
    pub fn discard(&mut self, surface: Surface) {
        self.replace(surface, undefined(self.format(surface)));
    }

    /// Fills the part of `rect` that is on an RGB or YUV surface. `lookup` applies to RGB only. YUV is BT.601.
    pub fn fill(&mut self, surface: Surface, rect: Rect, color: Color, lookup: Option<&Lookup>) -> Result {
        let format = self.format(surface);
        if !Format::YUV.contains(&format) {
            return self.fill_bits(surface, rect, reference::encode(color, format, lookup), !0);
        }
        let [y, u, v] = to_yuv(color);
        let planes = match format {
            Format::YUY2 => [[y, u, y, v]; 2],
            Format::UYVY => [[u, y, v, y]; 2],
            Format::NV12 => [[y; 4], [u, v, u, v]],
            _ => [[v, u, y, (color.0 >> 24) as u8]; 2],
        };
        self.paint(surface, rect, planes.map(|bytes| Paint::solid(u32::from_le_bytes(bytes))))
    }

    /// Sets the bits of `mask` to those of `bits`, in each pixel of `rect` that is on an RGB or depth surface.
    pub fn fill_bits(&mut self, surface: Surface, rect: Rect, bits: u32, mask: u32) -> Result {
        let [word, mask] = [bits, mask].map(|bits| repeated(self.format(surface), bits));
        self.paint(surface, rect, [Paint { words: [word; 2], mask }; 2])
    }

    fn paint(&mut self, surface: Surface, rect: Rect, planes: [Paint; 2]) -> Result {
        let (entry, [paint, chroma]) = (self.surfaces[surface], planes);
        let Some(rect) = rect.intersect(entry.size.rect()) else { return Ok(()) };
        let under = match entry.pixels {
            Pixels::Painted(under) => Some(under),
            Pixels::Stored(_) => (paint.mask == !0).then_some(paint),
        };
        if let Some(under) = under.filter(|_| entry.is_all(rect) && paint == chroma) {
            let words = [0, 1].map(|cell| under.words[cell] & !paint.mask | paint.words[cell] & paint.mask);
            self.replace(surface, Pixels::Painted(Paint { words, mask: !0 }));
            return Ok(());
        }
        let buffer = self.writable(surface, false)?;
        entry.planes(rect).zip(planes).try_for_each(|(span, paint)| self.pool.backend.fill(buffer, span, paint))
    }

    /// Copies the bits of `from` to `to`, between surfaces of one format, which may be the same surface.
    ///
    /// Both rectangles must be inside their surfaces. YUV is copied in whole chroma blocks.
    pub fn copy(&mut self, source: Surface, from: Rect, target: Surface, to: Point) -> Result {
        let (read, written, to) = (self.surfaces[source], self.surfaces[target], Rect::at(to, from.size()));
        if read.is_all(from) && written.is_all(to) {
            let pixels = self.share(source);
            self.replace(target, pixels);
            return Ok(());
        }
        self.transfer(source, target, written.is_all(to), |backend, source, target| {
            read.planes(from).zip(written.planes(to)).try_for_each(|(from, to)| {
                let bytes = from.bytes.min(to.bytes);
                backend.copy(source, Span { bytes, ..from }, target, Span { bytes, ..to })
            })
        })
    }

    /// Blits from an RGB or YUV surface to an RGB one, which may be the same surface.
    pub fn blit(&mut self, source: Surface, target: Surface, blit: &Blit<'_>) -> Result {
        let (read, written) = (self.surfaces[source], self.surfaces[target]);
        let Some(plan) = Plan::new(blit, (read.format, read.size), (written.format, written.size)) else {
            return Ok(());
        };
        let mut rects = std::mem::take(&mut self.rects);
        clip(blit.damage, plan.visible, &mut rects);
        let result = self.blit_rects(source, target, &plan, &rects);
        self.rects = rects;
        result
    }

    fn blit_rects(&mut self, source: Surface, target: Surface, plan: &Plan<'_>, rects: &[Rect]) -> Result {
        let Some(&first) = rects.first() else { return Ok(()) };
        if let Pixels::Painted(paint) = self.surfaces[source].pixels
            && let Some(bits) = paint.as_solid()
            && Packing::of(plan.source).is_some()
            && plan.key.is_none()
        {
            let bits = reference::convert(plan, bits);
            return rects.iter().try_for_each(|&rect| self.fill_bits(target, rect, bits, !0));
        }
        // Between parts of one surface, an earlier copy could overwrite what a later one reads.
        if plan.is_copy() && source != target {
            let (x, y) = (plan.columns.tap(0).near as i32, plan.rows.tap(0).near as i32);
            let from = |rect: Rect| rect.relative_to(plan.visible.origin()).offset(x, y);
            return rects.iter().try_for_each(|&rect| self.copy(source, from(rect), target, rect.origin()));
        }
        let overwrites = plan.key.is_none() && self.surfaces[target].is_all(first);
        self.transfer(source, target, overwrites, |backend, source, target| backend.blit(source, target, plan, rects))
    }

    /// Sets `rect`, which must be inside the surface, from rows that start `pitch` apart.
    ///
    /// The rows are those of an [`Image`] of `rect`, after it is widened to whole pairs of YUY2, UYVY or NV12 pixels.
    pub fn write(&mut self, surface: Surface, rect: Rect, bytes: &[u8], pitch: usize) -> Result {
        let entry = self.surfaces[surface];
        let buffer = self.writable(surface, entry.is_all(rect))?;
        let mut planes = entry.planes(rect).zip([0, rect.height() as usize * pitch]);
        planes.try_for_each(|(span, start)| self.pool.backend.write(buffer, span, &bytes[start..], pitch))
    }

    /// Gets `rect`, which must be inside the surface, into rows laid out as for [`Engine::write`].
    pub fn read(&mut self, surface: Surface, rect: Rect, bytes: &mut [u8], pitch: usize) -> Result {
        let entry = self.surfaces[surface];
        for (span, start) in entry.planes(rect).zip([0, rect.height() as usize * pitch]) {
            match entry.pixels {
                Pixels::Stored(buffer) => self.pool.backend.read(buffer, span, &mut bytes[start..], pitch)?,
                Pixels::Painted(paint) => super::cpu::paint(&mut bytes[start..], pitch, span, paint),
            }
        }
        Ok(())
    }

    /// The pixels of `rect`, which must be inside the surface. In YUY2, UYVY and NV12 its left edge must be even.
    pub fn image(&mut self, surface: Surface, rect: Rect) -> Result<Image> {
        let (format, size) = (self.format(surface), rect.size());
        let extent = Extent::of(format, size);
        let mut bytes = vec![0; extent.bytes * extent.rows];
        self.read(surface, rect, &mut bytes, extent.bytes)?;
        Ok(Image { size, format, bytes })
    }

    /// Prepares to draw on a window of the host's.
    pub fn attach(&mut self, host: Arc<dyn HostWindow>) -> Result<Window> {
        let window = self.windows.insert(None);
        self.pool.backend.attach(window, host).inspect_err(|_| _ = self.windows.remove(window))?;
        Ok(window)
    }

    /// Lets go of a window.
    pub fn detach(&mut self, window: Window) {
        self.windows.remove(window);
        self.pool.backend.detach(window);
    }

    /// Shows an X8R8G8B8 or A8R8G8B8 surface, unscaled at the window's top left, without waiting for a blank.
    ///
    /// `damage` says where it differs from the last picture shown. After the host resizes its window, show a picture
    /// of the new size; after the window is exposed, show one with no `damage`.
    pub fn show(&mut self, window: Window, picture: Surface, damage: Option<&[Rect]>) -> Result {
        let Entry { format, size, .. } = self.surfaces[picture];
        assert!(matches!(format, Format::X8R8G8B8 | Format::A8R8G8B8), "a window cannot show {format}");
        let continues = self.windows[window].take() == Some(size);
        clip(damage.filter(|_| continues), size.rect(), &mut self.rects);
        if !self.rects.is_empty() {
            let buffer = self.stored(picture)?;
            self.pool.backend.show(window, buffer, size, &self.rects)?;
        }
        self.windows[window] = Some(size);
        Ok(())
    }

    /// Waits until all work is done and every picture shown has reached the window system.
    pub fn finish(&mut self) -> Result {
        self.pool.backend.finish()
    }

    /// Starts again after [`EngineError::DeviceLost`]. Surfaces and windows remain; stored contents become undefined.
    pub fn recover(&mut self) -> Result {
        for entry in self.surfaces.values_mut() {
            if let Pixels::Stored(buffer) = entry.pixels {
                entry.pixels = undefined(entry.format);
                self.pool.release(buffer);
            }
        }
        self.windows.values_mut().for_each(|shown| *shown = None);
        self.pool.free_idle();
        self.pool.backend.recover()
    }

    /// Runs `work` from the source's buffer to a different one that is the target's alone.
    fn transfer(
        &mut self,
        source: Surface,
        target: Surface,
        overwrites: bool,
        work: impl FnOnce(&mut dyn Backend, Buffer, Buffer) -> Result,
    ) -> Result {
        let source = self.stored(source)?;
        self.pool.retain(source);
        let result = self.writable(target, overwrites).and_then(|target| work(&mut *self.pool.backend, source, target));
        self.pool.release(source);
        result
    }

    /// A buffer that holds the surface's contents.
    fn stored(&mut self, surface: Surface) -> Result<Buffer> {
        match self.surfaces[surface].pixels {
            Pixels::Stored(buffer) => Ok(buffer),
            Pixels::Painted(_) => self.writable(surface, false),
        }
    }

    /// A buffer that is the surface's alone. It holds the contents, unless the caller `overwrites` them all.
    fn writable(&mut self, surface: Surface, overwrites: bool) -> Result<Buffer> {
        let Entry { format, size, pixels } = self.surfaces[surface];
        if let Pixels::Stored(buffer) = pixels
            && !self.pool.is_shared(buffer)
        {
            return Ok(buffer);
        }
        let extent = Extent::of(format, size);
        let buffer = self.pool.take(extent)?;
        let kept = match pixels {
            _ if overwrites => Ok(()),
            Pixels::Painted(paint) => self.pool.backend.fill(buffer, extent.span(), paint),
            Pixels::Stored(shared) => self.pool.backend.copy(shared, extent.span(), buffer, extent.span()),
        };
        self.replace(surface, Pixels::Stored(buffer));
        kept.map(|()| buffer)
    }

    /// The surface's pixels, counted for one more user.
    fn share(&mut self, surface: Surface) -> Pixels {
        let pixels = self.surfaces[surface].pixels;
        if let Pixels::Stored(buffer) = pixels {
            self.pool.retain(buffer);
        }
        pixels
    }

    fn replace(&mut self, surface: Surface, pixels: Pixels) {
        if let Pixels::Stored(old) = std::mem::replace(&mut self.surfaces[surface].pixels, pixels) {
            self.pool.release(old);
        }
    }
}

/// The loud pattern: magenta and green, as the debug runtime paints discarded buffers.
fn undefined(format: Format) -> Pixels {
    let words = match format {
        Format::R5G6B5 => [0xf81f_f81f, 0x07e0_07e0],
        Format::X1R5G5B5 | Format::A1R5G5B5 => [0xfc1f_fc1f, 0x83e0_83e0],
        Format::A2R10G10B10 => [0xfff0_03ff, 0xc00f_fc00],
        _ => [0xffff_00ff, 0xff00_ff00],
    };
    Pixels::Painted(Paint { words, mask: !0 })
}

/// Sets `rects` to the parts of `damage` inside `bounds`, or to `bounds` alone if that is all damaged.
fn clip(damage: Option<&[Rect]>, bounds: Rect, rects: &mut Vec<Rect>) {
    rects.clear();
    match damage.filter(|damage| !damage.iter().any(|rect| rect.encloses(bounds))) {
        Some(damage) => rects.extend(damage.iter().filter_map(|rect| rect.intersect(bounds))),
        None => rects.extend((!bounds.is_empty()).then_some(bounds)),
    }
}
