import numpy as np
import torch

from nextword.data.graph.build import Settings as Splitting
from nextword.data.graph.build import build_graph
from nextword.store.runtime import Runtime
from nextword.triples.family_net import Settings, Training
from nextword.verbs.load import load_model
from nextword.verbs.train import train
from nextword.verbs.triples.evaluate import evaluate_graph
from nextword.verbs.triples.train import draw_models
from tests.graphs import random_facts, towns, write_triples

RUNTIME = Runtime(threads=1, device="cpu")
HEADS, RELATIONS = np.divmod(np.arange(24 * 12), 12)


def test_the_1986_network_generalises(tmp_path):
    graph = build_graph("family-trees", tmp_path / "graph", Splitting(splits=12))
    result = train("family-net", tmp_path / "graph", tmp_path / "model", {}, RUNTIME)
    shapes = [tuple(p.shape[1:]) for p in load_model(result, RUNTIME).parameters()]
    assert [s for s in shapes if s[1] > 1] == [(24, 6), (12, 6), (12, 12), (6, 12), (24, 6)]
    found = evaluate_graph(result, graph, "test", RUNTIME)
    assert found["tail_hits_at_1_low"] < found["tail_hits_at_1"] < found["tail_hits_at_1_high"]
    assert found["tail_hits_at_1"] >= 0.55


def test_a_split_trained_beside_others_equals_one_trained_alone(tmp_path):
    scores = []
    for name, splitting in (("many", Splitting(splits=3)), ("one", Splitting(seed=2))):
        graph = build_graph("family-trees", tmp_path / name, splitting).result.path
        result = train("family-net", graph, tmp_path / f"{name}-model", {"max_epochs": 10}, RUNTIME)
        model = load_model(draw_models(result, splitting.splits)[-1], RUNTIME)
        scores.append(model.score_tails(HEADS, RELATIONS))
    np.testing.assert_allclose(*scores, atol=0.01)


def test_heads_score_as_they_predict_the_tail_and_aligning_changes_nothing():
    model = Training([random_facts(0, 24, 12, 100)], Settings()).module
    tails = model.score_tails(HEADS, RELATIONS).reshape(24, 12, 24)
    model.align()
    heads = model.score_tails(HEADS, RELATIONS + 12).reshape(24, 12, 24)
    np.testing.assert_allclose(heads, tails.transpose(2, 1, 0), atol=1e-5)


def test_squared_error_barely_moves_a_unit_that_is_confidently_wrong():
    facts, pulls = random_facts(0, 24, 2, 20), {}
    facts.train[:, 2] = 1
    for loss in ("cross-entropy", "squared-error"):
        learner = Training([facts], Settings(loss=loss))
        learner.prepare(torch.device("cpu"))
        learner.module.output_bias.detach()[0, 0] = 15
        learner.loss(learner.batch(0, 0, 1)).backward()
        pulls[loss] = -learner.module.output_bias.grad[0, 1].item()
    assert pulls["cross-entropy"] > 0.99 > 0.001 > pulls["squared-error"]


def test_it_learns_a_graph_whose_entities_are_sampled(tmp_path):
    source = write_triples(tmp_path / "facts.tsv", towns(600))
    graph = build_graph(source, tmp_path / "graph", Splitting(max_held_out=50))
    settings = {"max_epochs": 8, "batch_size": 64, "dim": 16}
    result = train("family-net", tmp_path / "graph", tmp_path / "model", settings, RUNTIME)
    rows = evaluate_graph(result, graph, "test", RUNTIME)["by_relation"]
    assert next(row for row in rows if row["relation"] == "speaks")["tail_hits_at_1"] > 0.8
