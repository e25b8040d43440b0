"""Training and opening a kind, given its reader."""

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


class StreamSettings(NetworkSettings):
    # The peak rate of the optimizers.
    learning_rate: Positive = 0.008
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


def train_reader[S: StreamSettings](
    kind: str, reader: Callable[[S], Reader], data: Corpus, settings: S, job: Job, **shape: float
) -> None:
    tokens = len(data.split("train"))
    defaults = {
        "dropout": round(min(0.2 * (2e6 / tokens) ** 0.4, 0.45), 2),
        "max_epochs": max(1, min(round(6 * (2e6 / tokens) ** 0.5), 8)),
        "batch_size": 2048 if tokens > 1e6 else 1024 if tokens > 1e5 else 256,
        "weight_decay": 0.1,
    }
    settings = resolve(inherit(settings, tokens, kind, job), tokens, job.draft, **defaults | shape)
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
