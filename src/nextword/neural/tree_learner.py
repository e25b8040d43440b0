"""Training `hlbl`: by the fused step on a CPU, and by autograd on a GPU or in several processes."""

from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.corpus.stored import Corpus
from nextword.neural.learner import RUN_LENGTH, NetworkLearner, Schedule
from nextword.neural.logbilinear import LogBilinear
from nextword.neural.network import Network
from nextword.neural.rows import Table, as_matrix, new_table
from nextword.neural.spans import Spans
from nextword.neural.table import RowRMSprop
from nextword.neural.tree_output import TreeOutput
from nextword.neural.tree_step import (
    SHIFT,
    Examples,
    Scratch,
    Weights,
    train_batches,
)
from nextword.neural.visits import plan_visits
from nextword.store.learner import FusedLearner

# A batch is cut into parts of this many examples, and threads share the parts.
_PART = 64
# A fused step ends with weight decay, a pass over every row. It sees at least this many tokens
# for each row, and in all, so that neither that pass nor the loop's own cost matters.
_TOKENS_PER_ROW, _TOKENS = 2, 2**17


class TreeLearner(NetworkLearner):
    """Every weight takes the steps of `RowRMSprop`, with decay for the words and the nodes."""

    def __init__(self, network: Network, data: Corpus, schedule: Schedule) -> None:
        assert isinstance(network.encoder, LogBilinear) and isinstance(network.output, TreeOutput)
        self.encoder, self.output = network.encoder, network.output
        self.decayed = [self.encoder.words.weight, self.output.nodes.weight]
        super().__init__(network, data, schedule)
        # A path multiplies many chances, so their rounding errors add up.
        self.plan = replace(self.plan, mixed_precision=False)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, decay = self.schedule.learning_rate, self.schedule.weight_decay
        return [RowRMSprop(self.decayed, rate, decay), RowRMSprop([self.encoder.weights], rate, 0)]


class FusedTreeLearner(TreeLearner, FusedLearner):
    """One step of the loop is many batches, so that it does tens of milliseconds of work."""

    def __init__(self, network: Network, data: Corpus, schedule: Schedule) -> None:
        length = min(RUN_LENGTH, schedule.batch_size)
        self.size = schedule.batch_size // length * length
        tokens = len(data.split("train"))
        rows = sum(len(parameter) for parameter in network.parameters())
        # Eight steps or more make an epoch, which keeps each step's decay small.
        steps = max(8, tokens // max(_TOKENS, _TOKENS_PER_ROW * rows))
        self.updates = -(-tokens // (steps * self.size))
        super().__init__(network, data, replace(schedule, batch_size=self.updates * self.size))

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        dim, tree = self.encoder.width, self.output.tree
        unit = new_table(1, dim + 1)
        as_matrix(unit)[0, dim] = 1
        self.weights = Weights(
            *_as_rows(self.encoder.words.weight, dim + 1),
            *_as_rows(self.encoder.weights, dim + 1),
            *_as_rows(self.output.nodes.weight, dim + 1),
            self.output.prior.numpy(),
            unit,
            dim,
        )
        parts = -(-self.size // _PART)
        visits = self.size * int(np.diff(tree.paths.word_starts).max())
        self.scratch = Scratch(
            predicted=new_table(self.size, dim + 1),
            gradients=new_table(self.size, dim + 1),
            errors=np.empty(visits * len(tree.levels), np.float32),
            chances=np.empty(visits),
            context_gradients=new_table(parts * self.encoder.history, dim + 1),
            losses=np.zeros(parts),
        )

    def state(self) -> dict[str, Tensor]:
        names = ("word_squares", "context_squares", "node_squares")
        return {name: torch.from_numpy(getattr(self.weights, name)) for name in names}

    def fused_step(self, step: int, rate: float) -> float:
        memory = RowRMSprop.MEMORY
        update = np.arange(1, self.updates + 1)
        rate *= self.schedule.learning_rate
        rates = rate * np.sqrt(1 - memory ** (step * self.updates + update))
        # Every square should fade at every update. Instead, new terms grow by as much, and the
        # squares fade once, at the end.
        growth = memory**-update
        self.scratch.losses[:] = 0
        train_batches(
            self.weights,
            self.output.tree.paths,
            self.examples(step),
            self.scratch,
            (rates * np.sqrt(growth)).astype(np.float32),
            ((1 - memory) * growth).astype(np.float32),
        )
        for squares in self.state().values():
            squares /= growth[-1]
        if self.schedule.weight_decay:
            kept = (1 + rate * self.schedule.weight_decay) ** -self.updates
            for table in (self.weights.words, self.weights.nodes):
                torch.from_numpy(as_matrix(table)).mul_(kept)
        return float(self.scratch.losses.sum()) / (self.updates * self.size)

    def examples(self, step: int) -> Examples:
        """The batches of `step`, with the orders to work through them."""
        spans: Spans = self.batch(step, 0, 1)
        ids, targets = spans.ids.numpy(), spans.targets.numpy()
        places = np.arange(ids.size).reshape(ids.shape)
        place_keys = (ids << SHIFT | places)[:, :-1].reshape(self.updates, -1)
        place_keys.sort()
        return Examples(
            ids.ravel(),
            spans.reach.numpy().ravel(),
            spans.length,
            place_keys,
            *plan_visits(targets, self.output.tree.paths, self.size),
        )


def _as_rows(parameter: nn.Parameter, features: int) -> tuple[Table, NDArray[np.float32]]:
    """Move a parameter into a padded table that it goes on sharing. Also gives zeroed squares."""
    table = new_table(len(parameter), features)
    shared = torch.from_numpy(as_matrix(table))[:, : parameter.shape[1]]
    parameter.data = shared.copy_(parameter.detach())
    return table, np.zeros(len(table), np.float32)
