import itertools
import os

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
