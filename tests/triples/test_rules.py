import tracemalloc
from collections import Counter, defaultdict

import numpy as np
import pytest

from nextword.data.graph.build import read_splits
from nextword.data.graph.edges import both_ways
from nextword.data.graph.names import Names
from nextword.data.graph.stored import Facts
from nextword.data.sources.tables.columns import UNSAID
from nextword.triples.rules import mining, paths
from nextword.triples.rules.grounding import WEIGHTS
from nextword.triples.rules.model import Settings, learn
from tests.graphs import random_facts


def slow_rules(facts, length, fan_out):
    """The pairs that each body joins, and {(body, relation): confidence}."""
    fans, joined = defaultdict(list), defaultdict(set)
    edges = both_ways(facts.train, facts.relations).tolist()
    for head, relation, tail in edges:
        fans[head, relation].append(tail)

    def walk(trail, body):
        for relation in range(2 * facts.relations) if len(body) < length else ():
            tails = fans[trail[-1], relation]
            for tail in set(tails) - set(trail) if not body or len(tails) <= fan_out else ():
                joined[*body, relation].add((trail[0], tail))
                walk([*trail, tail], (*body, relation))

    for entity in range(facts.entities):
        walk([entity], ())
    rules = {}
    for body, pairs in joined.items():
        for relation in range(2 * facts.relations):
            support = sum(tail in fans[head, relation] for head, tail in pairs)
            if support >= 2 and body != (relation,):
                rules[body, relation] = support / (len(pairs) + 5)
    return joined, rules


@pytest.mark.parametrize(
    ("seed", "length", "fan_out"), [(0, 1, 9), (1, 2, 9), (2, 3, 2), (3, 4, 1)]
)
def test_rules_and_their_evidence_equal_a_plain_search(seed, length, fan_out):
    facts = random_facts(seed, 9, 2, 40)
    model = learn(facts.edges(), Settings(max_length=length, fan_out=fan_out))
    joined, rules = slow_rules(facts, length, fan_out)
    keys = [(tuple(model.walker.steps(rule // 4)), rule % 4) for rule in model.rules.tolist()]
    assert dict(zip(keys, model.confidences, strict=True)) == pytest.approx(rules)

    heads, relations = np.divmod(np.arange(36), 4)
    evidence = np.zeros((36, 9), np.float32)
    model.grounding.add_evidence(heads, relations, evidence)
    for (row, tail), found in np.ndenumerate(evidence):
        pair = heads[row], tail
        fired = [
            c for (body, r), c in rules.items() if r == relations[row] and pair in joined[body]
        ]
        terms = zip(sorted(fired, reverse=True), WEIGHTS, strict=False)
        assert found == pytest.approx(sum(c * w for c, w in terms), rel=1e-5)


def test_an_answer_comes_with_the_facts_behind_it():
    names, splits = read_splits("family-trees", UNSAID)
    couple = [names.entity_ids["James"], names.entity_ids["Victoria"]]
    train = splits["train"][~np.isin(splits["train"][:, ::2], couple).all(axis=1)]
    model, wife = learn(Facts.of(names, train).edges(), Settings()), names.relation_ids["wife"]
    assert model.score_tails(np.array(couple[:1]), np.array([wife])).argmax() == couple[1]
    ((confidence, reason),) = model.reasons(couple[0], wife, np.array(couple[1:]), names)
    claim, facts = reason.split(", because ")
    known = {"{}'s {} is {}".format(*names.spell(triple)) for triple in train}
    assert claim == "James's wife is Victoria"
    assert confidence > 0.3
    assert len(known.intersection(facts.split(" and "))) == facts.count(" is ") == 2


@pytest.mark.parametrize(
    ("relation", "fact"),
    [
        ("lives in", "X lives in Y"),
        ("treats", "X treats Y"),
        ("http://example.org/hasPart", "X http://example.org/hasPart Y"),
        ("member_of", "X member_of Y"),
        ("place of birth", "X's place of birth is Y"),
        ("boss", "X's boss is Y"),
        ("P106", "X's P106 is Y"),
    ],
)
def test_a_fact_reads_as_its_relation_does(relation, fact):
    model = learn(random_facts(0, 5, 1, 10).edges(), Settings())
    rule = 1 * model.width  # relation 0, if relation 0
    assert model.spell(rule, ["X", "Y"], Names([], [relation]), "if") == f"{fact}, if {fact}"


def test_an_entity_with_too_many_paths_has_them_thinned(monkeypatch):
    walker = paths.Walker(random_facts(0, 30, 2, 600).edges(), fan_out=50)
    monkeypatch.setattr(paths, "_MOST_PATHS", 500)
    *_, longest = walker.walk(np.arange(3), 3)
    assert all(100 < count < 600 for count in np.bincount(longest.sources))


def test_counts_add_up_over_several_merges():
    batches = np.random.default_rng(0).integers(300, size=(6, 100))
    counter = mining._Counter()
    for batch in batches:
        counter.add(batch)
        keys, counts = counter.total()
    assert dict(zip(keys, counts, strict=True)) == Counter(batches.ravel())


def test_many_relations_give_the_same_rules_in_bounded_memory(monkeypatch):
    edges = random_facts(0, 150, 200, 1500).edges()
    settings = Settings(max_length=3, min_support=2, min_confidence=0)

    def mined():
        tracemalloc.start()
        try:
            return learn(edges, settings), tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(paths, "_MOST_PATHS", 30_000)
    monkeypatch.setattr(mining, "_BATCH", 30_000)
    whole, at_once = mined()
    monkeypatch.setattr(mining, "_MOST_KEYS", 60_000)
    banded, in_bands = mined()
    assert len(whole.rules) > 0
    np.testing.assert_array_equal(banded.rules, whole.rules)
    np.testing.assert_array_equal(banded.confidences, whole.confidences)
    assert in_bands < at_once / 4
