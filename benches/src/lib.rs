//! Criterion benchmarks of flipcheck.
