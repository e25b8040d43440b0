from dataclasses import replace

import numpy as np
import pytest
import torch
from threadpoolctl import threadpool_info, threadpool_limits

from nextword.data.graph.edges import both_ways, inverted
from nextword.store import gpu
from nextword.triples.path_net import answers
from nextword.triples.path_net.answers import Answers
from nextword.triples.path_net.fused import FusedLoss
from nextword.triples.path_net.kind import Training
from nextword.triples.path_net.model import PathNet, on_device
from nextword.triples.path_net.paths import best_paths
from nextword.triples.path_net.questions import Rounds
from nextword.triples.path_net.search import search
from nextword.triples.path_net.settings import Settings, choose
from nextword.triples.path_net.weights import Shape
from tests.graphs import random_facts

CPU = torch.device("cpu")
# Narrow enough to prune; wide enough for everyone; and over a graph with lone entities.
CASES = [(Shape(3, 8, 6, 9), 400), (Shape(2, 5, 99, 99), 400), (Shape(4, 8, 3, 2), 30)]


def stirred(shape, facts, threads=1):
    """A network none of whose weights is at its first value, many of which are 0."""
    module, generator = PathNet(facts.relations, shape), torch.Generator().manual_seed(1)
    for parameter in module.parameters():
        parameter.data += 0.3 * torch.randn(parameter.shape, generator=generator)
    return Answers(module, facts.edges(), threads)


def edges_of(fans):
    sizes = np.diff(fans.starts)
    columns = np.repeat(fans.heads, sizes), np.repeat(fans.relations, sizes), fans.tails
    return set(zip(*(column.tolist() for column in columns), strict=True))


@pytest.mark.parametrize(("shape", "triples"), CASES)
def test_the_compiled_loss_and_gradient_are_those_of_autograd(shape, triples):
    facts = random_facts(0, 40, 3, triples)
    model, rounds = stirred(shape, facts, threads=2), Rounds(facts.edges(), 3, 50, False, 0)
    batch, parameters = [*map(torch.from_numpy, rounds.take(1, 0, 1))], [*model.module.parameters()]
    fused = FusedLoss(model)(rounds.fans, *batch)
    plain = model.module.loss(on_device(rounds.fans, CPU), *batch)
    assert fused.item() == pytest.approx(plain.item(), rel=1e-5)
    gradients = (torch.autograd.grad(loss, parameters) for loss in (fused, plain))
    for ours, theirs in zip(*gradients, strict=True):
        assert (ours - theirs).norm() < 1e-3 * theirs.norm()


@pytest.mark.parametrize(("shape", "triples"), CASES)
def test_scores_are_the_modules_with_known_answers_on_top(shape, triples):
    facts = random_facts(1, 40, 3, triples)
    model, (heads, relations) = stirred(shape, facts, 2), np.divmod(np.arange(0, 240, 7), 6)
    with torch.no_grad():
        asked = torch.from_numpy(heads), torch.from_numpy(relations)
        _, evidence = model.module(on_device(model.fans, CPU), *asked)
    expected = (evidence / evidence.sum(1, keepdim=True)).numpy()
    expected[facts.edges().answers(heads, relations)] = 10
    np.testing.assert_allclose(np.exp(model.score_tails(heads, relations)), expected, rtol=1e-3)


def test_a_lone_search_has_one_blas_thread_and_gives_the_others_back(monkeypatch):
    def counts():
        return {own["num_threads"] for own in threadpool_info() if own["user_api"] == "blas"}

    model, seen = stirred(CASES[0][0], random_facts(1, 40, 3, 400)), []
    question = np.zeros((2, 1), np.int64)
    model.score_tails(*question)
    monkeypatch.setattr(answers, "search", lambda *given: seen.append(counts()) or search(*given))
    with threadpool_limits(2):
        model.score_tails(*question)
        assert (seen, counts()) == ([{1}], {2})


def test_without_the_compiled_step_it_learns_the_same(monkeypatch):
    def losses(training):
        training.prepare(CPU)
        (optimizer,), found = training.optimizers(), []
        for step in range(6):
            optimizer.zero_grad()
            (loss := training.loss(training.batch(step, 0, 1))).backward()
            optimizer.step()
            found.append(loss.item())
        return found

    given = random_facts(0, 20, 2, 60), Settings(dim=8, learning_rate=0.001), 1
    compiled = losses(Training(*given))
    monkeypatch.setattr(gpu, "used", lambda _: True)
    assert losses(Training(*given)) == pytest.approx(compiled, rel=1e-3)


@pytest.mark.parametrize("triples", [[(0, 0, 0)], [(0, 0, 1)], [(0, 0, 1), (1, 0, 0)]])
def test_a_round_may_hide_every_fact(triples):
    facts = replace(random_facts(0, 2, 1, 1), train=np.array(triples))
    training = Training(facts, Settings(hide="pairs", frontier=10**9), 1)
    training.prepare(CPU)
    assert training.loss(training.batch(0, 0, 1)).item() > 0
    assert not edges_of(training.rounds.fans)


@pytest.mark.parametrize("pairs", [False, True])
@pytest.mark.parametrize("world", [1, 2])
def test_an_epoch_asks_each_triple_once_from_a_graph_that_lacks_it(pairs, world):
    facts = random_facts(0, 15, 3, 200)
    every = {*map(tuple, both_ways(facts.train, 3).tolist())}
    rounds, asked = Rounds(facts.edges(), 5, 16, pairs, 0), []
    for step, rank in np.ndindex(rounds.per_epoch, world):
        heads, relations, owners, tails = rounds.take(rounds.per_epoch + step, rank, world)
        triples, shown = (
            np.stack([heads[owners], relations[owners], tails], 1),
            edges_of(rounds.fans),
        )
        assert shown < every
        assert shown.isdisjoint(map(tuple, np.vstack([triples, inverted(triples, 3)]).tolist()))
        joined = {(h, t) for h, _, t in shown} & {(h, t) for h, _, t in triples.tolist()}
        assert not (pairs and joined)
        asked += map(tuple, triples.tolist())
    assert sorted(asked) == sorted(every)


def test_pairs_are_hidden_whole_only_if_the_validation_split_was_made_so():
    facts = random_facts(0, 30, 5, 900)
    heads, _, tails = facts.train.T
    at_random, by_pair = np.arange(len(heads)) % 7 == 0, (heads + tails) % 7 == 0
    for held, expected in ((at_random, "triples"), (by_pair, "pairs")):
        split = replace(facts, train=facts.train[~held], valid=facts.train[held])
        assert choose(Settings(), split).hide == expected


@pytest.mark.parametrize("head", range(4))
def test_a_reason_is_the_best_of_all_paths(head):
    facts, asked = random_facts(2, 14, 2, 30), 1
    model = stirred(Shape(2, 8, 5, 5), facts)
    fans, trace = model.fans, model.empty_trace()
    search(model.weights(np.array([asked])), fans, model.module.shape, trace, 0, head, asked)

    def walks(layer, entities, relations, flow):
        rows = range(*trace.layers[layer : layer + 2]) if layer < 2 else ()
        for row in (row for row in rows if trace.entities[row] == entities[-1]):
            for slot, fan in enumerate(range(*fans.first[entities[-1] :][:2]), trace.slots[row]):
                (go, end), links = trace.sent[slot], [*relations, int(fans.relations[fan])]
                for tail in {*fans.tails[slice(*fans.starts[fan:][:2])].tolist()} - {*entities}:
                    if links != [asked]:
                        yield flow * end, [*entities, tail], links
                    yield from walks(layer + 1, [*entities, tail], links, flow * go)

    best = {walk[1][-1]: walk[1:] for walk in sorted(walks(0, [head], [], 1.0))}
    found = best_paths(trace, fans, asked, np.arange(14))
    assert len(best) > 2
    assert {tail: path[1:] for tail, path in enumerate(found) if path} == best
    assert all(0 < path.share <= 1 for path in found if path)
