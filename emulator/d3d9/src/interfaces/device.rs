//! `IDirect3DDevice9` and `IDirect3DDevice9Ex`.

use std::ptr;

use flipcheck_api::*;
use windows::Win32::Foundation::POINT;
use windows::Win32::Graphics::Direct3D9::*;

use super::Kind;
use super::direct3d::Parameters;
use super::settings::{get_constants, get_indexed, get_single, set_constants, set_indexed, set_single};
use super::unknown::UNKNOWN;
use crate::abi::{Array, Dirty, NULL_ARGUMENT, Out, OutObject, Unused, table};
use crate::caps::caps;
use crate::log;
use crate::objects::data;
use crate::shell::{OK, Outcome, Shell, require};
use crate::state::Bank::{Boolean, Float as Real, Integer};
use crate::state::Stage::{Pixel, Vertex};
use crate::state::{Key, Settings};

pub(crate) struct Device {
    adapter: u32,
    device_type: DeviceType,
    focus: WindowId,
    behavior: Behavior,
    pub(super) settings: Settings,
    /// Where settings go between `BeginStateBlock` and `EndStateBlock`.
    pub(super) recording: Option<Settings>,
    shows_cursor: bool,
    gpu_priority: i32,
}

impl Device {
    pub(super) fn new(adapter: u32, device_type: DeviceType, focus: WindowId, behavior: Behavior) -> Self {
        let (settings, recording) = (Settings::new(), None);
        Self { adapter, device_type, focus, behavior, settings, recording, shows_cursor: false, gpu_priority: 0 }
    }
}

/// Arguments of the drawing calls, which nothing reads.
type U = Unused;

const DEVICE: IDirect3DDevice9_Vtbl = table!(IDirect3DDevice9_Vtbl: UNKNOWN {
    TestCooperativeLevel: |shell: &mut Shell| shell.run(Method::TestCooperativeLevel),
    GetAvailableTextureMem: Shell::available_memory,
    EvictManagedResources: |_: &mut Shell| OK,
    GetDirect3D: |shell: &mut Shell, out: OutObject| shell.get(Method::GetDirect3D, Kind::Direct3D, &out),
    GetDeviceCaps: |shell: &mut Shell, out: Out<D3DCAPS9>| {
        let Device { adapter, device_type, .. } = **data!(shell, Device);
        out.set(caps(shell.emulator.hardware(), adapter, device_type))
    },
    GetDisplayMode: Shell::display_mode,
    GetCreationParameters: Shell::creation_parameters,
    SetCursorProperties: |_: &mut Shell, _: U, _: U, image: Handle| {
        require(image != Handle::NULL, "the cursor is NULL")
    },
    SetCursorPosition: |_: &mut Shell, _: U, _: U, _: U| Ok(()),
    ShowCursor: |shell: &mut Shell, show: bool| Ok(std::mem::replace(&mut data!(shell, Device).shows_cursor, show)),

    CreateAdditionalSwapChain: Shell::create_chain,
    GetSwapChain: |shell: &mut Shell, chain: u32, out: OutObject| {
        shell.create(Method::GetSwapChain { chain }, Kind::Chain, &out)
    },
    GetNumberOfSwapChains: |shell: &mut Shell| shell.number(Method::GetNumberOfSwapChains),
    Reset: |shell: &mut Shell, raw: Parameters| shell.reset(&raw, |params| Method::Reset { params }),
    Present: |shell: &mut Shell, source: Option<Rect>, dest: Option<Rect>, window: WindowId, dirty: Dirty| {
        let flags = PresentExFlags::EMPTY;
        shell.present(Method::Present { args: PresentArgs { source, dest, window, dirty: dirty.0, flags } })
    },
    GetBackBuffer: Shell::back_buffer,
    GetRasterStatus: Shell::raster_status,
    SetDialogBoxMode: |shell: &mut Shell, enable: bool| shell.run(Method::SetDialogBoxMode { enable }),
    SetGammaRamp: Shell::set_gamma_ramp,
    GetGammaRamp: Shell::gamma_ramp,

    CreateTexture: Shell::create_texture,
    CreateVolumeTexture: Shell::create_volume_texture,
    CreateCubeTexture: Shell::create_cube_texture,
    CreateVertexBuffer: Shell::create_vertex_buffer,
    CreateIndexBuffer: Shell::create_index_buffer,
    CreateRenderTarget: Shell::create_render_target,
    CreateDepthStencilSurface: Shell::create_depth_stencil,
    CreateOffscreenPlainSurface: Shell::create_plain,
    CreateQuery: Shell::create_query,

    UpdateSurface: Shell::update_surface,
    UpdateTexture: Shell::update_texture,
    GetRenderTargetData: |shell: &mut Shell, source: Handle, dest: Handle| {
        shell.run(Method::GetRenderTargetData { source, dest })
    },
    GetFrontBufferData: |shell: &mut Shell, chain: u32, dest: Handle| {
        shell.run(Method::GetFrontBufferData { chain, dest })
    },
    StretchRect: |shell: &mut Shell, source: Handle, source_rect: Option<Rect>, dest: Handle,
                  dest_rect: Option<Rect>, filter: Filter| {
        shell.run(Method::StretchRect { source, source_rect, dest, dest_rect, filter })
    },
    ColorFill: |shell: &mut Shell, surface: Handle, rect: Option<Rect>, color: Color| {
        shell.run(Method::ColorFill { surface, rect, color })
    },
    SetRenderTarget: |shell: &mut Shell, index: u32, surface: Handle| {
        shell.run(Method::SetRenderTarget { index, surface })
    },
    GetRenderTarget: |shell: &mut Shell, index: u32, out: OutObject| {
        shell.get(Method::GetRenderTarget { index }, Kind::Surface, &out)
    },
    SetDepthStencilSurface: |shell: &mut Shell, surface: Handle| shell.run(Method::SetDepthStencilSurface { surface }),
    GetDepthStencilSurface: |shell: &mut Shell, out: OutObject| {
        shell.get(Method::GetDepthStencilSurface, Kind::Surface, &out)
    },
    BeginScene: |shell: &mut Shell| shell.run(Method::BeginScene),
    EndScene: |shell: &mut Shell| shell.run(Method::EndScene),
    Clear: Shell::clear,
    ValidateDevice: |shell: &mut Shell, passes: Out<u32>| {
        shell.run(Method::ValidateDevice).inspect(|_| passes.offer(1_u32))
    },

    SetTransform: set_indexed!(Key::Transform),
    GetTransform: get_indexed!(Key::Transform),
    MultiplyTransform: Shell::multiply_transform,
    SetViewport: set_single!(Key::Viewport),
    GetViewport: get_single!(Key::Viewport),
    SetScissorRect: set_single!(Key::Scissor),
    GetScissorRect: get_single!(Key::Scissor),
    SetMaterial: set_single!(Key::Material),
    GetMaterial: get_single!(Key::Material),
    SetLight: Shell::set_light,
    GetLight: get_indexed!(Key::Light),
    LightEnable: Shell::enable_light,
    GetLightEnable: get_indexed!(Key::LightEnabled),
    SetClipPlane: set_indexed!(Key::ClipPlane),
    GetClipPlane: get_indexed!(Key::ClipPlane),
    SetClipStatus: set_single!(Key::ClipStatus),
    GetClipStatus: get_single!(Key::ClipStatus),
    SetPaletteEntries: set_indexed!(Key::Palette),
    GetPaletteEntries: get_indexed!(Key::Palette),
    SetCurrentTexturePalette: |shell: &mut Shell, palette: u32| shell.set_word(Key::CurrentPalette, palette),
    GetCurrentTexturePalette: get_single!(Key::CurrentPalette),
    SetRenderState: |shell: &mut Shell, state: RenderState, value: u32| shell.set_word(Key::Render(state), value),
    GetRenderState: |shell: &mut Shell, state: RenderState, out: Array<u32>| shell.get_words(Key::Render(state), &out),
    SetTextureStageState: |shell: &mut Shell, stage: u32, state: u32, value: u32| {
        shell.set_word(Key::TextureStage(stage, state), value)
    },
    GetTextureStageState: |shell: &mut Shell, stage: u32, state: u32, out: Array<u32>| {
        shell.get_words(Key::TextureStage(stage, state), &out)
    },
    SetSamplerState: |shell: &mut Shell, sampler: u32, state: u32, value: u32| {
        shell.set_word(Key::Sampler(sampler, state), value)
    },
    GetSamplerState: |shell: &mut Shell, sampler: u32, state: u32, out: Array<u32>| {
        shell.get_words(Key::Sampler(sampler, state), &out)
    },
    SetSoftwareVertexProcessing: |shell: &mut Shell, on: bool| shell.set_word(Key::SoftwareVertices, on.into()),
    GetSoftwareVertexProcessing: |shell: &mut Shell| {
        let always = data!(shell, Device).behavior.contains(Behavior::SOFTWARE_VERTEXPROCESSING);
        Ok(always || shell.word(Key::SoftwareVertices)? != 0)
    },
    SetNPatchMode: |shell: &mut Shell, segments: f32| shell.set_word(Key::NPatchSegments, segments.to_bits()),
    GetNPatchMode: |shell: &mut Shell| shell.word(Key::NPatchSegments).map(f32::from_bits),
    CreateStateBlock: Shell::create_state_block,
    BeginStateBlock: Shell::begin_state_block,
    EndStateBlock: Shell::end_state_block,

    SetTexture: |shell: &mut Shell, sampler: u32, texture: Handle| {
        shell.set_object(Key::Texture(sampler), texture, &[Kind::Texture, Kind::CubeTexture, Kind::VolumeTexture], [])
    },
    GetTexture: |shell: &mut Shell, sampler: u32, out: OutObject| shell.get_object(Key::Texture(sampler), &out),
    SetStreamSource: |shell: &mut Shell, stream: u32, buffer: Handle, offset: u32, stride: u32| {
        shell.set_object(Key::Stream(stream), buffer, &[Kind::VertexBuffer], [offset, stride])
    },
    GetStreamSource: Shell::stream_source,
    SetStreamSourceFreq: |shell: &mut Shell, stream: u32, setting: u32| {
        shell.set_word(Key::StreamFrequency(stream), setting)
    },
    GetStreamSourceFreq: get_indexed!(Key::StreamFrequency),
    SetIndices: |shell: &mut Shell, buffer: Handle| shell.set_object(Key::Indices, buffer, &[Kind::IndexBuffer], []),
    GetIndices: |shell: &mut Shell, out: OutObject| shell.get_object(Key::Indices, &out),
    CreateVertexDeclaration: Shell::create_declaration,
    SetVertexDeclaration: |shell: &mut Shell, declaration: Handle| {
        shell.set_object(Key::Declaration, declaration, &[Kind::Declaration], [])?;
        shell.set_word(Key::Fvf, 0)
    },
    GetVertexDeclaration: |shell: &mut Shell, out: OutObject| shell.get_object(Key::Declaration, &out),
    SetFVF: |shell: &mut Shell, fvf: u32| {
        shell.set_object(Key::Declaration, Handle::NULL, &[], [])?;
        shell.set_word(Key::Fvf, fvf)
    },
    GetFVF: get_single!(Key::Fvf),

    CreateVertexShader: |shell: &mut Shell, code: Array<u32>, out: OutObject| shell.create_shader(Vertex, &code, &out),
    SetVertexShader: |shell: &mut Shell, shader: Handle| {
        shell.set_object(Key::Shader(Vertex), shader, &[Kind::VertexShader], [])
    },
    GetVertexShader: |shell: &mut Shell, out: OutObject| shell.get_object(Key::Shader(Vertex), &out),
    SetVertexShaderConstantF: set_constants!(Vertex, Real),
    GetVertexShaderConstantF: get_constants!(Vertex, Real),
    SetVertexShaderConstantI: set_constants!(Vertex, Integer),
    GetVertexShaderConstantI: get_constants!(Vertex, Integer),
    SetVertexShaderConstantB: set_constants!(Vertex, Boolean),
    GetVertexShaderConstantB: get_constants!(Vertex, Boolean),
    CreatePixelShader: |shell: &mut Shell, code: Array<u32>, out: OutObject| shell.create_shader(Pixel, &code, &out),
    SetPixelShader: |shell: &mut Shell, shader: Handle| {
        shell.set_object(Key::Shader(Pixel), shader, &[Kind::PixelShader], [])
    },
    GetPixelShader: |shell: &mut Shell, out: OutObject| shell.get_object(Key::Shader(Pixel), &out),
    SetPixelShaderConstantF: set_constants!(Pixel, Real),
    GetPixelShaderConstantF: get_constants!(Pixel, Real),
    SetPixelShaderConstantI: set_constants!(Pixel, Integer),
    GetPixelShaderConstantI: get_constants!(Pixel, Integer),
    SetPixelShaderConstantB: set_constants!(Pixel, Boolean),
    GetPixelShaderConstantB: get_constants!(Pixel, Boolean),

    DrawPrimitive: |shell: &mut Shell, _: U, _: U, _: U| shell.draw(),
    DrawIndexedPrimitive: |shell: &mut Shell, _: U, _: U, _: U, _: U, _: U, _: U| shell.draw(),
    DrawPrimitiveUP: |shell: &mut Shell, _: U, _: U, _: U, _: U| shell.draw(),
    DrawIndexedPrimitiveUP: |shell: &mut Shell, _: U, _: U, _: U, _: U, _: U, _: U, _: U, _: U| shell.draw(),
    DrawRectPatch: |shell: &mut Shell, _: U, _: U, _: U| shell.draw(),
    DrawTriPatch: |shell: &mut Shell, _: U, _: U, _: U| shell.draw(),
    DeletePatch: |_: &mut Shell, _: U| OK,
    ProcessVertices: |shell: &mut Shell, _: U, _: U, _: U, _: U, _: U, _: U| shell.draw_nothing(),
});

pub(super) const DEVICE_EX: IDirect3DDevice9Ex_Vtbl = table!(IDirect3DDevice9Ex_Vtbl: DEVICE {
    SetConvolutionMonoKernel: |_: &mut Shell, _: U, _: U, _: U, _: U| OK,
    ComposeRects: |shell: &mut Shell, _: U, _: U, _: U, _: U, _: U, _: U, _: U, _: U| shell.draw_nothing(),
    PresentEx: |shell: &mut Shell, source: Option<Rect>, dest: Option<Rect>, window: WindowId,
                dirty: Dirty, flags: PresentExFlags| {
        shell.present(Method::PresentEx { args: PresentArgs { source, dest, window, dirty: dirty.0, flags } })
    },
    GetGPUThreadPriority: |shell: &mut Shell, out: Out<i32>| out.set(data!(shell, Device).gpu_priority),
    SetGPUThreadPriority: |shell: &mut Shell, priority: i32| {
        require((-7..=7).contains(&priority), "a priority is from -7 to 7")?;
        data!(shell, Device).gpu_priority = priority;
        OK
    },
    WaitForVBlank: |shell: &mut Shell, chain: u32| shell.run(Method::WaitForVBlank { chain }),
    CheckResourceResidency: |_: &mut Shell, _: U, _: U| OK,
    SetMaximumFrameLatency: |shell: &mut Shell, latency: u32| shell.run(Method::SetMaximumFrameLatency { latency }),
    GetMaximumFrameLatency: |shell: &mut Shell, out: Out<u32>| out.set(shell.number(Method::GetMaximumFrameLatency)?),
    CheckDeviceState: |shell: &mut Shell, window: WindowId| {
        shell.look_at_windows();
        shell.run(Method::CheckDeviceState { window })
    },
    CreateRenderTargetEx: Shell::create_render_target_ex,
    CreateOffscreenPlainSurfaceEx: Shell::create_plain_ex,
    CreateDepthStencilSurfaceEx: Shell::create_depth_stencil_ex,
    ResetEx: |shell: &mut Shell, raw: Parameters, mode: Out<D3DDISPLAYMODEEX>| {
        shell.reset(&raw, |params| Method::ResetEx { params, mode: mode.get().ok().map(DisplayMode::from) })
    },
    GetDisplayModeEx: Shell::display_mode_ex,
});

impl Shell {
    /// In whole megabytes. On 9Ex video memory is virtual, so resources take none of it.
    fn available_memory(&mut self) -> Outcome<u32> {
        let used = if self.is_ex(self.this) { 0 } else { self.emulator.memory_in_use() };
        Ok(self.emulator.hardware().memory.min(u32::MAX.into()).saturating_sub(used) as u32 & !0xF_FFFF)
    }

    fn creation_parameters(&mut self, out: Out<D3DDEVICE_CREATION_PARAMETERS>) -> Outcome {
        let Device { adapter, device_type, focus, behavior, .. } = **data!(self, Device);
        out.set(D3DDEVICE_CREATION_PARAMETERS {
            AdapterOrdinal: adapter,
            DeviceType: device_type.into(),
            hFocusWindow: self.desktop.hwnd(focus).into(),
            BehaviorFlags: behavior.0,
        })
    }

    fn create_chain(&mut self, raw: Parameters, out: OutObject) -> Outcome {
        out.offer(ptr::null_mut());
        self.with_parameters(&raw, |shell, params| {
            shell.give(shell.this, Method::CreateAdditionalSwapChain { params }, Kind::Chain, &out)
        })
    }

    fn reset(&mut self, raw: &Parameters, method: impl FnOnce(PresentParameters) -> Method) -> Outcome {
        let result = self.with_parameters(raw, |shell, params| {
            let reply = shell.apply(Call::new(shell.this, method(params)));
            (shell.judged(reply.result), reply.output)
        })?;
        if !self.is_ex(self.this) {
            let device = data!(self, Device);
            (device.settings, device.recording) = Default::default();
        }
        Ok(result)
    }

    fn set_gamma_ramp(&mut self, chain: u32, flags: u32, ramp: Option<D3DGAMMARAMP>) -> Outcome<()> {
        let D3DGAMMARAMP { red, green, blue } = ramp.ok_or(NULL_ARGUMENT)?;
        self.run(Method::SetGammaRamp { chain, flags, ramp: GammaRamp([red, green, blue].into()) }).map(drop)
    }

    fn gamma_ramp(&mut self, chain: u32, out: Out<D3DGAMMARAMP>) -> Outcome<()> {
        if let Output::Ramp { ramp } = self.ask(self.this, Method::GetGammaRamp { chain })? {
            let [red, green, blue] = *ramp.0;
            out.set(D3DGAMMARAMP { red, green, blue })?;
        }
        Ok(())
    }

    fn update_surface(
        &mut self,
        source: Handle,
        source_rect: Option<Rect>,
        dest: Handle,
        to: Option<POINT>,
    ) -> Outcome {
        let dest_point = to.map_or_else(Point::default, |to| Point::new(to.x, to.y));
        self.run(Method::UpdateSurface { source, source_rect, dest, dest_point })
    }

    fn clear(
        &mut self,
        count: u32,
        rects: Array<D3DRECT>,
        flags: ClearFlags,
        color: Color,
        z: f32,
        stencil: u32,
    ) -> Outcome {
        // SAFETY: the caller has `count` rectangles, unless it passes NULL.
        let rects = unsafe { rects.items() }.ok().map(|rects| rects.take(count as usize).map(Rect::from).collect());
        let wrong_count = rects.is_some() == (count == 0);
        self.run(Method::Clear { rects, flags, color, z: Float::new(z), stencil, wrong_count })
    }

    fn draw(&mut self) -> Outcome {
        self.draw_nothing()?;
        self.run(Method::DrawPrimitive)
    }

    fn draw_nothing(&mut self) -> Outcome {
        if !std::mem::replace(&mut self.has_drawn, true) {
            log::line(format_args!("the program draws, but nothing is rasterised: a draw call marks its target"));
        }
        OK
    }
}
