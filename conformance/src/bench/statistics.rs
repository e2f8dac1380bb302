//! Quantiles with confidence intervals. They assume no distribution, since frame times have long tails.

use serde::{Deserialize, Serialize};

/// A slowdown under this is put down to the machine, however sure it is.
const TOLERANCE: f64 = 1.07;

/// A value and its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// The value below which `share` of the samples' population lies. There must be a sample.
    pub(super) fn quantile(samples: &mut [f64], share: f64) -> Self {
        samples.sort_unstable_by(f64::total_cmp);
        let count = samples.len() as f64;
        // How many samples fall below the true quantile is binomial.
        let (rank, spread) = (share * (count - 1.0), 1.96 * (count * share * (1.0 - share)).sqrt());
        let at = |rank: f64| samples[(rank as usize).min(samples.len() - 1)];
        Self { value: at(rank.round()), low: at((rank - spread).floor()), high: at((rank + spread).ceil()) }
    }

    /// The same for samples in order of time. A machine drifts, so the interval also covers each third's own quantile.
    pub(super) fn quantile_over_time(samples: &mut [f64], share: f64) -> Self {
        let thirds = samples.chunks_mut(samples.len().div_ceil(3)).map(|third| Self::quantile(third, share).value);
        let (least, greatest) =
            thirds.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
        let whole = Self::quantile(samples, share);
        Self { low: whole.low.min(least), high: whole.high.max(greatest), ..whole }
    }

    /// Whether this time is longer than `before` by more than the tolerance, with intervals that do not meet.
    pub fn is_slower_than(&self, before: &Self) -> bool {
        self.value > before.value * TOLERANCE && self.low > before.high
    }

    /// Whether this ratio of speeds shows a slowdown by the same standard.
    pub fn is_a_slowdown(&self) -> bool {
        Self { value: 1.0, low: 1.0, high: 1.0 }.is_slower_than(self)
    }
}

/// A time in nanoseconds, to three figures in a fitting unit.
pub fn duration(nanoseconds: f64) -> String {
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (scale, unit) = units.into_iter().find(|(scale, _)| nanoseconds >= scale * 0.9995).unwrap_or((1.0, "ns"));
    let value = nanoseconds / scale;
    format!("{value:.*} {unit}", usize::from(value < 99.95) + usize::from(value < 9.995))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_interval_of_a_median_has_the_textbook_ranks() {
        let mut samples: Vec<f64> = (1..=100).rev().map(f64::from).collect();
        assert_eq!(Estimate::quantile(&mut samples, 0.5), Estimate { value: 51.0, low: 40.0, high: 61.0 });
        assert_eq!(Estimate::quantile(&mut [7.0], 0.25), Estimate { value: 7.0, low: 7.0, high: 7.0 });
    }

    #[test]
    fn drift_widens_the_interval() {
        let mut samples = [[10.0; 50], [10.0; 50], [13.0; 50]].concat();
        assert_eq!(Estimate::quantile_over_time(&mut samples, 0.25), Estimate { value: 10.0, low: 10.0, high: 13.0 });
    }

    #[test]
    fn a_regression_is_both_large_and_sure() {
        let time = |value, error| Estimate { value, low: value - error, high: value + error };
        assert!(time(115.0, 2.0).is_slower_than(&time(100.0, 2.0)));
        assert!(!time(104.0, 0.1).is_slower_than(&time(100.0, 0.1)));
        assert!(!time(115.0, 14.0).is_slower_than(&time(100.0, 2.0)));
        assert!(time(0.87, 0.02).is_a_slowdown() && !time(1.15, 0.02).is_a_slowdown());
    }

    #[test]
    fn times_have_three_figures() {
        assert_eq!([87.04, 999.7, 12_340.0, 4.5e8].map(duration), ["87.0 ns", "1.00 µs", "12.3 µs", "450 ms"]);
    }
}
