//! Plays a judged script again, for the eye.
//!
//! Looking at a window takes a real runtime's time, so it is kept out of the run that is judged.

use std::collections::BTreeMap;

use flipcheck_api::{Event, Image, Input, Output, Probe, Reply, WindowId};

use super::Played;
use crate::script::{Expectation, Script, Step};
use crate::target::{Response, Target, TargetError};

impl Played {
    /// The steps that were answered, with each `settle` spelled out blank by blank so that no frame passes unseen.
    pub fn slow_motion(&self, script: &Script) -> Script {
        let steps = script.steps.iter().zip(&self.blanks).flat_map(|(step, &blanks)| {
            let bare = |input| Step { line: step.line, input, expectation: Expectation::default() };
            let early = if step.input == Input::Event(Event::Settle) { blanks.saturating_sub(1) } else { 0 };
            std::iter::repeat_n(bare(Input::Event(Event::VBlank)), early as usize).chain([bare(step.input.clone())])
        });
        Script {
            steps: steps.collect(),
            hardware: script.hardware.clone(),
            names: script.names.clone(),
            ..Script::default()
        }
    }

    /// Gives `show` each picture that a window takes on, the last frames queued included. Unpainted windows give none.
    pub fn frames<E: From<TargetError>>(
        &self,
        script: &Script,
        target: &mut dyn Target,
        mut show: impl FnMut(WindowId, &Image) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.blanks.is_empty() {
            return Ok(());
        }
        target.restart(script.hardware.as_ref())?;
        let mut shown = BTreeMap::new();
        for input in self.slow_motion(script).inputs().chain([&Input::Event(Event::Settle)]) {
            let reply = match target.apply(input)? {
                Response::Reply(reply) => reply,
                Response::Unsupported(_) => continue,
                Response::Crashed(_) | Response::Hung => break,
            };
            match *input {
                Input::Event(Event::CreateWindow { window, .. } | Event::ResizeWindow { window, .. }) => {
                    shown.insert(window, look(target, window)?);
                }
                _ if may_paint(input, &reply) => {
                    for (&window, last) in &mut shown {
                        if let Some(image) = look(target, window)?.filter(|image| last.as_ref() != Some(image)) {
                            show(window, last.insert(image))?;
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn may_paint(input: &Input, reply: &Reply) -> bool {
    let paints = ["Present", "PresentEx", "Reset", "ResetEx", "SetGammaRamp", "Release"].contains(&input.name());
    paints || reply.blanks > 0 || matches!(input, Input::Event(_))
}

fn look(target: &mut dyn Target, window: WindowId) -> Result<Option<Image>, TargetError> {
    Ok(match target.apply(&Input::Probe(Probe::Window { window }))? {
        Response::Reply(Reply { output: Output::Pixels { image }, .. }) if image.size.area() > 0 => Some(image),
        _ => None,
    })
}
