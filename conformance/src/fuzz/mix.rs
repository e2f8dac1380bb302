//! Counts of what a campaign played.

use flipcheck_api::{Input, Method, Output, Reply};
use serde::{Deserialize, Serialize};

/// What was played. Replays made for shrinking are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mix {
    /// Sequences, each in a fresh world.
    pub cases: u64,
    /// API calls judged. Events, probes and the caller's own use of pointers are not among them.
    pub calls: u64,
    /// The calls that succeeded.
    pub succeeded: u64,
    /// The calls that were presents.
    pub presents: u64,
    /// The pictures that were read back and judged, through a lock or a probe.
    pub read_backs: u64,
    /// The events of the world.
    pub events: u64,
    /// The inputs that the target could not play.
    pub unsupported: u64,
    /// The inputs that were left out, because the target was known to diverge on their like.
    pub avoided: u64,
    /// The replies that could not be judged.
    pub unjudged: u64,
    /// The findings that did not repeat in a fresh process, and so do not count.
    pub unrepeated: u64,
}

/// Whether `input` is a call of the API.
pub(super) const fn is_api_call(input: &Input) -> bool {
    matches!(input, Input::Call(call) if !matches!(call.method, Method::Read | Method::Write { .. } | Method::IsSame { .. }))
}

impl Mix {
    pub(super) fn count(&mut self, input: &Input, reply: &Reply) {
        self.read_backs += u64::from(matches!(reply.output, Output::Pixels { .. }));
        match input {
            Input::Call(call) if is_api_call(input) => {
                self.calls += 1;
                self.succeeded += u64::from(reply.result.succeeded());
                self.presents += u64::from(matches!(call.method, Method::Present { .. } | Method::PresentEx { .. }));
            }
            Input::Event(_) => self.events += 1,
            Input::Call(_) | Input::Probe(_) => {}
        }
    }

    /// `count` for every hundred calls.
    pub fn percent(&self, count: u64) -> f64 {
        100.0 * count as f64 / self.calls.max(1) as f64
    }
}

impl std::ops::AddAssign for Mix {
    fn add_assign(&mut self, more: Self) {
        let add = |total: &mut u64, more: u64| *total = total.saturating_add(more);
        add(&mut self.cases, more.cases);
        add(&mut self.calls, more.calls);
        add(&mut self.succeeded, more.succeeded);
        add(&mut self.presents, more.presents);
        add(&mut self.read_backs, more.read_backs);
        add(&mut self.events, more.events);
        add(&mut self.unsupported, more.unsupported);
        add(&mut self.avoided, more.avoided);
        add(&mut self.unjudged, more.unjudged);
        add(&mut self.unrepeated, more.unrepeated);
    }
}
