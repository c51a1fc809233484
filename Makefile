PYTHON ?= python3
BIN := .venv/bin

RUN_PACKAGES := python3 python3-venv bubblewrap libseccomp2 gcc g++ libc6-dev mold \
	default-jdk-headless pypy3
# Ubuntu has Chromium only as a snap, so there the tests use Playwright's.
ON_UBUNTU := $(shell grep -si ubuntu /etc/os-release)
TEST_PACKAGES := postgresql $(if $(ON_UBUNTU),,chromium)
# DMOJ is built from source, in an environment of its own.
BENCH_PACKAGES := python3-dev libseccomp-dev
FULL_TEST_PACKAGES := runsc qemu-system-x86 kmod systemd xz-utils zstd \
	nginx openssl prometheus

# bubblewrap's cgroups need root, who must leave no files in the checkout or the user's home.
AS_ROOT := $(if $(filter 0,$(shell id -u)),,sudo --preserve-env --set-home env \
	PYTHONDONTWRITEBYTECODE=1 PLAYWRIGHT_BROWSERS_PATH=$(HOME)/.cache/ms-playwright)
PYTEST := $(AS_ROOT) $(BIN)/pytest $(if $(AS_ROOT),-p no:cacheprovider)
# Tests that time real programs get the machine to themselves.
IN_PROCESS := tests/contract tests/domserver
define run_tests
$(PYTEST) -m "$(1)" --numprocesses auto --maxprocesses 4 $(IN_PROCESS)
$(PYTEST) -m "$(1)" $(addprefix --ignore ,$(IN_PROCESS))
endef

.PHONY: run install install-isolate install-languages install-dev lint test test-full \
	test-languages bench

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

install-languages: install
	@$(BIN)/pip install --quiet --editable '.[languages]'
	@$(BIN)/python contrib/install-languages $(LANGUAGES)

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(call run_tests,not full and not languages)

test-full: install-dev .venv/clients/installed
	@contrib/install-packages $(FULL_TEST_PACKAGES)
	@test -d .venv/guest || tests/guest/unpack-system .venv/guest
	@$(BIN)/pip install --quiet --editable '.[languages]'
	@test -x .venv/seaweedfs/bin/weed || $(BIN)/python contrib/install-seaweedfs .venv/seaweedfs
	$(call run_tests,full and not languages)

test-languages: install-dev install-languages
	$(PYTEST) -m "languages and not full" tests/languages

bench: export JUDGEHOST_LANGUAGES := c,cpp,java,python3,cpython3
bench: install-dev
	@contrib/install-packages $(BENCH_PACKAGES)
	$(AS_ROOT) $(BIN)/python -m contrib.bench $(BENCH)

.venv/installed: setup.py
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Juryroom needs Python 3.11 or newer. Name one: make PYTHON=python3.11")'
	@echo "Installing the Python packages into .venv"
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	$(if $(ON_UBUNTU),$(BIN)/playwright install --with-deps --only-shell chromium)
	touch $@

# Other people's programs, kept apart from our dependencies.
.venv/clients/installed:
	$(PYTHON) -m venv .venv/clients
	.venv/clients/bin/pip install --quiet bapctools==2026.10.0 domjudge-utility==0.0.23
	touch $@
