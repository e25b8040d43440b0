import numpy as np
import pytest
import torch

from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.neural.streams.averaging import Averaged, Averaging
from nextword.neural.streams.model import StreamModel
from nextword.neural.streams.muon import orthogonalized
from nextword.store.runtime import Runtime
from tests.training.learners import STREAMS, Variant, learner_of

CPU = torch.device("cpu")


@pytest.fixture(params=["lstm", "transformer"])
def learner(request, tiny_corpus, tmp_path, monkeypatch):
    variant = Variant(request.param, tiny_corpus, STREAMS | {"dropout": 0, "output": "full"}, None)
    learner = learner_of(variant, tmp_path / "model", Runtime(1, "cpu"), monkeypatch)
    learner.prepare(CPU)
    return learner


def epoch(learner):
    """Each stream's targets and their reach, over an epoch."""
    batches = [learner.batch(step, 0, 1) for step in range(learner.plan.steps_per_epoch)]
    targets = torch.cat([ids[:, -learner.length :] for ids, _ in batches], 1)
    return batches, targets.numpy(), torch.cat([reach for _, reach in batches], 1).numpy()


def test_an_epoch_holds_every_token_and_some_sentences_start_afresh(learner):
    _, targets, reach = epoch(learner)
    surplus = np.bincount(targets.ravel()) - np.bincount(learner.text.ids)
    assert surplus.min() >= 0 and surplus.sum() < learner.schedule.batch_size
    opens = reach[:, 1:] == 1
    assert (targets[:, :-1][opens] == END).all()
    assert len(learner.text.documents) < opens.sum() < 0.2 * (targets == END).sum()


@torch.no_grad()
def test_the_carried_state_gives_the_loss_of_whole_documents(learner):
    for weight, mean in zip(learner.network.parameters(), learner.module.buffers(), strict=False):
        mean.copy_(weight.normal_(std=0.3))
    batches, targets, reach = epoch(learner)
    model = StreamModel(learner.trained(), learner.data.vocabulary, CPU)
    scores = [
        model.log_probabilities(Tokens(ids, np.append(np.flatnonzero(own == 1), len(own))))
        for ids, own in zip(targets, reach, strict=True)
    ]
    expected = -np.stack(scores).reshape(len(targets), len(batches), -1).mean((0, 2))
    assert [learner.loss(batch).item() for batch in batches] == pytest.approx(
        list(expected), rel=1e-4
    )


@pytest.mark.parametrize("shape", [(60, 20), (20, 60)])
def test_muon_keeps_the_singular_vectors_and_evens_out_the_values(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    core = left.T @ orthogonalized(left * torch.logspace(-3, -4.5, 20) @ right) @ right.T
    torch.testing.assert_close(core, core.diag().diag(), rtol=0, atol=1e-3)
    assert 0.6 < core.diag().min() < core.diag().max() < 1.3


def test_the_mean_of_the_weights_follows_the_latest_eighth_of_the_steps():
    averaged = Averaged(torch.nn.Linear(1, 1))
    averaging = Averaging(averaged, every=4)
    for step in range(1, 901):
        averaged.network.bias.data.fill_(step)
        averaging.step()
    assert averaged.means()["bias"].item() == pytest.approx(800, abs=2)


def test_bfloat16_gives_nearly_the_same_loss_and_gradient(learner):
    def outcome(mixed):
        for tensor in learner.carried().values():
            tensor.zero_()
        with torch.autocast("cpu", torch.bfloat16, mixed):
            loss = learner.loss(learner.batch(0, 0, 1))
        gradients = torch.autograd.grad(loss, list(learner.network.parameters()))
        return loss.item(), torch.cat([own.to_dense().flatten() for own in gradients])

    (loss, gradient), (rounded, rough) = outcome(False), outcome(True)
    assert rounded == pytest.approx(loss, rel=0.01)
    assert (rough - gradient).norm() < 0.05 * gradient.norm()
