import multiprocessing
from functools import partial

import numpy as np
import pytest
import torch

from nextword.base.errors import NextwordError
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.training.processes import run_ranks
from nextword.verbs.evaluate import evaluate
from nextword.verbs.train import train
from tests.training.learners import assert_alike, weights
from tests.training.ranks import fail_on_rank_1, train_all

CPU = Runtime(1, "cpu")


def test_two_processes_train_one_model_as_good_as_one_does(tiny_corpus, tmp_path):
    settings, points, scores = {"dim": 16, "context": 3, "max_epochs": 6}, [], []
    for devices in (1, 2):
        runtime, out = Runtime(1, "cpu", devices=devices), tmp_path / str(devices)
        model = train("lbl", tiny_corpus, out, settings, runtime, logger=points.append)
        scores.append(evaluate(out, tiny_corpus, "test", runtime)["perplexity"])
    assert scores[1] == pytest.approx(scores[0], rel=0.03)
    assert {path.name for path in tmp_path.iterdir()} == {"1", "2"}
    steps = [point["step"] for point in model.json("curve")]
    assert np.array_equal([point["step"] for point in points][-len(steps) :], steps)


def test_two_processes_train_every_kind_as_one_does(variants, tmp_path, subtests):
    run_ranks(["cpu", "cpu"], partial(train_all, variants, tmp_path), None)
    for name, variant in variants.items():
        with subtests.test(name):
            first, second = (open_result(tmp_path / f"{name}-{rank}") for rank in range(2))
            torch.testing.assert_close(weights(first), weights(second), rtol=0, atol=0)
            alone = variant.certain().train(tmp_path / f"{name}-alone", CPU)
            if "entities" in alone.details:  # each process draws candidates of its own
                losses = [model.json("curve")[-1]["train_loss"] for model in (first, alone)]
                assert losses[0] == pytest.approx(losses[1], rel=0.1)
            else:
                assert_alike(first, alone, variant.tolerance)


@pytest.mark.parametrize(
    ("killed", "message"), [(False, "^Training diverged by step 7"), (True, "2 of 2 died")]
)
def test_a_failed_process_ends_one_that_would_wait_for_ever(killed, message):
    with pytest.raises(NextwordError, match=message):
        run_ranks(["cpu", "cpu"], partial(fail_on_rank_1, killed), None)
    assert not multiprocessing.active_children()
