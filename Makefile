PYTHON ?= python$(shell cat .python-version)
export PATH := $(CURDIR)/.venv/bin:$(PATH)

PIP := .venv/bin/pip install --quiet --constraint constraints.txt --only-binary :all:
# These three are published only as source, which is pure Python.
INSTALL := $(PIP) --no-binary antlr4-python3-runtime,connection-pool,pymeeus --editable
# OpenCC has no wheels for 3.15.
SUPPORTED := import platform, sys, sysconfig; \
    threaded = " (free-threaded)" * bool(sysconfig.get_config_var("Py_GIL_DISABLED")); \
    name = "%s %d.%d%s" % ((platform.python_implementation(),) + sys.version_info[:2] + (threaded,)); \
    sys.exit(None if name in ("CPython 3.13", "CPython 3.14") else \
    "nextword needs CPython 3.14 or 3.13, and %s is %s. " % (sys.executable, name) + \
    "Remove .venv if there is one, and name another: make PYTHON=/path/to/python3.14")

.PHONY: pipeline install install-slurm test lint constraints

# Ends with reports/index.html and reports/metrics.json.
pipeline: install
	.venv/bin/snakemake

install: .venv/.installed

install-slurm: .venv/.installed-slurm

test: .venv/.installed-test
	.venv/bin/pytest -n 2 --dist worksteal

lint: .venv/.installed-lint
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/snakefmt --check Snakefile workflow
	.venv/bin/mypy
	.venv/bin/lint-imports

# Pins the versions that .venv holds now. A local suffix, such as +cpu, is not on PyPI.
constraints: .venv/.installed-dev .venv/.installed-benchmarks
	.venv/bin/pip freeze --exclude-editable | sed 's/+.*//' > constraints.txt

# gensim and immutables have no wheels for 3.14, so there it takes those for 3.13. immutables then
# runs as pure Python. gensim cannot be imported, but gives the default input and the word sets.
.venv/.installed: pyproject.toml constraints.txt
	@test -x .venv/bin/pip || command -v $(PYTHON) >/dev/null || { echo "nextword needs CPython \
	3.14 or 3.13, and there is no $(PYTHON). Name one: make PYTHON=/path/to/python3.14" >&2; exit 1; }
	@$(if $(wildcard .venv/bin/pip),.venv/bin/python,$(PYTHON)) -c '$(SUPPORTED)'
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@test ! -d .venv/lib/python3.14 || $(PIP) --python-version 3.13 --no-deps --upgrade \
		--target .venv/lib/python3.14/site-packages gensim immutables
	$(INSTALL) .
	.venv/bin/python -m compileall -q src
	touch $@

# Adds the extra of that name in pyproject.toml.
.venv/.installed-%: .venv/.installed
	$(INSTALL) '.[$*]'
	touch $@
