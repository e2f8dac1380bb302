//! What a recording holds, and what could not be judged in it.

use std::collections::BTreeMap;
use std::fmt;

use flipcheck_api::{
    Format, HResult, Handle, Interval, Method, MultiSample, PresentExFlags, PresentFlags, PresentParameters,
    SwapEffect, WindowId,
};
use serde::Serialize;

use super::checker::{Fate, Returned};
use super::decode::{decode, lacks_parameters, parameters};
use super::plan::{Owner, Plan};
use super::read::Record;
use crate::report::counted;

/// The most sets of present parameters, and the most failing methods, that are listed.
const MOST_LISTED: usize = 16;

/// A set of present parameters, and how often it was given.
#[derive(Clone, Debug, Serialize)]
pub struct PresentMode {
    /// The first call that gave it.
    pub call: u64,
    /// That call's method.
    pub method: &'static str,
    /// How many calls gave it.
    pub count: u64,
    /// The parameters, in words.
    pub description: String,
    #[serde(skip)]
    parameters: PresentParameters,
}

/// The counts of a recording.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summary {
    /// The recorded program's path.
    pub program: Option<String>,
    /// Every call.
    pub calls: u64,
    /// The calls that were judged.
    pub judged: u64,
    /// The calls of the model's that the recording does not hold enough to judge.
    pub unjudged: u64,
    /// The calls that are outside the model.
    pub unmodelled: u64,
    /// The calls that a dump leaves out, between its first and its last.
    pub missing: u64,
    /// The devices made.
    pub devices: u64,
    /// The swap chains made, implicit and additional.
    pub swap_chains: u64,
    /// The resets that succeeded.
    pub resets: u64,
    /// The presents that succeeded.
    pub frames: u64,
    /// The first few sets of present parameters.
    pub present_modes: Vec<PresentMode>,
    /// What limits the check, and failures that are no findings.
    pub notes: Vec<String>,
    #[serde(skip)]
    tallies: Tallies,
}

#[derive(Clone, Debug, Default)]
struct Tallies {
    is_direct3d9: bool,
    first_name: String,
    present_flags: PresentExFlags,
    /// The presents that did not give `D3D_OK`, by the name of their result.
    present_results: BTreeMap<&'static str, u64>,
    /// The first gap in the life of a device.
    first_gap: Option<u64>,
    first_adoption: Option<u64>,
    first_unreturned: Option<(u64, String)>,
    /// The calls refused for no known reason, by signature: the name, the first number and the count.
    unexplained: BTreeMap<usize, (String, u64, u64)>,
}

impl Summary {
    pub(super) fn count(&mut self, call: Returned<'_>, fate: Fate, is_explained: bool) {
        self.count_any(call.record, call.plan, fate);
        let unexplained = &mut self.tallies.unexplained;
        if call.result == HResult::INVALIDCALL && !is_explained && !call.plan.is_question {
            let signature = call.record.signature();
            if unexplained.len() < MOST_LISTED || unexplained.contains_key(&signature) {
                unexplained
                    .entry(signature)
                    .or_insert_with(|| (call.record.name().to_owned(), call.record.number(), 0))
                    .2 += 1;
            }
        }
    }

    pub(super) fn count_unreturned(&mut self, record: Record<'_>, plan: &Plan) {
        self.count_any(record, plan, Fate::Unjudged);
        self.tallies.first_unreturned.get_or_insert_with(|| (record.number(), record.name().to_owned()));
    }

    fn count_any(&mut self, record: Record<'_>, plan: &Plan, fate: Fate) {
        if self.calls == 0 {
            record.name().clone_into(&mut self.tallies.first_name);
        }
        self.calls += 1;
        self.tallies.is_direct3d9 |= plan.owner != Owner::Foreign;
        *match fate {
            Fate::Judged => &mut self.judged,
            Fate::Unjudged => &mut self.unjudged,
            Fate::Unmodelled => &mut self.unmodelled,
        } += 1;
    }

    /// The name of the first call, if none is of Direct3D 9.
    pub(super) fn other_api(&self) -> Option<&str> {
        (!self.tallies.is_direct3d9).then_some(&self.tallies.first_name)
    }

    pub(super) fn note_gap(&mut self, before: u64, missing: u64, matters: bool) {
        self.missing = self.missing.saturating_add(if self.calls > 0 { missing } else { 0 });
        self.tallies.first_gap = self.tallies.first_gap.or(matters.then_some(before));
    }

    pub(super) fn note_adoption(&mut self, call: u64) {
        self.tallies.first_adoption.get_or_insert(call);
    }

    pub(super) fn note_presentation(&mut self, call: Returned<'_>, method: &Method) {
        match method {
            Method::Present { .. } | Method::PresentEx { .. } => return self.note_present(call),
            _ if call.result.failed() => return,
            Method::CreateDevice { .. } | Method::CreateDeviceEx { .. } => {
                (self.devices, self.swap_chains) = (self.devices + 1, self.swap_chains + 1);
            }
            Method::CreateAdditionalSwapChain { .. } => self.swap_chains += 1,
            Method::Reset { .. } | Method::ResetEx { .. } => self.resets += 1,
            _ => return,
        }
        let mut decoded = decode(method, call.record, |_| Handle::NULL).filter(|_| !lacks_parameters(call.record));
        let Some(&mut given) = decoded.as_mut().and_then(parameters) else { return };
        let (parameters, method) = (PresentParameters { window: WindowId::NULL, ..given }, method.name());
        let is_full = self.present_modes.len() == MOST_LISTED;
        match self.present_modes.iter_mut().find(|mode| (mode.parameters, mode.method) == (parameters, method)) {
            Some(mode) => mode.count += 1,
            None if is_full => {}
            None => {
                let (call, description) = (call.record.number(), describe(&parameters));
                self.present_modes.push(PresentMode { call, method, count: 1, description, parameters });
            }
        }
    }

    fn note_present(&mut self, call: Returned<'_>) {
        self.frames += u64::from(call.result.succeeded());
        self.tallies.present_flags.0 |= call.record.named("dwFlags").and_then(|flags| flags.word()).unwrap_or(0);
        if call.result != HResult::OK {
            let name = HResult::NAMES.name_of(call.result.0).unwrap_or("another result");
            *self.tallies.present_results.entry(name).or_default() += 1;
        }
    }

    /// Puts what limited the check into words.
    pub(super) fn finish(&mut self) {
        let Tallies { first_gap, first_adoption, first_unreturned, unexplained, .. } = &self.tallies;
        let mut failures: Vec<_> = unexplained.values().collect();
        failures.sort_by_key(|&(_, call, _)| call);
        self.notes.extend(failures.into_iter().map(|(name, call, count)| {
            format!(
                "{name} at call {call}{} failed with {}; the recording does not show why",
                times(*count),
                HResult::INVALIDCALL
            )
        }));
        self.notes.extend(first_adoption.map(|call| {
            format!("the parameters of the device at call {call} are not known, so its presents are judged only after a reset")
        }));
        self.notes.extend(first_gap.map(|call| {
            let missing = counted(self.missing, "call");
            format!(
                "the dump leaves out {missing}, and from call {call} on is judged only on what it shows; \
                 for more, check the .trace itself or all of `apitrace dump -v`"
            )
        }));
        self.notes.extend(
            first_unreturned
                .iter()
                .map(|(call, name)| format!("{name} at call {call} is incomplete: it was not seen to return")),
        );
    }

    /// The summary as lines of text.
    pub fn lines(&self) -> Vec<String> {
        let mut lines: Vec<_> =
            self.notes.iter().map(|note| format!("note: {}", note.replace('\n', "\n    "))).collect();
        lines.extend(self.program.iter().map(|program| format!("program: {program}")));
        let counts = [
            (self.devices, "device"),
            (self.swap_chains, "swap chain"),
            (self.resets, "reset"),
            (self.frames, "frame"),
        ];
        lines.push(counts.map(|(count, noun)| counted(count, noun)).join(", "));
        lines.extend(
            self.present_modes.iter().map(|mode| {
                format!("  {} at call {}{}: {}", mode.method, mode.call, times(mode.count), mode.description)
            }),
        );
        if self.tallies.present_flags != PresentExFlags::EMPTY {
            lines.push(format!("  present flags used: {}", PresentExFlags::NAMES.short(self.tallies.present_flags.0)));
        }
        let results = self.tallies.present_results.iter();
        lines.extend(results.map(|(result, &count)| format!("  {} gave {result}", counted(count, "present"))));
        let Self { judged, unjudged, unmodelled, .. } = self;
        let calls = counted(self.calls, "call");
        lines.push(format!("{calls}: {judged} judged, {unjudged} unjudged, {unmodelled} outside the model"));
        lines
    }
}

fn times(count: u64) -> impl fmt::Display {
    fmt::from_fn(move |f| if count > 1 { write!(f, " (first of {count})") } else { Ok(()) })
}

fn describe(params: &PresentParameters) -> String {
    let place = if params.windowed { "windowed" } else { "full screen" };
    let parts = [
        Some(format!("{place} {} {}", params.size(), Format::NAMES.short(params.format.0))),
        Some(format!(
            "{} with {}",
            SwapEffect::NAMES.short(params.swap_effect.0),
            counted(params.count, "back buffer")
        )),
        Some(format!("interval {}", Interval::NAMES.short(params.interval.0))),
        (params.refresh_hz != 0).then(|| format!("{} Hz", params.refresh_hz)),
        (params.multisample != MultiSample::NONE).then(|| MultiSample::NAMES.short(params.multisample.0).to_string()),
        params.auto_depth.then(|| format!("depth {}", Format::NAMES.short(params.depth_format.0))),
        (params.flags != PresentFlags::EMPTY).then(|| PresentFlags::NAMES.short(params.flags.0).to_string()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
