"""Training and opening a kind, given its reader."""

import math
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.conversion import Limits
from nextword.base.settings import Count, Positive
from nextword.data.corpus.stored import Corpus
from nextword.neural.adapting import fit_network, inherit
from nextword.neural.layers.embedding import Embedding
from nextword.neural.layers.softmax import softmax_layer
from nextword.neural.settings import NetworkSettings, resolve
from nextword.neural.streams.learner import StreamLearner
from nextword.neural.streams.model import StreamModel
from nextword.neural.streams.network import Reader, StreamNetwork
from nextword.store.arrays import word_counts
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights

_LEARNING_RATE = 0.012
_MOST_EPOCHS = 8


class StreamSettings(NetworkSettings):
    # The peak rate of Muon. Word vectors and the other weights take half of it.
    learning_rate: Positive = _LEARNING_RATE
    # Units in each layer.
    hidden: Count | None = None
    # Layers, each on top of the last.
    layers: Count | None = None
    # The latest tokens of the document from which the pointer may copy, or 0 for no pointer.
    pointer: Annotated[int, Limits(ge=0, le=8192)] = 2048
    # The softmax of training. Scoring always uses the full one.
    output: Literal["sampled", "full"] = "sampled"
    # Words that the sampled softmax draws for each batch.
    samples: Count = 1023


def network[S: StreamSettings](
    reader: Callable[[S], Reader], settings: S, counts: NDArray[np.int64]
) -> StreamNetwork:
    assert settings.dim is not None and settings.dropout is not None
    words = Embedding(len(counts), settings.dim, spread=0.05)
    output = softmax_layer(words, counts, settings.output, settings.samples)
    return StreamNetwork(reader(settings), output, settings.pointer, settings.dropout)


def scaled(width: int, data: Corpus, power: float) -> int:
    """A `width` that suits two million tokens, for the size of `data`: a multiple of 32."""
    return 32 * max(2, round(width / 32 * _size(data) ** power))


def _size(data: Corpus) -> float:
    return len(data.split("train")) / 2e6


def train_reader[S: StreamSettings](
    kind: str,
    reader: Callable[[S], Reader],
    data: Corpus,
    settings: S,
    job: Job,
    epochs: int,
    **shape: int,
) -> None:
    """`epochs` suit two million tokens. `shape` holds the kind's choices for `data`."""
    tokens, size = len(data.split("train")), _size(data)
    settings = inherit(settings, tokens, kind, job)
    epochs = settings.max_epochs or max(1, min(round(epochs * size**-0.4), _MOST_EPOCHS))
    batch_size = settings.batch_size or 2 ** max(min(round(11 + 0.7 * math.log2(size)), 12), 8)
    settings = resolve(
        settings,
        tokens,
        job.draft,
        max_epochs=epochs,
        batch_size=batch_size,
        # Only text that is seen again can be learnt by heart.
        dropout=round(min(0.03 * (epochs - 1) * size**-0.15, 0.4), 2),
        # The layers forget on a scale of one epoch, however many steps that takes.
        weight_decay=round(min(batch_size / tokens / _LEARNING_RATE, 0.5), 4),
        **shape,
    )
    torch.manual_seed(settings.seed)
    module = network(reader, settings, data.counts)
    fit_network(module, lambda: StreamLearner(module, data, settings.schedule()), job)


def load_reader[S: StreamSettings](
    reader: Callable[[S], Reader], settings: S, result: Result, runtime: Runtime
) -> StreamModel:
    device = runtime.use_torch()
    module = network(reader, settings, word_counts(result))
    load_weights(module, result)
    return StreamModel(module, result.vocabulary, device)
