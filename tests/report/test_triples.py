import numpy as np

from nextword.data.graph.build import Settings as Splitting
from nextword.data.graph.build import build_graph
from nextword.report.measure import Settings, measure
from nextword.report.triples.family import explained
from nextword.report.triples.section import section
from nextword.store.results import open_result
from nextword.store.runtime import Runtime
from nextword.verbs.train import train
from tests.graphs import towns, write_triples

RUNTIME = Runtime(threads=1)


def measured(folder, source, kind, settings):
    build_graph(source, folder / "graph", Splitting())
    train(kind, folder / "graph", folder / "model", settings, RUNTIME)
    measure(folder / "model", folder / "graph", folder / "scores", Settings(), RUNTIME)
    return open_result(folder / "scores")


def test_the_family_net_shows_its_features_and_the_two_losses(tmp_path):
    scores = measured(tmp_path, "family-trees", "family-net", {"max_epochs": 300})
    metrics = scores.details["metrics"]
    assert min(metrics["nationality_r2"], metrics["generation_r2"]) > 0.5
    assert metrics["fit_by_cross_entropy"] > metrics["fit_by_squared_error"]
    assert section("net", scores).count("data:image/png") == 2


def test_path_net_answers_for_the_family_that_it_never_saw(tmp_path):
    scores = measured(tmp_path, "family-trees", "path-net", {})
    assert scores.details["metrics"]["italian_hits_at_1"] > 0.9
    assert "Roberto&#39;s wife is Maria, because " in section("paths", scores)


def test_names_stay_text(tmp_path):
    facts = [[f"<i>{name}" for name in fact] for fact in towns()]
    scores = measured(tmp_path, write_triples(tmp_path / "facts.tsv", facts), "rules", {})
    page = section("<i>rules", scores)
    assert "<i>" not in page
    assert ", because &lt;i&gt;" in page


def test_plausibility_shows_its_calibration(tmp_path):
    scores = measured(tmp_path, "family-trees", "plausibility", {"folds": 3, "base_epochs": 30})
    assert scores.details["metrics"]["accuracy_on_swaps"] > 0.7
    assert section("judge", scores).count("data:image/png") == 1


def test_random_features_explain_nothing():
    features, trait = np.random.default_rng(0).normal(size=(24, 6)), np.arange(24) % 2
    assert explained(features, trait) < 0.1
    assert explained(np.column_stack([features, trait]), trait) > 0.99
