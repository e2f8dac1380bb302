//! The queue of frames: when a present waits, and when a frame is shown.

use std::sync::Arc;

use flipcheck_api::{HResult, SwapEffect, WindowId};

use crate::question::readings::{DonotflipImmediate, ImmediateSlot, QueueLimit, QueuedAtTeardown, RefusedPresentId};
use crate::state::{Chain, Device, Frame, Id, Picture};
use crate::step::{Done, Step};
use crate::{Effect, Rule};

impl Step<'_> {
    /// Blocks, or refuses a present that `polls`, while the queue has no room for a frame of this interval.
    pub(super) fn wait_for_room(&mut self, id: Id<Chain>, interval: u8, polls: bool) -> Done {
        let chain = self.state.chains.snapshot(id);
        if chain.queue.is_empty() || (chain.queue.len() as u32) < self.queue_limit(&chain) {
            return Ok(());
        }
        if replaces(&chain, interval) && self.reads(ImmediateSlot::Free) {
            return Ok(());
        }
        if !polls {
            self.note(Rule::FlagsZeroBlocks);
            return self.block();
        }
        if self.reads(RefusedPresentId::Calls) {
            self.count_present(id, false);
        }
        self.stop(Rule::DonotwaitBusy, HResult::WASSTILLDRAWING)
    }

    fn queue_limit(&mut self, chain: &Chain) -> u32 {
        let Device { latency, latency_asked: asked, .. } = self.state.devices[chain.device];
        let buffers = chain.params.count + 1;
        if self.is_live() {
            // Hidden blanks would explain away any limit, and a real compositor holds frames of its own.
            return latency.max(buffers);
        }
        match self.reading() {
            QueueLimit::Latency => latency,
            QueueLimit::Buffers => buffers,
            QueueLimit::Smaller => latency.min(buffers),
            QueueLimit::FlipexBuffers if chain.effect == SwapEffect::FLIPEX && asked.unwrap_or(0) == 0 => buffers,
            QueueLimit::FlipexBuffers => latency,
            QueueLimit::One => 1,
        }
    }

    /// Adds a frame to the queue; without a picture, it repeats the one before.
    pub(super) fn enqueue(&mut self, id: Id<Chain>, interval: u8, picture: Option<Arc<Picture>>) {
        let present_id = self.count_present(id, picture.is_none());
        if picture.is_some() {
            self.state.chains[id].has_presented = true;
        } else {
            self.hold_picture(id);
        }
        self.note_if(self.state.chains[id].effect == SwapEffect::FLIPEX, Rule::FlipexHandoff);
        if self.is_recorded() {
            return;
        }
        if picture.is_none() && interval == 0 && !self.is_live() {
            return self.repeat_at_once(id);
        }
        self.note_if(picture.is_none(), Rule::GlitchRate);
        let finished = !self.state.world.gpu_busy;
        // On a real machine even an immediate frame takes a while, and a hidden blank stands for that.
        let (id_seen, wait) = if self.is_live() { (0, 1) } else { (present_id, interval) };
        let mut frame = Frame { id: id_seen, interval: wait, finished, picture };
        if replaces(&self.state.chains[id], wait) {
            frame.interval = self.drop_last_frame(id);
        }
        self.note(Rule::QueueFlips);
        self.effects.push(Effect::Queued(id, frame.id));
        self.state.chains[id].queue.push_back(frame);
        self.show_immediate_frames(id);
    }

    /// An immediate frame with no picture of its own.
    fn repeat_at_once(&mut self, id: Id<Chain>) {
        if !self.state.chains[id].queue.is_empty()
            && self.reads(DonotflipImmediate::Hurries)
            && let Some(last) = self.state.chains[id].queue.back_mut()
        {
            last.interval = 0;
            self.show_immediate_frames(id);
        }
    }

    /// Drops the newest frame for one that takes its turn, and gives its interval.
    fn drop_last_frame(&mut self, id: Id<Chain>) -> u8 {
        let Some(last) = self.state.chains[id].queue.pop_back() else { return 0 };
        for rule in [Rule::FlipexOverride, Rule::ForceimmediateLastWins, Rule::GlitchRecover] {
            self.note(rule);
        }
        self.effects.push(Effect::Dropped(id, last.id, Rule::FlipexOverride));
        last.interval
    }

    fn show_immediate_frames(&mut self, id: Id<Chain>) -> Vec<WindowId> {
        let mut windows = Vec::new();
        while self.state.chains[id].queue.front().is_some_and(|frame| frame.finished && frame.interval == 0) {
            windows.extend(self.show_next_frame(id));
        }
        windows
    }

    pub(in crate::step) fn vertical_blank(&mut self) {
        if self.is_virtual() {
            self.state.refresh = self.state.refresh.wrapping_add(1);
            if self.state.world.beam.is_some() {
                self.state.world_mut().beam = None;
            }
        }
        let is_idle = |chain: &Chain| chain.queue.is_empty() && chain.blanks_since_shown == Chain::LONGEST_INTERVAL;
        self.advance_chains(
            |chain| !is_idle(chain),
            |step, id| {
                let chain = &mut step.state.chains[id];
                chain.blanks_since_shown = Chain::LONGEST_INTERVAL.min(chain.blanks_since_shown + 1);
                let due = chain.queue.front().filter(|frame| frame.interval <= chain.blanks_since_shown);
                match due.map(|frame| frame.finished) {
                    Some(true) => step.show_next_frame(id),
                    Some(false) => {
                        step.note(Rule::GlitchDetect);
                        None
                    }
                    None => None,
                }
            },
        );
    }

    pub(in crate::step) fn set_gpu_busy(&mut self, on: bool) {
        self.state.world_mut().gpu_busy = on;
        if !on {
            self.finish_frames(usize::MAX);
        }
    }

    /// Finishes up to `count` frames of each chain, oldest first.
    pub(in crate::step) fn finish_frames(&mut self, count: usize) {
        self.advance_chains(
            |chain| chain.queue.iter().any(|frame| !frame.finished),
            |step, id| {
                step.note(Rule::QueueGpu);
                let unfinished = step.state.chains[id].queue.iter_mut().filter(|frame| !frame.finished);
                unfinished.take(count).for_each(|frame| frame.finished = true);
                None
            },
        );
    }

    /// Lets the same moment pass for each `wanted` chain. Two that reach one window in it do so in no known order.
    fn advance_chains(
        &mut self,
        wanted: impl Fn(&Chain) -> bool,
        advance: impl Fn(&mut Self, Id<Chain>) -> Option<WindowId>,
    ) {
        let mut reached = Vec::new();
        for id in self.state.chains.select(wanted) {
            let first = advance(self, id);
            let mut windows = self.show_immediate_frames(id);
            windows.extend(first);
            windows.iter().filter(|window| reached.contains(*window)).for_each(|&window| self.forget_window(window));
            reached.extend(windows);
        }
    }

    /// Empties the queue of a chain that is being reset or released.
    pub(in crate::step) fn empty_queue(&mut self, id: Id<Chain>) {
        if self.state.chains[id].queue.is_empty() {
            return;
        }
        if self.reads(QueuedAtTeardown::Dropped) {
            return self.drop_queue(id);
        }
        while !self.state.chains[id].queue.is_empty() {
            self.show_next_frame(id);
        }
    }

    /// Empties the queue of a device that has stopped, whose frames may have reached their windows in any state.
    pub(in crate::step) fn abandon_queue(&mut self, id: Id<Chain>) {
        let chain = self.state.chains.snapshot(id);
        chain
            .queue
            .iter()
            .filter_map(|frame| frame.picture.as_ref())
            .for_each(|picture| self.forget_window(picture.window));
        self.drop_queue(id);
    }

    fn drop_queue(&mut self, id: Id<Chain>) {
        for frame in std::mem::take(&mut self.state.chains[id].queue) {
            self.note(Rule::QueueTeardown);
            self.effects.push(Effect::Dropped(id, frame.id, Rule::QueueTeardown));
        }
    }

    pub(in crate::step) fn wait_for_vblank(&mut self, chain: u32, at_blank: bool) -> Done {
        // The page says both that it always succeeds and that it takes a chain's index.
        self.may_fail(chain > 0 && !at_blank, Rule::ChainCount, HResult::INVALIDCALL);
        self.ok(Rule::VblankWait)?;
        if at_blank || self.is_recorded() { Ok(()) } else { self.block() }
    }
}

/// Whether a frame of this interval takes the turn of the last one queued.
fn replaces(chain: &Chain, interval: u8) -> bool {
    chain.effect == SwapEffect::FLIPEX && interval == 0 && !chain.queue.is_empty()
}
