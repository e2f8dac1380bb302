//! What a host sees of the emulator.

use std::sync::Arc;
use std::time::Duration;

use flipcheck_api::{DisplayMode, HResult, Handle, Hardware, Input, Rect, Reply, WindowId};

use crate::engine::vulkan::Vulkan;
use crate::engine::{Cpu, Engine, EngineError, HostWindow};
use crate::runtime::{Kind, Mapping, ObjectId, Runtime};

/// What does the pixel work. All of them give the same bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Backend {
    /// Vulkan on a hardware GPU, else the CPU.
    #[default]
    Auto,
    /// The plain reference.
    Scalar,
    /// SIMD and threads.
    Cpu,
    /// Any Vulkan driver, a software one too.
    Vulkan,
}

/// Why an emulator could not do what its host asked. What a Direct3D caller did wrong is a result code instead.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The back end cannot run here. The text says what to install.
    #[error("{0}")]
    Unavailable(String),
    /// No `CreateWindow` event has made this window, or it has been destroyed.
    #[error("window {} does not exist", .0.0)]
    NoSuchWindow(WindowId),
    /// The back end failed.
    #[error(transparent)]
    Engine(EngineError),
}

impl From<EngineError> for Error {
    fn from(error: EngineError) -> Self {
        match error {
            EngineError::Unavailable(advice) => Self::Unavailable(advice),
            error => Self::Engine(error),
        }
    }
}

/// A machine with Direct3D 9 on it. Time is virtual, or real if the hardware's timing is `Live`.
pub struct Emulator {
    runtime: Runtime,
    backend: Backend,
}

impl Emulator {
    /// A fresh world on `hardware`. Only [`Backend::Vulkan`] can be unavailable.
    pub fn new(hardware: Hardware, backend: Backend) -> Result<Self, Error> {
        let (engine, backend) = match backend {
            Backend::Scalar => (Engine::new(Cpu::reference()), backend),
            Backend::Cpu => (Engine::new(Cpu::new()), backend),
            Backend::Vulkan => (Engine::new(Vulkan::new()?), backend),
            Backend::Auto => match Vulkan::on_hardware() {
                Some(vulkan) => (Engine::new(vulkan), Backend::Vulkan),
                None => (Engine::new(Cpu::new()), Backend::Cpu),
            },
        };
        Ok(Self::on(hardware, engine, backend))
    }

    pub(crate) fn on(hardware: Hardware, engine: Engine, backend: Backend) -> Self {
        Self { runtime: Runtime::new(hardware, engine), backend }
    }

    /// Starts a fresh world on the same back end, with other hardware if given. Host windows are detached.
    pub fn restart(&mut self, hardware: Option<&Hardware>) {
        self.runtime.restart(hardware);
    }

    /// The hardware that it stands for.
    pub fn hardware(&self) -> &Hardware {
        self.runtime.hardware()
    }

    /// The back end at work: never `Auto`.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// The instruction set or device that does the pixel work, for reports.
    pub fn describe(&self) -> String {
        self.runtime.describe()
    }

    /// Makes a call, lets an event happen, or looks at pixels. No input makes it panic.
    pub fn apply(&mut self, input: &Input) -> Reply {
        self.runtime.apply(input)
    }

    /// Why the last input failed, if it did.
    pub fn refusal(&self) -> Option<&'static str> {
        self.runtime.refusal()
    }

    /// Draws what windows have put off, and waits until that is done and every frame shown has reached the window system.
    pub fn finish(&mut self) -> Result<(), Error> {
        Ok(self.runtime.finish()?)
    }
}

/// Windows of the host's.
impl Emulator {
    /// Shows in `host` whatever `window` shows, from now on.
    ///
    /// The host reports what happens to its window as events: `ResizeWindow`, `MinimizeWindow` and so on.
    pub fn attach(&mut self, window: WindowId, host: Arc<dyn HostWindow>) -> Result<(), Error> {
        self.runtime.attach(window, host)
    }

    /// Draws all of an attached window again, after the window system has lost its pixels.
    pub fn repaint(&mut self, window: WindowId) {
        self.runtime.repaint(window);
    }

    /// In real time, shows the frames that have come due. If more are queued, says how soon to call it again.
    ///
    /// Every input does the same, so only a host that falls idle with frames queued needs it.
    pub fn pump(&mut self) -> Option<Duration> {
        self.runtime.pump()
    }

    /// A window's client area on the desktop, and whether it is minimised. Full screen changes both.
    pub fn window(&self, window: WindowId) -> Option<(Rect, bool)> {
        self.runtime.window(window)
    }

    /// A monitor's unrotated mode in force, and the window of the full-screen device that it shows, if any.
    pub fn screen(&self, monitor: u32) -> Option<(DisplayMode, Option<WindowId>)> {
        self.runtime.screen(monitor)
    }
}

/// What a COM shell needs besides calls.
impl Emulator {
    /// The live object that `handle` names.
    pub fn object(&self, handle: Handle) -> Option<ObjectId> {
        self.runtime.object(handle).map(ObjectId)
    }

    /// What that object is, and whether it comes from `Direct3DCreate9Ex`.
    pub fn kind(&self, handle: Handle) -> Option<(Kind, bool)> {
        self.runtime.object(handle).map(|object| (self.runtime.kind(object), self.runtime.is_ex(object)))
    }

    /// Makes `handle` name `object`, or nothing, without touching a reference count.
    pub fn bind(&mut self, handle: Handle, object: Option<ObjectId>) {
        self.runtime.bind(handle, object.map(|id| id.0));
    }

    /// The objects that died in the last input or [`Emulator::let_go`].
    pub fn died(&self) -> &[ObjectId] {
        self.runtime.died()
    }

    /// Keeps a resource alive at count 0, as binding it does, until [`Emulator::let_go`] or its device's end.
    pub fn retain(&mut self, resource: Handle) {
        self.runtime.retain(resource);
    }

    /// Undoes one [`Emulator::retain`].
    pub fn let_go(&mut self, resource: Handle) {
        self.runtime.let_go(resource);
    }

    /// The bytes of [`Hardware::memory`] that resources take now.
    pub fn memory_in_use(&self) -> u64 {
        self.runtime.memory_in_use()
    }

    /// A texture's `GetLevelCount`.
    pub fn level_count(&self, texture: Handle) -> Option<u32> {
        self.runtime.level_count(texture)
    }

    /// A cube texture's `GetCubeMapSurface`, whose surface goes to `out`.
    pub fn cube_surface(&mut self, texture: Handle, face: u32, level: u32, out: Handle) -> HResult {
        self.runtime.cube_surface(texture, face, level, out)
    }

    /// The memory of a surface that is locked or has a DC. What is written there counts when the lock ends.
    pub fn mapping(&mut self, surface: Handle) -> Option<Mapping<'_>> {
        self.runtime.mapping(surface)
    }
}
