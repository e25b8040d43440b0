import numpy as np
import pytest
from sklearn import metrics

from nextword.metrics import verdicts


def test_measures_equal_scikit_learns():
    random = np.random.default_rng(0)
    said = random.random(20_000)
    true = random.random(20_000) < said
    found = verdicts.agreement(said > 0.5, true) | verdicts.calibration(said, true)
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(true, said > 0.5))
    assert found["f1"] == pytest.approx(metrics.f1_score(true, said > 0.5))
    assert found["brier"] == pytest.approx(metrics.brier_score_loss(true, said))
    assert found["calibration_error"] < 0.02
    overconfident = verdicts.calibration(said.round(), true)["calibration_error"]
    assert overconfident == pytest.approx(0.25, abs=0.02)


def test_each_relation_with_enough_triples_has_its_own_threshold():
    scores, relations = np.arange(42.0), np.repeat([0, 1, 2], [20, 20, 2])
    true = np.where(relations == 0, scores > 14, scores > 22)
    assert verdicts.thresholds(scores, true, relations, 4).tolist() == [14.5, 22.5, 14.5, 14.5]
