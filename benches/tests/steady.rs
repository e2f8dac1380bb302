//! A steady frame allocates nothing. The allocator counts for the whole process, so this is its only test.

use std::alloc::System;

use flipcheck_benches::presents;
use flipcheck_emulator::Backend;
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// It runs on the thread pool. Work that comes from outside waits in a queue, for which rayon allocates every 63 jobs.
#[test]
fn a_steady_frame_allocates_nothing() {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
    // Each thread makes its scratch rows once.
    pool.broadcast(|_| presents::on(Backend::Cpu, &presents::workloads()[1].1).map(drop));
    pool.install(|| {
        for (name, workload) in presents::workloads() {
            let mut frame = presents::on(Backend::Cpu, &workload).expect("there is always a CPU").run;
            (0..20).for_each(|_| frame());
            let region = Region::new(ALLOCATOR);
            (0..200).for_each(|_| frame());
            let change = region.change();
            assert_eq!(change.allocations + change.reallocations, 0, "in 200 frames of {name}");
        }
    });
}
