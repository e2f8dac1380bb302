#!/bin/sh
# Counts how often `flipcheck bench --compare` flags an unchanged build, and one with a planted 15% slowdown.
# Each try records a history of its own. Arguments go to `flipcheck bench`.
set -eu
cd "$(dirname "$0")/.."

cargo build --release --locked --bin flipcheck
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# Prints 1 if it found a regression, and 0 if not.
bench() {
    status=0
    target/release/flipcheck bench --target cpu --xvfb --seconds 0.3 "$@" >/dev/null || status=$?
    [ "$status" -le 1 ] && echo "$status"
}

unchanged=0
planted=0
for try in 1 2 3 4 5 6 7 8 9 10; do
    bench "$@" --record "$folder/$try.json" >/dev/null
    flagged=$(bench "$@" --compare "$folder/$try.json")
    unchanged=$((unchanged + flagged))
    flagged=$(bench "$@" --compare "$folder/$try.json" --plant-slowdown 15)
    planted=$((planted + flagged))
    echo "After $try tries: the planted slowdown was flagged in $planted, the unchanged build in $unchanged"
done
[ "$planted" -ge 9 ] && [ "$unchanged" -le 1 ]
