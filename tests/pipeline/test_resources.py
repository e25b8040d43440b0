import os
import threading
from contextlib import ExitStack

import pytest
import torch

from nextword.base.errors import NextwordError
from nextword.pipeline import resources
from tests.pipeline.projects import Project

ONE_NETWORK = """\
corpus: {source: text.txt, tokenized: true}
models: {net: {kind: lbl, dim: 8, max_epochs: 1}}
run: {device: cuda, tracking: false}
"""


@pytest.fixture(autouse=True)
def three_gpus(monkeypatch, tmp_path):
    monkeypatch.setattr(resources, "_gpus", lambda: ["4", "5", "6"])
    monkeypatch.setattr(resources.tempfile, "gettempdir", lambda: str(tmp_path))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,5,6")


def test_no_two_large_jobs_see_the_same_gpu():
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


def test_a_job_that_takes_no_gpu_sees_none_and_waits_for_none():
    with resources.claimed_gpus(3), resources.claimed_gpus(0):
        assert os.environ["CUDA_VISIBLE_DEVICES"] == ""


def test_small_jobs_spread_over_the_free_gpus_and_then_share_them(monkeypatch):
    def wait(seconds):
        raise TimeoutError

    def job(shared):
        running.enter_context(resources.claimed_gpus(1, shared))
        return os.environ["CUDA_VISIBLE_DEVICES"]

    monkeypatch.setattr(resources.time, "sleep", wait)
    with ExitStack() as running:
        assert [job(shared) for shared in (True, False, True)] == ["4", "5", "6"]
        with pytest.raises(TimeoutError):
            job(shared=False)
        assert [job(shared=True) for _ in range(6)] == ["4", "6"] * 3
        with pytest.raises(TimeoutError):
            job(shared=True)
    with ExitStack() as running:
        assert job(shared=False) == "4"


def test_a_gpu_that_does_not_work_stops_only_a_run_that_named_it(tmp_path):
    """The machine lists GPUs that PyTorch cannot use."""
    if torch.cuda.is_available():
        pytest.skip("This machine's GPU works")
    project = Project.new(tmp_path / "project", ONE_NETWORK)
    with pytest.raises(NextwordError, match="'cuda' cannot be used"):
        project.build_here("corpus", "train", gpus=1)
    project.edit("device: cuda", "device: auto")
    project.build_here("train", gpus=1)
    assert project.receipt("data/models/net").exists()


def test_asking_for_more_than_there_are_is_refused():
    with pytest.raises(NextwordError, match="needs 4 GPU"), resources.claimed_gpus(4):
        pass
