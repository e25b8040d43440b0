import numpy as np
import pytest
from scipy.special import logsumexp

from nextword.data.graph.corruption import Corrupter
from nextword.data.graph.edges import both_ways
from nextword.triples.plausibility.evidence import Evidence
from nextword.triples.plausibility.folds import folds, negatives
from nextword.triples.plausibility.neighbours import Neighbours
from tests.graphs import FixedScores, random_facts

FACTS = random_facts(0, 20, 2, 90)
HOLDS = np.zeros((20, 4, 20), bool)
HOLDS[*both_ways(FACTS.train, 2).T] = True
ASKED = random_facts(1, 20, 2, 60).train


def test_features_hold_a_score_to_its_rivals():
    scores = np.random.default_rng(0).normal(size=HOLDS.shape)
    found = Evidence([FixedScores(scores)], FACTS.edges()).of(ASKED)
    features = np.concatenate([found[:, 0], found[:, 1]])
    for (head, relation, tail), own in zip(both_ways(ASKED, 2), features, strict=True):
        row, known = scores[head, relation], HOLDS[head, relation]
        rivals = np.sort(row[~known])[::-1]
        yardsticks = np.array([0, logsumexp(row), logsumexp(rivals), rivals[0], rivals[9]])
        assert own[:5] == pytest.approx(row[tail] - yardsticks, abs=1e-4)
        assert own[5] == pytest.approx(np.log1p(known.sum() - known[tail]))


def test_neighbours_vote_by_the_cosine_of_their_facts():
    vectors = (HOLDS * np.log(21 / np.maximum(HOLDS.sum(axis=0), 1))).reshape(20, -1)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    likeness = vectors @ vectors.T * (1 - np.eye(20))
    found = np.exp(Neighbours(FACTS.edges()).features(*ASKED.T))
    for (head, relation, tail), own in zip(ASKED, found, strict=True):
        voters, holders = likeness[head] * HOLDS[:, relation].any(axis=1), HOLDS[:, relation, tail]
        assert own[0] == pytest.approx(voters @ holders / voters.sum() + 1e-4, abs=1e-4)
        assert own[2] == pytest.approx((voters * holders).max() + 1e-2, abs=1e-4)


def test_negatives_are_never_known_triples():
    corrupter = Corrupter(FACTS.edges(), np.random.default_rng(0))
    false = negatives(FACTS.train, corrupter, Evidence([FixedScores(HOLDS)], FACTS.edges()))
    assert len(false) > len(FACTS.train)
    assert (false[:, 1] < 2).all()
    assert not HOLDS[*false.T].any()


def test_no_fold_is_judged_by_a_model_that_trained_on_it():
    class Services:
        def train_submodel(self, kind, data, settings, draft):
            return data

        def load(self, data):
            return data

    judged = []
    for held, evidence in folds(FACTS, 4, [("any", {})], 0, Services()):
        assert not evidence.models[0].edges().holds(held).any()
        assert not evidence.known.holds(held).any()
        judged += held.tolist()
    assert sorted(judged) == FACTS.train.tolist()
