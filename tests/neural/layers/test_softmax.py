import numpy as np
import pytest
import torch
from torch.nn import functional

from nextword.neural.layers import softmax
from nextword.neural.layers.embedding import Embedding
from nextword.neural.layers.softmax import SampledSoftmax, Softmax, inclusion_chances
from nextword.store.runtime import Runtime

COUNTS = np.append(10_000 // np.arange(1, 1000), 0)


@pytest.fixture
def device():
    torch.manual_seed(0)
    return Runtime(threads=1).use_torch()


def logits(layer, predicted):
    return predicted @ layer.words.weight.T + layer.bias


@pytest.mark.gpu
def test_scoring_in_slices_is_exact(device, monkeypatch):
    monkeypatch.setattr(softmax, "_CACHED_LOGITS", 1)
    monkeypatch.setattr(softmax, "_MOST_LOGITS", 1)
    layer = Softmax(Embedding(1000, 8, 1.0), COUNTS).to(device).requires_grad_(False)
    predicted, targets = torch.randn(50, 8).to(device) * 30, torch.randint(1000, (50,)).to(device)
    expected = -functional.cross_entropy(logits(layer, predicted), targets, reduction="none")
    torch.testing.assert_close(
        layer.log_probabilities(predicted, targets), expected, atol=1e-3, rtol=0
    )


@pytest.mark.gpu
@pytest.mark.parametrize("most", [2**27, 7000])
def test_the_gradient_is_the_prediction_less_the_target(device, most, monkeypatch):
    monkeypatch.setattr(softmax, "_MOST_LOGITS", most)
    layer = Softmax(Embedding(1000, 8, 1.0), COUNTS).to(device)
    predicted, targets = torch.randn(50, 8).to(device), torch.randint(1000, (50,)).to(device)
    layer.loss(predicted, targets).backward()
    errors = (logits(layer, predicted).softmax(1) - functional.one_hot(targets, 1000)) / 50
    torch.testing.assert_close(layer.bias.grad, errors.sum(0))
    torch.testing.assert_close(layer.words.weight.grad, errors.T @ predicted)


@pytest.mark.parametrize("samples", [1, 50, 999])
def test_chances_add_up_to_the_sample(samples):
    chances = inclusion_chances(COUNTS, samples)
    assert chances.sum() == pytest.approx(samples)
    assert 0 < chances.min() <= chances.max() <= 1


@pytest.mark.gpu
def test_words_are_drawn_once_each_and_at_their_chances(device):
    layer = SampledSoftmax(Embedding(1000, 2, 1.0), COUNTS, 100).to(device)
    draws = torch.stack([layer.draw() for _ in range(3000)]).cpu()
    assert draws.diff().min() > 0
    rates = np.bincount(draws.flatten(), minlength=1000) / 3000
    assert rates == pytest.approx(inclusion_chances(COUNTS, 100), abs=0.03)


@pytest.mark.gpu
def test_the_sampled_loss_is_a_softmax_over_the_sample_and_the_target(device, monkeypatch):
    layer = SampledSoftmax(Embedding(1000, 8, 1.0), COUNTS, 100).to(device)
    sample = layer.draw()
    monkeypatch.setattr(layer, "draw", lambda: sample)
    targets = torch.cat([sample[::10], torch.arange(0, 1000, 111, device=device)])
    predicted = torch.randn(len(targets), 8).to(device)
    lowered = logits(layer, predicted) - torch.tensor(inclusion_chances(COUNTS, 100)).log().to(
        device
    )
    losses = [
        row[sorted({*sample.tolist(), target})].logsumexp(0) - row[target]
        for row, target in zip(lowered, targets.tolist(), strict=True)
    ]
    ours, expected = layer.loss(predicted, targets), torch.stack(losses).mean().float()
    torch.testing.assert_close(ours, expected)
    parameters = list(layer.parameters())
    gradients = [torch.autograd.grad(loss, parameters) for loss in (ours, expected)]
    torch.testing.assert_close(*gradients)


def test_sampling_learns_the_true_distribution():
    torch.manual_seed(0)
    truth = torch.rand(30).add(0.2).square()
    truth /= truth.sum()
    layer = SampledSoftmax(Embedding(30, 1, 0.0), COUNTS[:30], 10)
    optimizer = torch.optim.SGD([layer.bias], 1.0)
    for step in range(1500):
        optimizer.param_groups[0]["lr"] = 2 * (1 - step / 1500) ** 3
        optimizer.zero_grad()
        layer.loss(torch.zeros(200, 1), truth.multinomial(200, replacement=True)).backward()
        optimizer.step()
    learnt = layer.bias.detach().softmax(0)
    assert (truth * (truth / learnt).log()).sum() < 0.005
