"""The peer of the neural models: training loops as PyTorch's tutorials write them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar
from unittest import mock

import numpy as np
import torch
from torch import nn

from nextword.base.learner import Learner
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.store.runtime import Runtime
from nextword.training.loop import fit
from nextword.verbs.train import train

T = TypeVar("T")


class AdaptiveNplm(nn.Module):
    """Bengio's network at the size of our default, under PyTorch's adaptive softmax."""

    CONTEXT, DIM, HIDDEN = 5, 128, 512

    def __init__(self, vocabulary: int) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, self.DIM)
        nn.init.normal_(self.words.weight, std=0.1)
        self.hidden = nn.Sequential(
            nn.Flatten(),
            nn.Linear(self.CONTEXT * self.DIM, self.HIDDEN),
            nn.GELU(),
            nn.Dropout(0.1),
        )
        self.output = nn.AdaptiveLogSoftmaxWithLoss(self.HIDDEN, vocabulary, [2000, 10000])

    def forward(self, windows: torch.Tensor) -> torch.Tensor:
        """The log-probability of each window's last word."""
        return self.output(self.hidden(self.words(windows[:, :-1])), windows[:, -1]).output

    def windows(self, text: Tokens) -> torch.Tensor:
        padded = np.concatenate([np.full(self.CONTEXT, END), text.ids], dtype=np.int64)
        return torch.from_numpy(padded).unfold(0, self.CONTEXT + 1, 1)


def adaptive_steps(
    model: AdaptiveNplm, data: Corpus, batch_size: int, device: torch.device
) -> Iterator[float]:
    """Train `model` for ever. Each loss that is yielded ends one step."""
    optimizer = torch.optim.AdamW(model.to(device).parameters(), 1e-3)
    windows = model.windows(data.split("train"))
    while True:
        for batch in torch.randperm(len(windows)).split(batch_size):
            loss = -model(windows[batch].to(device)).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            yield loss.item()


def learner_steps(learner: Learner, device: torch.device) -> Iterator[float]:
    """Our module, batches and loss, but eager, in float32, and with Adam on dense gradients."""
    module = learner.module.to(device).train()
    learner.prepare(device)
    for part in module.modules():
        if hasattr(part, "sparse"):
            part.sparse = False
    optimizer = torch.optim.Adam(module.parameters(), 1e-3)
    for step in range(2**62):
        loss = learner.loss(learner.batch(step, 0, 1))
        optimizer.zero_grad()
        loss.backward()
        for parameter in module.parameters():
            if parameter.grad is not None:
                parameter.grad = parameter.grad.to_dense()
        optimizer.step()
        yield loss.item()


def loop_speed(learner: Learner, steps: int, runtime: Runtime) -> float:
    """Steps a second in our loop. The first third, which captures graphs, is not timed."""
    learner.plan = replace(learner.plan, steps=3 * steps, validate_every=steps, monitor=None)
    learner.validate = dict
    times: list[float] = []
    fit(learner, runtime, lambda point: times.append(point["seconds"]))
    return 2 * steps / (times[2] - times[0])


class _Done(Exception):
    """Carries a measurement out of `train`, which then leaves nothing on disk."""


def with_learner(
    kind: str,
    data: Path,
    settings: dict[str, Any],
    runtime: Runtime,
    measure: Callable[[Learner], T],
) -> T:
    """Set `kind` up as `nextword train` does, and hand `measure` its own learner.

    Models that it is built on are left untrained.
    """

    def intercept(learner: Learner, *arguments: Any) -> list[Any]:
        if arguments[-1].split(",")[0] == kind:  # the label of the run
            raise _Done(measure(learner))
        return []

    with mock.patch("nextword.training.loop.fit", intercept):
        try:
            train(kind, data, data.with_name(f"{data.name}-unused"), settings, runtime)
        except _Done as done:
            return done.args[0]
    raise AssertionError(f"{kind} never reached the training loop")
