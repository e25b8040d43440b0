import pytest

from nextword.data.graph.build import Settings, build_graph
from nextword.store.runtime import Runtime
from nextword.verbs.kinds import KINDS
from tests.graphs import towns, write_triples
from tests.training.learners import VARIANTS, learner_of


@pytest.fixture(scope="session")
def large_graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("towns")
    source = write_triples(folder / "facts.tsv", towns(520))
    return build_graph(source, folder / "graph", Settings(max_held_out=50)).result.path


@pytest.fixture(params=VARIANTS)
def variant(request, tiny_corpus, large_graph):
    """A kind, its data and its settings."""
    kind, settings = VARIANTS[request.param]
    return kind, tiny_corpus if KINDS[kind].data == "corpus" else large_graph, settings


@pytest.fixture
def learner(variant, tmp_path, monkeypatch):
    kind, data, settings = variant
    return learner_of(kind, data, tmp_path / "model", settings, Runtime(1, "cpu"), monkeypatch)
