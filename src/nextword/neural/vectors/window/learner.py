"""Training a window scorer: by autograd, or for `Bilinear` on a CPU by its fused step."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import Tensor

from nextword.base.blas import one_blas_thread
from nextword.base.learner import Batch, FusedLearner, Learner, Plan
from nextword.base.tokens import Ids
from nextword.neural.vectors.window.batches import Layout, WindowSampler
from nextword.neural.vectors.window.bilinear_kernels import STRETCH, bilinear_gradients
from nextword.neural.vectors.window.ranking import HeldOut
from nextword.neural.vectors.window.row_adagrad import Floats, RowAdagrad, chain_rows, update_rows
from nextword.neural.vectors.window.scorers import Scorer

# The tables with a row for each word. Every other weight is used by every window.
_TABLES = ("features", "targets")

# A kernel with all of its arguments but the last two: which part to do, and of how many.
Work = Callable[[int, int], None]


class WindowLearner(Learner):
    """Row-wise Adagrad, at a rate that falls linearly to zero."""

    module: Scorer
    layout = Layout(group=256, stretch=4, thin_context=False, rival_power=0.75)
    # The learning rate of the weights that all windows use, as a share of the tables'.
    shared_rate = 0.1

    def __init__(
        self,
        scorer: Scorer,
        batches: WindowSampler,
        held_out: HeldOut | None,
        epochs: int,
        rate: float,
        threads: int,
    ) -> None:
        self.module, self.batches, self.held_out = scorer, batches, held_out
        steps = epochs * batches.steps_per_epoch
        self.plan = Plan(batches.seed, steps, batches.steps_per_epoch, -(-steps // 10))
        weights = dict(scorer.named_parameters())
        self.rates = {
            name: rate if name in _TABLES else rate * self.shared_rate for name in weights
        }
        self.threads = min(threads, batches.groups)

    def batch(self, update: int, rank: int, world: int) -> Batch:
        """Whole groups. Where they do not share out evenly, the first are taken twice."""
        groups = rank + world * np.arange(-(-self.batches.groups // world))
        cut = self.batches.cut(update)
        return tuple(torch.from_numpy(ids.take(groups, 0, mode="wrap")) for ids in cut)

    def loss(self, batch: Batch) -> Tensor:
        return self.module.loss(*self.module(*batch))

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights = self.module.named_parameters()
        groups = [{"params": [weight], "lr": self.rates[name]} for name, weight in weights]
        return [RowAdagrad(groups, self.rates["features"])]

    def rate(self, step: int) -> float:
        return 1 - step / self.plan.steps

    def validate(self) -> dict[str, float]:
        if not self.held_out:
            return {}
        return {f"valid_{k}": v for k, v in self.held_out.accuracies(self.module).items()}


class BilinearLearner(WindowLearner, FusedLearner):
    layout = Layout(group=128, stretch=STRETCH, thin_context=True, rival_power=1)
    shared_rate = 0.3

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        self.squares = {name: torch.zeros(len(w)) for name, w in self.module.named_parameters()}
        self.gradients: dict[str, Floats] = {}
        # Unlike OpenMP's, these threads do not spin while they wait for one whose core is busy.
        self.pool = ThreadPoolExecutor(self.threads)

    def state(self) -> dict[str, Tensor]:
        return self.squares

    def fused_step(self, step: int, rate: float) -> float:
        weights = {name: weight.detach().numpy() for name, weight in self.module.named_parameters()}
        (runs, rivals), side = self.batches.cut(step), self.module.side
        middles = runs[..., side:-side].reshape(len(runs), -1)
        # The rows that each group reads, in the order that the kernel wants.
        rows = {
            "features": runs.reshape(len(runs), -1),
            "targets": np.concatenate([middles, rivals], axis=1),
            "positions": np.tile(np.arange(2 * side, dtype=np.int32), (len(runs), 1)),
        }
        d = self.gradients = self.gradients or {
            name: torch.empty(*ids.shape, weights[name].shape[1]).numpy()
            for name, ids in rows.items()
        }
        offsets = (*range(side), *range(side + 1, 2 * side + 1))
        losses = np.empty(len(runs), np.float32)
        differentiate = partial(
            bilinear_gradients,
            weights["features"], weights["targets"], weights["positions"], offsets,
            runs, rows["targets"], d["features"], d["targets"], d["positions"], losses,
        )  # fmt: skip
        with one_blas_thread:  # each of our threads makes its own calls
            self._share_out([differentiate])
        self._share_out([self._update(name, weights[name], rows[name], rate) for name in weights])
        return float(losses.sum(dtype=np.float64))

    def _update(self, name: str, weight: Floats, rows: Ids, rate: float) -> Work:
        squares, gradients = self.squares[name].numpy(), self.gradients[name].reshape(rows.size, -1)
        chains, rate = chain_rows(rows.ravel(), len(weight)), rate * self.rates[name]
        return partial(update_rows, weight, squares, rows.ravel(), gradients, *chains, rate)

    def _share_out(self, works: list[Work]) -> None:
        def do(part: int) -> None:
            for work in works:
                work(part, self.threads)

        others = [self.pool.submit(do, part) for part in range(1, self.threads)]
        do(0)
        for other in others:
            other.result()
