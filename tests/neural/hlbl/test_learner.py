import copy

import numba
import numpy as np
import pytest
import torch

from nextword.data.corpus.stored import Corpus
from nextword.neural.hlbl.learner import TreeLearner
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.learner import Schedule
from nextword.neural.network import Network
from nextword.store.runtime import Runtime
from tests.neural.trees.shapes import make_tree

CPU = torch.device("cpu")


def fused_learner(data, shape, dim=8, context=3, batch_size=208):
    torch.manual_seed(0)
    output = TreeOutput.untrained(make_tree(shape, data.counts), data.counts, dim)
    output.nodes.weight.data.normal_(std=0.3)
    network = Network(LogBilinear(len(data.counts), dim, context, diagonal=True), output)
    learner = TreeLearner(network, data, Schedule(0, 2, batch_size, 0.01, 0.5, 2))
    learner.prepare(CPU)
    return learner


@pytest.mark.parametrize(
    ("shape", "options"),
    [
        ("random", {}),
        ("huffman", {"dim": 100}),
        ("adaptive", {"context": 20}),
        ("epsilon", {"context": 1}),
        ("joined", {}),
        ("joined", {"batch_size": 16}),
    ],
)
def test_the_fused_step_equals_autograd(tiny_corpus, shape, options):
    data = Corpus.open(tiny_corpus)
    fused = fused_learner(data, shape, **options)
    assert fused.updates > 1 and fused.output.tree.single == (shape not in ("epsilon", "joined"))
    plain = TreeLearner(copy.deepcopy(fused.module), data, fused.schedule)
    optimizers = plain.optimizers()
    for step in range(2):
        losses = []
        for update in range(step * fused.updates, (step + 1) * fused.updates):
            plain.module.zero_grad()
            losses.append(plain.loss(plain.batch(update, 0, 1)))
            losses[-1].backward()
            for optimizer in optimizers:
                optimizer.step()
        assert fused.fused_step(step, 1.0) == pytest.approx(torch.stack(losses).mean().item(), 1e-5)
        torch.testing.assert_close(
            fused.module.state_dict(), plain.module.state_dict(), atol=2e-5, rtol=1e-4
        )


@pytest.mark.skipif(numba.config.NUMBA_NUM_THREADS < 2, reason="needs two cores")
@pytest.mark.parametrize("shape", ["huffman", "joined"])
def test_the_weights_do_not_depend_on_the_threads(tiny_corpus, shape):
    def weights(threads):
        Runtime(threads=threads).use_numba()
        learner = fused_learner(Corpus.open(tiny_corpus), shape)
        losses = [learner.fused_step(step, 1.0) for step in range(6)]
        return np.concatenate(
            [losses, *(p.detach().flatten() for p in learner.module.parameters())]
        )

    assert weights(numba.config.NUMBA_NUM_THREADS).tobytes() == weights(1).tobytes()


def test_weights_and_state_are_all_that_a_resumed_run_needs(tiny_corpus):
    unbroken, resumed = (fused_learner(Corpus.open(tiny_corpus), "huffman") for _ in range(2))
    unbroken.fused_step(0, 1.0)
    resumed.module.load_state_dict(unbroken.module.state_dict())
    for name, tensor in resumed.state().items():
        tensor.copy_(unbroken.state()[name])
    assert unbroken.fused_step(1, 0.5) == resumed.fused_step(1, 0.5)
    assert all(map(torch.equal, unbroken.module.parameters(), resumed.module.parameters()))
