PYTHON ?= python3
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
BIN := .deps/venv/bin
FETCH := $(PYTHON) tools/fetch_deps.py
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export LAKELET_PROGRAM := $(abspath $(BUILD)/lakelet)

.PHONY: all configure demo test test-all stress fuzz lint format bench clean

all: configure
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS)

configure:
	@$(FETCH)
	@test -f $(BUILD)/build.ninja || $(BIN)/cmake --preset $(PRESET) --log-level=WARNING

demo: all
	@$(BUILD)/lakelet demo

test: all
	@$(FETCH) test
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	$(BIN)/ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	$(BIN)/pytest -q -n $(JOBS) tests/cli

# Adds the tests that need other systems. The benchmarks run small, for their check of the answers.
test-all: test fuzz
	@$(FETCH) spark bench
	$(BIN)/pytest -q -n $(JOBS) tests/faults
	$(BIN)/pytest -q tests/spark
	$(MAKE) bench ARGS="--scale 0.002 --runs 1 --discard"

# The long versions of the tests of faults, kills and races.
stress: all
	@$(FETCH) test spark
	@$(BIN)/cmake --build $(BUILD) --target stepper
	LAKELET_STRESS=1 $(BIN)/pytest -q -n $(JOBS) tests/faults

# A short run that always does the same, under the sanitizers. FUZZ="--minutes 20" explores.
fuzz:
	@$(FETCH) test
	@$(MAKE) --no-print-directory configure PRESET=fuzz
	@$(BIN)/cmake --build build-fuzz --parallel $(JOBS) --target fuzz_targets
	$(BIN)/python tests/fuzz/run.py $(FUZZ)

# ARGS may name files or folders, and a budget such as `--tidy-seconds 300`.
lint: configure
	@$(FETCH) lint test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@$(BIN)/cmake --build $(BUILD) --target build.ninja > /dev/null
	$(BIN)/python tools/lint.py --build $(BUILD) $(ARGS)

format:
	@$(FETCH) lint
	$(BIN)/ruff check --quiet --fix-only
	$(BIN)/ruff format --quiet
	$(BIN)/python tools/lint.py --fix-format $(ARGS)

# ARGS=--help tells how to choose cases.
bench: all
	@$(FETCH) bench spark
	$(BIN)/python bench/run.py $(ARGS)

clean:
	rm -rf build build-*/
