PYTHON ?= python3.11
# The address of an index with CPU builds of torch, if pip knows none. See docs/running.md.
TORCH_INDEX ?=
BIN := .venv/bin
OLDEST := .venv/oldest
# Most tests keep one core busy. A file stays on one worker, as its tests may share a server.
PYTEST := OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile
PIP := $(BIN)/python -m pip install --quiet

# On Linux, torch's usual build brings 3 GB of CUDA libraries, which only an NVIDIA GPU can use.
ifeq ($(shell uname -s)$(shell command -v nvidia-smi),Linux)
CPU_TORCH := $(shell grep '^torch==' requirements.txt)+cpu
endif

.PHONY: setup run test quick lint oldest

setup: .venv/.installed

.venv/.installed: requirements.txt requirements-dev.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
ifneq ($(and $(CPU_TORCH),$(TORCH_INDEX)),)
	$(PIP) --no-deps --index-url '$(TORCH_INDEX)' '$(CPU_TORCH)'
else ifdef CPU_TORCH
	@$(PIP) --no-deps '$(CPU_TORCH)' 2>/dev/null || echo "pip knows no CPU build of torch, so it takes" \
	  "one with 3 GB of CUDA libraries. To avoid that, stop and set TORCH_INDEX (docs/running.md)."
endif
	$(PIP) -r requirements.txt -r requirements-dev.txt
	$(PIP) --no-deps --editable .
	touch $@

run: setup
	$(BIN)/python app.py

test: setup
	$(PYTEST)

quick: lint
	$(PYTEST) -m "not slow"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Several gigabytes, as the oldest torch comes with CUDA's libraries.
oldest: setup
	$(PIP) uv
	$(BIN)/uv venv --quiet --clear --seed --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable '.[dev]'
	$(OLDEST)/bin/python -m pytest tests/scoring tests/leaderboard/cli
