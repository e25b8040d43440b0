"""The rows of the report: each model with its data, scores and timings."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.base.learner import Curve
from nextword.metrics.bootstrap import ratio_interval
from nextword.metrics.perplexity import perplexity
from nextword.store.results import Result, open_result

# Neighbouring sentences share a topic, so the bootstrap draws long stretches of the test text.
_STRETCHES = 100


@dataclass(frozen=True)
class Entry:
    """`timings` has `train_seconds` and what `measure` returned, where they are known."""

    name: str
    model: Path
    data: Path
    scores: Path
    timings: Mapping[str, float]


class Row:
    """An entry with its folders opened. `metrics` gains the figures that compare models."""

    def __init__(self, entry: Entry) -> None:
        self.name, self.timings = entry.name, entry.timings
        self.model = open_result(entry.model, "model")
        self.data = open_result(entry.data, "corpus", "graph")
        self.scores: Result = open_result(entry.scores, "scores")
        self.metrics: dict[str, float] = dict(self.scores.details["metrics"])

    @cached_property
    def curve(self) -> Curve:
        curve: Curve = self.model.json("curve")
        return curve

    @property
    def token_scores(self) -> NDArray[np.float32]:
        return self.scores.array("token-scores")

    @property
    def train_speed(self) -> float | None:
        """Training tokens a second, over the whole job."""
        seconds = self.timings.get("train_seconds")
        if not seconds or self.model.kind == "mix":
            return None
        epochs = self.curve[-1]["epoch"] if self.curve else 1
        return epochs * int(self.data.array("counts").sum()) / seconds


def language_rows(rows: Sequence[Row]) -> list[Row]:
    """The language models, best first."""
    found = [row for row in rows if "perplexity" in row.metrics]
    return sorted(found, key=lambda row: row.metrics["perplexity"])


def compare(rows: Sequence[Row]) -> None:
    """Add each language model's interval, its gain on the best n-gram, and its perplexity on
    trigrams that were and were not seen in training."""
    models = language_rows(rows)
    for row in models[1:]:
        if row.model.details["vocabulary"] != models[0].model.details["vocabulary"]:
            raise NextwordError(
                f"'{row.name}' and '{models[0].name}' have different vocabularies, so their "
                "perplexities cannot be compared: give them one with `corpus --vocab`."
            )
    ngram = next((row for row in models if row.model.kind == "ngram"), None)
    counter = next((row for row in models if "trigram-seen.npy" in row.scores.files), None)
    for row in models:
        scores, metrics = row.token_scores, row.metrics
        metrics["perplexity_low"], metrics["perplexity_high"] = _interval(-scores)
        if ngram:
            metrics["gain"] = 1 - metrics["perplexity"] / ngram.metrics["perplexity"]
            low, high = _interval(ngram.token_scores - scores)
            metrics["gain_low"], metrics["gain_high"] = 1 - high, 1 - low
        if counter:
            seen = counter.scores.array("trigram-seen")
            metrics["trigram_seen_rate"] = float(seen.mean())
            for key, chosen in (("seen", seen), ("unseen", ~seen)):
                if chosen.any():
                    metrics[f"perplexity_{key}_trigram"] = perplexity(scores[chosen])


def _interval(losses: NDArray[np.float32]) -> tuple[float, float]:
    """The 95% interval of `exp(mean(losses))`."""
    edges = np.unique(np.linspace(0, len(losses), _STRETCHES + 1).astype(np.int64))
    low, high = ratio_interval(np.add.reduceat(losses, edges[:-1], dtype=float), np.diff(edges))
    return math.exp(low), math.exp(high)
