//! What calls are played on: the emulator, or a real `d3d9.dll` behind the runner.

mod emulator;
pub mod runner;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

pub use emulator::EmulatorTarget;
use flipcheck_api::{Hardware, Input, Reply};
use flipcheck_model::{Question, Readings};

/// An implementation of the API, with a world around it.
pub trait Target {
    /// Its name in reports and baselines, as `--target` spells it.
    fn name(&self) -> &str;

    /// The hardware that it has now.
    fn hardware(&self) -> &Hardware;

    /// The reading that it claims to take of each question, as question id and reading name. It is held to them.
    fn readings(&self) -> Vec<(&'static str, &'static str)> {
        Vec::new()
    }

    /// `readings`, narrowed to those that it declares. One that is not live stays out, and so will convict it.
    fn pin(&self, mut readings: Readings) -> Readings {
        for (id, name) in self.readings() {
            let live = Question::from_id(id).filter(|&question| readings.live(question).any(|live| live.name == name));
            let _ = live.map(|question| readings.pin(question, name));
        }
        readings
    }

    /// Gives the next case a fresh world, on `hardware` or else on the target's own. It also recovers from a crash.
    ///
    /// # Errors
    /// [`TargetError::OtherHardware`] if the target cannot take that hardware.
    fn restart(&mut self, hardware: Option<&Hardware>) -> Result<(), TargetError>;

    /// Makes the next [`Target::restart`] start a new process, where cases share one.
    fn isolate(&mut self) {}

    /// Plays one input.
    fn apply(&mut self, input: &Input) -> Result<Response, TargetError>;

    /// Why the last input failed, where the target can say.
    fn refusal(&self) -> Option<&str> {
        None
    }

    /// Plays frames back to back, unjudged, and gives the time that each took. An input that fails is an error.
    fn time(&mut self, frames: &[Vec<Input>]) -> Result<Vec<Duration>, TargetError> {
        let mut time = |frame: &Vec<Input>| {
            let start = Instant::now();
            for input in frame {
                match self.apply(input)? {
                    Response::Reply(reply) if reply.result.succeeded() => {}
                    other => return Err(TargetError::Failed(format!("{} {other}", input.name()))),
                }
            }
            Ok(start.elapsed())
        };
        frames.iter().map(&mut time).collect()
    }
}

/// What became of one input.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Response {
    /// The target answered.
    Reply(Reply),
    /// The target cannot play it, for this reason, and did nothing.
    Unsupported(String),
    /// The target died, in this way. It needs a restart.
    Crashed(String),
    /// The target did not answer in time. It needs a restart.
    Hung,
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reply(reply) => write!(f, "gave {}", reply.result),
            Self::Unsupported(why) => write!(f, "is unsupported: {why}"),
            Self::Crashed(how) => write!(f, "crashed: {how}"),
            Self::Hung => f.write_str("hung"),
        }
    }
}

/// A failure of the rig, as opposed to one of the implementation under test.
#[derive(Debug, thiserror::Error)]
pub enum TargetError {
    /// The target cannot run here. The text is one line that says how to get what is missing.
    #[error("{0}")]
    Unavailable(String),
    /// The case needs hardware that the target does not have.
    #[error("the target cannot take other hardware than its own")]
    OtherHardware,
    /// An input that was being timed did not succeed.
    #[error("{0}")]
    Failed(String),
    /// The connection to the target broke.
    #[error("the target could not be driven: {0}")]
    Io(#[from] std::io::Error),
}

/// A target by name, as `--target` gives it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TargetSpec {
    /// The emulator's CPU back end.
    Cpu,
    /// The emulator's Vulkan back end.
    Vulkan,
    /// Wine's own `d3d9.dll`.
    Wine,
    /// DXVK, under Wine.
    Dxvk,
    /// The system's `d3d9.dll`, on Windows.
    Windows,
    /// Any `d3d9.dll`.
    Dll(PathBuf),
}

impl TargetSpec {
    const NAMED: [Self; 5] = [Self::Cpu, Self::Vulkan, Self::Wine, Self::Dxvk, Self::Windows];

    /// Starts the target. Each thread opens its own.
    pub fn open(&self) -> Result<Box<dyn Target>, TargetError> {
        if self.is_emulator() { Ok(Box::new(EmulatorTarget::open(self)?)) } else { runner::open(self) }
    }

    /// Whether it is one of the emulator's back ends.
    pub const fn is_emulator(&self) -> bool {
        matches!(self, Self::Cpu | Self::Vulkan)
    }
}

impl fmt::Display for TargetSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cpu => f.pad("cpu"),
            Self::Vulkan => f.pad("vulkan"),
            Self::Wine => f.pad("wine"),
            Self::Dxvk => f.pad("dxvk"),
            Self::Windows => f.pad("windows"),
            Self::Dll(path) => write!(f, "dll:{}", path.display()),
        }
    }
}

impl FromStr for TargetSpec {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once(':') {
            Some((kind, path)) if kind.eq_ignore_ascii_case("dll") && !path.is_empty() => Some(Self::Dll(path.into())),
            _ => Self::NAMED.into_iter().find(|spec| spec.to_string().eq_ignore_ascii_case(text)),
        }
        .ok_or("a target is cpu, vulkan, wine, dxvk, windows or dll:PATH")
    }
}
