# Every target sets up what it needs in .venv. Choose the interpreter with `make PYTHON=python3.12 ...`.
PYTHON ?= python3
BIN := .venv/bin
PY := $(BIN)/python
RUNTIME := .venv/runtime.stamp
DEV := .venv/dev.stamp
PROJECT := settings.ini setup.py pyproject.toml
PIP_INSTALL := $(PY) -m pip install --quiet --disable-pip-version-check
OLDEST = $(shell sed -n '/^requirements/,/^book_/p' settings.ini | grep -v '^book_' | grep -o '[^ ]*>=[^ ]*' | sed 's/>=/==/')

# Notebook kernels and Quarto look for `python` on the PATH.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: help demo test lint site test-site test-oldest readme lab face-models export bench studies
.NOTPARALLEL:

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "make %-12s %s\n", $$1, $$2}' Makefile

demo: $(RUNTIME) ## Fit rendered heads, and write the model and its pictures to out/demo
	$(PY) -m dslvm_nb --out out/demo

test: lint face-models ## Lint, types, the notebook-package sync check, every notebook and tests/
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(PY) -m pytest --nbmake -n 2 --dist worksteal --ignore tests/site

lint: $(DEV) ## Lint and types alone
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

site: $(DEV) face-models ## Run every notebook and build the site in _site
	$(PY) site/build.py

test-site: site ## Drive the built site and JupyterLab in Chromium
	$(PY) -m pytest tests/site

test-oldest: face-models ## Run every public call's example with each dependency at its declared minimum
	$(PYTHON) -m venv .tools/oldest
	.tools/oldest/bin/python -m pip install --quiet --disable-pip-version-check pytest $(OLDEST)
	OPENBLAS_NUM_THREADS=1 .tools/oldest/bin/python -m pytest -q tests/test_docstrings.py

readme: $(DEV) face-models ## Run the front page, and write README.md from it
	$(PY) site/readme.py

lab: $(DEV) face-models ## Open the book in JupyterLab, which then saves notebooks without their outputs
	$(BIN)/jupyter lab --config $(CURDIR)/site/lab_config.py nbs

face-models: $(RUNTIME) ## Put the face detector's two files in your cache, from their maker's wheel on PyPI
	$(PY) scripts/face_models.py

# Export alone would leave behind the module of a notebook that was renamed or removed.
export: $(DEV) ## Format the notebooks, clear their outputs, and regenerate dslvm_nb/
	$(BIN)/ruff format
	$(BIN)/nbdev-clean
	find dslvm_nb -name '*.py' -delete
	$(BIN)/nbdev-export

bench: $(DEV) face-models ## Time the package beside its peers
	$(PY) benchmarks/run.py

studies: $(DEV) face-models ## Rerun the comparisons with the papers, on the data in $DSLVM_DATA
	$(PY) -m dslvm_nb.studies.run

$(RUNTIME): $(PROJECT)
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or newer is needed: set PYTHON.")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(PIP_INSTALL) --editable .
	touch $@

$(DEV): $(RUNTIME)
	$(PIP_INSTALL) --editable '.[dev]'
	touch $@
