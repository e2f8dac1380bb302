//! A reply that no candidate explains: what exactly is wrong with it, and how judging goes on.

use std::sync::Arc;

use flipcheck_api::{Handle, Hardware, Input, Method, Output, Probe, Reply, Timing};
use flipcheck_model::contents::Contents;
use flipcheck_model::{Answer, Codes, Expected, Objection, Question, Reading, Readings, Rule, Shape, State, Wrong};

use super::belief::{Belief, Ending};
use super::words::{compare_outputs, subject};
use crate::finding::{Finding, Party, Pictures};
use crate::report::counted;

/// How far a reply agrees with an ending, least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    Nothing,
    Code,
    CodeAndWait,
    AllButPixels,
}

/// A reply, and the endings that come nearest to it.
pub(super) struct Dispute<'a> {
    input: &'a Input,
    reply: &'a Reply,
    agreement: Agreement,
    /// The one with the best evidence is first.
    pub(super) nearest: Vec<Ending>,
    objection: Objection,
}

fn expected(ending: &Ending) -> &Expected {
    match &ending.outcome.answer {
        Answer::Reply(expected) => expected,
        _ => unreachable!("an undefined ending admits every reply, and no ending is blocked"),
    }
}

impl<'a> Dispute<'a> {
    /// None of `endings`, of which there are some, admits `reply`.
    pub(super) fn new(hardware: &Hardware, input: &'a Input, reply: &'a Reply, endings: Vec<Ending>) -> Self {
        let objection = |ending: &Ending| match expected(ending).judge(reply) {
            Err(objection @ Objection { wrong: Wrong::Code, .. }) => (Agreement::Nothing, objection),
            Err(objection) if ending.is_on_time(hardware, reply) => match objection.wrong {
                Wrong::Pixels(_) => (Agreement::AllButPixels, objection),
                _ => (Agreement::CodeAndWait, objection),
            },
            _ => (Agreement::Code, Objection { rule: rule_of_wait(ending), wrong: Wrong::Output }),
        };
        let mut judged: Vec<_> = endings.into_iter().map(|ending| (objection(&ending), ending)).collect();
        judged.sort_by_key(|((agreement, objection), ending)| {
            // In a recording any device may have just been lost, which is the last thing to blame.
            let guesses_loss = hardware.timing == Timing::Recorded && ending.outcome.rules.contains(Rule::LostCauses);
            (std::cmp::Reverse(*agreement), guesses_loss, ending.evidence(objection.rule))
        });
        let (agreement, objection) = judged[0].0.clone();
        let nearest = judged.into_iter().filter(|((other, _), _)| *other == agreement).map(|(_, ending)| ending);
        Self { input, reply, agreement, nearest: nearest.collect(), objection }
    }

    pub(super) fn finding(&self, call: u64) -> Finding {
        let (rule, first) = (self.objection.rule, &self.nearest[0]);
        let mut finding = Finding::new(rule, Party::Implementation, call, self.input, self.message());
        (finding.evidence, finding.result) = (first.evidence(rule), Some(self.reply.result));
        if let (Shape::Pixels(contents), Output::Pixels { image }, Wrong::Pixels(_)) =
            (&expected(first).output, &self.reply.output, &self.objection.wrong)
        {
            let (low, high) = contents.render(contents.size().rect());
            finding.pictures = Some(Arc::new(Pictures { low, high, actual: image.clone() }));
        }
        finding
    }

    fn message(&self) -> String {
        let (name, Reply { result, output, blanks }) = (subject(self.input), self.reply);
        match (&self.objection.wrong, self.agreement) {
            (Wrong::Code, _) => {
                let codes = self.nearest.iter().fold(Codes::default(), |codes, ending| codes | expected(ending).codes);
                format!("{name} gave {result}; expected {codes}")
            }
            (Wrong::Pixels(mismatch), _) => format!("{name}: {mismatch}"),
            (Wrong::Output, Agreement::Code) => {
                format!("{name} waited for {}; expected {}", counted(*blanks, "vertical blank"), self.nearest[0].blanks)
            }
            (Wrong::Output, _) => {
                let (seen, allowed) = compare_outputs(output, &expected(&self.nearest[0]).output);
                format!("{name} gave {result} with {seen}; expected {allowed}")
            }
        }
    }

    /// The question and the reading of it, not live in `belief`, under which the reply would be right.
    pub(super) fn excuse(&self, hardware: &Hardware, belief: &Belief) -> Option<(Question, &'static Reading)> {
        let (live, mut open, mut endings) = (belief.readings(), belief.clone(), Vec::new());
        open.candidates.iter_mut().for_each(|candidate| candidate.readings = Readings::all());
        open.endings(hardware, self.input, &mut endings);
        let departures = |ending: &Ending| -> Vec<_> {
            let taken = &ending.outcome.readings;
            let departs =
                |&question: &Question| taken.live(question).all(|it| live.live(question).all(|own| own != it));
            let reading = |question| Some((question, taken.live(question).next()?));
            taken.differences(&live).filter(departs).filter_map(reading).collect()
        };
        let admitting = endings.iter().filter(|ending| ending.admits(hardware, self.reply));
        admitting.map(departures).min_by_key(Vec::len)?.first().copied()
    }

    /// The state to go on from after `ending`, which started from `before`, unless that is anybody's guess.
    pub(super) fn recover(&self, ending: &Ending, before: &State, is_recorded: bool) -> Option<State> {
        let mut state = ending.outcome.state.clone();
        match (self.agreement, self.input) {
            (Agreement::AllButPixels, _) => forget_pixels(&mut state, self.input),
            (Agreement::CodeAndWait, _) if state == *before => {}
            // What is written back is a report, and the call has done its work either way.
            (Agreement::CodeAndWait, _) if matches!(self.reply.output, Output::Parameters { .. }) => {}
            (_, Input::Call(call)) if is_recorded => {
                state = before.clone();
                let is_reset = matches!(call.method, Method::Reset { .. } | Method::ResetEx { .. });
                if call.method.gives_object() {
                    state.unname(call.out);
                } else if is_reset || self.reply.result.succeeded() && !only_moves_pixels(&call.method) {
                    disown_device(&mut state, call.this);
                } else if let Some(device) = state.named(call.this).and_then(|object| state.device_of(object)) {
                    state.forget(Handle::NULL);
                    for chain in state.chains.select(|chain| chain.device == device) {
                        forget(&mut state.chains[chain].front);
                    }
                }
            }
            _ => return None,
        }
        Some(state)
    }
}

fn rule_of_wait(ending: &Ending) -> Rule {
    let rules = &ending.outcome.rules;
    let waits = [Rule::VblankWait, Rule::FlagsZeroBlocks, Rule::IntervalN, Rule::QueueFlips];
    waits.into_iter().find(|&rule| rules.contains(rule)).unwrap_or(expected(ending).rule)
}

const fn only_moves_pixels(method: &Method) -> bool {
    matches!(
        method,
        Method::Present { .. }
            | Method::PresentEx { .. }
            | Method::Clear { .. }
            | Method::ColorFill { .. }
            | Method::StretchRect { .. }
            | Method::UpdateSurface { .. }
            | Method::GetRenderTargetData { .. }
            | Method::GetFrontBufferData { .. }
    )
}

/// Leaves the later calls on a device and its children unjudged, as if the recording had not shown it being made.
fn disown_device(state: &mut State, handle: Handle) {
    let Some(device) = state.named(handle).and_then(|object| state.device_of(object)) else { return };
    let names: Vec<_> = state.handles().filter(|&(_, object)| state.device_of(object) == Some(device)).collect();
    names.into_iter().for_each(|(handle, _)| state.unname(handle));
}

fn forget(contents: &mut Contents) {
    *contents = Contents::unknown(contents.size(), contents.format());
}

/// Makes whatever `input` looked at unknown, so that one wrong picture is one finding.
fn forget_pixels(state: &mut State, input: &Input) {
    let only_window = match input {
        Input::Call(call) => return state.forget(call.this),
        Input::Probe(Probe::Surface { surface }) => return state.forget(*surface),
        Input::Probe(Probe::Window { window }) => Some(*window),
        _ => None,
    };
    let seen: Vec<_> = state.windows.keys().copied().filter(|&id| only_window.is_none_or(|only| only == id)).collect();
    for id in seen {
        forget(&mut Arc::make_mut(&mut state.windows[&id]).picture);
    }
    for id in state.chains.select(|_| true) {
        let chain = &mut state.chains[id];
        forget(&mut chain.screen);
        chain.plane.iter_mut().for_each(|plane| forget(&mut plane.source));
    }
}
