#!/bin/sh
# Measures everything in docs/benchmarks.md, and rewrites its tables. `make bench` runs it.
set -eu
cd "$(dirname "$0")/.."

results=target/bench
mkdir -p "$results"
cargo build --release --locked --features flipcheck-benches/rivals --bin flipcheck --example report
for pair in cpu-wine cpu-dxvk vulkan-dxvk; do
    echo "Timing ${pair%-*} against ${pair#*-}" >&2
    target/release/flipcheck bench --target "${pair%-*}" --against "${pair#*-}" --seconds 4 --json >"$results/$pair.json"
done
echo "Timing frames off screen, and the kernels" >&2
target/release/examples/report docs/benchmarks.md "$results"
echo "Rewrote docs/benchmarks.md" >&2
