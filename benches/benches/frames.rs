//! `cargo bench`: presents on each back end, and the kernels. With `--features rivals`, other libraries too.

use std::time::Duration;

use criterion::{Criterion, SamplingMode};
use flipcheck_benches::kernels::KERNELS;
use flipcheck_benches::{Contender, presents};

fn group(criterion: &mut Criterion, name: &str, contenders: Vec<Contender>) {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(SamplingMode::Flat);
    for Contender { name, mut run } in contenders {
        group.bench_function(name, |bencher| bencher.iter(&mut run));
    }
    group.finish();
}

fn main() {
    let (warm_up, measurement) = (Duration::from_millis(100), Duration::from_millis(500));
    let criterion = Criterion::default().sample_size(10).warm_up_time(warm_up).measurement_time(measurement);
    let criterion = &mut criterion.configure_from_args();
    for (name, workload) in presents::workloads() {
        group(criterion, &format!("present/{name}"), presents::contenders(&workload));
    }
    for kernel in KERNELS {
        group(criterion, &format!("kernel/{}", kernel.name), kernel.contenders());
    }
    criterion.final_summary();
}
