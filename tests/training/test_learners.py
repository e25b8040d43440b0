"""What holds for the learner of every kind."""

import pytest
import torch


def test_every_weight_gets_the_gradient_that_finite_differences_give(learner):
    torch.manual_seed(0)
    learner.prepare(torch.device("cpu"))
    batch = learner.batch(1, 0, 1)

    def loss():
        torch.manual_seed(1)  # the same dropout and sample each time
        for tensor in learner.carried().values():
            tensor.fill_(0.1)
        return learner.loss(batch)

    weights = dict(learner.module.train().named_parameters())
    for weight in weights.values():
        weight.data.normal_(std=0.3)
    gradients = torch.autograd.grad(loss(), list(weights.values()))
    for (name, weight), gradient in zip(weights.items(), gradients, strict=True):
        if name == "encoder.words.weight" and getattr(learner.module.encoder, "summary", None):
            continue  # the summary passes no gradient, by design
        length = gradient.to_dense().norm().item()
        assert length > 1e-6, name
        # The slope along a random direction that leans on the gradient.
        direction = (gradient.to_dense() / length) * (1 + torch.randn_like(weight) / 2)
        start, ends = weight.detach().clone(), []
        for step in (0.01, -0.01):
            weight.data.copy_(start + step * direction)
            ends.append(loss().item())
        weight.data.copy_(start)
        expected = (gradient.to_dense() * direction).sum().item()
        assert (ends[0] - ends[1]) / 0.02 == pytest.approx(expected, rel=0.03, abs=1e-4), name
