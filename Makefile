# Each target uses what the machine has, installs what it lacks, and says so.

ARCHES := x86_64 i686
WINDOWS_CRATES := -p flipcheck-runner -p flipcheck-d3d9
SHELL_SCRIPTS = $(shell grep -rlE '^#(!.*sh$$| shellcheck shell=)' .ci benches conformance emulator docs)
DISPLAY_PACKAGES := mesa-vulkan-drivers libvulkan1 xvfb xauth libxkbcommon-x11-0 libxcursor1 libxi6
TEST_PACKAGES := $(DISPLAY_PACKAGES) vulkan-validationlayers apitrace
RIVAL_PACKAGES := libyuv-dev libpixman-1-dev

.NOTPARALLEL:
.PHONY: help test lint peers wine windows dist bench bench-detection mutants faults baselines

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 18

test: lint wine windows ## Run every check
	@.ci/need $(TEST_PACKAGES)
	FLIPCHECK_NO_SKIP=1 FLIPCHECK_PRIVATE_WINE=1 xvfb-run -a -s '-screen 0 1920x1080x24 -noreset' cargo test --workspace --locked --no-fail-fast

lint: ## Run rustfmt, clippy, rustdoc and shellcheck
	@.ci/need build-essential shellcheck $(RIVAL_PACKAGES)
	@{ cargo fmt --version && cargo clippy --version; } >/dev/null 2>&1 || rustup component add rustfmt clippy
	cargo fmt --all --check
	shellcheck -x $(SHELL_SCRIPTS)
	cargo clippy --workspace --all-targets --all-features --locked -- -D warnings
	for arch in $(ARCHES); do .ci/windows-cargo $$arch clippy $(WINDOWS_CRATES) --locked -- -D warnings || exit; done
	.ci/windows-cargo x86_64 clippy -p flipcheck --locked -- -D warnings
	RUSTDOCFLAGS='-D warnings' cargo doc --workspace --no-deps --all-features --locked

peers: wine ## Set up Wine, DXVK and the runner, for --target wine, dxvk and dll:PATH
	for arch in $(ARCHES); do .ci/windows-build $$arch flipcheck-runner.exe || exit; done

wine:
	@.ci/peers

windows: ## Build the runner and d3d9.dll into target/windows/
	for arch in $(ARCHES); do .ci/windows-build $$arch flipcheck-runner.exe d3d9.dll || exit; done

dist: windows ## Make the Linux and Windows archives in target/dist/
	.ci/dist

bench: peers windows ## Measure the published figures
	@.ci/need $(DISPLAY_PACKAGES) $(RIVAL_PACKAGES)
	benches/report.sh

bench-detection: ## Measure how well `flipcheck bench` tells a regression from noise
	@.ci/need $(DISPLAY_PACKAGES)
	benches/detection.sh

mutants: ## Mutation-test the emulator and the model (about 40 minutes; SHARD=I/N splits it)
	conformance/mutants.sh

faults: ## Print how long each planted fault takes to find and to shrink
	cargo test --release -p flipcheck --test cli -- --nocapture planted_faults

baselines: peers ## Rewrite the peers' baselines from the suite and FUZZ_SECONDS (600) of fuzzing each; review the result
	for peer in wine dxvk; do \
		judge() { FLIPCHECK_PRIVATE_WINE=1 cargo run -q --release -- "$$@" --target $$peer --bless --baseline conformance/baselines/$$peer.txt; }; \
		judge suite && judge fuzz --seed 1 --cases 8 && judge fuzz --seconds $${FUZZ_SECONDS:-600} || exit; \
	done
