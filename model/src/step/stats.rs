//! Present ids, statistics, frame latency and the raster.

use flipcheck_api::{Behavior, HResult, Output, PresentStats, SwapEffect};

use super::{Done, Step};
use crate::question::readings::{
    DialogPresentId, DisjointLasts, DonotflipId, LatencyAbove20, LatencyZero, StatsCount, StatsSync,
    WindowedFlipexStats,
};
use crate::state::{Chain, Device, Frame, Health, Id};
use crate::{Codes, Rule, Severity, Shape};

const HIGHEST_LATENCY: u32 = 30;
const HIGHEST_DOCUMENTED_LATENCY: u32 = 20;

impl Step<'_> {
    /// Gives a present its id. One that `repeats` the picture may keep that of the last.
    pub(super) fn count_present(&mut self, id: Id<Chain>, repeats: bool) -> u32 {
        // Nothing can ask a plain chain, or see the answer in a recording, and states that do not count stay equal.
        let counted = !self.is_recorded() && (self.is_virtual() || self.state.devices[self.state.chains[id].device].ex);
        if counted && (!repeats || self.reads(DonotflipId::Taken)) {
            let counters = &mut self.state.chains[id].counters;
            (counters.last_id, counters.submitted_refresh) = (counters.last_id.wrapping_add(1), self.state.refresh);
        }
        self.state.chains[id].counters.last_id
    }

    pub(super) fn count_dialog_mode(&mut self, id: Id<Chain>) {
        if self.is_virtual()
            && self.state.devices[self.state.chains[id].device].ex
            && self.reads(DialogPresentId::Advanced)
        {
            let counters = &mut self.state.chains[id].counters;
            counters.last_id = counters.last_id.wrapping_add(1);
        }
    }

    pub(super) fn count_shown(&mut self, id: Id<Chain>, frame: &Frame) {
        if !self.is_virtual() {
            return;
        }
        let chain = self.state.chains.snapshot(id);
        let unseen = self.note_if(frame.picture.is_none() && chain.params.windowed, Rule::StatsDonotflip);
        let ends_disjoint = chain.disjoint && self.keeps_stats(&chain) && self.reads(DisjointLasts::UntilFrame);
        let chain = &mut self.state.chains[id];
        chain.blanks_since_shown = 0;
        if !unseen {
            (chain.counters.shown_id, chain.counters.shown_refresh) = (frame.id, self.state.refresh);
            chain.disjoint &= !ends_disjoint;
        }
    }

    fn keeps_stats(&self, chain: &Chain) -> bool {
        chain.effect == SwapEffect::FLIPEX
            && self.state.devices[chain.device].behavior.contains(Behavior::ENABLE_PRESENTSTATS)
    }

    fn check_not_removed(&mut self, device: Id<Device>) {
        let removed = self.state.devices[device].health == Health::Removed;
        self.may_fail(removed || self.is_recorded(), Rule::ExRemoved, HResult::DEVICEREMOVED);
    }

    pub(super) fn last_present_count(&mut self, id: Id<Chain>) -> Done {
        let chain = self.state.chains.snapshot(id);
        self.check_not_removed(chain.device);
        let last = chain.counters.last_id;
        if chain.effect == SwapEffect::OVERLAY {
            self.may_fail(true, Rule::OverlayLimits, Codes::REFUSAL);
            return self.ok(Rule::OverlayLimits);
        }
        // Real ids need not start at 1, and other calls take some.
        self.give(Rule::StatsLast, Shape::Count(last..=if self.is_virtual() { last } else { u32::MAX }))
    }

    pub(super) fn present_stats(&mut self, id: Id<Chain>) -> Done {
        let chain = self.state.chains.snapshot(id);
        self.check_not_removed(chain.device);
        let enabled = self.state.devices[chain.device].behavior.contains(Behavior::ENABLE_PRESENTSTATS);
        self.blame(!enabled, Rule::StatsEnable, Severity::Warning);
        if !enabled || chain.effect == SwapEffect::OVERLAY {
            let rule = if enabled { Rule::OverlayLimits } else { Rule::StatsEnable };
            self.may_fail(true, rule, Codes::REFUSAL);
            return self.ok(rule);
        }
        let flipex = chain.effect == SwapEffect::FLIPEX;
        if chain.params.windowed && (!flipex || self.reads(WindowedFlipexStats::Zeros)) {
            return self.give(Rule::StatsBltZero, Output::Stats { stats: PresentStats::default() });
        }
        self.check()?;
        if !self.is_virtual() {
            self.may_fail(true, Rule::StatsDisjoint, HResult::PRESENT_STATISTICS_DISJOINT);
            return self.ok(Rule::StatsFields);
        }
        if chain.disjoint && flipex {
            self.state.chains[id].disjoint = self.reads(DisjointLasts::UntilFrame);
            return self.stop(Rule::StatsDisjoint, HResult::PRESENT_STATISTICS_DISJOINT);
        }
        // Only FLIPEX is said to be disjoint, and nothing says that other full-screen chains are not.
        self.may_fail(chain.disjoint, Rule::StatsDisjoint, HResult::PRESENT_STATISTICS_DISJOINT);
        let stats = self.stats(&chain);
        self.give(Rule::StatsFields, Shape::Stats(stats))
    }

    fn stats(&mut self, chain: &Chain) -> PresentStats {
        let counters = chain.counters;
        self.note_if(!chain.queue.is_empty(), Rule::StatsNoWait);
        let shown = counters.shown_id == counters.last_id || self.reads(StatsCount::Shown);
        let latest = counters.submitted_refresh == self.state.refresh || self.reads(StatsSync::Latest);
        let sync_refresh = if latest { self.state.refresh } else { counters.submitted_refresh };
        self.note_if(sync_refresh == counters.shown_refresh, Rule::StatsSync);
        PresentStats {
            present_count: if shown { counters.shown_id } else { counters.last_id },
            present_refresh: counters.shown_refresh,
            sync_refresh,
            sync_time: 0,
        }
    }

    pub(super) fn set_latency(&mut self, id: Id<Device>, asked: u32) -> Done {
        self.check_not_removed(id);
        self.invalid(asked > HIGHEST_LATENCY, Rule::LatencyRange);
        let mut latency = if asked == 0 { Device::DEFAULT_LATENCY } else { asked };
        if (HIGHEST_DOCUMENTED_LATENCY + 1..=HIGHEST_LATENCY).contains(&asked) {
            match self.reading() {
                LatencyAbove20::Stored => {}
                LatencyAbove20::Clamped => latency = HIGHEST_DOCUMENTED_LATENCY,
                LatencyAbove20::Refused => self.invalid(true, Rule::LatencyRange),
            }
        }
        self.ok(Rule::LatencyRange)?;
        let device = &mut self.state.devices[id];
        (device.latency, device.latency_asked) = (latency, Some(asked));
        Ok(())
    }

    pub(super) fn get_latency(&mut self, id: Id<Device>) -> Done {
        self.check_not_removed(id);
        let Device { latency, latency_asked, .. } = self.state.devices[id];
        let reads_zero = latency_asked == Some(0) && self.reads(LatencyZero::Zero);
        self.give_count(Rule::LatencyRange, if reads_zero { 0 } else { latency })
    }

    pub(super) fn raster_status(&mut self, adapter: usize) -> Done {
        self.lacks(!self.hardware.read_scanline, Rule::RasterStatus, HResult::INVALIDCALL);
        let world = self.state.world.clone();
        let display = &world.displays[adapter];
        self.note_if(display.quarters() != 0, Rule::RotateScanline);
        let line = u32::from(world.beam.unwrap_or(0)) * display.rect().height() / 256;
        let shape = match self.is_virtual() {
            // The line is only "roughly" the beam's, so it may round either way.
            true => Shape::Raster { in_vblank: Some(world.beam.is_none()), lines: line.saturating_sub(1)..=line + 1 },
            false => Shape::Raster { in_vblank: None, lines: 0..=u32::MAX },
        };
        self.give(Rule::RasterStatus, shape)
    }
}
