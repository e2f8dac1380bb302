//! The emulator as a target.

use std::panic::{AssertUnwindSafe, catch_unwind};

use flipcheck_api::{Hardware, Input};
use flipcheck_emulator::{Backend, Emulator, READINGS};

use super::{Response, Target, TargetError, TargetSpec};

/// One of the emulator's back ends, on any hardware.
pub struct EmulatorTarget {
    name: String,
    emulator: Emulator,
}

impl EmulatorTarget {
    /// Starts the back end that `spec` names.
    pub fn open(spec: &TargetSpec) -> Result<Self, TargetError> {
        match spec {
            TargetSpec::Cpu => Self::on(Backend::Cpu),
            TargetSpec::Vulkan => Self::on(Backend::Vulkan),
            _ => Err(TargetError::Unavailable(format!("{spec} is not the emulator: this needs cpu or vulkan"))),
        }
    }

    /// Starts `backend`, which may be [`Backend::Auto`].
    pub fn on(backend: Backend) -> Result<Self, TargetError> {
        let emulator = Emulator::new(Hardware::default(), backend)?;
        let spec = if emulator.backend() == Backend::Vulkan { TargetSpec::Vulkan } else { TargetSpec::Cpu };
        Ok(Self { name: spec.to_string(), emulator })
    }

    /// The emulator itself, to attach a host's window to.
    pub fn emulator(&mut self) -> &mut Emulator {
        &mut self.emulator
    }
}

impl From<flipcheck_emulator::Error> for TargetError {
    fn from(error: flipcheck_emulator::Error) -> Self {
        Self::Unavailable(error.to_string())
    }
}

impl Target for EmulatorTarget {
    fn name(&self) -> &str {
        &self.name
    }

    fn hardware(&self) -> &Hardware {
        self.emulator.hardware()
    }

    fn readings(&self) -> Vec<(&'static str, &'static str)> {
        READINGS.to_vec()
    }

    fn restart(&mut self, hardware: Option<&Hardware>) -> Result<(), TargetError> {
        self.emulator.restart(Some(hardware.unwrap_or(&Hardware::default())));
        Ok(())
    }

    fn apply(&mut self, input: &Input) -> Result<Response, TargetError> {
        // A restart replaces whatever state the panic left half changed.
        let replied = catch_unwind(AssertUnwindSafe(|| self.emulator.apply(input)));
        Ok(replied.map_or_else(|_| Response::Crashed("the emulator panicked".to_owned()), Response::Reply))
    }

    fn refusal(&self) -> Option<&str> {
        self.emulator.refusal()
    }
}
