//! The validating front end: Direct3D's objects and rules, and the desktop around them, above any back end.
//!
//! Each method checks everything first and acts afterwards, so that a refusal changes nothing unless a rule says so.

mod adapter;
mod answer;
mod chain;
mod clock;
mod com;
mod copy;
mod desktop;
mod device;
mod dispatch;
mod draw;
mod events;
mod formats;
mod gpu;
mod health;
mod host;
mod lock;
mod objects;
mod overlay;
mod parameters;
mod placement;
mod present;
mod protection;
mod queue;
mod reset;
mod resource;
mod screen;
mod surface;
mod timing;

use std::collections::HashMap;

use flipcheck_api::{HResult, Handle, Hardware, Input, Reply};
use slotmap::SlotMap;

use self::answer::{Answer, Refusal, Result};
use self::chain::Chain;
use self::clock::Clock;
pub use self::com::Kind;
use self::desktop::Desktop;
use self::device::Device;
use self::gpu::Gpu;
pub use self::lock::Mapping;
pub use self::objects::ObjectId;
use self::objects::{ChainId, DeviceId, Direct3D, Direct3DId, Object, ResourceId, SurfaceId};
use self::resource::Resource;
use self::surface::Surface;
use crate::engine::{Engine, EngineError};

pub(crate) struct Runtime {
    hardware: Hardware,
    gpu: Gpu,
    desktop: Desktop,
    clock: Clock,
    handles: HashMap<Handle, Object>,
    direct3ds: SlotMap<Direct3DId, Direct3D>,
    devices: SlotMap<DeviceId, Device>,
    chains: SlotMap<ChainId, Chain>,
    surfaces: SlotMap<SurfaceId, Surface>,
    resources: SlotMap<ResourceId, Resource>,
    /// The bytes of [`Hardware::memory`] in use.
    memory: u64,
    last: Aftermath,
}

/// What the last input left for the host to ask about.
#[derive(Default)]
struct Aftermath {
    refusal: Option<&'static str>,
    died: Vec<ObjectId>,
    blanks: u32,
}

impl Runtime {
    pub(crate) fn new(hardware: Hardware, engine: Engine) -> Self {
        let hardware = adapter::feasible(hardware);
        Self {
            gpu: Gpu::new(engine),
            desktop: Desktop::new(&hardware),
            clock: Clock::new(&hardware),
            handles: HashMap::new(),
            direct3ds: SlotMap::default(),
            devices: SlotMap::default(),
            chains: SlotMap::default(),
            surfaces: SlotMap::default(),
            resources: SlotMap::default(),
            memory: 0,
            last: Aftermath::default(),
            hardware,
        }
    }

    pub(crate) fn restart(&mut self, hardware: Option<&Hardware>) {
        if let Some(hardware) = hardware.filter(|&hardware| *hardware != self.hardware) {
            self.hardware = adapter::feasible(hardware.clone());
        }
        self.gpu.clear();
        (self.desktop, self.clock) = (Desktop::new(&self.hardware), Clock::new(&self.hardware));
        (self.memory, self.last) = (0, Aftermath::default());
        // Cleared and not replaced, so that no `ObjectId` of the old world names an object of the new one.
        self.handles.clear();
        self.direct3ds.clear();
        self.devices.clear();
        self.chains.clear();
        self.surfaces.clear();
        self.resources.clear();
    }

    pub(crate) fn apply(&mut self, input: &Input) -> Reply {
        self.last.died.clear();
        self.catch_up();
        self.last.blanks = 0;
        let outcome = match input {
            Input::Call(call) => self.call(call),
            Input::Event(event) => self.happen(event).map(Answer::from),
            Input::Probe(probe) => self.probe(probe).map(Answer::from),
        };
        let outcome = match self.absorb_fault() {
            Some(fault) => outcome.and_then(|answer| self.answer_despite(&fault, input, answer)),
            None => outcome,
        };
        self.last.refusal = outcome.as_ref().err().map(|refusal| refusal.cause);
        let (result, output) = match outcome {
            Ok(answer) => (answer.result, answer.output),
            Err(refusal) => (refusal.result, refusal.output),
        };
        Reply { result, output, blanks: if self.clock.is_real() { 0 } else { self.last.blanks } }
    }

    /// Turns a failure of the back end into the event that it amounts to, and gives it back.
    fn absorb_fault(&mut self) -> Option<EngineError> {
        let fault = self.gpu.take_fault()?;
        if fault == EngineError::DeviceLost {
            self.reset_adapters(None);
            // If this fails too, so does the next piece of work, which brings us back here.
            _ = self.gpu.engine.recover();
        }
        Some(fault)
    }

    /// What a call that did its work replies, when the back end failed under it.
    fn answer_despite(&self, fault: &EngineError, input: &Input, answer: Answer) -> Result<Answer> {
        let (this, needs_pixels) = match input {
            Input::Call(call) => (self.object(call.this), dispatch::needs_pixels(&call.method)),
            Input::Event(_) => (None, false),
            Input::Probe(_) => (None, true),
        };
        match fault {
            _ if !needs_pixels => Ok(answer),
            EngineError::OutOfMemory => Err(Refusal::new(HResult::OUTOFVIDEOMEMORY, "the back end is out of memory")),
            EngineError::DeviceLost | EngineError::Unavailable(_) => {
                Err(Refusal::new(HResult::DEVICELOST, "the back end lost its device"))
            }
            EngineError::OutOfDate | EngineError::Window(_) if this.is_some_and(|this| self.is_ex(this)) => {
                Ok(Answer { result: HResult::OCCLUDED, ..answer })
            }
            EngineError::OutOfDate | EngineError::Window(_) => Ok(answer),
        }
    }

    pub(crate) fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    pub(crate) fn memory_in_use(&self) -> u64 {
        self.memory
    }

    pub(crate) fn describe(&self) -> String {
        self.gpu.engine.describe()
    }

    pub(crate) fn refusal(&self) -> Option<&'static str> {
        self.last.refusal
    }

    pub(crate) fn died(&self) -> &[ObjectId] {
        &self.last.died
    }

    pub(crate) fn finish(&mut self) -> std::result::Result<(), EngineError> {
        for window in self.desktop.windows.values_mut().flatten() {
            window.picture(&mut self.gpu);
        }
        self.gpu.run(Engine::finish);
        self.absorb_fault().map_or(Ok(()), Err)
    }
}
