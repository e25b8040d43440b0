import numpy as np
import pytest
from scipy.special import expit

from nextword.neural.trees.learned import learned_tree, split_odds
from nextword.neural.trees.settings import Settings
from nextword.neural.trees.tree import Tree
from tests.neural.trees.shapes import codes, zipf


def learn(features, **settings):
    counts, random = np.ones(len(features), np.int64), np.random.default_rng(0)
    return Tree.of(learned_tree(np.float32(features), counts, Settings(**settings), random))


def sides(tree):
    """The words to the left of the root, and to its right, with word 0's side first."""
    halves = [{word for word, path in codes(tree) if path[0][1] == side} for side in (0, 1)]
    return sorted(halves, key=lambda half: 0 not in half)


def test_a_split_is_plain_em():
    random = np.random.default_rng(0)
    points, weights, start = random.normal(size=(40, 5)), zipf(40) + 0.1, random.random(40)
    shares = start
    for _ in range(10):
        masses = np.stack([1 - shares, shares]) * weights
        means = masses @ points / masses.sum(1, keepdims=True)
        distances = ((points - means[:, None]) ** 2).sum(2)
        variance = (masses * distances).sum() / (weights.sum() * 5)
        odds = (distances[0] - distances[1]) / (2 * variance)
        shares = expit(odds)
    assert split_odds(np.float32(points), weights, start) == pytest.approx(odds, rel=1e-3, abs=1e-3)


def test_the_rules_differ_on_clusters_of_unequal_size():
    features = np.random.default_rng(0).normal(size=(40, 16))
    features[:10] += 5
    assert sides(learn(features)) == [set(range(10)), set(range(10, 40))]
    first, second = sides(learn(features, rule="balanced"))
    assert first > set(range(10)) and len(first) == len(second) == 20


def test_epsilon_sends_a_word_between_clusters_both_ways():
    features = np.zeros((41, 8))
    features[:40] = np.random.default_rng(0).normal(size=(20, 8)).repeat(2, 0) + 3
    features[1:40:2] *= -1
    first, second = sides(learn(features, epsilon=0.49))
    assert first & second == {40}


def test_the_widest_epsilon_keeps_the_tree_bounded():
    tree = learn(np.random.default_rng(0).normal(size=(1000, 2)), epsilon=0.499)
    assert 1000 < tree.nodes + 1 <= 4000


@pytest.mark.parametrize(
    "features", [np.zeros((300, 4)), np.ones((300, 1)) * 1.2 ** np.arange(-150, 150)[:, None]]
)
def test_no_features_make_a_deep_tree(features):
    tree = learn(features)
    assert tree.single and tree.words == 300 and len(tree.levels) <= 50
