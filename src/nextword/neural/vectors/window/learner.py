"""Training a window scorer: by autograd on any device, or by its fused step on a CPU.

A kernel works on one group of windows at a time, so as to stay in the cache, and takes every
`parts`-th group from `part` on. It writes each group's share of the batch's mean loss, and the
gradient of that loss: a row for each id, and a copy a group of the weights that all windows share.
"""

from abc import abstractmethod
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ClassVar

import numpy as np
import scipy.linalg  # noqa: F401  (Numba calls this BLAS, which can be limited only once loaded)
import torch
from threadpoolctl import ThreadpoolController
from torch import Tensor

from nextword.base.learner import FusedLearner, Plan
from nextword.base.tokens import Ids
from nextword.neural.vectors.window.batches import Layout, WindowSampler
from nextword.neural.vectors.window.bilinear_kernels import STRETCH, bilinear_gradients
from nextword.neural.vectors.window.mlp_kernels import mlp_gradients
from nextword.neural.vectors.window.ranking import HeldOut
from nextword.neural.vectors.window.row_adagrad import Floats, RowAdagrad, chain_rows, update_rows
from nextword.neural.vectors.window.scorers import Scorer

# The tables with a row for each word. Every other weight is used by every window.
_TABLES = ("features", "targets")

# A kernel with all of its arguments but the last two: which part to do, and of how many.
Work = Callable[[int, int], None]


class WindowLearner(FusedLearner):
    """Row-wise Adagrad, at a rate that falls linearly to zero."""

    module: Scorer
    layout: ClassVar[Layout]
    # The learning rate of the weights that all windows use, as a share of the tables'.
    shared_rate: ClassVar[float]

    def __init__(
        self,
        scorer: Scorer,
        batches: WindowSampler,
        held_out: HeldOut,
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
        self.squares = {name: torch.zeros(len(weight)) for name, weight in weights.items()}
        self.gradients: dict[str, Floats] = {}
        self.losses = np.empty(batches.groups, np.float32)
        # Unlike OpenMP's, these threads do not spin while they wait for one whose core is busy.
        self.threads = min(threads, batches.groups)
        self.pool = ThreadPoolExecutor(self.threads)
        self.blas = ThreadpoolController().select(user_api="blas")

    def batch(self, step: int, rank: int, world: int) -> tuple[Tensor, Tensor]:
        runs, rivals = (torch.from_numpy(ids[rank::world]) for ids in self.batches.cut(step))
        return runs.to(self.device), rivals.to(self.device)

    def loss(self, batch: tuple[Tensor, Tensor]) -> Tensor:
        return self.module.loss(*self.module(*batch))

    def optimizers(self) -> list[torch.optim.Optimizer]:
        weights = self.module.named_parameters()
        groups = [{"params": [weight], "lr": self.rates[name]} for name, weight in weights]
        return [RowAdagrad(groups, self.rates["features"])]

    def rate(self, step: int) -> float:
        return 1 - step / self.plan.steps

    def validate(self) -> dict[str, float]:
        return {f"valid_{k}": v for k, v in self.held_out.accuracies(self.module).items()}

    def state(self) -> dict[str, Tensor]:
        return self.squares

    def fused_step(self, step: int, rate: float) -> float:
        weights = {name: weight.detach().numpy() for name, weight in self.module.named_parameters()}
        runs, rivals = self.batches.cut(step)
        rows = self._table_rows(runs, rivals)
        for name, weight in weights.items():
            if name not in _TABLES:
                rows[name] = np.tile(np.arange(len(weight), dtype=np.int32), (len(runs), 1))
            if name not in self.gradients:
                self.gradients[name] = torch.empty(*rows[name].shape, weight.shape[1]).numpy()
        with self.blas.limit(limits=1):  # each of our threads makes its own calls
            self._share_out([self._differentiation(weights, runs, rows)])
        self._share_out([self._update(name, weights[name], rows[name], rate) for name in weights])
        return float(self.losses.sum(dtype=np.float64))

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

    @abstractmethod
    def _table_rows(self, runs: Ids, rivals: Ids) -> dict[str, Ids]:
        """For each table, the rows that each group reads, in the order that the kernel wants."""

    @abstractmethod
    def _differentiation(self, weights: dict[str, Floats], runs: Ids, rows: dict[str, Ids]) -> Work:
        """The work that fills `gradients` and `losses`."""


class MlpLearner(WindowLearner):
    layout = Layout(group=256, stretch=4, thin_context=False, rival_power=0.75)
    shared_rate = 0.1

    def _table_rows(self, runs: Ids, rivals: Ids) -> dict[str, Ids]:
        side = self.module.side
        around = np.delete(runs, side, axis=2).reshape(len(runs), -1)
        return {"features": np.concatenate([around, runs[..., side], rivals], axis=1)}

    def _differentiation(self, weights: dict[str, Floats], runs: Ids, rows: dict[str, Ids]) -> Work:
        d = self.gradients
        return partial(
            mlp_gradients,
            weights["features"], weights["around"], weights["middle"], weights["bias"],
            weights["output"], rows["features"], runs.shape[1],
            d["features"], d["around"], d["middle"], d["bias"], d["output"], self.losses,
        )  # fmt: skip


class BilinearLearner(WindowLearner):
    layout = Layout(group=128, stretch=STRETCH, thin_context=True, rival_power=1)
    shared_rate = 0.3

    def _table_rows(self, runs: Ids, rivals: Ids) -> dict[str, Ids]:
        side = self.module.side
        middles = runs[..., side:-side].reshape(len(runs), -1)
        targets = np.concatenate([middles, rivals], axis=1)
        return {"features": runs.reshape(len(runs), -1), "targets": targets}

    def _differentiation(self, weights: dict[str, Floats], runs: Ids, rows: dict[str, Ids]) -> Work:
        d, side = self.gradients, self.module.side
        offsets = (*range(side), *range(side + 1, 2 * side + 1))
        return partial(
            bilinear_gradients,
            weights["features"], weights["targets"], weights["positions"], offsets,
            runs, rows["targets"], d["features"], d["targets"], d["positions"], self.losses,
        )  # fmt: skip
