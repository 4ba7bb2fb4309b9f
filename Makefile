PYTHON ?= python3
PRESET ?= release
BUILD := $(if $(filter release,$(PRESET)),build,build-$(PRESET))
BIN := .deps/venv/bin
FETCH := $(PYTHON) tools/fetch_deps.py
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

.PHONY: all configure test clean

all: configure
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS)

configure:
	@$(FETCH)
	@test -f $(BUILD)/build.ninja || $(BIN)/cmake --preset $(PRESET) --log-level=WARNING

test: all
	@$(BIN)/cmake --build $(BUILD) --parallel $(JOBS) --target unit_tests
	$(BIN)/ctest --test-dir $(BUILD) --parallel $(JOBS) --output-on-failure
	@$(FETCH) test
	LAKELET_PROGRAM=$(BUILD)/lakelet $(BIN)/pytest -q tests/cli

clean:
	rm -rf build build-*/
