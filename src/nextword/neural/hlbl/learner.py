"""Training `hlbl`: the same updates by the fused step on a CPU, and by autograd elsewhere."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.base.learner import FusedLearner
from nextword.data.corpus.stored import Corpus
from nextword.neural.hlbl.fused_step import Scratch, Weights, train_batches
from nextword.neural.hlbl.rows import AlignedRows, aligned_rows, as_matrix
from nextword.neural.hlbl.visits import Examples, arrange
from nextword.neural.layers.embedding import RowRMSprop
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.learner import RUN_LENGTH, NetworkLearner, Schedule
from nextword.neural.network import Network

# A batch is cut into parts of this many examples, and threads share the parts.
_PART = 64
# A fused step ends with weight decay, a pass over every row. It makes this many visits for each
# row, and in all, so that neither that pass nor the loop's own cost matters.
_VISITS_PER_ROW, _VISITS = 3, 2**17
# Yet an epoch has this many steps, so that no one decay is large.
_FEWEST_STEPS = 12
# More updates in a step would overflow the squares, which fade only at its end.
_MOST_UPDATES = 2**12


class TreeLearner(NetworkLearner, FusedLearner):
    """Every weight takes the steps of `RowRMSprop`, with decay for the words and the nodes.

    One step of the loop is `updates` batches, so that a CPU does tens of milliseconds of work.
    """

    def __init__(self, network: Network, data: Corpus, schedule: Schedule) -> None:
        assert isinstance(network.encoder, LogBilinear) and isinstance(network.output, TreeOutput)
        self.encoder, self.output = network.encoder, network.output
        self.paths = network.output.tree.paths
        self.size = schedule.batch_size
        assert self.size % RUN_LENGTH == 0
        batches = -(-len(data.split("train")) // self.size)
        visits = int(data.counts @ np.diff(self.paths.word_starts))
        rows = sum(len(parameter) for parameter in network.parameters())
        steps = visits // max(_VISITS, _VISITS_PER_ROW * rows)
        steps = max(steps, _FEWEST_STEPS, -(-batches // _MOST_UPDATES))
        self.updates = -(-batches // steps)
        super().__init__(network, data, schedule, self.updates)
        self.plan = replace(self.plan, mixed_precision=False)  # there is no matrix product

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, decay = self.schedule.learning_rate, self.schedule.weight_decay
        tables = [self.encoder.words.weight, self.output.nodes.weight]
        return [
            RowRMSprop(tables, rate, decay, self.updates),
            RowRMSprop([self.encoder.weights], rate, 0.0),
        ]

    @cached_property
    def weights(self) -> Weights:
        """The module's own parameters, moved into the padded tables of the fused step."""
        dim = self.encoder.width
        unit = aligned_rows(1, dim + 1)
        as_matrix(unit)[0, dim] = 1
        return Weights(
            *_as_rows(self.encoder.words.weight, dim + 1),
            *_as_rows(self.encoder.weights, dim + 1),
            *_as_rows(self.output.nodes.weight, dim + 1),
            self.output.prior.numpy(),
            unit,
            dim,
        )

    def state(self) -> dict[str, Tensor]:
        names = ("word_squares", "context_squares", "node_squares")
        return {name: torch.from_numpy(getattr(self.weights, name)) for name in names}

    def fused_step(self, step: int, rate: float) -> float:
        rate *= self.schedule.learning_rate
        memory, update = RowRMSprop.MEMORY, np.arange(1, self.updates + 1)
        # Every square should fade at every update. Instead, new terms grow by as much, and the
        # squares fade once, at the end.
        growth = memory**-update
        rates = rate * np.sqrt(growth * (1 - memory ** (step * self.updates + update)))
        gains = (1 - memory) * growth

        examples = arrange(self.batches.cut_step(step), self.paths, self.size)
        scratch = self._scratch(examples)
        train_batches(
            self.weights, self.paths, examples, scratch, *np.array([rates, gains], np.float32)
        )
        for squares in self.state().values():
            squares /= growth[-1]
        if self.schedule.weight_decay:
            kept = (1 + rate * self.schedule.weight_decay) ** -self.updates
            for table in (self.weights.words, self.weights.nodes):
                torch.from_numpy(as_matrix(table)).mul_(kept)
        return float(scratch.losses.sum()) / (self.updates * self.size)

    def _scratch(self, examples: Examples) -> Scratch:
        """Room for the largest of the batches."""
        features, parts = self.weights.dim + 1, -(-self.size // _PART)
        edges = examples.first_visit[:: self.size]
        return Scratch(
            predicted=aligned_rows(self.size, features),
            gradients=aligned_rows(self.size, features),
            choices=np.empty(np.diff(examples.first_choice[edges]).max(), np.float32),
            chances=np.empty(np.diff(edges).max()),
            context_gradients=aligned_rows(parts * self.encoder.history, features),
            losses=np.zeros(parts),
        )


def _as_rows(parameter: nn.Parameter, features: int) -> tuple[AlignedRows, NDArray[np.float32]]:
    """Move a parameter into a padded table that it goes on sharing. Also gives zeroed squares."""
    table = aligned_rows(len(parameter), features)
    shared = torch.from_numpy(as_matrix(table))[:, : parameter.shape[1]]
    parameter.data = shared.copy_(parameter.detach())
    return table, np.zeros(len(table), np.float32)
