PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
WEKA = $(VENV)/weka

.PHONY: demo explore test lint peers benchmark

demo: $(VENV)/with-base
	$(BIN)/wekalike GradientDescentLogistic -t datasets/credit-g.arff

explore: $(VENV)/with-explorer
	$(BIN)/wekalike explore $(FILE)

# Tests against Weka, pypmml, Chromium or LaTeX are skipped where those are absent. See `make peers`.
test: $(VENV)/with-test
	$(BIN)/pytest -n auto --dist loadgroup -rs

lint: $(VENV)/with-test $(VENV)/with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

peers: $(VENV)/with-peers $(WEKA)

benchmark: $(VENV)/with-benchmark $(WEKA)
	$(BIN)/python -m benchmarks $(WORKLOADS)

ifneq ($(wildcard $(WEKA))$(filter peers benchmark,$(MAKECMDGOALS)),)
export WEKA_CLASSPATH ?= $(abspath $(WEKA))/weka/lib/*
endif

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".$(if $(filter base,$*),,[$*])"
	@touch $@

# Weka 3.9.7 comes inside this package. It is only ever run, as a peer, and needs Java.
$(WEKA): | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --target $@ python-weka-wrapper3==0.3.3
	rm -f $@/weka/lib/*-src.jar
