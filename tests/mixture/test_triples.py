from dataclasses import replace

import numpy as np

from nextword.data.graph.edges import both_ways
from nextword.metrics.ranking import tail_ranks
from nextword.mixture.triples import Mixture, fit_weights, margins
from tests.graphs import FixedScores, random_facts


def test_each_relation_trusts_the_member_that_knows_it():
    facts = random_facts(0, 60, 2, 400)
    facts = replace(facts, train=facts.train[::2], valid=facts.train[1::2])
    triples = both_ways(facts.valid, 2)
    scores = np.random.default_rng(0).normal(size=(2, 60, 4, 60))
    scores[triples[:, 1] % 2, *triples.T] += 3
    members = [FixedScores(own) for own in scores]
    weights = fit_weights(margins(members, facts, triples), triples[:, 1], 4, shrinkage=1)
    assert (weights[[0, 1, 2, 3], [0, 1, 0, 1]] > 3 * weights[[0, 1, 2, 3], [1, 0, 1, 0]]).all()

    def mrr(model):
        return np.mean(1 / tail_ranks(model, triples, facts.edges(facts.valid), 60, 2))

    assert mrr(Mixture(members, weights)) > mrr(Mixture(members, np.ones((4, 2)))) + 0.15
