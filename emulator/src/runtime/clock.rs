//! Time, in refreshes.

use std::time::{Duration, Instant};

use flipcheck_api::{Hardware, Timing};

/// The performance counter's frequency.
const TICKS_PER_SECOND: u64 = 10_000_000;

/// The part of a real refresh that the blank takes, and the part that the picture does, in the units of a `Scan` event.
const BLANK_LENGTH: u32 = 12;
const PICTURE_LENGTH: u32 = 256;

pub(super) struct Clock {
    /// The blanks since the start.
    pub refresh: u64,
    /// How far down the picture the beam is, in 256ths, unless it is in the blank.
    pub beam: Option<u32>,
    /// In real time, when the latest blank began.
    blank_began: Option<Instant>,
    /// The performance counter at the latest blank.
    pub ticks: u64,
}

/// The time between blanks. A mode with no rate of its own runs at 60 Hz.
pub(super) fn period(refresh_hz: u32) -> Duration {
    (Duration::from_secs(1) / if refresh_hz == 0 { 60 } else { refresh_hz }).max(Duration::from_millis(1))
}

impl Clock {
    pub(super) fn new(hardware: &Hardware) -> Self {
        Self { refresh: 0, beam: None, blank_began: (hardware.timing == Timing::Live).then(Instant::now), ticks: 0 }
    }

    pub(super) fn is_real(&self) -> bool {
        self.blank_began.is_some()
    }

    /// Counts `count` blanks, which real time has reached already.
    pub(super) fn advance(&mut self, count: u32, period: Duration) {
        let span = period * count;
        self.refresh += u64::from(count);
        self.ticks += (span.as_nanos() / u128::from(1_000_000_000 / TICKS_PER_SECOND)) as u64;
        self.beam = None;
        self.blank_began = self.blank_began.map(|began| began + span);
    }

    /// The real time since the latest blank counted. It is zero when time is virtual.
    pub(super) fn since_blank(&self) -> Duration {
        self.blank_began.map(|began| began.elapsed()).unwrap_or_default()
    }

    /// The real time until the next blank.
    pub(super) fn until_blank(&self, period: Duration) -> Option<Duration> {
        self.blank_began.map(|began| (began + period).saturating_duration_since(Instant::now()))
    }

    pub(super) fn beam(&self, period: Duration) -> Option<u32> {
        if !self.is_real() {
            return self.beam;
        }
        let phase = self.since_blank().div_duration_f64(period).fract();
        ((phase * f64::from(BLANK_LENGTH + PICTURE_LENGTH)) as u32).checked_sub(BLANK_LENGTH)
    }
}
