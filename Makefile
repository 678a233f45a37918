PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet --constraint constraints.txt

FROM ?= examples
Q ?= why not unroll loops by default?
# Through the environment, so that quotes in a question or spaces in a path need no care.
export FROM Q

.PHONY: demo test docs clean

demo: $(VENV)/.installed
	@if [ ! -e demo.db ] || [ "$$($(BIN)/reviewkb correct --db demo.db --json)" = "[]" ]; \
	then rm -f demo.db demo.db-wal demo.db-shm; else echo "demo.db may hold corrections, so it is kept and added to."; fi
	-$(BIN)/reviewkb ingest --db demo.db -- "$$FROM"
	$(BIN)/reviewkb search --db demo.db -n 3 -- "$$Q"
	@echo "To browse it: $(BIN)/reviewkb serve --db demo.db"

test: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses 2

docs: $(VENV)/.installed
	$(BIN)/python -m tools.command_reference

clean:
	rm -rf $(VENV)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable ".[dev]"
	@touch $@ $(VENV)/.installed
