//! Locks and DCs, and the memory behind them.

use flipcheck_api::{Format, HResult, Handle, Image, LockFlags, Output, Pattern, Pool, Rect};

use super::Runtime;
use super::answer::{Refusal, Result, forbid, invalid, require, require_or};
use super::formats::{FormatFacts, has_blocks, keeps_blocks, locked_layout};
use super::objects::{Object, SurfaceId};
use super::surface::{Container, Surface};

/// The memory behind a lock or a DC. It stays at its address until the surface dies.
#[derive(Debug)]
pub struct Mapping<'a> {
    /// The whole surface, top row first. Only the locked rectangle means anything.
    pub bytes: &'a mut [u8],
    /// The bytes from one row to the next.
    pub pitch: u32,
    /// Where the locked rectangle starts in `bytes`. As on Windows, a YUV rectangle in system memory may be outside.
    pub offset: isize,
}

#[derive(Clone, Copy)]
pub(super) struct Lock {
    rect: Rect,
    read_only: bool,
    is_dc: bool,
    /// Whether the staging memory holds the rectangle, for the host to change.
    mapped: bool,
}

impl Surface {
    fn require_lockable(&self) -> Result {
        forbid(self.lock.is_some(), "the surface is locked already, or has a DC")?;
        let cause = match self.container {
            Container::Chain(_) => "a back buffer locks only with D3DPRESENTFLAG_LOCKABLE_BACKBUFFER",
            Container::Texture(_) => "in D3DPOOL_DEFAULT only a dynamic texture locks",
            Container::Device => "the surface was not made lockable",
        };
        require(self.traits.lockable, cause)?;
        forbid(self.is_multisampled(), "a multisampled surface never locks")?;
        forbid(self.traits.protected, "protected content cannot be locked")
    }

    fn check_lock(&self, rect: Option<Rect>, flags: LockFlags) -> Result<Rect> {
        self.require_lockable()?;
        require(LockFlags::ALL.without(LockFlags::NOOVERWRITE).contains(flags), "a surface's lock takes no such flag")?;
        let discards = flags.contains(LockFlags::DISCARD);
        forbid(discards && rect.is_some(), "D3DLOCK_DISCARD takes no rectangle")?;
        forbid(discards && flags.contains(LockFlags::READONLY), "a lock cannot both discard and be read-only")?;
        match rect {
            // Windows checks no rectangle of a block format outside video memory.
            Some(rect) if self.desc.pool != Pool::DEFAULT && has_blocks(self.desc.format) => Ok(rect),
            _ => self.whole_blocks(rect),
        }
    }

    /// As [`Self::part`], for work that cannot split pixels that share their chroma.
    pub(super) fn whole_blocks(&self, rect: Option<Rect>) -> Result<Rect> {
        let rect = self.part(rect)?;
        let whole = keeps_blocks(self.desc.format, self.desc.size(), rect);
        require(whole, "the rectangle splits pixels that share their chroma").map(|()| rect)
    }

    /// A rectangle argument, which NULL makes the whole surface.
    pub(super) fn part(&self, rect: Option<Rect>) -> Result<Rect> {
        let whole = self.desc.size().rect();
        let rect = rect.unwrap_or(whole);
        require(whole.encloses(rect), "the rectangle is empty or not inside the surface").map(|()| rect)
    }

    /// The rectangle that the caller can read and write as an [`Image`].
    fn locked_rect(&self) -> Result<Rect> {
        let lock = self.lock.filter(|lock| !lock.is_dc).ok_or(invalid("the surface is not locked"))?;
        self.whole_blocks(Some(lock.rect))
    }

    fn pitch(&self) -> usize {
        locked_layout(self.desc.format, self.desc.size()).0
    }

    fn offset(&self, rect: Rect) -> isize {
        let pixel = self.desc.format.storage().bytes_per_pixel().unwrap_or_default();
        (i64::from(rect.top) * self.pitch() as i64 + i64::from(rect.left) * i64::from(pixel)) as isize
    }

    /// What moves between the engine and the staging memory. Of YUV that is everything, as its bytes are shared.
    fn staged(&self, lock: Lock) -> Rect {
        if self.desc.format.is_yuv() { self.desc.size().rect() } else { lock.rect }
    }

    fn allocate_staging(&mut self) -> Result {
        let (pitch, rows) = locked_layout(self.desc.format, self.desc.size());
        let length = pitch.saturating_mul(rows);
        let reserved = self.staging.try_reserve_exact(length - self.staging.len());
        require_or(HResult::E_OUTOFMEMORY, reserved.is_ok(), "there is no memory for the lock")?;
        self.staging.resize(length, 0);
        Ok(())
    }
}

impl Runtime {
    pub(super) fn lock_rect(&mut self, id: SurfaceId, rect: Option<Rect>, flags: LockFlags) -> Result<Output> {
        let surface = &self.surfaces[id];
        let in_video_memory = surface.desc.pool == Pool::DEFAULT;
        let failed = |refusal: Refusal| if in_video_memory { refusal.cleared() } else { refusal };
        let rect = surface.check_lock(rect, flags).map_err(failed)?;
        if let Container::Chain(chain) = surface.container {
            let waits = flags.contains(LockFlags::DONOTWAIT) && self.chains[chain].queue.is_drawing();
            require_or(HResult::WASSTILLDRAWING, !waits, "the GPU is still drawing").map_err(failed)?;
        }
        if flags.contains(LockFlags::DISCARD) && self.renders(surface.device) {
            self.gpu.engine.discard(surface.pixels);
        }
        let pitch = surface.pitch() as u32;
        let read_only = flags.contains(LockFlags::READONLY);
        self.surfaces[id].lock = Some(Lock { rect, read_only, is_dc: false, mapped: false });
        Ok(Output::Locked { pitch })
    }

    pub(super) fn unlock_rect(&mut self, id: SurfaceId) -> Result {
        self.end_lock(id, false).ok_or(invalid("the surface is not locked"))
    }

    pub(super) fn get_dc(&mut self, id: SurfaceId) -> Result {
        let surface = &mut self.surfaces[id];
        let format = surface.desc.format.without_alpha();
        let drawable = matches!(format, Format::X8R8G8B8 | Format::R5G6B5 | Format::X1R5G5B5 | Format::R8G8B8);
        require(drawable, "GDI cannot draw in the surface's format")?;
        forbid(surface.desc.pool == Pool::SCRATCH, "a D3DPOOL_SCRATCH surface has no DC")?;
        surface.require_lockable()?;
        surface.lock = Some(Lock { rect: surface.desc.size().rect(), read_only: false, is_dc: true, mapped: false });
        Ok(())
    }

    pub(super) fn release_dc(&mut self, id: SurfaceId) -> Result {
        self.end_lock(id, true).ok_or(invalid("the surface has no DC"))
    }

    fn end_lock(&mut self, id: SurfaceId, is_dc: bool) -> Option<()> {
        self.surfaces[id].lock.filter(|lock| lock.is_dc == is_dc)?;
        self.unmap(id);
        self.surfaces[id].lock.take().map(drop)
    }

    /// Takes in what the host wrote to its mapping.
    fn unmap(&mut self, id: SurfaceId) {
        let surface = &mut self.surfaces[id];
        let Some(lock) = surface.lock.filter(|lock| lock.mapped) else { return };
        surface.lock = Some(Lock { mapped: false, ..lock });
        if !lock.read_only {
            let rect = surface.staged(lock);
            let bytes = &surface.staging[surface.offset(rect) as usize..];
            self.gpu.run(|engine| engine.write(surface.pixels, rect, bytes, surface.pitch()));
        }
    }

    pub(crate) fn mapping(&mut self, handle: Handle) -> Option<Mapping<'_>> {
        let Object::Surface(id) = self.object(handle)? else { return None };
        let surface = &mut self.surfaces[id];
        let (lock, pitch) = (surface.lock?, surface.pitch());
        if !lock.mapped {
            surface.allocate_staging().ok()?;
            let rect = surface.staged(lock);
            let start = surface.offset(rect) as usize;
            self.gpu.run(|engine| engine.read(surface.pixels, rect, &mut surface.staging[start..], pitch));
            surface.lock = Some(Lock { mapped: true, ..lock });
        }
        let offset = surface.offset(lock.rect);
        Some(Mapping { bytes: &mut surface.staging, pitch: pitch as u32, offset })
    }

    pub(super) fn write_locked(&mut self, id: SurfaceId, pattern: &Pattern) -> Result {
        let rect = self.surfaces[id].locked_rect()?;
        self.unmap(id);
        let surface = &mut self.surfaces[id];
        surface.allocate_staging()?;
        let (row, rows) = Image::layout(surface.desc.format.storage(), rect.size()).unwrap_or_default();
        let bytes = &mut surface.staging[..row * rows];
        bytes.chunks_exact_mut(row).zip(0..).for_each(|(row, y)| pattern.write_row(y, row));
        self.gpu.run(|engine| engine.write(surface.pixels, rect, bytes, row));
        Ok(())
    }

    pub(super) fn read_locked(&mut self, id: SurfaceId) -> Result<Output> {
        let rect = self.surfaces[id].locked_rect()?;
        self.unmap(id);
        let image = self.gpu.run(|engine| engine.image(self.surfaces[id].pixels, rect));
        Ok(Output::Pixels { image: image.unwrap_or_default() })
    }
}
