import random

import numpy as np
import pytest

import nextword
from nextword.data.graph.database import read_database
from nextword.uses.facts.catalogue import Catalogue
from nextword.uses.facts.inference.unlabelled import chances
from tests.families import family
from tests.graphs import towns, write_triples


def test_hidden_links_are_found_and_nothing_else_is_sure():
    facts = family(couples=60)
    links = [fact for fact in facts if fact[1] in ("father", "mother", "spouse")]
    hidden = set(random.Random(0).sample(links, len(links) // 10))
    table = nextword.suggest([fact for fact in facts if fact not in hidden], threads=1)
    assert list(table.columns) == ["head", "relation", "tail", "probability", "reason"]
    assert table.probability.is_monotonic_decreasing
    sure = {tuple(row) for row in table[table.probability >= 0.9].to_numpy()[:, :3]}
    assert len(sure & hidden) >= max(0.95 * len(sure), 0.6 * len(hidden))
    for reason in table.reason[:50]:
        path = [
            step.replace("→ ", " —").split(" —") for step in reason.split(";")[0].split(" and ")
        ]
        assert {tuple(step) for step in path} <= set(facts) - hidden


def test_a_complete_database_gets_no_sure_suggestion(tmp_path, cli):
    source, out = write_triples(tmp_path / "facts.tsv", family()), tmp_path / "missing.tsv"
    cli("suggest", source, "-o", out, "--threads", 1)
    header, *rows = (line.split("\t") for line in out.read_text().splitlines())
    assert header[3] == "probability"
    assert max([float(row[3]) for row in rows], default=0) < 0.3


def test_chances_match_those_that_the_rows_were_drawn_with():
    rng = np.random.default_rng(0)
    truth = rng.choice([0.2, 0.6, 0.9, 1.0], 60_000)
    is_true = rng.random(len(truth)) < truth
    hidden = is_true & (rng.random(len(truth)) < 0.8)
    found = chances(truth, hidden, np.zeros(len(truth), np.int64))
    for level in (0.2, 0.6, 0.9, 1.0):
        own = (truth == level) & ~hidden
        assert found[own].mean() == pytest.approx(is_true[own].mean(), abs=0.04)


def test_the_traits_vote_as_a_count_of_the_other_entities_does(tmp_path):
    rng = random.Random(1)
    listed = rng.sample(towns(), 150)
    facts = Catalogue(read_database(write_triples(tmp_path / "facts.tsv", listed)))
    links = {*listed, *((t, f"{r} of", h) for h, r, t in listed)}
    traits = {e: {(r, x) for h, r, t in links if h == e for x in (t, None)} for e, _, _ in links}
    votes = facts.traits.votes(facts.triples, facts.triples[:, 2], wholly=True)
    for triple, found in zip(facts.triples, votes.features[:, 0], strict=True):
        head, relation, tail = facts.names.spell(triple)
        own = {(r, x) for h, r, t in links if h == head and t != tail for x in (t, None)}
        others = [held for e, held in traits.items() if e != head and (relation, None) in held]
        confidences = [
            sum({trait, (relation, tail)} <= held for held in others)
            / (sum(trait in held for held in others) + 2)
            for trait in own
        ]
        assert found == pytest.approx(max(confidences, default=0))
