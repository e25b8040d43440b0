"""The rows of the report: each model with its data, scores and timings."""

import math
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from nextword.base.learner import Curve
from nextword.metrics.bootstrap import stretch_interval
from nextword.metrics.perplexity import perplexity
from nextword.store.results import Result, open_result

# These never read the training split.
_UNTRAINED = ("mix", "merge", "prune", "distill", "imported")


@dataclass(frozen=True)
class Entry:
    """One model, scored on one corpus or graph. A project may have none to score it on.

    `timings` has `train_seconds`, `own_seconds` and speeds, where they are known.
    """

    name: str
    model: Path
    data: Path | None
    scores: Path
    timings: Mapping[str, float]
    # Its kind in `params.yaml`, where the folder does not say it: a pruned model is an `ngram`.
    kind: str | None = None
    # The name of the corpus or graph that it belongs to, where that is not `data`.
    trained_on: str | None = None
    # The models whose training is part of its cost.
    built_on: Sequence[str] = ()


class Row:
    """An entry with its folders opened. `metrics` gains the figures that compare models."""

    def __init__(self, entry: Entry) -> None:
        assert entry.data
        self.name, self.timings, self.built_on = entry.name, entry.timings, entry.built_on
        self.model = open_result(entry.model, "model")
        self.data = open_result(entry.data, "corpus", "graph")
        self.scores: Result = open_result(entry.scores, "scores")
        self.metrics: dict[str, float] = dict(self.scores.details["metrics"])
        self.kind, self.size = entry.kind or self.model.kind, self.model.size
        self.cost_seconds = entry.timings.get("train_seconds")
        self.data_name = entry.data.name
        self.trained_on = entry.trained_on or self.data_name
        # A guest is scored on a corpus that is not its own.
        self.guest = self.trained_on != self.data_name

    @cached_property
    def curve(self) -> Curve:
        curve: Curve = self.model.json("curve") if "curve.json" in self.model.files else []
        return curve

    @property
    def token_scores(self) -> NDArray[np.float32]:
        return self.scores.array("token-scores")

    @property
    def train_speed(self) -> float | None:
        """Training tokens a second: of a network once its loop is under way, or else of the job."""
        seconds = self.timings.get("own_seconds", self.cost_seconds)
        if not seconds or self.guest or self.kind in _UNTRAINED:
            return None
        epochs = self.curve[-1]["epoch"] if self.curve else 1
        pace = self.timings.get("epochs_per_second", epochs / seconds)
        return pace * int(self.data.array("counts").sum())

    @cached_property
    def test_text(self) -> object:
        """The same for corpora that hold out the same sentences, whatever their units."""
        spelt = "test-shingles.npy" in self.data.files
        text = zlib.crc32(self.data.read("test-shingles.npy")) if spelt else self.data.path
        return text, self.scores.details["sentences"]  # some may have been left out

    @property
    def tokens(self) -> object:
        """The same for rows that predict the same tokens, so that their perplexities compare."""
        return self.test_text, self.model.details["vocabulary"], len(self.token_scores)


@dataclass(frozen=True)
class Board:
    """The language models that `measure` compares on one test text, best first."""

    name: str
    measure: str
    rows: list[Row]

    @property
    def baseline(self) -> Row | None:
        """The best n-gram that was counted from text, or else the best of any sort."""
        ngrams = [row for row in self.rows if row.model.kind == "ngram"]
        return next((row for row in ngrams if row.kind == "ngram"), next(iter(ngrams), None))


def boards(rows: Sequence[Row]) -> list[Board]:
    """A table for each test text. Models of other vocabularies share one only by bits a byte."""
    texts: dict[object, dict[str, Row]] = {}
    for row in sorted(rows, key=lambda row: row.guest):
        if "perplexity" in row.metrics:
            texts.setdefault(row.test_text, {}).setdefault(row.name, row)
    found = []
    for named in texts.values():
        groups = _by_tokens(named.values())
        if len(groups) > 1 and all("bits_per_byte" in row.metrics for row in named.values()):
            found.append(_board(list(named.values()), "bits_per_byte", ""))
            continue
        for number, group in enumerate(groups):
            suffix = f", in the vocabulary of {group[0].name}" if number else ""
            found.append(_board(group, "perplexity", suffix))
    return found


def _board(rows: list[Row], measure: str, suffix: str) -> Board:
    name = ", ".join(dict.fromkeys(row.data_name for row in rows)) + suffix
    return Board(name, measure, sorted(rows, key=lambda row: row.metrics[measure]))


def _by_tokens(rows: Iterable[Row]) -> list[list[Row]]:
    groups: dict[object, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.tokens, []).append(row)
    return list(groups.values())


def compare(tables: Sequence[Board]) -> None:
    """Add each language model's interval. Those that predict the same tokens as the best n-gram
    also get their gain on it, and their perplexity on trigrams that were and were not seen."""
    for board in tables:
        for row in board.rows:
            low, high = _interval(-row.token_scores)
            row.metrics |= {"perplexity_low": low, "perplexity_high": high}
        if ngram := board.baseline:
            _compare_with(ngram, [row for row in board.rows if row.tokens == ngram.tokens])


def _compare_with(ngram: Row, rows: Sequence[Row]) -> None:
    counter = next((row for row in rows if "trigram-seen.npy" in row.scores.files), None)
    for row in rows:
        scores, metrics = row.token_scores, row.metrics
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
    low, high = stretch_interval(losses, np.ones(len(losses), np.int8))
    return math.exp(low), math.exp(high)
