#!/bin/sh
# Times `flipcheck check` against `apitrace dump` on generated recordings, then deletes them.
# Usage: measure.sh [CALLS...]. The default is 1 and 10 million calls: 200 MB and 2 GB. Needs apitrace and GNU time.
set -eu
cd "$(dirname "$0")/../../.."
[ $# -gt 0 ] || set -- 1000000 10000000
cargo build --quiet --release -p flipcheck --bin flipcheck --example big_trace
built=${CARGO_TARGET_DIR:-target}/release
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

# Prints the wall-clock seconds, CPU seconds and peak megabytes of a command.
measure() {
    env time -o "$scratch/time" -f '%e %U %S %M' "$@" >/dev/null
    awk '{ print $1, $2 + $3, $4 / 1024 }' "$scratch/time"
}

echo '| Calls | File | check: wall, CPU, memory | apitrace dump: wall, CPU | Ratio: wall, CPU |'
echo '|---|---|---|---|---|'
for calls; do
    "$built/examples/big_trace" "$calls" >"$scratch/big.trace"
    ours=$(measure "$built/flipcheck" check "$scratch/big.trace")
    theirs=$(measure apitrace dump --color=never "$scratch/big.trace")
    echo "$calls $(wc -c <"$scratch/big.trace") $ours $theirs" | awk '{
        printf "| %d | %d MB | %.2f s, %.2f s, %d MB | %.1f s, %.1f s | %.1f, %.1f |\n",
            $1, $2 / 1e6, $3, $4, $5, $6, $7, $6 / $3, $7 / $4 }'
done
