"""What a model hands to the training loop. Models depend on this file, never on Lightning."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import torch

# Tensors, and whole numbers that shapes depend on.
Batch = tuple[Any, ...]
Curve = list[dict[str, float]]
# Is handed each new point of a curve, with the `seconds` that training has taken so far.
Logger = Callable[[dict[str, float]], None]


@dataclass(frozen=True)
class Plan:
    """How long to train, and how to choose the weights that are kept."""

    seed: int
    steps: int
    steps_per_epoch: int
    # A point of the curve is taken this often, and after the last step.
    validate_every: int
    # The key of `Learner.validate` that picks the best weights. With none, the last are kept.
    monitor: str | None = None
    maximize: bool = False
    # Stop after this many validations with no gain. With none, run every step.
    patience: int | None = None
    # The largest norm of the gradient, in the autograd path.
    clip: float | None = None
    # Let the loop run `Learner.loss` in bfloat16, on hardware where that is faster.
    mixed_precision: bool = False
    # A step is this many updates of the weights, each from a batch of its own, at one rate.
    updates: int = 1
    # Whether a GPU may replay updates. It cannot if `loss` reads the values of tensors.
    replayable: bool = True


class Learner(ABC):
    """A PyTorch module with its data and its objective.

    The loop moves `module` to the device, calls `prepare`, and leaves the best weights in
    `module`, on the CPU. Before each update it seeds PyTorch from the seed and the update. A batch
    depends on its arguments alone, so that a resumed run equals an unbroken one.

    A GPU replays whole updates as CUDA graphs, one for each shape of batch. So there `loss` and
    the optimizers neither read a tensor's value nor copy from the host, and a rate is a tensor.
    """

    module: "torch.nn.Module"
    plan: Plan

    def prepare(self, device: "torch.device") -> None:
        """Get ready to learn on `device`. The training split stays on the host."""
        self.device = device

    @abstractmethod
    def batch(self, update: int, rank: int, world: int) -> Batch:
        """Process `rank`'s share of a batch, on the host. `update` counts through all epochs."""

    @abstractmethod
    def loss(self, batch: Batch) -> "torch.Tensor":
        """The mean loss of a batch that is now on the device, for autograd."""

    @abstractmethod
    def optimizers(self) -> list["torch.optim.Optimizer"]:
        """Optimizers over `module`'s parameters, each at its full learning rate."""

    def rate(self, step: int) -> float:
        """The share of the full learning rate to use at `step`."""
        return 1.0

    def validate(self) -> dict[str, float]:
        """Figures for the curve, such as `valid_perplexity`. Gradients and dropout are off."""
        return {}

    def carried(self) -> dict[str, "torch.Tensor"]:
        """What `loss` keeps for this process's next batch, in place. Resuming restores it."""
        return {}

    def random(self, *key: int) -> "np.random.Generator":
        """A generator that depends only on the seed and `key`."""
        return np.random.default_rng([self.plan.seed, *key])


def in_one_process() -> bool:
    """Only then may gradients be sparse: DDP cannot average those."""
    import torch.distributed as dist

    return not (dist.is_available() and dist.is_initialized())


class FusedLearner(Learner):
    """A learner with a hand-written step, which the loop uses on a CPU, in a single process.

    The loop then asks for no optimizers. Either way, the weights take the same updates.
    """

    @abstractmethod
    def state(self) -> dict[str, "torch.Tensor"]:
        """The fused step's accumulators, which resuming restores in place."""

    @abstractmethod
    def fused_step(self, step: int, rate: float) -> float:
        """Update `module`'s own tensors from the examples of `step`; return their mean loss."""
