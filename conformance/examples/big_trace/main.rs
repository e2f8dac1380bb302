//! Writes the recording of a made-up game that works, to time `flipcheck check`: `big_trace CALLS > FILE`.
//!
//! Each frame replaces one of 2,000 textures, streams vertices, draws to a texture and then to the back buffer. A call
//! takes 200 bytes of the file on average. `measure.sh` makes the comparison with `apitrace dump`.

mod encoder;

use std::collections::VecDeque;
use std::io::{self, Write};

use anyhow::Context;
use encoder::Value::{Address, Array, Blob, Float, Named, Null, Number, Struct};
use encoder::{Encoder, Member, Value};
use flipcheck::api::{Behavior, ClearFlags, Format, HResult, Pattern, Pool, RenderState, SwapEffect, Usage};

const OK: Value<'_> = Named(0, HResult::NAMES);
const DIRECT3D: Value<'_> = Address(0x1000);
const DEVICE: Value<'_> = Address(0x2000);
const BACK_BUFFER: Value<'_> = Address(0x3000);
const SCENE: Value<'_> = Address(0x4000);
const SCENE_LEVEL: Value<'_> = Address(0x5000);
const VERTICES: Value<'_> = Address(0x6000);
const WINDOW: Value<'_> = Address(0x1_005a);
const TEXTURES: usize = 2000;
const DRAWS_IN_A_PASS: u32 = 60;
const STREAMED_BYTES: usize = 73_000;

struct Game<W> {
    trace: Encoder<W>,
    textures: VecDeque<u64>,
    frame: u32,
    vertices: Vec<u8>,
}

/// A call on the device that succeeds.
macro_rules! device {
    ($game:ident . $method:ident ($($name:ident = $value:expr),*)) => {
        $game.trace.call(
            concat!("IDirect3DDevice9::", stringify!($method)),
            &[("this", DEVICE), $((stringify!($name), $value)),*],
            OK,
        )
    };
}

impl<W: Write> Game<W> {
    #[rustfmt::skip]
    fn start(&mut self) -> io::Result<()> {
        let format = |format: Format| Named(format.0, Format::NAMES);
        let parameters: &[Member<'_>] = &[
            ("BackBufferWidth", Number(1920)), ("BackBufferHeight", Number(1080)),
            ("BackBufferFormat", format(Format::X8R8G8B8)), ("BackBufferCount", Number(1)),
            ("MultiSampleType", Number(0)), ("MultiSampleQuality", Number(0)),
            ("SwapEffect", Named(SwapEffect::DISCARD.0, SwapEffect::NAMES)), ("hDeviceWindow", WINDOW),
            ("Windowed", Number(1)), ("EnableAutoDepthStencil", Number(1)),
            ("AutoDepthStencilFormat", format(Format::D24S8)), ("Flags", Number(2)),
            ("FullScreen_RefreshRateInHz", Number(0)), ("PresentationInterval", Number(1)),
        ];
        self.trace.call("Direct3DCreate9", &[("SDKVersion", Number(32))], DIRECT3D)?;
        self.trace.call("IDirect3D9::CreateDevice", &[
            ("this", DIRECT3D), ("Adapter", Number(0)), ("DeviceType", Number(1)), ("hFocusWindow", WINDOW),
            ("BehaviorFlags", Named(Behavior::HARDWARE_VERTEXPROCESSING.0, Behavior::NAMES)),
            ("pPresentationParameters", Array(&[Struct("D3DPRESENT_PARAMETERS", parameters)])),
            ("ppReturnedDeviceInterface", Array(&[DEVICE])),
        ], OK)?;
        device!(self.GetRenderTarget(RenderTargetIndex = Number(0), ppRenderTarget = Array(&[BACK_BUFFER])))?;
        self.create_texture(SCENE, Usage::RENDERTARGET, Pool::DEFAULT)?;
        self.trace.call("IDirect3DTexture9::GetSurfaceLevel", &[
            ("this", SCENE), ("Level", Number(0)), ("ppSurfaceLevel", Array(&[SCENE_LEVEL])),
        ], OK)?;
        device!(self.CreateVertexBuffer(
            Length = Number(STREAMED_BYTES as u32), Usage = Named(Usage::DYNAMIC.0, Usage::NAMES), FVF = Number(0),
            Pool = Named(0, Pool::NAMES), ppVertexBuffer = Array(&[VERTICES]), pSharedHandle = Null
        ))?;
        (0..TEXTURES).try_for_each(|_| self.load_texture())
    }

    #[rustfmt::skip]
    fn create_texture(&mut self, texture: Value<'_>, usage: Usage, pool: Pool) -> io::Result<()> {
        device!(self.CreateTexture(
            Width = Number(512), Height = Number(512), Levels = Number(1), Usage = Named(usage.0, Usage::NAMES),
            Format = Named(Format::A8R8G8B8.0, Format::NAMES), Pool = Named(pool.0, Pool::NAMES),
            ppTexture = Array(&[texture]), pSharedHandle = Null
        ))
    }

    fn load_texture(&mut self) -> io::Result<()> {
        let address = self.textures.back().map_or(0x10_0000, |last| last + 0x40);
        self.textures.push_back(address);
        self.create_texture(Address(address), Usage::EMPTY, Pool::MANAGED)
    }

    fn play_frame(&mut self) -> io::Result<()> {
        self.frame += 1;
        if let Some(oldest) = self.textures.pop_front() {
            self.trace.call("IDirect3DTexture9::Release", &[("this", Address(oldest))], Number(0))?;
        }
        self.load_texture()?;
        device!(self.TestCooperativeLevel())?;
        device!(self.BeginScene())?;
        [SCENE_LEVEL, BACK_BUFFER].into_iter().try_for_each(|target| self.pass(target))?;
        device!(self.EndScene())?;
        device!(self.Present(pSourceRect = Null, pDestRect = Null, hDestWindowOverride = Null, pDirtyRegion = Null))
    }

    #[rustfmt::skip]
    fn pass(&mut self, target: Value<'_>) -> io::Result<()> {
        let (memory, length) = (Address(0x500_0000), Number(STREAMED_BYTES as u32));
        Pattern::Noise(self.frame).write_row(0, &mut self.vertices);
        self.trace.call("IDirect3DVertexBuffer9::Lock", &[
            ("this", VERTICES), ("OffsetToLock", Number(0)), ("SizeToLock", length), ("ppbData", Array(&[memory])),
            ("Flags", Number(0x2000)),
        ], OK)?;
        self.trace.call("memcpy", &[("dest", memory), ("src", Blob(&self.vertices)), ("n", length)], memory)?;
        self.trace.call("IDirect3DVertexBuffer9::Unlock", &[("this", VERTICES)], OK)?;
        device!(self.SetRenderTarget(RenderTargetIndex = Number(0), pRenderTarget = target))?;
        device!(self.Clear(
            Count = Number(0), pRects = Null, Flags = Named(ClearFlags::ALL.0, ClearFlags::NAMES),
            Color = Number(self.frame), Z = Float(1.0), Stencil = Number(0)
        ))?;
        (0..DRAWS_IN_A_PASS).try_for_each(|index| self.draw(index))
    }

    #[rustfmt::skip]
    fn draw(&mut self, index: u32) -> io::Result<()> {
        const ALPHABLENDENABLE: u32 = 27;
        let texture = Address(self.textures[(self.frame + 31 * index) as usize % TEXTURES]);
        let matrix: [_; 16] = std::array::from_fn(|cell| Float((self.frame + index * cell as u32) as f32 / 7.0));
        device!(self.SetRenderState(State = Named(ALPHABLENDENABLE, RenderState::NAMES), Value = Number(index % 2)))?;
        device!(self.SetRenderState(
            State = Named(RenderState::ZENABLE.0, RenderState::NAMES), Value = Number((index % 20 != 19).into())
        ))?;
        device!(self.SetTexture(Stage = Number(0), pTexture = texture))?;
        device!(self.SetSamplerState(Sampler = Number(0), Type = Number(5), Value = Number(2)))?;
        device!(self.SetStreamSource(
            StreamNumber = Number(0), pStreamData = VERTICES, OffsetInBytes = Number(index * 1024), Stride = Number(32)
        ))?;
        device!(self.SetVertexShaderConstantF(
            StartRegister = Number(0), pConstantData = Array(&matrix), Vector4fCount = Number(4)
        ))?;
        device!(self.DrawIndexedPrimitive(
            PrimitiveType = Number(4), BaseVertexIndex = Number(0), MinVertexIndex = Number(0), NumVertices = Number(32),
            startIndex = Number(index * 48), primCount = Number(16)
        ))
    }
}

fn main() -> anyhow::Result<()> {
    let calls: u64 = std::env::args().nth(1).and_then(|calls| calls.parse().ok()).context("usage: big_trace CALLS")?;
    let trace = Encoder::new(io::stdout().lock())?;
    let mut game = Game { trace, textures: VecDeque::new(), frame: 0, vertices: vec![0; STREAMED_BYTES] };
    game.start()?;
    while game.trace.calls < calls {
        game.play_frame()?;
    }
    Ok(game.trace.finish()?)
}
