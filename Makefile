PYTHON ?= python3
BIN := .venv/bin

RUN_PACKAGES := python3 python3-venv bubblewrap libseccomp2 gcc g++ libc6-dev \
	default-jdk-headless pypy3
TEST_PACKAGES := git postgresql chromium
FULL_TEST_PACKAGES :=

.PHONY: run install install-isolate install-dev lint test test-full

run: install
	@exec $(BIN)/domserver demo

install:
	@contrib/install-packages $(RUN_PACKAGES)
	@$(MAKE) --no-print-directory --silent .venv/installed

install-dev: install
	@contrib/install-packages $(TEST_PACKAGES)
	@$(MAKE) --no-print-directory --silent .venv/installed-dev

install-isolate:
	@contrib/install-isolate

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest -m "not full"

test-full: install-dev
	@contrib/install-packages $(FULL_TEST_PACKAGES)
	$(BIN)/pytest -m full

.venv/installed: setup.py
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Juryroom needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	@echo "Installing the Python packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
