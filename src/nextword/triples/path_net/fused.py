"""The compiled search and its gradient, for whole batches and on several threads."""

from typing import Any, cast

import numpy as np
import torch
from torch import Tensor

from nextword.base.blas import one_blas_thread
from nextword.base.parallel import map_in_threads
from nextword.triples.path_net.answers import Answers
from nextword.triples.path_net.fans import Fans
from nextword.triples.path_net.gradients import Slopes, learn
from nextword.triples.path_net.search import search
from nextword.triples.path_net.weights import Weights

_SHARED = 3


class FusedLoss:
    """`PathNet.loss` on a CPU, for any graph that has some of the edges of `model`'s."""

    def __init__(self, model: Answers) -> None:
        self.module = model.module
        self.traces = [model.empty_trace() for _ in range(model.threads)]
        self.slopes = [Slopes.like(trace) for trace in self.traces]

    def __call__(
        self, fans: Fans, heads: Tensor, asked: Tensor, owners: Tensor, tails: Tensor
    ) -> Tensor:
        tensors, threads = self.module.weights(asked), len(self.traces)
        if not (check := tensors.first.sum()).isfinite():
            return cast(Tensor, check)  # the loop will stop, and no search can order such flows
        weights = Weights(*(own.detach().contiguous().numpy() for own in tensors))
        of_questions = [np.zeros_like(own) for own in weights[_SHARED:]]
        answers = np.split(tails.numpy(), np.flatnonzero(np.diff(owners.numpy())) + 1)
        questions = list(enumerate(zip(heads.tolist(), asked.tolist(), answers, strict=True)))

        def work(thread: int) -> tuple[float, list[Any]]:
            """Each thread has the same questions in every run, so the sums come out the same."""
            shared = [np.zeros_like(own) for own in weights[:_SHARED]]
            given = weights, fans, self.module.shape, self.traces[thread]
            gradients, slopes = Weights(*shared, *of_questions), self.slopes[thread]
            loss = 0.0
            for b, (head, relation, true) in questions[thread::threads]:
                search(*given, b, head, relation)
                loss += learn(*given, b, head, relation, true, gradients, slopes)
            return loss, shared

        with one_blas_thread:
            losses, parts = zip(*map_in_threads(work, range(threads), threads), strict=True)
        for part in parts[1:]:
            for total, own in zip(parts[0], part, strict=True):
                total += own
        gradients = [torch.from_numpy(own) for own in (*parts[0], *of_questions)]
        loss: Tensor = _Known.apply(sum(losses), gradients, *tensors)
        return loss / len(heads)


class _Known(torch.autograd.Function):
    """A value whose gradients have been worked out already."""

    @staticmethod
    def forward(ctx: Any, value: float, gradients: list[Tensor], *_: Tensor) -> Tensor:
        ctx.gradients = gradients
        return torch.tensor(value)

    @staticmethod
    def backward(ctx: Any, *slopes: Tensor) -> tuple[Tensor | None, ...]:
        return None, None, *(own.mul_(slopes[0]) for own in ctx.gradients)
