import itertools
import os
import subprocess
import sys

import pytest

from nextword.base.errors import NextwordError
from nextword.base.parallel import map_in_processes


@pytest.mark.parametrize("workers", [1, 3])
def test_results_come_in_order_and_little_is_read_ahead(workers):
    endless = itertools.count()
    results = map_in_processes(str, endless, workers)
    assert list(itertools.islice(results, 50)) == [str(n) for n in range(50)]
    results.close()
    assert next(endless) < 70


def test_a_worker_that_dies_is_reported():
    with pytest.raises(NextwordError, match="was killed"):
        list(map_in_processes(os._exit, [1, 1, 1], 2))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a script needs a main guard")
def test_a_script_without_a_main_guard_runs_once(tmp_path):
    (tmp_path / "script.py").write_text(
        "from nextword.base.parallel import map_in_processes\n"
        "print(list(map_in_processes(abs, [-1, -2, -3], 2)))\n"
    )
    assert subprocess.check_output([sys.executable, tmp_path / "script.py"]) == b"[1, 2, 3]\n"
