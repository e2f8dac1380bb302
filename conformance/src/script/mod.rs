//! The `.flip` script: the one text format for cases, counterexamples and shrunk failures.
//!
//! ```
//! use flipcheck::script::Script;
//!
//! let script: Script = "window main 64x48\nd3d = Direct3DCreate9Ex() -> ok".parse()?;
//! assert_eq!(script.steps[1].input.name(), "Direct3DCreate9Ex");
//! assert_eq!(script.to_string(), "flip 1\nwindow main 64x48\nd3d = Direct3DCreate9Ex() -> D3D_OK\n");
//! # Ok::<(), flipcheck::script::ScriptError>(())
//! ```

mod expectation;

pub use expectation::{Expectation, OutputCheck, PixelCheck, PixelValue, ResultCheck};
use flipcheck_api::{Handle, Hardware, Input, WindowId};

/// A sequence of inputs, with what each is expected to give.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// The comment that opens the file, without its `#` marks.
    pub title: String,
    /// The hardware that it needs, if not the target's own.
    pub hardware: Option<Hardware>,
    /// The readings that its expectations assume, as question id and reading name.
    pub assumes: Vec<(&'static str, &'static str)>,
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// What its objects and windows are called.
    pub names: Variables,
}

/// One input of a script.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// What happens.
    pub input: Input,
    /// What the script says of the reply.
    pub expectation: Expectation,
}

/// The names of a script's objects and windows. Each kind is numbered from 1 as it first appears.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Variables {
    objects: Vec<String>,
    windows: Vec<String>,
}

impl Variables {
    /// The name of a pointer variable.
    pub fn object(&self, handle: Handle) -> &str {
        Self::name(&self.objects, handle.0)
    }

    /// The name of a window.
    pub fn window(&self, window: WindowId) -> &str {
        Self::name(&self.windows, window.0)
    }

    fn name(names: &[String], number: u32) -> &str {
        number.checked_sub(1).and_then(|index| names.get(index as usize)).map_or("NULL", String::as_str)
    }
}

impl Script {
    /// The inputs, in order.
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.steps.iter().map(|step| &step.input)
    }
}
