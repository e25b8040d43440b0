import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextword.base.errors import NextwordError
from nextword.data.graph.edges import both_ways
from nextword.metrics.ranking import tail_ranks
from tests.graphs import FixedScores, random_facts


def slow_rank(scores, triple, true):
    head, relation, tail = triple
    row = scores[head, relation]
    rivals = [row[e] for e in range(len(row)) if (head, relation, e) not in true]
    return 1 + sum(r > row[tail] for r in rivals) + sum(r == row[tail] for r in rivals) / 2


@given(st.integers(0, 10_000), st.integers(3, 7), st.integers(1, 3))
def test_ranks_equal_the_definition(seed, entities, relations):
    """The model knows only its first `entities` and `relations`. Its scores are full of ties."""
    facts = random_facts(seed, 7, 3, 40)
    scores = np.random.default_rng(seed).integers(3, size=(7, 6, 7)).astype(float)
    own = [*range(relations), *range(3, 3 + relations)]
    model = FixedScores(scores[:entities, own, :entities])
    scores[:, :, entities:] = -1
    scores[entities:] = scores[:, np.setdiff1d(range(6), own)] = 0
    triples = both_ways(facts.train, 3)
    true = set(map(tuple, triples.tolist()))
    expected = [slow_rank(scores, triple, true) for triple in triples.tolist()]
    assert tail_ranks(model, triples, facts.edges(), entities, relations).tolist() == expected


def test_a_model_that_scores_everything_alike_is_at_chance():
    facts = random_facts(0, 101, 1, 1)
    ranks = tail_ranks(FixedScores(np.ones((101, 2, 101))), facts.train, facts.edges(), 101, 1)
    assert ranks.tolist() == [51]


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_score_that_is_not_a_number_is_an_error(bad):
    facts, scores = random_facts(0, 5, 1, 3), np.zeros((5, 2, 5))
    scores[tuple(facts.train[0])] = bad
    with pytest.raises(NextwordError, match="NaN"):
        tail_ranks(FixedScores(scores), facts.train, facts.edges(), 5, 1)
