import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
from nextword.base.kernels import kernel

@kernel
def repeat(value, times):
    return np.zeros(times) + value

print(repeat(2, 3).sum(), "numba.np.linalg" in sys.modules)
"""


def test_a_cached_kernel_runs_without_setting_up_the_compiler(tmp_path):
    (path := tmp_path / "program.py").write_text(PROGRAM)
    runs = [subprocess.check_output([sys.executable, path], text=True) for _ in range(2)]
    assert runs == ["6.0 True\n", "6.0 False\n"]
