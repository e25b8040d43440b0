import shutil
from collections import Counter

import numpy as np
import pytest

from nextword.base.errors import NextwordError
from nextword.data.graph import family
from nextword.data.graph.build import Settings, build_graph
from nextword.data.graph.stored import SPLITS
from tests.graphs import spelt, towns, write_triples


def test_the_family_trees_are_hintons():
    facts = set(family.triples())
    assert len(facts) == 112
    assert len({fact[:2] for fact in facts}) == 104
    assert (
        sorted(Counter(fact[1] for fact in facts).values())
        == [6] * 2 + [8] * 4 + [10] * 2 + [12] * 4
    )
    assert {t for h, r, t in facts if (h, r) == ("Colin", "uncle")} == {"Arthur", "Charles"}
    assert {("Colin", "father", "James"), ("Gina", "niece", "Sophia")} <= facts


def test_many_splits_are_those_of_successive_seeds(tmp_path):
    many = build_graph("family-trees", tmp_path / "many", Settings(seed=5, splits=3))
    one = build_graph("family-trees", tmp_path / "one", Settings(seed=7))
    assert [len(one.split(name)) for name in SPLITS] == [108, 0, 4]
    assert spelt(many.draws[2], "test") == spelt(one, "test") != spelt(many, "test")


def test_a_split_holds_out_only_names_that_training_has(tmp_path):
    facts = [*towns(), ("hermit", "lives in", "town0"), ("echo", "knows", "echo")]
    source = write_triples(tmp_path / "facts.tsv", facts)
    for graph in build_graph(source, tmp_path / "graph", Settings(splits=10)).draws:
        train, valid, test = (spelt(graph, name) for name in SPLITS)
        assert (len(train), len(valid), len(test)) == (168, 21, 21)
        assert train | valid | test == set(facts)
        assert graph.facts().names == graph.names


def test_order_and_repeats_do_not_change_the_graph(tmp_path):
    for name, facts in (("a", towns()), ("b", towns()[::-1] + towns()[:9])):
        build_graph(write_triples(tmp_path / f"{name}.tsv", facts), tmp_path / name, Settings())
    for file in (tmp_path / "a").iterdir():
        assert file.read_bytes() == (tmp_path / "b" / file.name).read_bytes()


def test_a_graph_with_no_redundancy_cannot_be_split(tmp_path):
    facts = [(f"e{i + 5}", f"r{i % 3}", f"e{i}") for i in range(200)]
    with pytest.raises(NextwordError, match="200 triples over 205 entities"):
        build_graph(write_triples(tmp_path / "facts.tsv", facts), tmp_path / "graph", Settings())
    assert not (tmp_path / "graph").exists()


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_given_splits_are_used_as_they_are(tmp_path, packing, caplog):
    facts, source = towns(), tmp_path / "source"
    given = {
        "train.txt": facts[:150],
        "dev.tsv": facts[150:170],
        "test.txt": [*facts[170:], facts[0], ("stranger", "speaks", "language0")],
        "test_negatives.txt": [("person0", "speaks", "language1")],
    }
    for name, own in given.items():
        write_triples(source / "inner" / name, own)
    source = shutil.make_archive(source, packing, source) if packing else source
    graph = build_graph(source, tmp_path / "graph", Settings())
    assert [spelt(graph, n) for n in (*SPLITS, "test_negatives")] == [*map(set, given.values())]
    assert "1 of the triples in test are in train" in caplog.text
    assert "stranger" not in graph.facts().names.entities


def test_a_folder_must_say_which_file_is_which(tmp_path):
    for name in ("a.tsv", "b.tsv"):
        write_triples(tmp_path / "source" / name, towns())
    with pytest.raises(NextwordError, match=r"no train\.txt"):
        build_graph(tmp_path / "source", tmp_path / "graph", Settings())
    for name in ("train.tsv", "train.txt"):
        write_triples(tmp_path / "source" / name, towns())
    with pytest.raises(NextwordError, match="two train files"):
        build_graph(tmp_path / "source", tmp_path / "graph", Settings())


def test_wn18rr_keeps_its_test_triples_with_unseen_entities(tmp_path, public_data):
    graph = build_graph(public_data / "graphs/WN18RR.tar.gz", tmp_path / "graph", Settings())
    test = graph.facts().names.adopt(graph.split("test"), graph.names)
    assert (len(test), np.count_nonzero((test < 0).any(axis=1))) == (3134, 210)


def test_with_nothing_held_out_even_given_splits_are_for_training(tmp_path):
    facts = towns()
    for name, own in {"train": facts[:150], "test": facts[150:]}.items():
        write_triples(tmp_path / "source" / f"{name}.txt", own)
    write_triples(tmp_path / "source/test_negatives.txt", [("person0", "speaks", "language1")])
    graph = build_graph(tmp_path / "source", tmp_path / "graph", Settings(held_out=0))
    assert [spelt(graph, name) for name in SPLITS] == [set(facts), set(), set()]
