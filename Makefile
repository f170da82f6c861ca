PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.installed
BASELINES := .venv-bench/.installed

.PHONY: demo test lint bench kafka constraints

demo: $(READY)  ## Train on simulated matches and play another one live
	$(BIN)/backcourt demo

test: $(READY)  ## Run the tests
	$(BIN)/pytest

lint: $(READY)  ## Check style, types and the direction of imports
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY) $(BASELINES)  ## Measure speed beside baselines; ARGS="live --live-seconds 600"
	@$(BIN)/python -m benchmarks $(ARGS)

kafka: $(READY)  ## Run one Apache Kafka node on 127.0.0.1:9092 (needs Java 25 and Maven)
	$(BIN)/python -m tests.broker

constraints: $(READY)  ## Lock the versions that are installed
	$(BIN)/pip freeze --exclude-editable > constraints.txt

$(READY): pyproject.toml constraints.txt .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@

$(BASELINES): benchmarks/requirements.txt
	$(PYTHON) -m venv --clear .venv-bench
	.venv-bench/bin/pip install --quiet --requirement $<
	@# floodlight does not declare this Python yet, but its Kinexon reader runs on it.
	.venv-bench/bin/pip install --quiet --no-deps --ignore-requires-python floodlight==1.2.0
	touch $@
