import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import nextword

PROGRAM = """\
import nextword.ngram.estimate
from nextword.base.kernels import kernel

print(kernel(lambda x: 2 * x)(21))
"""


@pytest.mark.parametrize("has_home", [True, False])
def test_an_install_that_cannot_be_written_to_works(tmp_path, has_home):
    install, home = tmp_path / "install", tmp_path / "home"
    compiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(nextword.__file__).parent, install / "nextword", ignore=compiled)
    (install / "program.py").write_text(PROGRAM)
    # A file in a folder's place stops root too, which a mode does not.
    for folder in list(install.glob("**/")):
        (folder / "__pycache__").touch()
    home.mkdir() if has_home else home.touch()
    env = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    command = [sys.executable, install / "program.py"]
    done = subprocess.run(command, env=env | {"HOME": str(home)}, capture_output=True, text=True)
    assert done.stdout == "42\n", done.stderr
    assert done.stderr.count("NUMBA_CACHE_DIR") == (not has_home)
    assert any(tmp_path.rglob("*.nbi")) == has_home
