import numpy as np
import pytest

from nextword.store.runtime import Runtime
from nextword.verbs.evaluate import evaluate
from nextword.verbs.train import train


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
