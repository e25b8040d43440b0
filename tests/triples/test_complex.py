import numpy as np
import pytest
import torch

from nextword.base.errors import NextwordError
from nextword.data.graph.names import Names
from nextword.data.graph.stored import Facts
from nextword.triples.candidates import TripleSampler
from nextword.triples.complex.model import Settings, Training
from tests.graphs import random_facts


def training(entities, **settings):
    learner = Training(random_facts(0, entities, 3, 200), Settings(dim=5, batch_size=8, **settings))
    torch.manual_seed(0)
    for table in learner.module.parameters():
        torch.nn.init.normal_(table, std=0.5)
    return learner


def test_scores_are_the_real_part_of_the_trilinear_product():
    model = training(10).module
    e, r = (torch.complex(*t.detach().chunk(2, 1)).numpy() for t in model.parameters())
    heads, relations = np.array([0, 3, 9]), np.array([5, 0, 2])
    expected = np.einsum("qd,qd,td->qt", e[heads], r[relations], e.conj()).real
    np.testing.assert_allclose(model.score_tails(heads, relations), expected, atol=1e-5)


@pytest.mark.parametrize(("entities", "weight"), [(10, 0.5), (100, 0.5), (100, 0.0)])
def test_the_gradient_is_that_of_the_papers_loss_in_complex_numbers(entities, weight):
    learner = training(entities, negatives=10, relation_weight=weight)
    learner.penalties = torch.rand(6) / 5
    batch, tables = learner.batch(0, 0, 1), list(learner.module.parameters())
    e, r = (torch.complex(*table.chunk(2, 1)) for table in tables)
    asked = learner.batches.cut(0, 0, 1)
    e, losses = e[asked.candidates], []
    for head, relation, tail in zip(asked.heads, asked.relations, asked.tails, strict=True):
        log_chance = torch.tensor(asked.log_chance).index_fill(0, torch.tensor([head, tail]), 0)
        tails = (e[head] * r[relation] * e.conj()).sum(1).real - log_chance
        relations = (e[head] * r * e[tail].conj()).sum(1).real
        n3 = torch.stack([e[head], r[relation], e[tail]]).abs().pow(3).sum()
        surprise = -tails.log_softmax(0)[tail] - weight * relations.log_softmax(0)[relation]
        losses.append(surprise + learner.penalties[relation] * n3)
    expected = torch.autograd.grad(torch.stack(losses).mean(), tables)
    found = torch.autograd.grad(learner.loss(batch), tables)
    torch.testing.assert_close([gradient.to_dense() for gradient in found], list(expected))


def test_only_a_dense_symmetric_relation_is_spared_the_penalty():
    pairs = [(a, b) for a in range(20) for b in range(20) if a != b]
    triples = [(a, 0, b) for a, b in pairs[5:]]
    triples += [(a, 1, b) for a, b in pairs if a < b] + [(a, 2, a ^ 1) for a in range(20)]
    names = Names(list(map(str, range(20))), ["knows", "precedes", "married"])
    facts = Facts.of(names, np.array(triples))
    assert Training(facts, Settings(penalty=1.0)).penalties.tolist() == [0, 1, 1] * 2
    assert Training(facts, Settings(penalty=1.0, spared=())).penalties.tolist() == [1] * 6
    with pytest.raises(NextwordError, match="did you mean 'married'"):
        Training(facts, Settings(spared=("maried",)))


def test_a_step_leaves_other_rows_alone():
    learner = training(100, negatives=10)
    before = learner.module.entities.detach().clone()
    learner.loss(learner.batch(0, 0, 1)).backward()
    learner.optimizers()[0].step()
    moved = np.flatnonzero((learner.module.entities != before).any(1))
    assert moved.tolist() == learner.batches.cut(0, 0, 1).candidates.tolist()
    assert len(moved) == 2 * 8 + 10


@pytest.mark.filterwarnings("ignore:Sparse invariant checks")
@pytest.mark.parametrize("entities", [10, 100])
def test_the_optimizer_takes_the_steps_of_pytorchs_adagrad(entities):
    ours, theirs = (training(entities, negatives=10, learning_rate=0.1) for _ in range(2))
    optimizers = ours.optimizers()[0], torch.optim.Adagrad(theirs.module.parameters(), 0.1)
    for learner, optimizer in zip((ours, theirs), optimizers, strict=True):
        for step in range(20):
            optimizer.zero_grad()
            learner.loss(learner.batch(step, 0, 1)).backward()
            optimizer.step()
    torch.testing.assert_close(ours.module.state_dict(), theirs.module.state_dict())


def test_corrected_candidates_estimate_the_sum_over_all_entities():
    facts = random_facts(1, 200, 2, 600)
    facts.train[:300, 2] %= 5  # a few entities are in most batches
    batches, values = TripleSampler(facts, 10, 20, 0), np.where(np.arange(200) < 5, 40.0, 1.0)
    cuts = (batches.cut(step, 0, 1) for step in range(300))
    sums = [(values[batch.candidates] / np.exp(batch.log_chance)).sum() for batch in cuts]
    assert np.mean(sums) == pytest.approx(values.sum(), rel=0.03)


def test_processes_share_out_an_epoch():
    batches = TripleSampler(random_facts(0, 30, 3, 100), 16, 10, 0)
    shares = [[batches.take(s, rank, 2) for s in range(batches.per_epoch)] for rank in (0, 1)]
    assert not any(set(a) & set(b) for a, b in zip(*shares, strict=True))
    assert set(np.concatenate(shares[0] + shares[1])) == set(range(batches.examples))
