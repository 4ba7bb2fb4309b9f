PYTHON ?= python3
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
BIN := .deps/venv/bin
FETCH := $(PYTHON) tools/fetch_deps.py
RECONFIGURE := $(BIN)/cmake --preset $(PRESET) --log-level=WARNING
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
export LAKELET_PROGRAM := $(abspath $(BUILD)/lakelet)
# Where Node is put on a machine that has none.
export PATH := $(PATH):$(abspath .deps/node/runtime/bin)
NODE_BIN := node_modules/.bin
SCRIPTS := typescript/src $(wildcard *.mjs bench/*/*.mjs tests/*/*.mjs)
# The scripts are left out if ARGS names only other folders.
WITH_SCRIPTS := $(if $(wildcard $(ARGS)),$(filter typescript% bench% tests/table%,$(ARGS)),all)

.PHONY: all configure demo test test-all stress soak fuzz lint format bench clean
.PHONY: python typescript bindings test-bindings test-packages test-jobs test-docs headlines

all: configure
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS)

configure:
	@command -v $${CXX:-c++} > /dev/null || \
	  { echo "There is no $${CXX:-c++}. Install GCC 12 or later, or name a compiler in CXX." >&2; exit 1; }
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 10))' || \
	  { echo "Python 3.10 or later is needed. Name one, as in: make PYTHON=python3.12" >&2; exit 1; }
	@$(FETCH)
	@test -f $(BUILD)/build.ninja || $(RECONFIGURE)

# The Python package, in build/packages.
python: configure
	@grep -q LAKELET_PYTHON:BOOL=ON $(BUILD)/CMakeCache.txt || $(RECONFIGURE) -DLAKELET_PYTHON=ON
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS) --target _native
	@$(BIN)/cmake --install $(BUILD) --component python --prefix $(abspath $(BUILD)/packages) > /dev/null
	@$(BIN)/python -m compileall -q $(BUILD)/packages

# The npm package, in typescript.
typescript: configure
	@grep -q LAKELET_NODE:BOOL=ON $(BUILD)/CMakeCache.txt || $(RECONFIGURE) -DLAKELET_NODE=ON
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS) --target node_addon
	@$(BIN)/cmake --install $(BUILD) --component node --prefix $(abspath typescript) > /dev/null
	@$(NODE_BIN)/tsc --project typescript
	@cp LICENSE typescript/dist

bindings: python typescript

demo: all
	@$(BUILD)/lakelet demo

test: all
	@$(FETCH) test server
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	$(BIN)/ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	$(BIN)/pytest -q -n $(JOBS) tests/cli tests/server

test-bindings: bindings
	@$(FETCH) test frames deno server
	$(BIN)/pytest -q -n $(JOBS) --dist loadgroup tests/table

# The examples, links and chart of the README and the manual.
test-docs: all bindings
	@$(FETCH) test frames server docs
	$(BIN)/pytest -q -n $(JOBS) tests/docs

test-packages: all bindings
	@$(FETCH) test deno
	$(BIN)/pytest -q -n $(JOBS) --dist loadgroup tests/packages

# Fetches Spark and JupyterLab as a first run does. The browser's test needs `chromium` on the PATH.
test-jobs: all
	@$(FETCH) test server spark browser
	$(BIN)/pytest -q -n $(JOBS) tests/jobs

# Adds the tests that need other systems. The benchmarks run small, for their check of the answers.
test-all: test test-bindings test-docs test-packages test-jobs fuzz
	@$(FETCH) spark bench
	$(BIN)/pytest -q -n $(JOBS) tests/faults tests/bounds
	$(BIN)/pytest -q tests/spark
	$(MAKE) bench ARGS="--scale 0.002 --runs 1 --discard"

# The long versions of the tests of faults, kills, races and growth.
stress: all
	@$(FETCH) test server spark
	@$(BIN)/cmake --build $(BUILD) --target stepper
	LAKELET_STRESS=1 $(BIN)/pytest -q -n $(JOBS) tests/faults tests/bounds
	@$(MAKE) --no-print-directory soak PRESET=threads

# 64 clients on one server for 20 minutes, or for LAKELET_SOAK_SECONDS.
soak: all
	@$(FETCH) test server
	LAKELET_STRESS=1 $(BIN)/pytest -q -s tests/faults/test_soak.py

# A short run that always does the same, under the sanitizers. FUZZ="--minutes 20" explores.
fuzz:
	@$(FETCH) test
	@$(MAKE) --no-print-directory configure PRESET=fuzz
	@$(BIN)/cmake --build build-fuzz --parallel $(JOBS) --target fuzz_targets
	@$(MAKE) --no-print-directory configure PRESET=release
	@$(BIN)/cmake --build build --parallel $(JOBS) --target http_fuzz
	$(BIN)/python tests/fuzz/run.py $(FUZZ)

# ARGS may name files or folders, and a budget such as `--tidy-seconds 300`.
lint: configure
	@$(FETCH) lint test server
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
ifneq ($(WITH_SCRIPTS),)
	@$(FETCH) node node-lint
	$(NODE_BIN)/tsc --project typescript --noEmit
	$(NODE_BIN)/eslint $(SCRIPTS)
	$(NODE_BIN)/prettier --print-width 100 --log-level warn --check $(SCRIPTS)
endif
ifneq ($(if $(wildcard $(ARGS)),$(filter python% typescript% src src/table%,$(ARGS)),all),)
	@$(RECONFIGURE) -DLAKELET_PYTHON=ON -DLAKELET_NODE=ON
endif
	@$(BIN)/cmake --build $(BUILD) --target build.ninja > /dev/null
	$(BIN)/python tools/lint.py --build $(BUILD) $(ARGS)

format:
	@$(FETCH) lint
	$(BIN)/ruff check --quiet --fix-only
	$(BIN)/ruff format --quiet
ifneq ($(WITH_SCRIPTS),)
	@$(FETCH) node-lint
	$(NODE_BIN)/prettier --print-width 100 --log-level warn --write $(SCRIPTS)
endif
	$(BIN)/python tools/lint.py --fix-format $(ARGS)

# ARGS=--help tells how to choose cases.
bench: all bindings
	@$(FETCH) bench server spark node-bench
	$(BIN)/python bench/run.py $(ARGS)

# The README's chart and table of figures, from docs/benchmarks.md.
headlines: all
	$(PYTHON) tools/headlines.py

clean:
	rm -rf build build-*/ typescript/dist typescript/native
