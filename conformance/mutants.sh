#!/usr/bin/env bash
# Mutation-tests a seeded sample of the emulator and of the model. docs/fuzzing.md describes it.
#
# Usage: [SEED=0] [COUNT=250] [SHARD=I/N] [PARTS="emulator model"] conformance/mutants.sh
#
# cargo-mutants makes the mutants. Building each through cargo would recompile everything that depends on the mutated
# crate, so instead that crate alone is compiled, in a copy, and linked ahead of the original.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/lib.sh
source .ci/lib.sh

seed=${SEED:-0} count=${COUNT:-250} shard=${SHARD:-1/1}
read -ra parts <<<"${PARTS:-emulator model}"
[[ $seed =~ ^[0-9]+$ && $count =~ ^[1-9][0-9]*$ ]] || die "SEED and COUNT are numbers"
[[ $shard =~ ^(0|[1-9][0-9]*)/([1-9][0-9]*)$ ]] || die "SHARD is I/N, such as 2/8"
index=${BASH_REMATCH[1]} shards=${BASH_REMATCH[2]}

declare -A least_dead=([emulator]=95 [model]=90)
declare -A files=(
    [emulator]='emulator/src/runtime/** emulator/src/engine/reference.rs emulator/src/engine/colour.rs'
    [model]='model/src/step/**'
)
# The host's side of the emulator, which no input reaches.
readonly UNREACHABLE='emulator/src/runtime/{clock,host}.rs'
readonly SECONDS_TO_JUDGE=300 KIB_TO_JUDGE=4000000
for part in "${parts[@]}"; do [[ -v files[$part] ]] || die "PARTS holds emulator, model or both"; done

# Verdicts are kept for as long as the sources stay as they are, so a run that was stopped goes on where it was.
sources=$(find model emulator conformance -type f -print0 | LC_ALL=C sort -z | xargs -0 cat | sha256sum)
results=$PWD/target/mutants/${sources:0:12}
mkdir -p "$results"
work=$(mktemp -d "$results/work.XXXXXX")
trap 'rm -rf "$work"' EXIT

# Builds the judge, and keeps the commands with which cargo compiles the two crates and links it.
build() (
    lock mutants
    cargo mutants --version >/dev/null 2>&1 || { say "installing cargo-mutants" && cargo install --locked cargo-mutants; }
    say "building the judge"
    touch model/src/lib.rs emulator/src/lib.rs
    cargo rustc -vv --color never -p flipcheck --example judge_mutant -- \
        -C save-temps --print "link-args=$results/link" 2>"$work/build" || die "the judge does not build: try cargo build --examples"
    cp "$results/link" "$work"
    cp -r model emulator "$work"
    mkdir "$work"/{model,emulator}.out
)

# Writes each sampled mutant's name, and its diff, to files numbered in the sample's order.
sample() {
    local part=$1 globs
    read -ra globs <<<"${files[$part]}"
    cargo mutants --list --diff --colors never -p "flipcheck-$part" "${globs[@]/#/--file=}" -e "$UNREACHABLE" >"$work/all"
    grep -E "^$part/src/[^ ]+:[0-9]+:[0-9]+: " "$work/all" | LC_ALL=C sort -uR --random-source=<(yes "$seed") |
        sed -n "1,${count}p" >"$work/$part.names"
    awk -v start="^$part/src/[^ ]+:[0-9]+:[0-9]+: " -v stem="$work/$part" '
        NR == FNR { number[$0] = FNR; next }
        $0 ~ start { close(file); file = $0 in number ? stem "." number[$0] ".diff" : ""; next }
        file { print > file }' "$work/$part.names" "$work/all"
}

compile() {
    local part=$1 words place
    eval "words=($(sed -n "s/^ *Running \`\(.* --crate-name flipcheck_$part .*\)\`\$/\1/p" "$work/build"))"
    for place in "${!words[@]}"; do
        case ${words[place]} in
            --out-dir) words[place + 1]=$work/$part.out ;;
            incremental=*) words[place]=incremental=$work/incremental ;;
        esac
    done
    # Link-time optimisation would take most of the time of a rebuild.
    (cd "$work" && env "${words[@]}" --cap-lints allow -C lto=off) >"$work/log" 2>&1
}

# The first definition of a symbol wins, and that is the mutant's.
link() {
    local part=$1 word words linker=() is_placed=
    eval "words=($(<"$work/link"))"
    for word in "${words[@]}"; do
        if [[ $word == *.rlib && ! $is_placed ]]; then
            linker+=("-Wl,--allow-multiple-definition,--whole-archive" "$work/$part.out"/*.rlib "-Wl,--no-whole-archive")
            is_placed=yes
        fi
        linker+=("$word")
    done
    env "${linker[@]}" -o "$work/judge" || die "cannot link a mutant"
}

# Prints what killed the mutant, or that it survived.
judge() (
    ulimit -c 0 -v "$KIB_TO_JUDGE"
    timeout --foreground "$SECONDS_TO_JUDGE" "$work/judge" "$1" "$work/sound" "$results/cases" 2>"$work/log" ||
        case $? in 124) echo "killed: timeout" ;; 130 | 143) exit 130 ;; *) echo "killed: crash" ;; esac
)

try() {
    local part=$1 diff=$2 file=${3%%:*}
    patch --silent --no-backup-if-mismatch "$work/$file" "$diff" >&2 || die "cannot apply $3"
    if compile "$part"; then link "$part" && judge "$part"; else echo unviable; fi
    cp "$file" "$work/$file"
}

verdict_file() { echo "$results/$(sha256sum <<<"$1" | cut -c 1-16).verdict"; }

test_part() {
    local part=$1 number=0 name verdict start is_ready=
    sample "$part"
    while IFS= read -r name <&3; do
        if (((++number - index) % shards != 0)) || [[ -s $(verdict_file "$name") ]]; then continue; fi
        if [[ ! $is_ready ]]; then
            compile "$part" || die "$(<"$work/log")"
            link "$part"
            verdict=$(judge "$part") is_ready=yes
            [[ $verdict == survived ]] || die "the $part fails without any mutation ($verdict): make test must pass first"
        fi
        start=$SECONDS
        verdict=$(try "$part" "$work/$part.$number.diff" "$name")
        echo "$verdict" >"$(verdict_file "$name")"
        say "$part $number/$count, $((SECONDS - start)) s, $verdict: $name"
    done 3<"$work/$part.names"
}

# Counts the verdicts of all shards so far, and fails if too few mutants died.
summarise() {
    local part=$1 name
    while IFS= read -r name; do
        printf '%s\t%s\n' "$(cat "$(verdict_file "$name")" 2>/dev/null || echo "not tried")" "$name"
    done <"$work/$part.names" | awk -F '\t' -v part="$part" -v least="${least_dead[$part]}" '
        { tally[$1]++ }
        /^killed/ { dead++ }
        /^survived/ { alive++; print }
        END {
            for (verdict in tally) printf "%6d %s\n", tally[verdict], verdict
            printf "%s: %d of %d viable mutants died; %d%% must\n", part, dead, dead + alive, least
            exit !("not tried" in tally) && dead * 100 < (dead + alive) * least
        }'
}

build
status=0
for part in "${parts[@]}"; do test_part "$part"; done
for part in "${parts[@]}"; do summarise "$part" || status=1; done
say "verdicts, and scripts that would kill survivors, are in $results"
exit "$status"
