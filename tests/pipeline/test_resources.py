import os
import threading

import pytest

from nextword.base.errors import NextwordError
from nextword.pipeline import resources


@pytest.fixture(autouse=True)
def three_gpus(monkeypatch, tmp_path):
    monkeypatch.setattr(resources, "_gpus", lambda: ["4", "5", "6"])
    monkeypatch.setattr(resources.tempfile, "gettempdir", lambda: str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")


def test_no_two_jobs_see_the_same_gpu():
    seen = []

    def job(count):
        with resources.claimed_gpus(count):
            seen.append(os.environ["CUDA_VISIBLE_DEVICES"])

    with resources.claimed_gpus(2):
        job(1)
        job(0)
        waiting = threading.Thread(target=job, args=[2])
        waiting.start()
        waiting.join(0.2)
        assert seen == ["6", ""]
    waiting.join()
    assert seen[-1] == "4,5"


def test_asking_for_more_than_there_are_is_refused():
    with pytest.raises(NextwordError, match="needs 4 GPU"), resources.claimed_gpus(4):
        pass
