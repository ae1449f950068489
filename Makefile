PYTHON ?= python3
BIN := .venv/bin
LOWEST ?= .venv-lowest
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: run test chromium elan test-train test-lowest quick bench lint format docs pins

run: .venv/installed  ## Run this checkout's own workspace
	$(BIN)/proofmill run

test: lint chromium elan  ## Every check and test
	$(BIN)/pytest -n 2 --dist loadfile

chromium:  ## The report's browser tests need it, and skip without. Only root in CI installs it
	@if [ -n "$$CI" ] && [ "$$(id -u)" = 0 ] && ! command -v chromium > /dev/null; then \
		apt-get update -qq && apt-get install -qq --no-install-recommends chromium; fi

# It is unpacked and not installed, since its /usr/bin/lean would be every other test's Lean.
elan: | $(BIN)/python  ## The tests with the real elan need it, and skip without. Only root in CI fetches it
	@if [ -n "$$CI" ] && [ "$$(id -u)" = 0 ] && ! command -v elan > /dev/null && [ ! -d .venv/elan ]; then \
		apt-get update -qq && apt-get install -qq --no-install-recommends libcurl3-gnutls && \
		cd .venv && apt-get download -qq elan && dpkg -x elan_*.deb elan && rm elan_*.deb; fi

test-train: .venv/installed-train  ## Really train and serve a model; this installs torch
	$(BIN)/pytest -m train

# docs/reference follows the pinned Typer's wording, so it is not compared here.
test-lowest:  ## The quick tests and a few real runs, on the lowest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip install --quiet -p $(LOWEST) --resolution lowest-direct -e '.[dask]'
	$(LOWEST)/bin/uv pip freeze --quiet -p $(LOWEST) --exclude-editable > $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install --quiet -p $(LOWEST) -c $(LOWEST)/lowest.txt -e '.[dev]'
	$(LOWEST)/bin/pytest -n 2 -q -m "not slow" -k "not references_are_current"
	$(LOWEST)/bin/pytest -q tests/toolchain/test_import_path.py tests/toolchain/test_prefect_database.py

quick: .venv/installed-dev  ## The tests that start no service, with some whole pipelines
	$(BIN)/pytest -n 2 -q -m "not slow"

bench: .venv/installed-dev .venv-peers/installed  ## Speed beside the peers; ARGS=--help lists options
	@$(BIN)/python -m benchmarks $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/sqlfluff lint sql
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format .

docs: .venv/installed  ## Write docs/reference/ from the code
	$(BIN)/python -m scripts.references

pins: .venv/installed-train  ## Write the installed versions to constraints.txt
	$(BIN)/python -m pip freeze --all --exclude pip --exclude-editable | sed 's/+.*//' > constraints.txt

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Proofmill needs Python 3.11 or later. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Proofmill into .venv (a minute or two the first time)"
	@$(INSTALL) -e .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Proofmill and its checks into .venv"
	@$(INSTALL) -e '.[dev]'
	@touch $@ .venv/installed

.venv/installed-train: .venv/installed-dev
	@echo "Installing the training libraries into .venv"
	@$(INSTALL) -e '.[dev,train]'
	@touch $@

.venv-peers/installed: benchmarks/peers/requirements.txt | $(BIN)/python
	@echo "Installing the benchmarks' peers into .venv-peers"
	@$(BIN)/python -m venv --clear .venv-peers
	@.venv-peers/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	@touch $@
