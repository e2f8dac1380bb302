//! Calls, present queues, vertical blanks and shown frames as Chrome trace events, which Perfetto opens.

use std::collections::BTreeMap;

use flipcheck_api::{Event, HResult, Input};
use flipcheck_model::{Effect, Readings};
use serde_json::{Value, json};

use super::{Played, play_watched};
use crate::script::Script;
use crate::target::{Target, TargetError};

/// The most that a step is drawn wide, in microseconds. In virtual time it takes none.
const STEP_WIDTH: f64 = 400.0;
const CALLS_ROW: u32 = 1;
const BLANKS_ROW: u32 = 2;
const FIRST_CHAIN_ROW: u32 = 3;

/// The events of some scripts, each drawn as a process.
#[derive(Default)]
pub struct Timeline {
    events: Vec<Value>,
    scripts: u32,
}

/// One step, with the refreshes that it starts and ends in.
struct Moment {
    name: &'static str,
    text: String,
    line: u64,
    result: HResult,
    start: u64,
    end: u64,
    effects: Vec<Effect>,
}

impl Timeline {
    /// Adds a script that has been played on `target`, whose time must be virtual.
    pub fn add(
        &mut self,
        name: &str,
        (script, played): (&Script, &Played),
        target: &mut dyn Target,
        readings: Readings,
    ) -> Result<(), TargetError> {
        let (mut moments, mut refresh) = (Vec::new(), 0);
        play_watched(&played.slow_motion(script), target, readings, &mut |step, reply, oracle| {
            let start = refresh;
            refresh += u64::from(reply.blanks) + u64::from(step.input == Input::Event(Event::VBlank));
            let name = if matches!(step.input, Input::Probe(_)) { "look" } else { step.input.name() };
            let (text, effects) = (script.show(step), oracle.effects().to_vec());
            moments.push(Moment { name, text, line: step.line, result: reply.result, start, end: refresh, effects });
        })?;
        self.scripts += 1;
        let rate = target.hardware().monitors.first().map_or(60, |monitor| monitor.desktop.refresh_hz.max(1));
        let mut sheet = Sheet {
            events: &mut self.events,
            pid: self.scripts,
            period: 1e6 / f64::from(rate),
            chains: BTreeMap::new(),
        };
        sheet.draw(name, &moments);
        Ok(())
    }

    /// The file's contents.
    pub fn json(&self) -> String {
        json!({ "format": crate::report::VERSION, "displayTimeUnit": "ms", "traceEvents": self.events }).to_string()
    }
}

/// The rows of one script.
struct Sheet<'a> {
    events: &'a mut Vec<Value>,
    pid: u32,
    /// Microseconds from one blank to the next.
    period: f64,
    chains: BTreeMap<u32, Lane>,
}

#[derive(Default)]
struct Lane {
    queued: u32,
    /// The frame on the screen, and since when.
    shown: Option<(u32, f64)>,
}

impl Sheet<'_> {
    fn push(&mut self, kind: &str, row: u32, time: f64, name: &str, mut more: Value) {
        let common = [("ph", json!(kind)), ("pid", json!(self.pid)), ("tid", json!(row)), ("ts", json!(time))];
        common.into_iter().chain([("name", json!(name))]).for_each(|(key, value)| more[key] = value);
        self.events.push(more);
    }

    fn label(&mut self, what: &str, row: u32, name: &str) {
        self.push("M", row, 0.0, what, json!({ "args": { "name": name } }));
    }

    fn draw(&mut self, name: &str, moments: &[Moment]) {
        self.label("process_name", CALLS_ROW, name);
        self.label("thread_name", CALLS_ROW, "script");
        self.label("thread_name", BLANKS_ROW, "vertical blanks");
        let mut now = 0.0;
        for together in moments.chunk_by(|one, next| one.end == next.end) {
            let width = STEP_WIDTH.min(self.period / (together.len() + 1) as f64);
            for (place, moment) in (1..).zip(together) {
                let end = moment.end as f64 * self.period + f64::from(place) * width;
                self.step(moment, now, end);
                now = end;
            }
        }
        let last = moments.last().map_or(0, |moment| moment.end) + 1;
        for chain in self.chains.keys().copied().collect::<Vec<_>>() {
            self.show(chain, None, last as f64 * self.period);
        }
    }

    fn step(&mut self, moment: &Moment, start: f64, end: f64) {
        let args = json!({ "line": moment.line, "step": moment.text, "result": moment.result.to_string() });
        self.push("X", CALLS_ROW, start, moment.name, json!({ "dur": end - start, "args": args }));
        for refresh in moment.start + 1..=moment.end {
            self.push("i", BLANKS_ROW, refresh as f64 * self.period, &format!("blank {refresh}"), json!({ "s": "t" }));
        }
        // What a blank did comes before whatever the step then queued.
        let mut time = if moment.end > moment.start { moment.end as f64 * self.period } else { start };
        for effect in &moment.effects {
            match *effect {
                Effect::Queued(chain, frame) => {
                    time = time.max(start.midpoint(end));
                    self.queue("b", (chain.number(), frame), time, json!({}));
                }
                Effect::Shown(chain, frame) => {
                    self.queue("e", (chain.number(), frame), time, json!({}));
                    self.show(chain.number(), Some(frame), time);
                }
                Effect::Dropped(chain, frame, rule) => {
                    self.queue("e", (chain.number(), frame), time, json!({ "dropped": rule.id() }));
                }
                _ => {}
            }
        }
    }

    /// Begins (`b`) or ends (`e`) a frame's wait in its queue.
    fn queue(&mut self, kind: &str, (chain, frame): (u32, u32), time: f64, args: Value) {
        if !self.chains.contains_key(&chain) {
            self.label("thread_name", FIRST_CHAIN_ROW + chain, &format!("swap chain {chain} shows"));
        }
        let lane = self.chains.entry(chain).or_default();
        lane.queued = if kind == "b" { lane.queued + 1 } else { lane.queued.saturating_sub(1) };
        let (depth, id) = (lane.queued, format!("{}-{chain}-{frame}", self.pid));
        let name = format!("swap chain {chain} queue");
        self.push(kind, CALLS_ROW, time, &name, json!({ "cat": "queue", "id": id, "args": args }));
        self.push("C", CALLS_ROW, time, &name, json!({ "args": { "depth": depth } }));
    }

    /// Ends the slice of the frame on the screen, as `next` takes its place.
    fn show(&mut self, chain: u32, next: Option<u32>, time: f64) {
        let shown = &mut self.chains.entry(chain).or_default().shown;
        if let Some((frame, since)) = std::mem::replace(shown, next.map(|frame| (frame, time))) {
            self.push("X", FIRST_CHAIN_ROW + chain, since, &format!("frame {frame}"), json!({ "dur": time - since }));
        }
    }
}
