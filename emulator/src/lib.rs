//! An emulator of Direct3D 9 and 9Ex presentation, on the CPU and on Vulkan.

pub mod engine;

use std::sync::Arc;

use flipcheck_api::{HResult, Handle, Hardware, Input, Reply, WindowId};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

/// The reading that the emulator takes of each open question: its id, then the reading's name.
pub const READINGS: &[(&str, &str)] = &[];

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
    /// The host's window cannot be shown in.
    #[error("cannot present to the window: {0}")]
    Window(String),
}

/// A window of the host's.
pub trait HostWindow: HasWindowHandle + HasDisplayHandle + Send + Sync {}
impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> HostWindow for T {}

/// One COM object, whichever handles name it. It is never used again for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(u64);

/// The memory behind a lock or a DC. It stays at its address until the lock ends or the surface dies.
#[derive(Debug)]
pub struct Mapping<'a> {
    /// The whole surface, top row first.
    pub bytes: &'a mut [u8],
    /// The bytes from one row to the next.
    pub pitch: u32,
    /// Where the locked rectangle starts in `bytes`.
    pub offset: isize,
}

/// A machine with Direct3D 9 on it. Time is virtual, or real if the hardware's timing is `Live`.
pub struct Emulator {
    hardware: Hardware,
    backend: Backend,
}

impl Emulator {
    /// A fresh world on `hardware`.
    pub fn new(hardware: Hardware, backend: Backend) -> Result<Self, Error> {
        Ok(Self { hardware, backend })
    }

    /// Starts a fresh world on the same back end, with other hardware if given.
    pub fn restart(&mut self, hardware: Option<&Hardware>) {
        if let Some(hardware) = hardware {
            self.hardware.clone_from(hardware);
        }
    }

    /// The hardware that it stands for.
    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    /// The back end at work: never `Auto`.
    pub fn backend(&self) -> Backend {
        self.backend
    }

    /// Makes a call, lets an event happen, or looks at pixels.
    pub fn apply(&mut self, _input: &Input) -> Reply {
        HResult::E_NOTIMPL.into()
    }

    /// Why the last input failed, if it did.
    pub fn refusal(&self) -> Option<&'static str> {
        None
    }

    /// The live object that `handle` names.
    pub fn object(&self, _handle: Handle) -> Option<ObjectId> {
        None
    }

    /// Makes `handle` name `object`, or nothing, without touching a reference count.
    pub fn bind(&mut self, _handle: Handle, _object: Option<ObjectId>) {}

    /// The objects that died in the last input.
    pub fn died(&self) -> &[ObjectId] {
        &[]
    }

    /// The memory of a surface that is locked or has a DC.
    pub fn mapping(&mut self, _surface: Handle) -> Option<Mapping<'_>> {
        None
    }

    /// Shows in `host` whatever `window` shows, from now on. The host reports its window's changes as events.
    pub fn attach(&mut self, _window: WindowId, _host: Arc<dyn HostWindow>) -> Result<(), Error> {
        Ok(())
    }

    /// In real time, shows the frames that have come due, and says how long until the next one does.
    pub fn pump(&mut self) -> Option<std::time::Duration> {
        None
    }
}
