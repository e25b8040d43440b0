"""The hierarchical log-bilinear model of Mnih and Hinton (2009).

    predicted         = sum over i of c[i] * r[word i + 1 places back]        `LogBilinear`
    P(right | node n) = sigmoid(predicted . q[n] + b[n])                      `TreeOutput`
    P(word)           = sum over its leaves of the product of the choices on the way down

So a token costs one path, not one product for each word of the vocabulary.
"""

from typing import Annotated

import msgspec
import torch

from nextword.corpus.stored import Corpus
from nextword.neural.learner import Schedule
from nextword.neural.logbilinear import LogBilinear
from nextword.neural.network import Network, NeuralModel
from nextword.neural.tree_output import TreeOutput
from nextword.store.job import Job
from nextword.store.results import Result
from nextword.store.runtime import Runtime
from nextword.store.settings import BaseSettings, Count, NonNegative, Positive, Seed, parse_settings
from nextword.store.weights import load_weights, save_weights


class Settings(BaseSettings, frozen=True):
    # Seeds the first weights and the order of the examples.
    seed: Seed = 0
    # Features for each word and node.
    dim: Annotated[int, msgspec.Meta(ge=1, le=1024)] = 100
    # Words in the window before the predicted one.
    context: Count = 16
    # Passes over the training split. The learning rate falls to zero at the end of the last.
    max_epochs: Count = 3
    # Examples in one update.
    batch_size: Count | None = None
    # The peak rate of RMSprop.
    learning_rate: Positive | None = None
    # Each update shrinks the words and the nodes by this times the learning rate.
    weight_decay: NonNegative | None = None
    # Stop after this many epochs with no gain on the validation split.
    patience: Count = 2


def _schedule(settings: Settings, tokens: int, fused: bool) -> Schedule:
    """Fill in what the user left open."""
    batch_size = settings.batch_size or 2 ** min(tokens.bit_length() // 2, 11 if fused else 13)
    rate = settings.learning_rate or round(0.008 * (batch_size / 1024) ** 0.5, 5)
    decay = settings.weight_decay
    if decay is None:
        decay = float(f"{3.2 * batch_size / (tokens * rate):.3g}")
    return Schedule(settings.seed, settings.max_epochs, batch_size, rate, decay, settings.patience)


def _network(settings: Settings, output: TreeOutput) -> Network:
    encoder = LogBilinear(output.tree.words, settings.dim, settings.context, diagonal=True)
    return Network(encoder, output)


def train(data: Corpus, settings: Settings, job: Job) -> None:
    from nextword.neural.tree_learner import FusedTreeLearner, TreeLearner

    fused = job.runtime.use_torch().type == "cpu" and job.runtime.devices == 1
    job.runtime.use_numba()
    schedule = _schedule(settings, len(data.split("train")), fused)
    job.draft.settings |= vars(schedule)
    torch.manual_seed(settings.seed)
    network = _network(settings, TreeOutput.create(job.tree, data, settings.dim, job.draft))
    job.services.fit((FusedTreeLearner if fused else TreeLearner)(network, data, schedule))
    for parameter in network.parameters():
        parameter.data = parameter.data.contiguous()  # the fused step pads its rows
    save_weights(network, job.draft)


def load(result: Result, runtime: Runtime) -> NeuralModel:
    device, settings = runtime.use_torch(), parse_settings(Settings, result.settings)
    network = _network(settings, TreeOutput.restore(result, settings.dim))
    load_weights(network, result)
    return NeuralModel(network, result.vocabulary, device)
