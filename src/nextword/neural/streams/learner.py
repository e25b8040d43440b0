"""Truncated backpropagation through time: each update reads on from where the last one stopped."""

from copy import deepcopy

import numpy as np
import torch
import torch.distributed as dist
from torch import Tensor

from nextword.base.learner import Batch, in_one_process
from nextword.base.tokens import Tokens
from nextword.base.vocabulary import END
from nextword.data.corpus.stored import Corpus
from nextword.metrics.perplexity import perplexity
from nextword.neural.layers.embedding import RowRMSprop
from nextword.neural.layers.word_parts import SummedEmbedding
from nextword.neural.learner import VALIDATION_TOKENS, Schedule, ScheduledLearner
from nextword.neural.spans import FRESH, cut_spans
from nextword.neural.streams.averaging import Averaged, Averaging
from nextword.neural.streams.model import StreamModel
from nextword.neural.streams.muon import Muon
from nextword.neural.streams.network import StreamNetwork, with_copies

# Gradients go back this many tokens at most.
RUN_LENGTH = 64
_FEWEST_STREAMS = 16
# The pointer learns on a short window. It weighs distance, so it does well on a longer one.
_POINTER_WINDOW = 256
# In one stretch of this length out of every 1 / FRESH, each sentence is a document of its own.
_STRETCH = 256
_VALIDATION_PIECES = 8
# A rare word's own vector fades fast, so that it leans on its parts.
_TABLE_DECAY = 4


class StreamLearner(ScheduledLearner):
    """The training split is a ring, on which evenly spaced streams each go round once an epoch.

    A copy of the network learns, in which words share the vectors of their parts. The mean of its
    weights, with those vectors summed, is what is validated and saved.
    """

    module: Averaged[StreamNetwork]

    def __init__(self, network: StreamNetwork, data: Corpus, schedule: Schedule) -> None:
        self.text = data.split("train")
        self.length = max(1, min(RUN_LENGTH, schedule.batch_size // _FEWEST_STREAMS))
        self.streams = schedule.batch_size // self.length
        steps = -(-len(self.text) // (self.streams * self.length))
        self.result, self.network = network, deepcopy(network)
        self.words = SummedEmbedding(data.vocabulary.words, network.words.weight)
        self.network.output.words = self.words
        self.network.window = min(network.window, _POINTER_WINDOW)
        super().__init__(Averaged(self.network), data, schedule, steps)

    def prepare(self, device: torch.device) -> None:
        super().prepare(device)
        streams = -(-self.streams // (1 if in_one_process() else dist.get_world_size()))
        self.memory = self.network.tensors(self.network.blank(streams, tokens=2**31))
        size = max(VALIDATION_TOKENS, len(self.text) // 256)
        self.valid = _spread_sample(self.data.split("valid"), size)

    def carried(self) -> dict[str, Tensor]:
        return {str(number): tensor for number, tensor in enumerate(self.memory)}

    def batch(self, update: int, rank: int, world: int) -> Batch:
        share, read = -(-self.streams // world), update * self.length
        streams = np.arange(rank * share, (rank + 1) * share)
        starts = (streams * len(self.text) // (share * world) + read) % len(self.text)
        history = self.network.history + 1
        ids, reach = cut_spans(self.text, starts, history, self.length)
        # `score` starts afresh at each line, which a corpus of long documents would never teach.
        clock = read + np.arange(1 - history, self.length)
        ids.numpy()[:, :-1][:, clock == 0] = END
        lines = (clock // _STRETCH + streams[:, None]) % round(1 / FRESH) == 1
        opens = (lines | (clock == 0)) & (ids.numpy()[:, :-1] == END)
        latest = np.maximum.accumulate(np.where(opens, clock, -(2**40)), 1)
        return ids, reach.minimum(torch.from_numpy((clock - latest + 1)[:, -self.length :]))

    def loss(self, batch: Batch) -> Tensor:
        network, (ids, reach) = self.network, batch
        memory = network.remembering(*(tensor.clone() for tensor in self.memory))
        reading, targets = network(ids[:, :-1], reach, memory), ids[:, -self.length :]
        with torch.no_grad():
            for kept, tensor in zip(self.memory, network.tensors(reading.memory), strict=True):
                kept.copy_(tensor)
        scores = network.output.estimates(reading.predicted.flatten(0, 1), targets.flatten())
        return -with_copies(reading, targets, scores.view(targets.shape)).mean()

    def optimizers(self) -> list[torch.optim.Optimizer]:
        rate, decay = self.schedule.learning_rate, self.schedule.weight_decay
        tables = [table.weight for table in self.tables]
        matrices = [p for p in self.network.reader.parameters() if p.ndim == 2]
        rest = [p for p in self.network.parameters() if all(p is not q for q in tables + matrices)]
        return [
            Muon(matrices, rate, decay),
            RowRMSprop(tables, rate / 2, decay * _TABLE_DECAY),
            torch.optim.AdamW(rest, rate / 2, (0.9, 0.99), weight_decay=0.0, fused=True),
            Averaging(self.module, every=max(1, min(self.plan.steps // 128, 16))),
        ]

    def trained(self) -> StreamNetwork:
        means = self.module.means()
        own, parts = "output.words.weight", means.pop("output.words.parts.weight")
        self.result.load_state_dict(means | {own: self.words.summed(means[own], parts)})
        return self.result.eval()

    def validate(self) -> dict[str, float]:
        if not self.validates:
            return {}
        model = StreamModel(self.trained(), self.data.vocabulary, self.device)
        return {"valid_perplexity": perplexity(model.log_probabilities(self.valid))}


def _spread_sample(text: Tokens, size: int) -> Tokens:
    """All of `text`, or about `size` tokens in a few long pieces from all over it."""
    if len(text) <= size:
        return text
    length = size // _VALIDATION_PIECES
    starts = np.arange(_VALIDATION_PIECES) * (len(text) // _VALIDATION_PIECES)
    places = (starts[:, None] + np.arange(length)).ravel()
    opens = np.isin(places, text.documents) | np.isin(places, starts)
    ids, edges = text.ids[places], np.append(np.flatnonzero(opens), len(places))
    ids[edges[1:] - 1] = END
    return Tokens(ids, edges)
