//! Vertex and index buffers.

use std::ptr;

use flipcheck_api::{Pool, Usage};
use windows::Win32::Graphics::Direct3D9::*;

use super::resource::RESOURCE;
use crate::abi::{Out, OutObject, Unused, table};
use crate::memory::Memory;
use crate::objects::data;
use crate::shell::{OK, Outcome, Shell, require};

pub(super) const VERTICES: IDirect3DVertexBuffer9_Vtbl = table!(IDirect3DVertexBuffer9_Vtbl: RESOURCE {
    Lock: Shell::lock_buffer,
    Unlock: |_: &mut Shell| OK,
    GetDesc: |shell: &mut Shell, out: Out<D3DVERTEXBUFFER_DESC>| {
        let Buffer { length, usage, layout, pool, .. } = *data!(shell, Buffer);
        let (format, kind, usage, pool) = (D3DFMT_VERTEXDATA, D3DRTYPE_VERTEXBUFFER, usage.0, pool.into());
        out.set(D3DVERTEXBUFFER_DESC { Format: format, Type: kind, Usage: usage, Pool: pool, Size: length, FVF: layout })
    },
});

pub(super) const INDICES: IDirect3DIndexBuffer9_Vtbl = table!(IDirect3DIndexBuffer9_Vtbl: RESOURCE {
    Lock: Shell::lock_buffer,
    Unlock: |_: &mut Shell| OK,
    GetDesc: |shell: &mut Shell, out: Out<D3DINDEXBUFFER_DESC>| {
        let Buffer { length, usage, layout, pool, .. } = *data!(shell, Buffer);
        let (format, kind) = (D3DFORMAT(layout), D3DRTYPE_INDEXBUFFER);
        out.set(D3DINDEXBUFFER_DESC { Format: format, Type: kind, Usage: usage.0, Pool: pool.into(), Size: length })
    },
});

pub(crate) struct Buffer {
    length: u32,
    usage: Usage,
    /// The FVF of vertices, or the format of indices.
    layout: u32,
    pool: Pool,
    memory: Memory,
}

impl Buffer {
    pub(super) fn new(length: u32, usage: Usage, layout: u32, pool: Pool) -> Self {
        Self { length, usage, layout, pool, memory: Memory::default() }
    }
}

impl Shell {
    /// Locks nest and the memory never moves, so there is nothing to undo.
    fn lock_buffer(&mut self, offset: u32, _size: Unused, out: OutObject, _flags: Unused) -> Outcome {
        out.set(ptr::null_mut())?;
        let buffer = data!(self, Buffer);
        require(offset <= buffer.length, "the offset is past the buffer's end")?;
        out.set(buffer.memory.map(buffer.length.into())?.wrapping_add(offset as usize).cast())
    }
}
