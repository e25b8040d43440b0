"""The hierarchical log-bilinear model of Mnih and Hinton (2009).

    predicted         = sum over i of c[i] * r[word i + 1 places back]        `LogBilinear`
    P(right | node n) = sigmoid(predicted . q[n] + b[n])                      `TreeOutput`
    P(word)           = sum over its leaves of the product of the choices on the way down

So a token costs one path, not one product for each word of the vocabulary.
"""

from typing import Annotated

import torch

from nextword.base.conversion import Limits
from nextword.base.settings import BaseSettings, Count, NonNegative, Positive, Seed, parse_settings
from nextword.data.corpus.stored import Corpus
from nextword.neural.layers.logbilinear import LogBilinear
from nextword.neural.layers.tree_softmax import TreeOutput
from nextword.neural.learner import RUN_LENGTH, Schedule
from nextword.neural.network import Network, NeuralModel
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.weights import load_weights, save_weights

_LEARNING_RATE = 0.01
# At the peak rate, an epoch shrinks an unused weight by e to this power, whatever the batch size.
_DECAY_PER_EPOCH = 3.2
# A small corpus gets less, or no weight could grow large enough to make a confident choice.
_MOST_DECAY = 0.6


class Settings(BaseSettings):
    # Seeds the first weights and the order of the examples.
    seed: Seed = 0
    # Features for each word and node.
    dim: Annotated[int, Limits(ge=1, le=1024)] = 100
    # Words in the window before the predicted one.
    context: Count = 16
    # Passes over the training split. The learning rate falls to zero at the end of the last.
    max_epochs: Count = 3
    # Examples in one update, rounded up to whole runs of 16.
    batch_size: Count | None = None
    # The peak rate of RMSprop.
    learning_rate: Positive | None = None
    # Each update shrinks the words and the nodes by this times the learning rate.
    weight_decay: NonNegative | None = None
    # Stop after this many epochs with no gain on the validation split.
    patience: Count = 2


def _schedule(settings: Settings, tokens: int) -> Schedule:
    """Fill in what the user left open."""
    # A batch should stay in a CPU's cache.
    usual = min(2 ** (tokens.bit_length() // 2), 2048)
    batch_size = -(-min(settings.batch_size or usual, tokens) // RUN_LENGTH) * RUN_LENGTH
    rate = settings.learning_rate or round(_LEARNING_RATE * max(batch_size / 2048, 1) ** 0.5, 5)
    decay = settings.weight_decay
    if decay is None:
        decay = float(f"{min(_DECAY_PER_EPOCH * batch_size / (tokens * rate), _MOST_DECAY):.3g}")
    return Schedule(settings.seed, settings.max_epochs, batch_size, rate, decay, settings.patience)


def _encoder(settings: Settings, words: int) -> LogBilinear:
    return LogBilinear(words, settings.dim, settings.context, diagonal=True)


def train(data: Corpus, settings: Settings, job: Job) -> None:
    from nextword.neural.hlbl.learner import TreeLearner
    from nextword.neural.hlbl.own_tree import own_tree

    job.runtime.use_torch()
    job.runtime.use_numba()
    torch.manual_seed(settings.seed)
    words, tokens = len(data.counts), len(data.split("train"))
    first_pass = _schedule(Settings(seed=settings.seed, max_epochs=1), tokens)
    tree = job.tree or own_tree(data, _encoder(settings, words), first_pass)

    output = TreeOutput.create(tree, data, settings.dim, job.draft)
    network = Network(_encoder(settings, words), output)
    schedule = _schedule(settings, tokens)
    job.draft.settings |= vars(schedule)
    job.services.fit(TreeLearner(network, data, schedule))
    for parameter in network.parameters():  # out of the fused step's padded tables
        parameter.data = parameter.data.clone(memory_format=torch.contiguous_format)
    save_weights(network, job.draft)


def load(result: Result, runtime: Runtime) -> NeuralModel:
    device, settings = runtime.use_torch(), parse_settings(Settings, result.settings)
    output = TreeOutput.restore(result, settings.dim)
    network = Network(_encoder(settings, output.tree.words), output)
    load_weights(network, result)
    return NeuralModel(network, result.vocabulary, device)
