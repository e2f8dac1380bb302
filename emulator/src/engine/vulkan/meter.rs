//! What a back end has cost, for benchmarks and for tests of the steady frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Duration;

/// Counts the work of one [`Vulkan`](super::Vulkan). Clones read the same counts.
#[derive(Clone, Debug, Default)]
pub struct Meter(pub(super) Arc<Counts>);

#[derive(Debug, Default)]
pub(super) struct Counts {
    timing: AtomicBool,
    pub(super) device_nanos: AtomicU64,
    pub(super) submissions: AtomicU64,
    pub(super) drains: AtomicU64,
    pub(super) allocations: AtomicU64,
}

/// A [`Meter`]'s totals so far.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading {
    /// By timestamp queries, over the batches that are known to be done: all of them, after a read or a `finish`.
    pub device_time: Duration,
    /// Batches handed to the device.
    pub submissions: u64,
    /// Times that the host waited for all of its work, to read or to finish.
    pub drains: u64,
    /// Buffers made for surfaces and for reading back.
    pub allocations: u64,
}

impl Meter {
    /// The totals now.
    pub fn read(&self) -> Reading {
        Reading {
            device_time: Duration::from_nanos(self.0.device_nanos.load(Relaxed)),
            submissions: self.0.submissions.load(Relaxed),
            drains: self.0.drains.load(Relaxed),
            allocations: self.0.allocations.load(Relaxed),
        }
    }

    pub(super) fn start_timing(&self) {
        self.0.timing.store(true, Relaxed);
    }

    pub(super) fn is_timing(&self) -> bool {
        self.0.timing.load(Relaxed)
    }
}
