//! Blanks, waits, the beam and present statistics.

use std::time::Duration;

use flipcheck_api::{Behavior, HResult, Output, PresentStats, SwapEffect};
use smallvec::SmallVec;

use super::answer::{Result, require, require_or};
use super::objects::ChainId;
use super::{Runtime, clock};

impl Runtime {
    /// All monitors blank together, at the primary's rate.
    fn period(&self) -> Duration {
        clock::period(self.desktop.monitors.first().map_or(0, |monitor| monitor.mode.refresh_hz))
    }

    fn busy_chains(&self) -> SmallVec<[ChainId; 8]> {
        self.chains.iter().filter(|(_, chain)| chain.queue.len() > 0).map(|(id, _)| id).collect()
    }

    fn is_idle(&self) -> bool {
        self.chains.values().all(|chain| chain.queue.len() == 0)
    }

    /// The next blank: in real time, once it comes.
    pub(super) fn blank(&mut self) {
        let period = self.period();
        if let Some(wait) = self.clock.until_blank(period) {
            std::thread::sleep(wait);
        }
        self.clock.advance(1, period);
        self.busy_chains().into_iter().for_each(|chain| self.show_due(chain, true));
    }

    /// The GPU finishes up to `count` frames of each chain.
    pub(super) fn finish_frames(&mut self, count: usize) {
        for chain in self.busy_chains() {
            self.chains[chain].queue.finish(count);
            self.show_due(chain, false);
        }
    }

    pub(super) fn wait_for_blank(&mut self) {
        self.last.blanks += 1;
        self.blank();
    }

    /// One step of a wait for the frames of one chain, or of all.
    pub(super) fn wait_on(&mut self, awaited: Option<ChainId>) {
        let stalled = match awaited {
            Some(chain) => self.chains[chain].queue.is_stalled(),
            None => self.chains.values().any(|chain| chain.queue.is_stalled()),
        };
        if stalled { self.finish_frames(1) } else { self.wait_for_blank() }
    }

    pub(super) fn settle(&mut self) {
        while !self.is_idle() {
            self.wait_on(None);
        }
    }

    /// In real time, lets the blanks that have come since the last input happen.
    pub(super) fn catch_up(&mut self) {
        if !self.clock.is_real() {
            return;
        }
        let period = self.period();
        let mut missed = self.clock.since_blank().div_duration_f64(period) as u32;
        while missed > 0 && self.chains.values().any(|chain| chain.queue.len() > 0 && !chain.queue.is_stalled()) {
            self.blank();
            missed -= 1;
        }
        if missed > 0 {
            self.clock.advance(missed, period);
        }
        self.absorb_fault();
    }

    pub(crate) fn pump(&mut self) -> Option<Duration> {
        self.catch_up();
        self.clock.until_blank(self.period()).filter(|_| !self.is_idle())
    }

    pub(super) fn raster_status(&self, adapter: u32) -> Result<Output> {
        require(self.hardware.read_scanline, "the hardware lacks D3DCAPS_READ_SCANLINE")?;
        let height = u64::from(self.monitor(adapter)?.bounds().height());
        let beam = self.clock.beam(self.period());
        let scan_line = beam.map_or(0, |position| (u64::from(position) * height / 256) as u32);
        Ok(Output::Raster { in_vblank: beam.is_none(), scan_line })
    }

    pub(super) fn present_stats(&mut self, id: ChainId) -> Result<Output> {
        self.require_driver(self.chains[id].device)?;
        let chain = &mut self.chains[id];
        let flipex = chain.params.swap_effect == SwapEffect::FLIPEX;
        let enabled = self.devices[chain.device].behavior.contains(Behavior::ENABLE_PRESENTSTATS);
        if !enabled || chain.params.windowed && !flipex {
            return Ok(Output::Stats { stats: PresentStats::default() });
        }
        let disjoint = std::mem::take(&mut chain.queue.disjoint) && flipex;
        require_or(HResult::PRESENT_STATISTICS_DISJOINT, !disjoint, "the statistics start afresh")?;
        let (present_count, shown_at) = chain.queue.shown;
        let (present_refresh, sync_refresh) = (shown_at as u32, self.clock.refresh as u32);
        let stats = PresentStats { present_count, present_refresh, sync_refresh, sync_time: self.clock.ticks };
        Ok(Output::Stats { stats })
    }
}
