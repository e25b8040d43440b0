"""The settings that the neural language models share, and how they follow the corpus's size."""

import math
from dataclasses import replace
from typing import Annotated, Any, Literal

from nextword.base.conversion import Limits
from nextword.base.settings import (
    BaseSettings,
    Count,
    Fraction,
    NonNegative,
    Positive,
    Seed,
)
from nextword.neural.learner import Schedule
from nextword.store.results import Draft

_LEARNING_RATE = 3e-3


class NetworkSettings(BaseSettings):
    # Seeds the first weights, the order of the examples, dropout and sampling.
    seed: Seed = 0
    # Features for each word.
    dim: Count | None = None
    # The share of features and hidden units that each step leaves out.
    dropout: Fraction | None = None
    # Passes over the training split. The learning rate falls to zero at the end of the last.
    max_epochs: Count | None = None
    # Examples in a step.
    batch_size: Count | None = None
    # The peak rate of the layers' optimizer. Word vectors take longer steps, in proportion.
    learning_rate: Positive = _LEARNING_RATE
    # Each step shrinks the weights by this times the learning rate.
    weight_decay: NonNegative | None = None
    # Stop after this many epochs with no gain on the validation split.
    patience: Count = 2

    def schedule(self) -> Schedule:
        """For settings that have been through `resolve`."""
        assert self.max_epochs and self.batch_size and self.weight_decay is not None
        return Schedule(
            self.seed,
            self.max_epochs,
            self.batch_size,
            self.learning_rate,
            self.weight_decay,
            self.patience,
        )


class TrainingSettings(NetworkSettings):
    # Words in the window before the predicted one.
    context: Annotated[int, Limits(ge=1, le=128)] = 5


class SoftmaxSettings(TrainingSettings):
    # The softmax of training. Scoring always uses the full one.
    output: Literal["sampled", "full"] = "sampled"
    # Words that the sampled softmax draws for each batch.
    samples: Count = 511


def resolve[S: NetworkSettings](settings: S, tokens: int, draft: Draft, **defaults: float) -> S:
    """Fill in what the user left open, and record it. `defaults` are a kind's own choices."""
    batch_size = settings.batch_size or 2 ** min(round(math.log2(tokens) / 2 - 0.4), 13)
    defaults = {
        "batch_size": batch_size,
        # Weights forget on a scale of about two epochs, however many steps those take.
        "weight_decay": round(min(0.6 * batch_size / tokens / _LEARNING_RATE, 1.0), 4),
        **defaults,
    }
    chosen: dict[str, Any] = {k: v for k, v in defaults.items() if getattr(settings, k) is None}
    settings = replace(settings, **chosen)
    draft.settings = settings.as_dict()
    return settings
