"""Which text is for training, which for validation and which for the test.

The hash of a document's tokens decides, so copies stay together and a document keeps its split
when others are added. Where documents are too few, blocks of their sentences stand in for them.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nextword.base.errors import NextwordError
from nextword.data.corpus.hashes import Hashes, hash_runs
from nextword.data.corpus.settings import Settings
from nextword.data.sources.documents import SPLITS
from nextword.store.results import Result

TRAIN, VALID, TEST = range(3)

_FEWEST_DOCUMENTS = 20
_FEWEST_BLOCKS = 100
_BLOCK_SENTENCES = 50

Splits = NDArray[np.int8]


@dataclass(frozen=True)
class Layout:
    """A shard in runs. Run `i`, between edges `i` and `i + 1`, is in one document and one split."""

    shard: Result
    sentence_edges: NDArray[np.int64]
    token_edges: NDArray[np.int64]
    splits: Splits

    def spread(self, edges: NDArray[np.int64], start: int, stop: int) -> Splits:
        """The split of each token, or sentence, in a range. `edges` says which is meant."""
        first, last = np.searchsorted(edges, [start + 1, stop])
        lengths = np.diff(edges[first - 1 : last + 1].clip(start, stop))
        return np.repeat(self.splits[first - 1 : last], lengths)


class _Units:
    """The documents of all shards, or their blocks of `size` sentences."""

    def __init__(self, shards: Sequence[Result], size: int | None = None) -> None:
        self.shards = shards
        self.edges, documents, places, hashes, tokens, given = [], [], [], [], [], []
        earlier = 0
        for shard in shards:
            starts = shard.array("documents")
            counts = -(-np.diff(starts) // size) if size else np.ones(len(starts) - 1, np.int64)
            document = np.repeat(np.arange(len(counts)), counts)
            place = np.arange(len(document)) - (np.cumsum(counts) - counts)[document]
            edges = np.append(starts[document] + place * (size or 0), starts[-1])
            self.edges.append(edges)
            documents.append(document + earlier)
            places.append(place)
            hashes.append(hash_runs(shard.array("hashes"), edges))
            tokens.append(np.diff(shard.array("sentences")[edges]))
            given.append(shard.array("given")[document])
            earlier += len(counts)
        self.documents, self.places = np.concatenate(documents), np.concatenate(places)
        self.hashes: Hashes = np.concatenate(hashes)
        self.tokens: NDArray[np.int64] = np.concatenate(tokens)
        self.given: Splits = np.concatenate(given)

    def layouts(self, splits: Splits) -> list[Layout]:
        """Neighbouring blocks of one document that share a split are joined again."""
        opens = (self.places == 0) | (splits != np.roll(splits, 1))
        layouts, first = [], 0
        for shard, edges in zip(self.shards, self.edges, strict=True):
            own = slice(first, first + len(edges) - 1)
            kept = edges[np.append(opens[own], True)]
            layouts.append(
                Layout(shard, kept, shard.array("sentences")[kept], splits[own][opens[own]])
            )
            first = own.stop
        return layouts


def choose_splits(shards: Sequence[Result], settings: Settings) -> tuple[list[Layout], str]:
    """The layout of each shard, and what was dealt out: documents, blocks or (given) nothing."""
    named = {name for shard in shards for name in shard.details["given"]}
    wanted = [split for split in (TEST, VALID) if SPLITS[split] not in named]
    documents = _Units(shards)
    pool = documents.given == TRAIN
    if not pool.any():
        raise NextwordError("The input holds no text to train on.")
    for split in {VALID, TEST}.difference(wanted):
        if split not in documents.given:
            raise NextwordError(f"The text given as --{SPLITS[split]} is empty.")
    if not wanted:
        return documents.layouts(documents.given), "given"

    if (splits := _by_hash(documents, wanted, _FEWEST_DOCUMENTS, settings)) is not None:
        return documents.layouts(splits), "documents"
    blocks = _Units(shards, _BLOCK_SENTENCES)
    if (splits := _by_hash(blocks, wanted, _FEWEST_BLOCKS, settings)) is None:
        sentences = int(np.concatenate([np.diff(edges) for edges in documents.edges])[pool].sum())
        blocks = _Units(shards, min(max(sentences // _FEWEST_BLOCKS, 1), _BLOCK_SENTENCES))
        splits = _by_rank(blocks, documents.hashes, wanted, settings)
    return blocks.layouts(splits), "blocks"


def _by_hash(units: _Units, wanted: list[int], fewest: int, settings: Settings) -> Splits | None:
    """Each held-out split owns a range of hashes. None if that leaves the splits lopsided."""
    pool = units.given == TRAIN
    if len(np.unique(units.hashes[pool])) < fewest:
        return None
    splits: Splits = units.given.copy()
    ranges = units.hashes / 2.0**64 // settings.held_out
    for split in wanted:
        small = units.tokens <= settings.max_held_out
        candidates = np.flatnonzero(pool & small & (ranges == TEST - split))
        if not len(candidates):
            return None
        # The cap turns away the latest comers, so text added at the end displaces nothing.
        before = np.cumsum(units.tokens[candidates]) - units.tokens[candidates]
        taken = units.hashes[candidates[before < settings.max_held_out]]
        splits[candidates[np.isin(units.hashes[candidates], taken)]] = split
    return splits if 2 * units.tokens[splits == TRAIN].sum() >= units.tokens[pool].sum() else None


def _by_rank(blocks: _Units, documents: Hashes, wanted: list[int], settings: Settings) -> Splits:
    """For a short or repetitive text: each split gets its exact share of blocks, at least one.

    A block is known by its document and its place there, so repeated lines reach every split.
    """
    pool = np.flatnonzero((blocks.given == TRAIN) & (blocks.tokens > 1))
    names = np.stack([documents[blocks.documents[pool]], blocks.places[pool].astype(np.uint64)], 1)
    names.flags.writeable = False  # as the mapped arrays are, so that the kernel compiles once
    hashes = hash_runs(names.ravel(), np.arange(0, names.size + 1, 2))
    distinct, ranks = np.unique(hashes, return_inverse=True)
    if len(distinct) <= len(wanted):
        raise NextwordError(
            "The text has too few sentences for training, validation and a test: "
            "add more, or give --valid and --test."
        )
    share = min(settings.held_out, settings.max_held_out / blocks.tokens[pool].sum())
    each = max(1, round(share * len(distinct)))
    splits: Splits = blocks.given.copy()
    for order, split in enumerate(wanted):
        splits[pool[ranks // each == order]] = split
    return splits
