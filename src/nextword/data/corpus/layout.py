"""A corpus's shards as one text, and the split of each sentence of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nextword.data.corpus.hashes import Hashes, hash_runs
from nextword.store.results import Result

TRAIN, VALID, TEST = range(3)

_SENTENCES_AT_ONCE = 1 << 18

Mask = NDArray[np.bool_]
Numbers = NDArray[np.int64]
Splits = NDArray[np.int8]


class Shards:
    """Sentences and tokens are numbered through all shards. Lists of them are in order."""

    def __init__(self, results: Sequence[Result]) -> None:
        self.results = results
        self.first_sentences = np.cumsum([0, *(s.array("documents")[-1] for s in results)])
        self.first_tokens = np.cumsum([0, *(s.array("sentences")[-1] for s in results)])

    def take(self, name: str, sentences: Numbers) -> Hashes:
        """The "hashes" or "shingles" of `sentences`, a row for each."""
        return np.concatenate([_rows(shard, name)[own] for shard, own in self._own(sentences)])

    def chunks(self, name: str) -> Iterator[tuple[int, Hashes]]:
        """The rows of all sentences, some at a time, with the number of the first."""
        for shard, first in zip(self.results, self.first_sentences, strict=False):
            for start in range(0, shard.array("documents")[-1], _SENTENCES_AT_ONCE):
                # Mapped afresh, so that pages that have been read are let go.
                yield first + start, _rows(shard, name)[start : start + _SENTENCES_AT_ONCE]

    def tokens_before(self, sentences: Numbers) -> Numbers:
        shards = zip(self._own(sentences), self.first_tokens, strict=False)
        return np.concatenate([s.array("sentences")[own] + first for (s, own), first in shards])

    def hash_runs(self, starts: Numbers) -> Hashes:
        """A hash of the sentences from each of `starts` to the next, or to its shard's end."""
        return np.concatenate(
            [
                hash_runs(shard.array("hashes"), np.append(own, shard.array("documents")[-1]))
                for shard, own in self._own(starts)
            ]
        )

    def _own(self, sentences: Numbers) -> Iterator[tuple[Result, Numbers]]:
        shares = np.split(sentences, np.searchsorted(sentences, self.first_sentences[1:-1]))
        for shard, share, first in zip(self.results, shares, self.first_sentences, strict=False):
            yield shard, share - first


def _rows(shard: Result, name: str) -> NDArray[Any]:
    return shard.array(name).reshape(-1, 2 if name == "shingles" else 1)


def between(edges: Numbers, chosen: Mask) -> Numbers:
    """The numbers from edge `i` up to edge `i + 1`, for each chosen `i`."""
    starts, stops = edges[:-1][chosen], edges[1:][chosen]
    lengths = stops - starts
    shifts: Numbers = np.repeat(stops - np.cumsum(lengths), lengths)
    return shifts + np.arange(len(shifts))


@dataclass(frozen=True)
class Layout:
    """The text in runs, each in one document and one split. Run `i` starts at edge `i`."""

    shards: Shards
    sentence_edges: Numbers
    token_edges: Numbers
    splits: Splits
    # The runs of one split that have the same number here make one of its documents.
    documents: Numbers

    def spread(self, edges: Numbers, start: int, stop: int) -> Splits:
        """The split of each token, or sentence, in a range. `edges` says which is meant."""
        first, last = np.searchsorted(edges, [start + 1, stop])
        lengths = np.diff(edges[first - 1 : last + 1].clip(start, stop))
        return np.repeat(self.splits[first - 1 : last], lengths)

    def splits_of(self, sentences: Numbers) -> Splits:
        return self.splits[np.searchsorted(self.sentence_edges, sentences, "right") - 1]

    def sentences(self, *splits: int) -> Numbers:
        return between(self.sentence_edges, np.isin(self.splits, splits))

    def training_shingles(self) -> Iterator[Hashes]:
        for start, shingles in self.shards.chunks("shingles"):
            splits = self.spread(self.sentence_edges, start, start + len(shingles))
            yield shingles.compress(splits == TRAIN, axis=0)

    def size(self, edges: Numbers, split: int) -> int:
        """The number of a split's tokens, or sentences."""
        return int(np.diff(edges)[self.splits == split].sum())

    def document_edges(self, split: int) -> Numbers:
        """Where each document starts among the sentences of `split`, and where the last ends."""
        runs = self.splits == split
        ends = np.cumsum(np.diff(self.sentence_edges)[runs])
        return np.append(0, ends[np.diff(self.documents[runs], append=-1) != 0])

    def training_on(self, sentences: Numbers) -> "Layout":
        """This layout, with `sentences` moved to training."""
        edges = np.sort(np.concatenate([self.sentence_edges, sentences, sentences + 1]))
        edges = edges[np.diff(edges, prepend=-1) > 0]
        runs = np.searchsorted(self.sentence_edges, edges[:-1], "right") - 1
        splits = self.splits[runs]
        splits[np.searchsorted(edges, sentences)] = TRAIN
        tokens = self.shards.tokens_before(edges)
        return Layout(self.shards, edges, tokens, splits, self.documents[runs])
