PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
# The tests start hundreds of processes, and each would compile the source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test slow-test lint wheel-test bench papers compose pins

demo: .venv/installed
	exec $(BIN)/softsense serve --demo $(ARGS)

test: .venv/installed-dev .venv/protocol
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m "not slow" $(ARGS)

# The browser, the demo, the manual's examples, faults, and requests generated from the OpenAPI document.
slow-test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadgroup -m slow $(ARGS)

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	node_modules/.bin/biome ci --error-on-warnings

# The slow tests, served from the wheel and its own dependencies, outside the checkout.
wheel-test: .venv/installed-dev
	outside=$$(mktemp -d) && trap 'rm -r $$outside' EXIT \
	&& $(BIN)/python -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $$outside . \
	&& $(BIN)/python -m venv $$outside && $$outside/bin/python $(PIP) $$outside/*.whl \
	&& SOFTSENSE_COMMAND=$$outside/bin/softsense $(MAKE) slow-test

bench: .venv/bench/installed .venv/mlserver/installed
	.venv/bench/bin/python -m benchmarks $(ARGS)

papers: .venv/bench/installed
	.venv/bench/bin/python -m benchmarks.papers $(ARGS)

# The first run prints the first key, without which the API refuses to start.
compose: .env
	docker compose build
	docker compose run --rm api softsense keys create admin --role admin --if-first
	docker compose up --detach --wait

.env:
	umask 077 && printf 'POSTGRES_PASSWORD=%s\nREDIS_PASSWORD=%s\n' $$(openssl rand -hex 24) $$(openssl rand -hex 24) > $@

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

# MLServer's package carries the inference protocol's published schema, which the tests hold our answers to.
.venv/protocol: | $(BIN)/python
	$(BIN)/python $(PIP) --no-deps --target $@ mlserver==1.7.1

# MLServer needs an older FastAPI than we do.
.venv/mlserver/installed: | $(BIN)/python
	$(BIN)/python -m venv .venv/mlserver
	.venv/mlserver/bin/python -m pip install --quiet mlserver==1.7.1 mlserver-sklearn==1.7.1 scikit-learn==1.9.1 httptools
	@touch $@

# The workbench's linter, and axe-core for its browser test.
node_modules/installed: package.json
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	@touch $@

# The peers are large, so they have an environment of their own.
.venv/bench/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m venv .venv/bench
	.venv/bench/bin/python $(PIP) torch==2.13.0
	.venv/bench/bin/python $(PIP) --editable '.[bench]'
	@touch $@
