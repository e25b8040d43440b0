"""`benchmarks.gpu` must run on a machine that has little but PyTorch."""

import os
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]
COMPILED = ["torch", "pytorch-lightning", "numpy", "numba", "scipy"]
PURE = ["threadpoolctl", "tqdm"]
EVERY_CASE = """
from benchmarks import gpu

with gpu.generated(gpu.Size(40, 1000, 400, 5, 3500)) as folder:
    for case in gpu.CASES:
        print(gpu.trained(case._replace(settings=case.settings | {"max_epochs": 1}), folder, "cpu"))
"""


def installed_with(name):
    """The top files and folders of a package, and of those that it cannot do without."""
    package = distribution(name)
    tops = {package.locate_file(file.parts[0]) for file in package.files if file.parts[0] != ".."}
    for needed in map(Requirement, package.requires or []):
        if not needed.marker or needed.marker.evaluate({"extra": ""}):
            tops |= installed_with(needed.name)
    return tops


def test_every_case_runs_with_no_other_compiled_package(tmp_path):
    assert all("Root-Is-Purelib: true" in distribution(name).read_text("WHEEL") for name in PURE)
    for top in set().union(*map(installed_with, COMPILED + PURE)):
        (tmp_path / top.name).symlink_to(top)
    ran = subprocess.run(
        [sys.executable, "-S", "-c", EVERY_CASE],
        cwd=ROOT,
        env=os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT / 'src'}"},
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stderr
    assert len(ran.stdout.splitlines()) == 13
