import numpy as np
import pytest

from nextword.mixture.gate import fit_gate

SOURCES = np.array([[0.8, 0.15, 0.05], [0.05, 0.15, 0.8]])
TOKENS = 20_000


def fitted(features, signals, chances_of_second):
    random = np.random.default_rng(0)
    from_second = random.random(TOKENS) < chances_of_second
    words = (random.random((TOKENS, 1)) > SOURCES.cumsum(1)[from_second * 1]).sum(1)
    return fit_gate(SOURCES[:, words].T, features, np.ones((TOKENS, 2), bool), signals)


def test_recovers_the_weights_that_made_the_data():
    features = np.random.default_rng(1).integers(2, size=(TOKENS, 1))
    gate = fitted(features, np.empty((TOKENS, 0), np.float32), np.array([0.2, 0.9])[features[:, 0]])
    able = np.array([[1, 1], [1, 1], [1, 0]], bool)
    weights = gate.weights(np.array([[0], [1], [1]]), able, np.zeros((3, 2)))
    assert weights[:, 1] == pytest.approx([0.2, 0.9, 0], abs=0.02)


def test_recovers_the_slope_of_a_signal_and_ignores_noise():
    signals = np.random.default_rng(1).normal(0, 5, (TOKENS, 2)).astype(np.float32)
    gate = fitted(np.zeros((TOKENS, 1), int), signals, 1 / (1 + np.exp(-0.3 * signals[:, 0])))
    assert gate.slopes[:, 1] - gate.slopes[:, 0] == pytest.approx([0.3, 0], abs=0.02)
