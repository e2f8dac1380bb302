//! Shaders and vertex declarations: words that are kept and can be read back, and are never run.

use std::ptr;

use windows::Win32::Graphics::Direct3D9::*;

use super::Kind;
use super::unknown::UNKNOWN;
use crate::abi::{Array, Out, OutObject, table};
use crate::objects::{Count, Data, Object, data};
use crate::shell::{OK, Outcome, Shell, invalid, require};
use crate::state::Stage;

pub(super) const VERTEX_SHADER: IDirect3DVertexShader9_Vtbl =
    table!(IDirect3DVertexShader9_Vtbl: UNKNOWN { GetDevice: Shell::get_device, GetFunction: Shell::function });

pub(super) const PIXEL_SHADER: IDirect3DPixelShader9_Vtbl =
    table!(IDirect3DPixelShader9_Vtbl: UNKNOWN { GetDevice: Shell::get_device, GetFunction: Shell::function });

pub(super) const DECLARATION: IDirect3DVertexDeclaration9_Vtbl =
    table!(IDirect3DVertexDeclaration9_Vtbl: UNKNOWN { GetDevice: Shell::get_device, GetDeclaration: Shell::elements });

const END: u32 = 0xFFFF;
const COMMENT: u32 = 0xFFFE;
/// `def`, whose four numbers may look like any token.
const DEFINE: u32 = 81;
/// The stream of `D3DDECL_END`.
const NO_STREAM: u32 = 0xFF;
const MOST_ELEMENTS: usize = 65;

/// The tokens up to the end token, which is the only way to know a shader's length.
fn read_shader(version: u32, mut tokens: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut code = vec![version];
    while let Some(token) = tokens.next() {
        code.push(token);
        let operands = match token & 0x8000_FFFF {
            END => break,
            COMMENT => token >> 16,
            DEFINE => 5,
            // From version 2, an instruction states its length. Before that, its parameters have their top bit set.
            _ if version & 0xFF00 >= 0x200 => token >> 24 & 0xF,
            _ => 0,
        };
        code.extend(tokens.by_ref().take(operands as usize));
    }
    code
}

impl Shell {
    pub(super) fn create_shader(&mut self, stage: Stage, code: &Array<u32>, out: &OutObject) -> Outcome {
        out.set(ptr::null_mut())?;
        let (kind, family) =
            if stage == Stage::Vertex { (Kind::VertexShader, 0xFFFE) } else { (Kind::PixelShader, 0xFFFF) };
        // SAFETY: a shader runs from its version token to its end token, and no more is read.
        let mut tokens = unsafe { code.items() }?;
        let version =
            tokens.next().filter(|version| version >> 16 == family && (0x100..=0x300).contains(&(version & 0xFFFF)));
        let version = version.ok_or(invalid("the code is no shader of this kind, from version 1 to 3"))?;
        self.create_own(kind, read_shader(version, tokens), out)
    }

    pub(super) fn create_declaration(&mut self, elements: Array<[u32; 2]>, out: OutObject) -> Outcome {
        out.set(ptr::null_mut())?;
        let mut words = Vec::new();
        // SAFETY: a declaration runs to its end element, and no more is read.
        for element in unsafe { elements.items() }?.take(MOST_ELEMENTS) {
            words.extend(element);
            if element[0] & 0xFFFF == NO_STREAM {
                return self.create_own(Kind::Declaration, words, &out);
            }
        }
        Err(invalid("a declaration has at most 64 elements before D3DDECL_END"))
    }

    fn create_own(&mut self, kind: Kind, words: Vec<u32>, out: &OutObject) -> Outcome {
        let (handle, mut object) = (self.objects.vacant(), Object::new(kind, Count::Own(0), self.this));
        object.data = Data::Words(words);
        self.objects.insert(handle, object);
        self.hand_out(handle, out)
    }

    fn function(&mut self, buffer: Array<u32>, size: Out<u32>) -> Outcome {
        let words = data!(self, Words);
        if buffer.is_null() {
            return size.set(words.len() as u32 * 4);
        }
        require(size.get()? as usize >= words.len() * 4, "the buffer is too small for the shader")?;
        // SAFETY: the caller has room for them.
        unsafe { buffer.write(words.iter().copied()) }
    }

    fn elements(&mut self, buffer: Array<u32>, count: Out<u32>) -> Outcome {
        let words = data!(self, Words);
        count.set(words.len() as u32 / 2)?;
        // SAFETY: by the SDK, the caller has room for every element.
        if buffer.is_null() { OK } else { unsafe { buffer.write(words.iter().copied()) } }
    }
}
