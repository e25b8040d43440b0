"""The log-bilinear language model of Mnih and Hinton (2007).

The context's features predict the next word's, linearly. A word's logit is the product of that
prediction with its own features, plus a bias. `hlbl` is the same context under a tree.
"""

from typing import Literal

import numpy as np
import torch
from numpy.typing import NDArray

from nextword.base.settings import parse_settings
from nextword.data.corpus.stored import Corpus
from nextword.neural.adapting import fit_network, inherit
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.softmax import softmax_layer
from nextword.neural.learner import NetworkLearner
from nextword.neural.network import Network, NeuralModel
from nextword.neural.settings import SoftmaxSettings, resolve
from nextword.store.arrays import word_counts
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights


class Settings(SoftmaxSettings):
    # Each place of the context has a whole matrix, or one weight for each feature.
    weights: Literal["full", "diagonal"] = "full"


def _network(settings: Settings, counts: NDArray[np.int64]) -> Network:
    assert settings.dim is not None and settings.dropout is not None
    diagonal = settings.weights == "diagonal"
    encoder = LogBilinear(len(counts), settings.dim, settings.context, diagonal, settings.dropout)
    return Network(encoder, softmax_layer(encoder.words, counts, settings.output, settings.samples))


def train(data: Corpus, settings: Settings, job: Job) -> None:
    tokens = len(data.split("train"))
    settings = resolve(
        inherit(settings, tokens, "lbl", job),
        tokens,
        job.draft,
        dim=192 if tokens > 8_000_000 else 128,
        dropout=round(min(0.15 * (2e6 / tokens) ** 0.5, 0.3), 2),
        max_epochs=max(1, min(round(4 * (2e6 / tokens) ** 0.4), 4)),
    )
    torch.manual_seed(settings.seed)
    network = _network(settings, data.counts)
    fit_network(network, lambda: NetworkLearner(network, data, settings.schedule()), job)


def load(result: Result, runtime: Runtime) -> NeuralModel:
    device = runtime.use_torch()
    network = _network(parse_settings(Settings, result.settings), word_counts(result))
    load_weights(network, result)
    return NeuralModel(network, result.vocabulary, device)
