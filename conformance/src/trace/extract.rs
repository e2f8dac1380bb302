//! The presentation calls of a recording, as a script.

use flipcheck_api::{
    Call, Event, Handle, Input, MAX_WINDOW_EXTENT, Method, Point, PresentParameters, Size, Slot, WindowId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_EXTRACTED;
use super::decode::{STAND_IN, parameters};
use super::objects::UNTRACKED;
use crate::script::Script;

#[derive(Default)]
pub(super) struct Extract {
    inputs: Vec<Input>,
    windows: FxHashSet<WindowId>,
    /// The script's variable for each handle. Handles are reused, and a variable is named for what it first holds.
    variables: FxHashMap<Handle, (Handle, &'static str)>,
    /// The latest known. They replace any that the recorder dropped, and give a new window its size.
    parameters: Option<PresentParameters>,
    pub(super) is_cut_short: bool,
}

impl Extract {
    pub(super) fn add(&mut self, call: &Call) {
        self.is_cut_short = self.inputs.len() >= MAX_EXTRACTED;
        if self.is_cut_short
            || matches!(
                call.method,
                Method::SetRenderTarget { surface: UNTRACKED, .. }
                    | Method::SetDepthStencilSurface { surface: UNTRACKED }
            )
        {
            return;
        }
        let mut call = call.clone();
        if let Some(params) = parameters(&mut call.method) {
            *params = self.parameters.filter(|_| *params == STAND_IN).unwrap_or(*params);
            self.parameters = Some(*params);
        }
        call.this = self.variable(call.this);
        call.method.fields(&mut |_, slot| match slot {
            Slot::Object(handle) => *handle = self.variable(*handle),
            Slot::Window(window) => self.open(*window),
            _ => {}
        });
        if call.out != Handle::NULL {
            let fresh = (Handle(self.inputs.len() as u32 + 1), call.method.name());
            let variable = self.variables.entry(call.out).or_insert(fresh);
            *variable = if variable.1 == fresh.1 { *variable } else { fresh };
            call.out = variable.0;
        }
        self.inputs.push(Input::Call(call));
    }

    fn variable(&self, handle: Handle) -> Handle {
        self.variables.get(&handle).map_or(Handle::NULL, |&(variable, _)| variable)
    }

    fn open(&mut self, window: WindowId) {
        if window != WindowId::NULL && self.windows.insert(window) {
            let Size { width, height } = self.parameters.unwrap_or(STAND_IN).size();
            let size = Size::new(width.clamp(1, MAX_WINDOW_EXTENT), height.clamp(1, MAX_WINDOW_EXTENT));
            self.inputs.push(Input::Event(Event::CreateWindow { window, size, at: Point::default() }));
        }
    }

    pub(super) fn finish(self) -> Script {
        Script::from_inputs(None, self.inputs).titled(
            "The presentation calls of an apitrace recording.\n\
             A recording has no window sizes, so each window is as large as its back buffers.\n\
             Where it lacks present parameters, the latest known stand in.",
        )
    }
}
