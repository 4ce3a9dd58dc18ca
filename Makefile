PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-all lint

run: .venv/.run
	$(BIN)/python app.py $(ARGS)

test: .venv/.test
	$(BIN)/pytest -n 2 --dist worksteal -m "not slow" $(ARGS)

test-all: .venv/.test
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/.lint node_modules/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd .typing && ../$(BIN)/lint-imports --config ../pyproject.toml --no-cache
	npx tsc
	npx prettier --check --log-level warn assets/js assets/css tests/js

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Surelens needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --disable-pip-version-check -e .
	touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --disable-pip-version-check --quiet -e '.[$*]'
	touch $@ .venv/.run

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
