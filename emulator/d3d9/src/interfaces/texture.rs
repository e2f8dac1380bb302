//! Textures. The levels of flat and cube ones are the emulator's surfaces; those of a volume texture are kept here.

use std::ptr;

use flipcheck_api::*;
use windows::Win32::Graphics::Direct3D9::*;
use windows::core::GUID;

use super::Kind;
use super::resource::RESOURCE;
use super::unknown::UNKNOWN;
use crate::abi::{Out, OutObject, Unused, table};
use crate::memory::{Layout, Memory};
use crate::objects::{Count, Data, data};
use crate::shell::{OK, Outcome, Refusal, Shell, invalid, output, require};

const BASE: IDirect3DBaseTexture9_Vtbl = table!(IDirect3DBaseTexture9_Vtbl: RESOURCE {
    SetLOD: Shell::set_detail,
    GetLOD: |shell: &mut Shell| Ok(data!(shell, Texture).detail),
    GetLevelCount: |shell: &mut Shell| shell.levels(shell.this),
    SetAutoGenFilterType: |shell: &mut Shell, filter: Filter| {
        require(filter != Filter::NONE, "levels cannot be made without a filter")?;
        data!(shell, Texture).filter = filter;
        OK
    },
    GetAutoGenFilterType: |shell: &mut Shell| Ok(data!(shell, Texture).filter),
    GenerateMipSubLevels: |_: &mut Shell| Ok(()),
});

pub(super) const TEXTURE: IDirect3DTexture9_Vtbl = table!(IDirect3DTexture9_Vtbl: BASE {
    GetLevelDesc: Shell::level_desc,
    GetSurfaceLevel: |shell: &mut Shell, level: u32, out: OutObject| shell.get_level(0, level, out),
    LockRect: |shell: &mut Shell, level: u32, out: Out<D3DLOCKED_RECT>, rect: Option<Rect>, flags: LockFlags| {
        shell.lock_level(0, level, out, rect, flags)
    },
    UnlockRect: |shell: &mut Shell, level: u32| shell.unlock_level(0, level),
    AddDirtyRect: |_: &mut Shell, _: Unused| OK,
});

pub(super) const CUBE: IDirect3DCubeTexture9_Vtbl = table!(IDirect3DCubeTexture9_Vtbl: BASE {
    GetLevelDesc: Shell::level_desc,
    GetCubeMapSurface: Shell::get_level,
    LockRect: Shell::lock_level,
    UnlockRect: Shell::unlock_level,
    AddDirtyRect: |_: &mut Shell, _: Unused, _: Unused| OK,
});

pub(super) const VOLUME_TEXTURE: IDirect3DVolumeTexture9_Vtbl = table!(IDirect3DVolumeTexture9_Vtbl: BASE {
    GetLevelDesc: |shell: &mut Shell, level: u32, out: Out<D3DVOLUME_DESC>| out.set(shell.level_volume(level)?.desc),
    GetVolumeLevel: |shell: &mut Shell, level: u32, out: OutObject| {
        let volume = shell.volume(shell.this, level)?;
        shell.hand_out(volume, &out)
    },
    LockBox: |shell: &mut Shell, level: u32, out: Out<D3DLOCKED_BOX>, part: Option<D3DBOX>, _: Unused| {
        shell.level_volume(level)?.lock(&out, part)
    },
    UnlockBox: |shell: &mut Shell, level: u32| shell.level_volume(level)?.unlock(),
    AddDirtyBox: |_: &mut Shell, _: Unused| OK,
});

pub(super) const VOLUME: IDirect3DVolume9_Vtbl = table!(IDirect3DVolume9_Vtbl: UNKNOWN {
    GetDevice: Shell::get_device,
    SetPrivateData: Shell::set_private_data,
    GetPrivateData: Shell::get_private_data,
    FreePrivateData: Shell::free_private_data,
    GetContainer: |shell: &mut Shell, iid: Option<GUID>, out: OutObject| {
        let texture = output!(shell.objects.get(shell.this)?.count, Count::Whole(whole) => whole);
        shell.query(texture, iid, &out)
    },
    GetDesc: |shell: &mut Shell, out: Out<D3DVOLUME_DESC>| out.set(data!(shell, Volume).desc),
    LockBox: |shell: &mut Shell, out: Out<D3DLOCKED_BOX>, part: Option<D3DBOX>, _: Unused| {
        data!(shell, Volume).lock(&out, part)
    },
    UnlockBox: |shell: &mut Shell| data!(shell, Volume).unlock(),
});

const NO_LEVEL: Refusal = invalid("the texture has no such level");

#[derive(Clone, Copy)]
pub(crate) struct Texture {
    shape: SurfaceShape,
    depth: u32,
    usage: Usage,
    pool: Pool,
    detail: u32,
    filter: Filter,
}

impl Texture {
    pub(super) fn new(shape: SurfaceShape, depth: u32, usage: Usage, pool: Pool) -> Self {
        Self { shape, depth, usage, pool, detail: 0, filter: Filter::LINEAR }
    }

    /// A level's width, height and depth.
    fn extents(&self, level: u32) -> [u32; 3] {
        [self.shape.width, self.shape.height, self.depth].map(|extent| (extent >> level).max(1))
    }
}

pub(crate) struct Volume {
    desc: D3DVOLUME_DESC,
    memory: Memory,
    locked: bool,
}

impl Volume {
    fn lock(&mut self, out: &Out<D3DLOCKED_BOX>, part: Option<D3DBOX>) -> Outcome {
        out.set(D3DLOCKED_BOX::default())?;
        let D3DVOLUME_DESC { Width: width, Height: height, Depth: depth, .. } = self.desc;
        let lockable = self.desc.Pool != D3DPOOL_DEFAULT || Usage(self.desc.Usage).contains(Usage::DYNAMIC);
        require(lockable, "in D3DPOOL_DEFAULT only a dynamic texture locks")?;
        require(!self.locked, "the volume is locked already")?;
        let part = part.unwrap_or(D3DBOX { Right: width, Bottom: height, Back: depth, ..D3DBOX::default() });
        let spans = [(part.Left, part.Right, width), (part.Top, part.Bottom, height), (part.Front, part.Back, depth)];
        require(
            spans.iter().all(|(start, end, extent)| start < end && end <= extent),
            "the box is empty or not inside",
        )?;

        let slice = Layout::of(self.desc.Format.into(), Size::new(width, height));
        let bits = self.memory.map(slice.length * u64::from(depth))?;
        let offset =
            slice.length as usize * part.Front as usize + slice.offset(Point::new(part.Left as i32, part.Top as i32));
        self.locked = true;
        let (pitch, length) = (slice.pitch as i32, slice.length as i32);
        out.set(D3DLOCKED_BOX { RowPitch: pitch, SlicePitch: length, pBits: bits.wrapping_add(offset).cast() })
    }

    fn unlock(&mut self) -> Outcome {
        require(std::mem::take(&mut self.locked), "the volume is not locked")
    }
}

impl Shell {
    fn levels(&self, texture: Handle) -> Outcome<u32> {
        self.emulator.level_count(texture).ok_or(invalid("the object is no texture"))
    }

    /// Only a managed texture has a level of detail.
    fn set_detail(&mut self, detail: u32) -> Outcome<u32> {
        let (coarsest, texture) = (self.levels(self.this)? - 1, data!(self, Texture));
        Ok(std::mem::replace(&mut texture.detail, if texture.pool == Pool::MANAGED { detail.min(coarsest) } else { 0 }))
    }

    /// A level of a flat or cube texture, with no reference added. It lives as long as the texture.
    fn level(&mut self, texture: Handle, face: u32, level: u32) -> Outcome<Handle> {
        let fresh = self.objects.vacant();
        let result = match self.objects.get(texture)?.kind {
            Kind::CubeTexture => self.emulator.cube_surface(texture, face, level, fresh),
            _ => self.apply(Call::giving(fresh, texture, Method::GetSurfaceLevel { level })).result,
        };
        self.judged(result)?;
        let surface = self.adopt(fresh, Kind::Surface).ok_or(NO_LEVEL)?;
        self.release(surface).and(Ok(surface))
    }

    fn get_level(&mut self, face: u32, level: u32, out: OutObject) -> Outcome {
        out.set(ptr::null_mut())?;
        let surface = self.level(self.this, face, level)?;
        self.hand_out(surface, &out)
    }

    fn level_desc(&mut self, level: u32, out: Out<D3DSURFACE_DESC>) -> Outcome {
        let surface = self.level(self.this, 0, level)?;
        out.set(self.desc(surface)?)
    }

    fn lock_level(
        &mut self,
        face: u32,
        level: u32,
        out: Out<D3DLOCKED_RECT>,
        rect: Option<Rect>,
        flags: LockFlags,
    ) -> Outcome {
        let surface = self.level(self.this, face, level)?;
        self.lock(surface, &out, rect, flags)
    }

    fn unlock_level(&mut self, face: u32, level: u32) -> Outcome {
        let surface = self.level(self.this, face, level)?;
        self.ask(surface, Method::UnlockRect).and(OK)
    }

    /// A level of a volume texture. The levels are made when one is first asked for.
    fn volume(&mut self, handle: Handle, level: u32) -> Outcome<Handle> {
        let (texture, made) = (*data!(self, handle, Texture), self.objects.get(handle)?.parts.len() as u32);
        for level in made..self.levels(handle)? {
            let [width, height, depth] = texture.extents(level);
            let desc = D3DVOLUME_DESC {
                Format: texture.shape.format.into(),
                Type: D3DRTYPE_VOLUME,
                Usage: texture.usage.0,
                Pool: texture.pool.into(),
                Width: width,
                Height: height,
                Depth: depth,
            };
            self.new_part(
                handle,
                Kind::Volume,
                Data::Volume(Volume { desc, memory: Memory::default(), locked: false }),
            )?;
        }
        self.objects.get(handle)?.parts.get(level as usize).copied().ok_or(NO_LEVEL)
    }

    fn level_volume(&mut self, level: u32) -> Outcome<&mut Volume> {
        let volume = self.volume(self.this, level)?;
        Ok(data!(self, volume, Volume))
    }

    /// Copies the source's levels from the one that has the destination's size.
    pub(super) fn update_texture(&mut self, source: Handle, dest: Handle) -> Outcome {
        let (from, to, kind) =
            (*data!(self, source, Texture), *data!(self, dest, Texture), self.objects.get(source)?.kind);
        require(
            kind == self.objects.get(dest)?.kind && from.shape.format == to.shape.format,
            "the textures are not alike",
        )?;
        require((from.pool, to.pool) == (Pool::SYSTEMMEM, Pool::DEFAULT), "it copies from SYSTEMMEM to DEFAULT")?;
        let first = (0..self.levels(source)?).find(|&level| from.extents(level) == to.extents(0));
        let first = first.ok_or(invalid("no level of the source has the destination's size"))?;
        for level in 0..self.levels(dest)?.min(self.levels(source)? - first) {
            match kind {
                Kind::VolumeTexture => self.copy_volume((source, first + level), (dest, level))?,
                Kind::CubeTexture => (0..6)
                    .try_fold(HResult::OK, |_, face| self.copy_level(face, (source, first + level), (dest, level)))?,
                _ => self.copy_level(0, (source, first + level), (dest, level))?,
            };
        }
        OK
    }

    fn copy_level(&mut self, face: u32, from: (Handle, u32), to: (Handle, u32)) -> Outcome {
        let (source, dest) = (self.level(from.0, face, from.1)?, self.level(to.0, face, to.1)?);
        self.run(Method::UpdateSurface { source, source_rect: None, dest, dest_point: Point::default() })
    }

    fn copy_volume(&mut self, from: (Handle, u32), to: (Handle, u32)) -> Outcome {
        let (source, dest) = (self.volume(from.0, from.1)?, self.volume(to.0, to.1)?);
        let memory = data!(self, source, Volume).memory.clone();
        let dest = data!(self, dest, Volume);
        require(!dest.locked, "the destination is locked")?;
        dest.memory = memory;
        OK
    }
}
