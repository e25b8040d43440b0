import random

import numpy as np
import pytest

import nextword
from nextword.data.graph.stored import Graph
from tests.graphs import spelt


def test_score_says_how_often_such_claims_are_true(tmp_path):
    """All speak their town's language, and own half of what their town sells."""
    rng, people = random.Random(0), [(f"person{n}", n % 12) for n in range(600)]
    facts = [(f"town{t}", "language", f"language{t % 6}") for t in range(12)]
    facts += [(f"town{t}", "sells", f"ware{t}-{w}") for t in range(12) for w in range(4)]
    for person, town in people:
        facts += [(person, "in", f"town{town}"), (person, "speaks", f"language{town % 6}")]
        facts += [(person, "owns", f"ware{town}-{w}") for w in range(4) if rng.random() < 0.5]
    path = nextword.build_graph(facts, tmp_path / "graph")
    model = nextword.train("rules", path, tmp_path / "model", max_length=2, threads=1)
    told = spelt(Graph.open(tmp_path / "graph"), "train")
    placed = [(p, town) for p, town in people if (p, "in", f"town{town}") in told]
    for relation, tail in (
        ("speaks", "language{1}"),
        ("owns", "ware{0}-0"),
        ("speaks", "language{2}"),
    ):
        claims = {(p, relation, tail.format(t, t % 6, (t + 1) % 6)) for p, t in placed} - told
        share = np.mean([claim in set(facts) for claim in claims])
        # The validation split has some fifty facts of a relation, which allow no better.
        assert model.score(sorted(claims)).probability.mean() == pytest.approx(share, abs=0.15)
