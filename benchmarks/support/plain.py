"""The peer of our training loop: the same model, in a loop as PyTorch's tutorials write it."""

import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import numpy as np
import torch

from nextword.base.learner import Learner
from nextword.store.gpu import fast_bfloat16
from nextword.store.runtime import Runtime
from nextword.training.loop import fit
from nextword.training.replay import send
from nextword.verbs.train import train

# A speed is the median over this many equal stretches, after one that is not timed.
STRETCHES = 3
PLAIN = (
    "the plain loop has the same module, loss, batches and precision, and never reads the loss; "
    "it is eager PyTorch with fused AdamW on dense gradients"
)


def plain_updates(learner: Learner, device: torch.device, rate: float = 1e-3) -> Iterator[None]:
    """Train the learner's whole model for ever, and yield after each update."""
    module = learner.module.to(device).train()
    learner.prepare(device)
    for part in module.modules():
        if hasattr(part, "sparse"):
            part.sparse = False
    optimizer = torch.optim.AdamW(module.parameters(), rate, fused=True)
    mixed = learner.plan.mixed_precision and fast_bfloat16(device)
    for update in count():
        with torch.autocast(device.type, torch.bfloat16, mixed):
            loss = learner.loss(send(learner.batch(update, 0, 1), device))
        optimizer.zero_grad()
        loss.backward()
        for parameter in module.parameters():
            if parameter.grad.is_sparse:
                parameter.grad = parameter.grad.to_dense()
        optimizer.step()
        yield


def plain_speed(learner: Learner, updates: int, runtime: Runtime) -> float:
    """Updates a second in the plain loop, over stretches of `updates`."""
    device, times = runtime.use_torch(), []
    loop = plain_updates(learner, device)
    for _ in range(1 + STRETCHES):
        list(islice(loop, updates))
        torch.get_device_module(device).synchronize()
        times.append(time.perf_counter())
    return updates / statistics.median(np.diff(times))


def loop_speed(learner: Learner, updates: int, runtime: Runtime) -> float:
    """The same in our loop, which waits for the device at the end of each stretch too."""
    plan, times = learner.plan, []
    steps = -(-updates // plan.updates)
    learner.plan = replace(plan, steps=(1 + STRETCHES) * steps, validate_every=steps, monitor=None)
    learner.validate = dict
    fit(learner, runtime, lambda point: times.append(point["seconds"]))
    return steps * plan.updates / statistics.median(np.diff(times))


class _Done(Exception):
    """Carries a measurement out of `train`, which then leaves nothing on disk."""


def with_learner[T](
    kind: str,
    data: Path,
    settings: dict[str, Any],
    runtime: Runtime,
    measure: Callable[[Learner], T],
    tree: Path | None = None,
) -> T:
    """Set `kind` up as `nextword train` does, and hand `measure` its own learner.

    Models that it is built on are left untrained.
    """

    def intercept(learner: Learner, *arguments: Any) -> list[Any]:
        if arguments[-1].split(",")[0] == kind:  # the label of the run
            raise _Done(measure(learner))
        return []

    with mock.patch("nextword.training.loop.fit", intercept), TemporaryDirectory() as folder:
        try:
            train(kind, data, Path(folder, "unused"), settings, runtime, tree)
        except _Done as done:
            return done.args[0]
    raise AssertionError(f"{kind} never reached the training loop")
