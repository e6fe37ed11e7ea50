PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint bench papers pins

demo: .venv/installed
	exec $(BIN)/softsense serve --demo $(ARGS)

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/bench/installed
	.venv/bench/bin/python -m benchmarks $(ARGS)

papers: .venv/bench/installed
	.venv/bench/bin/python -m benchmarks.papers $(ARGS)

# Rewrites constraints.txt with the newest versions that pyproject.toml allows.
pins:
	$(PYTHON) -m venv --clear .venv/pins
	.venv/pins/bin/python -m pip install --quiet --editable '.[dev]'
	.venv/pins/bin/python -m pip freeze --exclude-editable > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Softsense needs Python 3.11 or newer: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python $(PIP) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python $(PIP) --editable '.[dev]'
	@touch $@ .venv/installed

# The peers are large, so they have an environment of their own.
.venv/bench/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m venv .venv/bench
	.venv/bench/bin/python $(PIP) torch==2.13.0
	.venv/bench/bin/python $(PIP) --editable '.[bench]'
	@touch $@
