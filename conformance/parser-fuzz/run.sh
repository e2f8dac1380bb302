#!/bin/sh
# Fuzzes a parser, starting from the samples: run.sh trace|script [SECONDS]
# Needs a nightly toolchain, cargo-fuzz and, for the trace target's seeds, apitrace.
set -eu
cd "$(dirname "$0")"
target=${1:?usage: run.sh trace|script [SECONDS]}
corpus=corpus/$target
mkdir -p "$corpus"
cp ../../Cargo.lock .

if [ "$target" = script ]; then
    find ../suite -name '*.flip' -size -8k -exec cp {} "$corpus" \;
else
    for sample in ../tests/samples/*.trace; do
        seed=$corpus/$(basename "$sample" .trace)
        cp "$sample" "$seed.snappy"
        apitrace dump -v --color=never "$sample" >"$seed.txt"
        apitrace repack --zlib "$sample" "$seed.gz"
        apitrace repack --brotli "$sample" "$seed.br"
        gzip -dc "$seed.gz" >"$seed.stream"
    done
    cp ../tests/samples/*.zst ../tests/samples/*.txt "$corpus"
fi

# The parsers are safe Rust, so a sanitizer would only slow them.
exec cargo +nightly fuzz run --fuzz-dir . --sanitizer none --codegen-units 16 "$target" -- \
    -max_total_time="${2:-600}" -max_len=32768 -timeout=20 -rss_limit_mb=1024 -print_final_stats=1
