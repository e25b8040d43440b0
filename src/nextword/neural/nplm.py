"""The neural probabilistic language model of Bengio, Ducharme, Vincent and Jauvin (2003).

In the paper, x joins the features of the context's words, and the logits are

    b + W x + U tanh(d + H x)

where W, the direct connections, is optional. The defaults add dropout, layer normalisation, a
summary of earlier words, and output vectors that are the input's (Press and Wolf 2017).
"""

from typing import Annotated, Literal

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from nextword.base.conversion import Limits
from nextword.base.matrices import Linear
from nextword.base.settings import Natural, parse_settings
from nextword.data.corpus.stored import Corpus
from nextword.neural.adapting import fit_network, inherit
from nextword.neural.layers.dropout import Dropout
from nextword.neural.layers.embedding import Embedding
from nextword.neural.layers.softmax import softmax_layer
from nextword.neural.layers.summary import DECAYS, Summary
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.learner import NetworkLearner
from nextword.neural.network import Encoder, Network, NeuralModel, OutputLayer
from nextword.neural.settings import SoftmaxSettings, resolve
from nextword.neural.spans import Spans
from nextword.store.arrays import word_counts
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights


class Settings(SoftmaxSettings):
    # Hidden units. With 0 there is no hidden layer, and only the direct connections remain.
    hidden: Natural | None = None
    # Connect the features straight to the output too.
    direct: bool = False
    # The hidden units' function.
    activation: Literal["gelu", "tanh"] = "gelu"
    # Normalise the hidden layer's input.
    normalize: bool = True
    # Score each word with its own features, in place of a second table.
    tied: bool = True
    # Earlier words that the decaying summary covers, or 0 for no summary.
    summary: Annotated[int, Limits(ge=0, le=1024)] = 112

    def __post_init__(self) -> None:
        if self.hidden == 0 and not self.direct:
            raise ValueError(
                "with 'hidden' at 0, nothing reaches the output: set 'direct' to true."
            )


class Nplm(Encoder):
    """With `narrow`, the result has the width of a word's features, as tying and trees need."""

    def __init__(self, settings: Settings, counts: NDArray[np.int64], narrow: bool) -> None:
        super().__init__()
        dim, hidden, dropout = settings.dim, settings.hidden, settings.dropout
        assert dim is not None and hidden is not None and dropout is not None
        self.context, self.direct = settings.context, settings.direct
        self.history = max(settings.context, settings.summary)
        self.words = Embedding(len(counts), dim, spread=0.1)
        self.dropout = Dropout(dropout * 2 / 3)
        self.summary = Summary(settings.summary, counts) if settings.summary else None
        inputs = dim * (settings.context + (len(DECAYS) if self.summary else 0))
        self.hidden = None
        if hidden:
            self.hidden = nn.Sequential(
                Linear(inputs, hidden),
                nn.LayerNorm(hidden) if settings.normalize else nn.Identity(),
                nn.GELU() if settings.activation == "gelu" else nn.Tanh(),
                Dropout(dropout),
            )
        outputs = hidden + inputs * settings.direct
        self.width = dim if narrow else outputs
        self.project = nn.Linear(outputs, dim) if narrow else nn.Identity()
        self.gate = nn.Linear(outputs, dim) if narrow and self.summary else None
        self.last_dropout = Dropout(dropout / 3)

    def forward(self, spans: Spans) -> Tensor:
        x = spans.windows(self.dropout(self.words(spans.recent(self.context))))
        if self.summary:
            x = torch.cat([x, self.summary(spans, self.words)], 1)  # (examples, inputs, dim)
        topic, x = x[:, -1], x.flatten(1)
        if self.hidden is None:
            units = x
        else:
            units = torch.cat([self.hidden(x), x], 1) if self.direct else self.hidden(x)
        predicted: Tensor = self.project(units)  # (examples, width)
        if self.gate:
            # Against tied vectors, the slow summary raises the words that it holds, and their like.
            predicted = predicted + self.gate(units) * topic
        return self.last_dropout.forward(predicted)


def _softmax(encoder: Nplm, settings: Settings, counts: NDArray[np.int64]) -> OutputLayer:
    words = encoder.words if settings.tied else Embedding(len(counts), encoder.width, spread=0.0)
    return softmax_layer(words, counts, settings.output, settings.samples)


def train(data: Corpus, settings: Settings, job: Job) -> None:
    tokens = len(data.split("train"))
    large = tokens > 8_000_000
    settings = resolve(
        inherit(settings, tokens, "nplm", job),
        tokens,
        job.draft,
        dim=192 if large else 128,
        hidden=768 if large else 512,
        dropout=round(min(0.3 * (2e6 / tokens) ** 0.4, 0.45), 2),
        max_epochs=max(1, min(round(6 * (2e6 / tokens) ** 0.5), 6)),
    )
    torch.manual_seed(settings.seed)
    encoder = Nplm(settings, data.counts, narrow=settings.tied or job.tree is not None)
    if job.tree:
        output: OutputLayer = TreeOutput.create(job.tree, data, encoder.width, job.draft)
    else:
        output = _softmax(encoder, settings, data.counts)
    network = Network(encoder, output)
    fit_network(network, lambda: NetworkLearner(network, data, settings.schedule()), job)


def load(result: Result, runtime: Runtime) -> NeuralModel:
    device = runtime.use_torch()
    settings, counts = parse_settings(Settings, result.settings), word_counts(result)
    if "tree" in result.details:
        encoder = Nplm(settings, counts, narrow=True)
        network = Network(encoder, TreeOutput.restore(result, encoder.width))
    else:
        encoder = Nplm(settings, counts, narrow=settings.tied)
        network = Network(encoder, _softmax(encoder, settings, counts))
    load_weights(network, result)
    return NeuralModel(network, result.vocabulary, device)
