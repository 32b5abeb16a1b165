# Every target sets up what it needs in its own environment.
PYTHON ?= python3
VENV ?= .venv
# DRAFT=1 gives the site quick, labelled drafts of the tables.
DRAFT ?=
RESULTS = results/.made$(DRAFT)
STUDY = results/.studied$(DRAFT)
BIN = $(VENV)/bin
PIP = $(BIN)/python -m pip install --quiet
SOURCES = pyproject.toml setup.py granular_ref/_kernels.pyx $(wildcard granular_ref/_kernel/*.pxi)

.PHONY: install reproduce study energy test lint docs serve test-site clean

install: $(VENV)/.built

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# The old binary goes first, so that a failed build cannot leave it running.
$(VENV)/.built: $(SOURCES) | $(BIN)/python
	rm -f granular_ref/_kernels.*.so
	$(PIP) --editable ".[cli]"
	@$(BIN)/python -c "from granular_ref.clustering.backend import uses_kernel; uses_kernel('kernel')"
	touch $@

$(VENV)/.extra-%: pyproject.toml | $(VENV)/.built
	$(PIP) --only-deps ".[$*]"
	touch $@

reproduce: install
	rm -f results/.made*
	GRANULAR_REF_DRAFT=$(DRAFT) $(BIN)/python -m reproduce
	touch $(RESULTS)

study: $(RESULTS)
	rm -f results/.studied*
	GRANULAR_REF_DRAFT=$(DRAFT) $(BIN)/python -m reproduce.study
	touch $(STUDY)

energy: install
	$(BIN)/python -c "from granular_ref import datasets; datasets.load('energy', download=True)"

test: install $(VENV)/.extra-dev
	$(BIN)/python -m pytest -q -n auto

lint: $(VENV)/.extra-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

$(RESULTS): $(shell find granular_ref reproduce -name '*.py') | install
	$(MAKE) reproduce

$(STUDY): $(RESULTS)
	$(MAKE) study

node_modules/katex: package.json
	npm install --no-package-lock --no-audit --no-fund
	touch $@

docs: $(VENV)/.extra-docs node_modules/katex $(RESULTS) $(STUDY)
	$(BIN)/python -m docsite
	$(BIN)/python -m mkdocs build --strict
	node docsite/render_maths.mjs site

serve: docs
	$(BIN)/python -m http.server --bind 127.0.0.1 --directory site 8000

test-site: docs $(VENV)/.extra-dev
	$(BIN)/python -m pytest -q -n auto tests/site/test_browser.py tests/site/test_names.py tests/site/test_report.py

# The peers pin NumPy against each other, so they get an environment of their own.
.venv-peers/.peers: $(SOURCES) benchmarks/requirements.txt benchmarks/peers.txt
	$(MAKE) install VENV=.venv-peers
	.venv-peers/bin/python -m pip install --quiet -r benchmarks/requirements.txt
	.venv-peers/bin/python -m pip install --quiet --no-deps -r benchmarks/peers.txt
	touch $@

# CatBoost has no build for Python 3.15, so it runs in a process of its own.
.venv-catboost/.built:
	python3.14 -m venv .venv-catboost
	.venv-catboost/bin/python -m pip install --quiet catboost scikit-learn
	touch $@

benchmark-accuracy: .venv-catboost/.built

benchmark-%: .venv-peers/.peers
	.venv-peers/bin/python -m benchmarks.$* $(ARGS)

clean:
	rm -rf .venv .venv-peers .venv-catboost build dist results site docs/generated node_modules granular_ref/_kernels.*.so
