import pytest

from nextword.data.graph.build import Settings, build_graph
from nextword.store.runtime import Runtime
from nextword.verbs.kinds import KINDS
from nextword.verbs.trees import build_tree
from tests.graphs import towns, write_triples
from tests.training.learners import TREES, VARIANTS, Variant, learner_of


@pytest.fixture(scope="session")
def large_graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    source = write_triples(folder / "facts.tsv", towns(520))
    return build_graph(source, folder / "graph", Settings(max_held_out=50)).result.path


@pytest.fixture(scope="session")
def variants(tiny_corpus, large_graph, tmp_path_factory):
    folder, made = tmp_path_factory.mktemp("trees"), {}
    for name, (kind, settings) in VARIANTS.items():
        tree = folder / name if name in TREES else None
        if tree:
            build_tree("random", tiny_corpus, tree, TREES[name])
        data = tiny_corpus if KINDS[kind].data == "corpus" else large_graph
        made[name] = Variant(kind, data, settings, tree)
    return made


@pytest.fixture(params=VARIANTS)
def variant(request, variants):
    return variants[request.param]


@pytest.fixture
def learner(variant, tmp_path, monkeypatch):
    return learner_of(variant, tmp_path / "model", Runtime(1, "cpu"), monkeypatch)
