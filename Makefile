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

PIN_LINUX := $(BIN)/uv pip compile --quiet --no-header --no-annotate --python-platform x86_64-manylinux_2_34 \
	--constraint dev-requirements.txt

pins: .venv/.installed-dev
	$(PIN) --extra dev --extra deploy -o dev-requirements.txt
	$(PIN) --constraint dev-requirements.txt -o requirements.txt
	for name in poller agent console; do \
		$(PIN_LINUX) --python-version 3.13 --group $$name -o infra/pins/$$name.txt || exit; done
	$(PIN_LINUX) --python-version 3.12 --group model --no-deps -o infra/pins/model.txt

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
soak: .venv/.installed-dev .cache/ministack/.installed
	$(BIN)/pytest -q -m slow tests/failures
	$(BIN)/python -m tests.failures.soak $(EMAILS)

.PHONY: rehearse lint-infra

# Deploys from a wheel to stand-ins for AWS, and runs mail through what was deployed.
rehearse: .venv/.installed-dev .cache/ministack/.installed .cache/image/.installed
	rm -rf .cache/wheel
	$(BIN)/python -m pip install --quiet --no-deps --target .cache/wheel .
	$(BIN)/pytest -x -v --tb=short --basetemp .cache/rehearsal tests/deploy/rehearsal.py

lint-infra: .venv/.installed-dev .cache/linters/.installed
	$(BIN)/cfn-lint infra/*.yaml
	PATH=".cache/linters/bin:$$PATH" actionlint
	.cache/linters/bin/shellcheck csr_agent/post-test-email.sh
	.cache/linters/node_modules/.bin/dockerfile-utils lint Dockerfile
	.cache/linters/bin/docker-compose config --quiet

.cache/linters/.installed:
	micromamba create -q -y -p $(CURDIR)/$(@D) -c conda-forge actionlint=1.7 docker-compose=5 shellcheck=0.11
	npm install --loglevel=error --prefix $(@D) dockerfile-utils@0.16.3
	touch $@

# ministack runs each Lambda with its own interpreter.
.cache/ministack/.installed: .cache/python3.13/bin/python
	$< -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet ministack==1.5.33
	touch $@

# The little of SageMaker's image that the model archive counts on.
.cache/image/.installed: .cache/python3.12/bin/python
	$< -m venv --clear $(@D)
	$(@D)/bin/pip install --quiet sagemaker-pytorch-inference==2.0.25 numpy==1.26.4 scipy==1.13.1
	touch $@

.cache/python3.12/bin/python .cache/python3.13/bin/python: .cache/python%/bin/python:
	python$* -m venv .cache/python$* 2>/dev/null || \
		micromamba create -q -y -p $(CURDIR)/.cache/python$* -c conda-forge python=$*

.PHONY: test-install bench

# Runs the demo outside the checkout, from a wheel and from the last commit.
test-install: .venv/.installed-dev
	$(BIN)/pytest -q -m slow tests/commands

BASELINE_PYTHON ?= .cache/baseline/bin/python
bench: .venv/.installed-dev $(BASELINE_PYTHON)
	$(BIN)/python -m benchmarks --baseline-python $(BASELINE_PYTHON)

.cache/baseline/bin/python:
	$(PYTHON) -m venv .cache/baseline
	$@ -m pip install --quiet ".[baseline]" || { rm -r .cache/baseline; exit 1; }

.PHONY: tune test-tuning

# Remakes the two shipped tunings, in an hour or more. `auto-csr categorizer train` then remakes the heads.
tune: .cache/tuning/.installed
	$(<D)/bin/python -m tuning.encoder
	$(<D)/bin/python -m tuning.ranker

test-tuning: .cache/tuning/.installed
	$(<D)/bin/python -m pytest -q --noconftest tests/tuning

.cache/tuning/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r requirements.txt -e ".[tuning]" pytest
	touch $@
