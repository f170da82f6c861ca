PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
READY := .venv/.installed
COMPILED := .venv/.compiled
BASELINES := .venv-bench/.installed

.PHONY: demo install test lint bench kafka constraints

demo: $(COMPILED)  ## Train on a simulated match and play another one live
	$(BIN)/backcourt demo

install: $(COMPILED)  ## Install into .venv, and compile for this computer

test: $(COMPILED)  ## Run the tests on every core
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --dist loadfile --no-loadscope-reorder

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

# Training on a few minutes of play compiles what `analyze`, `train` and the servers need.
$(COMPILED): $(READY)
	@echo "Compiling for this computer, which takes about half a minute."
	@$(BIN)/python -m compileall -q backcourt models offline stream
	@rm -rf .venv/sample
	@$(BIN)/backcourt simulate .venv/sample --minutes 10 > /dev/null
	@$(BIN)/backcourt train .venv/sample/match-* --out .venv/sample/model > /dev/null
	@rm -r .venv/sample
	touch $@

$(BASELINES): benchmarks/requirements.txt
	$(PYTHON) -m venv --clear .venv-bench
	.venv-bench/bin/pip install --quiet --requirement $<
	@# floodlight does not declare this Python yet, but its Kinexon reader runs on it.
	.venv-bench/bin/pip install --quiet --no-deps --ignore-requires-python floodlight==1.2.0
	touch $@
