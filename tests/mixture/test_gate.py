import numpy as np
import pytest

from nextword.mixture.gate import fit_gate


def test_recovers_the_weights_that_made_the_data():
    random = np.random.default_rng(0)
    sources = np.array([[0.8, 0.15, 0.05], [0.05, 0.15, 0.8]])
    features = random.integers(2, size=(20_000, 1))
    from_second = random.random(len(features)) < np.array([0.2, 0.9])[features[:, 0]]
    words = (random.random((len(features), 1)) > sources.cumsum(1)[from_second * 1]).sum(1)
    gate = fit_gate(sources[:, words].T, features, np.ones((len(words), 2), bool))
    weights = gate.weights(np.array([[0], [1], [1]]), np.array([[1, 1], [1, 1], [1, 0]], bool))
    assert weights[:, 1] == pytest.approx([0.2, 0.9, 0], abs=0.02)
