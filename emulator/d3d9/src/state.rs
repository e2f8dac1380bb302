//! A device's drawing state. Nothing is drawn with it, but a program reads it back, and state blocks carry it.

use std::collections::BTreeMap;

use flipcheck_api::{RenderState, StateBlockType};
use smallvec::SmallVec;
use windows::Win32::Graphics::Direct3D9::*;

use crate::objects::Binding;

pub(crate) const STAGES: u32 = 8;
pub(crate) const STREAMS: u32 = 16;
pub(crate) const CLIP_PLANES: u32 = 8;
pub(crate) const VERTEX_CONSTANTS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    Vertex,
    Pixel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Bank {
    Float,
    Integer,
    Boolean,
}

/// One thing that can be set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Key {
    Render(RenderState),
    Viewport,
    Scissor,
    Sampler(u32, u32),
    TextureStage(u32, u32),
    Transform(u32),
    Material,
    Light(u32),
    LightEnabled(u32),
    ClipPlane(u32),
    Texture(u32),
    Stream(u32),
    StreamFrequency(u32),
    Indices,
    Declaration,
    Fvf,
    Shader(Stage),
    Constant(Stage, Bank, u32),
    NPatchSegments,
    CurrentPalette,
    // No state block holds these.
    Palette(u32),
    ClipStatus,
    SoftwareVertices,
}

/// A setting as the words of its structure, with the object that it binds.
#[derive(Clone, Default)]
pub(crate) struct Value {
    pub(crate) words: SmallVec<[u32; 4]>,
    pub(crate) object: Option<Binding>,
}

/// The settings that differ from their defaults, or those that a state block holds.
pub(crate) type Settings = BTreeMap<Key, Value>;

impl Value {
    pub(crate) fn of(words: impl IntoIterator<Item = u32>) -> Self {
        Self { words: words.into_iter().collect(), object: None }
    }
}

const ONE: u32 = 1.0_f32.to_bits();

/// The render states that do not start at 0.
const RENDER_DEFAULTS: &[(D3DRENDERSTATETYPE, u32)] = &[
    (D3DRS_FILLMODE, 3),
    (D3DRS_SHADEMODE, 2),
    (D3DRS_ZWRITEENABLE, 1),
    (D3DRS_LASTPIXEL, 1),
    (D3DRS_SRCBLEND, 2),
    (D3DRS_DESTBLEND, 1),
    (D3DRS_CULLMODE, 3),
    (D3DRS_ZFUNC, 4),
    (D3DRS_ALPHAFUNC, 8),
    (D3DRS_FOGEND, ONE),
    (D3DRS_FOGDENSITY, ONE),
    (D3DRS_STENCILFAIL, 1),
    (D3DRS_STENCILZFAIL, 1),
    (D3DRS_STENCILPASS, 1),
    (D3DRS_STENCILFUNC, 8),
    (D3DRS_STENCILMASK, !0),
    (D3DRS_STENCILWRITEMASK, !0),
    (D3DRS_TEXTUREFACTOR, !0),
    (D3DRS_CLIPPING, 1),
    (D3DRS_LIGHTING, 1),
    (D3DRS_COLORVERTEX, 1),
    (D3DRS_LOCALVIEWER, 1),
    (D3DRS_DIFFUSEMATERIALSOURCE, 1),
    (D3DRS_SPECULARMATERIALSOURCE, 2),
    (D3DRS_POINTSIZE, ONE),
    (D3DRS_POINTSIZE_MIN, ONE),
    (D3DRS_POINTSCALE_A, ONE),
    (D3DRS_MULTISAMPLEANTIALIAS, 1),
    (D3DRS_MULTISAMPLEMASK, !0),
    (D3DRS_POINTSIZE_MAX, 64.0_f32.to_bits()),
    (D3DRS_BLENDOP, 1),
    (D3DRS_POSITIONDEGREE, 3),
    (D3DRS_NORMALDEGREE, 1),
    (D3DRS_MINTESSELLATIONLEVEL, ONE),
    (D3DRS_MAXTESSELLATIONLEVEL, ONE),
    (D3DRS_ADAPTIVETESS_Z, ONE),
    (D3DRS_CCW_STENCILFAIL, 1),
    (D3DRS_CCW_STENCILZFAIL, 1),
    (D3DRS_CCW_STENCILPASS, 1),
    (D3DRS_CCW_STENCILFUNC, 8),
    (D3DRS_COLORWRITEENABLE1, 15),
    (D3DRS_COLORWRITEENABLE2, 15),
    (D3DRS_COLORWRITEENABLE3, 15),
    (D3DRS_BLENDFACTOR, !0),
    (D3DRS_SRCBLENDALPHA, 2),
    (D3DRS_DESTBLENDALPHA, 1),
    (D3DRS_BLENDOPALPHA, 1),
];

/// The `D3DLIGHT9` that `LightEnable` makes for a light never set: directional, white, along z.
pub(crate) fn default_light() -> Value {
    Value::of((0..26).map(|word| match word {
        0 => D3DLIGHT_DIRECTIONAL.0 as u32,
        1..=3 | 18 => ONE,
        _ => 0,
    }))
}

impl Key {
    /// Those that bear on presentation. The emulator holds them, and the shell does not.
    pub(crate) fn emulated() -> impl Iterator<Item = Self> {
        let render = RenderState::NAMES.entries.iter().map(|&(_, state)| Self::Render(RenderState(state)));
        render.chain([Self::Viewport, Self::Scissor])
    }

    /// Whether its indices are ones that the caps promise.
    pub(crate) fn exists(self) -> bool {
        // After the sixteen for pixels come the displacement map's sampler and the four for vertices.
        let is_sampler = |sampler| matches!(sampler, 0..16 | 256..=260);
        match self {
            Self::Sampler(sampler, state) => is_sampler(sampler) && (1..=13).contains(&state),
            Self::Texture(sampler) => is_sampler(sampler),
            Self::TextureStage(stage, state) => stage < STAGES && (1..=32).contains(&state),
            Self::Transform(matrix) => matches!(matrix, 2 | 3 | 16..24 | 256..512),
            Self::ClipPlane(plane) => plane < CLIP_PLANES,
            Self::Stream(stream) | Self::StreamFrequency(stream) => stream < STREAMS,
            Self::Constant(Stage::Vertex, Bank::Float, register) => register < VERTEX_CONSTANTS,
            Self::Constant(Stage::Pixel, Bank::Float, register) => register < 224,
            Self::Constant(_, _, register) => register < 16,
            Self::Palette(palette) => palette <= 0xFFFF,
            _ => true,
        }
    }

    /// The words in its value.
    pub(crate) const fn length(self) -> usize {
        match self {
            Self::Palette(_) => 256,
            Self::Light(_) => 26,
            Self::Material => 17,
            Self::Transform(_) => 16,
            Self::Viewport => 6,
            Self::Scissor | Self::ClipPlane(_) | Self::Constant(_, Bank::Float | Bank::Integer, _) => 4,
            Self::ClipStatus | Self::Stream(_) => 2,
            _ => 1,
        }
    }

    /// Its value until it is set. A light or a palette has none.
    pub(crate) fn default(self) -> Option<Value> {
        let word = |index: usize| match self {
            Self::Render(state) => {
                RENDER_DEFAULTS.iter().find(|(known, _)| *known == state.into()).map_or(0, |known| known.1)
            }
            Self::Sampler(_, state) => u32::from(matches!(state, 1..=3 | 5 | 6 | 10)),
            Self::TextureStage(stage, state) => stage_default(stage, D3DTEXTURESTAGESTATETYPE(state as i32)),
            Self::Transform(_) if index.is_multiple_of(5) => ONE,
            Self::StreamFrequency(_) => 1,
            Self::ClipStatus if index == 1 => !0,
            _ => 0,
        };
        let has_one = !matches!(self, Self::Light(_) | Self::LightEnabled(_) | Self::Palette(_));
        has_one.then(|| Value::of((0..self.length()).map(word)))
    }

    /// Whether a state block of this kind holds it.
    pub(crate) fn is_in(self, kind: StateBlockType) -> bool {
        let (vertex, pixel) = match self {
            Self::Palette(_) | Self::ClipStatus | Self::SoftwareVertices => return false,
            Self::Render(RenderState(state)) => {
                let both = matches!(state, 9 | 36..=38);
                let vertex = matches!(state, 22 | 28 | 29 | 34 | 35 | 48 | 136..=167 | 170 | 172 | 173 | 178..=184);
                (both || vertex, both || !vertex)
            }
            Self::Sampler(_, state) => (state == D3DSAMP_DMAPOFFSET.0 as u32, state != D3DSAMP_DMAPOFFSET.0 as u32),
            Self::TextureStage(_, state) => (matches!(state, 11 | 24), true),
            Self::Shader(stage) | Self::Constant(stage, ..) => (stage == Stage::Vertex, stage == Stage::Pixel),
            Self::Light(_) | Self::LightEnabled(_) | Self::StreamFrequency(_) | Self::NPatchSegments => (true, false),
            Self::Declaration | Self::Fvf => (true, false),
            _ => (false, false),
        };
        match kind {
            StateBlockType::VERTEXSTATE => vertex,
            StateBlockType::PIXELSTATE => pixel,
            _ => true,
        }
    }
}

fn stage_default(stage: u32, state: D3DTEXTURESTAGESTATETYPE) -> u32 {
    match state {
        D3DTSS_COLOROP if stage == 0 => D3DTOP_MODULATE.0 as u32,
        D3DTSS_ALPHAOP if stage == 0 => D3DTOP_SELECTARG1.0 as u32,
        D3DTSS_COLOROP | D3DTSS_ALPHAOP => D3DTOP_DISABLE.0 as u32,
        D3DTSS_COLORARG1 | D3DTSS_ALPHAARG1 => D3DTA_TEXTURE,
        D3DTSS_COLORARG2 | D3DTSS_ALPHAARG2 | D3DTSS_COLORARG0 | D3DTSS_ALPHAARG0 | D3DTSS_RESULTARG => D3DTA_CURRENT,
        D3DTSS_TEXCOORDINDEX => stage,
        _ => 0,
    }
}
