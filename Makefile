PYTHON ?= python3
BIN := .venv/bin
# Without npm, the tests that need axe-core skip.
AXE := $(if $(shell command -v npm),node_modules/.installed)
export X
# Every job is a new process, which would otherwise compile all that it imports again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test test-quick test-all lint tools

run: .venv/.run
	$(BIN)/python app.py $(ARGS)

test: .venv/.tools $(AXE)
	$(BIN)/pytest -n 2 --dist worksteal $(ARGS)

test-quick: .venv/.tools
	$(BIN)/pytest -n 2 --dist worksteal -m "not browser and not processes" $(ARGS)

test-all: test

tools: .venv/.tools node_modules/.installed

lint: tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	cd .typing && ../$(BIN)/lint-imports --no-cache ../pyproject.toml
	npx tsc
	npx prettier --check --log-level warn assets/js assets/css tests/js

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "Surelens needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --disable-pip-version-check -e .
	touch $@

# Of all that is installed, a small part is ever imported, so compiling the rest would only take time.
.venv/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --disable-pip-version-check --quiet --no-compile -e '.[test,lint]'
	touch $@ .venv/.run

node_modules/.installed: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@
