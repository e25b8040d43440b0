"""Models that are given other facts than those that they were trained on."""

import json

import pytest

import nextword
from tests.graphs import towns, write_triples

# The same relations, but for one, among strangers.
ABROAD = [(f"far {h}", r, f"far {t}") for h, r, t in towns(24) if r != "in"]
ASKED = [fact for fact in ABROAD if fact[1] == "speaks"][::5]
KNOWN = [fact for fact in ABROAD if fact not in ASKED]


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("elsewhere")
    graph = nextword.build_graph(towns(), folder / "graph")
    for kind, settings in {"path-net": {}, "rules": {}, "complex": {"max_epochs": 1}}.items():
        nextword.train(kind, graph, folder / kind, threads=1, **settings)
    for name, other in {"mixed": "rules", "bound": "complex"}.items():
        members = [folder / "path-net", folder / other]
        nextword.train("triple-mix", graph, folder / name, base=members, threads=1)
    return folder


@pytest.fixture(params=["path-net", "rules", "mixed"])
def model(request, models):
    return models / request.param


def abroad(folder, more=()):
    write_triples(folder / "source/train.txt", [*KNOWN, *more])
    write_triples(folder / "source/test.txt", [*ASKED, *(fact[::-1] for fact in more)])
    return nextword.build_graph(folder / "source", folder / "graph")


def test_strangers_are_ranked_completed_and_scored(model, tmp_path, cli):
    graph, (head, relation, tail) = abroad(tmp_path), ASKED[0]
    found = json.loads(cli("evaluate", model, graph, "--json"))
    assert (found["tail_hits_at_1"], found["unseen"], found["triples"]) == (1, 0, len(ASKED))

    claims = write_triples(tmp_path / "claims.tsv", [ASKED[0], (head, relation, "far language1")])
    for facts in (graph, tmp_path / "source", tmp_path / "source/train.txt"):
        (best,) = json.loads(
            cli("complete", model, head, relation, "-k1", "--json", "--graph", facts)
        )
        assert best["tail"] == tail
        said = {f"{h} {r} {t}" for h, r, t in KNOWN} | {f"{h}'s {r} is {t}" for h, r, t in KNOWN}
        assert set(best["reason"].split(", because ")[1].split(" and ")) <= said
        output = cli("score", model, claims, "--json", "--graph", facts)
        true, false = (json.loads(line)["probability"] for line in output.splitlines())
        assert true > 5 * false


def test_a_newcomer_is_answered_for_and_the_model_stays_as_it_was(model):
    loaded, more = nextword.load(model, threads=1), [*towns(), ("Ada", "lives in", "town2")]
    assert loaded.complete("Ada", "speaks", graph=more)["tail"][0] == "language2"
    assert loaded.on(more).score([("Ada", "speaks", "language2")]).unknown[0] == []
    with pytest.raises(nextword.NextwordError, match="no entity 'Ada'"):
        loaded.complete("Ada", "speaks")


def test_a_graph_that_has_grown_is_scored_on_what_the_model_has_not_learnt(model, tmp_path):
    grown = nextword.build_graph(towns(64), tmp_path / "graph", splits=2)
    found = nextword.load(model, threads=1).evaluate(grown)
    assert min(found["left_out"], found["triples"]) > 0
    assert found["left_out"] + found["triples"] == 2 * round(len(towns(64)) / 10)


def test_a_relation_that_the_model_lacks_is_named(model, tmp_path, caplog):
    graph = abroad(tmp_path, [("far person0", "envies", "far person1")])
    loaded = nextword.load(model, threads=1)
    found = loaded.evaluate(graph)
    assert (found["unknown_relations"], found["unseen"]) == (["envies"], 1)
    caplog.clear()
    with pytest.raises(nextword.NextwordError, match="no relation 'envies'"):
        loaded.complete("far person0", "envies", graph=graph)
    assert "'envies'" in caplog.text
    with pytest.raises(nextword.NextwordError, match=r"none of the graph's relations \('hums'\)"):
        loaded.on([("a", "hums", "b")])


@pytest.mark.parametrize("name", ["complex", "bound"])
def test_a_model_with_vectors_refuses_other_facts(name, models, tmp_path, cli):
    options = "person0", "speaks", "--graph", abroad(tmp_path)
    assert "use `path-net`" in cli("complete", models / name, *options, fails=True)


def test_path_net_serves_a_judge_which_stays_with_its_graph(models):
    brief = nextword.train("path-net", models / "graph", models / "brief", max_epochs=4, threads=1)
    judge = nextword.train(
        "plausibility", models / "graph", models / "judge", base=brief, folds=2, threads=1
    )
    true, false = judge.score([("person0", "speaks", f"language{n}") for n in (0, 1)]).probability
    assert true > 0.5 > false
    with pytest.raises(nextword.NextwordError, match="only from the graph"):
        judge.on(towns())
