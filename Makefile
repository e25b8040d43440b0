PYTHON ?= python3
INSTALLED := .venv/.installed
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: pipeline install test lint constraints

# Ends with reports/index.html and reports/metrics.json.
pipeline: $(INSTALLED)
	.venv/bin/snakemake

install: $(INSTALLED)

test: $(INSTALLED)
	.venv/bin/pytest -n 2 --dist worksteal

lint: $(INSTALLED)
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/mypy
	.venv/bin/lint-imports

# Pins the versions that .venv holds now. A local suffix, such as +cpu, is not on PyPI.
constraints:
	.venv/bin/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

$(INSTALLED): pyproject.toml constraints.txt
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
