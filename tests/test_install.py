"""What `make` installs, and on which Pythons."""

import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


@pytest.fixture
def make(tmp_path):
    for name in (".python-version", "Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    return lambda *words: subprocess.run(
        ["make", *words], cwd=tmp_path, capture_output=True, text=True
    )


@pytest.mark.parametrize("minor", [12, 15])
def test_an_unsupported_python_is_told_so_before_anything_is_installed(make, tmp_path, minor):
    (tmp_path / "python").write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = (3, {minor}, 0)\nexec(sys.argv[2])\n"
    )
    (tmp_path / "python").chmod(0o755)
    done = make("PYTHON=./python")
    assert done.returncode
    assert re.search(rf"needs CPython 3\.14 or 3\.13, and .* is CPython 3\.{minor}\.", done.stderr)
    assert not (tmp_path / ".venv").exists()


def test_a_missing_python_is_named(make, tmp_path):
    done = make("PYTHON=python2.9")
    assert done.returncode
    assert "needs CPython 3.14 or 3.13, and there is no python2.9" in done.stderr
    assert not (tmp_path / ".venv").exists()


def test_the_pipeline_installs_from_wheels_and_takes_no_extra(make):
    installs = [line for line in make("--dry-run").stdout.splitlines() if "pip install" in line]
    assert installs[-1].endswith("--editable .")
    assert all("--only-binary :all:" in line for line in installs)


def test_every_requirement_is_pinned_to_a_version_that_it_allows():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (line.partition("==") for line in (ROOT / "constraints.txt").read_text().splitlines())
    pins = {canonicalize_name(name): version for name, _, version in lines}
    pins["nextword"] = project["version"]
    for group in (project["dependencies"], *project["optional-dependencies"].values()):
        for needed in map(Requirement, group):
            assert pins[canonicalize_name(needed.name)] in needed.specifier, needed
