PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-browser lint pins shopify-schema

demo: .venv/.installed
	$(BIN)/auto-csr demo

test: .venv/.installed-dev
	$(BIN)/pytest -q -n 2

test-browser: .venv/.installed-dev
	$(BIN)/pytest -q -m browser tests/console

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

shopify-schema: .cache/admin_2026-10.json.gz

# Shopify's published schema, which tests/shop/test_schema.py checks our operations against.
.cache/admin_2026-10.json.gz:
	mkdir -p .cache
	cd .cache && npm pack --loglevel=error @shopify/dev-mcp@1.16.0
	tar -xzOf .cache/shopify-dev-mcp-1.16.0.tgz package/dist/data/$(@F) > $@.part
	rm .cache/shopify-dev-mcp-1.16.0.tgz
	mv $@.part $@

PIN := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate pyproject.toml

pins: .venv/.installed-dev
	$(PIN) --extra dev -o dev-requirements.txt
	$(PIN) --constraint dev-requirements.txt -o requirements.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.installed-dev: dev-requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r dev-requirements.txt -e .
	touch $@ .venv/.installed

# EMAILS=2000 is the full soak.
EMAILS ?= 60
.PHONY: soak
soak: .venv/.installed-dev
	$(BIN)/pytest -q -m slow tests/failures
	$(BIN)/python -m tests.failures.soak $(EMAILS)
